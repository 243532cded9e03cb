package cellsort

import (
	"bytes"
	"slices"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/support/radixsort"
)

// Memory overhead in bytes. The sort allocates a second, scratch copy of each entry.
const (
	entryOverhead = 2 * 16
	blockOverhead = 24
)

// A batch is the in-memory part of a Sorter.
type batch struct {
	keySorter radixsort.Sorter
	blocks    []hbase.Block
	// entries has one element per sequence of adjacent cells of one row. The high 32 bits of Ref are
	// the block index, and the low 32 bits are the offset in the block.
	entries []radixsort.Entry
	size    int // bytes

	lastKey      []byte
	prefixLength int // of the prefix common to all keys
	isUnsorted   bool

	readIndex     int  // first unread entry
	prefetchIndex int  // first entry that is not prefetched
	prefetchSink  byte // prevents the compiler from eliminating the prefetch loads
	row           rowBuilder
}

func (b *batch) addBlock(block hbase.Block) {
	previousCount := len(b.entries)
	for rest := block; len(rest) > 0; {
		entry := radixsort.Entry{Ref: uint64(len(b.blocks))<<32 | uint64(len(block)-len(rest))}
		if b.trackKey(rest.GetRowKey()) {
			entry.SetDuplicate()
		}
		if len(b.entries) == cap(b.entries) {
			b.entries = slices.Grow(b.entries, len(b.entries)) // append grows a large slice by only 25%
		}
		b.entries = append(b.entries, entry)
		_, rest = rest.SplitFirstRow()
	}
	b.blocks = append(b.blocks, block)
	b.size += cap(block) + blockOverhead + (len(b.entries)-previousCount)*entryOverhead
}

// trackKey updates prefixLength and isUnsorted while key is in the CPU cache. The result is
// meaningful only while the input is sorted.
func (b *batch) trackKey(key []byte) (isDuplicate bool) {
	previousKey := b.lastKey
	b.lastKey = key
	if len(b.entries) == 0 {
		b.prefixLength = len(key)
		return false
	}
	b.prefixLength = radixsort.GetCommonPrefixLength(previousKey[:b.prefixLength], key)
	if b.isUnsorted {
		return false
	}
	order := compareKeys(previousKey, key, b.keySorter.Descending)
	b.isUnsorted = order > 0
	return order == 0
}

func compareKeys(a, b []byte, reversed bool) int {
	if reversed {
		a, b = b, a
	}
	return bytes.Compare(a, b)
}

// sortEntries sorts by row key. Entries of the same row stay in insertion order.
func (b *batch) sortEntries() {
	if b.isUnsorted {
		b.keySorter.SortEntries(b.entries, b.prefixLength, func(ref uint64) []byte { return b.getCellsFrom(ref).GetRowKey() })
	}
}

// getCellsFrom returns the cells from ref to the end of its block.
func (b *batch) getCellsFrom(ref uint64) hbase.Block { return b.blocks[ref>>32][uint32(ref):] }

// readRow returns the next row of a sorted batch, or nil after the last row.
func (b *batch) readRow() hbase.Block {
	if b.readIndex == len(b.entries) {
		return nil
	}
	if b.readIndex >= b.prefetchIndex {
		b.prefetchRows()
	}
	row := b.readEntry()
	if !b.isNextEntrySameRow() {
		return b.row.sortCells(row)
	}
	b.row.resetCells(row)
	for b.isNextEntrySameRow() {
		b.row.appendCells(b.readEntry())
	}
	return b.row.buildRow()
}

func (b *batch) readEntry() hbase.Block {
	cells, _ := b.getCellsFrom(b.entries[b.readIndex].Ref).SplitFirstRow()
	b.readIndex++
	return cells
}

func (b *batch) isNextEntrySameRow() bool {
	return b.readIndex < len(b.entries) && b.entries[b.readIndex].IsDuplicate()
}

// prefetchRows loads the first cache lines of the next rows, which are scattered in memory, in one
// tight loop so that their cache misses overlap.
func (b *batch) prefetchRows() {
	const rowCount, cacheLine = 64, 64
	b.prefetchIndex = min(b.readIndex+rowCount, len(b.entries))
	sink := b.prefetchSink
	for _, entry := range b.entries[b.readIndex:b.prefetchIndex] {
		cells := b.getCellsFrom(entry.Ref)
		last := len(cells) - 1
		sink += cells[0] + cells[min(cacheLine, last)] + cells[min(2*cacheLine, last)] + cells[min(3*cacheLine, last)]
	}
	b.prefetchSink = sink
}

// reset empties the batch and retains its buffers.
func (b *batch) reset() {
	clear(b.blocks)
	*b = batch{keySorter: b.keySorter, blocks: b.blocks[:0], entries: b.entries[:0], row: b.row}
}
