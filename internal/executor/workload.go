package executor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/hbrun/hbrun/internal/executor/expect"
	"github.com/hbrun/hbrun/internal/executor/workload"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/target"
)

// A workloadRun is the state of one execution of a workload step.
type workloadRun struct {
	*workloadStep
	config    workload.Config
	maxErrors int64
	schedule  *workload.Schedule
	// lockstep is set if other processes run the workload too.
	lockstep *lockstep

	mutex sync.Mutex
	// firstFailure is an action failure, which stops the scenario after the workload.
	firstFailure, firstTransientErr error
	transientCount                  int64
}

func (m *workloadStep) executeWorkload(w *worker) (stepResult value.Value, err error) {
	config, configErr := m.evalConfig(w.Env, w.plan.options.Policy)
	maxErrors, maxErrorsErr := m.maxErrors.Eval(w.Env)
	if err := cmp.Or(configErr, maxErrorsErr); err != nil {
		return value.Nil, err
	}
	r := &workloadRun{workloadStep: m, config: config, maxErrors: maxErrors}
	if w.isInLockstep() {
		r.lockstep, r.config.Partition = w.lockstep, workload.Partition{Index: w.lockstep.Index, Count: w.lockstep.Count}
	}
	if len(m.step.events) == 0 && !slices.ContainsFunc(config.Stages, func(stage workload.Stage) bool { return stage.Rate > 0 }) {
		return r.executeRun(w)
	}
	// An interleaved worker that waits for its rate blocks all others, which must be those of this workload only.
	err = w.RunInRealTime(func() (err error) {
		stepResult, err = r.executeRun(w)
		return err
	})
	return stepResult, err
}

func (r *workloadRun) executeRun(w *worker) (value.Value, error) {
	events, err := w.evalEvents(r.step.events, r.config.GetDuration())
	if err != nil {
		return value.Nil, err
	}
	checked, err := r.runWithHistory(w, func() error {
		if r.lockstep != nil {
			return r.lockstep.runWorkload(r, events)
		}
		return w.runWithEvents(events, r.config.Warmup, func(ctx context.Context) error {
			r.schedule = workload.StartSchedule(r.config)
			return r.runWorkers(ctx, w)
		})
	})
	if err != nil {
		return value.Nil, err
	}
	measurements := r.schedule.GetMeasurements()
	measured := measurements.Summarize(&r.config)
	measured.Name, measured.Events, measured.History = w.getCurrentFrame().name, listEventRuns(events), checked
	w.log.addWorkload(measured)
	if err := r.checkMeasurements(w, measurements); err != nil {
		return value.Nil, err
	}
	return r.convertResult(measured), nil
}

func (r *workloadRun) runWorkers(ctx context.Context, w *worker) error {
	task := w.Progress.Start(w.getCurrentFrame().name, r.config.CountOwnOperations(), "operations")
	defer task.Done()
	group, err := w.forkWorkers(context.WithValue(ctx, r.workloadStep, r.schedule), r.config.CountOwnWorkers())
	if err != nil {
		return err
	}
	return group.runWorkers(r.step, func(child *worker, _ int) error {
		return r.schedule.RunWorker(child.Env.Context, task, func(operation workload.Operation) (workload.Sample, error) {
			return r.executeOperation(child, operation)
		})
	})
}

func (r *workloadRun) executeOperation(w *worker, operation workload.Operation) (workload.Sample, error) {
	w.Env.SetBinding(r.sequenceSlot, value.NewInt(operation.Sequence))
	w.Env.Iteration, w.Overhead, w.Pause = r.config.Seed.DeriveName(r.names[operation.Entry]).DeriveIndex(operation.Sequence), 0, 0
	w.beginIteration(operation.Index)
	frame, failureCount := w.getCurrentFrame(), w.failureCount
	frame.variables, frame.values = sequenceVariable, w.Env.Bindings[r.sequenceSlot:]
	err := w.executeStep(r.steps[operation.Entry])
	sample := workload.Sample{Overhead: w.Overhead, Pause: w.Pause, Failed: err != nil || w.failureCount > failureCount}
	switch {
	case err == nil:
	case w.Env.Context.Err() != nil: // err may be the action failure of an event or of another worker
		return sample, err
	case expect.IsActionFailure(err):
		r.recordFailure(w, err)
	case r.maxErrors > 0 && target.IsTransient(err):
		sample.IsTransient = true
		return sample, r.recordTransientError(err)
	default:
		return sample, err
	}
	return sample, nil
}

func (r *workloadRun) recordFailure(w *worker, err error) {
	if problem := convertStepError(w.Env.Context, err); problem != nil {
		w.log.addFailure(w.sequence, func() result.Problem { return *problem })
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.firstFailure = cmp.Or(r.firstFailure, err)
}

// recordTransientError returns an error if err exceeds max_errors.
func (r *workloadRun) recordTransientError(err error) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.firstTransientErr, r.transientCount = cmp.Or(r.firstTransientErr, err), r.transientCount+1
	if r.transientCount <= r.maxErrors {
		return nil
	}
	// The cause is not wrapped, so that an enclosing workload does not count it as transient.
	last, _ := errors.AsType[*stepError](err)
	cause := fmt.Errorf("the workload had more transient errors than its max_errors of %d; the last one: %s", r.maxErrors, last.cause.Error())
	return &stepError{cause: cause, pos: last.pos, callStack: last.callStack}
}
