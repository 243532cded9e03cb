package executor_test

import (
	"context"
	"sync/atomic"
	"testing"

	"github.com/hbrun/hbrun/internal/executor"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/embedded"
	"github.com/hbrun/hbrun/spec"
)

// A scanCountingTarget counts the scans of all its tables.
type (
	scanCountingTarget struct {
		target.Target
		scanCount *atomic.Int64
	}
	scanCountingSession struct {
		target.Session
		scanCount *atomic.Int64
	}
	scanCountingTable struct {
		target.Table
		scanCount *atomic.Int64
	}
)

func (t scanCountingTarget) OpenSession(ctx context.Context, options target.SessionOptions) (target.Session, error) {
	inner, err := t.Target.OpenSession(ctx, options)
	return scanCountingSession{inner, t.scanCount}, err
}

func (s scanCountingSession) OpenTable(ctx context.Context, schema hbase.Schema) (target.Table, error) {
	inner, err := s.Session.OpenTable(ctx, schema)
	return scanCountingTable{inner, s.scanCount}, err
}

func (t scanCountingTable) Scan(ctx context.Context, scan hbase.Scan, emit func(hbase.Block) error) (hbase.ReadStats, error) {
	t.scanCount.Add(1)
	return t.Table.Scan(ctx, scan, emit)
}

func TestDescribeScansOnlyIfRowCountsAreUsed(t *testing.T) {
	const put = "{put: {table: t, row: b, cells: {f:v: x}}}"
	for steps, expectsScan := range map[string]bool{
		"{describe: t, expect: {that: 'result.value.families.f.versions == 1'}}":                                      false,
		"{describe: t, expect: {that: 'len(result.value.regions) == 2 && result.value.regions[1].start == \"m\"'}}":   false,
		"{describe: t, as: d}, {assert: 'map(filter(d.value.regions, .stop != \"\"), .stop) == [\"m\"]'}":             false,
		"{describe: t, expect: {match: contains, value: {families: {f: {versions: '${1}'}}, regions: [{start: m}]}}}": false,

		"{describe: t, expect: {that: 'sum(result.value.regions, .rows) == 1'}}":                                                                  true,
		"{describe: t, expect: {that: 'result.value.regions[0][\"ro\" + lower(\"WS\")] == 1'}}":                                                   true,
		"{describe: t, expect: {that: 'last(result.value.regions).rows == 0'}}":                                                                   true,
		"{describe: t, expect: {that: 'reduce(result.value.regions, #acc + .rows, 0) == 1'}}":                                                     true,
		"{describe: t, expect: {that: 'len(keys(find(result.value.regions, true))) == 3'}}":                                                       true,
		"{describe: t, expect: {match: contains, value: {regions: [{rows: 1}]}}}":                                                                 true,
		"{describe: t, expect: {match: contains, value: {regions: '${[{rows: 1}]}'}}}":                                                            true,
		"{describe: t, as: d}, {for: {r: '${d.value.regions}'}, assert: r.rows <= 1}":                                                             true,
		"{describe: t, repeat: 1, as: d}, {assert: 'first(d).value.regions[0].rows == 1'}":                                                        true,
		"{describe: t, as: d}, {let: {whole: '${d.value}'}}, " + put + ", {assert: 'whole.regions[0].rows == 1'}":                                 true,
		"{describe: t, as: a}, " + put + ", {describe: t, as: b}, {assert: 'a.value.regions != b.value.regions'}":                                 true,
		"{describe: t, as: a}, " + put + ", {describe: t, as: b}, {assert: 'sortBy(a.value.regions, .start) != sortBy(b.value.regions, .start)'}": true,
	} {
		scenario, err := spec.ParseScenario("s.yaml", []byte("tables: {t: {families: [f], splits: [m]}}\nsteps: [{put: {table: t, row: a, cells: {f:v: x}}}, "+steps+"]"))
		plan, problems := executor.NewFile("s.yaml", scenario, err).CompilePlan(t.Context(), executor.Options{})
		if len(problems) > 0 {
			t.Errorf("%s: %+v", steps, problems)
			continue
		}
		backend := scanCountingTarget{embedded.NewTarget(embedded.Options{}), new(atomic.Int64)}
		if run := plan.ExecutePlan(t.Context(), backend); run.Status != result.Passed || backend.scanCount.Load() > 0 != expectsScan {
			t.Errorf("%s: expected a pass and scans = %t, actual %d scans and %s", steps, expectsScan, backend.scanCount.Load(), summarizeResult(run))
		}
	}
}
