package value

import (
	"strconv"
	"strings"
	"time"
	"unsafe"
)

// storedMarker is the data of an integer or a boolean from ParseStored. Such a float has a negative aux instead.
var storedMarker byte

// ParseStored returns the value whose stored form is text: a number or a boolean as ParseUnquoted reads them, a time in
// zone, or else text. The stored form does not tell 42 from "42", so a number or a boolean also acts as text wherever only
// text is valid.
func ParseStored(text string, zone *time.Location) Value {
	const maxInt64Digits, shortestTime = 19, len("2006-01-02T15:04:05Z")
	if text == "true" || text == "false" {
		return markStored(NewBool(text == "true"))
	}
	if digits := strings.TrimPrefix(text, "-"); digits != "" && len(digits) <= maxInt64Digits && isDigits(digits) {
		if n, err := strconv.ParseInt(text, 10, 64); err == nil && (digits[0] != '0' || text == "0") {
			return markStored(NewInt(n))
		}
	} else if len(text) >= shortestTime && text[len(time.DateOnly)] == 'T' && text[len("2006")] == '-' {
		var buffer [len(time.RFC3339Nano)]byte
		if t, err := time.Parse(time.RFC3339, text); err == nil && string(t.In(zone).AppendFormat(buffer[:0], time.RFC3339Nano)) == text {
			return NewTime(t.In(zone))
		}
	} else if text != "" && text[0] <= '9' && strings.Count(text, ".") == 1 {
		if number := ParseUnquoted(text); number.kind == FloatKind {
			number = newDecimalLiteral(number.GetFloat(), text)
			number.aux = -number.aux
			return number
		}
	}
	return NewText(text)
}

func markStored(v Value) Value {
	v.data = unsafe.Pointer(&storedMarker)
	return v
}

func (v Value) isStoredScalar() bool {
	return v.data == unsafe.Pointer(&storedMarker) || v.kind == FloatKind && v.aux < 0
}

// RestoreText returns the text of a number or a boolean from ParseStored, and any other value unchanged.
func (v Value) RestoreText() Value {
	if !v.isStoredScalar() {
		return v
	}
	text, _ := v.ToText()
	return NewText(text)
}

// isTextAndStoredScalar reports whether one operand is text, and the other one can act as text.
func isTextAndStoredScalar(a, b Value) bool {
	return a.kind == TextKind && b.isStoredScalar() || b.kind == TextKind && a.isStoredScalar()
}
