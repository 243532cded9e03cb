package analyze

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/executor/action"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/spec"
)

// A rowTemplate is the row option of a write step, if it has several parts. It takes the role of the table's
// rowkey, and the variables that it reads, such as i or event.at, take the role of a record's fields.
type rowTemplate struct {
	text  string
	parts []spec.Part
	shape *value.Shape
	// inputs has the fields of each part. A placeholder that reads no variable is its own field.
	inputs [][]string
}

var getVariablePathRegexp = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\pL_][\pL\d_]*(\.[\pL_][\pL\d_]*)*`) })

func newRowTemplate(origin *action.KeyOrigin) *rowTemplate {
	t := &rowTemplate{text: origin.Template.Text, parts: origin.Template.Parts, inputs: make([][]string, len(origin.Template.Parts))}
	var names []string
	for i, part := range t.parts {
		if part.Placeholder == nil {
			continue
		}
		for _, path := range getVariablePathRegexp().FindAllString(part.Placeholder.Source, -1) {
			if _, found := lookupPath(origin, path); found && !slices.Contains(t.inputs[i], path) {
				t.inputs[i] = append(t.inputs[i], path)
			}
		}
		if t.inputs[i] == nil {
			t.inputs[i] = []string{strings.TrimSpace(part.Placeholder.Source)}
		}
		names = append(names, t.inputs[i]...)
	}
	slices.Sort(names)
	t.shape = value.NewShape(slices.Compact(names)...)
	return t
}

// lookupPath returns the value of a variable or of its member, if that is a scalar.
func lookupPath(origin *action.KeyOrigin, path string) (value.Value, bool) {
	names := strings.Split(path, ".")
	v, found := origin.LookupVariable(names[0])
	for _, name := range names[1:] {
		if !found || v.GetKind() != value.MapKind {
			return value.Nil, false
		}
		v, found = v.GetMap().LookupValue(name)
	}
	return v, found && v.GetKind() != value.MapKind && v.GetKind() != value.ListKind
}

// buildRecord returns the fields and the key parts of one write.
func (t *rowTemplate) buildRecord(origin *action.KeyOrigin) (fields []value.Value, parts []generators.KeyPart) {
	fields = make([]value.Value, len(t.shape.Names))
	for i, partValue := range origin.Parts {
		text, _ := partValue.ToText() // The write succeeded, so each part is a scalar.
		parts = append(parts, generators.KeyPart{Bytes: []byte(text), Placeholder: t.parts[i].Placeholder, Value: partValue, Fields: t.inputs[i]})
		for _, path := range t.inputs[i] {
			input, found := lookupPath(origin, path)
			if !found {
				input = partValue
			}
			fields[t.shape.FindIndex(path)] = input
		}
	}
	return fields, parts
}

// listStepDesigns returns a design for each distinct rowTemplate, with the writes of the steps that use it.
func (d *design) listStepDesigns() (designs []*design) {
	byText := map[string]*design{}
	for _, w := range d.writeLogs {
		if w.template == nil {
			continue
		}
		step := byText[w.template.text]
		if step == nil {
			step = &design{tableAnalysis: d.tableAnalysis}
			step.setKeyParts(w.template.parts)
			byText[w.template.text], designs = step, append(designs, step)
		}
		templated := *w
		templated.samples, templated.outliers = exposeStepRecords(w.samples), exposeStepRecords(w.outliers)
		step.keyLogs = append(step.keyLogs, &templated)
	}
	for _, step := range designs {
		step.collectRecordSamples()
	}
	return designs
}

// exposeStepRecords returns copies of samples whose record is that of their rowTemplate.
func exposeStepRecords(samples []*sample) (copies []*sample) {
	for _, s := range samples {
		if s.stepRecord != nil {
			copied := *s
			copied.record = *s.stepRecord
			copies = append(copies, &copied)
		}
	}
	return copies
}
