package runner_test

import (
	"context"
	"crypto/rand"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hbrun/hbrun/internal/testutil/hbasetest"
	"github.com/hbrun/hbrun/runner"
)

// runPartitions calls Run concurrently for each of count partitions. customize may change a partition's options and path.
func runPartitions(t *testing.T, count int, path string, customize func(options *runner.Options, path *string)) []*runner.Result {
	t.Helper()
	shared := runner.Options{Target: hbasetest.GetSharedServer(t).GetURL(), Partitions: count, RunID: rand.Text(), Timeout: testTimeout}
	runs, errs := make([]*runner.Result, count), make([]error, count)
	var group sync.WaitGroup
	for i := range count {
		options, ownPath := shared, path
		options.Partition = i + 1
		if customize != nil {
			customize(&options, &ownPath)
		}
		group.Go(func() { runs[i], errs[i] = runner.Run(t.Context(), options, ownPath) })
	}
	group.Wait()
	for i, err := range errs {
		if err != nil {
			t.Fatalf("partition %d: %v", i+1, err)
		}
	}
	return runs
}

func writeScenario(t *testing.T, source string) string {
	t.Helper()
	return writeFile(t, filepath.Join(t.TempDir(), "case.yaml"), source)
}

func assertPartitionResults(t *testing.T, runs []*runner.Result, status runner.Status, phrases string) {
	t.Helper()
	for _, run := range runs {
		assertResult(t, run.Scenarios[0], status, phrases)
	}
}

// A unitCounter is a ProgressReporter that sums the units of the tasks with each label.
type unitCounter struct {
	mutex  sync.Mutex
	counts map[string]int64
}

type countedTask struct {
	*unitCounter
	label string
}

func (c *unitCounter) Start(label string, _ int64, _ string) runner.ProgressTask {
	return countedTask{c, label}
}
func (countedTask) Done() {}

func (t countedTask) Add(units int64) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.counts[t.label] += units
}

func TestPartitionsProduceTheResultOfOneProcess(t *testing.T) {
	t.Parallel()
	const path = "testdata/partition/shared.yaml"
	var counters []*unitCounter
	runs := runPartitions(t, 4, path, func(options *runner.Options, _ *string) {
		counters = append(counters, &unitCounter{counts: map[string]int64{}})
		options.Progress = counters[len(counters)-1]
	})
	assertPartitionResults(t, runs, runner.Passed, "PASS")
	single := runFile(t, runner.Options{}, path)
	for i, expected := range single.Steps {
		actual := runs[0].Scenarios[0].Steps[i]
		isTimed := strings.HasPrefix(expected.Name, "timed")
		listCounts := func(step *runner.Step) [4]int64 {
			return [4]int64{step.Checks, step.RowsCompared, step.RowsLoaded, step.RowsExamined}
		}
		if actual.Status != expected.Status || !isTimed && listCounts(actual) != listCounts(expected) {
			t.Errorf("%s: expected %s with %v, actual %s with %v", expected.Name, expected.Status, listCounts(expected), actual.Status, listCounts(actual))
		}
	}
	for i, counter := range counters {
		if runs[i].IsSecondary != (i > 0) {
			t.Errorf("partition %d has IsSecondary %t", i+1, runs[i].IsSecondary)
		}
		// 9 workers give partition 1 a third of the 450 operations, and each other partition 2/9.
		if actual, expected := counter.counts["counted"], []int64{150, 100, 100, 100}[i]; actual != expected {
			t.Errorf("partition %d ran %d operations, expected %d", i+1, actual, expected)
		}
		if actual := counter.counts["scan users"]; actual < 499 || actual > 501 {
			t.Errorf("partition %d scanned %d of the 2000 users, expected 500", i+1, actual)
		}
	}
}

func TestPartitionsFailTogether(t *testing.T) {
	t.Parallel()
	const header = `
tables: {t: {families: [f], rowkey: 'row${1000 + i}', cells: {f:v: '${v}'}}}
data: {rows: {repeat: 100, fields: {i: '${i}', v: a}}}
steps:
  - load: {table: t, from: rows}
`
	cases := []struct {
		step    string
		status  runner.Status
		phrases string
	}{
		{"load: {table: t, from: 'concat(rows, [{i: 77, v: \"b\"}])'}", runner.Failed, "two records collide ... row1077 ... record 78 ... record 101"},
		{"{put: {table: t, record: {i: 99, v: ''}}}\n  - {scan: {table: t}, expect: {records: rows}}", runner.Failed, `partition 3/3 ... changed row1099 ... actual ""`},
		{"{scan: {table: t}, expect: {count: 101}}", runner.Failed, "expected 101 actual 100"},
		{"{scan: {table: t}, expect: {records: {from: rows, order: ['i % 33']}}}", runner.Failed, "misplaced"},
		{"{scan: {table: t}, expect: {records: {from: rows, where: i < 0}, match: contains}}", runner.Invalid, "could not fail"},
		{"workload: {operations: 9, workers: 3, mix: {a: {assert: seq != 5}}}", runner.Failed, "seq = 5"},
		{"workload: {operations: 9, workers: 3, mix: {a: {assert: 'div(1, seq - 5) != 9'}}}", runner.Invalid, "division by zero"},
		// Only partition 3 has a slow operation.
		{"{workload: {operations: 9, workers: 3, mix: {a: {if: seq == 2, sleep: 300ms}}}, expect: {that: 'result.ops.a.max < duration(\"250ms\")'}}", runner.Failed, "the condition is false"},
		{"put: {table: t, row: a, cells: {f:v: '${div(1, len(rows) - 100)}'}}", runner.Invalid, "division by zero"},
	}
	files := map[string]string{}
	for i, test := range cases {
		files[string(rune('a'+i))+".yaml"] = header + "  - " + test.step + "\n  - assert: len(rows) == 100\n"
	}
	for _, run := range runPartitions(t, 3, writeFiles(t, files), nil) {
		for i, test := range cases {
			assertResult(t, run.Scenarios[i], test.status, test.phrases)
			if problems := listProblems(run.Scenarios[i]); len(problems) != 1 {
				t.Errorf("expected 1 problem, actual:\n%s", formatResult(run.Scenarios[i]))
			}
		}
	}
}

func TestPartitionsRejectDifferentSettings(t *testing.T) {
	t.Parallel()
	files := map[string]string{
		"case.yaml": "include: [library.yaml]\nsteps: [{assert: len(lines) >= n}]", "library.yaml": "vars: {n: 1}\ndata: {lines: {file: lines.txt}}", "lines.txt": "a\n",
	}
	editFile := func(name string) func(*runner.Options, *string) {
		return func(_ *runner.Options, path *string) {
			directory := writeFiles(t, files)
			writeFile(t, filepath.Join(directory, name), files[name]+"\n#")
			*path = filepath.Join(directory, "case.yaml")
		}
	}
	for difference, customize := range map[string]func(*runner.Options, *string){
		"the seed":              func(options *runner.Options, _ *string) { options.Seed = new(int64(2)) },
		"--var n":               func(options *runner.Options, _ *string) { options.Vars = map[string]string{"n": "0"} },
		"the N of --partition":  func(options *runner.Options, _ *string) { options.Partitions = 3 },
		"the file case.yaml":    editFile("case.yaml"),
		"the file library.yaml": editFile("library.yaml"),
		"the file lines.txt":    editFile("lines.txt"),
	} {
		runs := runPartitions(t, 2, filepath.Join(writeFiles(t, files), "case.yaml"), func(options *runner.Options, path *string) {
			if options.Partition == 2 {
				customize(options, path)
			}
		})
		assertPartitionResults(t, runs, runner.Invalid, "partitions 1 and 2 differ in "+difference)
	}
}

func TestPartitionsRejectDifferentRecords(t *testing.T) {
	t.Parallel()
	const source = `
tables: {t: {families: [f], rowkey: '${line}', cells: {f:v: 1}}}
steps: [{for: {name: [lines.txt]}, load: {table: t, from: {file: '${name}'}}, expect: {count: 1}}]`
	runs := runPartitions(t, 2, "", func(options *runner.Options, path *string) {
		*path = filepath.Join(writeFiles(t, map[string]string{"case.yaml": source, "lines.txt": strings.Repeat("a", options.Partition)}), "case.yaml")
	})
	assertPartitionResults(t, runs, runner.Invalid, "the partitions generated different records")
}

func TestMissingPartitionAbortsTheRun(t *testing.T) {
	t.Parallel()
	for missing, offset := range map[string]int{"3": 0, "1": 1} {
		runs := runPartitions(t, 2, writeScenario(t, passingScenario), func(options *runner.Options, _ *string) {
			options.Partition, options.Partitions, options.JoinTimeout = options.Partition+offset, 3, time.Second
		})
		assertResult(t, runs[0].Scenarios[0], runner.Aborted, missing+" of the run ... did not start within the --join-timeout of 1s")
		assertPartitionResults(t, runs, runner.Aborted, "did not start")
	}
}

func TestInterruptedPartitionAbortsTheRun(t *testing.T) {
	t.Parallel()
	path := writeScenario(t, "steps: [{export: {from: [a], file: started.txt}, expect: {count: 1}}, {sleep: 1h}]")
	options := runner.Options{Target: hbasetest.GetSharedServer(t).GetURL(), Partition: 2, Partitions: 2, RunID: rand.Text(), Timeout: testTimeout}
	ctx, cancel := context.WithCancel(t.Context())
	var group sync.WaitGroup
	defer group.Wait()
	defer cancel()
	followerOptions := options
	group.Go(func() { _, _ = runner.Run(ctx, followerOptions, path) })
	group.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), "started.txt")); err == nil {
				cancel()
			}
		}
	})
	options.Partition = 1
	assertResult(t, runFile(t, options, path), runner.Aborted, "canceled")
}

func TestInvalidPartitionOptionsAreRejected(t *testing.T) {
	listener := mustSucceed(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))(t)
	defer func() { _ = listener.Close() }()
	cluster := "zk://" + listener.Addr().String()
	for expected, options := range map[string]runner.Options{
		"they need --partition":  {RunID: "a"},
		"invalid partition 0":    {Target: cluster, Partitions: 2, RunID: "a"},
		"limit of 256":           {Target: cluster, Partition: 1, Partitions: 257, RunID: "a"},
		"needs a --run-id":       {Target: cluster, Partition: 1, Partitions: 2, RunID: "a/b"},
		"the embedded engine":    {Partition: 1, Partitions: 2, RunID: "a"},
		"--shadow cannot be":     {Target: cluster, Partition: 1, Partitions: 2, RunID: "a", Shadow: true},
		"--update cannot be":     {Target: cluster, Partition: 1, Partitions: 2, RunID: "a", Update: true},
		"--jobs 2 cannot be":     {Target: cluster, Partition: 1, Partitions: 2, RunID: "a", Jobs: 2},
		"--join-timeout -1s is ": {Target: cluster, Partition: 1, Partitions: 2, RunID: "a", JoinTimeout: -time.Second},
	} {
		if _, err := runner.RunSource(t.Context(), options, "case.yaml", []byte(passingScenario)); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("expected an error with %q, actual %v", expected, err)
		}
	}
}
