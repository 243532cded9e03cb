package expect

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/support/escape"
	"github.com/hbrun/hbrun/spec"
)

// A droppedCellTracker finds data that the scan of a dataset returned and that the expected rows do
// not depend on: a column that no expression reads, or an older version, which a record cannot hold.
type droppedCellTracker struct {
	// isFiltered is true if the dataset has a where or a limit. A row of which no cell is read is then
	// assumed to have been excluded on purpose.
	isFiltered bool

	mutex       sync.Mutex
	filter      *columnFilter
	readColumns map[string]bool
	// storedColumns has the first cell of each column that was unread when its row was recorded.
	storedColumns map[string]hbase.Cell
	olderVersion  hbase.Cell
}

func newDroppedCellTracker(isFiltered bool, filter *columnFilter) *droppedCellTracker {
	return &droppedCellTracker{isFiltered: isFiltered, filter: filter, readColumns: map[string]bool{}, storedColumns: map[string]hbase.Cell{}}
}

// decorateCells returns a mapping equal to cells that records which of its members are read.
func (t *droppedCellTracker) decorateCells(row hbase.Block, cells value.Value) value.Value {
	mapping, cellCount := cells.GetMap(), 0
	for range row.IterateCells() {
		cellCount++
	}
	names := mapping.GetNames()
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if cellCount == len(names) && !slices.ContainsFunc(names, func(name string) bool { return !t.readColumns[name] }) {
		return cells
	}
	isRecorded := !t.isFiltered
	if isRecorded {
		t.recordRow(row)
	}
	members := make([]value.Value, len(names))
	for i, name := range names {
		members[i] = value.NewLazy(func() value.Value {
			t.mutex.Lock()
			defer t.mutex.Unlock()
			t.readColumns[name] = true
			if !isRecorded {
				t.recordRow(row)
				isRecorded = true
			}
			return mapping.GetValueAt(i)
		})
	}
	return mapping.GetShape().NewMapping(members...)
}

func (t *droppedCellTracker) recordRow(row hbase.Block) {
	var previous hbase.Cell
	for cell := range row.IterateCells() {
		if t.filter.isIgnored(cell) {
			continue
		}
		if previous != nil && hbase.IsSameColumn(previous, cell) {
			if t.olderVersion == nil {
				t.olderVersion = bytes.Clone(cell)
			}
		} else if name := cell.GetColumnName(); !t.readColumns[name] && t.storedColumns[name] == nil {
			t.storedColumns[name] = bytes.Clone(cell)
		}
		previous = cell
	}
}

// findDroppedCell must be called after all records have been generated.
func (t *droppedCellTracker) findDroppedCell(pos spec.Pos, tableName string) (result.Problem, bool) {
	const maxColumns = 5
	var dropped []result.Named
	for _, name := range slices.Sorted(maps.Keys(t.storedColumns)) {
		if !t.readColumns[name] && len(dropped) < maxColumns {
			dropped = append(dropped, result.Named{Name: "column", Value: formatCell(t.storedColumns[name], "")})
		}
	}
	if cell := t.olderVersion; cell != nil {
		dropped = append(dropped, result.Named{Name: "older version", Value: formatCell(cell, fmt.Sprintf("@%d", cell.GetTimestamp()))})
	}
	if len(dropped) == 0 {
		return result.Problem{}, false
	}
	problem := NewProblem(pos, result.Failed, fmt.Sprintf("the dataset's scan returned cells that the templates of table %s drop, so their loss would not be detected", tableName))
	problem.Hint = "use them in the table's cells, or exclude them in the dataset's scan with columns, versions or KeyOnlyFilter()"
	problem.Values = dropped
	return problem, true
}

// newDroppedFieldsProblem is the counterpart of findDroppedCell for a scan with decode.
func newDroppedFieldsProblem(pos spec.Pos, tableName string, names []string) result.Problem {
	problem := NewProblem(pos, result.Failed, fmt.Sprintf("the dataset's scan decodes fields that the templates of table %s drop, so their loss would not be detected", tableName))
	problem.Hint = "use them in the table's templates, or exclude their cells in the dataset's scan with columns"
	problem.Values = []result.Named{{Name: "fields", Value: strings.Join(names, ", ")}}
	return problem
}

func formatCell(cell hbase.Cell, suffix string) string {
	return escape.FormatBinary(cell.GetColumnName()) + suffix + " of row " + escape.FormatBinary(cell.GetRow())
}
