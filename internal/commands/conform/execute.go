package conform

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/target"
)

// A stepResult is the result of one step on one target.
type stepResult struct {
	// rows contain LatestTimestamp in place of each server-assigned timestamp.
	rows            []hbase.Block
	scannedRowCount int64
	isApplied       bool
	exceptionClass  string // the simple name
	description     hbase.Description
	warning         string
	// isUnsupported excludes the result from the comparison.
	isUnsupported bool
}

func (r *stepResult) isEqual(other *stepResult) bool {
	return slices.EqualFunc(r.rows, other.rows, slices.Equal) && r.scannedRowCount == other.scannedRowCount &&
		r.isApplied == other.isApplied && r.exceptionClass == other.exceptionClass &&
		slices.Equal(listConditions(r.description), listConditions(other.description))
}

// executeCase returns one result per step, or none if backend does not support the schema.
func executeCase(ctx context.Context, backend target.Target, namespace string, test testCase) (results []stepResult, err error) {
	session, err := backend.OpenSession(ctx, target.SessionOptions{ID: strings.ToLower(rand.Text()[:12]), Namespace: namespace})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, session.Close(context.WithoutCancel(ctx))) }()
	table, err := session.OpenTable(ctx, test.schema)
	if isUnsupported(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	for i := range test.steps {
		s := &test.steps[i]
		result, err := s.executeStep(ctx, table, session.GetClock())
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.formatStep(), err)
		}
		results = append(results, result)
	}
	return results, nil
}

func isUnsupported(err error) bool {
	_, ok := errors.AsType[*hbase.UnsupportedError](err)
	return ok
}

// hbaseBugMarker is in the exception with which `hbrun serve` rejects a request on which HBase itself
// fails. The model can miss such a request, because a Thrift client rewrites scans. Any other
// rejection by the server is a difference.
const hbaseBugMarker = ", on which HBase "

// executeStep returns a normalized result. A RequestError or UnsupportedError is part of the result.
func (s *step) executeStep(ctx context.Context, table target.Table, clock target.Clock) (stepResult, error) {
	result, err := s.executeAction(ctx, table, clock)
	if ctx.Err() != nil {
		return stepResult{}, context.Cause(ctx) // err may wrap the RequestError of another test case
	}
	if requestErr, ok := errors.AsType[*hbase.RequestError](err); ok {
		if strings.Contains(requestErr.Message, hbaseBugMarker) {
			return stepResult{isUnsupported: true}, nil
		}
		return stepResult{exceptionClass: hbase.GetSimpleClassName(requestErr.Class), warning: result.warning}, nil
	}
	if isUnsupported(err) {
		return stepResult{isUnsupported: true}, nil
	}
	result.rows = slices.DeleteFunc(result.rows, func(row hbase.Block) bool { return len(row) == 0 })
	for _, row := range result.rows {
		for c := range row.IterateCells() {
			if c.GetTimestamp() > maxPastTimestamp && c.GetTimestamp() < minFutureTimestamp {
				c.SetTimestamp(hbase.LatestTimestamp)
			}
		}
	}
	return result, err
}

func (s *step) executeAction(ctx context.Context, table target.Table, clock target.Clock) (result stepResult, err error) {
	var stats hbase.ReadStats
	switch s.action {
	case actionGet:
		result.rows, stats, err = table.Get(ctx, s.rows, s.Query)
	case actionScan:
		stats, err = table.Scan(ctx, s.Scan, func(rows hbase.Block) error {
			result.rows = slices.AppendSeq(result.rows, rows.IterateRows())
			return nil
		})
	case actionLoad:
		err = table.Load(ctx, s.iterateLoadBlocks(), target.LoadOptions{Bulk: s.isBulk})
	case actionFlush:
		err = table.Flush(ctx)
	case actionCompact:
		err = table.Compact(ctx)
	case actionTruncate:
		err = table.Truncate(ctx)
	case actionDescribe:
		result.description, err = table.Describe(ctx)
	case actionSleep:
		err = clock.Sleep(ctx, sleepDuration)
	default:
		return s.executeMutation(ctx, table, clock)
	}
	result.scannedRowCount, result.warning = stats.Scanned, stats.Warning
	return result, err
}

// executeMutation sleeps for 1 ms after the server has assigned a timestamp, so that the next one is greater.
func (s *step) executeMutation(ctx context.Context, table target.Table, clock target.Clock) (stepResult, error) {
	result, err := table.Mutate(ctx, s.buildMutation())
	if err == nil && s.timestamp == hbase.LatestTimestamp {
		err = clock.Sleep(ctx, time.Millisecond)
	}
	return stepResult{rows: []hbase.Block{result.Cells}, isApplied: result.Applied, warning: result.Warning}, err
}
