package engine

import (
	"slices"

	"github.com/hbrun/hbrun/internal/support/radixsort"
)

// A run is a sequence of adjacent loaded cells of one row and family. Sorting runs instead of cells
// makes the first read after a load fast.
type run struct {
	abbreviatedKey uint64 // set by buildSegment
	chunkIndex     uint32
	start, count   uint32 // a range of unsortedRuns.offsets
}

// unsortedRuns contains runs in load order. The cells within each run are sorted.
type unsortedRuns struct {
	pages        [][]run // a single slice would be copied repeatedly as it grows
	offsets      []uint32
	commonPrefix []byte
	timeRange    timeRangeTracker
	byteCount    int
}

const maxRunsPerPage = 1 << 14

// addRun sorts the cells immediately, while they are in the CPU cache.
func (u *unsortedRuns) addRun(cells []*cell) {
	row := cells[0].row
	if len(u.offsets) == 0 {
		u.commonPrefix = row
	}
	u.commonPrefix = findCommonPrefix(u.commonPrefix, row)
	if last := len(u.pages) - 1; last < 0 || len(u.pages[last]) == cap(u.pages[last]) {
		u.pages = append(u.pages, make([]run, 0, min(len(u.offsets)+16, maxRunsPerPage)))
	}
	page := &u.pages[len(u.pages)-1]
	*page = append(*page, run{chunkIndex: uint32(cells[0].ref >> 32), start: uint32(len(u.offsets)), count: uint32(len(cells))})
	if cap(u.offsets)-len(u.offsets) < len(cells) {
		u.offsets = slices.Grow(u.offsets, len(u.offsets)+len(cells))
	}
	slices.SortFunc(cells, func(a, b *cell) int { return a.compareWithoutRow(&b.cellKey) })
	for _, c := range cells {
		u.offsets = append(u.offsets, uint32(c.ref))
		u.timeRange.includeCell(c.timestamp, c.cellType)
		u.byteCount += getSerializedSize(c.encoded)
	}
}

// buildSegment requires at least one run. It compares cells only in a row that has several runs.
func (u *unsortedRuns) buildSegment(chunks chunkList) *segment {
	// The Ref of a sort entry is a page index and an index within that page.
	getRun := func(ref uint64) *run { return &u.pages[ref>>32][uint32(ref)] }
	getRow := func(ref uint64) []byte {
		r := getRun(ref)
		return chunks.getRow(newCellRef(int(r.chunkIndex), int(u.offsets[r.start])))
	}
	runCount := 0
	for _, page := range u.pages {
		runCount += len(page)
	}
	sorted := make([]radixsort.Entry, 0, runCount)
	for pageIndex, page := range u.pages {
		for i := range page {
			ref := uint64(pageIndex)<<32 | uint64(i)
			page[i].abbreviatedKey = abbreviateKey(getRow(ref), len(u.commonPrefix))
			sorted = append(sorted, radixsort.Entry{Ref: ref})
		}
	}
	new(radixsort.Sorter).SortEntries(sorted, len(u.commonPrefix), getRow)
	entries, rowStart := make([]indexEntry, 0, len(u.offsets)), 0
	for i, entry := range sorted {
		if !entry.IsDuplicate() {
			rowStart = len(entries)
		}
		r := getRun(entry.Ref)
		for _, offset := range u.offsets[r.start:][:r.count] {
			entries = append(entries, indexEntry{r.abbreviatedKey, newCellRef(int(r.chunkIndex), int(offset))})
		}
		if entry.IsDuplicate() && (i+1 == len(sorted) || !sorted[i+1].IsDuplicate()) {
			slices.SortFunc(entries[rowStart:], chunks.compareWithoutRow)
		}
	}
	return newImmutableSegment(entries, u.commonPrefix)
}

func (c chunkList) compareWithoutRow(a, b indexEntry) int {
	var cellA, cellB cell
	c.readCell(a.ref, &cellA)
	c.readCell(b.ref, &cellB)
	return cellA.compareWithoutRow(&cellB.cellKey)
}
