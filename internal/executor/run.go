package executor

import (
	"context"
	"slices"

	"github.com/hbrun/hbrun/internal/executor/expect"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/support/panics"
)

func (w *worker) executeTopLevelStep(s *step) (err error) {
	defer func() { err = w.wrapError(s.node.Pos, err) }()
	defer panics.RecoverError(&err)
	w.runs, w.log.runs.depth = &w.log.runs, 1
	return w.executeStep(s)
}

func (w *worker) executeSteps(steps []*step) error {
	for _, s := range steps {
		if err := w.executeStep(s); err != nil {
			return err
		}
	}
	return nil
}

// executeStep runs all iterations of a step, and binds its outputs.
func (w *worker) executeStep(s *step) error {
	if w.isInLockstep() {
		return w.executeInLockstep(s)
	}
	return w.executeStepLocally(s)
}

func (w *worker) executeStepLocally(s *step) error {
	if s.isLoop() {
		results, err := w.executeLoop(s)
		for _, output := range s.outputs {
			w.Env.SetBinding(output.slot, value.NewList(results))
		}
		return w.wrapError(s.node.Pos, err)
	}
	stepResult, didRun, err := w.executeIteration(s)
	if err != nil || didRun && s.node.Let != nil {
		return err
	}
	for _, output := range s.outputs {
		if !didRun && output.previousSlot >= 0 {
			w.Env.SetBinding(output.slot, w.Env.Bindings[output.previousSlot])
		} else {
			w.Env.SetBinding(output.slot, stepResult)
		}
	}
	return nil
}

// executeIteration runs the step once, with its variables bound, unless its if is false.
func (w *worker) executeIteration(s *step) (stepResult value.Value, didRun bool, err error) {
	env := w.Env
	w.stack = append(w.stack, stackFrame{label: s.label, name: s.label, pos: s.node.Pos, variables: s.variables, values: env.Bindings[s.firstSlot:]})
	defer func() {
		err = w.wrapError(s.node.Pos, err)
		w.stack = w.stack[:len(w.stack)-1]
	}()
	if env.Context.Err() != nil {
		return value.Nil, false, context.Cause(env.Context)
	}
	env.SeedRandom(s.seed.DeriveIndex(int64(env.Iteration)))
	if s.condition != nil {
		if isTrue, err := w.evaluateCondition(s); err != nil || !isTrue {
			return value.Nil, false, err
		}
	}
	hasResult := len(w.stack) == w.runs.depth
	if hasResult {
		w.runs.didRun.Set()
	}
	if s.name != nil {
		name, err := evalName(env, s.name)
		if err != nil {
			return value.Nil, false, err
		}
		w.getCurrentFrame().name = name
		if hasResult {
			w.runs.addName(w.sequence, name)
		}
	}
	stepResult, err = w.executeAndCheck(s)
	return stepResult, true, err
}

// executeAndCheck runs the step's action and records the verdict of its checks.
func (w *worker) executeAndCheck(s *step) (value.Value, error) {
	attempt := (*worker).attemptStep
	if s.within.IsSet() {
		attempt = (*worker).attemptUntilTimeout
	} else if w.isInLockstep() {
		attempt = (*worker).attemptInLockstep
	}
	outcome, err := attempt(w, s)
	if s.expectation == nil {
		return outcome.Result, err
	}
	if w.plan.options.Policy.SkipChecks {
		if outcome.Checked {
			err = nil // the step expects an error, and any failure of its action is accepted
		}
		return outcome.Result, err
	}
	coverage := &w.coverage[s.index].expectation
	if err == nil && w.plan.options.Update {
		if updates := s.expectation.CollectUpdates(&w.Runtime, &outcome, coverage); updates != nil {
			w.updates = append(w.updates, updates...)
		}
	}
	w.log.addOutcome(&outcome)
	for _, mismatch := range outcome.Mismatches {
		coverage.Failed.Set()
		w.reportFailure(mismatch.Describe)
	}
	return outcome.Result, err
}

func (w *worker) attemptStep(s *step) (expect.Outcome, error) {
	if w.Task != nil && s.executeControl == nil && !slices.Contains(rowWriteActions, s.node.Action) {
		if err := w.YieldToWorkers(isWrite(s.node)); err != nil {
			return expect.Outcome{}, err
		}
	}
	if s.action.PrepareRead != nil && s.expectation != nil {
		return s.expectation.EvaluateRead(&w.Runtime, &s.action, &w.coverage[s.index].expectation)
	}
	stepResult, err := w.executeAction(s)
	return w.evaluateResult(s, stepResult, err)
}

func (w *worker) evaluateResult(s *step, stepResult value.Value, err error) (expect.Outcome, error) {
	if s.expectation == nil {
		return expect.Outcome{Result: stepResult}, err
	}
	return s.expectation.EvaluateResult(&w.Runtime, stepResult, err, &w.coverage[s.index].expectation)
}

func (w *worker) executeAction(s *step) (value.Value, error) {
	if s.executeControl != nil {
		return s.executeControl(w)
	}
	if s.node.Exec != nil {
		return w.executeProgram(s)
	}
	if s.action.Execute != nil {
		return s.action.Execute(&w.Runtime)
	}
	read, err := s.action.PrepareRead(&w.Runtime)
	if err != nil {
		return value.Nil, err
	}
	received, err := w.ExecuteRead(read, s.action.ResultUsage, nil)
	return received.Value, err
}
