package generators

import (
	"math"
	"slices"

	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/support/random"
	"github.com/hbrun/hbrun/internal/support/suggest"
	"github.com/hbrun/hbrun/spec"
)

// A plan is a dataset's stages, compiled for one shape of input.
type plan struct {
	input *value.Shape
	// work has a slot for each input field, loop variable and computed field. A shadowed name has several slots.
	work *value.Shape
	// visible has the slot in work of each name in projected.
	visible   []int
	projected *value.Shape
	output    *value.Shape

	loops      []loopVariable
	repeat     expression.Setting[int64]
	repeatSlot int
	// preFilterFields are the fields on which where depends, and postFilterFields are the others.
	preFilterFields, postFilterFields []computedField
	where                             *expression.Expr
	whereKey                          random.Key
	unique                            *uniqueness
	grouping                          *grouping
	order                             []orderKey
	limit                             expression.Setting[int64]
	selection                         *selection

	// predicate, if set, narrows the input records to the candidates of where.
	predicate *expression.Predicate
	// indexesFields is true if preFilterFields depend only on the input record, so that predicate can index them.
	indexesFields bool

	dependencies expression.Dependencies
	item         *expression.Type
	// reshapes is true if the output's fields do not depend on the input's.
	reshapes bool
}

type loopVariable struct {
	slot   int
	source *Source
	join   *join // nil if where cannot narrow the items
	key    random.Key
}

type computedField struct {
	slot int
	expr *expression.Expr
	key  random.Key
}

// A planner compiles the stages in order, each in the scope that the previous stages produce.
type planner struct {
	*plan
	dataset *dataset
	spec    *spec.Dataset
	scope   expression.Scope
	key     random.Key
	slots   []string
}

func (d *dataset) compilePlan(scope expression.Scope, input *value.Shape, members []expression.Member) *plan {
	p := &planner{plan: &plan{input: input}, dataset: d, spec: d.spec, scope: scope, key: d.program.GetRandomKey(d.spec.Path)}
	for i, name := range input.Names {
		var t *expression.Type
		if members != nil {
			t = members[i].Type
		}
		p.addSlot(name, t)
	}
	p.compileLoops()
	p.compileFields()
	p.compileUnique()
	p.compileProjection()
	p.compileGrouping()
	p.compileOrder()
	p.limit = scope.NewSetting(scope.CompileTemplate(p.spec.Limit), 0, expression.NewIntRangeConverter("limit", 0, math.MaxInt64))
	p.dependencies.Merge(p.limit.GetDependencies())
	p.compileSelect()
	return p.plan
}

func (p *planner) addSlot(name string, t *expression.Type) int {
	slot := len(p.slots)
	p.slots = append(p.slots, name)
	p.scope = p.scope.WithField(expression.Variable{Name: name, Slot: slot, Type: t})
	return slot
}

// trackDependencies merges the dependencies of expr into the plan and returns expr, or an invalid expression if it is nil.
func (p *planner) trackDependencies(expr *expression.Expr) *expression.Expr {
	if expr == nil {
		return expression.NewInvalidExpr()
	}
	p.dependencies.Merge(expr.Dependencies)
	return expr
}

func (p *planner) compileLoops() {
	for _, entry := range p.spec.For {
		source := p.dataset.program.CompileLoopSource(p.scope, entry)
		p.dependencies.Merge(source.Dependencies)
		p.loops = append(p.loops, loopVariable{slot: p.addSlot(entry.Name.Text, source.Item), source: source, key: p.key.DeriveName("for/" + entry.Name.Text)})
	}
	p.repeat = p.scope.NewSetting(p.scope.CompileTemplate(p.spec.Repeat), 1, expression.NewIntRangeConverter("repeat", 0, math.MaxInt64))
	p.dependencies.Merge(p.repeat.GetDependencies())
	if inherited, found := p.scope.LookupField("i"); found {
		p.repeatSlot = inherited.Slot
	} else if p.repeat.IsSet() || p.spec.HasErrors {
		p.repeatSlot = p.addSlot("i", nil)
	}
}

func (p *planner) compileFields() {
	var fields []computedField
	for i, entry := range p.spec.Fields {
		scope := p.scope
		scope.OnUnknownName = func(diagnostic *spec.Diagnostic, name string) {
			if _, below := p.spec.Fields[i:].FindValue(name); below {
				diagnostic.Hint = "a field can reference only the fields above it"
			}
		}
		scope.CheckUnquotedValue(entry.Value)
		expr := p.trackDependencies(scope.CompileValue(entry.Value))
		fields = append(fields, computedField{slot: p.addSlot(entry.Name.Text, expr.Type), expr: expr, key: p.key.DeriveName("fields/" + entry.Name.Text)})
	}
	p.work, p.postFilterFields = newRecordShape(p.slots), fields
	if p.spec.Where != nil {
		p.where, p.whereKey = p.trackDependencies(p.scope.CompileExpression(p.spec.Where)), p.key.DeriveName("where")
		p.preFilterFields, p.postFilterFields = partitionDependencies(p.where.Dependencies.Fields, fields)
		p.compileInputPredicate()
		p.compileJoins()
	}
}

// partitionDependencies partitions fields into the transitive dependencies of slots and the rest.
func partitionDependencies(slots []int, fields []computedField) (needed, rest []computedField) {
	slots = slices.Clone(slots)
	for _, field := range slices.Backward(fields) {
		if slices.Contains(slots, field.slot) {
			needed, slots = append(needed, field), append(slots, field.expr.Dependencies.Fields...)
		} else {
			rest = append(rest, field)
		}
	}
	slices.Reverse(needed)
	slices.Reverse(rest)
	return needed, rest
}

// resolveFields resolves the names of unique or group.
func (p *planner) resolveFields(names []*spec.Name) []expression.Variable {
	fields := make([]expression.Variable, len(names))
	for i, name := range names {
		p.scope.Globals.MarkUsed(name.Text)
		if field, found := p.scope.LookupField(name.Text); found {
			fields[i] = field
			continue
		}
		fields[i].Name = name.Text
		if p.scope.HasUnknownFields {
			p.scope.Globals.MarkReferenced(name.Text)
		} else {
			p.scope.ReportDiagnostic(name.NewDiagnostic("unknown field %q", name.Text).WithHint(suggest.FormatHint(name.Text, removeDuplicates(p.slots))))
		}
	}
	return fields
}

func removeDuplicates(names []string) []string {
	seen := make(map[string]bool, len(names))
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		repeated := seen[name]
		seen[name] = true
		return repeated
	})
}

// compileProjection drops the slots of shadowed names.
func (p *planner) compileProjection() {
	var fields []expression.Variable
	for _, name := range removeDuplicates(p.slots) {
		field, _ := p.scope.LookupField(name)
		fields, p.visible = append(fields, field), append(p.visible, field.Slot)
	}
	if p.spec.Group == nil && p.spec.Aggregate == nil {
		p.setOutput(fields)
		if p.input == plainShape && len(p.slots) == 1 {
			p.output = plainShape
		}
		p.projected = p.output
	}
}

// setOutput sets the fields that are in scope for later stages, in order.
func (p *planner) setOutput(fields []expression.Variable) {
	p.scope.Fields, p.item = nil, expression.NewMappingType()
	for slot, field := range fields {
		p.scope = p.scope.WithField(expression.Variable{Name: field.Name, Slot: slot, Type: field.Type})
		p.item.Members = append(p.item.Members, expression.Member{Name: field.Name, Type: field.Type})
	}
	p.output = newRecordShape(p.item.ListMemberNames())
}

func (p *plan) newProjectionStage(next stage) stage {
	return streamingStage{next, func(batch Batch) error {
		if len(p.visible) < len(p.work.Names) {
			values := make([]value.Value, 0, batch.Count*len(p.visible))
			for i := range batch.Count {
				record := batch.GetRecord(i)
				for _, slot := range p.visible {
					values = append(values, record[slot])
				}
			}
			batch.Values = values
		}
		batch.Shape = p.projected
		return next.addBatch(batch)
	}}
}

// computeSize returns the number of output records for inputCount input records, or 0 if it is unknown.
func (p *plan) computeSize(inputCount int64) int64 {
	repeat, isConstant := p.repeat.GetConstant()
	if !isConstant || p.where != nil || p.grouping != nil || p.limit.IsSet() {
		return 0
	}
	size := float64(inputCount) * float64(repeat)
	for _, loop := range p.loops {
		size *= float64(loop.source.Size)
	}
	return int64(min(size, math.MaxInt64/2))
}
