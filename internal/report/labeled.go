package report

import (
	"slices"
	"strings"

	"github.com/hbrun/hbrun/internal/result"
)

// labeledLines are lines whose first span is a label. The text after the labels is aligned.
type labeledLines []styledLine

func (l *labeledLines) addLine(label span, rest ...span) {
	*l = append(*l, append(styledLine{label}, rest...))
}

// addText preserves the line breaks of text.
func (l *labeledLines) addText(label span, text string, maxLength int) {
	if !strings.Contains(text, "\n") {
		l.addLine(label, normalStyle.newSpan(formatValue(text, maxLength)))
		return
	}
	text = strings.TrimSuffix(text, "\n")
	omittedCount := strings.Count(text, "\n") + 1 - maxValueLines
	lines := strings.SplitN(text, "\n", maxValueLines+1)
	for _, line := range lines[:min(len(lines), maxValueLines)] {
		l.addLine(label, normalStyle.newSpan(expandTabs(truncateText(strings.TrimSuffix(line, "\r"), maxLength))))
		label = span{}
	}
	if omittedCount > 0 {
		l.addLine(span{}, formatOmitted(formatCount(omittedCount, "more line")))
	}
}

func (l *labeledLines) addValues(values []result.Named) {
	findIndex := func(name string) int {
		return slices.IndexFunc(values, func(value result.Named) bool { return value.Name == name })
	}
	expected, actual := findIndex("expected"), findIndex("actual")
	hasPair := expected >= 0 && actual >= 0
	for i, value := range values {
		if !hasPair || i != expected && i != actual {
			l.addText(dimStyle.newSpan(truncateText(value.Name, maxValueLength)), value.Value, maxTextLength)
		}
	}
	if hasPair {
		l.addPair(&values[expected].Value, &values[actual].Value)
	}
}

// addPair adds expected above actual. Either is nil if the cell is absent.
func (l *labeledLines) addPair(expected, actual *string) {
	expectedLine, actualLine := formatValuePair(expected, actual)
	l.addLine(dimStyle.newSpan("expected"), expectedLine...)
	l.addLine(dimStyle.newSpan("actual"), actualLine...)
	if len(expectedLine) == 2 && len(actualLine) == 2 && len(expectedLine[0].Text) >= minCaretPrefixLength && *expected != *actual {
		l.addLine(span{}, newPadding(getDisplayWidth(expectedLine[0].Text)), accentStyle.newSpan("^"))
	}
}

// formatValuePair returns two spans for each value if both are present: the common prefix and the
// rest.
func formatValuePair(expected, actual *string) (expectedLine, actualLine styledLine) {
	if expected == nil || actual == nil {
		return formatOptionalValue(expected, successStyle), formatOptionalValue(actual, errorStyle)
	}
	expectedWindow, actualWindow := truncateAtDifference(*expected, *actual)
	return highlightSuffix(expectedWindow, successStyle), highlightSuffix(actualWindow, errorStyle)
}

func highlightSuffix(window textWindow, suffixStyle textStyle) styledLine {
	// Escape the complete text, because a sequence such as "##[" may span both parts.
	before, complete := escapeUnprintable(window.Before), escapeUnprintable(window.String())
	return styledLine{normalStyle.newSpan(before), suffixStyle.newSpan(strings.TrimPrefix(complete, before))}
}

func formatOptionalValue(value *string, style textStyle) styledLine {
	if value == nil {
		return styledLine{dimStyle.newSpan("(no cell)")}
	}
	return styledLine{style.newSpan(formatValue(*value, maxValueLength))}
}

func (l labeledLines) formatLines() styledText {
	const maxAlignedWidth = 32 // a longer label is excluded from the alignment
	alignedWidth := 0
	for _, entry := range l {
		if labelWidth := getDisplayWidth(entry[0].Text); labelWidth <= maxAlignedWidth {
			alignedWidth = max(alignedWidth, labelWidth)
		}
	}
	var s styledText
	for _, entry := range l {
		s.addLine(append(styledLine{entry[0], newPadding(max(alignedWidth-getDisplayWidth(entry[0].Text), 0) + 2)}, entry[1:]...)...)
	}
	return s
}
