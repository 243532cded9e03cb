package thrift

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/hbrun/hbrun/internal/protocol/thriftconfig"
)

const (
	// idleTimeout is short because each open connection occupies a gateway worker thread, of which
	// there are 16 by default.
	idleTimeout = time.Second
	// scannerIdleTimeout applies to a connection with an open scanner. The gateway's own is 60 s.
	scannerIdleTimeout = 30 * time.Second
)

var errPoolClosed = errors.New("the connection to the Thrift gateway has been closed")

// A pool opens one connection per concurrent caller, one at a time. While the gateway delays a new
// connection, callers share the existing ones.
type pool struct {
	endpoint       thriftconfig.Endpoint
	credentials    *credentials
	lifetimeCtx    context.Context
	cancelLifetime context.CancelCauseFunc
	dialGroup      sync.WaitGroup

	mu           sync.Mutex
	connections  []*pooledConnection
	pendingDial  *dialAttempt
	stateChanged chan struct{} // closed to wake the waiters; nil while there are none
}

type pooledConnection struct {
	*connection
	isBusy       bool
	waiterCount  int // callers that wait for this specific connection
	scannerCount int
	idleSince    time.Time
	idleTimer    *time.Timer
}

type dialAttempt struct{ err error }

func newPool(endpoint thriftconfig.Endpoint, credentials *credentials) *pool {
	p := &pool{endpoint: endpoint, credentials: credentials}
	p.lifetimeCtx, p.cancelLifetime = context.WithCancelCause(context.Background())
	return p
}

// acquireConnection waits for preferred if that is non-nil and open, and otherwise for any connection.
func (p *pool) acquireConnection(ctx context.Context, preferred *pooledConnection) (*pooledConnection, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if preferred != nil {
		preferred.waiterCount++
		defer func() {
			preferred.waiterCount--
			p.wakeWaiters()
		}()
	}
	for {
		if err := errors.Join(context.Cause(ctx), context.Cause(p.lifetimeCtx)); err != nil {
			return nil, err
		}
		acceptsAny := !slices.Contains(p.connections, preferred)
		for _, conn := range p.connections {
			if !conn.isBusy && (conn == preferred || acceptsAny && conn.waiterCount == 0) {
				conn.isBusy = true
				return conn, nil
			}
		}
		if acceptsAny && p.pendingDial == nil {
			p.pendingDial = &dialAttempt{}
			p.dialGroup.Go(p.dialConnection)
		}
		attempt := p.pendingDial
		p.waitForChange(ctx)
		if acceptsAny && attempt.err != nil {
			return nil, attempt.err
		}
	}
}

// waitForChange releases p.mu while it blocks.
func (p *pool) waitForChange(ctx context.Context) {
	if p.stateChanged == nil {
		p.stateChanged = make(chan struct{})
	}
	stateChanged := p.stateChanged
	p.mu.Unlock()
	defer p.mu.Lock()
	select {
	case <-stateChanged:
	case <-ctx.Done():
	case <-p.lifetimeCtx.Done():
	}
}

// wakeWaiters requires p.mu.
func (p *pool) wakeWaiters() {
	if p.stateChanged != nil {
		close(p.stateChanged)
		p.stateChanged = nil
	}
}

func (p *pool) dialConnection() {
	ctx, cancel := context.WithTimeout(p.lifetimeCtx, getMaxCallDuration(p.endpoint))
	defer cancel()
	conn, err := openConnection(ctx, p.endpoint, p.credentials)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.pendingDial.err, p.pendingDial = err, nil
	if err == nil {
		p.addConnection(conn)
	}
	p.wakeWaiters()
}

// addConnection requires p.mu.
func (p *pool) addConnection(conn *connection) {
	pooled := &pooledConnection{connection: conn, idleSince: time.Now()}
	pooled.idleTimer = time.AfterFunc(idleTimeout, func() { p.closeIfIdle(pooled) })
	p.connections = append(p.connections, pooled)
}

func (p *pool) closeIfIdle(conn *pooledConnection) {
	p.mu.Lock()
	defer p.mu.Unlock()
	timeout := idleTimeout
	if conn.scannerCount > 0 {
		timeout = scannerIdleTimeout
	}
	if !conn.isBusy && time.Since(conn.idleSince) >= timeout {
		p.removeConnection(conn)
	} else if slices.Contains(p.connections, conn) {
		conn.idleTimer.Reset(idleTimeout)
	}
}

// removeConnection requires p.mu.
func (p *pool) removeConnection(conn *pooledConnection) {
	conn.idleTimer.Stop()
	conn.Close()
	p.connections = slices.DeleteFunc(p.connections, func(other *pooledConnection) bool { return other == conn })
	p.wakeWaiters()
}

func (p *pool) releaseConnection(conn *pooledConnection, isBroken bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	conn.isBusy, conn.idleSince = false, time.Now()
	if isBroken {
		p.removeConnection(conn)
	}
	p.wakeWaiters()
}

func (p *pool) addScannerCount(conn *pooledConnection, delta int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	conn.scannerCount += delta
}

func (p *pool) Close() {
	p.mu.Lock()
	p.cancelLifetime(errPoolClosed)
	p.mu.Unlock()
	p.dialGroup.Wait()
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.connections) > 0 {
		p.removeConnection(p.connections[0])
	}
}
