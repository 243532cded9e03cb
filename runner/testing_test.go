package runner_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hbrun/hbrun/runner"
)

// The failing subtests run in a child process, so that they do not fail this test.
func TestEachFileIsASubtest(t *testing.T) {
	const directoryVariable, strictVariable = "HBRUN_TEST_DIRECTORY", "HBRUN_TEST_STRICT"
	if directory := os.Getenv(directoryVariable); directory != "" {
		runner.Test(t, runner.Options{Strict: os.Getenv(strictVariable) == "true"}, directory)
		return
	}
	directory := writeFiles(t, map[string]string{
		"passes.yaml": passingScenario, "fails.yaml": "steps: [{assert: 1 == 2}]", "misspelled.yaml": "step: [{assert: 1 == 1}]",
		"empty.yaml": "", "unused.yaml": "vars: {n: 1}",
	})
	for isStrict, unusedStatus := range map[bool]string{false: "SKIP", true: "FAIL"} {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
		child.Env = append(child.Environ(), directoryVariable+"="+directory, fmt.Sprint(strictVariable, "=", isStrict))
		output, _ := child.CombinedOutput()
		expectedLines := []string{"the assertion is false", "unused.yaml never runs"}
		for name, status := range map[string]string{"passes": "PASS", "fails": "FAIL", "misspelled": "FAIL", "empty": "FAIL", "unused": unusedStatus} {
			expectedLines = append(expectedLines, fmt.Sprintf("--- %s: %s/%s", status, t.Name(), name))
		}
		for _, line := range expectedLines {
			if !containsPhrases(string(output), line) {
				t.Errorf("Strict=%v: expected %q in:\n%s", isStrict, line, output)
			}
		}
	}
}

func TestTestCallsFinishedInSuiteOrder(t *testing.T) {
	directory := writeFiles(t, map[string]string{
		"a.yaml": "steps: [{repeat: 200000, assert: i >= 0}]", "b.yaml": passingScenario, "c.yaml": passingScenario,
	})
	var actual []string
	t.Run("suite", func(t *testing.T) {
		runner.Test(t, runner.Options{Finished: func(scenario *runner.Scenario) { actual = append(actual, filepath.Base(scenario.File)) }}, directory)
	})
	if expected := []string{"a.yaml", "b.yaml", "c.yaml"}; !slices.Equal(actual, expected) {
		t.Errorf("expected %q, actual %q", expected, actual)
	}
}
