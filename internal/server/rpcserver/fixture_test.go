package rpcserver

import (
	"bufio"
	"bytes"
	"context"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/tsuna/gohbase/pb"

	"github.com/hbrun/hbrun/internal/engine"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/rpc"
	"github.com/hbrun/hbrun/internal/server/backend"
)

const testTimeout = 20 * time.Second

var (
	newestVersionQuery = hbase.Query{Versions: 1, TimeRange: hbase.AllTime}
	metaRegion         = protocol.RegionSpecifier{Name: []byte(protocol.MetaRegionName)}
)

// A fixture is a server on a loopback port.
type fixture struct {
	*Server
	t       testing.TB
	address string

	mutex    sync.Mutex
	logLines []string
	requests []backend.Request
}

func newUnboundFixture(t testing.TB, port int) *fixture {
	f := &fixture{t: t}
	f.Server = NewServer(backend.NewBackend(backend.Options{
		Engine: engine.NewEngine(engine.Options{}), Time: engine.RequestTime{Now: time.Now}, RPCPort: port,
		Log: func(line string) {
			f.mutex.Lock()
			defer f.mutex.Unlock()
			f.logLines = append(f.logLines, line)
		},
	}))
	t.Cleanup(f.Close)
	return f
}

// newFixture calls each configure function before the server accepts connections.
func newFixture(t testing.TB, configure ...func(*fixture)) *fixture {
	listener := listenOnLoopback(t)
	f := newUnboundFixture(t, listener.Addr().(*net.TCPAddr).Port)
	f.address = listener.Addr().String()
	for _, configure := range configure {
		configure(f)
	}
	serveListener(t, listener, f.ServeConnection)
	return f
}

func enableObserver(f *fixture) {
	f.backend.Observer = func(request backend.Request) {
		f.mutex.Lock()
		defer f.mutex.Unlock()
		request.Keys, request.Cells = slices.Clone(request.Keys), slices.Clone(request.Cells)
		for i, key := range request.Keys {
			request.Keys[i] = slices.Clone(key)
		}
		f.requests = append(f.requests, request)
	}
}

func (f *fixture) takeRequests() []backend.Request {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	requests := f.requests
	f.requests = nil
	return requests
}

func (f *fixture) getLogLines() []string {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return slices.Clone(f.logLines)
}

func listenOnLoopback(t testing.TB) net.Listener {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	requireNoError(t, err)
	return listener
}

func serveListener(t testing.TB, listener net.Listener, serve func(context.Context, net.Conn)) {
	// The server must outlive t.Context, because the cleanup of a client uses it.
	ctx, cancel := context.WithCancel(context.Background())
	var goroutines sync.WaitGroup
	goroutines.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			goroutines.Go(func() {
				serve(ctx, conn)
				_ = conn.Close()
			})
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		cancel()
		goroutines.Wait()
	})
}

// createTable creates a table with the family f, and returns its regions.
func (f *fixture) createTable(name string, splits ...string) (regions []protocol.RegionSpecifier) {
	schema := hbase.Schema{Families: []hbase.Family{hbase.NewFamily("f")}}
	for _, split := range splits {
		schema.Splits = append(schema.Splits, []byte(split))
	}
	table, err := f.backend.Engine.CreateTable(hbase.ParseTableName(name), schema)
	requireNoError(f.t, err)
	for _, region := range table.ListRegions() {
		regionName, _ := protocol.FormatRegionName(table.GetName(), region)
		regions = append(regions, protocol.RegionSpecifier{Name: regionName})
	}
	return regions
}

// A testClient sends frames on one connection.
type testClient struct {
	net.Conn
	t          testing.TB
	reader     *bufio.Reader
	lastCallID uint32
}

func (f *fixture) dialSocket() *testClient {
	conn, err := rpc.DialTCP(f.t.Context(), f.address)
	requireNoError(f.t, err)
	f.t.Cleanup(func() { _ = conn.Close() })
	requireNoError(f.t, conn.SetDeadline(time.Now().Add(testTimeout)))
	return &testClient{Conn: conn, t: f.t, reader: bufio.NewReader(conn)}
}

func (f *fixture) dialService(header rpc.ConnectionHeader) *testClient {
	c := f.dialSocket()
	c.writeBytes([]byte("HBas\x00\x50"))
	c.writeHeader(header)
	return c
}

var clientHeader = rpc.ConnectionHeader{Service: clientService, CodecClass: protocol.KeyValueCodec}

func (f *fixture) dialClient() *testClient { return f.dialService(clientHeader) }

func (c *testClient) writeBytes(data []byte) {
	_, err := c.Write(data)
	requireNoError(c.t, err)
}

func (c *testClient) writeHeader(header rpc.ConnectionHeader) { c.writeBytes(encodeHeader(header)) }

func encodeHeader(header rpc.ConnectionHeader) []byte {
	message := pb.MustMarshal(&pb.ConnectionHeader{ServiceName: &header.Service, CellBlockCodecClass: &header.CodecClass, CellBlockCompressorClass: &header.CompressorClass})
	return append([]byte{0, 0, 0, byte(len(message))}, message...)
}

func (c *testClient) encodeRequest(method string, payload protocol.Payload) []byte {
	var buffer bytes.Buffer
	c.lastCallID++
	rpc.WriteRequest(&buffer, rpc.Request{CallID: c.lastCallID, Method: method, Payload: payload})
	return buffer.Bytes()
}

func (c *testClient) readResponse() rpc.Response {
	c.t.Helper()
	response, err := rpc.ReadResponse(c.reader, 1<<30)
	requireNoError(c.t, err)
	return response
}

func (c *testClient) callMethod(method string, payload protocol.Payload) rpc.Response {
	c.t.Helper()
	c.writeBytes(c.encodeRequest(method, payload))
	response := c.readResponse()
	assertEqual(c.t, response.CallID, c.lastCallID)
	return response
}

func (c *testClient) decodeResponse[T any](response rpc.Response, decode func(protocol.Payload) (T, error)) T {
	c.t.Helper()
	if response.Exception != nil {
		c.t.Fatal(response.Exception)
	}
	decoded, err := decode(response.Payload)
	requireNoError(c.t, err)
	return decoded
}

func (c *testClient) sendMutation(region protocol.RegionSpecifier, mutation hbase.Mutation, nonce protocol.Nonce) rpc.Response {
	return c.callMethod(protocol.MutateMethod, protocol.EncodeMutateRequest(protocol.MutateRequest{Region: region, Mutation: mutation, Nonce: nonce}))
}

func (c *testClient) putRows(region protocol.RegionSpecifier, rows ...string) {
	c.t.Helper()
	for _, row := range rows {
		c.decodeResponse(c.sendMutation(region, newMutation(hbase.Put, row, "v"+row), protocol.Nonce{}), protocol.DecodeMutateResponse)
	}
}

func (c *testClient) getValue(region protocol.RegionSpecifier, row string) string {
	c.t.Helper()
	return joinValues(c.decodeResponse(c.callMethod(protocol.GetMethod, encodeGet(region, row)), protocol.DecodeGetResponse).Cells)
}

func (c *testClient) sendScan(request protocol.ScanRequest) rpc.Response {
	return c.callMethod(protocol.ScanMethod, protocol.EncodeScanRequest(request))
}

// readPage requests at most maxRows rows.
func (c *testClient) readPage(request protocol.ScanRequest, maxRows int) protocol.ScanResponse {
	c.t.Helper()
	request.MaxRows = maxRows
	return c.decodeResponse(c.sendScan(request), protocol.DecodeScanResponse)
}

func encodeGet(region protocol.RegionSpecifier, row string) protocol.Payload {
	return protocol.EncodeGetRequest(protocol.GetRequest{Region: region, Get: protocol.Get{Row: []byte(row), Query: newestVersionQuery}})
}

func newFullScan(region protocol.RegionSpecifier) protocol.ScanRequest {
	return protocol.NewOpenScannerRequest(region, hbase.Scan{Query: newestVersionQuery})
}

// newMutation writes the column f:q.
func newMutation(kind hbase.MutationKind, row, value string) hbase.Mutation {
	cells := hbase.Block(nil).AppendKeyValue([]byte(row), []byte("f"), []byte("q"), hbase.LatestTimestamp, hbase.TypePut, []byte(value))
	return hbase.Mutation{Kind: kind, Row: []byte(row), Cells: cells, Timestamp: hbase.LatestTimestamp}
}

func joinValues(cells hbase.Block) string {
	var values []string
	for cell := range cells.IterateCells() {
		values = append(values, string(cell.GetValue()))
	}
	return strings.Join(values, " ")
}

func requireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func assertEqual[T any](t testing.TB, actual, expected T) {
	t.Helper()
	if difference := cmp.Diff(expected, actual); difference != "" {
		t.Errorf("-expected +actual:\n%s", difference)
	}
}

func assertException(t testing.TB, actual *protocol.Exception, expectedClass, expectedText string) {
	t.Helper()
	if actual == nil || actual.Class != expectedClass || !strings.Contains(actual.Message, expectedText) {
		t.Errorf("the exception is %v, expected %s with %q", actual, expectedClass, expectedText)
	}
}
