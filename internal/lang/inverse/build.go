package inverse

import (
	"fmt"
	"slices"

	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/spec"
)

// maxInlinedTerms stops the inlining of user functions, whose size can be exponential in that of their source.
const maxInlinedTerms = 50_000

// A Builder converts the templates of one record to terms.
type Builder struct {
	functions   spec.Named[*spec.Function]
	record      namespace
	diagnostics spec.Diagnostics

	slotCount int
	// result stands for the value of a call in the expression of its inverse.
	result   *term
	inputs   map[string]*term
	fields   []*term
	interned map[string]*term
	inlining []string
}

// NewBuilder returns a Builder for templates that may use globals and call the user functions.
func NewBuilder(globals expression.Globals, functions spec.Named[*spec.Function]) *Builder {
	b := &Builder{functions: functions, inputs: map[string]*term{}, interned: map[string]*term{}}
	b.record = namespace{Globals: globals, builder: b, locals: map[string]*term{}}
	b.result = b.addTerm(&term{})
	return b
}

// DefineField adds a field that is computed from the record and from the fields before it.
func (b *Builder) DefineField(name string, tree *spec.Value) {
	field := b.buildTree(b.record, tree)
	if !field.isConstant {
		alias := &term{operation: aliasOperation, name: name, args: []*term{field}, expr: expression.NewFieldExpr(field.slot), reads: []*term{field}}
		if tree != nil && tree.Scalar != nil && len(tree.Scalar.Parts) == 1 {
			alias.placeholders = []*spec.Expression{tree.Scalar.Parts[0].Placeholder}
		}
		field = b.addTerm(alias)
		b.fields = append(b.fields, field)
	}
	b.record.locals[name] = field
}

func (b *Builder) findFunction(name string) *spec.Function {
	function, _ := b.functions.FindValue(name)
	return function
}

func (b *Builder) allocateSlot() int {
	b.slotCount++
	return b.slotCount - 1
}

func (b *Builder) getInput(name string) *term {
	if b.inputs[name] == nil {
		b.inputs[name] = b.addInput(name)
	}
	return b.inputs[name]
}

func (b *Builder) addInput(name string) *term {
	return b.addTerm(&term{operation: inputOperation, name: name})
}

func (b *Builder) addConstant(v value.Value) *term {
	t := &term{isConstant: true, constant: v, kind: v.GetKind(), expr: expression.NewConstantExpr(v)}
	text, err := v.ToText()
	if err != nil {
		return b.addTerm(t)
	}
	return b.internTerm(t, fmt.Sprint(t.kind, "=", text))
}

// addTerm gives t a slot, and links it to its arguments.
func (b *Builder) addTerm(t *term) *term {
	t.slot, t.layout = b.allocateSlot(), inferLayout(t)
	if len(t.args) > 0 {
		first := t.args[0].resolveAliases()
		first.users = append(first.users, t)
	}
	used := t.args
	if t.operation == "" {
		used = t.reads
	}
	for _, argument := range used {
		if t.operation != memberOperation && t.operation != aliasOperation {
			argument.resolveAliases().isUsedWhole = true
		}
	}
	return t
}

// internTerm returns the earlier term with the same key, or else adds t.
func (b *Builder) internTerm(t *term, key string) *term {
	if b.interned[key] == nil {
		b.interned[key] = b.addTerm(t)
	}
	return b.interned[key]
}

func (b *Builder) buildTree(n namespace, tree *spec.Value) *term {
	if tree != nil && tree.Scalar != nil {
		return b.buildTemplate(n, tree.Scalar)
	}
	t := n.compileTerm(func(s expression.Scope) *expression.Expr { return s.CompileValue(tree) })
	switch {
	case t.isConstant:
		return b.addConstant(t.constant)
	case tree == nil || tree.Kind == spec.ScalarValue:
		return b.addTerm(t)
	}
	var keys, members []*term
	for _, item := range tree.List {
		members = append(members, b.buildTree(n, item))
	}
	for _, pair := range tree.Mapping {
		keys, members = append(keys, b.buildTemplate(n, pair.Key)), append(members, b.buildTree(n, pair.Value))
	}
	return b.addCollection(t, keys, members)
}

// addCollection completes t as a mapping, or as a list if keys is nil.
func (b *Builder) addCollection(t *term, keys, members []*term) *term {
	if slices.ContainsFunc(keys, func(key *term) bool { return !key.isConstant }) {
		return b.addTerm(t)
	}
	t.operation, t.kind, t.args = listOperation, value.ListKind, members
	for i := range members {
		t.keys = append(t.keys, value.NewInt(i))
		if keys != nil {
			name, _ := keys[i].getConstantText()
			t.operation, t.kind, t.keys[i] = mappingOperation, value.MapKind, value.NewText(name)
		}
	}
	return b.addTerm(t)
}

func (b *Builder) buildTemplate(n namespace, template *spec.Template) *term {
	if len(template.Parts) == 1 && template.Parts[0].Placeholder != nil {
		return b.buildSource(n, template.Parts[0].Placeholder)
	}
	t := n.compileTerm(func(s expression.Scope) *expression.Expr { return s.CompileTemplate(template) })
	if t.isConstant {
		return b.addConstant(t.constant)
	}
	var parts []*term
	for _, part := range template.Parts {
		if part.Placeholder == nil {
			parts = append(parts, b.addConstant(value.NewText(part.Bytes)))
		} else {
			parts = append(parts, b.buildSource(n, part.Placeholder))
		}
		if !n.isFunction {
			t.placeholders = append(t.placeholders, part.Placeholder)
		}
	}
	return b.addConcat(t, parts)
}

func (b *Builder) addConcat(t *term, parts []*term) *term {
	t.operation, t.kind, t.args = concatOperation, value.TextKind, parts
	return b.addTerm(t)
}

func (b *Builder) addAlias(t, target *term) *term {
	if target.isConstant {
		return target
	}
	t.operation, t.args = aliasOperation, []*term{target}
	return b.addTerm(t)
}
