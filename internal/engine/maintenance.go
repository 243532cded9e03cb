package engine

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/hbrun/hbrun/internal/hbase"
)

// getMinCompactionFileCount returns hbase.hstore.compaction.min. A family's value overrides the table's.
func (t *Table) getMinCompactionFileCount(f *family) int {
	const key, defaultCount, minCount = "hbase.hstore.compaction.min", 3, 2
	familyIndex, _ := t.findFamilyIndex(f.name) // f belongs to t
	count, err := strconv.Atoi(t.descriptor.Families[familyIndex].Config[key])
	if err != nil {
		count = int(t.descriptor.GetIntAttribute(key, defaultCount))
	}
	return max(count, minCount)
}

// A StoreSelector selects stores of a table. The zero value selects all.
type StoreSelector struct {
	Region   hbase.RegionID
	Families []string
}

// Flush writes the memstore of every store to a file.
func (t *Table) Flush(requestTime RequestTime) error {
	return t.FlushStores(StoreSelector{}, requestTime)
}

// Compact runs a major compaction of every store.
func (t *Table) Compact(requestTime RequestTime) error {
	return t.CompactStores(StoreSelector{}, true, requestTime)
}

// FlushStores writes the memstore of each selected store to a file.
func (t *Table) FlushStores(selector StoreSelector, requestTime RequestTime) error {
	return t.modifyTable(func() error {
		stores, err := t.selectStores(selector)
		now := requestTime.resolveTime().now
		for _, s := range stores {
			s.flushMemstore(t.arena.chunks, now)
		}
		return err
	})
}

// flushRegions requires the write lock.
func (t *Table) flushRegions(regions []region, requestTime RequestTime) {
	now := requestTime.resolveTime().now
	for s := range (&regionList{regions: regions}).iterateStores {
		s.flushMemstore(t.arena.chunks, now)
	}
}

// CompactStores compacts each selected store, and returns the first error. A minor compaction skips a
// store that has fewer than hbase.hstore.compaction.min files. Otherwise it selects all files, as HBase
// does for small ones, which has the effect of a major compaction.
func (t *Table) CompactStores(selector StoreSelector, isMajor bool, requestTime RequestTime) error {
	return t.modifyTable(func() error {
		stores, err := t.selectStores(selector)
		if err != nil {
			return err
		}
		now := requestTime.resolveTime().now
		for _, s := range stores {
			if isMajor || len(s.files) >= t.getMinCompactionFileCount(s.family) {
				err = cmp.Or(err, s.compactFiles(t.arena.chunks, now))
			}
			if isMajor && len(s.files) > 0 {
				s.lastMajorCompaction = now
			}
		}
		t.reclaimMemory()
		return err
	})
}

func (t *Table) selectStores(selector StoreSelector) (stores []*store, _ error) {
	if err := t.checkOnline(); err != nil {
		return nil, err
	}
	list := t.regions.Load()
	if selector.Region != hbase.AnyRegion {
		r, err := t.findOnlineRegion(selector.Region)
		if err != nil {
			return nil, err
		}
		list = &regionList{regions: []region{*r}}
	}
	for _, name := range selector.Families {
		if _, err := t.findFamilyIndex([]byte(name)); err != nil {
			return nil, err
		}
	}
	for s := range list.iterateStores {
		if len(selector.Families) == 0 || slices.Contains(selector.Families, string(s.name)) {
			stores = append(stores, s)
		}
	}
	return stores, nil
}

// RegionStats describes the contents of a region.
type RegionStats struct {
	hbase.RegionInfo
	Stores []StoreStats // ordered by family
}

// StoreStats describes the contents of a store. The sizes are those of the uncompressed cells.
type StoreStats struct {
	Family                   string
	FileIDs                  []uint64 // unique within the store
	FileBytes, MemstoreBytes int64
	LastMajorCompaction      int64 // in Unix milliseconds, or 0
}

// ListRegionStats returns the regions in key order.
func (t *Table) ListRegionStats() []RegionStats {
	t.mutex.RLock()
	defer t.mutex.RUnlock()
	var regions []RegionStats
	for _, r := range t.regions.Load().regions {
		regionStats := RegionStats{RegionInfo: r.RegionInfo}
		for i := range r.stores {
			regionStats.Stores = append(regionStats.Stores, r.stores[i].getStats())
		}
		regions = append(regions, regionStats)
	}
	return regions
}

func (s *store) getStats() StoreStats {
	stats := StoreStats{
		Family: string(s.name), MemstoreBytes: int64(s.memstore.byteCount + s.pendingRuns.byteCount), LastMajorCompaction: s.lastMajorCompaction,
	}
	for _, file := range s.files {
		stats.FileIDs, stats.FileBytes = append(stats.FileIDs, file.id), stats.FileBytes+int64(file.byteCount)
	}
	return stats
}
