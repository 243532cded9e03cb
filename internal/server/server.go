// Package server serves an engine over HBase's protocols: ZooKeeper, HBase RPC, Thrift 1 and Thrift 2.
// It owns the listeners and the connections; its subpackages implement one protocol each.
package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"strconv"
	"sync"
	"time"

	"github.com/hbrun/hbrun/internal/engine"
	"github.com/hbrun/hbrun/internal/server/backend"
	"github.com/hbrun/hbrun/internal/server/rpcserver"
	"github.com/hbrun/hbrun/internal/server/thriftserver"
	"github.com/hbrun/hbrun/internal/server/zkserver"
	"github.com/hbrun/hbrun/internal/support/panics"
)

// ListenOptions are the addresses of a server. The zero value selects free ports on the loopback interface.
type ListenOptions struct {
	// BindAddress is an IP address. Any but a loopback address disables bulk load, because it makes
	// the server open the paths that a client names.
	BindAddress string
	// AdvertisedHost is the host that clients are told to connect to. The default is the address at
	// which each client reached the server.
	AdvertisedHost                           string
	ZKPort, RPCPort, ThriftPort, Thrift2Port int
}

// Options configure a Server.
type Options struct {
	ListenOptions
	Engine *engine.Engine
	Now    func() time.Time
	// Observer and Log are as in backend.Options.
	Observer func(backend.Request)
	Log      func(message string)
}

// A Server accepts clients until it is closed.
type Server struct {
	// ZK, RPC, Thrift and Thrift2 are host:port addresses.
	ZK, RPC, Thrift, Thrift2 string
	// ConfDir is a temporary directory with the hbase-site.xml of a client.
	ConfDir string

	backend   *backend.Backend
	listeners []net.Listener
	scanners  []scannerOwner
	cancel    context.CancelFunc
	group     sync.WaitGroup
}

// A scannerOwner is a frontend that holds scanners between calls.
type scannerOwner interface {
	FlushScanners()
	Close()
}

// StartServer returns when all listeners accept connections.
func StartServer(options Options) (_ *Server, err error) {
	bindAddress, err := netip.ParseAddr(cmp.Or(options.BindAddress, "127.0.0.1"))
	if err != nil {
		return nil, fmt.Errorf("the bind address %q is not an IP address, such as 0.0.0.0", options.BindAddress)
	}
	host := cmp.Or(options.AdvertisedHost, bindAddress.String())
	if options.AdvertisedHost == "" && bindAddress.IsUnspecified() {
		host = "127.0.0.1"
	}
	ctx, cancel := context.WithCancel(context.Background())
	s := &Server{cancel: cancel}
	defer func() {
		if err != nil {
			err = errors.Join(err, s.Close())
		}
	}()
	const zkIndex, rpcIndex, thriftIndex, thrift2Index = 0, 1, 2, 3
	var ports []int
	for _, endpoint := range []struct {
		name    string
		port    int
		address *string
	}{
		zkIndex: {"ZooKeeper", options.ZKPort, &s.ZK}, rpcIndex: {"HBase RPC", options.RPCPort, &s.RPC},
		thriftIndex: {"Thrift 1", options.ThriftPort, &s.Thrift}, thrift2Index: {"Thrift 2", options.Thrift2Port, &s.Thrift2},
	} {
		listener, err := net.Listen("tcp", net.JoinHostPort(bindAddress.String(), strconv.Itoa(endpoint.port)))
		if err != nil {
			return nil, fmt.Errorf("cannot serve %s: %w", endpoint.name, err)
		}
		port := listener.Addr().(*net.TCPAddr).Port
		s.listeners, ports, *endpoint.address = append(s.listeners, listener), append(ports, port), net.JoinHostPort(host, strconv.Itoa(port))
	}
	s.ConfDir, err = writeConfDir(host, ports[zkIndex], s.RPC)
	if err != nil {
		return nil, err
	}

	s.backend = backend.NewBackend(backend.Options{
		Engine: options.Engine, Time: engine.RequestTime{Now: options.Now, PreservesOrder: true}, RPCPort: ports[rpcIndex], AdvertisedHost: options.AdvertisedHost,
		AllowBulkLoad: bindAddress.IsLoopback(), Observer: options.Observer, Log: options.Log,
	})
	rpc, thrift1, thrift2 := rpcserver.NewServer(s.backend), thriftserver.NewThrift1Server(s.backend), thriftserver.NewThrift2Server(s.backend)
	s.scanners = []scannerOwner{rpc, thrift1, thrift2}
	for i, serve := range []func(context.Context, net.Conn){
		zkIndex: zkserver.NewServer(s.backend).ServeConnection, rpcIndex: rpc.ServeConnection,
		thriftIndex: thrift1.ServeConnection, thrift2Index: thrift2.ServeConnection,
	} {
		s.group.Go(func() { s.acceptConnections(ctx, s.listeners[i], serve) })
	}
	return s, nil
}

func (s *Server) acceptConnections(ctx context.Context, listener net.Listener, serve func(context.Context, net.Conn)) {
	for {
		conn, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			// For example, the process is out of file descriptors until another connection closes.
			s.backend.LogOnce(err.Error())
			time.Sleep(50 * time.Millisecond)
			continue
		}
		s.group.Go(func() {
			if err := serveConnection(ctx, conn, serve); err != nil {
				s.backend.LogOnce(err.Error())
			}
		})
	}
}

// serveConnection returns a panic as an error, so that it ends only this connection.
func serveConnection(ctx context.Context, conn net.Conn, serve func(context.Context, net.Conn)) (err error) {
	closeConnection := func() { _ = conn.Close() } // the peer may have closed it first
	defer panics.RecoverError(&err)
	defer closeConnection()
	defer context.AfterFunc(ctx, closeConnection)()
	serve(ctx, conn)
	return nil
}

// GetEnvironment returns the NAME=value pairs with which a program finds the server.
func (s *Server) GetEnvironment() []string {
	return []string{"HBRUN_ZK=" + s.ZK, "HBRUN_THRIFT=" + s.Thrift, "HBASE_CONF_DIR=" + s.ConfDir}
}

// FlushScanners reports the open scanners to Options.Observer.
func (s *Server) FlushScanners() {
	for _, frontend := range s.scanners {
		frontend.FlushScanners()
	}
}

// Close ends all connections, waits for their goroutines and removes ConfDir.
func (s *Server) Close() error {
	s.cancel()
	for _, listener := range s.listeners {
		_ = listener.Close() // fails only if it is already closed
	}
	s.group.Wait()
	for _, frontend := range s.scanners {
		frontend.Close()
	}
	s.scanners = nil
	return os.RemoveAll(s.ConfDir)
}
