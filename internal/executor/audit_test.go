package executor_test

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/executor"
	"github.com/hbrun/hbrun/internal/executor/action"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/support/progress"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/embedded"
	"github.com/hbrun/hbrun/spec"
)

// A scanInterceptor calls beforeScan for each scan of the wrapped target.
type scanInterceptor struct {
	target.Target
	beforeScan func(table string, scan hbase.Scan) error
}

type scanInterceptorSession struct {
	target.Session
	owner *scanInterceptor
}

type scanInterceptorTable struct {
	target.Table
	name  string
	owner *scanInterceptor
}

func (t *scanInterceptor) OpenSession(ctx context.Context, options target.SessionOptions) (target.Session, error) {
	session, err := t.Target.OpenSession(ctx, options)
	return scanInterceptorSession{session, t}, err
}

func (s scanInterceptorSession) OpenTable(ctx context.Context, schema hbase.Schema) (target.Table, error) {
	table, err := s.Session.OpenTable(ctx, schema)
	return scanInterceptorTable{table, schema.Name, s.owner}, err
}

func (t scanInterceptorTable) Scan(ctx context.Context, scan hbase.Scan, emit func(hbase.Block) error) (hbase.ReadStats, error) {
	if err := t.owner.beforeScan(t.name, scan); err != nil {
		return hbase.ReadStats{}, err
	}
	return t.Table.Scan(ctx, scan, emit)
}

// runAudit runs step after it has loaded 4,000 rows into each of the tables a and b, which have 4 regions.
func runAudit(t *testing.T, options executor.Options, step string, beforeScan func(string, hbase.Scan) error) *result.Scenario {
	t.Helper()
	scenario, err := spec.ParseScenario("case.yaml", []byte(`
tables:
  a: &a {families: [f], splits: ['1', '2', '3'], rowkey: '${padLeft(i, 4, "0")}', timestamp: 1, cells: {f:v: '${i}'}}
  b: *a
steps:
  - {for: {table: [a, b]}, load: {table: '${table}', from: {repeat: 4000}}}
  - `+step))
	if err != nil {
		t.Fatal(err)
	}
	plan, diagnostics := executor.CompilePlan(t.Context(), scenario, options)
	if len(diagnostics) > 0 {
		t.Fatal(diagnostics)
	}
	return plan.ExecutePlan(t.Context(), &scanInterceptor{embedded.NewTarget(embedded.Options{}), beforeScan})
}

var auditSteps = []string{
	"{scan: {table: a}, expect: {each: i >= 0}}",
	"{scan: {table: a}, expect: {same_as: {table: b}}}",
	"{assert: 'true', for: {total: {scan: {table: a, decode: true}, aggregate: {n: count()}}}}",
}

// A progressCounter sums the progress of the tasks other than loads.
type progressCounter struct{ rowCount atomic.Int64 }

func (c *progressCounter) Start(label string, _ int64, _ string) progress.Task {
	if strings.HasPrefix(label, "load") {
		return progress.None{}
	}
	return c
}
func (c *progressCounter) Add(units int64) { c.rowCount.Add(units) }
func (c *progressCounter) Done()           {}

func TestAuditReadsRegionsInParallelWithoutBlockCache(t *testing.T) {
	for _, step := range auditSteps {
		var allRegionsStarted sync.WaitGroup
		allRegionsStarted.Add(action.MaxParallelRegions)
		var counter progressCounter
		actual := runAudit(t, executor.Options{Progress: &counter}, step, func(table string, scan hbase.Scan) error {
			if table == "a" {
				allRegionsStarted.Done()
				allRegionsStarted.Wait()
			}
			if !scan.SkipsBlockCache {
				return errors.New("the scan fills the block cache")
			}
			return nil
		})
		if actual.Status != result.Passed || counter.rowCount.Load() != 4000 {
			t.Errorf("%s: expected a pass with a progress of 4000 rows, actual %s with %d", step, summarizeResult(actual), counter.rowCount.Load())
		}
	}
}

func TestAuditAbortsIfOneRegionFails(t *testing.T) {
	for i, step := range append(auditSteps, auditSteps[1]) {
		actual := runAudit(t, executor.Options{}, step, func(table string, scan hbase.Scan) error {
			if (table == "b") == (i == len(auditSteps)) && string(scan.Start) == "3" {
				return errors.New("the region is offline")
			}
			return nil
		})
		if summary := summarizeResult(actual); actual.Status != result.Aborted || !strings.Contains(summary, "the region is offline") {
			t.Errorf("%s: expected an abort, actual %s", step, summary)
		}
	}
}

// A roundTripObserver decodes the cells of the first records of each load, and compares the fields with the original ones.
type roundTripObserver struct {
	t *testing.T
	// notInvertible has the placeholder that is expected to prevent the decoding of a table.
	notInvertible map[string]string
	recordCount   *atomic.Int64
}

func (roundTripObserver) ObserveRead(action.ReadEvent) {}

func (o roundTripObserver) ObserveWrite(event action.WriteEvent) {
	if event.Cells == nil || event.Offset > 0 {
		return
	}
	name := event.Table.Name.Text
	decoder, err := event.Table.GetDecoder(nil)
	if expected := o.notInvertible[name]; err != nil || expected != "" {
		if err == nil || expected == "" || !strings.Contains(err.Error(), expected) {
			o.t.Errorf("table %s: expected an error with %q, actual %v", name, expected, err)
		}
		return
	}
	rowDecoder, records := decoder.NewRowDecoder(&expression.Env{Context: o.t.Context()}), event.Cells.Records
	for i := range records.Count {
		var row hbase.Block
		for _, cell := range slices.SortedFunc(event.Cells.GetRecordCells(i).IterateCells(), hbase.CompareInRow) {
			row = row.AppendCell(cell)
		}
		err := rowDecoder.DecodeRow(row, func(record []value.Value) error {
			o.recordCount.Add(1)
			for slot, field := range decoder.Shape.Names {
				if expected := records.GetRecord(i)[records.Shape.FindIndex(field)]; !isSameField(expected, record[slot]) {
					o.t.Errorf("table %s: expected %s = %s, actual %s", name, field, expected, record[slot])
				}
			}
			return nil
		})
		if rowErr, isRowError := errors.AsType[*generators.RowError](err); err != nil && (!isRowError || !strings.Contains(rowErr.Reason, "is ambiguous")) {
			o.t.Errorf("table %s: %s: %v", name, records.FormatRecord(i), err)
		}
		if o.t.Failed() {
			return
		}
	}
}

// isSameField also accepts the number that a function has read from text.
func isSameField(expected, actual value.Value) bool {
	isEqual, _ := value.Equal(expected, actual)
	number, _ := expected.ToNumber()
	isEqualNumber, _ := value.Equal(number, actual)
	return isEqual || isEqualNumber && actual.IsNumber()
}

func TestBundledTablesDecodeOrLoseInformation(t *testing.T) {
	notInvertible := map[string]map[string]string{
		"invertindex.yaml": {"invertindex": "${trim(key)}"},
		"webpages.yaml":    {"webpages": "${reverseURL(url)}"},
		"geomesa.yaml":     {"z3": `${z3(lon, lat, seconds(at) % week_seconds)}`},
		"yarn.yaml":        {"entities": `${encodeApp(app)}`},
		"pinpoint.yaml":    {"traces": "the field application"},
		"a.yaml":           {"usertable": "cannot be inverted"},
	}
	var recordCount atomic.Int64
	err := filepath.WalkDir("../../scenarios", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".yaml" || strings.Contains(path, "ycsb") && entry.Name() != "a.yaml" {
			return err
		}
		t.Run(entry.Name(), func(t *testing.T) {
			scenario, err := spec.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			plan, diagnostics := executor.CompilePlan(t.Context(), scenario, executor.Options{
				Observer: roundTripObserver{t, notInvertible[entry.Name()], &recordCount}, Policy: executor.Policy{SkipChecks: true, MaxWorkloadDuration: 1},
			})
			if len(diagnostics) > 0 {
				t.Fatal(diagnostics)
			}
			plan.ExecutePlan(t.Context(), embedded.NewTarget(embedded.Options{}))
		})
		return nil
	})
	if err != nil || recordCount.Load() < 500 {
		t.Errorf("decoded only %d records: %v", recordCount.Load(), err)
	}
}
