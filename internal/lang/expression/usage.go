package expression

import "github.com/expr-lang/expr/ast"

// compileContainer compiles n for an operation that passes on only the length of a list, or its items with their
// type. Such a list does not count as used; its items report their own uses.
func (c *compiler) compileContainer(n ast.Node) node {
	compiled := c.compileReceiver(n)
	compiled.Type.markContainerUsed()
	c.addProbe(n, compiled)
	return compiled
}

func (t *Type) markContainerUsed() {
	if t.GetItemType() == nil {
		t.markUsed("")
	}
}

// compileLoopInput compiles the list of a function that takes a predicate.
func (c *compiler) compileLoopInput(n *ast.BuiltinNode) node {
	// The results of these calls contain items without their type.
	if len(n.Arguments) == 1 || n.Name == "groupBy" || n.Name == "reduce" {
		return c.compileNode(n.Arguments[0])
	}
	return c.compileContainer(n.Arguments[0])
}

// compileArguments compiles the arguments of a call to the function name.
func (c *compiler) compileArguments(name string, nodes []ast.Node) []node {
	if name == "len" && len(nodes) == 1 {
		return []node{c.compileContainer(nodes[0])}
	}
	return c.compileNodes(nodes)
}
