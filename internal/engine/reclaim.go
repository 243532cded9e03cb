package engine

import (
	"bytes"
	"slices"
)

// reclaimMemory copies the cells that a store still refers to into a new arena, if that releases at
// least a quarter of the table's memory. Open scanners and snapshots retain the old arena. It requires
// the write lock.
func (t *Table) reclaimMemory() {
	t.sortPendingRuns()
	var segments []*segment
	byteCount, cellCount := 0, 0
	for s := range t.regions.Load().iterateStores {
		stats := s.getStats()
		byteCount, segments = byteCount+int(stats.FileBytes+stats.MemstoreBytes), append(segments, s.listSegmentsWithMaskedPuts()...)
		for _, maskedPuts := range s.history.maskedPuts {
			byteCount += maskedPuts.sumCellSizes(t.arena.chunks)
		}
	}
	for _, s := range segments {
		cellCount += s.cellCount
	}
	liveBytes := getReservationSize(byteCount, cellCount)
	if liveBytes >= t.reservedBytes-t.reservedBytes/4 {
		return
	}
	relocation := relocateCells(t.arena.chunks, segments, cellCount)
	for s := range t.regions.Load().iterateStores {
		relocation.updateStore(s)
	}
	t.engine.memory.releaseBytes(t.reservedBytes - liveBytes)
	t.arena, t.reservedBytes = relocation.arena, liveBytes
}

// A cellRelocation maps cells to their copies in a new arena, which have the same write order.
type cellRelocation struct {
	arena            arena
	oldRefs, newRefs []cellRef // ascending
}

func relocateCells(chunks chunkList, segments []*segment, cellCount int) *cellRelocation {
	r := &cellRelocation{oldRefs: make([]cellRef, 0, cellCount), newRefs: make([]cellRef, 0, cellCount)}
	for _, s := range segments {
		for entry := range s.iterateEntries {
			r.oldRefs = append(r.oldRefs, entry.ref)
		}
	}
	slices.Sort(r.oldRefs)
	r.oldRefs = slices.Compact(r.oldRefs) // a masked put can also be in a file
	var c cell
	for _, ref := range r.oldRefs {
		chunks.readCell(ref, &c)
		r.newRefs = append(r.newRefs, r.arena.addCell(c.encoded, c.timestamp, c.ttl))
	}
	return r
}

func (r *cellRelocation) updateStore(s *store) {
	for i := range s.files {
		file := &s.files[i]
		file.segments = r.copySegments(file.segments)
		if file.bloomFilters != nil {
			file.bloomFilters = s.newFileBloomFilters(r.arena.chunks, file.segments[0], file.hasFamilyMarkers)
		}
	}
	s.memstore.segments, s.activeSegment = r.copySegments(s.memstore.segments), nil
	warnings := map[cellRef]timingWarning{}
	for ref, warning := range s.history.warnings {
		if index, found := slices.BinarySearch(r.oldRefs, ref); found {
			warnings[r.newRefs[index]] = warning
		}
	}
	s.history.warnings, s.history.maskedPuts = warnings, r.copySegments(s.history.maskedPuts)
}

func (r *cellRelocation) copySegments(segments []*segment) (copies []*segment) {
	for _, s := range segments {
		entries := make([]indexEntry, 0, s.cellCount)
		for entry := range s.iterateEntries {
			index, _ := slices.BinarySearch(r.oldRefs, entry.ref)
			entries = append(entries, indexEntry{entry.abbreviatedKey, r.newRefs[index]})
		}
		// The prefix is cloned because it points into the old arena.
		copies = append(copies, newImmutableSegment(entries, bytes.Clone(s.commonPrefix)))
	}
	return copies
}
