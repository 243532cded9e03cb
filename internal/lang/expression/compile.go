package expression

import (
	"github.com/expr-lang/expr/ast"

	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/spec"
)

// A compiler turns the syntax trees of one Expr into closures.
type compiler struct {
	Scope
	source       *spec.Expression
	dependencies Dependencies
	locals       []Variable
	// usedLocals are the slots of the locals that the current subexpression reads.
	usedLocals []int
	// captured has the nodes that compileNode stores for the analysis of a predicate.
	captured map[ast.Node][]*subexpression
	// probes, if not nil, collects the subexpressions for ExplainCondition.
	probes *[]probe
	// tracksAggregates is true in conditions and in user functions, which conditions may call.
	tracksAggregates bool
	// alternatives are the calls of any and one whose false result only selects another branch.
	alternatives []ast.Node
	// skipsSelfComparison is true while checkSelfComparison compiles an operand.
	skipsSelfComparison bool
	// wrapBits is the WrapBits of the innermost enclosing call that has them.
	wrapBits int
}

// CompileExpression compiles an expression without ${}. Like the other Compile methods, it adds errors to
// s.Diagnostics, and returns nil if source is nil.
func (s Scope) CompileExpression(source *spec.Expression) *Expr {
	if source == nil {
		return nil
	}
	c := &compiler{Scope: s}
	return c.newExpr(source.Pos, c.compileSource(source))
}

func (c *compiler) newExpr(pos spec.Pos, compiled node) *Expr {
	return &Expr{Pos: pos, Dependencies: c.dependencies, node: compiled}
}

func (c *compiler) compileSource(source *spec.Expression) node {
	if c.Diagnostics.IsFull() {
		return invalidNode
	}
	c.source = source
	if !c.checkNumberLiterals() {
		return invalidNode
	}
	root := c.parseExpression(source)
	if root == nil || c.hasDivisionAsComment() {
		return invalidNode
	}
	c.collectAlternatives(root, false)
	return c.compileNode(root)
}

func (c *compiler) getSite(n ast.Node) site { return site{source: c.source, offset: n.Location().From} }

func (c *compiler) rejectNode(n ast.Node, format string, args ...any) node {
	c.ReportDiagnostic(c.getSite(n).newDiagnostic(format, args...))
	return invalidNode
}

func (c *compiler) compileNode(n ast.Node) node {
	if c.captured[n] != nil {
		return c.compileSubexpression(n, c.compileNode).node
	}
	compiled := c.compileReceiver(n)
	compiled.Type.markUsed("")
	c.addProbe(n, compiled)
	return compiled
}

// compileReceiver compiles n without marking all members of its value as used, for the left side of a member access.
func (c *compiler) compileReceiver(n ast.Node) node {
	if c.Diagnostics.IsFull() {
		return invalidNode
	}
	switch n := n.(type) {
	case *ast.NilNode:
		return newConstantNode(value.Nil)
	case *ast.BoolNode:
		return newConstantNode(value.NewBool(n.Value))
	case *ast.IntegerNode:
		return newConstantNode(value.NewInt(n.Value))
	case *ast.FloatNode:
		return newConstantNode(value.NewFloat(n.Value))
	case *ast.StringNode:
		c.checkStringLiteral(n)
		c.Globals.MarkUsed(n.Value) // a member name, as in x.name or get(x, "name")
		return newConstantNode(value.NewText(decodeByteEscapes(n.Value)))
	case *ast.BytesNode:
		return newConstantNode(value.NewText(decodeByteEscapes(string(n.Value))))
	case *ast.IdentifierNode:
		return c.compileIdentifier(n)
	case *ast.PointerNode:
		return c.compilePointer(n)
	case *ast.UnaryNode:
		return c.compileUnary(n)
	case *ast.BinaryNode:
		return c.compileBinary(n)
	case *ast.ConditionalNode:
		return c.compileConditional(n)
	case *ast.ChainNode:
		return c.compileReceiver(n.Node)
	case *ast.MemberNode:
		return c.compileMember(n)
	case *ast.SliceNode:
		return c.compileSlice(n)
	case *ast.CallNode:
		return c.compileCallNode(n)
	case *ast.BuiltinNode:
		return c.compileBuiltin(n)
	case *ast.VariableDeclaratorNode:
		return c.compileLet(n)
	case *ast.ArrayNode:
		return newListNode(c.getSite(n), c.compileNodes(n.Nodes))
	case *ast.MapNode:
		return c.compileMapLiteral(n)
	}
	return c.rejectNode(n, "an expression has one value, so only a let declaration may precede a semicolon")
}

func (c *compiler) compileNodes(nodes []ast.Node) []node {
	compiled := make([]node, len(nodes))
	for i, n := range nodes {
		compiled[i] = c.compileNode(n)
	}
	return compiled
}

func (c *compiler) compileConditional(n *ast.ConditionalNode) node {
	condition, then, otherwise := c.compileNode(n.Cond), c.compileNode(n.Exp1), c.compileNode(n.Exp2)
	isTrue := newBoolEvaluator(c.getSite(n.Cond), condition)
	return foldAnySize(node{eval: func(env *Env) value.Value {
		if isTrue(env) {
			return then.eval(env)
		}
		return otherwise.eval(env)
	}}, []node{condition, then, otherwise})
}

func newBoolEvaluator(location site, condition node) func(*Env) bool {
	return func(env *Env) bool {
		v := condition.eval(env)
		if v.GetKind() != value.BoolKind {
			location.abortEvaluation(v.NewTypeError("true or false"))
		}
		return v.GetBool()
	}
}
