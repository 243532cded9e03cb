package thriftserver

import (
	"bufio"
	"context"
	"fmt"
	"maps"
	"net"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	apache "github.com/apache/thrift/lib/go/thrift"
	"go.uber.org/goleak"

	"github.com/hbrun/hbrun/internal/engine"
	"github.com/hbrun/hbrun/internal/protocol/thriftconfig"
	"github.com/hbrun/hbrun/internal/server/backend"
)

func TestMain(m *testing.M) {
	// The timeout clock of regexp2 runs for a while after the last match.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("github.com/dlclark/regexp2/v2.runClock"))
}

func requireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newTestBackend(observer func(backend.Request)) *backend.Backend {
	return backend.NewBackend(backend.Options{
		Engine: engine.NewEngine(engine.Options{}), Time: engine.RequestTime{Now: time.Now, PreservesOrder: true}, RPCPort: 16020, Observer: observer,
	})
}

func newServer(b *backend.Backend, options thriftconfig.Options) *Server {
	if options.Version2 {
		return NewThrift2Server(b)
	}
	return NewThrift1Server(b)
}

// startListener serves on a loopback port until the test ends.
func startListener(t testing.TB, server *Server, options thriftconfig.Options) thriftconfig.Endpoint {
	listener, err := (&net.ListenConfig{}).Listen(t.Context(), "tcp", "127.0.0.1:0")
	requireNoError(t, err)
	ctx, cancel := context.WithCancel(context.Background())
	var group sync.WaitGroup
	group.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			group.Go(func() {
				server.ServeConnection(ctx, conn)
				_ = conn.Close()
			})
		}
	})
	t.Cleanup(func() {
		cancel()
		requireNoError(t, listener.Close())
		group.Wait()
		server.Close()
	})
	return thriftconfig.Endpoint{Address: listener.Addr().String(), Options: options}
}

func startServer(t testing.TB, b *backend.Backend, options thriftconfig.Options) thriftconfig.Endpoint {
	return startListener(t, newServer(b, options), options)
}

// fields is a Thrift struct by field ID. The tests use no generated code, so they also check the IDL files.
type fields map[int16]any

// A rawClient sends fields, and formats responses as text.
type rawClient struct {
	t        testing.TB
	endpoint thriftconfig.Endpoint
	conn     net.Conn
	protocol apache.TProtocol
}

func dialSocket(t testing.TB, endpoint thriftconfig.Endpoint) net.Conn {
	conn, err := (&net.Dialer{}).DialContext(context.WithoutCancel(t.Context()), "tcp", endpoint.Address)
	requireNoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	requireNoError(t, conn.SetDeadline(time.Now().Add(time.Minute)))
	return conn
}

func newProtocol(transport apache.TTransport, options thriftconfig.Options, config *apache.TConfiguration) apache.TProtocol {
	if options.Framed {
		transport = apache.NewTFramedTransportConf(transport, config)
	}
	if options.Compact {
		return apache.NewTCompactProtocolConf(transport, config)
	}
	return apache.NewTBinaryProtocolConf(transport, config)
}

func dialClient(t testing.TB, endpoint thriftconfig.Endpoint) *rawClient {
	conn := dialSocket(t, endpoint)
	transport := apache.NewStreamTransport(bufio.NewReader(conn), bufio.NewWriter(conn))
	return &rawClient{t, endpoint, conn, newProtocol(transport, endpoint.Options, &apache.TConfiguration{})}
}

func formatCall(method string, arguments []any) string {
	text := strings.NewReplacer("thriftserver.fields", "", "interface {}", "").Replace(fmt.Sprintf("%s%#v", method, arguments))
	return regexp.MustCompile(`\d+:\(nil\)(, )?`).ReplaceAllString(text, "")
}

// writeCall numbers the arguments from 1, and omits those that are nil. Writes to a buffer cannot fail,
// so only Flush has an error.
func writeCall(p apache.TProtocol, method string, arguments ...any) error {
	ctx, message := context.Background(), fields{}
	for i, argument := range arguments {
		message[int16(i+1)] = argument
	}
	_ = p.WriteMessageBegin(ctx, method, apache.CALL, 1)
	writeValue(ctx, p, message)
	_ = p.WriteMessageEnd(ctx)
	return p.Flush(ctx)
}

func getThriftType(value any) apache.TType {
	switch value.(type) {
	case bool:
		return apache.BOOL
	case int:
		return apache.I32
	case int64:
		return apache.I64
	case string:
		return apache.STRING
	case fields:
		return apache.STRUCT
	case []string, []fields:
		return apache.LIST
	case map[string]string, map[string]fields:
		return apache.MAP
	}
	panic(fmt.Sprintf("%T has no Thrift type", value))
}

func writeValue(ctx context.Context, p apache.TProtocol, value any) {
	switch value := value.(type) {
	case bool:
		_ = p.WriteBool(ctx, value)
	case int:
		_ = p.WriteI32(ctx, int32(value))
	case int64:
		_ = p.WriteI64(ctx, value)
	case string:
		_ = p.WriteString(ctx, value)
	case []string:
		writeList(ctx, p, value)
	case []fields:
		writeList(ctx, p, value)
	case map[string]string:
		writeMap(ctx, p, value)
	case map[string]fields:
		writeMap(ctx, p, value)
	case fields:
		_ = p.WriteStructBegin(ctx, "")
		for _, id := range slices.Sorted(maps.Keys(value)) {
			if value[id] != nil {
				_ = p.WriteFieldBegin(ctx, "", getThriftType(value[id]), id)
				writeValue(ctx, p, value[id])
			}
		}
		_, _ = p.WriteFieldStop(ctx), p.WriteStructEnd(ctx)
	}
}

func writeList[T any](ctx context.Context, p apache.TProtocol, items []T) {
	_ = p.WriteListBegin(ctx, getThriftType(*new(T)), len(items))
	for _, item := range items {
		writeValue(ctx, p, item)
	}
}

func writeMap[T any](ctx context.Context, p apache.TProtocol, entries map[string]T) {
	_ = p.WriteMapBegin(ctx, apache.STRING, getThriftType(*new(T)), len(entries))
	for key, value := range entries {
		writeValue(ctx, p, key)
		writeValue(ctx, p, value)
	}
}

// callMethod returns the response in the order of transmission, as in {0:[{1:"value" 2:5}]}. A
// TApplicationException starts with !, and a timestamp that the server assigned is NOW.
func (c *rawClient) callMethod(method string, arguments ...any) string {
	c.t.Helper()
	ctx := context.Background()
	requireNoError(c.t, c.conn.SetDeadline(time.Now().Add(time.Minute)))
	requireNoError(c.t, writeCall(c.protocol, method, arguments...))
	_, messageType, _, err := c.protocol.ReadMessageBegin(ctx)
	if err != nil {
		c.t.Fatalf("%.500s: %v", formatCall(method, arguments), err)
	}
	text := c.readValue(ctx, apache.STRUCT)
	if messageType == apache.EXCEPTION {
		return "!" + text
	}
	return text
}

func (c *rawClient) requireValue[T any](value T, err error) T {
	requireNoError(c.t, err)
	return value
}

func (c *rawClient) readValue(ctx context.Context, valueType apache.TType) string {
	p, parts := c.protocol, []string{}
	switch valueType {
	case apache.BOOL:
		return fmt.Sprint(c.requireValue(p.ReadBool(ctx)))
	case apache.BYTE:
		return fmt.Sprint(c.requireValue(p.ReadByte(ctx)))
	case apache.I16:
		return fmt.Sprint(c.requireValue(p.ReadI16(ctx)))
	case apache.I32:
		return fmt.Sprint(c.requireValue(p.ReadI32(ctx)))
	case apache.I64:
		number := c.requireValue(p.ReadI64(ctx))
		if time.Since(time.UnixMilli(number)).Abs() < time.Hour {
			return "NOW"
		}
		return fmt.Sprint(number)
	case apache.STRING:
		return fmt.Sprintf("%q", c.requireValue(p.ReadString(ctx)))
	case apache.LIST:
		elementType, size, err := p.ReadListBegin(ctx)
		for range c.requireValue(size, err) {
			parts = append(parts, c.readValue(ctx, elementType))
		}
		return "[" + strings.Join(parts, " ") + "]"
	case apache.MAP:
		keyType, elementType, size, err := p.ReadMapBegin(ctx)
		for range c.requireValue(size, err) {
			parts = append(parts, c.readValue(ctx, keyType)+"="+c.readValue(ctx, elementType))
		}
		if elementType == apache.STRING { // the Java gateway sends these in hash order
			slices.Sort(parts)
		}
		return "<" + strings.Join(parts, " ") + ">"
	}
	c.requireValue(p.ReadStructBegin(ctx))
	for {
		_, fieldType, id, err := p.ReadFieldBegin(ctx)
		if c.requireValue(fieldType, err) == apache.STOP {
			requireNoError(c.t, p.ReadStructEnd(ctx))
			return "{" + strings.Join(parts, " ") + "}"
		}
		parts = append(parts, fmt.Sprintf("%d:%s", id, c.readValue(ctx, fieldType)))
	}
}

// assertResponse makes a call whose response must match the regular expression expected.
func (c *rawClient) assertResponse(expected, method string, arguments ...any) {
	c.t.Helper()
	if actual := c.callMethod(method, arguments...); !regexp.MustCompile(expected).MatchString(actual) {
		c.t.Errorf("%s returned %.500s, expected a match of %s", method, actual, expected)
	}
}

const voidResponse = `^\{\}$`

// openScanner returns the scanner ID, or -1, and the response.
func (c *rawClient) openScanner(method string, arguments ...any) (id int, response string) {
	response = c.callMethod(method, arguments...)
	if _, err := fmt.Sscanf(response, "{0:%d}", &id); err != nil {
		return -1, response
	}
	return id, "opened"
}
