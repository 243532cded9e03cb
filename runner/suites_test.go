package runner_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/hbrun/hbrun/internal/testutil/hbasetest"
	"github.com/hbrun/hbrun/runner"
)

var suitePaths = []string{"../scenarios", "../testdata/recorded", "../testdata/regressions", "testdata/ok"}

func TestSuitesPassOnEmbeddedEngine(t *testing.T) {
	runner.Test(t, runner.Options{Timeout: testTimeout}, suitePaths...)
}

func TestSuitesPassOnHBase(t *testing.T) {
	// Most of a scenario's time is the server creating and dropping its tables.
	options := runner.Options{Target: hbasetest.GetSharedServer(t).GetURL(), Timeout: testTimeout, Jobs: 12}
	for _, scenario := range mustSucceed(runner.Run(t.Context(), options, suitePaths...))(t).Scenarios {
		assertResult(t, scenario, runner.Passed, "")
	}
}

func TestShadowDetectsDifferentServerResponse(t *testing.T) {
	options := runner.Options{Target: hbasetest.StartPrivateServer(t, hbasetest.Options{Settings: map[string]string{"hbase.server.keyvalue.maxsize": "2000"}}).GetURL()}
	const source = `
tables: {t: {families: [f]}}
steps:
  - put: {table: t, row: a, cells: {f:v: '${randBytes(3000)}'}}
    expect: {error: exceeds limit}`
	assertResult(t, runSource(t, options, source), runner.Passed, "")
	options.Shadow = true
	assertResult(t, runSource(t, options, source), runner.Failed, "embedded engine ... --shadow")
}

// exportSeededRows returns the table contents after testdata/seed.yaml has run.
func exportSeededRows(t *testing.T, options runner.Options) string {
	t.Helper()
	directory := t.TempDir()
	options.AllowExport, options.Vars = []string{directory}, map[string]string{"directory": directory}
	assertResult(t, runFile(t, options, "testdata/seed.yaml"), runner.Passed, "")
	return string(mustSucceed(os.ReadFile(filepath.Join(directory, "rows.jsonl")))(t))
}

func TestSeedDeterminesRows(t *testing.T) {
	first := exportSeededRows(t, runner.Options{})
	if exportSeededRows(t, runner.Options{Seed: new(int64(2))}) == first {
		t.Error("a different seed generated the same rows")
	}
	t.Run("with any number of cores", func(t *testing.T) {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
		for _, cores := range []int{1, 7} {
			runtime.GOMAXPROCS(cores)
			if exportSeededRows(t, runner.Options{}) != first {
				t.Errorf("GOMAXPROCS=%d generated different rows", cores)
			}
		}
	})
	t.Run("on HBase", func(t *testing.T) {
		if exportSeededRows(t, runner.Options{Target: hbasetest.GetSharedServer(t).GetURL()}) != first {
			t.Error("the rows on HBase differ from those on the embedded engine")
		}
	})
}

func TestCancellationAbortsRemainingScenarios(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)
	directory := t.TempDir()
	writeFile(t, filepath.Join(directory, "a.yaml"), "steps: [{assert: 1 == 1}]")
	writeFile(t, filepath.Join(directory, "b.yaml"), "steps: [{repeat: '${MaxInt64}', workers: 3, assert: 1 == 1}]")
	writeFile(t, filepath.Join(directory, "c.yaml"), "steps: [{assert: 1 == 1}]")
	run := mustSucceed(runner.Run(ctx, runner.Options{Jobs: 1, Finished: func(*runner.Scenario) { cancel(errors.New("canceled by the test")) }}, directory))(t)
	assertResult(t, run.Scenarios[0], runner.Passed, "")
	assertResult(t, run.Scenarios[1], runner.Aborted, "canceled by the test")
	assertResult(t, run.Scenarios[2], runner.Aborted, "canceled by the test")
}

func TestTimeoutAbortsEveryKindOfStep(t *testing.T) {
	const unboundedDataset = "{repeat: '${MaxInt64}', where: i < 0, fields: {k: a}}"
	const table = "tables: {t: {families: [f], rowkey: '${k}', cells: {f:v: 1}}}\nsteps: [{assert: 1 == 1}, STEP]"
	for name, step := range map[string]string{
		"a loop":                        "{repeat: '${MaxInt64}', get: {table: t, row: a}}",
		"a loop of skipped steps":       "{repeat: '${MaxInt64}', if: i < 0, flush: t}",
		"a load":                        "{load: {table: t, from: " + unboundedDataset + "}}",
		"expected records":              "{scan: {table: t}, expect: {records: " + unboundedDataset + "}}",
		"a list":                        "{for: {r: " + unboundedDataset + "}, flush: t}",
		"an export":                     "{export: {file: '${run.dir}/a.csv', from: " + unboundedDataset + "}}",
		"an expression":                 "{assert: 'all(1..1000000, all(1..1000000, all(1..1000000, # > 0)))'}",
		"a workload":                    "{workload: {duration: 1h, workers: 2, mix: {a: {flush: t}}}}",
		"a rate-limited workload":       "{workload: {operations: 2, rate: 0.001, mix: {a: {flush: t}}}}",
		"within in a worker":            "{repeat: 2, workers: 2, get: {table: t, row: a}, within: 1h, expect: {count: 1}}",
		"a group that expects an error": "{steps: [{repeat: '${MaxInt64}', flush: t}], expect: {error: timeout}}",
		"the splits of a table":         "",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			source := strings.Replace(table, "STEP", step, 1)
			if step == "" {
				source = strings.Replace(source, "families:", "splits: "+unboundedDataset+", families:", 1)
			}
			ctx, cancel := context.WithTimeout(t.Context(), testTimeout/4)
			defer cancel()
			assertResult(t, mustSucceed(runner.RunSource(ctx, runner.Options{Timeout: 30 * time.Millisecond}, "a.yaml", []byte(source)))(t), runner.Aborted, "exceeded its timeout of 30ms")
		})
	}
}

func TestIgnoreAppliesToLargeScans(t *testing.T) {
	runner.Test(t, runner.Options{}, "testdata/large-scans.yaml")
}
