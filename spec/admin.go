package spec

import (
	"slices"

	"gopkg.in/yaml.v3"
)

// Alter changes the families and attributes that it names.
type Alter struct {
	Origin
	Table          *Template        `key:"table,required" doc:"The table."`
	Families       Families         `key:"families" doc:"The families to add or change, as in a table's declaration."`
	DeleteFamilies []*Template      `key:"delete_families" doc:"The families to delete, with all their cells."`
	Config         Pairs[*Template] `key:"config" doc:"Table attributes to set, by HBase's name. A nil value removes one."`
}

// ListAlters returns the alter actions of all steps, including nested steps and those of ops.
func (s *Scenario) ListAlters() (alters []*Alter) {
	var visitSteps func(steps []*Step)
	visitSteps = func(steps []*Step) {
		for _, step := range steps {
			if step.Alter != nil {
				alters = append(alters, step.Alter)
			}
			visitSteps(step.listChildren())
		}
	}
	visitSteps(s.Steps)
	for _, op := range s.Ops {
		if op.Value != nil {
			visitSteps(op.Value.Steps)
		}
	}
	return alters
}

func (s *Step) listChildren() (children []*Step) {
	if s.Workload != nil {
		for _, entry := range s.Workload.Mix {
			if entry.Value != nil {
				children = append(children, entry.Value)
			}
		}
	}
	return slices.Concat(children, s.Steps, s.During)
}

// A RegionChange is a split, a move or a merge. It is written as a mapping, or as only the table.
type RegionChange struct {
	Origin
	Table *Template `key:"table,required" doc:"The table."`
	Row   *Value    `key:"row" doc:"The split key, or a key in the region to move or to merge. It can be a mapping of the rowkey's leading fields."`
}

func (r *RegionChange) decodeNode(d *decoder, node *yaml.Node) {
	if node.Kind == yaml.MappingNode {
		d.decodeKeys(node, r)
		return
	}
	r.Pos, r.Table = d.getPos(node), d.decodeAs[*Template](node)
}

func (r *RegionChange) buildSchema(b *schemaBuilder) *jsonSchema {
	return newAnyOfSchema(b.buildSchemaOf[*Template](), b.buildStructSchema(r))
}
