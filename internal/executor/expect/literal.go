package expect

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/hbrun/hbrun/internal/executor/action"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/result/diff"
	"github.com/hbrun/hbrun/internal/support/escape"
)

// literalRows are the value of the rows key.
type literalRows struct {
	rows []diff.Row
	// hasNil is true if a column's value is nil, which means that the cell does not exist.
	hasNil bool
}

func convertLiteralRows(v value.Value) (literal literalRows, err error) {
	if v.GetKind() != value.MapKind {
		return literal, v.NewTypeError("a mapping of row key to column to value, or {} for no rows")
	}
	literal.rows = make([]diff.Row, len(v.GetMap().GetNames()))
	for i, name := range v.GetMap().GetNames() {
		rowKey, columns := []byte(name), v.GetMap().GetValueAt(i)
		if hbase.ValidateRow(rowKey) != nil {
			return literal, fmt.Errorf("no row can have a key of %d bytes", len(rowKey))
		}
		cells, err := convertLiteralCells(rowKey, columns)
		if err != nil {
			return literal, fmt.Errorf("row %s: %w", escape.FormatBinary(rowKey), err)
		}
		literal.rows[i] = diff.Row{Key: rowKey, Cells: cells, Rank: int64(i)}
		literal.hasNil = literal.hasNil || slices.ContainsFunc(columns.GetMap().GetValues(), value.Value.IsNil)
	}
	return literal, nil
}

func convertLiteralCells(rowKey []byte, columns value.Value) (hbase.Block, error) {
	if columns.GetKind() != value.MapKind {
		return nil, columns.NewTypeError("a mapping of family:qualifier to value")
	}
	var cells hbase.Block
	for i, name := range columns.GetMap().GetNames() {
		column, err := hbase.ParseColumn([]byte(name))
		if err != nil {
			return nil, err
		}
		addCell := func(timestamp int64, v value.Value) error {
			bytes, err := action.EncodeCellValue(v)
			cells = cells.AppendKeyValue(rowKey, column.Family, column.Qualifier, timestamp, hbase.TypePut, bytes)
			return err
		}
		switch versions := columns.GetMap().GetValueAt(i); versions.GetKind() {
		case value.NilKind: // as in a table's cells, nil is no cell
		case value.MapKind:
			err = addVersions(versions.GetMap(), addCell)
		default:
			err = addCell(hbase.LatestTimestamp, versions)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", escape.FormatBinary(name), err)
		}
	}
	sorted := make(hbase.Block, 0, len(cells))
	for _, cell := range slices.SortedFunc(cells.IterateCells(), hbase.CompareInRow) {
		sorted = sorted.AppendCell(cell)
	}
	return sorted, nil
}

func addVersions(versions *value.Map, addCell func(int64, value.Value) error) error {
	for i, text := range versions.GetNames() {
		timestamp, err := strconv.ParseInt(text, 10, 64)
		if parsed, timeErr := time.Parse(time.RFC3339, text); timeErr == nil {
			timestamp, err = parsed.UnixMilli(), nil
		}
		if err != nil || timestamp == hbase.LatestTimestamp {
			return value.NewText(text).NewTypeError("a timestamp")
		}
		if err := addCell(timestamp, versions.GetValueAt(i)); err != nil {
			return err
		}
	}
	return nil
}

// validateForMatch rejects rows that match could not enforce.
func (l literalRows) validateForMatch(match diff.Match) error {
	if match.AllowsExtra() && l.hasNil {
		return errors.New("contains allows any other cell, so it cannot require that one is absent; use a condition under `that`")
	}
	for _, row := range l.rows {
		if len(row.Cells) == 0 && !match.AllowsExtra() {
			return fmt.Errorf("row %s has no cells, and HBase never returns such a row: remove it", escape.FormatBinary(row.Key))
		}
	}
	return nil
}
