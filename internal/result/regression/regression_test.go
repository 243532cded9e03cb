package regression_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/hbrun/hbrun/internal/report"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/result/regression"
	"github.com/hbrun/hbrun/runner"
)

// assertComparison expects phrase in the text of the comparison, or in its error if status is Invalid.
func assertComparison(t *testing.T, baseline, current *result.Run, status result.Status, phrase string) {
	t.Helper()
	var text strings.Builder
	actualStatus := result.Invalid
	comparison, err := regression.CompareRuns(baseline, current, regression.Options{Tolerance: regression.DefaultTolerance})
	if err != nil {
		text.WriteString(err.Error())
	} else {
		actualStatus = comparison.Status
		report.NewTextWriter(&text, report.TextOptions{}).WriteComparison(comparison)
	}
	if actualStatus != status || !strings.Contains(strings.Join(strings.Fields(text.String()), " "), phrase) {
		t.Errorf("expected %s with %q, actual %s:\n%s", status, phrase, actualStatus, &text)
	}
}

func TestReleasedReportIsABaseline(t *testing.T) {
	baseline := readReport(t, "testdata/version1-embedded.json")
	for _, test := range []struct {
		name, value string
		status      result.Status
		phrase      string
	}{
		{"page", "10", result.Passed, "3 measurements compared"},
		{"page", "11", result.Failed, "rows REGRESSED 20 22"},
		{"orders", "300", result.Invalid, "the number of written rows is 200 in the baseline and 300"},
		{"operations", "2900", result.Invalid, "operations is 3000 in the baseline and 2900"},
	} {
		current, err := runner.Run(t.Context(), runner.Options{Vars: map[string]string{test.name: test.value}}, "testdata/orders.yaml")
		if err != nil {
			t.Fatal(err)
		}
		assertComparison(t, baseline, current, test.status, test.phrase)
	}
}

func TestReleasedReportGatesLatency(t *testing.T) {
	const path = "testdata/version1-local.json"
	baseline, current := readReport(t, path), readReport(t, path)
	assertComparison(t, baseline, current, result.Passed, "read p50 ok")
	slowDown(current.Scenarios[0].Steps[2].Workloads[0], 1.3)
	assertComparison(t, baseline, current, result.Failed, "read p50 REGRESSED")
}

// newWorkload returns one second at 1,000 operations per second, whose p50 alternates around 1 ms by the fraction noise.
func newWorkload(noise float64) *result.Workload {
	workload := &result.Workload{Workers: 1, PlannedDuration: time.Second, Duration: time.Second, Throughput: 1000}
	for i := range 100 {
		latency := time.Duration(float64(time.Millisecond) * (1 + noise*float64(i/10%2*2-1)))
		workload.Intervals = append(workload.Intervals, result.Interval{
			Start: time.Duration(i) * 10 * time.Millisecond, Duration: 10 * time.Millisecond, Count: 10, P50: latency, P95: 2 * latency, P99: 3 * latency,
		})
	}
	workload.Operations = []result.Operation{{
		Name: "read", Count: 1000, Runs: 1000, P50: time.Millisecond, P95: 2 * time.Millisecond, P99: 3 * time.Millisecond, Intervals: workload.Intervals,
	}}
	return workload
}

// slowDown multiplies the latencies of the first entry by factor.
func slowDown(workload *result.Workload, factor float64) {
	slowDownEntry(&workload.Operations[0], factor)
}

func slowDownEntry(operation *result.Operation, factor float64) {
	latencies := []*time.Duration{&operation.P50, &operation.P95, &operation.P99}
	for i := range operation.Intervals {
		latencies = append(latencies, &operation.Intervals[i].P50, &operation.Intervals[i].P95, &operation.Intervals[i].P99)
	}
	for _, latency := range latencies {
		*latency = time.Duration(float64(*latency) * factor)
	}
}

func TestChangesGetTheirVerdict(t *testing.T) {
	newRun := func() *result.Run {
		return &result.Run{Target: "local", Scenarios: []*result.Scenario{{Name: "s", Steps: []*result.Step{
			{Name: "get", Calls: 1, RowsExamined: 1, Rows: 1},
			{Name: "get", Calls: 5, RowsExamined: 5, Rows: 5},
			{Name: "mix", Calls: 1000, Workloads: []*result.Workload{newWorkload(0)}},
			{Name: "verify", Calls: 1, RowsExamined: 1000, Rows: 1000},
		}}}}
	}
	type runs struct {
		old, latest *result.Run
		steps       []*result.Step
		workload    *result.Workload
	}
	for i, test := range []struct {
		change func(runs)
		status result.Status
		phrase string
	}{
		{func(r runs) { r.steps[1].Calls++ }, result.Failed, "get calls REGRESSED 5 6"},
		{func(r runs) { r.steps[1].Calls, r.steps[1].HasRetried = 9, true }, result.Passed, "within retried"},
		{func(r runs) { r.steps[0].RowsLoaded = 1 }, result.Invalid, "the number of loaded rows is 0"},
		{func(r runs) { r.steps[0].Name = "renamed" }, result.Passed, "make the names unique"},
		{func(r runs) { r.steps[3].Status = result.Skipped }, result.Passed, "its status is passed in the baseline and skipped"},
		{func(r runs) { r.latest.Target = "local?version=3" }, result.Passed, "0 regressed"},
		{func(r runs) { r.latest.Partitions = 2 }, result.Invalid, "the number of partitions is 1"},
		{func(r runs) { r.latest.Scenarios[0].Command = "hbrun run s.yaml --shadow" }, result.Invalid, "--shadow is false"},
		{func(r runs) { r.workload.Workers = 2 }, result.Invalid, "workers is 1"},
		{func(r runs) { r.workload.Rate = 2 }, result.Invalid, "rate is 0"},
		{func(r runs) { r.workload.PlannedDuration *= 2 }, result.Invalid, "duration is 1s"},
		{func(r runs) { slowDown(r.workload, 1.05) }, result.Passed, "p50 ok"},
		{func(r runs) { slowDown(r.workload, 1.3) }, result.Failed, "p50 REGRESSED"},
		{func(r runs) { slowDown(r.workload, 0.7) }, result.Passed, "p50 improved"},
		{func(r runs) { r.workload.Operations[0].P95 *= 3 }, result.Failed, "p95 REGRESSED"},
		{func(r runs) { r.workload.Throughput = 600 }, result.Failed, "throughput REGRESSED"},
		{func(r runs) { *r.workload = *newWorkload(0.6); slowDown(r.workload, 1.2) }, result.Passed, "p50 within noise"},
		{func(r runs) {
			*r.workload = *newWorkload(0.6)
			old := r.old.Scenarios[0].Steps[2].Workloads[0]
			old.Operations = append(old.Operations, result.Operation{Name: "write", Count: 100, P50: 10})
			r.workload.Operations = append(r.workload.Operations, result.Operation{Name: "write", Count: 100, P50: 8})
			slowDown(r.workload, 1.2)
		}, result.Failed, "read p50 REGRESSED"},
		{func(r runs) { slowDown(r.workload, 2); r.old.Target, r.latest.Target = "embedded", "embedded" }, result.Passed, "latency and throughput were not compared"},
		{func(r runs) {
			r.workload.Operations[0].Runs, r.steps[2].Calls, r.steps[3].Rows, r.steps[3].RowsExamined = 2000, 2010, 2000, 2000
		}, result.Passed, `step "verify" was not compared: its rows depend`},
		{func(r runs) { r.workload.Operations[0].Runs, r.steps[2].Calls = 2000, 4000 }, result.Failed, "calls per operation REGRESSED 1 2"},
		{func(r runs) {
			r.old.Scenarios[0].Steps[2].Workloads[0].Stages = []*result.Workload{newWorkload(0), newWorkload(0)}
			r.workload.Stages = []*result.Workload{newWorkload(0), newWorkload(0)}
			slowDown(r.workload.Stages[1], 2)
		}, result.Failed, "stage 2, read p50 REGRESSED"},
	} {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			baseline, current := newRun(), newRun()
			steps := current.Scenarios[0].Steps
			test.change(runs{baseline, current, steps, steps[2].Workloads[0]})
			assertComparison(t, baseline, current, test.status, test.phrase)
		})
	}
}
