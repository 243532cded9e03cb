package thrift

import (
	"context"
	"slices"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol/thrift2"
	"github.com/hbrun/hbrun/internal/target"
)

func encodeCellV2(cell hbase.Cell) *thrift2.Cell {
	family, qualifier := cell.GetColumn()
	return &thrift2.Cell{Family: family, Qualifier: qualifier, Value: cell.GetValue(), Timestamp: cell.GetTimestamp()}
}

func encodeIncrementV2(cell hbase.Cell) *thrift2.ColumnIncrement {
	family, qualifier := cell.GetColumn()
	return &thrift2.ColumnIncrement{Family: family, Qualifier: qualifier, Amount: getIncrementAmount(cell)}
}

func encodePutV2(row []byte, cells []hbase.Cell, durability hbase.Durability, attributes map[string][]byte) *thrift2.Put {
	return &thrift2.Put{Row: row, Cells: mapSlice(cells, encodeCellV2), Attributes: attributes, Durability: thrift2.Durability(durability)}
}

func (s serviceV2) mutateRow(ctx context.Context, table string, mutation hbase.Mutation) (result hbase.MutationResult, err error) {
	stub, durability := s.newWriteStub(), thrift2.Durability(mutation.Durability)
	request := &thrift2.RowMutations{Row: mutation.Row}
	for _, part := range mutation.ListParts() {
		switch cells, attributes := slices.Collect(part.Cells.IterateCells()), encodeTTLAttribute(part.TTL); part.Kind {
		case hbase.Increment: // never a part of a RowMutations, because target.AtomicDelta is unsupported
			increment := &thrift2.Increment{Row: part.Row, Columns: mapSlice(cells, encodeIncrementV2), Attributes: attributes, Durability: durability}
			return decodeMutationResultV2(stub.Increment(ctx, table, increment))
		case hbase.Append:
			delta := &thrift2.Append{Row: part.Row, Cells: mapSlice(cells, encodeCellV2), Attributes: attributes, Durability: durability}
			return decodeMutationResultV2(stub.Append(ctx, table, delta))
		case hbase.Put:
			request.Mutations = append(request.Mutations, &thrift2.Mutation{Put: encodePutV2(part.Row, cells, part.Durability, attributes)})
		default:
			request.Mutations = append(request.Mutations, encodeDeletesV2(part, cells)...)
		}
	}
	result.Applied = true
	switch check := mutation.Check; {
	case check != nil:
		result.Applied, err = stub.CheckAndMutate(ctx, table, mutation.Row, check.Family, check.Qualifier, thrift2.CompareOperator_EQUAL, check.Value, request)
	case len(request.Mutations) != 1:
		err = stub.MutateRow(ctx, table, request)
	case request.Mutations[0].Put != nil:
		err = stub.Put(ctx, table, request.Mutations[0].Put)
	default:
		err = stub.DeleteSingle(ctx, table, request.Mutations[0].Deletion)
	}
	return result, err
}

func decodeMutationResultV2(row *thrift2.Row, err error) (hbase.MutationResult, error) {
	if err != nil {
		return hbase.MutationResult{}, err
	}
	return hbase.MutationResult{Applied: true, Cells: appendRowV2(nil, row)}, nil
}

var cellTypeByDeleteType = [...]hbase.CellType{
	thrift2.DeleteType_VERSION: hbase.TypeDeleteVersion, thrift2.DeleteType_COLUMN: hbase.TypeDeleteColumn,
	thrift2.DeleteType_FAMILY: hbase.TypeDeleteFamily, thrift2.DeleteType_FAMILY_VERSION: hbase.TypeDeleteFamilyVersion,
}

// encodeDeletesV2 returns one Delete per marker type, because a Delete has a single type.
func encodeDeletesV2(mutation hbase.Mutation, markers []hbase.Cell) (deletes []*thrift2.Mutation) {
	durability := thrift2.Durability(mutation.Durability)
	if len(markers) == 0 {
		return []*thrift2.Mutation{{Deletion: &thrift2.Delete{Row: mutation.Row, Timestamp: new(mutation.Timestamp), Durability: durability}}}
	}
	for deleteType, cellType := range cellTypeByDeleteType {
		var columns []*thrift2.Column
		for _, marker := range markers {
			if marker.GetType() == cellType {
				column := encodeColumnV2(getCellColumn(marker))
				column.Timestamp = new(marker.GetTimestamp())
				columns = append(columns, column)
			}
		}
		if len(columns) > 0 {
			deletion := &thrift2.Delete{Row: mutation.Row, Columns: columns, DeleteType: new(thrift2.DeleteType(deleteType)), Durability: durability}
			deletes = append(deletes, &thrift2.Mutation{Deletion: deletion})
		}
	}
	return deletes
}

func (s serviceV2) preparePuts(table string, cells []hbase.Cell, options target.LoadOptions) []func(context.Context) error {
	attributes := encodeTTLAttribute(options.TTL)
	puts := mapRows(cells, func(row []hbase.Cell) *thrift2.Put {
		return encodePutV2(row[0].GetRow(), row, options.Durability, attributes)
	})
	return []func(context.Context) error{func(ctx context.Context) error { return s.newWriteStub().PutMultiple(ctx, table, puts) }}
}
