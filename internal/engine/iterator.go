package engine

import (
	"bytes"
)

const (
	// maxLinearSteps is the number of cells that a seek steps over before it uses binary search.
	maxLinearSteps   = 6
	prefetchDistance = 64
	cacheLineSize    = 64
)

// A segmentIterator is a position in one segment, with the cell at that position.
type segmentIterator struct {
	cell
	segment      *segment
	position     position
	isValid      bool
	isInFile     bool
	stepCount    int
	prefetchSink byte // prevents the compiler from eliminating prefetchCells
}

func (it *segmentIterator) setPosition(chunks chunkList, p position) {
	it.position, it.isValid = p, !it.segment.isEnd(p)
	if it.isValid {
		chunks.readCell(it.segment.getRef(p), &it.cell)
	}
}

func (it *segmentIterator) moveNext(chunks chunkList) {
	it.stepCount++
	if it.stepCount%prefetchDistance == 0 {
		it.prefetchCells(chunks)
	}
	it.setPosition(chunks, it.segment.getNext(it.position))
}

// prefetchCells loads the next cells into the CPU cache. They are scattered over the arena, and a
// tight loop lets their cache misses overlap.
func (it *segmentIterator) prefetchCells(chunks chunkList) {
	entries := it.segment.leaves[it.position.leaf][it.position.index:]
	for _, entry := range entries[:min(len(entries), prefetchDistance+1)] {
		block := chunks.getBlock(entry.ref)
		if chunks[entry.ref>>32].isPage {
			// The bytes after this cell may be written concurrently.
			encoded, _ := block.SplitFirstCell()
			block = block[:getSerializedSize(encoded)]
		}
		it.prefetchSink += block[0] + block[min(cacheLineSize, len(block)-1)]
	}
}

// seekForward moves to the first cell that is not less than key.
func (it *segmentIterator) seekForward(chunks chunkList, key *cellKey) {
	for steps := 0; it.isValid && it.compareKey(key) < 0; steps++ {
		if steps == maxLinearSteps {
			it.setPosition(chunks, it.segment.findLowerBound(chunks, key))
			return
		}
		it.moveNext(chunks)
	}
}

// findRowStart searches backward from p for the first position whose row key is at least row.
func (it *segmentIterator) findRowStart(chunks chunkList, p position, row []byte) position {
	for range maxLinearSteps {
		if p == (position{}) || bytes.Compare(chunks.getRow(it.segment.getRef(it.segment.getPrevious(p))), row) < 0 {
			return p
		}
		p = it.segment.getPrevious(p)
	}
	key := createFirstOnRow(row)
	return it.segment.findLowerBound(chunks, &key)
}

// rewindIfPastRow moves an iterator that has passed row to the first cell of the preceding row.
func (it *segmentIterator) rewindIfPastRow(chunks chunkList, row []byte) {
	if !it.isValid || !bytes.Equal(it.row, row) {
		it.seekToPreviousRow(chunks, it.findRowStart(chunks, it.position, row))
	}
}

func (it *segmentIterator) seekToPreviousRow(chunks chunkList, rowStart position) {
	it.isValid = rowStart != (position{})
	if it.isValid {
		p := it.segment.getPrevious(rowStart)
		it.setPosition(chunks, it.findRowStart(chunks, p, chunks.getRow(it.segment.getRef(p))))
	}
}

// A mergeIterator merges segments, like HBase's KeyValueHeap. If reversed, it returns rows in
// descending order and the cells of each row in ascending order.
type mergeIterator struct {
	chunks        chunkList
	sources       []segmentIterator
	reversed      bool
	current       *cell // nil at the end; overwritten by the next move
	currentSource *segmentIterator
}

func newMergeIterator(chunks chunkList, segments []*segment) *mergeIterator {
	m := &mergeIterator{chunks: chunks}
	m.addSegments(segments, cellKey{})
	return m
}

func (m *mergeIterator) addSegments(segments []*segment, start cellKey) {
	for _, segment := range segments {
		m.addSegment(segment, &start)
	}
	m.selectCurrent()
}

// addSegment adds a source positioned at start, whose empty row means unbounded. The caller must
// call selectCurrent afterward.
func (m *mergeIterator) addSegment(segment *segment, start *cellKey) *segmentIterator {
	m.sources = append(m.sources, segmentIterator{segment: segment})
	source := &m.sources[len(m.sources)-1]
	if m.reversed && len(start.row) == 0 {
		source.seekToPreviousRow(m.chunks, segment.getEnd())
	} else {
		m.positionSource(source, start)
	}
	return source
}

func (m *mergeIterator) positionSource(source *segmentIterator, key *cellKey) {
	source.setPosition(m.chunks, source.segment.findLowerBound(m.chunks, key))
	if m.reversed {
		source.rewindIfPastRow(m.chunks, key.row)
	}
}

func (m *mergeIterator) selectCurrent() {
	m.currentSource, m.current = nil, nil
	for i := range m.sources {
		source := &m.sources[i]
		if source.isValid && (m.currentSource == nil || m.isBefore(&source.cellKey, &m.currentSource.cellKey)) {
			m.currentSource, m.current = source, &source.cell
		}
	}
}

func (m *mergeIterator) isBefore(a, b *cellKey) bool {
	if order := bytes.Compare(a.row, b.row); order != 0 {
		return order < 0 != m.reversed
	}
	return a.compareWithoutRow(b) < 0
}

func (m *mergeIterator) isAtRow(row []byte) bool {
	return m.current != nil && bytes.Equal(m.current.row, row)
}

func (m *mergeIterator) moveNext() {
	row := m.current.row
	m.currentSource.moveNext(m.chunks)
	if m.reversed {
		m.currentSource.rewindIfPastRow(m.chunks, row)
	}
	m.selectCurrent()
}

// seekToKey does nothing if the iterator is already past key.
func (m *mergeIterator) seekToKey(key cellKey) {
	for i := range m.sources {
		switch source := &m.sources[i]; {
		case !source.isValid:
		case source.isFake():
			if source.compareKey(&key) < 0 {
				m.positionSource(source, &key)
			}
		case !m.reversed:
			source.seekForward(m.chunks, &key)
		case bytes.Equal(source.row, key.row):
			source.seekForward(m.chunks, &key)
			source.rewindIfPastRow(m.chunks, key.row)
		case m.isBefore(&source.cellKey, &key):
			m.positionSource(source, &key)
		}
	}
	m.selectCurrent()
}

func (m *mergeIterator) seekToEnd() {
	m.sources = m.sources[:0]
	m.selectCurrent()
}
