// Package filter parses and formats HBase's filter language, and defines the syntax tree for all targets.
//
// Each node is a pointer to a struct that is named after its Java class, without "Filter".
// A tree is immutable, so concurrent reads may share it.
package filter

import "slices"

// A Filter is a node of the syntax tree. String formats it in the filter language, as raw bytes that
// parse to the same tree. HBase's parser also accepts that text, unless FindExtension reports one of
// hbrun's extensions. The parts that only a client can send, such as RandomRow, do not parse.
type Filter interface {
	String() string
}

// And is a FilterList with MUST_PASS_ALL. Without Filters it selects everything.
type And struct{ Filters []Filter }

// Or is a FilterList with MUST_PASS_ONE. Without Filters it selects everything.
type Or struct{ Filters []Filter }

// Skip excludes an entire row if Filter rejects any of its cells.
type Skip struct{ Filter Filter }

// While is HBase's WhileMatchFilter. It ends the scan of a region when Filter first rejects a row or
// cell.
type While struct{ Filter Filter }

// KeyOnly replaces each value with an empty value, or with its 4-byte length if LengthAsValue is true.
type KeyOnly struct{ LengthAsValue bool }

// FirstKeyOnly selects the first cell of each row.
type FirstKeyOnly struct{}

// FirstKeyValueMatchingQualifiers selects the cells of each row up to the first that has one of
// Qualifiers, which are distinct and ascending.
type FirstKeyValueMatchingQualifiers struct{ Qualifiers [][]byte }

// RandomRow selects each row with the probability Chance. Only a client can send it.
type RandomRow struct{ Chance float32 }

// ExcludeAll is FilterAllFilter, which reads every cell and selects none.
// HBase's PerformanceEvaluation sends it.
type ExcludeAll struct{}

// Prefix selects the rows whose key starts with Prefix.
type Prefix struct{ Prefix []byte }

// ColumnPrefix selects the columns whose qualifier starts with Prefix.
type ColumnPrefix struct{ Prefix []byte }

// MultipleColumnPrefix selects the columns whose qualifier starts with one of Prefixes, which are
// distinct and ascending.
type MultipleColumnPrefix struct{ Prefixes [][]byte }

// ColumnCountGet selects the first Limit columns.
type ColumnCountGet struct{ Limit int32 }

// Page selects the first Size rows of each region.
type Page struct{ Size int64 }

// ColumnPagination selects Limit columns of each row, after the first Offset or, if HasStart is
// true, from the first qualifier that is at least Start.
type ColumnPagination struct {
	Limit, Offset int32
	Start         []byte
	HasStart      bool
}

// InclusiveStop ends a scan after the row Stop.
type InclusiveStop struct{ Stop []byte }

// Timestamps selects the versions at these timestamps, which are distinct and ascending.
type Timestamps struct {
	Timestamps []int64
	// CanHint seeks to the next timestamp, past any delete markers in between.
	CanHint bool
}

// Row selects the rows whose key satisfies the comparison.
type Row struct{ Comparison }

// Family selects the cells whose family satisfies the comparison.
type Family struct{ Comparison }

// Qualifier selects the cells whose qualifier satisfies the comparison.
type Qualifier struct{ Comparison }

// Value selects the cells whose value satisfies the comparison.
type Value struct{ Comparison }

// ColumnRange selects the columns whose qualifier is in the range.
type ColumnRange struct {
	Range
	// HasEmptyStart and HasEmptyStop make the empty qualifier a bound. Only a client can send them.
	HasEmptyStart, HasEmptyStop bool
}

// SingleColumnValue selects the rows in which one column satisfies the comparison.
type SingleColumnValue struct {
	Family, Qualifier []byte
	Comparison
	FilterIfMissing, LatestVersionOnly bool
}

// SingleColumnValueExclude is SingleColumnValue without the tested column in the result.
type SingleColumnValueExclude struct{ SingleColumnValue }

// DependentColumn selects the cells that share a timestamp with a version of one column.
type DependentColumn struct {
	Family, Qualifier []byte
	DropColumn        bool
	Comparison        *Comparison // nil for HBase's NO_OP without a comparator
}

// ColumnValue selects the cells of one column that satisfy the comparison.
type ColumnValue struct {
	Family, Qualifier []byte
	Comparison
}

// FuzzyRow selects the rows that match one of Keys.
type FuzzyRow struct{ Keys []FuzzyKey }

// A FuzzyKey is a row key pattern. Mask has the same length as Key: 0 requires the byte of Key, and 1
// matches any byte. Key is 0 wherever Mask is 1.
type FuzzyKey struct{ Key, Mask []byte }

// MultiRowRange selects the rows in any of Ranges, which are ascending and do not overlap.
type MultiRowRange struct{ Ranges []Range }

// A Range is an interval of row keys or qualifiers. An empty Start or Stop is unbounded.
type Range struct {
	Start, Stop               []byte
	IncludeStart, IncludeStop bool
}

// A Comparison evaluates "stored bytes <Operator> Operand".
type Comparison struct {
	Operator   Operator
	Comparator Comparator
	// Operand is the text after the last colon of the comparator's syntax. For Long and BigDecimal it is
	// the number in the encoding of Bytes.toBytes.
	Operand []byte
	Offset  int32 // of BinaryComponent
}

// An Operator is a comparison operator. The values match HBase's CompareType.
type Operator int

// The operators.
const (
	Less Operator = iota
	LessOrEqual
	Equal
	NotEqual
	GreaterOrEqual
	Greater
	NoOp // no value satisfies it
)

var operatorNames = []string{"<", "<=", "=", "!=", ">=", ">", "NO_OP"}

func (o Operator) String() string { return operatorNames[o] }

// A Comparator specifies how bytes are compared with an operand.
type Comparator int

// The comparators.
const (
	Binary          Comparator = iota
	BinaryPrefix               // compares the first len(Operand) bytes
	Regex                      // a Java pattern, with DOTALL, searched for in UTF-8 text
	RegexNoCase                // Regex with CASE_INSENSITIVE
	Substring                  // searched for in UTF-8 text, with both converted to lower case
	Long                       // signed 64-bit integers
	BigDecimal                 // a 4-byte scale followed by a two's complement integer
	BinaryComponent            // compares len(Operand) bytes at Offset
	BitAnd                     // equal if the lengths are, and the bitwise result has a set bit
	BitOr
	BitXor
	Null        // never equal, because a stored value is never null
	RegexLatin1 // Regex in ISO-8859-1 text, which has one character per byte
	RegexASCII  // Regex in US-ASCII text
)

var comparatorNames = []string{
	"binary", "binaryprefix", "regexstring", "regexstringnocase", "substring", "long",
	"bigdecimal", "binarycomponent", "bitand", "bitor", "bitxor", "null", "regexstringlatin1", "regexstringascii",
}

func (c Comparator) String() string { return comparatorNames[c] }

// isOrdered reports whether the comparator distinguishes less from greater.
func (c Comparator) isOrdered() bool {
	return c == Binary || c == BinaryPrefix || c == BinaryComponent || c == Long || c == BigDecimal
}

// NeedsCompleteRows is HBase's Filter.hasFilterRow. A scan with such a filter has no partial results.
func NeedsCompleteRows(tree Filter) bool {
	switch tree.(type) {
	case *Skip, *While, *Page, *DependentColumn, *RandomRow, *ExcludeAll,
		*SingleColumnValue, *SingleColumnValueExclude:
		return true
	}
	return slices.ContainsFunc(GetOperands(tree), NeedsCompleteRows)
}
