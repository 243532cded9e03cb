package expression

import (
	"errors"
	"fmt"

	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/spec"
)

// A Setting is an optional Expr whose value is converted to T.
type Setting[T any] struct {
	expr       *Expr
	convert    func(value.Value) (T, error)
	constant   T
	isConstant bool
}

// NewSetting returns a Setting that evaluates expr, or returns defaultValue if expr is nil. A constant expr is
// converted immediately, and a conversion error is reported to s.
func (s Scope) NewSetting[T any](expr *Expr, defaultValue T, convert func(value.Value) (T, error)) Setting[T] {
	setting := Setting[T]{expr: expr, convert: convert, constant: defaultValue, isConstant: expr == nil}
	if expr != nil && expr.isConstant {
		converted, err := setting.Eval(&Env{})
		if diagnostic, ok := errors.AsType[*spec.Diagnostic](err); ok {
			s.ReportDiagnostic(diagnostic)
		} else if err == nil {
			setting.constant, setting.isConstant = converted, true
		}
	}
	return setting
}

// IsSet reports whether the scenario specifies the option.
func (s *Setting[T]) IsSet() bool { return s.expr != nil }

// GetConstant returns the value if it is a compile-time constant or the default.
func (s *Setting[T]) GetConstant() (T, bool) { return s.constant, s.isConstant }

// GetDependencies returns the dependencies of the option's expression.
func (s *Setting[T]) GetDependencies() Dependencies {
	if s.expr == nil {
		return Dependencies{}
	}
	return s.expr.Dependencies
}

// AttachPosition converts err to a diagnostic at the position of the option.
func (s *Setting[T]) AttachPosition(err error) error { return s.expr.AttachPosition(err) }

// Eval evaluates the option.
func (s *Setting[T]) Eval(env *Env) (T, error) {
	if s.isConstant {
		return s.constant, nil
	}
	v, err := s.expr.Eval(env)
	if err != nil {
		return s.constant, err
	}
	converted, err := s.convert(v)
	if _, hasPosition := err.(*spec.Diagnostic); err != nil && !hasPosition && !errors.Is(err, ErrInvalidExpr) { //nolint:errorlint // the position of a wrapped diagnostic does not apply
		err = s.expr.AttachPosition(err)
	}
	return converted, err
}

// NewIntRangeConverter returns a converter to an integer in [low, high]. Its errors start with name.
func NewIntRangeConverter(name string, low, high int64) func(value.Value) (int64, error) {
	return func(v value.Value) (int64, error) {
		n, err := v.ToInt()
		switch {
		case err != nil:
			return 0, fmt.Errorf("%s: %w", name, err)
		case n < low:
			return 0, fmt.Errorf("%s must be at least %d, not %d", name, low, n)
		case n > high:
			return 0, fmt.Errorf("%s must be at most %d, not %d", name, high, n)
		}
		return n, nil
	}
}
