package generators

import (
	"slices"

	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
)

// This file narrows the items of a for to the candidates of where, so that a join does not evaluate every combination.
// Skipped combinations still advance the counters that seed random values.

// A join is the index state of one entry of for.
type join struct {
	predicate *expression.Predicate
	lists     expression.ListCache
}

// isInvariant reports whether s has the same items for every record of one evaluation of a dataset.
func (s *Source) isInvariant() bool {
	dependencies := s.Dependencies
	return s.list != nil && !dependencies.Random && !dependencies.Clock && len(dependencies.Fields)+len(dependencies.Scans) == 0
}

func (p *planner) compileJoins() {
	if p.repeat.IsSet() || len(p.preFilterFields) > 0 {
		return
	}
	for depth, loop := range slices.Backward(p.loops) {
		predicate := p.scope.CompilePredicate(p.spec.Where, func(slot int) expression.FieldRole {
			if slot < loop.slot {
				return expression.OuterField
			} else if slot == loop.slot {
				return expression.ItemField
			}
			return expression.UnknownField
		})
		if predicate != nil {
			p.loops[depth].join = &join{predicate: predicate}
		}
		if !loop.source.isInvariant() {
			return // the number of combinations for an item of an outer loop is unknown
		}
	}
}

// collectLoopItems evaluates the list of the loop at depth. An invariant list is evaluated once.
func (e *expander) collectLoopItems(depth int) (items value.Value, err error) {
	source := e.stages.loops[depth].source
	if !source.isInvariant() {
		return source.CollectItems(e.env)
	}
	if e.invariantLists == nil {
		e.invariantLists = make([]value.Value, len(e.stages.loops))
	}
	if e.invariantLists[depth].IsNil() {
		items, err = source.CollectItems(e.env)
		if err != nil {
			return items, err
		}
		e.invariantLists[depth] = items
	}
	return e.invariantLists[depth], nil
}

// A loopPlan has the items that one run of a loop visits.
type loopPlan struct {
	isNarrowed bool
	candidates []int32
	// recordsPerItem and evaluationsPerItem are what the inner loops add to the expander's counters for each item.
	recordsPerItem, evaluationsPerItem int64
}

func (e *expander) planLoop(depth int, items value.Value) loopPlan {
	loop := e.stages.loops[depth]
	if loop.join == nil {
		return loopPlan{}
	}
	indexed := loop.join.lists.LookupList(items)
	if indexed == nil {
		return loopPlan{}
	}
	plan := loopPlan{recordsPerItem: 1}
	for inner := depth + 1; inner < len(e.stages.loops) && plan.recordsPerItem > 0; inner++ {
		innerItems, err := e.collectLoopItems(inner)
		if err != nil {
			return loopPlan{}
		}
		plan.evaluationsPerItem += plan.recordsPerItem
		plan.recordsPerItem *= int64(innerItems.GetLength())
	}
	candidates, isNarrowed := loop.join.predicate.FindCandidates(e.env, indexed, func(env *expression.Env, position int) error {
		env.Fields[loop.slot] = items.GetItem(position)
		return nil
	})
	plan.candidates, plan.isNarrowed = candidates.Positions, isNarrowed
	return plan
}

// skipToCandidate returns the first candidate from index on, or itemCount, and counts the items before it as expanded.
func (e *expander) skipToCandidate(plan *loopPlan, index, itemCount int) int {
	if !plan.isNarrowed {
		return index
	}
	next := itemCount
	if len(plan.candidates) > 0 {
		next, plan.candidates = int(plan.candidates[0]), plan.candidates[1:]
	}
	e.position += int64(next-index) * plan.recordsPerItem
	e.evaluationCount += int64(next-index) * plan.evaluationsPerItem
	return next
}
