package executor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/hbrun/hbrun/internal/executor/action"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/spec"
)

// maxReportedRuns is the number of executions of one event that a result lists.
const maxReportedRuns = 1000

// An event is a step of during.
type event struct {
	step      *step
	at, every expression.Setting[time.Duration]
}

func (c *compiler) compileDuring(scope expression.Scope, s *step) {
	node := s.node
	switch {
	case node.During == nil || node.HasErrors:
	case node.Workload == nil && node.Exec == nil:
		scope.ReportDiagnostic(node.NewDiagnostic("during applies to a workload or an exec, not to %s", node.Action))
	case node.Exec != nil && node.Exec.Background != nil && node.Exec.Background.Text != "false":
		scope.ReportDiagnostic(node.Exec.Background.NewDiagnostic("during does not apply to a background program").WithHint("the steps that follow already run while the program does"))
	case len(node.During) == 0:
		scope.ReportDiagnostic(node.NewDiagnostic("during has no steps"))
	}
	inner := scope
	inner.IsRepeated = true
	for _, eventNode := range node.During {
		if eventNode.At == nil && eventNode.Every == nil && !eventNode.HasErrors {
			scope.ReportDiagnostic(eventNode.NewDiagnostic("a step of during needs at or every"))
		}
		rejectWeight(scope, eventNode)
		compiled, _ := c.compileStep(inner, eventNode)
		s.hasNestedChecks = s.hasNestedChecks || compiled.hasCheck()
		s.events = append(s.events, &event{
			step:  compiled,
			at:    action.CompileSetting(scope, eventNode.At, 0, action.ConvertDuration),
			every: action.CompileSetting(scope, eventNode.Every, 0, newPositiveDurationConverter("every")),
		})
	}
}

func rejectEventTimes(scope expression.Scope, node *spec.Step) {
	if option := cmp.Or(node.At, node.Every); option != nil {
		scope.ReportDiagnostic(option.NewDiagnostic("only a step of during has at or every"))
	}
}

// An eventSchedule is the state of an event in one execution of its workload or exec.
type eventSchedule struct {
	*event
	// firstDue is the time of the first run. interval is 0 if there is no second one.
	firstDue, interval time.Duration
	wasDue             bool
	runs               []result.Event
}

// evalEvents rejects an event that is not due before duration, unless that is 0.
func (w *worker) evalEvents(events []*event, duration time.Duration) ([]eventSchedule, error) {
	schedules := make([]eventSchedule, len(events))
	for i, e := range events {
		at, atErr := e.at.Eval(w.Env)
		every, everyErr := e.every.Eval(w.Env)
		if err := cmp.Or(atErr, everyErr); err != nil {
			return nil, err
		}
		if !e.at.IsSet() {
			at = every
		}
		schedules[i] = eventSchedule{event: e, firstDue: at, interval: every}
		if duration > 0 && at >= duration && !w.plan.options.Policy.SkipChecks {
			return nil, schedules[i].newMissedError(fmt.Sprint("the workload's duration is ", duration))
		}
	}
	return schedules, nil
}

func (e *eventSchedule) newMissedError(reason string) error {
	return cmp.Or(e.step.node.At, e.step.node.Every).NewDiagnostic("this step of during never runs: it is due after %s, and %s", e.firstDue, reason).
		WithHint("schedule it earlier, or make the workload or the program run longer")
}

// runWithEvents calls run while other workers execute the events, whose times count from the end of
// warmup. It then waits for the events that have started. The context of run is canceled if one fails.
func (w *worker) runWithEvents(events []eventSchedule, warmup time.Duration, run func(context.Context) error) error {
	if len(events) == 0 {
		return run(w.Env.Context)
	}
	hadEvents, origin := w.HasEvents, time.Now().Add(warmup)
	w.HasEvents = true
	defer func() { w.HasEvents = hadEvents }()
	ended, markEnded := context.WithCancel(context.Background())
	defer markEnded()
	var started sync.WaitGroup
	group, err := w.forkWorkers(w.Env.Context, len(events))
	if err != nil {
		return err
	}
	started.Add(len(events))
	waitForEvents := group.startInParallel(func(child *worker, index int) error {
		timerCtx, cancel := context.WithCancel(child.Env.Context)
		defer cancel()
		defer context.AfterFunc(ended, cancel)()
		child.beginIteration(int64(index))
		return events[index].runEvent(child, origin, func(due time.Duration) bool {
			delay := time.Until(origin.Add(due))
			if !events[index].wasDue {
				started.Done()
				if due == 0 && warmup == 0 {
					return true // even if run returns before this goroutine continues
				}
			}
			return (target.WallClock{}).Sleep(timerCtx, delay) == nil && ended.Err() == nil
		})
	})
	started.Wait()
	err = run(group.ctx)
	markEnded()
	duration := time.Since(origin)
	if err := cmp.Or(waitForEvents(), err); err != nil {
		return err
	}
	for i := range events {
		if !events[i].wasDue && !w.plan.options.Policy.SkipChecks {
			return events[i].newMissedError(fmt.Sprint("the step ended after ", duration.Round(time.Millisecond)))
		}
	}
	return nil
}

// runEvent executes the step each time that waitUntil returns true. It skips the times that pass while the step runs.
func (e *eventSchedule) runEvent(w *worker, origin time.Time, waitUntil func(due time.Duration) bool) error {
	iteration := w.Env.Iteration
	for due, runIndex := e.firstDue, int64(0); waitUntil(due); runIndex++ {
		e.wasDue, w.Env.Iteration, w.runs = true, iteration.DeriveIndex(runIndex), &runLog{depth: len(w.stack) + 1}
		start, failureCount := time.Since(origin), w.failureCount
		err := w.executeStep(e.step)
		end := time.Since(origin)
		if w.runs.didRun.IsSet() && len(e.runs) < maxReportedRuns {
			e.runs = append(e.runs, result.Event{Name: w.runs.formatName(e.step.label), Start: start, Duration: end - start, Failed: err != nil || w.failureCount > failureCount})
		}
		if err != nil || e.interval == 0 {
			return err
		}
		due += (end-due)/e.interval*e.interval + e.interval
	}
	return nil
}

// listEventRuns returns the runs of all events, by their start.
func listEventRuns(events []eventSchedule) (runs []result.Event) {
	for i := range events {
		runs = append(runs, events[i].runs...)
	}
	slices.SortStableFunc(runs, func(a, b result.Event) int { return cmp.Compare(a.Start, b.Start) })
	return runs
}

// executeProgram runs an exec step with its events.
func (w *worker) executeProgram(s *step) (stepResult value.Value, err error) {
	events, err := w.evalEvents(s.events, 0)
	if err != nil {
		return value.Nil, err
	}
	err = w.RunInRealTime(func() error {
		return w.runWithEvents(events, 0, func(ctx context.Context) (err error) {
			defer func(outer context.Context) { w.Env.Context = outer }(w.Env.Context)
			w.Env.Context = ctx
			stepResult, err = s.action.Execute(&w.Runtime)
			return err
		})
	})
	w.log.addEvents(listEventRuns(events))
	return stepResult, err
}
