package thriftserver

import (
	"cmp"
	"context"
	"slices"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/thrift2"
)

const visibilityFeature = "visibility labels"

func decodeColumnV2(column *thrift2.Column) hbase.Column {
	return hbase.Column{Family: column.Family, Qualifier: column.Qualifier, WholeFamily: column.Qualifier == nil}
}

func decodeTimeRangeV2(timeRange *thrift2.TimeRange) hbase.TimeRange {
	if timeRange == nil {
		return hbase.AllTime
	}
	return hbase.TimeRange{From: timeRange.MinTimestamp, To: timeRange.MaxTimestamp}
}

// A queryMessage is a *thrift2.Get or a *thrift2.Scan.
type queryMessage interface {
	GetColumns() []*thrift2.Column
	GetAttributes() map[string][]byte
	GetTimeRange() *thrift2.TimeRange
	GetMaxVersions() int32
	GetFilterText() []byte
	GetFilter() []byte
	GetReplicaID() int32
	IsSetAuthorizations() bool
}

func decodeQueryV2(message queryMessage) (hbase.Query, error) {
	query, err := newQuery(mapSlice(message.GetColumns(), decodeColumnV2), message.GetAttributes())
	switch {
	case err != nil:
		return query, err
	case message.IsSetAuthorizations():
		return query, newUnsupportedError(visibilityFeature)
	case message.GetReplicaID() > 0:
		return query, newUnsupportedError("region replicas (targetReplicaId)")
	}
	query.Versions, query.TimeRange = int(message.GetMaxVersions()), decodeTimeRangeV2(message.GetTimeRange())
	query.Filter, err = parseFilter(message.GetFilterText())
	if err == nil && message.GetFilter() != nil {
		query.Filter, err = protocol.DecodeFilter(message.GetFilter())
	}
	return query, err
}

func decodeGetV2(request *thrift2.Get) (get, error) {
	query, err := decodeQueryV2(request)
	if timestamp := request.Timestamp; timestamp != nil {
		query.TimeRange = hbase.TimeRange{From: *timestamp, To: *timestamp + 1}
	}
	if request.IsSetStoreLimit() && request.GetStoreLimit() >= 0 {
		query.StoreLimit, query.HasStoreLimit = int(request.GetStoreLimit()), true
	}
	query.StoreOffset = max(int(request.GetStoreOffset()), 0)
	return get{request.Row, &query}, cmp.Or(hbase.ValidateRow(request.Row), hbase.ValidateQuery(query), validateGetVersions(request.MaxVersions), err)
}

func decodeScanV2(request *thrift2.Scan) (hbase.Scan, error) {
	query, err := decodeQueryV2(request)
	if request.MaxVersions < 1 {
		err = cmp.Or(err, newUnsupportedError("a scan whose maxVersions is less than 1"))
	}
	if request.IsSetLimit() && request.GetLimit() == 0 {
		err = cmp.Or[error](err, &hbase.UnsupportedError{
			Target: "hbrun serve", Feature: "a scan with limit 0, which HBase's gateway ends after the first response of a region", Hint: "omit limit",
		})
	}
	for family, message := range request.FamilyTimeRanges {
		timeRange := decodeTimeRangeV2(message)
		err = cmp.Or(err, hbase.ValidateQuery(hbase.Query{TimeRange: timeRange}))
		query.FamilyTimeRanges = append(query.FamilyTimeRanges, hbase.FamilyTimeRange{Family: []byte(family), TimeRange: timeRange})
	}
	scan := hbase.Scan{
		Query: query, Reversed: request.Reversed, Caching: max(int(request.Caching), 0),
		Batch: max(int(request.GetBatchSize()), 0), Limit: max(int(request.GetLimit()), 0),
	}
	err = cmp.Or(setScanRange(&scan, request.StartRow, request.StopRow), err)
	return scan, err
}

func encodeRowV2(cells hbase.Block) *thrift2.Row {
	row := &thrift2.Row{}
	for cell := range cells.IterateCells() {
		family, qualifier := cell.GetColumn()
		row.Key = cell.GetRow()
		row.Cells = append(row.Cells, &thrift2.Cell{
			Family: family, Qualifier: qualifier, Value: cell.GetValue(), Timestamp: cell.GetTimestamp(), CellType: int8(cell.GetType()),
		})
	}
	return row
}

func encodeResultV2(r result) *thrift2.Row {
	row := encodeRowV2(r.cells)
	row.IsPartial = r.isPartial
	return row
}

func (h handlerV2) executeGets(ctx context.Context, table string, requests []*thrift2.Get) ([]hbase.Block, error) {
	gets, err := mapSliceOrFail(requests, decodeGetV2)
	if err != nil {
		return nil, h.convertError(err)
	}
	return h.convertResult(h.getRows(ctx, table, gets))
}

func (h handlerV2) Get(ctx context.Context, table string, request *thrift2.Get) (*thrift2.Row, error) {
	rows, err := h.GetMultiple(ctx, table, []*thrift2.Get{request})
	if err != nil {
		return nil, err
	}
	return rows[0], nil
}

func (h handlerV2) GetMultiple(ctx context.Context, table string, requests []*thrift2.Get) ([]*thrift2.Row, error) {
	rows, err := h.executeGets(ctx, table, requests)
	if err == nil && slices.ContainsFunc(requests, (*thrift2.Get).GetExistenceOnly) {
		return nil, newException(nullPointerException, "HBase's gateway cannot convert the result of a get with existence_only; call exists or existsAll")
	}
	return mapSlice(rows, encodeRowV2), err
}

func (h handlerV2) Exists(ctx context.Context, table string, request *thrift2.Get) (bool, error) {
	exists, err := h.ExistsAll(ctx, table, []*thrift2.Get{request})
	return err == nil && exists[0], err
}

func (h handlerV2) ExistsAll(ctx context.Context, table string, requests []*thrift2.Get) ([]bool, error) {
	rows, err := h.executeGets(ctx, table, requests)
	return mapSlice(rows, func(row hbase.Block) bool { return len(row) > 0 }), err
}

func (h handlerV2) decodeScanner(table string, request *thrift2.Scan) (*scanner, error) {
	scan, err := decodeScanV2(request)
	if err != nil {
		return nil, h.convertError(err)
	}
	return h.convertResult(h.newScanner(table, scan))
}

func (h handlerV2) OpenScanner(_ context.Context, table string, request *thrift2.Scan) (int32, error) {
	s, err := h.decodeScanner(table, request)
	if err != nil {
		return 0, err
	}
	return h.convertResult(h.scanners.addScanner(s))
}

func (h handlerV2) GetScannerRows(ctx context.Context, id, maxRows int32) ([]*thrift2.Row, error) {
	s := h.scanners.findScanner(id)
	if s == nil {
		return nil, &thrift2.IllegalArgumentError{Message: "Invalid scanner Id"}
	}
	results, err := s.readResults(ctx, maxRows)
	return mapSlice(results, encodeResultV2), h.convertError(err)
}

// CloseScanner ignores an unknown ID, because the scanner may have expired.
func (h handlerV2) CloseScanner(_ context.Context, id int32) error {
	h.scanners.removeScanner(id)
	return nil
}

func (h handlerV2) GetScannerResults(ctx context.Context, table string, request *thrift2.Scan, maxRows int32) ([]*thrift2.Row, error) {
	s, err := h.decodeScanner(table, request)
	if err != nil {
		return nil, err
	}
	defer s.closeScanner()
	results, err := s.readResults(ctx, maxRows)
	return mapSlice(results, encodeResultV2), h.convertError(err)
}
