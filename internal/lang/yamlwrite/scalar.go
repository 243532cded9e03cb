package yamlwrite

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/support/escape"
)

// reservedWords are typed as booleans or null by hbrun or by other YAML tools.
var reservedWords = []string{"true", "false", "null", "yes", "no", "on", "off"}

// getPlainPattern returns the pattern for text that is not significant to YAML in any position: it starts with no indicator,
// has no flow indicator, quote or "#", and has no space or colon at the end or space after a colon.
var getPlainPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:[\pL\pN_\\/]|-\pN)(?:(?::*| +)[\pL\pN_\\/.@+=()-])*$`)
})

// NewText returns a template that evaluates to exactly the bytes of data. It is unquoted where possible;
// hbrun stores an unquoted number, such as 007 or 9.50, as its literal.
func NewText[Bytes ~[]byte | ~string](data Bytes) *Node {
	template := escapeTemplate(string(data))
	return newScalar(template, !getPlainPattern().MatchString(template) || slices.Contains(reservedWords, strings.ToLower(template)))
}

// NewSource returns scenario source code without escaping it: a keyword, a duration, an expression or
// a template with placeholders. source must be valid UTF-8 on one line.
func NewSource(source string) *Node { return newScalar(source, !getPlainPattern().MatchString(source)) }

// NewInt returns an integer.
func NewInt[Integer ~int | ~int32 | ~int64](number Integer) *Node {
	return NewSource(strconv.FormatInt(int64(number), 10))
}

// NewBool returns a boolean.
func NewBool(isTrue bool) *Node { return NewSource(strconv.FormatBool(isTrue)) }

// NewValue converts a tree of lists, mappings and scalars. Times and durations become text.
func NewValue(v value.Value) *Node {
	switch v.GetKind() {
	case value.NilKind:
		return NewSource("${nil}")
	case value.ListKind:
		return NewList(v.GetItems(), NewValue)
	case value.MapKind:
		mapping := NewMapping()
		for i, name := range v.GetMap().GetNames() {
			mapping.AddEntry(NewText(name), NewValue(v.GetMap().GetValueAt(i)))
		}
		return mapping
	}
	text, _ := v.ToText()
	if v.IsNumber() || v.GetKind() == value.BoolKind {
		return NewSource(text)
	}
	return NewText(text)
}

// colonSubstitute replaces the colons of an unquoted scalar until encodeDocument restores them, because the encoder
// would quote a column name such as f:v in flow context. It is unprintable, so escapeTemplate never outputs it.
const colonSubstitute = "\uE000"

func newScalar(text string, isQuoted bool) *Node {
	scalar := &Node{yaml.Node{Kind: yaml.ScalarNode, Value: text}}
	if isQuoted {
		scalar.node.Style = yaml.SingleQuotedStyle
	} else {
		scalar.node.Value = strings.ReplaceAll(text, ":", colonSubstitute)
	}
	return scalar
}

// escapeTemplate returns template source that evaluates to data. Printable UTF-8 stays readable; other
// data is escaped as in the HBase shell. $name and {{name}} are escaped too, because the compiler
// rejects them as mistyped placeholders if name is in scope.
func escapeTemplate(data string) string {
	text := strings.ReplaceAll(data, `\`, `\x5C`)
	if !utf8.ValidString(data) || strings.ContainsFunc(data, func(r rune) bool { return !unicode.IsPrint(r) }) {
		text = escape.FormatBinary(data)
	}
	var template strings.Builder
	for i := range len(text) {
		next, _ := utf8.DecodeRuneInString(text[i+1:])
		switch {
		case text[i] == '$' && next == '{':
			template.WriteString("$$")
		case text[i] == '$' && (next == '_' || unicode.IsLetter(next)):
			template.WriteString(`\x24`)
		case text[i] == '{' && i > 0 && text[i-1] == '{':
			template.WriteString(`\x7B`)
		default:
			template.WriteByte(text[i])
		}
	}
	return template.String()
}
