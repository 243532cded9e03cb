package generators

import (
	"slices"
	"sync/atomic"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/spec"
)

// A DecodedScan is a compiled scan whose rows become the records from which the table's templates produce them.
type DecodedScan struct {
	// Decoder is nil if the table or the columns are not known at compile time.
	Decoder *Decoder
	Scan    func(env *expression.Env, emit func(*Decoder, hbase.Block) error) error
	// ConvertError converts the *RowError of a row that cannot be decoded.
	ConvertError func(*Decoder, error) error
}

// A decodedField is a field that only the cells of a scanned table have.
type decodedField struct {
	name       string
	memberType *expression.Type
	isRead     atomic.Bool
}

func newDecodedSource(pos spec.Pos, dependencies expression.Dependencies, scan *DecodedScan) *Source {
	source := &Source{Pos: pos, Dependencies: dependencies, ScanOrigin: &ScanOrigin{Pos: pos}}
	if decoder := scan.Decoder; decoder != nil {
		source.Item = expression.NewMappingType(decoder.Shape.Names...)
		for i, name := range decoder.Shape.Names {
			if !slices.Contains(decoder.rowkey.ListFieldNames(), name) {
				field := &decodedField{name: name}
				field.memberType = &expression.Type{OnUse: func(string) { field.isRead.Store(true) }}
				source.Item.Members[i].Type, source.ScanOrigin.decodedFields = field.memberType, append(source.ScanOrigin.decodedFields, field)
			}
		}
	}
	source.stream = func(env *expression.Env, emit sink) error {
		var decoder atomic.Pointer[Decoder]
		// The input batches have one row in each value.
		return mapBatchesOrdered(env, func(yield sink) error {
			return scan.Scan(env, func(current *Decoder, rest hbase.Block) (err error) {
				decoder.Store(current)
				for err == nil && len(rest) > 0 {
					rows := Batch{Shape: plainShape}
					for ; len(rest) > 0 && rows.Count < batchSize; rows.Count++ {
						var row hbase.Block
						row, rest = rest.SplitFirstRow()
						rows.Values = append(rows.Values, value.NewBytes(row))
					}
					err = yield(rows)
				}
				return err
			})
		}, func(env *expression.Env, rows Batch) (Batch, error) {
			records, err := decoder.Load().decodeBatch(env, rows)
			return records, scan.ConvertError(decoder.Load(), err)
		}, emit)
	}
	return source
}

func (d *Decoder) decodeBatch(env *expression.Env, rows Batch) (records Batch, err error) {
	records = Batch{Shape: d.Shape, Values: make([]value.Value, 0, rows.Count*len(d.Shape.Names))}
	decoder := d.NewRowDecoder(env)
	appendRecord := func(record []value.Value) error {
		records.Values, records.Count = append(records.Values, record...), records.Count+1
		return nil
	}
	for i := 0; err == nil && i < rows.Count; i++ {
		err = decoder.DecodeRow(rows.Values[i].GetBytes(), appendRecord)
	}
	return records, err
}

// ListDroppedFields returns the fields that source decodes from cells, and that neither one of its stages nor the
// templates of t read.
func (t *Table) ListDroppedFields(source *Source) (names []string) {
	origin := source.ScanOrigin
	if origin == nil || origin.Grouped || origin.decodedFields == nil || !source.Item.IsMapping() {
		return nil
	}
	decoder, err := t.getUncheckedDecoder(nil)
	if err != nil {
		return nil
	}
	for _, field := range origin.decodedFields {
		if !field.isRead.Load() && !slices.ContainsFunc(source.Item.Members, func(member expression.Member) bool {
			return member.Type == field.memberType && slices.Contains(decoder.Shape.Names, member.Name)
		}) {
			names = append(names, field.name)
		}
	}
	return names
}

// CompileRecordCondition compiles, while the scenario runs, a condition over the records of d.
func (d *Decoder) CompileRecordCondition(scope expression.Scope, source *spec.Expression) (condition *expression.Expr, err error) {
	err = d.Table.program.compileAtRunTime(scope, func(scope expression.Scope) { condition = d.BindFields(scope).CompileCondition(source) })
	return condition, err
}

// BindFields returns scope with the fields of the decoder's records.
func (d *Decoder) BindFields(scope expression.Scope) expression.Scope {
	return bindShapeFields(scope, d.Shape)
}
