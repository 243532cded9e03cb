package engine

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"weak"

	"pgregory.net/rapid"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/testutil/errtest"
)

func (f *fixture) alterTable(modifySchema func(*hbase.Schema) error) {
	f.Helper()
	requireNoError(f.T, f.table.Alter(f.requestTime, modifySchema))
}

func TestAlterFlushesUnderOldSchemaAndDropsDeletedFamily(t *testing.T) {
	f := newFixture(t, newSchema(nil))
	f.putCells("r", "f:q@1=old", "f:q@2=new")
	regionID, version := f.getFirstRegionID(), f.engine.GetCatalogVersion()
	f.alterTable(func(s *hbase.Schema) error {
		keepTenVersions(&s.Families[0])
		return s.AddFamily(hbase.NewFamily("a"))
	})
	f.putCells("r", "a:q@3=x", "f:q@3=newest")
	f.assertScan(allVersionsScan, "r/a:q@3=x r/f:q@3=newest r/f:q@2=new")
	f.alterTable(func(s *hbase.Schema) error { return s.DeleteFamily("f") })
	assertErrorClass(t, "a put to the deleted family", f.tryMutate(newMutation(hbase.Put, "r", "f:q=1")), hbase.NoSuchFamily)
	err := f.table.Alter(f.requestTime, func(s *hbase.Schema) error { return s.DeleteFamily("a") })
	assertErrorClass(t, "deleting the only family", err, hbase.InvalidFamilyOperation)
	f.alterTable(func(s *hbase.Schema) error { return s.AddFamily(hbase.NewFamily("f")) })
	f.assertScan(allVersionsScan, "r/a:q@3=x")
	if f.getFirstRegionID() != regionID || f.engine.GetCatalogVersion() <= version {
		t.Error("expected Alter to retain the region ID and to increase the catalog version")
	}
}

func TestTableAttributesAreValidatedByName(t *testing.T) {
	f := newFixture(t, newSchema(nil))
	tryAttributes := func(attributes map[string]string) error {
		return f.table.Alter(f.requestTime, func(s *hbase.Schema) error {
			s.Attributes = attributes
			return nil
		})
	}
	for name, value := range map[string]string{
		"coprocessor$1": "|com.example.Observer|1|", "REGION_REPLICATION": "2", "SPLIT_POLICY": "com.example.Policy", "MAX_FILESIZE": "1024",
		"hbase.hregion.memstore.flush.size": "1024", hbase.CellSizeLimitAttribute: "large", "hbase.table.max.rowsize": "100",
	} {
		errtest.AssertErrorContains(t, tryAttributes(map[string]string{name: value}), name)
	}
	requireNoError(t, tryAttributes(map[string]string{
		"hbase.normalizer.merge.enabled": "false", "MAX_FILESIZE": "1024", "hbase.table.sanity.checks": "false", hbase.CellSizeLimitAttribute: "0",
	}))
	f.putCells("r", "f:q="+strings.Repeat("x", maxCellSize))
}

func TestReplacedRegionIsNotServed(t *testing.T) {
	f := newFixture(t, newSchema(nil))
	parentID := f.getFirstRegionID()
	assertErrorClass(t, "splitting an empty region", f.table.SplitRegion(parentID, nil, f.requestTime), doNotRetryRegionException)
	for _, row := range []string{"a", "b", "c", "d"} {
		f.putCells(row, "f:q@1=v")
	}
	requireNoError(t, f.table.SplitRegion(parentID, nil, f.requestTime))
	assertErrorClass(t, "a row in the parent", f.table.CheckRow(parentID, []byte("a")), hbase.NotServingRegion)
	assertErrorClass(t, "the middle row in the lower region", f.table.CheckRow(f.getFirstRegionID(), []byte("c")), hbase.WrongRegion)
	requireNoError(t, f.table.SplitRegion(f.getFirstRegionID(), []byte("b"), f.requestTime))
	regions := f.table.ListRegionStats()
	cellSize := int64(len(parseCells("a", hbase.TypePut, "f:q=v")))
	if actual := regions[2].Stores[0]; len(actual.FileIDs) != 1 || actual.FileBytes != 2*cellSize || actual.MemstoreBytes != 0 {
		t.Errorf("the last store is %+v, expected one file of %d bytes", actual, 2*cellSize)
	}
	assertErrorClass(t, "merging across a gap", f.table.MergeRegions([]hbase.RegionID{regions[0].ID, regions[2].ID}, f.requestTime), mergeRegionException)
	requireNoError(t, f.table.SetRegionOnline(regions[0].ID, false))
	assertErrorClass(t, "an unassigned region", f.table.CheckRow(regions[0].ID, []byte("a")), hbase.NotServingRegion)
	requireNoError(t, errors.Join(f.table.SetRegionOnline(regions[0].ID, true), f.table.TruncateRegion(regions[2].ID)))
	f.assertScan(fullScan, "a/f:q@1=v b/f:q@1=v")
}

// The reference table runs the same writes, flushes and compactions in one region.
func TestRegionChangesAndRelocationPreserveCellsAndWarnings(t *testing.T) {
	rapid.Check(t, func(random *rapid.T) {
		schema := newSchema(func(f *hbase.Family) { f.Versions = 2 })
		f, reference := newFixture(t, schema), newFixture(t, schema)
		drawRow := func() string { return rapid.StringMatching("row[a-d]").Draw(random, "row") }
		random.Repeat(map[string]func(*rapid.T){
			"write": func(*rapid.T) {
				mutation := newMutation(hbase.Put, drawRow())
				cellType := rapid.SampledFrom([]hbase.CellType{hbase.TypePut, hbase.TypePut, hbase.TypeDeleteVersion, hbase.TypeDeleteColumn}).Draw(random, "type")
				mutation.Cells = parseCells(string(mutation.Row), cellType, rapid.StringMatching("f:[pq]@[1-4]=[a-z]").Draw(random, "cell"))
				f.mutateRow(mutation)
				reference.mutateRow(mutation)
			},
			"split or merge": func(*rapid.T) {
				f.flushTable()
				reference.flushTable()
				row := []byte(drawRow())
				regions, index := f.table.ListRegions(), f.table.regions.Load().findIndex(row)
				if slices.Equal(regions[index].Start, row) {
					requireNoError(t, f.table.MergeRegions([]hbase.RegionID{regions[index].ID, regions[index-1].ID}, f.requestTime))
				} else {
					requireNoError(t, f.table.SplitRegion(regions[index].ID, row, f.requestTime))
				}
			},
			"compact": func(*rapid.T) {
				f.compactTable()
				reference.compactTable()
			},
			"relocate": func(*rapid.T) {
				f.table.reservedBytes += 1 << 20 // as if most of the arena were garbage
				f.table.reclaimMemory()
			},
			"": func(*rapid.T) {
				actual, actualWarning, actualErr := f.tryScan(allVersionsScan)
				expected, expectedWarning, err := reference.tryScan(allVersionsScan)
				if errors.Join(actualErr, err) != nil || !slices.Equal(actual, expected) || (actualWarning == "") != (expectedWarning == "") {
					random.Fatalf("the scan returned %q, %q, %v; expected %q, %q, %v", actual, actualWarning, actualErr, expected, expectedWarning, err)
				}
			},
		})
	})
}

func TestSnapshotIsIndependentOfTableAndClone(t *testing.T) {
	f := newFixture(t, newSchema(nil, "m"))
	e := f.engine
	f.putCells("a", "f:q@1=snapshot")
	requireNoError(t, e.CreateSnapshot("s", tableName, false, f.requestTime))
	assertErrorClass(t, "a second snapshot", e.CreateSnapshot("s", tableName, false, f.requestTime), hbase.SnapshotExists)
	clone, cloneName := *f, hbase.ParseTableName("clone")
	var err error
	clone.table, err = e.CloneSnapshot("s", cloneName)
	requireNoError(t, err)
	clone.putCells("z", "f:q@1=clone")
	f.putCells("a", "f:q@2=table")
	f.alterTable(func(s *hbase.Schema) error { return s.AddFamily(hbase.NewFamily("g")) })
	f.assertScan(fullScan, "a/f:q@2=table")
	requireNoError(t, f.table.TruncateToOneRegion())
	assertErrorClass(t, "restoring an enabled table", e.RestoreSnapshot("s"), hbase.TableNotDisabled)
	requireNoError(t, errors.Join(e.SetTableEnabled(tableName, false), e.RestoreSnapshot("s"), e.SetTableEnabled(tableName, true), e.DeleteSnapshot("s")))
	f.assertScan(fullScan, "a/f:q@1=snapshot")
	clone.assertScan(fullScan, "a/f:q@1=snapshot z/f:q@1=clone")
	if schema := f.table.GetSchema(); len(schema.Families) != 1 || len(schema.Splits) != 1 {
		t.Errorf("the restored schema is %+v, expected one family and one split key", schema)
	}
	assertErrorClass(t, "a deleted snapshot", e.DeleteSnapshot("s"), hbase.SnapshotNotFound)
	requireNoError(t, errors.Join(f.table.Truncate(), clone.table.Truncate()))
	f.assertUsedBytes(0)
}

func (f *fixture) assertUsedBytes(expected int64) {
	f.Helper()
	if actual := f.engine.memory.usedBytes.Load(); actual != expected {
		f.Errorf("the engine uses %d bytes, expected %d", actual, expected)
	}
}

func TestDeleteAndCompactionReleaseFullBudget(t *testing.T) {
	f := newFixtureWithOptions(t, Options{MemoryLimit: 1 << 16}, newSchema(nil))
	f.putCells("retained", "f:q@1=v")
	expectedBytes, firstPage := f.engine.memory.usedBytes.Load(), weak.Make(&f.table.arena.page[0])
	for isFull := false; !isFull; {
		isFull = f.tryMutate(newMutation(hbase.Put, "r", "f:q=v")) != nil
	}
	errtest.AssertErrorContains(t, f.tryMutate(newMutation(hbase.Put, "other", "f:a=1", "f:b=2")), "more than 64 KiB of cells in memory")
	f.mutateRow(newMutation(hbase.Delete, "r"))
	f.flushTable()
	f.compactTable()
	f.assertUsedBytes(expectedBytes)
	runtime.GC()
	runtime.GC() // empties the pool of scanners
	if firstPage.Value() != nil {
		t.Error("the old arena is still reachable")
	}
	assertErrorClass(t, "a bulk load", f.tryLoad(true, parseCells("r", hbase.TypePut, "f:q=v"), parseCells("r", hbase.TypePut, "g:q=v")), hbase.NoSuchFamily)
	f.assertUsedBytes(expectedBytes)
	f.assertScan(fullScan, "retained/f:q@1=v")
}

func TestRequestsRunConcurrentlyWithCatalogChanges(t *testing.T) {
	const iterationCount = 200
	f := newFixture(t, newSchema(nil))
	f.requestTime = RequestTime{Now: time.Now, PreservesOrder: true}
	query := hbase.Query{Columns: []hbase.Column{{Family: []byte("f"), WholeFamily: true}}, Versions: 1, TimeRange: hbase.AllTime}
	var group sync.WaitGroup
	group.Go(func() {
		for i := range iterationCount {
			value := fmt.Sprintf("f:q@%d=v", i)
			err := f.tryLoad(false, parseCells("r", hbase.TypePut, value))
			rows, _, getErr := f.table.Get(t.Context(), [][]byte{[]byte("r")}, query, f.requestTime)
			if err := errors.Join(err, getErr); err != nil || !slices.Equal(formatCells(rows[0]), []string{"r/" + value}) {
				t.Errorf("the get returned %q, %v; expected %s", rows, err, value)
			}
		}
	})
	for range iterationCount {
		// Family "a" shifts the index of family "f".
		f.alterTable(func(s *hbase.Schema) error { return s.AddFamily(hbase.NewFamily("a")) })
		f.compactTable()
		f.alterTable(func(s *hbase.Schema) error { return s.DeleteFamily("a") })
	}
	group.Wait()
}
