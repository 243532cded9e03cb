package expect

import (
	"slices"
	"sync/atomic"

	"github.com/hbrun/hbrun/internal/result/diff"
	"github.com/hbrun/hbrun/spec"
)

// Coverage accumulates what an expectation compared over all executions of its step, so that a check
// that never compared anything is found. It is safe for concurrent use.
type Coverage struct {
	// Failed is set by the caller when an outcome has a mismatch.
	Failed Flag

	keys [keyCount]struct{ wasEmpty, wasNonEmpty, allowedExtra Flag }
	// projectedAway is set if the read's columns or time range removed every cell of the records.
	projectedAway Flag
	// beyondLimit is set if every expected row was after the last row of a scan with a limit.
	beyondLimit Flag
	updated     Flag
}

// A Flag is a boolean that only changes from false to true.
type Flag struct{ isSet atomic.Bool }

// Set reads before it writes, so that concurrent workers do not contend for the cache line.
func (f *Flag) Set() {
	if !f.isSet.Load() {
		f.isSet.Store(true)
	}
}

// IsSet reports whether Set has been called.
func (f *Flag) IsSet() bool { return f.isSet.Load() }

func (c *Coverage) recordExpectedSize(k key, size int64, match diff.Match) {
	if size > 0 {
		c.keys[k].wasNonEmpty.Set()
		return
	}
	c.keys[k].wasEmpty.Set()
	if match.AllowsExtra() {
		c.keys[k].allowedExtra.Set()
	}
}

func (c *Coverage) wasAlwaysEmpty(k key) bool {
	return c.keys[k].wasEmpty.IsSet() && !c.keys[k].wasNonEmpty.IsSet()
}

// FindVacuousChecks returns the checks that passed in every execution without comparing anything.
func (e *Expectation) FindVacuousChecks(coverage *Coverage) (diagnostics spec.Diagnostics) {
	for _, update := range e.updatable {
		if update.Old == nil && !coverage.updated.IsSet() {
			diagnostics.Add(update.Blank.NewDiagnostic("this step did not run, so --update has no result to fill in"))
		}
	}
	if coverage.Failed.IsSet() {
		return diagnostics
	}
	// A literal count: 0, rows: {} or the like states that an empty result is intended.
	keys := e.listSpecifiedKeys()
	isEmptyIntended := slices.ContainsFunc(keys, func(specified specifiedKey) bool {
		k := specified.key
		return k != recordsKey && !e.dependsOnData[k] && coverage.wasAlwaysEmpty(k) && !coverage.keys[k].allowedExtra.IsSet()
	})
	for _, specified := range keys {
		if k := specified.key; coverage.wasAlwaysEmpty(k) && (!isEmptyIntended || coverage.keys[k].allowedExtra.IsSet()) {
			diagnostics.Add(newEmptyKeyDiagnostic(specified, coverage))
			break // the other keys are empty for the same reason
		}
	}
	for _, condition := range e.conditions {
		if !isEmptyIntended {
			diagnostics = append(diagnostics, condition.expr.FindEmptyAggregates()...)
		}
	}
	if e.each != nil && !isEmptyIntended {
		diagnostics = append(diagnostics, e.each.findEmptyAggregates()...)
	}
	return diagnostics
}

func newEmptyKeyDiagnostic(specified specifiedKey, coverage *Coverage) *spec.Diagnostic {
	const intendedHint = "to expect no rows, write rows: {} or count: 0"
	k, pos := specified.key, specified.pos
	switch {
	case k == eachKey:
		return pos.NewDiagnostic("the read returned no rows in any execution, so each checked nothing").WithHint("check the read's table, bounds and filter; " + intendedHint)
	case k == sameAsKey:
		return pos.NewDiagnostic("the table of same_as had no cells to compare in any execution, so it could not fail").
			WithHint("check the tables, the read's bounds and filter, and ignore; " + intendedHint)
	case k == recordsKey && coverage.projectedAway.IsSet():
		return pos.NewDiagnostic("the read's columns or time_range removed every cell of these records, so nothing was compared").
			WithHint("check the column names, and that time_range has the unit of the timestamps, usually milliseconds; " + intendedHint)
	case coverage.beyondLimit.IsSet():
		return pos.NewDiagnostic("every expected row was after the last row that the scan returned, so nothing was compared").
			WithHint("check the scan's bounds, or use match: contains to require every expected row")
	case coverage.keys[k].allowedExtra.IsSet():
		return pos.NewDiagnostic("%s was empty in every execution, and every result contains that, so it could not fail", k).
			WithHint("check the conditions that select the expected items")
	case k == valueKey:
		return pos.NewDiagnostic("value was nil or empty in every execution, so nothing was compared").
			WithHint("check the expression that computes it; to expect no value, write value: '${nil}' or count: 0")
	case k == countKey:
		return pos.NewDiagnostic("the computed count was 0 in every execution, so nothing was compared").
			WithHint("check the conditions that select the counted records; " + intendedHint)
	}
	return pos.NewDiagnostic("%s was empty in every execution, so nothing was compared", k).
		WithHint("check the conditions that select the expected items; " + intendedHint)
}
