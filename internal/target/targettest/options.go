package targettest

import (
	"bytes"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/target"
)

const encodedOne = "\x00\x00\x00\x00\x00\x00\x00\x01"

// isSupported lets a test skip a feature. testFeaturesMatchCheckFeature verifies that it is rejected.
func (f *fixture) isSupported(feature target.Feature) bool {
	return f.backend.CheckFeature(feature) == nil
}

func newRowMutations(check *hbase.Check, parts ...hbase.Mutation) hbase.Mutation {
	return hbase.Mutation{Kind: hbase.RowMutations, Row: parts[0].Row, Timestamp: hbase.LatestTimestamp, Check: check, Parts: parts}
}

func newCheck(qualifier, value string) *hbase.Check {
	return &hbase.Check{Family: []byte(familyName), Qualifier: []byte(qualifier), Value: []byte(value)}
}

func (f *fixture) assertResult(t testing.TB, description string, mutation hbase.Mutation, isApplied bool, cells hbase.Block) {
	t.Helper()
	result, err := f.table.Mutate(t.Context(), mutation)
	requireNoError(t, description, err)
	if result.Applied != isApplied {
		t.Errorf("%s: Applied is %v, expected %v", description, result.Applied, isApplied)
	}
	assertCells(t, "result of "+description, cells, result.Cells)
}

func testReadOptionsPreserveRows(t testing.TB, f *fixture) {
	scan := newPrefixScan("large/")
	scan.Caching, scan.SkipsBlockCache = 70, true
	assertCells(t, "scan with Caching and SkipsBlockCache", f.largeRows, f.scanBatches(t, scan)...)
	rows, _, err := f.table.Get(t.Context(), [][]byte{[]byte(boundKeys[0]), []byte("absent")}, scan.Query)
	requireNoError(t, "Get with SkipsBlockCache", err)
	assertCells(t, "get with SkipsBlockCache", newCell(boundKeys[0], "q", boundKeys[0]), rows...)
}

func testRawReadsReturnMarkers(t testing.TB, f *fixture) {
	if !f.isSupported(target.RawRead) {
		return
	}
	const key = "raw/row"
	cells := []hbase.Block{
		newCellAt(key, "", 3, hbase.TypeDeleteFamily, ""), newCellAt(key, "", 2, hbase.TypeDeleteFamilyVersion, ""),
		newCellAt(key, "a", 5, hbase.TypeDeleteColumn, ""), newCellAt(key, "a", 5, hbase.TypePut, ""),
		newCellAt(key, "b", 7, hbase.TypeDeleteVersion, ""),
	}
	for _, block := range slices.Backward(cells) {
		kind := hbase.Delete
		if cell, _ := block.SplitFirstCell(); cell.GetType() == hbase.TypePut {
			kind = hbase.Put
		}
		requireNoError(t, "Mutate", f.mutateRow(t, newMutation(kind, block)))
	}
	scan := newPrefixScan(key)
	scan.Raw, scan.Versions = true, 9
	rows, _, err := f.table.Get(t.Context(), [][]byte{[]byte(key)}, scan.Query)
	requireNoError(t, "raw Get", err)
	for method, actual := range map[string]hbase.Block{"Get": rows[0], "Scan": slices.Concat(f.scanBatches(t, scan)...)} {
		if expected := slices.Concat(cells...); !bytes.Equal(actual, expected) {
			t.Errorf("a raw %s returned %q, expected %q", method, actual, expected)
		}
	}
	assertCells(t, "deleted row", nil, f.getRows(t, key)...)
}

func testWritesApplyWithEachDurability(t testing.TB, f *fixture) {
	for durability := hbase.SkipWAL; durability <= hbase.FsyncWAL && f.isSupported(target.Durability); durability++ {
		key := fmt.Sprint("durability/", durability)
		deleted, loaded := newCellAt(key, "deleted", 1, hbase.TypePut, "x"), newCell(key, "loaded", "x")
		requireNoError(t, "Load", f.table.Load(t.Context(), iterateBlocks(deleted, loaded), target.LoadOptions{Durability: durability}))
		appended, counter, put := newCell(key, "appended", "x"), newCell(key, "counter", encodedOne), newCell(key, "put", "x")
		for kind, cells := range map[hbase.MutationKind]hbase.Block{
			hbase.Append: appended, hbase.Increment: counter, hbase.Put: put, hbase.Delete: newCellAt(key, "deleted", 1, hbase.TypeDeleteColumn, ""),
		} {
			mutation := newMutation(kind, cells)
			mutation.Durability = durability
			requireNoError(t, "Mutate", f.mutateRow(t, mutation))
		}
		assertCells(t, "row after writes with "+hbase.DurabilityNames[durability], slices.Concat(appended, counter, loaded, put), f.getRows(t, key)...)
	}
}

func testCellsExpireAfterTTL(t testing.TB, f *fixture) {
	const key, shortTTL = "ttl/row", time.Millisecond
	var retained hbase.Block
	for _, ttl := range []time.Duration{shortTTL, time.Hour} {
		cells := newCell(key, ttl.String()+"/loaded", "x")
		requireNoError(t, "Load", f.table.Load(t.Context(), iterateBlocks(cells), target.LoadOptions{TTL: ttl}))
		for _, kind := range []hbase.MutationKind{hbase.Increment, hbase.Append} {
			if f.isSupported(target.DeltaTTL) {
				mutation := newMutation(kind, newCell(key, fmt.Sprint(ttl, "/mutated", kind), encodedOne))
				mutation.TTL, cells = ttl, slices.Concat(cells, mutation.Cells)
				requireNoError(t, "Mutate", f.mutateRow(t, mutation))
			}
		}
		retained = cells
	}
	requireNoError(t, "Sleep", f.session.GetClock().Sleep(t.Context(), 5*shortTTL))
	assertCells(t, "row after the short TTL", retained, f.getRows(t, key)...)
}

func testDeltasRespectCheck(t testing.TB, f *fixture) {
	for _, kind := range []hbase.MutationKind{hbase.Increment, hbase.Append} {
		if !f.isSupported(target.CheckedDelta) {
			return
		}
		key := fmt.Sprint("checked/", kind)
		mutation := newMutation(kind, newCell(key, "q", encodedOne))
		mutation.Check = newCheck("q", "")
		f.assertResult(t, "delta of "+key+" with a true check", mutation, true, mutation.Cells)
		f.assertResult(t, "delta of "+key+" with a false check", mutation, false, nil)
		assertCells(t, "row "+key, mutation.Cells, f.getRows(t, key)...)
	}
}

func testRowMutationsAreAtomic(t testing.TB, f *fixture) {
	if !f.isSupported(target.RowMutations) {
		return
	}
	const key = "atomic/row"
	oldCell, newerCell := newCellAt(key, "old", 1, hbase.TypePut, "x"), newCell(key, "new", "y")
	put, deletion := newMutation(hbase.Put, newerCell), newMutation(hbase.Delete, newCellAt(key, "old", hbase.LatestTimestamp, hbase.TypeDeleteColumn, ""))
	f.assertResult(t, "RowMutations of one put", newRowMutations(nil, newMutation(hbase.Put, oldCell)), true, nil)

	unknownFamilyPut := newMutation(hbase.Put, hbase.Block{}.AppendKeyValue([]byte(key), []byte("unknown"), nil, 1, hbase.TypePut, nil))
	assertRejected(t, "RowMutations with an unknown family", f.mutateRow(t, newRowMutations(nil, put, deletion, unknownFamilyPut)), hbase.NoSuchFamily)
	f.assertResult(t, "RowMutations with a false check", newRowMutations(newCheck("old", "z"), put, deletion), false, nil)
	assertCells(t, "row after RowMutations that were not applied", oldCell, f.getRows(t, key)...)

	f.assertResult(t, "RowMutations with a true check", newRowMutations(newCheck("old", "x"), put, deletion), true, nil)
	assertCells(t, "row after RowMutations", newerCell, f.getRows(t, key)...)
	if !f.isSupported(target.AtomicDelta) {
		return
	}
	counter := newCell(key, "sum", encodedOne)
	deltas := newRowMutations(nil, newMutation(hbase.Append, newCell(key, "new", "z")), newMutation(hbase.Increment, counter))
	expected := slices.Concat(newCell(key, "new", "yz"), counter)
	f.assertResult(t, "RowMutations with deltas", deltas, true, expected)
	assertCells(t, "row after RowMutations with deltas", expected, f.getRows(t, key)...)
}
