package engine

import (
	"hash/maphash"
	"maps"
	"time"

	"github.com/hbrun/hbrun/internal/hbase"
)

// A writeOrder implements RequestTime.PreservesOrder. Timestamps have millisecond resolution, and the
// engine executes many requests per millisecond. That causes two races that a slower server has less often:
//
//   - A delete masks a later put that gets the same timestamp. Such a put waits for the next millisecond.
//   - Each increment adds 1 to the timestamp of its column, which then runs ahead of the clock and
//     hides later puts and deletes. They get the column's timestamp instead.
//
// It has entries only for the rows that are affected, so other writes neither wait nor change.
type writeOrder struct {
	rows         map[uint64]rowTimestamps // by hash; a collision only raises a timestamp needlessly
	maxTimestamp int64                    // of all entries
	pruneSize    int                      // the length of rows at which expired entries are removed
}

// rowTimestamps are the highest server-assigned timestamps in a row that the clock has not passed, or 0.
type rowTimestamps struct{ marker, put int64 }

const (
	minPruneSize = 1 << 10
	// maxOrderDelay limits the wait for a marker that is ahead of the clock.
	maxOrderDelay = 50 * time.Millisecond
)

var rowHashSeed = maphash.MakeSeed()

func (o *writeOrder) findRow(row []byte, now int64) rowTimestamps {
	if now > o.maxTimestamp {
		return rowTimestamps{}
	}
	return o.rows[maphash.Bytes(rowHashSeed, row)]
}

func (o *writeOrder) recordCell(c *stagedCell, now int64) {
	isMarker := c.encoded.GetType() != hbase.TypePut
	if c.timestamp < now || c.timestamp == now && !isMarker {
		return
	}
	if o.rows == nil {
		o.rows = map[uint64]rowTimestamps{}
	}
	if len(o.rows) >= o.pruneSize {
		maps.DeleteFunc(o.rows, func(_ uint64, r rowTimestamps) bool { return max(r.marker, r.put) < now })
		o.pruneSize = max(minPruneSize, 2*len(o.rows))
	}
	key := maphash.Bytes(rowHashSeed, c.encoded.GetRow())
	entry := o.rows[key]
	if isMarker {
		entry.marker = max(entry.marker, c.timestamp)
	} else {
		entry.put = max(entry.put, c.timestamp)
	}
	o.rows[key], o.maxTimestamp = entry, max(o.maxTimestamp, c.timestamp)
}

// waitPastDeletes sleeps, without the table's lock, if a mutation would need a timestamp ahead of the
// clock to be visible after a delete. It waits only once; assignTimestamps covers the remaining cases.
func (tx *transaction) waitPastDeletes(mutations []hbase.Mutation) {
	t, markerTimestamp := tx.table, int64(notOrdered)
	for i := 0; i < len(mutations) && tx.now <= t.order.maxTimestamp; i++ {
		if mutations[i].Kind == hbase.Delete {
			continue
		}
		if entry := t.order.findRow(mutations[i].Row, tx.now); entry.marker >= entry.put && needsServerTimestamp(&mutations[i]) {
			markerTimestamp = max(markerTimestamp, entry.marker)
		}
	}
	if markerTimestamp >= tx.now {
		delay := min(time.UnixMilli(markerTimestamp+1).Sub(tx.requestTime.Now()), maxOrderDelay)
		t.mutex.Unlock()
		time.Sleep(delay)
		t.mutex.Lock()
		tx.resolvedTime = tx.requestTime.resolveTime()
	}
}

func needsServerTimestamp(mutation *hbase.Mutation) bool {
	for c := range mutation.Cells.IterateCells() {
		if c.GetTimestamp() == hbase.LatestTimestamp {
			return true
		}
	}
	return false
}

// assignedTimestamps replace hbase.LatestTimestamp in the cells of one mutation.
type assignedTimestamps struct {
	put, marker int64
	latestPut   int64 // rowTimestamps.put
	maxOrdered  int64 // for stagedCell.maxOrderedTimestamp
}

func (tx *transaction) assignTimestamps(mutation *hbase.Mutation) assignedTimestamps {
	times := assignedTimestamps{put: tx.now, marker: tx.now, maxOrdered: notOrdered}
	if tx.requestTime.PreservesOrder {
		entry := tx.table.order.findRow(mutation.Row, tx.now)
		times.put, times.marker, times.latestPut = max(tx.now, entry.marker+1), max(tx.now, entry.put), entry.put
		times.maxOrdered = max(times.put, entry.put) + 1
		if tx.hasWrites { // a delete masks the puts of the same transaction
			times.marker = max(times.marker, times.put)
		}
	}
	if mutation.Kind == hbase.Put { // HBase does not let the checked cell hide a conditional put
		times.put, times.marker = max(times.put, tx.checkedTimestamp), max(times.marker, tx.checkedTimestamp)
	}
	return times
}

// raiseToCurrentVersions lets each put with a server-assigned timestamp replace a version of its column
// that is ahead of the clock, up to maxTimestamp.
func (tx *transaction) raiseToCurrentVersions(puts []stagedCell, maxTimestamp int64) error {
	for i := range puts {
		if put := &puts[i]; put.maxOrderedTimestamp != notOrdered {
			current, err := tx.readVersion(put.encoded, 1, nil)
			if err != nil {
				return err
			}
			if current != nil && current.timestamp <= maxTimestamp {
				put.timestamp = max(put.timestamp, current.timestamp)
			}
		}
	}
	return nil
}
