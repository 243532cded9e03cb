package report

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/hbrun/hbrun/internal/result"
)

// formatCount returns text such as "1,200 rows".
func formatCount[Number int | int64](number Number, noun string) string {
	return humanize.Comma(int64(number)) + " " + english.PluralWord(int(number), noun, "")
}

// formatDuration rounds to three significant digits.
func formatDuration(duration time.Duration) string {
	precision := time.Nanosecond
	for duration/precision >= 1000 {
		precision *= 10
	}
	switch rounded := duration.Round(precision); {
	case rounded >= time.Minute:
		return duration.Round(time.Second).String()
	case rounded >= time.Second:
		return formatThreeDigits(rounded.Seconds()) + " s"
	case rounded >= time.Millisecond:
		return formatThreeDigits(rounded.Seconds()*1e3) + " ms"
	default:
		return formatThreeDigits(rounded.Seconds()*1e6) + " µs"
	}
}

func formatRate(perSecond float64) string {
	if perSecond < 100 {
		return formatThreeDigits(perSecond) + "/s"
	}
	return humanize.Comma(int64(math.Round(perSecond))) + "/s"
}

func formatThreeDigits(number float64) string { return strconv.FormatFloat(number, 'g', 3, 64) }

// formatPosition returns file:line:column, without the parts that are unknown.
func formatPosition(position result.Position) string {
	switch {
	case position.Line == 0:
		return position.File
	case position.Column == 0:
		return fmt.Sprintf("%s:%d", position.File, position.Line)
	default:
		return fmt.Sprintf("%s:%d:%d", position.File, position.Line, position.Column)
	}
}

// statusWidth is the length of the longest status label.
const statusWidth = len("ERROR")

func formatStatus(status result.Status) span {
	return getStatusStyle(status).newSpan([...]string{"SKIP", "PASS", "FAIL", "ERROR", "ABORT"}[status-result.Skipped])
}

func getStatusStyle(status result.Status) textStyle {
	switch status {
	case result.Passed:
		return successStyle
	case result.Skipped:
		return dimStyle
	default:
		return errorStyle
	}
}

func formatScenarioName(scenario *result.Scenario) string {
	return truncateText(cmp.Or(scenario.Name, scenario.File), maxTextLength)
}
