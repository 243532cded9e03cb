package engine

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/support/escape"
)

// A timingWarning explains why the visibility of a version on a real server depends on timing.
type timingWarning string

const (
	versionLimitExceeded timingWarning = "exceeded its family's version limit at some point, so a real server returns it only if no flush or compaction ran at that time"
	maskedByDelete       timingWarning = "was put after a delete that covers it, so a real server hides it only if no compaction ran in between"
	nearExpiry           timingWarning = "expires at about the time of the read"
)

func formatTimingWarning(c *cell, warning timingWarning) string {
	return fmt.Sprintf("version %d of %s:%s in row %s %s",
		c.timestamp, escape.FormatBinary(c.family), escape.FormatBinary(c.qualifier), escape.FormatBinary(c.row), warning)
}

// A writeHistory is the state that a store retains to detect timing-dependent results.
type writeHistory struct {
	markerTimestamps timeRangeTracker
	// needsTimingCheck is set by the first write that may expose an older version or be masked by an
	// earlier delete marker.
	needsTimingCheck bool
	// warnings are retained after a flush or compaction has dropped the cells that caused them.
	// maskedPuts indexes the cells that have maskedByDelete. Both are copy-on-write.
	warnings   map[cellRef]timingWarning
	maskedPuts []*segment
}

func (h *writeHistory) recordWrite(timestamp int64, cellType hbase.CellType) {
	switch markers := h.markerTimestamps; {
	case cellType != hbase.TypePut:
		h.markerTimestamps.includeRange(timeRangeTracker{timestamp, timestamp, true})
		h.needsTimingCheck = h.needsTimingCheck || cellType == hbase.TypeDeleteVersion || cellType == hbase.TypeDeleteFamilyVersion
	case markers.isSet && timestamp <= markers.maxTimestamp:
		h.needsTimingCheck = true
	}
}

func (s *store) listSegmentsWithMaskedPuts() []*segment {
	return slices.Concat(s.listFileSegments(), s.memstore.segments, s.history.maskedPuts)
}

// recordTimingWarnings checks every row before a flush or compaction drops cells.
func (s *store) recordTimingWarnings(chunks chunkList, now int64) {
	if !s.history.needsTimingCheck {
		return
	}
	segments, warnings := s.listSegmentsWithMaskedPuts(), map[cellRef]timingWarning{}
	maps.Copy(warnings, s.history.warnings)
	maskedPuts := newSegmentBuilder(segments)
	checker := timingChecker{mergeIterator: newMergeIterator(chunks, segments), store: s, now: now, timeRange: hbase.AllTime, maxVersions: s.maxVersions}
	checker.reportWarning = func(c *cell, warning timingWarning) {
		if warning == maskedByDelete && s.keepDeletedCells == "TRUE" {
			return // neither the put nor the marker is dropped
		}
		warnings[c.ref] = warning
		if warning == maskedByDelete {
			maskedPuts.addCell(c)
		}
	}
	for checker.current != nil {
		checker.checkRow(checker.current.row)
	}
	maskedPuts.entries = slices.Clone(maskedPuts.entries) // releases the unused capacity
	s.history.warnings, s.history.maskedPuts = warnings, maskedPuts.buildSegments()
}

// checkRowTiming sets r.warning if a timing-dependent version affects the cells that s returns for row.
func (r *regionScanner) checkRowTiming(s *storeScanner, row []byte) {
	if r.warning != "" || r.scan.Raw { // every raw result depends on flushes and compactions
		return
	}
	checker := timingChecker{
		mergeIterator: &mergeIterator{chunks: r.chunks}, store: s.store, now: r.now, timeRange: s.timeRange,
		qualifiers: s.columns.qualifiers, maxVersions: s.columns.maxVersions,
		reportWarning: func(c *cell, warning timingWarning) { r.warning = formatTimingWarning(c, warning) },
	}
	checker.addSegments(s.store.listSegmentsWithMaskedPuts(), createFirstOnRow(row))
	checker.checkRow(row)
}

// checkMaskedPuts checks the rows that the engine has dropped but a real server may still return.
// It stops after lastRow or, if that is nil, at the end of the scan's range.
func (r *regionScanner) checkMaskedPuts(lastRow []byte) {
	for i := range r.stores {
		s := &r.stores[i]
		if len(s.store.history.maskedPuts) == 0 {
			continue
		}
		puts := mergeIterator{chunks: r.chunks, reversed: r.scan.Reversed}
		puts.addSegments(s.store.history.maskedPuts, r.getStartKey())
		for ; r.warning == "" && !r.isPastStop(puts.current); puts.seekToKey(createLastOnRow(puts.current.row)) {
			if lastRow != nil && applyDirection(bytes.Compare(puts.current.row, lastRow), r.scan.Reversed) > 0 {
				break
			}
			r.checkRowTiming(s, puts.current.row)
		}
	}
}
