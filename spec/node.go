package spec

import (
	"slices"

	"gopkg.in/yaml.v3"
)

type entry struct {
	key, value *yaml.Node
}

func resolveAlias(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// isBlank reports whether node has no value at all. null and ~ are text.
func isBlank(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && node.Value == "" && node.Style == 0
}

// listEntries returns the entries of a mapping with merge keys expanded. An explicit key replaces a merged key at the
// same index, so that an override preserves the field order.
func (d *decoder) listEntries(node *yaml.Node) []entry {
	if node.Kind != yaml.MappingNode {
		d.reportDiagnostic(d.newKindDiagnostic(node, "a mapping").WithHint(getMappingHint(node)))
		return nil
	}
	type location struct {
		index  int
		merged bool
	}
	entries := make([]entry, 0, len(node.Content)/2)
	locations := make(map[string]location)
	for pair := range slices.Chunk(node.Content, 2) {
		explicit := entry{key: resolveAlias(pair[0]), value: resolveAlias(pair[1])}
		if explicit.key.Tag == "!!merge" {
			for _, merged := range d.listMergedEntries(pair[1]) {
				if _, exists := locations[merged.key.Value]; !exists {
					locations[merged.key.Value] = location{index: len(entries), merged: true}
					entries = append(entries, merged)
				}
			}
			continue
		}
		switch earlier, exists := locations[explicit.key.Value]; {
		case explicit.key.Kind != yaml.ScalarNode:
			d.reportDiagnostic(d.getPos(explicit.key).NewDiagnostic("a key must be text").WithHint("quote it"))
		case !exists:
			locations[explicit.key.Value] = location{index: len(entries)}
			entries = append(entries, explicit)
		case earlier.merged:
			locations[explicit.key.Value], entries[earlier.index] = location{index: earlier.index}, explicit
		default:
			d.reportDiagnostic(d.getPos(pair[0]).NewDiagnostic("duplicate key %q: first defined on line %d", explicit.key.Value, entries[earlier.index].key.Line))
		}
	}
	return entries
}

// listMergedEntries returns the entries that the value of a << key contributes.
func (d *decoder) listMergedEntries(node *yaml.Node) (entries []entry) {
	items := []*yaml.Node{node}
	if resolveAlias(node).Kind == yaml.SequenceNode {
		items = resolveAlias(node).Content
	}
	for _, item := range items {
		if resolveAlias(item).Kind == yaml.MappingNode {
			entries = append(entries, d.listEntries(resolveAlias(item))...)
		} else {
			d.reportDiagnostic(d.getPos(item).NewDiagnostic("<< requires a mapping or a list of mappings").WithHint("write an alias as *name"))
		}
	}
	return entries
}
