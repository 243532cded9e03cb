package value

import (
	"errors"
	"fmt"
	"math"
)

// ErrDivisionByZero is returned for an integer division or remainder by zero.
var ErrDivisionByZero = errors.New("division by zero")

func newOverflowError(a Value, operator string, b Value) error {
	hint := ""
	if a.kind == IntKind && operator != "**" {
		hint = ": for Java's wrapping arithmetic, put the expression in wrap64() or wrap32()"
	}
	return fmt.Errorf("%s %s %s overflows a 64-bit integer%s", a, operator, b, hint)
}

func newOperandError(a Value, operator string, b Value) error {
	hint := ""
	if a.kind == TextKind || b.kind == TextKind {
		hint = ": convert with int(), float(), duration() or string()"
	}
	return fmt.Errorf("cannot apply %s to %s and %s%s", operator, a.FormatWithKind(), b.FormatWithKind(), hint)
}

// areIntsOrDurations reports whether a and b are both integers or both durations.
func areIntsOrDurations(a, b Value) bool {
	return a.kind == b.kind && (a.kind == IntKind || a.kind == DurationKind)
}

// Add implements + for numbers, texts, durations, and a time with a duration.
func Add(a, b Value) (Value, error) {
	switch {
	case areIntsOrDurations(a, b):
		sum := a.number + b.number
		if (sum > a.number) != (b.number > 0) {
			return Nil, newOverflowError(a, "+", b)
		}
		return Value{header: header{kind: a.kind}, number: sum}, nil
	case a.IsNumber() && b.IsNumber():
		return NewFloat(a.GetFloat() + b.GetFloat()), nil
	case a.kind == TextKind && b.kind == TextKind:
		if a.number+b.number > MaxTextLength {
			return Nil, ErrTextTooLong
		}
		if a.aux&b.aux == untypedFlag {
			if err := checkConcatenation(a, b); err != nil {
				return Nil, err
			}
		}
		return NewText(a.GetText() + b.GetText()), nil
	case isTextAndStoredScalar(a, b):
		return Add(a.RestoreText(), b.RestoreText())
	case a.kind == TimeKind && b.kind == DurationKind:
		return NewTime(a.GetTime().Add(b.GetDuration())), nil
	case a.kind == DurationKind && b.kind == TimeKind:
		return Add(b, a)
	}
	return Nil, newOperandError(a, "+", b)
}

// Subtract implements - for numbers, durations, times, and a time with a duration.
func Subtract(a, b Value) (Value, error) {
	switch {
	case areIntsOrDurations(a, b):
		difference := a.number - b.number
		if (difference < a.number) != (b.number > 0) {
			return Nil, newOverflowError(a, "-", b)
		}
		return Value{header: header{kind: a.kind}, number: difference}, nil
	case a.IsNumber() && b.IsNumber():
		return NewFloat(a.GetFloat() - b.GetFloat()), nil
	case a.kind == TimeKind && b.kind == DurationKind:
		return NewTime(a.GetTime().Add(-b.GetDuration())), nil
	case a.kind == TimeKind && b.kind == TimeKind:
		elapsed := a.GetTime().Sub(b.GetTime())
		if elapsed == math.MaxInt64 || elapsed == math.MinInt64 {
			return Nil, newOverflowError(a, "-", b)
		}
		return NewDuration(elapsed), nil
	}
	return Nil, newOperandError(a, "-", b)
}

// Multiply implements * for numbers, and for a duration with a number.
func Multiply(a, b Value) (Value, error) {
	switch {
	case a.IsNumber() && b.kind == DurationKind:
		return Multiply(b, a)
	case (a.kind == IntKind || a.kind == DurationKind) && b.kind == IntKind:
		product := a.number * b.number
		if a.number != 0 && (product/a.number != b.number || a.number == -1 && b.number == math.MinInt64) {
			return Nil, newOverflowError(a, "*", b)
		}
		return Value{header: header{kind: a.kind}, number: product}, nil
	case a.IsNumber() && b.IsNumber():
		return NewFloat(a.GetFloat() * b.GetFloat()), nil
	case a.kind == DurationKind && b.kind == FloatKind:
		nanoseconds, err := TruncateFloat(float64(a.number) * b.GetFloat())
		return Value{header: header{kind: DurationKind}, number: nanoseconds.number}, err
	}
	return Nil, newOperandError(a, "*", b)
}

// Divide implements /. Two integers are rejected, because either integer or float division could be meant.
func Divide(a, b Value) (Value, error) {
	switch {
	case a.kind == IntKind && b.kind == IntKind:
		return Nil, errors.New("/ on two integers is ambiguous: use div(a, b) for Java's integer division, or float(a) / b")
	case a.IsNumber() && b.IsNumber():
		return NewFloat(a.GetFloat() / b.GetFloat()), nil
	case a.kind == DurationKind && b.IsNumber() && b.GetFloat() == 0:
		return Nil, ErrDivisionByZero
	case a.kind == DurationKind && b.kind == IntKind && b.number != -1:
		return Value{header: header{kind: DurationKind}, number: a.number / b.number}, nil
	case a.kind == DurationKind && b.kind == IntKind:
		return Negate(a)
	case a.kind == DurationKind && b.IsNumber():
		nanoseconds, err := TruncateFloat(float64(a.number) / b.GetFloat())
		return Value{header: header{kind: DurationKind}, number: nanoseconds.number}, err
	case areIntsOrDurations(a, b):
		return NewFloat(float64(a.number) / float64(b.number)), nil
	}
	return Nil, newOperandError(a, "/", b)
}

// ComputeRemainder implements % with Java's semantics.
func ComputeRemainder(a, b Value) (Value, error) {
	switch {
	case a.kind == IntKind && b.kind == IntKind && b.number == 0:
		return Nil, ErrDivisionByZero
	case a.kind == IntKind && b.kind == IntKind:
		return NewInt(a.number % b.number), nil
	case a.IsNumber() && b.IsNumber():
		return NewFloat(math.Mod(a.GetFloat(), b.GetFloat())), nil
	}
	return Nil, newOperandError(a, "%", b)
}

// ComputePower implements **. The result is an integer if a is an integer and b a non-negative integer.
func ComputePower(a, b Value) (Value, error) {
	if !a.IsNumber() || !b.IsNumber() {
		return Nil, newOperandError(a, "**", b)
	}
	if a.kind != IntKind || b.kind != IntKind || b.number < 0 {
		return NewFloat(math.Pow(a.GetFloat(), b.GetFloat())), nil
	}
	power := NewInt(1)
	// Only the bases -1, 0 and 1 do not overflow in 64 multiplications, and their powers depend only on the parity of b.
	for range min(b.number, 64+b.number%2) {
		product, err := Multiply(power, a)
		if err != nil {
			return Nil, newOverflowError(a, "**", b)
		}
		power = product
	}
	return power, nil
}

// Negate implements unary minus.
func Negate(v Value) (Value, error) {
	switch v.kind {
	case FloatKind:
		return NewFloat(-v.GetFloat()), nil
	case IntKind, DurationKind:
		if v.number == math.MinInt64 {
			return Nil, fmt.Errorf("-(%s) overflows a 64-bit integer", v)
		}
		return Value{header: header{kind: v.kind}, number: -v.number}, nil
	}
	return Nil, v.NewTypeError("a number")
}

// TruncateFloat returns the integer part of f, or an error if it overflows int64.
func TruncateFloat(f float64) (Value, error) {
	if !(f >= math.MinInt64 && f < math.MaxInt64) {
		return Nil, fmt.Errorf("%s overflows a 64-bit integer", NewFloat(f))
	}
	return NewInt(int64(f)), nil
}

// Accumulate returns sum + item. The initial sum is Nil, and a text item is parsed as a number.
func Accumulate(sum, item Value) (Value, error) {
	if item.kind != DurationKind {
		var err error
		item, err = item.ToNumber()
		if err != nil {
			return Nil, err
		}
	}
	if sum.IsNil() {
		return item, nil
	}
	return Add(sum, item)
}
