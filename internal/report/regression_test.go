package report

import (
	"bytes"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/result/regression"
)

func renderMarkdown(t *testing.T, name string) string {
	t.Helper()
	subject := regression.Subject{Scenario: name, Step: name}
	comparison := &regression.Comparison{
		Measurements: []regression.Measurement{{Subject: subject, Part: name, Metric: "calls", New: 1}},
		Notes:        []regression.Note{{Subject: subject, Text: "not compared"}},
	}
	var text, markdown strings.Builder
	NewTextWriter(&text, TextOptions{}).WriteComparison(comparison)
	if err := WriteComparisonMarkdown(&markdown, comparison); err != nil {
		t.Fatal(err)
	}
	assertEscaped(t, text.String()+markdown.String())
	return markdown.String()
}

func TestComparisonEscapesUserInput(t *testing.T) {
	for _, name := range unsafeTexts {
		if markdown := renderMarkdown(t, name); strings.Count(markdown, "\n") != 7 {
			t.Errorf("expected 7 lines, actual:\n%s", markdown)
		}
	}
	for name, expected := range map[string]string{
		"@team #1 <b>*x*</b>": "| `@team #1 <b>*x*</b>` |", "a|b": "| `a\\|b` |", `a\|b`: "| `a\\x5C\\|b` |", "`a``": "| ``` `a`` ``` |",
	} {
		if markdown := renderMarkdown(t, name); !strings.Contains(markdown, expected) {
			t.Errorf("expected %s in:\n%s", expected, markdown)
		}
	}
}

func TestReadMeasurementsReturnsWhatWasWritten(t *testing.T) {
	run := newSampleRun()
	for _, prefix := range []string{"", "\uFEFF"} {
		read, err := ReadMeasurements(bytes.NewBufferString(prefix + renderReport(t, WriteJSON, run)))
		if err != nil {
			t.Fatal(err)
		}
		unread := cmp.Options{
			cmpopts.EquateEmpty(),
			cmpopts.IgnoreFields(result.Step{}, "Position", "Duration", "Checks", "RowsCompared", "SkippedChecks", "Warnings"),
			cmpopts.IgnoreFields(result.Workload{}, "Name", "TransientErrors", "History"),
			cmpopts.IgnoreFields(result.Operation{}, "P999", "Max", "Distribution"), cmpopts.IgnoreFields(result.Interval{}, "Errors", "Mean", "Max"),
		}
		if diff := cmp.Diff(run.Scenarios[1].Steps, read.Scenarios[1].Steps, unread); diff != "" {
			t.Error(diff)
		}
	}
}
