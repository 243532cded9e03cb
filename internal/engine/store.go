package engine

import (
	"slices"

	"github.com/hbrun/hbrun/internal/hbase"
)

// A timeRangeTracker records the range of timestamps that a set of cells contains or deletes.
type timeRangeTracker struct {
	minTimestamp, maxTimestamp int64
	isSet                      bool
}

func (t *timeRangeTracker) includeCell(timestamp int64, cellType hbase.CellType) {
	minTimestamp := timestamp
	if cellType == hbase.TypeDeleteColumn || cellType == hbase.TypeDeleteFamily {
		minTimestamp = 0
	}
	t.includeRange(timeRangeTracker{minTimestamp, timestamp, true})
}

func (t *timeRangeTracker) includeRange(other timeRangeTracker) {
	if t.isSet {
		t.minTimestamp, t.maxTimestamp = min(t.minTimestamp, other.minTimestamp), max(t.maxTimestamp, other.maxTimestamp)
	} else {
		*t = other
	}
}

// A storeLayer is the memstore or one store file.
type storeLayer struct {
	segments  []*segment
	timeRange timeRangeTracker
	byteCount int // of the serialized cells

	id               uint64            // of a file
	hasFamilyMarkers bool              // may be true without markers; set together with bloomFilters
	bloomFilters     *fileBloomFilters // set only in a file of one segment
}

// A store contains the cells of one family in one region.
type store struct {
	*family
	files         []storeLayer // oldest first
	memstore      storeLayer
	activeSegment *segment     // receives mutations; the last segment of the memstore, or nil
	pendingRuns   unsortedRuns // loaded cells, which join the memstore on the next read
	history       writeHistory

	lastFileID          uint64
	lastMajorCompaction int64
}

const (
	// maxActiveCellCount keeps the list of leaves short enough for fast inserts.
	maxActiveCellCount = 1 << 21
	// maxFileCount is the default of hbase.hstore.blockingStoreFiles.
	maxFileCount = 16
)

func (s *store) addCell(chunks chunkList, ref cellRef) {
	var c cell
	chunks.readCell(ref, &c)
	s.memstore.timeRange.includeCell(c.timestamp, c.cellType)
	s.memstore.byteCount += getSerializedSize(c.encoded)
	if active := s.activeSegment; active != nil && active.cellCount < maxActiveCellCount && !active.isImmutable.Load() {
		active.insertCell(chunks, &c)
		return
	}
	s.closeActiveSegment(chunks)
	s.activeSegment = newMutableSegment(&c)
	s.memstore.segments = append(s.memstore.segments, s.activeSegment)
}

func (s *store) closeActiveSegment(chunks chunkList) {
	if s.activeSegment != nil {
		older := s.memstore.segments[:len(s.memstore.segments)-1]
		s.memstore.segments, s.activeSegment = appendSegment(chunks, older, s.activeSegment), nil
	}
}

// sortPendingRuns makes the loaded cells readable.
func (s *store) sortPendingRuns(chunks chunkList) {
	if len(s.pendingRuns.offsets) > 0 {
		s.closeActiveSegment(chunks)
		s.memstore.segments = appendSegment(chunks, s.memstore.segments, s.pendingRuns.buildSegment(chunks))
		s.memstore.timeRange.includeRange(s.pendingRuns.timeRange)
		s.memstore.byteCount += s.pendingRuns.byteCount
		s.pendingRuns = unsortedRuns{}
	}
}

// addFile merges the files beyond maxFileCount into the last one, without dropping any cell, to
// keep reads fast.
func (s *store) addFile(chunks chunkList, file storeLayer) {
	s.lastFileID++
	file.id = s.lastFileID
	switch {
	case len(file.segments) == 0:
	case len(s.files) < maxFileCount:
		s.files = append(s.files, file)
	default:
		last := &s.files[maxFileCount-1]
		last.segments = appendSegment(chunks, last.segments, file.segments[0])
		last.timeRange.includeRange(file.timeRange)
		last.id, last.byteCount, last.bloomFilters = file.id, last.byteCount+file.byteCount, nil
	}
}

// copyFiles returns an independent store of family f that has the files of s and an empty memstore.
func (s *store) copyFiles(f *family) store {
	files := slices.Clone(s.files)
	for i := range files {
		files[i].segments = slices.Clone(files[i].segments)
		if f.bloomType != s.bloomType || f.bloomPrefixLength != s.bloomPrefixLength {
			files[i].bloomFilters = nil
		}
	}
	return store{family: f, files: files, history: s.history, lastFileID: s.lastFileID, lastMajorCompaction: s.lastMajorCompaction}
}

func (s *store) listFileSegments() []*segment {
	var segments []*segment
	for _, file := range s.files {
		segments = append(segments, file.segments...)
	}
	return segments
}

// createSnapshot returns a copy that later writes do not modify. It requires only the table's read lock.
func (s *store) createSnapshot() *store {
	if s.activeSegment != nil {
		s.activeSegment.isImmutable.Store(true)
	}
	snapshot := &store{family: s.family, history: s.history}
	snapshot.memstore.segments = append(s.listFileSegments(), s.memstore.segments...)
	return snapshot
}
