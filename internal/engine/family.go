package engine

import (
	"math"

	"github.com/hbrun/hbrun/internal/hbase"
)

// A family contains the attributes of a column family that affect results.
type family struct {
	name                     []byte
	maxVersions, minVersions int
	ttl                      int64  // in milliseconds; 0 if cells never expire
	keepDeletedCells         string // FALSE, TRUE or TTL
	blockSize                int
	bloomType                string
	bloomPrefixLength        int // 0 unless bloomType is hbase.PrefixBloomFilter
}

func newFamily(descriptor hbase.Family) *family {
	f := &family{
		name: []byte(descriptor.Name), maxVersions: descriptor.Versions, minVersions: descriptor.MinVersions,
		keepDeletedCells: descriptor.KeepDeletedCells, bloomType: descriptor.BloomFilter, blockSize: descriptor.BlockSize,
	}
	if descriptor.TTLSeconds != hbase.Forever {
		f.ttl = int64(descriptor.TTLSeconds) * 1000
	}
	if descriptor.BloomFilter == hbase.PrefixBloomFilter {
		f.bloomPrefixLength = descriptor.GetBloomPrefixLength()
	}
	return f
}

func (f *family) keepsDeletedCells() bool { return f.keepDeletedCells != "FALSE" }

func (f *family) getOldestUnexpiredTimestamp(now int64) int64 {
	if f.ttl == 0 {
		return math.MinInt64
	}
	return now - f.ttl
}

// isMarkerVisible reports whether a delete marker applies to a read of timeRange.
func (f *family) isMarkerVisible(marker *cell, timeRange hbase.TimeRange) bool {
	return marker.timestamp >= timeRange.From && (!f.keepsDeletedCells() || timeRange.Contains(marker.timestamp))
}
