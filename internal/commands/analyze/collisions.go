package analyze

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"
	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/result/analysis"
	"github.com/hbrun/hbrun/spec"
)

// maxRecentRecords is the number of records retained to show the earlier record of a collision.
const maxRecentRecords = 1 << 16

// A collisionCounter counts records that overwrite a cell version written by another record. It stores one
// hash per record, or one per cell if the columns depend on the record.
type collisionCounter struct {
	table       *generators.Table
	firstWrites map[uint64]firstWrite
	columnBits  map[string]uint32
	// passCount counts the executions of loads, plus one for each put step.
	passCount     uint32
	recordCount   int64
	recentBatches []recentBatch
}

// A firstWrite is the first record of a pass that wrote a given hash.
type firstWrite struct {
	record int64
	pass   uint32
	// columnMask has a bit for each fixed column, because records that write different columns do not collide.
	columnMask uint32
	valueHash  uint32
}

type recentBatch struct {
	firstRecord int64
	generators.Batch
}

// collisionStats describe the collisions within one step.
type collisionStats struct {
	pass             uint32
	passStart        int64
	overwrittenCount int64
	// overwrittenCell is the first overwritten cell, and collidingRecords are the two records that wrote it.
	overwrittenCell  hbase.Cell
	collidingRecords [2]analysis.Example
}

func newCollisionCounter(table *generators.Table) collisionCounter {
	return collisionCounter{table: table, firstWrites: map[uint64]firstWrite{}, columnBits: map[string]uint32{}}
}

// addRecords adds a batch of w. getCells returns the cells of the record with the given index.
func (c *collisionCounter) addRecords(w *writeLog, startsLoad bool, records generators.Batch, getCells func(int) hbase.Block, hasFixedColumns bool) {
	if w.pass == 0 || startsLoad {
		c.passCount++
		w.pass, w.passStart = c.passCount, c.recordCount
	}
	c.recentBatches = append(c.recentBatches, recentBatch{c.recordCount, records})
	for len(c.recentBatches) > 1 && c.recordCount-c.recentBatches[1].firstRecord > maxRecentRecords {
		c.recentBatches[0], c.recentBatches = recentBatch{}, c.recentBatches[1:]
	}
	for i := range records.Count {
		if cell, earlierRecord := c.registerRecord(w, getCells(i), hasFixedColumns); cell != nil {
			w.overwrittenCount++
			if w.overwrittenCell == nil {
				w.overwrittenCell = bytes.Clone(cell)
				w.collidingRecords = [2]analysis.Example{c.describeRecord(w, cell, earlierRecord), c.describeRecord(w, cell, c.recordCount)}
			}
		}
		c.recordCount++
	}
}

// registerRecord returns the first of cells that an earlier record also wrote, and that record's index.
func (c *collisionCounter) registerRecord(w *writeLog, cells hbase.Block, hasFixedColumns bool) (overwritten hbase.Cell, earlierRecord int64) {
	for cell := range cells.IterateCells() {
		current, hash, content := firstWrite{record: c.recordCount, pass: w.pass, columnMask: math.MaxUint32}, uint64(0), []byte(cells)
		if hasFixedColumns {
			hash, current.columnMask = xxhash.Sum64(cell.GetRow())^hashInteger(cell.GetTimestamp()), c.computeColumnMask(cells)
		} else {
			hash, content = xxhash.Sum64(cell.GetKey()), cell.GetValue()
		}
		if !w.isLoad {
			current.valueHash = uint32(xxhash.Sum64(content))
		}
		if record, collides := c.registerHash(w, hash, current); collides && overwritten == nil {
			overwritten, earlierRecord = cell, record
		}
		if hasFixedColumns {
			break
		}
	}
	return overwritten, earlierRecord
}

func (c *collisionCounter) registerHash(w *writeLog, hash uint64, current firstWrite) (earlierRecord int64, collides bool) {
	earlier, exists := c.firstWrites[hash]
	switch {
	case !exists || w.isLoad && earlier.pass != w.pass:
		c.firstWrites[hash] = current
	case earlier.pass != w.pass: // A put that updates another step's cell is not a collision.
	case earlier.columnMask&current.columnMask == 0:
		earlier.columnMask |= current.columnMask
		c.firstWrites[hash] = earlier
	default:
		return earlier.record, w.isLoad || earlier.valueHash != current.valueHash
	}
	return 0, false
}

func (c *collisionCounter) computeColumnMask(cells hbase.Block) (mask uint32) {
	count := 0
	for range cells.IterateCells() {
		count++
	}
	if count == len(c.table.Spec.Cells) {
		return math.MaxUint32
	}
	for cell := range cells.IterateCells() {
		name := cell.GetColumnName()
		if c.columnBits[name] == 0 {
			c.columnBits[name] = 1 << (len(c.columnBits) % 32)
		}
		mask |= c.columnBits[name]
	}
	return mask
}

func (c *collisionCounter) describeRecord(w *writeLog, cell hbase.Cell, record int64) analysis.Example {
	note := "record " + humanize.Comma(record-w.passStart+1)
	index, found := slices.BinarySearchFunc(c.recentBatches, record, func(batch recentBatch, record int64) int { return cmp.Compare(batch.firstRecord, record) })
	if !found {
		index--
	}
	if index >= 0 {
		batch := &c.recentBatches[index]
		if fields := batch.FormatRecord(int(record - batch.firstRecord)); w.isLoad {
			note += ": " + fields
		} else {
			note = fields
		}
	}
	return newExample(cell.GetRow(), "%s", note)
}

// checkCollisions returns the number of overwritten records.
func (d *design) checkCollisions() (overwrittenCount int64) {
	var first *writeLog
	for _, w := range d.keyLogs {
		if w.overwrittenCount > 0 && (w.isLoad || d.isEventLoss(w)) {
			overwrittenCount, first = overwrittenCount+w.overwrittenCount, cmp.Or(first, w)
		}
	}
	if first != nil {
		suggestion := "add a unique field to the key, such as an id or a sequence number"
		if first.isLoad {
			suggestion += "; if overwriting is intended, set overwrite: true"
		}
		message := fmt.Sprintf("duplicate row keys overwrite %s", english.Plural(int(overwrittenCount), "record", ""))
		pos := first.Pos
		if first.template == nil {
			pos = d.getRowkeyPos(pos)
		}
		d.addFinding(analysis.Collision, pos, message, first.collidingRecords[0], first.collidingRecords[1], suggestion)
	}
	return overwrittenCount
}

// isEventLoss distinguishes colliding puts from intended updates. A key that contains a time identifies a
// unique event, unless the time is rounded to keep the last value of each period.
func (d *design) isEventLoss(w *writeLog) bool {
	for _, family := range d.table.Schema.Families {
		if family.Name == string(w.overwrittenCell.GetFamily()) && family.Versions > 1 && w.overwrittenCell.GetTimestamp() == hbase.LatestTimestamp {
			return false
		}
	}
	times := listTimeFields(w.samples)
	if len(times) == 0 || !w.samples[0].usesField(times[0].name) {
		return false
	}
	const maxRareCollisions = 10
	return w.overwrittenCount <= maxRareCollisions || w.overwrittenCount*4 < w.writeCount || hasFullTimePrecision(w.samples, times[0])
}

// hasFullTimePrecision reports whether the times are more precise than an hour and the key distinguishes all
// of them.
func hasFullTimePrecision(samples []*sample, eventTime timeField) bool {
	distinctTimes := countDistinct(samples, func(s *sample) int64 { return eventTime.getTime(s).UnixNano() })
	distinctEncodings := countDistinct(samples, func(s *sample) (encoded string) {
		for _, part := range s.parts {
			if slices.Contains(part.Fields, eventTime.name) {
				encoded += string(part.Bytes)
			}
		}
		return encoded
	})
	return distinctEncodings >= distinctTimes && findSample(samples, func(s *sample) bool { return getGranularity(eventTime.getTime(s)) == 0 }) != nil
}

// getRowkeyPos returns the position of the table's rowkey, or fallback if it has none.
func (l *tableLog) getRowkeyPos(fallback spec.Pos) spec.Pos {
	if rowkey := l.table.Spec.Rowkey; rowkey != nil {
		return rowkey.Pos
	}
	return fallback
}
