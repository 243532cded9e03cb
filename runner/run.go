package runner

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/hbrun/hbrun/internal/executor"
	"github.com/hbrun/hbrun/internal/executor/partition"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/connect"
	"github.com/hbrun/hbrun/spec"
)

// Run executes the scenario files in paths, and those below the directories in paths. Failed and
// invalid scenarios are in the result. An error means that paths or options are invalid, and that
// nothing ran.
func Run(ctx context.Context, options Options, paths ...string) (*Result, error) {
	s, err := loadSuite(options, paths)
	if err != nil {
		return nil, err
	}
	return s.runScenarios(ctx), nil
}

// RunSource executes the scenario in source. Messages name it by path, and its relative paths are
// resolved against the directory of path.
func RunSource(ctx context.Context, options Options, path string, source []byte) (*Scenario, error) {
	scenario, err := spec.ParseScenario(path, source)
	file := executor.NewFile(path, scenario, err)
	s, err := newSuite(options, []executor.File{file})
	if err != nil {
		return nil, err
	}
	if len(s.files) == 0 {
		return &Scenario{Name: file.GetName(), File: path, Status: Skipped}, nil
	}
	return s.runScenarios(ctx).Scenarios[0], nil
}

type suite struct {
	options Options
	// files are the selected scenarios and, with Options.Strict, the unused libraries.
	files    []executor.File
	warnings []Problem

	// The target is opened lazily, so that compile errors are reported without waiting for it.
	targetOnce sync.Once
	target     target.Target
	targetErr  error
	// targetLock is write-locked by a scenario that needs exclusive use of the target.
	targetLock sync.RWMutex

	// group is set in a partitioned run, unless the target could not be opened or has no ZooKeeper.
	group   *partition.Group
	joinErr error
}

func loadSuite(options Options, paths []string) (*suite, error) {
	files, err := readFiles(paths)
	if err != nil {
		return nil, err
	}
	return newSuite(options, files)
}

func newSuite(options Options, files []executor.File) (*suite, error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	scenarios, unusedLibraries, err := selectFiles(files, &options)
	if err != nil {
		return nil, err
	}
	s := &suite{options: options, files: scenarios}
	for _, library := range unusedLibraries {
		if options.Strict {
			s.files = append(s.files, library)
		} else {
			s.warnings = append(s.warnings, newUnusedLibraryWarning(library))
		}
	}
	return s, nil
}

func (s *suite) runScenarios(ctx context.Context) *Result {
	run := &Result{Target: cmp.Or(s.options.Target, connect.Embedded), Started: time.Now(), Warnings: s.warnings, Partitions: s.options.Partitions}
	jobCount := cmp.Or(s.options.Jobs, runtime.GOMAXPROCS(0))
	if s.options.Partitions > 0 && len(s.files) > 0 {
		jobCount = 1
		s.joinGroup(ctx)
	}
	results := make([]chan *Scenario, len(s.files))
	pendingIndexes := make(chan int, len(s.files))
	for i := range results {
		results[i] = make(chan *Scenario, 1)
		pendingIndexes <- i
	}
	close(pendingIndexes)
	for range min(jobCount, len(s.files)) {
		go func() {
			for i := range pendingIndexes {
				results[i] <- s.runScenario(ctx, s.files[i])
				s.files[i].Scenario = nil // releases the syntax tree, which is most of the suite's memory
			}
		}()
	}
	for i := range results {
		scenario := <-results[i]
		if i == len(results)-1 {
			s.closeTarget(scenario)
		}
		run.Scenarios = append(run.Scenarios, scenario)
		if s.options.Finished != nil {
			s.options.Finished(scenario)
		}
	}
	if s.target != nil && s.targetErr == nil {
		server := s.target.GetServerInfo()
		run.ServerAddress, run.ServerVersion = server.Address, server.Version
	}
	run.IsSecondary = s.options.Partition > 1 && (s.group == nil || !s.group.IsReporter())
	run.Duration = time.Since(run.Started)
	return run
}

func (s *suite) openTarget(ctx context.Context) (target.Target, error) {
	s.targetOnce.Do(func() {
		s.target, s.targetErr = connect.OpenTarget(ctx, s.options.Target, connect.Options{Progress: s.options.Progress, Shadow: s.options.Shadow})
	})
	return s.target, s.targetErr
}

// closeTarget reports an error as a problem of lastScenario.
func (s *suite) closeTarget(lastScenario *Scenario) {
	if s.target == nil || s.targetErr != nil {
		return
	}
	if s.group != nil {
		s.group.Leave()
	}
	if err := s.target.Close(); err != nil {
		addProblems(lastScenario, executor.ConvertError(executor.File{Path: lastScenario.File}.GetPos(), fmt.Errorf("closing the target: %w", err)))
	}
}

func addProblems(scenario *Scenario, problems ...Problem) *Scenario {
	for _, problem := range problems {
		scenario.Problems, scenario.Status = append(scenario.Problems, problem), max(scenario.Status, problem.Status)
	}
	return scenario
}

func (s *suite) runScenario(ctx context.Context, file executor.File) *Scenario {
	var scenario *Scenario
	if s.options.Partitions > 0 {
		scenario = s.executePartition(ctx, file)
	} else {
		scenario = s.executeFile(ctx, file, nil)
	}
	if s.options.Strict {
		promoteScenarioWarnings(scenario)
	}
	return scenario
}

// executeFile takes a nil part unless the run is partitioned.
func (s *suite) executeFile(ctx context.Context, file executor.File, part *partition.Scenario) *Scenario {
	scenario := &Scenario{Name: file.GetName(), File: file.Path}
	if file.IsLibrary() {
		return addProblems(scenario, newUnusedLibraryWarning(file))
	}
	plan, problems := s.options.compilePlan(ctx, file, part)
	if plan != nil {
		scenario.Seed = plan.Program.Seed
	}
	if len(problems) > 0 {
		return addProblems(scenario, problems...)
	}
	scenario.Command = s.options.formatCommand(file, scenario.Seed)
	openedTarget, err := s.openTarget(ctx)
	if err := cmp.Or(context.Cause(ctx), err); err != nil {
		return addProblems(scenario, executor.ConvertError(file.GetPos(), err))
	}

	if plan.NeedsExclusiveTarget() {
		s.targetLock.Lock()
		defer s.targetLock.Unlock()
	} else {
		s.targetLock.RLock()
		defer s.targetLock.RUnlock()
	}
	ctx, cancel := s.options.applyTimeout(ctx)
	defer cancel()
	executed := plan.ExecutePlan(ctx, openedTarget)
	executed.Command = scenario.Command
	if s.options.isEmbedded() {
		// Embedded tables do not outlive the process, so only run.dir is kept.
		executed.Kept = slices.DeleteFunc(executed.Kept, func(name string) bool { return !filepath.IsAbs(name) })
	}
	return executed
}

func (o *Options) applyTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	if o.Timeout == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, o.Timeout, fmt.Errorf("the scenario exceeded its timeout of %s", o.Timeout))
}

func (o *Options) compilePlan(ctx context.Context, file executor.File, part *partition.Scenario) (*executor.Plan, []Problem) {
	ctx, cancel := o.applyTimeout(ctx)
	defer cancel()
	options := o.toExecutorOptions()
	options.Partition = part
	return file.CompilePlan(ctx, options)
}
