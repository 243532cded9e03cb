package engine

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/filter"
)

type keyOnlyFilter struct {
	baseFilter
	*filter.KeyOnly
}

func (f keyOnlyFilter) transformValue(value []byte) []byte {
	if f.LengthAsValue {
		return binary.BigEndian.AppendUint32(nil, uint32(len(value)))
	}
	return nil
}

type firstKeyOnlyFilter struct {
	baseFilter
	hasFoundCell bool
}

func (f *firstKeyOnlyFilter) resetRow() { f.hasFoundCell = false }

func (f *firstKeyOnlyFilter) filterCell(*cell) matchCode {
	if f.hasFoundCell {
		return seekNextRow
	}
	f.hasFoundCell = true
	return includeCell
}

type matchingQualifiersFilter struct {
	firstKeyOnlyFilter
	qualifiers [][]byte
}

func (f *matchingQualifiersFilter) filterCell(c *cell) matchCode {
	if f.hasFoundCell {
		return seekNextRow
	}
	_, f.hasFoundCell = slices.BinarySearchFunc(f.qualifiers, c.qualifier, bytes.Compare)
	return includeCell
}

type filterAllFilter struct{ baseFilter }

func (filterAllFilter) filterCell(*cell) matchCode { return skipCell }
func (filterAllFilter) filterRow() bool            { return true }

// columnPrefixFilter tests only the greatest prefix that is not greater than the qualifier. With
// the prefixes "a" and "ab" it therefore excludes the column "ac", as HBase does.
type columnPrefixFilter struct {
	baseFilter
	prefixes   [][]byte
	nextPrefix []byte
}

func (f *columnPrefixFilter) getNextCellHint(c *cell) (seekHint, bool) {
	return newColumnHint(c, f.nextPrefix), true
}

func (f *columnPrefixFilter) filterCell(c *cell) matchCode {
	index, found := slices.BinarySearchFunc(f.prefixes, c.qualifier, bytes.Compare)
	switch {
	case found, len(f.prefixes) == 0, index > 0 && bytes.HasPrefix(c.qualifier, f.prefixes[index-1]):
		return includeCell
	case index == len(f.prefixes):
		return seekNextRow
	}
	f.nextPrefix = f.prefixes[index]
	return seekUsingHint
}

type columnRangeFilter struct {
	baseFilter
	*filter.ColumnRange
}

func (f columnRangeFilter) getNextCellHint(c *cell) (seekHint, bool) {
	return newColumnHint(c, f.Start), true
}

func (f columnRangeFilter) filterCell(c *cell) matchCode {
	switch order := bytes.Compare(c.qualifier, f.Start); {
	case order < 0:
		return seekUsingHint
	case order == 0 && (len(f.Start) > 0 || f.HasEmptyStart) && !f.IncludeStart:
		return seekNextColumn
	case f.HasEmptyStop:
		return getCodeForRow(len(c.qualifier) > 0 || !f.IncludeStop)
	case isWithinRangeStop(&f.Range, c.qualifier):
		return includeCell
	}
	return seekNextRow
}

func isWithinRangeStop(r *filter.Range, key []byte) bool {
	order := bytes.Compare(key, r.Stop)
	return len(r.Stop) == 0 || order < 0 || order == 0 && r.IncludeStop
}

// columnCountGetFilter returns true from filterAllRemaining only from the column that exceeds limit
// until resetRow. The store scanners that call it in that interval end, and the others continue.
type columnCountGetFilter struct {
	baseFilter
	limit, columnCount int32
}

func (f *columnCountGetFilter) filterAllRemaining() bool { return f.columnCount > f.limit }
func (f *columnCountGetFilter) filterRowKey(*cell) bool  { return f.filterAllRemaining() }
func (f *columnCountGetFilter) resetRow()                { f.columnCount = 0 }

func (f *columnCountGetFilter) filterCell(*cell) matchCode {
	f.columnCount++
	return matchCode{include: !f.filterAllRemaining(), seek: nextColumn}
}

type columnPaginationFilter struct {
	baseFilter
	*filter.ColumnPagination
	columnCount int32
}

func (f *columnPaginationFilter) resetRow() { f.columnCount = 0 }

func (f *columnPaginationFilter) getNextCellHint(c *cell) (seekHint, bool) {
	return newColumnHint(c, f.Start), true
}

func (f *columnPaginationFilter) filterCell(c *cell) matchCode {
	if f.columnCount >= f.Offset+f.Limit { // the sum overflows as it does in Java
		return seekNextRow
	}
	if f.columnCount == 0 && bytes.Compare(c.qualifier, f.Start) < 0 {
		return seekUsingHint
	}
	f.columnCount++
	return matchCode{include: f.columnCount > f.Offset, seek: nextColumn}
}

type timestampsFilter struct {
	baseFilter
	timestamps []int64
	canHint    bool
}

func (f timestampsFilter) getNextCellHint(c *cell) (seekHint, bool) {
	if index, _ := slices.BinarySearch(f.timestamps, c.timestamp); index > 0 {
		return newVersionHint(c, f.timestamps[index-1]), f.canHint
	}
	return newVersionHint(c, math.MinInt64), f.canHint
}

func (f timestampsFilter) filterCell(c *cell) matchCode {
	switch index, found := slices.BinarySearch(f.timestamps, c.timestamp); {
	case found:
		return includeCell
	case index == 0:
		return seekNextColumn
	}
	return matchCode{useHint: f.canHint}
}

// compareFilter implements FamilyFilter, QualifierFilter and ValueFilter.
type compareFilter struct {
	baseFilter
	getField     func(hbase.Cell) []byte
	matchesField predicate
	mismatchCode matchCode
}

func (f *compareFilter) filterCell(c *cell) matchCode {
	if f.matchesField(f.getField(c.encoded)) {
		return includeCell
	}
	return f.mismatchCode
}

type singleColumnValueFilter struct {
	baseFilter
	*filter.SingleColumnValue
	matchesValue               predicate
	excludesColumn             bool
	hasFoundColumn, hasMatched bool
}

func (r *regionScanner) newSingleColumnValueFilter(node *filter.SingleColumnValue, excludesColumn bool) filterEvaluator {
	f := &singleColumnValueFilter{SingleColumnValue: node, matchesValue: r.newPredicate(node.Comparison), excludesColumn: excludesColumn}
	if node.Operator == filter.NoOp {
		f.matchesValue = func([]byte) bool {
			r.setError(newHBaseBugError("SingleColumnValueFilter with the operator NO_OP", "throws a RuntimeException", "use another operator"))
			return false
		}
	}
	return f
}

func (f *singleColumnValueFilter) resetRow() { f.hasFoundColumn, f.hasMatched = false, false }

func (f *singleColumnValueFilter) filterRow() bool {
	return !f.hasMatched && (f.hasFoundColumn || f.FilterIfMissing)
}

func (f *singleColumnValueFilter) retainsCell(c hbase.Cell) bool {
	return !f.excludesColumn || !bytes.Equal(c.GetQualifier(), f.Qualifier) || !bytes.Equal(c.GetFamily(), f.Family)
}

func (f *singleColumnValueFilter) filterCell(c *cell) matchCode {
	if !f.hasMatched && !f.isRowRejected() && c.matchesColumn(f.Family, f.Qualifier) {
		f.hasFoundColumn, f.hasMatched = true, f.matchesValue(c.encoded.GetValue())
	}
	return getCodeForRow(f.isRowRejected())
}

func (f *singleColumnValueFilter) isRowRejected() bool {
	return f.hasFoundColumn && !f.hasMatched && f.LatestVersionOnly
}

type columnValueFilter struct {
	baseFilter
	*filter.ColumnValue
	matchesValue   predicate
	hasFoundColumn bool
}

func (f *columnValueFilter) resetRow() { f.hasFoundColumn = false }

func (f *columnValueFilter) filterCell(c *cell) matchCode {
	switch {
	case c.matchesColumn(f.Family, f.Qualifier):
		f.hasFoundColumn = true
		return matchCode{include: f.matchesValue(c.encoded.GetValue())}
	case f.hasFoundColumn:
		return seekNextRow
	}
	return seekNextColumn
}

type dependentColumnFilter struct {
	baseFilter
	*filter.DependentColumn
	matchesValue predicate
	timestamps   map[int64]bool
}

func (r *regionScanner) newDependentColumnFilter(node *filter.DependentColumn) filterEvaluator {
	f := &dependentColumnFilter{DependentColumn: node, matchesValue: func([]byte) bool { return true }, timestamps: map[int64]bool{}}
	if node.Comparison != nil {
		f.matchesValue = r.newPredicate(*node.Comparison)
	}
	return f
}

func (f *dependentColumnFilter) resetRow()                     { clear(f.timestamps) }
func (f *dependentColumnFilter) retainsCell(c hbase.Cell) bool { return f.timestamps[c.GetTimestamp()] }

func (f *dependentColumnFilter) filterCell(c *cell) matchCode {
	if !c.matchesColumn(f.Family, f.Qualifier) {
		return includeCell
	}
	if !f.matchesValue(c.encoded.GetValue()) {
		return skipCell
	}
	f.timestamps[c.timestamp] = true
	return matchCode{include: !f.DropColumn}
}
