package spec

import "gopkg.in/yaml.v3"

// ValueKind is the YAML node kind of a Value.
type ValueKind int

// The kinds of a Value.
const (
	ScalarValue ValueKind = iota
	ListValue
	MappingValue
)

// A Value is any YAML value, with templates for its scalars and its keys.
type Value struct {
	Pos
	Kind    ValueKind
	Scalar  *Template // nil for an invalid list item
	List    []*Value
	Mapping Pairs[*Value]
	// AsDataset decodes the mapping as a dataset, and is nil if it cannot be one. It serves keys that accept either,
	// such as the row of a get.
	AsDataset func() (*List, Diagnostics)
	// AsCells decodes the value of a cells key like the cells of a table. It is nil unless a cell is a mapping.
	AsCells func() (Pairs[*Cell], Diagnostics)
}

func (v *Value) decodeNode(d *decoder, node *yaml.Node) {
	v.Pos = d.getPos(node)
	switch node.Kind {
	case yaml.SequenceNode:
		v.Kind, v.List = ListValue, d.decodeAs[[]*Value](node)
		// Pad for invalid items, to avoid a second error about the list's length.
		for len(v.List) < len(node.Content) {
			v.List = append(v.List, &Value{Pos: v.Pos})
		}
	case yaml.MappingNode:
		if d.rejectEmptyQualifier(node) {
			return
		}
		initialErrorCount := len(*d.diagnostics)
		v.Kind, v.Mapping = MappingValue, d.decodeAs[Pairs[*Value]](node)
		if len(v.Mapping) == 0 && len(*d.diagnostics) > initialErrorCount {
			d.rejectValue() // avoids a second error about an empty mapping
		}
		v.AsCells = d.newCellsDecoder(node)
		if d.isDataset(node) {
			snapshot := d.forkDecoder()
			v.AsDataset = func() (*List, Diagnostics) {
				d := snapshot.forkDecoder()
				return d.decodeAs[*List](node), *d.diagnostics
			}
		}
	default:
		v.Scalar = d.decodeAs[*Template](node)
	}
}

func (*Value) buildSchema(*schemaBuilder) *jsonSchema { return &jsonSchema{} }

// Named is a mapping whose keys are names, in source order.
type Named[T any] []Entry[T]

// An Entry is one name with its value.
type Entry[T any] struct {
	Name  *Name
	Value T
}

// FindValue returns the value of name.
func (n Named[T]) FindValue(name string) (value T, found bool) {
	for _, entry := range n {
		if entry.Name.Text == name {
			return entry.Value, true
		}
	}
	return value, false
}

// ListNames returns the names in source order.
func (n Named[T]) ListNames() []string {
	names := make([]string, len(n))
	for i, entry := range n {
		names[i] = entry.Name.Text
	}
	return names
}

func (n *Named[T]) decodeNode(d *decoder, node *yaml.Node) {
	*n = Named[T]{}
	for _, entry := range d.listEntries(node) {
		if name := d.decodeAs[*Name](entry.key); name != nil {
			*n = append(*n, Entry[T]{Name: name, Value: d.decodeEntryAs[T](entry)})
		}
	}
	d.rejected = node.Kind != yaml.MappingNode
	d.hasInvalidDeclaration = d.hasInvalidDeclaration || d.rejected
}

func (*Named[T]) buildSchema(b *schemaBuilder) *jsonSchema {
	return newObjectSchema(b.buildSchemaOf[T]())
}

// Pairs is a mapping whose keys are templates, in source order.
type Pairs[T any] []Pair[T]

// A Pair is one key with its value.
type Pair[T any] struct {
	Key   *Template
	Value T
}

func (p *Pairs[T]) decodeNode(d *decoder, node *yaml.Node) {
	*p = make(Pairs[T], 0, len(node.Content)/2)
	for _, entry := range d.listEntries(node) {
		if isBlank(entry.value) && d.inFlow {
			d.reportDiagnostic(d.newMissingValueDiagnostic(entry)) // this may be the remainder of the previous value
		} else if key := d.decodeAs[*Template](entry.key); key != nil {
			*p = append(*p, Pair[T]{Key: key, Value: d.decodeEntryAs[T](entry)})
		}
	}
	d.rejected = node.Kind != yaml.MappingNode
}

func (*Pairs[T]) buildSchema(b *schemaBuilder) *jsonSchema {
	return newObjectSchema(b.buildSchemaOf[T]())
}
