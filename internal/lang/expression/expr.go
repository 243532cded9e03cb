package expression

import (
	"errors"

	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/spec"
)

// An Expr is a compiled expression, template, or tree of templates. It is safe for concurrent use. Its errors are
// *spec.Diagnostic, except those from a dataset's source or from the context.
type Expr struct {
	Pos          spec.Pos
	Dependencies Dependencies
	node

	// segments is set for a template with several parts.
	segments []segment
	// probes are the subexpressions that ExplainCondition reports.
	probes []probe
	// aggregateLog is set for a condition.
	aggregateLog *aggregateLog
}

type evaluator func(*Env) value.Value

// A node is a compiled subexpression.
type node struct {
	eval       evaluator
	Type       *Type
	isConstant bool
	// isMemoized is true if the node depends only on constants, but is too large for constant folding.
	isMemoized bool
	// isField is true if the node is only a reference to a field.
	isField bool
}

func newConstantNode(v value.Value) node {
	return node{eval: func(*Env) value.Value { return v }, isConstant: true}
}

// invalidNode replaces a subexpression that failed to compile.
var invalidNode = node{eval: func(*Env) value.Value { panic(evalPanic{ErrInvalidExpr}) }}

// ErrInvalidExpr is returned by an expression that failed to compile. The cause has already been reported.
var ErrInvalidExpr = errors.New("the scenario has errors")

// NewConstantExpr returns an Expr that evaluates to v.
func NewConstantExpr(v value.Value) *Expr { return &Expr{node: newConstantNode(v)} }

// NewInvalidExpr returns an Expr that fails with ErrInvalidExpr.
func NewInvalidExpr() *Expr { return &Expr{node: invalidNode} }

// NewComputedExpr returns an Expr that calls compute.
func NewComputedExpr(pos spec.Pos, t *Type, dependencies Dependencies, compute func(*Env) (value.Value, error)) *Expr {
	return &Expr{Pos: pos, Dependencies: dependencies, node: node{Type: t, eval: func(env *Env) value.Value {
		v, err := compute(env)
		if err != nil {
			panic(evalPanic{err})
		}
		if err := v.CheckLimits(); err != nil {
			panic(evalPanic{pos.NewDiagnostic("%v", err)})
		}
		return v
	}}}
}

// An evalPanic propagates an error through the closures, so that they need no error checks. endEvaluation recovers it.
type evalPanic struct{ err error }

// A site is an offset in the source of an expression.
type site struct {
	source *spec.Expression
	offset int // in runes, as in expr's syntax tree
}

// newSite returns the site of a YAML node that is not an expression, such as a list.
func newSite(pos spec.Pos) site { return site{source: &spec.Expression{Pos: pos}} }

func (s site) getPos() spec.Pos {
	runeCount := 0
	for byteOffset := range s.source.Source {
		if runeCount == s.offset {
			return s.source.GetPosAt(byteOffset)
		}
		runeCount++
	}
	return s.source.GetPosAt(len(s.source.Source))
}

func (s site) newDiagnostic(format string, args ...any) *spec.Diagnostic {
	return s.getPos().NewDiagnostic(format, args...)
}

func (s site) abortEvaluation(err error) { panic(evalPanic{siteError{err, s}}) }

// A siteError defers the expensive conversion of its site to a position until the error is reported.
type siteError struct {
	error
	location site
}

func (s site) mustValue(v value.Value, err error) value.Value {
	if err != nil {
		s.abortEvaluation(err)
	}
	return v
}

// chargeCollection charges the memory for itemCount items, checks the value limits, and returns collection.
func (s site) chargeCollection(env *Env, collection value.Value, itemCount int) value.Value {
	env.chargeMemory(s, itemCount*ItemSize)
	return s.mustValue(collection, collection.CheckLimits())
}

// endEvaluation must be deferred, and stores the error of an evalPanic in *err. An error in a nested evaluation also
// aborts the enclosing one, so only the outermost evaluation resets the stacks.
func (e *Env) endEvaluation(err *error) {
	e.evalDepth--
	if e.evalDepth == 0 {
		e.chargedBytes, e.steps, e.aggregateLog = 0, 0, nil
	}
	if recovered := recover(); recovered != nil {
		aborted, ok := recovered.(evalPanic)
		if !ok {
			panic(recovered)
		}
		if e.evalDepth == 0 {
			e.arguments, e.locals, e.frameStart, e.callDepth = e.arguments[:0], e.locals[:0], 0, e.baseCallDepth
		}
		*err = aborted.err
		if found, ok := aborted.err.(siteError); ok && !e.isFolding { //nolint:errorlint // it is never wrapped
			*err = found.location.newDiagnostic("%v", found.error)
		}
	}
}

// Eval computes the value.
func (x *Expr) Eval(env *Env) (v value.Value, err error) {
	env.evalDepth++
	defer env.endEvaluation(&err)
	return x.eval(env), nil
}

// GetConstantValue returns the value of x if it is a compile-time constant.
func (x *Expr) GetConstantValue() (value.Value, bool) {
	if !x.isConstant {
		return value.Nil, false
	}
	return x.eval(nil), true
}

// AttachPosition converts err, which may be nil, to a diagnostic at the position of x.
func (x *Expr) AttachPosition(err error) error {
	if err == nil {
		return nil
	}
	return x.Pos.NewDiagnostic("%v", err)
}

// EvalCondition evaluates a condition.
func (x *Expr) EvalCondition(env *Env) (bool, error) {
	v, err := x.Eval(env)
	if err == nil && v.GetKind() != value.BoolKind {
		err = x.AttachPosition(v.NewTypeError("true or false"))
	}
	return v.GetBool(), err
}

// AppendBytes appends the stored form of the value. If the value is nil, dst is unchanged and present is false.
func (x *Expr) AppendBytes(env *Env, dst []byte) (out []byte, present bool, err error) {
	// Most cells are a single field, which needs no panic recovery.
	if x.isField {
		return x.appendValue(dst, env.Fields[x.Dependencies.Fields[0]])
	}
	return x.appendComputed(env, dst)
}

func (x *Expr) appendComputed(env *Env, dst []byte) (out []byte, present bool, err error) {
	env.evalDepth++
	defer env.endEvaluation(&err)
	if x.segments != nil {
		end := len(dst) + value.MaxTextLength
		for i := range x.segments {
			dst = x.segments[i].appendBytes(env, dst)
			if len(dst) > end {
				return dst, false, x.AttachPosition(value.ErrTextTooLong)
			}
		}
		return dst, true, nil
	}
	return x.appendValue(dst, x.eval(env))
}

func (x *Expr) appendValue(dst []byte, v value.Value) (out []byte, present bool, err error) {
	if v.IsNil() {
		return dst, false, nil
	}
	dst, err = v.AppendText(dst)
	if err != nil {
		return dst, false, x.AttachPosition(err)
	}
	return dst, true, nil
}
