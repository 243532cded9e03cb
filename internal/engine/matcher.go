package engine

import (
	"bytes"
	"slices"

	"github.com/hbrun/hbrun/internal/hbase"
)

// A seekAction is the move that follows a cell. A greater value moves farther.
type seekAction uint8

const (
	nextCell seekAction = iota
	nextColumn
	nextRow
)

// A matchCode is the decision on a cell. It represents both HBase's MatchCode and Filter.ReturnCode.
type matchCode struct {
	include bool
	seek    seekAction
	useHint bool // seek to the filter's getNextCellHint
}

var (
	includeCell    = matchCode{include: true}
	skipCell       = matchCode{}
	seekNextColumn = matchCode{seek: nextColumn}
	seekNextRow    = matchCode{seek: nextRow}
	seekUsingHint  = matchCode{useHint: true}
)

// A queryMatcher applies TTLs, delete markers and version limits for reads, flushes and compactions.
type queryMatcher struct {
	mergeIterator
	deletes     deleteTracker
	columns     columnTracker
	now         int64
	hasSeekLoop bool // see causesSeekLoop
}

func (m *queryMatcher) resetRow() {
	m.deletes.resetRow()
	m.columns.resetRow()
}

// checkExpired tests both the family's TTL and the cell's. The code is valid only if isExpired.
func (m *queryMatcher) checkExpired(c *cell) (code matchCode, isExpired bool) {
	if m.columns.isExpired(c.timestamp) {
		return m.columns.finishColumn(c), true
	}
	return skipCell, c.isCellTTLExpired(m.now)
}

// checkDeleted returns a code that is valid only if isDeleted.
func (m *queryMatcher) checkDeleted(put *cell) (code matchCode, isDeleted bool) {
	isDeleted, includesOlderVersions := m.deletes.isDeleted(put)
	if includesOlderVersions {
		return m.columns.finishColumn(put), true
	}
	return skipCell, isDeleted
}

func (m *queryMatcher) applySeek(action seekAction) {
	switch action {
	case nextCell:
		m.moveNext()
	case nextColumn:
		if m.current.isDeleteMarker() && len(m.current.qualifier) == 0 {
			m.hasSeekLoop = m.hasSeekLoop || m.causesSeekLoop(m.current)
		}
		m.seekToKey(m.columns.getKeyForNextColumn(m.current))
	case nextRow:
		m.seekToKey(createLastOnRow(m.current.row))
	}
}

var cellTypeOrder = []hbase.CellType{
	hbase.TypeDeleteFamily, hbase.TypeDeleteColumn, hbase.TypeDeleteFamilyVersion, hbase.TypeDeleteVersion, hbase.TypePut,
}

// causesSeekLoop reports whether HBase loops forever when it seeks past a marker with an empty
// qualifier. Its seek key has the same timestamp and the next cell type. If a file contains exactly
// that cell, the seek stops there, although the cell compares as less than the seek key.
func (m *queryMatcher) causesSeekLoop(marker *cell) bool {
	if marker.isFake() {
		return false
	}
	nextType := cellTypeOrder[slices.Index(cellTypeOrder, marker.cellType)+1]
	key := cellKey{row: marker.row, timestamp: marker.timestamp, cellType: nextType, ref: maxCellRef}
	return slices.ContainsFunc(m.sources, func(source segmentIterator) bool {
		if !source.isInFile {
			return false
		}
		source.setPosition(m.chunks, source.segment.findLowerBound(m.chunks, &key))
		return source.isValid && bytes.Equal(source.row, key.row) && len(source.qualifier) == 0 &&
			source.timestamp == key.timestamp && source.cellType == key.cellType
	})
}

func newSeekLoopError() error {
	return newHBaseBugError("an obsolete delete marker that has the same timestamp as another cell with an empty qualifier",
		"loops forever", "use a non-empty qualifier")
}
