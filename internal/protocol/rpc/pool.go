package rpc

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"sync"
	"time"

	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/security"
)

// A Dialer opens a connection to host:port.
type Dialer func(ctx context.Context, address string) (net.Conn, error)

// DialTCP is the default Dialer.
func DialTCP(ctx context.Context, address string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "tcp", address)
}

// PoolOptions configure a Pool. All fields but TLS are required.
type PoolOptions struct {
	Dial          Dialer
	Authenticator Authenticator
	TLS           *tls.Config
	// Timeout limits how long a connection attempt may take, and how long a server may be unresponsive.
	Timeout time.Duration
}

// A Pool maintains one connection per server and service. It is safe for concurrent use.
type Pool struct {
	options     PoolOptions
	lifetimeCtx context.Context
	cancel      context.CancelFunc
	goroutines  sync.WaitGroup

	mu           sync.Mutex
	entries      map[endpoint]*poolEntry
	hasResponded map[string]bool // by address
}

type endpoint struct {
	address string
	service *Service
}

func (e endpoint) newPermanentError(problem string) *ConnectionError {
	return &ConnectionError{Peer: e.service.peerName, Address: e.address, Problem: problem, Permanent: true}
}

func (e endpoint) newUnresponsiveError(timeout time.Duration) *ConnectionError {
	err := e.newPermanentError(FormatTimeoutProblem(timeout))
	err.CanFailOver = true
	return err
}

// A poolEntry is a connection attempt. Its other fields are valid once ready is closed.
type poolEntry struct {
	ready      chan struct{}
	connection *connection
	err        error
}

// NewPool returns a pool that connects on demand.
func NewPool(options PoolOptions) *Pool {
	pool := &Pool{options: options, entries: map[endpoint]*poolEntry{}, hasResponded: map[string]bool{}}
	pool.lifetimeCtx, pool.cancel = context.WithCancel(context.Background())
	return pool
}

// Call sends request once, and returns a payload that the caller owns. The error is a
// *protocol.Exception, a *ConnectionError, ErrClosed or the cause of ctx.
func (p *Pool) Call(ctx context.Context, address string, service *Service, request Request) (protocol.Payload, error) {
	entry, err := p.getEntry(endpoint{address, service})
	if err != nil {
		return protocol.Payload{}, err
	}
	if !isChannelClosed(entry.ready) {
		select {
		case <-entry.ready:
		case <-ctx.Done():
			return protocol.Payload{}, context.Cause(ctx)
		}
	}
	if entry.err != nil {
		return protocol.Payload{}, entry.err
	}
	if request.Timeout == 0 && !request.LongRunning {
		request.Timeout = BusyTimeoutFactor * p.options.Timeout
	}
	return entry.connection.executeCall(ctx, request)
}

// HasResponded reports whether the server at address has ever responded.
func (p *Pool) HasResponded(address string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.hasResponded[address]
}

// Close closes all connections and fails their pending calls.
func (p *Pool) Close() {
	p.mu.Lock()
	p.cancel()
	p.mu.Unlock()
	p.goroutines.Wait()
}

func (e *poolEntry) hasFailed() bool {
	return isChannelClosed(e.ready) && (e.err != nil || isChannelClosed(e.connection.closed))
}

// getEntry starts a connection attempt if there is no usable entry for server.
func (p *Pool) getEntry(server endpoint) (*poolEntry, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.lifetimeCtx.Err() != nil {
		return nil, ErrClosed
	}
	if existing := p.entries[server]; existing != nil && !existing.hasFailed() {
		return existing, nil
	}
	entry := &poolEntry{ready: make(chan struct{})}
	p.entries[server] = entry
	p.goroutines.Go(func() {
		defer close(entry.ready)
		entry.connection, entry.err = p.openConnection(server)
		if p.lifetimeCtx.Err() != nil {
			entry.err = ErrClosed
		}
	})
	return entry, nil
}

// openConnection returns after the server has responded to a ping, so that a rejected connection
// never leaves the outcome of a caller's request unknown.
func (p *Pool) openConnection(server endpoint) (*connection, error) {
	ctx, cancel := context.WithTimeout(p.lifetimeCtx, p.options.Timeout)
	defer cancel()
	socket, err := p.options.Dial(ctx, server.address)
	if err != nil {
		return nil, newDialError(server, err)
	}
	socket, handshakeError := p.authenticateSocket(ctx, socket, server)
	if handshakeError != nil {
		return nil, p.diagnoseHandshakeError(ctx, *handshakeError)
	}
	c := &connection{endpoint: server, socket: socket, closed: make(chan struct{}), pendingCalls: map[uint32]*pendingCall{}}
	stopAutoClose := context.AfterFunc(p.lifetimeCtx, func() { c.closeWithError(ErrClosed) })
	p.goroutines.Go(func() {
		defer stopAutoClose()
		c.readResponses()
	})
	p.goroutines.Go(func() { c.runWatchdog(p.options.Timeout) })

	_, err = c.executeCall(context.Background(), server.service.NewPingRequest())
	if pingError, ok := errors.AsType[*ConnectionError](err); ok {
		c.closeWithError(pingError)
		return nil, p.diagnoseHandshakeError(ctx, *pingError)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.hasResponded[server.address] = true
	return c, nil
}

// authenticateSocket closes socket if it fails.
func (p *Pool) authenticateSocket(ctx context.Context, socket net.Conn, server endpoint) (net.Conn, *ConnectionError) {
	stopAutoClose := context.AfterFunc(ctx, func() { _ = socket.Close() })
	host, _, _ := net.SplitHostPort(server.address)
	authenticated, err := p.secureSocket(ctx, socket, host, server.service)
	_, isSecurityError := errors.AsType[securityError](err)
	if !stopAutoClose() && !isSecurityError {
		return nil, server.newUnresponsiveError(p.options.Timeout)
	}
	if err != nil {
		_ = socket.Close() // err is the error to report
		connectionError, _ := errors.AsType[*ConnectionError](err)
		return nil, cmp.Or(connectionError, NewConnectionError(server.service.peerName, server.address, err))
	}
	return authenticated, nil
}

func (p *Pool) secureSocket(ctx context.Context, socket net.Conn, host string, service *Service) (_ net.Conn, err error) {
	if p.options.TLS != nil {
		socket, err = startTLS(ctx, socket, p.options.TLS, host)
		if err != nil {
			return nil, err
		}
	}
	return p.options.Authenticator.AuthenticateConnection(ctx, socket, host, service)
}

func newDialError(server endpoint, cause error) *ConnectionError {
	err := NewConnectionError(server.service.peerName, server.address, cause)
	err.CanFailOver = err.Permanent // the host name does not resolve, or the connection timed out
	if _, ok := errors.AsType[*net.DNSError](cause); ok && server.service.name != MasterRegistryService.name {
		err.Problem += ". The server advertises this host name, as is common in a container; " +
			"add it to /etc/hosts, or configure the server with a name that resolves on this machine"
	}
	return err
}

// diagnoseHandshakeError checks whether the server closed the connection because only one side uses TLS.
func (p *Pool) diagnoseHandshakeError(ctx context.Context, err ConnectionError) *ConnectionError {
	err.RequestSent = false
	if err.Problem != closedProblem || p.HasResponded(err.Address) {
		return &err
	}
	switch usesTLS := ProbeTLS(ctx, p.options.Dial, err.Address); {
	case usesTLS && p.options.TLS == nil:
		err.Problem, err.Permanent = "requires TLS; "+formatPropertyHint(security.TLSEnabled, "true"), true
	case !usesTLS && p.options.TLS != nil:
		err.Problem += " during the TLS handshake; if it does not use TLS, set " + security.TLSEnabled + " to false"
	}
	return &err
}
