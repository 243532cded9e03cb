package main

import (
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hbrun/hbrun/internal/target/connect"
	"github.com/hbrun/hbrun/runner"
)

func TestEveryCatalogOperationPasses(t *testing.T) {
	c, err := readCatalog()
	if err != nil {
		t.Fatal(err)
	}
	b := &benchmark{workDirectory: t.TempDir()}
	for directory, operations := range map[string]map[string]operation{"actions": c.Actions, "stages": c.Stages, "functions": c.listFunctionOperations()} {
		for name, o := range operations {
			path, err := b.writeOperation(o, smallInput, directory, name)
			if err == nil && !o.Real {
				_, err = runFromGo(t.Context(), connect.Embedded, path)
			}
			if err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}

func TestMissingCatalogEntriesAreListed(t *testing.T) {
	c, _ := readCatalog()
	delete(c.Actions, "append")
	delete(c.Stages, "unique")
	delete(c.Functions, "md5")
	if actual, expected := c.listMissingEntries(), []string{"the action append", "the stage unique", "the function md5"}; !slices.Equal(actual, expected) {
		t.Errorf("actual %q, expected %q", actual, expected)
	}
}

func TestReadScenariosFailOnEmptyTable(t *testing.T) {
	b := &benchmark{workDirectory: t.TempDir(), options: options{scale: 0.001}}
	s := b.scaleShape(tableShape{Table: "t", Rows: 100_000, Columns: 3, ValueSize: 100, Regions: 4})
	if err := b.writeScenarios(s); err != nil {
		t.Fatal(err)
	}
	// Each run creates a private table here, so the read scenarios find no rows.
	for file, expected := range map[string]runner.Status{
		loadWorkload.file: runner.Passed, "fill.yaml": runner.Passed, "round-trip.yaml": runner.Passed,
		scanWorkload.file: runner.Failed, batchGetWorkload.file: runner.Failed, singleGetWorkload.file: runner.Failed,
	} {
		runResult, err := runner.Run(t.Context(), runner.Options{Vars: map[string]string{"existing": "false"}}, filepath.Join(b.workDirectory, s.Table, file))
		if err != nil {
			t.Fatal(err)
		}
		if runResult.Status() != expected {
			t.Errorf("%s %s, expected %s", file, runResult.Status(), expected)
		}
	}
}

func TestFailedRunProducesNoSample(t *testing.T) {
	if _, err := measureCommand(exec.Command("go", "no-such-command")); err == nil || !strings.Contains(err.Error(), "unknown command") {
		t.Errorf("expected the output of the failed process, actual %v", err)
	}
	if _, err := parseReportedTime([]byte("Usage: java PerformanceEvaluation")); err == nil {
		t.Error("expected an error for the usage message, after which the peer exits with status 0")
	}
	b := &benchmark{workDirectory: t.TempDir()}
	path, _ := b.writeOperation(operation{Dataset: scenarioPart{"repeat": 3}}, smallInput, "stages", "short")
	if _, err := runFromGo(t.Context(), connect.Embedded, path); err == nil {
		t.Error("expected an error for a dataset with too few records")
	}
}

func TestReportedTimeIsMaxThreadDuration(t *testing.T) {
	actual, err := parseReportedTime([]byte("INFO - [ScanTest duration ]\tMin: 900ms\tMax: 1250ms\tAvg: 1000ms\n"))
	if err != nil || actual != 1250*time.Millisecond {
		t.Errorf("expected 1.25s, actual %v (%v)", actual, err)
	}
}

func TestFastestPeerSettingIsSelected(t *testing.T) {
	w := workload{settings: []peerSetting{{threads: 1}, {threads: 4}, {threads: 8}}}
	times := map[int]time.Duration{1: 9, 4: 5, 8: 7}
	best, err := findFastestSetting(w, func(candidate peerSetting) runFunc {
		return func() (sample, error) { return sample{wall: times[candidate.threads]}, nil }
	})
	if err != nil || best.threads != 4 {
		t.Errorf("expected 4 threads, actual %v (%v)", best, err)
	}
}

func TestMedianIgnoresAnOutlier(t *testing.T) {
	identity := func(n int64) int64 { return n }
	if odd, even := computeMedian([]int64{900, 2, 4}, identity), computeMedian([]int64{900, 2, 4, 6}, identity); odd != 4 || even != 5 {
		t.Errorf("expected 4 and 5, actual %d and %d", odd, even)
	}
}

func TestInvalidFlagsAreRejected(t *testing.T) {
	for args, expected := range map[string]string{
		"-sections peers": `unknown section "peers"`, "-rounds 0": "-rounds", "-scale NaN": "-scale", "peer": "-sections",
	} {
		if _, err := parseFlags(strings.Fields(args), io.Discard); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: actual %v, expected %q", args, err, expected)
		}
	}
}
