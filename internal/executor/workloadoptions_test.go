package executor_test

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hbrun/hbrun/internal/executor"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/rpc"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/embedded"
)

const readMix = "mix: {a: {get: {table: t, row: a}, expect: {count: 0}}}"

func TestStagesHaveTheirOwnResults(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		executed := runScenario(t, newSlowTarget(4*time.Millisecond), executor.Options{}, "a.yaml",
			"- workload: {warmup: 1s, stages: [{rate: 100, duration: 2s}, {duration: 1s}, {rate: 500, duration: 1s}], "+readMix+"}")
		var actual []string
		for _, stage := range executed.Steps[0].Workloads[0].Stages {
			actual = append(actual, fmt.Sprintf("%s %d %.0f", stage.Start, stage.Operations[0].Count, stage.Throughput))
		}
		if expected := []string{"0s 200 100", "2s 250 250", "3s 500 250"}; !reflect.DeepEqual(actual, expected) {
			t.Errorf("expected %q, actual %q", expected, actual)
		}
		if summary := summarizeResult(executed); !strings.HasPrefix(summary, "failed: failed (stage 3 started 250") || strings.Count(summary, "stage") != 1 {
			t.Error(summary)
		}
		if total := executed.Steps[0].Workloads[0].Operations[0]; total.Count != 950 || total.Runs != 1050 {
			t.Errorf("actual total %d of %d runs", total.Count, total.Runs)
		}
	})
}

func TestIntervalsShowWhenLatencyChanged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slowAt := time.Now().Add(30 * time.Minute)
		backend := &faultyTarget{beforeGet: func() error {
			if time.Now().After(slowAt) {
				time.Sleep(400 * time.Millisecond)
			}
			time.Sleep(100 * time.Millisecond)
			return nil
		}}
		measured := runScenario(t, backend, executor.Options{}, "a.yaml", "- workload: {duration: 1h, rate: 1, "+readMix+"}").Steps[0].Workloads[0]
		count, end := int64(0), time.Duration(0)
		for _, interval := range measured.Intervals {
			expected := 100 * time.Millisecond
			if interval.Start > 30*time.Minute {
				expected *= 5
			}
			isMixed := interval.Start < 30*time.Minute && interval.Start+interval.Duration > 30*time.Minute
			if interval.Start != end || !isMixed && ((interval.P50-expected).Abs() > expected/100 || interval.Mean != expected) {
				t.Errorf("expected %s from %s, actual %+v", expected, end, interval)
			}
			count, end = count+interval.Count, end+interval.Duration
		}
		if length := len(measured.Intervals); count != 3600 || end != time.Hour || length < 64 || length > 128 {
			t.Errorf("actual %d operations in %d intervals until %s", count, length, end)
		}
	})
}

func TestEventsRunAtTheirTimes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		executed := runScenario(t, &faultyTarget{}, executor.Options{}, "a.yaml", `
- let: {pause: 25s}
- workload: {warmup: 5s, duration: 1m, rate: 1, `+readMix+`}
  during:
    - {at: 30s, flush: t}
    - {every: 10s, sleep: '${pause}'}
    - {at: 1s, every: 50s, name: wrong, assert: 1 == 2}
    - {at: 1s, if: 1 == 2, compact: t}`)
		expected := []result.Event{
			{Name: "wrong", Start: time.Second, Failed: true},
			{Name: "sleep 25s", Start: 10 * time.Second, Duration: 25 * time.Second},
			{Name: "flush t", Start: 30 * time.Second},
			{Name: "sleep 25s", Start: 40 * time.Second, Duration: 25 * time.Second},
			{Name: "wrong", Start: 51 * time.Second, Failed: true},
		}
		if actual := executed.Steps[1].Workloads[0].Events; executed.Status != result.Failed || !reflect.DeepEqual(actual, expected) {
			t.Errorf("%s; actual events %+v", summarizeResult(executed), actual)
		}
	})
}

func TestEventsRunBesideAProgram(t *testing.T) {
	const waitForFile = `- exec: {command: [sh, -c, 'until test -f ${run.dir}/ran; do sleep 0.01; done']}` + "\n  expect: {value: ''}\n"
	for during, expected := range map[string]string{
		"{at: 10ms, export: {from: [a], file: '${run.dir}/ran'}}":                   "passed",
		"{at: 0s, export: {from: [a], file: '${run.dir}/ran'}}, {at: 1h, flush: t}": "invalid: invalid (this step of during never runs",
		"{at: 10ms, exec: {command: ['false']}}":                                    "failed: failed (false failed",
	} {
		executed := runScenario(t, &faultyTarget{Target: embedded.NewTarget(embedded.Options{EnableServer: true})}, executor.Options{AllowExec: true}, "a.yaml", waitForFile+"  during: ["+during+"]")
		if actual := summarizeResult(executed); !strings.HasPrefix(actual, expected) || len(executed.Steps[0].Events) != 1 {
			t.Errorf("%s: actual %s, with events %+v", during, actual, executed.Steps[0].Events)
		}
	}
}

func TestMaxErrorsCountsOnlyTransientErrors(t *testing.T) {
	lost := &rpc.ConnectionError{Peer: "the region server", Address: "127.0.0.1:1", Problem: "closed the connection"}
	for _, test := range []struct {
		name, options string
		err           error
		expected      string
	}{
		{"within the budget", "max_errors: 3, operations: 30", lost, "passed"},
		{"a busy region", "max_errors: 3, operations: 30", &protocol.Exception{Class: "org.apache.hadoop.hbase.RegionTooBusyException"}, "passed"},
		{"an unknown outcome", "max_errors: 3, operations: 30", fmt.Errorf("%w", target.ErrUnknownOutcome), "passed"},
		{"above the budget", "max_errors: 2, operations: 30", lost, "aborted: aborted (the workload had more transient errors than its max_errors of 2; the last one: the region server"},
		{"without a budget", "operations: 30", lost, "aborted: aborted (the region server"},
		{"no operation succeeded", "max_errors: 3, operations: 1", lost, `aborted: aborted (every execution of "a" had a transient error`},
		{"a missing table", "max_errors: 3, operations: 30", &protocol.Exception{Class: "org.apache.hadoop.hbase.TableNotFoundException"}, "aborted"},
		{"a malformed response", "max_errors: 3, operations: 30", errors.New("truncated cell block"), "aborted: aborted (truncated cell block"},
	} {
		var getCount atomic.Int64
		backend := &faultyTarget{beforeGet: func() error {
			if getCount.Add(1)%10 == 1 {
				return test.err
			}
			return nil
		}}
		executed := runScenario(t, backend, executor.Options{}, "a.yaml", "- workload: {"+test.options+`, mix: {a: {get: {table: t, row: a}, expect: {that: 'done("a") == 0'}}}}`)
		if actual := summarizeResult(executed); !strings.HasPrefix(actual, test.expected) {
			t.Errorf("%s: actual %s", test.name, actual)
		} else if step := executed.Steps[0]; test.expected == "passed" && (step.Workloads[0].TransientErrors != 3 || step.Workloads[0].Operations[0].Errors != 3 || len(step.Warnings) != 1) {
			t.Errorf("%s: actual %+v with warnings %+v", test.name, step.Workloads[0], step.Warnings)
		}
	}
}

func TestNamesInResultsHaveTheirPlaceholdersFilledIn(t *testing.T) {
	executed := runScenario(t, &faultyTarget{}, executor.Options{}, "a.yaml", `
- {get: {table: t, row: a}, as: r}
- {name: 'after ${r.count} rows', assert: r.count == 0}
- {flush: '${"t"}'}
- {repeat: 50, workers: 4, name: 'row ${i}', get: {table: t, row: a}}
- for: {size: [2, 3]}
  name: 'size ${size}'
  workload: {operations: '${size}', mix: [{name: 'read ${size}', get: {table: t, row: a}}]}`)
	var actual []string
	for _, step := range executed.Steps {
		actual = append(actual, step.Name)
		for _, measured := range step.Workloads {
			actual = append(actual, measured.Name+"/"+measured.Operations[0].Name)
		}
	}
	if expected := []string{"get t", "after 0 rows", "flush t", "row 0 ... row 49", "size 2 ... size 3", "size 2/read 2", "size 3/read 3"}; !reflect.DeepEqual(actual, expected) {
		t.Errorf("expected %q, actual %q", expected, actual)
	}
}
