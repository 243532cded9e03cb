package rpc

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/protofield"
)

// Fields of RequestHeader, ResponseHeader, CellBlockMeta and ExceptionResponse.
const (
	headerCallID        = 1
	requestMethod       = 3
	requestHasMessage   = 4
	requestCellBlock    = 5
	requestPriority     = 6
	requestTimeout      = 7
	responseException   = 2
	responseCellBlock   = 3
	cellBlockLength     = 1
	exceptionClass      = 1
	exceptionStackTrace = 2
	exceptionDoNotRetry = 5
)

const (
	frameLengthSize = 4
	// systemTablePriority is the priority that HBase's client uses for hbase:meta.
	systemTablePriority = 200
)

// A Request calls one method.
type Request struct {
	CallID  uint32 // assigned by Pool.Call
	Method  string
	Payload protocol.Payload
	// HighPriority selects the server's handlers for system tables.
	HighPriority bool
	// LongRunning exempts the call from the busy timeout while the server responds to pings. It is not transmitted.
	LongRunning bool
	// Timeout, unless 0, makes a scan send a heartbeat after at most half of it, and lets the server drop
	// a call that exceeds it. Pool.Call defaults it to the busy timeout, unless LongRunning is set.
	Timeout time.Duration
}

// A Response has either a Payload or an Exception.
type Response struct {
	CallID     uint32
	Payload    protocol.Payload
	Exception  *protocol.Exception
	DoNotRetry bool // tells a Java client that Exception is permanent
}

// WriteRequest appends the frame of request to buffer.
func WriteRequest(buffer *bytes.Buffer, request Request) {
	var storage [64]byte
	header := protofield.Message(storage[:0]).AppendUint(headerCallID, uint64(request.CallID)).
		AppendString(requestMethod, request.Method).AppendBool(requestHasMessage, true)
	header = appendCellBlockMeta(header, requestCellBlock, len(request.Payload.Cells))
	if request.HighPriority {
		header = header.AppendUint(requestPriority, systemTablePriority)
	}
	if request.Timeout > 0 {
		header = header.AppendUint(requestTimeout, uint64(min(request.Timeout.Milliseconds(), math.MaxInt32)))
	}
	buffer.Grow(len(storage) + len(request.Payload.Message) + len(request.Payload.Cells))
	buffer.Write(appendFramePrefix(buffer.AvailableBuffer(), header, &request.Payload))
	buffer.Write(request.Payload.Message)
	buffer.Write(request.Payload.Cells)
}

// ReadRequest reads and decodes one frame of at most maxSize bytes.
func ReadRequest(reader *bufio.Reader, maxSize uint32) (Request, error) {
	frame, err := ReadFrame(reader, nil, maxSize)
	if err != nil {
		return Request{}, err
	}
	return DecodeRequest(frame)
}

// DecodeRequest returns a request that aliases frame. It skips the header's tracing data, timeout and
// attributes, which do not affect the result. If only the body is invalid, CallID is set with the error.
func DecodeRequest(frame []byte) (request Request, _ error) {
	var d protofield.Decoder
	var cellBlockSize uint64
	hasMessage := false
	header, body := d.SplitDelimited(frame)
	for field := range d.IterateFields(header) {
		switch field.Number {
		case headerCallID:
			request.CallID = uint32(field.Uint)
		case requestMethod:
			request.Method = internMethod(field.Bytes)
		case requestHasMessage:
			hasMessage = field.Uint != 0
		case requestCellBlock:
			cellBlockSize = d.FindField(field.Bytes, cellBlockLength).Uint
		case requestPriority:
			request.HighPriority = int32(field.Uint) >= systemTablePriority
		}
	}
	request.Payload = splitPayload(&d, body, hasMessage, cellBlockSize)
	return request, d.Err()
}

// internMethod avoids an allocation for the frequent methods.
func internMethod(name []byte) string {
	for _, method := range [...]string{protocol.GetMethod, protocol.MutateMethod, protocol.MultiMethod, protocol.ScanMethod} {
		if string(name) == method {
			return method
		}
	}
	return string(name)
}

// A BufferedWriter is a *bytes.Buffer, or a *bufio.Writer, whose Flush reports the errors of earlier writes.
type BufferedWriter interface {
	io.Writer
	AvailableBuffer() []byte
}

// WriteResponse writes the frame of response to writer.
func WriteResponse(writer BufferedWriter, response Response) {
	var storage [32]byte
	header := protofield.Message(storage[:0]).AppendUint(headerCallID, uint64(response.CallID))
	if response.Exception != nil {
		header, offset := header.BeginNested(responseException)
		header = header.AppendString(exceptionClass, response.Exception.Class).
			AppendString(exceptionStackTrace, response.Exception.FormatStackTrace()).AppendBool(exceptionDoNotRetry, response.DoNotRetry)
		_, _ = writer.Write(appendFramePrefix(writer.AvailableBuffer(), header.EndNested(offset), nil))
		return
	}
	header = appendCellBlockMeta(header, responseCellBlock, len(response.Payload.Cells))
	_, _ = writer.Write(appendFramePrefix(writer.AvailableBuffer(), header, &response.Payload))
	_, _ = writer.Write(response.Payload.Message)
	_, _ = writer.Write(response.Payload.Cells)
}

// ReadResponse reads one frame of at most maxSize bytes.
func ReadResponse(reader *bufio.Reader, maxSize uint32) (response Response, _ error) {
	frame, err := ReadFrame(reader, nil, maxSize)
	if err != nil {
		return Response{}, err
	}
	var d protofield.Decoder
	var cellBlockSize uint64
	header, body := d.SplitDelimited(frame)
	for field := range d.IterateFields(header) {
		switch field.Number {
		case headerCallID:
			response.CallID = uint32(field.Uint)
		case responseException:
			class, stackTrace := d.FindField(field.Bytes, exceptionClass), d.FindField(field.Bytes, exceptionStackTrace)
			response.Exception = protocol.ParseException(string(class.Bytes), string(stackTrace.Bytes))
			response.DoNotRetry = d.FindField(field.Bytes, exceptionDoNotRetry).Uint != 0
		case responseCellBlock:
			cellBlockSize = d.FindField(field.Bytes, cellBlockLength).Uint
		}
	}
	if response.Exception == nil {
		response.Payload = splitPayload(&d, body, true, cellBlockSize)
	}
	return response, d.Err()
}

func appendCellBlockMeta(header protofield.Message, field protofield.Number, size int) protofield.Message {
	if size == 0 {
		return header
	}
	header, offset := header.BeginNested(field)
	return header.AppendUint(cellBlockLength, uint64(size)).EndNested(offset)
}

func splitPayload(d *protofield.Decoder, body []byte, hasMessage bool, cellBlockSize uint64) (payload protocol.Payload) {
	if hasMessage {
		payload.Message, body = d.SplitDelimited(body)
	}
	d.Require(uint64(len(body)) == cellBlockSize, "the size of the cell block differs from CellBlockMeta.length")
	payload.Cells = body
	return payload
}

// appendFramePrefix appends the part of a frame that precedes payload.Message. If payload is nil,
// that is the entire frame.
func appendFramePrefix(buffer, header []byte, payload *protocol.Payload) []byte {
	size := protowire.SizeBytes(len(header))
	if payload == nil {
		return protowire.AppendBytes(binary.BigEndian.AppendUint32(buffer, uint32(size)), header)
	}
	size += protowire.SizeBytes(len(payload.Message)) + len(payload.Cells)
	buffer = protowire.AppendBytes(binary.BigEndian.AppendUint32(buffer, uint32(size)), header)
	return protowire.AppendVarint(buffer, uint64(len(payload.Message)))
}

// A FrameSizeError reports a frame that exceeds the reader's limit. It wraps protocol.ErrMalformed.
type FrameSizeError struct {
	Size, MaxSize uint32
}

func (e *FrameSizeError) Error() string {
	return fmt.Sprintf("%v: frame size %d exceeds the limit of %d bytes", protocol.ErrMalformed, e.Size, e.MaxSize)
}

func (e *FrameSizeError) Unwrap() error { return protocol.ErrMalformed }

// HasBufferedFrame reports whether ReadFrame would return without reading from the connection.
func HasBufferedFrame(reader *bufio.Reader) bool {
	buffered, _ := reader.Peek(reader.Buffered())
	return len(buffered) >= frameLengthSize && uint64(len(buffered)-frameLengthSize) >= uint64(binary.BigEndian.Uint32(buffered))
}

// ReadFrame returns the content of a frame that has a 4-byte length prefix, as in HBase's and
// ZooKeeper's protocols. It overwrites buffer, which may be nil, if that is large enough.
func ReadFrame(reader *bufio.Reader, buffer []byte, maxSize uint32) ([]byte, error) {
	// A peer that only declares a large frame cannot make the reader allocate more than this.
	const maxInitialSize = 8 << 20
	prefix, err := reader.Peek(frameLengthSize)
	if err != nil {
		return nil, err
	}
	size := binary.BigEndian.Uint32(prefix)
	_, _ = reader.Discard(frameLengthSize) // the bytes are buffered
	if size > maxSize {
		return nil, &FrameSizeError{Size: size, MaxSize: maxSize}
	}
	frame := buffer[:0]
	for len(frame) < int(size) {
		start := len(frame)
		count := min(int(size)-start, max(maxInitialSize, 3*start))
		frame = slices.Grow(frame, count)[:start+count]
		if _, err := io.ReadFull(reader, frame[start:]); err == io.EOF {
			return nil, io.ErrUnexpectedEOF
		} else if err != nil {
			return nil, err
		}
	}
	return frame, nil
}
