package shellimport

import (
	"encoding/hex"
	"strconv"
	"strings"
	"unicode/utf8"
)

// parseString parses a string literal, starting at its opening quote.
func (p *parser) parseString() (string, error) {
	start, quote := p.position, p.source[p.offset]
	var text strings.Builder
	for p.offset++; p.offset < len(p.source); {
		var err error
		switch next := p.source[p.offset]; {
		case next == quote && (!p.isDescribeOutput || isClosingQuote(p.getRemainingText()[1:])):
			p.offset++
			return text.String(), nil
		case next == '\\' && !p.isDescribeOutput && p.offset+1 < len(p.source):
			p.offset++
			err = p.parseEscape(&text, quote)
		case quote == '"' && strings.HasPrefix(p.getRemainingText(), "#{"):
			err = p.parseInterpolation(&text)
		default:
			text.WriteByte(next)
			p.offset++
		}
		if err != nil {
			return "", err
		}
	}
	return "", start.newError("this string has no closing %c", quote)
}

// isClosingQuote reports whether a quote followed by after closes a value. describe does not escape quotes in
// values.
func isClosingQuote(after string) bool {
	after = strings.TrimLeft(after, " ")
	return after == "" || after[0] == ',' || after[0] == '}' || strings.HasPrefix(after, "=>")
}

// parseEscape parses the text after a backslash.
func (p *parser) parseEscape(text *strings.Builder, quote byte) error {
	const letters, controls = "abefnrstv", "\a\b\x1b\f\n\r \t\v"
	next := p.source[p.offset]
	if quote == '"' && '0' <= next && next <= '7' {
		return p.parseNumericEscape(text, 8, 1, 3)
	}
	p.offset++
	switch control := strings.IndexByte(letters, next); {
	case next == quote || next == '\\':
		text.WriteByte(next)
	case quote == '\'':
		text.Write([]byte{'\\', next})
	case control >= 0:
		text.WriteByte(controls[control])
	case next == 'x':
		return p.parseNumericEscape(text, 16, 1, 2)
	case next == 'u' && strings.HasPrefix(p.getRemainingText(), "{"):
		return p.parseCodePoint(text)
	case next == 'u':
		return p.parseNumericEscape(text, 16, 4, 4)
	case next == 'c' || next == 'C' || next == 'M':
		return p.newError(`unsupported escape \%c`, next).withHint(`write the byte as \xNN`)
	case next != '\n':
		text.WriteByte(next)
	}
	return nil
}

// parseCodePoint parses the braces of \u{1F600}.
func (p *parser) parseCodePoint(text *strings.Builder) error {
	digits, _, isClosed := strings.Cut(p.getRemainingText()[1:], "}")
	code, err := strconv.ParseUint(digits, 16, 31)
	if !isClosed || err != nil || !utf8.ValidRune(rune(code)) {
		return p.newError(`expected one hexadecimal code point in \u{...}`)
	}
	p.offset += len(digits) + len("{}")
	text.WriteRune(rune(code))
	return nil
}

// parseNumericEscape parses the digits of a byte, or four digits of a Unicode code point.
func (p *parser) parseNumericEscape(text *strings.Builder, base, minDigits, maxDigits int) error {
	for digits := min(maxDigits, len(p.getRemainingText())); digits >= minDigits; digits-- {
		code, err := strconv.ParseUint(p.getRemainingText()[:digits], base, 16)
		if err != nil {
			continue
		}
		p.offset += digits
		if digits == 4 {
			text.WriteRune(rune(code))
		} else {
			text.WriteByte(byte(code))
		}
		return nil
	}
	return p.newError("expected at least %d base-%d digits in this escape", minDigits, base)
}

// parseInterpolation parses #{variable}.
func (p *parser) parseInterpolation(text *strings.Builder) error {
	start := p.position
	p.offset += len("#{")
	variable, ok := p.scope.variables[p.readWord()]
	if !ok || !variable.isScalar() || !p.acceptToken("}") {
		return start.newError("unsupported Ruby syntax: expected a previously assigned variable").withHint(rubyHint)
	}
	text.WriteString(variable.text)
	return p.scope.chargeExpansion(start, variable.estimateSize())
}

// unescapeBytes decodes HBase's \xNN notation.
func unescapeBytes(text string) string {
	return getPatterns().byteEscape.ReplaceAllStringFunc(text, func(escape string) string {
		decoded, _ := hex.DecodeString(escape[2:]) // The pattern matches only hex digits.
		return string(decoded)
	})
}
