package executor

import (
	"context"
	"errors"
	"slices"

	"github.com/hbrun/hbrun/internal/executor/action"
	"github.com/hbrun/hbrun/internal/executor/expect"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/spec"
)

// A worker is the state with which one goroutine executes steps.
type worker struct {
	action.Runtime
	*execution
	log   *stepLog
	runs  *runLog
	stack []stackFrame
	// workerCount is the product of the workers options of the enclosing steps.
	workerCount int
	callDepth   int
	// sequence orders this worker's events as if all iterations ran sequentially. Each level of
	// workers appends its iteration index and a counter.
	sequence     []int64
	failureCount int
}

// A stackFrame is a step or an op that is running.
type stackFrame struct {
	// label is the step's literal name, and name has the placeholders replaced.
	label, name string
	pos         spec.Pos
	variables   []string
	values      []value.Value
}

func (e *execution) newRootWorker(ctx context.Context) *worker {
	w := &worker{execution: e, sequence: []int64{0}, workerCount: 1}
	w.Runtime = action.NewRuntime(e.session, &expression.Env{Context: ctx, Now: e.session.Clock.Now}, w)
	return w
}

// beginIteration prepares a concurrent worker for the iteration with that index.
func (w *worker) beginIteration(index int64) {
	w.sequence[len(w.sequence)-2] = index
	w.BeginIteration()
}

func (w *worker) getCurrentFrame() *stackFrame { return &w.stack[len(w.stack)-1] }

// getCallStack omits the middle frames of a deep recursion.
func (w *worker) getCallStack() []result.Frame {
	const framesPerEnd = 6
	frames := make([]result.Frame, len(w.stack))
	for i, frame := range w.stack {
		frames[i] = result.Frame{Step: frame.name, Position: expect.ConvertPosition(frame.pos)}
		for j, name := range frame.variables {
			frames[i].Bindings = append(frames[i].Bindings, result.Named{Name: name, Value: frame.values[j].String()})
		}
	}
	if len(frames) > 2*framesPerEnd {
		frames = slices.Delete(frames, framesPerEnd, len(frames)-framesPerEnd)
	}
	return frames
}

// wrapError adds the position and the call stack, unless a nested step has done so.
func (w *worker) wrapError(pos spec.Pos, err error) error {
	if _, isWrapped := errors.AsType[*stepError](err); err == nil || isWrapped {
		return err
	}
	if evaluationErr, ok := errors.AsType[*expect.EvaluationError](err); ok {
		pos = evaluationErr.Pos
	}
	return &stepError{cause: err, pos: pos, callStack: w.getCallStack()}
}

// reportFailure records a failed check, after which the scenario continues.
func (w *worker) reportFailure(describe func() result.Problem) {
	w.failureCount++
	w.log.addFailure(w.sequence, func() result.Problem {
		problem := describe()
		problem.Trail = w.getCallStack()
		return problem
	})
}

// GetCurrentStep implements action.StepLog.
func (w *worker) GetCurrentStep() (label string, pos spec.Pos) {
	frame := w.getCurrentFrame()
	return frame.label, frame.pos
}

// AddRows implements action.StepLog.
func (w *worker) AddRows(count int64) { w.log.rowCount.Add(count) }

// ReportWarning implements action.StepLog.
func (w *worker) ReportWarning(message string) {
	w.log.addWarning(w.getCurrentFrame().pos, message, w.getCallStack)
}
