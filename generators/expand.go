package generators

import (
	"context"

	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/support/random"
)

// An expander runs for and repeat and assigns each record its position, which must be sequential. The fields,
// which are far more expensive, are then computed concurrently.
type expander struct {
	*evaluation
	emit     sink
	env      *expression.Env
	record   []value.Value
	batch    Batch
	capacity int
	position int64
	// evaluationCount counts the evaluations of for and repeat, which have no position of their own.
	evaluationCount int64
	// rank is inherited by every record that is added, if isRanked.
	rank     int64
	isRanked bool
	// invariantLists caches the list of each entry of for that is the same for all records.
	invariantLists []value.Value
}

// inheritRank makes the following records ties with the item at index. It does nothing if ranks is nil.
func (e *expander) inheritRank(ranks []int64, index int) {
	if ranks != nil {
		e.rank, e.isRanked = ranks[index], true
	}
}

func (p *evaluation) expandInput(emit sink) error {
	e := &expander{evaluation: p, emit: emit, env: p.env.Fork()}
	indexed, err := e.expandFromIndex()
	if err == nil && !indexed {
		hasSource := p.spec.From != nil || p.spec.File != nil || p.spec.Scan != nil
		err = p.input.StreamRecords(p.env, func(batch Batch) error {
			if err := e.initPlan(batch.Shape); err != nil {
				return err
			}
			for i := range batch.Count {
				copy(e.record, batch.GetRecord(i))
				e.inheritRank(batch.Ranks, i)
				if err := e.runLoop(0, !hasSource); err != nil {
					return err
				}
			}
			return context.Cause(p.env.Context)
		})
	}
	if err != nil {
		return err
	}
	return e.flushBatch()
}

func (e *expander) initPlan(input *value.Shape) (err error) {
	if e.stages == nil {
		e.stages, err = e.getPlan(input)
		if err == nil {
			e.record = make([]value.Value, len(e.stages.work.Names))
			e.env.Fields = e.record
		}
	}
	return err
}

// seedNextEvaluation seeds the next evaluation of for or repeat, including nested datasets, with a distinct random key.
func (e *expander) seedNextEvaluation(key random.Key) {
	e.evaluationCount++
	e.env.Iteration = key.DeriveIndex(int64(e.evaluation.env.Iteration)).DeriveIndex(e.evaluationCount)
	e.env.SeedRandom(e.env.Iteration)
}

// runLoop runs the for entry at depth. If runsOnce, nothing repeats it, so its list determines the order of the stream.
func (e *expander) runLoop(depth int, runsOnce bool) error {
	plan := e.stages
	if depth == len(plan.loops) {
		return e.runRepeat()
	}
	loop := plan.loops[depth]
	e.seedNextEvaluation(loop.key)
	items, err := e.collectLoopItems(depth)
	if err != nil {
		return attachRecord(err, plan.input, e.record)
	}
	visited, itemCount := e.planLoop(depth, items), items.GetLength()
	for i := e.skipToCandidate(&visited, 0, itemCount); i < itemCount; i = e.skipToCandidate(&visited, i+1, itemCount) {
		e.record[loop.slot] = items.GetItem(i)
		if runsOnce {
			e.inheritRank(items.GetRanks(), i)
		}
		if err := e.runLoop(depth+1, runsOnce && items.GetLength() == 1); err != nil {
			return err
		}
	}
	return context.Cause(e.env.Context)
}

func (e *expander) runRepeat() error {
	plan := e.stages
	if !plan.repeat.IsSet() {
		return e.addRecord()
	}
	if _, isConstant := plan.repeat.GetConstant(); !isConstant {
		e.seedNextEvaluation(e.program.GetRandomKey(e.spec.Path).DeriveName("repeat"))
	}
	repeatCount, err := plan.repeat.Eval(e.env)
	if err != nil {
		return attachRecord(err, plan.input, e.record)
	}
	inherited := e.record[plan.repeatSlot]
	for i := range repeatCount {
		e.record[plan.repeatSlot] = value.NewInt(i)
		if err := e.addRecord(); err != nil {
			return err
		}
	}
	e.record[plan.repeatSlot] = inherited
	return nil
}

func (e *expander) addRecord() error {
	if e.batch.Count == 0 {
		// Batches start small, so that a short stream or a low limit is cheap, and their size in bytes is bounded.
		const firstSize, growth = 8, 4
		e.capacity = min(max(firstSize, e.capacity*growth), batchSize, 1+int(bytesPerBatch/(1+e.recordBytes.Load())))
		e.batch = Batch{Shape: e.stages.work, Values: make([]value.Value, 0, e.capacity*len(e.record)), positions: make([]int64, 0, e.capacity)}
	}
	e.batch.Values, e.batch.positions = append(e.batch.Values, e.record...), append(e.batch.positions, e.position)
	if e.isRanked {
		e.batch.Ranks = append(e.batch.Ranks, e.rank)
	}
	e.position++
	e.batch.Count++
	if e.batch.Count < e.capacity {
		return nil
	}
	return e.flushBatch()
}

func (e *expander) flushBatch() error {
	batch := e.batch
	e.batch = Batch{}
	if batch.Count > 0 {
		if err := e.emit(batch); err != nil {
			return err
		}
	}
	return context.Cause(e.env.Context)
}

// computeBatch evaluates the fields of batch in place, and removes the records for which where is false.
func (p *evaluation) computeBatch(env *expression.Env, batch Batch) (Batch, error) {
	if p.isFiltered {
		return batch, nil
	}
	retainedCount, textBytes := 0, 0
	for i := range batch.Count {
		record := batch.GetRecord(i)
		keep, err := p.stages.computeRecord(env, record, batch.positions[i], 0)
		if err != nil {
			return batch, err
		}
		if keep && retainedCount < i {
			copy(batch.GetRecord(retainedCount), record)
			batch.positions[retainedCount] = batch.positions[i]
			if batch.Ranks != nil {
				batch.Ranks[retainedCount] = batch.Ranks[i]
			}
		}
		if keep {
			retainedCount++
		}
	}
	if retainedCount > 0 {
		for _, field := range batch.GetRecord(0) {
			if field.GetKind() == value.TextKind {
				textBytes += len(field.GetText())
			}
		}
		p.recordBytes.Store(int64(textBytes))
	}
	batch.Values = batch.Values[:retainedCount*len(batch.Shape.Names)]
	if retainedCount < batch.Count/2 {
		// Copy, so that retaining the remaining records does not retain the removed ones.
		batch.Values = append([]value.Value(nil), batch.Values...)
	}
	if batch.Ranks != nil {
		batch.Ranks = batch.Ranks[:retainedCount]
	}
	batch.Count = retainedCount
	return batch, nil
}

func (p *plan) computeRecord(env *expression.Env, record []value.Value, position, attempt int64) (keep bool, err error) {
	env.Fields = record
	recordKey := env.Iteration.DeriveIndex(attempt).DeriveIndex(position)
	err = computeFields(env, p.preFilterFields, recordKey)
	if err == nil && p.where != nil {
		if p.where.Dependencies.Random {
			env.SeedRandom(p.whereKey ^ recordKey)
		}
		keep, err = p.where.EvalCondition(env)
		if err == nil && !keep {
			return false, nil
		}
	}
	if err == nil {
		err = computeFields(env, p.postFilterFields, recordKey)
	}
	if err != nil {
		return false, attachRecord(err, p.work, record)
	}
	return true, nil
}

func computeFields(env *expression.Env, fields []computedField, recordKey random.Key) (err error) {
	for i := range fields {
		field := &fields[i]
		env.SeedRandom(field.key ^ recordKey)
		env.Fields[field.slot], err = field.expr.Eval(env)
		if err != nil {
			return err
		}
	}
	return nil
}
