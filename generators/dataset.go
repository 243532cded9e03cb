package generators

import (
	"errors"
	"slices"
	"sync/atomic"

	"github.com/hbrun/hbrun/internal/hbase/cellsort"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/spec"
)

// A dataset runs its source through a plan of its stages.
type dataset struct {
	program *Program
	spec    *spec.Dataset
	scope   expression.Scope
	input   *Source
	// plan is compiled for the most recent input shape. If the shape is known only at run time, so is the plan.
	plan atomic.Pointer[plan]
}

func (p *Program) compileDataset(scope expression.Scope, stages *spec.Dataset) *Source {
	if len(scope.Fields) > 0 {
		return p.compileNested(scope, stages)
	}
	scope.HasUnknownFields = scope.HasUnknownFields || stages.HasErrors && stages.From == nil
	d := &dataset{program: p, spec: stages, scope: scope, input: p.compileInput(scope, stages)}
	var initialPlan *plan
	if item := d.input.Item; item.IsMapping() {
		initialPlan = d.compilePlan(scope, newRecordShape(item.ListMemberNames()), item.Members)
		d.plan.Store(initialPlan)
	} else {
		scope.HasUnknownFields = true
		initialPlan = d.compilePlan(scope, newRecordShape(nil), nil)
	}
	source := &Source{
		Pos: stages.Pos, Dependencies: initialPlan.dependencies, Size: initialPlan.computeSize(d.input.Size),
		stream: d.streamBatches, selectsValues: initialPlan.output == plainShape,
	}
	source.Dependencies.Merge(d.input.Dependencies)
	source.Dependencies.Fields, source.Dependencies.Datasets = nil, true
	source.Dependencies.DropBindingsFrom(len(scope.Bindings))
	source.Limits, source.ScanOrigin = d.input.Limits, d.input.ScanOrigin.addStages(stages)
	source.HasOrder = d.input.HasOrder || len(stages.Order) > 0
	if stages.Limit != nil {
		source.Limits = append(slices.Clip(source.Limits), stages.Limit.Pos)
	}
	if (d.input.Item.IsMapping() || initialPlan.reshapes) && (!stages.HasErrors || initialPlan.reshapes) {
		source.Item = initialPlan.item
	}
	if d.canUseIndex() && (initialPlan.requiresIndex() || !d.input.Item.IsMapping()) {
		d.input.named.needsMaterializing.Store(true)
	}
	return source
}

// compileNested compiles a dataset inside the for of another. The outer record's fields become bindings.
func (p *Program) compileNested(outer expression.Scope, stages *spec.Dataset) *Source {
	scope, firstSlot := outer, len(outer.Bindings)
	scope.Fields, scope.IsRepeated = nil, true
	for _, field := range outer.Fields {
		scope, _ = scope.AddBinding(field.Name, field.Type)
	}
	source := p.compileDataset(scope, stages)
	source.Dependencies.DropBindingsFrom(firstSlot)
	stream := source.stream
	source.stream = func(env *expression.Env, emit sink) error {
		inner := env.Fork()
		for i, field := range outer.Fields {
			inner.SetBinding(firstSlot+i, env.Fields[field.Slot])
		}
		return stream(inner, emit)
	}
	return source
}

func (p *Program) compileInput(scope expression.Scope, stages *spec.Dataset) *Source {
	switch {
	case stages.From != nil:
		return p.CompileSource(scope, stages.From)
	case stages.File != nil:
		return p.compileFile(scope, stages)
	case stages.Scan != nil:
		return newScanSource(stages.Scan.Pos, p.options.CompileScan(p, scope, stages.Scan))
	}
	emptyRecord := Batch{Shape: newRecordShape(nil), Count: 1}
	return &Source{Item: expression.NewMappingType(), Size: 1, stream: func(_ *expression.Env, emit sink) error { return emit(emptyRecord) }}
}

func (d *dataset) getPlan(input *value.Shape) (*plan, error) {
	latest := d.plan.Load()
	if latest != nil && slices.Equal(latest.input.Names, input.Names) && (latest.input == plainShape) == (input == plainShape) {
		return latest, nil
	}
	if err := d.program.compileAtRunTime(d.scope, func(scope expression.Scope) { latest = d.compilePlan(scope, input, nil) }); err != nil {
		return nil, err
	}
	d.plan.Store(latest)
	return latest, nil
}

// A evaluation is the state of one evaluation of a dataset.
type evaluation struct {
	*dataset
	env *expression.Env
	// stages is set when the first input batch arrives.
	stages *plan
	// presorted is true if the index yields the records in the dataset's order.
	presorted bool
	// isFiltered is true if the index lookup has already applied where and there are no fields to compute.
	isFiltered bool
	// recordBytes is the text size of the most recently sampled record.
	recordBytes atomic.Int64
	// errLimitReached is the sentinel error that stops this stream at its limit.
	errLimitReached error
	// sorters are the external sorters of order and group.
	sorters []*cellsort.Sorter
}

func (d *dataset) streamBatches(env *expression.Env, emit sink) error {
	p := &evaluation{dataset: d, env: env.Fork(), errLimitReached: errors.New("the limit is reached")}
	p.env.Now = d.program.getStartTime
	p.env.SeedRandom(d.program.GetRandomKey(d.spec.Path).DeriveIndex(int64(env.Iteration)))

	defer p.closeSorters()

	var tail stage
	err := mapBatchesOrdered(p.env, p.expandInput, p.computeBatch, func(batch Batch) (err error) {
		if tail == nil {
			tail, err = p.buildSequentialStages(emit)
			if err != nil {
				return err
			}
		}
		return tail.addBatch(batch)
	})
	if err == nil && tail == nil && d.spec.Aggregate != nil {
		tail, err = p.buildEmptyInputStages(emit)
	}
	if err == nil && tail != nil {
		err = tail.finishStream()
	}
	if errors.Is(err, p.errLimitReached) {
		return nil
	}
	return err
}

// buildEmptyInputStages builds the stages for an empty input, for which an aggregate still yields one record.
func (p *evaluation) buildEmptyInputStages(emit sink) (stage, error) {
	if p.stages == nil {
		// An empty input has no shape, and no field will be read.
		_ = p.program.compileAtRunTime(p.scope, func(scope expression.Scope) {
			scope.HasUnknownFields = true
			p.stages = p.compilePlan(scope, newRecordShape(nil), nil)
		})
	}
	return p.buildSequentialStages(emit)
}

// A stage is a pipeline step that processes records sequentially.
type stage interface {
	addBatch(Batch) error
	finishStream() error
}

// A streamingStage handles each batch immediately, without buffering.
type streamingStage struct {
	next        stage
	handleBatch sink
}

func (s streamingStage) addBatch(batch Batch) error { return s.handleBatch(batch) }

func (s streamingStage) finishStream() error {
	if s.next == nil {
		return nil
	}
	return s.next.finishStream()
}

// buildSequentialStages builds the stages after where, from last to first.
func (p *evaluation) buildSequentialStages(emit sink) (stage, error) {
	plan := p.stages
	var next stage = streamingStage{handleBatch: func(batch Batch) error {
		if batch.Count == 0 {
			return nil
		}
		return emit(batch)
	}}
	if plan.selection != nil {
		next = p.newSelectStage(next)
	}
	if plan.limit.IsSet() {
		limit, err := plan.limit.Eval(p.env)
		if err != nil {
			return nil, err
		}
		next = p.newLimitStage(limit, next)
	}
	if plan.order != nil {
		next = p.newOrderStage(next)
	}
	if plan.grouping != nil {
		next = p.newGroupStage(next)
	} else {
		next = plan.newProjectionStage(next)
	}
	if plan.unique != nil {
		next = p.newUniqueStage(next)
	}
	return next, nil
}
