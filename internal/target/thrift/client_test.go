package thrift_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"runtime"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol/thriftconfig"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/thrift"
	"github.com/hbrun/hbrun/internal/testutil/errtest"
	"github.com/hbrun/hbrun/internal/testutil/faultproxy"
	"github.com/hbrun/hbrun/internal/testutil/hbasetest"
)

func TestDialWithWrongOptionsSuggestsCorrectURL(t *testing.T) {
	runOnGateways(t, allGateways, func(t *testing.T, options thriftconfig.Options) {
		correct := hbasetest.GetSharedGateway(t, options)
		correct.Timeout = 30 * time.Second
		var group errgroup.Group
		group.SetLimit(3) // each attempt occupies up to 4 of the gateway's 16 worker threads
		for _, wrongOptions := range thriftconfig.ListOptions() {
			if wrongOptions != options {
				group.Go(func() error {
					_, err := thrift.Dial(t.Context(), thriftconfig.Endpoint{Address: correct.Address, Options: wrongOptions, Timeout: correct.Timeout})
					errtest.AssertErrorContains(t, err, "use --target '"+correct.FormatURL()+"'")
					return nil
				})
			}
		}
		requireNoError(t, group.Wait())
	})
}

// startStubServer returns the address of a server that sends response on every connection.
func startStubServer(t *testing.T, response string) string {
	listener := requireValue(net.Listen("tcp", "127.0.0.1:0"))(t)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				_, _ = io.WriteString(conn, response)
				_, _ = io.Copy(io.Discard, conn)
				_ = conn.Close()
			}()
		}
	}()
	return listener.Addr().String()
}

// encodeReply returns a reply message in the binary protocol, up to the start of its fields.
func encodeReply(method string, sequenceID byte) string {
	return fmt.Sprintf("\x80\x01\x00\x02\x00\x00\x00%c%s\x00\x00\x00%c", len(method), method, sequenceID)
}

func TestDialIdentifiesOtherServers(t *testing.T) {
	webServer := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(webServer.Close)
	closedServer := httptest.NewServer(nil)
	closedServer.Close()
	for _, test := range []struct{ address, expected string }{
		{closedServer.Listener.Addr().String(), "refuses connections"},
		{startStubServer(t, "HTTP/1.1 400 Illegal character\r\n\r\n"), "uses HTTP"},
		{startStubServer(t, "\x04\x00\x00\x00\x13Invalid status -128"), "requires Kerberos"},
		{startStubServer(t, "\x15\x03\x03\x00\x02\x02\x0a"), "requires TLS"},
		{startStubServer(t, "\xFF\xFF\xFF\xFFgarbage"), "did not send a valid Thrift response"},
		{startStubServer(t, encodeReply("otherMethod", 1)+"\x00"), "did not send a valid Thrift response"},
		{startStubServer(t, encodeReply("getThriftServerType", 9)+"\x00"), "did not send a valid Thrift response"},
	} {
		_, err := thrift.Dial(t.Context(), thriftconfig.Endpoint{Address: test.address})
		errtest.AssertErrorContains(t, err, test.expected)
	}
	// This server waits for a line terminator.
	_, err := thrift.Dial(t.Context(), thriftconfig.Endpoint{Address: webServer.Listener.Addr().String(), Timeout: time.Second})
	errtest.AssertErrorContains(t, err, "did not respond within timeout=1s")
}

func TestOversizedListIsRejectedBeforeAllocation(t *testing.T) {
	const listOf2Pow27Strings = "\x0F\x00\x00\x0B\x08\x00\x00\x00" // field 0
	address := startStubServer(t, encodeReply("getThriftServerType", 1)+"\x00"+encodeReply("getTableNames", 2)+listOf2Pow27Strings)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := thrift.Dial(t.Context(), thriftconfig.Endpoint{Address: address})
	runtime.ReadMemStats(&after)
	errtest.AssertErrorContains(t, err, "during getTableNames")
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 16<<20 {
		t.Errorf("Dial allocated %d bytes, expected at most 16 MB", allocated)
	}
}

// openProxiedTable opens one table twice: directly, and through a proxy with the given timeout.
func openProxiedTable(t *testing.T, options thriftconfig.Options, timeout time.Duration) (direct, proxied target.Table, _ *faultproxy.Proxy) {
	direct = openTable(t, openGatewaySession(t, options), "t", hbase.Private)
	endpoint, proxy := startGatewayProxy(t, options)
	endpoint.Timeout = timeout
	endpoint = requireValue(thriftconfig.ParseURL(endpoint.FormatURL()))(t)
	return direct, openTable(t, openSession(t, dialGateway(t, endpoint)), direct.GetName(), hbase.Existing), proxy
}

func getRow(t *testing.T, table target.Table) (string, error) {
	rows, _, err := table.Get(t.Context(), [][]byte{[]byte("r")}, newestVersionQuery)
	return formatBlocks(rows...), err
}

func assertUnknownOutcome(t *testing.T, err error) {
	t.Helper()
	if !errors.Is(err, target.ErrUnknownOutcome) {
		t.Errorf("actual error is %v, expected target.ErrUnknownOutcome", err)
	}
}

func TestLostResponseRetriesReadButNotWrite(t *testing.T) {
	runOnGateways(t, bufferedGateways, func(t *testing.T, options thriftconfig.Options) {
		_, table, proxy := openProxiedTable(t, options, 0)
		proxy.SetRule(faultproxy.DropNextResponse())
		_, err := table.Mutate(t.Context(), newMutation(hbase.Append, newCell("r", "x")))
		assertUnknownOutcome(t, err)
		requireValue(getRow(t, table))(t) // so that the next response is not a new connection's handshake
		proxy.SetRule(faultproxy.DropNextResponse())
		actual, expected := requireValue(getRow(t, table))(t), formatBlocks(newCell("r", "x"))
		if actual != expected || proxy.GetDisconnectCount() != 2 {
			t.Errorf("the row is %s after %d disconnects, expected %s after 2", actual, proxy.GetDisconnectCount(), expected)
		}
	})
}

func TestScanFailsIfConnectionIsLost(t *testing.T) {
	direct, table, proxy := openProxiedTable(t, v1Buffered, 0)
	var rows hbase.Block
	for i := range 1000 {
		rows = append(rows, newCell(fmt.Sprint(i), "v")...)
	}
	requireNoError(t, direct.Load(t.Context(), iterateBlocks(rows), target.LoadOptions{}))
	_, err := table.Scan(t.Context(), hbase.Scan{Query: newestVersionQuery}, func(hbase.Block) error {
		proxy.SetRule(faultproxy.DropNextResponse())
		return nil
	})
	errtest.AssertErrorContains(t, err, "was lost during scannerGetList")
}

func TestUnresponsiveGatewayFailsAfterTimeout(t *testing.T) {
	const timeout = 3 * time.Second
	runOnGateways(t, bufferedGateways, func(t *testing.T, options thriftconfig.Options) {
		_, table, proxy := openProxiedTable(t, options, timeout)
		proxy.SetRule(faultproxy.DropAll)
		start := time.Now()
		_, err := table.Mutate(t.Context(), newMutation(hbase.Put, newCell("r", "x")))
		errtest.AssertErrorContains(t, err, "did not respond within timeout=3s")
		assertUnknownOutcome(t, err)
		_, err = getRow(t, table) // fails immediately
		errtest.AssertErrorContains(t, err, "did not respond within timeout=3s")
		if elapsed := time.Since(start); elapsed < timeout || elapsed >= 2*timeout {
			t.Errorf("the two calls failed after %v, expected about %v", elapsed, timeout)
		}
	})
}

func TestSlowCallMayExceedTimeoutWhileGatewayResponds(t *testing.T) {
	const timeout = 3 * time.Second
	_, table, proxy := openProxiedTable(t, v1Buffered, timeout)
	proxy.SetRule(func(direction faultproxy.Direction, data []byte) faultproxy.Action {
		if direction == faultproxy.ToServer && bytes.Contains(data, []byte("delayed")) {
			time.Sleep(timeout * 3 / 2)
		}
		return faultproxy.Forward
	})
	requireValue(table.Mutate(t.Context(), newMutation(hbase.Put, newCell("r", "delayed"))))(t)
	assertTableContent(t, table, newCell("r", "delayed"))
}

func TestCancellationInterruptsCall(t *testing.T) {
	_, table, proxy := openProxiedTable(t, v1Buffered, 0)
	ctx, cancel := context.WithCancel(t.Context())
	proxy.SetRule(func(faultproxy.Direction, []byte) faultproxy.Action {
		cancel()
		return faultproxy.Drop
	})
	if _, err := table.Mutate(ctx, newMutation(hbase.Put, newCell("r", "x"))); !errors.Is(err, context.Canceled) {
		t.Errorf("Mutate returned %v, expected context.Canceled", err)
	}
}

func TestWorkersShareConnectionsBeyondGatewayThreadCount(t *testing.T) {
	const workerCount, scanCount = 12, 240
	server := hbasetest.StartPrivateServer(t, hbasetest.Options{
		Gateways: []thriftconfig.Options{v1Buffered}, Settings: map[string]string{"hbase.thrift.minWorkerThreads": "2"},
	})
	table := openTable(t, openSession(t, dialGateway(t, server.ListGateways()[0])), "t", hbase.Private)
	encodeCounter := func(value uint64) hbase.Block { return newCell("r", string(binary.BigEndian.AppendUint64(nil, value))) }
	increment := newMutation(hbase.Increment, encodeCounter(1))
	requireValue(table.Mutate(t.Context(), increment))(t)
	var group errgroup.Group
	group.SetLimit(workerCount)
	for range scanCount {
		group.Go(func() error { // writes during a scan, as a load from a scan does
			_, err := table.Scan(t.Context(), hbase.Scan{Query: newestVersionQuery}, func(hbase.Block) error {
				_, err := table.Mutate(t.Context(), increment)
				return err
			})
			return err
		})
	}
	requireNoError(t, group.Wait())
	assertTableContent(t, table, encodeCounter(1+scanCount))
}
