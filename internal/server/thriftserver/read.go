package thriftserver

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/filter"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/server/backend"
)

// maxResultSize limits the cells of one response, which is built in memory.
const maxResultSize = 256 << 20

func newResultSizeError() error {
	return newException(hbase.DoNotRetry, "the result exceeds hbrun's limit of %d MiB for one Thrift call; request fewer rows", maxResultSize>>20)
}

// newQuery returns a query of the newest version. As in HBase's client, the selector of an entire
// family replaces the earlier selectors of its columns, and vice versa.
func newQuery(selectors []hbase.Column, attributes map[string][]byte) (hbase.Query, error) {
	query := hbase.Query{Versions: 1, TimeRange: hbase.AllTime}
	isSelected, isComplete := map[string]bool{}, map[string]bool{}
	for _, selector := range slices.Backward(selectors) {
		family := string(selector.Family)
		if isReplaced := isComplete[family] || selector.WholeFamily && isSelected[family]; !isReplaced {
			query.Columns = append(query.Columns, selector)
		}
		isSelected[family], isComplete[family] = true, isComplete[family] || selector.WholeFamily
	}
	slices.Reverse(query.Columns)
	for name, value := range attributes {
		if err := protocol.ApplyQueryAttribute(&query, name, value); err != nil {
			return query, err
		}
	}
	return query, nil
}

func validateGetVersions(versions int32) error {
	if versions <= 0 {
		return newException(ioException, "versions must be positive")
	}
	return nil
}

// parseFilter returns nil for a nil text. The gateway does not catch a syntax error, and so reports no
// cause. Here the exception has one.
func parseFilter(text []byte) (filter.Filter, error) {
	if text == nil {
		return nil, nil
	}
	parsed, err := filter.ParseFilter(string(text))
	if err != nil {
		return nil, newException(hbase.IllegalArgument, "invalid filter string: %v", err)
	}
	return parsed, nil
}

// setScanRange implements setStartRow and setStopRow, with which equal keys select that row.
func setScanRange(scan *hbase.Scan, start, stop []byte) error {
	if length := max(len(start), len(stop)); length > hbase.MaxRowLength {
		return newException(hbase.IllegalArgument, "the start or stop row has %d bytes, expected at most %d", length, hbase.MaxRowLength)
	}
	scan.Start, scan.Stop, scan.IncludeStart, scan.IncludeStop = start, stop, true, len(start) > 0 && bytes.Equal(start, stop)
	return nil
}

// A get reads one row.
type get struct {
	row   []byte
	query *hbase.Query
}

// getRows returns one block per get. Like HBase's client, it sends several gets as a batch.
func (g *gateway) getRows(ctx context.Context, tableText string, gets []get) ([]hbase.Block, error) {
	name, err := parseTableName(tableText)
	for _, request := range gets {
		err = cmp.Or(err, hbase.ValidateRow(request.row), hbase.ValidateQuery(*request.query))
	}
	if err != nil || len(gets) == 0 {
		return nil, err
	}
	table, tableErr := g.openTable(name)
	keys := mapSlice(gets, func(request get) []byte { return request.row })
	rows, failureCount, resultSize := make([]hbase.Block, len(gets)), 0, 0
	for i, request := range gets {
		result, getErr := []hbase.Block(nil), tableErr
		if getErr == nil {
			result, _, getErr = table.Get(ctx, keys[i:i+1], *request.query, g.backend.Time)
		}
		if getErr != nil {
			err, failureCount = cmp.Or(err, g.convertTableError(name, getErr)), failureCount+1
			continue
		}
		rows[i], resultSize = result[0], resultSize+len(result[0])
		if resultSize > maxResultSize {
			return nil, newResultSizeError()
		}
	}
	if err != nil && len(gets) > 1 {
		err = g.newBatchError(failureCount, err)
	}
	if err != nil {
		return nil, err
	}
	if g.backend.Observer != nil {
		request := backend.Request{Operation: backend.Get, Table: name, Keys: keys, Scanned: int64(len(keys)), CallCount: 1}
		request.Scan.Query = *gets[0].query
		for _, row := range rows {
			if len(row) > 0 {
				recordRow(&request, row.GetRowKey())
			}
		}
		g.backend.Observer(request)
	}
	return rows, nil
}

// recordRow retains key.
func recordRow(request *backend.Request, key []byte) {
	if request.Returned == 0 {
		request.FirstKey = key
	}
	request.Returned++
	request.LastKey = key
}
