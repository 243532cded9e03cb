package filter

import (
	"bytes"
	"math"
	"slices"
	"strings"
)

// A definition describes the syntax of one filter.
type definition struct {
	name                 string
	usage                string
	acceptsArgumentCount func(count int) bool
	build                func(*argumentReader) Filter
}

const (
	comparisonUsage        = "operator, 'comparator:value'"
	columnUsage            = "'family', 'qualifier'"
	singleColumnValueUsage = columnUsage + ", " + comparisonUsage + "[, filterIfMissing, latestVersionOnly]"
)

var catalog = []definition{
	{"KeyOnlyFilter", "[lengthAsValue]", acceptCounts(0, 1), func(a *argumentReader) Filter { return &KeyOnly{a.hasNext() && a.readBool()} }},
	{"FirstKeyOnlyFilter", "", acceptCounts(0), func(*argumentReader) Filter { return &FirstKeyOnly{} }},
	{"PrefixFilter", "'prefix'", acceptCounts(1), func(a *argumentReader) Filter { return &Prefix{a.readBytes()} }},
	{"ColumnPrefixFilter", "'prefix'", acceptCounts(1), func(a *argumentReader) Filter { return &ColumnPrefix{a.readBytes()} }},
	{"MultipleColumnPrefixFilter", "'prefix', ...", acceptAnyCount, buildMultipleColumnPrefix},
	{"ColumnCountGetFilter", "limit", acceptCounts(1), func(a *argumentReader) Filter { return &ColumnCountGet{a.readInt32()} }},
	{"PageFilter", "size", acceptCounts(1), func(a *argumentReader) Filter { return &Page{a.readInt64(math.MaxInt64)} }},
	{"ColumnPaginationFilter", "limit, offset or 'qualifier'", acceptCounts(2), buildColumnPagination},
	{"InclusiveStopFilter", "'row'", acceptCounts(1), func(a *argumentReader) Filter { return &InclusiveStop{a.readBytes()} }},
	{"TimestampsFilter", "timestamp, ...[, canHint]", acceptAnyCount, buildTimestamps},
	{"RowFilter", comparisonUsage, acceptCounts(2), func(a *argumentReader) Filter { return &Row{a.readComparison()} }},
	{"FamilyFilter", comparisonUsage, acceptCounts(2), func(a *argumentReader) Filter { return &Family{a.readComparison()} }},
	{"QualifierFilter", comparisonUsage, acceptCounts(2), func(a *argumentReader) Filter { return &Qualifier{a.readComparison()} }},
	{"ValueFilter", comparisonUsage, acceptCounts(2), func(a *argumentReader) Filter { return &Value{a.readComparison()} }},
	{"ColumnRangeFilter", "'min', includeMin, 'max', includeMax", acceptCounts(4), func(a *argumentReader) Filter { return &ColumnRange{Range: a.readRange()} }},
	{"SingleColumnValueFilter", singleColumnValueUsage, acceptCounts(4, 6), func(a *argumentReader) Filter { return buildSingleColumnValue(a) }},
	{"SingleColumnValueExcludeFilter", singleColumnValueUsage, acceptCounts(4, 6), func(a *argumentReader) Filter { return &SingleColumnValueExclude{*buildSingleColumnValue(a)} }},
	{"DependentColumnFilter", columnUsage + "[, dropColumn[, " + comparisonUsage + "]]", acceptCounts(2, 3, 5), buildDependentColumn},
	{"ColumnValueFilter", columnUsage + ", " + comparisonUsage, acceptCounts(4), func(a *argumentReader) Filter { return &ColumnValue{a.readBytes(), a.readBytes(), a.readComparison()} }},
	{"FuzzyRowFilter", "'key', 'mask', ...", acceptMultiplesOf(2), buildFuzzyRow},
	{"MultiRowRangeFilter", "'start', includeStart, 'stop', includeStop, ...", acceptMultiplesOf(4), buildMultiRowRange},
	{"FirstKeyValueMatchingQualifiersFilter", "'qualifier', ...", acceptAnyCount, buildFirstKeyValueMatchingQualifiers},
}

// ListNames returns the names of all filters.
func ListNames() []string { return mapToStrings(catalog, func(d definition) string { return d.name }) }

func acceptCounts(counts ...int) func(int) bool {
	return func(count int) bool { return slices.Contains(counts, count) }
}

func acceptMultiplesOf(size int) func(int) bool {
	return func(count int) bool { return count > 0 && count%size == 0 }
}

func acceptAnyCount(int) bool { return true }

func buildMultipleColumnPrefix(a *argumentReader) Filter {
	f, seen := &MultipleColumnPrefix{}, map[string]bool{}
	for a.hasNext() {
		f.Prefixes = append(f.Prefixes, a.readBytes())
		if seen[a.last.text] {
			a.rejectLast("duplicate prefix %.40q", a.last.text)
		}
		seen[a.last.text] = true
	}
	slices.SortFunc(f.Prefixes, bytes.Compare)
	return f
}

func buildTimestamps(a *argumentReader) Filter {
	f := &Timestamps{}
	for a.hasNext() {
		if text := strings.ToLower(a.remaining[0].text); len(a.remaining) == 1 && (text == "true" || text == "false") {
			f.CanHint = a.readBool()
		} else {
			f.Timestamps = append(f.Timestamps, a.readInt64(math.MaxInt64))
		}
	}
	slices.Sort(f.Timestamps)
	f.Timestamps = slices.Compact(f.Timestamps)
	return f
}

func buildColumnPagination(a *argumentReader) Filter {
	limit := a.readInt32()
	if a.remaining[0].isQuoted {
		return &ColumnPagination{Limit: limit, Start: a.readBytes(), HasStart: true}
	}
	return &ColumnPagination{Limit: limit, Offset: a.readInt32()}
}

func buildFirstKeyValueMatchingQualifiers(a *argumentReader) Filter {
	var qualifiers [][]byte
	for a.hasNext() {
		qualifiers = append(qualifiers, a.readBytes())
	}
	slices.SortFunc(qualifiers, bytes.Compare)
	return &FirstKeyValueMatchingQualifiers{slices.CompactFunc(qualifiers, bytes.Equal)}
}

func buildSingleColumnValue(a *argumentReader) *SingleColumnValue {
	f := &SingleColumnValue{Family: a.readBytes(), Qualifier: a.readBytes(), Comparison: a.readComparison(), LatestVersionOnly: true}
	if a.hasNext() {
		f.FilterIfMissing, f.LatestVersionOnly = a.readBool(), a.readBool()
	}
	return f
}

func buildDependentColumn(a *argumentReader) Filter {
	f := &DependentColumn{Family: a.readBytes(), Qualifier: a.readBytes(), DropColumn: a.hasNext() && a.readBool()}
	if a.hasNext() {
		comparison := a.readUnrestrictedComparison()
		f.Comparison = &comparison
	}
	return f
}

func buildFuzzyRow(a *argumentReader) Filter {
	f := &FuzzyRow{}
	for a.hasNext() {
		key, mask := a.readBytes(), a.readBytes()
		if len(key) != len(mask) || len(key) == 0 {
			a.rejectLast("the key has %d bytes and its mask has %d; expected the same non-zero length", len(key), len(mask))
			return nil
		}
		for i, b := range mask {
			switch b {
			case 0, '0':
				mask[i] = 0
			case 1, '1':
				mask[i], key[i] = 1, 0
			default:
				a.rejectLast(`invalid mask byte \x%02X: expected \x00 (or 0) for a fixed byte and \x01 (or 1) for any byte`, b)
			}
		}
		f.Keys = append(f.Keys, FuzzyKey{key, mask})
	}
	return f
}

func buildMultiRowRange(a *argumentReader) Filter {
	f := &MultiRowRange{}
	for a.hasNext() {
		offset := a.remaining[0].offset
		r := a.readRange()
		order := bytes.Compare(r.Start, r.Stop)
		if len(r.Stop) > 0 && (order > 0 || order == 0 && !r.IncludeStop) {
			a.parser.recordError(offset, "", "the range from %.40q to %.40q is empty; start must precede stop, also in a reversed scan", r.Start, r.Stop)
		}
		f.Ranges = append(f.Ranges, r)
	}
	f.Ranges = mergeRanges(f.Ranges)
	return f
}

// mergeRanges merges overlapping ranges. It reproduces two bugs of HBase's client: among equal starts,
// the first range determines IncludeStart; and after a range is extended, IncludeStop of any range
// that it contains makes its own stop inclusive.
func mergeRanges(ranges []Range) []Range {
	slices.SortStableFunc(ranges, func(a, b Range) int { return bytes.Compare(a.Start, b.Start) })
	merged, isExtended := ranges[:1], false
	for _, next := range ranges[1:] {
		last := &merged[len(merged)-1]
		startOrder, stopOrder := bytes.Compare(next.Start, last.Stop), bytes.Compare(next.Stop, last.Stop)
		switch {
		case len(last.Stop) == 0:
			return merged
		case startOrder > 0 || startOrder == 0 && !last.IncludeStop && !next.IncludeStart:
			merged, isExtended = append(merged, next), false
		case stopOrder > 0 || len(next.Stop) == 0:
			last.Stop, last.IncludeStop, isExtended = next.Stop, next.IncludeStop, true
		case stopOrder == 0 || isExtended:
			last.IncludeStop = last.IncludeStop || next.IncludeStop
		}
	}
	return merged
}
