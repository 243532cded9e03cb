package thriftserver

import (
	"bytes"
	"context"
	"math"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/thrift2"
	"github.com/hbrun/hbrun/internal/support/escape"
)

// unsetTimestamp is the default of thrift2.Cell.Timestamp.
const unsetTimestamp = -math.MaxInt64

// A mutationMessage is a *thrift2.Put, Delete, Increment or Append.
type mutationMessage interface {
	GetRow() []byte
	GetAttributes() map[string][]byte
	IsSetVisibility() bool
}

func newMutationBuilderV2(kind hbase.MutationKind, message mutationMessage) *mutationBuilder {
	b := newMutationBuilder(kind, message.GetRow(), message.GetAttributes())
	if message.IsSetVisibility() {
		b.recordError(newUnsupportedError(visibilityFeature))
	}
	return b
}

func getTimestampOrLatest(timestamp *int64) int64 {
	if timestamp == nil {
		return hbase.LatestTimestamp
	}
	return *timestamp
}

func decodePutV2(request *thrift2.Put) *mutationBuilder {
	b, defaultTimestamp := newMutationBuilderV2(hbase.Put, request), getTimestampOrLatest(request.Timestamp)
	b.recordError(hbase.ValidateTimestamp(defaultTimestamp))
	for _, cell := range request.Cells {
		timestamp := cell.Timestamp
		if timestamp == unsetTimestamp {
			timestamp = defaultTimestamp
		}
		b.addCell(cell.Family, cell.Qualifier, timestamp, hbase.TypePut, cell.Value)
	}
	return b
}

// decodeDeleteV2 follows the gateway in that the delete type alone determines the marker: with the
// default type, a column without a qualifier is the column with the empty qualifier, not the family.
func decodeDeleteV2(request *thrift2.Delete) *mutationBuilder {
	b, deleteType := newMutationBuilderV2(hbase.Delete, request), thrift2.DeleteType_COLUMN
	if request.Columns == nil {
		b.setRowTimestamp(getTimestampOrLatest(request.Timestamp))
	}
	if request.DeleteType != nil {
		deleteType = *request.DeleteType
	}
	for _, column := range request.Columns {
		switch timestamp := getTimestampOrLatest(column.Timestamp); {
		case deleteType == thrift2.DeleteType_VERSION:
			b.addCell(column.Family, column.Qualifier, timestamp, hbase.TypeDeleteVersion, nil)
		case deleteType == thrift2.DeleteType_COLUMN:
			b.addCell(column.Family, column.Qualifier, timestamp, hbase.TypeDeleteColumn, nil)
		case deleteType == thrift2.DeleteType_FAMILY:
			b.addCell(column.Family, nil, timestamp, hbase.TypeDeleteFamily, nil)
		case deleteType != thrift2.DeleteType_FAMILY_VERSION:
			b.recordError(newException(hbase.IllegalArgument, "the delete type is %d, expected 0 to 3", deleteType))
		case column.Timestamp == nil:
			b.recordError(newException(hbase.IllegalArgument, "the delete type DELETE_FAMILY_VERSION requires a timestamp in each column"))
		default:
			b.addCell(column.Family, nil, timestamp, hbase.TypeDeleteFamilyVersion, nil)
		}
	}
	return b
}

func decodeRowMutationsV2(request *thrift2.RowMutations) ([]hbase.Mutation, error) {
	if err := hbase.ValidateRow(request.Row); err != nil {
		return nil, err
	}
	return buildMutations(request.Mutations, func(mutation *thrift2.Mutation) (b *mutationBuilder) {
		switch {
		case (mutation.Put == nil) == (mutation.Deletion == nil):
			return &mutationBuilder{err: newException(hbase.IllegalArgument, "a TMutation must have exactly one of put and deleteSingle")}
		case mutation.Put != nil:
			b = decodePutV2(mutation.Put)
		default:
			b = decodeDeleteV2(mutation.Deletion)
		}
		if !bytes.Equal(b.mutation.Row, request.Row) {
			b.recordError(newException(wrongRowException, "the row of a mutation is %s, expected %s", escape.FormatBinary(b.mutation.Row), escape.FormatBinary(request.Row)))
		}
		return b
	})
}

func validateCheckedRow(checkedRow, mutatedRow []byte) error {
	if !bytes.Equal(checkedRow, mutatedRow) {
		return &hbase.RequestError{Class: hbase.DoNotRetry, Message: "The row of the action <" + escape.FormatBinary(mutatedRow) +
			"> doesn't match the original one <" + escape.FormatBinary(checkedRow) + ">"}
	}
	return nil
}

func (h handlerV2) Put(ctx context.Context, table string, request *thrift2.Put) error {
	_, err := h.executeMutation(ctx, table, decodePutV2(request))
	return h.convertError(err)
}

func (h handlerV2) DeleteSingle(ctx context.Context, table string, request *thrift2.Delete) error {
	_, err := h.executeMutation(ctx, table, decodeDeleteV2(request))
	return h.convertError(err)
}

func (h handlerV2) decodeAndExecuteBatch[Request any](ctx context.Context, table string, requests []Request, decode func(Request) *mutationBuilder) error {
	mutations, err := buildMutations(requests, decode)
	if err == nil {
		err = h.executeBatch(ctx, table, mutations)
	}
	return h.convertError(err)
}

func (h handlerV2) PutMultiple(ctx context.Context, table string, requests []*thrift2.Put) error {
	return h.decodeAndExecuteBatch(ctx, table, requests, decodePutV2)
}

// DeleteMultiple always returns an empty list, as the gateway does.
func (h handlerV2) DeleteMultiple(ctx context.Context, table string, requests []*thrift2.Delete) ([]*thrift2.Delete, error) {
	return []*thrift2.Delete{}, h.decodeAndExecuteBatch(ctx, table, requests, decodeDeleteV2)
}

func (h handlerV2) MutateRow(ctx context.Context, table string, request *thrift2.RowMutations) error {
	mutations, err := decodeRowMutationsV2(request)
	if err == nil {
		_, err = h.executeAtomically(ctx, table, request.Row, mutations, nil)
	}
	return h.convertError(err)
}

func (h handlerV2) executeChecked(ctx context.Context, table string, row []byte, check hbase.Check, b *mutationBuilder) (bool, error) {
	b.recordError(validateCheckedRow(row, b.mutation.Row))
	b.mutation.Check = &check
	result, err := h.executeMutation(ctx, table, b)
	return result.Applied, h.convertError(err)
}

func (h handlerV2) CheckAndPut(ctx context.Context, table string, row, family, qualifier, expectedValue []byte, request *thrift2.Put) (bool, error) {
	return h.executeChecked(ctx, table, row, hbase.Check{Family: family, Qualifier: qualifier, Value: expectedValue}, decodePutV2(request))
}

func (h handlerV2) CheckAndDelete(ctx context.Context, table string, row, family, qualifier, expectedValue []byte, request *thrift2.Delete) (bool, error) {
	return h.executeChecked(ctx, table, row, hbase.Check{Family: family, Qualifier: qualifier, Value: expectedValue}, decodeDeleteV2(request))
}

func (h handlerV2) CheckAndMutate(ctx context.Context, table string, row, family, qualifier []byte, compareOperator thrift2.CompareOperator, expectedValue []byte, request *thrift2.RowMutations) (bool, error) {
	operator, isValid := protocol.DecodeCheckOperator(uint64(compareOperator))
	switch {
	case expectedValue == nil:
		return false, newException(nullPointerException, "checkAndMutate requires a value; an empty one matches an absent cell")
	case !isValid:
		return false, h.convertError(newUnsupportedError("the compare operator " + compareOperator.String() + " in checkAndMutate"))
	}
	mutations, err := decodeRowMutationsV2(request)
	if err != nil {
		return false, h.convertError(err)
	}
	check := &hbase.Check{Family: family, Qualifier: qualifier, Operator: operator, Value: expectedValue}
	return h.convertResult(h.executeAtomically(ctx, table, row, mutations, check))
}

// executeDelta executes an increment or an append.
func (h handlerV2) executeDelta(ctx context.Context, table string, b *mutationBuilder, returnsResults *bool) (*thrift2.Row, error) {
	if returnsResults != nil {
		b.mutation.OmitsResult = !*returnsResults
	}
	result, err := h.executeMutation(ctx, table, b)
	return encodeRowV2(result.Cells), h.convertError(err)
}

func (h handlerV2) Increment(ctx context.Context, table string, request *thrift2.Increment) (*thrift2.Row, error) {
	b := newMutationBuilderV2(hbase.Increment, request)
	for _, column := range request.Columns {
		b.addIncrement(column.Family, column.Qualifier, column.Amount)
	}
	return h.executeDelta(ctx, table, b, request.ReturnResults)
}

// Append ignores the timestamps of the cells, as the gateway does.
func (h handlerV2) Append(ctx context.Context, table string, request *thrift2.Append) (*thrift2.Row, error) {
	b := newMutationBuilderV2(hbase.Append, request)
	for _, cell := range request.Cells {
		b.addCell(cell.Family, cell.Qualifier, hbase.LatestTimestamp, hbase.TypePut, cell.Value)
	}
	return h.executeDelta(ctx, table, b, request.ReturnResults)
}
