package expect

import (
	"cmp"
	"errors"
	"strings"

	"github.com/hbrun/hbrun/internal/executor/action"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/result/diff"
	"github.com/hbrun/hbrun/spec"
)

// An Outcome is the result of one attempt of an action, with the verdict of its checks.
type Outcome struct {
	Result     value.Value
	Mismatches []Mismatch
	// Checked is false if the step has no check, or all of its checks were skipped.
	Checked      bool
	RowsCompared int64
	// SkippedThresholds are the latency thresholds that the target cannot evaluate.
	SkippedThresholds []spec.Pos
}

// A Mismatch is a failed check. Describe builds its problem lazily, because that is expensive.
type Mismatch struct {
	Describe func() result.Problem
	key      key
}

func (o *Outcome) addMismatch(k key, describe func() result.Problem) {
	o.Mismatches = append(o.Mismatches, Mismatch{describe, k})
}

// EvaluateRead executes a read action and compares its rows as they arrive.
func (e *Expectation) EvaluateRead(r *action.Runtime, compiled *action.Action, coverage *Coverage) (Outcome, error) {
	var outcome Outcome
	err := e.finishEvaluation(r, &outcome, e.compareRead(r, compiled, coverage, &outcome))
	return outcome, err
}

// EvaluateResult checks the return values of an action whose result is not rows.
func (e *Expectation) EvaluateResult(r *action.Runtime, actual value.Value, actionErr error, coverage *Coverage) (Outcome, error) {
	outcome := Outcome{Result: actual}
	if actionErr == nil {
		actionErr = e.compareMembers(r, coverage, &outcome)
	}
	err := e.finishEvaluation(r, &outcome, actionErr)
	return outcome, err
}

func (e *Expectation) finishEvaluation(r *action.Runtime, outcome *Outcome, actionErr error) error {
	if e.ExpectsError() {
		return e.compareError(r, outcome, actionErr)
	}
	if actionErr != nil {
		return actionErr
	}
	outcome.Checked = e.rows.IsSet() || e.records != nil || e.keys != nil || e.values != nil || e.value != nil || e.count.IsSet() || e.audit != nil || e.updatable != nil
	return e.evaluateConditions(r, outcome)
}

// compareError returns an error, together with a mismatch, if the action failed in an unexpected way.
func (e *Expectation) compareError(r *action.Runtime, outcome *Outcome, actionErr error) error {
	if actionErr != nil && !IsActionFailure(actionErr) {
		return actionErr
	}
	pos := e.node.Error.Pos
	expected, err := e.errorText.Eval(r.Env)
	if err != nil {
		return newEvaluationError(pos, err)
	}
	outcome.Checked = true
	if actionErr != nil && containsErrorText(actionErr, expected) {
		outcome.Result = value.Nil
		return nil
	}
	outcome.addMismatch(errorKey, func() result.Problem {
		problem := NewProblem(pos, result.Failed, "the action succeeded, and was expected to fail")
		problem.Values = []result.Named{{Name: "expected", Value: expected}}
		if actionErr != nil {
			problem.Message = "the action failed with a different error than expected"
			problem.Values = append(problem.Values, result.Named{Name: "actual", Value: actionErr.Error()})
		}
		return problem
	})
	if actionErr == nil {
		return nil
	}
	return newEvaluationError(pos, &action.Error{Message: actionErr.Error(), Reported: true})
}

func containsErrorText(err error, text string) bool {
	actionErr, hasDetail := errors.AsType[*action.Error](err)
	return strings.Contains(err.Error(), text) || hasDetail && strings.Contains(actionErr.Detail, text)
}

func (e *Expectation) compareMembers(r *action.Runtime, coverage *Coverage, outcome *Outcome) error {
	getMember := func(name string) value.Value {
		if outcome.Result.IsNil() {
			return value.Nil
		}
		member, _ := outcome.Result.GetMap().LookupValue(name)
		return member
	}
	if err := e.compareScalars(r, getMember("value"), getMember("count"), coverage, outcome); err != nil || e.values == nil {
		return err
	}
	return e.compareValue(r, valuesKey, e.values.ToExpr(), getMember("values"), coverage, outcome)
}

func (e *Expectation) compareScalars(r *action.Runtime, actualValue, actualCount value.Value, coverage *Coverage, outcome *Outcome) error {
	if e.value != nil {
		if err := e.compareValue(r, valueKey, e.value, actualValue, coverage, outcome); err != nil {
			return err
		}
	}
	if !e.count.IsSet() {
		return nil
	}
	expected, err := e.count.Eval(r.Env)
	if err != nil {
		return newEvaluationError(e.node.Count.Pos, err)
	}
	coverage.recordExpectedSize(countKey, expected, diff.Exact)
	if actualCount.IsNil() || actualCount.GetInt() != expected {
		outcome.addMismatch(countKey, func() result.Problem {
			return newValueProblem(e.node.Count.Pos, "the count differs", value.NewInt(expected), actualCount)
		})
	}
	return nil
}

func (e *Expectation) compareValue(r *action.Runtime, k key, expr *expression.Expr, actual value.Value, coverage *Coverage, outcome *Outcome) error {
	expected, expectedErr := expr.Eval(r.Env)
	match, matchErr := e.match.Eval(r.Env)
	if err := cmp.Or(expectedErr, matchErr); err != nil {
		return newEvaluationError(expr.Pos, err)
	}
	size := 1
	switch expected.GetKind() {
	case value.NilKind:
		size, match = 0, diff.Exact // nil matches only nil
	case value.ListKind:
		size = expected.GetLength()
	case value.MapKind:
		size = len(expected.GetMap().GetNames())
	}
	coverage.recordExpectedSize(k, int64(size), match)
	if difference := compareValues(expected, actual, match); difference != nil {
		outcome.addMismatch(k, func() result.Problem { return difference.describeDifference(expr.Pos, k, match) })
	}
	return nil
}
