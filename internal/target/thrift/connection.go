package thrift

import (
	"bufio"
	"context"
	"errors"
	"net"

	apache "github.com/apache/thrift/lib/go/thrift"

	"github.com/hbrun/hbrun/internal/protocol/thrift1"
	"github.com/hbrun/hbrun/internal/protocol/thriftconfig"
	"github.com/hbrun/hbrun/internal/security"
)

const (
	bufferSize      = 64 << 10
	maxResponseSize = 1 << 30
	// maxContainerSize limits the elements of a list or map, because generated code allocates the
	// declared number before it reads any.
	maxContainerSize = 1 << 23
)

// A connection carries one call at a time.
type connection struct {
	channel
	protocol   apache.TProtocol
	sequenceID int32
}

// A channel transfers the bytes that a connection's protocol writes and reads.
type channel interface {
	// awaitResponse is called after the protocol has written a request, and before it reads the response.
	awaitResponse(context.Context) error
	Close()
}

type socketChannel struct {
	socket      net.Conn
	reader      *bufio.Reader
	hasResponse bool
}

func (s *socketChannel) Close() { _ = s.socket.Close() }

func (s *socketChannel) awaitResponse(context.Context) error {
	if s.hasResponse {
		return nil
	}
	s.hasResponse = true
	return detectOtherTransport(s.reader)
}

// openConnection returns once the gateway has responded to a handshake call. The gateway delays
// that response while other connections occupy all its worker threads.
func openConnection(ctx context.Context, endpoint thriftconfig.Endpoint, credentials *credentials) (c *connection, err error) {
	if endpoint.HTTP {
		c = newHTTPConnection(endpoint, credentials)
	} else {
		c, err = openSocketConnection(ctx, endpoint, credentials)
	}
	if err != nil {
		return nil, err
	}
	// Both versions have this method. An older gateway reports it as unknown, which is also a response.
	if _, err := thrift1.NewGatewayClient(callFunc(c.callMethod)).GetThriftServerType(ctx); err != nil && findServerException(err) == nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func openSocketConnection(ctx context.Context, endpoint thriftconfig.Endpoint, credentials *credentials) (*connection, error) {
	socket, err := (&net.Dialer{}).DialContext(ctx, "tcp", endpoint.Address)
	if err != nil {
		return nil, err
	}
	stream, isFramed := socket, endpoint.Framed
	if len(credentials.protections) > 0 {
		stream, err = credentials.authenticateSocket(ctx, socket)
		if err != nil {
			_ = socket.Close() // err is the error to report
			return nil, err
		}
		isFramed = stream == socket // otherwise the stream adds the frames
	}
	reader := bufio.NewReaderSize(stream, bufferSize)
	var transport apache.TTransport = apache.NewStreamTransport(reader, bufio.NewWriterSize(stream, bufferSize))
	if isFramed {
		transport = apache.NewTFramedTransportConf(transport, newLibraryConfig())
	}
	return &connection{channel: &socketChannel{socket: socket, reader: reader}, protocol: newProtocol(endpoint, transport)}, nil
}

func newLibraryConfig() *apache.TConfiguration {
	return &apache.TConfiguration{
		MaxMessageSize: maxResponseSize, MaxFrameSize: maxResponseSize, MaxContainerSize: maxContainerSize, TBinaryStrictRead: new(true),
	}
}

func newProtocol(endpoint thriftconfig.Endpoint, transport apache.TTransport) apache.TProtocol {
	if endpoint.Compact {
		return apache.NewTCompactProtocolConf(transport, newLibraryConfig())
	}
	return apache.NewTBinaryProtocolConf(transport, newLibraryConfig())
}

// callMethod makes one call. After an error other than a server exception, the connection is unusable.
func (c *connection) callMethod(ctx context.Context, method string, arguments, result apache.TStruct) error {
	stopClosing := context.AfterFunc(ctx, c.Close)
	// The library retries timed-out reads in a busy loop while its context has a deadline.
	libraryCtx := context.WithoutCancel(ctx)
	c.sequenceID++
	var codec apache.TStandardClient
	err := codec.Send(libraryCtx, c.protocol, c.sequenceID, method, arguments)
	if err == nil {
		err = c.awaitResponse(ctx)
	}
	if err == nil {
		err = codec.Recv(libraryCtx, c.protocol, c.sequenceID, method, result)
	}
	if !stopClosing() {
		return context.Cause(ctx)
	}
	return err
}

// findServerException returns the exception that a gateway sends when it cannot execute a method,
// or nil. The library uses the same type for a response that does not match the request.
func findServerException(err error) apache.TApplicationException {
	exception, ok := errors.AsType[apache.TApplicationException](err)
	if !ok {
		return nil
	}
	switch exception.TypeId() {
	case apache.WRONG_METHOD_NAME, apache.BAD_SEQUENCE_ID, apache.INVALID_MESSAGE_TYPE_EXCEPTION:
		return nil
	}
	return exception
}

// A rejectionError describes a server that has not executed a call, because of the URL's options or the credentials.
type rejectionError string

func (e rejectionError) Error() string { return string(e) }

const (
	errRequiresHTTP  rejectionError = "uses HTTP; set the URL option transport=http, or use the gateway's Thrift port if this is its web UI"
	errRequiresHTTPS rejectionError = "requires TLS; set the URL option transport=https"
	errRequiresSASL  rejectionError = "requires Kerberos (SASL); set the URL option qop to the gateway's " + security.ThriftQOP + ", as in qop=privacy"
)

// detectOtherTransport inspects the first bytes that a server sends, without consuming them.
func detectOtherTransport(reader *bufio.Reader) error {
	prefix, err := reader.Peek(3)
	if err != nil {
		return err
	}
	switch string(prefix) {
	case "HTT":
		return errRequiresHTTP
	case "\x15\x03\x01", "\x15\x03\x02", "\x15\x03\x03": // a TLS alert
		return errRequiresHTTPS
	case "\x03\x00\x00", "\x04\x00\x00": // saslBad or saslError, then the high bytes of a length
		return errRequiresSASL
	}
	return nil
}
