// Package targettest is the contract test suite for implementations of target.Target.
package targettest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"iter"
	"strings"
	"testing"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/target"
)

// RunContractTests checks a target against the contracts of target.Target, target.Session and
// target.Table. It calls newTarget once; newTarget registers the target's Close with t.Cleanup.
func RunContractTests(t *testing.T, newTarget func(*testing.T) target.Target) {
	f := newFixture(t, newTarget(t))
	for _, test := range contractTests {
		t.Run(test.name, func(t *testing.T) { test.run(t, f) })
	}
}

type contractTest struct {
	name string
	run  func(testing.TB, *fixture)
}

// The tests share one table, because HBase takes about a second to create or drop one. Each writes
// only its own row keys, and the last two truncate and drop the table.
var contractTests = []contractTest{
	{"GetReturnsOneBlockPerKey", testGetReturnsOneBlockPerKey},
	{"ScanRespectsBoundsAndLimit", testScanRespectsBoundsAndLimit},
	{"ScanEmitsCompleteRows", testScanEmitsCompleteRows},
	{"ScanReturnsEmitError", testScanReturnsEmitError},
	{"ScanHoldsNoLockDuringEmit", testScanHoldsNoLockDuringEmit},
	{"CallerOwnsReturnedBlocks", testCallerOwnsReturnedBlocks},
	{"WritesDoNotModifyArguments", testWritesDoNotModifyArguments},
	{"CanceledCallsFail", testCanceledCallsFail},
	{"RejectedRequestsReturnRequestError", testRejectedRequestsReturnRequestError},
	{"FeaturesMatchCheckFeature", testFeaturesMatchCheckFeature},
	{"LoadReturnsSourceError", testLoadReturnsSourceError},
	{"ReadOptionsPreserveRows", testReadOptionsPreserveRows},
	{"RawReadsReturnMarkers", testRawReadsReturnMarkers},
	{"WritesApplyWithEachDurability", testWritesApplyWithEachDurability},
	{"CellsExpireAfterTTL", testCellsExpireAfterTTL},
	{"DeltasRespectCheck", testDeltasRespectCheck},
	{"RowMutationsAreAtomic", testRowMutationsAreAtomic},
	{"AlterChangesOnlyNamedAttributes", testAlterChangesOnlyNamedAttributes},
	{"RegionChangesPreserveConcurrentRequests", testRegionChangesPreserveConcurrentRequests},
	{"TruncateDeletesRowsAndPreservesRegions", testTruncateDeletesRowsAndPreservesRegions},
	{"CloseDropsOnlyOwnTables", testCloseDropsOnlyOwnTables},
}

const (
	familyName = "f"
	// The large rows total 3 MB, so that a scan of them needs several batches.
	largeRowCount  = 1500
	largeValueSize = 1 << 10
)

var (
	newestVersionQuery = hbase.Query{Versions: 1, TimeRange: hbase.AllTime}
	// boundKeys ascend, and include keys that have no other key between them.
	boundKeys = []string{"bound/a", "bound/a\x00", "bound/b", "bound/b\xFF", "bound/c"}
)

// A fixture is a table that contains the rows of boundKeys and largeRows.
type fixture struct {
	backend   target.Target
	session   target.Session
	table     target.Table
	largeRows hbase.Block
}

func newFixture(t testing.TB, backend target.Target) *fixture {
	f := &fixture{backend: backend, session: openSession(t, backend)}
	schema := newSchema("contract", hbase.Private)
	schema.Splits = [][]byte{[]byte("bound/b"), []byte("large/0700")}
	var err error
	f.table, err = f.session.OpenTable(t.Context(), schema)
	if isUnsupported(err) {
		schema.Splits = nil
		f.table, err = f.session.OpenTable(t.Context(), schema)
	}
	requireNoError(t, "OpenTable", err)

	// Each large row is loaded from two blocks, the higher qualifier first.
	var boundRows, lowerCells, higherCells hbase.Block
	for _, key := range boundKeys {
		boundRows = append(boundRows, newCell(key, "q", key)...)
	}
	for i := range largeRowCount {
		key := fmt.Sprintf("large/%04d", i)
		value := strings.Repeat(key, largeValueSize/len(key))
		lower, higher := newCell(key, "a", value), newCell(key, "b", value)
		lowerCells, higherCells = append(lowerCells, lower...), append(higherCells, higher...)
		f.largeRows = append(append(f.largeRows, lower...), higher...)
	}
	requireNoError(t, "Load", f.table.Load(t.Context(), iterateBlocks(higherCells, boundRows, lowerCells), target.LoadOptions{}))
	return f
}

func generateID() string { return strings.ToLower(rand.Text()) }

func openSession(t testing.TB, backend target.Target) target.Session {
	t.Helper()
	session, err := backend.OpenSession(t.Context(), target.SessionOptions{ID: generateID()})
	requireNoError(t, "OpenSession", err)
	t.Cleanup(func() {
		if err := session.Close(context.Background()); err != nil {
			t.Errorf("Session.Close failed: %v", err)
		}
	})
	return session
}

func newSchema(name string, ownership hbase.TableOwnership) hbase.Schema {
	family := hbase.NewFamily(familyName)
	family.Versions = 3
	return hbase.Schema{Name: name, Ownership: ownership, Families: []hbase.Family{family}}
}

// newCell returns a block of one put whose timestamp the server assigns.
func newCell(row, qualifier, value string) hbase.Block {
	return newCellAt(row, qualifier, hbase.LatestTimestamp, hbase.TypePut, value)
}

func newCellAt(row, qualifier string, timestamp int64, cellType hbase.CellType, value string) hbase.Block {
	return hbase.Block{}.AppendKeyValue([]byte(row), []byte(familyName), []byte(qualifier), timestamp, cellType, []byte(value))
}

func newMutation(kind hbase.MutationKind, cells hbase.Block) hbase.Mutation {
	return hbase.Mutation{Kind: kind, Row: cells.GetRowKey(), Cells: cells, Timestamp: hbase.LatestTimestamp}
}

func newPrefixScan(prefix string) hbase.Scan {
	return hbase.Scan{Query: newestVersionQuery, Start: []byte(prefix), IncludeStart: true, Stop: hbase.GetPrefixEnd([]byte(prefix))}
}

func iterateBlocks(blocks ...hbase.Block) iter.Seq2[hbase.Block, error] {
	return func(yield func(hbase.Block, error) bool) {
		for _, block := range blocks {
			if !yield(block, nil) {
				return
			}
		}
	}
}

func discardRows(hbase.Block) error { return nil }

// scanBatches returns the blocks that Scan emits, without copying them.
func (f *fixture) scanBatches(t testing.TB, scan hbase.Scan) (batches []hbase.Block) {
	t.Helper()
	_, err := f.table.Scan(t.Context(), scan, func(rows hbase.Block) error {
		batches = append(batches, rows)
		return nil
	})
	requireNoError(t, "Scan", err)
	return batches
}

func (f *fixture) getRows(t testing.TB, keys ...string) []hbase.Block {
	t.Helper()
	var rowKeys [][]byte
	for _, key := range keys {
		rowKeys = append(rowKeys, []byte(key))
	}
	rows, _, err := f.table.Get(t.Context(), rowKeys, newestVersionQuery)
	requireNoError(t, "Get", err)
	if len(rows) != len(keys) {
		t.Fatalf("Get returned %d blocks for %d keys", len(rows), len(keys))
	}
	return rows
}

// formatCells omits timestamps, which the server assigns.
func formatCells(blocks ...hbase.Block) string {
	var text strings.Builder
	for _, block := range blocks {
		for cell := range block.IterateCells() {
			fmt.Fprintf(&text, "%q/%s=%q ", cell.GetRow(), cell.GetColumnName(), cell.GetValue())
		}
	}
	return text.String()
}

func assertCells(t testing.TB, description string, expected hbase.Block, actual ...hbase.Block) {
	t.Helper()
	if actualText, expectedText := formatCells(actual...), formatCells(expected); actualText != expectedText {
		t.Errorf("%s:\nactual:   %.300s\nexpected: %.300s", description, actualText, expectedText)
	}
}

func requireNoError(t testing.TB, operation string, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%s failed: %v", operation, err)
	}
}

func isUnsupported(err error) bool {
	unsupported, _ := errors.AsType[*hbase.UnsupportedError](err)
	return unsupported != nil
}
