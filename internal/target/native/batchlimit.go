package native

import (
	"sync/atomic"
	"time"

	"github.com/hbrun/hbrun/internal/target/native/cluster"
)

// maxBatchThrottleDelay is the longest delay after which a throttled batch is sent again. A longer
// one suggests a batch that exceeds the entire quota, which many servers never admit.
const maxBatchThrottleDelay = time.Second

// A batchLimit adapts the number of actions in a request to a table's quotas and to the servers' row
// threshold. The zero value is no limit. It is safe for concurrent use; a lost update only delays the adaptation.
type batchLimit struct {
	quotaLimit, rowThreshold atomic.Int64 // 0 if unknown
}

// clampCount returns how many of actionCount actions the next request may contain.
func (l *batchLimit) clampCount(actionCount int) int {
	for _, limit := range [...]int64{l.quotaLimit.Load(), l.rowThreshold.Load()} {
		if limit > 0 {
			actionCount = min(actionCount, int(limit))
		}
	}
	return actionCount
}

// recordSuccess increases the limit gradually, so that a temporary throttle does not slow the rest of a run.
func (l *batchLimit) recordSuccess(actionCount int) {
	if limit := l.quotaLimit.Load(); limit > 0 && int64(actionCount) == limit {
		l.quotaLimit.CompareAndSwap(limit, limit+limit/8+1)
	}
}

// recordRejection decreases the limit if a smaller request than that of actionCount actions may avoid err.
func (l *batchLimit) recordRejection(actionCount int, err error) (canRetryImmediately bool) {
	if threshold := cluster.GetRowThreshold(err); threshold > 0 && threshold < actionCount {
		l.rowThreshold.Store(int64(threshold))
		return true
	}
	delay, isThrottled := cluster.GetThrottleDelay(err)
	if !isThrottled || actionCount == 1 {
		return false
	}
	l.quotaLimit.Store(int64(l.clampCount(actionCount / 2)))
	return delay > maxBatchThrottleDelay
}
