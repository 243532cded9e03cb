// Package rpc implements HBase's RPC framing in both directions, and a pool of client connections.
// The pool never retries a request, reports whether a failed request may have been received, and
// distinguishes a slow server from an unresponsive one.
//
// gohbase's connections have none of these properties, log through a global logger and convert every
// cell, so only its generated messages are used.
package rpc

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"math"
	"net"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/security"
)

const (
	readBufferSize = 32 << 10
	// writeChunkSize is small enough that the watchdog observes progress on a slow network.
	writeChunkSize = 256 << 10
	// maxInlineWriteSize limits what a caller writes on its own goroutine. A larger write could block it
	// after its context has ended.
	maxInlineWriteSize    = 16 << 10
	maxRetainedBufferSize = 8 << 20
	// maxFirstFrameSize prevents the first bytes of another protocol from causing a huge allocation.
	maxFirstFrameSize = 1 << 20
	// connectionCallID identifies an exception that applies to the connection instead of one call.
	connectionCallID = math.MaxUint32
)

// A connection multiplexes any number of concurrent calls.
type connection struct {
	endpoint
	socket      net.Conn
	closed      chan struct{}
	hadActivity atomic.Bool // data was transferred since the last tick of the watchdog

	mu           sync.Mutex
	err          error // why the connection was closed
	lastCallID   uint32
	pendingCalls map[uint32]*pendingCall
	// queuedFrames and spareBuffer alternate, so that callers can enqueue during a write.
	queuedFrames, spareBuffer bytes.Buffer
	hasWriter                 bool
}

type pendingCall struct {
	done        chan struct{}
	response    protocol.Payload
	err         error
	method      string
	longRunning bool
	ageTicks    int
}

func (c *connection) executeCall(ctx context.Context, request Request) (protocol.Payload, error) {
	if ctx.Err() != nil {
		return protocol.Payload{}, context.Cause(ctx)
	}
	callID, call, err := c.sendRequest(request)
	if err != nil {
		return protocol.Payload{}, err
	}
	select {
	case <-call.done:
		return call.response, call.err
	case <-ctx.Done():
		c.removeCall(callID)
		return protocol.Payload{}, context.Cause(ctx)
	}
}

// sendRequest enqueues request. If the connection has no writer, the caller becomes it and writes all queued frames.
func (c *connection) sendRequest(request Request) (callID uint32, _ *pendingCall, _ error) {
	call := &pendingCall{done: make(chan struct{}), method: request.Method, longRunning: request.LongRunning}
	c.mu.Lock()
	if c.err != nil {
		c.mu.Unlock()
		return 0, nil, c.err
	}
	c.lastCallID = c.lastCallID%math.MaxInt32 + 1
	request.CallID = c.lastCallID
	isWriter, hasOtherCalls := !c.hasWriter, len(c.pendingCalls) > 0
	c.pendingCalls[request.CallID], c.hasWriter = call, true
	WriteRequest(&c.queuedFrames, request)
	c.mu.Unlock()

	if isWriter {
		if hasOtherCalls {
			// Callers whose responses arrived together send their next requests together. Yielding lets
			// them share one system call, here and on the server.
			runtime.Gosched()
		}
		if c.writeQueuedFrames(maxInlineWriteSize) {
			go c.drainQueue()
		}
	}
	return request.CallID, call, nil
}

func (c *connection) drainQueue() {
	for hasMore := true; hasMore; {
		hasMore = c.writeQueuedFrames(math.MaxInt)
	}
}

// writeQueuedFrames writes the queue unless it exceeds maxSize. If it returns true, frames remain and
// the caller is still the writer.
func (c *connection) writeQueuedFrames(maxSize int) (hasMore bool) {
	c.mu.Lock()
	frames := c.queuedFrames
	if frames.Len() > maxSize {
		c.mu.Unlock()
		return true
	}
	c.queuedFrames, c.spareBuffer = c.spareBuffer, bytes.Buffer{}
	c.mu.Unlock()

	for frames.Len() > 0 {
		if _, err := c.socket.Write(frames.Next(writeChunkSize)); err != nil {
			// readResponses reports the failure, after any exception that the server sent first.
			return false
		}
		if frames.Len() > 0 {
			c.hadActivity.Store(true)
		}
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	if frames.Cap() <= maxRetainedBufferSize {
		frames.Reset()
		c.spareBuffer = frames
	}
	c.hasWriter = c.queuedFrames.Len() > 0
	return c.hasWriter
}

// removeCall returns nil if the call is no longer pending.
func (c *connection) removeCall(callID uint32) *pendingCall {
	c.mu.Lock()
	defer c.mu.Unlock()
	call := c.pendingCalls[callID]
	delete(c.pendingCalls, callID)
	return call
}

// Read reads from the socket and records the activity for the watchdog.
func (c *connection) Read(buffer []byte) (int, error) {
	count, err := c.socket.Read(buffer)
	c.hadActivity.Store(true)
	return count, err
}

func (c *connection) readResponses() {
	reader := bufio.NewReaderSize(c, readBufferSize)
	for maxSize := uint32(maxFirstFrameSize); ; maxSize = math.MaxInt32 {
		response, err := ReadResponse(reader, maxSize)
		switch {
		case errors.Is(err, protocol.ErrMalformed):
			c.closeWithError(c.newPermanentError("does not use the HBase RPC protocol"))
		case err != nil:
			c.closeWithError(NewConnectionError(c.service.peerName, c.address, err))
		case response.CallID == connectionCallID && response.Exception != nil:
			c.closeWithError(c.newRejectionError(response.Exception))
		default:
			c.completeCall(&response)
			continue
		}
		return
	}
}

func (c *connection) newRejectionError(exception *protocol.Exception) *ConnectionError {
	if hbase.GetSimpleClassName(exception.Class) == "AccessDeniedException" && exception.Message == "Authentication is required" {
		return c.newPermanentError("requires Kerberos authentication; " + formatPropertyHint(security.AuthenticationMethod, "kerberos"))
	}
	return c.newPermanentError("rejected the connection: " + exception.Error())
}

func (c *connection) completeCall(response *Response) {
	call := c.removeCall(response.CallID)
	if call == nil {
		return
	}
	call.response = response.Payload
	if response.Exception != nil {
		response.Exception.CanRetry = !response.DoNotRetry
		call.err = response.Exception
	}
	close(call.done)
}

// closeWithError closes the connection and fails its pending calls. Only the first cause is retained.
func (c *connection) closeWithError(cause error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err != nil {
		return
	}
	c.err = cause
	if connectionError, ok := errors.AsType[*ConnectionError](cause); ok {
		pendingError := *connectionError
		pendingError.RequestSent = true
		cause = &pendingError
	}
	for _, call := range c.pendingCalls {
		call.err = cause
		close(call.done)
	}
	clear(c.pendingCalls)
	close(c.closed)
	_ = c.socket.Close() // cause is the error to report
}

func isChannelClosed(channel <-chan struct{}) bool {
	select {
	case <-channel:
		return true
	default:
		return false
	}
}
