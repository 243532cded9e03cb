package diff

import (
	"bytes"
	"strconv"

	"github.com/google/go-cmp/cmp"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/support/escape"
)

// matchCells compares one row without allocating.
func matchCells(expected, actual hbase.Block, allowExtra bool) bool {
	for len(expected) > 0 {
		var expectedCell, actualCell hbase.Cell
		expectedCell, expected = expected.SplitFirstCell()
		for {
			if len(actual) == 0 {
				return false
			}
			actualCell, actual = actual.SplitFirstCell()
			if hbase.IsSameRowAndColumn(expectedCell, actualCell) && (expectedCell.GetTimestamp() == hbase.LatestTimestamp || expectedCell.GetTimestamp() == actualCell.GetTimestamp()) {
				break
			}
			if !allowExtra {
				return false
			}
		}
		if !bytes.Equal(expectedCell.GetValue(), actualCell.GetValue()) {
			return false
		}
	}
	return allowExtra || len(actual) == 0
}

const maxCellsPerRow = 8

// findCellDifferences describes a row for which matchCells is false.
func findCellDifferences(expected, actual hbase.Block, allowExtra bool) (differences []result.CellDifference, omittedCount int) {
	// A label has the timestamp if one is expected, or if the cell is not the column's newest.
	hasTimestamp := map[string]bool{}
	for cell := range expected.IterateCells() {
		hasTimestamp[cell.GetColumnName()] = cell.GetTimestamp() != hbase.LatestTimestamp
	}
	labelCells := func(row hbase.Block) map[string]string {
		cells := map[string]string{}
		for cell := range row.IterateCells() {
			label := escape.FormatBinary(cell.GetColumnName())
			if _, isOlderVersion := cells[label]; isOlderVersion || hasTimestamp[cell.GetColumnName()] {
				label += "@" + strconv.FormatInt(cell.GetTimestamp(), 10)
			}
			cells[label] = string(cell.GetValue())
		}
		return cells
	}
	reporter := cellReporter{allowExtra: allowExtra}
	cmp.Equal(labelCells(expected), labelCells(actual), cmp.Reporter(&reporter))
	return reporter.differences, reporter.omittedCount
}

// A cellReporter receives from go-cmp the differences between two mappings of label to value.
type cellReporter struct {
	allowExtra   bool
	entry        cmp.MapIndex
	differences  []result.CellDifference
	omittedCount int
}

func (r *cellReporter) PopStep() {}

func (r *cellReporter) PushStep(step cmp.PathStep) {
	if entry, ok := step.(cmp.MapIndex); ok {
		r.entry = entry
	}
}

func (r *cellReporter) Report(comparison cmp.Result) {
	if comparison.Equal() {
		return
	}
	expected, actual := r.entry.Values()
	switch {
	case r.allowExtra && !expected.IsValid():
	case len(r.differences) == maxCellsPerRow:
		r.omittedCount++
	default:
		difference := result.CellDifference{Column: r.entry.Key().String()}
		if expected.IsValid() {
			difference.Expected = new(escape.FormatBinary(expected.String()))
		}
		if actual.IsValid() {
			difference.Actual = new(escape.FormatBinary(actual.String()))
		}
		r.differences = append(r.differences, difference)
	}
}
