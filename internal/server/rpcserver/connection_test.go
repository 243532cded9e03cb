package rpcserver

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/protofield"
	"github.com/hbrun/hbrun/internal/protocol/rpc"
	"github.com/hbrun/hbrun/internal/server/backend"
)

func (c *testClient) assertClosed() {
	c.t.Helper()
	_, err := c.reader.ReadByte()
	if netError, isNetError := errors.AsType[net.Error](err); err == nil || isNetError && netError.Timeout() {
		c.t.Errorf("Read returned the error %v, expected a closed connection", err)
	}
}

func TestRegistryPreambleReturnsClusterID(t *testing.T) {
	f := newFixture(t)
	c := f.dialSocket()
	c.writeBytes([]byte("Regist"))
	response := c.readResponse()
	assertEqual(t, response.CallID, math.MaxUint32)
	assertEqual(t, string(new(protofield.Decoder).FindField(response.Payload.Message, 1).Bytes), f.backend.ClusterID)
	c.assertClosed()
}

func TestRegistryNamesServerInEveryRole(t *testing.T) {
	f := newFixture(t)
	c := f.dialService(rpc.ConnectionHeader{Service: registryService})
	expected := protocol.MarshalPayload(protocol.EncodeServerName(protocol.ServerName{Address: f.address, StartCode: uint64(f.backend.StartCode)})).Message
	for method, path := range map[string][]protofield.Number{
		"GetActiveMaster": {1}, "GetBootstrapNodes": {1}, "GetMasters": {1, 1}, "GetMetaRegionLocations": {1, 2},
	} {
		actual := c.callMethod(method, protocol.Payload{}).Payload.Message
		for _, number := range path {
			actual = new(protofield.Decoder).FindField(actual, number).Bytes
		}
		assertEqual(t, actual, expected)
	}
	assertException(t, c.callMethod("GetOther", protocol.Payload{}).Exception, hbase.DoNotRetry, "GetOther")
}

func TestSecureClientIsSwitchedToSimpleAuthentication(t *testing.T) {
	f := newFixture(t)
	region, c := f.createTable("t")[0], f.dialSocket()
	c.writeBytes([]byte("Securi"))
	assertException(t, c.readResponse().Exception, "org.apache.hadoop.hbase.ipc.SecurityNotEnabledException", "not enabled")
	c.writeBytes([]byte("HBas\x00\x51\x00\x00\x00\x05token"))
	var statusAndLength [2]int32
	requireNoError(t, binary.Read(c.reader, binary.BigEndian, &statusAndLength))
	assertEqual(t, statusAndLength, [2]int32{0, -88})
	c.writeHeader(clientHeader)
	c.putRows(region, "a")
	assertEqual(t, c.getValue(region, "a"), "va")
}

func TestProtocolViolationClosesOnlyItsConnection(t *testing.T) {
	f := newFixture(t, func(f *fixture) { f.maxFrameSize = 1000 })
	region, healthy := f.createTable("t")[0], f.dialClient()
	healthy.putRows(region, "a")

	c := f.dialSocket()
	c.writeBytes([]byte("GET / "))
	assertException(t, c.readResponse().Exception, "org.apache.hadoop.hbase.ipc.FatalConnectionException", `the preamble is "GET / "`)
	c.assertClosed()

	c = f.dialClient()
	c.writeBytes([]byte("\x00\x00\x00\x02\x7f\x00"))
	c.assertClosed()

	c = f.dialClient()
	response := c.sendMutation(region, newMutation(hbase.Put, "a", strings.Repeat("x", 1000)), protocol.Nonce{})
	assertException(t, response.Exception, requestTooBig, "expected at most 1000")
	c.assertClosed()

	assertEqual(t, healthy.getValue(region, "a"), "va")
}

func TestIncompleteFrameTimesOutAndIdleConnectionDoesNot(t *testing.T) {
	f := newFixture(t, func(f *fixture) { f.ioTimeout = 300 * time.Millisecond })
	region, idle, incomplete := f.createTable("t")[0], f.dialClient(), f.dialClient()
	idle.putRows(region, "a")
	incomplete.writeBytes(incomplete.encodeRequest(protocol.GetMethod, encodeGet(region, "a"))[:10])
	incomplete.assertClosed()
	f.dialSocket().assertClosed()
	assertEqual(t, idle.getValue(region, "a"), "va")
}

func TestPanicFailsCallAndClosesOnlyItsConnection(t *testing.T) {
	f := newFixture(t, func(f *fixture) {
		f.backend.Observer = func(request backend.Request) {
			if request.Operation == backend.Put {
				panic("test panic")
			}
		}
	})
	region, c, healthy := f.createTable("t")[0], f.dialClient(), f.dialClient()
	assertException(t, c.sendMutation(region, newMutation(hbase.Put, "a", "v"), protocol.Nonce{}).Exception, hbase.DoNotRetry, "test panic")
	c.assertClosed()
	assertEqual(t, healthy.getValue(region, "a"), "v")
}

func TestSlowCallsDoNotBlockLaterCallsUpToLimit(t *testing.T) {
	started, release := make(chan struct{}, 2*maxConcurrentCalls), make(chan struct{})
	f := newFixture(t, func(f *fixture) {
		f.backend.Observer = func(request backend.Request) {
			if string(request.Keys[0]) == "slow" {
				started <- struct{}{}
				<-release
			}
		}
	})
	region, c := f.createTable("t")[0], f.dialClient()
	encodeCall := func(row string) []byte { return c.encodeRequest(protocol.GetMethod, encodeGet(region, row)) }
	c.writeBytes(slices.Concat(encodeCall("fast"), encodeCall("slow"), encodeCall("fast")))
	assertEqual(t, []uint32{c.readResponse().CallID, c.readResponse().CallID}, []uint32{1, 3})
	for range maxConcurrentCalls {
		c.writeBytes(encodeCall("slow"))
	}
	for range maxConcurrentCalls {
		<-started
	}
	time.Sleep(10 * supervisionInterval)
	assertEqual(t, len(started), 0)
	close(release)
	for range maxConcurrentCalls + 1 {
		c.decodeResponse(c.readResponse(), protocol.DecodeGetResponse)
	}
}

func TestPipelinedCallsReturnTheirOwnResults(t *testing.T) {
	f := newFixture(t)
	region, c := f.createTable("t")[0], f.dialClient()
	values := map[string]string{"a": "small", "b": strings.Repeat("large", largeFrameSize/4)}
	for row, value := range values {
		c.decodeResponse(c.sendMutation(region, newMutation(hbase.Put, row, value), protocol.Nonce{}), protocol.DecodeMutateResponse)
	}
	var frames bytes.Buffer
	expected := map[uint32]string{}
	for i := range 60 {
		row := []string{"a", "a", "b"}[i%3]
		frames.Write(c.encodeRequest(protocol.GetMethod, encodeGet(region, row)))
		expected[c.lastCallID] = values[row]
	}
	c.writeBytes(frames.Bytes())
	for range 60 {
		response := c.readResponse()
		if actual := joinValues(c.decodeResponse(response, protocol.DecodeGetResponse).Cells); actual != expected[response.CallID] {
			t.Fatalf("call %d returned %.20q, expected %.20q", response.CallID, actual, expected[response.CallID])
		}
		delete(expected, response.CallID)
	}
}

// A scriptedConn reads a fixed input and discards its output.
type scriptedConn struct {
	net.Conn
	input io.Reader
}

func (c scriptedConn) Read(buffer []byte) (int, error) { return c.input.Read(buffer) }
func (scriptedConn) Write(data []byte) (int, error)    { return len(data), nil }
func (scriptedConn) LocalAddr() net.Addr               { return &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)} }

// newFuzzServer returns a server without a listener that has a table with one row, and example requests by method.
func newFuzzServer(t testing.TB) (*fixture, map[string][]protocol.Payload) {
	f := newUnboundFixture(t, 0)
	enableObserver(f)
	f.maxFrameSize = 1 << 20
	region, put, get := f.createTable("t", "m")[0], newMutation(hbase.Put, "a", "12345678"), protocol.Get{Row: []byte("a"), Query: newestVersionQuery}
	table, _, err := f.backend.FindRegion(region)
	requireNoError(t, err)
	_, err = table.Mutate(t.Context(), put, f.backend.Time)
	requireNoError(t, err)
	increment := newMutation(hbase.Increment, "a", "12345678")
	actions := []protocol.Action{{Mutation: &put}, {Index: 1, Mutation: &increment, Nonce: 1}, {Index: 2, Get: &get}}
	check := &hbase.Check{Family: []byte("f"), Qualifier: []byte("q")}
	return f, map[string][]protocol.Payload{
		protocol.GetMethod:    {encodeGet(region, "a"), encodeGet(metaRegion, "t")},
		protocol.MutateMethod: {protocol.EncodeMutateRequest(protocol.MutateRequest{Region: region, Mutation: increment, Nonce: protocol.Nonce{Value: 1}})},
		protocol.MultiMethod: {protocol.EncodeMultiRequest(protocol.MultiRequest{Regions: []protocol.RegionAction{
			{Region: region, Actions: actions}, {Region: region, Actions: actions[:2], IsAtomic: true, Check: check},
		}})},
		protocol.ScanMethod: {
			protocol.EncodeScanRequest(newFullScan(region)), protocol.EncodeScanRequest(protocol.NewNextPageRequest(1, 1, 1)),
			protocol.EncodeScanRequest(protocol.NewOpenScannerRequest(metaRegion, protocol.NewMetaScan(table.GetName()))),
		},
	}
}

func FuzzServeConnection(f *testing.F) {
	_, examples := newFuzzServer(f)
	f.Add([]byte("SecuriRegist"))
	for method, payloads := range examples {
		stream := slices.Concat([]byte("HBas\x00\x51\x00\x00\x00\x00"), encodeHeader(clientHeader))
		for _, payload := range payloads {
			stream = append(stream, new(testClient).encodeRequest(method, payload)...)
		}
		f.Add(stream)
	}
	f.Fuzz(func(t *testing.T, stream []byte) {
		server, _ := newFuzzServer(t)
		conn, _ := net.Pipe()
		server.ServeConnection(t.Context(), scriptedConn{conn, bytes.NewReader(stream)})
		if log := strings.Join(server.getLogLines(), "\n"); strings.Contains(log, "internal error in hbrun") {
			t.Fatal(log)
		}
	})
}

func FuzzDispatchRequest(f *testing.F) {
	_, examples := newFuzzServer(f)
	for method, payloads := range examples {
		for _, payload := range payloads {
			f.Add(method, payload.Message, []byte(payload.Cells), uint8(0))
			f.Add(method, payload.Message, []byte(payload.Cells), uint8(1))
		}
	}
	f.Fuzz(func(t *testing.T, method string, message, cells []byte, codecIndex uint8) {
		server, _ := newFuzzServer(t)
		codecs := []string{protocol.KeyValueCodec, "", protocol.KeyValueCodec + "WithTags"}
		header := rpc.ConnectionHeader{Service: clientService, CodecClass: codecs[int(codecIndex)%len(codecs)]}
		for range 2 { // the second call reads what the first one wrote
			c := call{Server: server.Server, client: newClient(scriptedConn{}.LocalAddr(), header), ctx: t.Context()}
			_, err := c.executeRequest(rpc.Request{Method: method, Payload: protocol.Payload{Message: message, Cells: cells}})
			requireNoError(t, err)
		}
	})
}
