package inverse

import (
	"maps"
	"slices"

	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/functions"
	"github.com/hbrun/hbrun/spec"
)

// A namespace resolves the names of one expression to terms. It records no use of a name in the scenario's Globals,
// so that templates can be inverted while the scenario runs.
type namespace struct {
	expression.Globals
	builder *Builder
	locals  map[string]*term
	// isFunction is true in a user function, which cannot read the record.
	isFunction bool
	// prefersBuiltins hides the user functions that override built-in ones.
	prefersBuiltins bool
	source          *spec.Expression
	// reads collects the terms that the expression reads, other than constants.
	reads []*term
}

func (n namespace) withLocal(name string, t *term) namespace {
	n.locals = maps.Clone(n.locals)
	n.locals[name] = t
	return n
}

func (*namespace) MarkReferenced(string)       {}
func (*namespace) MarkUsed(string)             {}
func (*namespace) RegisterFixture(*spec.Value) {}

// LookupName treats every name that the scenario does not declare as a field of the record.
func (n *namespace) LookupName(name string, pos spec.Pos) (*expression.Expr, bool) {
	t := n.locals[name]
	if t == nil {
		if global, found := n.Globals.LookupName(name, pos); found || n.isFunction {
			return global, found
		}
		t = n.builder.getInput(name)
	}
	if t.isConstant {
		return expression.NewConstantExpr(t.constant), true
	}
	if !slices.Contains(n.reads, t) {
		n.reads = append(n.reads, t)
	}
	return expression.NewFieldExpr(t.slot), true
}

func (n *namespace) LookupFunction(name string, pos spec.Pos) (*expression.Function, bool) {
	if n.prefersBuiltins && n.builder.findFunction(name) != nil {
		return new(functions.SchemaCache).LookupFunction(name, pos)
	}
	return n.Globals.LookupFunction(name, pos)
}

// compileTerm returns a term, without a slot, for the expression that compile returns.
func (n namespace) compileTerm(compile func(expression.Scope) *expression.Expr) *term {
	n.reads = nil
	t := &term{expr: compile(expression.Scope{Globals: &n, Diagnostics: &n.builder.diagnostics})}
	if t.expr == nil {
		t.expr = expression.NewInvalidExpr()
	}
	t.reads = n.reads
	t.constant, t.isConstant = t.expr.GetConstantValue()
	return t
}
