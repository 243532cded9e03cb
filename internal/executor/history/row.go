package history

import (
	"container/list"
	"context"
	"slices"
	"time"
)

// A row is the current segment of a row's history.
type row struct {
	table *table
	key   string
	// admission is held by the goroutine that starts a call or ends the segment. It is a channel so that
	// callers are admitted in order, and can be canceled. The holder receives from returned.
	admission, returned chan struct{}
	// pending are the optional writes of earlier segments. It belongs to the holder of admission.
	pending []*operation

	// The recorder's mutex guards the remaining fields.
	// checkpoint is nil until the row has been read.
	checkpoint     *operation
	checkpointTime time.Time
	operations     []*operation
	segmentBytes   int
	classes        []*writeClass
	// activeCount counts the calls in progress. userCount also counts the goroutines that wait for admission.
	activeCount, userCount int
	element, openElement   *list.Element
}

// getSize estimates the bytes that the row retains between segments.
func (w *row) getSize() int {
	const overhead = 800
	if w.checkpoint == nil {
		return overhead + len(w.key)
	}
	return overhead + len(w.key) + len(w.checkpoint.response)
}

// acquireRow returns the row with key, and increments its userCount.
func (t *table) acquireRow(key []byte) *row {
	r := t.recorder
	r.mutex.Lock()
	defer r.mutex.Unlock()
	w := t.rows[string(key)]
	if w == nil {
		w = &row{table: t, key: string(key), admission: make(chan struct{}, 1), returned: make(chan struct{}, 1)}
		t.rows[w.key], w.element = w, r.rows.PushBack(w)
		r.rowBytes += w.getSize()
		r.summary.Rows++
	}
	r.rows.MoveToBack(w.element)
	w.userCount++
	return w
}

// runAdmitted calls run while no new call can start on the row.
func (w *row) runAdmitted(ctx context.Context, run func() error) error {
	select {
	case w.admission <- struct{}{}:
		defer func() { <-w.admission }()
		return run()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// evaluateLocked calls condition with the recorder's mutex held.
func (w *row) evaluateLocked(condition func() bool) bool {
	w.table.recorder.mutex.Lock()
	defer w.table.recorder.mutex.Unlock()
	return condition()
}

// waitUntil evaluates condition again whenever a call returns.
func (w *row) waitUntil(ctx context.Context, condition func() bool) error {
	for !w.evaluateLocked(condition) {
		select {
		case <-w.returned:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}

// endSegmentIf waits for the calls in progress and ends the segment, if condition is true.
func (w *row) endSegmentIf(ctx context.Context, condition func() bool) error {
	if !w.evaluateLocked(condition) {
		return nil
	}
	if err := w.waitUntil(ctx, func() bool { return w.activeCount == 0 }); err != nil {
		return err
	}
	return w.table.endSegments(ctx, w)
}

// isSegmentComplete is true after an optional write, because it is concurrent with all later operations.
func (w *row) isSegmentComplete() bool {
	return w.checkpoint == nil || len(w.operations)+w.activeCount >= maxSegmentLength ||
		slices.ContainsFunc(w.operations, func(o *operation) bool { return o.isOptional })
}

// A call is an operation in progress.
type call struct {
	row       *row
	operation *operation
	class     *writeClass // nil for a read
}

// beginCall returns when o may be sent.
func (t *table) beginCall(ctx context.Context, key []byte, o *operation) (*call, error) {
	r, w := t.recorder, t.acquireRow(key)
	c := &call{row: w, operation: o}
	if o.mutation != nil {
		c.class = newWriteClass(o.mutation)
	}
	err := w.runAdmitted(ctx, func() error {
		if err := w.endSegmentIf(ctx, w.isSegmentComplete); err != nil {
			return err
		}
		if err := c.waitForConflictingCalls(ctx); err != nil {
			return err
		}
		r.mutex.Lock()
		defer r.mutex.Unlock()
		c.joinWriteClass()
		w.activeCount++
		r.markCall(o)
		return nil
	})
	if err != nil {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		w.userCount--
	}
	return c, err
}

func (c *call) waitForConflictingCalls(ctx context.Context) error {
	w, clock := c.row, c.row.table.recorder.options.Clock
	var safeAt time.Time
	err := w.waitUntil(ctx, func() bool {
		isReady := w.activeCount < maxConcurrentCalls
		for _, other := range w.classes {
			if c.class != nil && other.key != c.class.key && haveOverlap(other.columns, c.class.columns) {
				isReady = isReady && other.activeCount == 0
				if other.safeAt.After(safeAt) {
					safeAt = other.safeAt
				}
			}
		}
		return isReady
	})
	if delay := safeAt.Sub(clock.Now()); err == nil && delay > 0 {
		return clock.Sleep(ctx, delay)
	}
	return err
}

func (c *call) joinWriteClass() {
	w, now := c.row, c.row.table.recorder.options.Clock.Now()
	w.classes = slices.DeleteFunc(w.classes, func(class *writeClass) bool { return class.activeCount == 0 && !class.safeAt.After(now) })
	if c.class == nil {
		return
	}
	if index := slices.IndexFunc(w.classes, func(class *writeClass) bool { return class.key == c.class.key }); index >= 0 {
		c.class = w.classes[index]
	} else {
		w.classes = append(w.classes, c.class)
	}
	c.class.activeCount++
}

// finishCall adds recorded to the segment. They are the call's operation, copies of it, or none.
func (c *call) finishCall(recorded ...*operation) {
	w, r := c.row, c.row.table.recorder
	r.mutex.Lock()
	defer r.mutex.Unlock()
	w.activeCount, w.userCount = w.activeCount-1, w.userCount-1
	if class := c.class; class != nil {
		// An increment or append has a timestamp at least one millisecond after that of the previous one.
		if now := r.options.Clock.Now(); now.After(class.safeAt) || !c.operation.mutation.HasDelta() {
			class.safeAt = now
		}
		class.activeCount, class.safeAt = class.activeCount-1, class.safeAt.Add(time.Millisecond)
	}
	for _, o := range recorded {
		r.markReturn(o)
		r.summary.countOperation(o)
		w.operations, w.segmentBytes, r.segmentBytes = append(w.operations, o), w.segmentBytes+o.getSize(), r.segmentBytes+o.getSize()
		if w.openElement == nil {
			w.openElement = r.openRows.PushBack(w)
		}
	}
	select {
	case w.returned <- struct{}{}:
	default:
	}
}

func (s *Summary) countOperation(o *operation) {
	s.Operations++
	if o.isOptional {
		s.UnknownWrites++
	} else if o.isApplied {
		s.AppliedWrites++
	}
}

// releaseMemory ends the segment, and decrements userCount.
func (w *row) releaseMemory(ctx context.Context, forgetsRow bool) error {
	err := w.runAdmitted(ctx, func() error {
		return w.endSegmentIf(ctx, func() bool { return len(w.operations) > 0 })
	})
	r := w.table.recorder
	r.mutex.Lock()
	defer r.mutex.Unlock()
	w.userCount--
	if forgetsRow && w.userCount == 0 && len(w.operations) == 0 {
		delete(w.table.rows, w.key)
		r.rows.Remove(w.element)
		r.rowBytes -= w.getSize()
	}
	return err
}
