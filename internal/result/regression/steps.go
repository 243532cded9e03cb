package regression

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hbrun/hbrun/internal/result"
)

func usesShadow(scenario *result.Scenario) bool {
	return slices.Contains(strings.Fields(scenario.Command), "--shadow")
}

func (c *comparer) compareScenarios(old, latest *result.Scenario) error {
	if len(old.Steps) == 0 || len(latest.Steps) == 0 {
		c.addNote("not compared: " + formatStatuses(old.Status, latest.Status))
		return nil
	}
	if err := cmp.Or(checkEqual("the seed", old.Seed, latest.Seed), checkEqual("--shadow", usesShadow(old), usesShadow(latest))); err != nil {
		return err
	}
	c.hasLatency = !c.isEmbedded && !usesShadow(latest)
	// After a workload that ran a different number of operations, the tables have different contents.
	hasSameData := true
	for _, pair := range pairItems(resolvePlaceholders(old.Steps, latest.Steps), latest.Steps, func(step *result.Step) string { return step.Name }, nil) {
		c.subject.Step = cmp.Or(pair.latest, pair.old).Name
		switch {
		case pair.problem != "":
			c.addNote("not compared: " + pair.problem)
		case pair.old.Status == result.Skipped && pair.latest.Status == result.Skipped:
		case pair.old.Status != result.Passed || pair.latest.Status != result.Passed:
			c.addNote("not compared: " + formatStatuses(pair.old.Status, pair.latest.Status))
		case len(pair.old.Workloads)+len(pair.latest.Workloads) > 0:
			if err := c.compareWorkloadSteps(pair.old, pair.latest); err != nil {
				return err
			}
			hasSameData = hasSameData && countRuns(pair.old) == countRuns(pair.latest)
		case !hasSameData && pair.old.Rows != pair.latest.Rows:
			c.addNote("not compared: its rows depend on the number of operations that an earlier workload completed")
		default:
			if err := checkStepSize(pair.old, pair.latest); err != nil {
				return err
			}
			c.compareCounts(pair.old, pair.latest, "", 1, 1, c.selectCountTolerance(hasSameData && len(pair.latest.Events) == 0))
		}
	}
	return nil
}

func formatStatuses(old, latest result.Status) string {
	return "its status is " + old.String() + " in the baseline and " + latest.String() + " in the new run"
}

// resolvePlaceholders gives a baseline step whose name has placeholders the name of the new step on
// the same line. A baseline may have been written by a release that did not evaluate step names.
func resolvePlaceholders(oldSteps, newSteps []*result.Step) []*result.Step {
	resolved := slices.Clone(oldSteps)
	for i, old := range oldSteps {
		if prefix, _, hasPlaceholder := strings.Cut(old.Name, "${"); hasPlaceholder {
			index := slices.IndexFunc(newSteps, func(step *result.Step) bool {
				return step.Position.Line == old.Position.Line && step.Action == old.Action && strings.HasPrefix(step.Name, prefix)
			})
			if index >= 0 {
				resolved[i] = new(*old)
				resolved[i].Name = newSteps[index].Name
			}
		}
	}
	return resolved
}

func checkStepSize(old, latest *result.Step) error {
	if old.Action == latest.Action && (latest.Action == "load" || latest.Action == "put") {
		return checkEqual("the number of written rows", old.Rows, latest.Rows)
	}
	return checkLoadedRows(old, latest)
}

func checkLoadedRows(old, latest *result.Step) error {
	if old.RowsLoaded == result.UnknownCount || latest.RowsLoaded == result.UnknownCount {
		return nil
	}
	return checkEqual("the number of loaded rows", old.RowsLoaded, latest.RowsLoaded)
}

func (c *comparer) selectCountTolerance(isExact bool) float64 {
	if isExact {
		return c.options.CountTolerance
	}
	return max(c.options.CountTolerance, c.options.Tolerance)
}

// compareCounts divides the counts of each step by its divisor, and appends suffix to the metric names.
func (c *comparer) compareCounts(old, latest *result.Step, suffix string, oldDivisor, newDivisor int64, tolerance float64) {
	if old.HasRetried || latest.HasRetried {
		c.addNote("not compared by counts: within retried a read")
		return
	}
	compareCount := func(metric string, oldCount, newCount int64) (isKnown bool) {
		isKnown = oldCount != result.UnknownCount && newCount != result.UnknownCount
		if isKnown && oldCount+newCount > 0 {
			c.addMeasurement(Measurement{Metric: metric + suffix, Old: float64(oldCount) / float64(oldDivisor), New: float64(newCount) / float64(newDivisor)}, tolerance, 0)
		}
		return isKnown
	}
	if !compareCount("calls", old.Calls, latest.Calls) {
		c.addRunNote("calls were not compared, because a report does not count them; record it again with this version of hbrun")
	}
	if !compareCount("rows examined", old.RowsExamined, latest.RowsExamined) {
		c.addRunNote("rows read or written were compared where a report does not count the rows examined")
		compareCount("rows", old.Rows, latest.Rows)
	}
}

// countRuns returns the number of workload operations of step, including the warm-up if it is known.
func countRuns(step *result.Step) (count int64) {
	for _, workload := range step.Workloads {
		for _, operation := range workload.Operations {
			count += max(operation.Runs, operation.Count)
		}
	}
	return count
}
