package native

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol/rpc"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/testutil/errtest"
	"github.com/hbrun/hbrun/internal/testutil/faultproxy"
)

// A proxySet has one fault-injection proxy for each server that a target has connected to.
type proxySet struct {
	mu      sync.Mutex
	proxies map[string]*faultproxy.Proxy
}

func addProxies(t *testing.T, config Config) (Config, *proxySet) {
	set := &proxySet{proxies: map[string]*faultproxy.Proxy{}}
	config.Dial = func(ctx context.Context, address string) (net.Conn, error) {
		set.mu.Lock()
		defer set.mu.Unlock()
		if set.proxies[address] == nil {
			set.proxies[address] = faultproxy.StartProxy(t, address)
		}
		return rpc.DialTCP(ctx, set.proxies[address].GetAddress())
	}
	return config, set
}

func (set *proxySet) setRule(rule faultproxy.Rule) {
	set.mu.Lock()
	defer set.mu.Unlock()
	for _, proxy := range set.proxies {
		proxy.SetRule(rule)
	}
}

// getRegionServerProxy returns the proxy for the server of the first region of testTable.
func (set *proxySet) getRegionServerProxy(t *testing.T, testTable *table) *faultproxy.Proxy {
	return set.getProxy(listRegions(t, testTable)[0].Server.Address)
}

func (set *proxySet) getProxy(address string) *faultproxy.Proxy {
	set.mu.Lock()
	defer set.mu.Unlock()
	return set.proxies[address]
}

// runCounters increments a counter and appends a byte in each round of eight workers, and verifies
// that each write was applied exactly once.
func runCounters(t *testing.T, testTable *table, shouldContinue func(round int) bool) {
	const workerCount = 8
	var group errgroup.Group
	var rounds [workerCount]int
	formatRowKey := func(worker int) string { return fmt.Sprintf("%08d", worker*2500) }
	for worker := range workerCount {
		group.Go(func() error {
			for ; shouldContinue(rounds[worker]); rounds[worker]++ {
				row := formatRowKey(worker)
				for _, mutation := range []hbase.Mutation{newMutation(hbase.Increment, row, "count", encodedOne), newMutation(hbase.Append, row, "text", "x")} {
					result, err := testTable.Mutate(t.Context(), mutation)
					if err != nil {
						return err
					}
					actual, expected := formatCells(result.Cells), formatExpectedCounters(row, rounds[worker]+1)[mutation.Kind]
					if result.Warning == "" && actual != expected {
						return fmt.Errorf("round %d returned %.100s, expected %.100s", rounds[worker], actual, expected)
					}
				}
			}
			return nil
		})
	}
	requireNoError(t, group.Wait())
	for worker, count := range rounds {
		expected := formatExpectedCounters(formatRowKey(worker), count)
		assertEqual(t, formatCells(mustGet(t, testTable, formatRowKey(worker), defaultQuery)), expected[hbase.Increment]+" "+expected[hbase.Append])
	}
}

func formatExpectedCounters(row string, count int) map[hbase.MutationKind]string {
	return map[hbase.MutationKind]string{
		hbase.Increment: formatCells(newPutCell(row, "count", 0, string(binary.BigEndian.AppendUint64(nil, uint64(count))))),
		hbase.Append:    formatCells(newPutCell(row, "text", 0, strings.Repeat("x", count))),
	}
}

func TestOperationsExecuteExactlyOnceDespiteDisconnects(t *testing.T) {
	config, proxies := addProxies(t, getSharedConfig(t))
	s := openSession(t, dialTarget(t, config), target.SessionOptions{})
	runWithDisconnects := func(name string, disconnectOneIn int, run func(*testing.T, *table)) {
		t.Run(name, func(t *testing.T) {
			testTable := openTable(t, s, newSchema(newID(), hbase.Private, 1, "00010000"))
			proxy := proxies.getRegionServerProxy(t, testTable)
			initialCount := proxy.GetDisconnectCount()
			proxy.SetRule(faultproxy.DisconnectRandomly(disconnectOneIn))
			defer proxy.SetRule(nil)
			for hasRun := false; !hasRun || proxy.GetDisconnectCount() == initialCount; hasRun = true {
				requireNoError(t, testTable.Truncate(t.Context()))
				run(t, testTable)
			}
			t.Log(proxy.GetDisconnectCount()-initialCount, "disconnects")
		})
	}
	runWithDisconnects("10,000 increments and 10,000 appends", 50, func(t *testing.T, testTable *table) {
		runCounters(t, testTable, func(round int) bool { return round < 1250 })
	})
	runWithDisconnects("loads, scans and gets neither lose nor duplicate rows", 60, func(t *testing.T, testTable *table) {
		rows := rowSequence{rowCount: 30_000, valueSize: 96}
		requireNoError(t, testTable.Load(t.Context(), rows.generateBlocks(nil), target.LoadOptions{}))
		rows.verifyByScan(t, testTable, false, nil)
		rows.verifyByScan(t, testTable, true, nil)
		rows.verifyByGets(t, testTable)
	})

	t.Run("a load adds one version to each row", func(t *testing.T) {
		testTable := openTable(t, s, newSchema("versions", hbase.Private, 3))
		proxy, rows := proxies.getRegionServerProxy(t, testTable), rowSequence{rowCount: 5000, valueSize: 96}
		requireNoError(t, testTable.Load(t.Context(), rows.generateBlocks(nil), target.LoadOptions{}))
		time.Sleep(time.Second) // gives the equal values of the two loads distinct timestamps
		proxy.SetRule(dropNextRequest())
		requireNoError(t, testTable.Load(t.Context(), rows.generateBlocks(runOnNthCall(1, func() { time.Sleep(time.Second) })), target.LoadOptions{}))
		allRows, _ := mustScan(t, testTable, hbase.Scan{Query: hbase.Query{Versions: 3, TimeRange: hbase.AllTime}})
		assertEqual(t, len(slices.Collect(allRows.IterateCells())), 2*rows.rowCount)
	})
	t.Run("schema changes", func(t *testing.T) {
		proxies.setRule(faultproxy.DisconnectRandomly(10))
		defer proxies.setRule(nil)
		other := openSession(t, s.target, target.SessionOptions{})
		requireNoError(t, openTable(t, other, newSchema("t", hbase.Private, 1)).Truncate(t.Context()))
		requireNoError(t, other.Close(t.Context()))
		assertEqual(t, hasResource(t, s.target, "hbrun_"+other.options.ID), false)
	})
}

func dropNextRequest() faultproxy.Rule {
	dropNext := faultproxy.DropNextResponse()
	return func(_ faultproxy.Direction, data []byte) faultproxy.Action {
		return dropNext(faultproxy.ToClient, data)
	}
}

func TestLostResponseIsRetriedOnlyIfIdempotent(t *testing.T) {
	config, proxies := addProxies(t, getSharedConfig(t))
	testTable := openTable(t, openSession(t, dialTarget(t, config), target.SessionOptions{}), newSchema("t", hbase.Private, 5))
	proxy := proxies.getRegionServerProxy(t, testTable)
	versionsQuery := hbase.Query{Versions: 5, TimeRange: hbase.AllTime}
	newMutateFunc := func(mutation hbase.Mutation) func() error {
		return func() error { _, err := testTable.Mutate(t.Context(), mutation); return err }
	}
	loadRows := func() error {
		return testTable.Load(t.Context(), func(yield func(hbase.Block, error) bool) {
			time.Sleep(time.Second) // a cell written at the start of a load could belong to the previous step
			yield(newPutCell("r", "q", hbase.LatestTimestamp, "loaded"), nil)
		}, target.LoadOptions{})
	}
	conditional := hbase.Mutation{Row: []byte("r"), Cells: newPutCell("r", "q", 2, "2"), Check: &hbase.Check{Family: testFamily, Qualifier: []byte("q"), Value: []byte("1")}}
	deleteLatestMarker := hbase.Block{}.AppendKeyValue([]byte("r"), testFamily, []byte("q"), hbase.LatestTimestamp, hbase.TypeDeleteVersion, nil)
	for _, test := range []struct {
		name     string
		run      func() error
		expected error
		row      string
	}{
		{"a put with an explicit timestamp is retried", newMutateFunc(hbase.Mutation{Row: []byte("r"), Cells: newPutCell("r", "q", 1, "1")}), nil, "r/q=1"},
		{"a conditional put is not retried", newMutateFunc(conditional), target.ErrUnknownOutcome, "r/q=2 r/q=1"},
		{"a delete of the latest version is not retried", newMutateFunc(hbase.Mutation{Kind: hbase.Delete, Row: []byte("r"), Cells: deleteLatestMarker}), target.ErrUnknownOutcome, "r/q=1"},
		{"a put without a timestamp is not retried", newMutateFunc(newMutation(hbase.Put, "r", "q", "put")), target.ErrUnknownOutcome, "r/q=put r/q=1"},
		{"a load reads its rows back", loadRows, nil, "r/q=loaded r/q=put r/q=1"},
	} {
		proxy.SetRule(faultproxy.DropNextResponse())
		err := test.run()
		if row := formatCells(mustGet(t, testTable, "r", versionsQuery)); !errors.Is(err, test.expected) || row != test.row {
			t.Errorf("%s: error %v and row %q, expected %v and %q", test.name, err, row, test.expected, test.row)
		}
		time.Sleep(time.Millisecond) // ensures a new timestamp
	}
}

func TestUnresponsiveServerCausesTimeout(t *testing.T) {
	getOneRow := func(testTable *table) error {
		_, _, err := testTable.Get(t.Context(), [][]byte{[]byte("r")}, defaultQuery)
		return err
	}
	loadRows := func(testTable *table) error {
		return testTable.Load(t.Context(), rowSequence{rowCount: 1 << 30, valueSize: 96}.generateBlocks(nil), target.LoadOptions{})
	}
	for _, test := range []struct {
		name        string
		injectFault func(*proxySet, *faultproxy.Proxy)
		run         func(*table) error
		expected    string
	}{
		{"all servers stop responding", func(set *proxySet, _ *faultproxy.Proxy) { set.setRule(faultproxy.DropAll) }, getOneRow, "did not respond within the timeout of 2s"},
		{"the region server stops responding during a load", func(_ *proxySet, p *faultproxy.Proxy) { p.SetRule(faultproxy.DropAll) }, loadRows, "did not respond within the timeout of 2s"},
		{"the only region server stops", func(_ *proxySet, p *faultproxy.Proxy) { p.Close() }, getOneRow, "refuses connections"},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			directConfig := getSharedConfig(t)
			config, proxies := addProxies(t, directConfig)
			config.Timeout = 2 * time.Second
			testTable := createTable(t, config)
			test.injectFault(proxies, proxies.getRegionServerProxy(t, testTable))
			err := test.run(testTable)
			errtest.AssertErrorContains(t, err, "the region server at localhost:")
			errtest.AssertErrorContains(t, err, test.expected)
			_, err = testTable.session.target.OpenSession(t.Context(), target.SessionOptions{ID: newID()})
			errtest.AssertErrorContains(t, err, test.expected)
			if err := testTable.session.Close(t.Context()); err != nil {
				errtest.AssertErrorContains(t, err, "run hbrun clean")
			}
			cleaner := dialTarget(t, directConfig)
			requireNoError(t, cleaner.dropOwnedTable(t.Context(), testTable.tag))
			requireNoError(t, cleaner.dropOwnedNamespace(t.Context(), testTable.session.newOwnerTag(testTable.name.Namespace)))
		})
	}
}

// A backtracking pattern occupies one handler, so the server sends nothing unless it is pinged. The
// value grows until the get takes longer than the timeout.
func TestSlowServerDoesNotCauseTimeout(t *testing.T) {
	config := getSharedConfig(t)
	config.Timeout = 2 * time.Second
	testTable := createTable(t, config)
	query := defaultQuery
	query.Filter = mustParseFilter(t, "ValueFilter(!=, 'regexstring:.*.*.*y')")
	for size, elapsed := 100, time.Duration(0); elapsed < config.Timeout*5/4; size += size / 4 {
		mustMutate(t, testTable, newMutation(hbase.Put, "r", "q", strings.Repeat("x", size)))
		startTime := time.Now()
		assertEqual(t, formatCells(mustGet(t, testTable, "r", query)), "r/q="+strings.Repeat("x", size))
		elapsed = time.Since(startTime)
	}
}

func TestOperationsFailOnDisabledOrDroppedTable(t *testing.T) {
	testTable := createTable(t, getSharedConfig(t))
	mustMutate(t, testTable, newMutation(hbase.Put, "r", "q", "v"))
	assertOperationsFail := func(expected string) {
		t.Helper()
		_, _, getErr := testTable.Get(t.Context(), [][]byte{[]byte("r")}, defaultQuery)
		_, putErr := testTable.Mutate(t.Context(), newMutation(hbase.Put, "r", "q", "v"))
		_, scanErr := testTable.Scan(t.Context(), hbase.Scan{Query: defaultQuery}, nil)
		_, openErr := testTable.session.OpenTable(t.Context(), newSchema(testTable.GetName(), hbase.Existing, 1))
		for _, err := range []error{getErr, putErr, scanErr, openErr, testTable.Flush(t.Context())} {
			errtest.AssertErrorContains(t, err, "table "+testTable.GetName()+expected)
		}
	}
	requireNoError(t, testTable.cluster.DisableTable(t.Context(), testTable.name))
	assertOperationsFail(" is disabled")
	requireNoError(t, testTable.cluster.DropTable(t.Context(), testTable.name))
	assertOperationsFail(" does not exist")
}
