package expression

import (
	"time"

	"github.com/hbrun/hbrun/internal/lang/value"
)

// orderingResults has the result of each operator for the orders less, equal and greater.
var orderingResults = map[string][3]bool{
	"<": {true, false, false}, "<=": {true, true, false}, ">": {false, false, true}, ">=": {false, true, true},
}

func (c *compiler) compileComparison(location site, operator string, left, right node, tracked *aggregateSite) evaluator {
	// A constant right operand is parsed as a time once, not for each record.
	zone := c.Globals.GetZone()
	var rightTime value.Value
	if right.isConstant && right.eval(nil).EstimateSize() <= maxFoldedBytes {
		if t, err := right.eval(nil).ToTime(zone); err == nil {
			rightTime = value.NewTime(t)
		}
	}
	ordering, isOrdering := orderingResults[operator]
	expectsEqual := operator == "=="
	return func(env *Env) value.Value {
		a, b := left.eval(env), right.eval(env)
		switch {
		case a.GetKind() == b.GetKind():
			if a.GetKind() >= value.ListKind {
				env.chargeSteps(location, int(min(a.EstimateSize(), b.EstimateSize())/bytesPerStep))
				if tracked != nil && a.GetKind() == value.ListKind {
					tracked.recordInput(env, a.GetLength()+b.GetLength())
				}
			}
		case a.GetKind() == value.TimeKind && !rightTime.IsNil():
			b = rightTime
		case a.GetKind() == value.TimeKind && b.GetKind() == value.TextKind:
			b = location.parseTime(b, zone)
		case b.GetKind() == value.TimeKind && a.GetKind() == value.TextKind:
			a = location.parseTime(a, zone)
		}
		if isOrdering {
			order, err := value.Compare(a, b)
			return location.mustValue(value.NewBool(ordering[order+1] && !a.IsNaN() && !b.IsNaN()), err)
		}
		equal, err := value.Equal(a, b)
		return location.mustValue(value.NewBool(equal == expectsEqual), err)
	}
}

// parseTime parses text in the scenario's zone, regardless of the zone of the other operand.
func (s site) parseTime(text value.Value, zone *time.Location) value.Value {
	t, err := text.ToTime(zone)
	return s.mustValue(value.NewTime(t), err)
}
