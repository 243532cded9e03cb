package action

import (
	"bytes"
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/filter"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/support/panics"
	"github.com/hbrun/hbrun/internal/support/progress"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/spec"
)

// MaxParallelRegions is the number of regions of a table that an audit reads at the same time.
const MaxParallelRegions = 4

// An Audit is the way in which a read is executed if it may cover a whole production table: it does not fill the block
// cache, and it reads regions in parallel.
type Audit struct {
	skipsBlockCache, readsAllVersions, isRepeated bool
	// regions caches the regions of each *Table. Outdated boundaries still divide the key space.
	regions sync.Map
}

// NewAudit returns the audit for a read with the options of node. If comparesVersions is true, versions defaults to all.
func NewAudit(scope expression.Scope, node *spec.Query, comparesVersions bool) *Audit {
	return &Audit{skipsBlockCache: node.CacheBlocks == nil, readsAllVersions: comparesVersions && node.Versions == nil, isRepeated: scope.IsRepeated}
}

func (a *Audit) applyToQuery(query *hbase.Query) {
	query.SkipsBlockCache = query.SkipsBlockCache || a.skipsBlockCache
	if a.readsAllVersions {
		query.Versions = math.MaxInt32
	}
}

// ApplyDefaults sets the options of read that its step does not specify.
func (a *Audit) ApplyDefaults(read *Read) {
	a.applyToQuery(&read.Query)
	for i := 0; read.Scan != nil && i < len(read.Scan.Requests); i++ {
		a.applyToQuery(&read.Scan.Requests[i].Query)
	}
}

// splitPlan returns plans, of one region each, that together return the rows of plan. If it has several requests, their
// rows are not merged.
func (a *Audit) splitPlan(ctx context.Context, plan *ScanPlan) (plans []*ScanPlan) {
	if slices.ContainsFunc(plan.Requests, func(request hbase.Scan) bool {
		return request.Limit > 0 || request.Reversed || canEndScan(request.Filter)
	}) {
		return []*ScanPlan{plan}
	}
	regions, isCached := a.regions.Load(plan.table)
	if !isCached {
		regions, _ = target.ListRegions(ctx, plan.table.Handle) // without them, the scan is sequential and reports any lasting error
		a.regions.Store(plan.table, regions)
	}
	for _, rest := range plan.Requests {
		rest.NormalizeStart()
		for _, region := range regions.([]hbase.Region) {
			if bytes.Compare(region.Start, rest.Start) > 0 && (len(rest.Stop) == 0 || bytes.Compare(region.Start, rest.Stop) < 0) {
				first := rest
				first.Stop, first.IncludeStop, rest.Start, rest.IncludeStart = region.Start, false, region.Start, true
				plans = append(plans, &ScanPlan{Requests: []hbase.Scan{first}, table: plan.table})
			}
		}
		plans = append(plans, &ScanPlan{Requests: []hbase.Scan{rest}, table: plan.table})
	}
	return plans
}

// canEndScan reports whether a row in one region can keep tree from returning the rows of later regions.
func canEndScan(tree filter.Filter) bool {
	switch tree.(type) {
	case nil:
		return false
	case *filter.While, *filter.InclusiveStop, *filter.Page, *filter.ColumnCountGet:
		return true
	}
	return slices.ContainsFunc(filter.GetOperands(tree), canEndScan)
}

// runInParallel calls run for each index in order, with at most MaxParallelRegions calls at a time.
func runInParallel(ctx context.Context, count int, run func(ctx context.Context, index int) error) error {
	if count == 1 {
		return run(ctx, 0)
	}
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(MaxParallelRegions)
	for i := 0; i < count && groupCtx.Err() == nil; i++ {
		group.Go(func() (err error) {
			defer panics.RecoverError(&err)
			return run(groupCtx, i)
		})
	}
	return cmp.Or(group.Wait(), context.Cause(ctx))
}

// scanInOrder emits the rows of plan on the caller's goroutine, while the scans of the next regions fetch their first pages.
func (a *Audit) scanInOrder(ctx context.Context, plan *ScanPlan, emit func(hbase.Block) error) error {
	plans := []*ScanPlan{plan}
	if len(plan.Requests) == 1 {
		plans = a.splitPlan(ctx, plan)
	}
	pages := make([]chan hbase.Block, len(plans))
	for i := range pages {
		pages[i] = make(chan hbase.Block)
	}
	ctx, cancel := context.WithCancel(ctx)
	var scanErr error
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer panics.RecoverError(&scanErr)
		scanErr = runInParallel(ctx, len(plans), func(ctx context.Context, i int) error {
			_, err := plans[i].executeScans(ctx, func(rows hbase.Block) error {
				select {
				case pages[i] <- rows:
					return nil
				case <-ctx.Done():
					return context.Cause(ctx)
				}
			})
			if err == nil {
				close(pages[i])
			}
			return err
		})
	}()
	defer func() {
		cancel()
		<-done
	}()
	for current := 0; current < len(pages); {
		select {
		case rows, isOpen := <-pages[current]:
			if !isOpen {
				current++
			} else if err := emit(rows); err != nil {
				return err
			}
		case <-done:
			return scanErr
		}
	}
	return nil
}

// A Segment is the part of an audited read that one goroutine executes.
type Segment struct {
	// Index orders the segments of a read.
	Index int

	runtime *Runtime
	read    *Read
	plan    *ScanPlan // nil for a get
	task    progress.Task
	rowLog
}

// ReadRows emits the segment's rows, in blocks that emit may retain.
func (s *Segment) ReadRows(ctx context.Context, emit func(rows hbase.Block) error) (err error) {
	s.scanned, err = s.readTable(ctx, s.read.Table, func(rows hbase.Block) error {
		previousCount := s.Count
		for row := range rows.IterateRows() {
			if err := s.addRow(row); err != nil {
				return err
			}
		}
		s.task.Add(s.Count - previousCount)
		return emit(rows)
	})
	return err
}

// ReadOtherTable emits the rows that the segment's requests return from another table.
func (s *Segment) ReadOtherTable(ctx context.Context, other *Table, emit func(rows hbase.Block) error) error {
	_, err := s.readTable(ctx, other, emit)
	return err
}

func (s *Segment) readTable(ctx context.Context, table *Table, emit func(hbase.Block) error) (scanned int64, err error) {
	if s.plan == nil {
		return int64(len(s.read.Keys)), s.runtime.getRows(table, s.read.Keys, s.read.Query, emit)
	}
	plan := *s.plan
	plan.table = table
	stats, err := plan.executeScans(ctx, emit)
	s.runtime.reportWarning(stats.Warning)
	return stats.Scanned, err
}

// GetKeyOrder returns the order in which the segment's rows are read.
func (s *Segment) GetKeyOrder() func(a, b []byte) int {
	if s.plan != nil {
		return s.plan.CompareKeys
	}
	positions := map[string]int{}
	for i, key := range slices.Backward(s.read.Keys) {
		positions[string(key)] = i
	}
	return func(a, b []byte) int { return positions[string(a)] - positions[string(b)] }
}

// ExecuteAudit is ExecuteRead for an audit. It calls check concurrently for each segment, and check must call ReadRows.
// A sink needs all rows in order, so it makes the read one segment.
func (r *Runtime) ExecuteAudit(audit *Audit, read *Read, usage *ResultUsage, sink RowSink, check func(context.Context, *Segment) error) (ReadResult, error) {
	plans := []*ScanPlan{read.Scan}
	if read.Scan != nil && sink == nil && !r.Concurrent && (len(read.Scan.Requests) == 1 || !usage.Result && !usage.Rows) {
		plans = audit.splitPlan(r.Env.Context, read.Scan)
	}
	task := r.startTask(audit.isRepeated || read.Scan == nil, "audit", read.Table, 0, "rows")
	defer task.Done()
	segments := make([]Segment, len(plans))
	err := runInParallel(r.Env.Context, len(plans), func(ctx context.Context, i int) error {
		segments[i] = Segment{Index: i, runtime: r, read: read, plan: plans[i], task: task, rowLog: rowLog{retainsRows: usage.Rows, sink: sink}}
		defer segments[i].releasePages()
		return check(ctx, &segments[i])
	})
	var total rowLog
	for i := range segments {
		total.appendLog(&segments[i].rowLog)
	}
	if err != nil {
		return total.ReadResult, err
	}
	return r.finishRead(read, usage, &total), nil
}
