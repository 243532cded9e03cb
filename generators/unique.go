package generators

import (
	"context"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/support/hashset"
	"github.com/hbrun/hbrun/spec"
)

type uniqueness struct {
	slots []int
	// canRetry is false if the unique fields are not random, so that retrying cannot change them.
	canRetry bool
}

func (p *planner) compileUnique() {
	if len(p.spec.Unique) == 0 {
		return
	}
	p.unique = &uniqueness{}
	for _, field := range p.resolveFields(p.spec.Unique) {
		p.unique.slots = append(p.unique.slots, field.Slot)
	}
	fields := slices.Concat(p.preFilterFields, p.postFilterFields)
	slices.SortFunc(fields, func(a, b computedField) int { return a.slot - b.slot })
	needed, _ := partitionDependencies(p.unique.slots, fields)
	p.unique.canRetry = slices.ContainsFunc(needed, func(field computedField) bool { return field.expr.Dependencies.Random })
}

func appendIdentity(dst []byte, record []value.Value, slots []int) []byte {
	for _, slot := range slots {
		dst = record[slot].AppendIdentity(dst)
	}
	return dst
}

// newUniqueStage stores only a 64-bit hash of each record. A hash collision causes an unnecessary retry, but a
// duplicate is never accepted.
func (p *evaluation) newUniqueStage(next stage) stage {
	plan, env := p.stages, p.env.Fork()
	const maxInitialCapacity = 1 << 21 // a limit stage may end the stream early
	var seen hashset.Set
	seen.Reset(int(min(plan.computeSize(p.input.Size), maxInitialCapacity)))
	var identity []byte
	isNew := func(record []value.Value) bool {
		identity = appendIdentity(identity[:0], record, plan.unique.slots)
		return seen.AddHash(xxhash.Sum64(identity))
	}
	regenerate := func(record []value.Value, position int64) error {
		// This many attempts find even the last unused value, except with probability e^-20.
		for attempt := int64(1); plan.unique.canRetry && attempt <= 1000+20*int64(seen.Len()); attempt++ {
			if keep, err := plan.computeRecord(env, record, position, attempt); err != nil || keep && isNew(record) {
				return err
			}
			if err := context.Cause(env.Context); err != nil {
				return err
			}
		}
		return attachRecord(p.newUniquenessError(seen.Len()), plan.work, record)
	}
	return streamingStage{next, func(batch Batch) error {
		for i := range batch.Count {
			if record := batch.GetRecord(i); !isNew(record) {
				if err := regenerate(record, batch.positions[i]); err != nil {
					return err
				}
			}
		}
		return next.addBatch(batch)
	}}
}

func (p *evaluation) newUniquenessError(found int) error {
	firstName, names := p.spec.Unique[0], strings.Join(spec.GetTexts(p.spec.Unique), ", ")
	if !p.stages.unique.canRetry {
		return firstName.NewDiagnostic("two records have the same %s, and this dataset has no random field that could make it unique", names).
			WithHint("to drop duplicates, use group")
	}
	return firstName.NewDiagnostic("found no more than %d unique values of %s", found, names).WithHint("use a wider range of random values, or generate fewer records")
}
