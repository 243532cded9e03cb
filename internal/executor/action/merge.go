package action

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/hbrun/hbrun/internal/hbase"
)

// A scanIterator is one of the scans of an each, read on demand.
type scanIterator struct {
	index     int
	readBlock func() (hbase.Block, bool)
	rows      hbase.Block
	stats     hbase.ReadStats
	err       error
}

var errMergeStopped = errors.New("the merge has stopped")

// fillBuffer reports whether the scan has another row.
func (s *scanIterator) fillBuffer() bool {
	for hasMore := true; hasMore && len(s.rows) == 0; {
		s.rows, hasMore = s.readBlock()
	}
	return len(s.rows) > 0
}

// mergeScans emits the rows of all requests in key order. Equal keys are in the order of each.
func (p *ScanPlan) mergeScans(ctx context.Context, emit func(hbase.Block) error) (total hbase.ReadStats, err error) {
	compareIterators := func(a, b *scanIterator) int {
		return cmp.Or(p.CompareKeys(a.rows.GetRowKey(), b.rows.GetRowKey()), a.index-b.index)
	}
	var queue []*scanIterator // sorted by next row
	enqueueIterator := func(s *scanIterator) error {
		if s.fillBuffer() {
			index, _ := slices.BinarySearchFunc(queue, s, compareIterators)
			queue = slices.Insert(queue, index, s)
			return nil
		}
		total.Scanned, total.Warning = total.Scanned+s.stats.Scanned, cmp.Or(total.Warning, s.stats.Warning)
		return s.err
	}
	for i, request := range p.Requests {
		s := &scanIterator{index: i}
		var stopScan func()
		s.readBlock, stopScan = iter.Pull(func(yield func(hbase.Block) bool) {
			s.stats, s.err = p.table.Handle.Scan(ctx, request, func(rows hbase.Block) error {
				if !yield(rows) {
					return errMergeStopped
				}
				return nil
			})
		})
		defer stopScan()
		if err := enqueueIterator(s); err != nil {
			return total, err
		}
	}
	// After the limit, each scan is still read to its own limit, so that Scanned includes its cost.
	limit := p.Requests[0].Limit
	for rowCount := 0; len(queue) > 0; rowCount++ {
		first := queue[0]
		queue = slices.Delete(queue, 0, 1)
		var row hbase.Block
		row, first.rows = first.rows.SplitFirstRow()
		if limit == 0 || rowCount < limit {
			if err := emit(row); err != nil {
				return total, err
			}
		}
		if err := enqueueIterator(first); err != nil {
			return total, err
		}
	}
	return total, nil
}
