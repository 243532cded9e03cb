package cellsort

import (
	"cmp"
	"slices"

	"github.com/hbrun/hbrun/internal/hbase"
)

// A rowBuilder sorts the cells of one row at a time, and reuses its buffers.
type rowBuilder struct {
	cells, sorted hbase.Block
	offsets       []int
}

func (r *rowBuilder) resetCells(cells hbase.Block)  { r.cells = append(r.cells[:0], cells...) }
func (r *rowBuilder) appendCells(cells hbase.Block) { r.cells = append(r.cells, cells...) }
func (r *rowBuilder) buildRow() hbase.Block         { return r.sortCells(r.cells) }

// sortCells returns row if it is already sorted. Otherwise it returns a sorted copy that retains only
// the last of any cells that compare equal.
func (r *rowBuilder) sortCells(row hbase.Block) hbase.Block {
	if isStrictlyAscending(row) {
		return row
	}
	r.offsets = r.offsets[:0]
	for rest := row; len(rest) > 0; _, rest = rest.SplitFirstCell() {
		r.offsets = append(r.offsets, len(row)-len(rest))
	}
	slices.SortFunc(r.offsets, func(a, b int) int {
		return cmp.Or(hbase.CompareInRow(getCellAt(row, a), getCellAt(row, b)), b-a)
	})
	r.sorted = slices.Grow(r.sorted[:0], len(row))
	for i, offset := range r.offsets {
		if cell := getCellAt(row, offset); i == 0 || hbase.CompareInRow(getCellAt(row, r.offsets[i-1]), cell) != 0 {
			r.sorted = r.sorted.AppendCell(cell)
		}
	}
	return r.sorted
}

func getCellAt(row hbase.Block, offset int) hbase.Cell {
	cell, _ := row[offset:].SplitFirstCell()
	return cell
}

func isStrictlyAscending(row hbase.Block) bool {
	for previous, rest := row.SplitFirstCell(); len(rest) > 0; {
		var cell hbase.Cell
		cell, rest = rest.SplitFirstCell()
		if hbase.CompareInRow(previous, cell) >= 0 {
			return false
		}
		previous = cell
	}
	return true
}
