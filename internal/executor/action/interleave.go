package action

import (
	"context"
	"time"

	"github.com/hbrun/hbrun/internal/executor/interleave"
	"github.com/hbrun/hbrun/internal/target"
)

// CanInterleave reports whether the target executes calls in this process, on a clock that sleeps can skip.
func (s *Session) CanInterleave() bool {
	_, isVirtual := s.Clock.(*target.VirtualClock)
	return isVirtual
}

// YieldToWorkers lets the other interleaved workers run before a call.
func (r *Runtime) YieldToWorkers(isWrite bool) error {
	if r.Task == nil {
		return nil
	}
	start := time.Since(r.Started)
	r.Task.Yield(isWrite)
	r.Pause += time.Since(r.Started) - start
	return context.Cause(r.Env.Context)
}

// RunInRealTime calls run without blocking the other interleaved workers. During that call, r is not interleaved.
func (r *Runtime) RunInRealTime(run func() error) (err error) {
	task, sharedWrites := r.Task, r.writes
	if task == nil {
		return run()
	}
	var end time.Time
	r.writes = r.forkWriteTracker()
	r.Task = nil
	err = task.RunOutside(func() error {
		defer func() { end = time.Now() }()
		return run()
	})
	r.Task, r.writes, r.Pause = task, sharedWrites, r.Pause+time.Since(end)
	r.trackAnyRowWrite()
	return err
}

// GetWaitClock returns the clock for sleep and within. The clock of the embedded engine skips ahead
// instead of waiting, which would give a background program or a step of during no time to work.
func (r *Runtime) GetWaitClock() target.Clock {
	r.backgroundMutex.Lock()
	needsRealTime := r.HasEvents || len(r.backgroundPrograms) > 0
	r.backgroundMutex.Unlock()
	switch {
	case needsRealTime:
		return realTimeClock{runtime: r}
	case r.Task != nil:
		return logicalClock{r, r.Task}
	}
	return r.Clock
}

// A realTimeClock is the system clock, whose Sleep blocks no other worker.
type realTimeClock struct {
	target.WallClock
	runtime *Runtime
}

func (c realTimeClock) Sleep(ctx context.Context, duration time.Duration) error {
	return c.runtime.RunInRealTime(func() error { return c.WallClock.Sleep(ctx, duration) })
}

// A logicalClock has the time of the interleaved workers. Its Sleep also advances the clock of the tables.
type logicalClock struct {
	runtime *Runtime
	task    *interleave.Task
}

func (c logicalClock) Now() time.Time { return time.Time{}.Add(c.task.GetTime()) }

func (c logicalClock) Sleep(ctx context.Context, duration time.Duration) error {
	r, start := c.runtime, time.Now()
	end := r.Clock.Now().Add(duration)
	err := c.task.Sleep(ctx, duration)
	r.Pause += time.Since(start)
	if err != nil {
		return err
	}
	return r.Clock.Sleep(ctx, max(0, end.Sub(r.Clock.Now())))
}
