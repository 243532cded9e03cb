package spec

import (
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

// This file detects YAML syntax that silently changes or truncates a scalar, and provides hints for it.

const quoteHint = "put the entire value in single quotes"

// skipProperties skips the anchor and the !!str tag before a scalar.
func skipProperties(source string) string {
	for strings.HasPrefix(source, "&") || strings.HasPrefix(source, "!!str") {
		end := strings.IndexAny(source, " \t\r\n")
		if end < 0 {
			return ""
		}
		source = strings.TrimLeft(source[end:], " \t\r\n")
	}
	return source
}

// checkScalar reports whether node is a scalar without a custom tag. Otherwise it reports and rejects node.
func (d *decoder) checkScalar(node *yaml.Node) bool {
	switch {
	case node.Kind == yaml.MappingNode && d.rejectEmptyQualifier(node):
	case node.Kind != yaml.ScalarNode:
		d.reportDiagnostic(d.newKindDiagnostic(node, "text").WithHint(`if it is text that contains ": " or starts with a bracket, ` + quoteHint))
	case strings.HasPrefix(skipProperties(d.getPos(node).getRemainingText()), "!"):
		d.reportDiagnostic(d.getPos(node).NewDiagnostic("YAML reads a leading ! as a tag and drops it").WithHint("write not, or " + quoteHint))
	default:
		return true
	}
	d.rejectValue()
	return false
}

// decodeScalar reads the text of a template or an expression. It returns nil after an error.
func (d *decoder) decodeScalar(node *yaml.Node) *Scalar {
	if !d.checkScalar(node) {
		return nil
	}
	scalar := &Scalar{Pos: d.getPos(node), Text: node.Value, Plain: node.Style == 0}
	if node.Style&yaml.DoubleQuotedStyle != 0 {
		scalar.Text = preserveByteEscapes(skipProperties(scalar.getRemainingText()), node.Value)
	}
	if scalar.Plain && hasTypographicQuotes(scalar.Text) {
		d.reportDiagnostic(scalar.NewDiagnostic("YAML treats these typographic quotes as part of the text").WithHint(`replace them with ' or ", or to keep them, ` + quoteHint))
		d.rejectValue()
		return nil
	}
	// "#${n}" or "# ${n}" after a value was probably meant as text. Other comments may mention placeholders.
	if comment := getTrailingComment(scalar); strings.Contains(comment, placeholderStart) &&
		(!strings.HasPrefix(comment, "# ") || strings.HasPrefix(comment, "# "+placeholderStart)) {
		d.reportDiagnostic(scalar.NewDiagnostic(`YAML reads " #" as the start of a comment, which drops the placeholder after it`).WithHint(quoteHint))
		d.rejectValue()
		return nil
	}
	return scalar
}

// TypographicQuotes are the characters that word processors substitute for ' and ".
const TypographicQuotes = "‘’“”"

func hasTypographicQuotes(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	last, _ := utf8.DecodeLastRuneInString(text)
	return first == '‘' && last == '’' || first == '“' && last == '”'
}

// preserveByteEscapes decodes a double-quoted scalar again, preserving \xNN for the template parser. YAML would decode
// it as a code point, so \xFF would become two bytes.
func preserveByteEscapes(source, decoded string) string {
	var escaped strings.Builder
	hasByteEscape := false
	for at := 1; at < len(source)-1 && source[at] != '"'; at++ {
		if source[at] == '\\' {
			escaped.WriteByte('\\')
			at++
			if source[at] == 'x' {
				escaped.WriteByte('\\')
				hasByteEscape = true
			}
		}
		escaped.WriteByte(source[at])
	}
	var text string
	if !hasByteEscape || yaml.Unmarshal([]byte(`"`+escaped.String()+`"`), &text) != nil {
		return decoded
	}
	return text
}

// getRestOfLine returns the remainder of the line after an unquoted scalar.
func getRestOfLine(scalar *Scalar) string {
	if !scalar.Plain {
		return ""
	}
	end, line := 0, scalar.Line
	if rest, isVerbatim := strings.CutPrefix(scalar.getRemainingText(), scalar.Text); isVerbatim {
		end = len(scalar.File.Text) - len(rest)
	} else {
		end = scalar.findSourceOffset(len(scalar.Text))
		line = scalar.File.PosAt(end).Line
	}
	return strings.TrimLeft(scalar.File.Text[end:max(end, int(scalar.File.getLineSpan(line).end))], " \t")
}

func getTrailingComment(scalar *Scalar) string {
	if rest := getRestOfLine(scalar); strings.HasPrefix(rest, "#") {
		return rest
	}
	return ""
}

// getTruncationCause describes the token at which YAML ended an unquoted scalar, if an expression could contain that token.
func getTruncationCause(scalar *Scalar) string {
	switch rest := getRestOfLine(scalar); {
	case strings.HasPrefix(rest, "#"):
		return `YAML reads " #" as the start of a comment`
	case strings.HasPrefix(rest, ","):
		return "inside [ ] or { }, YAML ends a value at a comma"
	case strings.HasPrefix(rest, ":"):
		return `YAML reads ": " as the end of a key`
	}
	return ""
}

func getUnclosedPlaceholderHint(scalar *Scalar) string {
	if cause := getTruncationCause(scalar); cause != "" {
		return cause + ": " + quoteHint
	}
	return "write a literal ${ as $${"
}

// checkTruncatedExpression reports an unquoted expression that YAML truncated inside brackets. It returns true if scalar
// is any part of such an expression.
func (d *decoder) checkTruncatedExpression(scalar *Scalar) bool {
	bracketDepth := 0
	for _, pair := range []string{"()", "[]", "{}"} {
		bracketDepth += strings.Count(scalar.Text, pair[:1]) - strings.Count(scalar.Text, pair[1:])
	}
	cause := getTruncationCause(scalar)
	if bracketDepth > 0 && cause != "" && strings.Count(scalar.Text, `"`)+strings.Count(scalar.Text, "'") == 0 {
		d.reportDiagnostic(scalar.NewDiagnostic("%s, which truncates this expression", cause).WithHint("put the entire expression in single quotes"))
		d.afterTruncation = d.inFlow
		return true
	}
	// The text after the comma is the remainder of the same expression and needs no separate diagnostic.
	isRemainder := d.afterTruncation && d.inFlow
	d.afterTruncation = isRemainder && bracketDepth >= 0
	return isRemainder
}

// GetTruncationHint explains a syntax error in an expression that YAML may have truncated.
func (e *Expression) GetTruncationHint() string { return e.scalar.GetTruncationHint() }

// GetTruncationHint explains a syntax error in a value, such as a filter, that YAML may have truncated.
func (s *Scalar) GetTruncationHint() string {
	if cause := getTruncationCause(s); cause != "" {
		return cause + ": if the value continues, put it in quotes"
	}
	return ""
}

// rejectEmptyQualifier reports and rejects the item of [contents:], which YAML parses as a mapping.
func (d *decoder) rejectEmptyQualifier(node *yaml.Node) bool {
	if len(node.Content) != 2 || !isBlank(node.Content[1]) || len(d.path) < 2 || d.path[len(d.path)-2] != "columns" {
		return false
	}
	family := node.Content[0].Value
	d.reportDiagnostic(d.getPos(node).NewDiagnostic("YAML reads %s: as a key with no value", family).WithHint("write the column in quotes: '" + family + ":'"))
	d.rejectValue()
	return true
}

func (d *decoder) newMissingValueDiagnostic(entry entry) *Diagnostic {
	pos, name := d.getPos(entry.key), entry.key.Value
	diagnostic := pos.NewDiagnostic("%q has no value", name)
	switch rest := getRestOfLine(&Scalar{Pos: pos, Text: name, Plain: true}); {
	case strings.HasPrefix(strings.TrimLeft(rest, ": \t"), "#"):
		return diagnostic.WithHint(`YAML reads " #" as the start of a comment: if it is the value, put it in quotes`)
	case strings.HasPrefix(strings.TrimLeft(rest, ": \t"), "!"):
		return diagnostic.WithHint("YAML reads a leading ! as a tag: write not, or " + quoteHint)
	case d.inFlow && !strings.HasPrefix(rest, ":"):
		return diagnostic.WithHint(getFlowKeyHint(name))
	}
	return diagnostic.WithHint("write '' for empty text, {} for no rows, or [] for an empty list")
}

// getFlowKeyHint explains an unintended key in a flow mapping.
func getFlowKeyHint(name string) string {
	if strings.Contains(name, ":") && !strings.ContainsAny(name, "')") {
		return "YAML needs a space after the colon that ends a key"
	}
	return "inside { }, YAML ends a value at a comma: put the value before this in quotes"
}

// getMappingHint explains a scalar where a mapping is expected.
func getMappingHint(node *yaml.Node) string {
	if node.Kind == yaml.ScalarNode && strings.Contains(node.Value, ":") {
		return "YAML needs a space after the colon that ends a key"
	}
	return ""
}
