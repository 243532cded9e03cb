package generators

import (
	"slices"
	"strings"

	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/spec"
)

// A KeyPart is one part of a rowkey template, evaluated for one record.
type KeyPart struct {
	Bytes []byte
	// Placeholder is nil for literal bytes.
	Placeholder *spec.Expression
	// Value is the placeholder's value before its conversion to bytes.
	Value value.Value
	// Fields are the record fields on which the placeholder depends. Callers must not modify the slice.
	Fields []string
}

// A keyPart locates one part of the rowkey's template, or of a field's.
type keyPart struct {
	template *spec.Template
	index    int
	// fieldCount is the number of the table's fields that are in scope.
	fieldCount int
}

func (p keyPart) getSpec() spec.Part { return p.template.Parts[p.index] }

func listTemplateParts(template *spec.Template, fieldCount int) []keyPart {
	if template == nil {
		return nil
	}
	parts := make([]keyPart, len(template.Parts))
	for i := range parts {
		parts[i] = keyPart{template, i, fieldCount}
	}
	return parts
}

// listFieldParts returns the parts of the field called name, if it is a template among the first fieldCount fields.
func (t *Table) listFieldParts(name string, fieldCount int) []keyPart {
	for i, entry := range t.Spec.Fields[:fieldCount] {
		if entry.Name.Text == name && entry.Value != nil {
			return listTemplateParts(entry.Value.Scalar, i)
		}
	}
	return nil
}

// appendInlinedParts appends parts, with each reference to a field of several parts replaced by those parts.
func (t *Table) appendInlinedParts(inlined, parts []keyPart) []keyPart {
	const maxParts = 256 // fields that each use the previous one twice have exponentially many
	for _, part := range parts {
		var inner []keyPart
		if placeholder := part.getSpec().Placeholder; placeholder != nil && len(inlined) < maxParts {
			inner = t.listFieldParts(strings.TrimSpace(placeholder.Source), part.fieldCount)
		}
		if len(inner) > 1 {
			inlined = t.appendInlinedParts(inlined, inner)
		} else {
			inlined = append(inlined, part)
		}
	}
	return inlined
}

func (t *Table) listInlinedParts() []keyPart {
	return t.appendInlinedParts(nil, listTemplateParts(t.Spec.Rowkey, len(t.Spec.Fields)))
}

// ListKeyParts returns the parts of the rowkey template. A reference to one of the table's fields is replaced by the
// parts of that field, if it has several.
func (t *Table) ListKeyParts() (parts []spec.Part) {
	for _, part := range t.listInlinedParts() {
		parts = append(parts, part.getSpec())
	}
	return parts
}

// An inlinedPart is a compiled item of ListKeyParts.
type inlinedPart struct {
	expr        *expression.Expr
	placeholder *spec.Expression
	inputs      []string
}

func (c *keyCompiler) compileInlinedParts(shape *value.Shape) (parts []inlinedPart) {
	for _, part := range c.table.listInlinedParts() {
		expr, _ := c.compilePart(part)
		var names []string
		for _, slot := range appendDependencies(slices.Clone(expr.Dependencies.Fields), c.fields) {
			if slot < len(shape.Names) {
				names = append(names, shape.Names[slot])
			}
		}
		parts = append(parts, inlinedPart{expr, part.getSpec().Placeholder, removeDuplicates(names)})
	}
	return parts
}

// BuildKeyParts evaluates each item of ListKeyParts for record.
func (t *Table) BuildKeyParts(env *expression.Env, shape *value.Shape, record []value.Value) ([]KeyPart, error) {
	builder, err := t.getKeyBuilder(shape, recordInput, false)
	if err != nil {
		return nil, err
	}
	defer func(outer []value.Value) { env.Fields = outer }(env.Fields)
	if err := builder.bindFields(env, func(i int) value.Value { return record[i] }); err != nil {
		return nil, err
	}
	parts := make([]KeyPart, len(builder.inlinedParts))
	for i, compiled := range builder.inlinedParts {
		part, expr := &parts[i], compiled.expr
		part.Placeholder, part.Fields = compiled.placeholder, compiled.inputs
		part.Value, err = expr.Eval(env)
		if err != nil {
			return nil, err
		}
		text, err := part.Value.ToText()
		if err != nil {
			return nil, expr.AttachPosition(err)
		}
		part.Bytes = value.NewText(text).GetBytes()
	}
	return parts, nil
}
