package expression

import (
	"github.com/expr-lang/expr/ast"

	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/spec"
)

// ParseSyntax returns the syntax tree of source, or reports a diagnostic and returns nil.
func (s Scope) ParseSyntax(source *spec.Expression) ast.Node { return s.parseExpression(source) }

// CompileSyntax compiles n, which is a node of the syntax tree of source.
func (s Scope) CompileSyntax(source *spec.Expression, n ast.Node) *Expr {
	c := &compiler{Scope: s, source: source}
	return c.newExpr(source.Pos, c.compileNode(n))
}

// NewFieldExpr returns an Expr that reads a slot of Env.Fields.
func NewFieldExpr(slot int) *Expr {
	return &Expr{
		Dependencies: Dependencies{Fields: []int{slot}},
		node:         node{isField: true, eval: func(env *Env) value.Value { return env.Fields[slot] }},
	}
}
