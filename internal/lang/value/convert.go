package value

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/hbrun/hbrun/internal/lang/java"
)

// ParseUnquoted types a scalar that was written without quotes. The result is always stored as the same
// characters: 9.50 is a float that keeps its literal, and an integer that would print differently, such as 007, is text.
func ParseUnquoted(text string) Value {
	const maxCanonicalLength, maxLiteralLength = 25, 100
	switch {
	case text == "true" || text == "false":
		return NewBool(text == "true")
	case text == "" || len(text) > maxLiteralLength || text[len(text)-1] < '0' || text[len(text)-1] > '9' || text[0] > '9':
		return NewText(text)
	}
	number, err := NewText(text).ToNumber()
	if err != nil {
		return NewText(text)
	}
	var buffer [maxCanonicalLength]byte
	if formatted, _ := number.AppendText(buffer[:0]); string(formatted) == text {
		return number
	}
	if decimalLiteralPattern.MatchString(text) {
		return newDecimalLiteral(number.GetFloat(), text)
	}
	return NewText(text)
}

// ErrNil is returned when nil is converted to text.
var ErrNil = errors.New("expected text, but found nil")

// AppendText appends the stored form of v: text unchanged, and other scalars as Java formats them.
func (v Value) AppendText(dst []byte) ([]byte, error) {
	switch v.kind {
	case TextKind:
		return append(dst, v.GetText()...), nil
	case IntKind:
		return strconv.AppendInt(dst, v.number, 10), nil
	case FloatKind:
		if v.isDecimalLiteral() {
			return append(dst, v.getLiteral()...), nil
		}
		return java.AppendDouble(dst, v.GetFloat()), nil
	case BoolKind:
		return strconv.AppendBool(dst, v.GetBool()), nil
	case TimeKind:
		return v.GetTime().AppendFormat(dst, time.RFC3339Nano), nil
	case DurationKind:
		return append(dst, v.GetDuration().String()...), nil
	case NilKind:
		return dst, ErrNil
	}
	return dst, v.NewTypeError("text")
}

// ToText returns the stored form of v. See AppendText.
func (v Value) ToText() (string, error) {
	if v.kind == TextKind {
		return v.GetText(), nil
	}
	var buffer [40]byte
	text, err := v.AppendText(buffer[:0])
	return string(text), err
}

// ToNumber returns a number without its literal, or parses text as a number.
func (v Value) ToNumber() (Value, error) {
	if v.isDecimalLiteral() {
		return NewFloat(v.GetFloat()), nil
	}
	if v.IsNumber() {
		return v, nil
	}
	if v.kind != TextKind {
		return Nil, v.NewTypeError("a number")
	}
	n, err := strconv.ParseInt(v.GetText(), 10, 64)
	if err == nil {
		return NewInt(n), nil
	}
	if errors.Is(err, strconv.ErrRange) && strings.Trim(v.GetText()[1:], digits) == "" {
		return Nil, fmt.Errorf("%s overflows a 64-bit integer", v)
	}
	f, err := v.ToFloat()
	return NewFloat(f), err
}

// ToInt converts an integer, a float without a fractional part, or text that contains one of those.
func (v Value) ToInt() (int64, error) {
	const maxExactFloat = 1 << 53
	if v.kind == IntKind {
		return v.number, nil
	}
	number, err := v.ToNumber()
	switch {
	case err != nil && v.kind == TextKind:
		return 0, v.NewTypeError("a 64-bit integer")
	case number.kind == IntKind:
		return number.number, nil
	case err == nil && number.GetFloat() == math.Trunc(number.GetFloat()) && math.Abs(number.GetFloat()) < maxExactFloat:
		return int64(number.GetFloat()), v.CheckThousandsSeparator()
	}
	return 0, v.NewTypeError("an integer")
}

// ToFloat converts a number or numeric text.
func (v Value) ToFloat() (float64, error) {
	if v.IsNumber() {
		return v.GetFloat(), nil
	}
	if v.kind == TextKind && isDecimal(v.GetText()) {
		if f, err := strconv.ParseFloat(v.GetText(), 64); err == nil {
			return f, nil
		}
	}
	return 0, v.NewTypeError("a number")
}

const digits = "0123456789"

// isDecimal excludes syntax that only Go accepts as a number: 1_000, 0x1p4, and words such as Nan and inf.
func isDecimal(text string) bool {
	return strings.Trim(text, digits+"+-.eE") == "" || text == "NaN" || text == "Infinity" || text == "-Infinity"
}

// ToBool converts a boolean, or the text "true" or "false".
func (v Value) ToBool() (bool, error) {
	if v.kind == TextKind {
		if typed := ParseUnquoted(v.GetText()); typed.kind == BoolKind {
			v = typed
		}
	}
	if v.kind != BoolKind {
		return false, v.NewTypeError("true or false")
	}
	return v.GetBool(), nil
}

// NewTypeError returns the error for a value v that does not match the description expected.
func (v Value) NewTypeError(expected string) error {
	return fmt.Errorf("expected %s, but found %s", expected, v.FormatWithKind())
}
