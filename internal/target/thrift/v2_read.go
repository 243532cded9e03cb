package thrift

import (
	"cmp"
	"context"
	"fmt"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/thrift2"
)

func encodeColumnV2(column hbase.Column) *thrift2.Column {
	if column.WholeFamily {
		return &thrift2.Column{Family: column.Family}
	}
	// A nil qualifier would leave the field unset and select the entire family.
	return &thrift2.Column{Family: column.Family, Qualifier: append([]byte{}, column.Qualifier...)}
}

// encodeQueryV2 returns a Get without a row key. The filter is in the RPC protocol's encoding, which
// supports every filter, unlike the filter language.
func encodeQueryV2(query hbase.Query) thrift2.Get {
	get := thrift2.Get{
		Columns: mapSlice(query.Columns, encodeColumnV2), MaxVersions: int32(query.Versions), CacheBlocks: encodeCacheBlocks(query),
		TimeRange: &thrift2.TimeRange{MinTimestamp: query.TimeRange.From, MaxTimestamp: query.TimeRange.To},
	}
	if query.Filter != nil {
		get.Filter = protocol.EncodeFilter(query.Filter)
	}
	if query.Raw {
		get.Attributes = map[string][]byte{protocol.RawAttribute: {0xFF}}
	}
	return get
}

func appendRowV2(rows hbase.Block, row *thrift2.Row) hbase.Block {
	for _, cell := range row.Cells {
		rows = rows.AppendKeyValue(row.Key, cell.Family, cell.Qualifier, cell.Timestamp, cmp.Or(hbase.CellType(cell.CellType), hbase.TypePut), cell.Value)
	}
	return rows
}

func (s serviceV2) getRows(ctx context.Context, table string, keys [][]byte, query hbase.Query) ([]hbase.Block, error) {
	template := encodeQueryV2(query)
	rows, err := s.newReadStub().GetMultiple(ctx, table, mapSlice(keys, func(key []byte) *thrift2.Get {
		get := template
		get.Row = key
		return &get
	}))
	if err == nil && len(rows) != len(keys) {
		err = fmt.Errorf("the Thrift gateway returned %d results for %d gets", len(rows), len(keys))
	}
	return mapSlice(rows, func(row *thrift2.Row) hbase.Block { return appendRowV2(nil, row) }), err
}

type scannerV2 struct {
	stub  *thrift2.GatewayClient
	id    int32
	batch []*thrift2.Row
}

func (serviceV2) openScanner(ctx context.Context, transport callFunc, table string, scan gatewayScan) (scanner, error) {
	stub, query := thrift2.NewGatewayClient(transport), encodeQueryV2(scan.Query)
	id, err := stub.OpenScanner(ctx, table, &thrift2.Scan{
		StartRow: scan.start, StopRow: scan.stop, Reversed: scan.isReversed, Caching: scan.caching,
		Columns: query.Columns, MaxVersions: query.MaxVersions, TimeRange: query.TimeRange, Filter: query.Filter,
		Attributes: query.Attributes, CacheBlocks: query.CacheBlocks,
	})
	return &scannerV2{stub: stub, id: id}, err
}

func (s *scannerV2) fetchRows(ctx context.Context, maxRows int) (_ int, err error) {
	s.batch, err = s.stub.GetScannerRows(ctx, s.id, int32(maxRows))
	return len(s.batch), err
}

func (s *scannerV2) getRowKey(index int) []byte { return s.batch[index].Key }

func (s *scannerV2) appendRow(_ context.Context, rows hbase.Block, index int) (hbase.Block, error) {
	return appendRowV2(rows, s.batch[index]), nil
}

func (s *scannerV2) closeScanner(ctx context.Context) error { return s.stub.CloseScanner(ctx, s.id) }
