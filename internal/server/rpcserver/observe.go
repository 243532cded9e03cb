package rpcserver

import (
	"bytes"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/server/backend"
)

var mutationOperations = [...]backend.Operation{
	hbase.Put: backend.Put, hbase.Delete: backend.Delete, hbase.Increment: backend.Increment, hbase.Append: backend.Append,
}

func (s *Server) isObserved(region *region) bool {
	return s.backend.Observer != nil && region.table != nil
}

// observeRow adds row to the call's request for the table and operation, and returns that request.
func (c *call) observeRow(region *region, operation backend.Operation, row []byte) *backend.Request {
	i := len(c.observed) - 1
	for i >= 0 && (c.observed[i].Operation != operation || c.observed[i].Table != region.tableName) {
		i--
	}
	if i < 0 {
		i, c.observed = len(c.observed), append(c.observed, backend.Request{Operation: operation, Table: region.tableName, CallCount: 1})
	}
	c.observed[i].Keys = append(c.observed[i].Keys, row)
	return &c.observed[i]
}

func (c *call) observeGet(region *region, get *protocol.Get, exists bool) {
	if !c.isObserved(region) {
		return
	}
	request := c.observeRow(region, backend.Get, get.Row)
	if len(request.Keys) == 1 {
		request.Scan.Query = get.Query
	}
	request.Scanned++
	if exists {
		recordReturnedRow(request, get.Row)
	}
}

func recordReturnedRow(request *backend.Request, row []byte) {
	request.Returned++
	request.LastKey = row
	if request.FirstKey == nil {
		request.FirstKey = row
	}
}

// observeMutations records mutations that were executed together.
func (c *call) observeMutations(region *region, mutations []hbase.Mutation, result hbase.MutationResult) {
	if !c.isObserved(region) {
		return
	}
	for _, mutation := range mutations {
		request := c.observeRow(region, mutationOperations[mutation.Kind], mutation.Row)
		if len(mutations) == 1 && len(result.Cells) > 0 && !mutation.ReturnsTags {
			request.Cells = append(request.Cells, result.Cells...)
		} else if result.Applied && mutation.Kind != hbase.Delete {
			request.Cells = append(request.Cells, mutation.Cells...)
		}
	}
}

func (c *call) reportObserved() {
	for _, request := range c.observed {
		c.backend.Observer(request)
	}
	if len(c.observed) > 0 {
		c.frame = nil // the observer may retain the queries and keys, which alias the frame
	}
}

// observePage adds the rows of page to the scanner's pending request.
func (s *scanner) observePage(page *hbase.ScanPage) {
	request := s.observed
	request.Scanned += page.Scanned
	for row := range page.Cells.IterateRows() {
		// A row can span pages.
		if key := row.GetRowKey(); !bytes.Equal(key, s.lastRow) {
			recordReturnedRow(request, key)
			s.lastRow = key
		}
	}
	request.FirstKey, request.LastKey, s.lastRow = bytes.Clone(request.FirstKey), bytes.Clone(request.LastKey), bytes.Clone(s.lastRow)
	if page.RegionEnded {
		request.CompletedRegion = &s.region.Region
	}
}

// reportScanner reports the calls since the previous report. It requires the scanner's mutex.
func (s *Server) reportScanner(scanner *scanner) {
	if request := scanner.observed; request != nil && request.CallCount > 0 {
		s.backend.Observer(*request)
		*request = backend.Request{Operation: request.Operation, Table: request.Table, Scan: request.Scan}
	}
}

// FlushScanners reports the calls of the open scanners to the backend's observer.
func (s *Server) FlushScanners() {
	for _, scanner := range s.scanners.listScanners() {
		scanner.mutex.Lock()
		s.reportScanner(scanner)
		scanner.mutex.Unlock()
	}
}
