package generators

import (
	"strings"
	"time"

	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/inverse"
	"github.com/hbrun/hbrun/internal/lang/value"
)

// A KeyField is a field that a row key contains.
type KeyField struct {
	Name  string
	Value value.Value
	// Text is the value for a message, on one line.
	Text string
}

// DecodeKey returns the fields that follow from a row key alone, in the order of the rowkey template. A table field
// stands in for the fields that cannot be recovered from it. Salts are not verified. The result is nil if the key does not
// have the template's layout.
func (t *Table) DecodeKey(env *expression.Env, key []byte) (fields []KeyField) {
	if t.Spec.Rowkey == nil {
		return nil
	}
	cached, found := t.decoders.Load(t.Spec.Rowkey)
	if !found {
		builder, rowkey := t.newInverseBuilder()
		system, err := builder.BuildSystem(rowkey)
		if err != nil {
			return nil
		}
		cached, _ = t.decoders.LoadOrStore(t.Spec.Rowkey, system)
	}
	for _, field := range cached.(*inverse.System).SolvePartially(env, string(key)) {
		fields = append(fields, KeyField{Name: field.Name, Value: field.Value, Text: FormatField(field.Value)})
	}
	return fields
}

// FormatField formats the value of a field for a message. It omits the zone and zero seconds of a time, and the quotes of a word.
func FormatField(v value.Value) string {
	if v.GetKind() == value.TimeKind {
		if v.GetTime().Truncate(time.Minute).Equal(v.GetTime()) {
			return v.GetTime().Format("2006-01-02T15:04")
		}
		return v.GetTime().Format("2006-01-02T15:04:05.999999999")
	}
	formatted := v.String()
	if word := strings.Trim(formatted, `"`); word != "" && len(word) == len(formatted)-2 && !strings.ContainsAny(word, " =") {
		return word
	}
	return formatted
}
