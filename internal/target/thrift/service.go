package thrift

import (
	"context"
	"encoding/binary"
	"time"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/target"
)

// A service converts operations to the calls of one Thrift version. A table argument is the result
// of hbase.TableName.String.
type service interface {
	hasTable(ctx context.Context, table string) (bool, error)
	isTableEnabled(ctx context.Context, table string) (bool, error)
	// getDescriptor returns a Description without regions.
	getDescriptor(ctx context.Context, table string) (hbase.Description, error)
	getRegions(ctx context.Context, table string) ([]hbase.Region, error)
	// createTable stores runID as the table's ownership tag, if the Thrift version can.
	createTable(ctx context.Context, table string, schema hbase.Schema, runID string) error
	// getCreationID returns the value for ownershipClaim.creationID of a table that was just created.
	getCreationID(ctx context.Context, table string) (int64, error)
	// matchesClaim reports whether the table on the server is the one that the claim's run created.
	matchesClaim(ctx context.Context, claim ownershipClaim) (bool, error)
	disableTable(ctx context.Context, table string) error
	deleteTable(ctx context.Context, table string) error
	// truncateTable truncates and enables a disabled table that was created with schema.
	truncateTable(ctx context.Context, table string, schema hbase.Schema) error

	mutateRow(ctx context.Context, table string, mutation hbase.Mutation) (hbase.MutationResult, error)
	// preparePuts returns the calls that write cells. They may be made in any order.
	preparePuts(table string, cells []hbase.Cell, options target.LoadOptions) []func(context.Context) error
	getRows(ctx context.Context, table string, keys [][]byte, query hbase.Query) ([]hbase.Block, error)
	// openScanner makes this call and all later calls on the scanner through transport.
	openScanner(ctx context.Context, transport callFunc, table string, scan gatewayScan) (scanner, error)
}

// A scanner is an open scanner on the gateway.
type scanner interface {
	// fetchRows replaces the current batch, and returns its row count.
	fetchRows(ctx context.Context, maxRows int) (int, error)
	// getRowKey and appendRow take an index into the current batch. appendRow may append no cells.
	getRowKey(index int) []byte
	appendRow(ctx context.Context, rows hbase.Block, index int) (hbase.Block, error)
	closeScanner(ctx context.Context) error
}

// encodeTTLAttribute returns the attributes of a mutation whose cells expire after ttl, or nil.
func encodeTTLAttribute(ttl time.Duration) map[string][]byte {
	if ttl <= 0 {
		return nil
	}
	return map[string][]byte{"_ttl": binary.BigEndian.AppendUint64(nil, uint64(ttl.Milliseconds()))}
}

// encodeCacheBlocks leaves the field unset for the default.
func encodeCacheBlocks(query hbase.Query) *bool {
	if query.SkipsBlockCache {
		return new(false)
	}
	return nil
}

func getIncrementAmount(cell hbase.Cell) int64 {
	return int64(binary.BigEndian.Uint64(cell.GetValue()))
}

func getCellColumn(cell hbase.Cell) hbase.Column {
	family, qualifier := cell.GetColumn()
	isFamilyMarker := cell.GetType() == hbase.TypeDeleteFamily || cell.GetType() == hbase.TypeDeleteFamilyVersion
	return hbase.Column{Family: family, Qualifier: qualifier, WholeFamily: isFamilyMarker}
}

// mapSlice returns nil for an empty slice, which leaves an optional Thrift field unset.
func mapSlice[From, To any](items []From, convert func(From) To) []To {
	if len(items) == 0 {
		return nil
	}
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// mapRows converts each run of adjacent cells that have the same row key.
func mapRows[To any](cells []hbase.Cell, convert func(row []hbase.Cell) To) (rows []To) {
	for start, end := 0, 1; start < len(cells); end++ {
		if end == len(cells) || string(cells[end].GetRow()) != string(cells[start].GetRow()) {
			rows = append(rows, convert(cells[start:end]))
			start = end
		}
	}
	return rows
}
