package expression

import (
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"github.com/hbrun/hbrun/spec"
)

var parserConfig = &conf.Config{MaxNodes: MaxNodes}

// parseExpression returns the syntax tree of source, or reports a diagnostic and returns nil.
func (s Scope) parseExpression(source *spec.Expression) (root ast.Node) {
	if strings.TrimSpace(source.Source) == "" {
		s.ReportDiagnostic(source.GetPosAt(0).NewDiagnostic("the expression is empty"))
		return nil
	}
	tree, err := parser.ParseWithConfig(preprocessSource(source.Source), parserConfig)
	if err != nil {
		s.ReportDiagnostic(newSyntaxDiagnostic(source, err))
		return nil
	}
	if message := new(nodeCounter).findExceededLimit(tree.Node, 0); message != "" {
		s.ReportDiagnostic(source.GetPosAt(0).NewDiagnostic("%s", message))
		return nil
	}
	return tree.Node
}

func newSyntaxDiagnostic(source *spec.Expression, err error) *spec.Diagnostic {
	location, message := site{source: source}, err.Error()
	if syntax, ok := errors.AsType[*file.Error](err); ok {
		location.offset, message = syntax.From, syntax.Message
	}
	switch {
	case strings.Contains(message, "EOF"):
		location.offset, message = len(source.Source), "unexpected end of the expression"
	case strings.Contains(message, "maximum allowed nodes"):
		return source.GetPosAt(0).NewDiagnostic("%s", nodeLimitMessage)
	case strings.Contains(message, "maximum allowed nesting"):
		return source.GetPosAt(0).NewDiagnostic("%s", nestingLimitMessage)
	case strings.Contains(message, "strconv.Parse"):
		return newNumberDiagnostic(location, message)
	}
	return location.newDiagnostic("%s", message).WithHint(getSyntaxHint(source, message))
}

// newNumberDiagnostic converts strconv's error message, which the parser reports at the end of the number.
func newNumberDiagnostic(after site, message string) *spec.Diagnostic {
	_, rest, _ := strings.Cut(message, `"`)
	number, _, _ := strings.Cut(rest, `"`)
	if offset := strings.Index(after.source.Source, number); offset >= 0 {
		after.offset = utf8.RuneCountInString(after.source.Source[:offset])
	}
	switch {
	case !strings.Contains(message, "out of range"):
		return after.newDiagnostic("%s is not a number", number)
	case strings.Contains(message, "ParseFloat"):
		return after.newDiagnostic("%s overflows a 64-bit float", number)
	}
	return after.newDiagnostic("%s overflows a 64-bit integer", number)
}

func getSyntaxHint(source *spec.Expression, message string) string {
	switch {
	case strings.Contains(source.Source, "${"):
		return "this is already an expression: remove the ${ }"
	case strings.Contains(message, `Operator("=")`):
		return "use == to test for equality"
	case strings.Contains(message, "invalid char escape"):
		return `a backslash in a string is \\, or put the string in backticks`
	case strings.ContainsAny(message, spec.TypographicQuotes):
		return `this is a typographic quote: use " or '`
	}
	return source.GetTruncationHint()
}

// hasDivisionAsComment reports a diagnostic for n // 2, which would silently evaluate to n.
func (c *compiler) hasDivisionAsComment() bool {
	source := c.source.Source
	if !strings.Contains(source, "//") {
		return false
	}
	for offset, lineStart := 0, 0; offset < len(source); offset += spec.GetTokenLength(source[offset:]) {
		if source[offset] == '\n' {
			lineStart = offset
		}
		if !strings.HasPrefix(source[offset:], "//") || strings.TrimSpace(source[lineStart:offset]) == "" {
			continue
		}
		if c.isOperand(strings.TrimSpace(source[offset+len("//") : offset+spec.GetTokenLength(source[offset:])])) {
			c.ReportDiagnostic(c.source.GetPosAt(offset).NewDiagnostic("// starts a comment, so the rest of this line is ignored").WithHint("integer division is div(a, b)"))
			return true
		}
	}
	return false
}

// isOperand reports whether a comment is an expression that starts with a number or a known name.
func (c *compiler) isOperand(comment string) bool {
	if _, err := parser.Parse(comment); err != nil {
		return false
	}
	word := comment[:strings.IndexAny(comment+" ", " .([+-*/%=!<>")]
	return word == "" || word[0] >= '0' && word[0] <= '9' || c.isInScope(word) || strings.HasPrefix(comment[len(word):], "(")
}
