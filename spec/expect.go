package spec

import "gopkg.in/yaml.v3"

// Expect describes the expected result of an action. All of its keys must match.
type Expect struct {
	Origin
	// Blanks are the keys without a value, which --update fills in.
	Blanks []*Name

	Rows      *Value        `key:"rows,blank" doc:"Exactly these rows, in order: row key to column to value."`
	Records   *List         `key:"records" doc:"Exactly the rows that the table's templates produce from this dataset."`
	Keys      *List         `key:"keys,blank" doc:"Exactly these row keys."`
	Values    *List         `key:"values,blank" doc:"Exactly these cell values."`
	Value     *Value        `key:"value,blank" doc:"The first cell's value, or the action's own value."`
	Count     *Template     `key:"count,blank" doc:"The number of rows."`
	Each      *Expression   `key:"each" doc:"An expression that must be true for every record that is decoded from the rows."`
	SameAs    *SameAs       `key:"same_as" doc:"Exactly the cells, with their versions and timestamps, that the same read returns from another table."`
	Ignore    *Value        `key:"ignore" doc:"Families or columns that records and same_as do not compare."`
	Match     *Template     `key:"match" doc:"How rows, lists and mappings are compared." values:"exact,unordered,contains,contains_up_to_limit"`
	Overwrite *Template     `key:"overwrite" doc:"Allow several expected records to write the same cell version. The last one wins."`
	Error     *Template     `key:"error" doc:"The action fails, with this text in the exception's class or message."`
	That      []*Expression `key:"that" doc:"An expression over result that must be true, or a list of them."`
}

// SameAs is the table that a read is compared with.
type SameAs struct {
	Origin
	Table  *Template `key:"table,required" doc:"The other table."`
	Target *Template `key:"target" doc:"The cluster that has the other table, as for --target. The default is the run's target."`
}

func (e *Expect) decodeNode(d *decoder, node *yaml.Node) {
	e.Pos = d.keyPos
	if !isBlank(node) {
		e.Blanks = d.decodeKeys(node, e)
	}
}

func (e *Expect) buildSchema(b *schemaBuilder) *jsonSchema {
	return newAnyOfSchema(b.buildStructSchema(e), newTypeSchema("null"))
}

// acceptsBlank marks Expect as a type whose key may have no value.
func (*Expect) acceptsBlank() {}
