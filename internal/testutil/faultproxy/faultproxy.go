// Package faultproxy is a loopback TCP proxy that injects network faults in tests.
package faultproxy

import (
	"context"
	"math/rand/v2"
	"net"
	"sync"
	"sync/atomic"
	"testing"
)

// A Direction is the direction of the data in a proxied connection.
type Direction int

// The directions.
const (
	ToServer Direction = iota
	ToClient
)

// An Action specifies how the proxy handles a chunk of data.
type Action int

// The actions.
const (
	Forward    Action = iota
	Disconnect        // discard the chunk and close both connections
	Drop              // discard the chunk and leave both connections open
)

// A Rule selects the action for each chunk that the proxy reads. It may block to add latency, and is
// called concurrently.
type Rule func(direction Direction, data []byte) Action

// DropAll simulates an unresponsive server.
func DropAll(Direction, []byte) Action { return Drop }

// DisconnectRandomly disconnects with probability 1/oneIn for each chunk in either direction.
func DisconnectRandomly(oneIn int) Rule {
	return func(Direction, []byte) Action {
		if rand.IntN(oneIn) == 0 {
			return Disconnect
		}
		return Forward
	}
}

// DropNextResponse forwards requests, and disconnects instead of forwarding the first response chunk.
func DropNextResponse() Rule {
	var hasDisconnected atomic.Bool
	return func(direction Direction, _ []byte) Action {
		if direction == ToClient && !hasDisconnected.Swap(true) {
			return Disconnect
		}
		return Forward
	}
}

// A Proxy forwards connections to one server.
type Proxy struct {
	listener        net.Listener
	serverAddress   string
	rule            atomic.Pointer[Rule]
	disconnectCount atomic.Int64
	lifetimeCtx     context.Context
	cancel          context.CancelFunc
	goroutines      sync.WaitGroup
}

// StartProxy listens on a free port until the test ends.
func StartProxy(t testing.TB, serverAddress string) *Proxy {
	t.Helper()
	return StartProxyAt(t, "127.0.0.1:0", serverAddress)
}

// StartProxyAt listens on address until the test ends.
func StartProxyAt(t testing.TB, address, serverAddress string) *Proxy {
	t.Helper()
	listener, err := net.Listen("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	p := &Proxy{listener: listener, serverAddress: serverAddress}
	p.lifetimeCtx, p.cancel = context.WithCancel(context.Background())
	p.goroutines.Go(p.acceptConnections)
	t.Cleanup(p.Close)
	return p
}

// GetAddress returns the listen address.
func (p *Proxy) GetAddress() string { return p.listener.Addr().String() }

// SetRule replaces the rule for existing and new connections. A nil rule forwards all data.
func (p *Proxy) SetRule(rule Rule) { p.rule.Store(&rule) }

// GetDisconnectCount returns the number of connections that rules have closed.
func (p *Proxy) GetDisconnectCount() int { return int(p.disconnectCount.Load()) }

// Close closes the listener and all connections, which simulates a killed server.
func (p *Proxy) Close() {
	_ = p.listener.Close() // a second Close is harmless
	p.cancel()
	p.goroutines.Wait()
}

func (p *Proxy) acceptConnections() {
	for {
		client, err := p.listener.Accept()
		if err != nil {
			return
		}
		p.goroutines.Go(func() { p.serveConnection(client) })
	}
}

func (p *Proxy) serveConnection(client net.Conn) {
	ctx, disconnect := context.WithCancel(p.lifetimeCtx)
	defer func() { _ = client.Close() }()
	defer disconnect()
	server, err := new(net.Dialer).DialContext(ctx, "tcp", p.serverAddress)
	if err != nil {
		return
	}
	defer func() { _ = server.Close() }()
	p.goroutines.Go(func() { p.relayData(ToServer, client, server, disconnect) })
	p.goroutines.Go(func() { p.relayData(ToClient, server, client, disconnect) })
	<-ctx.Done()
}

func (p *Proxy) relayData(direction Direction, source, destination net.Conn, disconnect func()) {
	defer disconnect()
	buffer := make([]byte, 64<<10)
	for {
		count, err := source.Read(buffer)
		if err != nil {
			return
		}
		switch p.applyRule(direction, buffer[:count]) {
		case Disconnect:
			p.disconnectCount.Add(1)
			return
		case Forward:
			if _, err := destination.Write(buffer[:count]); err != nil {
				return
			}
		}
	}
}

func (p *Proxy) applyRule(direction Direction, data []byte) Action {
	if rule := p.rule.Load(); rule != nil && *rule != nil {
		return (*rule)(direction, data)
	}
	return Forward
}
