package rpcserver

import (
	"bytes"
	"context"
	"slices"

	"github.com/hbrun/hbrun/internal/engine"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
)

// A systemScanner reads hbase:meta or hbase:namespace. The engine cannot store hbase:meta, whose keys
// do not sort as bytes. The scanner therefore selects and orders the rows itself, and applies the
// columns and the filter by copying rows to a temporary engine table.
type systemScanner struct {
	tableName   hbase.TableName
	scan        hbase.Scan
	server      protocol.ServerName
	requestTime engine.RequestTime
	unreadRows  []systemRow
	results     []hbase.Block // not yet returned
	rowCount    int
}

func (c *call) openSystemScanner(tableName hbase.TableName, scan hbase.Scan) *systemScanner {
	return &systemScanner{
		tableName: tableName, scan: scan, server: c.backend.GetServerName(c.localAddress), requestTime: c.backend.Time,
		unreadRows: c.selectSystemRows(tableName, &scan),
	}
}

// Close implements pageReader.
func (*systemScanner) Close() {}

// ReadResults implements pageReader. Only Scan.Batch splits a row.
func (s *systemScanner) ReadResults(ctx context.Context, buffer hbase.Block, limits engine.PageLimits) (hbase.ScanPage, error) {
	page := hbase.ScanPage{Cells: buffer}
	for resultCount := 0; !page.ScanEnded && (limits.MaxResults == 0 || resultCount < limits.MaxResults); resultCount++ {
		for len(s.results) == 0 && len(s.unreadRows) > 0 {
			// A filter has state, so it must receive all rows in one scan.
			count := len(s.unreadRows)
			if s.scan.Filter == nil && limits.MaxResults > 0 {
				count = min(count, limits.MaxResults)
			}
			if err := s.evaluateRows(ctx, s.unreadRows[:count]); err != nil {
				return hbase.ScanPage{}, err
			}
			s.unreadRows, page.Scanned = s.unreadRows[count:], page.Scanned+int64(count)
		}
		if len(s.results) == 0 || limits.MaxResultSize > 0 && len(page.Cells) >= limits.MaxResultSize {
			break
		}
		s.appendResult(&page)
	}
	page.RegionEnded = len(s.results) == 0 && len(s.unreadRows) == 0
	return page, nil
}

// appendResult moves the first row of s.results to page, or its next Scan.Batch cells.
func (s *systemScanner) appendResult(page *hbase.ScanPage) {
	row := s.results[0]
	rest := row
	for cellCount := 0; len(rest) > 0 && (s.scan.Batch == 0 || cellCount < s.scan.Batch); cellCount++ {
		_, rest = rest.SplitFirstCell()
	}
	if page.Partial {
		page.Splits = append(page.Splits, len(page.Cells))
	}
	page.Cells, page.Partial, s.results[0] = append(page.Cells, row[:len(row)-len(rest)]...), len(rest) > 0, rest
	if !page.Partial {
		s.results, s.rowCount = s.results[1:], s.rowCount+1
		page.ScanEnded = s.rowCount == s.scan.Limit
	}
}

// evaluateRows sets s.results to the cells that the query selects from rows.
func (s *systemScanner) evaluateRows(ctx context.Context, rows []systemRow) error {
	table, keys, err := s.loadRows(ctx, rows)
	if err != nil {
		return err
	}
	results, _, err := table.Get(ctx, keys, s.scan.Query, s.requestTime)
	s.results = slices.DeleteFunc(results, func(cells hbase.Block) bool { return len(cells) == 0 })
	if err != nil || s.scan.Filter == nil || len(keys) == 1 && s.scan.Batch == 0 {
		return err
	}
	fullScan := hbase.Scan{Query: s.scan.Query, IncludeStart: true, Reversed: s.scan.Reversed, Batch: s.scan.Batch}
	scanner, err := table.OpenScanner(table.ListRegions()[0].ID, fullScan, s.requestTime)
	if err != nil {
		return err
	}
	defer scanner.Close()
	page, err := scanner.ReadResults(ctx, nil, engine.PageLimits{})
	scannedRows := slices.Collect(page.Cells.IterateRows())
	compareKeys := func(a, b []byte) int {
		if s.scan.Reversed {
			return bytes.Compare(b, a)
		}
		return bytes.Compare(a, b)
	}
	// If the engine scanned in another order, the gets are correct only for a filter that evaluates each row independently.
	if err != nil || slices.IsSortedFunc(keys, compareKeys) {
		s.results = scannedRows
	} else if len(scannedRows) != len(s.results) {
		return newUnsupportedError("a filter that depends on the row order, such as PageFilter, on rows of hbase:meta whose keys do not sort as bytes")
	}
	return err
}

// loadRows returns a temporary table that contains rows, and their keys.
func (s *systemScanner) loadRows(ctx context.Context, rows []systemRow) (_ *engine.Table, keys [][]byte, _ error) {
	schema := hbase.Schema{Families: []hbase.Family{hbase.NewFamily("info")}}
	if s.tableName == protocol.MetaTable {
		schema.Families = append(schema.Families, hbase.NewFamily("rep_barrier"), hbase.NewFamily("table"))
	}
	table, err := engine.NewEngine(engine.Options{}).CreateTable(hbase.TableName{Namespace: hbase.DefaultNamespace, Qualifier: s.tableName.Qualifier}, schema)
	for i := 0; err == nil && i < len(rows); i++ {
		cells := rows[i].encodeCells(s.server)
		keys = append(keys, cells.GetRowKey())
		_, err = table.Mutate(ctx, hbase.Mutation{Row: keys[i], Cells: cells, Timestamp: hbase.LatestTimestamp}, s.requestTime)
	}
	return table, keys, err
}
