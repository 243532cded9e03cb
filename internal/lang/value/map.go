package value

import (
	"slices"
	"sync"
	"unsafe"
)

// A Shape is an ordered list of keys that many mappings, such as the records of a dataset, share.
type Shape struct {
	Names []string
	// IsRecord distinguishes the records of a dataset from mapping literals.
	IsRecord bool
	// IsSparse makes a missing key evaluate to nil instead of an error, as for the columns of a row.
	IsSparse bool

	indexOnce sync.Once
	index     map[string]int
}

// NewShape returns a shape with the given names, which must be distinct.
func NewShape(names ...string) *Shape { return &Shape{Names: names} }

// FindIndex returns the index of name, or -1.
func (s *Shape) FindIndex(name string) int {
	const maxLinearSearch = 12
	if len(s.Names) <= maxLinearSearch {
		return slices.Index(s.Names, name)
	}
	s.indexOnce.Do(func() {
		s.index = make(map[string]int, len(s.Names))
		for i, name := range s.Names {
			s.index[name] = i
		}
	})
	if i, ok := s.index[name]; ok {
		return i
	}
	return -1
}

// NewMapping returns a mapping with one value for each of s.Names.
func (s *Shape) NewMapping(values ...Value) Value { return (&Map{shape: s, values: values}).ToValue() }

// NewMappings splits values into count mappings, with two allocations in total.
func (s *Shape) NewMappings(values []Value, count int) []Value {
	maps, records, width := make([]Map, count), make([]Value, count), len(s.Names)
	for i := range maps {
		maps[i] = Map{shape: s, values: values[i*width : (i+1)*width]}
		records[i] = maps[i].ToValue()
	}
	return records
}

// A Map is a mapping that keeps its keys in order.
type Map struct {
	shape  *Shape
	values []Value
}

// ToValue returns m as a Value.
func (m *Map) ToValue() Value {
	return Value{header: header{kind: MapKind}, number: packSizeAndDepth(m.values), data: unsafe.Pointer(m)}
}

// GetShape returns the shape of m.
func (m *Map) GetShape() *Shape { return m.shape }

// GetNames returns the keys in order.
func (m *Map) GetNames() []string { return m.shape.Names }

// GetValueAt returns the value of the key at index i.
func (m *Map) GetValueAt(i int) Value {
	if m.values[i].kind == lazyKind {
		return (*(*func() Value)(m.values[i].data))()
	}
	return m.values[i]
}

// GetValues returns a new slice of the values in key order.
func (m *Map) GetValues() []Value {
	values := make([]Value, len(m.values))
	for i := range values {
		values[i] = m.GetValueAt(i)
	}
	return values
}

// LookupValue returns the value of name, and whether the key exists.
func (m *Map) LookupValue(name string) (Value, bool) {
	if i := m.shape.FindIndex(name); i >= 0 {
		return m.GetValueAt(i), true
	}
	return Nil, false
}

// A MapBuilder builds a mapping whose keys are not known in advance. Its zero value is empty.
type MapBuilder struct {
	names  []string
	values []Value
	index  map[string]int
}

// SetValue adds a name or replaces its value, and reports whether the name was new.
func (b *MapBuilder) SetValue(name string, v Value) bool {
	if i, ok := b.index[name]; ok {
		b.values[i] = v
		return false
	}
	if b.index == nil {
		b.index = map[string]int{}
	}
	b.index[name] = len(b.names)
	b.names, b.values = append(b.names, name), append(b.values, v)
	return true
}

// BuildValue returns the mapping.
func (b *MapBuilder) BuildValue() Value { return NewShape(b.names...).NewMapping(b.values...) }
