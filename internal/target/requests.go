package target

import "github.com/hbrun/hbrun/internal/hbase"

// RequestsHint is the hint of a target that does not support the feature Requests.
const RequestsHint = "only the embedded engine can observe a program's requests"

// A RequestRecorder is a Session that observes the requests of other programs to its server.
type RequestRecorder interface {
	// RecordRequests records until stopRecording is called, which returns the requests in the order
	// in which they completed. ClientRequest.Cells is set only if retainCells is true.
	RecordRequests(retainCells bool) (stopRecording func() []ClientRequest)
}

// A RequestCounter is a Session that counts the requests of other programs to its server.
type RequestCounter interface {
	// TakeRequestCounts returns the remote calls and the rows examined since its previous call.
	TakeRequestCounts() (calls, rowsExamined int64)
}

// A ClientRequest is one batch of gets or mutations, or one scan over all of its regions.
type ClientRequest struct {
	// Operation is get, scan, put, delete, increment, append or bulk_load.
	Operation string
	// Table has the format of Table.GetName.
	Table string
	// Keys has the row of each get or mutation, and Cells the cells that were written.
	Keys  [][]byte
	Cells hbase.Block
	// Scan is nil unless Operation is scan.
	Scan *hbase.Scan
	// Filter is that of the scan or the first get, in the filter language.
	Filter string
	// Scanned and Returned count the rows that a read examined and returned.
	Scanned, Returned int64
	// FirstKey and LastKey are those of the returned rows, or nil.
	FirstKey, LastKey []byte
	// CallCount is the number of remote calls.
	CallCount int
}
