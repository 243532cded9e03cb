package javaregex

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
)

// expandQuotedSections rewrites each \Q...\E as escape sequences. Java also does this before parsing.
func expandQuotedSections(pattern []rune) []rune {
	var out []rune
	quoting := false
	for i := 0; i < len(pattern); i++ {
		switch pair := string(pattern[i:min(i+2, len(pattern))]); {
		case pair == `\Q` && !quoting, pair == `\E` && quoting:
			quoting = !quoting
			i++
		case quoting:
			out = append(out, []rune(fmt.Sprintf(`\x{%x}`, pattern[i]))...)
		case pair[0] == '\\':
			out = append(out, []rune(pair)...)
			i++
		default:
			out = append(out, pattern[i])
		}
	}
	return out
}

const wordBoundary = `(?:(?<=[0-9A-Z_a-z])(?![0-9A-Z_a-z])|(?<![0-9A-Z_a-z])(?=[0-9A-Z_a-z]))`

// translateEscape translates the sequence after a backslash outside a character class.
func (t *translator) translateEscape() string {
	switch r := t.readRawRune(); r {
	case 'A', 'G':
		return `\A`
	case 'z':
		return `\z`
	case 'Z':
		return t.translateLineEnd(false)
	case 'b', 'B':
		return t.translateWordBoundary(r == 'b')
	case 'R', 'X':
		t.reportUnsupported(`\` + string(r))
		return ""
	case 'k':
		return t.translateNamedBackreference()
	case '1', '2', '3', '4', '5', '6', '7', '8', '9':
		group := int(r - '0')
		for digits.containsRune(t.peekRune()) && group*10+int(t.peekRune()-'0') <= t.groupCount {
			group = group*10 + int(t.readRune()-'0')
		}
		return t.translateBackreference(group)
	default:
		if class, ok := t.parseNamedClass(r); ok {
			return class.String()
		}
		return t.getLiteralSet(t.parseCharacterEscape(r)).String()
	}
}

func (t *translator) translateWordBoundary(isPositive bool) string {
	if strings.HasPrefix(string(t.pattern[t.offset:min(t.offset+2, len(t.pattern))]), "{g") {
		t.reportUnsupported(`\b{g}`)
	}
	t.asciiOnlyConstruct = `\b, whose meaning changed in JDK 19,`
	if isPositive {
		return wordBoundary
	}
	return "(?!" + wordBoundary + ")"
}

func (t *translator) translateNamedBackreference() string {
	group := 0
	if t.consumeRune('<') {
		group = t.groupNumbers[t.parseGroupName()]
	}
	if group == 0 {
		t.rejectPattern(`\k must be followed by the <name> of a preceding group`)
	}
	return t.translateBackreference(group)
}

func (t *translator) translateBackreference(group int) string {
	if t.inLookbehind {
		t.rejectPattern("a lookbehind must not contain a backreference")
	}
	if !t.ignoreCase {
		return fmt.Sprintf(`\k<%d>`, group)
	}
	t.asciiOnlyConstruct = "a case-insensitive backreference"
	return fmt.Sprintf(`(?i:\k<%d>)`, group)
}

// parseCharacterEscape parses an escape for one character. first is the character after the backslash.
func (t *translator) parseCharacterEscape(first rune) rune {
	if i := strings.IndexRune("tnrfae", first); i >= 0 {
		return rune("\t\n\r\f\a\x1B"[i])
	}
	r := first
	switch {
	case first == '0':
		r = t.parseOctal()
	case first == 'c':
		r = t.readRune()
		if r != endOfPattern {
			r ^= 0x40
		}
	case first == 'x' && t.consumeRune('{'):
		r = parseHex(t.readUntil('}'))
	case first == 'x':
		r = t.readHexDigits(2)
	case first == 'u':
		r = t.parseUnicodeEscape()
	case first == 'N':
		t.reportUnsupported(`\N{name}`)
	case letters.containsRune(first) || digits.containsRune(first):
		r = endOfPattern
	}
	if first == endOfPattern {
		t.rejectPattern("trailing backslash")
	} else if r == endOfPattern {
		t.rejectPattern(`invalid or incomplete escape sequence \%c`, first)
	}
	return max(r, 0)
}

func (t *translator) parseOctal() rune {
	value, length := rune(0), 0
	for ; length < 3 && value < 0o40 && t.peekRune() >= '0' && t.peekRune() <= '7'; length++ {
		value = value*8 + t.readRune() - '0'
	}
	if length == 0 {
		return endOfPattern
	}
	return value
}

func (t *translator) readHexDigits(length int) rune {
	text := make([]rune, length)
	for i := range text {
		text[i] = t.readRune()
	}
	return parseHex(string(text))
}

func parseHex(text string) rune {
	value, err := strconv.ParseUint(text, 16, 32)
	if err != nil || value > unicode.MaxRune {
		return endOfPattern
	}
	return rune(value)
}

// parseUnicodeEscape parses \uXXXX, and the following escape if the two form a surrogate pair.
func (t *translator) parseUnicodeEscape() rune {
	first := t.readHexDigits(4)
	start := t.offset
	if t.consumeRune('\\') && t.consumeRune('u') {
		if pair := utf16.DecodeRune(first, t.readHexDigits(4)); pair != unicode.ReplacementChar {
			return pair
		}
	}
	t.offset = start
	return first
}

func (t *translator) readUntil(end rune) string {
	var text []rune
	for t.err == nil && !t.consumeRune(end) {
		if t.peekRune() == endOfPattern {
			t.rejectPattern("missing %c", end)
		}
		text = append(text, t.readRune())
	}
	return string(text)
}
