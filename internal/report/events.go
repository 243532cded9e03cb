package report

import (
	"fmt"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/hbrun/hbrun/internal/result"
)

// maxEventGroups is the number of rows of a table of events. The JSON report has all events.
const maxEventGroups = 20

// An eventGroup is the events with one name.
type eventGroup struct {
	name                    string
	count, failedCount      int64
	firstStart, maxDuration time.Duration
}

// groupEvents also returns the number of each name's group, starting at 1.
func groupEvents(events []result.Event) (groups []eventGroup, numbers map[string]int) {
	numbers = map[string]int{}
	for _, event := range events {
		if numbers[event.Name] == 0 {
			groups = append(groups, eventGroup{name: event.Name, firstStart: event.Start})
			numbers[event.Name] = len(groups)
		}
		group := &groups[numbers[event.Name]-1]
		group.count, group.maxDuration = group.count+1, max(group.maxDuration, event.Duration)
		if event.Failed {
			group.failedCount++
		}
	}
	return groups, numbers
}

// buildEventTable returns a header and a row for each name of a during step, or nil if there is no event.
func buildEventTable(events []result.Event) []styledLine {
	if len(events) == 0 {
		return nil
	}
	table := newGrid(1, "during", "count", "errors", "first at", "longest")
	groups, _ := groupEvents(events)
	for i, group := range groups[:min(len(groups), maxEventGroups)] {
		table.addRow(normalStyle.formatSpan("%d. %s", i+1, truncateText(group.name, maxValueLength)), normalStyle.newSpan(humanize.Comma(group.count)),
			formatErrorCount(group.failedCount), normalStyle.newSpan(formatDuration(group.firstStart)), normalStyle.newSpan(formatDuration(group.maxDuration)))
	}
	if omittedCount := len(groups) - maxEventGroups; omittedCount > 0 {
		table.addRow(dimStyle.newSpan(fmt.Sprintf("%d more", omittedCount)), span{}, span{}, span{}, span{})
	}
	return table.Rows
}
