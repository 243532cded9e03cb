package generators

import (
	"slices"

	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/spec"
)

type selection struct {
	fields []*expression.Expr
	names  []string
}

func (p *planner) compileSelect() {
	selected := p.spec.Select
	if selected == nil {
		return
	}
	p.scope.CheckUnquotedValue(selected)
	p.selection, p.reshapes = &selection{}, true
	hasPlaceholder := func(pair spec.Pair[*spec.Value]) bool {
		_, isLiteral := pair.Key.GetLiteral()
		return !isLiteral
	}
	if selected.Kind != spec.MappingValue || slices.ContainsFunc(selected.Mapping, hasPlaceholder) {
		expr := p.trackDependencies(p.scope.CompileValue(selected))
		p.selection.fields, p.selection.names = []*expression.Expr{expr}, plainShape.Names
		p.output, p.item = plainShape, expr.Type
		return
	}
	var fields []expression.Variable
	for _, pair := range selected.Mapping {
		name, _ := pair.Key.GetLiteral()
		expr := p.trackDependencies(p.scope.CompileValue(pair.Value))
		p.selection.fields, p.selection.names = append(p.selection.fields, expr), append(p.selection.names, name)
		fields = append(fields, expression.Variable{Name: name, Type: expr.Type})
	}
	p.setOutput(fields)
}

func (p *evaluation) newSelectStage(next stage) stage {
	selection, env := p.stages.selection, p.env.Fork()
	fields := make([]computedField, len(selection.fields))
	for i, expr := range selection.fields {
		fields[i] = computedField{expr: expr, key: p.program.GetRandomKey(p.spec.Path).DeriveName("select/" + selection.names[i])}
	}
	position := int64(0)
	return streamingStage{next, func(batch Batch) error {
		values := make([]value.Value, 0, batch.Count*len(fields))
		for i := range batch.Count {
			env.Fields = batch.GetRecord(i)
			for _, field := range fields {
				env.SeedRandom(field.key ^ env.Iteration.DeriveIndex(position))
				v, err := field.expr.Eval(env)
				if err != nil {
					return attachRecord(err, batch.Shape, env.Fields)
				}
				values = append(values, v)
			}
			position++
		}
		batch.Shape, batch.Values = p.stages.output, values
		return next.addBatch(batch)
	}}
}
