package spec

import (
	"reflect"
	"slices"
	"strings"
	"sync"
)

// A key describes one YAML key. It is parsed from the tags of a struct field.
type key struct {
	name, doc               string
	values                  []string
	required, action, blank bool
	field                   reflect.StructField
}

type keyTable []key

var keyTables sync.Map // reflect.Type to keyTable

func getKeys[T any]() keyTable { return getKeysOfType(reflect.TypeFor[T]()) }

func getKeysOfType(structType reflect.Type) keyTable {
	if table, ok := keyTables.Load(structType); ok {
		return table.(keyTable)
	}
	var table keyTable
	for _, field := range reflect.VisibleFields(structType) {
		if tag, ok := field.Tag.Lookup("key"); ok {
			options := strings.Split(tag, ",")
			table = append(table, key{
				name: options[0], doc: field.Tag.Get("doc"), field: field,
				values:   strings.FieldsFunc(field.Tag.Get("values"), func(r rune) bool { return r == ',' }),
				required: slices.Contains(options[1:], "required"),
				action:   slices.Contains(options[1:], "action"),
				blank:    slices.Contains(options[1:], "blank"),
			})
		}
	}
	keyTables.Store(structType, table)
	return table
}

func (t keyTable) findKey(name string) (*key, bool) {
	for i := range t {
		if t[i].name == name {
			return &t[i], true
		}
	}
	return nil, false
}

func (t keyTable) listNames() []string {
	names := make([]string, len(t))
	for i, key := range t {
		names[i] = key.name
	}
	return names
}

func (t keyTable) listActions() []string {
	return slices.DeleteFunc(slices.Clone(t), func(k key) bool { return !k.action }).listNames()
}
