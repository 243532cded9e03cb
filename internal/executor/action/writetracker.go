package action

import (
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/cespare/xxhash/v2"
)

// A server assigns timestamps in milliseconds, so a put directly after a delete could get the same
// timestamp and be masked by it. The code in this file waits one millisecond between such writes.
// That works for any offset of the server's clock, and the server still chooses the timestamps.

const timestampResolution = time.Millisecond

// A writeTracker records a worker's writes whose timestamps the server's clock may not have passed.
type writeTracker struct {
	rows []recentWrite
	// anyRowSafeAt covers the writes whose rows are not tracked, such as those of a load.
	anyRowSafeAt time.Time
	hasWritten   bool
	// hasCounterWrite is true once a worker has incremented or appended in its current iteration.
	hasCounterWrite bool
	// inheritedCounters are the counter timestamps from before the worker started. Those of other
	// workers need no wait, because their iterations are unordered.
	inheritedCounters map[*Table][]int64
}

type recentWrite struct {
	table   *Table
	rowHash uint64
	safeAt  time.Time
	// isCounter marks an increment or append. The server itself orders the next one after it.
	isCounter bool
}

func (w *writeTracker) getLatestSafeTime() time.Time {
	latest := w.anyRowSafeAt
	for _, write := range w.rows {
		latest = selectLater(latest, write.safeAt)
	}
	return latest
}

func selectLater(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// counterTimestamps are upper bounds, in nanoseconds, of the timestamps of increments and appends.
// Each gets a timestamp one millisecond after the previous one, so they can run ahead of the clock.
// Rows share slots, which can only make a wait longer.
type counterTimestamps struct {
	isUsed atomic.Bool
	slots  [1024]atomic.Int64
	// otherWriterCount is as in Table.SetOtherWriterCount.
	otherWriterCount int64
}

func (c *counterTimestamps) getSlot(rowHash uint64) *atomic.Int64 {
	return &c.slots[rowHash%uint64(len(c.slots))]
}

// takeSnapshot returns nil if there has been no increment or append.
func (c *counterTimestamps) takeSnapshot() (timestamps []int64) {
	for i := 0; c.isUsed.Load() && i < len(c.slots); i++ {
		timestamps = append(timestamps, c.slots[i].Load())
	}
	return timestamps
}

func (c *counterTimestamps) advanceRow(rowHash uint64, now time.Time) {
	c.isUsed.Store(true)
	for slot := c.getSlot(rowHash); ; {
		if previous := slot.Load(); slot.CompareAndSwap(previous, max(previous, now.UnixNano())+int64(timestampResolution)*(1+c.otherWriterCount)) {
			return
		}
	}
}

// followsAllCounters reports whether r's next write is ordered after the increments of other workers too.
func (r *Runtime) followsAllCounters() bool {
	return !r.Concurrent || r.Task != nil || r.writes.hasCounterWrite
}

// waitForRow returns when a write to key will get a later timestamp than all earlier writes to it.
func (r *Runtime) waitForRow(table *Table, key []byte, isCounter bool) error {
	rowHash, safeAt := xxhash.Sum64(key), r.writes.anyRowSafeAt
	for _, write := range r.writes.rows {
		if write.table == table && write.rowHash == rowHash && (!isCounter || !write.isCounter) {
			safeAt = selectLater(safeAt, write.safeAt)
		}
	}
	if inherited := r.writes.inheritedCounters[table]; !isCounter && r.followsAllCounters() {
		safeAt = selectLater(safeAt, time.Unix(0, table.counters.getSlot(rowHash).Load()))
	} else if !isCounter && inherited != nil {
		safeAt = selectLater(safeAt, time.Unix(0, inherited[rowHash%uint64(len(inherited))]))
	}
	return r.waitUntil(safeAt)
}

// waitForTables is waitForRow for all rows of tables.
func (r *Runtime) waitForTables(tables ...*Table) error {
	safeAt := r.writes.getLatestSafeTime()
	for _, table := range tables {
		if timestamps := table.counters.takeSnapshot(); timestamps != nil {
			safeAt = selectLater(safeAt, time.Unix(0, slices.Max(timestamps)))
		}
	}
	return r.waitUntil(safeAt)
}

func (r *Runtime) waitUntil(safeAt time.Time) error {
	delay := safeAt.Sub(r.Clock.Now())
	if delay <= 0 {
		return nil
	}
	if delay > time.Second {
		defer r.Progress.Start(fmt.Sprintf("waiting %s for the clock to pass a counter's timestamps", delay.Round(time.Second)), 0, "").Done()
	}
	defer r.EndOverhead(r.StartOverhead())
	return r.Clock.Sleep(r.Env.Context, delay)
}

func (r *Runtime) trackRowWrite(table *Table, key []byte, isCounter bool) {
	const maxRows = 64
	w, now, rowHash := r.writes, r.Clock.Now(), xxhash.Sum64(key)
	if isCounter {
		table.counters.advanceRow(rowHash, now)
		w.hasCounterWrite = true
	}
	if len(w.rows) == maxRows {
		w.rows = slices.DeleteFunc(w.rows, func(write recentWrite) bool { return !write.safeAt.After(now) })
		// The embedded engine accepts hundreds of writes per millisecond. One wait then covers them all.
		if len(w.rows) > maxRows/2 {
			w.rows, w.anyRowSafeAt = w.rows[:0], w.getLatestSafeTime()
		}
	}
	w.rows, w.hasWritten = append(w.rows, recentWrite{table, rowHash, now.Add(timestampResolution), isCounter}), true
}

func (r *Runtime) trackAnyRowWrite() {
	w := r.writes
	w.rows, w.anyRowSafeAt, w.hasWritten = w.rows[:0], r.Clock.Now().Add(timestampResolution), true
}

func (r *Runtime) forkWriteTracker() *writeTracker {
	forked := &writeTracker{anyRowSafeAt: r.writes.getLatestSafeTime(), inheritedCounters: r.writes.inheritedCounters}
	if r.followsAllCounters() {
		forked.inheritedCounters = map[*Table][]int64{}
		for _, table := range r.Tables {
			forked.inheritedCounters[table] = table.counters.takeSnapshot()
		}
	}
	return forked
}

// ShareWriteOrder orders the writes of two interleaved workers like those of one. Otherwise a result
// would depend on which writes happen to get the same millisecond.
func (r *Runtime) ShareWriteOrder(other *Runtime) { r.writes = other.writes }

// BeginIteration starts an iteration of a concurrent worker, which need not be ordered after its previous one.
func (r *Runtime) BeginIteration() {
	if r.Task != nil {
		r.Task.BeginIteration()
	} else {
		r.writes.rows, r.writes.hasCounterWrite = r.writes.rows[:0], false
	}
}

// JoinWorker orders r's later writes after those of a worker that has finished.
func (r *Runtime) JoinWorker(worker *Runtime) {
	r.writes.hasCounterWrite = r.writes.hasCounterWrite || worker.writes.hasCounterWrite
	if worker.writes.hasWritten {
		r.trackAnyRowWrite()
	}
}
