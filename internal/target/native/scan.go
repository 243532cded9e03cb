package native

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/rpc"
	"github.com/hbrun/hbrun/internal/target/native/cluster"
)

const (
	prefetchPageCount = 2
	// maxScannerResets distinguishes an unreadable store file from a region that closed during a scan.
	maxScannerResets = 5
	// scannerCloseTimeout is short, because a server eventually expires an abandoned scanner.
	scannerCloseTimeout = 200 * time.Millisecond
)

func (t *table) Scan(ctx context.Context, scan hbase.Scan, emit func(hbase.Block) error) (hbase.ReadStats, error) {
	if err := cmp.Or(hbase.ValidateQuery(scan.Query), t.session.target.checkScanTerminates(&scan), t.session.target.checkFilterExists(scan.Filter)); err != nil {
		return hbase.ReadStats{}, err
	}
	s := &scanner{table: t, remaining: scan}
	s.remaining.NormalizeStart()
	defer s.closeRegionScanner(ctx)
	rows, err := s.readRows(ctx)
	switch {
	case err != nil:
	case !s.isDone:
		err = s.emitWithPrefetch(ctx, rows, emit)
	case len(rows) > 0:
		err = emit(rows)
	}
	return hbase.ReadStats{Scanned: s.scannedRows}, err
}

// A scanner reads regions in sequence. It repeats a request that an overloaded server has rejected.
// After any other retryable error it opens a new region scanner after the last complete row.
type scanner struct {
	table     *table
	remaining hbase.Scan
	isDone    bool

	region      *cluster.Region // nil unless a region scanner is open
	scannerID   uint64
	sequence    uint64
	partialRow  hbase.Block // the received cells of an incomplete row
	scannedRows int64
	restarts    scanRestarts
}

// scanRestarts are the region scanners that were lost since the scan's position last advanced.
type scanRestarts struct {
	count, resetCount int
	firstTime         time.Time
}

// emitWithPrefetch emits firstRows and all remaining rows, and fetches pages concurrently with emit.
func (s *scanner) emitWithPrefetch(ctx context.Context, firstRows hbase.Block, emit func(hbase.Block) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	pages := make(chan hbase.Block, prefetchPageCount)
	pages <- firstRows
	var fetchErr error
	go func() {
		defer close(pages)
		for !s.isDone && fetchErr == nil {
			var rows hbase.Block
			rows, fetchErr = s.readRows(ctx)
			if len(rows) > 0 {
				pages <- rows
			}
		}
	}()
	defer func() {
		cancel()
		for range pages {
			continue // drain until the goroutine exits
		}
	}()
	for rows := range pages {
		if err := emit(rows); err != nil {
			return err
		}
	}
	return fetchErr
}

// readRows returns at least one complete row, unless the scan has ended.
func (s *scanner) readRows(ctx context.Context) (rows hbase.Block, err error) {
	for len(rows) == 0 && !s.isDone && err == nil {
		err = s.table.cluster.RunWithRetries(ctx, func() error {
			page, err := s.fetchPage(ctx)
			if err != nil {
				return s.handleFetchError(ctx, err)
			}
			rows = s.processPage(page)
			return nil
		})
	}
	return rows, err
}

func (s *scanner) fetchPage(ctx context.Context) (protocol.ScanResponse, error) {
	if s.region != nil {
		request := protocol.NewNextPageRequest(s.scannerID, s.sequence+1, s.remaining.Limit)
		request.MaxRows = cmp.Or(s.remaining.Caching, request.MaxRows)
		page, err := s.sendRequest(ctx, s.region, request)
		if err == nil {
			s.sequence++
		}
		return page, err
	}
	isBefore := s.remaining.Reversed && (!s.remaining.IncludeStart || len(s.remaining.Start) == 0)
	region, err := s.table.locator.LocateRegion(ctx, cluster.Position{Row: s.remaining.Start, IsBefore: isBefore})
	if err != nil {
		return protocol.ScanResponse{}, err
	}
	page, err := s.sendRequest(ctx, region, protocol.NewOpenScannerRequest(region.Specifier, s.remaining))
	if err == nil {
		s.region, s.scannerID, s.sequence = region, page.ScannerID, 0
	}
	return page, err
}

func (s *scanner) sendRequest(ctx context.Context, region *cluster.Region, request protocol.ScanRequest) (protocol.ScanResponse, error) {
	payload, err := s.table.cluster.CallRegionServer(ctx, region.Server, rpc.Request{Method: protocol.ScanMethod, Payload: protocol.EncodeScanRequest(request)})
	if err != nil {
		s.table.locator.ReportError(region, err)
		return protocol.ScanResponse{}, err
	}
	return protocol.DecodeScanResponse(payload)
}

// handleFetchError closes the region scanner if err is retryable and may have invalidated it.
func (s *scanner) handleFetchError(ctx context.Context, err error) error {
	if !cluster.IsRetryable(err) || cluster.IsOverloaded(err) {
		return err
	}
	if s.region != nil {
		s.closeRegionScanner(ctx)
		s.region, s.partialRow = nil, nil
		if s.restarts.count == 0 {
			s.restarts.firstTime = time.Now()
		}
		s.restarts.count++
	}
	if cluster.IsException(err, "ScannerResetException") {
		s.restarts.resetCount++
	}
	// A new scanner can return pages without a complete row, and each of them restarts the limit of RunWithRetries.
	switch busyTimeout := s.table.cluster.GetBusyTimeout(); {
	case s.restarts.resetCount > maxScannerResets:
		return cluster.MakePermanent(err)
	case s.restarts.count > maxScannerResets && time.Since(s.restarts.firstTime) > busyTimeout:
		return fmt.Errorf("the scan lost its scanner %d times and completed no row within %v: %w", s.restarts.count, busyTimeout, err)
	}
	return err
}

// processPage advances the scan past page, and returns the rows that are now complete.
func (s *scanner) processPage(page protocol.ScanResponse) hbase.Block {
	s.scannedRows += page.Scanned
	rows, lastKey := s.assembleCompleteRows(page)
	if len(rows) > 0 {
		s.restarts = scanRestarts{}
		s.remaining.Start, s.remaining.IncludeStart = bytes.Clone(lastKey), false
		rows = s.applyLimit(rows)
	}
	if page.ScanEnded || page.RegionEnded {
		s.isDone = s.isDone || page.ScanEnded || !s.remaining.AdvancePastRegion(s.region.Region)
		s.region, s.restarts = nil, scanRestarts{}
	}
	return rows
}

// assembleCompleteRows prepends s.partialRow to page, and moves a trailing incomplete row to s.partialRow.
func (s *scanner) assembleCompleteRows(page protocol.ScanResponse) (rows hbase.Block, lastKey []byte) {
	rows, lastResult := page.Cells, page.LastResult
	if len(s.partialRow) > 0 {
		rows = append(s.partialRow, rows...)
		if len(lastResult) == 0 || bytes.Equal(lastResult.GetRowKey(), rows.GetRowKey()) {
			lastResult = rows
		}
		if len(page.Cells) == 0 {
			page.Partial = true
		}
	}
	s.partialRow = nil
	if len(rows) == 0 {
		return nil, nil
	}
	if !page.Partial || page.RegionEnded || page.ScanEnded {
		return rows, lastResult.GetRowKey()
	}
	// The incomplete row may span several results, so its start is found by row key.
	rest := rows
	for len(lastResult) < len(rows) && !bytes.Equal(rest.GetRowKey(), lastResult.GetRowKey()) {
		lastKey = rest.GetRowKey()
		_, rest = rest.SplitFirstCell()
	}
	completeSize := len(rows) - len(rest)
	s.partialRow = rest
	return rows[:completeSize:completeSize], lastKey
}

func (s *scanner) applyLimit(rows hbase.Block) hbase.Block {
	if s.remaining.Limit == 0 {
		return rows
	}
	excess := rows
	for ; len(excess) > 0 && s.remaining.Limit > 0; s.remaining.Limit-- {
		_, excess = excess.SplitFirstRow()
	}
	s.isDone = s.remaining.Limit == 0
	return rows[:len(rows)-len(excess)]
}

// closeRegionScanner closes a region scanner that has more rows. The server closes an exhausted one itself.
func (s *scanner) closeRegionScanner(ctx context.Context) {
	if s.region == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), scannerCloseTimeout)
	defer cancel()
	request := protocol.EncodeScanRequest(protocol.ScanRequest{ScannerID: s.scannerID, Close: true})
	_, _ = s.table.cluster.CallRegionServer(ctx, s.region.Server, rpc.Request{Method: protocol.ScanMethod, Payload: request}) // see scannerCloseTimeout
}
