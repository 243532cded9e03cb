package engine

import (
	"bytes"
	"context"
	"errors"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/filter"
)

var errScannerClosed = errors.New("the scanner is closed")

// A Scanner reads one region, one page per call, and holds no lock between calls. It reads a
// snapshot that the first page takes. It is not safe for concurrent use.
type Scanner struct {
	table      *Table
	regionID   hbase.RegionID
	reader     *regionScanner // nil after Close
	hasStarted bool
	rowCount   int
	// hasFullLastPage is true if the last row completed a call of scan.Caching rows, and the filter was not done.
	hasFullLastPage bool
	remainder       hbase.Block // the cells of the last row that no page has returned yet
	reportedWarning string
}

// OpenScanner starts a scan of one region, with a new filter state. scan.Limit applies to this scanner
// alone. If the table has no region with regionID, OpenScanner or the first ReadPage fails with
// NotServingRegionException. The caller must close the scanner.
func (t *Table) OpenScanner(regionID hbase.RegionID, scan hbase.Scan, requestTime RequestTime) (*Scanner, error) {
	// This function is small enough to be inlined, so the Scanner can be on the caller's stack.
	return new(Scanner).initScanner(t, regionID, scan, requestTime)
}

func (s *Scanner) initScanner(t *Table, regionID hbase.RegionID, scan hbase.Scan, requestTime RequestTime) (*Scanner, error) {
	if _, err := t.findOnlineRegion(regionID); err != nil {
		return nil, err
	}
	if err := t.validateScan(&scan); err != nil {
		return nil, err
	}
	*s = Scanner{table: t, regionID: regionID, reader: acquireRegionScanner(requestTime.resolveTime(), scan)}
	s.reader.reportsMetrics = true
	return s, nil
}

func (t *Table) validateScan(scan *hbase.Scan) error {
	if scan.Batch > 0 && filter.NeedsCompleteRows(scan.Filter) {
		// HBase throws a RuntimeException, which its clients retry in vain.
		return hbase.NewRequestError(hbase.DoNotRetry, "IncompatibleFilterException: Cannot set batch on a scan using a filter that returns true for filter.hasFilterRow")
	}
	t.mutex.RLock()
	defer t.mutex.RUnlock()
	return t.validateQuery(&scan.Query)
}

// ReadPage appends results to buffer, which may be nil, and returns it as the page's Cells. A result
// is a complete row unless the scan has a Batch. It stops after maxResults results or when Cells has at
// least maxBytes bytes; 0 disables a limit. A page contains at least one new result unless it ends the
// region or the scan.
//
// With an error, only the page's ReadStats are set, and every later call returns the same error.
func (s *Scanner) ReadPage(ctx context.Context, buffer hbase.Block, maxResults, maxBytes int) (hbase.ScanPage, error) {
	b := newPageBuilder(buffer, maxResults, maxBytes)
	return b.finishPage(s.fillPage(ctx, &b))
}

// ReadResults is ReadPage with the limits of HBase's Scan call. As there, a filter that is done ends
// the scan only with an empty page, so the limits can affect which regions a client reads.
func (s *Scanner) ReadResults(ctx context.Context, buffer hbase.Block, limits PageLimits) (hbase.ScanPage, error) {
	b := pageBuilder{page: hbase.ScanPage{Cells: buffer}, limits: limits, countsHeapSize: true}
	err := s.fillPage(ctx, &b)
	b.page.ScanEnded = b.page.ScanEnded || b.page.RegionEnded && b.resultCount == 0 && s.reader.isFilterDone()
	return b.finishPage(err)
}

func (s *Scanner) fillPage(ctx context.Context, b *pageBuilder) error {
	r, page := s.reader, &b.page
	if r == nil {
		return errScannerClosed
	}
	r.ctx, r.scannedRowCount, r.filteredRowCount = ctx, 0, 0
	if s.hasStarted {
		s.appendResults(b)
	} else {
		s.appendFirstResults(b)
	}
	page.Scanned, page.Filtered = page.Scanned+r.scannedRowCount, page.Filtered+r.filteredRowCount
	if r.warning != s.reportedWarning && page.Warning == "" {
		page.Warning, s.reportedWarning = r.warning, r.warning
	}
	if r.err != nil {
		return r.err
	}
	page.Partial = len(s.remainder) > 0
	hasEnded := r.isDone && !page.Partial
	page.RegionEnded = hasEnded && !s.hasReachedLimit()
	// HBase's client continues in the next region unless the filter is done and the last call returned no row.
	page.ScanEnded = hasEnded && (s.hasReachedLimit() || (s.rowCount == 0 || s.hasFullLastPage) && r.isFilterDone())
	return nil
}

// appendFirstResults reads under the table's lock, and takes a snapshot only if rows remain. A snapshot
// makes the active segments immutable, which would fragment the memstore if every short scan took one.
func (s *Scanner) appendFirstResults(b *pageBuilder) {
	s.hasStarted = true
	s.table.acquireReadLock()
	defer s.table.mutex.RUnlock()
	region, err := s.table.findOnlineRegion(s.regionID)
	var selections []familySelection
	if err == nil {
		selections, err = s.table.selectColumns(s.reader.scan.Query)
	}
	if err != nil {
		s.reader.setError(err)
		return
	}
	s.reader.openRegion(region, s.table.arena.chunks, selections, true)
	s.appendResults(b)
	if !s.reader.isDone {
		s.reader.snapshotStores()
	}
}

// appendResults reads each row completely, and retains the part of it that does not fit in the page.
func (s *Scanner) appendResults(b *pageBuilder) {
	r, page := s.reader, &b.page
	b.limits.AllowPartialRows = b.limits.AllowPartialRows && !r.hasFilterRow
	if len(s.remainder) > 0 {
		length := b.addResults(s.remainder, len(page.Cells), r.scan.Batch)
		page.Cells, s.remainder = append(page.Cells, s.remainder[:length]...), s.remainder[length:]
	}
	for !r.isDone && !b.isFull() {
		start := len(page.Cells)
		page.Cells = r.appendNextRow(page.Cells)
		row := page.Cells[start:]
		if len(row) == 0 {
			r.checkMaskedPuts(nil)
			break
		}
		s.rowCount++
		s.hasFullLastPage = r.scan.Caching > 0 && s.rowCount%r.scan.Caching == 0 && !r.isFilterDone()
		if s.hasReachedLimit() {
			r.isDone = true
			r.checkMaskedPuts(row.GetRowKey())
		}
		if length := b.addResults(row, start, r.scan.Batch); length < len(row) {
			page.Cells, s.remainder = page.Cells[:start+length], bytes.Clone(row[length:])
		}
	}
	// Looking ahead saves a call and a snapshot. HBase does not at a cell limit, and clients count the calls.
	if !r.isDone && (!b.isAtCellLimit && r.isPastStop(r.peekCell()) || r.isFilterDone()) {
		r.isDone = true
		r.checkMaskedPuts(nil)
	}
}

func (s *Scanner) hasReachedLimit() bool { return s.rowCount > 0 && s.rowCount == s.reader.scan.Limit }

// GetRowCount returns the number of rows that have started in the pages so far.
func (s *Scanner) GetRowCount() int { return s.rowCount }

// Close releases the scanner's buffers. It may be called more than once.
func (s *Scanner) Close() {
	if s.reader != nil {
		regionScannerPool.Put(s.reader)
		s.reader, s.remainder = nil, nil
	}
}
