//nolint:staticcheck // ST1003: the generated interface determines the method names that end in Ts
package thriftserver

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol/thrift1"
)

func addMarkerV1(b *mutationBuilder, column hbase.Column, timestamp int64) {
	cellType := hbase.TypeDeleteColumn
	if column.WholeFamily {
		cellType = hbase.TypeDeleteFamily
	}
	b.addCell(column.Family, column.Qualifier, timestamp, cellType, nil)
}

// requireQualifier returns an exception of class if column is an entire family.
func requireQualifier(column hbase.Column, class string) error {
	if column.WholeFamily {
		return newException(class, "the column %q has no colon, expected family:qualifier", column.Family)
	}
	return nil
}

// decodeRowMutationsV1 returns the deletes or the puts of row, depending on kind. It omits a put without a qualifier.
func decodeRowMutationsV1(kind hbase.MutationKind, row *thrift1.RowMutations, timestamp int64, attributes map[string][]byte) *mutationBuilder {
	b := newMutationBuilder(kind, row.Row, attributes)
	b.recordError(hbase.ValidateTimestamp(timestamp))
	for _, mutation := range row.Mutations {
		switch column := parseColumnV1(mutation.Column); {
		case mutation.IsDelete && kind == hbase.Delete:
			addMarkerV1(b, column, timestamp)
		case !mutation.IsDelete && kind == hbase.Put && !column.WholeFamily:
			b.addCell(column.Family, column.Qualifier, timestamp, hbase.TypePut, mutation.Value)
		}
	}
	return b
}

func (h handlerV1) MutateRow(ctx context.Context, table string, row []byte, mutations []*thrift1.Mutation, attributes map[string][]byte) error {
	return h.MutateRowTs(ctx, table, row, mutations, hbase.LatestTimestamp, attributes)
}

// MutateRowTs executes the deletes and then the puts, not atomically.
func (h handlerV1) MutateRowTs(ctx context.Context, table string, row []byte, mutations []*thrift1.Mutation, timestamp int64, attributes map[string][]byte) error {
	request := &thrift1.RowMutations{Row: row, Mutations: mutations}
	deletion, put := decodeRowMutationsV1(hbase.Delete, request, timestamp, attributes), decodeRowMutationsV1(hbase.Put, request, timestamp, attributes)
	_, err := parseTableName(table)
	err = cmp.Or(err, deletion.err, put.err)
	for _, b := range []*mutationBuilder{deletion, put} {
		if err == nil && b.size > 0 {
			_, err = h.executeMutation(ctx, table, b)
		}
	}
	return h.convertArgumentError(err)
}

func (h handlerV1) MutateRows(ctx context.Context, table string, rows []*thrift1.RowMutations, attributes map[string][]byte) error {
	return h.MutateRowsTs(ctx, table, rows, hbase.LatestTimestamp, attributes)
}

// MutateRowsTs executes all puts and then all deletes.
func (h handlerV1) MutateRowsTs(ctx context.Context, table string, rows []*thrift1.RowMutations, timestamp int64, attributes map[string][]byte) error {
	var batches [][]hbase.Mutation
	for _, kind := range []hbase.MutationKind{hbase.Put, hbase.Delete} {
		batch, err := buildMutations(rows, func(row *thrift1.RowMutations) *mutationBuilder {
			b := decodeRowMutationsV1(kind, row, timestamp, attributes)
			for _, mutation := range row.Mutations {
				if !mutation.IsDelete {
					b.recordError(requireQualifier(parseColumnV1(mutation.Column), hbase.IllegalArgument))
				}
			}
			return b
		})
		if err != nil {
			return h.convertError(err) // the gateway does not catch an IllegalArgumentException here
		}
		batches = append(batches, slices.DeleteFunc(batch, func(mutation hbase.Mutation) bool { return len(mutation.Cells) == 0 }))
	}
	for _, batch := range batches {
		if err := h.executeBatch(ctx, table, batch); err != nil {
			return h.convertArgumentError(err)
		}
	}
	return nil
}

func (h handlerV1) DeleteAll(ctx context.Context, table string, row, column []byte, attributes map[string][]byte) error {
	return h.DeleteAllTs(ctx, table, row, column, hbase.LatestTimestamp, attributes)
}

func (h handlerV1) DeleteAllTs(ctx context.Context, table string, row, column []byte, timestamp int64, attributes map[string][]byte) error {
	b := newMutationBuilder(hbase.Delete, row, attributes)
	addMarkerV1(b, parseColumnV1(column), timestamp)
	_, err := h.executeMutation(ctx, table, b)
	return h.convertError(err)
}

func (h handlerV1) DeleteAllRow(ctx context.Context, table string, row []byte, attributes map[string][]byte) error {
	return h.DeleteAllRowTs(ctx, table, row, hbase.LatestTimestamp, attributes)
}

func (h handlerV1) DeleteAllRowTs(ctx context.Context, table string, row []byte, timestamp int64, attributes map[string][]byte) error {
	b := newMutationBuilder(hbase.Delete, row, attributes)
	b.setRowTimestamp(timestamp)
	_, err := h.executeMutation(ctx, table, b)
	return h.convertError(err)
}

// CheckAndPut ignores put.IsDelete, as the gateway does.
func (h handlerV1) CheckAndPut(ctx context.Context, table string, row, column, expectedValue []byte, put *thrift1.Mutation, attributes map[string][]byte) (bool, error) {
	b, written, checked := newMutationBuilder(hbase.Put, row, attributes), parseColumnV1(put.Column), parseColumnV1(column)
	b.recordError(requireQualifier(written, indexOutOfBounds))
	b.addCell(written.Family, written.Qualifier, hbase.LatestTimestamp, hbase.TypePut, put.Value)
	b.recordError(requireQualifier(checked, indexOutOfBounds))
	b.mutation.Check = &hbase.Check{Family: checked.Family, Qualifier: checked.Qualifier, Value: expectedValue}
	result, err := h.executeMutation(ctx, table, b)
	return result.Applied, h.convertArgumentError(err)
}

// AtomicIncrement uses the empty qualifier if column has none.
func (h handlerV1) AtomicIncrement(ctx context.Context, table string, row, column []byte, amount int64) (int64, error) {
	b, counter := newMutationBuilder(hbase.Increment, row, nil), parseColumnV1(column)
	b.addIncrement(counter.Family, counter.Qualifier, amount)
	result, err := h.executeMutation(ctx, table, b)
	if err != nil {
		return 0, h.convertError(err)
	}
	cell, _ := result.Cells.SplitFirstCell()
	return int64(binary.BigEndian.Uint64(cell.GetValue())), nil
}

func (h handlerV1) Increment(ctx context.Context, request *thrift1.Increment) error {
	b, counter := newMutationBuilder(hbase.Increment, request.Row, nil), parseColumnV1(request.Column)
	b.recordError(requireQualifier(counter, nullPointerException))
	b.addIncrement(counter.Family, counter.Qualifier, request.Amount)
	_, err := h.executeMutation(ctx, string(request.Table), b)
	return h.convertError(err)
}

func (h handlerV1) IncrementRows(ctx context.Context, requests []*thrift1.Increment) error {
	for _, request := range requests {
		if err := h.Increment(ctx, request); err != nil {
			return err
		}
	}
	return nil
}

func (h handlerV1) Append(ctx context.Context, request *thrift1.Append) ([]*thrift1.Cell, error) {
	if len(request.Columns) != len(request.Values) {
		return nil, newException(hbase.IllegalArgument, "the append has %d columns and %d values, expected the same number", len(request.Columns), len(request.Values))
	}
	b := newMutationBuilder(hbase.Append, request.Row, nil)
	for i, name := range request.Columns {
		column := parseColumnV1(name)
		b.recordError(requireQualifier(column, indexOutOfBounds))
		b.addCell(column.Family, column.Qualifier, hbase.LatestTimestamp, hbase.TypePut, request.Values[i])
	}
	result, err := h.executeMutation(ctx, string(request.Table), b)
	return encodeCellsV1(result.Cells), h.convertError(err)
}
