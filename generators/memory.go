package generators

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/support/memory"
	"github.com/hbrun/hbrun/spec"
)

// A memoryTracker estimates the memory of materialized records, so that exceeding the limit is an error and not an
// out-of-memory kill.
type memoryTracker struct {
	pos   spec.Pos
	bytes int64
}

// recordOverhead is the size of a record's entry in a list or an index, in bytes.
const recordOverhead = 64

// trackBatch estimates the size of batch from its first record.
func (h *memoryTracker) trackBatch(batch Batch) error {
	if batch.Count == 0 {
		return nil
	}
	return h.trackRecords(batch.GetRecord(0), int64(batch.Count))
}

func (h *memoryTracker) addRecords(sample []value.Value, count int64) {
	size := float64(recordOverhead + len(sample)*value.ItemSize)
	for _, field := range sample {
		if field.GetKind() == value.TextKind {
			size += float64(field.EstimateSize())
		}
	}
	h.bytes += int64(min(size*float64(count), 1<<60))
}

// exceedsShare is replaced in tests.
var exceedsShare = memory.ExceedsShare

func (h *memoryTracker) checkLimit() (limit int64, isExceeded bool) {
	return exceedsShare(h.bytes, memory.RecordsShare)
}

func (h *memoryTracker) trackRecords(sample []value.Value, count int64) error {
	h.addRecords(sample, count)
	if limit, isExceeded := h.checkLimit(); isExceeded {
		return fmt.Errorf("the dataset at %s exceeds the memory limit of %s for records; a dataset is materialized when "+
			"a for, an expression or a where in a repeated step uses it, and so is the list() of one group", h.pos, humanize.IBytes(uint64(limit)))
	}
	return nil
}

// streamWithMemoryLimit streams the source to a sink that retains all records, and enforces the memory limit.
func (s *Source) streamWithMemoryLimit(env *expression.Env, retain sink) error {
	if err := (&memoryTracker{pos: s.Pos}).trackRecords(nil, s.Size); err != nil {
		return err
	}
	tracker := memoryTracker{pos: s.Pos}
	return s.stream(env, func(batch Batch) error {
		if err := tracker.trackBatch(batch); err != nil {
			return err
		}
		return retain(batch)
	})
}
