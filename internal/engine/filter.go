package engine

import (
	"bytes"
	"cmp"
	"math/rand/v2"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/filter"
	"github.com/hbrun/hbrun/internal/support/escape"
)

// A filterEvaluator is a filter with its state in one region. The methods are those of HBase's
// Filter class. For each row a scanner calls filterAllRemaining and filterRowKey; for each cell
// filterAllRemaining, filterCell, and getNextCellHint or transformValue; and finally retainsCell,
// filterRow and resetRow.
type filterEvaluator interface {
	// filterAllRemaining returns true to end the scan of the region.
	filterAllRemaining() bool
	// filterRowKey receives the first cell of a row, and returns true to exclude the row.
	filterRowKey(first *cell) bool
	filterCell(*cell) matchCode
	// getNextCellHint returns the seek target after filterCell returned seekUsingHint.
	getNextCellHint(*cell) (hint seekHint, ok bool)
	// transformValue returns the value that the client receives.
	transformValue(value []byte) []byte
	// retainsCell is filterRowCells for one cell of a complete row.
	retainsCell(hbase.Cell) bool
	// filterRow returns true to exclude a complete row.
	filterRow() bool
	resetRow()
}

// A seekHint is the start of a row or, if family is set, of a column or of one of its versions.
type seekHint struct {
	row, family, qualifier []byte
	timestamp              int64
	hasTimestamp           bool
}

func newColumnHint(c *cell, qualifier []byte) seekHint {
	return seekHint{row: c.row, family: c.family, qualifier: qualifier}
}

func newVersionHint(c *cell, timestamp int64) seekHint {
	return seekHint{c.row, c.family, c.qualifier, timestamp, true}
}

func (h seekHint) getKey() cellKey {
	key := createFirstOnColumn(h.row, h.qualifier)
	key.timestamp = h.getTimestamp()
	return key
}

func (h seekHint) getTimestamp() int64 {
	if h.hasTimestamp {
		return h.timestamp
	}
	return hbase.LatestTimestamp
}

func (h seekHint) compareHint(other seekHint) int {
	return cmp.Or(bytes.Compare(h.row, other.row), bytes.Compare(h.family, other.family), bytes.Compare(h.qualifier, other.qualifier),
		cmp.Compare(other.getTimestamp(), h.getTimestamp()))
}

// compareCell never returns 0, because a hint precedes all cells of its version.
func (h seekHint) compareCell(c *cell) int {
	return cmp.Or(h.compareHint(newVersionHint(c, c.timestamp)), -1)
}

// baseFilter includes every cell. Other evaluators embed it for its default methods.
type baseFilter struct{}

func (baseFilter) filterAllRemaining() bool               { return false }
func (baseFilter) filterRowKey(*cell) bool                { return false }
func (baseFilter) filterCell(*cell) matchCode             { return includeCell }
func (baseFilter) getNextCellHint(*cell) (seekHint, bool) { return seekHint{}, false }
func (baseFilter) transformValue(value []byte) []byte     { return value }
func (baseFilter) retainsCell(hbase.Cell) bool            { return true }
func (baseFilter) filterRow() bool                        { return false }
func (baseFilter) resetRow()                              {}

// newEvaluator does not pass reversed to the operand of SKIP or WHILE, because HBase does not.
func (r *regionScanner) newEvaluator(tree filter.Filter, reversed bool) filterEvaluator {
	switch f := tree.(type) {
	case *filter.And:
		return &andFilter{r.newFilterList(f.Filters, reversed)}
	case *filter.Or:
		if len(f.Filters) == 0 {
			return baseFilter{}
		}
		return &orFilter{r.newFilterList(f.Filters, reversed)}
	case *filter.Skip:
		return &skipFilter{operand: r.newEvaluator(f.Filter, false)}
	case *filter.While:
		return &whileMatchFilter{operand: r.newEvaluator(f.Filter, false)}
	case *filter.Prefix:
		return &prefixFilter{scanner: r, prefix: f.Prefix, reversed: reversed}
	case *filter.RandomRow:
		return &rowFilter{matchesRow: func([]byte) bool { return rand.Float32() < f.Chance }}
	case *filter.ExcludeAll:
		return filterAllFilter{}
	case *filter.Page:
		return &pageFilter{pageSize: f.Size}
	case *filter.InclusiveStop:
		return &inclusiveStopFilter{stopRow: f.Stop, reversed: reversed}
	case *filter.Row:
		return &rowFilter{matchesRow: r.newPredicate(f.Comparison)}
	case *filter.FuzzyRow:
		return &fuzzyRowFilter{scanner: r, keys: f.Keys, reversed: reversed}
	case *filter.MultiRowRange:
		return &multiRowRangeFilter{scanner: r, ranges: f.Ranges, reversed: reversed}
	}
	return r.newCellEvaluator(tree)
}

func (r *regionScanner) newCellEvaluator(tree filter.Filter) filterEvaluator {
	switch f := tree.(type) {
	case *filter.KeyOnly:
		return keyOnlyFilter{KeyOnly: f}
	case *filter.FirstKeyOnly:
		return &firstKeyOnlyFilter{}
	case *filter.FirstKeyValueMatchingQualifiers:
		return &matchingQualifiersFilter{qualifiers: f.Qualifiers}
	case *filter.ColumnPrefix:
		return &columnPrefixFilter{prefixes: [][]byte{f.Prefix}}
	case *filter.MultipleColumnPrefix:
		return &columnPrefixFilter{prefixes: f.Prefixes}
	case *filter.ColumnRange:
		return columnRangeFilter{ColumnRange: f}
	case *filter.ColumnCountGet:
		return &columnCountGetFilter{limit: f.Limit}
	case *filter.ColumnPagination:
		return &columnPaginationFilter{ColumnPagination: f}
	case *filter.Timestamps:
		return timestampsFilter{timestamps: f.Timestamps, canHint: f.CanHint}
	case *filter.Family:
		return &compareFilter{getField: hbase.Cell.GetFamily, matchesField: r.newPredicate(f.Comparison), mismatchCode: seekNextRow}
	case *filter.Qualifier:
		return &compareFilter{getField: hbase.Cell.GetQualifier, matchesField: r.newPredicate(f.Comparison), mismatchCode: skipCell}
	case *filter.Value:
		return &compareFilter{getField: hbase.Cell.GetValue, matchesField: r.newPredicate(f.Comparison), mismatchCode: skipCell}
	case *filter.SingleColumnValue:
		return r.newSingleColumnValueFilter(f, false)
	case *filter.SingleColumnValueExclude:
		return r.newSingleColumnValueFilter(&f.SingleColumnValue, true)
	case *filter.ColumnValue:
		return &columnValueFilter{ColumnValue: f, matchesValue: r.newPredicate(f.Comparison)}
	case *filter.DependentColumn:
		return r.newDependentColumnFilter(f)
	}
	r.setError(NewUnsupportedError("the filter " + escape.FormatBinary(tree.String())))
	return baseFilter{}
}
