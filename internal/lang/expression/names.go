package expression

import (
	"cmp"
	"math"
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/support/suggest"
)

func (c *compiler) compileIdentifier(n *ast.IdentifierNode) node {
	name := n.Value
	if local, ok := c.lookupLocal(name); ok {
		return local
	}
	c.Globals.MarkUsed(name)
	if field, ok := findLast(c.Fields, name); ok {
		slot := field.Slot
		c.dependencies.Merge(Dependencies{Fields: []int{slot}})
		return node{Type: field.Type, isField: true, eval: func(env *Env) value.Value { return env.Fields[slot] }}
	}
	if binding, ok := findLast(c.Bindings, name); ok {
		slot := binding.Slot
		c.dependencies.Merge(Dependencies{Bindings: []int{slot}})
		return c.eraseIfShadowable(node{Type: binding.Type, eval: func(env *Env) value.Value { return env.Bindings[slot] }})
	}
	if name == minIntName {
		return newConstantNode(value.NewInt(int64(math.MinInt64)))
	}
	if global, ok := c.Globals.LookupName(name, c.source.Pos); ok {
		c.dependencies.Merge(global.Dependencies)
		return c.eraseIfShadowable(global.node)
	}
	if c.HasUnknownFields {
		c.Globals.MarkReferenced(name)
	} else {
		c.reportUnknownName(n)
	}
	return invalidNode
}

// eraseIfShadowable discards the type and constant value of found if a field that is not yet known may shadow it.
func (c *compiler) eraseIfShadowable(found node) node {
	if c.HasUnknownFields {
		found.Type.markUsed("")
		return node{eval: found.eval}
	}
	return found
}

// maxHints limits the diagnostics that get a spelling suggestion, because each one compares all names.
const maxHints = 100

func (c *compiler) suggestName(word string, listCandidates func() []string) string {
	if len(*c.Diagnostics) > maxHints {
		return ""
	}
	return suggest.FormatHint(word, listCandidates())
}

func (c *compiler) listVisibleNames() []string {
	var names []string
	listed := map[string]bool{"": true}
	for _, variable := range slices.Concat(c.locals, c.Fields, c.Bindings) {
		if !listed[variable.Name] && variable.Name[0] != '#' {
			listed[variable.Name], names = true, append(names, variable.Name)
		}
	}
	return append(names, c.Globals.ListNames()...)
}

// foreignNameHints maps keywords of other languages to suggestions.
var foreignNameHints = map[string]string{
	"null": `did you mean "nil"?`, "None": `did you mean "nil"?`, "True": `did you mean "true"?`, "False": `did you mean "false"?`,
	envName: `$env takes a literal name, as in $env["first name"]`,
}

// foreignFunctionHints maps functions of HBase's Java API and of SQL to their equivalents.
var foreignFunctionHints = map[string]string{
	"toBytes": "choose the encoding, such as i32(n), i64(n) or f64(x); text needs none", "md5Hex": "write hex(md5(b))",
	"toBinary": "write string(n, 2) for binary digits, or i64(n) for bytes", "uuid": `write fake("uuid")`,
	"orderedInt32": `write ordered("int32", n)`, "orderedInt64": `write ordered("int64", n)`, "orderedString": `write ordered("string", text)`,
}

func (c *compiler) reportUnknownName(n *ast.IdentifierNode) {
	diagnostic := c.getSite(n).newDiagnostic("unknown name %q", n.Value).WithHint(cmp.Or(foreignNameHints[n.Value], c.suggestName(n.Value, c.listVisibleNames)))
	if c.OnUnknownName != nil {
		c.OnUnknownName(diagnostic, n.Value)
	}
	c.ReportDiagnostic(diagnostic)
}

func (c *compiler) lookupLocal(name string) (node, bool) {
	local, ok := findLast(c.locals, name)
	slot := local.Slot
	if ok {
		c.usedLocals = appendDistinct(c.usedLocals, []int{slot})
	}
	return node{Type: local.Type, eval: func(env *Env) value.Value { return env.locals[env.frameStart+slot] }}, ok
}

// compileWithLocals compiles n with additional locals, which the caller must push before evaluating n.
func (c *compiler) compileWithLocals(n ast.Node, locals ...Variable) node {
	outer, probes := c.locals, c.probes
	defer func() { c.locals, c.probes = outer, probes }()
	c.probes = nil
	for _, local := range locals {
		local.Slot = len(c.locals)
		c.locals = append(slices.Clip(c.locals), local)
	}
	return c.compileNode(n)
}

func (c *compiler) compileLet(n *ast.VariableDeclaratorNode) node {
	bound := c.compileNode(n.Value)
	body := c.compileWithLocals(n.Expr, Variable{Name: n.Name, Type: bound.Type})
	return node{Type: body.Type, eval: func(env *Env) value.Value {
		v := bound.eval(env)
		env.locals = append(env.locals, v)
		v = body.eval(env)
		env.locals = env.locals[:len(env.locals)-1]
		return v
	}}
}

// envName is expr's mapping of all names. Only a literal key is supported, which is sufficient for a column name such
// as "first name".
const envName = "$env"

// getEnvIdentifier returns the identifier that $env["name"] or "name" in $env refers to, or nil.
func getEnvIdentifier(receiver, property ast.Node) *ast.IdentifierNode {
	mapping, isName := receiver.(*ast.IdentifierNode)
	literal, isLiteral := property.(*ast.StringNode)
	if !isName || !isLiteral || mapping.Value != envName {
		return nil
	}
	name := &ast.IdentifierNode{Value: decodeByteEscapes(literal.Value)}
	name.SetLocation(literal.Location())
	return name
}

// isInScope reports whether name is a local, a field, a binding or a global.
func (c *compiler) isInScope(name string) bool {
	return slices.ContainsFunc([][]Variable{c.locals, c.Fields, c.Bindings}, func(variables []Variable) bool {
		_, found := findLast(variables, name)
		return found
	}) || slices.Contains(c.Globals.ListNames(), name)
}

// compileEnvTest compiles "name" in $env.
func (c *compiler) compileEnvTest(name *ast.IdentifierNode) node {
	declared := c.isInScope(name.Value)
	if !declared && c.HasUnknownFields {
		return c.compileIdentifier(name)
	}
	return newConstantNode(value.NewBool(declared))
}
