package engine

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/support/escape"
)

const (
	doNotRetryRegionException = "org.apache.hadoop.hbase.client.DoNotRetryRegionException"
	mergeRegionException      = "org.apache.hadoop.hbase.exceptions.MergeRegionException"
)

// replaceRegions replaces oldCount adjacent regions, the first of which has firstID. It requires the write lock.
func (t *Table) replaceRegions(firstID hbase.RegionID, oldCount int, replacements ...region) {
	list := t.regions.Load()
	index := list.indexByID[firstID]
	t.setRegions(slices.Concat(list.regions[:index], replacements, list.regions[index+oldCount:]))
}

// SetRegionOnline assigns or unassigns a region. Requests that name an unassigned region fail with
// NotServingRegionException. Enabling the table assigns all of its regions.
func (t *Table) SetRegionOnline(id hbase.RegionID, isOnline bool) error {
	return t.modifyTable(func() error {
		r, err := t.findRegionByID(id)
		if err == nil {
			t.replaceRegions(id, 1, region{RegionInfo: r.RegionInfo, stores: r.stores, isOffline: !isOnline})
		}
		return err
	})
}

// MoveRegion flushes a region and gives it a new ID. There is no other server to move it to, but its
// clients must then locate it again and reopen their scanners, as they do after a move.
func (t *Table) MoveRegion(id hbase.RegionID, requestTime RequestTime) error {
	return t.modifyTable(func() error {
		r, err := t.findOnlineRegion(id)
		if err == nil {
			t.flushRegions([]region{*r}, requestTime)
			t.replaceRegions(id, 1, region{Region: r.Region, ID: t.engine.newRegionID(), stores: r.stores})
		}
		return err
	})
}

// TruncateRegion removes the cells of one region, which retains its ID.
func (t *Table) TruncateRegion(id hbase.RegionID) error {
	return t.modifyTable(func() error {
		r, err := t.findOnlineRegion(id)
		if err == nil {
			t.replaceRegions(id, 1, region{RegionInfo: r.RegionInfo, stores: copyFlushedStores(nil, t.tableSchema)})
			t.reclaimMemory()
		}
		return err
	})
}

// SplitRegion flushes a region and replaces it with two, the second of which starts at splitRow. An
// empty splitRow selects the middle row of the region's largest file.
func (t *Table) SplitRegion(id hbase.RegionID, splitRow []byte, requestTime RequestTime) error {
	return t.modifyTable(func() error {
		parent, err := t.findOnlineRegion(id)
		if err != nil {
			return err
		}
		if err := t.checkSplittable(len(splitRow) > 0); err != nil {
			return err
		}
		t.flushRegions([]region{*parent}, requestTime)
		if len(splitRow) == 0 {
			splitRow = parent.findMiddleRow(t.arena.chunks)
		}
		switch {
		case len(splitRow) == 0:
			return hbase.NewRequestError(doNotRetryRegionException, "region %d of table %s is NOT splittable: it has too few rows; specify a split key", id, t.name)
		case !parent.ContainsRow(splitRow) || bytes.Equal(splitRow, parent.Start):
			return hbase.NewRequestError(hbase.DoNotRetry, "the split key is '%s', expected one above '%s' and below '%s'",
				escape.FormatBinary(splitRow), escape.FormatBinary(parent.Start), escape.FormatBinary(parent.Stop))
		}
		splitRow = bytes.Clone(splitRow)
		lower, upper := t.newRegion(parent.Start, splitRow), t.newRegion(splitRow, parent.Stop)
		lower.inheritFiles(t.arena.chunks, parent)
		upper.inheritFiles(t.arena.chunks, parent)
		t.replaceRegions(id, 1, lower, upper)
		return nil
	})
}

// checkSplittable also rejects the settings that would change the split key.
func (s *tableSchema) checkSplittable(hasSplitKey bool) error {
	switch err, restriction := s.descriptor.CheckSplittable(), cmp.Or(s.descriptor.Attributes[hbase.SplitRestrictionAttribute], "None"); {
	case err != nil:
		return err
	case !strings.EqualFold(restriction, "None"):
		return NewUnsupportedError("splitting a table with " + hbase.SplitRestrictionAttribute + "=" + restriction)
	case !hasSplitKey && s.descriptor.HasPrefixSplitPolicy():
		return NewUnsupportedError("splitting a table with " + s.descriptor.GetSplitPolicy() + " without a split key")
	}
	return nil
}

// findMiddleRow returns the first row of the middle HFile block, as HBase does, or the row of the
// middle cell if there is one block. It returns nil if the lower half of the largest file has only one row.
func (r *region) findMiddleRow(chunks chunkList) []byte {
	var largest []indexEntry
	var blockSize int
	for i := range r.stores {
		for _, s := range r.stores[i].listFileSegments() {
			if s.cellCount > len(largest) {
				largest, blockSize = s.leaves[0], r.stores[i].blockSize
			}
		}
	}
	if len(largest) == 0 {
		return nil
	}
	middle := len(largest) / 2
	if starts := listBlockStarts(chunks, largest, blockSize); len(starts) > 1 {
		middle = starts[len(starts)/2]
	}
	if row := chunks.getRow(largest[middle].ref); !bytes.Equal(row, chunks.getRow(largest[0].ref)) {
		return row
	}
	return nil
}

// listBlockStarts returns the index in entries of the first cell of each HFile block.
func listBlockStarts(chunks chunkList, entries []indexEntry, blockSize int) (starts []int) {
	byteCount := blockSize
	for i, entry := range entries {
		if byteCount >= blockSize {
			starts, byteCount = append(starts, i), 0
		}
		encoded, _ := chunks.getBlock(entry.ref).SplitFirstCell()
		byteCount += len(encoded)
	}
	return starts
}

// MergeRegions flushes adjacent regions and replaces them with one.
func (t *Table) MergeRegions(ids []hbase.RegionID, requestTime RequestTime) error {
	return t.modifyTable(func() error {
		var parents []region
		for _, id := range ids {
			parent, err := t.findOnlineRegion(id)
			if err != nil {
				return err
			}
			parents = append(parents, *parent)
		}
		slices.SortFunc(parents, func(a, b region) int { return bytes.Compare(a.Start, b.Start) })
		if err := t.validateMerge(parents); err != nil {
			return err
		}
		t.flushRegions(parents, requestTime)
		merged := t.newRegion(parents[0].Start, parents[len(parents)-1].Stop)
		for i := range parents {
			merged.inheritFiles(t.arena.chunks, &parents[i])
		}
		t.replaceRegions(parents[0].ID, len(parents), merged)
		return nil
	})
}

func (t *Table) validateMerge(parents []region) error {
	if err := t.descriptor.CheckMergeable(); err != nil {
		return err
	}
	if len(parents) < 2 {
		return hbase.NewRequestError(constraintException, "the number of regions to merge is %d, expected at least 2", len(parents))
	}
	for i, upper := range parents[1:] {
		if lower := parents[i]; lower.ID == upper.ID || !bytes.Equal(lower.Stop, upper.Start) {
			return hbase.NewRequestError(mergeRegionException, "cannot merge regions %d and %d of table %s: they are not adjacent", lower.ID, upper.ID, t.name)
		}
	}
	return nil
}

// inheritFiles adds the cells in r's key range from the files of parent.
func (r *region) inheritFiles(chunks chunkList, parent *region) {
	for i := range r.stores {
		s, parentStore := &r.stores[i], &parent.stores[i]
		for _, file := range parentStore.files {
			for _, part := range selectKeyRange(chunks, file.segments, r.Region) {
				s.addFile(chunks, storeLayer{segments: []*segment{part}, timeRange: file.timeRange, byteCount: part.sumCellSizes(chunks)})
			}
		}
		s.history.inheritHistory(&parentStore.history, selectKeyRange(chunks, parentStore.history.maskedPuts, r.Region))
	}
}

// selectKeyRange returns the non-empty parts of single-leaf segments that are in keyRange.
func selectKeyRange(chunks chunkList, segments []*segment, keyRange hbase.Region) (parts []*segment) {
	for _, s := range segments {
		findIndex := func(row []byte) int {
			if p := s.findLowerBound(chunks, new(createFirstOnRow(row))); !s.isEnd(p) {
				return p.index
			}
			return s.cellCount
		}
		start, end := findIndex(keyRange.Start), s.cellCount
		if len(keyRange.Stop) > 0 {
			end = findIndex(keyRange.Stop)
		}
		if start < end {
			parts = append(parts, newImmutableSegment(s.leaves[0][start:end:end], s.commonPrefix))
		}
	}
	return parts
}

func (h *writeHistory) inheritHistory(parent *writeHistory, maskedPuts []*segment) {
	if parent.markerTimestamps.isSet {
		h.markerTimestamps.includeRange(parent.markerTimestamps)
	}
	h.needsTimingCheck, h.maskedPuts = h.needsTimingCheck || parent.needsTimingCheck, append(h.maskedPuts, maskedPuts...)
	for ref, warning := range parent.warnings {
		if h.warnings == nil {
			h.warnings = map[cellRef]timingWarning{}
		}
		h.warnings[ref] = warning
	}
}
