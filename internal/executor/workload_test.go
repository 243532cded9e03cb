package executor_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hbrun/hbrun/internal/executor"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/spec"
)

// newSlowTarget returns a target on which each get takes delay.
func newSlowTarget(delay time.Duration) *faultyTarget {
	return &faultyTarget{beforeGet: func() error {
		time.Sleep(delay)
		return nil
	}}
}

func TestMissedRateFailsUnlessThroughputIsRead(t *testing.T) {
	const mix = "mix: {a: {get: {table: t, row: a}, expect: {count: 0}}}"
	for _, test := range []struct {
		name, steps string
		delay       time.Duration
		expected    result.Status
	}{
		{"4% below the rate", "- workload: {rate: 100, operations: 1000, " + mix + "}", 10400 * time.Microsecond, result.Passed},
		{"6% below the rate", "- workload: {rate: 100, operations: 1000, " + mix + "}", 10650 * time.Microsecond, result.Failed},
		{"6% below the rate for a duration", "- workload: {rate: 100, duration: 10s, " + mix + "}", 10650 * time.Microsecond, result.Failed},
		{"enough workers for slow operations", "- workload: {rate: 100, operations: 100, workers: 100, " + mix + "}", time.Second, result.Passed},
		{"a short delay in a short workload", "- workload: {rate: 100, operations: 10, " + mix + "}", 13 * time.Millisecond, result.Passed},
		{"a short workload far below its rate", "- workload: {rate: 100000, operations: 10, " + mix + "}", time.Millisecond, result.Failed},
		{"abandoned in the warm-up", "- workload: {rate: 100, warmup: 1s, duration: 1s, " + mix + "}", time.Second, result.Failed},
		{"expect reads the throughput", "- {workload: {rate: 100, operations: 100, " + mix + "}, expect: {that: result.throughput > 40}}", 20 * time.Millisecond, result.Passed},
		{"a later assert reads it", "- {workload: {rate: 100, operations: 100, " + mix + "}, as: m}\n- assert: m.throughput > 40", 20 * time.Millisecond, result.Passed},
		{"expect reads another member", "- {workload: {rate: 100, operations: 100, " + mix + "}, expect: {that: result.ops.a.count == 100}}", 20 * time.Millisecond, result.Failed},
	} {
		synctest.Test(t, func(t *testing.T) {
			executed := runScenario(t, newSlowTarget(test.delay), executor.Options{}, "a.yaml", test.steps)
			if summary := summarizeResult(executed); executed.Status != test.expected || (test.expected == result.Failed) != strings.Contains(summary, "below its rate") {
				t.Errorf("%s: actual %s, expected %s", test.name, summary, test.expected)
			}
		})
	}
}

func TestLatencyThresholdNeedsTheLatencyFeature(t *testing.T) {
	const workload = "- workload: {operations: 3, mix: {a: {get: {table: t, row: a}}}}\n  as: m\n"
	for _, test := range []struct {
		steps string
		// withoutFeature is the status if the threshold is skipped. With the feature, it always fails.
		withoutFeature result.Status
	}{
		{`  expect: {that: 'result.ops.a.p99 < duration("1ms")'}`, result.Invalid},
		{`  expect: {that: 'all(values(result.ops), #["max"] < duration("1ms"))'}`, result.Invalid},
		{`  expect: {that: 'result.ops.a.count == 3 && result.ops.a.mean < duration("1ms")'}`, result.Passed},
		{`  expect: {that: 'result.ops.a.p50 < duration("1ms") && result.ops.a.count == 4'}`, result.Failed},
		{`- assert: m.ops.a.p95 < duration("1ms")`, result.Invalid},
		{"- let: {slowest: '${m.ops.a.p999}'}\n- assert: slowest < duration('1ms')", result.Invalid},
		{"- call: {op: o, with: {a: '${m.ops.a}'}}\nops: {o: {args: [a], steps: [{assert: a.p99 < duration('1ms')}]}}", result.Invalid},
	} {
		synctest.Test(t, func(t *testing.T) {
			backend := newSlowTarget(time.Second)
			if executed := runScenario(t, backend, executor.Options{}, "a.yaml", workload+test.steps); executed.Status != result.Failed {
				t.Errorf("%s: with the feature, actual %s", test.steps, summarizeResult(executed))
			}
			backend.unsupported = target.Latency
			executed := runScenario(t, backend, executor.Options{}, "a.yaml", workload+test.steps)
			if skipped := executed.Steps[len(executed.Steps)-1].SkippedChecks; executed.Status != test.withoutFeature || len(skipped) != 1 {
				t.Errorf("%s: without the feature, actual %s with %d skipped checks", test.steps, summarizeResult(executed), len(skipped))
			}
		})
	}
}

func TestOnlyReachableWorkloadNeedsExclusiveTarget(t *testing.T) {
	const ops = "\nops: {o: {steps: [{workload: {operations: 1, mix: {a: {assert: seq == 0}}}}]}}"
	for steps, expected := range map[string]bool{
		"[{assert: 1 < 2}]":                             false,
		"[{assert: 1 < 2}, {if: 1 > 2, call: {op: o}}]": false,
		"[{if: 1 > 2, call: {op: o}}, {call: {op: o}}]": true,
	} {
		scenario, err := spec.ParseScenario("a.yaml", []byte("steps: "+steps+ops))
		plan, problems := executor.NewFile("a.yaml", scenario, err).CompilePlan(t.Context(), executor.Options{})
		if len(problems) > 0 || plan.NeedsExclusiveTarget() != expected {
			t.Errorf("%s: expected %t; problems: %+v", steps, expected, problems)
		}
	}
}
