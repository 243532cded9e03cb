package engine

import (
	"bytes"
	"sort"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/support/escape"
)

type region struct {
	hbase.RegionInfo
	stores    []store // by family index; guarded by the table's lock
	isOffline bool    // unassigned by an administrator
}

// A regionList partitions a table's key space. Its key ranges and IDs are immutable, so they can be
// read without the table's lock. A table changes them by replacing the list.
type regionList struct {
	regions   []region // in key order
	indexByID map[hbase.RegionID]int
}

func validateSplits(splits [][]byte) error {
	var previous []byte
	for i, split := range splits {
		if bytes.Compare(split, previous) <= 0 {
			return hbase.NewRequestError(hbase.IllegalArgument, "split key %d is \"%s\", expected non-empty keys in strictly ascending order", i, escape.FormatBinary(split))
		}
		previous = split
	}
	return nil
}

func (e *Engine) newRegionID() hbase.RegionID { return hbase.RegionID(e.lastRegionID.Add(1)) }

// newRegion creates an empty region with an ID that is unique within the engine.
func (t *Table) newRegion(start, stop []byte) region {
	return region{Start: start, Stop: stop, ID: t.engine.newRegionID(), stores: copyFlushedStores(nil, t.tableSchema)}
}

func (t *Table) newRegions(splits [][]byte) []region {
	regions := make([]region, 0, len(splits)+1)
	var start []byte
	for _, split := range splits {
		stop := bytes.Clone(split)
		regions, start = append(regions, t.newRegion(start, stop)), stop
	}
	return append(regions, t.newRegion(start, nil))
}

// setRegions requires the write lock.
func (t *Table) setRegions(regions []region) {
	list := &regionList{regions: regions, indexByID: make(map[hbase.RegionID]int, len(regions))}
	for i := range regions {
		list.indexByID[regions[i].ID] = i
	}
	t.regions.Store(list)
	t.engine.catalogVersion.Add(1)
}

func (l *regionList) listSplits() [][]byte {
	var splits [][]byte
	for _, r := range l.regions[1:] {
		splits = append(splits, r.Start)
	}
	return splits
}

func (l *regionList) findIndex(row []byte) int {
	return sort.Search(len(l.regions)-1, func(i int) bool { return bytes.Compare(row, l.regions[i].Stop) < 0 })
}

func (l *regionList) findRegion(row []byte) *region { return &l.regions[l.findIndex(row)] }

func (l *regionList) iterateStores(yield func(*store) bool) {
	for _, r := range l.regions {
		for i := range r.stores {
			if !yield(&r.stores[i]) {
				return
			}
		}
	}
}

// ListRegions returns the regions in key order. The caller must not modify their keys.
func (t *Table) ListRegions() []hbase.RegionInfo {
	regions := t.regions.Load().regions
	infos := make([]hbase.RegionInfo, len(regions))
	for i := range regions {
		infos[i] = regions[i].RegionInfo
	}
	return infos
}

// FindStartRegion returns the first region that scan reads.
func (t *Table) FindStartRegion(scan *hbase.Scan) hbase.RegionInfo {
	list := t.regions.Load()
	index := list.findIndex(scan.Start)
	switch {
	case !scan.Reversed:
	case len(scan.Start) == 0:
		index = len(list.regions) - 1
	case !scan.IncludeStart && bytes.Equal(scan.Start, list.regions[index].Start):
		index--
	}
	return list.regions[index].RegionInfo
}

// findRegionByID also finds a region that is not online.
func (t *Table) findRegionByID(id hbase.RegionID) (*region, error) {
	list := t.regions.Load()
	index, found := list.indexByID[id]
	if !found {
		return nil, hbase.NewRequestError(hbase.NotServingRegion, "table %s has no region with ID %d", t.name, id)
	}
	return &list.regions[index], nil
}

func (t *Table) findOnlineRegion(id hbase.RegionID) (*region, error) {
	if err := t.checkOnline(); err != nil {
		return nil, err
	}
	r, err := t.findRegionByID(id)
	if err == nil && r.isOffline {
		return nil, hbase.NewRequestError(hbase.NotServingRegion, "the region with ID %d of table %s is unassigned", id, t.name)
	}
	return r, err
}

// IsRegionOnline reports whether the region exists and accepts requests.
func (t *Table) IsRegionOnline(id hbase.RegionID) bool {
	_, err := t.findOnlineRegion(id)
	return err == nil
}

// CheckRow returns NotServingRegionException unless the region is online, and WrongRegionException
// unless it contains row. It takes no lock.
func (t *Table) CheckRow(id hbase.RegionID, row []byte) error {
	r, err := t.findOnlineRegion(id)
	if err != nil {
		return err
	}
	return r.checkRow(row, hbase.WrongRegion)
}

func (r *region) checkRow(row []byte, errorClass string) error {
	if r.ContainsRow(row) {
		return nil
	}
	return hbase.NewRequestError(errorClass, "Requested row out of range for region %d, startKey='%s', getEndKey()='%s', row='%s'",
		r.ID, escape.FormatBinary(r.Start), escape.FormatBinary(r.Stop), escape.FormatBinary(row))
}
