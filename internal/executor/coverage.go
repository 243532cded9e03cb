package executor

import (
	"slices"
	"sync/atomic"

	"github.com/hbrun/hbrun/internal/executor/expect"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/spec"
)

// stepCoverage accumulates what happened over all executions of one step.
type stepCoverage struct {
	expectation expect.Coverage
	// loopWasReached and loopIterated describe a for or a repeat.
	loopWasReached, loopIterated expect.Flag
	// conditionWasTrue and rejectedByData describe an if. switchedOffIn is the top-level step in
	// which a switch first made it false.
	conditionWasTrue, rejectedByData expect.Flag
	switchedOffIn                    atomic.Pointer[result.Step]
	// wasScheduled and wasNotScheduled describe an entry of a mix with a weight above zero.
	wasScheduled, wasNotScheduled expect.Flag
}

// reportCoverage reports the checks that did not run or compared nothing, after the last step.
func (e *execution) reportCoverage() {
	var diagnostics spec.Diagnostics
	for i, s := range e.plan.allSteps {
		coverage := &e.coverage[i]
		if !s.hasCheck() {
			continue
		}
		if s.expectation != nil {
			diagnostics = append(diagnostics, s.expectation.FindVacuousChecks(&coverage.expectation)...)
		}
		if diagnostic := findUnexecutedCheck(s, coverage); diagnostic != nil {
			diagnostics.Add(diagnostic)
		} else if step := coverage.switchedOffIn.Load(); step != nil && !coverage.conditionWasTrue.IsSet() {
			step.SkippedChecks = append(step.SkippedChecks, expect.NewProblem(s.condition.expr.Pos, result.Skipped, "the step's if is false"))
		}
	}
	ranCheck := slices.ContainsFunc(e.result.Steps, func(step *result.Step) bool { return step.Checks > 0 || step.Status == result.Failed })
	if !ranCheck && len(diagnostics) == 0 && !e.plan.options.AllowUnchecked {
		diagnostic := e.plan.newUncheckedDiagnostic("ran")
		if slices.ContainsFunc(e.result.Steps, func(step *result.Step) bool { return len(step.SkippedChecks) > 0 }) {
			diagnostic.Hint = "every check was skipped; add one that runs with this target and these vars"
		}
		diagnostics.Add(diagnostic)
	}
	for _, diagnostic := range diagnostics.SortUnique() {
		e.result.Problems = append(e.result.Problems, ConvertDiagnostic(diagnostic))
	}
}

func findUnexecutedCheck(s *step, coverage *stepCoverage) *spec.Diagnostic {
	const message = "this step has a check, but never ran: %s"
	loopWasEmpty := coverage.loopWasReached.IsSet() && !coverage.loopIterated.IsSet()
	switch {
	case loopWasEmpty && len(s.sources) == 0:
		return s.node.NewDiagnostic(message, "its repeat was always 0").WithHint("to disable a step, give it an if on a var")
	case loopWasEmpty:
		return s.node.NewDiagnostic(message, "its for was always empty").WithHint("check the conditions that select its items")
	case coverage.rejectedByData.IsSet() && !coverage.conditionWasTrue.IsSet():
		return s.condition.expr.Pos.NewDiagnostic(message, "its if depends on the data and was never true").
			WithHint("check the values that it compares; to state that a case never occurs, assert that")
	case coverage.wasNotScheduled.IsSet() && !coverage.wasScheduled.IsSet():
		return s.node.NewDiagnostic(message, "the workload never selected this entry of the mix").
			WithHint("raise its weight or the number of operations; weight: 0 disables an entry")
	}
	return nil
}
