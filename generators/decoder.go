package generators

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/inverse"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/support/escape"
	"github.com/hbrun/hbrun/spec"
)

// A Decoder converts the rows of a read to the records from which a table's templates produce them. It is safe for
// concurrent use.
type Decoder struct {
	Table *Table
	// Shape has the fields of the records.
	Shape *value.Shape

	system *inverse.System
	// notInvertible is set if a field cannot be computed.
	notInvertible *spec.Diagnostic
	rowkey        *inverse.Group
	// cells has the templates of all cells, including those that the read does not select.
	cells      []*cellDecoder
	fixedCells map[string]*cellDecoder
	// variableCells are the cells whose column depends on the record, those with the most literal bytes first.
	variableCells []*cellDecoder
	// timestamps has the group of each attribute that is a timestamp, and nil for each that is a part of a column.
	timestamps []*inverse.Group
}

// noAttribute is the attribute of a cell that all records of a row share.
const noAttribute = -1

// A cellDecoder is the inverse of one entry of a table's cells.
type cellDecoder struct {
	source *spec.Template
	group  *inverse.Group
	column inverse.Pattern
	// A row can have the cells of several records, which differ in their attributes. An attribute is a timestamp template,
	// or the variable part of a column template. Cells with the same template share the attribute.
	columnAttribute, timestampAttribute int
	hasEach, hasItemTimestamp           bool
	// missingState is the meaning of a record without this cell.
	missingState inverse.State
	isSelected   bool
}

func (t *Table) newInverseBuilder() (*inverse.Builder, *inverse.Group) {
	builder := inverse.NewBuilder(globals{t.program}, t.program.scenario.Functions)
	for _, entry := range t.Spec.Fields {
		builder.DefineField(entry.Name.Text, entry.Value)
	}
	rowkey := builder.AddGroup(t.Spec.Rowkey.Pos, nil)
	builder.AddBytes(rowkey, t.Spec.Rowkey)
	return builder, rowkey
}

// GetDecoder returns the decoder for a read that selects columns, or all columns if there are none. Its error is a
// *UsageError, or a *spec.Diagnostic that names the placeholder that cannot be inverted.
func (t *Table) GetDecoder(columns []hbase.Column) (*Decoder, error) {
	decoder, err := t.getUncheckedDecoder(columns)
	if err == nil && decoder.notInvertible != nil {
		return nil, decoder.notInvertible
	}
	return decoder, err
}

func (t *Table) getUncheckedDecoder(columns []hbase.Column) (*Decoder, error) {
	const purpose = "decode its rows"
	switch {
	case t.Spec.HasErrors:
		return nil, expression.ErrInvalidExpr
	case t.Spec.Rowkey == nil:
		return nil, t.newMissingTemplateError("rowkey", purpose)
	case len(t.Spec.Cells) == 0:
		return nil, t.newMissingTemplateError("cells", purpose)
	}
	key := fmt.Sprint(columns)
	if cached, found := t.decoders.Load(key); found {
		return cached.(*Decoder), nil
	}
	decoder, err := t.compileDecoder(columns)
	if err != nil {
		return nil, err
	}
	cached, _ := t.decoders.LoadOrStore(key, decoder)
	return cached.(*Decoder), nil
}

// CheckDecoder is GetDecoder at compile time. It returns nil after it has reported an error.
func (t *Table) CheckDecoder(scope expression.Scope, pos spec.Pos, columns []hbase.Column) *Decoder {
	decoder, err := t.GetDecoder(columns)
	reportError(scope, pos, err)
	return decoder
}

func (t *Table) compileDecoder(columns []hbase.Column) (*Decoder, error) {
	builder, rowkey := t.newInverseBuilder()
	d := &Decoder{Table: t, rowkey: rowkey, fixedCells: map[string]*cellDecoder{}}
	attributes := map[string]int{}
	getAttribute := func(source string, timestamp *spec.Template) int {
		if _, found := attributes[source]; !found {
			attributes[source], d.timestamps = len(d.timestamps), append(d.timestamps, nil)
			if timestamp != nil {
				d.timestamps[attributes[source]] = builder.AddGroup(timestamp.Pos, nil)
				builder.AddTimestamp(d.timestamps[attributes[source]], timestamp, false)
			}
		}
		return attributes[source]
	}
	for _, entry := range t.Spec.Cells {
		if entry.Value == nil || entry.Value.Value == nil {
			return nil, expression.ErrInvalidExpr
		}
		cell := &cellDecoder{source: entry.Key, group: builder.AddGroup(entry.Key.Pos, entry.Value.Each), hasEach: entry.Value.Each != nil}
		builder.AddBytes(cell.group, entry.Value.Value)
		cell.column, cell.columnAttribute, cell.timestampAttribute = builder.AddName(cell.group, entry.Key), noAttribute, noAttribute
		cell.hasItemTimestamp = cell.hasEach && entry.Value.Timestamp != nil && builder.AddTimestamp(cell.group, entry.Value.Timestamp, true)
		if timestamp := cmp.Or(entry.Value.Timestamp, t.Spec.Timestamp); timestamp != nil && !cell.hasItemTimestamp {
			cell.timestampAttribute = getAttribute("timestamp "+timestamp.Text, timestamp)
		}
		d.cells = append(d.cells, cell)
		if cell.column.IsConstant() {
			d.fixedCells[cell.column.Literals[0]] = cell
			continue
		}
		d.variableCells = append(d.variableCells, cell)
		if !cell.hasEach {
			cell.columnAttribute = getAttribute(formatVariablePart(entry.Key), nil)
		}
	}
	slices.SortStableFunc(d.variableCells, func(a, b *cellDecoder) int { return b.countLiteralBytes() - a.countLiteralBytes() })

	groups, err := d.selectGroups(columns)
	if err == nil {
		d.system, err = builder.BuildSystem(groups...)
	}
	if err != nil {
		return nil, err
	}
	d.Shape, d.notInvertible = newRecordShape(d.system.FieldNames), d.system.CheckInvertible()
	if d.notInvertible != nil {
		d.notInvertible.Message = fmt.Sprintf("the rows of table %s cannot be decoded: %s", t.Name.Text, d.notInvertible.Message)
	}
	return d, nil
}

// formatVariablePart returns the source of column from its first to its last placeholder.
func formatVariablePart(column *spec.Template) string {
	var source, pendingLiteral string
	for _, part := range column.Parts {
		if part.Placeholder != nil {
			source, pendingLiteral = source+pendingLiteral+"${"+strings.TrimSpace(part.Placeholder.Source)+"}", ""
		} else if source != "" {
			pendingLiteral += part.Bytes
		}
	}
	return source
}

func (c *cellDecoder) countLiteralBytes() int { return len(strings.Join(c.column.Literals, "")) }

// selectGroups returns the groups of the row key and of the cells that columns selects.
func (d *Decoder) selectGroups(columns []hbase.Column) ([]*inverse.Group, error) {
	groups := []*inverse.Group{d.rowkey}
	for _, cell := range d.cells {
		isComplete := len(columns) == 0
		for _, column := range columns {
			name := string(column.Family) + ":" + string(column.Qualifier)
			_, isMatch := cell.column.MatchText(name)
			if prefix := cell.column.Literals[0]; column.WholeFamily {
				isComplete = isComplete || strings.HasPrefix(prefix, name)
				isMatch = strings.HasPrefix(name, prefix) // the family has a placeholder
			}
			cell.isSelected = cell.isSelected || isMatch && (d.fixedCells[name] == nil || d.fixedCells[name] == cell)
		}
		switch {
		case isComplete || cell.isSelected && cell.column.IsConstant():
			cell.isSelected = true
		case cell.isSelected && cell.hasEach:
			return nil, newUsageError("select its whole family", "columns selects only some items of %s, so its each cannot be decoded", cell.source.Text)
		default:
			cell.missingState = inverse.Unknown
		}
		if !cell.isSelected {
			continue
		}
		groups = append(groups, cell.group)
		if cell.timestampAttribute != noAttribute && !slices.Contains(groups, d.timestamps[cell.timestampAttribute]) {
			groups = append(groups, d.timestamps[cell.timestampAttribute])
		}
	}
	for attribute, group := range d.timestamps {
		if !slices.Contains(groups, group) {
			d.timestamps[attribute] = nil
		}
	}
	return groups, nil
}

// findCell returns the template that produces column, and the part of column that depends on the record.
func (d *Decoder) findCell(column string) (found *cellDecoder, variablePart string, err error) {
	found = d.fixedCells[column]
	for _, cell := range d.variableCells {
		if found != nil && (found.column.IsConstant() || cell.countLiteralBytes() < found.countLiteralBytes()) {
			break
		}
		if part, isMatch := cell.column.MatchText(column); isMatch && found != nil {
			return nil, "", fmt.Errorf("the column %s is ambiguous: both %s and %s can produce it", escape.FormatBinary(column), found.source.Text, cell.source.Text)
		} else if isMatch {
			found, variablePart = cell, part
		}
	}
	if found == nil || !found.isSelected {
		return nil, "", fmt.Errorf("the table's cells have no template for the column %s: add one, or select the other columns with columns", escape.FormatBinary(column))
	}
	return found, variablePart, nil
}

// A RowError is a stored row that the table's templates cannot have produced, or whose records are ambiguous.
type RowError struct {
	Key    []byte
	Reason string
}

func (e *RowError) Error() string {
	return fmt.Sprintf("the row %s cannot be decoded: %s", escape.FormatBinary(e.Key), e.Reason)
}

// describeMismatch adds the part of the row in which a mismatch was found.
func (r *RowDecoder) describeMismatch(err error, cells []*storedCell) error {
	mismatch, isMismatch := errors.AsType[*inverse.MismatchError](err)
	if !isMismatch {
		return err
	}
	subject := "in the row key"
	if slices.Contains(r.timestamps, mismatch.Group) {
		subject = "in the timestamp"
	}
	if index := slices.IndexFunc(r.cells, func(cell *cellDecoder) bool { return cell.group == mismatch.Group }); index >= 0 {
		subject = "in " + r.cells[index].source.Text
		if r.solver.GetState(mismatch.Group) == inverse.Absent {
			return r.newRowError("the column %s is missing", r.cells[index].source.Text)
		}
	}
	if index := slices.IndexFunc(cells, func(cell *storedCell) bool { return cell.group == mismatch.Group && !cell.hasEach }); index >= 0 {
		subject = "in " + escape.FormatBinary(cells[index].GetColumnName())
	}
	return r.newRowError("%s, %s", subject, mismatch.Reason)
}
