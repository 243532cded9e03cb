package generators

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/inverse"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/support/escape"
)

// A RowDecoder is the state with which one goroutine uses a Decoder.
type RowDecoder struct {
	*Decoder
	solver *inverse.Solver
	key    []byte
	// storedCells and cellPointers have the cells of the current row.
	storedCells  []storedCell
	cellPointers []*storedCell
	// firstCells has the first cell of the row with each attribute.
	firstCells []*storedCell
	// columnNames is never overwritten, because decoded fields may reference it.
	columnNames []byte
}

// A storedCell is a cell with its template.
type storedCell struct {
	hbase.Cell
	*cellDecoder
	name, variablePart string
}

// NewRowDecoder returns a decoder for one goroutine.
func (d *Decoder) NewRowDecoder(env *expression.Env) *RowDecoder {
	return &RowDecoder{Decoder: d, solver: d.system.NewSolver(env), firstCells: make([]*storedCell, len(d.timestamps))}
}

func (r *RowDecoder) newRowError(format string, args ...any) error {
	return &RowError{Key: r.key, Reason: fmt.Sprintf(format, args...)}
}

// DecodeRow emits the records of row. A row has several if their cells differ in a column or a timestamp. The slice
// is valid during the call of emit, and its values reference row. A row that does not match is a *RowError.
func (r *RowDecoder) DecodeRow(row hbase.Block, emit func(record []value.Value) error) error {
	r.key = row.GetRowKey()
	if err := r.matchCells(row); err != nil {
		return err
	}
	if r.hasOneRecord() {
		return r.decodeRecord(r.cellPointers, nil, emit)
	}
	records, err := r.joinCells()
	newestTimestamps := map[*cellDecoder]int64{}
	for _, cell := range r.cellPointers {
		newestTimestamps[cell.cellDecoder] = max(newestTimestamps[cell.cellDecoder], cell.GetTimestamp())
	}
	for i := 0; err == nil && i < len(records); i++ {
		err = r.decodeRecord(records[i].cells, func(cell *cellDecoder) bool {
			version, hasVersion := records[i].attributes[cell.timestampAttribute]
			return hasVersion && newestTimestamps[cell] > version.timestamp
		}, emit)
	}
	return err
}

func (r *RowDecoder) matchCells(row hbase.Block) error {
	const chunkSize = 4096
	r.storedCells, r.cellPointers = r.storedCells[:0], r.cellPointers[:0]
	for cell := range row.IterateCells() {
		family, qualifier := cell.GetColumn()
		if length := len(family) + 1 + len(qualifier); cap(r.columnNames) < length {
			r.columnNames = make([]byte, 0, max(chunkSize, length))
		}
		name := append(append(append(r.columnNames, family...), ':'), qualifier...)
		stored := storedCell{Cell: cell, name: value.NewBytes(name).GetText()}
		var err error
		stored.cellDecoder, stored.variablePart, err = r.findCell(stored.name)
		if err != nil {
			return r.newRowError("%v", err)
		}
		if !stored.column.IsConstant() {
			r.columnNames = name[len(name):]
		}
		if count := len(r.storedCells); count > 0 && stored.timestampAttribute == noAttribute && !stored.hasItemTimestamp && hbase.IsSameColumn(r.storedCells[count-1].Cell, cell) {
			return r.newRowError("the column %s has several versions, and no timestamp template tells their records apart", escape.FormatBinary(name))
		}
		r.storedCells = append(r.storedCells, stored)
	}
	for i := range r.storedCells {
		r.cellPointers = append(r.cellPointers, &r.storedCells[i])
	}
	return nil
}

// An attributeValue is the variable part of a column, or a timestamp.
type attributeValue struct {
	text      string
	timestamp int64
}

func (c *storedCell) getAttribute(attribute int) attributeValue {
	switch attribute {
	case noAttribute:
		return attributeValue{}
	case c.columnAttribute:
		return attributeValue{text: c.variablePart}
	}
	return attributeValue{timestamp: c.GetTimestamp()}
}

func (r *RowDecoder) hasOneRecord() bool {
	clear(r.firstCells)
	for i := 0; len(r.firstCells) > 0 && i < len(r.storedCells); i++ {
		cell := &r.storedCells[i]
		for _, attribute := range [...]int{cell.columnAttribute, cell.timestampAttribute} {
			if attribute == noAttribute {
				continue
			}
			r.firstCells[attribute] = cmp.Or(r.firstCells[attribute], cell)
			if r.firstCells[attribute].getAttribute(attribute) != cell.getAttribute(attribute) {
				return false
			}
		}
	}
	return true
}

// decodeRecord decodes the cells of one record. isOverwritten, if set, reports whether a newer record has a cell.
func (r *RowDecoder) decodeRecord(cells []*storedCell, isOverwritten func(*cellDecoder) bool, emit func([]value.Value) error) error {
	for _, cell := range r.cells {
		if cell.isSelected && isOverwritten != nil && isOverwritten(cell) {
			r.solver.ResetGroup(cell.group, inverse.Unknown)
		} else if cell.isSelected {
			r.solver.ResetGroup(cell.group, cell.missingState)
		}
	}
	for _, timestamp := range r.timestamps {
		if timestamp != nil {
			r.solver.ResetGroup(timestamp, inverse.Unknown)
		}
	}
	r.solver.StoreValues(r.rowkey, value.NewBytes(r.key))
	for _, cell := range cells {
		values := append(make([]value.Value, 0, 3), value.NewBytes(cell.GetValue()))
		if !cell.column.IsConstant() {
			values = append(values, value.NewText(cell.name))
		}
		if cell.hasItemTimestamp {
			values = append(values, value.NewInt(cell.GetTimestamp()))
		} else if cell.timestampAttribute != noAttribute {
			r.solver.StoreValues(r.timestamps[cell.timestampAttribute], value.NewInt(cell.GetTimestamp()))
		}
		r.solver.StoreValues(cell.group, values...)
	}
	record, err := r.solver.SolveRecord()
	if err != nil {
		return r.describeMismatch(err, cells)
	}
	return emit(record)
}

// A fragment is cells of one record, with the values of their attributes.
type fragment struct {
	attributes map[int]attributeValue
	cells      []*storedCell
}

// A relation is the attributes of a cell: its column and its timestamp.
type relation [2]int

// selectValues returns the values of the relation's attributes in f. Those that are not in selection are zero.
func (f *fragment) selectValues(selection relation) [2]attributeValue {
	return [2]attributeValue{f.attributes[selection[0]], f.attributes[selection[1]]}
}

// joinCells groups the cells of the row into records, as a natural join on their attributes does.
func (r *RowDecoder) joinCells() (records []*fragment, err error) {
	type fragmentKey struct {
		relation
		values [2]attributeValue
	}
	var relations []relation
	fragments, byKey := map[relation][]*fragment{}, map[fragmentKey]*fragment{}
	for _, cell := range r.cellPointers {
		attributes := relation{cell.columnAttribute, cell.timestampAttribute}
		key := fragmentKey{attributes, [2]attributeValue{cell.getAttribute(attributes[0]), cell.getAttribute(attributes[1])}}
		if fragments[attributes] == nil {
			relations = append(relations, attributes)
		}
		if byKey[key] == nil {
			byKey[key] = &fragment{attributes: map[int]attributeValue{attributes[0]: key.values[0], attributes[1]: key.values[1]}}
			delete(byKey[key].attributes, noAttribute)
			fragments[attributes] = append(fragments[attributes], byKey[key])
		}
		byKey[key].cells = append(byKey[key].cells, cell)
	}
	slices.SortStableFunc(relations, func(a, b relation) int { return len(fragments[b][0].attributes) - len(fragments[a][0].attributes) })
	for i := 0; err == nil && i < len(relations); i++ {
		records, err = r.joinFragments(records, relations[i], fragments[relations[i]])
	}
	return records, err
}

// joinFragments adds each fragment to the records that agree with it, or else makes it a record.
func (r *RowDecoder) joinFragments(records []*fragment, attributes relation, fragments []*fragment) (joined []*fragment, err error) {
	indexes := map[relation]map[[2]attributeValue][]*fragment{}
	isJoined := map[*fragment]bool{}
	for _, record := range records {
		shared := attributes
		for i, attribute := range shared {
			if _, isShared := record.attributes[attribute]; !isShared {
				shared[i] = noAttribute
			}
		}
		if indexes[shared] == nil {
			indexes[shared] = map[[2]attributeValue][]*fragment{}
			for _, f := range fragments {
				indexes[shared][f.selectValues(shared)] = append(indexes[shared][f.selectValues(shared)], f)
			}
		}
		matches := indexes[shared][record.selectValues(shared)]
		if len(matches) == 0 {
			joined = append(joined, record)
		}
		for _, match := range matches {
			if len(matches) > 1 && isJoined[match] {
				return nil, r.newRowError("the row is ambiguous: nothing tells which cells of %s and of %s belong to the same record; select one of them with columns",
					record.cells[0].source.Text, match.cells[0].source.Text)
			}
			merged := &fragment{attributes: maps.Clone(record.attributes), cells: slices.Concat(record.cells, match.cells)}
			maps.Copy(merged.attributes, match.attributes)
			joined, isJoined[match] = append(joined, merged), true
		}
	}
	return append(joined, slices.DeleteFunc(fragments, func(f *fragment) bool { return isJoined[f] })...), nil
}
