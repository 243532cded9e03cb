package expression

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/spec"
)

// CheckUnquotedTemplate reports an unquoted scalar that equals a field or binding in scope, or a known
// member of one, such as order.user. template may be nil.
func (s Scope) CheckUnquotedTemplate(template *spec.Template) {
	if template == nil || !template.Plain || len(s.Fields)+len(s.Bindings) == 0 {
		return
	}
	text := template.Text
	name, path, hasPath := strings.Cut(text, ".")
	kind := "field"
	variable, found := findLast(s.Fields, name)
	if !found {
		kind = "variable"
		variable, found = findLast(s.Bindings, name)
	}
	if !found || name == "" || value.ParseUnquoted(text).GetKind() != value.TextKind || hasPath && !variable.Type.hasMemberPath(path) {
		return
	}
	s.ReportDiagnostic(template.NewDiagnostic("unquoted %s is literal text, but %q is also a %s in scope", text, name, kind).
		WithHint(fmt.Sprintf("write '${%s}' for the value, or '%s' in quotes for the text", text, text)))
}

// hasMemberPath reports whether the first element of a dotted path is a known member of t.
func (t *Type) hasMemberPath(path string) bool {
	name, _, _ := strings.Cut(path, ".")
	name, _, _ = strings.Cut(name, "[")
	return t.IsMapping() && slices.Contains(t.ListMemberNames(), name)
}

// CheckUnquotedValue applies CheckUnquotedTemplate to each scalar of tree, except mapping keys. tree may be nil.
func (s Scope) CheckUnquotedValue(tree *spec.Value) {
	if tree == nil {
		return
	}
	s.CheckUnquotedTemplate(tree.Scalar)
	for _, item := range tree.List {
		s.CheckUnquotedValue(item)
	}
	for _, pair := range tree.Mapping {
		s.CheckUnquotedValue(pair.Value)
	}
}
