package hbase

import (
	"bytes"

	"github.com/hbrun/hbrun/internal/hbase/filter"
)

// A Check is the condition of a mutation. If Filter is set, it must select a cell of the row.
// Otherwise the newest version of the column must satisfy MatchesValue.
type Check struct {
	Family, Qualifier, Value []byte
	Operator                 CheckOperator
	Filter                   filter.Filter
	// TimeRange, if set, restricts the versions that the check reads.
	TimeRange *TimeRange
}

// A CheckOperator evaluates "Check.Value <operator> stored value". The operands are in the opposite
// order of a filter's.
type CheckOperator int

// The check operators.
const (
	CheckEqual CheckOperator = iota
	CheckNotEqual
	CheckLess
	CheckLessOrEqual
	CheckGreaterOrEqual
	CheckGreater
)

// MatchesValue evaluates the check on a column, which is absent if cell is nil. As in HBase, an empty
// Value tests whether the column is absent or empty, and then every operator but CheckNotEqual means
// CheckEqual. An absent column matches no other Value.
func (c *Check) MatchesValue(cell Cell) bool {
	if len(c.Value) == 0 {
		isEmpty := cell == nil || len(cell.GetValue()) == 0
		return isEmpty == (c.Operator != CheckNotEqual)
	}
	if cell == nil {
		return false
	}
	switch order := bytes.Compare(c.Value, cell.GetValue()); c.Operator {
	case CheckNotEqual:
		return order != 0
	case CheckLess:
		return order < 0
	case CheckLessOrEqual:
		return order <= 0
	case CheckGreaterOrEqual:
		return order >= 0
	case CheckGreater:
		return order > 0
	default:
		return order == 0
	}
}
