package conform

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hbrun/hbrun/runner"
)

// runScenario runs a scenario on the embedded target, and returns its status and text report.
func runScenario(t *testing.T, scenario []byte) (runner.Status, string) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "scenario.yaml")
	if err := os.WriteFile(file, scenario, 0o600); err != nil {
		t.Fatal(err)
	}
	result, err := runner.Run(t.Context(), runner.Options{}, file)
	if err != nil {
		t.Fatal(err)
	}
	var report strings.Builder
	runner.WriteText(&report, result.Scenarios[0])
	return result.Status(), report.String()
}

func TestFormattedCasesPassInRunner(t *testing.T) {
	comparer := newComparer(newEmbeddedTarget(), newEmbeddedTarget(), "")
	for caseNumber := range 25 {
		c, err := comparer.compareCase(t.Context(), generateCase(4, caseNumber))
		if err != nil {
			t.Fatal(err)
		}
		if status, report := runScenario(t, c.formatScenario("complete")); status != runner.Passed {
			t.Errorf("case %d has status %v, expected %v:\n%.3000s", caseNumber, status, runner.Passed, report)
		}
	}
}

func TestDifferencePassesOnReferenceAndFailsOnCandidate(t *testing.T) {
	for _, bug := range injectedBugs {
		for expected, difference := range map[runner.Status]Difference{
			runner.Passed: findDifference(t, newWrappingTarget(bug.wrapTable), newEmbeddedTarget()),
			runner.Failed: findDifference(t, newEmbeddedTarget(), newWrappingTarget(bug.wrapTable)),
		} {
			if actual, report := runScenario(t, difference.Scenario); actual != expected {
				t.Errorf("the status on the embedded target is %v, expected %v:\n%s\n%s", actual, expected, difference.Scenario, report)
			}
		}
	}
}
