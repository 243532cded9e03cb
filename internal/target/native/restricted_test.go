package native

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tsuna/gohbase/pb"
	"golang.org/x/sync/errgroup"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/native/cluster"
	"github.com/hbrun/hbrun/internal/testutil/faultproxy"
	"github.com/hbrun/hbrun/internal/testutil/hbasetest"
)

const serverRowThreshold = 300

// TestRestrictedServer shares one server with access control, quotas and limits between its subtests.
func TestRestrictedServer(t *testing.T) {
	const accessController = "org.apache.hadoop.hbase.security.access.AccessController"
	server := hbasetest.StartPrivateServer(t, hbasetest.Options{Settings: map[string]string{
		"hbase.security.authorization":           "true",
		"hbase.coprocessor.master.classes":       accessController,
		"hbase.coprocessor.region.classes":       accessController,
		"hbase.coprocessor.regionserver.classes": accessController,
		"hbase.quota.enabled":                    "true",
		"hbase.quota.refresh.period":             "300",
		"hbase.rowlock.wait.duration":            "1",
		"hbase.rpc.rows.warning.threshold":       fmt.Sprint(serverRowThreshold),
		"hbase.rpc.rows.size.threshold.reject":   "true",
	}})
	config := Config{Quorum: []string{server.ZK}}
	superuser := dialTarget(t, config)
	waitForSystemTable(t, superuser, "hbase:acl")
	waitForSystemTable(t, superuser, "hbase:quota")
	t.Run("RWXC on a namespace suffices for private tables", func(t *testing.T) { testNamespacePermissions(t, config, superuser) })
	t.Run("R on a table suffices to read it", func(t *testing.T) { testReadPermission(t, config, superuser) })
	for name, test := range map[string]func(*testing.T, Config){
		"increments are applied once despite row lock timeouts": testRowLockTimeouts,
		"a throttled scan retains its filter's state":           testThrottledPageFilter,
		"a throttled scan completes a row of several pages":     testThrottledWideRow,
		"throttled gets wait and do not read hbase:meta":        testThrottledGets,
		"batches shrink below the row threshold and a quota":    testBatchesShrink,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, config)
		})
	}
}

// waitForSystemTable waits for a table that the master creates after its initialization.
func waitForSystemTable(t *testing.T, backend *Target, name string) {
	requireNoError(t, cluster.PollUntil(t.Context(), func() (bool, error) {
		_, err := backend.cluster.NewLocator(hbase.ParseTableName(name)).ListKeyRanges(t.Context())
		return err == nil, nil
	}))
}

// A trafficCounter counts the occurrences of markers in the traffic of a region server.
type trafficCounter struct {
	mu     sync.Mutex
	counts map[string]int
}

// The markers of a trafficCounter.
const (
	throttleMarker    = "exceeded - wait"
	lockTimeoutMarker = "Timed out waiting for lock"
	thresholdMarker   = "Rejecting large batch"
	metaScanMarker    = protocol.MetaRegionName
)

func createObservedTable(t *testing.T, config Config, splits ...string) (*table, *trafficCounter) {
	config, proxies := addProxies(t, config)
	testTable, counter := createTable(t, config, splits...), &trafficCounter{counts: map[string]int{}}
	mustGet(t, testTable, "r", defaultQuery) // caches the layout
	proxies.getRegionServerProxy(t, testTable).SetRule(func(_ faultproxy.Direction, data []byte) faultproxy.Action {
		counter.mu.Lock()
		defer counter.mu.Unlock()
		for _, marker := range []string{throttleMarker, lockTimeoutMarker, thresholdMarker, metaScanMarker} {
			counter.counts[marker] += bytes.Count(data, []byte(marker))
		}
		return faultproxy.Forward
	})
	return testTable, counter
}

func (c *trafficCounter) getCount(marker string) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.counts[marker]
}

// repeatUntilSeen repeats operation until the server has sent marker. A new quota takes effect after a delay.
func (c *trafficCounter) repeatUntilSeen(t *testing.T, marker string, operation func()) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); c.getCount(marker) == 0 && !t.Failed(); {
		if time.Now().After(deadline) {
			t.Fatalf("the server did not send %q", marker)
		}
		operation()
	}
}

// writeCapacityUnits is a ThrottleType that gohbase's messages omit. A unit is 1 KiB.
const writeCapacityUnits pb.ThrottleType = 8

func setThrottle(t *testing.T, testTable *table, throttleType pb.ThrottleType, limitPerSecond uint64) {
	quota := &pb.TimedQuota{TimeUnit: new(pb.TimeUnit_SECONDS), SoftLimit: &limitPerSecond}
	request := &pb.SetQuotaRequest{TableName: protocol.EncodeTableName(testTable.name), Throttle: &pb.ThrottleRequest{Type: &throttleType, TimedQuota: quota}}
	requireNoError(t, testTable.cluster.CallMaster(t.Context(), "SetQuota", request, &pb.SetQuotaResponse{}))
	time.Sleep(time.Second) // avoids most repetitions in repeatUntilSeen
}

func runWorkers(t *testing.T, workerCount, callsPerWorker int, call func() error) {
	var group errgroup.Group
	for range workerCount {
		group.Go(func() (err error) {
			for i := 0; i < callsPerWorker && err == nil; i++ {
				err = call()
			}
			return err
		})
	}
	requireNoError(t, group.Wait())
}

func testRowLockTimeouts(t *testing.T, config Config) {
	const workerCount, callsPerWorker = 32, 5
	testTable, counter := createObservedTable(t, config)
	incrementCount := 0
	counter.repeatUntilSeen(t, lockTimeoutMarker, func() {
		runWorkers(t, workerCount, callsPerWorker, func() error {
			_, err := testTable.Mutate(t.Context(), newMutation(hbase.Increment, "r", "count", encodedOne))
			return err
		})
		incrementCount += workerCount * callsPerWorker
	})
	assertEqual(t, formatCells(mustGet(t, testTable, "r", defaultQuery)), formatExpectedCounters("r", incrementCount)[hbase.Increment])
}

// loadAndThrottleReads flushes the rows, because a read quota counts only the bytes of blocks.
func loadAndThrottleReads(t *testing.T, testTable *table, blocks ...hbase.Block) {
	requireNoError(t, testTable.Load(t.Context(), iterateBlocks(blocks...), target.LoadOptions{}))
	requireNoError(t, testTable.Flush(t.Context()))
	setThrottle(t, testTable, pb.ThrottleType_READ_SIZE, 3_000_000)
}

func testThrottledPageFilter(t *testing.T, config Config) {
	testTable, counter := createObservedTable(t, config)
	var rows []hbase.Block
	for i := range 1000 {
		rows = append(rows, newPutCell(fmt.Sprintf("%04d", i), "q", 1, strings.Repeat("x", 10_000)))
	}
	loadAndThrottleReads(t, testTable, rows...)
	scan := hbase.Scan{Query: defaultQuery}
	scan.Filter = mustParseFilter(t, "PageFilter(700)")
	counter.repeatUntilSeen(t, throttleMarker, func() {
		actual, _ := mustScan(t, testTable, scan)
		assertEqual(t, len(slices.Collect(actual.IterateRows())), 700)
	})
}

func testThrottledWideRow(t *testing.T, config Config) {
	testTable, counter := createObservedTable(t, config)
	var row hbase.Block
	for i := range 8 {
		row = append(row, newPutCell("r", fmt.Sprint(i), 1, strings.Repeat("x", 1_000_000))...)
	}
	loadAndThrottleReads(t, testTable, row)
	counter.repeatUntilSeen(t, throttleMarker, func() {
		actual, _ := mustScan(t, testTable, hbase.Scan{Query: defaultQuery})
		assertEqual(t, bytes.Equal(actual, row), true)
	})
}

func testThrottledGets(t *testing.T, config Config) {
	testTable, counter := createObservedTable(t, config)
	setThrottle(t, testTable, pb.ThrottleType_READ_NUMBER, 2)
	const getCount = 5
	counter.repeatUntilSeen(t, throttleMarker, func() {
		for range getCount {
			mustGet(t, testTable, "r", defaultQuery)
		}
	})
	assertEqual(t, counter.getCount(metaScanMarker), 0)
	// Exponential backoff alone causes 8 rejections in each delay of 500 ms.
	if count := counter.getCount(throttleMarker); count > 3*getCount {
		t.Errorf("%d of the requests for %d gets were throttled, expected at most %d", count, getCount, 3*getCount)
	}
}

func testBatchesShrink(t *testing.T, config Config) {
	testTable, counter := createObservedTable(t, config, "00000100")
	rows := rowSequence{rowCount: 2 * serverRowThreshold, valueSize: 8}
	loadRows := func() {
		requireNoError(t, testTable.Load(t.Context(), rows.generateBlocks(nil), target.LoadOptions{}))
	}
	loadRows()
	rows.verifyByGets(t, testTable)
	assertEqual(t, counter.getCount(thresholdMarker) > 0, true)

	// A server estimates 100 bytes for each put, so it never admits a batch of serverRowThreshold puts.
	setThrottle(t, testTable, writeCapacityUnits, 20)
	counter.repeatUntilSeen(t, throttleMarker, func() {
		rows.valueSize += 8
		loadRows()
	})
	rows.verifyByScan(t, testTable, false, nil)
	assertEqual(t, counter.getCount(metaScanMarker), 0)
}
