package expression

import (
	"fmt"

	"github.com/expr-lang/expr/ast"
)

// Limits on the source of one expression.
const (
	MaxNodes   = 10_000 // names, literals, operators and calls
	MaxNesting = 500
)

var (
	nodeLimitMessage    = fmt.Sprintf("the expression has more than the limit of %d syntax nodes; put long lists under vars", MaxNodes)
	nestingLimitMessage = fmt.Sprintf("the expression nests deeper than the limit of %d levels", MaxNesting)
)

// A nodeCounter counts a shared node once for each parent, as compilation does. The parser shares b in a < b < c and a
// in a ?: b, so nesting those doubles the count at each level.
type nodeCounter struct{ count int }

// findExceededLimit returns the message for the limit that n exceeds, or "".
func (s *nodeCounter) findExceededLimit(n ast.Node, depth int) string {
	s.count++
	if s.count > 2*MaxNodes {
		return nodeLimitMessage
	} else if depth > MaxNesting {
		return nestingLimitMessage
	}
	for _, child := range listChildren(n) {
		if message := s.findExceededLimit(child, depth+1); message != "" {
			return message
		}
	}
	return ""
}

// listChildren returns the children of n, which may include nil. ast.Walk is not used because it cannot stop early.
func listChildren(n ast.Node) []ast.Node {
	switch n := n.(type) {
	case *ast.UnaryNode:
		return []ast.Node{n.Node}
	case *ast.ChainNode:
		return []ast.Node{n.Node}
	case *ast.PredicateNode:
		return []ast.Node{n.Node}
	case *ast.BinaryNode:
		return []ast.Node{n.Left, n.Right}
	case *ast.MemberNode:
		return []ast.Node{n.Node, n.Property}
	case *ast.PairNode:
		return []ast.Node{n.Key, n.Value}
	case *ast.VariableDeclaratorNode:
		return []ast.Node{n.Value, n.Expr}
	case *ast.SliceNode:
		return []ast.Node{n.Node, n.From, n.To}
	case *ast.ConditionalNode:
		return []ast.Node{n.Cond, n.Exp1, n.Exp2}
	case *ast.CallNode:
		return append([]ast.Node{n.Callee}, n.Arguments...)
	case *ast.BuiltinNode:
		return n.Arguments
	case *ast.ArrayNode:
		return n.Nodes
	case *ast.MapNode:
		return n.Pairs
	case *ast.SequenceNode:
		return n.Nodes
	}
	return nil
}
