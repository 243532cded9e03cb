package executor

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hbrun/hbrun/internal/executor/action"
	"github.com/hbrun/hbrun/internal/executor/expect"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/spec"
)

func compileWithin(scope expression.Scope, node *spec.Step) expression.Setting[time.Duration] {
	retryableActions := []string{"get", "scan", "describe", "assert"}
	switch {
	case node.Within == nil || node.HasErrors:
	case !slices.Contains(retryableActions, node.Action):
		scope.ReportDiagnostic(node.Within.NewDiagnostic("within retries a read, so it applies to %s, not %s", strings.Join(retryableActions, ", "), node.Action))
	case node.Expect == nil && node.Assert == nil:
		scope.ReportDiagnostic(node.Within.NewDiagnostic("within waits until an expectation passes, and this step has none"))
	}
	return action.CompileSetting(scope, node.Within, 0, action.ConvertDuration)
}

// attemptUntilTimeout repeats the step, with exponential backoff, until its checks pass.
func (w *worker) attemptUntilTimeout(s *step) (expect.Outcome, error) {
	const initialDelay, maxDelay, maxAttempts = 5 * time.Millisecond, 250 * time.Millisecond, 200
	timeout, err := s.within.Eval(w.Env)
	if err != nil {
		return expect.Outcome{}, err
	}
	clock := w.GetWaitClock()
	if w.Concurrent && w.Task == nil {
		// The step may be waiting for another worker, and a virtual clock would reach the deadline first.
		clock = target.WallClock{}
	}
	deadline, randomState := clock.Now().Add(timeout), w.Env.GetRandomState()
	for delay := initialDelay; ; delay = min(2*delay, max(maxDelay, timeout/maxAttempts)) {
		remaining := deadline.Sub(clock.Now())
		outcome, err := w.attemptStep(s)
		if err != nil || len(outcome.Mismatches) == 0 {
			return outcome, err
		}
		if remaining <= 0 {
			for i, mismatch := range outcome.Mismatches {
				outcome.Mismatches[i].Describe = func() result.Problem {
					problem := mismatch.Describe()
					problem.Message += fmt.Sprintf(" (still, after %s)", timeout)
					return problem
				}
			}
			return outcome, nil
		}
		if err := clock.Sleep(w.Env.Context, min(delay, remaining)); err != nil {
			return expect.Outcome{}, err
		}
		w.recordRetry()
		w.plan.Program.InvalidateFileCache()
		w.Env.RestoreRandomState(randomState)
	}
}
