package thrift

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/hbrun/hbrun/internal/protocol/rpc"
	"github.com/hbrun/hbrun/internal/protocol/thriftconfig"
	"github.com/hbrun/hbrun/internal/security"
	"github.com/hbrun/hbrun/internal/security/kerberos"
)

// maxFallbackDelay limits how long only the URL's transport and protocol are tried. A gateway often
// sends no response to a request in another encoding.
const maxFallbackDelay = time.Second

// dialClient verifies that the gateway has the endpoint's options and can reach HBase.
func dialClient(ctx context.Context, endpoint thriftconfig.Endpoint) (*client, error) {
	credentials, err := loadCredentials(ctx, endpoint)
	c := newClient(endpoint, credentials)
	if err == nil {
		err = c.verifyGateway(ctx)
	}
	if errors.Is(err, errRequiresSPNEGO) {
		if loginErr := credentials.loginToKerberos(ctx, endpoint); loginErr != nil {
			err = fmt.Errorf("%w: %w", err, loginErr)
		} else {
			err = c.verifyGateway(ctx)
		}
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (c *client) verifyGateway(ctx context.Context) error {
	expected := c.endpoint
	actual, conn, err := c.detectEncoding(ctx)
	if err != nil {
		return err
	}
	c.mu.Lock()
	c.endpoint = actual
	c.addConnection(conn)
	c.mu.Unlock()
	actual, err = c.detectVersion(ctx)
	if err == nil && actual != expected {
		return fmt.Errorf("the gateway at %s uses %v, but the URL specifies %v: use --target '%s'", expected.Address, actual.Options, expected.Options, actual.FormatURL())
	}
	return err
}

// detectVersion returns the client's endpoint with the gateway's actual Thrift version.
func (c *client) detectVersion(ctx context.Context) (thriftconfig.Endpoint, error) {
	endpoint := c.endpoint
	if err := c.pingGateway(ctx, getTimeout(endpoint)); !errors.Is(err, errUnknownMethod) {
		return endpoint, err
	}
	endpoint.Version2 = !endpoint.Version2
	otherClient := newClient(endpoint, c.credentials)
	defer otherClient.pool.Close()
	err := otherClient.pingGateway(ctx, getTimeout(endpoint))
	if errors.Is(err, errUnknownMethod) {
		err = fmt.Errorf("the Thrift service at %s is not an HBase gateway, or is a Thrift 2 gateway older than HBase 2.2, which cannot create tables", endpoint.Address)
	}
	return endpoint, err
}

type handshakeResult struct {
	endpoint thriftconfig.Endpoint
	conn     *connection
	err      error
}

// detectEncoding connects with the endpoint's transport and protocol. If that fails or is slow, it
// tries the other combinations concurrently, and returns the endpoint of the first that succeeds.
func (c *client) detectEncoding(ctx context.Context) (thriftconfig.Endpoint, *connection, error) {
	endpoint, timeout := c.endpoint, getTimeout(c.endpoint)
	handshakeCtx, cancelHandshakes := context.WithTimeout(ctx, timeout)
	defer cancelHandshakes()
	fallbackDelayCtx, startFallbacks := context.WithTimeout(handshakeCtx, min(maxFallbackDelay, timeout/4))
	defer startFallbacks()
	results := make(chan handshakeResult)
	candidates := c.listCandidates()
	for _, candidate := range candidates {
		go func() {
			if candidate != endpoint {
				<-fallbackDelayCtx.Done()
			}
			conn, err := openConnection(handshakeCtx, candidate, c.credentials)
			results <- handshakeResult{candidate, conn, err}
		}()
	}
	resultCount := len(candidates)
	if !endpoint.HTTP && len(c.credentials.protections) == 0 {
		resultCount++
		go func() {
			<-fallbackDelayCtx.Done()
			results <- handshakeResult{err: probeSASL(handshakeCtx, endpoint.Address)}
		}()
	}
	var best handshakeResult
	for range resultCount {
		result := <-results
		_, isRejection := errors.AsType[rejectionError](result.err)
		switch {
		case handshakeCtx.Err() == nil && (result.err == nil || isRejection):
			best = result
			cancelHandshakes()
		case result.err == nil:
			result.conn.Close()
		case result.endpoint == endpoint && best == (handshakeResult{}):
			best = result
			startFallbacks()
		}
	}
	if best.conn != nil {
		return best.endpoint, best.conn, nil
	}
	if ctx.Err() != nil {
		return endpoint, nil, context.Cause(ctx)
	}
	return endpoint, nil, c.convertConnectError(best.err)
}

// listCandidates returns the endpoints that differ at most in their encoding. None has weaker security.
func (c *client) listCandidates() (candidates []thriftconfig.Endpoint) {
	if c.endpoint.HTTP { // an HTTP gateway has only one encoding
		return []thriftconfig.Endpoint{c.endpoint}
	}
	for _, options := range thriftconfig.ListOptions() {
		if options.Version2 == c.endpoint.Version2 && (!options.Framed || len(c.credentials.protections) == 0) {
			candidate := c.endpoint
			candidate.Framed, candidate.Compact = options.Framed, options.Compact
			candidates = append(candidates, candidate)
		}
	}
	return candidates
}

// convertConnectError turns an error of openConnection into a message for users.
func (c *client) convertConnectError(cause error) error {
	address := c.endpoint.Address
	_, isRejection := errors.AsType[rejectionError](cause)
	_, isStatus := errors.AsType[httpStatusError](cause)
	netErr, isNetError := errors.AsType[*net.OpError](cause)
	hint := ""
	switch {
	case c.endpoint.HTTP:
		hint = "; check that the gateway has the URL's transport"
	case len(c.credentials.protections) > 0:
		hint = "; if it does not use SASL, remove the URL option qop or conf"
	}
	switch {
	case isRejection, isStatus:
		return fmt.Errorf("the server at %s %w", address, cause)
	case errors.Is(cause, kerberos.ErrUnprovenServer):
		return fmt.Errorf("the server at %s did not prove that it has the key of %s; if it does not use Kerberos, set %s to simple", address, c.credentials.serverPrincipal, security.AuthenticationMethod)
	case isNetError && netErr.Op == "dial":
		return rpc.NewConnectionError("the Thrift gateway", address, netErr)
	case cause == nil, errors.Is(cause, context.DeadlineExceeded):
		return fmt.Errorf("the server at %s did not respond within timeout=%v: it is not a Thrift gateway, has stopped, or has no free worker thread%s", address, getTimeout(c.endpoint), hint)
	}
	return fmt.Errorf("the server at %s did not send a valid Thrift response%s", address, cmp.Or(hint, "; for ZooKeeper, use zk://"+address))
}
