package expression

import (
	"slices"
	"sync"

	"github.com/expr-lang/expr/ast"

	"github.com/hbrun/hbrun/spec"
)

// This file analyzes a condition over the items of a list, to find the comparisons that an index can answer.

// A subexpression is a compiled node with its own dependencies.
type subexpression struct {
	node
	syntax       ast.Node
	dependencies Dependencies
	// locals are the slots of the local variables that it reads but does not declare.
	locals []int
}

func (s *subexpression) isDeterministic() bool {
	return !s.dependencies.Random && !s.dependencies.Clock && len(s.dependencies.Scans) == 0
}

// compileSubexpression calls compile, and also returns the dependencies of n alone.
func (c *compiler) compileSubexpression(n ast.Node, compile func(ast.Node) node) subexpression {
	outerDependencies, outerLocals := c.dependencies, c.usedLocals
	c.dependencies, c.usedLocals = Dependencies{}, nil
	captured := c.captured[n]
	delete(c.captured, n)
	compiled := subexpression{node: compile(n), syntax: n}
	compiled.dependencies = c.dependencies
	compiled.locals = slices.DeleteFunc(c.usedLocals, func(slot int) bool { return slot >= len(c.locals) })
	outerDependencies.Merge(compiled.dependencies)
	c.dependencies, c.usedLocals = outerDependencies, appendDistinct(outerLocals, compiled.locals)
	for _, destination := range captured {
		*destination = compiled
	}
	return compiled
}

// A term is a node of a condition's tree of logical operators.
type term struct {
	operator string // &&, ||, a comparison, or "" for any other expression
	children []*term
	// whole, left and right are set for a leaf when the condition is compiled. Only a comparison has left and right.
	whole, left, right subexpression
}

// mirroredOperators has the indexable comparisons, each with its equivalent for swapped operands.
var mirroredOperators = map[string]string{
	"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<=", "startsWith": "isPrefixOf", "in": "",
}

// captureTerms must precede the compilation of n, which then fills in the subexpressions of the result.
func (c *compiler) captureTerms(n ast.Node) *term {
	t := &term{}
	binary, _ := n.(*ast.BinaryNode)
	if conjuncts := splitConjuncts(n); len(conjuncts) > 1 {
		t.operator = "&&"
		for _, conjunct := range conjuncts {
			t.children = append(t.children, c.captureTerms(conjunct))
		}
		return t
	}
	if binary != nil && (binary.Operator == "||" || binary.Operator == "or") {
		return &term{operator: "||", children: []*term{c.captureTerms(binary.Left), c.captureTerms(binary.Right)}}
	}
	c.captureNode(n, &t.whole)
	if binary == nil {
		return t
	}
	if _, isComparison := mirroredOperators[binary.Operator]; isComparison {
		t.operator = binary.Operator
		c.captureNode(binary.Left, &t.left)
		c.captureNode(binary.Right, &t.right)
	}
	return t
}

// captureNode allows several destinations for n, because the comparisons of a < n < b share it.
func (c *compiler) captureNode(n ast.Node, destination *subexpression) {
	if c.captured == nil {
		c.captured = map[ast.Node][]*subexpression{}
	}
	c.captured[n] = append(c.captured[n], destination)
}

// A role classifies a subexpression by what it depends on.
type role int

const (
	opaqueRole  role = iota
	keyRole          // the item, and nothing else that varies between evaluations
	operandRole      // anything but the item
)

// A FieldRole describes a field to CompilePredicate.
type FieldRole int

// The field roles.
const (
	UnknownField FieldRole = iota // not computed yet when the candidates are selected
	ItemField                     // the item, or one of its fields
	DerivedField                  // computed from item fields only
	OuterField                    // the same for all items
)

// A test is a term whose operands have roles.
type test struct {
	operator string // as in term, with key on the left; "isTrue" for a condition that is only a key or an operand
	children []*test
	// key and operand are both nil if the test is opaque.
	key, operand *subexpression
	// getKeyName identifies key among the indexes of a list.
	getKeyName func() string
}

func newTest(t *term, getRole func(*subexpression) role) *test {
	if t.children != nil {
		result := &test{operator: t.operator}
		for _, child := range t.children {
			result.children = append(result.children, newTest(child, getRole))
		}
		return result
	}
	hasRole := func(s *subexpression, expected role) bool {
		return s.eval != nil && s.isDeterministic() && getRole(s) == expected
	}
	newKeyTest := func(key *subexpression, operator string, operand *subexpression) *test {
		return &test{operator: operator, key: key, operand: operand, getKeyName: sync.OnceValue(func() string {
			if key.isField {
				return key.syntax.String()
			}
			return ast.Dump(key.syntax) // String does not distinguish 1 from 1.0
		})}
	}
	switch {
	case hasRole(&t.whole, operandRole):
		return &test{operator: "isTrue", operand: &t.whole}
	case t.operator != "in" && hasRole(&t.left, keyRole) && hasRole(&t.right, operandRole):
		return newKeyTest(&t.left, t.operator, &t.right)
	case t.operator != "in" && hasRole(&t.right, keyRole) && hasRole(&t.left, operandRole):
		return newKeyTest(&t.right, mirroredOperators[t.operator], &t.left)
	case hasRole(&t.whole, keyRole):
		return newKeyTest(&t.whole, "isTrue", nil)
	case hasRole(&t.left, keyRole) && hasRole(&t.right, operandRole):
		return newKeyTest(&t.left, t.operator, &t.right)
	}
	return &test{}
}

// containsTest reports whether t or a test below it satisfies match.
func (t *test) containsTest(match func(*test) bool) bool {
	return match(t) || slices.ContainsFunc(t.children, func(child *test) bool { return child.containsTest(match) })
}

// isFieldComparison reports whether t compares a plain field by equality or order.
func (t *test) isFieldComparison() bool {
	_, isOrdering := orderingResults[t.operator]
	return t.key != nil && t.key.isField && (isOrdering || t.operator == "==")
}

// A Predicate selects the items of a list for which a condition can be true.
type Predicate struct {
	root    *test
	globals Globals
	// KeyPrefix distinguishes the indexes of predicates whose item fields have the same names but other values.
	KeyPrefix string
	// ReordersComparisons lets a comparison of a plain field exclude an item on which an earlier operand of && fails.
	ReordersComparisons bool
	// FollowsFallibleCode is true if code that can fail runs for each item before the condition.
	FollowsFallibleCode bool
	// PreferredOrder is the name of a field. If the condition has a range of it, the candidates can be in its order.
	PreferredOrder string
}

// newPredicate returns nil if no index can narrow the items.
func (c *compiler) newPredicate(condition *term, getRole func(*subexpression) role) *Predicate {
	root := newTest(condition, getRole)
	if !root.containsTest(func(t *test) bool { return t.key != nil && t.operator != "!=" }) {
		return nil
	}
	return &Predicate{root: root, globals: c.Globals}
}

// CompilePredicate analyzes the condition source, which must have compiled without errors. It returns nil if no
// index can narrow the items.
func (s Scope) CompilePredicate(source *spec.Expression, getFieldRole func(slot int) FieldRole) *Predicate {
	s.Diagnostics = new(spec.Diagnostics)
	root := s.parseExpression(source)
	if root == nil {
		return nil
	}
	c := &compiler{Scope: s, source: source}
	condition := c.captureTerms(root)
	c.compileNode(root)
	return c.newPredicate(condition, func(s *subexpression) role {
		hasOnly := func(expected ...FieldRole) bool {
			return !slices.ContainsFunc(s.dependencies.Fields, func(slot int) bool { return !slices.Contains(expected, getFieldRole(slot)) })
		}
		s.isField = s.isField && hasOnly(ItemField)
		if hasOnly(OuterField) {
			return operandRole
		} else if hasOnly(ItemField, DerivedField) && len(s.dependencies.Bindings) == 0 {
			return keyRole
		}
		return opaqueRole
	})
}

// HasFieldComparison reports whether an operand of the top-level && compares a plain field by equality or order.
func (p *Predicate) HasFieldComparison() bool {
	return p.root.isFieldComparison() || p.root.operator == "&&" && slices.ContainsFunc(p.root.children, (*test).isFieldComparison)
}

// newLoopPredicate is newPredicate for the predicate of a loop, whose locals start at firstSlot.
func (c *compiler) newLoopPredicate(condition *term, firstSlot int) *Predicate {
	return c.newPredicate(condition, func(s *subexpression) role {
		if !slices.ContainsFunc(s.locals, func(slot int) bool { return slot >= firstSlot }) {
			return operandRole
		} else if slices.Min(s.locals) >= firstSlot && len(s.dependencies.Fields)+len(s.dependencies.Bindings) == 0 {
			return keyRole
		}
		return opaqueRole
	})
}
