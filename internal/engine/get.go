package engine

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/hbrun/hbrun/internal/hbase"
)

// maxGetsPerLock limits how long a Get of many rows blocks writers.
const maxGetsPerLock = 256

// A familySelection is the columns of one family that a query reads.
type familySelection struct {
	familyIndex int
	qualifiers  [][]byte // ascending and distinct; empty for the entire family
}

// validateQuery requires the table's lock.
func (t *Table) validateQuery(query *hbase.Query) error {
	if err := hbase.ValidateQuery(*query); err != nil {
		return err
	}
	for _, entry := range query.FamilyTimeRanges {
		if err := hbase.ValidateQuery(hbase.Query{TimeRange: entry.TimeRange}); err != nil {
			return err
		}
	}
	for _, column := range query.Columns {
		if _, err := t.findFamilyIndex(column.Family); err != nil {
			return err
		}
	}
	if query.Raw && slices.ContainsFunc(query.Columns, func(column hbase.Column) bool { return !column.WholeFamily }) {
		return hbase.NewRequestError(hbase.DoNotRetry, "Cannot specify any column for a raw scan")
	}
	return nil
}

// selectColumns validates query and groups its columns by family, in ascending order. The result is
// valid while the caller holds the table's lock.
func (t *Table) selectColumns(query hbase.Query) ([]familySelection, error) {
	if err := t.validateQuery(&query); err != nil {
		return nil, err
	}
	if len(query.Columns) == 0 {
		return t.allFamilies, nil
	}
	selections := make([]familySelection, 0, len(t.families))
	for _, column := range query.Columns {
		familyIndex, _ := t.findFamilyIndex(column.Family) // validated above
		i, found := slices.BinarySearchFunc(selections, familyIndex, func(s familySelection, index int) int { return s.familyIndex - index })
		if !found {
			selections = slices.Insert(selections, i, familySelection{familyIndex: familyIndex})
		}
		if !column.WholeFamily {
			selections[i].qualifiers = append(selections[i].qualifiers, column.Qualifier)
		}
	}
	for i, s := range selections {
		slices.SortFunc(s.qualifiers, bytes.Compare)
		selections[i].qualifiers = slices.CompactFunc(s.qualifiers, bytes.Equal)
	}
	return selections, nil
}

// Get returns one block per key, which is empty if the row has no matching cell. The caller owns the blocks.
func (t *Table) Get(ctx context.Context, keys [][]byte, query hbase.Query, requestTime RequestTime) ([]hbase.Block, hbase.ReadStats, error) {
	for _, key := range keys {
		if err := hbase.ValidateRow(key); err != nil {
			return nil, hbase.ReadStats{}, err
		}
	}
	r := acquireRegionScanner(requestTime.resolveTime(), hbase.Scan{Query: query})
	defer regionScannerPool.Put(r)
	r.ctx = ctx
	rows := make([]hbase.Block, 0, len(keys))
	for batch := range slices.Chunk(keys, maxGetsPerLock) {
		t.acquireReadLock()
		selections, err := t.selectColumns(query)
		r.err = cmp.Or(t.checkOnline(), err)
		for _, key := range batch {
			rows = append(rows, bytes.Clone(t.getRow(r, key, selections, true)))
		}
		t.mutex.RUnlock()
		r.checkContext()
		if r.err != nil {
			return nil, hbase.ReadStats{}, r.err
		}
	}
	return rows, hbase.ReadStats{Warning: r.warning}, nil
}

// getRow requires the table's lock. The result is nil if no cell matches, and is valid until the next use of r.
func (t *Table) getRow(r *regionScanner, key []byte, selections []familySelection, loadsFamiliesOnDemand bool) hbase.Block {
	r.scan.Start, r.scan.Stop, r.scan.IncludeStart, r.scan.IncludeStop = key, key, true, true
	r.openRegion(t.regions.Load().findRegion(key), t.arena.chunks, selections, loadsFamiliesOnDemand)
	r.rowBuffer = r.appendNextRow(r.rowBuffer[:0])
	r.checkMaskedPuts(nil)
	if len(r.rowBuffer) == 0 {
		return nil
	}
	return r.rowBuffer
}
