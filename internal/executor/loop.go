package executor

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"
	"sync"

	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/support/memory"
)

// defaultReadWorkers run the iterations of an independent read, whose order is not observable.
const defaultReadWorkers = 4

// executeLoop returns the results of the iterations, if the step has an as.
func (w *worker) executeLoop(s *step) ([]value.Value, error) {
	w.Env.SeedRandom(s.seed.DeriveIndex(int64(w.Env.Iteration)).DeriveIndex(-2))
	workerCount, err := s.workers.Eval(w.Env)
	if err != nil {
		return nil, err
	}
	if !s.workers.IsSet() && s.isIndependentRead && w.Observer == nil {
		workerCount = defaultReadWorkers
	}
	if workerCount > 1 {
		return w.executeConcurrently(s, int(workerCount))
	}
	var results []value.Value
	budget := newResultBudget()
	err = w.visitIterations(s, func(int64) error {
		stepResult, didRun, err := w.executeIteration(s)
		if didRun && len(s.outputs) > 0 {
			results = append(results, stepResult)
			err = cmp.Or(err, budget.AddItem(int(stepResult.EstimateSize())))
		}
		return err
	})
	return results, err
}

func newResultBudget() memory.Budget {
	return memory.Budget{Subject: "the results that as collects", Hint: "remove as, and check each iteration with expect"}
}

// visitIterations binds the variables of each iteration and calls visit with its index.
func (w *worker) visitIterations(s *step, visit func(index int64) error) error {
	env, index, sourceCount := w.Env, int64(0), int64(0)
	outer := env.Iteration
	var visitLevel func(depth int) error
	visitLevel = func(depth int) error {
		// The first source is seeded by the enclosing iteration, like a dataset in any other option.
		env.Iteration = outer
		if sourceCount > 0 {
			env.Iteration = outer.DeriveIndex(-sourceCount)
		}
		sourceCount++
		env.SeedRandom(s.seed.DeriveIndex(int64(env.Iteration)).DeriveIndex(-1))
		if depth < len(s.sources) {
			items, err := s.sources[depth].CollectItems(env)
			for i := 0; err == nil && i < items.GetLength(); i++ {
				env.SetBinding(s.firstSlot+depth, items.GetItem(i))
				err = visitLevel(depth + 1)
			}
			return cmp.Or(err, context.Cause(env.Context))
		}
		repeatCount, err := s.repeat.Eval(env)
		for i := int64(0); err == nil && i < repeatCount; i++ {
			if s.repeat.IsSet() {
				env.SetBinding(s.firstSlot+depth, value.NewInt(i))
			}
			env.Iteration = outer.DeriveIndex(index)
			err = visit(index)
			index++
		}
		return err
	}
	err := visitLevel(0)
	env.Iteration = outer
	coverage := &w.coverage[s.index]
	coverage.loopWasReached.Set()
	if index > 0 {
		coverage.loopIterated.Set()
	}
	return err
}

// An iteration is one execution of a step, with the values of its variables.
type iteration struct {
	index     int64
	variables []value.Value
	result    value.Value
}

var errLoopStopped = errors.New("the workers of the loop have stopped")

func (w *worker) executeConcurrently(s *step, workerCount int) ([]value.Value, error) {
	group, err := w.forkWorkers(w.Env.Context, workerCount)
	if err != nil {
		return nil, err
	}
	var sourceErr error
	iterations := func(yield func(iteration) bool) {
		sourceErr = w.visitIterations(s, func(index int64) error {
			if !yield(iteration{index: index, variables: slices.Clone(w.Env.Bindings[s.firstSlot:])}) {
				return errLoopStopped
			}
			return nil
		})
	}
	var getNext func() (iteration, bool)
	var finished []iteration
	var finishedMutex sync.Mutex
	budget := newResultBudget()
	outer := w.Env.Iteration
	runIterations := func(child *worker, _ int) error {
		for next, hasNext := getNext(); hasNext; next, hasNext = getNext() {
			child.Env.Bindings = append(child.Env.Bindings[:s.firstSlot], next.variables...)
			child.Env.Iteration = outer.DeriveIndex(next.index)
			child.beginIteration(next.index)
			stepResult, didRun, err := child.executeIteration(s)
			if err != nil {
				return err
			}
			if didRun && len(s.outputs) > 0 {
				finishedMutex.Lock()
				finished = append(finished, iteration{index: next.index, result: stepResult})
				err = budget.AddItem(int(stepResult.EstimateSize()))
				finishedMutex.Unlock()
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	if group.isInterleaved(s) {
		var stopIterations func()
		getNext, stopIterations = iter.Pull(iterations)
		err = group.runWorkers(s, runIterations)
		stopIterations()
	} else {
		queue := make(chan iteration, 4*workerCount)
		getNext = func() (iteration, bool) {
			next, hasNext := <-queue
			return next, hasNext
		}
		waitForWorkers := group.startInParallel(runIterations)
		sendIterations(group.ctx, iterations, queue)
		err = cmp.Or(waitForWorkers(), context.Cause(w.Env.Context))
	}
	slices.SortFunc(finished, func(a, b iteration) int { return cmp.Compare(a.index, b.index) })
	return value.ConvertToList(finished, func(done iteration) value.Value { return done.result }).GetItems(), cmp.Or(err, sourceErr)
}

func sendIterations(ctx context.Context, iterations iter.Seq[iteration], queue chan<- iteration) {
	defer close(queue)
	for next := range iterations {
		select {
		case queue <- next:
		case <-ctx.Done():
			return
		}
	}
}
