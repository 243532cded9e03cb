package report

import (
	"fmt"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/hbrun/hbrun/internal/result"
)

// formatWorkloadTotals returns text such as "200,000 operations in 7.1 s, 28,169/s, 16 workers, closed
// loop".
func formatWorkloadTotals(workload *result.Workload) string {
	var operationCount int64
	for _, operation := range workload.Operations {
		operationCount += operation.Count
	}
	rate := "closed loop"
	if len(workload.Stages) > 0 {
		rate = formatCount(len(workload.Stages), "stage")
	} else if workload.Rate > 0 {
		rate = "requested " + formatRate(workload.Rate)
	}
	text := fmt.Sprintf("%s in %s, %s, %s, %s", formatCount(operationCount, "operation"), formatDuration(workload.Duration),
		formatRate(workload.Throughput), formatCount(workload.Workers, "worker"), rate)
	if workload.TransientErrors > 0 {
		text += ", " + formatCount(workload.TransientErrors, "transient error")
	}
	return text
}

func formatStageTitle(index int, stage *result.Workload) string {
	return fmt.Sprintf("stage %d: %s", index+1, formatWorkloadTotals(stage))
}

func formatHistory(history *result.History) string {
	return fmt.Sprintf("linearizability checked on %s of %s, with %s of unknown outcome", formatCount(history.Operations, "call"),
		formatCount(history.Rows, "row"), formatCount(history.UnknownWrites, "write"))
}

func formatErrorCount(count int64) span {
	if count > 0 {
		return errorStyle.newSpan(humanize.Comma(count))
	}
	return normalStyle.newSpan("0")
}

// buildLatencyTable returns a header and a row for each operation.
func buildLatencyTable(workload *result.Workload) []styledLine {
	table := []styledLine{mapSlice([]string{"operation", "count", "errors", "mean", "p50", "p95", "p99", "p99.9", "max"}, dimStyle.newSpan)}
	for _, operation := range workload.Operations {
		row := styledLine{normalStyle.newSpan(truncateText(operation.Name, maxValueLength)), normalStyle.newSpan(humanize.Comma(operation.Count)), formatErrorCount(operation.Errors)}
		for _, latency := range []time.Duration{operation.Mean, operation.P50, operation.P95, operation.P99, operation.P999, operation.Max} {
			if operation.Count == 0 {
				row = append(row, dimStyle.newSpan("-"))
			} else {
				row = append(row, normalStyle.newSpan(formatDuration(latency)))
			}
		}
		table = append(table, row)
	}
	return table
}

func formatWorkload(step *result.Step, workload *result.Workload) styledText {
	title := styledLine{boldStyle.newSpan(truncateText(step.Name, maxTextLength)), normalStyle.newSpan("  " + formatWorkloadTotals(workload))}
	s := append(styledText{title}, formatTable(buildLatencyTable(workload))...)
	if workload.History != nil {
		s.addLine(dimStyle.newSpan(formatHistory(workload.History)))
	}
	for i, stage := range workload.Stages {
		s.addParagraph(2, append(styledText{{normalStyle.newSpan(formatStageTitle(i, stage))}}, formatTable(buildLatencyTable(stage))...))
	}
	s.addParagraph(2, formatTable(buildEventTable(workload.Events)))
	if s.endsWithBlankLine() {
		s = s[:len(s)-1]
	}
	return s
}

func formatTable(rows []styledLine) styledText {
	return grid{Rows: rows, TextColumnCount: 1}.formatLines()
}

func formatWorkloads(step *result.Step) styledText {
	var s styledText
	for _, workload := range step.Workloads {
		s.addParagraph(0, formatWorkload(step, workload))
	}
	if len(step.Events) > 0 {
		s.addParagraph(0, append(styledText{{boldStyle.newSpan(truncateText(step.Name, maxTextLength))}}, formatTable(buildEventTable(step.Events))...))
	}
	return s
}
