package conform

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/hbrun/hbrun/internal/hbase/filter"
)

// fuzzyLastByte is the last fixed byte of every fuzzy key in a reversed scan. HBase loops forever if
// such a scan reads a row key that has fuzzyLastByte+1 at that index.
const fuzzyLastByte = 'c'

var regexPool = []string{
	"^.$", "^..$", "x$", "^[a-c0-3]+$", "(?i)x", "y|1", `\d{2}`, `^\W`, `(.)\1`, "x(?!y)", "(?<=a)b", `\bx`,
	"[a-z&&[^y]]", "É", "(?iu)é", `\p{Lu}`, `\Qit's\E`, "^$", "x*+y", `\x00`, "(?m)^x$", `\uFFFD`, `\xFF`, "",
}

var regexComparators = []filter.Comparator{filter.Regex, filter.Regex, filter.RegexNoCase, filter.RegexLatin1, filter.RegexASCII}

// generateFilter formats and parses the tree, so that it has the form that a scenario file produces.
func (g *generator) generateFilter(maxDepth int) filter.Filter {
	tree, err := filter.ParseFilter(g.generateFilterTree(maxDepth).String())
	if err != nil {
		panic(fmt.Sprintf("cannot parse a generated filter: %v", err))
	}
	return tree
}

func (g *generator) generateFilterTree(maxDepth int) filter.Filter {
	if maxDepth == 0 {
		return g.generateLeafFilter()
	}
	operands := make([]filter.Filter, g.pickOne(2, 2, 3))
	for i := range operands {
		operands[i] = g.generateFilterTree(g.IntN(maxDepth))
	}
	and, or := &filter.And{Filters: operands}, &filter.Or{Filters: operands}
	return g.pickOne[filter.Filter](and, and, and, or, or, or, &filter.Skip{Filter: operands[0]}, &filter.While{Filter: operands[0]})
}

func (g *generator) generateLeafFilter() filter.Filter {
	family, qualifier, count := g.pickOne(g.families...), g.pickQualifier(), g.Int32N(4)
	singleColumn := filter.SingleColumnValue{
		Family: family, Qualifier: qualifier, Comparison: g.generateComparison(g.pickValue()),
		FilterIfMissing: g.pickBool(50), LatestVersionOnly: g.pickBool(70),
	}
	return g.pickOne[filter.Filter](
		&filter.KeyOnly{LengthAsValue: g.pickBool(50)},
		&filter.FirstKeyOnly{},
		&filter.Prefix{Prefix: g.pickPrefix(g.pickRow())},
		&filter.ColumnPrefix{Prefix: g.pickPrefix(qualifier)},
		&filter.MultipleColumnPrefix{Prefixes: g.samplePool(qualifierPool, int(count))},
		&filter.ColumnCountGet{Limit: count},
		&filter.Page{Size: int64(count)},
		&filter.ColumnPagination{Limit: count, Offset: g.Int32N(3)},
		&filter.ColumnPagination{Limit: count, Start: qualifier, HasStart: true},
		&filter.FirstKeyValueMatchingQualifiers{Qualifiers: g.samplePool(qualifierPool, int(count))},
		&filter.InclusiveStop{Stop: g.pickRow()},
		&filter.Timestamps{Timestamps: []int64{g.pickTimestamp(), g.pickTimestamp(), g.pickTimestamp()}[:count], CanHint: g.pickBool(40)},
		&filter.Row{Comparison: g.generateComparison(g.pickRow())},
		&filter.Family{Comparison: g.generateComparison(family)},
		&filter.Qualifier{Comparison: g.generateComparison(qualifier)},
		&filter.Value{Comparison: singleColumn.Comparison},
		&filter.ColumnRange{Range: filter.Range{Start: qualifier, Stop: g.pickQualifier(), IncludeStart: g.pickBool(50), IncludeStop: g.pickBool(50)}},
		&singleColumn,
		&filter.SingleColumnValueExclude{SingleColumnValue: singleColumn},
		&filter.DependentColumn{Family: family, Qualifier: qualifier, DropColumn: g.pickBool(50), Comparison: g.pickOne(nil, &singleColumn.Comparison)},
		&filter.ColumnValue{Family: family, Qualifier: qualifier, Comparison: singleColumn.Comparison},
		&filter.FuzzyRow{Keys: []filter.FuzzyKey{g.generateFuzzyKey(), g.generateFuzzyKey()}[:1+count/3]},
		&filter.MultiRowRange{Ranges: []filter.Range{g.generateRowRange(), g.generateRowRange(), g.generateRowRange(), g.generateRowRange()}[:1+count]},
	)
}

func (g *generator) pickPrefix(key []byte) []byte {
	return key[:g.pickOne(len(key), len(key), min(1, len(key)), g.IntN(len(key)+1))]
}

func (g *generator) generateComparison(operand []byte) filter.Comparison {
	c := filter.Comparison{Operator: filter.Operator(g.IntN(int(filter.Greater) + 1)), Operand: operand}
	equalityOperator := g.pickOne(filter.Equal, filter.Equal, filter.NotEqual)
	switch {
	case len(operand) == 8 && g.pickBool(50):
		c.Comparator = g.pickOne(filter.Long, filter.Long, filter.BigDecimal) // any 8 bytes are also a decimal
	case g.pickBool(2):
		c.Operator = filter.NoOp
	case g.pickBool(3):
		c.Operator, c.Comparator, c.Operand = equalityOperator, filter.Null, nil
	case g.pickBool(8):
		c.Operator, c.Comparator = equalityOperator, g.pickOne(filter.BitAnd, filter.BitOr, filter.BitXor)
	case g.pickBool(9):
		c.Offset = int32(g.IntN(min(len(operand), 1) + 1))
		c.Comparator, c.Operand = filter.BinaryComponent, g.pickPrefix(operand[c.Offset:])
	case g.pickBool(20):
		c.Comparator, c.Operand = filter.BinaryPrefix, g.pickPrefix(operand)
	case g.pickBool(15):
		c.Operator, c.Comparator, c.Operand = equalityOperator, filter.Substring, []byte(g.pickOne("", "x", "XY", "1", "é", "a", "B"))
	case g.pickBool(25):
		c.Operator, c.Comparator, c.Operand = equalityOperator, g.pickOne(regexComparators...), []byte(g.pickOne(regexPool...))
	}
	return c
}

func (g *generator) generateFuzzyKey() filter.FuzzyKey {
	key := slices.Clone(g.pickRow())
	mask := make([]byte, len(key))
	for i := range mask {
		mask[i] = byte(g.IntN(2))
	}
	if last := bytes.LastIndexByte(mask, 0); last >= 0 && g.isReversed {
		key[last] = fuzzyLastByte
	}
	return filter.FuzzyKey{Key: key, Mask: mask}
}

func (g *generator) generateRowRange() filter.Range {
	r := filter.Range{Start: g.pickRow(), Stop: g.pickRow(), IncludeStart: g.pickBool(50), IncludeStop: g.pickBool(50)}
	switch order := bytes.Compare(r.Start, r.Stop); {
	case g.pickBool(10):
		r.Start = nil
	case g.IntN(10) == 0:
		r.Stop = nil
	case order > 0:
		r.Start, r.Stop = r.Stop, r.Start
	case order == 0:
		r.IncludeStop = true
	}
	return r
}
