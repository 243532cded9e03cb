package bulkload

import (
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/cellsort"
)

// A timestampAssigner replaces hbase.LatestTimestamp, which a server does for a put but not for an HFile.
type timestampAssigner struct {
	now    int64
	buffer hbase.Block
}

// assignTimestamps takes a sorted row and returns a sorted copy, which is valid until the next call.
func (a *timestampAssigner) assignTimestamps(row hbase.Block) (hbase.Block, error) {
	a.buffer = append(a.buffer[:0], row...)
	hasAssignedCell, hasFutureCell := false, false
	for cell := range a.buffer.IterateCells() {
		if timestamp := cell.GetTimestamp(); timestamp == hbase.LatestTimestamp {
			cell.SetTimestamp(a.now)
			hasAssignedCell = true
		} else if timestamp >= a.now {
			hasFutureCell = true
		}
	}
	if !hasAssignedCell || !hasFutureCell {
		return a.buffer, nil
	}
	// The order of versions may have changed. A single row never spills, so the sorter needs no Close.
	sorter := cellsort.NewSorter(cellsort.Options{})
	if err := sorter.AddBlock(a.buffer); err != nil {
		return nil, err
	}
	return sorter.ReadRow()
}
