package generators

import (
	"slices"

	"github.com/hbrun/hbrun/internal/hbase"
)

// SelectRows returns a copy of c in which only the records with a selected row key have cells.
func (c *Cells) SelectRows(isSelected func(rowKey []byte) bool) Cells {
	selected := Cells{Records: c.Records, ends: make([]int, len(c.ends))}
	var rows []hbase.Block
	size := 0
	for i := range selected.ends {
		if row := c.GetRecordCells(i); len(row) > 0 && isSelected(row.GetRowKey()) {
			rows, size = append(rows, row), size+len(row)
		}
		selected.ends[i] = size
	}
	selected.Block = slices.Concat(rows...)
	return selected
}

// ListDataFiles returns the paths of the data files that are known at compile time.
func (p *Program) ListDataFiles() (paths []string) {
	for _, file := range p.files {
		if !slices.Contains(paths, file.path) {
			paths = append(paths, file.path)
		}
	}
	return paths
}
