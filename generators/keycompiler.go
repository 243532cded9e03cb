package generators

import (
	"errors"
	"slices"

	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/spec"
)

// keyOptions select how a rowkey template is compiled.
type keyOptions byte

const (
	// recordInput means that the input is a dataset's record, which may have unused fields and cannot override the
	// table's fields.
	recordInput keyOptions = 1 << iota
	// wholeSums stops a partial key before a sum with a missing field, instead of treating it as a concatenation.
	wholeSums
)

// errNotConcatenation means that a partial key ends inside a sum of numbers, of which no prefix is known.
var errNotConcatenation = errors.New("the operands of + are not text")

// A keyCompiler compiles a table's fields and its rowkey for one shape of input.
type keyCompiler struct {
	table   *Table
	options keyOptions
	// scopes has the scope of each of the table's fields, and then that of the rowkey.
	scopes []expression.Scope
	fields []computedField
	// incomplete has the inputs of each of the table's fields that cannot be computed.
	incomplete map[string]keyInputs
	// current accumulates the inputs of the expression that is being compiled.
	current keyInputs
}

// keyInputs are the inputs of an expression, including those that it reads through an incomplete field.
type keyInputs struct {
	missing []string
	slots   []int
}

func (t *Table) newKeyCompiler(scope expression.Scope, shape *value.Shape, options keyOptions) *keyCompiler {
	c := &keyCompiler{table: t, options: options, incomplete: map[string]keyInputs{}}
	// Table.compileDefinition has reported all errors except unknown names, which here are omitted fields.
	scope = bindShapeFields(scope, shape)
	scope.Diagnostics, scope.HasUnknownFields = new(spec.Diagnostics), false
	scope.OnUnknownName = func(_ *spec.Diagnostic, name string) {
		c.current.missing = removeDuplicates(append(append(c.current.missing, c.incomplete[name].missing...), name))
		c.current.slots = append(c.current.slots, c.incomplete[name].slots...)
		*scope.Diagnostics = nil // a full list would stop the compilation
	}
	for _, entry := range t.Spec.Fields {
		c.scopes = append(c.scopes, scope)
		expr, inputs := c.trackInputs(func() *expression.Expr { return scope.CompileValue(entry.Value) })
		switch inputSlot := shape.FindIndex(entry.Name.Text); {
		case expr == nil, inputSlot >= 0 && options&recordInput == 0 && !slices.Contains(expr.Dependencies.Fields, inputSlot):
			// The mapping specifies the field.
		case inputs.missing != nil:
			c.incomplete[entry.Name.Text] = inputs
		default:
			c.fields = append(c.fields, computedField{slot: len(scope.Fields), expr: expr})
			scope = scope.WithField(expression.Variable{Name: entry.Name.Text, Slot: len(scope.Fields)})
		}
	}
	c.scopes = append(c.scopes, scope)
	return c
}

func (c *keyCompiler) trackInputs(compile func() *expression.Expr) (*expression.Expr, keyInputs) {
	c.current = keyInputs{}
	expr := compile()
	if expr != nil {
		c.current.slots = slices.Compact(slices.Sorted(slices.Values(append(c.current.slots, expr.Dependencies.Fields...))))
	}
	return expr, c.current
}

func (c *keyCompiler) compilePart(part keyPart) (*expression.Expr, keyInputs) {
	return c.trackInputs(func() *expression.Expr {
		return c.scopes[part.fieldCount].CompileTemplatePart(part.template, part.index)
	})
}

// appendPrefix appends the leading pieces of part whose inputs are all specified. It looks into the templates of the
// table's fields, and into concatenations with +. isComplete is false if it reached a missing input.
func (c *keyCompiler) appendPrefix(pieces []*expression.Expr, part keyPart) (_ []*expression.Expr, isComplete bool) {
	if expr, inputs := c.compilePart(part); inputs.missing == nil {
		return append(pieces, expr), true
	}
	scope := c.scopes[part.fieldCount]
	operands := scope.SplitOperands(part.getSpec().Placeholder)
	if len(operands) > 1 && c.options&wholeSums != 0 {
		return pieces, false
	}
	for _, operand := range operands {
		expr, inputs := c.trackInputs(func() *expression.Expr { return scope.CompileOperand(operand) })
		if inputs.missing == nil {
			pieces = append(pieces, requireTextOperand(expr))
			continue
		}
		for _, inner := range c.table.listFieldParts(operand.Name, part.fieldCount) {
			pieces, isComplete = c.appendPrefix(pieces, inner)
			if !isComplete {
				break
			}
		}
		break
	}
	return pieces, false
}

func requireTextOperand(operand *expression.Expr) *expression.Expr {
	return expression.NewComputedExpr(operand.Pos, nil, operand.Dependencies, func(env *expression.Env) (value.Value, error) {
		v, err := operand.Eval(env)
		if err == nil && !v.IsNil() && v.GetKind() != value.TextKind {
			err = errNotConcatenation
		}
		return v, err
	})
}

func readsFields(expr *expression.Expr) bool { return len(expr.Dependencies.Fields) > 0 }

func (t *Table) compileKeyBuilder(scope expression.Scope, shape *value.Shape, options keyOptions) *keyBuilder {
	builder := &keyBuilder{inputCount: len(shape.Names)}
	if t.Spec.Rowkey == nil {
		return builder
	}
	c := t.newKeyCompiler(scope, shape, options)
	scope = c.scopes[len(t.Spec.Fields)]
	builder.width = len(scope.Fields)

	var used, usable []int
	for _, part := range listTemplateParts(t.Spec.Rowkey, len(t.Spec.Fields)) {
		expr, inputs := c.compilePart(part)
		builder.known, usable = append(builder.known, inputs.missing...), append(usable, inputs.slots...)
		if builder.missing != "" {
			continue
		} else if inputs.missing == nil {
			builder.parts = append(builder.parts, expr)
			continue
		}
		builder.missing = inputs.missing[0]
		// A key that specifies no field of the placeholder ends before it, even if it starts with literal text.
		if pieces, _ := c.appendPrefix(nil, part); slices.ContainsFunc(pieces, readsFields) {
			builder.parts = append(builder.parts, pieces...)
		}
	}
	for _, part := range builder.parts {
		used = append(used, part.Dependencies.Fields...)
	}
	if builder.missing == "" && options&recordInput != 0 {
		builder.inlinedParts = c.compileInlinedParts(shape)
	}
	builder.fields, _ = partitionDependencies(used, c.fields)
	used, usable = appendDependencies(used, c.fields), appendDependencies(usable, c.fields)
	for _, slot := range usable {
		builder.known = append(builder.known, scope.Fields[slot].Name)
	}
	builder.known = removeDuplicates(builder.known)
	for slot, name := range shape.Names {
		// Prefer to report a field that occurs in the rowkey template.
		if !slices.Contains(used, slot) && (builder.unused == "" || options&recordInput != 0 && slices.Contains(builder.known, name)) {
			builder.unused = name
		}
	}
	return builder
}

// appendDependencies appends the transitive dependencies of slots.
func appendDependencies(slots []int, fields []computedField) []int {
	needed, _ := partitionDependencies(slots, fields)
	for _, field := range needed {
		slots = append(slots, field.expr.Dependencies.Fields...)
	}
	return slots
}
