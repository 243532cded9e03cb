package main

import (
	"bytes"
	"context"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hbrun/hbrun/internal/executor"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/embedded"
	"github.com/hbrun/hbrun/internal/testutil/hbasetest"
	"github.com/hbrun/hbrun/runner"
	"github.com/hbrun/hbrun/spec"
)

const ycsbDirectory = "../../scenarios/ycsb"

func TestYCSBPasses(t *testing.T) {
	check := func(t *testing.T, targetName string) {
		runner.Test(t, runner.Options{Target: targetName, Vars: map[string]string{"regions": "3"}}, ycsbDirectory)
	}
	t.Run("embedded", func(t *testing.T) { check(t, "embedded") })
	t.Run("HBase", func(t *testing.T) { check(t, hbasetest.GetSharedServer(t).GetURL()) })
}

// A fault corrupts a table's responses or drops its writes. The parameter call is the 1-based call
// number.
type fault struct {
	dropsWrite  func(call int) bool
	corruptRead func(call int, rows []hbase.Block) []hbase.Block
}

type faultyTarget struct {
	target.Target
	fault
}

func (f faultyTarget) OpenSession(ctx context.Context, options target.SessionOptions) (target.Session, error) {
	session, err := f.Target.OpenSession(ctx, options)
	return faultySession{session, f.fault}, err
}

type faultySession struct {
	target.Session
	fault
}

func (f faultySession) OpenTable(ctx context.Context, schema hbase.Schema) (target.Table, error) {
	table, err := f.Session.OpenTable(ctx, schema)
	return &faultyTable{Table: table, fault: f.fault}, err
}

// A faultyTable is not safe for concurrent use.
type faultyTable struct {
	target.Table
	fault
	writes, reads int
	last          hbase.MutationResult
}

func (f *faultyTable) Mutate(ctx context.Context, mutation hbase.Mutation) (_ hbase.MutationResult, err error) {
	f.writes++
	if f.dropsWrite == nil || !f.dropsWrite(f.writes) {
		f.last, err = f.Table.Mutate(ctx, mutation)
	}
	return f.last, err
}

func (f *faultyTable) corruptRows(rows []hbase.Block) []hbase.Block {
	f.reads++
	if f.corruptRead == nil {
		return rows
	}
	return f.corruptRead(f.reads, rows)
}

func (f *faultyTable) Get(ctx context.Context, keys [][]byte, query hbase.Query) ([]hbase.Block, hbase.ReadStats, error) {
	rows, stats, err := f.Table.Get(ctx, keys, query)
	return f.corruptRows(rows), stats, err
}

func (f *faultyTable) Scan(ctx context.Context, scan hbase.Scan, emit func(hbase.Block) error) (hbase.ReadStats, error) {
	var rows []hbase.Block
	stats, err := f.Table.Scan(ctx, scan, func(block hbase.Block) error {
		rows = slices.AppendSeq(rows, block.IterateRows())
		return nil
	})
	if err != nil {
		return stats, err
	}
	return stats, emit(slices.Concat(f.corruptRows(rows)...))
}

const faultyCall = 3

func corruptOneRead(corruptRows func(rows []hbase.Block) []hbase.Block) fault {
	return fault{corruptRead: func(call int, rows []hbase.Block) []hbase.Block {
		if call == faultyCall {
			return corruptRows(rows)
		}
		return rows
	}}
}

func changeByte(rows []hbase.Block) []hbase.Block {
	rows[0] = bytes.Clone(rows[0])
	cell, _ := rows[0].SplitFirstCell()
	cell.GetValue()[99]++
	return rows
}

func dropCell(rows []hbase.Block) []hbase.Block {
	_, rows[0] = rows[0].SplitFirstCell()
	return rows
}

func dropRow(rows []hbase.Block) []hbase.Block {
	rows[0] = nil
	return rows
}

// newStaleCacheFault returns the first response for a row to every later get.
func newStaleCacheFault() fault {
	first := map[string]hbase.Block{}
	return fault{corruptRead: func(_ int, rows []hbase.Block) []hbase.Block {
		if key := string(rows[0].GetRowKey()); len(rows) == 1 && first[key] != nil {
			rows[0] = first[key]
		} else {
			first[key] = rows[0]
		}
		return rows
	}}
}

func TestYCSBDetectsInjectedFault(t *testing.T) {
	oneWrite := fault{dropsWrite: func(call int) bool { return call == faultyCall }}
	for _, c := range []struct {
		name  string
		files []string
		fault func() fault
		// action identifies the step that must fail.
		action string
	}{
		{"a lost increment", []string{"counter"}, newFaultFactory(oneWrite), "scan"},
		{"a lost insert or update", []string{"a", "b", "d", "e", "f"}, newFaultFactory(oneWrite), "call"},
		{"a wrong byte", []string{"a", "b", "c", "d", "e", "f"}, newFaultFactory(corruptOneRead(changeByte)), "workload"},
		{"a missing cell", []string{"a", "c", "e"}, newFaultFactory(corruptOneRead(dropCell)), "workload"},
		{"a missing row", []string{"a", "c", "d", "e"}, newFaultFactory(corruptOneRead(dropRow)), "workload"},
		{"a stale row", []string{"a", "b", "f"}, newStaleCacheFault, "workload"},
		{"a scan that ends early", []string{"e"}, newFaultFactory(corruptOneRead(func(rows []hbase.Block) []hbase.Block { return rows[:len(rows)-1] })), "workload"},
		{"a duplicate row", []string{"e"}, newFaultFactory(corruptOneRead(func(rows []hbase.Block) []hbase.Block { return append(rows[:1:1], rows[:len(rows)-1]...) })), "workload"},
	} {
		for _, file := range c.files {
			t.Run(c.name+" in "+file, func(t *testing.T) {
				runResult := runWithFault(t, file, c.fault())
				if !slices.ContainsFunc(runResult.Steps, func(s *result.Step) bool { return s.Action == c.action && s.Status == result.Failed }) {
					var report bytes.Buffer
					runner.WriteText(&report, runResult)
					t.Errorf("no %s step failed:\n%s", c.action, &report)
				}
			})
		}
	}
}

func newFaultFactory(f fault) func() fault { return func() fault { return f } }

func TestYCSBPassesWithoutInjectedFault(t *testing.T) {
	for _, file := range []string{"a", "e", "counter"} {
		if runResult := runWithFault(t, file, fault{}); runResult.Status != result.Passed {
			t.Errorf("%s: expected a pass without fault injection, actual %s", file, runResult.Status)
		}
	}
}

func runWithFault(t *testing.T, file string, f fault) *result.Scenario {
	t.Helper()
	scenario, err := spec.ReadFile(filepath.Join(ycsbDirectory, file+".yaml"))
	if err != nil {
		t.Fatal(err)
	}
	plan, diagnostics := executor.CompilePlan(t.Context(), scenario, executor.Options{Vars: map[string]string{"workers": "1", "operations": "300"}})
	if len(diagnostics) > 0 {
		t.Fatal(diagnostics)
	}
	return plan.ExecutePlan(t.Context(), faultyTarget{embedded.NewTarget(embedded.Options{}), f})
}
