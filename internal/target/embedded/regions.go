package embedded

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/hbrun/hbrun/internal/engine"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/target"
)

// readLayout also returns the ID and the size in bytes of each region.
func readLayout(table *engine.Table) (layout target.TableLayout, ids []hbase.RegionID, sizes []int64) {
	layout.Schema = table.GetSchema()
	for _, region := range table.ListRegionStats() {
		var size int64
		for _, store := range region.Stores {
			size += store.FileBytes + store.MemstoreBytes
		}
		layout.Regions, ids, sizes = append(layout.Regions, region.Region), append(ids, region.ID), append(sizes, size)
	}
	return layout, ids, sizes
}

// Split implements target.Table.
func (t *Table) Split(ctx context.Context, row []byte) ([]byte, error) {
	t.session.regionMutex.Lock()
	defer t.session.regionMutex.Unlock()
	table := t.getTable()
	layout, ids, sizes := readLayout(table)
	index, row, err := layout.PlanSplit(ctx, t, row, func() ([]int64, error) { return sizes, nil })
	err = cmp.Or(err, t.checkReferences(&layout.Schema))
	if err == nil {
		err = table.SplitRegion(ids[index], row, t.requestTime)
	}
	if err != nil {
		return nil, err
	}
	start := layout.Regions[index].Start
	boundary := bytes.Clone(table.FindStartRegion(&hbase.Scan{Start: start}).Stop)
	return boundary, t.compactNewRegions(&layout.Schema, start, boundary)
}

// Merge implements target.Table.
func (t *Table) Merge(_ context.Context, row []byte) ([]byte, error) {
	t.session.regionMutex.Lock()
	defer t.session.regionMutex.Unlock()
	table := t.getTable()
	layout, ids, _ := readLayout(table)
	upper, err := layout.PlanMerge(row)
	err = cmp.Or(err, t.checkReferences(&layout.Schema))
	if err == nil {
		err = table.MergeRegions(ids[upper-1:upper+1], t.requestTime)
	}
	if err != nil {
		return nil, err
	}
	boundary := bytes.Clone(layout.Regions[upper].Start)
	return boundary, t.compactNewRegions(&layout.Schema, boundary)
}

// checkReferences rejects a change that fails on HBase if a region still has references, which the engine
// does not track.
func (t *Table) checkReferences(schema *hbase.Schema) error {
	if !schema.IsCompactionEnabled() && slices.Contains(t.session.uncompactedTables, t.getTable()) {
		return engine.NewUnsupportedError("a second split or merge of a table with COMPACTION_ENABLED=false")
	}
	return nil
}

// compactNewRegions compacts the region of each of rows, as a server does to replace its references to
// the files of its parents.
func (t *Table) compactNewRegions(schema *hbase.Schema, rows ...[]byte) (err error) {
	table := t.getTable()
	if !schema.IsCompactionEnabled() {
		t.session.uncompactedTables = append(t.session.uncompactedTables, table)
		return nil
	}
	for i := 0; i < len(rows) && err == nil; i++ {
		err = table.CompactStores(engine.StoreSelector{Region: table.FindStartRegion(&hbase.Scan{Start: rows[i]}).ID}, true, t.requestTime)
	}
	return err
}

// Move implements target.Table.
func (t *Table) Move(_ context.Context, row []byte) error {
	t.session.regionMutex.Lock()
	defer t.session.regionMutex.Unlock()
	table := t.getTable()
	for _, region := range table.ListRegions() {
		if len(row) > 0 && !region.ContainsRow(row) {
			continue
		}
		if err := table.MoveRegion(region.ID, t.requestTime); err != nil {
			return err
		}
	}
	return nil
}
