package hbase

import (
	"bytes"
	"iter"
	"slices"
)

// A Scan reads from Start to Stop. If Reversed is true, Start is the higher key.
// An empty key is unbounded.
type Scan struct {
	Query
	Start, Stop               []byte
	IncludeStart, IncludeStop bool
	Reversed                  bool
	Limit                     int // maximum row count; 0 is unlimited
	Batch                     int // maximum cell count of a result; 0 is unlimited
	Caching                   int // maximum row count of one call to a region server; 0 is the target's default
}

// NormalizeStart replaces the exclusive Start of a forward scan with the next key, inclusive, as
// HBase's client does. Filters can observe the difference, and a server executes a scan whose Start
// equals its Stop as a get. The original Start slice is not modified.
func (s *Scan) NormalizeStart() {
	if !s.Reversed && !s.IncludeStart && len(s.Start) > 0 && len(s.Start) < MaxRowLength {
		s.Start, s.IncludeStart = append(slices.Clip(s.Start), 0), true
	}
}

// AdvancePastRegion moves Start to the boundary at which the scan leaves region. It reports whether
// the scan's range extends into the next region.
func (s *Scan) AdvancePastRegion(region Region) (hasNextRegion bool) {
	if s.Reversed {
		s.Start, s.IncludeStart = region.Start, false
		return bytes.Compare(region.Start, s.Stop) > 0
	}
	s.Start, s.IncludeStart = region.Stop, true
	order := bytes.Compare(region.Stop, s.Stop)
	return len(region.Stop) > 0 && (len(s.Stop) == 0 || order < 0 || order == 0 && s.IncludeStop)
}

// A ScanPage is one response of a region scanner. A page without cells that ends neither the region
// nor the scan is a heartbeat.
type ScanPage struct {
	// ReadStats covers this page only.
	ReadStats
	// Filtered is the number of rows that were examined and had no cell to return.
	Filtered int64
	Cells    Block
	// Splits lists, in ascending order, the offsets in Cells at which a partial result ends, other than
	// len(Cells). It is empty unless the scan has a Batch.
	Splits []int
	// Partial is true if the last row may continue in the next page.
	Partial bool
	// RegionEnded is true if the region has no more rows in the scan's range.
	RegionEnded bool
	// ScanEnded is true if the limit or the filter ends the scan, regardless of the remaining regions.
	ScanEnded bool
}

// IterateResults yields the cells of each of HBase's Results, and whether its row may continue in the
// next one. A result is a row, or the part of a row between two Splits.
func (p *ScanPage) IterateResults() iter.Seq2[Block, bool] {
	return func(yield func(Block, bool) bool) {
		for start, splits := 0, p.Splits; start < len(p.Cells); {
			end, isPartial := len(p.Cells), p.Partial
			if len(splits) > 0 {
				end, isPartial = splits[0], true
			}
			result, rest := p.Cells[start:end].SplitFirstRow()
			if len(rest) == 0 && len(splits) > 0 {
				splits = splits[1:]
			}
			if !yield(result, isPartial && len(rest) == 0) {
				return
			}
			start += len(result)
		}
	}
}
