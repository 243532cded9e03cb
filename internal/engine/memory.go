package engine

import (
	"sync/atomic"

	"github.com/dustin/go-humanize"

	"github.com/hbrun/hbrun/internal/support/memory"
)

// A memoryBudget limits the total size of an engine's tables.
type memoryBudget struct {
	limit     int64 // 0 selects the default
	usedBytes atomic.Int64
}

// indexBytesPerCell is the peak overhead of a cell, which occurs while it is sorted.
const indexBytesPerCell = 40

func getReservationSize(byteCount, cellCount int) int64 {
	return int64(byteCount + cellCount*indexBytesPerCell)
}

func (b *memoryBudget) reserveBytes(byteCount int64) error {
	return b.reserveWithHeadroom(byteCount, false)
}

// reserveWithHeadroom may exceed the limit by a seventh if usesHeadroom is true. That is for delete
// markers, without which a compaction could not free a full budget.
func (b *memoryBudget) reserveWithHeadroom(byteCount int64, usesHeadroom bool) error {
	usedBytes, limit := b.usedBytes.Add(byteCount), b.limit
	if usesHeadroom {
		usedBytes -= usedBytes / 8
	}
	isExceeded := usedBytes > limit
	if limit == 0 {
		limit, isExceeded = memory.ExceedsShare(usedBytes, memory.CellsShare)
	}
	if !isExceeded || byteCount <= 0 {
		return nil
	}
	b.releaseBytes(byteCount)
	err := NewUnsupportedError("more than " + humanize.IBytes(uint64(limit)) + " of cells in memory")
	err.Hint += ", truncate or drop a table, or flush and major-compact one to release its overwritten and deleted cells"
	return err
}

func (b *memoryBudget) releaseBytes(byteCount int64) { b.usedBytes.Add(-byteCount) }
