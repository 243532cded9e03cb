package engine

import (
	"bytes"
	"math"

	"github.com/hbrun/hbrun/internal/hbase"
)

// A storeScanner reads one store, one row at a time.
type storeScanner struct {
	queryMatcher
	parent    *regionScanner
	store     *store
	timeRange hbase.TimeRange
	// maxIncludedCells is the number of included cells, with those before StoreOffset, that ends a row.
	maxIncludedCells int
	// A filter receives all versions that the family retains, so its output is counted separately.
	maxReturnedVersions, returnedVersionCount int
	returnedQualifier                         []byte
	// hasSkippedNewerLayer is true if the time range excluded a layer with newer cells.
	hasSkippedNewerLayer bool
	// needsTimingCheck is true if the current row has a cell that may make its result timing-dependent.
	needsTimingCheck bool
}

func (s *storeScanner) openStore(parent *regionScanner, store *store, qualifiers [][]byte) {
	s.parent, s.store, s.now, s.hasSkippedNewerLayer, s.hasSeekLoop = parent, store, parent.now, false, false
	s.mergeIterator = mergeIterator{chunks: parent.chunks, sources: s.sources[:0], reversed: parent.scan.Reversed}
	scan := &parent.scan
	s.timeRange, s.maxIncludedCells = scan.GetTimeRange(store.name), math.MaxInt
	if scan.HasStoreLimit {
		s.maxIncludedCells = int(int32(scan.StoreOffset + scan.StoreLimit)) // the sum overflows as it does in Java
	}
	s.columns = columnTracker{
		qualifiers: qualifiers, minVersions: store.minVersions, maxVersions: store.maxVersions,
		oldestUnexpired: store.getOldestUnexpiredTimestamp(parent.now),
	}
	if scan.Raw {
		s.columns.maxVersions, s.columns.oldestUnexpired = math.MaxInt, 0
	}
	s.maxReturnedVersions = min(scan.Versions, s.columns.maxVersions)
	if parent.filter == nil {
		s.columns.maxVersions = s.maxReturnedVersions
	}
	start := parent.getStartKey()
	for i := range store.files {
		s.openLayer(&store.files[i], &start)
	}
	s.openLayer(&store.memstore, &start)
	s.selectCurrent()
}

// openLayer skips a layer that is expired or outside the time range, so its rows are not counted as scanned.
func (s *storeScanner) openLayer(layer *storeLayer, start *cellKey) {
	timeRange, maxTimestamp := s.timeRange, layer.timeRange.maxTimestamp
	if layer.timeRange.minTimestamp >= timeRange.To {
		s.hasSkippedNewerLayer = true
		return
	}
	if maxTimestamp < timeRange.From || s.columns.isExpired(maxTimestamp) && !s.isNearExpiry(maxTimestamp, 0) {
		return
	}
	// Bloom filters are observable only with explicit columns, through the scanned row count or a filter.
	usesBloomFilters := layer.bloomFilters != nil && s.columns.isExplicit() && (s.parent.reportsMetrics || s.parent.filter != nil)
	if usesBloomFilters && !s.shouldUseFile(layer) {
		return
	}
	for _, segment := range layer.segments {
		source := s.addSegment(segment, start)
		source.isInFile = layer != &s.store.memstore
		if usesBloomFilters && s.startsWithFakeCell(layer) {
			source.cell, source.isValid = cell{cellKey: createLastOnColumn(start.row, nil), family: s.store.name}, true
		}
	}
}

// readRow appends the included cells of the current row to out, and moves past the row.
func (s *storeScanner) readRow(out hbase.Block, row []byte) hbase.Block {
	s.resetRow()
	s.returnedVersionCount, s.needsTimingCheck = 0, s.hasSkippedNewerLayer
	for filter, includedCount := s.parent.filter, 0; s.current != nil; {
		if filter != nil && filter.filterAllRemaining() {
			s.seekToEnd()
			break
		}
		if !bytes.Equal(s.current.row, row) {
			if s.parent.isSingleRow {
				s.seekToEnd()
			}
			break
		}
		code := s.matchCell(s.current)
		if code.include {
			includedCount++
		}
		if code.include && includedCount > s.parent.scan.StoreOffset {
			out, s.parent.lastCellTTL = s.appendCurrent(out), s.current.ttl
			if includedCount >= s.maxIncludedCells { // so a StoreLimit of 0 returns one cell, as in HBase
				code = seekNextRow
			}
		}
		switch {
		case code.useHint:
			s.seekToHint()
		case code == skipCell && s.hasOnlyCoveredCellsInColumn():
			s.seekToKey(createFirstOnColumn(row, []byte{0}))
		case code.seek == nextRow && !s.parent.mayHaveRowsAfter(row):
			s.seekToEnd()
		default:
			s.applySeek(code.seek)
		}
	}
	if s.hasSeekLoop {
		s.parent.setError(newSeekLoopError())
	}
	return out
}

// hasOnlyCoveredCellsInColumn reports whether the current cell is a marker below the row's newest family marker, so
// that the older cells with its empty qualifier have no effect. A row that is deleted repeatedly has many.
func (s *storeScanner) hasOnlyCoveredCellsInColumn() bool {
	c := s.current
	readsColumn := s.columns.isExplicit() && len(s.columns.qualifiers[0]) == 0
	return s.deletes.hasFamilyMarker && c.timestamp < s.deletes.familyTimestamp && len(c.qualifier) == 0 && c.isDeleteMarker() &&
		!c.isFake() && !readsColumn && s.store.ttl == 0
}

func (s *storeScanner) appendCurrent(out hbase.Block) hbase.Block {
	c := s.current
	if s.parent.filter != nil {
		if value := s.parent.filter.transformValue(c.encoded.GetValue()); !bytes.Equal(value, c.encoded.GetValue()) {
			return out.AppendKeyValue(c.row, c.family, c.qualifier, c.timestamp, c.cellType, value)
		}
	}
	if c.ttl != 0 && s.parent.scan.IncludesTags {
		return c.appendToBlock(out).AppendTTLTag(len(out), c.ttl)
	}
	return c.appendToBlock(out)
}

func (s *storeScanner) seekToHint() {
	hint, ok := s.parent.filter.getNextCellHint(s.current)
	if ok && applyDirection(hint.compareCell(s.current), s.reversed) > 0 {
		s.seekToKey(hint.getKey())
	} else {
		s.moveNext()
	}
}

func (s *storeScanner) matchCell(c *cell) matchCode {
	switch {
	case s.columns.isRowDone():
		return seekNextRow
	case c.isFake():
		return s.columns.finishColumn(c)
	case s.parent.tolerance > 0 && s.isNearExpiry(c.timestamp, c.ttl):
		s.parent.warning = formatTimingWarning(c, nearExpiry)
	}
	if code, isExpired := s.checkExpired(c); isExpired {
		s.needsTimingCheck = s.needsTimingCheck || c.ttl != 0
		return code
	}
	timeRange := s.timeRange
	if c.isDeleteMarker() && !s.parent.scan.Raw {
		if s.store.isMarkerVisible(c, timeRange) {
			s.deletes.addMarker(c)
		}
		s.needsTimingCheck = s.needsTimingCheck || s.store.history.needsTimingCheck
		return skipCell
	}
	if code, isDeleted := s.checkDeleted(c); isDeleted {
		return code
	}
	if c.timestamp < timeRange.From {
		return s.columns.finishColumn(c)
	}
	if !timeRange.Contains(c.timestamp) {
		s.needsTimingCheck = true
		return skipCell
	}
	code := s.columns.checkVersions(c)
	if code.include && c.timestamp < s.columns.oldestUnexpired && s.columns.isExplicit() {
		s.needsTimingCheck = true // this version may exceed minVersions; see checkExplicitVersions
	}
	if !code.include || s.parent.filter == nil {
		return code
	}
	return s.applyFilter(c, code.seek)
}

// applyFilter merges the filter's code for c with trackerSeek, the column tracker's seek action.
func (s *storeScanner) applyFilter(c *cell, trackerSeek seekAction) matchCode {
	code := s.parent.filter.filterCell(c)
	if code.useHint {
		return code
	}
	if code == seekNextColumn {
		return s.columns.finishColumn(c)
	}
	code.seek = max(code.seek, trackerSeek)
	if !code.include {
		return code
	}
	if !bytes.Equal(c.qualifier, s.returnedQualifier) {
		s.returnedVersionCount, s.returnedQualifier = 0, c.qualifier
	}
	s.returnedVersionCount++
	if s.returnedVersionCount > s.maxReturnedVersions {
		code = matchCode{seek: max(code.seek, nextColumn)}
	}
	if code.seek == nextColumn {
		s.columns.finishColumn(c)
	}
	return code
}

// isNearExpiry reports whether a cell expires within the tolerance of the request time.
func (s *storeScanner) isNearExpiry(timestamp, cellTTL int64) bool {
	isWithinTolerance := func(ttl int64) bool {
		remaining := timestamp + ttl - s.now
		return ttl != 0 && -s.parent.tolerance <= remaining && remaining < s.parent.tolerance
	}
	return isWithinTolerance(cellTTL) || isWithinTolerance(s.store.ttl)
}
