package action

import (
	"slices"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/support/memory"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/spec"
)

// A RowSink receives one row per call, and may retain it.
type RowSink = func(row hbase.Block) error

// A Read is an action whose result is rows, with its options evaluated and no request sent yet.
type Read struct {
	Table *Table
	Query hbase.Query
	// Either Scan is set, or Keys are the requested rows.
	Scan *ScanPlan
	Keys [][]byte

	isWrite   bool // an increment or an append
	fetchRows func(RowSink) (scanned int64, err error)
}

// GetLimit returns the maximum number of rows, or 0 if there is none.
func (read *Read) GetLimit() int {
	if read.Scan == nil {
		return 0
	}
	return read.Scan.Requests[0].Limit
}

// ResultUsage records which parts of a read's result are used. Rows are retained only if they are,
// so that a large scan is checked in constant memory.
type ResultUsage struct {
	Rows, Result bool
}

// A ReadResult is what a read returned.
type ReadResult struct {
	Count int64
	// Value is the result for expressions, or nil if none uses it.
	Value value.Value

	scanned     int64
	first, last hbase.Block
	firstPut    hbase.Cell
}

var (
	readResultShape = value.NewShape("rows", "keys", "values", "value", "count", "scanned")
	rowShape        = &value.Shape{Names: []string{"row", "cells", "versions"}, IsRecord: true}
	versionShape    = &value.Shape{Names: []string{"timestamp", "value"}, IsRecord: true}
)

func (c *Compiler) newReadResultType(step *spec.Step) (*expression.Type, *ResultUsage) {
	resultType, usage := expression.NewMappingType(readResultShape.Names...), &ResultUsage{}
	resultType.Members[0].Type = &expression.Type{Item: expression.NewMappingType(rowShape.Names...)}
	resultType.OnUse = func(member string) {
		if c.finished {
			return // an expression that is compiled during the run was already counted as a use of all members
		}
		usage.Result = true
		usage.Rows = usage.Rows || member != "count" && member != "scanned" && member != "value"
		if member == "scanned" && step.Scan != nil {
			c.RequireFeature(target.ScanMetrics, step.Pos)
		}
	}
	return resultType, usage
}

// GetDecoder returns the decoder for the read's table and columns. Its error may be a *generators.UsageError.
func (read *Read) GetDecoder() (*generators.Decoder, error) {
	if read.Scan != nil {
		return read.Scan.getDecoder()
	}
	return read.Table.GetDecoder(read.Query.Columns)
}

// A rowLog accumulates the rows of a read, or of a part of it.
type rowLog struct {
	ReadResult
	retainsRows bool
	rows        []hbase.Block
	budget      memory.Budget // of rows
	sink        RowSink       // may be nil
}

func (l *rowLog) addRow(row hbase.Block) error {
	if l.Count == 0 {
		l.first = row
	}
	for rest := row; l.firstPut == nil && len(rest) > 0; {
		var cell hbase.Cell
		cell, rest = rest.SplitFirstCell()
		if cell.GetType() == hbase.TypePut {
			l.firstPut = cell
		}
	}
	l.Count, l.last = l.Count+1, row
	if l.retainsRows {
		l.budget.Subject, l.budget.Hint = "the rows that expressions use", "check them with records, or use only their count"
		if err := l.budget.AddItem(len(row)); err != nil {
			return err
		}
		l.rows = append(l.rows, row)
	}
	if l.sink == nil {
		return nil
	}
	return l.sink(row)
}

// releasePages copies the first and the last row, each of which would retain a whole response.
func (l *rowLog) releasePages() {
	l.first, l.last, l.firstPut = slices.Clone(l.first), slices.Clone(l.last), slices.Clone(l.firstPut)
}

// appendLog adds the rows that follow those of l.
func (l *rowLog) appendLog(next *rowLog) {
	if l.Count == 0 {
		l.first = next.first
	}
	if l.firstPut == nil {
		l.firstPut = next.firstPut
	}
	if next.Count > 0 {
		l.last = next.last
	}
	l.Count, l.scanned, l.rows = l.Count+next.Count, l.scanned+next.scanned, append(l.rows, next.rows...)
}

// ExecuteRead sends the requests, and passes each row to sink, which may be nil.
func (r *Runtime) ExecuteRead(read *Read, usage *ResultUsage, sink RowSink) (ReadResult, error) {
	log := rowLog{retainsRows: usage.Rows, sink: sink}
	scanned, err := read.fetchRows(log.addRow)
	if err != nil {
		return log.ReadResult, err
	}
	log.scanned = scanned
	return r.finishRead(read, usage, &log), nil
}

func (r *Runtime) finishRead(read *Read, usage *ResultUsage, log *rowLog) ReadResult {
	if !read.isWrite {
		r.Log.AddRows(log.Count)
		r.notifyRead(read, &log.ReadResult)
	}
	if usage.Result || usage.Rows {
		scannedValue := value.NewInt(log.scanned)
		if read.Scan != nil && r.Target.CheckFeature(target.ScanMetrics) != nil {
			scannedValue = value.Nil
		}
		log.Value = newResultValue(log.rows, log.GetFirstValue(), value.NewInt(log.Count), scannedValue)
	}
	return log.ReadResult
}

// GetFirstValue returns the value of the first cell, or nil. A delete marker has no value.
func (r *ReadResult) GetFirstValue() value.Value {
	if r.firstPut == nil {
		return value.Nil
	}
	return value.NewBytes(r.firstPut.GetValue())
}

func newResultValue(rows []hbase.Block, firstValue, count, scanned value.Value) value.Value {
	const lazyMembersSize = 512
	retainedSize := lazyMembersSize
	for _, row := range rows {
		retainedSize += value.ItemSize + len(row)
	}
	return readResultShape.NewMapping(
		value.NewSizedLazy(retainedSize, func() value.Value {
			var reader generators.CellReader
			return value.ConvertToList(rows, func(row hbase.Block) value.Value {
				return rowShape.NewMapping(value.NewBytes(row.GetRowKey()), reader.ConvertRow(row), value.NewLazy(func() value.Value { return convertVersions(row) }))
			})
		}),
		value.NewLazy(func() value.Value {
			return value.ConvertToList(rows, func(row hbase.Block) value.Value { return value.NewBytes(row.GetRowKey()) })
		}),
		value.NewLazy(func() value.Value {
			var values []value.Value
			for _, row := range rows {
				for cell := range row.IterateCells() {
					if cell.GetType() == hbase.TypePut {
						values = append(values, value.NewBytes(cell.GetValue()))
					}
				}
			}
			return value.NewList(values)
		}),
		firstValue, count, scanned)
}

// convertVersions maps each column to its timestamps and values, newest first.
func convertVersions(row hbase.Block) value.Value {
	shape := &value.Shape{IsSparse: true}
	var columns [][]value.Value
	var previous hbase.Cell
	for cell := range row.IterateCells() {
		if previous == nil || !hbase.IsSameColumn(previous, cell) {
			shape.Names, columns = append(shape.Names, cell.GetColumnName()), append(columns, nil)
		}
		column := &columns[len(columns)-1]
		*column, previous = append(*column, versionShape.NewMapping(value.NewInt(cell.GetTimestamp()), value.NewBytes(cell.GetValue()))), cell
	}
	return shape.NewMapping(value.ConvertToList(columns, value.NewList).GetItems()...)
}
