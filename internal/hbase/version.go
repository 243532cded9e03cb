package hbase

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hbrun/hbrun/internal/hbase/filter"
)

// A Version is an HBase release.
type Version struct{ Major, Minor, Patch int }

// ReferenceVersion is the release that the engine models.
var ReferenceVersion = Version{2, 6, 4}

// ParseVersion ignores any suffix, as in 2.6.4-hadoop3 or a vendor's 2.4.17.7.1.9.0-387.
func ParseVersion(text string) (v Version, err error) {
	if _, err := fmt.Sscanf(text, "%d.%d.%d", &v.Major, &v.Minor, &v.Patch); err != nil {
		return Version{}, fmt.Errorf("%q is not an HBase version such as 2.6.4", text)
	}
	return v, nil
}

func (v Version) String() string { return fmt.Sprintf("%d.%d.%d", v.Major, v.Minor, v.Patch) }

// A Change lists, in ascending order, the first release of each release line that has it. All lines
// after the last one have it too.
type Change []Version

// HasChange reports whether the release includes change.
func (v Version) HasChange(change Change) bool {
	compareLine := func(other Version) int { return cmp.Or(v.Major-other.Major, v.Minor-other.Minor) }
	return compareLine(change[len(change)-1]) > 0 ||
		slices.ContainsFunc(change, func(first Version) bool { return compareLine(first) == 0 && v.Patch >= first.Patch })
}

// The changes in HBase that determine which requests a server can execute.
var (
	// FilterConditions is HBASE-23146.
	FilterConditions = Change{{2, 3, 0}}
	// AtomicDeltas is HBASE-24602 and HBASE-25242: an increment or append can have a condition, and can be
	// part of a RowMutations. An earlier server ignores the condition.
	AtomicDeltas = Change{{2, 4, 0}}
	// ColumnSkipHints is HBASE-30150. See FindSkipHintLoop.
	ColumnSkipHints = Change{{2, 5, 16}, {2, 6, 6}}
	// MatchingQualifiersRemoval removed FirstKeyValueMatchingQualifiersFilter.
	MatchingQualifiersRemoval = Change{{3, 0, 0}}
)

// ContainsFilter reports whether tree, which may be nil, has a filter of type T.
func ContainsFilter[T filter.Filter](tree filter.Filter) bool {
	_, isMatch := tree.(T)
	return isMatch || slices.ContainsFunc(filter.GetOperands(tree), ContainsFilter[T])
}

// FindSkipHintLoop returns the name of a filter that can make scan loop forever on a server with
// ColumnSkipHints, or "". When such a server skips a cell, it seeks to the first column that the filter
// accepts. In a reversed scan it does so even if that column precedes the cell in the same row.
func FindSkipHintLoop(scan *Scan) string {
	if !scan.Reversed {
		return ""
	}
	for pending := []filter.Filter{scan.Filter}; len(pending) > 0; {
		node := pending[len(pending)-1]
		switch node.(type) {
		case *filter.ColumnPrefix:
			return "ColumnPrefixFilter"
		case *filter.MultipleColumnPrefix:
			return "MultipleColumnPrefixFilter"
		case *filter.ColumnRange:
			return "ColumnRangeFilter"
		}
		pending = append(pending[:len(pending)-1], filter.GetOperands(node)...)
	}
	return ""
}
