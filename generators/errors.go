package generators

import (
	"errors"
	"fmt"

	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/spec"
)

// A UsageError is an invalid use of a table. It has no position; see AttachPosition.
type UsageError struct {
	Message, Hint string
}

func (e *UsageError) Error() string {
	if e.Hint == "" {
		return e.Message
	}
	return e.Message + "; " + e.Hint
}

func newUsageError(hint, format string, args ...any) error {
	return &UsageError{Message: fmt.Sprintf(format, args...), Hint: hint}
}

// AttachPosition converts a UsageError to a diagnostic at pos, and returns any other error unchanged.
func AttachPosition(pos spec.Pos, err error) error {
	if usageError, ok := errors.AsType[*UsageError](err); ok {
		return pos.NewDiagnostic("%s", usageError.Message).WithHint(usageError.Hint)
	}
	return err
}

// reportError adds a compile-time error to the diagnostics of scope.
func reportError(scope expression.Scope, pos spec.Pos, err error) {
	if diagnostic, ok := errors.AsType[*spec.Diagnostic](AttachPosition(pos, err)); ok {
		scope.ReportDiagnostic(diagnostic)
	}
}
