package spec

import (
	"slices"

	"gopkg.in/yaml.v3"
)

// A Cell is the value of a column, written as a scalar or as a mapping with options.
type Cell struct {
	Origin
	Value     *Template   `key:"value,required" doc:"The cell's value. A nil value writes no cell."`
	Timestamp *Template   `key:"timestamp" doc:"The cell's timestamp. The default is that of the table or the put."`
	TTL       *Template   `key:"ttl" doc:"The time to live of this cell."`
	Each      *Expression `key:"each" doc:"A list or a mapping. Each item writes one cell, whose templates can use key and value."`
}

// isCellMapping excludes a mapping that is probably unquoted text, such as {name} or {{name}}.
func isCellMapping(node *yaml.Node) bool {
	return node.Kind == yaml.MappingNode && (len(node.Content) != 2 || !isBlank(node.Content[1]))
}

func (c *Cell) decodeNode(d *decoder, node *yaml.Node) {
	if isCellMapping(node) {
		d.decodeKeys(node, c)
	} else {
		c.Pos, c.Value = d.getPos(node), d.decodeAs[*Template](node)
	}
	d.rejected = c.Value == nil || c.HasErrors
}

func (*Cell) buildSchema(b *schemaBuilder) *jsonSchema {
	return newAnyOfSchema(newScalarSchema(), b.buildStructSchema(&Cell{}))
}

// newCellsDecoder returns Value.AsCells for a mapping node.
func (d *decoder) newCellsDecoder(node *yaml.Node) func() (Pairs[*Cell], Diagnostics) {
	isCells := len(d.path) > 0 && d.path[len(d.path)-1] == "cells"
	if !isCells || !slices.ContainsFunc(d.forkDecoder().listEntries(node), func(e entry) bool { return isCellMapping(e.value) }) {
		return nil
	}
	snapshot := d.forkDecoder()
	return func() (Pairs[*Cell], Diagnostics) {
		d := snapshot.forkDecoder()
		return d.decodeAs[Pairs[*Cell]](node), *d.diagnostics
	}
}
