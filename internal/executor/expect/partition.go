package expect

import (
	"github.com/hbrun/hbrun/internal/executor/action"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
)

// EvaluateKeyRange is EvaluateRead for one key range of a scan. It returns the number of rows instead
// of checking count, which is left to EvaluateCount.
func (e *Expectation) EvaluateKeyRange(r *action.Runtime, compiled action.Action, coverage *Coverage) (outcome Outcome, rowCount int64, _ error) {
	withoutCount := *e
	withoutCount.count, compiled.ResultUsage = expression.Setting[int64]{}, &action.ResultUsage{Result: true}
	outcome, err := withoutCount.EvaluateRead(r, &compiled, coverage)
	if err != nil {
		return outcome, 0, err
	}
	count, _ := outcome.Result.GetMap().LookupValue("count")
	return outcome, count.GetInt(), nil
}

// EvaluateCount checks count against the number of rows in all key ranges.
func (e *Expectation) EvaluateCount(r *action.Runtime, rowCount int64, coverage *Coverage, outcome *Outcome) error {
	return e.compareScalars(r, value.Nil, value.NewInt(rowCount), coverage, outcome)
}

// ListFlags returns every flag of c, always in the same order.
func (c *Coverage) ListFlags() []*Flag {
	flags := []*Flag{&c.Failed, &c.projectedAway, &c.beyondLimit, &c.updated}
	for i := range c.keys {
		flags = append(flags, &c.keys[i].wasEmpty, &c.keys[i].wasNonEmpty, &c.keys[i].allowedExtra)
	}
	return flags
}
