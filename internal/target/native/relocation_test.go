package native

import (
	"bytes"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/rpc"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/testutil/faultproxy"
)

func TestSplitReloadsOnlyTheAffectedRegion(t *testing.T) {
	directTable := createTable(t, getSharedConfig(t), "b,", "d,")
	config, proxies := addProxies(t, getSharedConfig(t))
	testTable := openTable(t, openSession(t, dialTarget(t, config), target.SessionOptions{}), newSchema(directTable.GetName(), hbase.Existing, 1))
	mustMutate(t, testTable, newMutation(hbase.Put, "c", "q", "v"))
	regions := listRegions(t, directTable)
	splitRegion(t, directTable, []byte("c"))
	var hasReadOtherRegion atomic.Bool
	proxies.getRegionServerProxy(t, testTable).SetRule(func(_ faultproxy.Direction, data []byte) faultproxy.Action {
		if bytes.Contains(data, regions[0].Specifier.Name) || bytes.Contains(data, regions[2].Specifier.Name) {
			hasReadOtherRegion.Store(true)
		}
		return faultproxy.Forward
	})
	assertEqual(t, formatCells(mustGet(t, testTable, "c", defaultQuery)), "c/q=v")
	assertEqual(t, hasReadOtherRegion.Load(), false)
}

// The filter backtracks on each value, so the entire scan would take minutes. Without the request's
// timeout, the first heartbeat would follow after 30 s.
func TestRequestTimeoutCausesScanHeartbeat(t *testing.T) {
	testTable := createTable(t, getSharedConfig(t))
	var rows hbase.Block
	for i := range 10_000 {
		rows = append(rows, newPutCell(fmt.Sprint(i), "q", 1, strings.Repeat("x", 70))...)
	}
	requireNoError(t, testTable.Load(t.Context(), iterateBlocks(rows), target.LoadOptions{}))
	scan, region := hbase.Scan{Query: defaultQuery}, findRegion(t, testTable, nil)
	scan.Filter = mustParseFilter(t, "ValueFilter(=, 'regexstring:.*.*.*y')")
	startTime := time.Now()
	payload, err := testTable.cluster.CallRegionServer(t.Context(), region.Server, rpc.Request{
		Method: protocol.ScanMethod, Payload: protocol.EncodeScanRequest(protocol.NewOpenScannerRequest(region.Specifier, scan)), Timeout: 4 * time.Second,
	})
	requireNoError(t, err)
	page, err := protocol.DecodeScanResponse(payload)
	requireNoError(t, err)
	if elapsed := time.Since(startTime); page.RegionEnded || page.ScanEnded || elapsed > 10*time.Second {
		t.Errorf("page %+v after %v, expected a heartbeat after about 2s", page, elapsed)
	}
}
