package executor

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hbrun/hbrun/internal/executor/expect"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/spec"
)

// maxStoredFailures is the number of failed checks that are reported for one top-level step.
const maxStoredFailures = 3

// A stepLog collects the events of a top-level step. It is safe for concurrent use.
type stepLog struct {
	result                                 *result.Step
	checkCount, rowCount, comparedRowCount atomic.Int64
	runs                                   runLog

	mutex        sync.Mutex
	failureCount int64
	failures     []sequencedProblem
	// warned and skipped have the positions that have been reported.
	warned, skipped map[spec.Pos]bool
}

// A sequencedProblem has its worker's sequence, so that the same failures are reported however the
// workers are scheduled.
type sequencedProblem struct {
	sequence []int64
	problem  result.Problem
}

func (l *stepLog) addOutcome(outcome *expect.Outcome) {
	if outcome.Checked {
		l.checkCount.Add(1)
	}
	if outcome.RowsCompared > 0 {
		l.comparedRowCount.Add(outcome.RowsCompared)
	}
	for _, pos := range outcome.SkippedThresholds {
		l.mutex.Lock()
		if addPosition(&l.skipped, pos) {
			problem := expect.NewProblem(pos, result.Skipped, "a latency threshold is not evaluated on the embedded engine or under --shadow")
			problem.Hint = "run it on a real HBase, for example with --target local"
			l.result.SkippedChecks = append(l.result.SkippedChecks, problem)
		}
		l.mutex.Unlock()
	}
}

// addPosition reports whether pos is new in the set.
func addPosition(set *map[spec.Pos]bool, pos spec.Pos) bool {
	if (*set)[pos] {
		return false
	}
	if *set == nil {
		*set = map[spec.Pos]bool{}
	}
	(*set)[pos] = true
	return true
}

// addFailure calls describe only if the failure is among the first, because that is expensive.
func (l *stepLog) addFailure(sequence []int64, describe func() result.Problem) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.failureCount++
	index := len(l.failures)
	for index > 0 && slices.Compare(sequence, l.failures[index-1].sequence) < 0 {
		index--
	}
	if index < maxStoredFailures {
		l.failures = slices.Insert(l.failures, index, sequencedProblem{slices.Clone(sequence), describe()})
		l.failures = l.failures[:min(len(l.failures), maxStoredFailures)]
	}
}

// addWarning records one warning for each position.
func (l *stepLog) addWarning(pos spec.Pos, message string, getCallStack func() []result.Frame) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if addPosition(&l.warned, pos) {
		warning := expect.NewProblem(pos, result.Passed, message)
		warning.Trail = getCallStack()
		l.result.Warnings = append(l.result.Warnings, warning)
	}
}

func (l *stepLog) addWorkload(measured *result.Workload) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.result.Workloads = append(l.result.Workloads, measured)
}

func (l *stepLog) addEvents(events []result.Event) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.result.Events = append(l.result.Events, events...)
}

// finishStep completes the step's result. fatal, if not nil, is the problem that stopped the scenario.
func (l *stepLog) finishStep(duration time.Duration, fatal *result.Problem) {
	step := l.result
	step.Status, step.Duration = result.Passed, duration
	step.Checks, step.Rows, step.RowsCompared = l.checkCount.Load(), l.rowCount.Load(), l.comparedRowCount.Load()
	step.Name = l.runs.formatName(step.Name)
	if !l.runs.didRun.IsSet() {
		step.Status = result.Skipped
	}
	step.MoreProblems = l.failureCount - int64(len(l.failures))
	for _, failure := range l.failures {
		step.Problems = append(step.Problems, failure.problem)
	}
	if fatal != nil {
		step.Problems = append(step.Problems, *fatal)
	}
	for _, problem := range step.Problems {
		step.Status = max(step.Status, problem.Status)
	}
}
