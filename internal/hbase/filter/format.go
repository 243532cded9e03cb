package filter

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
)

func (f *And) String() string   { return joinOperands(f.Filters, " AND ") }
func (f *Or) String() string    { return joinOperands(f.Filters, " OR ") }
func (f *Skip) String() string  { return "SKIP " + formatOperand(f.Filter) }
func (f *While) String() string { return "WHILE " + formatOperand(f.Filter) }

func (f *KeyOnly) String() string {
	if f.LengthAsValue {
		return "KeyOnlyFilter(true)"
	}
	return "KeyOnlyFilter()"
}

func (*FirstKeyOnly) String() string     { return "FirstKeyOnlyFilter()" }
func (*ExcludeAll) String() string       { return "FilterAllFilter()" }
func (f *RandomRow) String() string      { return fmt.Sprintf("RandomRowFilter(%g)", f.Chance) }
func (f *Prefix) String() string         { return formatCall("PrefixFilter", quoteBytes(f.Prefix)) }
func (f *ColumnPrefix) String() string   { return formatCall("ColumnPrefixFilter", quoteBytes(f.Prefix)) }
func (f *ColumnCountGet) String() string { return fmt.Sprintf("ColumnCountGetFilter(%d)", f.Limit) }
func (f *Page) String() string           { return fmt.Sprintf("PageFilter(%d)", f.Size) }
func (f *InclusiveStop) String() string  { return formatCall("InclusiveStopFilter", quoteBytes(f.Stop)) }
func (f *Row) String() string            { return formatCall("RowFilter", f.formatArguments()) }
func (f *Family) String() string         { return formatCall("FamilyFilter", f.formatArguments()) }
func (f *Qualifier) String() string      { return formatCall("QualifierFilter", f.formatArguments()) }
func (f *Value) String() string          { return formatCall("ValueFilter", f.formatArguments()) }
func (f *ColumnRange) String() string    { return formatCall("ColumnRangeFilter", f.formatArguments()) }

func (f *MultipleColumnPrefix) String() string {
	return formatCall("MultipleColumnPrefixFilter", mapToStrings(f.Prefixes, quoteBytes)...)
}

func (f *FirstKeyValueMatchingQualifiers) String() string {
	return formatCall("FirstKeyValueMatchingQualifiersFilter", mapToStrings(f.Qualifiers, quoteBytes)...)
}

func (f *ColumnPagination) String() string {
	if f.HasStart {
		return fmt.Sprintf("ColumnPaginationFilter(%d, %s)", f.Limit, quoteBytes(f.Start))
	}
	return fmt.Sprintf("ColumnPaginationFilter(%d, %d)", f.Limit, f.Offset)
}

func (f *Timestamps) String() string {
	arguments := mapToStrings(f.Timestamps, func(t int64) string { return strconv.FormatInt(t, 10) })
	if f.CanHint {
		arguments = append(arguments, "true")
	}
	return formatCall("TimestampsFilter", arguments...)
}

func (f *SingleColumnValue) String() string { return f.formatWithName("SingleColumnValueFilter") }

func (f *SingleColumnValueExclude) String() string {
	return f.formatWithName("SingleColumnValueExcludeFilter")
}

func (f *SingleColumnValue) formatWithName(name string) string {
	arguments := []string{quoteBytes(f.Family), quoteBytes(f.Qualifier), f.formatArguments()}
	if f.FilterIfMissing || !f.LatestVersionOnly {
		arguments = append(arguments, strconv.FormatBool(f.FilterIfMissing), strconv.FormatBool(f.LatestVersionOnly))
	}
	return formatCall(name, arguments...)
}

func (f *DependentColumn) String() string {
	arguments := []string{quoteBytes(f.Family), quoteBytes(f.Qualifier), strconv.FormatBool(f.DropColumn)}
	if f.Comparison != nil {
		arguments = append(arguments, f.Comparison.formatArguments())
	}
	return formatCall("DependentColumnFilter", arguments...)
}

func (f *ColumnValue) String() string {
	return formatCall("ColumnValueFilter", quoteBytes(f.Family), quoteBytes(f.Qualifier), f.formatArguments())
}

func (f *FuzzyRow) String() string {
	return formatCall("FuzzyRowFilter", mapToStrings(f.Keys, func(k FuzzyKey) string { return quoteBytes(k.Key) + ", " + quoteBytes(k.Mask) })...)
}

func (f *MultiRowRange) String() string {
	return formatCall("MultiRowRangeFilter", mapToStrings(f.Ranges, Range.formatArguments)...)
}

func (r Range) formatArguments() string {
	return fmt.Sprintf("%s, %t, %s, %t", quoteBytes(r.Start), r.IncludeStart, quoteBytes(r.Stop), r.IncludeStop)
}

func (c Comparison) formatArguments() string {
	text := []byte(c.Comparator.String() + ":")
	switch c.Comparator {
	case BigDecimal:
		number, _ := DecodeDecimal(c.Operand)
		text = append(text, number.String()...)
	case BinaryComponent:
		text = fmt.Appendf(text, "%d:%s", c.Offset, c.Operand)
	case Long:
		text = strconv.AppendInt(text, int64(binary.BigEndian.Uint64(c.Operand)), 10)
	default:
		text = append(text, c.Operand...)
	}
	return c.Operator.String() + ", " + quoteBytes(text)
}

// formatOperand parenthesizes every operator, because HBase's parser drops one of two operators that
// share a pair of parentheses.
func formatOperand(f Filter) string {
	switch f.(type) {
	case *And, *Or, *Skip, *While:
		return "(" + f.String() + ")"
	}
	return f.String()
}

func joinOperands(filters []Filter, operator string) string {
	return strings.Join(mapToStrings(filters, formatOperand), operator)
}

func formatCall(name string, arguments ...string) string {
	return name + "(" + strings.Join(arguments, ", ") + ")"
}

func quoteBytes(text []byte) string { return "'" + strings.ReplaceAll(string(text), "'", "''") + "'" }

func mapToStrings[T any](items []T, format func(T) string) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = format(item)
	}
	return texts
}
