package thrift

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	apache "github.com/apache/thrift/lib/go/thrift"
	"golang.org/x/sync/singleflight"

	"github.com/hbrun/hbrun/internal/protocol/thrift1"
	"github.com/hbrun/hbrun/internal/protocol/thrift2"
	"github.com/hbrun/hbrun/internal/protocol/thriftconfig"
	"github.com/hbrun/hbrun/internal/protocol/urloption"
	"github.com/hbrun/hbrun/internal/target"
)

const (
	// slowCallTimeout limits a call while the gateway responds to pings, unless the endpoint's
	// timeout is longer.
	slowCallTimeout = 2 * time.Minute
	maxReadAttempts = 3
)

func getTimeout(endpoint thriftconfig.Endpoint) time.Duration {
	return cmp.Or(endpoint.Timeout, urloption.DefaultTimeout)
}

func getMaxCallDuration(endpoint thriftconfig.Endpoint) time.Duration {
	return max(slowCallTimeout, getTimeout(endpoint))
}

// A callFunc is the transport of a generated stub.
type callFunc func(ctx context.Context, method string, arguments, result apache.TStruct) error

func (f callFunc) Call(ctx context.Context, method string, arguments, result apache.TStruct) (apache.ResponseMeta, error) {
	return apache.ResponseMeta{}, f(ctx, method, arguments, result)
}

// A client sends calls to a gateway. To distinguish a slow call from an unresponsive gateway, it
// pings on another connection once a call has taken pingInterval.
type client struct {
	*pool
	// pingInterval and pingTimeout add up to the endpoint's timeout.
	pingInterval, pingTimeout time.Duration
	pings                     singleflight.Group
	// Calls fail immediately until unresponsiveUntil, in Unix nanoseconds, so that the cleanup after
	// a timeout does not wait for a second one.
	unresponsiveUntil atomic.Int64
}

func newClient(endpoint thriftconfig.Endpoint, credentials *credentials) *client {
	timeout := getTimeout(endpoint)
	return &client{pool: newPool(endpoint, credentials), pingInterval: timeout / 4, pingTimeout: timeout - timeout/4}
}

func (c *client) Close() {
	c.pool.Close()
	c.credentials.Close()
}

// callWithRetry makes a call without side effects, and repeats it if the connection is lost.
func (c *client) callWithRetry(ctx context.Context, method string, arguments, result apache.TStruct) (err error) {
	for range maxReadAttempts {
		_, err = c.callWithTimeout(ctx, nil, method, arguments, result)
		if !isConnectionLost(err) {
			break
		}
	}
	return err
}

// callOnce makes a call with side effects. It never retries, because the gateway has no nonces.
func (c *client) callOnce(ctx context.Context, method string, arguments, result apache.TStruct) error {
	_, err := c.callWithTimeout(ctx, nil, method, arguments, result)
	if _, isInterrupted := errors.AsType[*interruptedCallError](err); !isInterrupted || ctx.Err() != nil {
		return err
	}
	if c.endpoint.Framed && isConnectionLost(err) {
		return fmt.Errorf("%w, so %w (a framed gateway closes the connection if a request exceeds "+
			"hbase.regionserver.thrift.framed.max_frame_size_in_mb, 2 MB by default)", err, target.ErrUnknownOutcome)
	}
	return fmt.Errorf("%w, so %w", err, target.ErrUnknownOutcome)
}

// callWithTimeout makes one call, on preferred if that is open, and returns the connection it used.
func (c *client) callWithTimeout(ctx context.Context, preferred *pooledConnection, method string, arguments, result apache.TStruct) (*pooledConnection, error) {
	if time.Now().UnixNano() < c.unresponsiveUntil.Load() {
		return nil, c.newUnresponsiveError()
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer time.AfterFunc(c.pingInterval, func() { cancel(c.monitorSlowCall(ctx, method)) }).Stop()
	return c.callOnPool(ctx, preferred, method, arguments, result)
}

func (c *client) callOnPool(ctx context.Context, preferred *pooledConnection, method string, arguments, result apache.TStruct) (*pooledConnection, error) {
	conn, err := c.acquireConnection(ctx, preferred)
	if err != nil {
		if ctx.Err() == nil && c.lifetimeCtx.Err() == nil {
			err = c.convertConnectError(err)
		}
		return nil, err
	}
	err = conn.callMethod(ctx, method, arguments, result)
	exception := findServerException(err)
	c.releaseConnection(conn, err != nil && exception == nil)
	switch _, isRejection := errors.AsType[rejectionError](err); {
	case isRejection:
		return nil, c.convertConnectError(err)
	case err == nil:
		return conn, convertDeclaredException(c.endpoint.Address, result)
	case exception != nil:
		return conn, convertServerException(c.endpoint.Address, method, exception)
	}
	return nil, &interruptedCallError{address: c.endpoint.Address, method: method, cause: context.Cause(ctx)}
}

// monitorSlowCall returns nil when callCtx is done, or the reason to cancel the call.
func (c *client) monitorSlowCall(callCtx context.Context, method string) error {
	maxDuration := getMaxCallDuration(c.endpoint)
	for start := time.Now(); time.Since(start) < maxDuration; {
		_, err, _ := c.pings.Do("", func() (any, error) { return nil, c.pingGateway(c.lifetimeCtx, c.pingTimeout) })
		if errors.Is(err, errUnresponsive) && callCtx.Err() == nil {
			c.unresponsiveUntil.Store(time.Now().Add(c.pingInterval).UnixNano())
			return c.newUnresponsiveError()
		}
		select {
		case <-callCtx.Done():
			return nil
		case <-time.After(c.pingInterval):
		}
	}
	return fmt.Errorf("the Thrift gateway at %s did not complete %s within %v, although it responds to other calls (see its log)", c.endpoint.Address, method, maxDuration)
}

// pingGateway makes a call that exists only in the endpoint's Thrift version and needs the HBase master.
func (c *client) pingGateway(ctx context.Context, timeout time.Duration) (err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, c.newUnresponsiveError())
	defer cancel()
	transport := callFunc(func(ctx context.Context, method string, arguments, result apache.TStruct) error {
		_, err := c.callOnPool(ctx, nil, method, arguments, result)
		return err
	})
	if c.endpoint.Version2 {
		_, err = thrift2.NewGatewayClient(transport).ListNamespaceDescriptors(ctx)
	} else {
		_, err = thrift1.NewGatewayClient(transport).GetTableNames(ctx)
	}
	return err
}

func (c *client) newUnresponsiveError() error {
	return fmt.Errorf("the Thrift gateway at %s %w within timeout=%v (the gateway or HBase has stopped, or all gateway worker threads are busy)",
		c.endpoint.Address, errUnresponsive, getTimeout(c.endpoint))
}
