// Package inverse computes the fields of a record from the bytes that its templates produced.
//
// The templates become a graph of terms, in which table fields and user functions are inlined. A planner orders the
// inverse operations once, so that solving a record only runs a list of steps. The last steps evaluate the templates
// again and compare the bytes, which verifies every part that was not inverted, such as a salt.
package inverse

import (
	"slices"

	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/spec"
)

// The operations of the terms that are not calls or operators. No function has such a name.
const (
	inputOperation   = "<input>"  // a field of the record, or the key or value of an item
	memberOperation  = "<member>" // a member of an input, or of such a member
	aliasOperation   = "<alias>"  // has the value of its argument, as a table field does
	concatOperation  = "<concat>"
	listOperation    = "<list>"
	mappingOperation = "<mapping>"
	itemsOperation   = "<items>" // applies templates to each item of its argument
)

// A term is a subexpression of the templates. Equal calls share one term.
type term struct {
	// slot is the index of the term's value in Env.Fields.
	slot int
	// operation is the name of a function or an operator. It is empty if only expr is known.
	operation string
	args      []*term
	// users are the terms that have this one as their first argument.
	users []*term
	// placeholders has, for each argument that is one in a table's template, its source.
	placeholders []*spec.Expression
	// name is that of an input or a table field.
	name string
	// keys has the key of each argument of a list or a mapping, or the key of a member.
	keys []value.Value
	// kind is value.NilKind if it is unknown. The kind of an input follows from its uses.
	kind value.Kind
	// isUsedWhole is true if a template uses an input other than through its members.
	isUsedWhole bool

	// expr computes the term from the slots of reads. It is nil for an input, and for a part of a format pattern.
	expr       *expression.Expr
	reads      []*term
	isConstant bool
	constant   value.Value

	rule rule
	// decoders has the inverse for each argument that has one.
	decoders map[int]decoder
	// decoded, if set, is the term that the decoder computes instead of the argument.
	decoded *term
	items   *itemTemplates
	layout
}

// A decoder computes an argument of a term from the term's value. The other arguments are in their slots.
type decoder func(env *workspace, result value.Value) (value.Value, error)

func (t *term) isLeaf() bool { return t.operation == inputOperation || t.operation == memberOperation }

func (t *term) resolveAliases() *term {
	for t.operation == aliasOperation {
		t = t.args[0]
	}
	return t
}

func (t *term) getKind() value.Kind { return t.resolveAliases().kind }

// inferKind records that a template uses t as a value of kind. Text takes precedence, because functions also accept
// it as a number or a time.
func (t *term) inferKind(kind value.Kind) {
	if leaf := t.resolveAliases(); leaf.isLeaf() && (leaf.kind == value.NilKind || kind == value.TextKind) {
		leaf.kind = kind
	}
}

func (t *term) getConstantInt() (int64, bool) {
	n, err := t.constant.ToInt()
	return n, t.isConstant && err == nil
}

func (t *term) getConstantText() (string, bool) {
	text, err := t.constant.ToText()
	return text, t.isConstant && err == nil
}

// listUsers returns the calls of one of operations that have t as their first argument.
func (t *term) listUsers(operations ...string) []*term {
	return slices.DeleteFunc(slices.Clone(t.users), func(user *term) bool { return !slices.Contains(operations, user.operation) })
}

// listInputs returns the inputs on which roots depend, in order of first use.
func listInputs(roots ...*term) (inputs []*term) {
	visited := map[*term]bool{}
	var visit func([]*term)
	visit = func(terms []*term) {
		for _, t := range terms {
			if visited[t] {
				continue
			}
			visited[t] = true
			if t.operation == inputOperation {
				inputs = append(inputs, t)
			}
			visit(t.reads)
			if t.expr == nil {
				visit(t.args)
			}
		}
	}
	visit(roots)
	return inputs
}
