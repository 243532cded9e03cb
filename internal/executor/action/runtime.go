package action

import (
	"context"
	"sync"
	"time"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/executor/interleave"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/support/progress"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/spec"
)

// A Session is the state of one execution of a scenario that all workers share.
type Session struct {
	target.Session
	Target   target.Target
	Clock    target.Clock
	Tables   map[*generators.Table]*Table
	Started  time.Time
	Progress progress.Reporter
	// Observer may be nil.
	Observer Observer
	// SelectCells, if set, restricts a load or a check to the records of one process of a partitioned run.
	SelectCells func(*Table, *generators.Cells) (generators.Cells, error)

	backgroundMutex    sync.Mutex
	backgroundPrograms []*backgroundProgram
}

type sessionKey struct{}

// WithSession makes session available to expressions and datasets, which have only a context.
func WithSession(ctx context.Context, session *Session) context.Context {
	return context.WithValue(ctx, sessionKey{}, session)
}

// GetSession returns nil at compile time.
func GetSession(ctx context.Context) *Session {
	if ctx == nil {
		return nil
	}
	session, _ := ctx.Value(sessionKey{}).(*Session)
	return session
}

// A StepLog receives the events of the step that is running.
type StepLog interface {
	// GetCurrentStep returns the label and position of the innermost step.
	GetCurrentStep() (label string, pos spec.Pos)
	// AddRows counts rows that were read or written.
	AddRows(count int64)
	ReportWarning(message string)
}

// A Runtime is the state with which one goroutine executes actions.
type Runtime struct {
	*Session
	Env *expression.Env
	Log StepLog
	// Concurrent is true if other workers run at the same time.
	Concurrent bool
	// Task is set if the worker is interleaved with others, of which only one runs at a time.
	Task *interleave.Task
	// HasEvents is true if steps of during run at the same time.
	HasEvents bool
	// Overhead is time that hbrun itself has used, and Pause is time spent waiting for other interleaved
	// workers. Both are excluded from latencies.
	Overhead, Pause time.Duration

	writes *writeTracker
}

// NewRuntime returns the runtime of a scenario's top-level steps.
func NewRuntime(session *Session, env *expression.Env, log StepLog) Runtime {
	return Runtime{Session: session, Env: env, Log: log, writes: &writeTracker{}}
}

// StartOverhead begins an interval that EndOverhead adds to Overhead.
func (r *Runtime) StartOverhead() time.Duration { return time.Since(r.Started) }

// EndOverhead takes the result of StartOverhead.
func (r *Runtime) EndOverhead(start time.Duration) { r.Overhead += time.Since(r.Started) - start }

// reportWarning ignores the empty warning of an ordinary response.
func (r *Runtime) reportWarning(message string) {
	if message != "" {
		r.Log.ReportWarning(message)
	}
}

// startTask shows no progress for a step that repeats.
func (r *Runtime) startTask(isRepeated bool, verb string, table *Table, total int64, unit string) progress.Task {
	if isRepeated {
		return progress.None{}
	}
	return r.Progress.Start(verb+" "+table.Name.Text, total, unit)
}

// ForkWorkers returns the runtimes of count concurrent workers, whose writes follow all of r's.
// The caller sets their Log.
func (r *Runtime) ForkWorkers(ctx context.Context, count int) []Runtime {
	workers, writes := make([]Runtime, count), r.forkWriteTracker()
	for i := range workers {
		workers[i] = Runtime{Session: r.Session, Env: r.Env.Fork(), Concurrent: true, HasEvents: r.HasEvents, writes: new(*writes)}
		workers[i].Env.Context = ctx
	}
	return workers
}
