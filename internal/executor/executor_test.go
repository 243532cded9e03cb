package executor_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hbrun/hbrun/internal/executor"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/connect"
	"github.com/hbrun/hbrun/internal/target/embedded"
	"github.com/hbrun/hbrun/internal/testutil/hbasetest"
	"github.com/hbrun/hbrun/spec"
)

// The language is tested in package runner. These tests intercept the calls to the target.

// A faultyTarget wraps a real target and injects errors, delays or clock skew.
type faultyTarget struct {
	target.Target
	skew        time.Duration
	unsupported target.Feature
	beforeGet   func() error
	closeErr    error
}

func (t *faultyTarget) CheckFeature(feature target.Feature) error {
	if feature == t.unsupported {
		return &hbase.UnsupportedError{Target: "this target", Feature: string(feature)}
	}
	if feature == target.Latency || feature == target.Exec {
		return nil
	}
	return t.Target.CheckFeature(feature)
}

func (t *faultyTarget) OpenSession(ctx context.Context, options target.SessionOptions) (target.Session, error) {
	inner, err := t.Target.OpenSession(ctx, options)
	return faultySession{inner, t}, err
}

type faultySession struct {
	target.Session
	owner *faultyTarget
}

func (s faultySession) GetClock() target.Clock {
	return skewedClock{s.Session.GetClock(), s.owner.skew}
}

func (s faultySession) Close(ctx context.Context) error {
	return errors.Join(s.Session.Close(ctx), s.owner.closeErr)
}

func (s faultySession) OpenTable(ctx context.Context, schema hbase.Schema) (target.Table, error) {
	inner, err := s.Session.OpenTable(ctx, schema)
	return faultyTable{inner, s.owner.beforeGet}, err
}

type skewedClock struct {
	target.Clock
	skew time.Duration
}

func (c skewedClock) Now() time.Time { return c.Clock.Now().Add(c.skew) }

type faultyTable struct {
	target.Table
	beforeGet func() error
}

func (t faultyTable) Get(ctx context.Context, keys [][]byte, query hbase.Query) ([]hbase.Block, hbase.ReadStats, error) {
	if t.beforeGet != nil {
		if err := t.beforeGet(); err != nil {
			return nil, hbase.ReadStats{}, err
		}
	}
	return t.Table.Get(ctx, keys, query)
}

func runScenario(t *testing.T, backend *faultyTarget, options executor.Options, path, steps string) *result.Scenario {
	t.Helper()
	scenario, err := spec.ParseScenario(path, []byte("tables: {t: {families: [f], rowkey: '${k}', cells: {f:v: 1}}}\nsteps:\n"+steps))
	if err != nil {
		t.Fatal(err)
	}
	plan, diagnostics := executor.CompilePlan(t.Context(), scenario, options)
	if len(diagnostics) > 0 {
		t.Fatal(diagnostics)
	}
	if backend.Target == nil {
		backend.Target = embedded.NewTarget(embedded.Options{})
	}
	return plan.ExecutePlan(t.Context(), backend)
}

// summarizeResult formats the status of the scenario and of each step, with all messages.
func summarizeResult(scenarioResult *result.Scenario) string {
	formatStatus := func(status result.Status, problems []result.Problem) string {
		text := status.String()
		for _, problem := range problems {
			text += " (" + problem.Message + ")"
		}
		return text
	}
	var steps []string
	for _, step := range scenarioResult.Steps {
		steps = append(steps, formatStatus(step.Status, step.Problems))
	}
	return formatStatus(scenarioResult.Status, scenarioResult.Problems) + ": " + strings.Join(steps, ", ")
}

func TestTargetErrorsAbortTheScenario(t *testing.T) {
	failRequest := func() error { return errors.New("connection lost") }
	const lastStep = "\n- assert: 1 == 1"
	for _, test := range []struct {
		name            string
		backend         faultyTarget
		steps, expected string
	}{
		{"a connection error never satisfies error", faultyTarget{beforeGet: failRequest}, "- {get: {table: t, row: a}, expect: {error: lost}}" + lastStep,
			"aborted: aborted (connection lost), skipped"},
		{"a connection error is not an empty result", faultyTarget{beforeGet: failRequest}, "- {get: {table: t, row: a}, within: 1m, expect: {rows: {}}}" + lastStep,
			"aborted: aborted (connection lost), skipped"},
		{"a connection error aborts a workload", faultyTarget{beforeGet: failRequest}, "- workload: {duration: 1h, workers: 3, mix: {a: {get: {table: t, row: a}}}}" + lastStep,
			"aborted: aborted (connection lost), skipped"},
		{"an unsupported feature is reported before any step", faultyTarget{unsupported: target.Flush}, "- assert: 1 == 1\n- steps: [{flush: t}]",
			"aborted (this target does not support flush): skipped, skipped"},
		{"result.scanned needs scan metrics", faultyTarget{unsupported: target.ScanMetrics}, "- {scan: {table: t}, as: r}\n- assert: r.scanned < 5",
			"aborted (this target does not support result.scanned): skipped, skipped"},
		{"an uncalled op needs no feature", faultyTarget{unsupported: target.Flush}, "- assert: 1 == 1\nops: {o: {steps: [{flush: t}]}}",
			"passed: passed"},
		{"a guarded call does not hide the requirements of a later call", faultyTarget{unsupported: target.Flush},
			"- {if: supports('flush'), call: {op: o}}\n- assert: 1 == 1\n- call: {op: o}\nops: {o: {steps: [{flush: t}]}}",
			"aborted (this target does not support flush): skipped, skipped, skipped"},
		{"an earlier call does not require a feature for a guarded one", faultyTarget{unsupported: target.Flush},
			"- {if: 'false', call: {op: o}}\n- assert: 1 == 1\n- {if: supports('flush'), call: {op: o}}\nops: {o: {steps: [{flush: t}]}}",
			"passed: skipped, passed, skipped"},
		{"requirements follow mutual recursion", faultyTarget{unsupported: target.Flush},
			"- {if: supports('flush'), call: {op: a}}\n- assert: 1 == 1\n- call: {op: b}\nops: {a: {steps: [{call: {op: b}}, {flush: t}]}, b: {steps: [{call: {op: a}}]}}",
			"aborted (this target does not support flush): skipped, skipped, skipped"},
		{"a failed clean-up is not a pass", faultyTarget{closeErr: errors.New("the master is gone")}, "- assert: 1 == 1",
			"aborted (cleaning up: the master is gone): passed"},
	} {
		if actual := summarizeResult(runScenario(t, &test.backend, executor.Options{}, "a.yaml", test.steps)); actual != test.expected {
			t.Errorf("%s: actual %s", test.name, actual)
		}
	}
}

// The bubble's clock moves only when all goroutines sleep, so the figures are exact.
func TestStallCountsForEveryDelayedOperation(t *testing.T) {
	for _, test := range []struct {
		name, options string
		count         int64
		p50, max      time.Duration
	}{
		{"in a closed loop one operation is slow", "", 100, 0, time.Second},
		{"at a fixed rate every due operation waits", "rate: 100,", 100, 500 * time.Millisecond, time.Second},
		{"a stall in warm-up is not timed", "rate: 100, warmup: 2s,", 100, 0, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			var getCount atomic.Int64
			stallingTarget := &faultyTarget{beforeGet: func() error {
				if getCount.Add(1) == 1 {
					time.Sleep(time.Second)
				}
				return nil
			}}
			scenarioResult := runScenario(t, stallingTarget, executor.Options{}, "a.yaml", "- workload: {"+test.options+" operations: 100, mix: {a: {get: {table: t, row: a}, expect: {count: 0}}}}")
			actual := scenarioResult.Steps[0].Workloads[0].Operations[0]
			if actual.Count != test.count || actual.P50.Round(10*time.Millisecond) != test.p50 || actual.Max.Round(10*time.Millisecond) != test.max {
				t.Errorf("%s: actual %+v", test.name, actual)
			}
		})
	}
}

func TestDoneCountsOnlyTheFinishedPrefix(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slowTarget := &faultyTarget{beforeGet: func() error { time.Sleep(time.Second); return nil }}
		scenarioResult := runScenario(t, slowTarget, executor.Options{}, "a.yaml", `
- workload:
    operations: 200
    rate: 100
    workers: 2
    mix:
      a:
        steps:
          - {if: seq == 5, get: {table: t, row: a}}
          - assert: 'seq == 105 || done("a") == (seq > 5 && seq < 105 ? 5 : seq)'`)
		if actual := summarizeResult(scenarioResult); actual != "passed: passed" {
			t.Error(actual)
		}
	})
}

func TestWriteOrderIsIndependentOfClockSkew(t *testing.T) {
	const steps = `
- repeat: 1000
  steps:
    - delete: {table: t, row: r}
    - put: {table: t, row: r, cells: {f:v: '${i}'}}
    - {get: {table: t, row: r}, expect: {value: '${i}'}}`
	for _, skew := range []time.Duration{-time.Hour, time.Hour} {
		t.Run(fmt.Sprint(skew), func(t *testing.T) {
			t.Parallel()
			server, err := connect.OpenTarget(t.Context(), hbasetest.GetSharedServer(t).GetURL(), connect.Options{})
			if err != nil {
				t.Fatal(err)
			}
			actual := summarizeResult(runScenario(t, &faultyTarget{Target: server, skew: skew}, executor.Options{}, "a.yaml", steps))
			if err := server.Close(); err != nil || actual != "passed: passed" {
				t.Error(actual, err)
			}
		})
	}
}

// HBase gives each increment of a cell a timestamp 1 ms after the previous one, so these run ahead of the clock.
func TestOnlyDependentWritesWaitForCounterTimestamps(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		scenarioResult := runScenario(t, &faultyTarget{}, executor.Options{}, "a.yaml", `
- let: {began: '${millis(now())}'}
- repeat: 2
  workload: {operations: 2000, workers: 2, mix: {a: {increment: {table: t, row: n, cells: {f:n: 1}}}}}
- {repeat: 2, workers: 2, put: {table: t, row: other, cells: {f:n: 1}}}
- assert: millis(now()) - began < 1000
- {repeat: 2, workers: 2, delete: {table: t, row: n}}
- {get: {table: t, row: n}, expect: {rows: {}}}`)
		if scenarioResult.Status != result.Passed {
			t.Error(summarizeResult(scenarioResult))
		}
	})
}

func TestPolicyDisablesChecksAndHostEffects(t *testing.T) {
	directory := t.TempDir()
	scenarioResult := runScenario(t, &faultyTarget{}, executor.Options{AllowExec: true, Policy: executor.Policy{SkipChecks: true, AllowCollisions: true, IsolateHost: true}}, filepath.Join(directory, "a.yaml"), `
- load: {table: t, from: [{k: a}, {k: a}]}
- {scan: {table: t}, expect: {count: 9}}
- export: {from: [a], file: out.txt}
- exec: {command: [touch, ran]}`)
	if files, err := os.ReadDir(directory); scenarioResult.Status != result.Passed || len(files) > 0 || err != nil {
		t.Error(summarizeResult(scenarioResult), files, err)
	}
}
