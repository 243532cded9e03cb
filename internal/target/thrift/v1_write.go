package thrift

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol/thrift1"
	"github.com/hbrun/hbrun/internal/target"
)

func encodeColumnV1(column hbase.Column) []byte {
	if column.WholeFamily {
		return column.Family
	}
	return slices.Concat(column.Family, []byte(":"), column.Qualifier)
}

func encodeMutationV1(cell hbase.Cell) *thrift1.Mutation {
	return &thrift1.Mutation{IsDelete: cell.GetType() != hbase.TypePut, Column: encodeColumnV1(getCellColumn(cell)), Value: cell.GetValue()}
}

func (s serviceV1) mutateRow(ctx context.Context, table string, mutation hbase.Mutation) (hbase.MutationResult, error) {
	cells := slices.Collect(mutation.Cells.IterateCells())
	switch {
	case mutation.Kind == hbase.Increment:
		return s.incrementCell(ctx, table, cells)
	case mutation.Kind == hbase.Append:
		return s.appendToCells(ctx, table, cells)
	case mutation.Check != nil:
		return s.checkAndPut(ctx, table, mutation, cells)
	case len(cells) == 0:
		return hbase.MutationResult{Applied: true}, s.newWriteStub().DeleteAllRowTs(ctx, table, mutation.Row, mutation.Timestamp, nil)
	}
	timestamp := cells[0].GetTimestamp()
	for _, cell := range cells {
		if cell.GetType() == hbase.TypeDeleteVersion || cell.GetType() == hbase.TypeDeleteFamilyVersion {
			return hbase.MutationResult{}, s.checkFeature(target.DeleteVersion)
		}
		if cell.GetTimestamp() != timestamp {
			return hbase.MutationResult{}, s.rejectFeature("several timestamps in one write")
		}
	}
	err := s.newWriteStub().MutateRowTs(ctx, table, mutation.Row, mapSlice(cells, encodeMutationV1), timestamp, encodeTTLAttribute(mutation.TTL))
	return hbase.MutationResult{Applied: true}, err
}

func (s serviceV1) checkAndPut(ctx context.Context, table string, put hbase.Mutation, cells []hbase.Cell) (hbase.MutationResult, error) {
	if len(cells) > 1 || cells[0].GetTimestamp() != hbase.LatestTimestamp {
		return hbase.MutationResult{}, s.rejectFeature("check in a put that has several cells or a timestamp")
	}
	column := encodeColumnV1(hbase.Column{Family: put.Check.Family, Qualifier: put.Check.Qualifier})
	isApplied, err := s.newWriteStub().CheckAndPut(ctx, table, put.Row, column, put.Check.Value, encodeMutationV1(cells[0]), encodeTTLAttribute(put.TTL))
	return hbase.MutationResult{Applied: isApplied}, err
}

// incrementCell also reads the counter, because atomicIncrement does not return its timestamp.
func (s serviceV1) incrementCell(ctx context.Context, table string, cells []hbase.Cell) (hbase.MutationResult, error) {
	if len(cells) > 1 {
		return hbase.MutationResult{}, s.rejectFeature("an increment of several cells")
	}
	row, column := cells[0].GetRow(), getCellColumn(cells[0])
	sum, err := s.newWriteStub().AtomicIncrement(ctx, table, row, encodeColumnV1(column), getIncrementAmount(cells[0]))
	if err != nil {
		return hbase.MutationResult{}, err
	}
	counter := &thrift1.Cell{Value: binary.BigEndian.AppendUint64(nil, uint64(sum)), Timestamp: hbase.LatestTimestamp}
	stored, err := s.newReadStub().Get(ctx, table, row, encodeColumnV1(column), nil)
	if len(stored) > 0 { // empty if a delete marker masks the counter
		counter.Timestamp = stored[0].Timestamp
	}
	return hbase.MutationResult{Applied: true, Cells: appendCellV1(nil, row, column, counter)}, err
}

func (s serviceV1) appendToCells(ctx context.Context, table string, cells []hbase.Cell) (hbase.MutationResult, error) {
	// The response has no column names, and is in HBase's column order.
	slices.SortStableFunc(cells, hbase.CompareColumns)
	response, err := s.newWriteStub().Append(ctx, &thrift1.Append{
		Table: []byte(table), Row: cells[0].GetRow(), Values: mapSlice(cells, hbase.Cell.GetValue),
		Columns: mapSlice(cells, func(cell hbase.Cell) []byte { return encodeColumnV1(getCellColumn(cell)) }),
	})
	if err != nil {
		return hbase.MutationResult{}, err
	}
	if len(response) != len(cells) {
		return hbase.MutationResult{}, fmt.Errorf("the Thrift gateway returned %d cells for an append of %d cells", len(response), len(cells))
	}
	result := hbase.MutationResult{Applied: true}
	for i, cell := range cells {
		result.Cells = appendCellV1(result.Cells, cell.GetRow(), getCellColumn(cell), response[i])
	}
	return result, nil
}

// preparePuts returns one call per distinct timestamp.
func (s serviceV1) preparePuts(table string, cells []hbase.Cell, options target.LoadOptions) (calls []func(context.Context) error) {
	cellsByTimestamp := map[int64][]hbase.Cell{}
	for _, cell := range cells {
		cellsByTimestamp[cell.GetTimestamp()] = append(cellsByTimestamp[cell.GetTimestamp()], cell)
	}
	for timestamp, group := range cellsByTimestamp {
		rows := mapRows(group, func(row []hbase.Cell) *thrift1.RowMutations {
			return &thrift1.RowMutations{Row: row[0].GetRow(), Mutations: mapSlice(row, encodeMutationV1)}
		})
		calls = append(calls, func(ctx context.Context) error {
			return s.newWriteStub().MutateRowsTs(ctx, table, rows, timestamp, encodeTTLAttribute(options.TTL))
		})
	}
	return calls
}
