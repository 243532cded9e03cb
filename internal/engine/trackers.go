package engine

import (
	"bytes"
	"slices"

	"github.com/hbrun/hbrun/internal/hbase"
)

// A deleteTracker records the delete markers read so far in one row of one family.
type deleteTracker struct {
	familyTimestamp int64 // valid if hasFamilyMarker
	hasFamilyMarker bool
	familyVersions  []int64 // descending
	columnMarker    cellKey // the active column or version marker; unset if its cellType is typeMinimum
}

func (d *deleteTracker) resetRow() {
	d.hasFamilyMarker, d.familyVersions, d.columnMarker.cellType = false, d.familyVersions[:0], typeMinimum
}

func (d *deleteTracker) addMarker(marker *cell) {
	switch {
	case d.hasFamilyMarker && marker.timestamp <= d.familyTimestamp:
	case marker.cellType == hbase.TypeDeleteFamily:
		d.hasFamilyMarker, d.familyTimestamp = true, marker.timestamp
	case marker.cellType == hbase.TypeDeleteFamilyVersion:
		d.familyVersions = append(d.familyVersions, marker.timestamp)
	case marker.cellType >= d.columnMarker.cellType || !bytes.Equal(marker.qualifier, d.columnMarker.qualifier):
		d.columnMarker = marker.cellKey
	}
}

func (d *deleteTracker) isDeleted(put *cell) (deleted, includesOlderVersions bool) {
	if d.hasFamilyMarker && put.timestamp <= d.familyTimestamp {
		return true, true
	}
	if marker := &d.columnMarker; marker.cellType != typeMinimum && bytes.Equal(put.qualifier, marker.qualifier) {
		if isColumnDeleted := marker.cellType == hbase.TypeDeleteColumn; isColumnDeleted || put.timestamp == marker.timestamp {
			return true, isColumnDeleted
		}
	}
	return slices.Contains(d.familyVersions, put.timestamp), false
}

// A columnTracker counts the versions of each column in one row of one family. It is HBase's
// ExplicitColumnTracker if qualifiers is set, and its ScanWildcardColumnTracker otherwise.
type columnTracker struct {
	qualifiers               [][]byte // ascending
	minVersions, maxVersions int
	oldestUnexpired          int64

	remainingQualifiers [][]byte
	currentQualifier    []byte
	versionCount        int
	previousTimestamp   int64 // of the last counted cell; unset if previousType is typeMinimum
	// previousType is needed by compactions, which also pass delete markers to the tracker.
	previousType hbase.CellType
}

func (t *columnTracker) resetRow() {
	t.remainingQualifiers, t.currentQualifier = t.qualifiers, nil
	t.resetColumn()
}

func (t *columnTracker) resetColumn()     { t.versionCount, t.previousType = 0, typeMinimum }
func (t *columnTracker) isExplicit() bool { return len(t.qualifiers) > 0 }
func (t *columnTracker) isRowDone() bool  { return t.isExplicit() && len(t.remainingQualifiers) == 0 }

// isExpired is always false if minVersions is set, because that may retain an expired version.
func (t *columnTracker) isExpired(timestamp int64) bool {
	return t.minVersions == 0 && timestamp < t.oldestUnexpired
}

// skipQualifiers removes the remaining qualifiers that are less than qualifier or, if inclusive, equal to it.
func (t *columnTracker) skipQualifiers(qualifier []byte, inclusive bool) {
	for len(t.remainingQualifiers) > 0 {
		if order := bytes.Compare(t.remainingQualifiers[0], qualifier); order > 0 || order == 0 && !inclusive {
			return
		}
		t.remainingQualifiers = t.remainingQualifiers[1:]
		t.resetColumn()
	}
}

// finishColumn skips the remaining versions of the column of c.
func (t *columnTracker) finishColumn(c *cell) matchCode {
	t.skipQualifiers(c.qualifier, true)
	if t.isRowDone() {
		return seekNextRow
	}
	return seekNextColumn
}

func (t *columnTracker) checkVersions(c *cell) matchCode {
	if t.isExplicit() {
		return t.checkExplicitVersions(c)
	}
	if !bytes.Equal(c.qualifier, t.currentQualifier) {
		t.currentQualifier = c.qualifier
		t.resetColumn()
	}
	if t.isDuplicate(c) {
		return skipCell
	}
	if !c.isDeleteMarker() {
		t.versionCount++
	}
	if t.versionCount > t.maxVersions || t.versionCount > t.minVersions && c.timestamp < t.oldestUnexpired {
		return seekNextColumn
	}
	t.previousTimestamp, t.previousType = c.timestamp, c.cellType
	return includeCell
}

// checkExplicitVersions includes the version that reaches a limit. With minVersions it therefore
// returns one expired version that a read of the entire family does not.
func (t *columnTracker) checkExplicitVersions(c *cell) matchCode {
	t.skipQualifiers(c.qualifier, false)
	switch {
	case t.isRowDone():
		return seekNextRow
	case !bytes.Equal(c.qualifier, t.remainingQualifiers[0]):
		return seekNextColumn
	case t.isDuplicate(c):
		return skipCell
	}
	t.versionCount++
	if t.versionCount >= t.maxVersions || t.versionCount >= t.minVersions && c.timestamp < t.oldestUnexpired {
		return matchCode{include: true, seek: t.finishColumn(c).seek}
	}
	t.previousTimestamp, t.previousType = c.timestamp, c.cellType
	return includeCell
}

func (t *columnTracker) isDuplicate(c *cell) bool {
	return c.cellType == t.previousType && c.timestamp == t.previousTimestamp
}

func (t *columnTracker) getKeyForNextColumn(c *cell) cellKey {
	switch {
	case len(c.qualifier) == 0 && !c.isFake():
		// Family markers are interleaved with the versions of the empty qualifier, so no cell is skipped.
		return cellKey{row: c.row, timestamp: c.timestamp, cellType: c.cellType - 1}
	case len(t.remainingQualifiers) > 0:
		return createFirstOnColumn(c.row, t.remainingQualifiers[0])
	}
	return createLastOnColumn(c.row, c.qualifier)
}
