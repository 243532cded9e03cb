//nolint:staticcheck // ST1003: the generated interface determines the method names that end in Ts
package thriftserver

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/filter"
	"github.com/hbrun/hbrun/internal/protocol/thrift1"
)

// parseColumnV1 does not validate the family. "family:" is the column with the empty qualifier.
func parseColumnV1(name []byte) hbase.Column {
	family, qualifier, hasQualifier := bytes.Cut(name, []byte(":"))
	return hbase.Column{Family: family, Qualifier: qualifier, WholeFamily: !hasQualifier}
}

// newQueryV1 selects the versions below maxTimestamp.
func newQueryV1(columns [][]byte, maxTimestamp int64, attributes map[string][]byte) (hbase.Query, error) {
	query, err := newQuery(mapSlice(columns, parseColumnV1), attributes)
	query.TimeRange.To = maxTimestamp
	return query, err
}

func encodeCellV1(cell hbase.Cell) *thrift1.Cell {
	return &thrift1.Cell{Value: cell.GetValue(), Timestamp: cell.GetTimestamp()}
}

func encodeCellsV1(cells hbase.Block) []*thrift1.Cell {
	return mapSlice(slices.Collect(cells.IterateCells()), encodeCellV1)
}

func encodeRowV1(cells hbase.Block, sortsColumns bool) *thrift1.Row {
	row := &thrift1.Row{Key: cells.GetRowKey()}
	if !sortsColumns {
		row.Cells = map[string]*thrift1.Cell{}
	}
	for cell := range cells.IterateCells() {
		if sortsColumns {
			row.SortedCells = append(row.SortedCells, &thrift1.NamedCell{Column: []byte(cell.GetColumnName()), Cell: encodeCellV1(cell)})
		} else {
			row.Cells[cell.GetColumnName()] = encodeCellV1(cell)
		}
	}
	return row
}

func (h handlerV1) Get(ctx context.Context, table string, row, column []byte, attributes map[string][]byte) ([]*thrift1.Cell, error) {
	return h.GetVerTs(ctx, table, row, column, hbase.LatestTimestamp, 1, attributes)
}

func (h handlerV1) GetVer(ctx context.Context, table string, row, column []byte, maxVersions int32, attributes map[string][]byte) ([]*thrift1.Cell, error) {
	return h.GetVerTs(ctx, table, row, column, hbase.LatestTimestamp, maxVersions, attributes)
}

func (h handlerV1) GetVerTs(ctx context.Context, table string, row, column []byte, maxTimestamp int64, maxVersions int32, attributes map[string][]byte) ([]*thrift1.Cell, error) {
	query, err := newQueryV1([][]byte{column}, maxTimestamp, attributes)
	if err := cmp.Or(err, hbase.ValidateRow(row), hbase.ValidateQuery(query), validateGetVersions(maxVersions)); err != nil {
		return nil, h.convertError(err)
	}
	query.Versions = int(maxVersions)
	rows, err := h.getRows(ctx, table, []get{{row, &query}})
	if err != nil {
		return nil, h.convertError(err)
	}
	return encodeCellsV1(rows[0]), nil
}

func (h handlerV1) GetRow(ctx context.Context, table string, row []byte, attributes map[string][]byte) ([]*thrift1.Row, error) {
	return h.GetRowWithColumnsTs(ctx, table, row, nil, hbase.LatestTimestamp, attributes)
}

func (h handlerV1) GetRowTs(ctx context.Context, table string, row []byte, maxTimestamp int64, attributes map[string][]byte) ([]*thrift1.Row, error) {
	return h.GetRowWithColumnsTs(ctx, table, row, nil, maxTimestamp, attributes)
}

func (h handlerV1) GetRowWithColumns(ctx context.Context, table string, row []byte, columns [][]byte, attributes map[string][]byte) ([]*thrift1.Row, error) {
	return h.GetRowWithColumnsTs(ctx, table, row, columns, hbase.LatestTimestamp, attributes)
}

func (h handlerV1) GetRowWithColumnsTs(ctx context.Context, table string, row []byte, columns [][]byte, maxTimestamp int64, attributes map[string][]byte) ([]*thrift1.Row, error) {
	return h.GetRowsWithColumnsTs(ctx, table, [][]byte{row}, columns, maxTimestamp, attributes)
}

func (h handlerV1) GetRows(ctx context.Context, table string, rows [][]byte, attributes map[string][]byte) ([]*thrift1.Row, error) {
	return h.GetRowsWithColumnsTs(ctx, table, rows, nil, hbase.LatestTimestamp, attributes)
}

func (h handlerV1) GetRowsTs(ctx context.Context, table string, rows [][]byte, maxTimestamp int64, attributes map[string][]byte) ([]*thrift1.Row, error) {
	return h.GetRowsWithColumnsTs(ctx, table, rows, nil, maxTimestamp, attributes)
}

func (h handlerV1) GetRowsWithColumns(ctx context.Context, table string, rows, columns [][]byte, attributes map[string][]byte) ([]*thrift1.Row, error) {
	return h.GetRowsWithColumnsTs(ctx, table, rows, columns, hbase.LatestTimestamp, attributes)
}

// GetRowsWithColumnsTs omits the rows that have no matching cell.
func (h handlerV1) GetRowsWithColumnsTs(ctx context.Context, table string, keys, columns [][]byte, maxTimestamp int64, attributes map[string][]byte) ([]*thrift1.Row, error) {
	query, err := newQueryV1(columns, maxTimestamp, attributes)
	if err != nil {
		return nil, h.convertError(err)
	}
	blocks, err := h.getRows(ctx, table, mapSlice(keys, func(key []byte) get { return get{key, &query} }))
	blocks = slices.DeleteFunc(blocks, func(cells hbase.Block) bool { return len(cells) == 0 })
	return mapSlice(blocks, func(cells hbase.Block) *thrift1.Row { return encodeRowV1(cells, false) }), h.convertError(err)
}

func (h handlerV1) ScannerOpen(ctx context.Context, table string, start []byte, columns [][]byte, attributes map[string][]byte) (int32, error) {
	return h.ScannerOpenWithStopTs(ctx, table, start, nil, columns, hbase.LatestTimestamp, attributes)
}

func (h handlerV1) ScannerOpenTs(ctx context.Context, table string, start []byte, columns [][]byte, maxTimestamp int64, attributes map[string][]byte) (int32, error) {
	return h.ScannerOpenWithStopTs(ctx, table, start, nil, columns, maxTimestamp, attributes)
}

func (h handlerV1) ScannerOpenWithStop(ctx context.Context, table string, start, stop []byte, columns [][]byte, attributes map[string][]byte) (int32, error) {
	return h.ScannerOpenWithStopTs(ctx, table, start, stop, columns, hbase.LatestTimestamp, attributes)
}

func (h handlerV1) ScannerOpenWithStopTs(ctx context.Context, table string, start, stop []byte, columns [][]byte, maxTimestamp int64, attributes map[string][]byte) (int32, error) {
	return h.ScannerOpenWithScan(ctx, table, &thrift1.Scan{StartRow: start, StopRow: stop, Columns: columns, MaxTimestamp: maxTimestamp}, attributes)
}

func (h handlerV1) ScannerOpenWithPrefix(_ context.Context, table string, prefix []byte, columns [][]byte, attributes map[string][]byte) (int32, error) {
	request := &thrift1.Scan{StartRow: prefix, Columns: columns, MaxTimestamp: hbase.LatestTimestamp}
	return h.convertResult(h.openScanner(table, request, &filter.While{Filter: &filter.Prefix{Prefix: prefix}}, attributes))
}

func (h handlerV1) ScannerOpenWithScan(_ context.Context, table string, request *thrift1.Scan, attributes map[string][]byte) (int32, error) {
	scanFilter, err := parseFilter(request.FilterText)
	if err != nil {
		return 0, h.convertError(err)
	}
	return h.convertResult(h.openScanner(table, request, scanFilter, attributes))
}

func (h handlerV1) openScanner(table string, request *thrift1.Scan, scanFilter filter.Filter, attributes map[string][]byte) (int32, error) {
	query, err := newQueryV1(request.Columns, request.MaxTimestamp, attributes)
	query.Filter = scanFilter
	scan := hbase.Scan{Query: query, Reversed: request.Reversed, Caching: max(int(request.Caching), 0), Batch: max(int(request.GetBatchSize()), 0)}
	if err := cmp.Or(err, setScanRange(&scan, request.StartRow, request.StopRow)); err != nil {
		return 0, err
	}
	s, err := h.newScanner(table, scan)
	if err != nil {
		return 0, err
	}
	s.sortsColumns = request.GetSortColumns()
	return h.scanners.addScanner(s)
}

const invalidScannerMessageV1 = "scanner ID is invalid"

func (h handlerV1) ScannerGet(ctx context.Context, id int32) ([]*thrift1.Row, error) {
	return h.ScannerGetList(ctx, id, 1)
}

func (h handlerV1) ScannerGetList(ctx context.Context, id, maxRows int32) ([]*thrift1.Row, error) {
	s := h.scanners.findScanner(id)
	if s == nil {
		return nil, &thrift1.IllegalArgumentError{Message: invalidScannerMessageV1}
	}
	results, err := s.readResults(ctx, maxRows)
	return mapSlice(results, func(r result) *thrift1.Row { return encodeRowV1(r.cells, s.sortsColumns) }), h.convertError(err)
}

func (h handlerV1) ScannerClose(_ context.Context, id int32) error {
	if !h.scanners.removeScanner(id) {
		return &thrift1.IllegalArgumentError{Message: invalidScannerMessageV1}
	}
	return nil
}
