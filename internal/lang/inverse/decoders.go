package inverse

import (
	"math/bits"
	"slices"
	"strings"
	"time"

	"github.com/hbrun/hbrun/internal/lang/value"
)

// setsOnlyShiftedBits reports whether t has the form bitor(bitshl(x, 4), 7), in which the operands share no bit.
func setsOnlyShiftedBits(t *term) bool {
	shift := t.args[0].resolveAliases()
	if shift.operation != "bitshl" || len(shift.args) != 2 {
		return false
	}
	bitCount, isConstantShift := shift.args[1].getConstantInt()
	flags, areConstantFlags := t.args[1].getConstantInt()
	return isConstantShift && areConstantFlags && int64(bits.Len64(uint64(flags))) <= bitCount
}

func hasDistinctConstantBranches(t *term) bool {
	then, isThenConstant := t.args[1].getConstantText()
	otherwise, isOtherwiseConstant := t.args[2].getConstantText()
	return isThenConstant && isOtherwiseConstant && then != otherwise
}

func newTextDecoder(decode func(string) value.Value) decoder {
	return func(_ *workspace, result value.Value) (value.Value, error) {
		text, err := result.ToText()
		return decode(text), err
	}
}

// newPaddingDecoder rejects a fill that is a letter or a digit, except leading zeros: 1200 may be 12 or 120, padded.
func newPaddingDecoder(t *term, _ *time.Location) decoder {
	fill, isConstant := t.args[2].getConstantText()
	isLeft := t.operation == "padLeft"
	if width, isFixed := t.args[0].getFixedWidth(); isFixed {
		return newTextDecoder(func(text string) value.Value {
			if isLeft {
				return value.NewText(text[max(0, len(text)-width):])
			}
			return value.NewText(text[:min(len(text), width)])
		})
	}
	hasLeadingZeros := isLeft && fill == "0"
	if !isConstant || len(fill) != 1 || isAlphanumeric(fill[0]) && !hasLeadingZeros {
		return nil
	}
	return newTextDecoder(func(text string) value.Value {
		for !isLeft && strings.HasSuffix(text, fill) {
			text = text[:len(text)-1]
		}
		for isLeft && strings.HasPrefix(text, fill) && (len(text) > 1 || !hasLeadingZeros) {
			text = text[1:]
		}
		return value.NewText(text)
	})
}

func isAlphanumeric(b byte) bool { return '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z' }

// newJoinDecoder splits at the separator. Items of a fixed width or with their own length need none.
func newJoinDecoder(t *term, zone *time.Location) decoder {
	item, separator, isConstant := &term{layout: unknownLayout}, "", true
	if list := t.args[0].resolveAliases(); list.items != nil {
		item = list.items.templates[0].term
	}
	if len(t.args) > 1 {
		separator, isConstant = t.args[1].getConstantText()
	}
	measure := item.measure
	if width, isFixed := item.getFixedWidth(); isFixed && width > 0 {
		measure = func(string) int { return width }
	}
	if !isConstant || measure == nil && separator == "" {
		return nil
	}
	return func(_ *workspace, result value.Value) (value.Value, error) {
		var items []value.Value
		rest, err := result.ToText()
		for hasMore := rest != ""; hasMore && err == nil; {
			var text string
			if measure == nil {
				text, rest, hasMore = strings.Cut(rest, separator)
			} else if length := measure(rest); length > 0 && length <= len(rest) {
				text, rest, hasMore = rest[:length], strings.TrimPrefix(rest[length:], separator), length < len(rest)
			} else {
				return value.Nil, value.NewText(rest).NewTypeError("a complete item")
			}
			items = append(items, value.Nil)
			items[len(items)-1], err = parseStored(item, value.NewText(text), zone)
		}
		return value.NewList(items), err
	}
}

// newEscapeDecoder inverts nested calls of replace that escape single bytes: the innermost one escapes the escape byte,
// every replacement starts with that byte, and none is a prefix of another. Other replacements lose information.
func newEscapeDecoder(t *term, _ *time.Location) decoder {
	var olds, replacements, pairs []string
	var innermost *term
	for call := t; call.operation == "replace" && len(call.args) == 3; call = call.args[0].resolveAliases() {
		old, isOldConstant := call.args[1].getConstantText()
		replacement, isNewConstant := call.args[2].getConstantText()
		isReplacedAgain := slices.ContainsFunc(olds, func(outer string) bool { return strings.Contains(replacement, outer) })
		hasCommonPrefix := slices.ContainsFunc(replacements, func(other string) bool {
			return strings.HasPrefix(other, replacement) || strings.HasPrefix(replacement, other)
		})
		if !isOldConstant || !isNewConstant || len(old) != 1 || isReplacedAgain || hasCommonPrefix {
			return nil
		}
		olds, replacements, pairs = append(olds, old), append(replacements, replacement), append(pairs, replacement, old)
		innermost = call
	}
	if slices.ContainsFunc(replacements, func(replacement string) bool { return !strings.HasPrefix(replacement, olds[len(olds)-1]) }) {
		return nil
	}
	// The decoder undoes all the calls in one pass, so it computes the argument of the innermost one.
	t.decoded = innermost.args[0]
	unescaper := strings.NewReplacer(pairs...)
	return newTextDecoder(func(text string) value.Value { return value.NewText(unescaper.Replace(text)) })
}
