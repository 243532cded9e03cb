package expression

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/hbrun/hbrun/spec"
)

// escapedByteBase + b is the private-use rune that represents a byte b >= 0x80 during parsing.
const escapedByteBase = 0x10FF00

// minIntName is the identifier that replaces math.MinInt64, whose absolute value overflows the parser's integers.
var minIntName = "_" + strconv.Itoa(math.MinInt64)[1:]

// preprocessSource protects byte escapes and math.MinInt64 from expr's lexer. It preserves all rune offsets.
func preprocessSource(source string) string {
	if !strings.Contains(source, `\`) && !strings.Contains(source, minIntName[1:]) {
		return source
	}
	var out strings.Builder
	for offset := 0; offset < len(source); {
		token := source[offset : offset+spec.GetTokenLength(source[offset:])]
		switch {
		case token[0] == '"' || token[0] == '\'':
			encodeByteEscapes(&out, token)
		case token == "-" && startsWithMinIntDigits(source[offset+1:]) && !endsWithOperand(source[:offset]):
			out.WriteByte('_')
		default:
			out.WriteString(token)
		}
		offset += len(token)
	}
	return out.String()
}

// encodeByteEscapes copies literal to out. The lexer would decode \xFF or \377 to a two-byte character, so each such
// escape is replaced by a private-use rune and padding.
func encodeByteEscapes(out *strings.Builder, literal string) {
	const escapeSize = len(`\xFF`)
	for {
		before, after, found := strings.Cut(literal, `\`)
		if !found || after == "" {
			out.WriteString(literal)
			return
		}
		out.WriteString(before)
		b, isCharacter, _, err := strconv.UnquoteChar(literal[len(before):], 0)
		if err == nil && !isCharacter && b >= utf8.RuneSelf {
			out.WriteString(string(escapedByteBase+b) + strings.Repeat(string(rune(escapedByteBase)), escapeSize-1))
			literal = after[escapeSize-1:]
		} else {
			out.WriteString(`\` + after[:1])
			literal = after[1:]
		}
	}
}

func startsWithMinIntDigits(source string) bool {
	rest, found := strings.CutPrefix(source, minIntName[1:])
	return found && (rest == "" || strings.HasPrefix(rest, "..") || !strings.ContainsAny(rest[:1], "0123456789_.eE"))
}

// endsWithOperand reports whether a minus sign after source is a binary operator.
func endsWithOperand(source string) bool {
	source = strings.TrimSpace(source)
	for _, word := range []string{" and", " or", " not", " in"} {
		if strings.HasSuffix(source, word) {
			return false
		}
	}
	return source != "" && !strings.ContainsAny(source[len(source)-1:], "([{,=<>:;?+-*/%^&|.")
}

// decodeByteEscapes reverses encodeByteEscapes in the value of a string literal.
func decodeByteEscapes(text string) string {
	if !strings.ContainsRune(text, escapedByteBase) {
		return text
	}
	var bytes []byte
	for _, r := range text {
		if r > escapedByteBase {
			bytes = append(bytes, byte(r-escapedByteBase))
		} else if r != escapedByteBase {
			bytes = utf8.AppendRune(bytes, r)
		}
	}
	return string(bytes)
}
