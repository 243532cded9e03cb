package shadow_test

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hbrun/hbrun/internal/commands/conform"
	"github.com/hbrun/hbrun/internal/engine"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/result/diff"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/connect"
	"github.com/hbrun/hbrun/internal/target/embedded"
	"github.com/hbrun/hbrun/internal/target/shadow"
	"github.com/hbrun/hbrun/internal/target/targettest"
	"github.com/hbrun/hbrun/internal/testutil/hbasetest"
)

func newEmbeddedTarget() *embedded.Target { return embedded.NewTarget(embedded.Options{}) }

func openHBaseTarget(t *testing.T) target.Target {
	backend, err := connect.OpenTarget(t.Context(), hbasetest.GetSharedServer(t).GetURL(), connect.Options{})
	requireNoError(t, err)
	return backend
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// An interceptingTarget passes each table that it opens through wrapTable.
type interceptingTarget struct {
	target.Target
	wrapTable func(target.Table) target.Table
}

type interceptingSession struct {
	target.Session
	wrapTable func(target.Table) target.Table
}

func (i interceptingTarget) OpenSession(ctx context.Context, options target.SessionOptions) (target.Session, error) {
	session, err := i.Target.OpenSession(ctx, options)
	return interceptingSession{session, i.wrapTable}, err
}

func (i interceptingSession) OpenTable(ctx context.Context, schema hbase.Schema) (target.Table, error) {
	table, err := i.Session.OpenTable(ctx, schema)
	if err != nil {
		return nil, err
	}
	return i.wrapTable(table), nil
}

// openTables returns a shadowed table, and the actual table through which a test can bypass the oracle.
func openTables(t *testing.T, actual target.Target) (shadowed, direct target.Table) {
	backend := shadow.NewTarget(interceptingTarget{actual, func(table target.Table) target.Table {
		direct = table
		return table
	}}, newEmbeddedTarget())
	session, err := backend.OpenSession(t.Context(), target.SessionOptions{ID: strings.ToLower(rand.Text())})
	requireNoError(t, err)
	t.Cleanup(func() { requireNoError(t, errors.Join(session.Close(context.Background()), backend.Close())) })
	family := hbase.NewFamily("f")
	family.Versions = 3
	shadowed, err = session.OpenTable(t.Context(), hbase.Schema{Name: "t", Families: []hbase.Family{family}})
	requireNoError(t, err)
	return shadowed, direct
}

func newMutation(kind hbase.MutationKind, row, qualifier string, timestamp int64, value string) hbase.Mutation {
	cellType := hbase.TypePut
	if kind == hbase.Delete {
		cellType = hbase.TypeDeleteColumn
	}
	cells := hbase.Block{}.AppendKeyValue([]byte(row), []byte("f"), []byte(qualifier), timestamp, cellType, []byte(value))
	return hbase.Mutation{Kind: kind, Row: []byte(row), Cells: cells, Timestamp: hbase.LatestTimestamp}
}

var (
	fullScan   = hbase.Scan{Versions: 3, TimeRange: hbase.AllTime, IncludeStart: true}
	encodedOne = string(binary.BigEndian.AppendUint64(nil, 1))
)

func mutateRow(t *testing.T, table target.Table, mutation hbase.Mutation) error {
	_, err := table.Mutate(t.Context(), mutation)
	return err
}

func getRows(t *testing.T, table target.Table, keys ...[]byte) error {
	_, _, err := table.Get(t.Context(), keys, fullScan.Query)
	return err
}

func scanTable(t *testing.T, table target.Table) error {
	_, err := table.Scan(t.Context(), fullScan, func(hbase.Block) error { return nil })
	return err
}

func assertNewestValue(t *testing.T, table target.Table, expected string) {
	t.Helper()
	rows, stats, err := table.Get(t.Context(), [][]byte{[]byte("r")}, fullScan.Query)
	requireNoError(t, err)
	if newest, _ := rows[0].SplitFirstCell(); string(newest.GetValue()) != expected || stats.Warning != "" {
		t.Errorf("the newest value is %q with warning %q, expected %q without a warning", newest.GetValue(), stats.Warning, expected)
	}
}

func TestContract(t *testing.T) {
	for name, openActual := range map[string]func(*testing.T) target.Target{
		"embedded": func(*testing.T) target.Target { return newEmbeddedTarget() },
		"HBase":    openHBaseTarget,
	} {
		t.Run(name, func(t *testing.T) {
			targettest.RunContractTests(t, func(t *testing.T) target.Target {
				backend := shadow.NewTarget(openActual(t), newEmbeddedTarget())
				t.Cleanup(func() { requireNoError(t, backend.Close()) })
				return backend
			})
		})
	}
}

func TestEachKindOfMismatchIsReported(t *testing.T) {
	checkedPut := newMutation(hbase.Put, "r", "b", 1, "x")
	checkedPut.Check = &hbase.Check{Family: []byte("f"), Qualifier: []byte("a"), Value: []byte(encodedOne)}
	increment := newMutation(hbase.Increment, "r", "a", hbase.LatestTimestamp, encodedOne)
	overwrite := newMutation(hbase.Put, "r", "a", 1, "changed")
	runScan := func(table target.Table) error { return scanTable(t, table) }
	runIncrement := func(table target.Table) error { return mutateRow(t, table, increment) }
	for _, test := range []struct {
		directMutation  hbase.Mutation
		runCall         func(target.Table) error
		expectedMessage string
		expectedKind    result.DifferenceKind // of the one differing row, if expectedMessage is "rows differ"
	}{
		{overwrite, func(table target.Table) error { return getRows(t, table, []byte("r"), []byte("none")) }, "rows differ", result.Changed},
		{newMutation(hbase.Delete, "r", "a", 1, ""), runScan, "rows differ", result.Missing},
		{newMutation(hbase.Put, "s", "a", 1, "x"), runScan, "rows differ", result.Extra},
		{newMutation(hbase.Delete, "s", "a", 1, ""), runScan, "scanned rows is 2 on the target, but 1 on the embedded engine", 0},
		{overwrite, func(table target.Table) error { return mutateRow(t, table, checkedPut) }, "the result of the check is false", 0},
		{overwrite, runIncrement, "Field is not a long", 0},
		{increment, runIncrement, "rows differ", result.Changed},
	} {
		shadowed, direct := openTables(t, newEmbeddedTarget())
		requireNoError(t, errors.Join(
			mutateRow(t, shadowed, newMutation(hbase.Put, "r", "a", 1, encodedOne)), scanTable(t, shadowed), mutateRow(t, direct, test.directMutation)))
		err := test.runCall(shadowed)
		mismatch, ok := errors.AsType[*diff.MismatchError](err)
		if !ok || !strings.Contains(mismatch.Message, test.expectedMessage) || test.expectedMessage == "rows differ" && mismatch.Diff.Counts[test.expectedKind] != 1 {
			t.Errorf("actual error is %#v, expected a mismatch containing %q", err, test.expectedMessage)
		}
	}
}

func TestAutomaticCompactionCausesWarningInsteadOfMismatch(t *testing.T) {
	shadowed, direct := openTables(t, newEmbeddedTarget())
	requireNoError(t, errors.Join(mutateRow(t, shadowed, newMutation(hbase.Delete, "r", "a", 5, "")), direct.Flush(t.Context()), direct.Compact(t.Context())))
	requireNoError(t, mutateRow(t, shadowed, newMutation(hbase.Put, "r", "a", 3, "late")))
	rows, stats, err := shadowed.Get(t.Context(), [][]byte{[]byte("r")}, fullScan.Query)
	if err != nil || len(rows[0]) == 0 || !strings.Contains(stats.Warning, "put after a delete") {
		t.Errorf("Get returned %q, %+v, %v; expected the actual table's row with a warning", rows, stats, err)
	}
}

// A manualClock advances only in Sleep.
type manualClock struct{ now time.Time }

func (c *manualClock) Now() time.Time { return c.now }

func (c *manualClock) Sleep(_ context.Context, duration time.Duration) error {
	c.now = c.now.Add(duration)
	return nil
}

func newTargetWithClock(clock target.Clock) target.Target {
	return embedded.NewTarget(embedded.Options{NewClock: func() target.Clock { return clock }})
}

func TestServerClockSkewPreservesWriteOrder(t *testing.T) {
	clock := &manualClock{time.UnixMilli(1_000_000)}
	serverTime := engine.RequestTime{Now: func() time.Time { return clock.Now().Add(500 * time.Millisecond) }}
	shadowed, _ := openTables(t, interceptingTarget{newTargetWithClock(clock), func(table target.Table) target.Table {
		return table.(*embedded.Table).WithRequestTime(serverTime)
	}})
	for _, mutation := range []hbase.Mutation{
		newMutation(hbase.Put, "r", "a", hbase.LatestTimestamp, encodedOne),
		newMutation(hbase.Increment, "r", "a", hbase.LatestTimestamp, encodedOne),
		newMutation(hbase.Put, "r", "a", hbase.LatestTimestamp, "last"),
	} {
		requireNoError(t, errors.Join(mutateRow(t, shadowed, mutation), clock.Sleep(t.Context(), time.Millisecond)))
	}
	assertNewestValue(t, shadowed, "last")
}

// A reorderingTable loads its blocks in reverse order, which target.Table permits.
type reorderingTable struct{ target.Table }

func (r reorderingTable) Load(ctx context.Context, blocks iter.Seq2[hbase.Block, error], options target.LoadOptions) error {
	var received []hbase.Block
	for block, err := range blocks {
		if err != nil {
			return err
		}
		received = append(received, block)
	}
	slices.Reverse(received)
	return r.Table.Load(ctx, iterateBlocks(received...), options)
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

func TestLoadResolvesDuplicatesCausedByAssignedTimestamps(t *testing.T) {
	const now = 1_000_000
	for _, isBulk := range []bool{false, true} {
		shadowed, _ := openTables(t, interceptingTarget{newTargetWithClock(&manualClock{time.UnixMilli(now)}), func(table target.Table) target.Table {
			return reorderingTable{table}
		}})
		blocks := iterateBlocks(newMutation(hbase.Put, "r", "a", now, "first").Cells, newMutation(hbase.Put, "r", "a", hbase.LatestTimestamp, "last").Cells)
		requireNoError(t, shadowed.Load(t.Context(), blocks, target.LoadOptions{Bulk: isBulk}))
		assertNewestValue(t, shadowed, "last")
	}
}

func TestNoMismatchInRandomScenariosOnHBase(t *testing.T) {
	shadowed := shadow.NewTarget(openHBaseTarget(t), newEmbeddedTarget())
	report, err := conform.CompareTargets(t.Context(), conform.Options{Candidate: shadowed, Reference: newEmbeddedTarget(), Seed: 2, MinReadCount: 1500, JobCount: 4})
	requireNoError(t, errors.Join(err, shadowed.Close()))
	for _, difference := range report.Differences {
		t.Errorf("the shadow target returned %s for the last step of\n%s", difference.CandidateResult, difference.Scenario)
	}
}

func TestNoMismatchInConcurrentCallsOnHBase(t *testing.T) {
	shadowed, _ := openTables(t, openHBaseTarget(t))
	var group errgroup.Group
	for worker := range 8 {
		group.Go(func() (err error) {
			for i := 0; i < 120 && err == nil; i++ {
				row := fmt.Sprint(i % 3)
				expiringPut := newMutation(hbase.Put, row, "expiring", hbase.LatestTimestamp, fmt.Sprint(worker))
				expiringPut.TTL = 2 * time.Millisecond
				switch (i + worker) % 7 {
				case 0:
					err = mutateRow(t, shadowed, newMutation(hbase.Increment, row, "n", hbase.LatestTimestamp, encodedOne))
				case 1:
					err = mutateRow(t, shadowed, newMutation(hbase.Append, row, "log", hbase.LatestTimestamp, "x"))
				case 2:
					err = mutateRow(t, shadowed, newMutation(hbase.Delete, row, "log", hbase.LatestTimestamp, ""))
				case 3:
					err = mutateRow(t, shadowed, expiringPut)
				case 4:
					err = getRows(t, shadowed, []byte(row))
				case 5:
					err = getRows(t, shadowed, []byte("0"), []byte("1"))
				default:
					err = scanTable(t, shadowed)
				}
			}
			return err
		})
	}
	requireNoError(t, group.Wait())
}

func TestServerAssignedTimestampIsEqualInOracleOnHBase(t *testing.T) {
	shadowed, _ := openTables(t, openHBaseTarget(t))
	requireNoError(t, mutateRow(t, shadowed, newMutation(hbase.Put, "r", "a", hbase.LatestTimestamp, "x")))
	appendResult, err := shadowed.Mutate(t.Context(), newMutation(hbase.Append, "r", "a", hbase.LatestTimestamp, "y"))
	requireNoError(t, err)
	appended, _ := appendResult.Cells.SplitFirstCell()
	requireNoError(t, mutateRow(t, shadowed, newMutation(hbase.Delete, "r", "a", appended.GetTimestamp()-1, "")))
	rows, stats, err := shadowed.Get(t.Context(), [][]byte{[]byte("r")}, fullScan.Query)
	if err != nil || stats.Warning != "" || !slices.Equal(rows[0], appendResult.Cells) {
		t.Errorf("Get returned %q, %+v, %v; expected only the appended version", rows, stats, err)
	}
}

func TestLargeScanCanStreamIntoLoadOfSameTable(t *testing.T) {
	const rowCount = 3000
	for _, isBulk := range []bool{false, true} {
		shadowed, direct := openTables(t, newEmbeddedTarget())
		for i := range rowCount {
			requireNoError(t, mutateRow(t, shadowed, newMutation(hbase.Put, fmt.Sprint(i), "a", 1, strings.Repeat("x", 2000))))
		}
		requireNoError(t, shadowed.Load(t.Context(), func(yield func(hbase.Block, error) bool) {
			_, err := shadowed.Scan(t.Context(), fullScan, func(block hbase.Block) error {
				yield(newMutation(hbase.Put, "copy"+string(block.GetRowKey()), "a", hbase.LatestTimestamp, "").Cells, nil)
				return mutateRow(t, shadowed, newMutation(hbase.Increment, "batches", "a", hbase.LatestTimestamp, encodedOne))
			})
			requireNoError(t, err)
		}, target.LoadOptions{Bulk: isBulk}))
		requireNoError(t, errors.Join(scanTable(t, shadowed), mutateRow(t, direct, newMutation(hbase.Put, "999", "a", 1, "changed"))))
		err := scanTable(t, shadowed)
		if _, ok := errors.AsType[*diff.MismatchError](err); !ok {
			t.Errorf("a scan with a modified row near its end returned %v, expected a mismatch", err)
		}
	}
}
