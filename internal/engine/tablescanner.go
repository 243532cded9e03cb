package engine

import (
	"context"
	"errors"

	"github.com/hbrun/hbrun/internal/hbase"
)

// A TableScanner reads the regions of a scan in sequence, as HBase's client does. It is not safe for
// concurrent use.
type TableScanner struct {
	table       *Table
	remaining   hbase.Scan
	requestTime RequestTime
	region      hbase.RegionInfo
	scanner     Scanner // of region; its reader is nil between two regions
	hasEnded    bool
	err         error
}

// OpenTableScanner starts a scan. The first ReadPage reports an invalid one. The caller must close the scanner.
func (t *Table) OpenTableScanner(scan hbase.Scan, requestTime RequestTime) *TableScanner {
	scan.NormalizeStart()
	return &TableScanner{table: t, remaining: scan, requestTime: requestTime}
}

// ReadPage is Scanner.ReadPage, but a page can span regions. ScanEnded is true in the last page and
// in the empty pages after it, and RegionEnded is never true.
func (s *TableScanner) ReadPage(ctx context.Context, buffer hbase.Block, maxResults, maxBytes int) (hbase.ScanPage, error) {
	b := newPageBuilder(buffer, maxResults, maxBytes)
	for s.err == nil && !s.hasEnded && !b.isFull() {
		s.err = s.readRegion(ctx, &b)
		if s.isRegionReplaced() {
			s.scanner.Close()
			s.err = nil
		}
	}
	b.page.RegionEnded, b.page.ScanEnded = false, s.hasEnded
	return b.finishPage(s.err)
}

// isRegionReplaced reports whether s.err is due to a truncation, split, merge or move before the region's
// first row was read, and not to a disabled table or an unassigned region.
func (s *TableScanner) isRegionReplaced() bool {
	requestErr, ok := errors.AsType[*hbase.RequestError](s.err)
	return ok && requestErr.Class == hbase.NotServingRegion && (s.table.IsRegionOnline(s.region.ID) || s.table.FindStartRegion(&s.remaining).ID != s.region.ID)
}

func (s *TableScanner) readRegion(ctx context.Context, b *pageBuilder) error {
	if s.scanner.reader == nil {
		s.region = s.table.FindStartRegion(&s.remaining)
		if _, err := s.scanner.initScanner(s.table, s.region.ID, s.remaining, s.requestTime); err != nil {
			return err
		}
	}
	if err := s.scanner.fillPage(ctx, b); err != nil || !b.page.RegionEnded && !b.page.ScanEnded {
		return err
	}
	if s.remaining.Limit > 0 {
		s.remaining.Limit -= s.scanner.GetRowCount()
	}
	s.scanner.Close()
	s.hasEnded = b.page.ScanEnded || !s.remaining.AdvancePastRegion(s.region.Region)
	return nil
}

// Close releases the scanner's buffers. It may be called more than once.
func (s *TableScanner) Close() {
	s.scanner.Close()
	s.err = errScannerClosed
}
