package targettest

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/embedded"
)

// A defect is one contract violation that the decorators below add to the embedded engine.
type defect string

// detectingTests maps each defect to the contract test that must detect it.
var detectingTests = map[defect]string{
	"Get omits absent rows":                       "GetReturnsOneBlockPerKey",
	"Get shares a block between equal keys":       "CallerOwnsReturnedBlocks",
	"Get loses the error type":                    "RejectedRequestsReturnRequestError",
	"Scan always includes the stop row":           "ScanRespectsBoundsAndLimit",
	"Scan ignores the limit":                      "ScanRespectsBoundsAndLimit",
	"Scan splits rows":                            "ScanEmitsCompleteRows",
	"Scan ignores emit errors":                    "ScanReturnsEmitError",
	"Scan locks during emit":                      "ScanHoldsNoLockDuringEmit",
	"Scan ignores cancellation":                   "CanceledCallsFail",
	"Mutate assigns timestamps in place":          "WritesDoNotModifyArguments",
	"Load ignores source errors":                  "LoadReturnsSourceError",
	"Scan stops after Caching rows":               "ReadOptionsPreserveRows",
	"Scan ignores Raw":                            "RawReadsReturnMarkers",
	"Mutate skips writes without a WAL":           "WritesApplyWithEachDurability",
	"Mutate ignores the TTL":                      "CellsExpireAfterTTL",
	"Mutate ignores the check":                    "DeltasRespectCheck",
	"Mutate applies parts separately":             "RowMutationsAreAtomic",
	"Alter ignores table attributes":              "AlterChangesOnlyNamedAttributes",
	"Move loses rows":                             "RegionChangesPreserveConcurrentRequests",
	"Truncate does nothing":                       "TruncateDeletesRowsAndPreservesRegions",
	"Close does nothing if ctx is canceled":       "CloseDropsOnlyOwnTables",
	"CheckFeature rejects a supported feature":    "FeaturesMatchCheckFeature",
	"CheckFeature returns an untyped error":       "FeaturesMatchCheckFeature",
	"CheckFeature accepts an unsupported feature": "FeaturesMatchCheckFeature",
}

type brokenTarget struct {
	target.Target
	defect defect
}

func (b brokenTarget) CheckFeature(feature target.Feature) error {
	switch {
	case b.defect == "CheckFeature rejects a supported feature" && feature == target.Flush:
		return &hbase.UnsupportedError{Feature: string(feature)}
	case b.defect == "CheckFeature returns an untyped error" && feature == target.Exec:
		return errors.New("unsupported")
	case b.defect == "CheckFeature accepts an unsupported feature" && feature == target.Exec:
		return nil
	}
	return b.Target.CheckFeature(feature)
}

func (b brokenTarget) OpenSession(ctx context.Context, options target.SessionOptions) (target.Session, error) {
	session, err := b.Target.OpenSession(ctx, options)
	return brokenSession{session, b.defect}, err
}

type brokenSession struct {
	target.Session
	defect defect
}

func (b brokenSession) OpenTable(ctx context.Context, schema hbase.Schema) (target.Table, error) {
	table, err := b.Session.OpenTable(ctx, schema)
	return &brokenTable{Table: table, defect: b.defect}, err
}

func (b brokenSession) Close(ctx context.Context) error {
	if b.defect == "Close does nothing if ctx is canceled" && ctx.Err() != nil {
		return nil
	}
	return b.Session.Close(ctx)
}

type brokenTable struct {
	target.Table
	defect defect
	mu     sync.Mutex
}

func (b *brokenTable) Get(ctx context.Context, keys [][]byte, query hbase.Query) ([]hbase.Block, hbase.ReadStats, error) {
	rows, stats, err := b.Table.Get(ctx, keys, query)
	switch {
	case b.defect == "Get omits absent rows":
		rows = slices.DeleteFunc(rows, func(row hbase.Block) bool { return len(row) == 0 })
	case b.defect == "Get shares a block between equal keys" && len(rows) == 2:
		rows[1] = rows[0]
	case b.defect == "Get loses the error type" && err != nil:
		err = errors.New(err.Error())
	}
	return rows, stats, err
}

func (b *brokenTable) Scan(ctx context.Context, scan hbase.Scan, emit func(hbase.Block) error) (hbase.ReadStats, error) {
	switch b.defect {
	case "Scan always includes the stop row":
		scan.IncludeStop = true
	case "Scan ignores the limit":
		scan.Limit = 0
	case "Scan stops after Caching rows":
		scan.Limit = scan.Caching
	case "Scan ignores Raw":
		scan.Raw = false
	case "Scan ignores cancellation":
		ctx = context.WithoutCancel(ctx)
	case "Scan locks during emit":
		b.mu.Lock()
		defer b.mu.Unlock()
	}
	return b.Table.Scan(ctx, scan, func(rows hbase.Block) error {
		switch b.defect {
		case "Scan splits rows":
			first, rest := rows.SplitFirstCell()
			return errors.Join(emit(hbase.Block{}.AppendCell(first)), emit(rest))
		case "Scan ignores emit errors":
			_ = emit(rows)
			return nil
		}
		return emit(rows)
	})
}

func (b *brokenTable) Mutate(ctx context.Context, mutation hbase.Mutation) (hbase.MutationResult, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch b.defect {
	case "Mutate assigns timestamps in place":
		for cell := range mutation.Cells.IterateCells() {
			cell.SetTimestamp(1)
		}
	case "Mutate skips writes without a WAL":
		if mutation.Durability == hbase.SkipWAL {
			return hbase.MutationResult{Applied: true}, nil
		}
	case "Mutate ignores the TTL":
		mutation.TTL = 0
	case "Mutate ignores the check":
		mutation.Check = nil
	case "Mutate applies parts separately":
		for _, part := range mutation.Parts {
			_, _ = b.Table.Mutate(ctx, part)
		}
	}
	return b.Table.Mutate(ctx, mutation)
}

func (b *brokenTable) Load(ctx context.Context, blocks iter.Seq2[hbase.Block, error], options target.LoadOptions) error {
	err := b.Table.Load(ctx, blocks, options)
	if b.defect == "Load ignores source errors" {
		return nil
	}
	return err
}

func (b *brokenTable) Alter(ctx context.Context, alteration hbase.Alteration) error {
	if b.defect == "Alter ignores table attributes" {
		alteration.Attributes = nil
	}
	return b.Table.Alter(ctx, alteration)
}

func (b *brokenTable) Move(ctx context.Context, row []byte) error {
	if b.defect == "Move loses rows" {
		return b.Table.Truncate(ctx)
	}
	return b.Table.Move(ctx, row)
}

func (b *brokenTable) Truncate(ctx context.Context) error {
	if b.defect == "Truncate does nothing" {
		return nil
	}
	return b.Table.Truncate(ctx)
}

// A failureRecorder records failures instead of failing the enclosing test.
type failureRecorder struct {
	testing.TB
	failures []string
}

func (r *failureRecorder) Errorf(format string, arguments ...any) {
	r.failures = append(r.failures, fmt.Sprintf(format, arguments...))
}

func (r *failureRecorder) Fatalf(format string, arguments ...any) {
	r.Errorf(format, arguments...)
	runtime.Goexit()
}

func collectFailures(t *testing.T, test contractTest, injected defect) []string {
	f := newFixture(t, brokenTarget{embedded.NewTarget(embedded.Options{}), injected})
	recorder := &failureRecorder{TB: t}
	var group sync.WaitGroup
	group.Go(func() { test.run(recorder, f) })
	group.Wait()
	return recorder.failures
}

func TestEachContractTestDetectsItsDefects(t *testing.T) {
	defaultTimeout := deadlockTimeout
	for _, test := range contractTests {
		t.Run(test.name, func(t *testing.T) {
			if failures := collectFailures(t, test, ""); len(failures) > 0 {
				t.Fatalf("the test fails without a defect: %q", failures)
			}
			deadlockTimeout = 50 * time.Millisecond
			defer func() { deadlockTimeout = defaultTimeout }()
			defectCount := 0
			for injected, testName := range detectingTests {
				if testName != test.name {
					continue
				}
				defectCount++
				if len(collectFailures(t, test, injected)) == 0 {
					t.Errorf("the test passes with the defect %q", injected)
				}
			}
			if defectCount == 0 {
				t.Error("detectingTests has no defect for this test")
			}
		})
	}
}
