// Package history records the calls on the rows of tables, and checks that each row is linearizable.
//
// The history of a row is a series of segments. Between two segments no call is in progress, and the
// recorder reads the row. That checkpoint is the last operation of one segment and the first of the next,
// so each segment is checked by itself and then discarded.
package history

import (
	"cmp"
	"container/list"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/support/escape"
	"github.com/hbrun/hbrun/internal/target"
)

// CheckTimeout limits the search for a linearization of one segment.
const CheckTimeout = 30 * time.Second

const (
	// The time of a search is linear in the operations of a segment, and exponential in the concurrent ones.
	maxSegmentLength   = 64
	maxConcurrentCalls = 8
	// maxPendingWrites is how many writes with an unknown outcome a row carries into later segments.
	maxPendingWrites = 12
	shrinkTimeout    = 5 * time.Second
)

// Options configure a Recorder. A zero limit selects the default.
type Options struct {
	Clock        target.Clock
	CheckTimeout time.Duration
	// Above MaxSegmentBytes of unchecked operations, the oldest segments end early. Above MaxRowBytes of
	// checkpoints, the least recently used rows are checked and forgotten.
	MaxSegmentBytes, MaxRowBytes int
}

// A Recorder is safe for concurrent use.
type Recorder struct {
	options Options
	start   time.Time
	tables  []*table

	// mutex also guards the tables' rows.
	mutex      sync.Mutex
	eventCount int64
	// rows is ordered by the last use. openRows has the rows with operations, by the start of their segment.
	rows, openRows         list.List
	rowBytes, segmentBytes int
	summary                Summary
}

// A Summary is the result of a recording.
type Summary struct {
	result.History
	AppliedWrites int64
	// Violation is the first one, after which nothing more is recorded.
	Violation *Violation
}

// NewRecorder starts a recording.
func NewRecorder(options Options) *Recorder {
	options.CheckTimeout = cmp.Or(options.CheckTimeout, CheckTimeout)
	options.MaxSegmentBytes, options.MaxRowBytes = cmp.Or(options.MaxSegmentBytes, 16<<20), cmp.Or(options.MaxRowBytes, 64<<20)
	return &Recorder{options: options, start: time.Now()}
}

// WrapTable returns a table that records its gets and mutations. It must be called before the first of them.
func (r *Recorder) WrapTable(inner target.Table, name string, families []hbase.Family) target.Table {
	wrapped := &table{Table: inner, recorder: r, name: name, families: families, rows: map[string]*row{}}
	r.tables = append(r.tables, wrapped)
	return wrapped
}

func (r *Recorder) hasViolation() bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.summary.Violation != nil
}

// markCall and markReturn require the mutex.
func (r *Recorder) markCall(o *operation) {
	r.eventCount++
	o.callOrder, o.start = r.eventCount, time.Since(r.start)
}

func (r *Recorder) markReturn(o *operation) {
	r.eventCount++
	o.returnOrder, o.end = r.eventCount, time.Since(r.start)
}

// Finish reads each row once more, which shows lost writes, and checks the last segments. All calls must have returned.
func (r *Recorder) Finish(ctx context.Context) error {
	const rowsPerBatch = 1000
	rowsByTable := map[*table][]*row{}
	for element := r.rows.Front(); element != nil; element = element.Next() {
		tracked := element.Value.(*row)
		rowsByTable[tracked.table] = append(rowsByTable[tracked.table], tracked)
	}
	for _, t := range r.tables {
		for rows := range slices.Chunk(rowsByTable[t], rowsPerBatch) {
			if r.hasViolation() {
				break
			}
			if err := t.endSegments(ctx, rows...); err != nil {
				return err
			}
		}
	}
	return nil
}

// GetSummary may be called only when no call is in progress.
func (r *Recorder) GetSummary() Summary { return r.summary }

// endSegments reads a checkpoint of each row, and checks its segment. No call on the rows may be in progress.
func (t *table) endSegments(ctx context.Context, rows ...*row) error {
	r, keys, checkpoint := t.recorder, make([][]byte, len(rows)), operation{isCheckpoint: true, hasResponse: true}
	for i, tracked := range rows {
		keys[i] = []byte(tracked.key)
	}
	r.mutex.Lock()
	r.markCall(&checkpoint)
	r.mutex.Unlock()
	blocks, _, err := t.Table.Get(ctx, keys, hbase.Query{Versions: 1, TimeRange: hbase.AllTime})
	if err != nil {
		return err
	}
	r.mutex.Lock()
	r.markReturn(&checkpoint)
	r.mutex.Unlock()
	for i, tracked := range rows {
		checkpoint.response = slices.Clone(blocks[i])
		if err := tracked.endSegment(new(checkpoint)); err != nil {
			return err
		}
	}
	return nil
}

func (w *row) endSegment(checkpoint *operation) error {
	r := w.table.recorder
	if w.checkpoint != nil && !r.hasViolation() {
		if err := w.checkSegment(slices.Concat([]*operation{w.checkpoint}, w.operations, []*operation{checkpoint})); err != nil {
			return err
		}
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if w.openElement != nil {
		r.openRows.Remove(w.openElement)
	}
	r.rowBytes -= w.getSize()
	r.segmentBytes -= w.segmentBytes
	w.checkpoint, w.checkpointTime, w.operations, w.segmentBytes, w.openElement = checkpoint, r.options.Clock.Now(), nil, 0, nil
	r.rowBytes += w.getSize()
	return nil
}

func (w *row) checkSegment(operations []*operation) error {
	r := w.table.recorder
	pending, verdict := checkSegment(operations, w.pending, time.Now().Add(r.options.CheckTimeout))
	switch verdict {
	case porcupine.Ok:
		w.pending = slices.Clone(pending[max(0, len(pending)-maxPendingWrites):])
		return nil
	case porcupine.Unknown:
		return fmt.Errorf("the linearizability check of row '%s' in table %s exceeded its timeout of %s, with %d calls and %d earlier writes with an unknown outcome; spread the writes over more rows",
			escape.FormatBinary(w.key), w.table.name, r.options.CheckTimeout, len(operations), len(w.pending))
	case porcupine.Illegal:
	}
	if family := w.findExpiringFamily(); family != "" {
		return UnsupportedError(fmt.Sprintf("row '%s', whose cells expire under the ttl of family %s", escape.FormatBinary(w.key), family))
	}
	shortest := shrinkViolation(slices.Concat(w.pending, operations), time.Now().Add(shrinkTimeout))
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.summary.Violation = cmp.Or(r.summary.Violation, &Violation{Table: w.table.name, Row: escape.FormatBinary(w.key), Calls: describeCalls(shortest)})
	return nil
}

// findExpiringFamily returns a family in which a cell may have expired during the segment, or "".
func (w *row) findExpiringFamily() string {
	const maxClockSkew = 30 * time.Second // HBase's default for hbase.master.maxclockskew
	oldest := w.checkpointTime.UnixMilli()
	for cell := range w.checkpoint.response.IterateCells() {
		oldest = min(oldest, cell.GetTimestamp())
	}
	age := w.table.recorder.options.Clock.Now().Add(maxClockSkew).UnixMilli() - oldest
	for _, family := range w.table.families {
		if family.TTLSeconds != hbase.Forever && age/1000 >= int64(family.TTLSeconds) {
			return family.Name
		}
	}
	return ""
}

// limitMemory ends a few segments, and forgets a few rows, if they exceed their limits.
func (r *Recorder) limitMemory(ctx context.Context) error {
	const maxRowsPerCall = 4
	for range maxRowsPerCall {
		r.mutex.Lock()
		candidates, forgetsRow := &r.openRows, r.rowBytes > r.options.MaxRowBytes
		if forgetsRow {
			candidates = &r.rows
		} else if r.segmentBytes <= r.options.MaxSegmentBytes {
			r.mutex.Unlock()
			break
		}
		oldest := candidates.Front().Value.(*row)
		candidates.MoveToBack(candidates.Front())
		oldest.userCount++
		r.mutex.Unlock()
		if err := oldest.releaseMemory(ctx, forgetsRow); err != nil {
			return err
		}
	}
	return nil
}
