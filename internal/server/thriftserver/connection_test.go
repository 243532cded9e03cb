package thriftserver

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"os"
	"runtime"
	"strings"
	"testing"

	apache "github.com/apache/thrift/lib/go/thrift"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol/thriftconfig"
	"github.com/hbrun/hbrun/internal/server/backend"
)

// createTestTable creates the table t, with the family f and a split at row m.
func createTestTable(t testing.TB, b *backend.Backend) *backend.Backend {
	_, err := b.Engine.CreateTable(hbase.ParseTableName("t"), hbase.Schema{Families: []hbase.Family{hbase.NewFamily("f")}, Splits: [][]byte{[]byte("m")}})
	requireNoError(t, err)
	return b
}

// A replayConn is a client that sends its input and then disconnects.
type replayConn struct {
	net.Conn
	input  io.Reader
	output bytes.Buffer
}

func (c *replayConn) Read(buffer []byte) (int, error) { return c.input.Read(buffer) }
func (c *replayConn) Write(data []byte) (int, error)  { return c.output.Write(data) }
func (*replayConn) LocalAddr() net.Addr               { return &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)} }

func encodeCall(t testing.TB, options thriftconfig.Options, method string, arguments ...any) []byte {
	buffer := apache.NewTMemoryBuffer()
	requireNoError(t, writeCall(newProtocol(buffer, options, &apache.TConfiguration{}), method, arguments...))
	return buffer.Bytes()
}

func TestOnePortServesEveryEncodingWithSortedColumns(t *testing.T) {
	endpoint := startServer(t, createTestTable(t, newTestBackend(nil)), optionsV1)
	var mutations []fields
	for _, qualifier := range []string{"c", "\x80", "", "b", "a"} {
		mutations = append(mutations, fields{2: "f:" + qualifier, 3: qualifier})
	}
	dialClient(t, endpoint).assertResponse(voidResponse, "mutateRowTs", "t", "r", mutations, int64(7))
	const expected = `{0:[{1:"r" 2:<"f:"={1:"" 2:7} "f:\x80"={1:"\x80" 2:7} "f:a"={1:"a" 2:7} "f:b"={1:"b" 2:7} "f:c"={1:"c" 2:7}>}]}`
	for _, options := range thriftconfig.ListOptions() {
		for _, hasVersionedHeader := range []bool{true, false} {
			conn := dialSocket(t, endpoint)
			transport := apache.NewStreamTransport(bufio.NewReader(conn), bufio.NewWriter(conn))
			client := &rawClient{t, endpoint, conn, newProtocol(transport, options, &apache.TConfiguration{TBinaryStrictWrite: &hasVersionedHeader})}
			for range 2 {
				if actual := client.callMethod("getRow", "t", "r"); actual != expected {
					t.Errorf("with %v and hasVersionedHeader %t, getRow returned %s, expected %s", options, hasVersionedHeader, actual, expected)
				}
			}
		}
	}
}

func TestCallOfOtherVersionNamesThePort(t *testing.T) {
	b := createTestTable(t, newTestBackend(nil))
	v1, v2 := startServer(t, b, optionsV1), startServer(t, b, optionsV2)
	client := dialClient(t, v1)
	client.assertResponse(`^!.*'openScanner' is a method of Thrift 2, but this port serves Thrift 1.* 2:1\}`, "openScanner", "t", fields{})
	client.assertResponse(`^!.*does not support the Thrift 1 method \\"grant\\".* 2:1\}`, "grant", fields{1: "user"})
	client.assertResponse(`^\{0:1\}$`, "getThriftServerType")
	dialClient(t, v2).assertResponse(`^!.*'getTableNames' is a method of Thrift 1`, "getTableNames")

	// The two services have different arguments under these names.
	name, put := fields{2: "t"}, fields{1: "r", 2: []fields{{1: "f", 2: "q", 3: "v"}}}
	for method, arguments := range map[string][2][]any{
		"get":            {{"t", "r", "f"}, {"t", fields{1: "r"}}},
		"mutateRow":      {{"t", "r", []fields{}}, {"t", fields{1: "r", 2: []fields{}}}},
		"append":         {{fields{1: "t", 2: "r", 3: []string{}, 4: []string{}}}, {"t", put}},
		"increment":      {{fields{1: "t", 2: "r", 3: "f:q"}}, {"t", fields{1: "r", 2: []fields{}}}},
		"checkAndPut":    {{"t", "r", "f:q", nil, "v", fields{2: "f:q"}}, {"t", "r", "f", "q", "v", put}},
		"createTable":    {{"t", []fields{}}, {fields{1: name}}},
		"deleteTable":    {{"t"}, {name}},
		"enableTable":    {{"t"}, {name}},
		"disableTable":   {{"t"}, {name}},
		"isTableEnabled": {{"t"}, {name}},
	} {
		dialClient(t, v2).assertResponse(`^!.*this port serves Thrift 2, and a Thrift 1 client`, method, arguments[0]...)
		dialClient(t, v1).assertResponse(`^!.*this port serves Thrift 1, and a Thrift 2 client`, method, arguments[1]...)
	}
}

func TestMalformedInputClosesOnlyItsConnection(t *testing.T) {
	const header = "\x80\x01\x00\x01\x00\x00\x00\x07getRows\x00\x00\x00\x01"
	b := newTestBackend(nil)
	messages := make(chan string, 1)
	b.Log = func(message string) { messages <- message }
	endpoint := startServer(t, b, optionsV1)
	bystander := dialClient(t, endpoint)
	for _, test := range []struct{ input, expectedLog string }{
		{"\x7F\xFF\xFF\xFF\x80\x01\x00\x01", "the frame has 2147483647 bytes"},
		{"\x00\x00\x00\x02\x80\x01", "past the end of its frame"},
		{header + "\x0B\x00\x01\x7F\xFF\xFF\xFF", "size exceeded"},
		{header + "\x0B\x00\x01\xFF\xFF\xFF\xFF", "negative size"},
		{header + "\x0F\x00\x02\x0B\x00\x20\x00\x00", "limit of 2000000 elements"},
		{header + strings.Repeat("\x0C\x00\x09", 100), "depth limit"},
		{"\x80\x01\x00\x02\x00\x00\x00\x01x\x00\x00\x00\x01", "message type is 2"},
		{"POST / HTTP/1.1\r\n\r\n", "Thrift over HTTP"},
		{"\x01\x00\x00\x00\x06GSSAPI", "Kerberos"},
		{"\x16\x03\x01\x02\x00\x01", "TLS"},
		{"HBas\x00\x50", "RPC protocol"},
		{"hello", `starts with "hello"`},
	} {
		conn := dialSocket(t, endpoint)
		_, err := io.WriteString(conn, test.input)
		requireNoError(t, err)
		if _, err := io.ReadAll(conn); errors.Is(err, os.ErrDeadlineExceeded) {
			t.Fatalf("the connection is still open after %q", test.input)
		}
		var actual string
		if len(messages) > 0 {
			actual = <-messages
		}
		if !strings.Contains(strings.ToLower(actual), strings.ToLower(test.expectedLog)) {
			t.Errorf("after %.40q, the log is %q, expected %q in it", test.input, actual, test.expectedLog)
		}
		bystander.assertResponse(`^\{0:\[\]\}$`, "getTableNames")
	}
}

func TestDeclaredSizesAreNotAllocated(t *testing.T) {
	const header = "\x80\x01\x00\x01\x00\x00\x00\x07getRows\x00\x00\x00\x01"
	server := NewThrift1Server(newTestBackend(nil))
	for _, input := range []string{
		"\x0F\x00\x00\x00" + header, header + "\x0B\x00\x01\x0F\x00\x00\x00", header + "\x0F\x00\x02\x0B\x00\x10\x00\x00", header + "\x0D\x00\x03\x0B\x0B\x00\x10\x00\x00",
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		server.ServeConnection(context.Background(), &replayConn{input: strings.NewReader(input)})
		runtime.ReadMemStats(&after)
		if size := after.TotalAlloc - before.TotalAlloc; size > 1<<20 {
			t.Errorf("%q allocated %d bytes, expected at most 1 MiB", input, size)
		}
	}
}

func TestUnsupportedFieldsAreRejectedByName(t *testing.T) {
	client := dialClient(t, startServer(t, createTestTable(t, newTestBackend(nil)), optionsV2))
	assertRejection := func(feature, method string, arguments ...any) {
		t.Helper()
		client.assertResponse(`^\{1:\{1:".*DoNotRetryIOException.*does not support .*`+feature+`.*" 2:false\}\}$`, method, arguments...)
	}
	assertRejection("visibility labels", "get", "t", fields{1: "r", 8: fields{1: []string{"secret"}}})
	assertRejection("visibility labels", "get", "t", fields{1: "r", 7: map[string]string{"VISIBILITY": "x"}})
	assertRejection("visibility labels", "put", "t", fields{1: "r", 2: []fields{{1: "f", 2: "q", 3: "v"}}, 7: fields{1: "secret"}})
	assertRejection("region replicas", "openScanner", "t", fields{17: 1})
	assertRejection("limit 0", "openScanner", "t", fields{15: 0})
	assertRejection("NO_OP", "checkAndMutate", "t", "r", "f", "q", 6, "v", fields{1: "r", 2: []fields{}})
	assertRejection("hbase:meta", "get", "hbase:meta", fields{1: "r"})
	assertRejection("com.example.Custom", "get", "t", fields{1: "r", 15: "\x0A\x12com.example.Custom"})
	client.assertResponse(`^\{0:\[\]\}$`, "getScannerResults", "t", fields{}, 1)
}

// FuzzServeConnection requires that no input panics or hangs, or affects the next connection.
func FuzzServeConnection(f *testing.F) {
	put, name := fields{1: "r", 2: []fields{{1: "f", 2: "q", 3: "v", 4: int64(1)}}, 5: map[string]string{"_ttl": "\x00\x00\x00\x00\x00\x00\x10\x00"}}, fields{2: "u"}
	deletion := fields{1: "r", 2: []fields{{1: "f", 2: "q", 3: int64(1)}}, 4: 0}
	sessions := map[bool][][][]any{
		false: {
			{{"mutateRowsTs", "t", []fields{{1: "r", 2: []fields{{2: "f:q", 3: "v"}, {1: true, 2: "f:x"}}}}, int64(5)}, {"getVerTs", "t", "r", "f:q", int64(9), 2}},
			{{"atomicIncrement", "t", "r", "f:n", int64(1)}, {"scannerOpenWithScan", "t", fields{1: "a", 6: "PrefixFilter('r')", 7: 1, 8: true}}, {"scannerGetList", 0, 5}},
			{{"createTable", "u", []fields{{1: "f:", 3: "GZ"}}}, {"getRegionInfo", "u,,9"}, {"compact", "u"}, {"append", fields{1: "u", 2: "r", 3: []string{"f:q"}, 4: []string{"v"}}}},
		},
		true: {
			{{"put", "t", put}, {"getScannerResults", "t", fields{5: 2, 6: fields{1: int64(0), 2: int64(9)}, 8: 1, 11: true, 15: 3}, 5}, {"get", "t", fields{1: "r", 12: 1, 13: 1}}},
			{{"checkAndMutate", "t", "r", "f", "q", 2, "", fields{1: "r", 2: []fields{{1: put}, {2: deletion}}}}, {"increment", "t", fields{1: "r", 2: []fields{{1: "f", 2: "n"}}}}},
			{{"createTable", fields{1: name, 2: []fields{{1: "f", 5: 1, 10: 2}}}, []string{"m"}}, {"addColumnFamily", name, fields{1: "g"}}, {"getTableDescriptorsByPattern", "u.*", true}},
		},
	}
	for _, options := range thriftconfig.ListOptions() {
		for _, session := range sessions[options.Version2] {
			var input []byte
			for _, call := range session {
				input = append(input, encodeCall(f, options, call[0].(string), call[1:]...)...)
			}
			f.Add(options.Version2, input)
		}
	}
	probe := encodeCall(f, thriftconfig.Options{}, "getClusterId")
	f.Fuzz(func(t *testing.T, isVersion2 bool, input []byte) {
		b := createTestTable(t, newTestBackend(func(backend.Request) {}))
		server, next := newServer(b, thriftconfig.Options{Version2: isVersion2}), &replayConn{input: bytes.NewReader(probe)}
		defer server.Close()
		server.ServeConnection(context.Background(), &replayConn{input: bytes.NewReader(input)})
		server.ServeConnection(context.Background(), next)
		if !strings.Contains(next.output.String(), b.ClusterID) {
			t.Errorf("getClusterId returned %q, expected %s in it", next.output.String(), b.ClusterID)
		}
	})
}
