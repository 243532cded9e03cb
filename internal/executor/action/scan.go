package action

import (
	"bytes"
	"cmp"
	"context"
	"math"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/spec"
)

// MaxEach is the maximum number of scans that one each may generate.
const MaxEach = 4096

type scanOptions struct {
	*queryOptions
	pos                                 spec.Pos
	firstSlot                           int
	each                                []*generators.Source
	start, stop, prefix                 keyOption
	includeStart, includeStop, reversed expression.Setting[bool]
	limit, mergeAfter, caching          expression.Setting[int64]
}

func (c *Compiler) compileScanOptions(scope expression.Scope, program *generators.Program, node *spec.Scan) *scanOptions {
	s := &scanOptions{pos: node.Pos, firstSlot: len(scope.Bindings)}
	s.mergeAfter = CompileSetting(scope, node.MergeAfter, 0, expression.NewIntRangeConverter("merge_after", 0, hbase.MaxRowLength))
	if s.mergeAfter.IsSet() && node.Each == nil && !node.HasErrors {
		scope.ReportDiagnostic(node.MergeAfter.NewDiagnostic("merge_after controls how the scans of each are merged, and this scan has no each"))
	}
	s.each = make([]*generators.Source, len(node.Each))
	for i, entry := range node.Each {
		s.each[i], scope = CompileLoopSource(scope, program, entry)
	}
	s.queryOptions = c.compileQuery(scope, program, &node.Query, target.ScanVersions)
	table := s.table.getStaticTable()
	s.start = c.compileKey(scope, table, node.Start, true)
	s.stop = c.compileKey(scope, table, node.Stop, true)
	s.prefix = c.compileKey(scope, table, node.Prefix, true)
	s.includeStart = CompileSetting(scope, node.IncludeStart, true, value.Value.ToBool)
	s.includeStop = CompileSetting(scope, node.IncludeStop, false, value.Value.ToBool)
	s.reversed = CompileSetting(scope, node.Reversed, false, value.Value.ToBool)
	s.limit = CompileSetting(scope, node.Limit, 0, expression.NewIntRangeConverter("limit", 1, math.MaxInt32))
	s.caching = CompileSetting(scope, node.Caching, 0, expression.NewIntRangeConverter("caching", 1, math.MaxInt32))
	return s
}

// A ScanPlan is a scan with its options evaluated: one request, or one for each value of each.
type ScanPlan struct {
	Requests []hbase.Scan
	// MergeAfter is the length of the key prefix that the order of the merged rows ignores.
	MergeAfter int

	table *Table
}

func (s *scanOptions) buildPlan(session *Session, env *expression.Env) (*ScanPlan, error) {
	mergeAfter, err := s.mergeAfter.Eval(env)
	if err != nil {
		return nil, err
	}
	plan := &ScanPlan{MergeAfter: int(mergeAfter)}
	err = s.addRequests(session, env, plan, 0)
	if err == nil && len(plan.Requests) == 0 {
		err = s.pos.NewDiagnostic("each is empty, so nothing would be read")
	}
	return plan, err
}

func (s *scanOptions) addRequests(session *Session, env *expression.Env, plan *ScanPlan, depth int) error {
	if depth < len(s.each) {
		items, err := s.each[depth].CollectItems(env)
		for i := 0; err == nil && i < items.GetLength(); i++ {
			env.SetBinding(s.firstSlot+depth, items.GetItem(i))
			err = s.addRequests(session, env, plan, depth+1)
		}
		return err
	}
	table, request, err := s.buildRequest(session, env)
	switch {
	case err != nil:
		return err
	case len(plan.Requests) == MaxEach:
		return s.pos.NewDiagnostic("each generates more scans than the limit of %d", MaxEach)
	case plan.table != nil && (table != plan.table || request.Reversed != plan.Requests[0].Reversed || request.Limit != plan.Requests[0].Limit):
		return s.pos.NewDiagnostic("the scans of each are merged, so they must have the same table, direction and limit")
	case plan.table != nil && request.Raw != plan.Requests[0].Raw:
		return s.pos.NewDiagnostic("the scans of each are merged, so raw must be the same in all of them")
	}
	plan.table, plan.Requests = table, append(plan.Requests, request)
	return nil
}

func (s *scanOptions) buildRequest(session *Session, env *expression.Env) (*Table, hbase.Scan, error) {
	table, query, err := s.evalQuery(session, env)
	if err != nil {
		return nil, hbase.Scan{}, err
	}
	start, startErr := s.start.evalKey(env, table)
	stop, stopErr := s.stop.evalKey(env, table)
	prefix, prefixErr := s.prefix.evalKey(env, table)
	includeStart, includeStartErr := s.includeStart.Eval(env)
	includeStop, includeStopErr := s.includeStop.Eval(env)
	reversed, reversedErr := s.reversed.Eval(env)
	limit, limitErr := s.limit.Eval(env)
	caching, cachingErr := s.caching.Eval(env)
	if err := cmp.Or(startErr, stopErr, prefixErr, includeStartErr, includeStopErr, reversedErr, limitErr, cachingErr); err != nil {
		return nil, hbase.Scan{}, err
	}
	for _, key := range [][]byte{start.Bytes, stop.Bytes, prefix.Bytes} {
		if len(key) > hbase.MaxRowLength {
			return nil, hbase.Scan{}, hbase.ValidateRow(key)
		}
	}
	request := hbase.Scan{Query: query, Reversed: reversed, Limit: int(limit), Caching: int(caching)}
	setBounds(&request, keyBound{start, includeStart}, keyBound{stop, includeStop}, prefix.Bytes)
	return table, request, nil
}

// CompareKeys is the order of the plan's rows: by the bytes after the salt, in the scan's direction.
func (p *ScanPlan) CompareKeys(a, b []byte) int {
	if p.Requests[0].Reversed {
		a, b = b, a
	}
	return bytes.Compare(a[min(len(a), p.MergeAfter):], b[min(len(b), p.MergeAfter):])
}

func (p *ScanPlan) executeScans(ctx context.Context, emit func(rows hbase.Block) error) (stats hbase.ReadStats, err error) {
	emit = labelMarkers(&p.Requests[0].Query, emit)
	if len(p.Requests) == 1 {
		stats, err = p.table.Handle.Scan(ctx, p.Requests[0], emit)
	} else {
		stats, err = p.mergeScans(ctx, emit)
	}
	return stats, p.table.addFamilyHint(err, p.Requests[0].Columns)
}

func (c *Compiler) compileScan(scope expression.Scope, node *spec.Scan) Action {
	if node.Decode != nil {
		scope.ReportDiagnostic(node.Decode.NewDiagnostic("decode applies to the scan of a dataset, and not to a step").WithHint("to check the decoded rows of this scan, use expect: {each: ...}"))
	}
	options, isRepeated := c.compileScanOptions(scope, c.Program, node), scope.IsRepeated
	return options.newReadAction(func(r *Runtime) (*Read, error) {
		plan, err := options.buildPlan(r.Session, r.Env)
		if err != nil {
			return nil, err
		}
		return &Read{Table: plan.table, Query: plan.Requests[0].Query, Scan: plan, fetchRows: func(emit RowSink) (int64, error) {
			task := r.startTask(isRepeated, "scan", plan.table, 0, "rows")
			defer task.Done()
			stats, err := plan.executeScans(r.Env.Context, func(rows hbase.Block) error {
				rowCount := int64(0)
				for row := range rows.IterateRows() {
					if err := emit(row); err != nil {
						return err
					}
					rowCount++
				}
				task.Add(rowCount)
				return nil
			})
			r.reportWarning(stats.Warning)
			return stats.Scanned, err
		}}, nil
	})
}
