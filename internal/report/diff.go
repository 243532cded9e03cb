package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/hbrun/hbrun/internal/result"
)

// kindWidth is the length of the longest difference kind.
const kindWidth = len("misplaced")

func formatDiff(diff *result.Diff) styledText {
	var s styledText
	s.addLine(boldStyle.newSpan(formatDiffTitle(diff)))
	for _, difference := range diff.Differences {
		kind := formatKindLabel(difference.Kind)
		s.addLine(kind, newPadding(kindWidth-len(kind.Text)+2), boldStyle.newSpan(formatRowKey(difference)), dimStyle.newSpan("  "+formatDifferenceIndexes(diff, difference)))
		s.addIndented(kindWidth+4, formatDifferenceDetails(difference))
	}
	if omitted := formatOmittedDifferences(diff); omitted != "" {
		s.addLine(formatOmitted(omitted))
	}
	return s
}

func getDiffUnit(diff *result.Diff) string { return cmp.Or(diff.Unit, "row") }

// formatDiffTitle returns text such as "expected 12 rows, actual 11: 1 missing, 2 changed".
func formatDiffTitle(diff *result.Diff) string {
	title := fmt.Sprintf("expected %s, actual %s", formatCount(diff.Expected, getDiffUnit(diff)), humanize.Comma(diff.Actual))
	if diff.Empty() {
		return title
	}
	return title + ": " + formatKindCounts(diff.Counts, "")
}

// formatOmittedDifferences returns text such as "3 more missing, 2 more extra", or "" if none is
// omitted.
func formatOmittedDifferences(diff *result.Diff) string {
	omitted := diff.Counts
	for _, difference := range diff.Differences {
		omitted[difference.Kind]--
	}
	return formatKindCounts(omitted, "more ")
}

func formatKindCounts(counts [result.DifferenceKinds]int64, qualifier string) string {
	var parts []string
	for kind, count := range counts {
		if count > 0 {
			parts = append(parts, humanize.Comma(count)+" "+qualifier+result.DifferenceKind(kind).String())
		}
	}
	return strings.Join(parts, ", ")
}

func formatKindLabel(kind result.DifferenceKind) span {
	if kind == result.Missing || kind == result.Extra {
		return errorStyle.newSpan(kind.String())
	}
	return warningStyle.newSpan(kind.String())
}

// formatRowKey returns the key, followed by its fields if it has any.
func formatRowKey(difference result.Difference) string {
	key := formatValue(difference.Key, maxTextLength)
	if len(difference.Fields) == 0 {
		return key
	}
	return key + "  " + truncateText(result.FormatFields(difference.Fields), maxTextLength)
}

// formatDifferenceIndexes describes the row's index in the expected and the actual result.
func formatDifferenceIndexes(diff *result.Diff, difference result.Difference) string {
	expected, actual := humanize.Comma(difference.ExpectedAt), humanize.Comma(difference.ActualAt)
	switch {
	case difference.Kind == result.Misplaced && difference.ExpectedAt > 0 && difference.ActualAt > 0:
		return fmt.Sprintf("expected as %s %s, returned as %[1]s %[3]s", getDiffUnit(diff), expected, actual)
	case difference.ActualAt > 0:
		return fmt.Sprintf("returned as %s %s", getDiffUnit(diff), actual)
	case difference.ExpectedAt > 0:
		return fmt.Sprintf("expected as %s %s", getDiffUnit(diff), expected)
	default:
		return ""
	}
}

// formatDifferenceDetails formats the cells of a row and its source records.
func formatDifferenceDetails(difference result.Difference) styledText {
	var cells, records labeledLines
	for _, cell := range difference.Cells {
		column := accentStyle.newSpan(formatValue(cell.Column, maxValueLength))
		if difference.Kind == result.Missing || difference.Kind == result.Extra {
			cells.addLine(column, formatOptionalValue(cmp.Or(cell.Expected, cell.Actual), normalStyle)...)
			continue
		}
		var pair labeledLines
		pair.addPair(cell.Expected, cell.Actual)
		for _, spans := range pair.formatLines() {
			cells.addLine(column, spans...)
			column = span{}
		}
	}
	s := cells.formatLines()
	if difference.MoreCells > 0 {
		s.addLine(formatOmitted(formatCount(difference.MoreCells, "more cell")))
	}
	for _, record := range difference.Records {
		records.addLine(dimStyle.newSpan("from record"), normalStyle.newSpan(truncateText(record, maxTextLength)))
	}
	return append(s, records.formatLines()...)
}
