package thriftserver

import (
	"bytes"
	"context"
	"sync"
	"time"

	"github.com/hbrun/hbrun/internal/engine"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/server/backend"
)

// maxPageSize limits how long a read blocks writers, and the copying as its buffer grows.
const maxPageSize = 2 << 20

// A scanner reads all regions of a scan. As in HBase's client, the table is opened by the first read.
type scanner struct {
	gateway      *gateway
	sortsColumns bool
	expiry       *time.Timer // guarded by the registry's mutex

	mutex   sync.Mutex
	reader  *engine.TableScanner // nil before the first read and after the last
	isEnded bool
	err     error
	// request describes the scan, and counts what has not been reported to the observer yet.
	request backend.Request
	// isInRow is true if the last result was partial.
	isInRow bool
}

// A result is a row, or a part of it if the scan has a batch size.
type result struct {
	cells     hbase.Block
	isPartial bool
}

func (g *gateway) newScanner(tableText string, scan hbase.Scan) (*scanner, error) {
	name, err := parseTableName(tableText)
	if err == nil {
		err = hbase.ValidateQuery(scan.Query)
	}
	return &scanner{gateway: g, request: backend.Request{Operation: backend.Scan, Table: name, Scan: scan}}, err
}

// readResults returns fewer than maxResults results only at the end of the scan.
func (s *scanner) readResults(ctx context.Context, maxResults int32) ([]result, error) {
	if maxResults < 0 {
		return nil, newException(hbase.IllegalArgument, "the number of rows is %d, expected at least 0", maxResults)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.isEnded {
		return nil, s.err
	}
	s.request.CallCount++
	var results []result
	results, s.err = s.readPages(ctx, int(maxResults))
	if s.err != nil || s.isEnded {
		s.endScan()
	}
	return results, s.err
}

func (s *scanner) readPages(ctx context.Context, maxResults int) (results []result, _ error) {
	for resultSize := 0; len(results) < maxResults && !s.isEnded; {
		if s.reader == nil {
			table, err := s.gateway.openTable(s.request.Table)
			if err != nil {
				return nil, err
			}
			s.reader = table.OpenTableScanner(s.request.Scan, s.gateway.backend.Time)
		}
		page, err := s.reader.ReadPage(ctx, nil, maxResults-len(results), maxPageSize)
		s.request.Scanned += page.Scanned
		if err != nil {
			return nil, s.gateway.convertTableError(s.request.Table, err)
		}
		resultSize += len(page.Cells)
		if resultSize > maxResultSize {
			return nil, newResultSizeError()
		}
		for cells, isPartial := range page.IterateResults() {
			results = append(results, result{cells, isPartial})
			if key := cells.GetRowKey(); !s.isInRow || !bytes.Equal(key, s.request.LastKey) {
				recordRow(&s.request, key)
			}
			s.isInRow = isPartial
		}
		// The keys must not retain the page.
		s.request.FirstKey, s.request.LastKey = bytes.Clone(s.request.FirstKey), bytes.Clone(s.request.LastKey)
		s.isEnded = page.ScanEnded
	}
	return results, nil
}

// reportRequest requires s.mutex. It does nothing unless the table was opened and the client has made
// a call since the last report.
func (s *scanner) reportRequest() {
	if observer := s.gateway.backend.Observer; observer != nil && s.reader != nil && s.request.CallCount > 0 {
		observer(s.request)
		s.request = backend.Request{Operation: backend.Scan, Table: s.request.Table, Scan: s.request.Scan}
	}
}

// endScan requires s.mutex.
func (s *scanner) endScan() {
	s.reportRequest()
	if s.reader != nil {
		s.reader.Close()
	}
	s.reader, s.isEnded = nil, true
}

func (s *scanner) flushScanner() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.reportRequest()
}

func (s *scanner) closeScanner() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if !s.isEnded {
		s.endScan()
		// A concurrent read must not mistake this for the end of the rows.
		s.err = newException(ioException, "the scanner was closed or has expired")
	}
}
