package dryrun

import (
	"errors"
	"slices"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
)

// A Decoder recovers as many fields of a stored row as the table's templates allow.
type Decoder struct {
	table *generators.Table
	env   *expression.Env
	// rows is nil if the templates of the cells are missing or cannot be inverted.
	rows     *generators.RowDecoder
	rowShape *value.Shape
}

// NewDecoder returns a Decoder for one goroutine.
func (t Table) NewDecoder(env *expression.Env) *Decoder {
	d := &Decoder{table: t.Table, env: env}
	if decoder, err := t.GetDecoder(nil); err == nil {
		d.rows, d.rowShape = decoder.NewRowDecoder(env), decoder.Shape
	}
	return d
}

// DecodeRow returns the first record of row, or else the result of DecodeKey. mismatch is set if row
// contradicts the templates.
func (d *Decoder) DecodeRow(row hbase.Block) (shape *value.Shape, fields []value.Value, mismatch *generators.RowError) {
	if d.rows != nil {
		err := d.rows.DecodeRow(row, func(record []value.Value) error {
			if fields == nil {
				fields = slices.Clone(record)
			}
			return nil
		})
		if err == nil && fields != nil {
			return d.rowShape, fields, nil
		}
		mismatch, _ = errors.AsType[*generators.RowError](err)
	}
	shape, fields = d.DecodeKey(row.GetRowKey())
	return shape, fields, mismatch
}

// DecodeKey returns the fields that follow from key alone. shape is nil if there are none.
func (d *Decoder) DecodeKey(key []byte) (shape *value.Shape, fields []value.Value) {
	var names []string
	for _, field := range d.table.DecodeKey(d.env, key) {
		names, fields = append(names, field.Name), append(fields, field.Value)
	}
	if names == nil {
		return nil, nil
	}
	return value.NewShape(names...), fields
}
