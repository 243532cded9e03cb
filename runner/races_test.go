package runner_test

import (
	"fmt"
	"path/filepath"
	"reflect"
	"runtime"
	"testing"
	"time"

	"github.com/hbrun/hbrun/runner"
)

func TestRacesFailForEverySeed(t *testing.T) {
	const seedCount = 200
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, path := range mustSucceed(filepath.Glob("testdata/races/*.yaml"))(t) {
		for seed := range int64(seedCount) {
			var problems [2][]runner.Problem
			for i := range problems {
				runtime.GOMAXPROCS(i + 1)
				scenario := runFile(t, runner.Options{Seed: &seed, Timeout: testTimeout}, path)
				problems[i] = listProblems(scenario)
				if scenario.Status != runner.Failed {
					t.Fatalf("%s, seed %d: expected a failure, actual %s", path, seed, formatResult(scenario))
				}
			}
			if !reflect.DeepEqual(problems[0], problems[1]) {
				t.Fatalf("%s, seed %d: the problems differ between two runs:\n%+v\n%+v", path, seed, problems[0], problems[1])
			}
		}
	}
}

// A delete hides a put of the same millisecond, so this lock would admit two workers if the order of
// their timestamps were left to chance.
func TestCorrectProgramsPassForEverySeed(t *testing.T) {
	const source = `
tables: {t: {families: [d]}}
ops:
  lock:
    steps:
      - {get: {table: t, row: lock}, within: 1h, expect: {count: 0}}
      - {put: {table: t, row: lock, cells: {d:v: 1}, check: {column: d:v, absent: true}}, as: acquired}
      - {if: '!acquired.value', call: {op: lock}}
steps:
  - {repeat: 20, workers: 8, increment: {table: t, row: counter, cells: {d:n: 1}}}
  - {get: {table: t, row: counter}, expect: {value: '${i64(20)}'}}
  - repeat: 20
    workers: 8
    steps:
      - call: {op: lock}
      - {get: {table: t, row: a}, as: r}
      - put: {table: t, row: a, cells: {d:n: '${int(r.value ?? 0) + 1}'}}
      - delete: {table: t, row: lock}
  - {get: {table: t, row: a}, expect: {value: 20}}`
	for seed := range int64(200) {
		assertResult(t, runSource(t, runner.Options{Seed: &seed}, source), runner.Passed, "")
	}
}

func TestSeedSelectsTheInterleaving(t *testing.T) {
	const source = `
tables: {t: {families: [d]}}
steps:
  - {repeat: 8, workers: 8, append: {table: t, row: a, cells: {d:order: '${i}'}}}
  - {get: {table: t, row: a}, expect: {value: unknown}}`
	orders := map[string]bool{}
	for seed := range int64(20) {
		orders[fmt.Sprint(listProblems(runSource(t, runner.Options{Seed: &seed}, source))[0].Values)] = true
	}
	if len(orders) < 15 {
		t.Errorf("20 seeds gave only %d orders: %v", len(orders), orders)
	}
}

func TestInterleavedWorkersNeverDeadlock(t *testing.T) {
	const (
		write       = "{put: {table: t, row: a, cells: {d:v: 1}}}"
		waitForRow  = "{get: {table: t, row: a}, within: 1h, expect: {count: 1}}"
		endlessLoop = "{repeat: '${MaxInt64}', put: {table: t, row: b, cells: {d:v: 1}}}"
		rejected    = "{put: {table: t, row: '${role == 9 ? \"a\" : \"\"}', cells: {d:v: 1}}}"
		timeout     = "exceeded its timeout"
	)
	for _, test := range []struct {
		name, first, second string
		status              runner.Status
		phrases             string
	}{
		{"within waits for a sleep", waitForRow, "{sleep: 30m}, " + write, runner.Passed, ""},
		{"within ends before a longer sleep", waitForRow, "{sleep: 2h}, " + write, runner.Failed, "still, after 1h"},
		{"within waits for a program", waitForRow, "{exec: {command: [sleep, '0.05']}}, " + write, runner.Passed, ""},
		{"a program waits for a worker", "{exec: {command: [sh, -c, 'until test -f ${run.dir}/done; do sleep 0.01; done']}}", write + ", {sleep: 1ms}, {export: {from: [a], file: '${run.dir}/done'}}", runner.Passed, ""},
		{"within waits for a load in nested workers", waitForRow, "{repeat: 3, workers: 3, load: {table: t, from: [{k: a}]}}", runner.Passed, ""},
		{"within waits for a workload with a rate", waitForRow, "{workload: {operations: 3, workers: 2, rate: 500, mix: {a: " + write + "}}, expect: {that: result.throughput > 0}}", runner.Passed, ""},
		{"within waits for an event", waitForRow, "{workload: {operations: 1, mix: {a: " + waitForRow + "}}, during: [{at: 1ms, steps: [" + write + "]}]}", runner.Passed, ""},
		{"sleeps in a background program's time", "{exec: {command: [sleep, '60'], background: true}}, {sleep: 5ms}, " + write, waitForRow, runner.Passed, ""},
		{"an error ends a loop", endlessLoop, rejected, runner.Failed, "Row length is 0"},
		{"an error ends a program and a sleep", "{repeat: 2, workers: 2, steps: [{if: i == 0, exec: {command: [sleep, '3600']}}, {sleep: 1h}]}", rejected, runner.Failed, "Row length is 0"},
		{"an error in nested workers ends their sleeps", endlessLoop, "{repeat: 2, workers: 2, steps: [{if: i == 0, sleep: 1000h}, " + rejected + "]}", runner.Failed, "Row length is 0"},
		{"a timeout ends a loop and a sleep", endlessLoop, "{sleep: 1000h}", runner.Aborted, timeout},
		{"a timeout ends a program and within", "{exec: {command: [sleep, '3600']}}, " + write, waitForRow, runner.Aborted, timeout},
		{"a timeout ends the wait for a rate", waitForRow, "{workload: {operations: 3, workers: 2, rate: 0.001, mix: {a: " + write + "}}}", runner.Aborted, timeout},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			options := runner.Options{AllowExec: true}
			if test.phrases == timeout {
				options.Timeout = 50 * time.Millisecond
			}
			assertResult(t, runSource(t, options, fmt.Sprintf(`
tables: {t: {families: [d], rowkey: '${k}', cells: {d:v: 1}}}
steps:
  - assert: 1 == 1
  - for: {role: [1, 2]}
    workers: 2
    steps: [{if: role == 1, steps: [%s]}, {if: role == 2, steps: [%s]}]`, test.first, test.second)), test.status, test.phrases)
		})
	}
}
