package inverse

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/expr-lang/expr/ast"

	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/spec"
)

func (b *Builder) buildSource(n namespace, source *spec.Expression) *term {
	n.source = source
	root := expression.Scope{Diagnostics: &b.diagnostics}.ParseSyntax(source)
	if root == nil {
		return b.addTerm(&term{expr: expression.NewInvalidExpr()})
	}
	return b.buildNode(n, root)
}

func (b *Builder) buildNodes(n namespace, nodes ...ast.Node) []*term {
	terms := make([]*term, len(nodes))
	for i, node := range nodes {
		terms[i] = b.buildNode(n, node)
	}
	return terms
}

func (b *Builder) buildNode(n namespace, node ast.Node) *term {
	t := n.compileTerm(func(s expression.Scope) *expression.Expr { return s.CompileSyntax(n.source, node) })
	if t.isConstant {
		return b.addConstant(t.constant)
	}
	switch node := node.(type) {
	case *ast.IdentifierNode:
		if len(t.reads) == 1 {
			return t.reads[0]
		}
	case *ast.ChainNode:
		return b.buildNode(n, node.Node)
	case *ast.VariableDeclaratorNode:
		return b.addAlias(t, b.buildNode(n.withLocal(node.Name, b.buildNode(n, node.Value)), node.Expr))
	case *ast.MemberNode:
		return b.buildMember(n, t, node)
	case *ast.UnaryNode:
		return b.addCall(n, t, node.Operator, b.buildNode(n, node.Node))
	case *ast.BinaryNode:
		return b.addOperator(n, t, node.Operator, b.buildNode(n, node.Left), b.buildNode(n, node.Right))
	case *ast.ConditionalNode:
		return b.addConditional(n, t, b.buildNodes(n, node.Cond, node.Exp1, node.Exp2))
	case *ast.SliceNode:
		return b.buildSlice(n, t, node)
	case *ast.ArrayNode:
		return b.addCollection(t, nil, b.buildNodes(n, node.Nodes...))
	case *ast.MapNode:
		var keys, members []*term
		for _, pair := range node.Pairs {
			keys, members = append(keys, b.buildNode(n, pair.(*ast.PairNode).Key)), append(members, b.buildNode(n, pair.(*ast.PairNode).Value))
		}
		return b.addCollection(t, keys, members)
	case *ast.BuiltinNode:
		return b.buildCall(n, t, node.Name, node.Arguments)
	case *ast.CallNode:
		if callee, isFunction := node.Callee.(*ast.IdentifierNode); isFunction {
			return b.buildCall(n, t, callee.Value, node.Arguments)
		}
	}
	return b.addTerm(t)
}

func (b *Builder) buildMember(n namespace, t *term, node *ast.MemberNode) *term {
	if receiver, isName := node.Node.(*ast.IdentifierNode); isName && receiver.Value == "$env" {
		if len(t.reads) == 1 {
			return t.reads[0]
		}
		return b.addTerm(t)
	}
	container, key := b.buildNode(n, node.Node).resolveAliases(), b.buildNode(n, node.Property)
	isIndex := key.kind == value.IntKind && key.constant.GetInt() >= 0 && key.constant.GetInt() < maxInlinedTerms
	if !container.isLeaf() || !key.isConstant || !isIndex && key.kind != value.TextKind {
		return b.addTerm(t)
	}
	t.operation, t.args, t.keys = memberOperation, []*term{container}, []value.Value{key.constant}
	return b.internTerm(t, fmt.Sprint(memberOperation, container.slot, key.slot))
}

func (b *Builder) buildSlice(n namespace, t *term, node *ast.SliceNode) *term {
	args := []*term{b.buildNode(n, node.Node), b.addConstant(value.NewInt(0)), b.addConstant(value.NewInt(unboundedLength))}
	for i, bound := range []ast.Node{node.From, node.To} {
		if bound != nil {
			args[1+i] = b.buildNode(n, bound)
		}
	}
	return b.addCall(n, t, "[:]", args...)
}

func (b *Builder) addOperator(n namespace, t *term, operator string, left, right *term) *term {
	switch {
	case operator == "+" && (left.getKind() == value.TextKind || right.getKind() == value.TextKind):
		left.inferKind(value.TextKind)
		right.inferKind(value.TextKind)
		return b.addConcat(t, []*term{left, right})
	case operator == "+" || operator == "-" || operator == "*":
		for _, pair := range [][2]*term{{left, right}, {right, left}} {
			if kind := pair[0].getKind(); kind == value.FloatKind || kind == value.IntKind && t.kind != value.FloatKind {
				t.kind = kind
				pair[1].inferKind(value.IntKind)
			}
		}
	case operator == "??":
		t.kind = left.getKind()
	}
	return b.addCall(n, t, operator, left, right)
}

// addConditional treats a conditional as its only branch that can produce bytes, if there is one.
func (b *Builder) addConditional(n namespace, t *term, args []*term) *term {
	condition, then, otherwise := args[0], args[1], args[2]
	isNil := func(branch *term) bool { return branch.isConstant && branch.constant.IsNil() }
	var branch *term
	switch {
	case condition.isConstant && condition.constant.GetBool():
		return b.addAlias(t, then)
	case condition.isConstant:
		return b.addAlias(t, otherwise)
	case isNil(otherwise):
		branch = then
	case isNil(then):
		branch = otherwise
	}
	if branch == nil || branch.isConstant {
		return b.addCall(n, t, "?:", args...)
	}
	return b.addAlias(t, branch)
}

func (b *Builder) buildCall(n namespace, t *term, name string, argumentNodes []ast.Node) *term {
	if name == "map" {
		return b.buildMap(n, t, argumentNodes)
	}
	if slices.Contains(expression.ListLoopNames(), name) {
		return b.addTerm(t)
	}
	args := b.buildNodes(n, argumentNodes...)
	if function := b.findFunction(name); function != nil {
		return b.inlineFunction(t, name, function, args)
	}
	switch {
	case len(args) == 0:
		return b.addTerm(t)
	case name == "format":
		return b.addFormat(n, t, args)
	case name == "interleave":
		args = []*term{b.addCollection(&term{}, nil, args), b.addConstant(value.NewInt(len(args)))}
	case name == "join" && args[0].resolveAliases().operation == listOperation:
		var parts []*term
		for _, item := range args[0].resolveAliases().args {
			parts = append(append(parts, item), args[1:]...)
		}
		return b.addConcat(t, parts[:max(0, len(parts)-len(args[1:]))])
	}
	return b.addCall(n, t, name, args...)
}

func (b *Builder) inlineFunction(t *term, name string, function *spec.Function, args []*term) *term {
	if slices.Contains(b.inlining, name) || len(args) != len(function.Args) || b.slotCount > maxInlinedTerms {
		return b.addTerm(t)
	}
	body := namespace{Globals: b.record.Globals, builder: b, locals: map[string]*term{}, isFunction: true}
	for i, parameter := range function.Args {
		body.locals[parameter.Text] = args[i]
	}
	b.inlining = append(b.inlining, name)
	defer func() { b.inlining = b.inlining[:len(b.inlining)-1] }()
	return b.addAlias(t, b.buildTree(body, function.Return))
}

// addCall completes t as a call of a built-in function or an operator.
func (b *Builder) addCall(n namespace, t *term, name string, args ...*term) *term {
	key := name
	for _, argument := range args {
		key += " " + strconv.Itoa(argument.resolveAliases().slot)
	}
	if earlier := b.interned[key]; earlier != nil {
		return earlier
	}
	t.operation, t.args, t.rule = name, args, rules[name+"/"+strconv.Itoa(len(args))]
	if t.rule.result != value.NilKind {
		t.kind = t.rule.result
	}
	if t.rule.argument != value.TextKind {
		args[0].inferKind(t.rule.argument)
	}
	t.decoders = b.compileDecoders(n, t)
	return b.internTerm(t, key)
}

func (b *Builder) compileDecoders(n namespace, t *term) map[int]decoder {
	if t.rule.newDecoder != nil {
		if decode := t.rule.newDecoder(t, n.GetZone()); decode != nil {
			return map[int]decoder{0: decode}
		}
	}
	if t.rule.inverses == nil || t.rule.isInvertible != nil && !t.rule.isInvertible(t) {
		return nil
	}
	n.locals, n.prefersBuiltins = map[string]*term{"y": b.result}, true
	for i, argument := range t.args {
		n.locals[string(rune('a'+i))] = argument
	}
	decoders, resultSlot := map[int]decoder{}, b.result.slot
	for i, source := range t.rule.inverses {
		// The position resolves the path of a schema file.
		expr := n.compileTerm(func(s expression.Scope) *expression.Expr {
			return s.CompileExpression(&spec.Expression{Pos: n.source.Pos, Source: source})
		}).expr
		decoders[i] = func(env *workspace, result value.Value) (value.Value, error) {
			env.Fields[resultSlot] = result
			return expr.Eval(env.Env)
		}
	}
	return decoders
}
