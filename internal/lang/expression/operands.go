package expression

import (
	"github.com/expr-lang/expr/ast"

	"github.com/hbrun/hbrun/spec"
)

// An Operand is an operand of the outermost + operators of an expression, or the entire expression if it has none.
type Operand struct {
	// Name is set if the operand is only a name.
	Name string

	source *spec.Expression
	root   ast.Node
}

// SplitOperands returns the operands of source from left to right, or none after a syntax error.
func (s Scope) SplitOperands(source *spec.Expression) (operands []Operand) {
	var visitNode func(ast.Node)
	visitNode = func(n ast.Node) {
		if sum, ok := n.(*ast.BinaryNode); ok && sum.Operator == "+" {
			visitNode(sum.Left)
			visitNode(sum.Right)
		} else if identifier, ok := n.(*ast.IdentifierNode); ok {
			operands = append(operands, Operand{Name: identifier.Value, source: source, root: n})
		} else if n != nil {
			operands = append(operands, Operand{source: source, root: n})
		}
	}
	visitNode(s.parseExpression(source))
	return operands
}

// CompileOperand compiles one result of SplitOperands.
func (s Scope) CompileOperand(operand Operand) *Expr {
	c := &compiler{Scope: s, source: operand.source}
	return c.newExpr(operand.source.Pos, c.compileNode(operand.root))
}
