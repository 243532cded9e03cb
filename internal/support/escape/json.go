package escape

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// A byte that is not valid UTF-8 is encoded in JSON as the lone surrogate surrogateBase+byte, as by
// Python's surrogateescape. The standard library would reject it or replace it with U+FFFD.
const surrogateBase = 0xDC00

// The characters that have a two-character escape sequence, and the corresponding letters.
const (
	escapedChars  = "\"\\\b\f\n\r\t"
	escapeLetters = `"\bfnrt`
)

// AppendJSONString appends text, which may contain arbitrary bytes, as a JSON string literal.
// UnquoteJSON is its inverse.
func AppendJSONString(dst []byte, text string) []byte {
	dst = append(dst, '"')
	for text != "" {
		char, size := utf8.DecodeRuneInString(text)
		switch {
		case char == utf8.RuneError && size == 1:
			dst = fmt.Appendf(dst, `\u%04x`, surrogateBase+int(text[0]))
		case char >= ' ' && char != '"' && char != '\\':
			dst = append(dst, text[:size]...)
		case strings.ContainsRune(escapedChars, char):
			dst = append(dst, '\\', escapeLetters[strings.IndexRune(escapedChars, char)])
		default:
			dst = fmt.Appendf(dst, `\u%04x`, char)
		}
		text = text[size:]
	}
	return append(dst, '"')
}

// UnquoteJSON decodes literal, which must be a syntactically valid JSON string including its quotes.
func UnquoteJSON(literal string) string {
	rest := literal[1 : len(literal)-1]
	if !strings.Contains(rest, `\`) {
		return rest
	}
	text := make([]byte, 0, len(rest))
	for {
		unescaped, sequence, found := strings.Cut(rest, `\`)
		text = append(text, unescaped...)
		switch {
		case !found:
			return string(text)
		case sequence[0] == 'u':
			text, rest = appendUnicodeEscape(text, sequence[1:])
		default:
			text, rest = append(text, (escapedChars + "/")[strings.IndexByte(escapeLetters+"/", sequence[0])]), sequence[1:]
		}
	}
}

func appendUnicodeEscape(text []byte, sequence string) (extended []byte, rest string) {
	char, rest := cutCodeUnit(sequence)
	if surrogateBase+utf8.RuneSelf <= char && char <= surrogateBase+0xFF {
		return append(text, byte(char)), rest
	}
	if nextSequence, ok := strings.CutPrefix(rest, `\u`); ok {
		low, afterPair := cutCodeUnit(nextSequence)
		if pair := utf16.DecodeRune(char, low); pair != utf8.RuneError {
			char, rest = pair, afterPair
		}
	}
	return utf8.AppendRune(text, char), rest
}

func cutCodeUnit(hex string) (unit rune, rest string) {
	number, _ := strconv.ParseUint(hex[:4], 16, 16) // the caller validated the JSON
	return rune(number), hex[4:]
}
