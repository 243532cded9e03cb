package generators

import (
	"errors"
	"slices"

	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/functions"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/support/suggest"
	"github.com/hbrun/hbrun/spec"
)

// A Key is a row key, or a row key prefix.
type Key struct {
	Bytes []byte
	// Partial is true if trailing fields were omitted, so that Bytes is a prefix.
	Partial bool
}

// A keyBuilder is a table's rowkey template, compiled for one set of input fields.
type keyBuilder struct {
	inputCount, width int
	fields            []computedField
	parts             []*expression.Expr // up to the first missing field
	// inlinedParts is set for a record that has all the key's fields.
	inlinedParts []inlinedPart
	// missing is the first missing field, or "" if the key is complete.
	missing string
	// unused is an input field that the parts do not read, or "".
	unused string
	// known are all the fields that the rowkey could use.
	known []string
}

// BuildKey converts v to a row key. A mapping supplies the fields of the rowkey template; any other value is used
// as bytes.
func (t *Table) BuildKey(env *expression.Env, v value.Value, allowPartial bool) (Key, error) {
	if v.GetKind() != value.MapKind {
		text, err := v.ToText()
		if err != nil {
			return Key{}, newUsageError("", "%v", v.NewTypeError("a row key, or a mapping of its fields"))
		}
		return Key{Bytes: value.NewText(text).GetBytes()}, nil
	}
	var options keyOptions
	if v.GetMap().GetShape().IsRecord {
		options = recordInput
	}
	key, err := t.buildKeyFromFields(env, v.GetMap(), options, allowPartial)
	if errors.Is(err, errNotConcatenation) {
		return t.buildKeyFromFields(env, v.GetMap(), options|wholeSums, allowPartial)
	}
	return key, err
}

func (t *Table) buildKeyFromFields(env *expression.Env, mapping *value.Map, options keyOptions, allowPartial bool) (Key, error) {
	builder, err := t.getKeyBuilder(mapping.GetShape(), options, allowPartial)
	if err != nil {
		return Key{}, err
	}
	defer func(outer []value.Value) { env.Fields = outer }(env.Fields)
	err = builder.bindFields(env, mapping.GetValueAt)
	key := Key{Bytes: make([]byte, 0, 32), Partial: builder.missing != ""}
	for _, part := range builder.parts {
		if err == nil {
			key.Bytes, err = appendRequired(env, key.Bytes, part, "a row key")
		}
	}
	return key, attachRecord(err, mapping.GetShape(), env.Fields)
}

// bindFields sets env.Fields to the input fields and the table's computed fields.
func (m *keyBuilder) bindFields(env *expression.Env, getInput func(int) value.Value) (err error) {
	env.Fields = make([]value.Value, m.width)
	for i := range m.inputCount {
		env.Fields[i] = getInput(i)
	}
	// computeFields would reseed the random generator of the expression that called rowkey().
	for i := 0; err == nil && i < len(m.fields); i++ {
		env.Fields[m.fields[i].slot], err = m.fields[i].expr.Eval(env)
	}
	return err
}

// CheckKey reports at compile time why a mapping with these fields cannot be converted to a key.
func (t *Table) CheckKey(scope expression.Scope, pos spec.Pos, fields []string, allowPartial bool) {
	if !t.Spec.HasErrors {
		_, err := t.validateKeyFields(t.compileKeyBuilder(t.getScope(), value.NewShape(fields...), 0), false, allowPartial)
		reportError(scope, pos, err)
	}
}

// ListKeyFields returns the fields on which the rowkey template depends.
func (t *Table) ListKeyFields() []string {
	return t.compileKeyBuilder(t.getScope(), value.NewShape(), 0).known
}

func (t *Table) getKeyBuilder(shape *value.Shape, options keyOptions, allowPartial bool) (*keyBuilder, error) {
	builder, err := t.compileCached(&t.keyBuilders, shape, byte(options), func(scope expression.Scope) *keyBuilder { return t.compileKeyBuilder(scope, shape, options) })
	if err != nil {
		return nil, err
	}
	return t.validateKeyFields(builder, options&recordInput != 0, allowPartial)
}

// validateKeyFields checks for missing and unused fields. Only a dataset's record may have unused fields.
func (t *Table) validateKeyFields(builder *keyBuilder, isRecord, allowPartial bool) (*keyBuilder, error) {
	switch {
	case t.Spec.Rowkey == nil:
		return nil, t.newMissingTemplateError("rowkey", "build a key from a mapping")
	case builder.unused != "" && !slices.Contains(builder.known, builder.unused) && !isRecord:
		return nil, newUsageError(suggest.FormatHint(builder.unused, builder.known), "the rowkey of %s does not use the field %q", t.Name.Text, builder.unused)
	case builder.missing != "" && !allowPartial:
		return nil, newUsageError("only prefix, start and stop may omit fields", "the rowkey of %s also needs the field %q", t.Name.Text, builder.missing)
	case builder.unused != "" && slices.Contains(builder.known, builder.unused) && builder.missing != "":
		return nil, newUsageError("", "the key does not use the field %q: the rowkey of %s needs %q before it", builder.unused, t.Name.Text, builder.missing)
	case builder.unused != "" && !isRecord:
		return nil, newUsageError("", "the key does not use the field %q, because the field that is computed from it is also specified", builder.unused)
	case builder.missing != "" && !slices.ContainsFunc(builder.parts, readsFields):
		return nil, newUsageError("", "the rowkey of %s starts with the field %q, which is not specified", t.Name.Text, builder.missing)
	}
	return builder, nil
}

func (p *Program) newRowkeyFunction() *expression.Function {
	return &expression.Function{Params: []expression.Param{functions.ConvertText, nil}, Deferred: true, Run: func(c expression.Call) value.Value {
		table, err := p.LookupTable(c.Args[0].GetText())
		c.CheckError(err)
		if c.Args[1].GetKind() != value.MapKind {
			c.CheckError(c.Args[1].NewTypeError("a mapping of fields"))
		}
		c.EnterCall()
		key, err := table.BuildKey(c.Env, c.Args[1], false)
		c.LeaveCall()
		return c.MustValue(value.NewBytes(key.Bytes), err)
	}}
}
