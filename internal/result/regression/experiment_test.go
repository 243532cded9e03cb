package regression_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hbrun/hbrun/internal/report"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/result/regression"
	"github.com/hbrun/hbrun/internal/testutil/hbasetest"
	"github.com/hbrun/hbrun/runner"
)

var experimentDirectory = flag.String("experiment", "", "run the noise experiment with the reports in this `directory`, and record those that it lacks")

// recordReport runs the experiment's scenario, unless the report exists.
func recordReport(t *testing.T, name string, vars map[string]string) *result.Run {
	t.Helper()
	path := filepath.Join(*experimentDirectory, name+".json")
	if _, err := os.Stat(path); err != nil {
		run, err := runner.Run(t.Context(), runner.Options{Target: hbasetest.GetSharedServer(t).GetURL(), Vars: vars}, "testdata/experiment.yaml")
		if err != nil || run.Status() != runner.Passed {
			t.Fatalf("the run of %s did not pass: %v", name, err)
		}
		var content bytes.Buffer
		if err := errors.Join(runner.WriteJSON(&content, run), os.MkdirAll(*experimentDirectory, 0o755), os.WriteFile(path, content.Bytes(), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	return readReport(t, path)
}

func readReport(t *testing.T, path string) *result.Run {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	run, err := report.ReadMeasurements(bytes.NewReader(content))
	if err != nil {
		t.Fatal(err)
	}
	return run
}

func TestGateSeparatesSlowdownFromNoise(t *testing.T) {
	if *experimentDirectory == "" {
		t.Skip("skipped without -experiment: it needs an idle machine for almost 4 minutes")
	}
	compareRuns := func(baseline, current *result.Run) []regression.Measurement {
		comparison, err := regression.CompareRuns(baseline, current, regression.Options{Tolerance: regression.DefaultTolerance})
		if err != nil {
			t.Fatal(err)
		}
		return slices.DeleteFunc(comparison.Measurements, func(m regression.Measurement) bool { return m.Verdict != regression.Regressed })
	}
	const comparisonCount = 20
	recordReport(t, "warmup", map[string]string{"duration": "15s"}) // for the server's JIT compiler
	baseline, alarmCount, detectionCount, simulatedCount := recordReport(t, "same-00", nil), 0, 0, 0
	for i := 1; i <= comparisonCount; i++ {
		// The planted slowdown also makes more calls, which must not count as its detection.
		slower := recordReport(t, fmt.Sprintf("slower-%02d", i), map[string]string{"page_size": "13"})
		if slices.ContainsFunc(compareRuns(baseline, slower), func(m regression.Measurement) bool { return m.Unit == regression.Nanoseconds && m.Part == "page" }) {
			detectionCount++
		} else {
			t.Logf("missed slowdown in comparison %d", i)
		}
		same := recordReport(t, fmt.Sprintf("same-%02d", i), nil)
		if regressions := compareRuns(baseline, same); len(regressions) > 0 {
			alarmCount++
			t.Logf("false alarm in comparison %d: %+v", i, regressions)
		}
		// A slowdown of every entry is harder to distinguish from a slower machine. It is only simulated.
		scaled := recordReport(t, fmt.Sprintf("same-%02d", i), nil)
		for index := range scaled.Scenarios[0].Steps[1].Workloads[0].Operations {
			slowDownEntry(&scaled.Scenarios[0].Steps[1].Workloads[0].Operations[index], 1.3)
		}
		if len(compareRuns(baseline, scaled)) > 0 {
			simulatedCount++
		} else {
			t.Logf("missed simulated slowdown in comparison %d", i)
		}
		baseline = same
	}
	t.Logf("in %d comparisons each: %d false alarms, %d slowdowns of one entry detected, %d simulated slowdowns of all entries detected", comparisonCount, alarmCount, detectionCount, simulatedCount)
	if alarmCount > 1 || detectionCount < comparisonCount-1 {
		t.Errorf("expected at most 1 false alarm and at least %d detections", comparisonCount-1)
	}
}
