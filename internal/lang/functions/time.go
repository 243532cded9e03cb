package functions

import (
	"math"
	"time"

	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/java"
	"github.com/hbrun/hbrun/internal/lang/value"
)

func defineTimeFunctions() functionTable {
	return functionTable{
		"millis":     newUnaryFunction(convertTime, func(c call, v value.Value) value.Value { return value.NewInt(convertToMillis(c, v)) }),
		"seconds":    newUnaryFunction(convertTime, func(_ call, v value.Value) value.Value { return value.NewInt(v.GetTime().Unix()) }),
		"fromMillis": newUnaryFunction(convertInt, func(c call, v value.Value) value.Value { return newTimeFromMillis(c, v.GetInt()) }),
		"duration":   newUnaryFunction(convertDuration, func(_ call, v value.Value) value.Value { return v }),
		"date":       {Params: params{ConvertText, ConvertText, convertZoneName}, Optional: 2, Run: parseDate},
		"formatTime": {Params: params{convertTime, convertTimePattern}, Run: func(c call) value.Value {
			const initialCapacity = 40
			formatted := getTimePattern(c.Args[1]).AppendFormat(c.AllocateBuffer(initialCapacity), c.Args[0].GetTime())
			c.ChargeMemory(len(formatted))
			return c.CommitBuffer(formatted)
		}},
		"parseTime": {Params: params{ConvertText, convertTimePattern}, Run: func(c call) value.Value {
			t, err := getTimePattern(c.Args[1]).ParseTime(c.Args[0].GetText(), c.GetZone())
			return c.MustValue(value.NewTime(t.In(c.GetZone())), err)
		}},
		// now is truncated to milliseconds, the precision of HBase timestamps, so that it round-trips through millis.
		"now": {Dependencies: expression.Dependencies{Clock: true}, Run: func(c call) value.Value { return newTimeFromMillis(c, c.Env.Now().UnixMilli()) }},
	}
}

func newTimeFromMillis(c call, millis int64) value.Value {
	return value.NewTime(time.UnixMilli(millis).In(c.GetZone()))
}

func convertToMillis(c call, t value.Value) int64 {
	instant := t.GetTime()
	if instant.UnixMilli() < 0 != (instant.Unix() < 0) || instant.Unix() > math.MaxInt64/1000 || instant.Unix() < math.MinInt64/1000-1 {
		c.Failf("the milliseconds of %s overflow a 64-bit integer", t)
	}
	return instant.UnixMilli()
}

func convertStepToMillis(c call, step time.Duration) int64 {
	if step <= 0 || step%time.Millisecond != 0 {
		c.Failf("the step must be a positive multiple of 1ms, not %s", step)
	}
	return step.Milliseconds()
}

var convertTimePattern = newPatternParam(java.CompileTimePattern)

func getTimePattern(v value.Value) *java.TimePattern { return v.GetOpaque().(*java.TimePattern) }

// parseDate calls expr's date with the scenario's zone as the default instead of UTC.
func parseDate(c call) value.Value {
	if len(c.Args) == 1 {
		if t, err := c.Args[0].ToTime(c.GetZone()); err == nil {
			return value.NewTime(t)
		}
	}
	return callExprBuiltin(c, "date", append([]value.Value{value.NewOpaque(c.GetZone())}, c.Args...))
}
