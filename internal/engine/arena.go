package engine

import (
	"math"

	"github.com/hbrun/hbrun/internal/hbase"
)

// A cellRef addresses a cell in an arena by chunk index and offset. A later write has a higher
// cellRef, so it also serves as HBase's sequence ID.
type cellRef uint64

const maxCellRef cellRef = math.MaxUint64

func newCellRef(chunkIndex, offset int) cellRef { return cellRef(chunkIndex)<<32 | cellRef(offset) }

// A chunk is a block of cells that share a default timestamp and a TTL.
type chunk struct {
	cells hbase.Block
	// defaultTimestamp replaces LatestTimestamp on read, so a loaded block is neither modified nor copied.
	defaultTimestamp int64
	ttl              int64
	// isPage is true if a writer may append cells to the unused end of cells.
	isPage bool
}

// A chunkList is append-only, so a copy of the slice is a snapshot that needs no lock.
type chunkList []chunk

// getBlock returns the rest of the chunk, starting at ref.
func (c chunkList) getBlock(ref cellRef) hbase.Block { return c[ref>>32].cells[uint32(ref):] }
func (c chunkList) getRow(ref cellRef) []byte        { return c.getBlock(ref).GetRowKey() }

func (c chunkList) readCell(ref cellRef, out *cell) {
	chunk := &c[ref>>32]
	encoded, _ := chunk.cells[uint32(ref):].SplitFirstCell()
	out.encoded, out.ref, out.ttl = encoded, ref, chunk.ttl
	out.row, out.timestamp, out.cellType = encoded.GetRow(), encoded.GetTimestamp(), encoded.GetType()
	out.family, out.qualifier = encoded.GetColumn()
	if out.timestamp == hbase.LatestTimestamp {
		out.timestamp = chunk.defaultTimestamp
	}
}

// An arena stores the encoded cells of one table. Indexes contain cellRefs instead of pointers, so
// the garbage collector does not trace them.
type arena struct {
	chunks          chunkList
	page            hbase.Block // mutations are appended to it
	isPageLastChunk bool
}

const (
	minPageSize = 1 << 10
	maxPageSize = 1 << 20
)

// addBlock retains block without copying it, and returns the cellRef of its first cell.
func (a *arena) addBlock(block hbase.Block, defaultTimestamp int64) cellRef {
	a.chunks, a.isPageLastChunk = append(a.chunks, chunk{cells: block, defaultTimestamp: defaultTimestamp}), false
	return newCellRef(len(a.chunks)-1, 0)
}

// addCell copies encoded into the arena and sets the timestamp of the copy.
func (a *arena) addCell(encoded hbase.Cell, timestamp, ttl int64) cellRef {
	if size := getSerializedSize(encoded); cap(a.page)-len(a.page) < size {
		a.page, a.isPageLastChunk = make(hbase.Block, 0, max(size, minPageSize, min(2*cap(a.page), maxPageSize))), false
	}
	if !a.isPageLastChunk || a.chunks[len(a.chunks)-1].ttl != ttl {
		a.chunks, a.isPageLastChunk = append(a.chunks, chunk{cells: a.page[:cap(a.page)], ttl: ttl, isPage: true}), true
	}
	ref := newCellRef(len(a.chunks)-1, len(a.page))
	a.page = (&cell{encoded: encoded, timestamp: timestamp}).appendToBlock(a.page)
	return ref
}

// getSerializedSize includes the length prefix. HBase compares this size with maxCellSize.
func getSerializedSize(encoded hbase.Cell) int { return 4 + len(encoded) }
