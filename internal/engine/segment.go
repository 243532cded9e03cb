package engine

import (
	"bytes"
	"encoding/binary"
	"slices"
	"sort"
	"sync/atomic"

	"github.com/hbrun/hbrun/internal/support/radixsort"
)

// An indexEntry is one cell of a segment. Its abbreviatedKey decides most comparisons without
// reading the cell.
type indexEntry struct {
	abbreviatedKey uint64 // the 8 bytes of the row key that follow the segment's commonPrefix
	ref            cellRef
}

// abbreviateKey returns the 8 bytes of row that start at offset, padded with zeros.
func abbreviateKey(row []byte, offset int) uint64 {
	if len(row) >= offset+8 {
		return binary.BigEndian.Uint64(row[offset:])
	}
	var padded [8]byte
	copy(padded[:], row[min(offset, len(row)):])
	return binary.BigEndian.Uint64(padded[:])
}

func findCommonPrefix(a, b []byte) []byte { return a[:radixsort.GetCommonPrefixLength(a, b)] }

// A segment is a sorted, non-empty index of cells of one family. A segment that is built in one
// pass has a single leaf. One that accepts inserts has many leaves of up to maxLeafSize entries.
type segment struct {
	leaves       [][]indexEntry
	commonPrefix []byte // of all row keys
	cellCount    int
	// isImmutable forbids inserts. A scanner sets it before it continues without the table's lock.
	isImmutable atomic.Bool
}

const maxLeafSize = 128

func newImmutableSegment(entries []indexEntry, commonPrefix []byte) *segment {
	s := &segment{leaves: [][]indexEntry{entries}, commonPrefix: commonPrefix, cellCount: len(entries)}
	s.isImmutable.Store(true)
	return s
}

func newMutableSegment(first *cell) *segment {
	return &segment{leaves: [][]indexEntry{{{ref: first.ref}}}, commonPrefix: first.row, cellCount: 1}
}

func (s *segment) iterateEntries(yield func(indexEntry) bool) {
	for _, leaf := range s.leaves {
		for _, entry := range leaf {
			if !yield(entry) {
				return
			}
		}
	}
}

func (s *segment) sumCellSizes(chunks chunkList) (byteCount int) {
	for entry := range s.iterateEntries {
		encoded, _ := chunks.getBlock(entry.ref).SplitFirstCell()
		byteCount += getSerializedSize(encoded)
	}
	return byteCount
}

// A position addresses an entry of a segment. The end position is one past the last leaf.
type position struct{ leaf, index int }

func (s *segment) getRef(p position) cellRef { return s.leaves[p.leaf][p.index].ref }
func (s *segment) getEnd() position          { return position{leaf: len(s.leaves)} }
func (s *segment) isEnd(p position) bool     { return p.leaf == len(s.leaves) }

func (s *segment) getNext(p position) position {
	p.index++
	if p.index == len(s.leaves[p.leaf]) {
		return position{leaf: p.leaf + 1}
	}
	return p
}

// getPrevious requires that p is not the first position.
func (s *segment) getPrevious(p position) position {
	if p.index == 0 {
		return position{p.leaf - 1, len(s.leaves[p.leaf-1]) - 1}
	}
	return position{p.leaf, p.index - 1}
}

// findLowerBound returns the position of the first cell that is not less than key.
func (s *segment) findLowerBound(chunks chunkList, key *cellKey) position {
	if !bytes.HasPrefix(key.row, s.commonPrefix) {
		if bytes.Compare(key.row, s.commonPrefix) < 0 {
			return position{}
		}
		return s.getEnd()
	}
	abbreviatedKey := abbreviateKey(key.row, len(s.commonPrefix))
	var candidate cell
	isAtLeastKey := func(entry indexEntry) bool {
		if entry.abbreviatedKey != abbreviatedKey {
			return entry.abbreviatedKey > abbreviatedKey
		}
		chunks.readCell(entry.ref, &candidate)
		return candidate.compareKey(key) >= 0
	}
	leaf := sort.Search(len(s.leaves), func(i int) bool { return isAtLeastKey(s.leaves[i][len(s.leaves[i])-1]) })
	if leaf == len(s.leaves) {
		return s.getEnd()
	}
	entries := s.leaves[leaf]
	return position{leaf, sort.Search(len(entries)-1, func(i int) bool { return isAtLeastKey(entries[i]) })}
}

func (s *segment) insertCell(chunks chunkList, c *cell) {
	if prefix := findCommonPrefix(s.commonPrefix, c.row); len(prefix) < len(s.commonPrefix) {
		s.truncateCommonPrefix(len(prefix))
	}
	p := s.findLowerBound(chunks, &c.cellKey)
	if s.isEnd(p) {
		p = s.getPrevious(p)
		p.index++
	}
	leaf := slices.Insert(s.leaves[p.leaf], p.index, indexEntry{abbreviateKey(c.row, len(s.commonPrefix)), c.ref})
	if len(leaf) == maxLeafSize {
		upperHalf := append(make([]indexEntry, 0, maxLeafSize), leaf[maxLeafSize/2:]...)
		s.leaves, leaf = slices.Insert(s.leaves, p.leaf+1, upperHalf), leaf[:maxLeafSize/2]
	}
	s.leaves[p.leaf] = leaf
	s.cellCount++
}

// truncateCommonPrefix shifts the bytes that it removes from commonPrefix into the abbreviated keys.
func (s *segment) truncateCommonPrefix(length int) {
	removed, shift := abbreviateKey(s.commonPrefix, length), 8*uint(len(s.commonPrefix)-length)
	for _, leaf := range s.leaves {
		for i := range leaf {
			leaf[i].abbreviatedKey = removed | leaf[i].abbreviatedKey>>shift
		}
	}
	s.commonPrefix = s.commonPrefix[:length]
}

// A segmentBuilder creates a segment from cells of other segments, which must be added in order.
type segmentBuilder struct {
	entries      []indexEntry
	commonPrefix []byte
}

func newSegmentBuilder(sources []*segment) *segmentBuilder {
	b, cellCount := &segmentBuilder{}, 0
	for i, source := range sources {
		if i == 0 {
			b.commonPrefix = source.commonPrefix
		}
		b.commonPrefix = findCommonPrefix(b.commonPrefix, source.commonPrefix)
		cellCount += source.cellCount
	}
	b.entries = make([]indexEntry, 0, cellCount)
	return b
}

func (b *segmentBuilder) addCell(c *cell) {
	b.entries = append(b.entries, indexEntry{abbreviateKey(c.row, len(b.commonPrefix)), c.ref})
}

// buildSegments returns one segment, or none if no cell was added.
func (b *segmentBuilder) buildSegments() []*segment {
	if len(b.entries) == 0 {
		return nil
	}
	return []*segment{newImmutableSegment(b.entries, b.commonPrefix)}
}

// appendSegment appends a segment and merges the trailing segments of similar size (size-tiered
// merging), which bounds both the number of segments and the number of merges per cell.
func appendSegment(chunks chunkList, segments []*segment, added *segment) []*segment {
	const sizeRatio = 4
	start, cellCount := len(segments), added.cellCount
	for ; start > 0 && segments[start-1].cellCount < sizeRatio*cellCount; start-- {
		cellCount += segments[start-1].cellCount
	}
	segments = append(segments, added)
	if start == len(segments)-1 {
		return segments
	}
	builder, cells := newSegmentBuilder(segments[start:]), newMergeIterator(chunks, segments[start:])
	for ; cells.current != nil; cells.moveNext() {
		builder.addCell(cells.current)
	}
	return append(segments[:start], builder.buildSegments()...)
}
