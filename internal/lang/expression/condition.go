package expression

import (
	"iter"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/hbrun/hbrun/spec"
)

// A probe is a subexpression whose value is reported when its condition is false.
type probe struct {
	source ast.Node
	eval   evaluator
}

// CompileCondition compiles an expression that supports ExplainCondition and FindEmptyAggregates.
func (s Scope) CompileCondition(source *spec.Expression) *Expr {
	if source == nil {
		return nil
	}
	var probes []probe
	c := &compiler{Scope: s, probes: &probes, tracksAggregates: true}
	x := c.newExpr(source.Pos, c.compileSource(source))
	x.probes = probes
	x.attachAggregateLog()
	return x
}

func (c *compiler) addProbe(n ast.Node, compiled node) {
	if c.probes == nil {
		return
	}
	switch n := n.(type) {
	case *ast.IdentifierNode, *ast.MemberNode, *ast.ChainNode, *ast.SliceNode, *ast.CallNode, *ast.BuiltinNode:
	case *ast.BinaryNode:
		if _, isArithmetic := operations[n.Operator]; !isArithmetic || n.Operator == "in" {
			return
		}
	default:
		return
	}
	// Evaluating a random or clock function again would report a value that the condition did not use.
	if !c.dependencies.Random && !c.dependencies.Clock || !hasCall(n) {
		*c.probes = append(*c.probes, probe{source: n, eval: compiled.eval})
	}
}

func hasCall(n ast.Node) bool {
	return ast.Find(n, func(n ast.Node) bool {
		switch n.(type) {
		case *ast.CallNode, *ast.BuiltinNode:
			return true
		}
		return false
	}) != nil
}

// A Subexpression is the source text of a part of a condition, and its formatted value.
type Subexpression struct{ Source, Value string }

// ExplainCondition evaluates and returns the subexpressions of the condition x.
func (x *Expr) ExplainCondition(env *Env) []Subexpression {
	const maxReported, maxEvaluated = 12, 48
	var values []Subexpression
	// The last probes are the outermost subexpressions.
	for _, probe := range slices.Backward(x.probes[max(0, len(x.probes)-maxEvaluated):]) {
		source := strings.ReplaceAll(decodeByteEscapes(probe.source.String()), minIntName, "-"+minIntName[1:])
		values = slices.DeleteFunc(values, func(reported Subexpression) bool { return reported.Source == source })
		// A subexpression that fails here was skipped by short-circuit evaluation.
		if v, err := (&Expr{node: node{eval: probe.eval}}).Eval(env); err == nil {
			values = append(values, Subexpression{Source: source, Value: v.String()})
		}
	}
	values = values[:min(len(values), maxReported)]
	slices.Reverse(values)
	return values
}

// CompileConjuncts yields each operand of the top-level && and "and" operators of source, with its normalized
// source text. An operand is compiled just before it is yielded, and its diagnostics are discarded.
func (s Scope) CompileConjuncts(source *spec.Expression) iter.Seq2[*Expr, string] {
	return func(yield func(*Expr, string) bool) {
		s.Diagnostics = new(spec.Diagnostics)
		for _, operand := range splitConjuncts(s.parseExpression(source)) {
			c := &compiler{Scope: s, source: source}
			if !yield(c.newExpr(source.Pos, c.compileNode(operand)), decodeByteEscapes(operand.String())) {
				return
			}
		}
	}
}

func splitConjuncts(n ast.Node) []ast.Node {
	if n == nil {
		return nil
	}
	if binary, ok := n.(*ast.BinaryNode); ok && (binary.Operator == "&&" || binary.Operator == "and") {
		return append(splitConjuncts(binary.Left), splitConjuncts(binary.Right)...)
	}
	return []ast.Node{n}
}
