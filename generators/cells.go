package generators

import (
	"fmt"
	"time"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/support/escape"
	"github.com/hbrun/hbrun/spec"
)

// CellTemplates are the compiled cells of a table or of a put.
type CellTemplates struct {
	templates       []cellTemplate
	hasTTL, hasEach bool
	// itemSlot is the field slot of key in a cell with each. The next slot is that of value.
	itemSlot int
}

type cellTemplate struct {
	column *expression.Expr
	// constantColumn is the column, if its template is constant.
	constantColumn *hbase.Column
	value          *expression.Expr
	// options is nil for a cell that has only a value.
	options *cellOptions
}

type cellOptions struct {
	each      *expression.Expr
	timestamp expression.Setting[int64]
	ttl       expression.Setting[time.Duration]
}

// CompileCells compiles a mapping from columns to cells.
func CompileCells(scope expression.Scope, cells spec.Pairs[*spec.Cell]) *CellTemplates {
	compiled := &CellTemplates{hasTTL: HasCellTTL(cells), itemSlot: len(scope.Fields)}
	itemScope := scope.WithField(expression.Variable{Name: "key", Slot: compiled.itemSlot}).WithField(expression.Variable{Name: "value", Slot: compiled.itemSlot + 1})
	columns := map[string]bool{}
	for _, entry := range cells {
		declared, cellScope := entry.Value, scope
		if declared == nil {
			continue
		} else if declared.Each != nil {
			cellScope = itemScope
		}
		for _, template := range []*spec.Template{declared.Value, declared.Timestamp, declared.TTL} {
			cellScope.CheckUnquotedTemplate(template)
		}
		cell := cellTemplate{column: cellScope.CompileTemplate(entry.Key), value: cellScope.CompileTemplate(declared.Value)}
		if declared.Each != nil || declared.Timestamp != nil || declared.TTL != nil {
			cell.options = &cellOptions{
				each:      scope.CompileExpression(declared.Each),
				timestamp: scope.NewSetting(cellScope.CompileTemplate(declared.Timestamp), 0, ConvertTimestamp),
				ttl:       scope.NewSetting(cellScope.CompileTemplate(declared.TTL), 0, convertOptionalTTL),
			}
		}
		if known, isConstant := cell.column.GetConstantValue(); isConstant {
			name, _ := known.ToText()
			column, err := hbase.ParseColumn([]byte(name))
			cell.constantColumn = &column
			switch {
			case err != nil:
				scope.ReportDiagnostic(entry.Key.NewDiagnostic("%v", err))
			case columns[name]:
				scope.ReportDiagnostic(entry.Key.NewDiagnostic("repeated column: an earlier key evaluates to the same bytes"))
			case declared.Each != nil && declared.Timestamp == nil:
				scope.ReportDiagnostic(entry.Key.NewDiagnostic("every item of each would write the same cell").WithHint("use ${key} or ${value} in the column or in a timestamp"))
			}
			columns[name] = true
		}
		compiled.templates = append(compiled.templates, cell)
		compiled.hasEach = compiled.hasEach || declared.Each != nil
	}
	return compiled
}

// ConvertCellTTL converts the time to live of a cell.
func ConvertCellTTL(v value.Value) (time.Duration, error) {
	ttl, err := v.ToDuration()
	if err == nil && ttl < time.Millisecond {
		err = fmt.Errorf("ttl must be at least 1ms, not %s", v)
	}
	return ttl, err
}

func convertOptionalTTL(v value.Value) (time.Duration, error) {
	if v.IsNil() {
		return 0, nil
	}
	return ConvertCellTTL(v)
}

// BuildCells evaluates the cells of one put. timestamp applies to the cells that have none of their own.
func (c *CellTemplates) BuildCells(env *expression.Env, row []byte, timestamp int64) (Cells, error) {
	w := cellWriter{CellTemplates: c, env: env, key: row}
	if err := w.appendCells(timestamp); err != nil {
		return Cells{}, err
	}
	return Cells{Block: w.block, TTLs: w.ttls}, c.checkDistinctCells(w.block)
}

// checkDistinctCells returns an error if two cells of one put have the same column and timestamp.
func (c *CellTemplates) checkDistinctCells(block hbase.Block) error {
	written := map[string]bool{}
	for cell := range block.IterateCells() {
		if written[string(cell.GetKey())] {
			return c.templates[0].column.Pos.NewDiagnostic("two cells of one put write the same version of %s, so one would be lost", escape.FormatBinary(cell.GetColumnName())).
				WithHint("give them different columns or timestamps")
		}
		written[string(cell.GetKey())] = true
	}
	return nil
}

// A cellWriter appends the cells of the row key to block.
type cellWriter struct {
	*CellTemplates
	env              *expression.Env
	block            hbase.Block
	ttls             []time.Duration
	key, name, value []byte
	column           hbase.Column
	itemFields       []value.Value
}

func (w *cellWriter) appendCells(timestamp int64) (err error) {
	for i := 0; err == nil && i < len(w.templates); i++ {
		if cell := &w.templates[i]; cell.options != nil && cell.options.each != nil {
			err = w.appendItems(cell, timestamp)
		} else {
			err = w.appendCell(cell, timestamp)
		}
	}
	return err
}

func (w *cellWriter) appendItems(cell *cellTemplate, timestamp int64) error {
	items, err := cell.options.each.Eval(w.env)
	if err != nil || items.IsNil() {
		return err
	}
	defer func(outer []value.Value) { w.env.Fields = outer }(w.env.Fields)
	w.itemFields = append(append(w.itemFields[:0], w.env.Fields[:w.itemSlot]...), value.Nil, value.Nil)
	w.env.Fields = w.itemFields
	start := len(w.block)
	appendItem := func(key, item value.Value) error {
		w.itemFields[w.itemSlot], w.itemFields[w.itemSlot+1] = key, item
		if len(w.block)-start > expression.MaxMemory {
			return cell.options.each.Pos.NewDiagnostic("the cells of this each are larger than the limit of %d MiB", expression.MaxMemory>>20)
		}
		return w.appendCell(cell, timestamp)
	}
	switch items.GetKind() {
	case value.ListKind:
		for i := 0; err == nil && i < items.GetLength(); i++ {
			err = appendItem(value.NewInt(i), items.GetItem(i))
		}
	case value.MapKind:
		for i, names := 0, items.GetMap().GetNames(); err == nil && i < len(names); i++ {
			err = appendItem(value.NewText(names[i]), items.GetMap().GetValueAt(i))
		}
	default:
		err = cell.options.each.AttachPosition(items.NewTypeError("a list or a mapping"))
	}
	return err
}

func (w *cellWriter) appendCell(cell *cellTemplate, timestamp int64) (err error) {
	var present bool
	w.value, present, err = cell.value.AppendBytes(w.env, w.value[:0])
	if err != nil || !present {
		return err
	}
	column := cell.constantColumn
	if column == nil {
		column, err = w.evaluateColumn(cell)
	}
	var ttl time.Duration
	if err == nil && cell.options != nil {
		timestamp, ttl, err = cell.options.evaluateOptions(w.env, timestamp)
	}
	if err != nil {
		return err
	}
	if w.hasTTL {
		w.ttls = append(w.ttls, ttl)
	}
	w.block = w.block.AppendKeyValue(w.key, column.Family, column.Qualifier, timestamp, hbase.TypePut, w.value)
	return nil
}

func (o *cellOptions) evaluateOptions(env *expression.Env, defaultTimestamp int64) (timestamp int64, ttl time.Duration, err error) {
	ttl, err = o.ttl.Eval(env)
	if err != nil || !o.timestamp.IsSet() {
		return defaultTimestamp, ttl, err
	}
	timestamp, err = o.timestamp.Eval(env)
	if err != nil {
		return 0, 0, err
	}
	return timestamp, ttl, hbase.ValidateTimestamp(timestamp)
}

// evaluateColumn evaluates the column of cell. The result is valid until the next call.
func (w *cellWriter) evaluateColumn(cell *cellTemplate) (_ *hbase.Column, err error) {
	w.name, err = appendRequired(w.env, w.name[:0], cell.column, "a column")
	if err != nil {
		return nil, err
	}
	w.column, err = hbase.ParseColumn(w.name)
	return &w.column, cell.column.AttachPosition(err)
}
