package executor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/executor/action"
	"github.com/hbrun/hbrun/internal/executor/expect"
	"github.com/hbrun/hbrun/internal/executor/rewrite"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/spec"
)

// cleanupTimeout limits the removal of a scenario's tables, which continues after an interrupt.
const cleanupTimeout = 2 * time.Minute

// An execution is the mutable state of one run of a plan.
type execution struct {
	plan    *Plan
	session *action.Session
	result  *result.Scenario
	// coverage is indexed by step.index.
	coverage []stepCoverage
	// updates needs no lock, because only steps that run once are updated.
	updates []rewrite.Update
	counts  requestCounts
	// lockstep is nil unless the run is partitioned.
	lockstep *lockstep
}

// ExecutePlan runs the steps in a new session on backend, and removes what they created.
func (p *Plan) ExecutePlan(ctx context.Context, backend target.Target) *result.Scenario {
	scenario := &result.Scenario{Name: GetScenarioName(p.scenario), File: p.scenario.File.Path, Seed: p.Program.Seed}
	for _, s := range p.steps {
		scenario.Steps = append(scenario.Steps, &result.Step{Name: s.label, Action: s.node.Action, Position: expect.ConvertPosition(s.node.Pos), Status: result.Skipped})
	}
	e := &execution{
		plan: p, result: scenario, coverage: make([]stepCoverage, len(p.allSteps)),
		session: &action.Session{Target: backend, Started: time.Now(), Progress: p.options.Progress, Observer: p.options.Observer},
	}
	scenario.Problems = p.findUnsupportedFeatures(backend)
	if len(scenario.Problems) == 0 {
		e.executeInSession(ctx)
		e.writeUpdates()
	}
	for _, problem := range scenario.Problems {
		scenario.Status = max(scenario.Status, problem.Status)
	}
	for _, step := range scenario.Steps {
		scenario.Status = max(scenario.Status, step.Status)
	}
	scenario.Duration = time.Since(e.session.Started)
	return scenario
}

func (e *execution) addProblem(pos spec.Pos, err error) {
	e.result.Problems = append(e.result.Problems, ConvertError(pos, err))
}

func (e *execution) executeInSession(ctx context.Context) {
	plan, filePos := e.plan, spec.Pos{File: e.plan.scenario.File}
	if err := plan.checkPartitionSettings(ctx); err != nil {
		e.addProblem(filePos, err)
		return
	}
	session, err := e.session.Target.OpenSession(ctx, plan.getSessionOptions())
	if err != nil {
		e.addProblem(filePos, preferContextCause(ctx, err))
		return
	}
	e.session.Session, e.session.Clock = session, session.GetClock()
	defer func() {
		e.session.StopBackgroundPrograms(e.addProblem)
		if part := plan.options.Partition; part != nil {
			part.StopFollowers()
		}
		if err := e.releaseResources(ctx); err != nil {
			e.addProblem(filePos, fmt.Errorf("cleaning up: %w", err))
		}
	}()
	if plan.Program.UsesRunDir() {
		// Partitions on the same machine share the directory.
		if err := os.Mkdir(plan.runDirectory, 0o700); err != nil && (plan.options.Partition == nil || !errors.Is(err, os.ErrExist)) {
			e.addProblem(filePos, err)
			return
		}
	}
	if !e.prepareTables(ctx) {
		return
	}
	e.startCounting()
	if !e.executeTopLevelSteps(action.WithSession(ctx, e.session)) || plan.options.Policy.SkipChecks {
		return
	}
	if e.lockstep == nil {
		e.reportCoverage()
	} else if err := e.lockstep.mergeCoverage(ctx); err != nil {
		e.addProblem(filePos, err)
	} else if e.lockstep.IsLeader() {
		e.reportCoverage()
	}
}

// openTables works concurrently, because a server needs about 100 ms for each table. It reports the
// first error, and each table that differs from its declaration.
func (e *execution) openTables(ctx context.Context, session target.Session) (areOpen bool) {
	declared := e.plan.Program.Tables
	tables, errs := make([]*action.Table, len(declared)), make([]error, len(declared))
	var group sync.WaitGroup
	for i := range declared {
		group.Go(func() { tables[i], errs[i] = action.OpenTable(ctx, session, declared[i]) })
	}
	group.Wait()
	e.session.Tables = map[*generators.Table]*action.Table{}
	areOpen = true
	for i, table := range declared {
		if errs[i] == nil {
			e.session.Tables[table] = tables[i]
		} else if _, isFailedCheck := errors.AsType[*action.Error](errs[i]); areOpen || isFailedCheck {
			areOpen = false
			e.addProblem(table.Name.Pos, preferContextCause(ctx, errs[i]))
		}
	}
	return areOpen
}

// executeTopLevelSteps reports whether the scenario ran to its end.
func (e *execution) executeTopLevelSteps(ctx context.Context) bool {
	w := e.newRootWorker(ctx)
	executeStep := w.executeTopLevelStep
	if part := e.plan.options.Partition; part != nil {
		e.lockstep = newLockstep(part, w)
		executeStep = e.lockstep.executeTopLevelStep
	}
	for i, s := range e.plan.steps {
		w.log = &stepLog{result: e.result.Steps[i]}
		started := time.Now()
		err := executeStep(s)
		w.log.finishStep(time.Since(started), convertStepError(ctx, err))
		e.moveCounts(w.log.result)
		if err != nil {
			return false
		}
	}
	return true
}

func (e *execution) releaseResources(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
	defer cancel()
	plan, err := e.plan, e.session.Close(ctx)
	if !plan.options.Keep {
		if plan.Program.UsesRunDir() {
			err = errors.Join(err, os.RemoveAll(plan.runDirectory))
		}
		return err
	}
	for _, declared := range plan.Program.Tables {
		if table := e.session.Tables[declared]; table != nil && declared.Schema.Ownership != hbase.Existing {
			e.result.Kept = append(e.result.Kept, table.Handle.GetName())
		}
	}
	if plan.Program.UsesRunDir() {
		e.result.Kept = append(e.result.Kept, plan.runDirectory)
	}
	return err
}

func (e *execution) writeUpdates() {
	if len(e.updates) == 0 {
		return
	}
	file := e.plan.scenario.File
	if err := rewrite.ApplyUpdates(file, e.updates); err != nil {
		e.addProblem(spec.Pos{File: file}, fmt.Errorf("cannot update the file: %w", err))
		return
	}
	e.result.Updated = len(e.updates)
	for _, update := range e.updates {
		oldText, newText := update.FormatChange()
		e.result.Updates = append(e.result.Updates, result.Update{Position: expect.ConvertPosition(update.GetPos()), Key: update.Key, Old: oldText, New: newText})
	}
}
