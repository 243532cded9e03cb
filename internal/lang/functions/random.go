package functions

import (
	"math"

	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
)

// ycsbSkew is the skew of YCSB's zipfian distribution.
const ycsbSkew = 0.99

func defineRandomFunctions() functionTable {
	functions := functionTable{
		"randInt":   {Params: params{convertInt, convertInt}, Run: generateInt},
		"randFloat": {Params: params{convertFiniteFloat, convertFiniteFloat}, Run: generateFloat},
		"randTime":  {Params: params{convertTime, convertTime, convertDuration}, Optional: 1, Run: generateTime},
		"digits":    newRandomTextFunction('0', 10),
		"letters":   newRandomTextFunction('a', 26),
		"randBytes": newRandomTextFunction(0, 256),
		"pick":      {Params: params{requireList}, InferType: (*expression.Type).GetItemType, Run: pickItem},
		"zipf":      {Params: params{newIntRangeParam("n", 1, math.MaxInt64), convertFloat}, Optional: 1, Run: generateZipf},
		"normal":    {Params: params{convertFiniteFloat, convertFiniteFloat}, Run: generateNormal},
		"fake":      {Params: params{convertFakerName, nil}, Optional: 1, Variadic: true, Run: callFake},
	}
	for _, randomFunction := range functions {
		randomFunction.Dependencies.Random = true
	}
	return functions
}

func generateInt(c call) value.Value {
	low, high, stream := c.Args[0].GetInt(), c.Args[1].GetInt(), c.NewRandomStream()
	if high < low {
		c.Failf("the minimum %d is greater than the maximum %d", low, high)
	}
	return value.NewInt(low + int64(stream.NextBelow(uint64(high-low)+1)))
}

func generateFloat(c call) value.Value {
	low, high, stream := c.Args[0].GetFloat(), c.Args[1].GetFloat(), c.NewRandomStream()
	if low > high {
		c.Failf("the minimum %s is greater than the maximum %s", c.Args[0], c.Args[1])
	}
	// The bounds are halved because high-low may overflow. The float64 conversion prevents a fused multiply-add, which
	// rounds differently.
	return value.NewFloat(min(2*(low/2+float64(stream.NextFloat()*(high/2-low/2))), high))
}

func generateTime(c call) value.Value {
	from, to, step, stream := convertToMillis(c, c.Args[0]), convertToMillis(c, c.Args[1]), int64(1), c.NewRandomStream()
	if len(c.Args) > 2 {
		step = convertStepToMillis(c, c.Args[2].GetDuration())
	}
	if to <= from {
		c.Failf("the start %s is not before the end %s", c.Args[0], c.Args[1])
	}
	steps := uint64(to-from-1)/uint64(step) + 1
	return newTimeFromMillis(c, from+int64(stream.NextBelow(steps))*step)
}

func newRandomTextFunction(first byte, count uint64) *function {
	return newUnaryFunction(convertLength, func(c call, n value.Value) value.Value {
		out, stream := c.AllocateBuffer(n.GetInt())[:n.GetInt()], c.NewRandomStream()
		stream.FillBytes(out, first, count)
		return c.CommitBuffer(out)
	})
}

func pickItem(c call) value.Value {
	items, stream := c.Args[0], c.NewRandomStream()
	if items.GetLength() == 0 {
		c.Failf("the list is empty")
	}
	return items.GetItem(int(stream.NextBelow(uint64(items.GetLength()))))
}

func generateZipf(c call) value.Value {
	const maxSkew = 100
	skew, stream := ycsbSkew, c.NewRandomStream()
	if len(c.Args) > 1 {
		skew = c.Args[1].GetFloat()
	}
	if !(skew >= 0 && skew <= maxSkew) {
		c.Failf("the skew must be from 0 to %d, not %s", maxSkew, c.Args[1])
	}
	return value.NewInt(stream.NextZipf(c.Args[0].GetInt(), skew))
}

func generateNormal(c call) value.Value {
	mean, deviation, stream := c.Args[0].GetFloat(), c.Args[1].GetFloat(), c.NewRandomStream()
	if deviation < 0 {
		c.Failf("the standard deviation must not be negative, but is %s", c.Args[1])
	}
	return value.NewFloat(mean + float64(deviation*stream.NextNormal()))
}
