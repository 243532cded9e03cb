package hbase

import (
	"bytes"
	"math"
	"slices"

	"github.com/hbrun/hbrun/internal/hbase/filter"
)

// A Column selects one column, or all columns of a family.
type Column struct {
	Family, Qualifier []byte
	WholeFamily       bool
}

// TimeRange is the half-open timestamp interval [From, To).
type TimeRange struct {
	From, To int64
}

// AllTime is the default time range. It also contains LatestTimestamp.
var AllTime = TimeRange{From: 0, To: math.MaxInt64}

// Contains reports whether a timestamp is in the range.
func (r TimeRange) Contains(timestamp int64) bool {
	return r == AllTime || r.From <= timestamp && timestamp < r.To
}

// A FamilyTimeRange replaces the time range of a query in one family.
type FamilyTimeRange struct {
	Family    []byte
	TimeRange TimeRange
}

// A Query selects the cells that a read returns from each row.
type Query struct {
	// Columns is empty to select all columns. A family that is selected with WholeFamily has no other
	// entry.
	Columns   []Column
	Versions  int // at least 1
	TimeRange TimeRange
	Filter    filter.Filter // may be nil

	FamilyTimeRanges []FamilyTimeRange
	// StoreOffset skips the first cells of each family in each row. If HasStoreLimit is true, at most
	// StoreLimit cells follow them.
	StoreOffset, StoreLimit int
	HasStoreLimit           bool
	// Raw also returns delete markers, deleted cells and excess versions that no flush or compaction has
	// removed yet. It cannot be combined with a selection of qualifiers.
	Raw bool
	// SkipsBlockCache prevents the blocks that the read loads from entering the server's block cache.
	SkipsBlockCache bool
	// LoadsAllFamilies disables HBase's loadColumnFamiliesOnDemand, with which the filter rejects a row
	// before the families that it does not need are read.
	LoadsAllFamilies bool
	// IncludesTags appends the TTL tag to each cell that has one. A server sets it from its client's codec.
	IncludesTags bool
}

// GetTimeRange returns the time range that applies to family. Of two entries for it, the last one applies.
func (q *Query) GetTimeRange(family []byte) TimeRange {
	for _, entry := range slices.Backward(q.FamilyTimeRanges) {
		if bytes.Equal(entry.Family, family) {
			return entry.TimeRange
		}
	}
	return q.TimeRange
}

// ReadStats is the metadata of a read.
type ReadStats struct {
	// Scanned is the number of rows that the servers examined for a scan. It is 0 for a get and on a
	// target that does not support ScanMetrics.
	Scanned int64
	// Warning, if set, explains why the result depends on when a real server flushes or compacts.
	Warning string
}
