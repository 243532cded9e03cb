package target

import (
	"context"
	"sync/atomic"
	"time"
)

// A Clock is the time source of a session's tables.
type Clock interface {
	Now() time.Time
	Sleep(context.Context, time.Duration) error
}

// WallClock is the system clock.
type WallClock struct{}

// Now returns the system time.
func (WallClock) Now() time.Time { return time.Now() }

// Sleep blocks until duration has elapsed or ctx is canceled.
func (WallClock) Sleep(ctx context.Context, duration time.Duration) error {
	timer := time.NewTimer(duration)
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// A VirtualClock is the system clock plus an offset, which Sleep increases instead of blocking.
type VirtualClock struct {
	offset atomic.Int64
}

// Now returns the system time plus the offset.
func (c *VirtualClock) Now() time.Time { return time.Now().Add(time.Duration(c.offset.Load())) }

// Sleep adds duration to the offset and returns immediately.
func (c *VirtualClock) Sleep(ctx context.Context, duration time.Duration) error {
	c.offset.Add(int64(duration))
	return context.Cause(ctx)
}
