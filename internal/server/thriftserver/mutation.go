package thriftserver

import (
	"cmp"
	"encoding/binary"
	"maps"
	"math"
	"slices"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
)

// maxClientCellSize is the default of hbase.client.keyvalue.maxsize.
const maxClientCellSize = 10 << 20

// A mutationBuilder validates its input as the mutation classes of HBase's client do. It records the
// first error, and then ignores further cells.
type mutationBuilder struct {
	mutation hbase.Mutation
	// markers has the cells of a delete by family, because a family marker replaces the family's earlier cells.
	markers map[string]hbase.Block
	size    int
	err     error
}

func newMutationBuilder(kind hbase.MutationKind, row []byte, attributes map[string][]byte) *mutationBuilder {
	b := &mutationBuilder{mutation: hbase.Mutation{Kind: kind, Row: row, Timestamp: hbase.LatestTimestamp}, err: hbase.ValidateRow(row)}
	for name, value := range attributes {
		b.recordError(protocol.ApplyMutationAttribute(&b.mutation, name, value))
	}
	return b
}

func (b *mutationBuilder) recordError(err error) { b.err = cmp.Or(b.err, err) }

// setRowTimestamp sets the maximum timestamp that a delete without cells affects.
func (b *mutationBuilder) setRowTimestamp(timestamp int64) {
	b.recordError(hbase.ValidateTimestamp(timestamp))
	b.mutation.Timestamp = timestamp
}

func (b *mutationBuilder) addCell(family, qualifier []byte, timestamp int64, cellType hbase.CellType, value []byte) {
	b.recordError(hbase.ValidateTimestamp(timestamp))
	if len(family) > math.MaxInt8 || len(family) == 0 && b.mutation.Kind == hbase.Put {
		b.recordError(newException(hbase.IllegalArgument, "the family name has %d bytes, expected 1 to %d", len(family), math.MaxInt8))
	}
	// Each cell repeats the row key, so the cells can be far larger than the request.
	b.size += len(b.mutation.Row) + len(family) + len(qualifier) + len(value)
	if b.size > maxRequestSize {
		b.recordError(newWriteSizeError())
	}
	switch {
	case b.err != nil:
	case b.mutation.Kind != hbase.Delete:
		b.mutation.Cells = b.mutation.Cells.AppendKeyValue(b.mutation.Row, family, qualifier, timestamp, cellType, value)
	default:
		if b.markers == nil {
			b.markers = map[string]hbase.Block{}
		}
		if cellType == hbase.TypeDeleteFamily {
			delete(b.markers, string(family))
		}
		b.markers[string(family)] = b.markers[string(family)].AppendKeyValue(b.mutation.Row, family, qualifier, timestamp, cellType, nil)
	}
}

func newWriteSizeError() error {
	return newException(hbase.DoNotRetry, "the cells exceed hbrun's limit of %d MiB for one Thrift call; send smaller batches", maxRequestSize>>20)
}

func (b *mutationBuilder) addIncrement(family, qualifier []byte, amount int64) {
	b.addCell(family, qualifier, hbase.LatestTimestamp, hbase.TypePut, binary.BigEndian.AppendUint64(nil, uint64(amount)))
}

func (b *mutationBuilder) buildMutation() (hbase.Mutation, error) {
	mutation := b.mutation
	if b.markers != nil {
		for _, family := range slices.Sorted(maps.Keys(b.markers)) {
			mutation.Cells = append(mutation.Cells, b.markers[family]...)
		}
	}
	return mutation, b.err
}

// buildMutations stops as soon as the cells are too large.
func buildMutations[Request any](requests []Request, decode func(Request) *mutationBuilder) ([]hbase.Mutation, error) {
	size := 0
	return mapSliceOrFail(requests, func(request Request) (hbase.Mutation, error) {
		b := decode(request)
		size += b.size
		if size > maxRequestSize {
			b.recordError(newWriteSizeError())
		}
		return b.buildMutation()
	})
}

func validateMutations(mutations []hbase.Mutation) (err error) {
	for _, mutation := range mutations {
		err = cmp.Or(err, validateMutation(mutation))
	}
	return err
}

// validateMutation implements the checks of HBase's Table before it sends a mutation.
func validateMutation(mutation hbase.Mutation) error {
	switch {
	case len(mutation.Cells) == 0 && mutation.Kind != hbase.Delete:
		return newException(hbase.IllegalArgument, "No columns to insert")
	case mutation.Kind != hbase.Put:
		return nil
	case len(mutation.Cells) > maxClientCellSize: // no cell is larger than its block
		for cell := range mutation.Cells.IterateCells() {
			if len(cell) > maxClientCellSize {
				return newException(hbase.IllegalArgument, "KeyValue size too large")
			}
		}
	}
	return nil
}
