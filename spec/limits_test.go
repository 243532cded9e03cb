package spec_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/hbrun/hbrun/spec"
)

func formatLines(count int, format string) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format+"\n", i, i+1)
	}
	return text.String()
}

func TestParserRejectsOversizedAndMalformedInput(t *testing.T) {
	for _, c := range []struct{ description, text, expected string }{
		{"size", strings.Repeat("#", spec.MaxFileSize+1), "exceeds the limit of 8 MiB"},
		{"nesting", "vars: {a: " + strings.Repeat("[", 99) + strings.Repeat("]", 99) + "}", "limit of 100 levels"},
		{"nesting past the library's own limit", strings.Repeat("[", 20000), "limit of 100 levels"},
		{"nesting through aliases", "vars:\n a0: &a0 x\n" + formatLines(100, " a%[2]d: &a%[2]d [*a%[1]d]"), "limit of 100 levels"},
		{"aliases that double", "vars:\n a0: &a0 x\n" + formatLines(60, " a%[2]d: &a%[2]d [*a%[1]d, *a%[1]d]"), "limit of 16 MiB"},
		{"merges that double", "vars:\n a0: &a0 {}\n" + formatLines(40, " a%[2]d: &a%[2]d {<<: [*a%[1]d, *a%[1]d]}"), "limit of 16 MiB"},
		{"Latin-1", "name: caf\xE9", `f.yaml:1:10: the byte \xE9 is not UTF-8`},
		{"UTF-16 without a byte-order mark", "n\x00a\x00", "f.yaml:1:2: YAML does not allow the control character"},
		{"a control character that YAML would fold into a space", "name: 'a\u0085b'", "f.yaml:1:9: YAML does not allow the control character"},
		{"a space from a web page", "vars:\n  a:\u00A01", "f.yaml:2:5: this is a no-break space"},
		{"a fence from a web page", "```yaml\nname: a\n```", "fence of a Markdown code block"},
		{"indentation from a web page", "vars:\n\u00A0\u00A0a: 1", "f.yaml:2:1: this line is indented with a no-break space"},
	} {
		if _, err := spec.ParseScenario("f.yaml", []byte(c.text)); err == nil || !strings.Contains(err.Error(), c.expected) {
			t.Errorf("%s: error is %.300v, expected %s", c.description, err, c.expected)
		}
	}
}

func TestParserStopsAtMaxDiagnostics(t *testing.T) {
	_, err := spec.ParseScenario("f.yaml", []byte(formatLines(2*spec.MaxDiagnostics, "key%d: %d")))
	diagnostics, _ := errors.AsType[spec.Diagnostics](err)
	// Sorting again, as the runner does, must not lose or repeat the notice.
	diagnostics = diagnostics.SortUnique()
	if len(diagnostics) != spec.MaxDiagnostics+1 || !strings.Contains(diagnostics[spec.MaxDiagnostics].Message, "there may be more") {
		t.Errorf("%d diagnostics ending in %v, expected the maximum plus the truncation notice", len(diagnostics), diagnostics[len(diagnostics)-1])
	}
}

func TestIncludeDepthIsLimited(t *testing.T) {
	directory := t.TempDir()
	path := func(n int) string { return filepath.Join(directory, fmt.Sprint(n, ".yaml")) }
	for n := range spec.MaxIncludeDepth + 2 {
		text := fmt.Sprintf("include: %d.yaml", n-1)
		if n == 0 {
			text = ""
		}
		if err := os.WriteFile(path(n), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := spec.ReadFile(path(spec.MaxIncludeDepth)); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	if _, err := spec.ReadFile(path(spec.MaxIncludeDepth + 1)); err == nil || !strings.Contains(err.Error(), "limit of 32") {
		t.Errorf("past the limit: %v", err)
	}
}

func TestPositionsAndOffsetsRoundTrip(t *testing.T) {
	file, offset := &spec.File{}, 0
	texts, breaks := []string{strings.Repeat("aé😀", 40), "", "b", strings.Repeat("c", 64), ""}, []string{"\r\n", "\n", "\r", "\u2028", ""}
	for i, text := range texts {
		file.Text += text + breaks[i]
	}
	for i, text := range texts {
		for at := range text + " " {
			expected := spec.Pos{File: file, Line: i + 1, Column: utf8.RuneCountInString(text[:at]) + 1}
			if actual := file.PosAt(offset + at); actual != expected || expected.GetOffset() != offset+at || expected.GetSourceLine() != text {
				t.Fatalf("byte %d is at %s, and %s at byte %d", offset+at, actual, expected, expected.GetOffset())
			}
		}
		offset += len(text + breaks[i])
	}
}
