package engine

import (
	"bytes"
	"math"

	"github.com/hbrun/hbrun/internal/hbase/filter"
)

// getCodeForRow returns the code for a cell when the filter has already decided on its row.
func getCodeForRow(isRowRejected bool) matchCode {
	if isRowRejected {
		return seekNextRow
	}
	return includeCell
}

type pageFilter struct {
	baseFilter
	pageSize, acceptedRowCount int64
}

func (f *pageFilter) filterAllRemaining() bool { return f.acceptedRowCount >= f.pageSize }
func (f *pageFilter) filterRowKey(*cell) bool  { return f.filterAllRemaining() }

func (f *pageFilter) filterRow() bool {
	f.acceptedRowCount++
	return f.acceptedRowCount > f.pageSize
}

type inclusiveStopFilter struct {
	baseFilter
	stopRow          []byte
	reversed, isDone bool
}

func (f *inclusiveStopFilter) filterAllRemaining() bool   { return f.isDone }
func (f *inclusiveStopFilter) filterCell(*cell) matchCode { return getCodeForRow(f.isDone) }

func (f *inclusiveStopFilter) filterRowKey(first *cell) bool {
	f.isDone = f.isDone || applyDirection(bytes.Compare(first.row, f.stopRow), f.reversed) > 0
	return f.isDone
}

type rowFilter struct {
	baseFilter
	matchesRow    predicate
	isRowRejected bool
}

func (f *rowFilter) filterCell(*cell) matchCode { return getCodeForRow(f.isRowRejected) }
func (f *rowFilter) filterRow() bool            { return f.isRowRejected }
func (f *rowFilter) resetRow()                  { f.isRowRejected = false }

func (f *rowFilter) filterRowKey(first *cell) bool {
	f.isRowRejected = !f.matchesRow(first.row) || f.isRowRejected
	return f.isRowRejected
}

type prefixFilter struct {
	baseFilter
	scanner                                     *regionScanner
	prefix                                      []byte
	reversed, isBeforePrefix, hasPrefix, isDone bool
}

func (f *prefixFilter) filterAllRemaining() bool { return f.isDone }
func (f *prefixFilter) filterRow() bool          { return !f.hasPrefix }
func (f *prefixFilter) resetRow()                { f.hasPrefix = false }

func (f *prefixFilter) filterRowKey(first *cell) bool {
	if !f.isDone {
		order := applyDirection(f.comparePrefix(first), f.reversed)
		f.isBeforePrefix, f.hasPrefix, f.isDone = order < 0, order == 0, order > 0
	}
	return f.isDone
}

// comparePrefix reads past the end of a row key that is shorter than the prefix, as HBase does.
func (f *prefixFilter) comparePrefix(c *cell) int {
	stored := c.row
	if len(stored) < len(f.prefix) && !c.isFake() {
		const rowLengthSize = 2
		encoded, _ := c.appendToBlock(nil).SplitFirstCell()
		stored = encoded.GetKey()[rowLengthSize:]
	}
	if len(stored) < len(f.prefix) && bytes.HasPrefix(f.prefix, stored) {
		f.scanner.setError(newHBaseBugError("PrefixFilter on explicit columns of flushed rows with a start row that is shorter than the prefix",
			"reads past the end of that row key", "use prefix instead of the filter, or start at the prefix"))
	}
	return bytes.Compare(stored[:min(len(stored), len(f.prefix))], f.prefix)
}

func (f *prefixFilter) filterCell(*cell) matchCode {
	if f.isBeforePrefix {
		return seekUsingHint
	}
	return getCodeForRow(!f.hasPrefix)
}

func (f *prefixFilter) getNextCellHint(*cell) (seekHint, bool) {
	if f.reversed {
		return seekHint{row: incrementPrefix(f.prefix)}, true
	}
	return seekHint{row: f.prefix}, true
}

// incrementPrefix returns HBase's seek target for prefix in a reversed scan. HBase treats 0x7F as
// the maximum byte value, so 0xFF overflows to 0x00 and the scan skips the matching rows.
func incrementPrefix(prefix []byte) []byte {
	row := bytes.Clone(prefix)
	for i := len(row) - 1; i >= 0; i-- {
		if row[i] != math.MaxInt8 {
			row[i]++
			break
		}
	}
	return row
}

type multiRowRangeFilter struct {
	baseFilter
	scanner      *regionScanner
	ranges       []filter.Range
	reversed     bool
	currentRange *filter.Range
	currentCode  matchCode
	// isInitialized is true once a row has been tested against currentRange.
	isInitialized, hasReceivedRowKey, isDone bool
}

func (f *multiRowRangeFilter) filterAllRemaining() bool { return f.isDone }

func (f *multiRowRangeFilter) filterCell(*cell) matchCode {
	if !f.hasReceivedRowKey {
		f.scanner.setError(newHBaseBugError("MultiRowRangeFilter inside SKIP", "throws a NullPointerException", "remove SKIP"))
	}
	return f.currentCode
}

func (f *multiRowRangeFilter) getNextCellHint(*cell) (seekHint, bool) {
	row, _ := f.getFirstBound(f.currentRange)
	return seekHint{row: row}, true
}

// getRange returns the range at index in scan order.
func (f *multiRowRangeFilter) getRange(index int) *filter.Range {
	if f.reversed {
		index = len(f.ranges) - 1 - index
	}
	return &f.ranges[index]
}

// getFirstBound returns the bound of r that comes first in scan order.
func (f *multiRowRangeFilter) getFirstBound(r *filter.Range) (row []byte, isInclusive bool) {
	if f.reversed {
		return r.Stop, r.IncludeStop
	}
	return r.Start, r.IncludeStart
}

func containsRow(r *filter.Range, row []byte) bool {
	order := bytes.Compare(row, r.Start)
	return (order > 0 || order == 0 && r.IncludeStart) && isWithinRangeStop(r, row)
}

func (f *multiRowRangeFilter) filterRowKey(first *cell) bool {
	if f.isDone {
		return true
	}
	f.hasReceivedRowKey, f.currentCode = true, includeCell
	if !f.isInitialized || !containsRow(f.currentRange, first.row) {
		f.currentCode = f.selectRange(first.row)
	}
	return false
}

// selectRange sets currentRange to the range that contains row, or else to the next one.
func (f *multiRowRangeFilter) selectRange(row []byte) matchCode {
	index, isFirstBound := f.searchRanges(row)
	if !isFirstBound && index > 0 && containsRow(f.getRange(index-1), row) {
		index--
	}
	f.isDone = index == len(f.ranges)
	if f.isDone {
		return seekNextRow
	}
	f.currentRange = f.getRange(index)
	if _, isInclusive := f.getFirstBound(f.currentRange); isFirstBound && !isInclusive {
		return seekNextRow
	}
	skipsRangeCheck := isFirstBound && !f.isInitialized // HBase includes this row even if the range is empty
	f.isInitialized = true
	if skipsRangeCheck || containsRow(f.currentRange, row) {
		return includeCell
	}
	return seekUsingHint
}

// searchRanges probes the same indexes as Java's binary search. That affects the result of a
// reversed scan, in which a range with an unbounded stop is out of order.
func (f *multiRowRangeFilter) searchRanges(row []byte) (index int, isFirstBound bool) {
	for last := len(f.ranges) - 1; index <= last; {
		middle := (index + last) / 2
		bound, _ := f.getFirstBound(f.getRange(middle))
		switch order := applyDirection(bytes.Compare(bound, row), f.reversed); {
		case order == 0:
			return middle, true
		case order < 0:
			index = middle + 1
		default:
			last = middle - 1
		}
	}
	return index, false
}
