package engine

import (
	"bytes"
	"cmp"
	"slices"
	"sort"

	"github.com/hbrun/hbrun/internal/hbase"
)

// A timingChecker finds the versions whose visibility depends on when a server flushes or compacts.
type timingChecker struct {
	*mergeIterator
	store         *store
	now           int64
	timeRange     hbase.TimeRange
	qualifiers    [][]byte // empty for the entire family
	maxVersions   int      // the number of versions per column that can affect the result
	reportWarning func(*cell, timingWarning)

	familyMarkers, columnMarkers markerIndex
	newerVersions                []versionLifetime // of the current column
	stableVersionCount           int               // the newer versions that are visible regardless of timing
	previousPut                  cell
}

// A versionLifetime is the interval between the write that created a version and the write that
// deleted it. deleted is maxCellRef if there is no such write.
type versionLifetime struct{ created, deleted cellRef }

// A markerIndex finds the last written delete marker that covers a timestamp. Markers must be added
// in descending timestamp order.
type markerIndex struct {
	rangeMarkers   []rangeMarker
	versionMarkers map[int64]cellRef
}

// A rangeMarker covers all versions up to timestamp.
type rangeMarker struct {
	timestamp int64
	maxRef    cellRef // of this marker and all markers with a higher timestamp
}

func (m *markerIndex) addMarker(marker *cell) {
	if marker.cellType == hbase.TypeDeleteColumn || marker.cellType == hbase.TypeDeleteFamily {
		maxRef := marker.ref
		if count := len(m.rangeMarkers); count > 0 {
			maxRef = max(maxRef, m.rangeMarkers[count-1].maxRef)
		}
		m.rangeMarkers = append(m.rangeMarkers, rangeMarker{marker.timestamp, maxRef})
		return
	}
	if m.versionMarkers == nil {
		m.versionMarkers = map[int64]cellRef{}
	}
	m.versionMarkers[marker.timestamp] = max(m.versionMarkers[marker.timestamp], marker.ref)
}

func (m *markerIndex) findLastMarker(timestamp int64) (ref cellRef, found bool) {
	ref, found = m.versionMarkers[timestamp]
	if count := sort.Search(len(m.rangeMarkers), func(i int) bool { return m.rangeMarkers[i].timestamp < timestamp }); count > 0 {
		return max(ref, m.rangeMarkers[count-1].maxRef), true
	}
	return ref, found
}

func (t *timingChecker) checkRow(row []byte) {
	t.familyMarkers = markerIndex{}
	for t.isAtRow(row) {
		qualifier := t.current.qualifier
		index, found := slices.BinarySearchFunc(t.qualifiers, qualifier, bytes.Compare)
		switch isSelected := found || len(t.qualifiers) == 0; {
		case isSelected || len(qualifier) == 0:
			t.checkColumn(row, qualifier, isSelected)
		case index < len(t.qualifiers):
			t.seekToKey(createFirstOnColumn(row, t.qualifiers[index]))
		default:
			t.seekToKey(createLastOnRow(row))
		}
	}
}

func (t *timingChecker) checkColumn(row, qualifier []byte, isSelected bool) {
	t.columnMarkers, t.newerVersions, t.stableVersionCount, t.previousPut = markerIndex{}, t.newerVersions[:0], 0, cell{}
	for ; t.isAtRow(row) && bytes.Equal(t.current.qualifier, qualifier); t.moveNext() {
		switch c := t.current; {
		case t.stableVersionCount >= t.maxVersions && len(qualifier) > 0:
			t.seekToKey(createLastOnColumn(row, qualifier))
			return
		case !c.isDeleteMarker():
			// A masked put can be both in a file and in maskedPuts.
			isRepeated := t.previousPut.encoded != nil && t.previousPut.ref == c.ref
			if isSelected && t.stableVersionCount < t.maxVersions && !isRepeated {
				t.checkPut(c)
			}
		case !t.store.isMarkerVisible(c, t.timeRange):
		case c.isFamilyMarker():
			t.familyMarkers.addMarker(c)
		default:
			t.columnMarkers.addMarker(c)
		}
	}
}

func (t *timingChecker) checkPut(put *cell) {
	familyMarkerRef, hasFamilyMarker := t.familyMarkers.findLastMarker(put.timestamp)
	columnMarkerRef, hasColumnMarker := t.columnMarkers.findLastMarker(put.timestamp)
	markerRef, hasMarker := max(familyMarkerRef, columnMarkerRef), hasFamilyMarker || hasColumnMarker
	lifetime, isDeleted := versionLifetime{put.ref, maxCellRef}, hasMarker && markerRef > put.ref
	if isDeleted && !t.store.keepsDeletedCells() {
		lifetime.deleted = markerRef
	}
	isOverwritten := t.previousPut.encoded != nil && t.previousPut.timestamp == put.timestamp
	versionLimit := t.store.maxVersions
	if put.timestamp < t.store.getOldestUnexpiredTimestamp(t.now) {
		versionLimit = t.store.minVersions
	}
	switch recordedWarning := t.store.history.warnings[put.ref]; {
	case isDeleted || versionLimit == 0 || put.isCellTTLExpired(t.now) || !t.timeRange.Contains(put.timestamp):
	case isOverwritten && !t.previousPut.isCellTTLExpired(t.now):
	case hasMarker:
		t.reportWarning(put, maskedByDelete)
	case recordedWarning != "":
		t.reportWarning(put, recordedWarning)
	case isOverwritten || t.hasExceededVersionLimit(put, versionLimit):
		t.reportWarning(put, versionLimitExceeded)
	default:
		t.stableVersionCount++
	}
	if isOverwritten {
		t.newerVersions[len(t.newerVersions)-1].created = put.ref
	} else {
		t.newerVersions = append(t.newerVersions, lifetime)
	}
	t.previousPut = *put
}

// hasExceededVersionLimit reports whether versionLimit newer versions existed simultaneously at any
// time since put was written.
func (t *timingChecker) hasExceededVersionLimit(put *cell, versionLimit int) bool {
	if len(t.newerVersions) < versionLimit {
		return false
	}
	type event struct {
		ref   cellRef
		delta int
	}
	var events []event
	for _, lifetime := range t.newerVersions {
		if lifetime.deleted > put.ref {
			events = append(events, event{lifetime.created, 1}, event{lifetime.deleted, -1})
		}
	}
	slices.SortFunc(events, func(a, b event) int { return cmp.Compare(a.ref, b.ref) })
	versionCount := 0
	return slices.ContainsFunc(events, func(e event) bool {
		versionCount += e.delta
		return versionCount >= versionLimit
	})
}
