package report

import (
	"strings"
	"time"

	"github.com/hbrun/hbrun/internal/result"
)

func newPosition(file string, line, column int) result.Position {
	return result.Position{File: file, Line: line, Column: column}
}

// newSampleRun uses every field of the result tree.
func newSampleRun() *result.Run {
	run := newVersion1Run()
	run.Warnings = []result.Problem{{
		Message: "suite/old.yaml never runs: it has no steps, and no scenario includes it", Position: result.Position{File: "suite/old.yaml"},
		Hint: "add steps",
	}}
	run.Scenarios[0].Steps[1].RowsCompared = 1
	run.Scenarios[2].Steps[0].RowsCompared = 11920
	workload := run.Scenarios[1]
	workload.Updates = []result.Update{
		{Position: newPosition(workload.File, 30, 7), Key: "count", Old: "9", New: "10"},
		{Position: newPosition(workload.File, 34, 7), Key: "keys", New: `["a", "b"]`},
	}
	workload.Steps[0].Warnings[0].Message = "the result depends on when HBase flushes"
	workload.Steps[0].SkippedChecks = []result.Problem{{
		Status: result.Skipped, Message: "latency on the embedded engine is not representative of HBase",
		Position: newPosition(workload.File, 20, 13), Source: "      that: result.p99 < 20ms", Hint: "run with --target",
	}}
	workload.Steps = append(workload.Steps, newStagedStep())
	return run
}

func newStagedStep() *result.Step {
	newStage := func(start time.Duration, rate int64) *result.Workload {
		return &result.Workload{
			Workers: 4, Rate: float64(rate), PlannedDuration: time.Second, Start: start, Duration: time.Second, Throughput: float64(rate),
			Operations: []result.Operation{newOperation("read", rate, time.Millisecond)},
		}
	}
	workload := &result.Workload{
		Name: "ramp", Workers: 4, PlannedDuration: 2 * time.Second, Duration: 2 * time.Second, Throughput: 200, TransientErrors: 1,
		Operations: []result.Operation{newOperation("read", 400, time.Millisecond)}, Stages: []*result.Workload{newStage(0, 100), newStage(time.Second, 300)},
		Events:  []result.Event{{Name: "split t", Start: time.Second, Duration: 400 * time.Millisecond}, {Name: "flush t", Start: 1800 * time.Millisecond, Duration: time.Millisecond, Failed: true}},
		History: &result.History{Rows: 10, Operations: 400, UnknownWrites: 1},
	}
	for i, count := range []int64{50, 50, 0, 300} {
		latency := time.Duration(count) * 10 * time.Microsecond
		workload.Intervals = append(workload.Intervals, result.Interval{
			Start: time.Duration(i) * time.Second / 2, Duration: time.Second / 2, Count: count, Mean: latency, P50: latency, P95: 2 * latency, P99: 4 * latency, Max: 9 * latency,
		})
	}
	workload.Operations[0].Intervals = workload.Intervals
	return &result.Step{
		Name: "ramp", Action: "workload", Duration: 2 * time.Second, Calls: 400, RowsExamined: result.UnknownCount, HasRetried: true,
		Workloads: []*result.Workload{workload}, Events: []result.Event{{Name: "move t", Start: time.Second, Duration: time.Second}},
	}
}

// newVersion1Run is the input of testdata/version1.json, so it must not change.
func newVersion1Run() *result.Run {
	return &result.Run{
		Target: "embedded", Started: time.Date(2024, 5, 6, 7, 8, 9, 0, time.UTC), Duration: 7432 * time.Millisecond,
		Scenarios: []*result.Scenario{newPassedScenario(), newWorkloadScenario(), newFailedScenario(), newInvalidScenario(), newAbortedScenario()},
	}
}

func newPassedScenario() *result.Scenario {
	return &result.Scenario{
		Name: "mblog", File: "suite/mblog.yaml", Seed: 1, Duration: 12340 * time.Microsecond, Command: "hbrun run suite/mblog.yaml",
		Steps: []*result.Step{
			{Name: "load posts", Action: "load", Position: newPosition("suite/mblog.yaml", 20, 5), Rows: 1200, Duration: 9 * time.Millisecond},
			{Name: "get posts", Action: "get", Position: newPosition("suite/mblog.yaml", 21, 5), Rows: 1, Checks: 1, Duration: 85 * time.Microsecond},
		},
	}
}

func newOperation(name string, count int64, median time.Duration) result.Operation {
	op := result.Operation{
		Name: name, Count: count, Mean: median * 6 / 5, P50: median, P95: median * 2, P99: median * 4, P999: median * 11, Max: median * 40,
	}
	op.Distribution = []result.Percentile{
		{Percent: 0, Latency: median / 3}, {Percent: 50, Latency: op.P50}, {Percent: 95, Latency: op.P95},
		{Percent: 99, Latency: op.P99}, {Percent: 99.9, Latency: op.P999}, {Percent: 100, Latency: op.Max},
	}
	return op
}

func newWorkloadScenario() *result.Scenario {
	const file = "suite/ycsb.yaml"
	return &result.Scenario{
		Name: "ycsb", File: file, Seed: 1, Duration: 7200 * time.Millisecond, Kept: []string{"hbrun_k3x9:usertable"}, Updated: 2,
		Steps: []*result.Step{{
			Name: "read mostly", Action: "workload", Position: newPosition(file, 14, 5), Checks: 190000, Rows: 200000, Duration: 7100 * time.Millisecond,
			Workloads: []*result.Workload{{
				Workers: 16, Rate: 30000, Duration: 7100 * time.Millisecond, Throughput: 28169.01,
				Operations: []result.Operation{
					newOperation("read", 190000, 412*time.Microsecond), newOperation("update", 10000, 930*time.Microsecond), {Name: "scan"},
				},
			}},
			Warnings: []result.Problem{{
				Message: "the answer depends on when HBase flushes", Position: newPosition(file, 17, 9), Source: "        get: {table: usertable, row: a, versions: 5}",
				Hint: "add a flush step before the read",
			}},
		}},
	}
}

func newSampleDiff() *result.Diff {
	page := strings.Repeat("<p>lorem ipsum</p>", 40)
	return &result.Diff{
		Unit: "row", Expected: 1204, Actual: 1192, Counts: [...]int64{13, 1, 1, 1},
		Differences: []result.Difference{
			{
				Kind: result.Missing, Key: `15812345678_\x7F\xFF\xFE\x96`, ExpectedAt: 3, MoreCells: 2,
				Cells:   []result.CellDifference{{Column: "cf:date", Expected: new("20190331235959")}, {Column: "cf:n", Expected: new("")}},
				Records: []string{`{phone: "15812345678", at: 2019-03-31T23:59:59Z}`},
			},
			{Kind: result.Extra, Key: "15812345679_0", ActualAt: 1192, Cells: []result.CellDifference{{Column: "cf:date", Actual: new("20190228235959")}}},
			{Kind: result.Changed, Key: "15812345678_1", ExpectedAt: 5, ActualAt: 4, Cells: []result.CellDifference{
				{Column: "cf:count", Expected: new(`\x00\x00\x00\x07`), Actual: new(`\x00\x00\x00\x08`)},
				{Column: "cf:dnum", Expected: new("17700000000")},
				{Column: "cf:name", Expected: new("Ann"), Actual: new("Ann ")},
				{Column: "cf:page", Expected: new(page + "old" + page), Actual: new(page + "new" + page)},
			}},
			{Kind: result.Misplaced, Key: "15812345678_10", ExpectedAt: 11, ActualAt: 5},
		},
	}
}

func newFailedScenario() *result.Scenario {
	const file = "suite/calllog.yaml"
	return &result.Scenario{
		Name: "calllog", File: file, Seed: 2019, Status: result.Failed, Duration: 38 * time.Millisecond,
		Command: "hbrun run suite/calllog.yaml --seed 2019",
		Steps: []*result.Step{
			{
				Name: "March, newest first", Action: "call", Position: newPosition(file, 31, 5), Status: result.Failed,
				Checks: 10, Rows: 11920, Duration: 21 * time.Millisecond, MoreProblems: 9,
				Problems: []result.Problem{{
					Status: result.Failed, Message: "the rows differ from the records", Position: newPosition("suite/ops.yaml", 9, 7), Source: "      records:",
					Trail: []result.Frame{
						{Step: "March, newest first", Position: newPosition(file, 31, 5), Bindings: []result.Named{{Name: "u", Value: `{phone: "15812345678"}`}}},
						{Step: "scan calllog", Position: newPosition("suite/ops.yaml", 4, 9), Bindings: []result.Named{{Name: "month", Value: "3"}}},
					},
					Diff: newSampleDiff(),
				}},
			},
			{
				Name: "scan calllog", Action: "scan", Position: newPosition(file, 99, 5), Status: result.Failed, Checks: 1, Rows: 9, Duration: time.Millisecond,
				Problems: []result.Problem{{
					Status: result.Failed, Message: "the count differs", Position: newPosition(file, 100, 14), Source: "    expect: {count: 10}",
					Values: []result.Named{{Name: "expected", Value: "10"}, {Name: "actual", Value: "9"}},
				}},
			},
			{Name: "scan calllog", Action: "scan", Position: newPosition(file, 101, 5), Status: result.Skipped},
		},
	}
}

func newInvalidScenario() *result.Scenario {
	const file = "suite/typo.yaml"
	return &result.Scenario{
		File: file, Status: result.Invalid, Command: "hbrun run suite/typo.yaml",
		Problems: []result.Problem{{
			Status: result.Invalid, Message: `scan has no option "prefx"`, Position: newPosition(file, 7, 22),
			Source: "  - scan: {table: t, prefx: a}", Hint: `did you mean "prefix"?`,
		}},
	}
}

func newAbortedScenario() *result.Scenario {
	return &result.Scenario{
		Name: "job", File: "suite/job.yaml", Seed: 1, Status: result.Aborted, Command: "hbrun run suite/job.yaml",
		Problems: []result.Problem{{Status: result.Aborted, Message: "the embedded engine does not support exec"}},
		Steps:    []*result.Step{{Name: "exec python3", Action: "exec", Position: newPosition("suite/job.yaml", 8, 5), Status: result.Skipped}},
	}
}

// newRunWithText puts text in every field that can contain user input.
func newRunWithText(text string) *result.Run {
	position := newPosition(text, 1, 2)
	named := []result.Named{{Name: text, Value: text}, {Name: "expected", Value: text}, {Name: "actual", Value: text + text}}
	cells := []result.CellDifference{{Column: text, Expected: &text, Actual: new(text + text)}}
	problems := []result.Problem{{
		Status: result.Failed, Message: text, Position: position, Source: text, Hint: text, Values: named,
		Trail: []result.Frame{{Step: text, Position: position, Bindings: named}},
		Diff: &result.Diff{Unit: "row", Counts: [...]int64{1, 0, 1, 0}, Differences: []result.Difference{
			{Kind: result.Missing, Key: text, Cells: cells, Records: []string{text}}, {Kind: result.Changed, Key: text, Cells: cells},
		}},
	}}
	workload := newStagedStep().Workloads[0]
	workload.Name, workload.Operations[0].Name, workload.Stages[0].Operations[0].Name, workload.Events[0].Name = text, text, text, text
	scenario := &result.Scenario{
		Name: text, File: text, Status: result.Failed, Problems: problems, Kept: []string{text}, Updated: 1, Command: text,
		Updates: []result.Update{{Position: position, Key: "value", Old: text, New: text}},
		Steps: []*result.Step{{
			Name: text, Position: position, Status: result.Failed, Problems: problems, Warnings: problems, SkippedChecks: problems,
			Workloads: []*result.Workload{workload}, Events: workload.Events,
		}},
	}
	return &result.Run{Target: text, ServerAddress: text + "/", ServerVersion: text, Scenarios: []*result.Scenario{scenario, scenario}, Warnings: problems}
}
