package executor

import (
	"context"
	"slices"
	"sync"

	"github.com/hbrun/hbrun/internal/executor/interleave"
	"github.com/hbrun/hbrun/internal/support/panics"
	"github.com/hbrun/hbrun/spec"
)

// A workerGroup is the workers of one concurrent step.
type workerGroup struct {
	parent  *worker
	workers []*worker
	// ctx is canceled when a worker fails.
	ctx    context.Context
	cancel context.CancelCauseFunc

	recordError sync.Once
	firstErr    error
}

func (w *worker) forkWorkers(ctx context.Context, count int) (*workerGroup, error) {
	if total := w.workerCount * count; total > MaxWorkers {
		return nil, w.getCurrentFrame().pos.NewDiagnostic("nested workers total %d (%d outer x %d inner), which exceeds the limit of %d", total, w.workerCount, count, MaxWorkers)
	}
	g := &workerGroup{parent: w}
	g.ctx, g.cancel = context.WithCancelCause(ctx)
	for _, runtime := range w.ForkWorkers(g.ctx, count) {
		child := &worker{
			Runtime: runtime, execution: w.execution, log: w.log, runs: w.runs, stack: slices.Clone(w.stack),
			workerCount: w.workerCount * count, callDepth: w.callDepth, sequence: append(slices.Clone(w.sequence), 0, 0),
		}
		child.Log, g.workers = child, append(g.workers, child)
	}
	return g, nil
}

// isInterleaved reports whether the workers of s run in an order that follows from the seed. Otherwise
// the engine executes calls so quickly that workers rarely overlap, which hides races.
func (g *workerGroup) isInterleaved(s *step) bool {
	return g.parent.Task != nil || s.writesConcurrently && len(g.workers) > 1 && g.parent.CanInterleave()
}

var (
	// rowWriteActions yield to other workers when their request has been built.
	rowWriteActions   = []string{"put", "delete", "increment", "append", "mutate"}
	tableWriteActions = []string{"load", "truncate"}
)

func isWrite(node *spec.Step) bool {
	return slices.Contains(rowWriteActions, node.Action) || slices.Contains(tableWriteActions, node.Action)
}

// runWorkers returns the first error of the workers of s.
func (g *workerGroup) runWorkers(s *step, run func(child *worker, index int) error) error {
	if !g.isInterleaved(s) {
		return g.startInParallel(run)()
	}
	parent := g.parent
	writeOrder := &parent.Runtime
	if parent.Task == nil {
		writeOrder = &g.workers[0].Runtime
	}
	for _, child := range g.workers {
		child.ShareWriteOrder(writeOrder)
	}
	seed := s.seed.DeriveIndex(int64(parent.Env.Iteration)).DeriveName("interleave")
	interleave.Run(parent.Task, seed, len(g.workers), func(task *interleave.Task, index int) {
		g.workers[index].Task = task
		if g.runWorker(index, run) != nil {
			task.WakeCanceledTasks()
		}
	})
	return g.joinWorkers()
}

func (g *workerGroup) startInParallel(run func(child *worker, index int) error) (waitForWorkers func() error) {
	var running sync.WaitGroup
	for index := range g.workers {
		running.Go(func() { _ = g.runWorker(index, run) }) // joinWorkers returns the error
	}
	return func() error {
		running.Wait()
		return g.joinWorkers()
	}
}

func (g *workerGroup) runWorker(index int, run func(child *worker, index int) error) (err error) {
	defer func() {
		if err != nil {
			g.recordError.Do(func() {
				g.firstErr = err
				g.cancel(err)
			})
		}
	}()
	defer panics.RecoverError(&err)
	return run(g.workers[index], index)
}

func (g *workerGroup) joinWorkers() error {
	g.cancel(nil)
	w := g.parent
	w.sequence[len(w.sequence)-1]++
	for _, child := range g.workers {
		w.failureCount += child.failureCount
		w.JoinWorker(&child.Runtime)
	}
	return g.firstErr
}
