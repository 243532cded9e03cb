package analyze

import (
	"bytes"
	"slices"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/filter"
)

// A keyRange is the half-open range [low, high). A nil high is unbounded.
type keyRange struct{ low, high []byte }

func getSuccessorKey(key []byte) []byte { return append(slices.Clip(key), 0) }

func newPrefixRange(prefix []byte) keyRange { return keyRange{prefix, hbase.GetPrefixEnd(prefix)} }

func getScanRange(scan hbase.Scan) keyRange {
	low, includeLow, high, includeHigh := scan.Start, scan.IncludeStart, scan.Stop, scan.IncludeStop
	if scan.Reversed {
		low, includeLow, high, includeHigh = high, includeHigh, low, includeLow
	}
	if len(low) > 0 && !includeLow {
		low = getSuccessorKey(low)
	}
	switch {
	case len(high) == 0:
		high = nil
	case includeHigh:
		high = getSuccessorKey(high)
	}
	return keyRange{low, high}
}

// getExaminedRange is getScanRange narrowed by a PrefixFilter, which stops the scan after the last matching
// row.
func getExaminedRange(scan hbase.Scan) keyRange {
	examinedRange := getScanRange(scan)
	for _, required := range listConjuncts(scan.Filter) {
		prefix, ok := required.(*filter.Prefix)
		if !ok {
			continue
		}
		if prefixRange := newPrefixRange(prefix.Prefix); scan.Reversed && bytes.Compare(prefixRange.low, examinedRange.low) > 0 {
			examinedRange.low = prefixRange.low
		} else if !scan.Reversed && prefixRange.high != nil && (examinedRange.high == nil || bytes.Compare(prefixRange.high, examinedRange.high) < 0) {
			examinedRange.high = prefixRange.high
		}
	}
	return examinedRange
}

// selectSamples returns the subslice of sorted whose keys are in the range.
func (s keyRange) selectSamples(sorted []*sample) []*sample {
	from, to := findLowerBound(sorted, s.low), len(sorted)
	if s.high != nil {
		to = max(findLowerBound(sorted, s.high), from)
	}
	return sorted[from:to]
}

// listConjuncts returns the filters that every returned row must pass.
func listConjuncts(f filter.Filter) (all []filter.Filter) {
	and, ok := f.(*filter.And)
	if !ok {
		return []filter.Filter{f}
	}
	for _, operand := range and.Filters {
		all = append(all, listConjuncts(operand)...)
	}
	return all
}

// findFilterPrefix returns the row prefix that f requires, and the name of the filter that requires it.
func findFilterPrefix(f filter.Filter) (prefix []byte, name string) {
	for _, required := range listConjuncts(f) {
		switch required := required.(type) {
		case *filter.Prefix:
			return required.Prefix, "PrefixFilter"
		case *filter.Row:
			if required.Operator == filter.Equal && required.Comparator == filter.BinaryPrefix {
				return required.Operand, "RowFilter"
			}
		}
	}
	return nil, ""
}
