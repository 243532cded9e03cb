package native

import (
	"bytes"
	"context"
	"errors"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tsuna/gohbase/pb"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/hbase2pb"
	"github.com/hbrun/hbrun/internal/protocol/rpc"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/native/cluster"
	"github.com/hbrun/hbrun/internal/testutil/errtest"
	"github.com/hbrun/hbrun/internal/testutil/faultproxy"
	"github.com/hbrun/hbrun/internal/testutil/hbasetest"
)

// listRegions uses a separate locator, so that the cache of the table under test stays stale.
func listRegions(t *testing.T, testTable *table) (regions []*cluster.Region) {
	requireNoError(t, testTable.cluster.NewLocator(testTable.name).RunWithLayout(t.Context(), func(layout *cluster.Layout) error {
		regions = layout.Regions
		_, err := layout.ListKeyRanges()
		return err
	}))
	return regions
}

func findRegion(t *testing.T, testTable *table, row []byte) *cluster.Region {
	regions := listRegions(t, testTable)
	return regions[slices.IndexFunc(regions, func(r *cluster.Region) bool { return len(r.Stop) == 0 || bytes.Compare(row, r.Stop) < 0 })]
}

func splitRegion(t *testing.T, testTable *table, row []byte) {
	request := &hbase2pb.SplitTableRegionRequest{RegionInfo: protocol.EncodeRegionInfo(findRegion(t, testTable, row).RegionInfo), SplitRow: row}
	requireNoError(t, testTable.cluster.RunProcedure(t.Context(), "SplitRegion", request))
}

func reopenRegion(t *testing.T, testTable *table, row []byte) {
	region := protocol.EncodeRegionSpecifier(findRegion(t, testTable, row).Specifier)
	requireNoError(t, testTable.cluster.CallMaster(t.Context(), "UnassignRegion", &pb.UnassignRegionRequest{Region: region}, &pb.UnassignRegionResponse{}))
	requireNoError(t, testTable.cluster.CallMaster(t.Context(), "AssignRegion", &pb.AssignRegionRequest{Region: region}, &pb.AssignRegionResponse{}))
}

// moveRegion returns after the region of row is on the server with the port of address.
func moveRegion(t *testing.T, testTable *table, row []byte, address string) {
	servers, err := testTable.cluster.ListLiveServers(t.Context())
	requireNoError(t, err)
	_, port, _ := net.SplitHostPort(address)
	server := servers[slices.IndexFunc(servers, func(s protocol.ServerName) bool { return strings.HasSuffix(s.Address, ":"+port) })]
	// MoveRegion accepts only the encoded name, which is the hash at the end of the region name.
	parts := bytes.Split(findRegion(t, testTable, row).Specifier.Name, []byte("."))
	region := protocol.EncodeRegionSpecifier(protocol.RegionSpecifier{Name: parts[len(parts)-2], IsEncoded: true})
	request := &pb.MoveRegionRequest{Region: region, DestServerName: protocol.EncodeServerName(server)}
	requireNoError(t, testTable.cluster.CallMaster(t.Context(), "MoveRegion", request, &pb.MoveRegionResponse{}))
	requireNoError(t, cluster.PollUntil(t.Context(), func() (bool, error) { return findRegion(t, testTable, row).Server == server, nil }))
}

// runOnNthCall returns a function that runs action on its nth call.
func runOnNthCall(n int, action func()) func() {
	return func() {
		n--
		if n == 0 {
			action()
		}
	}
}

// multiPageRows has 20 pages, so that prefetching does not reach the end of a scan.
var multiPageRows = rowSequence{rowCount: 20_000, valueSize: 2000}

// testOperationsDuring applies changeRegion to the region of the middle row during each kind of operation.
func testOperationsDuring(t *testing.T, config Config, changeRegion func(*testing.T, *table, []byte)) {
	middleRow := multiPageRows.formatKey(multiPageRows.rowCount / 2)
	newLoadedTable := func(t *testing.T) *table {
		testTable := createTable(t, config)
		requireNoError(t, testTable.Load(t.Context(), multiPageRows.generateBlocks(nil), target.LoadOptions{}))
		return testTable
	}
	t.Run("load", func(t *testing.T) {
		t.Parallel()
		testTable := createTable(t, config)
		requireNoError(t, testTable.Load(t.Context(), multiPageRows.generateBlocks(runOnNthCall(10, func() { changeRegion(t, testTable, middleRow) })), target.LoadOptions{}))
		multiPageRows.verifyByScan(t, testTable, false, nil)
	})
	for name, reversed := range map[string]bool{"scan": false, "reversed scan": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			testTable := newLoadedTable(t)
			multiPageRows.verifyByScan(t, testTable, reversed, runOnNthCall(1, func() { changeRegion(t, testTable, middleRow) }))
		})
	}
	t.Run("gets", func(t *testing.T) {
		t.Parallel()
		testTable := newLoadedTable(t)
		changeRegion(t, testTable, middleRow)
		multiPageRows.verifyByGets(t, testTable)
	})
	t.Run("single mutations", func(t *testing.T) {
		t.Parallel()
		testTable := createTable(t, config)
		runCountersDuring(t, testTable, func() { changeRegion(t, testTable, middleRow) })
	})
}

// runCountersDuring runs increments and appends from before event starts until after it ends.
func runCountersDuring(t *testing.T, testTable *table, event func()) {
	var eventEnded atomic.Bool
	started, finished := make(chan struct{}), make(chan struct{})
	signalStarted := sync.OnceFunc(func() { close(started) })
	go func() {
		defer close(finished)
		defer signalStarted()
		runCounters(t, testTable, func(round int) bool {
			if round == 10 {
				signalStarted()
			}
			return round < 10 || !eventEnded.Load()
		})
	}()
	defer func() {
		eventEnded.Store(true)
		<-finished
	}()
	<-started
	event()
}

func TestOperationsSucceedDuringRegionChanges(t *testing.T) {
	t.Run("split", func(t *testing.T) { testOperationsDuring(t, getSharedConfig(t), splitRegion) })
	t.Run("reopen", func(t *testing.T) { testOperationsDuring(t, getSharedConfig(t), reopenRegion) })
}

func TestTwoRegionServersOnHDFS(t *testing.T) {
	servers := hbasetest.StartCluster(t, hbasetest.Options{})
	// The timeout is shorter than a failover, which the client must still wait for.
	config := Config{Quorum: []string{servers.ZK}, Timeout: 5 * time.Second}
	moveToOtherServer := func(t *testing.T, testTable *table, row []byte) {
		_, port, _ := net.SplitHostPort(findRegion(t, testTable, row).Server.Address)
		otherIndex := slices.IndexFunc(servers.RegionServers, func(s string) bool { return !strings.HasSuffix(s, ":"+port) })
		moveRegion(t, testTable, row, servers.RegionServers[otherIndex])
	}
	t.Run("move", func(t *testing.T) { testOperationsDuring(t, config, moveToOtherServer) })
	t.Run("an increment is not retried on a server without its nonce", func(t *testing.T) {
		directTable := createTable(t, config)
		proxiedConfig, proxies := addProxies(t, Config{Quorum: config.Quorum, Timeout: time.Minute})
		testTable := openTable(t, openSession(t, dialTarget(t, proxiedConfig), target.SessionOptions{}), newSchema(directTable.GetName(), hbase.Existing, 1))
		mustGet(t, testTable, "r", defaultQuery)
		dropResponse, moveOnce := faultproxy.DropNextResponse(), sync.OnceFunc(func() { moveToOtherServer(t, directTable, nil) })
		proxies.getRegionServerProxy(t, testTable).SetRule(func(direction faultproxy.Direction, data []byte) faultproxy.Action {
			if direction == faultproxy.ToClient {
				moveOnce()
			}
			return dropResponse(direction, data)
		})
		_, err := testTable.Mutate(t.Context(), newMutation(hbase.Increment, "r", "count", encodedOne))
		assertEqual(t, errors.Is(err, target.ErrUnknownOutcome), true)
		assertEqual(t, formatCells(mustGet(t, testTable, "r", defaultQuery)), formatExpectedCounters("r", 1)[hbase.Increment])
	})
	t.Run("bulk load", func(t *testing.T) { testBulkLoad(t, config) })
	t.Run("a cluster without a responsive server fails after the timeout", func(t *testing.T) {
		proxiedConfig, proxies := addProxies(t, config)
		testTable := openTable(t, openSession(t, dialTarget(t, proxiedConfig), target.SessionOptions{}), newSchema(createTable(t, config).GetName(), hbase.Existing, 1))
		servers, err := testTable.cluster.ListLiveServers(t.Context())
		requireNoError(t, err)
		for _, server := range servers {
			_, err := testTable.cluster.CallRegionServer(t.Context(), server, rpc.ClientService.NewPingRequest())
			requireNoError(t, err)
			proxies.getProxy(server.Address).SetRule(faultproxy.DropAll)
		}
		startTime := time.Now()
		_, _, err = testTable.Get(t.Context(), [][]byte{[]byte("r")}, defaultQuery)
		errtest.AssertErrorContains(t, err, "did not respond within the timeout of 5s")
		assertEqual(t, time.Since(startTime) < 2*config.Timeout, true)
	})
	// The operations observe a timeout while the server is still registered, and then refused connections.
	t.Run("a server freezes and is then killed during a load, a scan and single operations", func(t *testing.T) {
		loadTable, scanTable, counterTable := createTable(t, config), createTable(t, config), createTable(t, config)
		for _, testTable := range []*table{loadTable, scanTable, counterTable} {
			moveRegion(t, testTable, nil, servers.RegionServers[0])
		}
		requireNoError(t, scanTable.Load(t.Context(), multiPageRows.generateBlocks(nil), target.LoadOptions{}))
		unresolvedTable := openWithUnresolvableServer(t, config, scanTable)
		var background sync.WaitGroup
		defer background.Wait()
		freezeServer := func() {
			servers.FreezeRegionServer(t, 0)
			background.Go(func() {
				time.Sleep(config.Timeout * 5 / 4)
				servers.KillRegionServer(t, 0)
			})
			background.Go(func() {
				key := multiPageRows.formatKey(0)
				assertEqual(t, formatCells(mustGet(t, unresolvedTable, string(key), defaultQuery)), formatCells(newPutCell(string(key), "", 0, multiPageRows.formatValue(key))))
			})
		}
		runCountersDuring(t, counterTable, func() {
			multiPageRows.verifyByScan(t, scanTable, false, runOnNthCall(1, func() {
				requireNoError(t, loadTable.Load(t.Context(), multiPageRows.generateBlocks(runOnNthCall(10, freezeServer)), target.LoadOptions{}))
			}))
		})
		multiPageRows.verifyByScan(t, loadTable, false, nil)
	})
}

// openWithUnresolvableServer opens testTable through a target whose later connections to the server of
// its first region fail with a DNS error. It closes the existing connection to that server.
func openWithUnresolvableServer(t *testing.T, config Config, testTable *table) *table {
	address := findRegion(t, testTable, nil).Server.Address
	var isUnresolvable atomic.Bool
	config, proxies := addProxies(t, config)
	dialProxy := config.Dial
	config.Dial = func(ctx context.Context, dialedAddress string) (net.Conn, error) {
		if dialedAddress == address && isUnresolvable.Load() {
			return nil, &net.DNSError{Name: "localhost", IsNotFound: true}
		}
		return dialProxy(ctx, dialedAddress)
	}
	opened := openTable(t, openSession(t, dialTarget(t, config), target.SessionOptions{}), newSchema(testTable.GetName(), hbase.Existing, 1))
	mustGet(t, opened, "r", defaultQuery)
	isUnresolvable.Store(true)
	proxies.getProxy(address).Close()
	return opened
}
