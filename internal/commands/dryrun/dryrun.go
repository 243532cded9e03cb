// Package dryrun executes a scenario on the embedded engine to observe its writes and reads. It evaluates no
// checks and has no side effects outside the process, unless Options.AllowExec is set.
package dryrun

import (
	"context"
	"errors"
	"iter"
	"sync"
	"time"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/executor"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/result/analysis"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/embedded"
)

// A Table is a declared table with its contents after the last step.
type Table struct {
	*generators.Table
	Program *generators.Program
	// Sample is set for an existing table that was read from a cluster. The table started with its rows, and
	// Schema has the cluster's families and splits.
	Sample *Sample
	stored target.Table
}

// GetRowkeyTemplate returns the source of the table's row key template, or "" if it has none.
func (t Table) GetRowkeyTemplate() string {
	if t.Spec.Rowkey == nil {
		return ""
	}
	return t.Spec.Rowkey.Text
}

// VisitRows calls visit for each row in key order, with at most maxVersions versions of each column.
func (t Table) VisitRows(ctx context.Context, maxVersions int, visit func(row hbase.Block)) error {
	fullScan := hbase.Scan{Query: hbase.Query{Versions: maxVersions, TimeRange: hbase.AllTime}, IncludeStart: true}
	_, err := t.stored.Scan(ctx, fullScan, func(rows hbase.Block) error {
		for row := range rows.IterateRows() {
			visit(row)
		}
		return ctx.Err()
	})
	return err
}

// RunScenario executes the steps of file and then calls inspect for each table in declaration order. It calls
// inspect even after a step fails, because the earlier writes are still useful.
func RunScenario(ctx context.Context, file executor.File, options executor.Options, source Source, inspect func(Table) error) analysis.DryRun {
	if file.IsLibrary() && source.Cluster == nil {
		file.Diagnostics.Add(file.Scenario.NewDiagnostic("this file has no steps, so all its tables would be empty").WithHint("add steps that load the tables, or sample existing tables with --target"))
	}
	options.Policy = executor.Policy{SkipChecks: true, AllowCollisions: true, IsolateHost: !options.AllowExec, MaxWorkloadDuration: time.Second}
	options.AllowExec, options.AllowWrites = true, true
	plan, problems := file.CompilePlan(ctx, options)
	var samples map[string]*Sample
	if len(problems) == 0 && source.Cluster != nil {
		samples, problems = source.sampleExistingTables(ctx, file, plan.Program.Tables)
	}
	if len(problems) == 0 {
		problems = findTablesWithoutFamilies(plan.Program)
	}
	dryRun := analysis.DryRun{Name: file.GetName(), File: file.Path, Problems: problems}
	if len(problems) > 0 {
		return dryRun
	}

	retaining := &retainingTarget{Target: embedded.NewTarget(embedded.Options{EnableServer: true}), samples: samples, tables: map[string]target.Table{}}
	executed := plan.ExecutePlan(ctx, retaining)
	for _, step := range executed.Steps {
		dryRun.Problems = append(dryRun.Problems, step.Problems...)
	}
	dryRun.Problems = append(dryRun.Problems, executed.Problems...)
	if err := retaining.inspectTables(ctx, plan.Program, inspect); err != nil && dryRun.GetStatus() != result.Aborted {
		dryRun.Problems = append(dryRun.Problems, executor.ConvertError(file.GetPos(), err))
	}
	return dryRun
}

// findTablesWithoutFamilies reports the existing tables that the engine cannot create.
func findTablesWithoutFamilies(program *generators.Program) (problems []result.Problem) {
	for _, table := range program.Tables {
		if len(table.Schema.Families) == 0 {
			diagnostic := table.Name.NewDiagnostic("without a server, table %s needs its families", table.Schema.Name)
			problems = append(problems, executor.ConvertDiagnostic(diagnostic.WithHint("hbrun import reads them from the cluster, and --target samples the table")))
		}
	}
	return problems
}

// A retainingTarget keeps the tables of its only session open after the executor closes that session.
// It creates each existing table, with the rows of its sample.
type retainingTarget struct {
	target.Target
	session target.Session
	samples map[string]*Sample

	mutex  sync.Mutex
	tables map[string]target.Table
}

// CheckFeature accepts existing tables.
func (t *retainingTarget) CheckFeature(feature target.Feature) error {
	if feature == target.ExistingTable {
		return nil
	}
	return t.Target.CheckFeature(feature)
}

func (t *retainingTarget) OpenSession(ctx context.Context, options target.SessionOptions) (_ target.Session, err error) {
	t.session, err = t.Target.OpenSession(ctx, options)
	if err != nil {
		return nil, err
	}
	return retainedSession{t.session, t.session.(target.RequestRecorder), t}, nil
}

func (t *retainingTarget) inspectTables(ctx context.Context, program *generators.Program, inspect func(Table) error) (err error) {
	if t.session == nil {
		return nil
	}
	for _, declared := range program.Tables {
		if stored := t.tables[declared.Schema.Name]; stored != nil && err == nil {
			err = inspect(Table{Table: declared, Program: program, Sample: t.samples[declared.Schema.Name], stored: stored})
		}
	}
	return errors.Join(err, t.session.Close(ctx))
}

type retainedSession struct {
	target.Session
	target.RequestRecorder
	target *retainingTarget
}

func (s retainedSession) OpenTable(ctx context.Context, schema hbase.Schema) (target.Table, error) {
	table, err := s.Session.OpenTable(ctx, simplifySchema(schema))
	if err != nil {
		return nil, err
	}
	if schema.Ownership == hbase.Existing {
		table = existingTable{table, schema}
		if sample := s.target.samples[schema.Name]; sample != nil {
			err = sample.copyRows(ctx, table)
		}
	}
	s.target.mutex.Lock()
	defer s.target.mutex.Unlock()
	s.target.tables[schema.Name] = table
	return retainedTable{table}, err
}

func (retainedSession) Close(context.Context) error { return nil }

type retainedTable struct{ target.Table }

// Load replaces the hint for a load that exceeds the engine's memory limit, because a dry run cannot use
// another target.
func (t retainedTable) Load(ctx context.Context, blocks iter.Seq2[hbase.Block, error], options target.LoadOptions) error {
	err := t.Table.Load(ctx, blocks, options)
	if tooLarge, ok := errors.AsType[*hbase.UnsupportedError](err); ok {
		tooLarge.Hint = "use --var to load fewer records; a sample is enough to evaluate the design"
	}
	return err
}
