package expression

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/expr-lang/expr/ast"

	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/spec"
)

// An aggregateSite is a call or comparison that can make a condition true without examining any item.
type aggregateSite struct {
	site
	description string
}

// An aggregateLog records, for one condition, which sites ever had a non-empty input.
type aggregateLog struct {
	hadItems sync.Map // *aggregateSite to *atomic.Bool
}

func (s *aggregateSite) recordInput(env *Env, itemCount int) {
	if env.aggregateLog == nil {
		return
	}
	entry, found := env.aggregateLog.hadItems.Load(s)
	if !found {
		entry, _ = env.aggregateLog.hadItems.LoadOrStore(s, new(atomic.Bool))
	}
	// Loading first keeps concurrent workers from writing to a shared cache line.
	if hadItems := entry.(*atomic.Bool); itemCount > 0 && !hadItems.Load() {
		hadItems.Store(true)
	}
}

func (x *Expr) attachAggregateLog() {
	if x.isConstant {
		return
	}
	x.aggregateLog = new(aggregateLog)
	evaluate := x.eval
	x.eval = func(env *Env) value.Value {
		env.aggregateLog = x.aggregateLog // reset when the evaluation ends
		return evaluate(env)
	}
}

// FindEmptyAggregates reports the aggregate calls of a condition, including those in the user functions that
// it calls, whose input was empty in every evaluation so far. Calls that were never evaluated are not reported.
func (x *Expr) FindEmptyAggregates() spec.Diagnostics {
	if x == nil || x.aggregateLog == nil {
		return nil
	}
	var diagnostics spec.Diagnostics
	for key, hadItems := range x.aggregateLog.hadItems.Range {
		if location := key.(*aggregateSite); !hadItems.(*atomic.Bool).Load() {
			diagnostics.Add(location.newDiagnostic("%s in every evaluation, so the check compared nothing", location.description).
				WithHint("correct the read or the data; if no items are expected, write count: 0 or len(list) == 0"))
		}
	}
	return diagnostics.SortUnique()
}

// collectAlternatives finds the calls of any and one below n that cannot make a condition true by being false.
func (c *compiler) collectAlternatives(n ast.Node, hasAlternative bool) {
	switch n := n.(type) {
	case *ast.BinaryNode:
		if isOr := n.Operator == "||" || n.Operator == "or"; isOr || n.Operator == "&&" || n.Operator == "and" {
			c.collectAlternatives(n.Left, hasAlternative || isOr)
			c.collectAlternatives(n.Right, hasAlternative || isOr)
		}
	case *ast.ConditionalNode:
		c.collectAlternatives(n.Cond, true)
		c.collectAlternatives(n.Exp1, hasAlternative)
		c.collectAlternatives(n.Exp2, hasAlternative)
	case *ast.VariableDeclaratorNode:
		c.collectAlternatives(n.Expr, hasAlternative)
	case *ast.BuiltinNode:
		if hasAlternative && (n.Name == "any" || n.Name == "one") {
			c.alternatives = append(c.alternatives, n)
		}
		if (n.Name == "all" || n.Name == "any") && len(n.Arguments) > 1 {
			c.collectAlternatives(n.Arguments[1].(*ast.PredicateNode).Node, hasAlternative)
		}
	}
}

func isListLiteral(n ast.Node) bool {
	_, isLiteral := n.(*ast.ArrayNode)
	return isLiteral
}

func (c *compiler) newCallSite(call ast.Node, name string) *aggregateSite {
	return &aggregateSite{site: c.getSite(call), description: fmt.Sprintf("the input of %s was empty", name)}
}

// trackLoopInput wraps list, the first argument of call. Loops that only transform a list are not tracked,
// because the aggregate or comparison that consumes their result is.
func (c *compiler) trackLoopInput(call *ast.BuiltinNode, list node) node {
	transforms := call.Name == "map" || call.Name == "sortBy" || call.Name == "groupBy"
	if !c.tracksAggregates || transforms || isListLiteral(call.Arguments[0]) || slices.Contains(c.alternatives, ast.Node(call)) {
		return list
	}
	tracked := c.newCallSite(call, call.Name)
	return node{Type: list.Type, eval: func(env *Env) value.Value {
		items := list.eval(env)
		if items.GetKind() == value.ListKind {
			tracked.recordInput(env, items.GetLength())
		}
		return items
	}}
}

// trackFunction returns a copy of function that records the total length of its list arguments.
func (c *compiler) trackFunction(call ast.Node, name string, function *Function, arguments []ast.Node) *Function {
	if !c.tracksAggregates || slices.ContainsFunc(arguments, isListLiteral) {
		return function
	}
	tracked, wrapper := c.newCallSite(call, name), *function
	wrapper.Run = func(call Call) value.Value {
		itemCount, hasList := 0, false
		for _, argument := range call.Args {
			if argument.GetKind() == value.ListKind {
				itemCount, hasList = itemCount+argument.GetLength(), true
			}
		}
		if hasList {
			tracked.recordInput(call.Env, itemCount)
		}
		return function.Run(call)
	}
	return &wrapper
}

// trackEquality returns the site of an == between two computed values, such as keys == sort(keys), or nil.
func (c *compiler) trackEquality(n *ast.BinaryNode, left, right node) *aggregateSite {
	// Inside a predicate, two empty lists are ordinary values of the item that is compared.
	_, inPredicate := findLast(c.locals, "#")
	if !c.tracksAggregates || n.Operator != "==" || left.isConstant || right.isConstant || inPredicate {
		return nil
	}
	return &aggregateSite{site: c.getSite(n), description: "both operands of == were empty lists"}
}
