// Package executor compiles a scenario's steps into a plan and executes the plan on a target.
//
// It contains the control flow: groups, loops, conditions, ops and workloads. Package action has the
// operations on tables, and package expect has the checks. None of them knows the concrete target.
package executor

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/executor/action"
	"github.com/hbrun/hbrun/internal/executor/expect"
	"github.com/hbrun/hbrun/internal/executor/partition"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/support/progress"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/spec"
)

// Options are the settings of one run of a scenario.
type Options struct {
	Seed *int64
	Vars map[string]string
	// Keep and Namespace are as in target.SessionOptions.
	Keep      bool
	Namespace string
	// AllowExec permits exec, and AllowWrites permits writes to existing tables.
	AllowExec, AllowWrites bool
	// ExportDirectories are where export may write, in addition to the scenario's directory and run.dir.
	ExportDirectories []string
	// AllowUnchecked accepts a scenario without checks, because the target verifies each response.
	AllowUnchecked bool
	// Update writes actual results into the expectations that are blank, or literal and wrong.
	Update bool
	// UpdateEmpty lets Update replace a value with nil or an empty result.
	UpdateEmpty bool
	Policy      Policy
	// ParseTarget is as in expect.Compiler.
	ParseTarget func(name string) (target.Opener, error)
	// Partition, Progress and Observer may be nil.
	Partition *partition.Scenario
	Progress  progress.Reporter
	Observer  action.Observer
}

// A Policy changes how steps execute, for a caller that needs only their writes and reads.
// The zero value is a normal run.
type Policy struct {
	// SkipChecks evaluates no check. An expected error still does not stop the scenario.
	SkipChecks bool
	// AllowCollisions and IsolateHost are as in action.Options.
	AllowCollisions, IsolateHost bool
	// ExactNames is as in generators.Options.
	ExactNames bool
	// MaxWorkloadDuration, if above zero, limits a workload's duration and disables its rate and warm-up.
	MaxWorkloadDuration time.Duration
}

// A Plan is a compiled scenario. It can be executed once, because Program holds run.id and caches.
type Plan struct {
	Program *generators.Program
	// Warnings describe requests that are valid in a scenario but that HBase will reject.
	Warnings spec.Diagnostics

	scenario            *spec.Scenario
	options             Options
	runID, runDirectory string
	// steps are the top-level steps. allSteps also has the nested ones, by step.index.
	steps, allSteps []*step
	requirements    *action.Requirements
}

// A compiler builds a Plan.
type compiler struct {
	*expect.Compiler
	plan *Plan
	ops  map[string]*op
	// queriedFeatures are the arguments of supports() in the if that is being compiled.
	queriedFeatures []target.Feature
}

// CompilePlan finds every error that can be found without running. The plan may be executed only if
// there is none.
func CompilePlan(ctx context.Context, scenario *spec.Scenario, options Options) (*Plan, spec.Diagnostics) {
	options.Progress = cmp.Or[progress.Reporter](options.Progress, progress.None{})
	options.AllowUnchecked = options.AllowUnchecked || options.Policy.SkipChecks
	plan, start := &Plan{scenario: scenario, options: options, runID: target.NewSessionID()}, time.Now()
	if options.Partition != nil {
		plan.runID, start = options.Partition.SessionID, options.Partition.Start
	}
	plan.runDirectory = filepath.Join(os.TempDir(), "hbrun-"+plan.runID)
	actions := action.NewCompiler(scenario, action.Options{
		AllowExec: options.AllowExec, AllowWrites: options.AllowWrites, RunDirectory: plan.runDirectory, ExportDirectories: options.ExportDirectories,
		AllowCollisions: options.Policy.AllowCollisions, IsolateHost: options.Policy.IsolateHost,
	})
	c := &compiler{Compiler: &expect.Compiler{Compiler: actions, Update: options.Update, UpdateEmpty: options.UpdateEmpty, ParseTarget: options.ParseTarget}, plan: plan, ops: map[string]*op{}}

	var diagnostics spec.Diagnostics
	c.Program = generators.CompileProgram(ctx, scenario, generators.Options{
		Seed: options.Seed, Vars: options.Vars, RunID: plan.runID, RunDir: plan.runDirectory, Start: start, CompileScan: c.CompileScanSource,
		ExactNames: options.Policy.ExactNames, RunMembers: action.RunMembers, GetServerName: action.GetServerName,
	}, &diagnostics)
	plan.Program, plan.requirements = c.Program, c.Requirements
	scope := c.newStepScope()
	for _, table := range c.Program.Tables {
		c.validateTable(scope, table)
	}
	plan.steps, _ = c.compileSteps(scope, scenario.Steps)
	if options.Partition != nil {
		rejectConsistencyChecks(scope, plan.allSteps)
	}
	c.compileUncalledOps(scope)
	c.FinishCompilation()
	plan.Warnings = c.Warnings

	c.Program.CheckFixtures()
	if scenario.IsLibrary() {
		return plan, diagnostics.SortUnique()
	}
	if !plan.requirements.WritesFiles() {
		c.Program.CheckFiles()
	}
	if !scenario.HasErrors && len(diagnostics) == 0 && !hasChecks(plan.steps) && !options.AllowUnchecked {
		diagnostics.Add(plan.newUncheckedDiagnostic("has"))
	}
	return plan, diagnostics.SortUnique()
}

func (p *Plan) newUncheckedDiagnostic(verb string) *spec.Diagnostic {
	pos := p.scenario.Pos
	if len(p.steps) > 0 {
		pos = p.steps[0].node.Pos
	}
	return pos.NewDiagnostic("the scenario %s no expect or assert, so it could not fail", verb).WithHint("add an expect to a read")
}

func (c *compiler) validateTable(scope expression.Scope, table *generators.Table) {
	schema := table.Schema
	if schema.Ownership == hbase.Existing {
		c.RequireFeature(target.ExistingTable, table.Name.Pos)
	} else if len(schema.Families) == 0 {
		return // generators has reported the missing families
	}
	// Each pass reports the first invalid family and continues with the remaining ones.
	for {
		schemaErr, isInvalid := errors.AsType[*hbase.SchemaError](hbase.ValidateSchema(schema))
		if !isInvalid {
			return
		}
		pos, remaining := table.Name.Pos, 0
		if family := schemaErr.Family; family != nil {
			pos = table.GetFamilyPos(family.Name)
			remaining = len(schema.Families) - 1 - slices.IndexFunc(schema.Families, func(other hbase.Family) bool { return other.Name == family.Name })
		}
		scope.ReportDiagnostic(pos.NewDiagnostic("HBase rejects this table: %s", schemaErr.Message))
		if remaining == 0 {
			return
		}
		schema.Families = schema.Families[len(schema.Families)-remaining:]
	}
}

func (p *Plan) getSessionOptions() target.SessionOptions {
	return target.SessionOptions{ID: p.runID, Namespace: p.options.Namespace, Keep: p.options.Keep}
}

// NeedsExclusiveTarget reports whether concurrent scenarios would distort this one's latencies, or
// could write to the same table.
func (p *Plan) NeedsExclusiveTarget() bool {
	return p.requirements.RunsWorkload() || slices.ContainsFunc(p.Program.Tables, func(table *generators.Table) bool {
		return table.Schema.Ownership == hbase.Exact || table.Schema.Ownership == hbase.Existing && p.options.AllowWrites
	})
}
