package inverse

import (
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/hbrun/hbrun/internal/lang/codec"
	"github.com/hbrun/hbrun/internal/lang/value"
)

const unboundedLength = math.MaxInt32

// A layout is what is known about a term's stored form without its value. It determines how a concatenation is split.
type layout struct {
	minLength, maxLength int
	// usualLength, if above 0, is the length unless a value overflows its padding or is shorter than its slice.
	usualLength int
	// measure, if set, returns the length of the self-delimiting value at the start of text, or -1.
	measure func(text string) int
	// low and high bound the value of an integer, if isBounded is true.
	low, high int64
	isBounded bool
}

var unknownLayout = layout{maxLength: unboundedLength}

func newFixedLayout(width int) layout { return layout{minLength: width, maxLength: width} }

func (l layout) getFixedWidth() (int, bool) {
	return l.minLength, l.minLength == l.maxLength && l.maxLength < unboundedLength
}

// newIntegerLayout returns the layout of the decimal digits of an integer from low to high.
func newIntegerLayout(low, high int64) layout {
	lowLength, highLength := len(strconv.FormatInt(low, 10)), len(strconv.FormatInt(high, 10))
	l := layout{minLength: min(lowLength, highLength), maxLength: max(lowLength, highLength), low: low, high: high, isBounded: true}
	if low < 0 && high >= 0 {
		l.minLength = 1
	}
	return l
}

// maxUnixSeconds bounds the times of the years 1 to 9999.
const maxUnixSeconds = 253_402_300_800

func inferLayout(t *term) layout {
	if text, isScalar := t.getConstantText(); isScalar {
		if t.kind == value.IntKind {
			return newIntegerLayout(t.constant.GetInt(), t.constant.GetInt())
		}
		return newFixedLayout(len(text))
	}
	if t.rule.width > 0 {
		return newFixedLayout(t.rule.width)
	}
	if len(t.args) == 0 {
		return unknownLayout
	}
	first := t.args[0].layout
	switch t.operation {
	case aliasOperation:
		return first
	case concatOperation:
		var sum layout
		for _, part := range t.args {
			sum.minLength, sum.maxLength = min(sum.minLength+part.minLength, unboundedLength), min(sum.maxLength+part.maxLength, unboundedLength)
		}
		return sum
	case "invert", "flipSign", "reverseBytes", "reverseText", "upper", "lower":
		return layout{minLength: first.minLength, maxLength: first.maxLength, usualLength: first.usualLength}
	case "hex":
		return layout{minLength: min(2*first.minLength, unboundedLength), maxLength: min(2*first.maxLength, unboundedLength), usualLength: 2 * first.usualLength}
	case "?:":
		return layout{minLength: min(t.args[1].minLength, t.args[2].minLength), maxLength: max(t.args[1].maxLength, t.args[2].maxLength)}
	case "varint":
		return newMeasuredLayout(codec.DecodeVarint)
	case "vlong":
		return newMeasuredLayout(codec.DecodeVlong)
	case "ordered":
		if typeName, isConstant := t.args[0].getConstantText(); isConstant && typeName != "blobCopy" {
			return newMeasuredLayout(codec.DecodeOrdered)
		}
	case "millis":
		return newIntegerLayout(-maxUnixSeconds*1000, maxUnixSeconds*1000)
	case "seconds":
		return newIntegerLayout(-maxUnixSeconds, maxUnixSeconds)
	case "crc32":
		return newIntegerLayout(0, math.MaxUint32)
	case "abs":
		if first.isBounded && first.low > math.MinInt64 {
			return newIntegerLayout(max(0, first.low), max(-first.low, first.high))
		}
		return newIntegerLayout(0, math.MaxInt64)
	}
	if len(t.args) > 1 {
		return inferBinaryLayout(t, first)
	}
	if t.operation == "string" {
		return first
	}
	return unknownLayout
}

// inferBinaryLayout handles the calls whose layout depends on their second argument.
func inferBinaryLayout(t *term, first layout) layout {
	n, isConstant := t.args[1].getConstantInt()
	isLength := isConstant && n > 0 && n < unboundedLength
	switch t.operation {
	case "uint":
		if isLength {
			return newFixedLayout(int(n))
		}
	case "padLeft", "padRight", "%d", "%x":
		if isLength {
			return layout{minLength: int(n), maxLength: max(int(n), first.maxLength), usualLength: int(n)}
		}
	case "slice", "[:]":
		return inferSliceLayout(t, first)
	case "formatTime":
		return inferTimeLayout(t)
	case "floorMod", "%":
		if isConstant && n > 0 && (t.operation == "floorMod" || first.isBounded && first.low >= 0) {
			return newIntegerLayout(0, n-1)
		} else if isConstant && n > 0 {
			return newIntegerLayout(1-n, n-1)
		}
	case "bitand":
		if isConstant && n >= 0 {
			return newIntegerLayout(0, n)
		}
	case "+", "-":
		if second := t.args[1].layout; first.isBounded && second.isBounded && second.low > math.MinInt64 {
			if t.operation == "-" {
				second.low, second.high = -second.high, -second.low
			}
			return newIntegerLayout(addSaturating(first.low, second.low), addSaturating(first.high, second.high))
		}
	}
	return unknownLayout
}

// addSaturating clamps a sum that overflows, which a template could not have stored.
func addSaturating(a, b int64) int64 {
	if b > 0 {
		return min(a, math.MaxInt64-b) + b
	}
	return max(a, math.MinInt64-b) + b
}

func newMeasuredLayout[T any](decode func([]byte) (T, int, error)) layout {
	return layout{minLength: 1, maxLength: unboundedLength, measure: func(text string) int {
		_, length, err := decode(value.NewText(text).GetBytes())
		if err != nil {
			return -1
		}
		return length
	}}
}

func inferSliceLayout(t *term, whole layout) layout {
	from, isConstant := t.args[1].getConstantInt()
	to := int64(unboundedLength)
	if len(t.args) > 2 && isConstant {
		to, isConstant = t.args[2].getConstantInt()
	}
	getLength := func(wholeLength int64) int {
		resolve := func(index int64) int64 {
			if index < 0 {
				index += wholeLength
			}
			return min(max(index, 0), wholeLength)
		}
		return int(max(0, resolve(to)-resolve(from)))
	}
	width, isFixed := whole.getFixedWidth()
	switch usualLength := getLength(unboundedLength); {
	case !isConstant:
	case isFixed:
		return newFixedLayout(getLength(int64(width)))
	case t.operation == "slice" && to < unboundedLength:
		return newFixedLayout(usualLength) // slice fails if the text is shorter
	case usualLength == getLength(unboundedLength/2):
		return layout{maxLength: usualLength, usualLength: usualLength}
	}
	return unknownLayout
}

// inferTimeLayout formats times with every name of a month and a weekday, and with short and long numbers.
func inferTimeLayout(t *term) layout {
	pattern := compileTimePattern(t)
	if pattern == nil {
		return unknownLayout
	}
	lengths := []int{len(pattern.AppendFormat(nil, sampleTime)), len(pattern.AppendFormat(nil, sampleTime.In(time.FixedZone("", 3600))))}
	for month := range 12 {
		lengths = append(lengths, len(pattern.AppendFormat(nil, time.Date(2019, time.Month(month+1), 1, 1, 1, 1, 0, time.UTC))))
	}
	if slices.Min(lengths) != slices.Max(lengths) {
		return unknownLayout
	}
	return newFixedLayout(lengths[0])
}
