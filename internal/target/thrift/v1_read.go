package thrift

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/filter"
	"github.com/hbrun/hbrun/internal/protocol/thrift1"
)

func (s serviceV1) getRows(ctx context.Context, table string, keys [][]byte, query hbase.Query) ([]hbase.Block, error) {
	rows := make([]hbase.Block, len(keys))
	if query.Filter != nil || query.SkipsBlockCache {
		// Only scans accept these options. The region server executes a get as a single-row scan anyway.
		for i, key := range keys {
			scan := hbase.Scan{Query: query, Start: key, Stop: key, IncludeStart: true, IncludeStop: true}
			err := s.scanTable(ctx, s, table, scan, func(row hbase.Block) error {
				rows[i] = row
				return nil
			})
			if err != nil {
				return nil, err
			}
		}
		return rows, nil
	}
	// The response preserves the order of keys, and omits rows that do not exist.
	response, err := s.newReadStub().GetRowsWithColumnsTs(ctx, table, keys, mapSlice(query.Columns, encodeColumnV1), query.TimeRange.To, nil)
	for i := 0; i < len(keys) && len(response) > 0 && err == nil; i++ {
		if bytes.Equal(response[0].Key, keys[i]) {
			rows[i], err = s.appendRow(ctx, table, query, nil, response[0])
			response = response[1:]
		}
	}
	return rows, err
}

type scannerV1 struct {
	service serviceV1
	stub    *thrift1.GatewayClient
	table   string
	query   hbase.Query
	id      int32
	batch   []*thrift1.Row
}

func (s serviceV1) openScanner(ctx context.Context, transport callFunc, table string, scan gatewayScan) (scanner, error) {
	request := &thrift1.Scan{
		StartRow: scan.start, StopRow: scan.stop, Reversed: scan.isReversed, Caching: scan.caching,
		MaxTimestamp: scan.TimeRange.To, Columns: mapSlice(scan.Columns, encodeColumnV1), CacheBlocks: encodeCacheBlocks(scan.Query),
	}
	if scan.Filter != nil {
		if err := s.validateFilter(scan.Query); err != nil {
			return nil, err
		}
		request.FilterText = []byte(scan.Filter.String())
	}
	stub := thrift1.NewGatewayClient(transport)
	id, err := stub.ScannerOpenWithScan(ctx, table, request, nil)
	return &scannerV1{service: s, stub: stub, table: table, query: scan.Query, id: id}, err
}

func (s *scannerV1) fetchRows(ctx context.Context, maxRows int) (_ int, err error) {
	s.batch, err = s.stub.ScannerGetList(ctx, s.id, int32(maxRows))
	return len(s.batch), err
}

func (s *scannerV1) getRowKey(index int) []byte { return s.batch[index].Key }

func (s *scannerV1) appendRow(ctx context.Context, rows hbase.Block, index int) (hbase.Block, error) {
	return s.service.appendRow(ctx, s.table, s.query, rows, s.batch[index])
}

func (s *scannerV1) closeScanner(ctx context.Context) error { return s.stub.ScannerClose(ctx, s.id) }

// validateFilter also rejects the query options that appendRow emulates, because the server would
// apply the filter without them.
func (s serviceV1) validateFilter(query hbase.Query) error {
	if name := filter.FindExtension(query.Filter); name != "" {
		return s.rejectFeature(name)
	}
	if query.Versions > 1 {
		return s.rejectFeature("filter together with versions")
	}
	if query.TimeRange.From > 0 {
		return s.rejectFeature("filter together with a time_range that does not start at 0")
	}
	return nil
}

type namedCell struct {
	family, qualifier string
	*thrift1.Cell
}

// sortCells returns a row's cells in HBase's column order.
func sortCells(row *thrift1.Row) []namedCell {
	cells := make([]namedCell, 0, len(row.Cells))
	for column, cell := range row.Cells {
		family, qualifier, _ := strings.Cut(column, ":")
		cells = append(cells, namedCell{family, qualifier, cell})
	}
	slices.SortFunc(cells, func(a, b namedCell) int {
		return cmp.Or(strings.Compare(a.family, b.family), strings.Compare(a.qualifier, b.qualifier))
	})
	return cells
}

// appendRow emulates query.Versions, with one call per column, and query.TimeRange.From.
func (s serviceV1) appendRow(ctx context.Context, table string, query hbase.Query, rows hbase.Block, row *thrift1.Row) (_ hbase.Block, err error) {
	for _, newest := range sortCells(row) {
		column := hbase.Column{Family: []byte(newest.family), Qualifier: []byte(newest.qualifier)}
		versions := []*thrift1.Cell{newest.Cell}
		if query.Versions > 1 {
			versions, err = s.newReadStub().GetVerTs(ctx, table, row.Key, []byte(newest.family+":"+newest.qualifier), query.TimeRange.To, int32(query.Versions), nil)
			if err != nil {
				return nil, err
			}
		}
		for _, version := range versions {
			if version.Timestamp >= query.TimeRange.From {
				rows = appendCellV1(rows, row.Key, column, version)
			}
		}
	}
	return rows, nil
}

func appendCellV1(rows hbase.Block, key []byte, column hbase.Column, cell *thrift1.Cell) hbase.Block {
	return rows.AppendKeyValue(key, column.Family, column.Qualifier, cell.Timestamp, hbase.TypePut, cell.Value)
}
