package report

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/result/regression"
)

// The leading columns of a table of changes. The first userColumnCount have names from the scenario.
const userColumnCount, changeTextColumnCount = 3, 5

// buildChangeTable omits the counts that are equal in both runs.
func buildChangeTable(comparison *regression.Comparison) grid {
	table := newGrid(changeTextColumnCount, "scenario", "step", "part", "metric", "verdict", "baseline", "new", "change", "limit")
	for _, m := range comparison.Measurements {
		if m.Unit == regression.Count && m.Old == m.New {
			continue
		}
		limit := m.Limit
		if m.Unit == regression.PerSecond {
			limit = 1/(1+limit) - 1
		}
		row := mapSlice([]string{m.Scenario, m.Step, m.Part, m.Metric}, func(text string) span { return normalStyle.newSpan(truncateText(text, maxValueLength)) })
		table.addRow(append(row, formatVerdict(m.Verdict), normalStyle.newSpan(formatMeasured(m.Old, m.Unit)), normalStyle.newSpan(formatMeasured(m.New, m.Unit)),
			normalStyle.newSpan(formatChange(m.New/m.Old-1)), dimStyle.newSpan(formatChange(limit)))...)
	}
	return table
}

func formatVerdict(verdict regression.Verdict) span {
	return [...]span{
		regression.WithinTolerance: dimStyle.newSpan("ok"), regression.WithinNoise: warningStyle.newSpan("within noise"),
		regression.Improved: successStyle.newSpan("improved"), regression.Regressed: errorStyle.newSpan("REGRESSED"),
	}[verdict]
}

func formatMeasured(number float64, unit regression.Unit) string {
	switch unit {
	case regression.Nanoseconds:
		return formatDuration(time.Duration(number))
	case regression.PerSecond:
		return formatRate(number)
	default:
		return humanize.Commaf(math.Round(number*100) / 100)
	}
}

func formatChange(fraction float64) string {
	if math.IsInf(fraction, 0) || math.IsNaN(fraction) {
		return "from 0"
	}
	return fmt.Sprintf("%+.1f%%", 100*fraction)
}

// formatComparisonTotals returns text such as "12 measurements compared with the baseline: 1 regressed, 0 improved".
func formatComparisonTotals(comparison *regression.Comparison) string {
	regressedCount := comparison.CountVerdict(regression.Regressed)
	text := fmt.Sprintf("%s compared with the baseline: %d regressed, %d improved", formatCount(len(comparison.Measurements), "measurement"),
		regressedCount, comparison.CountVerdict(regression.Improved))
	if noisyCount := comparison.CountVerdict(regression.WithinNoise); noisyCount > 0 {
		text += fmt.Sprintf(", %d within noise", noisyCount)
	}
	if regressedCount == 0 && comparison.Status != result.Passed {
		text += "; the new run did not pass"
	}
	return text
}

// formatNote applies quote to the names, which are user input.
func formatNote(note regression.Note, quote func(string) string) string {
	names := mapSlice(slices.DeleteFunc([]string{note.Scenario, note.Step}, func(name string) bool { return name == "" }),
		func(name string) string { return quote(escapeUnprintable(truncateText(name, maxValueLength))) })
	if len(names) == 0 {
		return note.Text
	}
	return strings.Join(names, ", step ") + " was " + note.Text
}

// WriteComparison writes the table of changes, the notes and the totals.
func (t *TextWriter) WriteComparison(comparison *regression.Comparison) {
	s := buildChangeTable(comparison).formatLines()
	s.addBlankLine()
	for _, note := range comparison.Notes {
		s.addLine(warningStyle.newSpan("note: "), normalStyle.newSpan(formatNote(note, quoteValue)))
	}
	s.addLine(formatStatusLine(comparison.Status, boldStyle.newSpan(formatComparisonTotals(comparison)), "")...)
	t.writeText(s, true)
}

// WriteComparisonMarkdown writes comparison as GitHub Flavored Markdown.
func WriteComparisonMarkdown(w io.Writer, comparison *regression.Comparison) error {
	var text strings.Builder
	fmt.Fprintf(&text, "**%s** %s\n", formatStatus(comparison.Status).Text, formatComparisonTotals(comparison))
	if rows := buildChangeTable(comparison).Rows; len(rows) > 1 {
		text.WriteString("\n")
		for i, row := range rows {
			for column, cell := range row {
				if i > 0 && column < userColumnCount && cell.Text != "" {
					// Parsers disagree on whether a backslash can escape the backslash that escapes a pipe.
					cell.Text = formatCodeSpan(strings.NewReplacer(`\|`, `\x5C\|`, `|`, `\|`).Replace(cell.Text))
				}
				text.WriteString("| " + cell.Text + " ")
			}
			text.WriteString("|\n")
			if i == 0 {
				text.WriteString(strings.Repeat("|---", changeTextColumnCount) + strings.Repeat("|--:", len(row)-changeTextColumnCount) + "|\n")
			}
		}
	}
	if len(comparison.Notes) > 0 {
		text.WriteString("\n")
	}
	for _, note := range comparison.Notes {
		text.WriteString("- Note: " + formatNote(note, formatCodeSpan) + "\n")
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// formatCodeSpan disables all markup in text, including GitHub's mentions and issue references.
func formatCodeSpan(text string) string {
	delimiter := "`"
	for strings.Contains(text, delimiter) {
		delimiter += "`"
	}
	if strings.Trim(text, "` ") != text {
		text = " " + text + " "
	}
	return delimiter + text + delimiter
}
