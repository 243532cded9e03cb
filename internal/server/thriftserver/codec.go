package thriftserver

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	apache "github.com/apache/thrift/lib/go/thrift"
)

// maxRequestElements limits the sum of the sizes of a request's lists and maps, because an element can
// take one byte in the request and hundreds in memory.
const maxRequestElements = 2_000_000

// A codec is the protocol of one connection, with a limit on container sizes.
type codec struct {
	mapSorter
	remainingElements int
}

// The first bytes of a message.
const (
	binaryProtocolID  = 0x80
	compactProtocolID = 0x82
	saslStart         = 1
	saslBad           = 3
	tlsHandshake      = 0x16
)

// detectCodec derives the transport and the protocol from the first bytes of the connection.
func detectCodec(conn io.ReadWriter) (*codec, error) {
	t := &transport{reader: bufio.NewReaderSize(conn, readBufferSize), writer: conn}
	prefix, err := t.reader.Peek(frameHeaderSize + 1) // every call is longer
	if err != nil {
		return nil, err
	}
	first, afterLength := prefix[0], prefix[frameHeaderSize]
	switch {
	case first == binaryProtocolID || first == compactProtocolID:
	case string(prefix) == "POST " || string(prefix[:4]) == "GET ":
		const message = "hbrun serve does not support Thrift over HTTP; use a socket transport"
		fmt.Fprintf(conn, "HTTP/1.1 501 Not Implemented\r\nContent-Length: %d\r\nConnection: close\r\n\r\n%s", len(message), message)
		return nil, errors.New(message)
	case first == saslStart && binary.BigEndian.Uint32(prefix[1:]) <= 20 && afterLength > 0: // the length of a mechanism name
		const message = "hbrun serve does not support Kerberos (SASL); connect without authentication"
		fmt.Fprintf(conn, "%s%s", binary.BigEndian.AppendUint32([]byte{saslBad}, uint32(len(message))), message)
		return nil, errors.New(message)
	case string(prefix[:4]) == "HBas":
		return nil, errors.New("the client uses HBase's RPC protocol, which has another port")
	case first == tlsHandshake:
		return nil, errors.New("hbrun serve does not support TLS")
	// The binary protocol's unversioned header starts with the length of the method name. A letter follows
	// that length, and a 0 follows the length of a frame around it.
	case afterLength == binaryProtocolID || afterLength == compactProtocolID || afterLength == 0:
		t.isFramed, first = true, afterLength
	case string(prefix[:3]) != "\x00\x00\x00":
		return nil, fmt.Errorf("the connection starts with %q, expected a Thrift call", prefix)
	}
	config := &apache.TConfiguration{MaxMessageSize: maxRequestSize}
	c := &codec{transport: t}
	if first == compactProtocolID {
		c.TProtocol = apache.NewTCompactProtocolConf(t, config)
	} else {
		c.TProtocol = apache.NewTBinaryProtocolConf(t, config)
	}
	return c, nil
}

func (c *codec) readCallHeader(ctx context.Context) (method string, sequenceID int32, _ error) {
	if err := c.transport.beginRequest(); err != nil {
		return "", 0, err
	}
	c.remainingElements = maxRequestElements
	method, messageType, sequenceID, err := c.ReadMessageBegin(ctx)
	if err == nil && messageType != apache.CALL {
		err = fmt.Errorf("the message type is %d, expected %d (a call)", messageType, apache.CALL)
	}
	return method, sequenceID, err
}

func (c *codec) ReadListBegin(ctx context.Context) (elementType apache.TType, size int, err error) {
	elementType, size, err = c.TProtocol.ReadListBegin(ctx)
	if err == nil {
		err = c.reserveElements(size)
	}
	return elementType, size, err
}

func (c *codec) ReadMapBegin(ctx context.Context) (keyType, valueType apache.TType, size int, err error) {
	keyType, valueType, size, err = c.TProtocol.ReadMapBegin(ctx)
	if err == nil {
		err = c.reserveElements(size)
	}
	return keyType, valueType, size, err
}

// reserveElements also waits for one byte per element, up to the buffer size, because generated code
// allocates a container before it reads any element.
func (c *codec) reserveElements(count int) error {
	c.remainingElements -= count
	if c.remainingElements < 0 {
		return fmt.Errorf("the request's lists and maps exceed the limit of %d elements", maxRequestElements)
	}
	_, err := c.transport.reader.Peek(min(count, readBufferSize))
	return err
}

// sendException replaces the buffered response with a TApplicationException, and sends it.
func (c *codec) sendException(ctx context.Context, method string, sequenceID, exceptionType int32, message string) error {
	c.transport.resetResponse()
	return cmp.Or(
		c.WriteMessageBegin(ctx, method, apache.EXCEPTION, sequenceID),
		apache.NewTApplicationException(exceptionType, message).Write(ctx, c),
		c.WriteMessageEnd(ctx),
		c.transport.sendResponse(),
	)
}
