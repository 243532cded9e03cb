package result

import "strings"

// DifferenceKind classifies the difference in a row or a list item.
type DifferenceKind int

// The kinds of difference.
const (
	Missing   DifferenceKind = iota // expected, and not returned
	Extra                           // returned, and not expected
	Changed                         // returned with different cells
	Misplaced                       // returned out of order
)

// DifferenceKinds is the number of kinds.
const DifferenceKinds = 4

func (k DifferenceKind) String() string {
	return [DifferenceKinds]string{"missing", "extra", "changed", "misplaced"}[k]
}

// Diff describes how an actual result differs from the expected result.
type Diff struct {
	// Unit is what was compared: "row", "key" or "value".
	Unit string
	// Expected and Actual count the units on each side.
	Expected, Actual int64
	// Counts has the number of differences of each kind, including those omitted from Differences.
	Counts [DifferenceKinds]int64
	// Differences are the first few of each kind.
	Differences []Difference
}

// Empty reports whether the two sides are equal.
func (d *Diff) Empty() bool { return d.Counts == [DifferenceKinds]int64{} }

// A Difference is one row, key or value that differs.
type Difference struct {
	Kind DifferenceKind
	Key  string
	// Fields are decoded from a binary row key with its table's rowkey template.
	Fields []Named
	// ExpectedAt and ActualAt are its 1-based indexes, or 0 on a side where it is absent.
	ExpectedAt, ActualAt int64
	// Cells are those of a missing or extra row, or the differing ones of a changed row.
	Cells []CellDifference
	// MoreCells is the number of cells omitted from Cells.
	MoreCells int
	// Records are the source records of the expected row.
	Records []string
}

// FormatFields returns text such as "user=u0 at=2024-05-01T08:00".
func FormatFields(fields []Named) string {
	pairs := make([]string, len(fields))
	for i, field := range fields {
		pairs[i] = field.Name + "=" + field.Value
	}
	return strings.Join(pairs, " ")
}

// A CellDifference is one version of one column. The value is nil on a side where it is absent.
type CellDifference struct {
	Column           string // family:qualifier, with @timestamp where timestamps are compared
	Expected, Actual *string
}
