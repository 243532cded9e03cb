package expression

import (
	"fmt"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/hbrun/hbrun/internal/lang/value"
)

type operation func(a, b value.Value) (value.Value, error)

var operations = map[string]operation{
	"+": value.Add, "-": value.Subtract, "*": value.Multiply, "/": value.Divide, "%": value.ComputeRemainder,
	"**": value.ComputePower, "^": value.ComputePower, "..": buildRange, "in": testMembership,
	"contains": newTextOperation(strings.Contains), "startsWith": newTextOperation(strings.HasPrefix), "endsWith": newTextOperation(strings.HasSuffix),
}

func (c *compiler) compileUnary(n *ast.UnaryNode) node {
	location, operand := c.getSite(n), c.compileNode(n.Node)
	var eval evaluator
	switch n.Operator {
	case "-":
		eval = c.newNegationEvaluator(location, operand)
	case "+":
		eval = func(env *Env) value.Value { return location.mustValue(operand.eval(env).ToNumber()) }
	default:
		isTrue := newBoolEvaluator(location, operand)
		eval = func(env *Env) value.Value { return value.NewBool(!isTrue(env)) }
	}
	return foldConstant(node{eval: eval}, operand)
}

func (c *compiler) compileBinary(n *ast.BinaryNode) node {
	if name := getEnvIdentifier(n.Right, n.Left); name != nil && n.Operator == "in" {
		return c.compileEnvTest(name)
	}
	c.checkSelfComparison(n)
	compileRight := c.compileNode
	if n.Operator == "in" {
		compileRight = func(list ast.Node) node { return c.compileSearchedList(list, c.compileNode) }
	}
	location, left, right := c.getSite(n), c.compileNode(n.Left), compileRight(n.Right)
	var eval evaluator
	switch n.Operator {
	case "&&", "and":
		first, second := newBoolEvaluator(c.getSite(n.Left), left), newBoolEvaluator(c.getSite(n.Right), right)
		eval = func(env *Env) value.Value { return value.NewBool(first(env) && second(env)) }
	case "||", "or":
		first, second := newBoolEvaluator(c.getSite(n.Left), left), newBoolEvaluator(c.getSite(n.Right), right)
		eval = func(env *Env) value.Value { return value.NewBool(first(env) || second(env)) }
	case "??":
		eval = func(env *Env) value.Value {
			if v := left.eval(env); !v.IsNil() {
				return v
			}
			return right.eval(env)
		}
	case "==", "!=", "<", "<=", ">", ">=":
		eval = c.compileComparison(location, n.Operator, left, right, c.trackEquality(n, left, right))
	case "matches":
		eval = c.compileMatch(location, c.getSite(n.Right), left, right)
	case "in":
		eval = newMembershipEvaluator(location, left, right)
	case "contains":
		eval = newSearchEvaluator(location, operations[n.Operator], left, right)
	default:
		eval = newOperationEvaluator(location, c.getOperation(n.Operator), left, right)
	}
	return foldConstant(node{eval: eval}, left, right)
}

func newOperationEvaluator(location site, operate operation, left, right node) evaluator {
	return func(env *Env) value.Value {
		v := location.mustValue(operate(left.eval(env), right.eval(env)))
		if v.GetKind() == value.TextKind {
			env.chargeMemory(location, len(v.GetText()))
		}
		return v
	}
}

// newSearchEvaluator is newOperationEvaluator for an operator that traverses its operands.
func newSearchEvaluator(location site, operate operation, left, right node) evaluator {
	return func(env *Env) value.Value {
		a, b := left.eval(env), right.eval(env)
		env.chargeTraversal(location, a)
		env.chargeTraversal(location, b)
		return location.mustValue(operate(a, b))
	}
}

func checkTextOperands(a, b value.Value) error {
	for _, v := range []value.Value{a, b} {
		if v.GetKind() != value.TextKind {
			return v.NewTypeError("text")
		}
	}
	return nil
}

func newTextOperation(test func(a, b string) bool) operation {
	return func(a, b value.Value) (value.Value, error) {
		a, b = a.RestoreText(), b.RestoreText()
		if err := checkTextOperands(a, b); err != nil {
			return value.Nil, err
		}
		return value.NewBool(test(a.GetText(), b.GetText())), nil
	}
}

func buildRange(from, to value.Value) (value.Value, error) {
	first, err := from.ToInt()
	if err != nil {
		return value.Nil, err
	}
	last, err := to.ToInt()
	if err != nil || last < first {
		return value.NewList(nil), err
	}
	if uint64(last-first) >= value.MaxRange {
		return value.Nil, fmt.Errorf("the range %d..%d is longer than the limit of %d; repeat has no limit", first, last, value.MaxRange)
	}
	return value.NewRange(first, int32(last-first+1)), nil
}

func testMembership(item, collection value.Value) (value.Value, error) {
	switch collection.GetKind() {
	case value.MapKind:
		name, err := item.ToText()
		return value.NewBool(collection.GetMap().GetShape().FindIndex(name) >= 0), err
	case value.ListKind:
		if collection.IsRange() && collection.GetLength() > 0 && item.IsNumber() {
			n, err := item.ToInt()
			return value.NewBool(err == nil && n >= collection.GetItem(0).GetInt() && n <= collection.GetItem(collection.GetLength()-1).GetInt()), nil
		}
		for i := range collection.GetLength() {
			if equal, err := value.Equal(item, collection.GetItem(i)); equal || err != nil {
				return value.NewBool(equal), err
			}
		}
		return value.NewBool(false), nil
	}
	return value.Nil, collection.NewTypeError("a list or a mapping after in")
}
