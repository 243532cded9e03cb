package shellimport

import (
	"bytes"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/lang/yamlwrite"
)

// maxFlowItems is the length of the longest list that is written on one line.
const maxFlowItems = 8

// WriteYAML writes the tables block of a scenario, with the notes as comments.
func (t *Tables) WriteYAML(w io.Writer) error {
	tables := yamlwrite.NewMapping()
	for _, table := range t.list {
		definition := yamlwrite.NewMapping().AddField("families", newFamiliesNode(table.Families))
		addConfigField(definition, table.Attributes)
		if len(table.Splits) > 0 {
			definition.AddField("splits", newSplitsNode(table.Splits))
		}
		tables.AddEntry(yamlwrite.NewText(table.Name).SetComments(table.notes), definition)
	}
	_, err := io.WriteString(w, yamlwrite.NewMapping().AddEntry(yamlwrite.NewSource("tables").SetComments(t.notes), tables).FormatBlock())
	return err
}

// newFamiliesNode returns a list of names if all families have default attributes, and otherwise a mapping.
func newFamiliesNode(families []hbase.Family) *yamlwrite.Node {
	mapping, allDefault := yamlwrite.NewMapping(), true
	for _, family := range families {
		attributes := newAttributesNode(family)
		allDefault = allDefault && attributes.IsEmpty()
		mapping.AddEntry(yamlwrite.NewText(family.Name), attributes)
	}
	if allDefault {
		return newListNode(families, func(family hbase.Family) *yamlwrite.Node { return yamlwrite.NewText(family.Name) })
	}
	return mapping
}

// newAttributesNode returns the attributes of family that differ from HBase's defaults.
func newAttributesNode(family hbase.Family) *yamlwrite.Node {
	node, defaults := yamlwrite.NewMapping(), listAttributes(hbase.NewFamily(family.Name))
	for i, attribute := range listAttributes(family) {
		if attribute != defaults[i] {
			node.AddField(attribute[0], yamlwrite.NewSource(attribute[1]))
		}
	}
	addConfigField(node, family.Config)
	return node
}

func addConfigField(node *yamlwrite.Node, attributes map[string]string) {
	if len(attributes) == 0 {
		return
	}
	config := yamlwrite.NewMapping()
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		config.AddEntry(yamlwrite.NewText(name), yamlwrite.NewText(attributes[name]))
	}
	node.AddField("config", config)
}

func listAttributes(family hbase.Family) [][2]string {
	return [][2]string{
		{"versions", strconv.Itoa(family.Versions)},
		{"min_versions", strconv.Itoa(family.MinVersions)},
		{"ttl", hbase.FormatTTL(family.TTLSeconds)},
		{"keep_deleted_cells", strings.ToLower(family.KeepDeletedCells)},
		{"compression", family.Compression},
		{"bloomfilter", family.BloomFilter},
		{"data_block_encoding", family.DataBlockEncoding},
		{"blocksize", strconv.Itoa(family.BlockSize)},
		{"in_memory", strconv.FormatBool(family.InMemory)},
	}
}

// newSplitsNode returns {hex: N} or {uniform: N} if that algorithm produces splits, and otherwise a list of keys.
func newSplitsNode(splits [][]byte) *yamlwrite.Node {
	regionCount := len(splits) + 1
	for name, computeSplits := range map[string]func(int) [][]byte{"hex": hbase.ComputeHexSplits, "uniform": hbase.ComputeUniformSplits} {
		if slices.EqualFunc(splits, computeSplits(regionCount), bytes.Equal) {
			return yamlwrite.NewMapping().AddField(name, yamlwrite.NewInt(regionCount)).SetFlowStyle()
		}
	}
	return newListNode(splits, yamlwrite.NewText)
}

func newListNode[T any](items []T, convert func(T) *yamlwrite.Node) *yamlwrite.Node {
	list := yamlwrite.NewList(items, convert)
	if len(items) <= maxFlowItems {
		list.SetFlowStyle()
	}
	return list
}
