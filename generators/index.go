package generators

import (
	"slices"

	"github.com/hbrun/hbrun/internal/lang/expression"
)

// This file uses the indexes of a materialized dataset, so that a repeated step with a where does not scan all records
// in each iteration. An index only narrows the candidates; where is still evaluated for each.

func (g globals) GetFileEpoch() int64 { return g.fileEpoch.Load() }

func (d *dataset) canUseIndex() bool {
	named := d.input.named
	return d.scope.IsRepeated && d.spec.Where != nil && d.spec.For == nil && d.spec.Repeat == nil &&
		named != nil && named.cache.isCacheable() && !d.input.selectsValues
}

func (p *planner) compileInputPredicate() {
	if !p.dataset.canUseIndex() {
		return
	}
	p.indexesFields = !slices.ContainsFunc(p.preFilterFields, func(field computedField) bool {
		dependencies := field.expr.Dependencies
		return dependencies.Random || dependencies.Clock || dependencies.Files || len(dependencies.Scans)+len(dependencies.Bindings) > 0
	})
	p.predicate = p.scope.CompilePredicate(p.spec.Where, func(slot int) expression.FieldRole {
		if slot < len(p.input.Names) {
			return expression.ItemField
		} else if p.indexesFields {
			return expression.DerivedField
		}
		return expression.UnknownField
	})
	if p.predicate == nil {
		return
	}
	p.predicate.ReordersComparisons, p.predicate.FollowsFallibleCode = true, !p.indexesFields
	if len(p.preFilterFields) > 0 {
		p.predicate.KeyPrefix = p.spec.String() + " "
	}
	// If a field is the only sort key, a limit can stop the stream without reading the remaining records.
	if stages := p.spec; len(stages.Order) == 1 && stages.Unique == nil && stages.Group == nil && stages.Aggregate == nil {
		if key, descending := stages.Order[0].SplitDirection(); !descending {
			p.predicate.PreferredOrder = key.Source
		}
	}
}

// requiresIndex reports whether the input is materialized from the first use, and not only once the uses recur.
func (p *plan) requiresIndex() bool { return p.predicate != nil && p.predicate.HasFieldComparison() }

// materializeInput returns nil if the input is to be streamed.
func (e *expander) materializeInput() (*materializedRecords, error) {
	named, known := e.input.named, e.plan.Load()
	if !e.canUseIndex() || known != nil && known.predicate == nil {
		return nil, nil
	}
	if named.needsMaterializing.Load() {
		return named.materializeRecords(e.env)
	}
	const streamedUseCount = 4
	if named.cannotMaterialize.Load() || named.filterCount.Add(1) <= streamedUseCount {
		return nil, nil
	}
	// A stream has no memory limit, and reports any other error itself.
	materialized, err := named.materializeRecords(e.env)
	named.cannotMaterialize.Store(err != nil)
	return materialized, nil
}

// expandFromIndex expands only the candidates of where. It returns false if no index applies.
func (e *expander) expandFromIndex() (indexed bool, err error) {
	materialized, err := e.materializeInput()
	if err != nil || materialized == nil || materialized.countRecords() == 0 {
		return false, err
	}
	if err := e.initPlan(materialized.batches[0].Shape); err != nil || e.stages.predicate == nil {
		return false, err
	}
	candidates, indexed := e.stages.predicate.FindCandidates(e.env, &materialized.indexes, func(env *expression.Env, position int) error {
		copy(env.Fields, materialized.getRecord(position))
		if !e.stages.indexesFields {
			return nil
		}
		return computeFields(env, e.stages.preFilterFields, 0)
	})
	// Evaluating where on the materialized record avoids copying the records that it rejects.
	where := e.stages.where
	e.presorted = candidates.IsPresorted
	e.isFiltered = indexed && len(e.stages.preFilterFields)+len(e.stages.postFilterFields) == 0 && !where.Dependencies.Random
	for _, position := range candidates.Positions {
		batch, index := materialized.locateRecord(int(position))
		record := batch.GetRecord(index)
		if e.isFiltered {
			e.env.Fields = record
			if keep, err := where.EvalCondition(e.env); err != nil {
				return true, attachRecord(err, e.stages.input, record)
			} else if !keep {
				continue
			}
		}
		copy(e.record, record)
		e.position = int64(position)
		e.inheritRank(batch.Ranks, index)
		if err := e.addRecord(); err != nil {
			return true, err
		}
	}
	return indexed, nil
}
