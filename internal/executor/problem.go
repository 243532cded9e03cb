package executor

import (
	"context"
	"errors"

	"github.com/hbrun/hbrun/internal/executor/action"
	"github.com/hbrun/hbrun/internal/executor/expect"
	"github.com/hbrun/hbrun/internal/executor/partition"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/result/diff"
	"github.com/hbrun/hbrun/spec"
)

// A stepError is an error that stops the scenario, with the position where it occurred.
type stepError struct {
	cause     error
	pos       spec.Pos
	callStack []result.Frame
}

func (e *stepError) Error() string { return e.cause.Error() }
func (e *stepError) Unwrap() error { return e.cause }

// preferContextCause replaces an error that a cancellation caused with the reason for the cancellation.
func preferContextCause(ctx context.Context, err error) error {
	_, isDiagnostic := errors.AsType[*spec.Diagnostic](err)
	if cause := context.Cause(ctx); cause != nil && !isDiagnostic && !expect.IsActionFailure(err) {
		return cause
	}
	return err
}

// ConvertDiagnostic converts an error in a scenario for the result tree.
func ConvertDiagnostic(diagnostic *spec.Diagnostic) result.Problem {
	problem := expect.NewProblem(diagnostic.Pos, result.Invalid, diagnostic.Message)
	problem.Hint = diagnostic.Hint
	if diagnostic.Record != "" {
		problem.Values = []result.Named{{Name: "record", Value: diagnostic.Record}}
	}
	return problem
}

// ConvertError derives a problem's status from the type of err. It uses pos unless err has a position.
func ConvertError(pos spec.Pos, err error) result.Problem {
	if diagnostic, ok := errors.AsType[*spec.Diagnostic](err); ok {
		return ConvertDiagnostic(diagnostic)
	}
	problem := expect.NewProblem(pos, result.Failed, err.Error())
	if mismatch, ok := errors.AsType[*diff.MismatchError](err); ok {
		problem.Diff = mismatch.Diff
	} else if actionErr, ok := errors.AsType[*action.Error](err); ok {
		problem.Hint, problem.Values = actionErr.Hint, actionErr.Values
	} else if rejected, ok := errors.AsType[*hbase.RequestError](err); ok {
		problem.Message = action.FormatRequestError(rejected)
	} else if _, ok := errors.AsType[*partition.MismatchError](err); ok {
		problem.Status = result.Invalid
	} else {
		problem.Status = result.Aborted
	}
	return problem
}

// convertStepError returns nil if err is nil, or the step log already has its problem.
func convertStepError(ctx context.Context, err error) *result.Problem {
	if actionErr, ok := errors.AsType[*action.Error](err); err == nil || ok && actionErr.Reported {
		return nil
	}
	stepErr, _ := errors.AsType[*stepError](err)
	problem := ConvertError(stepErr.pos, preferContextCause(ctx, stepErr.cause))
	problem.Trail = stepErr.callStack
	return &problem
}
