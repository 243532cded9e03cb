package rpcserver

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	"github.com/hbrun/hbrun/internal/engine"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/server/backend"
)

// A pageReader is an *engine.Scanner or a *systemScanner.
type pageReader interface {
	ReadResults(ctx context.Context, buffer hbase.Block, limits engine.PageLimits) (hbase.ScanPage, error)
	Close()
}

// A scanner belongs to the server, not to a connection: a client may continue it after reconnecting.
type scanner struct {
	id            uint64
	region        *region
	maxResultSize int
	// lastUseTime is relative to startTime. It is in the future during a call.
	lastUseTime atomic.Int64

	mutex        sync.Mutex
	reader       pageReader // nil after the scanner is closed
	nextSequence uint64
	observed     *backend.Request // nil if the scanner is not observed
	lastRow      []byte           // of an observed scanner
}

func (c *call) handleScan(payload protocol.Payload) (protocol.Payload, error) {
	// A scanner retains the bounds, the columns and the filter of its first request.
	request, err := protocol.DecodeScanRequest(clonePayload(payload))
	if err != nil {
		return protocol.Payload{}, err
	}
	var current *scanner
	if len(request.Region.Name) > 0 {
		current, err = c.openScanner(&request)
	} else {
		current = c.scanners.acquireScanner(request.ScannerID)
	}
	switch {
	case err != nil:
		return protocol.Payload{}, err
	case current == nil:
		return protocol.Payload{}, c.checkClosedScanner(&request)
	}
	defer current.releaseScanner()
	response, err := c.continueScan(current, &request)
	if len(request.Region.Name) > 0 {
		response = protocol.AppendScannerTimeout(response, c.scannerTimeout)
	}
	return response, err
}

// openScanner returns a scanner that the caller has acquired.
func (c *call) openScanner(request *protocol.ScanRequest) (*scanner, error) {
	region, err := c.findRegion(request.Region)
	if err != nil {
		return nil, err
	}
	opened := &scanner{region: region, maxResultSize: min(cmp.Or(request.MaxBytes, c.maxResultSize), c.maxResultSize)}
	request.Scan.IncludesTags = c.codec.HasTags()
	if region.table == nil {
		opened.reader = c.openSystemScanner(region.tableName, request.Scan)
	} else if opened.reader, err = region.table.OpenScanner(region.ID, request.Scan, c.backend.Time); err != nil {
		return nil, err
	}
	if c.isObserved(region) {
		opened.observed = &backend.Request{Operation: backend.Scan, Table: region.tableName, Scan: request.Scan}
	}
	c.registerScanner(opened)
	return opened, nil
}

// checkClosedScanner returns nil if the request continues a scanner that the server has closed at its
// end. Some clients do that, and expect an empty response.
func (c *call) checkClosedScanner(request *protocol.ScanRequest) error {
	if nextSequence, wasClosed := c.scanners.findClosedScanner(request.ScannerID); wasClosed {
		return checkSequence(request, nextSequence)
	}
	return hbase.NewRequestError(unknownScanner, "Unknown scanner '%d': the ID is wrong, or the scanner expired after %v without a call", request.ScannerID, c.scannerTimeout)
}

// checkSequence detects a retry after a lost response, which would otherwise skip a page.
func checkSequence(request *protocol.ScanRequest, expected uint64) error {
	if request.HasSequence && request.Sequence != expected {
		return hbase.NewRequestError(outOfOrderScan, "Expected nextCallSeq: %d But the nextCallSeq got from client: %d", expected, request.Sequence)
	}
	return nil
}

func (c *call) continueScan(s *scanner, request *protocol.ScanRequest) (protocol.Payload, error) {
	if err := s.region.checkOnline(); err != nil {
		c.closeScanner(s, false)
		return protocol.Payload{}, err
	}
	if err := checkSequence(request, s.nextSequence); err != nil {
		return protocol.Payload{}, err
	}
	if request.HasSequence {
		s.nextSequence++
	}
	if s.observed != nil {
		s.observed.CallCount++
	}
	if request.Renew {
		return protocol.Payload{}, nil
	}
	response := protocol.ScanResponse{ScannerID: s.id}
	if request.MaxRows > 0 {
		var err error
		limits := engine.PageLimits{MaxResults: request.MaxRows, MaxResultSize: s.maxResultSize, AllowPartialRows: request.AllowPartialRows}
		if response.ScanPage, err = s.reader.ReadResults(c.ctx, c.pageCells[:0], limits); err != nil {
			c.closeScanner(s, false)
			return protocol.Payload{}, err
		}
		c.pageCells = response.Cells
	}
	if s.observed != nil {
		s.observePage(&response.ScanPage)
	}
	if request.Close || response.RegionEnded || response.ScanEnded {
		c.closeScanner(s, true)
	}
	return protocol.EncodeScanResponse(response), nil
}
