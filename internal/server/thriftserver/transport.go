package thriftserver

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"
)

const (
	// maxRequestSize is the default of hbase.ipc.max.request.size.
	maxRequestSize  = 256 << 20
	readBufferSize  = 64 << 10
	frameHeaderSize = 4
	// maxRetainedResponseSize limits the response buffer of an idle connection.
	maxRetainedResponseSize = 4 << 20
)

// A transport implements apache.TRichTransport for framed and unframed connections. It does not buffer
// a request, so memory grows only with the bytes that a client has sent. It buffers a response until
// sendResponse.
type transport struct {
	reader   *bufio.Reader
	writer   io.Writer
	isFramed bool
	// remainingSize is the rest of the frame or, without frames, of maxRequestSize.
	remainingSize int
	response      bytes.Buffer
}

// beginRequest returns io.EOF if the client has disconnected.
func (t *transport) beginRequest() error {
	t.resetResponse()
	if !t.isFramed {
		t.remainingSize = maxRequestSize
		return nil
	}
	if t.remainingSize > 0 { // a frame may contain several calls
		return nil
	}
	var header [frameHeaderSize]byte
	if _, err := io.ReadFull(t.reader, header[:]); err != nil {
		return err
	}
	size := binary.BigEndian.Uint32(header[:])
	if size > maxRequestSize {
		return fmt.Errorf("the frame has %d bytes, expected at most %d", size, maxRequestSize)
	}
	t.remainingSize = int(size)
	return nil
}

func (t *transport) newOverrunError() error {
	if t.isFramed {
		return fmt.Errorf("the request extends past the end of its frame: %w", io.ErrUnexpectedEOF)
	}
	return fmt.Errorf("the request exceeds the limit of %d bytes", maxRequestSize)
}

func (t *transport) Read(buffer []byte) (int, error) {
	if t.remainingSize == 0 {
		return 0, t.newOverrunError()
	}
	count, err := t.reader.Read(buffer[:min(len(buffer), t.remainingSize)])
	t.remainingSize -= count
	return count, err
}

func (t *transport) ReadByte() (byte, error) {
	if t.remainingSize == 0 {
		return 0, t.newOverrunError()
	}
	t.remainingSize--
	return t.reader.ReadByte()
}

func (t *transport) resetResponse() {
	if t.response.Cap() > maxRetainedResponseSize {
		t.response = bytes.Buffer{}
	}
	t.response.Reset()
	if t.isFramed {
		t.response.Write(make([]byte, frameHeaderSize))
	}
}

func (t *transport) sendResponse() error {
	response := t.response.Bytes()
	if t.isFramed {
		binary.BigEndian.PutUint32(response, uint32(len(response)-frameHeaderSize))
	}
	_, err := t.writer.Write(response)
	return err
}

func (t *transport) RemainingBytes() uint64               { return uint64(t.remainingSize) }
func (t *transport) Write(data []byte) (int, error)       { return t.response.Write(data) }
func (t *transport) WriteByte(value byte) error           { return t.response.WriteByte(value) }
func (t *transport) WriteString(text string) (int, error) { return t.response.WriteString(text) }
func (*transport) Flush(context.Context) error            { return nil }
func (*transport) Open() error                            { return nil }
func (*transport) IsOpen() bool                           { return true }
func (*transport) Close() error                           { return nil }
