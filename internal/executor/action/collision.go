package action

import (
	"errors"
	"fmt"

	"github.com/cespare/xxhash/v2"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/support/escape"
	"github.com/hbrun/hbrun/internal/support/hashset"
)

// A RecordStream emits the same records, with their cells, on every call.
type RecordStream = func(emit func(generators.Cells) error) error

// A CollisionDetector finds two records that write the same cell version. It stores only an 8-byte
// hash per record; if two hashes are equal, it streams the records again to compare the cells.
type CollisionDetector struct {
	// hashPerRecord is true if the columns do not depend on the record, so one hash covers all its cells.
	hashPerRecord bool
	// partitions divide the hashes by their first byte, so that each is searched within the CPU cache.
	partitions [256][]uint64
}

// NewCollisionDetector returns a detector for the records of table.
func NewCollisionDetector(table *generators.Table) *CollisionDetector {
	return &CollisionDetector{hashPerRecord: table.HasFixedColumns()}
}

func (d *CollisionDetector) hashCell(cell hbase.Cell) uint64 {
	if d.hashPerRecord {
		return xxhash.Sum64(cell.GetRow()) ^ uint64(cell.GetTimestamp())*0x9E3779B97F4A7C15
	}
	return xxhash.Sum64(cell.GetKey())
}

// AddRecords must receive every record before FindCollision is called.
func (d *CollisionDetector) AddRecords(cells *generators.Cells) {
	for i := range cells.Records.Count {
		for cell := range cells.GetRecordCells(i).IterateCells() {
			hash := d.hashCell(cell)
			d.partitions[hash>>56] = append(d.partitions[hash>>56], hash)
			if d.hashPerRecord {
				break
			}
		}
	}
}

func (d *CollisionDetector) findDuplicateHashes() map[uint64]bool {
	duplicates := map[uint64]bool{}
	var seen hashset.Set
	for i, partition := range d.partitions {
		if len(partition) < 2 {
			continue
		}
		seen.Reset(len(partition))
		for _, hash := range partition {
			if !seen.AddHash(hash) {
				duplicates[hash] = true
			}
		}
		d.partitions[i] = nil
	}
	return duplicates
}

// FindCollision returns the first collision, or nil. If isRelevant is not nil, it selects the cells
// to consider.
func (d *CollisionDetector) FindCollision(stream RecordStream, isRelevant func(hbase.Cell) bool) (*Error, error) {
	duplicates := d.findDuplicateHashes()
	if len(duplicates) == 0 {
		return nil, nil
	}
	writers := map[string]int64{}
	var collided hbase.Cell
	var first, second int64
	err := visitRecords(stream, func(recordIndex int64, cells *generators.Cells, i int) bool {
		for cell := range cells.GetRecordCells(i).IterateCells() {
			if !duplicates[d.hashCell(cell)] || isRelevant != nil && !isRelevant(cell) {
				continue
			}
			if earlier, found := writers[string(cell.GetKey())]; found {
				collided, first, second = cell, earlier, recordIndex
				return false
			}
			writers[string(cell.GetKey())] = recordIndex
		}
		return true
	})
	if err != nil || collided == nil {
		return nil, err
	}
	var records []result.Named
	err = visitRecords(stream, func(recordIndex int64, cells *generators.Cells, i int) bool {
		if recordIndex == first || recordIndex == second {
			records = append(records, result.Named{Name: fmt.Sprintf("record %d", recordIndex+1), Value: cells.Records.FormatRecord(i)})
		}
		return recordIndex < second
	})
	if err != nil {
		return nil, err
	}
	return newCollisionError(collided, records), nil
}

func newCollisionError(cell hbase.Cell, records []result.Named) *Error {
	version := escape.FormatBinary(cell.GetColumnName())
	if cell.GetTimestamp() != hbase.LatestTimestamp {
		version += fmt.Sprintf("@%d", cell.GetTimestamp())
	}
	subject := "two records"
	if len(records) == 1 {
		subject = "two cells of one record"
	}
	return &Error{
		Message: fmt.Sprintf("%s collide: both write %s of row %s, so one would be lost", subject, version, escape.FormatBinary(cell.GetRow())),
		Hint:    "make the key unique, or let the last record win with overwrite: true",
		Values:  records,
	}
}

// visitRecords stops when visit returns false. i is the record's index within cells.
func visitRecords(stream RecordStream, visit func(recordIndex int64, cells *generators.Cells, i int) bool) error {
	recordIndex := int64(0)
	err := stream(func(cells generators.Cells) error {
		for i := range cells.Records.Count {
			if !visit(recordIndex, &cells, i) {
				return errIterationStopped
			}
			recordIndex++
		}
		return nil
	})
	if errors.Is(err, errIterationStopped) {
		return nil
	}
	return err
}
