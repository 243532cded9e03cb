package generators

import (
	"slices"
	"strconv"

	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/spec"
)

// A FamilyAttribute is a key of a family, other than config.
type FamilyAttribute struct {
	// Name is HBase's name of the attribute.
	Name string
	// Template is nil if the key is omitted.
	Template *spec.Template
	// Convert returns the text that a family descriptor stores.
	Convert func(value.Value) (string, error)
}

// ListFamilyAttributes returns the attributes of a family in a table's declaration or in an alter step.
func ListFamilyAttributes(family *spec.Family) []FamilyAttribute {
	return []FamilyAttribute{
		{"VERSIONS", family.Versions, value.Value.ToText},
		{"MIN_VERSIONS", family.MinVersions, value.Value.ToText},
		{"TTL", family.TTL, convertTTL},
		{"KEEP_DELETED_CELLS", family.KeepDeletedCells, value.Value.ToText},
		{"COMPRESSION", family.Compression, value.Value.ToText},
		{"BLOOMFILTER", family.BloomFilter, value.Value.ToText},
		{"DATA_BLOCK_ENCODING", family.DataBlockEncoding, value.Value.ToText},
		{"BLOCKSIZE", family.BlockSize, value.Value.ToText},
		{"IN_MEMORY", family.InMemory, func(v value.Value) (string, error) {
			inMemory, err := v.ToBool()
			return strconv.FormatBool(inMemory), err
		}},
	}
}

// mayGainFamily reports whether an alter step may add the family name to the table.
func (t *Table) mayGainFamily(name string) bool {
	mayEqual := func(template *spec.Template, expected string) bool {
		if template == nil {
			return true
		}
		literal, isLiteral := template.GetLiteral()
		return !isLiteral || literal == expected
	}
	return slices.ContainsFunc(t.program.listAlters(), func(alter *spec.Alter) bool {
		return mayEqual(alter.Table, t.Name.Text) && slices.ContainsFunc(alter.Families, func(family spec.Pair[*spec.Family]) bool { return mayEqual(family.Key, name) })
	})
}
