package report

import (
	"cmp"
	"io"
	"os"
	"sync"

	"golang.org/x/term"

	"github.com/hbrun/hbrun/internal/result"
)

// ShouldUseColor reports whether w is a terminal, unless NO_COLOR is set or TERM is dumb.
func ShouldUseColor(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && term.IsTerminal(int(file.Fd()))
}

// TextOptions configure a TextWriter.
type TextOptions struct {
	Color bool
	// Verbose adds a line for each step.
	Verbose bool
}

// TextWriter writes the report for a terminal or a log. It is safe for concurrent use, and each method
// call makes a single write.
type TextWriter struct {
	options TextOptions

	mutex sync.Mutex
	out   io.Writer
	// started and needsBlankLine produce one blank line between paragraphs, and none at either end.
	started, needsBlankLine bool
}

// NewTextWriter returns a TextWriter that writes to w.
func NewTextWriter(w io.Writer, options TextOptions) *TextWriter {
	return &TextWriter{out: w, options: options}
}

// WriteScenario writes a scenario's status, side effects, workloads and problems.
func (t *TextWriter) WriteScenario(scenario *result.Scenario) {
	var s styledText
	s.addLine(formatStatusLine(scenario.Status, boldStyle.newSpan(formatScenarioName(scenario)), formatScenarioTotals(scenario))...)
	if t.options.Verbose {
		s.addIndented(2, formatSteps(scenario.Steps))
	}
	s.addIndented(statusWidth+1, formatSideEffects(scenario))
	for _, step := range scenario.Steps {
		s.addParagraph(2, formatWorkloads(step))
		s.addParagraph(2, formatProblems(labelStepProblems(step), step.MoreProblems))
	}
	s.addParagraph(2, formatProblems(labelProblems(scenario.Problems), 0))
	s.addParagraph(2, formatRepeatCommand(scenario))
	t.writeText(s, len(s) > 1)
}

// WriteProblem writes a problem that belongs to no scenario result.
func (t *TextWriter) WriteProblem(problem result.Problem) {
	t.writeText(labelProblem(problem).formatProblem(), true)
}

// WriteSummary writes the run's own warnings, the scenarios that did not pass, and the totals.
func (t *TextWriter) WriteSummary(run *result.Run) {
	s := formatProblems(mapSlice(run.Warnings, labelWarning), 0)
	for _, scenario := range run.Scenarios {
		if len(run.Scenarios) > 1 && scenario.Status > result.Passed {
			s.addLine(formatStatusLine(scenario.Status, normalStyle.newSpan(scenario.File), "")...)
		}
	}
	summary := styledLine{boldStyle.newSpan(formatRunTitle(run))}
	if len(run.Scenarios) > 0 {
		summary = append(append(summary, normalStyle.newSpan(": ")), formatStatusCounts(run)...)
	}
	s.addLine(append(summary, dimStyle.newSpan(" ("+formatRunTotals(run)+")"))...)
	t.writeText(s, true)
}

func (t *TextWriter) writeText(s styledText, isParagraph bool) {
	if s.endsWithBlankLine() {
		s = s[:len(s)-1]
	}
	text := s.renderText(t.options.Color)

	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.needsBlankLine || isParagraph && t.started {
		text = "\n" + text
	}
	t.started, t.needsBlankLine = true, isParagraph
	_, _ = io.WriteString(t.out, text) // there is no other stream for a write error
}

func formatStatusLine(status result.Status, name span, totalsText string) styledLine {
	label := formatStatus(status)
	spans := styledLine{label, newPadding(statusWidth - len(label.Text) + 1), name}
	if totalsText != "" {
		spans = append(spans, dimStyle.newSpan("  "+totalsText))
	}
	return spans
}

func formatSteps(steps []*result.Step) styledText {
	return mapSlice(steps, func(step *result.Step) styledLine {
		return formatStatusLine(step.Status, normalStyle.newSpan(truncateText(step.Name, maxTextLength)), formatStepTotals(step))
	})
}

// formatSideEffects lists the kept tables and the updated expectations.
func formatSideEffects(scenario *result.Scenario) styledText {
	var s styledText
	for _, table := range scenario.Kept {
		s.addLine(normalStyle.newSpan("kept table "), accentStyle.newSpan(table))
	}
	if scenario.Updated > 0 {
		s.addLine(normalStyle.formatSpan("updated %s in ", formatCount(scenario.Updated, "expectation")), accentStyle.newSpan(scenario.File))
	}
	for _, update := range scenario.Updates {
		s.addIndented(2, formatUpdate(update))
	}
	return s
}

// formatUpdate does not truncate the values, because the user must review them.
func formatUpdate(update result.Update) styledText {
	return styledText{
		{accentStyle.newSpan(formatPosition(update.Position)), normalStyle.newSpan("  " + update.Key)},
		{dimStyle.newSpan("  old  "), errorStyle.newSpan(cmp.Or(update.Old, "(no value)"))},
		{dimStyle.newSpan("  new  "), successStyle.newSpan(update.New)},
	}
}

func formatRepeatCommand(scenario *result.Scenario) styledText {
	if scenario.Status <= result.Passed || scenario.Command == "" {
		return nil
	}
	return styledText{{dimStyle.newSpan("to repeat: "), normalStyle.newSpan(scenario.Command)}}
}
