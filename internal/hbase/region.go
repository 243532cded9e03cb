package hbase

import "bytes"

// A Region is the key range [Start, Stop). An empty key is unbounded.
type Region struct {
	Start, Stop []byte
}

// ContainsRow reports whether row is in the key range.
func (r Region) ContainsRow(row []byte) bool {
	return bytes.Compare(row, r.Start) >= 0 && (len(r.Stop) == 0 || bytes.Compare(row, r.Stop) < 0)
}

// A RegionID identifies a region within its table. A region that replaces another has a new ID.
type RegionID uint64

// AnyRegion is not the ID of a region. It selects the region that contains the row of a request.
const AnyRegion RegionID = 0

// RegionInfo is a region's identity and key range.
type RegionInfo struct {
	Region
	ID RegionID
}
