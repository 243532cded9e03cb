package expect

import (
	"errors"
	"strings"

	"github.com/hbrun/hbrun/internal/executor/action"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/result/diff"
	"github.com/hbrun/hbrun/spec"
)

// An EvaluationError is an error in computing an expectation, as opposed to one of the action.
type EvaluationError struct {
	Pos   spec.Pos
	Cause error
}

func (e *EvaluationError) Error() string { return e.Cause.Error() }
func (e *EvaluationError) Unwrap() error { return e.Cause }

// newEvaluationError returns nil for a nil cause.
func newEvaluationError(pos spec.Pos, cause error) error {
	if cause == nil {
		return nil
	}
	return &EvaluationError{pos, cause}
}

// IsActionFailure reports whether err is of a kind that the error key of an expect can match.
func IsActionFailure(err error) bool {
	_, isEvaluationError := errors.AsType[*EvaluationError](err)
	_, isShadowMismatch := errors.AsType[*diff.MismatchError](err)
	_, isActionError := errors.AsType[*action.Error](err)
	_, isRequestError := errors.AsType[*hbase.RequestError](err)
	return (isActionError || isRequestError) && !isEvaluationError && !isShadowMismatch
}

// ConvertPosition converts a position in the syntax tree to one in the result tree.
func ConvertPosition(pos spec.Pos) result.Position {
	return result.Position{File: pos.File.Path, Line: pos.Line, Column: pos.Column}
}

// NewProblem returns a problem with the source line at pos, and with message on one line.
func NewProblem(pos spec.Pos, status result.Status, message string) result.Problem {
	return result.Problem{Status: status, Message: strings.ReplaceAll(message, "\n", "; "), Position: ConvertPosition(pos), Source: pos.GetSourceLine()}
}
