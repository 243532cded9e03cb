package executor

import (
	"context"
	"iter"
	"sync/atomic"

	"github.com/hbrun/hbrun/internal/executor/action"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/target"
)

// requestCounts are the counts of the running top-level step that do not depend on the machine's speed.
type requestCounts struct {
	calls, rowsExamined, rowsLoaded atomic.Int64
	hasScanned, hasRetried          atomic.Bool
}

// A countingTable counts the reads and writes of a table.
type countingTable struct {
	target.Table
	counts *requestCounts
}

func (t countingTable) Get(ctx context.Context, keys [][]byte, query hbase.Query) ([]hbase.Block, hbase.ReadStats, error) {
	t.counts.calls.Add(1)
	t.counts.rowsExamined.Add(int64(len(keys)))
	return t.Table.Get(ctx, keys, query)
}

func (t countingTable) Scan(ctx context.Context, scan hbase.Scan, emit func(rows hbase.Block) error) (hbase.ReadStats, error) {
	stats, err := t.Table.Scan(ctx, scan, emit)
	t.counts.calls.Add(1)
	t.counts.rowsExamined.Add(stats.Scanned)
	t.counts.hasScanned.Store(true)
	return stats, err
}

func (t countingTable) Mutate(ctx context.Context, mutation hbase.Mutation) (hbase.MutationResult, error) {
	t.counts.calls.Add(1)
	return t.Table.Mutate(ctx, mutation)
}

func (t countingTable) Load(ctx context.Context, blocks iter.Seq2[hbase.Block, error], options target.LoadOptions) error {
	t.counts.calls.Add(1)
	return t.Table.Load(ctx, blocks, options)
}

// startCounting must be called after the tables have been opened.
func (e *execution) startCounting() {
	for _, table := range e.session.Tables {
		table.Handle = countingTable{table.Handle, &e.counts}
	}
	// A load's result has its number of records, which countingTable could only get by decoding each block.
	for _, s := range e.plan.allSteps {
		if executeLoad := s.action.Execute; s.node.Load != nil {
			s.action.Execute = func(r *action.Runtime) (value.Value, error) {
				loaded, err := executeLoad(r)
				if err == nil {
					count, _ := loaded.GetMap().LookupValue("count")
					e.counts.rowsLoaded.Add(count.GetInt())
				}
				return loaded, err
			}
		}
	}
}

// recordRetry marks the counts of the running step as dependent on timing.
func (e *execution) recordRetry() { e.counts.hasRetried.Store(true) }

// moveCounts adds the counts since its previous call to step, including those of external programs.
func (e *execution) moveCounts(step *result.Step) {
	counts := &e.counts
	moved := result.Step{Calls: counts.calls.Swap(0), RowsExamined: counts.rowsExamined.Swap(0), RowsLoaded: counts.rowsLoaded.Swap(0), HasRetried: counts.hasRetried.Swap(false)}
	if counter, canCount := e.session.Session.(target.RequestCounter); canCount {
		calls, rowsExamined := counter.TakeRequestCounts()
		moved.Calls, moved.RowsExamined = moved.Calls+calls, moved.RowsExamined+rowsExamined
	}
	if counts.hasScanned.Swap(false) && e.session.Target.CheckFeature(target.ScanMetrics) != nil {
		moved.RowsExamined = result.UnknownCount
	}
	result.AddRequestCounts(step, &moved)
}
