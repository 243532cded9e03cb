package cluster

import (
	"context"
	"errors"
	"maps"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-zookeeper/zk"

	"github.com/hbrun/hbrun/internal/protocol/rpc"
)

const (
	// sessionTimeout determines how soon other machines detect that a run was killed.
	sessionTimeout = 30 * time.Second
	// sessionCloseTimeout prevents an unresponsive server from delaying the exit.
	sessionCloseTimeout = 200 * time.Millisecond
	anyVersion          = -1
	zooKeeperPeer       = "ZooKeeper"
)

// A zooKeeper is a ZooKeeper session with context cancellation and descriptive errors.
type zooKeeper struct {
	conn        *zk.Conn
	quorum      []string
	dial        rpc.Dialer
	timeout     time.Duration
	lifetimeCtx context.Context
	cancel      context.CancelFunc
	goroutines  sync.WaitGroup
	// lastDialError is the error of the last connection attempt, which the library does not expose.
	lastDialError atomic.Pointer[rpc.ConnectionError]

	mu              sync.Mutex
	ephemeralZNodes map[string]bool // recreated in each new session
}

type discardLogger struct{}

func (discardLogger) Printf(string, ...any) {}

func connectZooKeeper(quorum []string, dial rpc.Dialer, timeout time.Duration) (*zooKeeper, error) {
	z := &zooKeeper{quorum: quorum, dial: dial, timeout: timeout, ephemeralZNodes: map[string]bool{}}
	z.lifetimeCtx, z.cancel = context.WithCancel(context.Background())
	conn, events, err := zk.Connect(quorum, sessionTimeout,
		zk.WithLogger(discardLogger{}), zk.WithDialer(z.dialServer), zk.WithHostProvider(&hostProvider{}))
	if err != nil {
		z.cancel()
		return nil, err
	}
	z.conn = conn
	z.goroutines.Go(func() {
		for event := range events {
			if event.State == zk.StateHasSession {
				z.restoreEphemeralZNodes()
			}
		}
	})
	return z, nil
}

// A hostProvider selects servers round-robin. The library's default fails if any one name does not resolve.
type hostProvider struct {
	servers                 []string
	nextIndex, failureCount int
}

func (p *hostProvider) Init(servers []string) error {
	p.servers = servers
	return nil
}

func (p *hostProvider) Len() int   { return len(p.servers) }
func (p *hostProvider) Connected() { p.failureCount = 0 }

func (p *hostProvider) Next() (server string, allFailed bool) {
	server, allFailed = p.servers[p.nextIndex], p.failureCount > 0 && p.failureCount%len(p.servers) == 0
	p.nextIndex = (p.nextIndex + 1) % len(p.servers)
	p.failureCount++
	return server, allFailed
}

func (z *zooKeeper) dialServer(_, address string, _ time.Duration) (net.Conn, error) {
	timeoutPerServer := z.timeout / time.Duration(min(len(z.quorum), 3))
	ctx, cancel := context.WithTimeout(z.lifetimeCtx, timeoutPerServer)
	defer cancel()
	socket, err := z.dial(ctx, address)
	if err != nil {
		z.lastDialError.Store(rpc.NewConnectionError(zooKeeperPeer, address, err))
		return nil, err
	}
	z.lastDialError.Store(nil)
	closeSocket := func() { _ = socket.Close() }
	return &zooKeeperSocket{
		Conn: socket, handshakeTimer: time.AfterFunc(timeoutPerServer, closeSocket), stopAutoClose: context.AfterFunc(z.lifetimeCtx, closeSocket),
	}, nil
}

// A zooKeeperSocket closes itself if the handshake times out. The library would wait for minutes
// before it tried the next server.
type zooKeeperSocket struct {
	net.Conn
	handshakeTimer *time.Timer
	stopAutoClose  func() bool
}

func (s *zooKeeperSocket) Read(buffer []byte) (int, error) {
	count, err := s.Conn.Read(buffer)
	s.handshakeTimer.Stop()
	return count, err
}

func (s *zooKeeperSocket) Close() error {
	s.handshakeTimer.Stop()
	s.stopAutoClose()
	return s.Conn.Close()
}

// executeRequest adds the timeout and cancellation to a blocking call of the library.
func (z *zooKeeper) executeRequest[T any](ctx context.Context, request func() (T, *zk.Stat, error)) (zero T, _ error) {
	var result T
	done := make(chan error, 1)
	go func() {
		var err error
		result, _, err = request()
		done <- err
	}()
	select {
	case err := <-done:
		return result, z.translateError(err)
	case <-time.After(z.timeout):
		return zero, z.newPermanentError(rpc.FormatTimeoutProblem(z.timeout))
	case <-ctx.Done():
		return zero, context.Cause(ctx)
	}
}

func (z *zooKeeper) translateError(err error) error {
	switch {
	case err == nil, slices.Contains([]error{zk.ErrNoNode, zk.ErrNodeExists, zk.ErrNoAuth}, err):
		return err
	case z.lifetimeCtx.Err() != nil:
		return rpc.ErrClosed
	}
	translated := z.newConnectionError("closed the connection or does not use the ZooKeeper protocol")
	if dialError := z.lastDialError.Load(); dialError != nil && errors.Is(err, zk.ErrNoServer) {
		translated.Problem, translated.Permanent = dialError.Problem, dialError.Permanent
	}
	return translated
}

func (z *zooKeeper) newConnectionError(problem string) *rpc.ConnectionError {
	return &rpc.ConnectionError{Peer: zooKeeperPeer, Address: strings.Join(z.quorum, ","), Problem: problem}
}

func (z *zooKeeper) newPermanentError(problem string) *rpc.ConnectionError {
	err := z.newConnectionError(problem)
	err.Permanent = true
	return err
}

func (z *zooKeeper) getData(ctx context.Context, path string) ([]byte, error) {
	return z.executeRequest(ctx, func() ([]byte, *zk.Stat, error) { return z.conn.Get(path) })
}

func (z *zooKeeper) hasZNode(ctx context.Context, path string) (bool, error) {
	return z.executeRequest(ctx, func() (bool, *zk.Stat, error) { return z.conn.Exists(path) })
}

func (z *zooKeeper) listChildren(ctx context.Context, path string) ([]string, error) {
	return z.executeRequest(ctx, func() ([]string, *zk.Stat, error) { return z.conn.Children(path) })
}

// registerEphemeralZNode creates a znode that exists whenever this process has a session.
func (z *zooKeeper) registerEphemeralZNode(ctx context.Context, path string) error {
	_, err := z.executeRequest(ctx, func() (string, *zk.Stat, error) { return path, nil, z.createEphemeralZNode(path) })
	if err == nil {
		z.mu.Lock()
		defer z.mu.Unlock()
		z.ephemeralZNodes[path] = true
	}
	return err
}

func (z *zooKeeper) createEphemeralZNode(path string) error {
	_, err := z.conn.Create(path, nil, zk.FlagEphemeral, zk.WorldACL(zk.PermRead|zk.PermWrite))
	if errors.Is(err, zk.ErrNodeExists) {
		return nil
	}
	return err
}

// updateModificationTime writes to a znode and returns the time that ZooKeeper assigned to the write.
func (z *zooKeeper) updateModificationTime(ctx context.Context, path string) (time.Time, error) {
	stat, err := z.executeRequest(ctx, func() (*zk.Stat, *zk.Stat, error) {
		stat, err := z.conn.Set(path, nil, anyVersion)
		return stat, nil, err
	})
	if err != nil {
		return time.Time{}, err
	}
	return time.UnixMilli(stat.Mtime), nil
}

// deleteEphemeralZNode ignores errors, because the znode also expires with the session.
func (z *zooKeeper) deleteEphemeralZNode(ctx context.Context, path string) {
	z.mu.Lock()
	delete(z.ephemeralZNodes, path)
	z.mu.Unlock()
	_, _ = z.executeRequest(ctx, func() (string, *zk.Stat, error) { return path, nil, z.conn.Delete(path, anyVersion) })
}

// restoreEphemeralZNodes runs after every reconnection, because the session may have expired.
func (z *zooKeeper) restoreEphemeralZNodes() {
	z.mu.Lock()
	paths := slices.Collect(maps.Keys(z.ephemeralZNodes))
	z.mu.Unlock()
	for _, path := range paths {
		_ = z.createEphemeralZNode(path) // an error is followed by another reconnection
	}
}

// Close ends the session.
func (z *zooKeeper) Close() {
	timer := time.AfterFunc(sessionCloseTimeout, z.cancel)
	defer timer.Stop()
	z.goroutines.Go(z.conn.Close)
	z.goroutines.Wait()
	z.cancel()
}
