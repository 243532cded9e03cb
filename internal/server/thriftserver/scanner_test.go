package thriftserver

import (
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/server/backend"
)

// A requestLog records the requests that a server reports.
type requestLog struct {
	mutex sync.Mutex
	lines []string
}

func (l *requestLog) recordRequest(r backend.Request) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	var values []string
	for cell := range r.Cells.IterateCells() {
		values = append(values, string(cell.GetValue()))
	}
	l.lines = append(l.lines, fmt.Sprintf("%s %s keys=%s values=%s start=%s rows=%d/%d %s..%s calls=%d",
		r.Operation, r.Table, r.Keys, values, r.Scan.Start, r.Returned, r.Scanned, r.FirstKey, r.LastKey, r.CallCount))
}

// assertRequests compares the requests since its last call.
func (l *requestLog) assertRequests(t *testing.T, expected ...string) {
	t.Helper()
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if !slices.Equal(l.lines, expected) {
		t.Errorf("the requests are %q, expected %q", l.lines, expected)
	}
	l.lines = nil
}

func TestObserverReceivesEachRequest(t *testing.T) {
	var log requestLog
	server := NewThrift1Server(createTestTable(t, newTestBackend(log.recordRequest)))
	client := dialClient(t, startListener(t, server, optionsV1))
	put := []fields{{2: "f:q", 3: "v"}}
	client.assertResponse(voidResponse, "mutateRows", "t", []fields{{1: "a", 2: put}, {1: "b", 2: put}, {1: "z", 2: put}, {1: "d", 2: []fields{{1: true, 2: "f"}}}})
	client.callMethod("append", fields{1: "t", 2: "a", 3: []string{"f:q"}, 4: []string{"w"}})
	client.assertResponse(`^\{0:false\}$`, "checkAndPut", "t", "a", "f:q", nil, "other", put[0])
	client.callMethod("getRows", "t", []string{"b", "c", "z"})
	log.assertRequests(t,
		"put t keys=[a b z] values=[v v v] start= rows=0/0 .. calls=1", "delete t keys=[d] values=[] start= rows=0/0 .. calls=1",
		"append t keys=[a] values=[vw] start= rows=0/0 .. calls=1", "put t keys=[a] values=[] start= rows=0/0 .. calls=1",
		"get t keys=[b c z] values=[] start= rows=2/3 b..z calls=1")

	id, _ := client.openScanner("scannerOpen", "t", "a")
	client.callMethod("scannerGet", id)
	log.assertRequests(t)
	server.FlushScanners()
	server.FlushScanners()
	log.assertRequests(t, "scan t keys=[] values=[] start=a rows=1/1 a..a calls=2")
	client.callMethod("scannerGetList", id, 10)
	log.assertRequests(t, "scan t keys=[] values=[] start=a rows=2/3 b..z calls=1")
	client.assertResponse(voidResponse, "scannerClose", id)
	log.assertRequests(t)
}

func TestBatchSizeMarksPartialResults(t *testing.T) {
	var log requestLog
	client := dialClient(t, startServer(t, createTestTable(t, newTestBackend(log.recordRequest)), optionsV2))
	client.assertResponse(voidResponse, "put", "t", fields{1: "r", 2: []fields{{1: "f", 2: "a", 3: "1"}, {1: "f", 2: "b", 3: "2"}, {1: "f", 2: "c", 3: "3"}}})
	client.assertResponse(`^\{0:\[\{1:"r" .*"a".*"b".* 4:true\} \{1:"r" .*"c".* 4:false\}\]\}$`, "getScannerResults", "t", fields{8: 2}, 5)
	log.assertRequests(t, "put t keys=[r] values=[1 2 3] start= rows=0/0 .. calls=1", "scan t keys=[] values=[] start= rows=1/1 r..r calls=1")
}

func TestIdleScannerExpiresAndIsReported(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log requestLog
		server := NewThrift1Server(createTestTable(t, newTestBackend(log.recordRequest)))
		h := handlerV1{&gateway{backend: server.backend, scanners: server.scanners}}
		for _, row := range []string{"a", "b", "c"} {
			_, err := h.AtomicIncrement(t.Context(), "t", []byte(row), []byte("f:q"), 1)
			requireNoError(t, err)
		}
		log.lines = nil
		id, err := h.ScannerOpen(t.Context(), "t", nil, nil, nil)
		requireNoError(t, err)
		for range 2 { // each read renews the lease
			time.Sleep(scannerTimeoutV1 - time.Second)
			_, err := h.ScannerGet(t.Context(), id)
			requireNoError(t, err)
		}
		time.Sleep(scannerTimeoutV1 + time.Second)
		log.assertRequests(t, "scan t keys=[] values=[] start= rows=2/2 a..b calls=3")
		if rows, err := h.ScannerGet(t.Context(), id); err == nil {
			t.Errorf("an expired scanner returned %v, expected an error", rows)
		}
	})
}

func TestScannerCountIsLimited(t *testing.T) {
	registry := newScannerRegistry(time.Hour)
	defer registry.closeScanners()
	for range maxScanners {
		_, err := registry.addScanner(&scanner{gateway: &gateway{backend: &backend.Backend{}}})
		requireNoError(t, err)
	}
	extra := &scanner{gateway: &gateway{backend: &backend.Backend{}}}
	if _, err := registry.addScanner(extra); err == nil || extra.gateway.convertToException(err).class != hbase.DoNotRetry {
		t.Errorf("scanner %d was opened with the error %v, expected a DoNotRetryIOException", maxScanners+1, err)
	}
	registry.removeScanner(0)
	_, err := registry.addScanner(extra)
	requireNoError(t, err)
}
