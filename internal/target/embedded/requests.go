package embedded

import (
	"bytes"
	"slices"
	"sync"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/server/backend"
	"github.com/hbrun/hbrun/internal/target"
)

// A requestLog passes the requests of a session's server to the active recordings.
type requestLog struct {
	mutex      sync.Mutex
	recordings []*recording
	// callCount and examinedRowCount cover the requests since the last TakeRequestCounts.
	callCount, examinedRowCount int64
}

type recording struct {
	retainCells bool
	requests    []target.ClientRequest
	// openScans are the scans that reached the end of a region, and that the client may continue.
	openScans []openScan
}

type openScan struct {
	index  int // in requests
	region hbase.Region
}

func (l *requestLog) startRecording(retainCells bool) *recording {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	started := &recording{retainCells: retainCells}
	l.recordings = append(l.recordings, started)
	return started
}

func (l *requestLog) stopRecording(stopped *recording) []target.ClientRequest {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.recordings = slices.DeleteFunc(l.recordings, func(other *recording) bool { return other == stopped })
	return stopped.requests
}

func (l *requestLog) addRequest(request backend.Request) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.callCount, l.examinedRowCount = l.callCount+int64(request.CallCount), l.examinedRowCount+request.Scanned
	for _, active := range l.recordings {
		active.addRequest(&request)
	}
}

// TakeRequestCounts implements target.RequestCounter.
func (s *session) TakeRequestCounts() (calls, rowsExamined int64) {
	if started := s.server.Load(); started != nil {
		started.FlushScanners()
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	calls, rowsExamined, s.callCount, s.examinedRowCount = s.callCount, s.examinedRowCount, 0, 0
	return calls, rowsExamined
}

func (r *recording) addRequest(request *backend.Request) {
	added := target.ClientRequest{
		Operation: string(request.Operation), Table: request.Table.String(), Scanned: request.Scanned, Returned: request.Returned,
		FirstKey: bytes.Clone(request.FirstKey), LastKey: bytes.Clone(request.LastKey), CallCount: request.CallCount,
	}
	for _, key := range request.Keys {
		added.Keys = append(added.Keys, bytes.Clone(key))
	}
	if r.retainCells {
		added.Cells = bytes.Clone(request.Cells)
	}
	if request.Scan.Filter != nil {
		added.Filter = request.Scan.Filter.String()
	}
	if request.Operation == backend.Scan {
		added.Scan = new(request.Scan)
		r.addScanner(added, request.CompletedRegion)
	} else {
		r.requests = append(r.requests, added)
	}
}

// addScanner merges the scanners that an RPC client opens, one per region, into the scan that the program wrote.
func (r *recording) addScanner(scanner target.ClientRequest, completedRegion *hbase.Region) {
	index := len(r.requests)
	if i := slices.IndexFunc(r.openScans, func(open openScan) bool { return isContinuation(&r.requests[open.index], open.region, &scanner) }); i >= 0 {
		index = r.openScans[i].index
		r.openScans = slices.Delete(r.openScans, i, i+1)
		scan := &r.requests[index]
		scan.Scanned, scan.Returned, scan.CallCount = scan.Scanned+scanner.Scanned, scan.Returned+scanner.Returned, scan.CallCount+scanner.CallCount
		if scanner.Returned > 0 {
			scan.LastKey = scanner.LastKey
			if scan.FirstKey == nil {
				scan.FirstKey = scanner.FirstKey
			}
		}
	} else {
		r.requests = append(r.requests, scanner)
	}
	if remaining := *scanner.Scan; completedRegion != nil && remaining.AdvancePastRegion(*completedRegion) {
		const maxOpenScans = 1024 // bounds the search above if clients abandon their scans
		r.openScans = append(r.openScans[max(0, len(r.openScans)-maxOpenScans+1):], openScan{index, *completedRegion})
	}
}

func isContinuation(scan *target.ClientRequest, completed hbase.Region, next *target.ClientRequest) bool {
	if scan.Table != next.Table || scan.Filter != next.Filter || scan.Scan.Reversed != next.Scan.Reversed || !bytes.Equal(scan.Scan.Stop, next.Scan.Stop) {
		return false
	}
	start := next.Scan.Start
	if !next.Scan.Reversed {
		return bytes.Equal(start, completed.Stop)
	}
	// A client continues either at the region's start key, exclusive, or at a key just below it.
	boundary := completed.Start
	return bytes.Compare(start, boundary) <= 0 && bytes.HasPrefix(start, boundary[:len(boundary)-1])
}
