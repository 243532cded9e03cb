package rpc

import (
	"bytes"
	"context"
	"errors"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/testutil/faultproxy"
	"github.com/hbrun/hbrun/internal/testutil/hbasetest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func callTestMethod(ctx context.Context, pool *Pool) error {
	_, err := pool.Call(ctx, testAddress, ClientService, Request{Method: testMethod})
	return err
}

// assertConnectionError compares the flags of err, and checks that its Problem contains expected.Problem.
func assertConnectionError(t *testing.T, err error, expected ConnectionError) {
	t.Helper()
	actual, ok := errors.AsType[*ConnectionError](err)
	if !ok || !strings.Contains(actual.Problem, expected.Problem) || actual.RequestSent != expected.RequestSent || actual.Permanent != expected.Permanent || actual.CanFailOver != expected.CanFailOver {
		t.Errorf("error %#v, expected %#v", err, expected)
	}
}

// assertElapsed allows for two ticks of the watchdog.
func assertElapsed(t *testing.T, startTime time.Time, expected time.Duration) {
	t.Helper()
	if elapsed := time.Since(startTime); elapsed < expected || elapsed > expected+2*testTimeout/ticksPerTimeout {
		t.Errorf("elapsed time %v, expected %v", elapsed, expected)
	}
}

func TestConcurrentCallsShareOneConnection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// The server responds in reverse order. The largest requests exceed maxInlineWriteSize and writeChunkSize.
		server := &fakeServer{handleCall: func(c *serverConnection, request Request) {
			time.Sleep(time.Second - time.Duration(request.CallID)*time.Millisecond)
			echoPayload(c, request)
		}}
		pool := server.newPool(t)
		var callers sync.WaitGroup
		for i := range 21 {
			callers.Go(func() {
				expected := protocol.Payload{Message: []byte{byte(i)}, Cells: bytes.Repeat([]byte{byte(i)}, 1<<i)}
				actual, err := pool.Call(t.Context(), testAddress, AdminService, Request{Method: testMethod, Payload: expected})
				if err != nil || !bytes.Equal(actual.Message, expected.Message) || !bytes.Equal(actual.Cells, expected.Cells) {
					t.Errorf("call %d: error %v, message %v and %d bytes of cells, expected its own payload", i, err, actual.Message, len(actual.Cells))
				}
			})
		}
		callers.Wait()
		headers := server.getHeaders()
		if len(headers) != 1 || headers[0].GetServiceName() != "AdminService" || headers[0].GetUserInfo().GetEffectiveUser() != "tester" {
			t.Errorf("connection headers %v, expected one for AdminService and the user tester", headers)
		}
	})
}

func TestCallClassifiesServerFailures(t *testing.T) {
	rejectConnection := func(class, message string) func(*serverConnection, Request) {
		return func(c *serverConnection, _ Request) {
			c.sendResponse(Response{CallID: connectionCallID, Exception: &protocol.Exception{Class: class, Message: message}})
		}
	}
	respondOnlyOnce := func(c *serverConnection, request Request) {
		if request.CallID == 1 {
			echoPayload(c, request)
		}
	}
	sendHTTP := func(c *serverConnection, _ Request) { _, _ = c.Write([]byte("HTTP/1.1 400 Bad Request\r\n")) }
	for _, test := range []struct {
		name     string
		server   *fakeServer
		elapsed  time.Duration
		expected ConnectionError
	}{
		{"disconnect during the handshake", &fakeServer{handlePing: closeConnection}, 0, ConnectionError{Problem: "closed the connection"}},
		{"disconnect during the call", &fakeServer{handleCall: closeConnection}, 0, ConnectionError{Problem: "closed the connection", RequestSent: true}},
		{"no response to the handshake", &fakeServer{handlePing: ignoreRequest}, testTimeout, ConnectionError{Problem: "timeout of 10s", Permanent: true, CanFailOver: true}},
		{
			"no response to the call or to pings", &fakeServer{handlePing: respondOnlyOnce, handleCall: ignoreRequest},
			testTimeout, ConnectionError{Problem: "timeout of 10s", RequestSent: true, Permanent: true, CanFailOver: true},
		},
		{
			"responses only to pings", &fakeServer{handleCall: ignoreRequest},
			BusyTimeoutFactor * testTimeout, ConnectionError{Problem: "did not complete a Test call within 2m0s", RequestSent: true, Permanent: true},
		},
		{"other protocol", &fakeServer{handlePing: sendHTTP}, 0, ConnectionError{Problem: "does not use the HBase RPC protocol", Permanent: true}},
		{
			"Kerberos", &fakeServer{handlePing: rejectConnection("a.AccessDeniedException", "Authentication is required")},
			0, ConnectionError{Problem: "requires Kerberos", Permanent: true},
		},
		{"other rejection", &fakeServer{handlePing: rejectConnection("a.B", "why")}, 0, ConnectionError{Problem: "rejected the connection: B: why", Permanent: true}},
	} {
		t.Run(test.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				startTime := time.Now()
				assertConnectionError(t, callTestMethod(t.Context(), test.server.newPool(t)), test.expected)
				assertElapsed(t, startTime, test.elapsed)
			})
		})
	}
}

func TestLongRunningCallHasNoBusyTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := &fakeServer{handleCall: func(c *serverConnection, request Request) {
			time.Sleep(3 * BusyTimeoutFactor * testTimeout)
			echoPayload(c, request)
		}}
		if _, err := server.newPool(t).Call(t.Context(), testAddress, ClientService, Request{Method: testMethod, LongRunning: true}); err != nil {
			t.Error(err)
		}
	})
}

func TestConnectionRemainsUsableAfterCancellationExceptionAndIdleTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		expected := protocol.Exception{Class: "a.B", Message: "why", CanRetry: true}
		server := &fakeServer{handleCall: func(c *serverConnection, request Request) {
			time.Sleep(2 * time.Second)
			c.sendResponse(Response{CallID: request.CallID, Exception: &expected})
		}}
		pool, startTime := server.newPool(t), time.Now()
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if err := callTestMethod(ctx, pool); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("error %v, expected context.DeadlineExceeded", err)
		}
		assertElapsed(t, startTime, time.Second)
		for range 2 {
			time.Sleep(100 * testTimeout)
			if actual, ok := errors.AsType[*protocol.Exception](callTestMethod(t.Context(), pool)); !ok || *actual != expected {
				t.Errorf("exception %#v, expected %#v", actual, expected)
			}
		}
		if count := len(server.getHeaders()); count != 1 {
			t.Errorf("%d connections, expected 1", count)
		}
	})
}

func TestPoolReconnectsWithoutResendingRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var callCount atomic.Int32
		pool := (&fakeServer{handleCall: func(c *serverConnection, request Request) {
			if callCount.Add(1) == 1 {
				closeConnection(c, request)
			}
			echoPayload(c, request)
		}}).newPool(t)
		firstErr, secondErr := callTestMethod(t.Context(), pool), callTestMethod(t.Context(), pool)
		if firstErr == nil || secondErr != nil || callCount.Load() != 2 {
			t.Errorf("errors %v and %v after %d requests, expected only the first of 2 to fail", firstErr, secondErr, callCount.Load())
		}
	})
}

func TestCloseFailsPendingAndLaterCalls(t *testing.T) {
	for _, server := range []*fakeServer{{handleCall: ignoreRequest}, {handlePing: ignoreRequest}} {
		synctest.Test(t, func(t *testing.T) {
			pool, startTime := server.newPool(t), time.Now()
			time.AfterFunc(time.Second, pool.Close)
			for range 2 {
				if err := callTestMethod(t.Context(), pool); !errors.Is(err, ErrClosed) {
					t.Errorf("error %v, expected ErrClosed", err)
				}
			}
			assertElapsed(t, startTime, time.Second)
		})
	}
}

func TestDialAndAuthenticationTimeOut(t *testing.T) {
	for problem, dial := range map[string]Dialer{
		"the connection timed out": func(ctx context.Context, _ string) (net.Conn, error) {
			<-ctx.Done()
			return nil, ctx.Err()
		},
		"timeout of 10s": func(context.Context, string) (net.Conn, error) {
			client, _ := net.Pipe() // never read, so the authenticator blocks
			return client, nil
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			startTime := time.Now()
			assertConnectionError(t, callTestMethod(t.Context(), newTestPool(t, dial, SimpleAuthenticator{})), ConnectionError{Problem: problem, Permanent: true, CanFailOver: true})
			assertElapsed(t, startTime, testTimeout)
		})
	}
}

type authenticatorFunc func(ctx context.Context, conn net.Conn, host string, service *Service) (net.Conn, error)

func (f authenticatorFunc) AuthenticateConnection(ctx context.Context, conn net.Conn, host string, service *Service) (net.Conn, error) {
	return f(ctx, conn, host, service)
}

type countingConn struct {
	net.Conn
	writeCount *atomic.Int32
}

func (c countingConn) Write(data []byte) (int, error) {
	c.writeCount.Add(1)
	return c.Conn.Write(data)
}

func TestPoolUsesConnectionAndErrorFromAuthenticator(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var writeCount atomic.Int32
		denied := ConnectionError{Problem: "denied the ticket", Permanent: true}
		pool := newTestPool(t, new(fakeServer).dialPipe, authenticatorFunc(func(ctx context.Context, conn net.Conn, host string, service *Service) (net.Conn, error) {
			if host != "fake" {
				return nil, &denied
			}
			conn, err := SimpleAuthenticator{}.AuthenticateConnection(ctx, conn, host, service)
			return countingConn{conn, &writeCount}, err
		}))
		if err := callTestMethod(t.Context(), pool); err != nil || writeCount.Load() != 2 {
			t.Errorf("error %v after %d writes to the wrapper, expected the ping and the call", err, writeCount.Load())
		}
		_, err := pool.Call(t.Context(), "other:16020", ClientService, Request{Method: testMethod})
		assertConnectionError(t, err, denied)
	})
}

func TestRequestSentIsAccurateWithHBase(t *testing.T) {
	proxy := faultproxy.StartProxy(t, hbasetest.GetSharedServer(t).RegionServer)
	pool := newTestPool(t, DialTCP, NewSimpleAuthenticator())
	// The first lost response is that of the handshake's ping.
	for _, requestSent := range []bool{false, true} {
		proxy.SetRule(faultproxy.DropNextResponse())
		_, err := pool.Call(t.Context(), proxy.GetAddress(), ClientService, ClientService.NewPingRequest())
		assertConnectionError(t, err, ConnectionError{Problem: "closed the connection", RequestSent: requestSent})
		if _, err := pool.Call(t.Context(), proxy.GetAddress(), ClientService, ClientService.NewPingRequest()); err != nil {
			t.Errorf("the call after the disconnect failed: %v", err)
		}
	}
}
