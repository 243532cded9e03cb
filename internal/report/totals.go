package report

import (
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/hbrun/hbrun/internal/result"
)

type totals struct {
	checks, rows, rowsCompared int64
	warnings, skippedChecks    int
}

func (t *totals) addStep(step *result.Step) {
	t.checks += step.Checks
	t.rows += step.Rows
	t.rowsCompared += step.RowsCompared
	t.warnings += len(step.Warnings)
	t.skippedChecks += len(step.SkippedChecks)
}

func (t *totals) addScenario(scenario *result.Scenario) {
	for _, step := range scenario.Steps {
		t.addStep(step)
	}
	for _, problem := range scenario.Problems {
		if problem.Status == result.Passed {
			t.warnings++
		}
	}
}

// formatNonZero is the short form, for the line of a step or a scenario.
func (t *totals) formatNonZero(duration time.Duration) string {
	var parts []string
	addCount := func(count int64, noun string) {
		if count > 0 {
			parts = append(parts, formatCount(count, noun))
		}
	}
	addCount(t.checks, "check")
	addCount(t.rows, "row")
	addCount(int64(t.warnings), "warning")
	addCount(int64(t.skippedChecks), "skipped check")
	return strings.Join(append(parts, formatDuration(duration)), ", ")
}

func formatStepTotals(step *result.Step) string {
	if step.Status == result.Skipped {
		return ""
	}
	var sum totals
	sum.addStep(step)
	return sum.formatNonZero(step.Duration)
}

func formatScenarioTotals(scenario *result.Scenario) string {
	executedCount := 0
	for _, step := range scenario.Steps {
		if step.Status != result.Skipped {
			executedCount++
		}
	}
	if executedCount == 0 && scenario.Status != result.Passed {
		return "no step ran"
	}
	steps := formatCount(len(scenario.Steps), "step")
	if executedCount < len(scenario.Steps) {
		steps = fmt.Sprintf("%d of %s", executedCount, steps)
	}
	var sum totals
	sum.addScenario(scenario)
	return steps + ", " + sum.formatNonZero(scenario.Duration)
}

// formatRunTotals includes counts of 0, so that a run that compared no rows is evident.
func formatRunTotals(run *result.Run) string {
	sum := totals{warnings: len(run.Warnings)}
	for _, scenario := range run.Scenarios {
		sum.addScenario(scenario)
	}
	return strings.Join([]string{
		formatCount(sum.checks, "check"), formatCount(sum.rows, "row"), formatCount(sum.rowsCompared, "row") + " compared",
		formatCount(sum.warnings, "warning"), formatCount(sum.skippedChecks, "skipped check"), formatDuration(run.Duration),
	}, ", ")
}

// formatStatusCounts returns text such as "3 passed, 1 failed".
func formatStatusCounts(run *result.Run) styledLine {
	counts := map[result.Status]int64{}
	for _, scenario := range run.Scenarios {
		counts[scenario.Status]++
	}
	var spans styledLine
	for _, status := range []result.Status{result.Passed, result.Failed, result.Invalid, result.Aborted, result.Skipped} {
		if counts[status] == 0 {
			continue
		}
		if len(spans) > 0 {
			spans = append(spans, normalStyle.newSpan(", "))
		}
		spans = append(spans, getStatusStyle(status).formatSpan("%s %s", humanize.Comma(counts[status]), status))
	}
	return spans
}

func formatRunTitle(run *result.Run) string {
	title := formatCount(len(run.Scenarios), "scenario")
	if run.Target != "" {
		title += " on " + run.Target
	}
	if run.ServerVersion != "" {
		title += ", HBase " + run.ServerVersion
	}
	if !strings.Contains(run.Target, run.ServerAddress) {
		title += " at " + run.ServerAddress
	}
	if run.Partitions > 1 {
		title += ", in " + formatCount(run.Partitions, "partition")
	}
	return title
}
