package spec

import (
	"encoding/hex"
	"strings"

	"gopkg.in/yaml.v3"
)

// A Template is a scalar with ${expression} placeholders and \xNN escapes.
type Template struct {
	Scalar
	Parts []Part
}

// A Part is either a placeholder or literal bytes.
type Part struct {
	Placeholder *Expression
	Bytes       string
	// Escaped is true for a byte from a \xNN escape, which a filter treats as data and never as syntax.
	Escaped bool
}

// GetLiteral returns the template's bytes, and false if it has a placeholder.
func (t *Template) GetLiteral() (string, bool) {
	if len(t.Parts) == 1 {
		return t.Parts[0].Bytes, t.Parts[0].Placeholder == nil
	}
	var bytes strings.Builder
	for _, part := range t.Parts {
		if part.Placeholder != nil {
			return "", false
		}
		bytes.WriteString(part.Bytes)
	}
	return bytes.String(), true
}

const (
	placeholderStart = "${"
	escapeSize       = len(`\xNN`)
)

func (t *Template) decodeNode(d *decoder, node *yaml.Node) {
	scalar := d.decodeScalar(node)
	if scalar == nil {
		return
	}
	t.Scalar = *scalar
	if diagnostic := t.parseParts(); diagnostic != nil {
		d.reportDiagnostic(diagnostic)
		d.rejectValue()
	}
}

func (*Template) buildSchema(*schemaBuilder) *jsonSchema { return newScalarSchema() }

func (t *Template) parseParts() *Diagnostic {
	text, literalStart := t.Text, 0
	// replace appends the pending literal text before from, then part as the replacement of text[from:to].
	replace := func(from, to int, part Part) int {
		if from > literalStart {
			t.Parts = append(t.Parts, Part{Bytes: text[literalStart:from]})
		}
		t.Parts, literalStart = append(t.Parts, part), to
		return to
	}
	for at := 0; at < len(text); {
		switch rest := text[at:]; {
		case rest[0] != '$' && rest[0] != '\\':
			at++
		case strings.HasPrefix(rest, "$"+placeholderStart):
			at = replace(at, at+1+len(placeholderStart), Part{Bytes: placeholderStart})
		case strings.HasPrefix(rest, placeholderStart):
			from := at + len(placeholderStart)
			end := findPlaceholderEnd(text, from)
			if end < 0 {
				return t.GetPosAt(at).NewDiagnostic("this ${ has no closing }").WithHint(getUnclosedPlaceholderHint(&t.Scalar))
			}
			at = replace(at, end+1, Part{Placeholder: &Expression{Pos: t.Pos, Source: text[from:end], scalar: &t.Scalar, offset: from}})
		case strings.HasPrefix(rest, `\x`):
			escaped, err := hex.DecodeString(rest[2:min(escapeSize, len(rest))])
			if err != nil || len(escaped) != 1 {
				return t.GetPosAt(at).NewDiagnostic(`\x needs two hex digits`).WithHint(`write a literal backslash before an x as \x5C`)
			}
			at = replace(at, at+escapeSize, Part{Bytes: string(escaped), Escaped: true})
		default:
			at++
		}
	}
	if literalStart < len(text) {
		t.Parts = append(t.Parts, Part{Bytes: text[literalStart:]})
	}
	return nil
}

// findPlaceholderEnd returns the index of the brace that closes the placeholder whose expression starts at from, or -1.
func findPlaceholderEnd(text string, from int) int {
	depth := 0
	for at := from; at < len(text); {
		size := GetTokenLength(text[at:])
		switch {
		case strings.HasPrefix(text[at:], "//") && strings.TrimSpace(text[at+size:]) == "":
			// A comment on the placeholder's last line ends at the closing brace.
			if end := strings.IndexByte(text[at:], '}'); end >= 0 && depth == 0 {
				return at + end
			}
		case text[at] == '{':
			depth++
		case text[at] == '}' && depth == 0:
			return at
		case text[at] == '}':
			depth--
		}
		at += size
	}
	return -1
}

// GetTokenLength returns the length of the string literal or comment at the start of source, or 1 if there is
// none. An unterminated token extends to the end of source.
func GetTokenLength(source string) int {
	findEnd := func(start int, end string) int {
		if found := strings.Index(source[start:], end); found >= 0 {
			return start + found + len(end)
		}
		return len(source)
	}
	switch quote := source[0]; {
	case quote == '`':
		return findEnd(1, "`")
	case strings.HasPrefix(source, "/*"):
		return findEnd(len("/*"), "*/")
	case strings.HasPrefix(source, "//"):
		return len(strings.TrimSuffix(source[:findEnd(0, "\n")], "\n"))
	case quote == '"' || quote == '\'':
		for at := 1; at < len(source); at++ {
			switch source[at] {
			case quote:
				return at + 1
			case '\\':
				at++
			}
		}
		return len(source)
	}
	return 1
}
