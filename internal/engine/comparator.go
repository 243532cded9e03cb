package engine

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/hbrun/hbrun/internal/hbase/filter"
	"github.com/hbrun/hbrun/internal/hbase/filter/javaregex"
)

// A predicate reports whether stored bytes satisfy a filter.Comparison.
type predicate func(stored []byte) bool

// A comparator returns a negative number if stored is less than its operand, and 0 if they match.
type comparator func(stored []byte) int

func (r *regionScanner) newPredicate(c filter.Comparison) predicate {
	if c.Operator == filter.NoOp {
		return func([]byte) bool { return false }
	}
	compareOperand := r.newComparator(c)
	acceptsLess := c.Operator == filter.Less || c.Operator == filter.LessOrEqual || c.Operator == filter.NotEqual
	acceptsGreater := c.Operator == filter.Greater || c.Operator == filter.GreaterOrEqual || c.Operator == filter.NotEqual
	acceptsEqual := c.Operator == filter.Equal || c.Operator == filter.LessOrEqual || c.Operator == filter.GreaterOrEqual
	return func(stored []byte) bool {
		order := compareOperand(stored)
		return order < 0 && acceptsLess || order == 0 && acceptsEqual || order > 0 && acceptsGreater
	}
}

func (r *regionScanner) newComparator(c filter.Comparison) comparator {
	switch c.Comparator {
	case filter.BinaryPrefix:
		return func(stored []byte) int { return bytes.Compare(stored[:min(len(stored), len(c.Operand))], c.Operand) }
	case filter.Substring:
		substring := convertToLowerCase(c.Operand)
		return func(stored []byte) int {
			return convertMatchToOrder(bytes.Contains(convertToLowerCase(stored), substring))
		}
	case filter.Regex, filter.RegexNoCase, filter.RegexLatin1, filter.RegexASCII:
		return r.newRegexComparator(c)
	case filter.BinaryComponent:
		return r.newComponentComparator(int(c.Offset), c.Operand)
	case filter.BitAnd:
		return newBitComparator(c.Operand, func(a, b byte) byte { return a & b })
	case filter.BitOr:
		return newBitComparator(c.Operand, func(a, b byte) byte { return a | b })
	case filter.BitXor:
		return newBitComparator(c.Operand, func(a, b byte) byte { return a ^ b })
	case filter.Null:
		return func([]byte) int { return convertMatchToOrder(false) }
	case filter.BigDecimal:
		return r.newDecimalComparator(c.Operand)
	case filter.Long:
		return r.newLongComparator(int64(binary.BigEndian.Uint64(c.Operand)))
	}
	return func(stored []byte) int { return bytes.Compare(stored, c.Operand) }
}

// convertMatchToOrder orders text that does not match before the operand, as HBase does.
func convertMatchToOrder(isMatch bool) int {
	if isMatch {
		return 0
	}
	return -1
}

func convertToLowerCase(text []byte) []byte {
	if !slices.ContainsFunc(text, func(b byte) bool { return b >= utf8.RuneSelf }) {
		return bytes.ToLower(text)
	}
	return []byte(cases.Lower(language.Und).String(string(javaregex.DecodeUTF8(text))))
}

func (r *regionScanner) newRegexComparator(c filter.Comparison) comparator {
	pattern, err := javaregex.CompilePattern(string(c.Operand), c.Comparator == filter.RegexNoCase)
	if err != nil {
		r.setError(NewUnsupportedError(err.Error()))
	}
	return func(stored []byte) int {
		if r.err != nil {
			return 0
		}
		isMatch, err := pattern.FindMatchInRunes(decodeText(stored, c.Comparator))
		if err != nil {
			r.setError(NewUnsupportedError(err.Error()))
		}
		return convertMatchToOrder(isMatch)
	}
}

// decodeText decodes text in the charset of a regex comparator.
func decodeText(text []byte, kind filter.Comparator) []rune {
	if kind != filter.RegexLatin1 && kind != filter.RegexASCII {
		return javaregex.DecodeUTF8(text)
	}
	runes := make([]rune, len(text))
	for i, b := range text {
		runes[i] = rune(b)
		if kind == filter.RegexASCII && b >= utf8.RuneSelf {
			runes[i] = utf8.RuneError
		}
	}
	return runes
}

func newBitComparator(operand []byte, combineBytes func(a, b byte) byte) comparator {
	return func(stored []byte) int {
		isMatch := false
		for i := 0; len(stored) == len(operand) && i < len(stored) && !isMatch; i++ {
			isMatch = combineBytes(stored[i], operand[i]) != 0
		}
		return convertMatchToOrder(isMatch)
	}
}

// newComponentComparator accepts stored bytes that end within the component if they differ before that.
func (r *regionScanner) newComponentComparator(offset int, operand []byte) comparator {
	return func(stored []byte) int {
		component := stored[min(offset, len(stored)):min(offset+len(operand), len(stored))]
		order := bytes.Compare(component, operand[:len(component)])
		if order == 0 && len(component) < len(operand) {
			r.setError(newHBaseBugError(fmt.Sprintf("the comparator binarycomponent with offset %d and length %d on %d bytes", offset, len(operand), len(stored)),
				"reads adjacent bytes", "apply it only to values that contain the component"))
		}
		return order
	}
}

func (r *regionScanner) newDecimalComparator(encodedOperand []byte) comparator {
	operand, _ := filter.DecodeDecimal(encodedOperand)
	return func(stored []byte) int {
		number, isValid := filter.DecodeDecimal(stored)
		if !isValid {
			r.setError(newHBaseBugError(fmt.Sprintf("the comparator bigdecimal on %d bytes", len(stored)),
				"throws a NullPointerException", "apply it only to decimals, which have at least 5 bytes"))
			return 0
		}
		return filter.CompareDecimals(number, operand)
	}
}

func (r *regionScanner) newLongComparator(operand int64) comparator {
	return func(stored []byte) int {
		if len(stored) != longSize {
			r.setError(newHBaseBugError(fmt.Sprintf("the comparator long on %d bytes", len(stored)),
				"throws or reads adjacent bytes, depending on the cell's offset", "apply it only to 8-byte values"))
			return 0
		}
		return cmp.Compare(int64(binary.BigEndian.Uint64(stored)), operand)
	}
}
