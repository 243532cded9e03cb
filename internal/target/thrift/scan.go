package thrift

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"time"

	apache "github.com/apache/thrift/lib/go/thrift"

	"github.com/hbrun/hbrun/internal/hbase"
)

const (
	initialBatchRows = 64
	maxBatchRows     = 4096
	// batchBytes is the intended size of a request or response. A framed gateway rejects requests
	// over 2 MB.
	batchBytes          = 512 << 10
	scannerCloseTimeout = time.Second
)

// A gatewayScan has the only bounds that a gateway accepts: start is inclusive and stop is exclusive,
// unless they are equal. It covers the range of a hbase.Scan, and possibly extra rows at either end.
type gatewayScan struct {
	hbase.Query
	start, stop []byte // nil if unbounded
	isReversed  bool
	caching     int32
}

// getNextKey returns the smallest row key greater than key, or nil if there is none.
func getNextKey(key []byte) []byte {
	if len(key) >= hbase.MaxRowLength {
		return hbase.GetPrefixEnd(key)
	}
	return append(slices.Clip(key), 0)
}

// approximatePreviousKey returns a key less than key. Only a key that contains more than
// paddingLength bytes of 0xFF in a row can sort between the two.
func approximatePreviousKey(key []byte) []byte {
	const paddingLength = 64
	last := len(key) - 1
	if key[last] == 0 {
		return key[:last]
	}
	return slices.Concat(key[:last], []byte{key[last] - 1}, bytes.Repeat([]byte{0xFF}, max(0, min(paddingLength, hbase.MaxRowLength-len(key)))))
}

func newGatewayScan(scan hbase.Scan) gatewayScan {
	start, stop := scan.Start, scan.Stop
	if !bytes.Equal(start, stop) {
		if len(start) > 0 && !scan.IncludeStart && !scan.Reversed {
			if next := getNextKey(start); next != nil {
				start = next
			}
		}
		switch {
		case len(stop) == 0 || !scan.IncludeStop:
		case scan.Reversed:
			stop = approximatePreviousKey(stop)
		default:
			stop = getNextKey(stop)
		}
	}
	converted := gatewayScan{Query: scan.Query, isReversed: scan.Reversed, caching: int32(cmp.Or(scan.Caching, maxBatchRows))}
	if len(start) > 0 {
		converted.start = start
	}
	if len(stop) > 0 {
		converted.stop = stop
	}
	if scan.Limit > 0 {
		converted.caching = min(int32(scan.Limit), converted.caching)
	}
	return converted
}

// compareToBounds returns -1 if key precedes the scan's range in scan order, 1 if it follows, or else 0.
func compareToBounds(scan hbase.Scan, key []byte) int {
	direction := 1
	if scan.Reversed {
		direction = -1
	}
	if order := direction * bytes.Compare(key, scan.Stop); len(scan.Stop) > 0 && (order > 0 || order == 0 && !scan.IncludeStop) {
		return 1
	}
	if order := direction * bytes.Compare(key, scan.Start); len(scan.Start) > 0 && (order < 0 || order == 0 && !scan.IncludeStart) {
		return -1
	}
	return 0
}

// skipExcludedStart moves the exclusive start of a reversed scan to a preceding key. Discarding the
// row from the response is not enough, because a filter such as PageFilter would have counted it.
func (c *client) skipExcludedStart(ctx context.Context, s service, table string, scan hbase.Scan) (hbase.Scan, error) {
	if !scan.Reversed || scan.IncludeStart || len(scan.Start) == 0 || scan.Filter == nil {
		return scan, nil
	}
	start := approximatePreviousKey(scan.Start)
	if len(start) == 0 {
		return scan, nil
	}
	skippedRange := hbase.Scan{Query: hbase.Query{Versions: 1, TimeRange: hbase.AllTime}, Start: start, Stop: scan.Start, Limit: 1}
	scan.Start, scan.IncludeStart = start, true
	return scan, c.scanTable(ctx, s, table, skippedRange, func(hbase.Block) error {
		return c.newUnsupportedError("a filter in a reversed scan whose exclusive start directly follows a key with more than 64 consecutive 0xFF bytes", useNativeHint)
	})
}

func (c *client) scanTable(ctx context.Context, s service, table string, scan hbase.Scan, emit func(hbase.Block) error) error {
	scan, err := c.skipExcludedStart(ctx, s, table, scan)
	if err != nil {
		return err
	}
	// Behind a load balancer, only the connection that opened the scanner is sure to reach the gateway
	// that knows its ID. No call is retried, because a repeated fetch would skip rows.
	var scannerConn *pooledConnection
	transport := func(ctx context.Context, method string, arguments, result apache.TStruct) error {
		conn, err := c.callWithTimeout(ctx, scannerConn, method, arguments, result)
		scannerConn = cmp.Or(scannerConn, conn)
		return err
	}
	source, err := s.openScanner(ctx, transport, table, newGatewayScan(scan))
	if err != nil {
		return err
	}
	c.addScannerCount(scannerConn, 1)
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), scannerCloseTimeout)
		defer cancel()
		_ = source.closeScanner(ctx) // on failure, the scanner expires on the gateway
		c.addScannerCount(scannerConn, -1)
	}()
	reader := scanReader{scan: scan, source: source, batchRows: initialBatchRows}
	for !reader.isDone {
		rows, err := reader.readBatch(ctx)
		if err == nil && len(rows) > 0 {
			err = emit(rows)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// A scanReader applies a scan's exact bounds and limit to the rows of a scanner.
type scanReader struct {
	scan      hbase.Scan
	source    scanner
	batchRows int // rows to request next
	rowCount  int // rows returned so far
	isDone    bool
}

func (r *scanReader) readBatch(ctx context.Context) (rows hbase.Block, _ error) {
	if r.scan.Limit > 0 {
		r.batchRows = min(r.batchRows, r.scan.Limit-r.rowCount)
	}
	fetchedCount, err := r.source.fetchRows(ctx, r.batchRows)
	if err != nil {
		return nil, err
	}
	r.isDone = fetchedCount < r.batchRows
	for i := range fetchedCount {
		order := compareToBounds(r.scan, r.source.getRowKey(i))
		if order < 0 {
			continue
		}
		if order > 0 {
			r.isDone = true
			break
		}
		previousSize := len(rows)
		rows, err = r.source.appendRow(ctx, rows, i)
		if err != nil {
			return nil, err
		}
		if len(rows) > previousSize {
			r.rowCount++
		}
	}
	r.isDone = r.isDone || r.scan.Limit > 0 && r.rowCount >= r.scan.Limit
	r.batchRows = computeBatchRows(fetchedCount, len(rows))
	return rows, nil
}

// computeBatchRows estimates how many rows fill batchBytes, from the size of the previous batch.
func computeBatchRows(previousRows, previousBytes int) int {
	return max(1, min(maxBatchRows, 4*previousRows, previousRows*batchBytes/max(1, previousBytes)))
}
