package runner

import (
	"github.com/hbrun/hbrun/internal/executor"
	"github.com/hbrun/hbrun/spec"
)

func convertWarning(diagnostic *spec.Diagnostic) Problem {
	warning := executor.ConvertDiagnostic(diagnostic)
	warning.Status = Passed
	return warning
}

// promoteWarnings turns the warnings among problems into failures, in place.
func promoteWarnings(problems []Problem) {
	for i := range problems {
		if problem := &problems[i]; problem.Status == Passed {
			problem.Status = Failed
			problem.Message += " (--strict treats this warning as a failure)"
		}
	}
}

// promoteScenarioWarnings implements Options.Strict. It changes the result tree, so that every
// report format shows the same failures.
func promoteScenarioWarnings(scenario *Scenario) {
	promoteWarnings(scenario.Problems)
	if len(scenario.Problems) > 0 {
		scenario.Status = max(scenario.Status, Failed)
	}
	for _, step := range scenario.Steps {
		if len(step.Warnings) > 0 {
			promoteWarnings(step.Warnings)
			step.Problems, step.Warnings = append(step.Problems, step.Warnings...), nil
			step.Status, scenario.Status = max(step.Status, Failed), max(scenario.Status, Failed)
		}
	}
}
