package generators

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/spec"
)

// A mapper is a table's templates, compiled for one shape of record.
type mapper struct {
	fields    []computedField
	rowkey    *expression.Expr
	cells     *CellTemplates
	timestamp expression.Setting[int64]
}

func (t *Table) compileMapper(scope expression.Scope, shape *value.Shape) *mapper {
	scope = bindShapeFields(scope, shape)
	scope.OnUnknownName = func(diagnostic *spec.Diagnostic, name string) {
		diagnostic.Message = fmt.Sprintf("unknown name %q: the records for table %s have no such field", name, t.Name.Text)
	}
	m := &mapper{}
	for _, entry := range t.Spec.Fields {
		scope.CheckUnquotedValue(entry.Value)
		field := computedField{slot: len(scope.Fields), expr: scope.CompileValue(entry.Value)}
		m.fields, scope = append(m.fields, field), scope.WithField(expression.Variable{Name: entry.Name.Text, Slot: field.slot})
	}
	scope.CheckUnquotedTemplate(t.Spec.Rowkey)
	scope.CheckUnquotedTemplate(t.Spec.Timestamp)
	m.rowkey = scope.CompileTemplate(t.Spec.Rowkey)
	m.timestamp = scope.NewSetting(scope.CompileTemplate(t.Spec.Timestamp), hbase.LatestTimestamp, ConvertTimestamp)
	m.cells = CompileCells(scope, t.Spec.Cells)
	for _, entry := range t.Spec.Cells {
		if len(entry.Key.Parts) > 0 {
			if family, _, found := strings.Cut(entry.Key.Parts[0].Bytes, ":"); found && t.GetFamilyHint(family) != "" {
				scope.ReportDiagnostic(entry.Key.NewDiagnostic("table %s has no family %q", t.Name.Text, family).WithHint(t.GetFamilyHint(family)))
			}
		}
	}
	return m
}

func (t *Table) getMapper(shape *value.Shape) (*mapper, error) {
	switch {
	case t.Spec.Rowkey == nil:
		return nil, t.newMissingTemplateError("rowkey", "convert records to rows")
	case len(t.Spec.Cells) == 0:
		return nil, t.newMissingTemplateError("cells", "convert records to rows")
	}
	return t.compileCached(&t.mappers, shape, 0, func(scope expression.Scope) *mapper { return t.compileMapper(scope, shape) })
}

// CheckRecords reports at compile time why records of this type cannot be converted to rows.
func (t *Table) CheckRecords(scope expression.Scope, pos spec.Pos, record *expression.Type) {
	if t.Spec.Rowkey == nil || len(t.Spec.Cells) == 0 {
		_, err := t.getMapper(nil)
		reportError(scope, pos, err)
	} else if record.IsMapping() && !t.Spec.HasErrors {
		t.compileMapper(t.getScope(), newRecordShape(record.ListMemberNames()))
	}
}

// Cells is a batch of records with the cells that a table's templates produce from them.
type Cells struct {
	Records Batch
	Block   hbase.Block
	// TTLs has the time to live of each cell of Block, or 0 for none. It is nil if no template has a ttl.
	TTLs      []time.Duration
	ends      []int
	templates *CellTemplates
}

// GetRecordCells returns the cells of the i-th record, or none if all its values are nil.
func (c *Cells) GetRecordCells(i int) hbase.Block {
	if i == 0 {
		return c.Block[:c.ends[0]]
	}
	return c.Block[c.ends[i-1]:c.ends[i]]
}

// StreamCells emits the cells of the records of source, in order.
func (t *Table) StreamCells(env *expression.Env, source *Source, emit func(Cells) error) error {
	return mapBatchesOrdered(env, func(yield sink) error { return source.StreamRecords(env, yield) }, func(env *expression.Env, batch Batch) (Cells, error) {
		cells, err := t.mapBatch(env, batch, hbase.LatestTimestamp)
		return cells, AttachPosition(source.Pos, err)
	}, emit)
}

// BuildRecordCells returns the cells of one record.
func (t *Table) BuildRecordCells(env *expression.Env, record *value.Map) (Cells, error) {
	return t.BuildPutCells(env, record, hbase.LatestTimestamp)
}

// BuildPutCells is BuildRecordCells with the timestamp of a put. Unless that is hbase.LatestTimestamp, it applies to
// the cells that have none of their own.
func (t *Table) BuildPutCells(env *expression.Env, record *value.Map, timestamp int64) (Cells, error) {
	cells, err := t.mapBatch(env, Batch{Shape: record.GetShape(), Values: record.GetValues(), Count: 1}, timestamp)
	if err == nil && cells.templates.hasEach {
		err = attachRecord(cells.templates.checkDistinctCells(cells.Block), record.GetShape(), cells.Records.Values)
	}
	return cells, err
}

func (t *Table) mapBatch(env *expression.Env, batch Batch, timestamp int64) (Cells, error) {
	m, err := t.getMapper(batch.Shape)
	if err != nil {
		return Cells{}, err
	}
	defer func(outer []value.Value) { env.Fields = outer }(env.Fields)
	w := cellWriter{CellTemplates: m.cells, env: env}
	cells := Cells{Records: batch, ends: make([]int, batch.Count), templates: m.cells}
	var fields []value.Value
	if len(m.fields) > 0 {
		fields = make([]value.Value, len(batch.Shape.Names)+len(m.fields))
	}
	for i := range batch.Count {
		env.Fields = batch.GetRecord(i)
		if fields != nil {
			copy(fields, env.Fields)
			env.Fields = fields
		}
		if err := m.appendRow(&w, timestamp); err != nil {
			return cells, attachRecord(err, batch.Shape, env.Fields)
		}
		if i == 0 && batch.Count > 1 {
			// Records usually have similar sizes, so preallocate from the size of the first.
			const maxPreallocatedBytes = 4 << 20
			w.block = append(make(hbase.Block, 0, max(len(w.block), min(maxPreallocatedBytes, (len(w.block)+len(w.block)/32+2)*batch.Count))), w.block...)
		}
		cells.ends[i] = len(w.block)
	}
	cells.Block, cells.TTLs = w.block, w.ttls
	return cells, nil
}

// appendRow appends the cells of the record in w.env. Unless timestamp is hbase.LatestTimestamp, it replaces the
// table's timestamp.
func (m *mapper) appendRow(w *cellWriter, timestamp int64) (err error) {
	if err := computeFields(w.env, m.fields, 0); err != nil {
		return err
	}
	w.key, err = appendRequired(w.env, w.key[:0], m.rowkey, "a row key")
	if err == nil && timestamp == hbase.LatestTimestamp {
		timestamp, err = m.timestamp.Eval(w.env)
	}
	if err != nil {
		return err
	}
	if err := hbase.ValidateRow(w.key); err != nil {
		return err
	}
	if err := hbase.ValidateTimestamp(timestamp); err != nil {
		return err
	}
	return w.appendCells(timestamp)
}

func appendRequired(env *expression.Env, dst []byte, expr *expression.Expr, description string) ([]byte, error) {
	dst, present, err := expr.AppendBytes(env, dst)
	if err == nil && !present {
		err = expr.Pos.NewDiagnostic("this value is nil, which is not allowed in %s", description)
	}
	return dst, err
}

// HasFixedColumns reports whether no column's name depends on the record, and a record writes at most one cell in
// each column, all with the same timestamp.
func (t *Table) HasFixedColumns() bool {
	return !slices.ContainsFunc(t.Spec.Cells, func(entry spec.Pair[*spec.Cell]) bool {
		_, isLiteral := entry.Key.GetLiteral()
		return !isLiteral || entry.Value != nil && (entry.Value.Each != nil || entry.Value.Timestamp != nil)
	})
}

// HasTimestamps reports whether the table's templates specify the timestamp of any cell.
func (t *Table) HasTimestamps() bool {
	return t.Spec.Timestamp != nil || slices.ContainsFunc(t.Spec.Cells, func(entry spec.Pair[*spec.Cell]) bool {
		return entry.Value != nil && entry.Value.Timestamp != nil
	})
}

// HasCellTTL reports whether any of cells has a ttl.
func HasCellTTL(cells spec.Pairs[*spec.Cell]) bool {
	return slices.ContainsFunc(cells, func(entry spec.Pair[*spec.Cell]) bool { return entry.Value != nil && entry.Value.TTL != nil })
}
