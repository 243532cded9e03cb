package regression

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hbrun/hbrun/internal/result"
)

func (c *comparer) compareWorkloadSteps(old, latest *result.Step) error {
	if err := checkEqual("the number of workloads", len(old.Workloads), len(latest.Workloads)); err != nil {
		return err
	}
	isRunCountKnown := true
	for i, newWorkload := range latest.Workloads {
		oldWorkload, part := old.Workloads[i], ""
		if len(latest.Workloads) > 1 {
			part = fmt.Sprintf("workload %d", i+1)
		}
		if err := c.compareWorkloads(oldWorkload, newWorkload, part); err != nil {
			return err
		}
		isRunCountKnown = isRunCountKnown && (hasPlan(oldWorkload) == hasPlan(newWorkload) || !hasWarmup(oldWorkload) && !hasWarmup(newWorkload))
	}
	switch oldRuns, newRuns := countRuns(old), countRuns(latest); {
	case !isRunCountKnown:
		c.addNote("not compared by counts: a report does not count the operations of the warm-up")
	case oldRuns == newRuns:
		// Only the embedded engine orders concurrent operations in the same way in each run.
		c.compareCounts(old, latest, "", 1, 1, c.selectCountTolerance(c.isEmbedded && !slices.ContainsFunc(latest.Workloads, dependsOnTime)))
		return checkLoadedRows(old, latest)
	case oldRuns > 0 && newRuns > 0:
		c.compareCounts(old, latest, " per operation", oldRuns, newRuns, c.selectCountTolerance(false))
	}
	return nil
}

func dependsOnTime(workload *result.Workload) bool {
	return workload.PlannedDuration > 0 || workload.Rate > 0 || len(workload.Events) > 0 || hasWarmup(workload)
}

// hasPlan is false for a workload in a report that has only the measured size.
func hasPlan(workload *result.Workload) bool {
	return workload.PlannedOperations > 0 || workload.PlannedDuration > 0 || len(workload.Stages) > 0
}

func hasWarmup(workload *result.Workload) bool {
	return slices.ContainsFunc(workload.Operations, func(operation result.Operation) bool { return operation.Runs > operation.Count })
}

func countOperations(workload *result.Workload) (count int64) {
	for _, operation := range workload.Operations {
		count += operation.Count
	}
	return count
}

func checkWorkloadSize(old, latest *result.Workload) error {
	err := cmp.Or(checkEqual("workers", old.Workers, latest.Workers), checkEqual("rate", old.Rate, latest.Rate), checkEqual("the number of stages", len(old.Stages), len(latest.Stages)))
	if err != nil {
		return err
	}
	if hasPlan(old) && hasPlan(latest) {
		return cmp.Or(checkEqual("operations", old.PlannedOperations, latest.PlannedOperations), checkEqual("duration", old.PlannedDuration, latest.PlannedDuration))
	}
	// A measured duration also includes the operations that were running when the planned one ended.
	isSameDuration := (old.Duration - latest.Duration).Abs() <= max(old.Duration, latest.Duration)/10
	switch {
	case isSameDuration && old.PlannedOperations+latest.PlannedOperations == 0:
		return nil
	case old.PlannedDuration+latest.PlannedDuration > 0:
		return checkEqual("duration", old.Duration.Round(time.Millisecond), latest.Duration.Round(time.Millisecond))
	}
	return checkEqual("operations", countOperations(old), countOperations(latest))
}

func (c *comparer) compareWorkloads(old, latest *result.Workload, part string) error {
	if err := checkWorkloadSize(old, latest); err != nil {
		return err
	}
	if len(latest.Stages) == 0 {
		c.compareTimings(old, latest, part)
	}
	for i := range latest.Stages {
		if err := checkWorkloadSize(old.Stages[i], latest.Stages[i]); err != nil {
			return fmt.Errorf("in stage %d, %w", i+1, err)
		}
		c.compareTimings(selectStage(old, i), selectStage(latest, i), joinParts(part, fmt.Sprintf("stage %d", i+1)))
	}
	return nil
}

func joinParts(outer, inner string) string { return strings.TrimPrefix(outer+", "+inner, ", ") }

// selectStage returns a copy of a stage, with the intervals of workload that lie within it.
func selectStage(workload *result.Workload, index int) *result.Workload {
	stage := *workload.Stages[index]
	selectIntervals := func(intervals []result.Interval) []result.Interval {
		return slices.DeleteFunc(slices.Clone(intervals), func(interval result.Interval) bool {
			return interval.Start < stage.Start || interval.Start+interval.Duration > stage.Start+stage.Duration
		})
	}
	stage.Intervals, stage.Operations = selectIntervals(workload.Intervals), slices.Clone(stage.Operations)
	for i := range min(len(stage.Operations), len(workload.Operations)) {
		stage.Operations[i].Intervals = selectIntervals(workload.Operations[i].Intervals)
	}
	return &stage
}

func listMeasuredOperations(workload *result.Workload) (operations []*result.Operation) {
	for i, operation := range workload.Operations {
		if operation.Count > 0 {
			operations = append(operations, &workload.Operations[i])
		}
	}
	return operations
}

func (c *comparer) compareTimings(old, latest *result.Workload, part string) {
	if !c.hasLatency {
		c.addRunNote("latency and throughput were not compared, because they do not predict those of HBase on the embedded engine or with --shadow")
		return
	}
	pairs := pairItems(listMeasuredOperations(old), listMeasuredOperations(latest), func(operation *result.Operation) string { return operation.Name }, nil)
	common := slices.DeleteFunc(slices.Clone(pairs), func(pair pair[result.Operation]) bool { return pair.problem != "" })
	if len(common) < len(pairs) {
		c.addNote("not compared by throughput: the mixes have different entries, and only the common ones were compared")
	} else {
		c.compareThroughput(old, latest, part)
	}
	c.compareLatencies(common, part)
}
