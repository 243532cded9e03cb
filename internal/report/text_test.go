package report

import (
	"os"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/support/escape"
)

func TestCaretIsAlignedWithColumn(t *testing.T) {
	long := strings.Repeat("a", 500)
	for _, test := range []struct {
		name, source string
		column       int
		expectedLine string
		caretColumn  int
	}{
		{"columns count from 1", "key: x", 1, "key: x", 0},
		{"wide characters take two columns", "名前: x", 5, "名前: x", 6},
		{"combining marks take none", "e\u0301: x", 5, "e\u0301: x", 3},
		{"a tab takes four columns", "\ta:\tx", 5, "    a:    x", 10},
		{"an escaped byte takes four", "\x1b: x", 4, `\x1B: x`, 6},
		{"a column past the end points at the end", "key:\r", 9, "key:", 4},
		{"a long line is truncated around the column", long + "x" + long, 501, "…" + long[:40] + "x" + long[:79] + "…", 41},
		{"the window keeps its length at the end of the line", long + "x", 501, "…" + long[:119] + "x", 120},
	} {
		expected := " --> " + formatPosition(newPosition("f", 1, test.column)) + "\n1 | " + test.expectedLine + "\n  | " + strings.Repeat(" ", test.caretColumn) + "^"
		if diff := cmp.Diff(expected, formatSourceExcerpt(newPosition("f", 1, test.column), test.source).renderPlainText()); diff != "" {
			t.Errorf("%s:\n%s", test.name, diff)
		}
	}
}

func TestTruncationKeepsFirstDifference(t *testing.T) {
	bytes := rapid.SliceOfN(rapid.Byte(), 0, 300)
	rapid.Check(t, func(t *rapid.T) {
		prefix := escape.FormatBinary(bytes.Draw(t, "shared"))
		expected, actual := prefix+escape.FormatBinary(bytes.Draw(t, "expected")), prefix+escape.FormatBinary(bytes.Draw(t, "actual"))
		expectedWindow, actualWindow := truncateAtDifference(expected, actual)
		if expectedWindow.Before != actualWindow.Before || (expectedWindow.After == actualWindow.After) != (expected == actual) {
			t.Fatalf("%+v and %+v are not split at the first difference", expectedWindow, actualWindow)
		}
		for _, part := range []string{expectedWindow.Before, expectedWindow.After, actualWindow.After} {
			part = strings.Trim(part, ellipsis)
			if len(part) > maxValueLength+escapeLength || strings.Contains(part[max(len(part)-3, 0):], `\`) {
				t.Fatalf("%q is too long, or ends inside an escape", part)
			}
		}
	})
}

func TestTruncationPreservesCharacterBoundaries(t *testing.T) {
	for size := range 12 {
		if actual := truncateText("é名😀é名😀", size); !utf8.ValidString(actual) || !strings.HasSuffix(actual, ellipsis) {
			t.Errorf("size %d gives %q", size, actual)
		}
	}
}

func TestMultilineValueIsTruncated(t *testing.T) {
	var out strings.Builder
	NewTextWriter(&out, TextOptions{}).WriteProblem(result.Problem{
		Status: result.Failed, Message: "exit 1",
		Values: []result.Named{{Name: "stderr", Value: "boom\r\n" + strings.Repeat("\tat x\n", maxValueLines+1)}},
	})
	expected := "failed: exit 1\n  stderr  boom\n" + strings.Repeat("              at x\n", maxValueLines-1) + "          … 2 more lines not shown\n"
	if diff := cmp.Diff(expected, out.String()); diff != "" {
		t.Error(diff)
	}
}

type writeCounter int

func (c *writeCounter) Write(text []byte) (int, error) {
	*c++
	return len(text), nil
}

func TestScenarioIsOneWrite(t *testing.T) {
	var writes writeCounter
	NewTextWriter(&writes, TextOptions{Verbose: true}).WriteScenario(newFailedScenario())
	if writes != 1 {
		t.Errorf("expected 1 write, actual %d", writes)
	}
}

func TestDurationsKeepThreeDigits(t *testing.T) {
	for duration, expected := range map[time.Duration]string{
		0: "0 µs", 1: "0.001 µs", 999499: "999 µs", 999500: "1 ms", 12345678: "12.3 ms", 999500000: "1 s", 61400 * time.Millisecond: "1m1s",
	} {
		if actual := formatDuration(duration); actual != expected {
			t.Errorf("%d ns is %q, expected %q", duration, actual, expected)
		}
	}
}

func TestColorRequiresCapableTerminal(t *testing.T) {
	terminal, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	if err != nil {
		t.Skip("no pseudo-terminal:", err)
	}
	defer func() { _ = terminal.Close() }()
	file, err := os.Open(os.DevNull)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	for _, test := range []struct {
		name, noColor, term string
		out                 *os.File
		expected            bool
	}{
		{"a terminal", "", "xterm", terminal, true},
		{"NO_COLOR is set", "1", "xterm", terminal, false},
		{"a dumb terminal", "", "dumb", terminal, false},
		{"a device that is not a terminal", "", "xterm", file, false},
	} {
		t.Setenv("NO_COLOR", test.noColor)
		t.Setenv("TERM", test.term)
		if actual := ShouldUseColor(test.out); actual != test.expected {
			t.Errorf("%s: expected %v, actual %v", test.name, test.expected, actual)
		}
	}
}
