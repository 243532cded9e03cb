package rpcserver

import (
	"testing"
	"time"

	"github.com/tsuna/gohbase/pb"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/server/backend"
)

func TestScannerChecksSequenceAndSurvivesReconnection(t *testing.T) {
	f := newFixture(t)
	region, c := f.createTable("t")[0], f.dialClient()
	c.putRows(region, "a", "b", "c")
	opened := c.readPage(newFullScan(region), 0)
	assertEqual(t, opened.ScanPage, hbase.ScanPage{Cells: hbase.Block{}})
	newRequest := func(sequence uint64) protocol.ScanRequest {
		return protocol.NewNextPageRequest(opened.ScannerID, sequence, 0)
	}
	assertEqual(t, joinValues(c.readPage(newRequest(1), 1).Cells), "va")
	assertException(t, c.sendScan(newRequest(1)).Exception, outOfOrderScan, "Expected nextCallSeq: 2")

	c = f.dialClient()
	renewal := newRequest(2)
	renewal.Renew = true
	c.assertEmptyResponse(renewal)
	last := c.readPage(newRequest(3), 10)
	assertEqual(t, joinValues(last.Cells), "vb vc")
	assertEqual(t, last.RegionEnded, true)
	// A client that lost the last page must not conclude that the scan is complete.
	assertException(t, c.sendScan(newRequest(3)).Exception, outOfOrderScan, "Expected nextCallSeq: 4")
	c.assertEmptyResponse(newRequest(4))
	assertException(t, c.sendScan(protocol.NewNextPageRequest(7, 1, 0)).Exception, unknownScanner, "'7'")
}

func (c *testClient) assertEmptyResponse(request protocol.ScanRequest) {
	c.t.Helper()
	if response := c.sendScan(request); response.Exception != nil || len(response.Payload.Message) > 0 {
		c.t.Errorf("the response is %+v, expected an empty message", response)
	}
}

func TestFirstPageStatesScannerTimeout(t *testing.T) {
	var response pb.ScanResponse
	requireNoError(t, protocol.UnmarshalMessage(newFixture(t).dialClient().sendScan(newFullScan(metaRegion)).Payload.Message, &response))
	assertEqual(t, response.GetTtl(), 60_000)
}

func TestAbandonedScannerExpires(t *testing.T) {
	reported := make(chan time.Time, 1)
	f := newFixture(t, func(f *fixture) {
		f.scannerTimeout = 100 * time.Millisecond
		f.backend.Observer = func(request backend.Request) {
			if request.Operation == backend.Scan {
				reported <- time.Now()
			}
		}
	})
	region, c := f.createTable("t")[0], f.dialClient()
	c.putRows(region, "a", "b")
	openTime := time.Now()
	id := c.readPage(newFullScan(region), 1).ScannerID
	if lifetime := (<-reported).Sub(openTime); lifetime < f.scannerTimeout {
		t.Errorf("the scanner expired after %v, expected at least %v", lifetime, f.scannerTimeout)
	}
	assertException(t, c.sendScan(protocol.NewNextPageRequest(id, 1, 0)).Exception, unknownScanner, "expired")
}

func TestScannerLimitClosesLeastRecentlyUsed(t *testing.T) {
	f := newFixture(t, func(f *fixture) { f.maxScannerCount = 2 })
	region, c := f.createTable("t")[0], f.dialClient()
	c.putRows(region, "a", "b", "c", "d")
	first, second := c.readPage(newFullScan(region), 1).ScannerID, c.readPage(newFullScan(region), 1).ScannerID
	c.readPage(protocol.NewNextPageRequest(first, 1, 0), 1)
	c.readPage(newFullScan(region), 1)
	assertException(t, c.sendScan(protocol.NewNextPageRequest(second, 1, 0)).Exception, unknownScanner, "")
	assertEqual(t, joinValues(c.readPage(protocol.NewNextPageRequest(first, 2, 0), 1).Cells), "vc")
}

func TestScannerFailsAfterTableIsDisabled(t *testing.T) {
	f := newFixture(t)
	region, c := f.createTable("t")[0], f.dialClient()
	c.putRows(region, "a", "b")
	id := c.readPage(newFullScan(region), 1).ScannerID
	requireNoError(t, f.backend.Engine.SetTableEnabled(hbase.ParseTableName("t"), false))
	assertException(t, c.sendScan(protocol.NewNextPageRequest(id, 1, 0)).Exception, hbase.NotServingRegion, "")
}

func TestObserverReceivesScannerWhenFlushedAndExhausted(t *testing.T) {
	f := newFixture(t, enableObserver)
	region, c := f.createTable("t", "m")[0], f.dialClient()
	c.putRows(region, "a", "b", "c")
	c.readPage(newFullScan(metaRegion), 100)
	assertEqual(t, len(f.takeRequests()), 3)
	scan := hbase.Scan{Query: newestVersionQuery, Start: []byte("a"), IncludeStart: true, Stop: []byte("z")}
	id := c.readPage(protocol.NewOpenScannerRequest(region, scan), 1).ScannerID
	c.readPage(protocol.NewNextPageRequest(id, 1, 0), 1)
	assertEqual(t, f.takeRequests(), nil)

	f.FlushScanners()
	f.FlushScanners()
	c.readPage(protocol.NewNextPageRequest(id, 2, 0), 10)
	name := hbase.ParseTableName("t")
	assertEqual(t, f.takeRequests(), []backend.Request{
		{Operation: backend.Scan, Table: name, Scan: scan, Scanned: 2, Returned: 2, FirstKey: []byte("a"), LastKey: []byte("b"), CallCount: 2},
		{
			Operation: backend.Scan, Table: name, Scan: scan, Scanned: 1, Returned: 1, FirstKey: []byte("c"), LastKey: []byte("c"), CallCount: 1,
			CompletedRegion: &hbase.Region{Stop: []byte("m")},
		},
	})
}
