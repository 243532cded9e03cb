package runner

import (
	"strings"
	"sync"
	"testing"

	"github.com/hbrun/hbrun/internal/executor"
)

// Test runs each scenario in paths as a parallel subtest that is named after its file. It ignores
// Options.Jobs; use the -parallel flag of go test. A file that has no steps and that no scenario
// includes is a skipped subtest, or a failed one if it is malformed or Options.Strict is set.
func Test(t *testing.T, options Options, paths ...string) {
	t.Helper()
	if options.Partitions > 0 {
		t.Fatal("Test runs subtests in any order, so it does not support Options.Partitions; use Run")
	}
	s, err := loadSuite(options, paths)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		var closeResult Scenario
		s.closeTarget(&closeResult)
		if closeResult.Status != Passed {
			t.Error(closeResult.Problems[0].Message)
		}
	})
	// The target outlives each subtest, so it must be opened with the parent's context.
	ctx := t.Context()
	queue := &resultQueue{onFinished: options.Finished}
	for _, file := range s.files {
		t.Run(executor.GetFileStem(file.Path), func(t *testing.T) {
			index := queue.reserveIndex() // inside the subtest, because -run may exclude it
			t.Parallel()
			scenario := s.runScenario(ctx, file)
			var text strings.Builder
			WriteText(&text, scenario)
			if scenario.Status != Passed {
				t.Error("\n" + text.String())
			} else {
				t.Log(strings.TrimSpace(text.String()))
			}
			queue.publishResult(index, scenario)
		})
	}
	for _, warning := range s.warnings {
		t.Run(executor.GetFileStem(warning.Position.File), func(t *testing.T) { t.Skipf("warning: %s; %s", warning.Message, warning.Hint) })
	}
}

// A resultQueue passes the results of parallel subtests to onFinished serially, in index order.
type resultQueue struct {
	onFinished func(*Scenario)

	mutex     sync.Mutex
	results   []*Scenario // nil until published
	nextIndex int
}

func (q *resultQueue) reserveIndex() int {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.results = append(q.results, nil)
	return len(q.results) - 1
}

func (q *resultQueue) publishResult(index int, scenario *Scenario) {
	if q.onFinished == nil {
		return
	}
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.results[index] = scenario
	for q.nextIndex < len(q.results) && q.results[q.nextIndex] != nil {
		q.nextIndex++
		q.onFinished(q.results[q.nextIndex-1])
	}
}
