package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/rpc"
	"github.com/hbrun/hbrun/internal/target"
)

const (
	initialRetryDelay = 2 * time.Millisecond
	maxRetryDelay     = 250 * time.Millisecond
)

// GetBusyTimeout returns how long an operation may make no progress on a cluster that responds.
func (c *Cluster) GetBusyTimeout() time.Duration { return rpc.BusyTimeoutFactor * c.timeout }

// RunWithRetries repeats attempt while its error is retryable: for the timeout if a server is
// unreachable, and for the busy timeout if servers respond but are busy, or can take over
// from the unreachable one. An exception for an invalid request becomes a *hbase.RequestError. An attempt
// that is not idempotent must wrap its error.
func (c *Cluster) RunWithRetries(ctx context.Context, attempt func() error) error {
	err := attempt()
	if err == nil {
		return nil
	}
	startTime := time.Now()
	lastResponseTime, isFailingOver := startTime, false
	for delay := initialRetryDelay; IsRetryable(err); delay = min(2*delay, maxRetryDelay) {
		if connectionError, ok := errors.AsType[*rpc.ConnectionError](err); !ok {
			lastResponseTime = time.Now()
		} else if connectionError.Permanent && !isFailingOver || time.Since(lastResponseTime) > c.timeout {
			probeTimeout := c.timeout
			if !isFailingOver {
				probeTimeout /= 4 // it delays the error of a cluster that is down
			}
			if !c.isFailoverExpected(ctx, connectionError, probeTimeout) {
				break
			}
			lastResponseTime, isFailingOver = time.Now(), true
		}
		throttleDelay, _ := GetThrottleDelay(err)
		if remaining := c.GetBusyTimeout() - time.Since(startTime); remaining < throttleDelay {
			return c.newBusyTimeoutError(err)
		}
		if err := (target.WallClock{}).Sleep(ctx, max(delay, throttleDelay)); err != nil {
			return err
		}
		err = attempt()
	}
	return c.handleFinalError(err)
}

func (c *Cluster) newBusyTimeoutError(cause error) error {
	if _, isThrottled := GetThrottleDelay(cause); isThrottled {
		return fmt.Errorf("a quota does not admit the request within %v; raise the quota or the URL option timeout: %w", c.GetBusyTimeout(), cause)
	}
	return fmt.Errorf("HBase did not recover within %v: %w", c.GetBusyTimeout(), c.handleFinalError(cause))
}

// handleFinalError records an outage, and converts an exception for an invalid request.
func (c *Cluster) handleFinalError(err error) error {
	if connectionError, ok := errors.AsType[*rpc.ConnectionError](err); ok && (connectionError.Permanent || IsRetryable(err)) {
		c.lastOutage.Store(&outage{cause: connectionError, detectedAt: time.Now()})
	}
	if exception, ok := errors.AsType[*protocol.Exception](err); ok && classifyException(exception) == invalidRequest {
		return hbase.ConvertRejection(exception.Class, exception.Message)
	}
	return err
}
