package report

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hbrun/hbrun/internal/result"
)

const (
	// maxMessageLength fits a server exception, but not a large value inside one.
	maxMessageLength = 2000
	// maxValueLines limits a multi-line value, such as a program's output.
	maxValueLines = 20
	// minCaretPrefixLength is the length of a common prefix from which a caret points at the first
	// difference.
	minCaretPrefixLength = 8
)

// A labeledProblem is a problem with its severity label.
type labeledProblem struct {
	result.Problem
	Label span
	// Suggestion is the fix for an analysis finding. It is never truncated, because it may contain YAML to
	// copy.
	Suggestion string
}

func labelProblem(problem result.Problem) labeledProblem {
	switch problem.Status {
	case result.Passed:
		return labelWarning(problem)
	case result.Failed:
		return labeledProblem{Problem: problem, Label: errorStyle.newSpan("failed")}
	case result.Aborted:
		return labeledProblem{Problem: problem, Label: errorStyle.newSpan("aborted")}
	default:
		return labeledProblem{Problem: problem, Label: errorStyle.newSpan("error")}
	}
}

func labelWarning(problem result.Problem) labeledProblem {
	return labeledProblem{Problem: problem, Label: warningStyle.newSpan("warning")}
}

func labelSkippedCheck(problem result.Problem) labeledProblem {
	return labeledProblem{Problem: problem, Label: warningStyle.newSpan("skipped check")}
}

func labelProblems(problems []result.Problem) []labeledProblem {
	return mapSlice(problems, labelProblem)
}

// labelStepProblems returns a step's skipped checks, warnings and problems, in that order.
func labelStepProblems(step *result.Step) []labeledProblem {
	return slices.Concat(mapSlice(step.SkippedChecks, labelSkippedCheck), mapSlice(step.Warnings, labelWarning), labelProblems(step.Problems))
}

func mapSlice[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// FormatMessage returns the truncated message.
func (p labeledProblem) FormatMessage() string { return truncateText(p.Message, maxMessageLength) }

// formatProblem returns the layout that all text formats use for a problem.
func (p labeledProblem) formatProblem() styledText {
	var s styledText
	s.addLine(p.Label, boldStyle.newSpan(": "+p.FormatMessage()))
	s.addIndented(2, p.FormatContext())
	if p.Diff != nil {
		s.addParagraph(2, formatDiff(p.Diff))
	}
	return s
}

// FormatContext returns the lines between the message and the diff.
func (p labeledProblem) FormatContext() styledText {
	return append(formatSourceExcerpt(p.Position, p.Source), p.formatDetails()...)
}

// formatSourceExcerpt formats position, its source line and a caret.
func formatSourceExcerpt(position result.Position, source string) styledText {
	var s styledText
	if position.File == "" {
		return s
	}
	lineNumber := strconv.Itoa(position.Line)
	margin := newPadding(len(lineNumber))
	s.addLine(margin, dimStyle.newSpan("--> "), accentStyle.newSpan(formatPosition(position)))
	source = strings.TrimRight(source, "\r\n")
	if position.Line == 0 || source == "" {
		return s
	}
	window := truncateAround(source, getColumnOffset(source, position.Column), maxSourceLength)
	s.addLine(dimStyle.newSpan(lineNumber+" | "), normalStyle.newSpan(expandTabs(window.String())))
	if position.Column > 0 {
		s.addLine(margin, dimStyle.newSpan(" | "), newPadding(getDisplayWidth(expandTabs(window.Before))), accentStyle.newSpan("^"))
	}
	return s
}

// getColumnOffset converts a 1-based character column to a byte offset.
func getColumnOffset(source string, column int) int {
	for offset := range source {
		column--
		if column <= 0 {
			return offset
		}
	}
	return len(source)
}

func expandTabs(text string) string { return strings.ReplaceAll(text, "\t", "    ") }

// formatDetails formats the hint, the call stack and the named values.
func (p labeledProblem) formatDetails() styledText {
	var list labeledLines
	if p.Hint != "" {
		list.addText(accentStyle.newSpan("hint"), p.Hint, maxMessageLength)
	}
	for _, frame := range p.Trail {
		location := ""
		if position := frame.Position; position.File != "" && (position.File != p.Position.File || position.Line != p.Position.Line) {
			location = " (" + formatPosition(position) + ")"
		}
		list.addLine(dimStyle.newSpan("in step"), normalStyle.newSpan(truncateText(frame.Step, maxTextLength)), dimStyle.newSpan(location))
		for _, binding := range frame.Bindings {
			list.addLine(span{}, dimStyle.newSpan("with "+binding.Name+" = "), normalStyle.newSpan(formatValue(binding.Value, maxTextLength)))
		}
	}
	list.addValues(p.Values)
	if p.Suggestion != "" {
		list.addLine(accentStyle.newSpan("suggestion"), normalStyle.newSpan(p.Suggestion))
	}
	return list.formatLines()
}

func formatOmitted(description string) span {
	return dimStyle.newSpan(ellipsis + " " + description + " not shown")
}

// formatProblems formats each problem, and then omittedCount.
func formatProblems(problems []labeledProblem, omittedCount int64) styledText {
	var s styledText
	for _, problem := range problems {
		s.addParagraph(0, problem.formatProblem())
	}
	if omittedCount > 0 {
		s.addLine(formatOmittedProblems(omittedCount))
	}
	return s
}

func formatOmittedProblems(count int64) span {
	return formatOmitted(formatCount(count, "more problem") + " of this step")
}
