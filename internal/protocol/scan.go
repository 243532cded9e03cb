package protocol

import (
	"bytes"
	"cmp"
	"math"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol/protofield"
)

// Fields of Scan and ScanRequest.
const (
	scanStartRow      = 3
	scanStopRow       = 4
	scanBatch         = 9
	scanMaxResultSize = 10
	scanReversed      = 15
	scanIncludeStart  = 21
	scanIncludeStop   = 22
	scanReadType      = 23

	scanRequestScan       = 2
	scanRequestScannerID  = 3
	scanRequestMaxRows    = 4
	scanRequestClose      = 5
	scanRequestSequence   = 6
	scanRequestPartials   = 7
	scanRequestHeartbeats = 8
	scanRequestMetrics    = 9
	scanRequestRenew      = 10
	scanRequestLimit      = 11
)

var scanSchema = querySchema{
	messageName: "Scan", column: 1, attribute: 2, filter: 5, timeRange: 6, versions: 7,
	storeLimit: 11, storeOffset: 12, loadOnDemand: 13, familyTimeRange: 19, cacheBlocks: 8,
	unhandledFields: []fieldRule{
		{14, "small", ignoreField},
		{16, "consistency", ignoreField},           // a strongly consistent read satisfies every level
		{17, "caching", ignoreField},               // the client copies it to number_of_rows
		{18, "allow_partial_results", ignoreField}, // implemented by the client
		{20, "mvcc_read_point", rejectNonZero},     // a client only repeats one that the server sent
		{scanReadType, "readType", ignoreField},
		{24, "need_cursor_result", ignoreField}, // only a heartbeat has a cursor
		{25, "query_metrics_enabled", rejectNonZero},
	},
}

// defaultPageBytes is the default of HBase's client. The row at which a filter ends a scan can depend
// on page boundaries, so a different size could change the result.
const defaultPageBytes = 2 << 20

// readTypePread prevents a server from switching to stream reads in the middle of a row, which makes
// it miscount scanned rows. Stream reads also bypass bloom filters, which changes that count.
const readTypePread = 2

// ScanRequest is the request of ScanMethod. It opens a scanner if Region has a name, and otherwise
// refers to ScannerID.
type ScanRequest struct {
	Region RegionSpecifier
	// Scan.Limit is the number of remaining rows. The other fields of Scan, and MaxBytes, are sent only
	// when a scanner is opened.
	Scan      hbase.Scan
	ScannerID uint64
	// Sequence is the zero-based page number. The server verifies it if HasSequence is true.
	Sequence    uint64
	HasSequence bool
	// MaxRows and MaxBytes limit the size of a page. A MaxBytes of 0 selects the server's default.
	MaxRows, MaxBytes int

	Close, AllowPartialRows, AllowHeartbeats, TrackMetrics bool
	// Renew only extends the scanner's lease. It consumes a sequence number, and its response is an empty message.
	Renew bool
}

// NewOpenScannerRequest requests the first page of scan from region.
func NewOpenScannerRequest(region RegionSpecifier, scan hbase.Scan) ScanRequest {
	request := NewNextPageRequest(0, 0, 0)
	request.Region, request.Scan, request.MaxBytes = region, scan, defaultPageBytes
	request.MaxRows = cmp.Or(scan.Caching, request.MaxRows)
	return request
}

// NewNextPageRequest requests a page from an open scanner. A limit of 0 means all remaining rows.
func NewNextPageRequest(scannerID, sequence uint64, limit int) ScanRequest {
	return ScanRequest{
		Scan: hbase.Scan{Limit: limit}, ScannerID: scannerID, Sequence: sequence, HasSequence: true,
		MaxRows: math.MaxInt32, AllowPartialRows: true, AllowHeartbeats: true, TrackMetrics: true,
	}
}

// EncodeScanRequest is the inverse of DecodeScanRequest.
func EncodeScanRequest(request ScanRequest) Payload {
	const typicalPageRequestSize = 48
	var m protofield.Message
	if scan := &request.Scan; len(request.Region.Name) > 0 {
		var offset int
		m, offset = newRequestMessage(request.Region, len(scan.Start)+len(scan.Stop)).BeginNested(scanRequestScan)
		m = appendQuery(m, &scan.Query, &scanSchema).
			AppendBytes(scanStartRow, scan.Start).AppendBool(scanIncludeStart, scan.IncludeStart || len(scan.Start) == 0).
			AppendBytes(scanStopRow, scan.Stop).AppendBool(scanIncludeStop, scan.IncludeStop).AppendBool(scanReversed, scan.Reversed).
			AppendUint(scanMaxResultSize, clampToInt32(request.MaxBytes)).AppendUint(scanReadType, readTypePread)
		if scan.Batch > 0 {
			m = m.AppendUint(scanBatch, clampToInt32(scan.Batch))
		}
		m = m.EndNested(offset)
	} else {
		m = make(protofield.Message, 0, typicalPageRequestSize).AppendUint(scanRequestScannerID, request.ScannerID)
	}
	m = m.AppendUint(scanRequestMaxRows, clampToInt32(request.MaxRows)).AppendBool(scanRequestClose, request.Close).
		AppendBool(scanRequestPartials, request.AllowPartialRows).AppendBool(scanRequestHeartbeats, request.AllowHeartbeats).
		AppendBool(scanRequestMetrics, request.TrackMetrics)
	if request.Renew {
		m = m.AppendBool(scanRequestRenew, true)
	}
	if request.HasSequence {
		m = m.AppendUint(scanRequestSequence, request.Sequence)
	}
	if request.Scan.Limit > 0 {
		m = m.AppendUint(scanRequestLimit, clampToInt32(request.Scan.Limit))
	}
	return Payload{Message: m}
}

// DecodeScanRequest validates and decodes a ScanRequest.
func DecodeScanRequest(payload Payload) (request ScanRequest, _ error) {
	d := decoder{cells: payload.Cells}
	var scan []byte
	var hasScannerID, hasMaxRows bool
	for field := range d.IterateFields(payload.Message) {
		switch field.Number {
		case requestRegion:
			request.Region = d.decodeRegion(field.Bytes)
		case scanRequestScan:
			scan = field.Bytes
		case scanRequestScannerID:
			request.ScannerID, hasScannerID = field.Uint, true
		case scanRequestMaxRows:
			request.MaxRows, hasMaxRows = decodeCount(field), true
		case scanRequestClose:
			request.Close = field.Uint != 0
		case scanRequestSequence:
			request.Sequence, request.HasSequence = field.Uint, true
		case scanRequestPartials:
			request.AllowPartialRows = field.Uint != 0
		case scanRequestHeartbeats:
			request.AllowHeartbeats = field.Uint != 0
		case scanRequestMetrics:
			request.TrackMetrics = field.Uint != 0
		case scanRequestLimit:
			request.Scan.Limit = max(int(int32(field.Uint)), 0) // Java sends -1 for no limit
		case scanRequestRenew:
			request.Renew = field.Uint != 0
		default:
			d.checkUnhandledField("ScanRequest", field)
		}
	}
	if !hasMaxRows && !request.Close {
		request.MaxRows = 1 // HBase's default
	}
	if hasScannerID {
		request.Region = RegionSpecifier{} // gohbase repeats the region, and HBase ignores it
	} else if d.Require(request.Region.Name != nil && scan != nil, "ScanRequest requires scanner_id, or region and scan") {
		request.MaxBytes = d.decodeScan(&request.Scan, scan)
	}
	return request, d.finishPayload()
}

func (d *decoder) decodeScan(scan *hbase.Scan, message []byte) (maxBytes int) {
	scan.Query, scan.IncludeStart = newDefaultQuery(), true
	hasIncludeStop := false
	for field := range d.IterateFields(message) {
		switch field.Number {
		case scanStartRow:
			scan.Start = field.Bytes
		case scanStopRow:
			scan.Stop = field.Bytes
		case scanBatch:
			scan.Batch = max(int(int32(field.Uint)), 0)
		case scanMaxResultSize:
			maxBytes = decodeCount(field)
		case scanReversed:
			scan.Reversed = field.Uint != 0
		case scanIncludeStart:
			scan.IncludeStart = field.Uint != 0
		case scanIncludeStop:
			scan.IncludeStop, hasIncludeStop = field.Uint != 0, true
		default:
			d.decodeQueryField(&scan.Query, field, &scanSchema)
		}
	}
	if len(scan.Start) == 0 {
		scan.IncludeStart = true
	} else if !hasIncludeStop && bytes.Equal(scan.Start, scan.Stop) {
		scan.IncludeStop = true // a client that predates include_stop_row requests one row this way
	}
	return maxBytes
}
