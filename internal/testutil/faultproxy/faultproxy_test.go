package faultproxy

import (
	"errors"
	"io"
	"net"
	"os"
	"testing"
	"time"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// startEchoServer serves one connection and returns the listen address.
func startEchoServer(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		if conn, err := listener.Accept(); err == nil {
			_, _ = io.Copy(conn, conn)
			_ = conn.Close()
		}
	}()
	return listener.Addr().String()
}

func TestProxyAppliesRule(t *testing.T) {
	for _, test := range []struct {
		description     string
		rule            Rule
		timeout         time.Duration
		expectedErr     error
		disconnectCount int
	}{
		{"a nil rule forwards the response", nil, time.Minute, nil, 0},
		{"DropNextResponse closes the connection", DropNextResponse(), time.Minute, io.EOF, 1},
		{"DisconnectRandomly(1) always disconnects", DisconnectRandomly(1), time.Minute, io.EOF, 1},
		{"DropAll leaves the connection open", DropAll, 50 * time.Millisecond, os.ErrDeadlineExceeded, 0},
	} {
		t.Run(test.description, func(t *testing.T) {
			proxy := StartProxy(t, startEchoServer(t))
			proxy.SetRule(test.rule)
			conn, err := net.Dial("tcp", proxy.GetAddress())
			if err != nil {
				t.Fatal(err)
			}
			defer func() { _ = conn.Close() }()
			_, writeErr := conn.Write([]byte("x"))
			if err := errors.Join(writeErr, conn.SetReadDeadline(time.Now().Add(test.timeout))); err != nil {
				t.Fatal(err)
			}
			if _, err := conn.Read(make([]byte, 1)); !errors.Is(err, test.expectedErr) || proxy.GetDisconnectCount() != test.disconnectCount {
				t.Errorf("actual %v after %d disconnects, expected %v after %d", err, proxy.GetDisconnectCount(), test.expectedErr, test.disconnectCount)
			}
		})
	}
}
