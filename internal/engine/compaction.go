package engine

import (
	"bytes"
	"math"
)

// flushMemstore writes the memstore to a file. It keeps the delete markers and drops the memstore
// cells that they mask.
func (s *store) flushMemstore(chunks chunkList, now int64) {
	s.sortPendingRuns(chunks)
	if len(s.memstore.segments) == 0 {
		return
	}
	s.recordTimingWarnings(chunks, now)
	c := compactor{family: s.family}
	s.addFile(chunks, c.writeFile(chunks, s.memstore.segments, now))
	s.memstore, s.activeSegment = storeLayer{}, nil
}

// compactFiles runs a major compaction. It leaves one file, which has no delete markers unless the
// family keeps deleted cells.
func (s *store) compactFiles(chunks chunkList, now int64) error {
	s.sortPendingRuns(chunks)
	s.recordTimingWarnings(chunks, now)
	c, segments := compactor{family: s.family, isMajor: true, earliestPutTimestamp: math.MaxInt64}, s.listFileSegments()
	for cells := newMergeIterator(chunks, segments); s.keepsDeletedCells() && cells.current != nil; cells.moveNext() {
		if !cells.current.isDeleteMarker() {
			c.earliestPutTimestamp = min(c.earliestPutTimestamp, cells.current.timestamp)
		}
	}
	file := c.writeFile(chunks, segments, now)
	if c.hasSeekLoop {
		return newSeekLoopError()
	}
	s.files = nil
	s.addFile(chunks, file)
	return nil
}

// A compactor selects the cells that a flush or a major compaction writes to the new file.
type compactor struct {
	queryMatcher
	family               *family
	isMajor              bool
	earliestPutTimestamp int64
}

func (c *compactor) writeFile(chunks chunkList, segments []*segment, now int64) storeLayer {
	c.queryMatcher = queryMatcher{mergeIterator: *newMergeIterator(chunks, segments), now: now}
	for i := range c.sources {
		c.sources[i].isInFile = c.isMajor
	}
	c.columns = columnTracker{
		minVersions: c.family.minVersions, maxVersions: c.family.maxVersions, oldestUnexpired: c.family.getOldestUnexpiredTimestamp(now),
	}
	file, builder := storeLayer{}, newSegmentBuilder(segments)
	var row []byte
	for c.current != nil {
		if !bytes.Equal(c.current.row, row) {
			row = c.current.row
			c.resetRow()
		}
		code := c.matchCell(c.current)
		if code.include {
			builder.addCell(c.current)
			file.hasFamilyMarkers = file.hasFamilyMarkers || c.current.isFamilyMarker()
			file.byteCount += getSerializedSize(c.current.encoded)
			file.timeRange.includeCell(c.current.timestamp, c.current.cellType)
		}
		c.applySeek(code.seek)
	}
	file.segments = builder.buildSegments()
	if len(file.segments) > 0 {
		file.bloomFilters = c.family.newFileBloomFilters(chunks, file.segments[0], file.hasFamilyMarkers)
	}
	return file
}

func (c *compactor) matchCell(candidate *cell) matchCode {
	if code, isExpired := c.checkExpired(candidate); isExpired {
		return code
	}
	if candidate.isDeleteMarker() {
		return c.matchDeleteMarker(candidate)
	}
	if code, isDeleted := c.checkDeleted(candidate); isDeleted {
		return code
	}
	return c.columns.checkVersions(candidate)
}

func (c *compactor) matchDeleteMarker(marker *cell) matchCode {
	mode := c.family.keepDeletedCells
	keepsMaskedCells := mode == "TRUE" || mode == "TTL" && marker.timestamp >= c.columns.oldestUnexpired
	if !keepsMaskedCells {
		c.deletes.addMarker(marker)
	}
	switch {
	case !c.isMajor:
		return includeCell
	case !keepsMaskedCells:
		return skipCell
	case marker.timestamp < c.earliestPutTimestamp:
		return seekNextColumn
	}
	return c.columns.checkVersions(marker)
}
