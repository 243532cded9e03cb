package generators

import (
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/spec"
)

// A CellReader converts rows to mappings from column to newest value. Consecutive rows with the same columns share
// a shape. The zero value is ready to use.
type CellReader struct {
	shape  *value.Shape
	newest []hbase.Cell
}

// ConvertRow converts one row. The result references the bytes of row.
func (r *CellReader) ConvertRow(row hbase.Block) value.Value {
	hasSameShape := r.shape != nil
	var values []value.Value
	var last hbase.Cell
	for cell := range row.IterateCells() {
		if last != nil && hbase.IsSameColumn(last, cell) {
			continue
		}
		if i := len(values); i >= len(r.newest) || !hbase.IsSameColumn(r.newest[i], cell) {
			r.newest, hasSameShape = append(r.newest[:i], cell), false
		}
		values, last = append(values, value.NewBytes(cell.GetValue())), cell
	}
	if !hasSameShape || len(values) != len(r.newest) {
		r.newest, r.shape = r.newest[:len(values)], &value.Shape{IsSparse: true}
		for _, cell := range r.newest {
			r.shape.Names = append(r.shape.Names, cell.GetColumnName())
		}
	}
	return r.shape.NewMapping(values...)
}

// A ScanOrigin describes the scan that a source's records derive from, and the stages after it.
type ScanOrigin struct {
	Pos spec.Pos
	// Filtered is true if a dataset in the from chain has where or limit.
	Filtered bool
	// Grouped is true if a dataset in the from chain has group or aggregate.
	Grouped bool

	decodedFields []*decodedField
}

// addStages returns the origin of a dataset whose input has the origin o, which may be nil.
func (o *ScanOrigin) addStages(stages *spec.Dataset) *ScanOrigin {
	if o == nil {
		return nil
	}
	return &ScanOrigin{
		Pos:      o.Pos,
		Filtered: o.Filtered || stages.Where != nil || stages.Limit != nil,
		Grouped:  o.Grouped || stages.Group != nil || stages.Aggregate != nil,

		decodedFields: o.decodedFields,
	}
}

func newScanSource(pos spec.Pos, rows RowSource) *Source {
	if rows.Decoded != nil {
		return newDecodedSource(pos, rows.Dependencies, rows.Decoded)
	}
	shape := newRecordShape([]string{"row", "cells"})
	source := &Source{Pos: pos, Dependencies: rows.Dependencies, Item: expression.NewMappingType(shape.Names...), ScanOrigin: &ScanOrigin{Pos: pos}}
	source.stream = func(env *expression.Env, emit sink) error {
		var reader CellReader
		var decorate CellsDecorator
		if rows.NewCellsDecorator != nil {
			decorate = rows.NewCellsDecorator(env)
		}
		return rows.Scan(env, func(rest hbase.Block) error {
			for len(rest) > 0 {
				batch := Batch{Shape: shape}
				for ; len(rest) > 0 && batch.Count < batchSize; batch.Count++ {
					var row hbase.Block
					row, rest = rest.SplitFirstRow()
					cells := reader.ConvertRow(row)
					if decorate != nil {
						cells = decorate(row, cells)
					}
					batch.Values = append(batch.Values, value.NewBytes(row.GetRowKey()), cells)
				}
				if err := emit(batch); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return source
}
