package functions

import (
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
)

func defineNumberFunctions() functionTable {
	return functionTable{
		"int":    {Params: params{convertUnambiguousNumber}, Run: newRoundFunction(math.Trunc).Run, Overload: &function{Params: params{ConvertText, convertRadix}, Run: parseWithRadix}},
		"floor":  newRoundFunction(math.Floor),
		"ceil":   newRoundFunction(math.Ceil),
		"round":  newRoundFunction(math.Round),
		"float":  newUnaryFunction(convertFloat, func(_ call, v value.Value) value.Value { return v }),
		"abs":    newUnaryFunction(nil, computeAbs),
		"sqrt":   newUnaryFunction(convertFloat, func(_ call, v value.Value) value.Value { return value.NewFloat(math.Sqrt(v.GetFloat())) }),
		"wrap32": newWrapFunction(32),
		"wrap64": newWrapFunction(64),
		"div":    {Params: params{convertInt, convertInt}, Run: divideInts},
		"floorMod": {Params: params{convertInt, convertInt}, Run: func(c call) value.Value {
			return value.NewInt(computeFloorMod(c, c.Args[0].GetInt(), c.Args[1].GetInt()))
		}},
		"floorTo": {Params: params{nil, nil}, Run: floorToStep},
		"min":     newExtremeFunction(-1),
		"max":     newExtremeFunction(1),
		"mean":    newStatisticFunction(computeMean),
		"median":  newStatisticFunction(computeMedian),
	}
}

// newRoundFunction returns a function with an integer result. expr's returns a float, which would be stored as 3.0.
func newRoundFunction(round func(float64) float64) *function {
	return newUnaryFunction(convertNumber, func(c call, v value.Value) value.Value {
		if v.GetKind() == value.IntKind {
			return v
		}
		return c.MustValue(value.TruncateFloat(round(v.GetFloat())))
	})
}

func newWrapFunction(bits int) *function {
	return &function{Params: params{convertInt}, WrapBits: bits, Run: func(c call) value.Value { return expression.WrapInt(c.Args[0].GetInt(), bits) }}
}

var convertRadix = newIntRangeParam("the radix", 2, 36)

func parseWithRadix(c call) value.Value {
	n, err := strconv.ParseInt(c.Args[0].GetText(), int(c.Args[1].GetInt()), 64)
	if err != nil {
		c.CheckError(c.Args[0].NewTypeError("a signed 64-bit integer in radix " + c.Args[1].String()))
	}
	return value.NewInt(n)
}

func formatWithRadix(c call) value.Value {
	return value.NewText(strconv.FormatInt(c.Args[0].GetInt(), int(c.Args[1].GetInt())))
}

func convertUnambiguousNumber(v value.Value, _ *time.Location) (value.Value, error) {
	if err := v.CheckThousandsSeparator(); err != nil {
		return v, err
	}
	return v.ToNumber()
}

func computeAbs(c call, v value.Value) value.Value {
	if v.GetKind() != value.DurationKind {
		v = c.MustValue(v.ToNumber())
	}
	switch {
	case v.GetKind() == value.FloatKind:
		return value.NewFloat(math.Abs(v.GetFloat()))
	case v.GetInt() < 0:
		return c.MustValue(value.Negate(v))
	}
	return v
}

func divideInts(c call) value.Value {
	switch c.Args[1].GetInt() {
	case 0:
		c.CheckError(value.ErrDivisionByZero)
	case -1:
		return c.MustValue(value.Negate(c.Args[0]))
	}
	return value.NewInt(c.Args[0].GetInt() / c.Args[1].GetInt())
}

func computeFloorMod(c call, n, divisor int64) int64 {
	if divisor == 0 {
		c.CheckError(value.ErrDivisionByZero)
	}
	remainder := n % divisor
	if remainder != 0 && (remainder < 0) != (divisor < 0) {
		remainder += divisor
	}
	return remainder
}

// floorToStep rounds an integer down to a multiple of step, or a time down to a multiple of a duration since 1970.
func floorToStep(c call) value.Value {
	if c.Args[0].GetKind() == value.TimeKind || c.Args[0].GetKind() == value.TextKind && isDuration(c.Args[1]) {
		millis := value.NewInt(convertToMillis(c, c.MustValue(convertTime(c.Args[0], c.GetZone()))))
		step := convertStepToMillis(c, c.MustValue(convertDuration(c.Args[1], nil)).GetDuration())
		return newTimeFromMillis(c, c.MustValue(value.Subtract(millis, value.NewInt(computeFloorMod(c, millis.GetInt(), step)))).GetInt())
	}
	n, step := c.MustValue(convertInt(c.Args[0], nil)), c.MustValue(convertInt(c.Args[1], nil)).GetInt()
	if step < 1 {
		c.Failf("the step must be at least 1, not %d", step)
	}
	return c.MustValue(value.Subtract(n, value.NewInt(computeFloorMod(c, n.GetInt(), step))))
}

// newExtremeFunction returns min if sign is -1, and max if sign is 1. List arguments are flattened.
func newExtremeFunction(sign int) *function {
	return &function{Params: params{nil}, Variadic: true, Aggregates: true, Run: func(c call) (best value.Value) {
		visitArgumentLeaves(c, func(leaf value.Value) { best = c.MustValue(value.SelectExtreme(sign, best, leaf)) })
		if best.GetKind() == value.TextKind || best.GetKind() == value.FloatKind {
			if n, err := best.ToNumber(); err == nil {
				return n
			}
		}
		return best
	}}
}

func isDuration(v value.Value) bool {
	_, err := v.ToDuration()
	return err == nil
}

// newStatisticFunction applies compute to the numbers in the flattened arguments. The result for no numbers is nil.
func newStatisticFunction(compute func([]float64) float64) *function {
	return &function{Params: params{nil}, Variadic: true, Aggregates: true, Run: func(c call) value.Value {
		var numbers []float64
		visitArgumentLeaves(c, func(leaf value.Value) {
			chargeItems(c, 1)
			numbers = append(numbers, c.MustValue(convertFloat(leaf, nil)).GetFloat())
		})
		if len(numbers) == 0 {
			return value.Nil
		}
		return value.NewFloat(compute(numbers))
	}}
}

func computeMean(numbers []float64) (sum float64) {
	for _, f := range numbers {
		sum += f
	}
	return sum / float64(len(numbers))
}

func computeMedian(numbers []float64) float64 {
	slices.Sort(numbers)
	return computeMean(numbers[(len(numbers)-1)/2 : len(numbers)/2+1])
}
