// Package expression compiles the expressions and templates of a scenario.
//
// The syntax is expr's, and expr parses it. Its tree is compiled to closures here, not to expr's
// bytecode, because scenarios need other rules at nearly every operator (exact integers, bytes
// for text, no silent false) and fields resolved to slots.
package expression

import (
	"slices"
	"time"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"

	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/spec"
)

// Globals are the names and functions that are visible in the entire scenario.
type Globals interface {
	// LookupName resolves a var or a dataset that is used at pos.
	LookupName(name string, pos spec.Pos) (*Expr, bool)
	LookupFunction(name string, pos spec.Pos) (*Function, bool)
	// MarkReferenced records a name that may be a column of a file that has not been read yet.
	MarkReferenced(name string)
	// MarkUsed records a field or member name that an expression reads.
	MarkUsed(name string)
	// RegisterFixture records a YAML list of records, for the check of misspelled fields.
	RegisterFixture(list *spec.Value)
	ListNames() []string
	ListFunctionNames() []string
	GetZone() *time.Location
	// GetFileEpoch returns a number that changes whenever an input file may have changed.
	GetFileEpoch() int64
}

// A Scope contains the names that are visible to an expression. Adding names to a copy does not affect the original.
type Scope struct {
	Globals     Globals
	Diagnostics *spec.Diagnostics
	// Fields are the fields of the current record. A later field shadows an earlier one with the same name.
	Fields []Variable
	// Bindings are the variables that steps declare, with the same shadowing rule.
	Bindings []Variable
	// HasUnknownFields suppresses errors for unknown names, if the record's fields are known only at run time.
	HasUnknownFields bool
	// HasUnknownFunctions suppresses errors for unknown functions, if an included file could not be read.
	HasUnknownFunctions bool
	// DeterministicContext, if set, rejects random and clock functions, and names the construct in the error.
	DeterministicContext string
	// IsRepeated is true if expressions are evaluated often enough to justify building an index.
	IsRepeated bool
	// OnUnknownName, if set, may modify the diagnostic for an unknown name before it is reported.
	OnUnknownName func(diagnostic *spec.Diagnostic, name string)
}

// A Variable names a slot of Env.Fields or Env.Bindings.
type Variable struct {
	Name string
	Slot int
	Type *Type

	// names, if set, covers this variable at position and all before it.
	names    *nameIndex
	position int
}

// ReportDiagnostic adds diagnostic to s.Diagnostics.
func (s Scope) ReportDiagnostic(diagnostic *spec.Diagnostic) { s.Diagnostics.Add(diagnostic) }

// CheckName reports a declared name that is not a valid identifier.
func (s Scope) CheckName(name *spec.Name) {
	tree, err := parser.Parse(name.Text)
	if err == nil {
		if identifier, ok := tree.Node.(*ast.IdentifierNode); ok && identifier.Value == name.Text {
			return
		}
	}
	s.ReportDiagnostic(name.NewDiagnostic("%q cannot be a name in an expression", name.Text).
		WithHint("use letters, digits and _, and no keyword such as in or not"))
}

// AddBinding adds a binding, in the next free slot.
func (s Scope) AddBinding(name string, t *Type) (Scope, int) {
	slot := len(s.Bindings)
	s.Bindings = appendVariable(s.Bindings, Variable{Name: name, Slot: slot, Type: t})
	return s, slot
}

// WithField adds a field.
func (s Scope) WithField(field Variable) Scope {
	s.Fields = appendVariable(s.Fields, field)
	return s
}

// LookupField finds a field by name.
func (s Scope) LookupField(name string) (Variable, bool) { return findLast(s.Fields, name) }

// LookupBinding finds a binding by name.
func (s Scope) LookupBinding(name string) (Variable, bool) { return findLast(s.Bindings, name) }

// A Type is the compile-time information about a value. A nil *Type is the unknown type.
type Type struct {
	// Members, if not nil, are all the members of a mapping.
	Members []Member
	// Item is the type of a list's items.
	Item *Type
	// OnUse, if set, is called with each member that is read, and with "" for any other use of the value.
	OnUse func(member string)
}

// A Member is one key of a mapping.
type Member struct {
	Name string
	Type *Type
	// Compute, if set, produces the member on each access. The mapping itself does not contain it.
	Compute func(*Env) (value.Value, error)
}

// NewMappingType returns the type of a mapping with exactly the given members, each of unknown type.
func NewMappingType(names ...string) *Type {
	members := make([]Member, len(names))
	for i, name := range names {
		members[i].Name = name
	}
	return &Type{Members: members}
}

// GetItemType returns the type of a list's items, or nil if it is unknown.
func (t *Type) GetItemType() *Type {
	if t == nil {
		return nil
	}
	return t.Item
}

// IsMapping reports whether all members are known.
func (t *Type) IsMapping() bool { return t != nil && t.Members != nil }

// ListMemberNames lists the members.
func (t *Type) ListMemberNames() []string {
	names := make([]string, len(t.Members))
	for i, member := range t.Members {
		names[i] = member.Name
	}
	return names
}

// MarkEscaped marks all members as used, for a value whose type is no longer tracked. It returns the unknown type.
func (t *Type) MarkEscaped() *Type {
	t.markUsed("")
	return nil
}

func (t *Type) markUsed(member string) {
	if t != nil && t.OnUse != nil {
		t.OnUse(member)
	}
}

// Dependencies are the inputs of an expression.
type Dependencies struct {
	Fields        []int    // slots of the record
	Scans         []string // tables that a dataset reads; "" is a table with a computed name
	Bindings      []int    // slots of Env.Bindings
	Random, Clock bool
	Files         bool
	Datasets      bool // a named or inline dataset is read
}

// Merge adds other to d.
func (d *Dependencies) Merge(other Dependencies) {
	d.Fields, d.Scans = appendDistinct(d.Fields, other.Fields), appendDistinct(d.Scans, other.Scans)
	d.Bindings = appendDistinct(d.Bindings, other.Bindings)
	d.Datasets = d.Datasets || other.Datasets
	d.Random = d.Random || other.Random
	d.Clock = d.Clock || other.Clock
	d.Files = d.Files || other.Files
}

// DropBindingsFrom removes the binding slots from firstSlot on, which belong to an inner scope.
func (d *Dependencies) DropBindingsFrom(firstSlot int) {
	d.Bindings = slices.DeleteFunc(slices.Clone(d.Bindings), func(slot int) bool { return slot >= firstSlot })
}

func appendDistinct[T comparable](items, added []T) []T {
	for _, item := range added {
		if !slices.Contains(items, item) {
			items = append(slices.Clip(items), item)
		}
	}
	return items
}
