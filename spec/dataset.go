package spec

import "gopkg.in/yaml.v3"

// A List is a source of items: an expression, such as a dataset name; a YAML list of templates; or an inline
// dataset. Exactly one of the three is set.
type List struct {
	Pos
	Expression *Expression
	Items      *Value
	Dataset    *Dataset
}

func (l *List) decodeNode(d *decoder, node *yaml.Node) {
	l.Pos = d.getPos(node)
	switch node.Kind {
	case yaml.MappingNode:
		l.Dataset = d.decodeAs[*Dataset](node)
	case yaml.SequenceNode:
		l.Items = d.decodeAs[*Value](node)
	default:
		l.Expression = d.decodeAs[*Expression](node)
	}
}

func (*List) buildSchema(b *schemaBuilder) *jsonSchema {
	return newAnyOfSchema(b.buildSchemaOf[*Expression](), newTypeSchema("array"), b.buildSchemaOf[*Dataset]())
}

// A Dataset is a stream of records, produced by stages that apply in the order of these fields.
type Dataset struct {
	Origin
	// Path is the key path of the dataset's first occurrence. It seeds the random values, so an alias yields the same
	// records as its anchor.
	Path string

	From      *List              `key:"from" doc:"The source: a dataset or any list."`
	File      *Template          `key:"file" doc:"The source: a CSV, TSV or JSON Lines file, or the lines of any other."`
	Scan      *Scan              `key:"scan" doc:"The source: a scan, whose records have row and cells, or with decode the fields of the table's templates."`
	Header    []*Name            `key:"header" doc:"The columns of a file without a header."`
	Types     Named[*Name]       `key:"types" doc:"The types of a file's columns: int, float, time, bool or text."`
	For       Named[*List]       `key:"for" doc:"Emit each record once per list element, with the element as a field."`
	Repeat    *Template          `key:"repeat" doc:"Emit each record this number of times, with the index i starting at 0."`
	Fields    Named[*Value]      `key:"fields" doc:"Fields to add. Each can reference the fields above it."`
	Where     *Expression        `key:"where" doc:"Keep the records for which this is true."`
	Unique    []*Name            `key:"unique" doc:"Regenerate a record's random fields until the combination of these fields is unique."`
	Group     []*Name            `key:"group" doc:"One record for each distinct combination of these fields."`
	Aggregate Named[*Expression] `key:"aggregate" doc:"A group's count(), sum(x), min(x), max(x) or list(x)."`
	Order     []*Expression      `key:"order" doc:"Expressions to sort by, each with an optional ' desc'."`
	Limit     *Template          `key:"limit" doc:"The maximum number of records."`
	Select    *Value             `key:"select" doc:"A template, for a stream of values, or a mapping of the fields to keep."`
}

func (s *Dataset) finishDecoding(d *decoder, node *yaml.Node) {
	s.Path = d.getFirstPath(node)
	if countTrue(s.From != nil, s.File != nil, s.Scan != nil) > 1 {
		d.reportDiagnostic(s.NewDiagnostic("a dataset can have only one source: from, file or scan"))
	}
	if s.File == nil && !s.HasErrors && (s.Header != nil || s.Types != nil) {
		d.reportDiagnostic(s.NewDiagnostic("header and types require file, which this dataset does not have"))
	}
}

// isDataset reports whether node has only dataset keys, including one that produces records.
func (d *decoder) isDataset(node *yaml.Node) bool {
	yieldsRecords := false
	for _, entry := range d.forkDecoder().listEntries(node) {
		if _, isStage := getKeys[Dataset]().findKey(entry.key.Value); !isStage {
			return false
		}
		switch entry.key.Value {
		case "from", "file", "scan", "for", "repeat":
			yieldsRecords = true
		}
	}
	return yieldsRecords
}

func countTrue(conditions ...bool) int {
	n := 0
	for _, condition := range conditions {
		if condition {
			n++
		}
	}
	return n
}
