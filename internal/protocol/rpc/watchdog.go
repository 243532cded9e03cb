package rpc

import (
	"fmt"
	"time"
)

// The watchdog counts ticks instead of elapsed time, so that a pause of this process does not cause a timeout.
const (
	ticksPerTimeout = 40
	ticksBeforePing = 4
)

// BusyTimeoutFactor multiplies the timeout for a cluster that responds but is busy.
const BusyTimeoutFactor = 12

// runWatchdog closes the connection if calls are pending and nothing is transferred for timeout. A
// server that is only slow responds to the ping that it is sent in the meantime.
func (c *connection) runWatchdog(timeout time.Duration) {
	ticker := time.NewTicker(timeout / ticksPerTimeout)
	defer ticker.Stop()
	for idleTicks := 0; ; {
		select {
		case <-c.closed:
			return
		case <-ticker.C:
		}
		idleTicks++
		hasPendingCalls := c.expireCalls(timeout)
		if c.hadActivity.Swap(false) || !hasPendingCalls {
			idleTicks = 0
		}
		switch idleTicks {
		case ticksBeforePing:
			// The response only has to count as activity. The write may block, and the watchdog must not.
			go func() { _, _, _ = c.sendRequest(c.service.NewPingRequest()) }()
		case ticksPerTimeout:
			c.closeWithError(c.newUnresponsiveError(timeout))
		}
	}
}

// FormatTimeoutProblem returns the ConnectionError.Problem of a server that sent nothing for timeout.
func FormatTimeoutProblem(timeout time.Duration) string {
	return fmt.Sprintf("did not respond within the timeout of %v", timeout)
}

// expireCalls advances the age of each call by one tick, and fails those that exceed the busy timeout.
func (c *connection) expireCalls(timeout time.Duration) (hasPendingCalls bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for callID, call := range c.pendingCalls {
		call.ageTicks++
		if call.ageTicks <= BusyTimeoutFactor*ticksPerTimeout || call.longRunning {
			continue
		}
		err := c.newPermanentError(fmt.Sprintf("responds to pings, but did not complete a %s call within %v", call.method, BusyTimeoutFactor*timeout))
		err.RequestSent, call.err = true, err
		delete(c.pendingCalls, callID)
		close(call.done)
	}
	return len(c.pendingCalls) > 0
}
