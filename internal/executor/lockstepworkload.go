package executor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hbrun/hbrun/internal/executor/action"
	"github.com/hbrun/hbrun/internal/executor/workload"
	"github.com/hbrun/hbrun/internal/lang/expression"
)

// progressInterval is how often the processes update the value of done().
const progressInterval = 20 * time.Millisecond

// rejectConsistencyChecks reports each workload with consistency, which needs one history on one clock.
func rejectConsistencyChecks(scope expression.Scope, steps []*step) {
	for _, s := range steps {
		if node := s.node.Workload; node != nil && node.Consistency != nil {
			scope.ReportDiagnostic(node.Consistency.NewDiagnostic("consistency cannot be checked with --partition, because the processes do not share a clock").
				WithHint("run this scenario in one process"))
		}
	}
}

// runWorkload runs this process's part of r. It then gives r the measurements and errors of all processes.
func (l *lockstep) runWorkload(r *workloadRun, events []eventSchedule) error {
	w := l.worker
	if r.config.Workers < l.Count {
		w.ReportWarning(fmt.Sprintf("workers is %d, which is the total for all %d partitions, so some run no operations", r.config.Workers, l.Count))
	}
	if !l.IsLeader() {
		events = nil
	}
	if err := l.synchronize(r.step); err != nil {
		return err
	}
	setOtherWriterCount := func(count int) {
		for _, table := range w.Tables {
			table.SetOtherWriterCount(count)
		}
	}
	setOtherWriterCount(min(l.Count, r.config.Workers) - 1)
	defer setOtherWriterCount(0)
	defer l.useLiveClock()()
	l.reportEvents()
	defer l.discardEvents()
	if err := w.runWithEvents(events, r.config.Warmup, func(ctx context.Context) error { return l.runOperations(ctx, r) }); err != nil {
		return err
	}
	return l.mergeMeasurements(r)
}

// runOperations exchanges the progress while the workers run, and then runs this process's operations up to the highest index of all.
func (l *lockstep) runOperations(ctx context.Context, r *workloadRun) error {
	r.schedule = workload.StartSchedule(r.config)
	type state struct {
		workload.Progress
		IsRunning bool
	}
	var total state
	label := l.formatLabel(r.step, "operations")
	group, groupCtx := errgroup.WithContext(ctx)
	finished := make(chan struct{})
	group.Go(func() error {
		err := r.runWorkers(groupCtx, l.worker)
		if err == nil {
			close(finished)
		}
		return err
	})
	group.Go(func() (err error) {
		for total.IsRunning = true; err == nil && total.IsRunning; {
			interval := time.Second // done() with a computed name is only noticed when it is first called
			if r.usesDone.IsSet() {
				interval = progressInterval
			}
			var local state
			select {
			case <-finished:
			case <-time.After(interval):
				local.IsRunning = true
			case <-groupCtx.Done():
				return context.Cause(groupCtx)
			}
			local.Progress = r.schedule.GetProgress()
			total, err = l.Reduce(groupCtx, label, local, func(states []state) state {
				for _, other := range states[1:] {
					states[0].Merge(other.Progress)
					states[0].IsRunning = states[0].IsRunning || other.IsRunning
				}
				return states[0]
			})
			r.schedule.SetDoneCounts(total.DoneCounts)
		}
		return err
	})
	if err := group.Wait(); err != nil || total.NextIndex == r.schedule.GetProgress().NextIndex {
		return err
	}
	r.schedule.ExtendTo(total.NextIndex)
	return r.runWorkers(ctx, l.worker)
}

func (l *lockstep) mergeMeasurements(r *workloadRun) error {
	type state struct {
		Measurements   *workload.Measurements
		Failure        *action.Error
		TransientError string
		TransientCount int64
	}
	local := state{Measurements: r.schedule.GetMeasurements(), Failure: convertActionFailure(r.firstFailure), TransientCount: r.transientCount}
	if r.firstTransientErr != nil {
		local.TransientError = r.firstTransientErr.Error()
	}
	total, err := l.Reduce(l.worker.Env.Context, l.formatLabel(r.step, "end"), local, func(states []state) state {
		total := states[0]
		for _, other := range states[1:] {
			total.Measurements.Merge(other.Measurements)
			total.Failure, total.TransientError = cmp.Or(total.Failure, other.Failure), cmp.Or(total.TransientError, other.TransientError)
			total.TransientCount += other.TransientCount
		}
		return total
	})
	if err != nil {
		return err
	}
	*r.schedule.GetMeasurements() = *total.Measurements
	if total.Failure != nil {
		r.firstFailure = total.Failure
	}
	if total.TransientCount > 0 {
		r.firstTransientErr, r.transientCount = errors.New(total.TransientError), total.TransientCount
	}
	if total.TransientCount > r.maxErrors {
		return fmt.Errorf("the partitions had %d transient errors, more than the workload's max_errors of %d; one of them: %s", total.TransientCount, r.maxErrors, total.TransientError)
	}
	return nil
}
