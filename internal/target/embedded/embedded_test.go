package embedded

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hbrun/hbrun/internal/engine"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/targettest"
	"github.com/hbrun/hbrun/internal/testutil/errtest"
)

var fullScan = hbase.Scan{Versions: 1, TimeRange: hbase.AllTime, IncludeStart: true}

func requireNoError(t testing.TB, err error) {
	if err != nil {
		t.Helper()
		t.Fatal(err)
	}
}

func newSchema(families ...hbase.Family) hbase.Schema {
	return hbase.Schema{Name: "t", Families: families}
}

func openTable(t testing.TB, backend *Target, options target.SessionOptions, schema hbase.Schema) (target.Session, target.Table) {
	session, err := backend.OpenSession(t.Context(), options)
	requireNoError(t, err)
	table, err := session.OpenTable(t.Context(), schema)
	requireNoError(t, err)
	return session, table
}

func openDefaultTable(t testing.TB, splits ...[]byte) (target.Session, target.Table) {
	schema := newSchema(hbase.NewFamily("f"))
	schema.Splits = splits
	return openTable(t, NewTarget(Options{}), target.SessionOptions{ID: "x"}, schema)
}

func newPut(row []byte, value string) hbase.Mutation {
	cells := hbase.Block{}.AppendKeyValue(row, []byte("f"), []byte("type"), hbase.LatestTimestamp, hbase.TypePut, []byte(value))
	return hbase.Mutation{Row: row, Cells: cells, Timestamp: hbase.LatestTimestamp}
}

func formatRowKey(index int) []byte {
	return fmt.Appendf(nil, "user%019d", uint64(index)*0x9E3779B97F4A7C15>>1)
}

// generateBlocks returns rows of four cells, in random key order.
func generateBlocks(rowCount int) (blocks []hbase.Block) {
	var block hbase.Block
	for i := range rowCount {
		for _, qualifier := range []string{"dnum", "date", "length", "type"} {
			block = block.AppendKeyValue(formatRowKey(i), []byte("f"), []byte(qualifier), hbase.LatestTimestamp, hbase.TypePut, []byte("0123456789"))
		}
		if len(block) > 256<<10 || i == rowCount-1 {
			blocks, block = append(blocks, block), nil
		}
	}
	return blocks
}

func loadBlocks(t testing.TB, table target.Table, blocks []hbase.Block) {
	requireNoError(t, table.Load(t.Context(), func(yield func(hbase.Block, error) bool) {
		for _, block := range blocks {
			if !yield(block, nil) {
				return
			}
		}
	}, target.LoadOptions{}))
}

func discardRows(hbase.Block) error { return nil }

func TestContract(t *testing.T) {
	targettest.RunContractTests(t, func(*testing.T) target.Target { return NewTarget(Options{}) })
}

func TestUnsupportedFeaturesHaveHints(t *testing.T) {
	for feature, expected := range map[target.Feature]string{
		target.Exec:          "does not support exec; use --target local",
		target.ExistingTable: "does not support existing tables; specify their cluster with --target",
		target.Latency:       "does not support latency; measure on a real HBase with --target local",
	} {
		errtest.AssertErrorContains(t, NewTarget(Options{}).CheckFeature(feature), expected)
	}
}

func TestRequestsUseSessionClockUnlessOverridden(t *testing.T) {
	family := hbase.NewFamily("f")
	family.TTLSeconds = 3600
	session, table := openTable(t, NewTarget(Options{}), target.SessionOptions{ID: "x"}, newSchema(family))
	_, err := table.Mutate(t.Context(), newPut([]byte("r"), "x"))
	requireNoError(t, err)
	writeTime := session.GetClock().Now()
	requireNoError(t, session.GetClock().Sleep(t.Context(), 2*time.Hour))
	for expectsRow, view := range map[bool]target.Table{false: table, true: table.(*Table).WithRequestTime(engine.NewFixedTime(writeTime, 0))} {
		rows, _, err := view.Get(t.Context(), [][]byte{[]byte("r")}, fullScan.Query)
		if err != nil || (len(rows[0]) > 0) != expectsRow {
			t.Errorf("Get returned %q, %v; expected a row: %t", rows, err, expectsRow)
		}
	}
}

func TestCloseDeletesTablesAndUnusedNamespaces(t *testing.T) {
	backend, schema := NewTarget(Options{}), newSchema(hbase.NewFamily("f"))
	assertNamespaces := func(expected ...string) {
		t.Helper()
		if actual := backend.engine.ListNamespaces(); !slices.Equal(actual, expected) {
			t.Errorf("namespaces are %q, expected %q", actual, expected)
		}
	}
	private, _ := openTable(t, backend, target.SessionOptions{ID: "a", Keep: true}, schema)
	first, _ := openTable(t, backend, target.SessionOptions{ID: "b", Namespace: "qa"}, schema)
	second, _ := openTable(t, backend, target.SessionOptions{ID: "c", Namespace: "qa"}, schema)
	_, err := private.OpenTable(t.Context(), hbase.Schema{Name: "rejected:t", Ownership: hbase.Exact})
	errtest.AssertErrorContains(t, err, "at least one family")
	assertNamespaces("default", "hbase", "hbrun_a", "qa")
	requireNoError(t, errors.Join(private.Close(t.Context()), first.Close(t.Context())))
	assertNamespaces("default", "hbase", "qa")
	requireNoError(t, second.Close(t.Context()))
	assertNamespaces("default", "hbase")
}

func TestScanStopsOnEmitErrorOrCancellation(t *testing.T) {
	_, table := openDefaultTable(t)
	loadBlocks(t, table, generateBlocks(3000))
	errStopped := errors.New("stopped")
	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)
	for _, stopScan := range []func() error{func() error { return errStopped }, func() error { cancel(errStopped); return nil }} {
		callCount := 0
		_, err := table.Scan(ctx, fullScan, func(hbase.Block) error {
			callCount++
			return stopScan()
		})
		if !errors.Is(err, errStopped) || callCount != 1 {
			t.Errorf("Scan returned %v after %d calls of emit, expected %v after 1", err, callCount, errStopped)
		}
	}
}

// The shadow target depends on this: the first batch must include the errors of all regions that it covers.
func TestScanBatchSpansRegions(t *testing.T) {
	_, table := openDefaultTable(t, []byte("user3"), []byte("user6"))
	loadBlocks(t, table, generateBlocks(100))
	for _, limit := range []int{0, 50} {
		scan := fullScan
		scan.Limit = limit
		var batchRowCounts []int
		stats, err := table.Scan(t.Context(), scan, func(rows hbase.Block) error {
			batchRowCounts = append(batchRowCounts, len(slices.Collect(rows.IterateRows())))
			return nil
		})
		if expected := 100 - limit; err != nil || !slices.Equal(batchRowCounts, []int{expected}) || stats.Scanned != int64(expected) {
			t.Errorf("Scan emitted batches of %v rows and returned %+v, %v; expected one batch of %d", batchRowCounts, stats, err, expected)
		}
	}
}

func TestScanRetriesRegionThatTruncateReplaced(t *testing.T) {
	_, table := openDefaultTable(t)
	// OpenScanner reads the time after it has found the region, and before ReadPage locks the table.
	truncateOnce := sync.OnceFunc(func() {
		requireNoError(t, table.Truncate(t.Context()))
		loadBlocks(t, table, generateBlocks(7))
	})
	view := table.(*Table).WithRequestTime(engine.RequestTime{Now: func() time.Time {
		truncateOnce()
		return time.Now()
	}})
	if stats, err := view.Scan(t.Context(), fullScan, discardRows); err != nil || stats.Scanned != 7 {
		t.Errorf("Scan returned %+v, %v; expected the 7 rows of the new region", stats, err)
	}
}

func TestScanFailsAfterSessionClose(t *testing.T) {
	session, table := openDefaultTable(t)
	requireNoError(t, session.Close(t.Context()))
	if _, err := table.Scan(t.Context(), fullScan, discardRows); !hasErrorClass(err, hbase.TableNotFound) || !strings.Contains(err.Error(), "hbrun_x:t") {
		t.Errorf("Scan returned %v, expected TableNotFoundException for hbrun_x:t", err)
	}
}
