package protocol

import (
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol/protofield"
)

// Fields of ScanResponse and ScanMetrics.
const (
	scanResponseCellCount    = 1
	scanResponseScannerID    = 2
	scanResponseMore         = 3
	scanResponseResults      = 5
	scanResponseStale        = 6
	scanResponsePartial      = 7
	scanResponseMoreInRegion = 8
	scanResponseHeartbeat    = 9
	scanResponseMetrics      = 10
	scanMetricsMetric        = 1
)

const (
	scannedRowsMetric  = "ROWS_SCANNED"
	filteredRowsMetric = "ROWS_FILTERED"
)

// ScanResponse is the response of ScanMethod: one page. A heartbeat has no cells and ends nothing.
type ScanResponse struct {
	hbase.ScanPage // its Warning is not transmitted
	ScannerID      uint64
	// LastResult is the suffix of Cells that forms the last Result, which gives the last row key without
	// a pass over Cells. EncodeScanResponse ignores it.
	LastResult hbase.Block
}

// EncodeScanResponse is the inverse of DecodeScanResponse.
func EncodeScanResponse(response ScanResponse) Payload {
	var m protofield.Message
	for result, isPartial := range response.IterateResults() {
		m = m.AppendUint(scanResponseCellCount, countCells(result)).AppendBool(scanResponsePartial, isPartial)
	}
	m = m.AppendUint(scanResponseScannerID, response.ScannerID).
		AppendBool(scanResponseMore, !response.ScanEnded).AppendBool(scanResponseMoreInRegion, !response.RegionEnded).
		AppendBool(scanResponseHeartbeat, len(response.Cells) == 0 && !response.ScanEnded && !response.RegionEnded)
	m, metricsOffset := m.BeginNested(scanResponseMetrics)
	m = appendMetric(appendMetric(m, scannedRowsMetric, response.Scanned), filteredRowsMetric, response.Filtered)
	return Payload{Message: m.EndNested(metricsOffset), Cells: response.Cells}
}

func appendMetric(m protofield.Message, name string, value int64) protofield.Message {
	m, offset := m.BeginNested(scanMetricsMetric)
	return m.AppendString(pairName, name).AppendUint(pairValue, uint64(value)).EndNested(offset)
}

// DecodeScanResponse validates and decodes a page. It rejects the empty response to a request that
// only closes a scanner.
func DecodeScanResponse(payload Payload) (ScanResponse, error) {
	d, response := decoder{cells: payload.Cells}, ScanResponse{ScanPage: hbase.ScanPage{Cells: payload.Cells}}
	hasMoreInRegion, hasSplits := false, false
	for field := range d.IterateFields(payload.Message) {
		switch field.Number {
		case scanResponseCellCount:
			response.LastResult = d.consumeCells(field.Uint)
			d.Require(field.Uint > 0, "ScanResponse.cells_per_result is 0")
		case scanResponsePartial:
			hasSplits, response.Partial = hasSplits || response.Partial, field.Uint != 0
		case scanResponseScannerID:
			response.ScannerID = field.Uint
		case scanResponseMore:
			response.ScanEnded = field.Uint == 0
		case scanResponseMoreInRegion:
			response.RegionEnded, hasMoreInRegion = field.Uint == 0, true
		case scanResponseMetrics:
			response.Scanned, response.Filtered = d.decodeMetric(field.Bytes, scannedRowsMetric), d.decodeMetric(field.Bytes, filteredRowsMetric)
		case scanResponseResults:
			d.requireSupported(false, "ScanResponse.results")
		case scanResponseStale:
			d.requireSupported(field.Uint == 0, "ScanResponse.stale")
		}
	}
	d.Require(hasMoreInRegion, "ScanResponse.more_results_in_region is missing")
	d.Require(!response.Partial || len(response.Cells) > 0, "ScanResponse has a partial flag but no result")
	if hasSplits && d.finishPayload() == nil {
		response.Splits = d.decodeSplits(payload)
	}
	return response, d.finishPayload()
}

// decodeSplits returns the end offset of each partial result but the last result of a valid response.
func (d *decoder) decodeSplits(payload Payload) (splits []int) {
	var ends []int
	d.cells = payload.Cells
	for field := range d.IterateFields(payload.Message) {
		if field.Number == scanResponseCellCount {
			d.consumeCells(field.Uint)
			ends = append(ends, len(payload.Cells)-len(d.cells))
		}
	}
	for field := range d.IterateFields(payload.Message) {
		if field.Number != scanResponsePartial || !d.Require(len(ends) > 0, "ScanResponse has more partial flags than results") {
			continue
		}
		if field.Uint != 0 && len(ends) > 1 {
			splits = append(splits, ends[0])
		}
		ends = ends[1:]
	}
	return splits
}

func (d *decoder) decodeMetric(metrics []byte, name string) int64 {
	for metric := range d.IterateFields(metrics) {
		if string(d.FindField(metric.Bytes, pairName).Bytes) == name {
			return int64(d.FindField(metric.Bytes, pairValue).Uint)
		}
	}
	return 0
}
