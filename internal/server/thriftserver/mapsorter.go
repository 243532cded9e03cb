package thriftserver

import (
	"cmp"
	"context"
	"slices"

	apache "github.com/apache/thrift/lib/go/thrift"
)

// A mapSorter is a protocol that sorts the entries of each map in the response buffer. Generated code
// writes them in random order, but the Java gateway sorts a row's columns, and clients such as Python's
// preserve that order. Every map of the two services has string keys.
type mapSorter struct {
	apache.TProtocol
	transport   *transport
	structDepth int
	openMaps    []openMap
	entries     []mapEntry // of all open maps
	scratch     []byte
}

type openMap struct {
	structDepth, firstEntry        int
	hasStringValues, isBeforeValue bool
}

// A mapEntry is a key and the offsets of the encoded key and value in the response.
type mapEntry struct {
	key        string
	start, end int
}

func (s *mapSorter) WriteStructBegin(ctx context.Context, name string) error {
	s.structDepth++
	return s.TProtocol.WriteStructBegin(ctx, name)
}

func (s *mapSorter) WriteStructEnd(ctx context.Context) error {
	s.structDepth--
	return s.TProtocol.WriteStructEnd(ctx)
}

func (s *mapSorter) WriteMapBegin(ctx context.Context, keyType, valueType apache.TType, size int) error {
	s.openMaps = append(s.openMaps, openMap{structDepth: s.structDepth, firstEntry: len(s.entries), hasStringValues: valueType == apache.STRING})
	return s.TProtocol.WriteMapBegin(ctx, keyType, valueType, size)
}

func (s *mapSorter) WriteString(ctx context.Context, text string) error {
	if last := len(s.openMaps) - 1; last >= 0 && s.openMaps[last].structDepth == s.structDepth {
		m := &s.openMaps[last]
		if !m.isBeforeValue {
			s.entries = append(s.entries, mapEntry{key: text, start: s.transport.response.Len()})
		}
		m.isBeforeValue = m.hasStringValues && !m.isBeforeValue
	}
	return s.TProtocol.WriteString(ctx, text)
}

func (s *mapSorter) WriteMapEnd(ctx context.Context) error {
	last := len(s.openMaps) - 1
	firstEntry := s.openMaps[last].firstEntry
	if entries := s.entries[firstEntry:]; len(entries) > 1 {
		s.sortEntries(entries)
	}
	s.openMaps, s.entries = s.openMaps[:last], s.entries[:firstEntry]
	return s.TProtocol.WriteMapEnd(ctx)
}

func (s *mapSorter) sortEntries(entries []mapEntry) {
	response := s.transport.response.Bytes()
	end := len(response)
	for i := range slices.Backward(entries) {
		entries[i].end, end = end, entries[i].start
	}
	mapStart := end
	slices.SortFunc(entries, func(a, b mapEntry) int { return compareSignedBytes(a.key, b.key) })
	sorted := s.scratch[:0]
	for _, entry := range entries {
		sorted = append(sorted, response[entry.start:entry.end]...)
	}
	copy(response[mapStart:], sorted)
	if cap(sorted) <= maxRetainedResponseSize {
		s.scratch = sorted
	}
}

// compareSignedBytes is the order of Java's ByteBuffer, in which 0x80 precedes 0x00.
func compareSignedBytes(a, b string) int {
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			return cmp.Compare(int8(a[i]), int8(b[i]))
		}
	}
	return cmp.Compare(len(a), len(b))
}
