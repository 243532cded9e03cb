// Package conform runs random test cases on two targets, and shrinks each case with different results
// to a minimal scenario file.
package conform

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/hbrun/hbrun/internal/target"
)

// Options configure CompareTargets.
type Options struct {
	// Reference is assumed to be correct: its results become the expectations of a scenario file.
	Candidate, Reference target.Target
	// Namespace, if set, is an existing namespace for the tables.
	Namespace string
	Seed      int64
	// MinReadCount is the number of gets and scans to compare.
	MinReadCount int64
	// JobCount is the number of test cases to run concurrently. The default is 1.
	JobCount int
	// MaxDifferences is the number of differences that ends the run early. The default is 1.
	MaxDifferences int
	// IgnoreScanned excludes the number of scanned rows, which differs most often between versions.
	IgnoreScanned bool
	// ReportProgress, if set, receives the number of compared reads of each test case. Calls do not overlap.
	ReportProgress func(readCount int64)
}

// A Report contains the totals and the differences of a run.
type Report struct {
	ScenarioCount             int
	ReadCount, OtherStepCount int64
	// SkippedStepCount counts the steps that a target does not support or on which HBase is known to fail.
	SkippedStepCount int64
	Differences      []Difference
}

// A Difference is a minimal scenario whose last step passes on the reference and fails on the candidate.
type Difference struct {
	Name     string // unique to the seed and the test case
	LastStep string
	Scenario []byte
	// CandidateResult and ReferenceResult are the results of LastStep, formatted as expectations.
	CandidateResult, ReferenceResult string
}

// maxCasesWithoutReads ends a run in which the targets support no common read.
const maxCasesWithoutReads = 500

// CompareTargets runs test cases until it reaches options.MinReadCount or options.MaxDifferences. It
// does not close the targets. The report is valid even if the error is not nil.
func CompareTargets(ctx context.Context, options Options) (Report, error) {
	options.MaxDifferences = max(options.MaxDifferences, 1)
	r := &run{options: options, comparer: newComparer(options.Candidate, options.Reference, options.Namespace)}
	r.comparer.ignoresScanned = options.IgnoreScanned
	group, workerContext := errgroup.WithContext(ctx)
	for range max(options.JobCount, 1) {
		group.Go(func() error { return r.runWorker(workerContext) })
	}
	err := waitForWorkers(ctx, group.Wait)
	r.mutex.Lock() // a worker that hangs is still running
	defer r.mutex.Unlock()
	if err == nil && r.report.ReadCount == 0 && len(r.report.Differences) == 0 {
		err = errors.New("no get or scan is supported by both targets")
	}
	report := r.report
	report.Differences = slices.Clone(report.Differences)
	return report, err
}

type run struct {
	options  Options
	comparer *comparer

	mutex           sync.Mutex
	lastCaseNumber  int
	differenceCount int // includes those that are still being shrunk
	report          Report
}

func (r *run) runWorker(ctx context.Context) error {
	for {
		caseNumber, ok := r.claimNextCase()
		if !ok {
			return nil
		}
		if err := r.runCase(ctx, caseNumber); err != nil {
			return fmt.Errorf("in random scenario %d of seed %d: %w", caseNumber, r.options.Seed, err)
		}
	}
}

func (r *run) claimNextCase() (caseNumber int, ok bool) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.lastCaseNumber++
	hasNoCommonRead := r.report.ReadCount == 0 && r.lastCaseNumber > maxCasesWithoutReads
	return r.lastCaseNumber, r.report.ReadCount < r.options.MinReadCount && r.differenceCount < r.options.MaxDifferences && !hasNoCommonRead
}

func (r *run) runCase(ctx context.Context, caseNumber int) error {
	generated := generateCase(r.options.Seed, caseNumber)
	c, err := r.comparer.compareCase(ctx, generated)
	if err == nil && len(c.steps) == 0 {
		c, err = r.comparer.compareCase(ctx, generated.useBasicSchema())
	}
	if err != nil || !r.recordComparison(c, len(generated.steps)) {
		return err
	}
	name := fmt.Sprintf("conform-%d-%d", r.options.Seed, caseNumber)
	r.recordDifference(c.buildDifference(name)) // for the case that a target hangs during shrinking
	c, err = r.comparer.shrinkCase(ctx, c)
	r.recordDifference(c.buildDifference(name))
	return err
}

// recordDifference replaces any difference with the same name.
func (r *run) recordDifference(difference Difference) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.report.Differences = append(slices.DeleteFunc(r.report.Differences, func(d Difference) bool { return d.Name == difference.Name }), difference)
}

func (r *run) recordComparison(c comparison, generatedStepCount int) (shouldShrink bool) {
	var readCount int64
	for i := range c.steps {
		if c.steps[i].isRead() {
			readCount++
		}
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.report.ScenarioCount++
	r.report.ReadCount += readCount
	r.report.OtherStepCount += int64(len(c.steps)) - readCount
	if r.options.ReportProgress != nil {
		r.options.ReportProgress(readCount)
	}
	if !c.hasDifference {
		r.report.SkippedStepCount += int64(generatedStepCount - len(c.steps))
		return false
	}
	r.differenceCount++
	return r.differenceCount <= r.options.MaxDifferences
}
