package expression

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/expr-lang/expr/ast"

	"github.com/hbrun/hbrun/spec"
)

// This file rejects source that is valid, but evaluates to something other than what it appears to mean.

const identifierSyntax = `[\pL_][\pL\pN_]*`

var (
	getIdentifierPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(identifierSyntax) })
	// getForeignPlaceholderPattern returns the pattern for $name and {{name}}, the placeholders of shells and other template languages.
	getForeignPlaceholderPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\$(` + identifierSyntax + `)|\{\{-?\s*\.?(` + identifierSyntax + `)[^{}]*\}\}`)
	})
	getPlaceholderPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{([^}]*)\}`) })
)

// checkForeignPlaceholders reports the first $name or {{name}} in the literal parts of template whose name is in scope.
func (c *compiler) checkForeignPlaceholders(template *spec.Template) {
	for _, part := range template.Parts {
		if !strings.Contains(part.Bytes, "$") && !strings.Contains(part.Bytes, "{{") {
			continue
		}
		for _, match := range getForeignPlaceholderPattern().FindAllStringSubmatch(part.Bytes, -1) {
			text, name := match[0], match[1]+match[2]
			// In $user_id, the underscore may be a separator after the name user.
			for text[0] == '$' && strings.Contains(name, "_") && !c.isInScope(name) {
				name, _, _ = strings.CutLast(name, "_")
				text = "$" + name
			}
			if name == "" || !c.isInScope(name) {
				continue
			}
			pos := template.Pos
			if offset := strings.Index(template.Text, text); offset >= 0 {
				pos = template.GetPosAt(offset)
			}
			c.ReportDiagnostic(pos.NewDiagnostic("%s is literal text, but %q is also a name in scope", text, name).
				WithHint(fmt.Sprintf(`write ${%s} for the value, or \x%02X%s for the text`, name, text[0], text[1:])))
			return
		}
	}
}

// checkStringLiteral reports a string literal that contains a ${...} with a name in scope, since it is not expanded.
func (c *compiler) checkStringLiteral(n *ast.StringNode) {
	if !strings.Contains(n.Value, "${") {
		return
	}
	// The source is searched, not the value, so that \x24 can escape the dollar sign.
	source, location := []rune(c.source.Source), n.Location()
	literal := string(source[min(location.From, len(source)):min(location.To, len(source))])
	for _, match := range getPlaceholderPattern().FindAllStringSubmatch(literal, -1) {
		if slices.ContainsFunc(getIdentifierPattern().FindAllString(match[1], -1), c.isInScope) {
			c.ReportDiagnostic(c.getSite(n).newDiagnostic("%s is not expanded inside a string in an expression", match[0]).
				WithHint(fmt.Sprintf(`write %s outside the quotes and join texts with +, or write "\x24%s" for the text`, match[1], match[0][1:])))
			return
		}
	}
}

var (
	getDatePattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\d{4}-\d\d?-\d\d?|\d{4}/\d\d?/\d\d?|\d\d?[-/]\d\d?[-/](?:19|20)\d\d|(?:19|20)\d\d-(?:0[1-9]|1[0-2]))(?:\D|$)`)
	})
	getPaddedRangePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:0\d+\s*\.\.(?:\s*\d+)?|\d+\s*\.\.\s*0\d+)`) })
)

// checkNumberLiterals reports an unquoted date, which is arithmetic, and a range with zero-padded bounds,
// which loses the padding. It returns false if it reported one.
func (c *compiler) checkNumberLiterals() bool {
	source := c.source.Source
	for offset := 0; offset < len(source); offset += spec.GetTokenLength(source[offset:]) {
		if !startsNumber(source, offset) {
			continue
		}
		if match := getDatePattern().FindStringSubmatch(source[offset:]); match != nil {
			c.ReportDiagnostic(c.source.GetPosAt(offset).NewDiagnostic("unquoted %s is arithmetic on integers, not a date", match[1]).
				WithHint(`write a date in quotes, as in "2024-03-01" or millis("2024-03-01"); for arithmetic, put spaces around the operators`))
			return false
		}
		if match := getPaddedRangePattern().FindString(source[offset:]); match != "" {
			c.ReportDiagnostic(c.source.GetPosAt(offset).NewDiagnostic("the range %s yields integers without leading zeros", match).
				WithHint(`write the bounds without zeros, and use padLeft(n, width, "0") where padding is needed`))
			return false
		}
	}
	return true
}

// startsNumber reports whether the byte at offset is the first digit of a number literal.
func startsNumber(source string, offset int) bool {
	isDigit := func(b byte) bool { return b >= '0' && b <= '9' }
	if !isDigit(source[offset]) || offset == 0 {
		return isDigit(source[offset])
	}
	previous := source[offset-1]
	isInWord := isDigit(previous) || previous >= 'a' && previous <= 'z' || previous >= 'A' && previous <= 'Z' || previous == '_'
	return !isInWord && (previous != '.' || strings.HasSuffix(source[:offset], ".."))
}

var comparisonOperators = []string{"==", "!=", "<", "<=", ">", ">=", "in", "contains", "startsWith", "endsWith"}

// checkSelfComparison reports a comparison whose operands are the same name or the same deterministic expression
// over a field or variable, and one whose operands both read a field that hides a variable.
func (c *compiler) checkSelfComparison(n *ast.BinaryNode) {
	if c.skipsSelfComparison || !slices.Contains(comparisonOperators, n.Operator) {
		return
	}
	if name := c.findHidingField(n); name != "" {
		c.ReportDiagnostic(c.getSite(n).newDiagnostic("%s is compared with itself: the record's field hides the variable of that name", name).
			WithHint("rename the variable"))
		return
	}
	if reflect.TypeOf(n.Left) != reflect.TypeOf(n.Right) || n.Left.String() != n.Right.String() {
		return
	}
	// The operand is compiled separately to get its own dependencies. Nested comparisons are checked by the caller.
	operand := &compiler{Scope: c.Scope, source: c.source, locals: c.locals, skipsSelfComparison: true}
	operand.Diagnostics, operand.OnUnknownName = new(spec.Diagnostics), nil
	operand.compileNode(n.Left)
	dependencies := operand.dependencies
	if dependencies.Random || dependencies.Clock || len(*operand.Diagnostics) > 0 || !isNamePath(n.Left) && len(dependencies.Fields)+len(dependencies.Bindings) == 0 {
		return
	}
	c.ReportDiagnostic(c.getSite(n).newDiagnostic("%s is compared with itself, so the result never varies", decodeByteEscapes(n.Left.String())).
		WithHint("compare it with the expected value; if a record's field hides a variable of that name, rename the variable"))
}

// findHidingField returns a name that both operands of n read and that is both a field and a binding, or "".
func (c *compiler) findHidingField(n *ast.BinaryNode) string {
	for i := 0; len(c.Fields) > 0 && i < len(c.Bindings); i++ {
		name := c.Bindings[i].Name
		_, isField := findLast(c.Fields, name)
		if _, isLocal := findLast(c.locals, name); isField && !isLocal && readsName(n.Left, name) && readsName(n.Right, name) {
			return name
		}
	}
	return ""
}

func readsName(n ast.Node, name string) bool {
	if identifier, ok := n.(*ast.IdentifierNode); ok {
		return identifier.Value == name
	}
	operands := listChildren(n)
	if call, ok := n.(*ast.CallNode); ok {
		operands = call.Arguments // functions have their own namespace
	}
	return slices.ContainsFunc(operands, func(operand ast.Node) bool { return readsName(operand, name) })
}

// isNamePath reports whether n is a name or #, optionally followed by members.
func isNamePath(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.MemberNode:
		return isNamePath(n.Node)
	case *ast.ChainNode:
		return isNamePath(n.Node)
	case *ast.IdentifierNode:
		return n.Value != minIntName
	case *ast.PointerNode:
		return true
	}
	return false
}
