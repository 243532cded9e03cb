package rpcserver

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/rpc"
)

const (
	socketBufferSize = 32 << 10
	// maxConcurrentCalls limits the calls of one connection. HBase has 30 handlers for all connections.
	maxConcurrentCalls = 32
	// A call runs concurrently with later calls after one or two supervision intervals, or immediately
	// if its frame has at least largeFrameSize bytes.
	supervisionInterval = 5 * time.Millisecond
	largeFrameSize      = 256 << 10
	// maxPooledBufferSize prevents one large call from retaining its memory.
	maxPooledBufferSize = 16 << 20
)

var callPool = sync.Pool{New: func() any { return new(call) }}

// A connection has one reader goroutine at a time. The reader executes each call itself, because
// waking another goroutine costs more than a typical call. If a call is slow, a new goroutine
// becomes the reader, and the old one exits after the call.
type connection struct {
	server *Server
	client *client
	ctx    context.Context
	cancel context.CancelFunc
	socket *timeoutSocket
	reader *bufio.Reader

	writeMutex sync.Mutex
	writer     *bufio.Writer

	goroutines     sync.WaitGroup
	goroutineCount atomic.Int32
	lastCallNumber atomic.Uint64
	// readerCallNumber identifies the call that the reader is executing, or is 0.
	readerCallNumber atomic.Uint64
	isSupervised     atomic.Bool
	supervisorWakeup chan struct{}
}

// A timeoutSocket fails a write, or a read within a frame, that makes no progress for timeout.
type timeoutSocket struct {
	net.Conn
	timeout time.Duration
	// isIdle is true while the reader waits for the first byte of a frame.
	isIdle, hasReadDeadline bool
}

func (s *timeoutSocket) Read(buffer []byte) (int, error) {
	// Setting a deadline fails only if the socket is closed, which Read and Write report.
	if !s.isIdle {
		_ = s.SetReadDeadline(time.Now().Add(s.timeout))
	} else if s.hasReadDeadline {
		_ = s.SetReadDeadline(time.Time{})
	}
	s.hasReadDeadline = !s.isIdle
	return s.Conn.Read(buffer)
}

func (s *timeoutSocket) Write(data []byte) (int, error) {
	_ = s.SetWriteDeadline(time.Now().Add(s.timeout))
	return s.Conn.Write(data)
}

// ServeConnection returns when the client disconnects or violates the protocol, or when ctx is
// canceled, and after all calls of the connection have ended.
func (s *Server) ServeConnection(ctx context.Context, conn net.Conn) {
	socket := &timeoutSocket{Conn: conn, timeout: s.ioTimeout}
	c := &connection{
		server: s, socket: socket, supervisorWakeup: make(chan struct{}, 1),
		reader: bufio.NewReaderSize(socket, socketBufferSize), writer: bufio.NewWriterSize(socket, socketBufferSize),
	}
	c.ctx, c.cancel = context.WithCancel(ctx)
	defer c.cancel()
	context.AfterFunc(c.ctx, func() { _ = conn.Close() })
	header, err := rpc.AcceptConnection(c.reader, c.writer, s.backend.ClusterID)
	if err != nil {
		c.closeConnection(err)
		return
	}
	c.client = newClient(conn.LocalAddr(), header)
	c.startReader()
	c.superviseReader()
	c.goroutines.Wait()
}

func (c *connection) closeConnection(cause error) {
	if errors.Is(cause, protocol.ErrMalformed) {
		c.server.backend.LogOnce("closed an RPC connection: " + cause.Error())
	}
	c.cancel()
}

func (c *connection) startReader() {
	c.goroutineCount.Add(1)
	c.goroutines.Go(func() {
		defer c.goroutineCount.Add(-1)
		for c.serveNextCall() {
		}
	})
}

// replaceReader starts a new reader if the current one is still executing the call with callNumber.
func (c *connection) replaceReader(callNumber uint64) {
	if c.goroutineCount.Load() < maxConcurrentCalls && c.readerCallNumber.CompareAndSwap(callNumber, 0) {
		c.startReader()
	}
}

// superviseReader returns when the connection ends. It polls only while calls arrive.
func (c *connection) superviseReader() {
	for {
		select {
		case <-c.ctx.Done():
			return
		case <-c.supervisorWakeup:
		}
		for isActive := true; isActive; {
			callNumber := c.lastCallNumber.Load()
			select {
			case <-c.ctx.Done():
				return
			case <-time.After(supervisionInterval):
			}
			c.replaceReader(callNumber)
			c.isSupervised.Store(false)
			isActive = c.lastCallNumber.Load() != callNumber || c.readerCallNumber.Load() != 0
			if isActive {
				c.isSupervised.Store(true)
			}
		}
	}
}

// serveNextCall reports whether the calling goroutine is still the reader.
func (c *connection) serveNextCall() (isReader bool) {
	if err := c.waitForFrame(); err != nil {
		c.closeConnection(err)
		return false
	}
	call := callPool.Get().(*call)
	defer call.releaseCall()
	call.Server, call.client, call.ctx = c.server, c.client, c.ctx
	request, err := c.readRequest(call)
	if err != nil {
		c.closeConnection(err)
		return false
	}
	callNumber := c.beginCall()
	if len(call.frame) >= largeFrameSize {
		c.replaceReader(callNumber)
	}
	response, err := call.executeRequest(request)
	if err != nil {
		c.server.backend.LogOnce(err.Error())
		response = c.server.newErrorResponse(request.CallID, err)
		defer c.cancel()
	}
	if c.ctx.Err() != nil {
		return false // the response could be the cancellation error, which the client would not retry
	}
	c.writeResponse(response)
	isReader = c.readerCallNumber.CompareAndSwap(callNumber, 0) && err == nil
	if !isReader {
		c.flushResponses()
	}
	return isReader
}

// waitForFrame flushes the responses unless another request can be executed without waiting.
func (c *connection) waitForFrame() error {
	if rpc.HasBufferedFrame(c.reader) {
		return nil
	}
	c.flushResponses()
	c.socket.isIdle = true
	_, err := c.reader.Peek(1)
	c.socket.isIdle = false
	return err
}

func (c *connection) readRequest(call *call) (request rpc.Request, err error) {
	call.frame, err = rpc.ReadFrame(c.reader, call.frame, c.server.maxFrameSize)
	if err == nil {
		request, err = rpc.DecodeRequest(call.frame)
	}
	if err == nil {
		return request, nil
	}
	c.flushResponses()
	if sizeError, isOversized := errors.AsType[*rpc.FrameSizeError](err); isOversized {
		c.rejectOversizedRequest(sizeError)
	}
	return request, err
}

// rejectOversizedRequest responds before the connection closes, so that the client does not retry.
func (c *connection) rejectOversizedRequest(err *rpc.FrameSizeError) {
	const drainTimeout = 2 * time.Second
	timer := time.AfterFunc(drainTimeout, c.cancel)
	defer timer.Stop()
	if callID, isValid := rpc.PeekCallID(c.reader); isValid {
		c.writeResponse(c.server.newErrorResponse(callID, hbase.NewRequestError(requestTooBig, "the request has %d bytes, expected at most %d", err.Size, err.MaxSize)))
		c.flushResponses()
		// Closing a socket that has unread data resets it, and the client could lose the response.
		_, _ = io.CopyN(io.Discard, c.reader, int64(err.Size))
	}
}

// beginCall returns the number of the reader's new call, and wakes the supervisor if it is not polling.
func (c *connection) beginCall() (callNumber uint64) {
	callNumber = c.lastCallNumber.Add(1)
	c.readerCallNumber.Store(callNumber)
	if !c.isSupervised.Load() {
		c.isSupervised.Store(true)
		select {
		case c.supervisorWakeup <- struct{}{}:
		default:
		}
	}
	return callNumber
}

func (c *connection) writeResponse(response rpc.Response) {
	c.writeMutex.Lock()
	defer c.writeMutex.Unlock()
	rpc.WriteResponse(c.writer, response)
}

func (c *connection) flushResponses() {
	c.writeMutex.Lock()
	defer c.writeMutex.Unlock()
	if c.writer.Flush() != nil {
		c.cancel()
	}
}

func (c *call) releaseCall() {
	if max(cap(c.frame), cap(c.pageCells)) <= maxPooledBufferSize {
		c.batch.resetBatch()
		*c = call{frame: c.frame, pageCells: c.pageCells, batch: c.batch}
		callPool.Put(c)
	}
}
