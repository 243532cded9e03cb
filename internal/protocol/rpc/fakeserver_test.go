package rpc

import (
	"bufio"
	"bytes"
	"context"
	"math"
	"net"
	"sync"
	"testing"
	"time"

	"github.com/tsuna/gohbase/pb"

	"github.com/hbrun/hbrun/internal/protocol"
)

const (
	testTimeout = 10 * time.Second
	testAddress = "fake:16020"
	testMethod  = "Test"
)

// A fakeServer serves connections over net.Pipe, so that tests can run in a synctest bubble.
type fakeServer struct {
	// handleCall and handlePing run concurrently for each request. A nil handler echoes the payload.
	handleCall, handlePing func(*serverConnection, Request)

	mu      sync.Mutex
	headers []*pb.ConnectionHeader // one per accepted connection
}

type serverConnection struct {
	net.Conn
	writeLock chan struct{} // a channel, because blocking on a mutex stops the synctest clock
}

func (c *serverConnection) sendResponse(response Response) {
	var buffer bytes.Buffer
	WriteResponse(&buffer, response)
	c.writeLock <- struct{}{}
	_, _ = c.Write(buffer.Bytes()) // the client may have disconnected
	<-c.writeLock
}

func echoPayload(c *serverConnection, request Request) {
	c.sendResponse(Response{CallID: request.CallID, Payload: request.Payload})
}

func ignoreRequest(*serverConnection, Request)       {}
func closeConnection(c *serverConnection, _ Request) { _ = c.Close() }

func (s *fakeServer) dialPipe(context.Context, string) (net.Conn, error) {
	client, server := net.Pipe()
	go s.serveConnection(&serverConnection{server, make(chan struct{}, 1)})
	return client, nil
}

func (s *fakeServer) serveConnection(c *serverConnection) {
	defer func() { _ = c.Close() }()
	reader := bufio.NewReader(c)
	if preamble, _ := reader.Peek(len(simplePreamble)); string(preamble) != simplePreamble {
		return
	}
	_, _ = reader.Discard(len(simplePreamble)) // already buffered
	var header pb.ConnectionHeader
	if frame, err := ReadFrame(reader, nil, maxFirstFrameSize); err != nil || protocol.UnmarshalMessage(frame, &header) != nil {
		return
	}
	s.mu.Lock()
	s.headers = append(s.headers, &header)
	s.mu.Unlock()
	for {
		request, err := ReadRequest(reader, math.MaxInt32)
		if err != nil {
			return
		}
		handle := s.handlePing
		if request.Method == testMethod {
			handle = s.handleCall
		}
		if handle == nil {
			handle = echoPayload
		}
		go handle(c, request)
	}
}

func (s *fakeServer) getHeaders() []*pb.ConnectionHeader {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.headers
}

func newTestPool(t *testing.T, dial Dialer, authenticator Authenticator) *Pool {
	pool := NewPool(PoolOptions{Dial: dial, Authenticator: authenticator, Timeout: testTimeout})
	t.Cleanup(pool.Close)
	return pool
}

func (s *fakeServer) newPool(t *testing.T) *Pool {
	return newTestPool(t, s.dialPipe, SimpleAuthenticator{User: "tester"})
}
