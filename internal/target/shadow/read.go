package shadow

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/result/diff"
)

// maxBufferedScanBytes is the size up to which a scan buffers its rows, so that it can hold the table
// lock until it ends.
const maxBufferedScanBytes = 4 << 20

func (t *table) Get(ctx context.Context, keys [][]byte, query hbase.Query) ([]hbase.Block, hbase.ReadStats, error) {
	if len(keys) == 1 {
		defer t.lockRow(keys[0])()
	} else {
		defer t.lockTable()()
	}
	start := t.session.estimateServerTime()
	expected, _, expectedErr := t.getOracleAt(start).Get(ctx, keys, query)
	if isFailure(expectedErr) {
		return nil, hbase.ReadStats{}, convertOracleError(expectedErr)
	}
	actual, stats, actualErr := t.actual.Get(ctx, keys, query)
	mismatch, err := compareErrors(actualErr, expectedErr)
	mismatch = cmp.Or(mismatch, compareRows(labelMarkers(&query, actual...), labelMarkers(&query, expected...)))
	if err != nil || mismatch == nil {
		return actual, stats, actualErr
	}
	_, oracleStats, _ := t.getOracleSince(start).Get(ctx, keys, query) // its error is expectedErr
	stats.Warning = t.explainMismatch(&query, oracleStats)
	if stats.Warning == "" {
		return actual, stats, mismatch
	}
	return actual, stats, actualErr
}

// explainMismatch returns the reason why a correct server can cause a mismatch, or "" if there is none.
func (t *table) explainMismatch(query *hbase.Query, oracleStats hbase.ReadStats) string {
	if warning := t.divergenceWarning.Load(); warning != nil {
		return *warning
	}
	if query.Raw && t.mayHaveAutoMaintenance.Load() {
		return "the result of a raw read depends on flushes and compactions, which the server may have started automatically"
	}
	return oracleStats.Warning
}

// labelMarkers prevents a delete marker of a raw read from matching a put with an empty value.
func labelMarkers(query *hbase.Query, blocks ...hbase.Block) []hbase.Block {
	if query.Raw {
		blocks = slices.Clone(blocks)
		for i := range blocks {
			blocks[i] = hbase.LabelMarkers(blocks[i])
		}
	}
	return blocks
}

var errScanStopped = errors.New("the scan was stopped")

// A scanComparison reads both tables in lockstep, so neither result is held in memory completely.
type scanComparison struct {
	*table
	scan               hbase.Scan
	start              time.Time
	initialChangeCount int64
	emit               func(hbase.Block) error
	unlock             func()
	bufferedBlocks     []hbase.Block
	receivedBytes      int

	expectedStats hbase.ReadStats
	expectedErr   error
}

func (t *table) Scan(ctx context.Context, scan hbase.Scan, emit func(hbase.Block) error) (hbase.ReadStats, error) {
	s := &scanComparison{table: t, scan: scan, emit: emit, unlock: t.lockTable()}
	defer s.unlock()
	s.start, s.initialChangeCount = t.session.estimateServerTime(), t.changeCount.Load()
	readExpectedBlock, stop := iter.Pull(s.iterateExpectedBlocks(ctx))
	defer stop()
	// The oracle starts first, so that it can reject a scan on which a server would hang.
	comparer := newStreamingComparer(readExpectedBlock, scan.Reversed)
	if isFailure(s.expectedErr) {
		return hbase.ReadStats{}, convertOracleError(s.expectedErr)
	}
	var emitErr error
	stats, actualErr := t.actual.Scan(ctx, scan, func(block hbase.Block) error {
		comparer.addRows(labelMarkers(&scan.Query, block)[0])
		emitErr = s.bufferBlock(block)
		return emitErr
	})
	if emitErr != nil {
		return stats, actualErr
	}
	rowMismatch := comparer.getMismatch()
	errorMismatch, err := compareErrors(actualErr, s.expectedErr)
	if err == nil {
		stats.Warning, err = s.evaluateMismatch(ctx, cmp.Or(errorMismatch, rowMismatch), stats)
	}
	if err == nil {
		err = cmp.Or(s.emitBufferedBlocks(), actualErr)
	}
	return stats, err
}

func (s *scanComparison) iterateExpectedBlocks(ctx context.Context) iter.Seq[hbase.Block] {
	return func(yield func(hbase.Block) bool) {
		s.expectedStats, s.expectedErr = s.getOracleAt(s.start).Scan(ctx, s.scan, func(block hbase.Block) error {
			if !yield(labelMarkers(&s.scan.Query, block)[0]) {
				return errScanStopped
			}
			return nil
		})
	}
}

func (s *scanComparison) bufferBlock(block hbase.Block) error {
	s.bufferedBlocks, s.receivedBytes = append(s.bufferedBlocks, block), s.receivedBytes+len(block)
	if s.receivedBytes < maxBufferedScanBytes {
		return nil
	}
	return s.emitBufferedBlocks()
}

// emitBufferedBlocks releases the table lock first, because emit may write to the table.
func (s *scanComparison) emitBufferedBlocks() error {
	s.unlock()
	for ; len(s.bufferedBlocks) > 0; s.bufferedBlocks = s.bufferedBlocks[1:] {
		if err := s.emit(s.bufferedBlocks[0]); err != nil {
			return err
		}
	}
	return nil
}

// evaluateMismatch also compares the scanned row counts. It returns a warning if a correct server can
// cause the mismatch, and the mismatch otherwise.
func (s *scanComparison) evaluateMismatch(ctx context.Context, mismatch *diff.MismatchError, stats hbase.ReadStats) (warning string, err error) {
	// Deleted and expired rows count as scanned until a server drops them.
	comparesScanned := s.session.hasScanMetrics && !s.mayHaveAutoMaintenance.Load()
	if mismatch == nil && comparesScanned && stats.Scanned != s.expectedStats.Scanned {
		mismatch = newMismatchError("the number of scanned rows", stats.Scanned, s.expectedStats.Scanned)
	}
	switch {
	case mismatch == nil:
		return "", nil
	case s.changeCount.Load() != s.initialChangeCount:
		return "--shadow could not compare this scan, because its table was modified concurrently", nil
	case s.scan.Filter != nil && s.mayHaveAutoMaintenance.Load() && s.hasRegionSplit(ctx):
		return "a region of the table has split automatically, and a filter's state is reset in each region", nil
	}
	oracleStats, _ := s.getOracleSince(s.start).Scan(ctx, s.scan, func(hbase.Block) error { return nil }) // its error is expectedErr
	if warning := s.explainMismatch(&s.scan.Query, oracleStats); warning != "" {
		return warning, nil
	}
	return "", mismatch
}
