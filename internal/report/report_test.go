package report

import (
	"bytes"
	"encoding/json/v2"
	"encoding/xml"
	"errors"
	"flag"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/hbrun/hbrun/internal/result"
)

var updateGoldens = flag.Bool("update", false, "rewrite the golden files")

type reportWriter func(io.Writer, *result.Run) error

func newTextReportWriter(options TextOptions) reportWriter {
	return func(w io.Writer, run *result.Run) error {
		text := NewTextWriter(w, options)
		for _, scenario := range run.Scenarios {
			text.WriteScenario(scenario)
		}
		text.WriteSummary(run)
		return nil
	}
}

func writeAllAnnotations(w io.Writer, run *result.Run) error {
	for _, scenario := range run.Scenarios {
		WriteAnnotations(w, scenario)
	}
	WriteRunAnnotations(w, run)
	return nil
}

func renderReport(t *testing.T, write reportWriter, run *result.Run) string {
	t.Helper()
	var out strings.Builder
	if err := write(&out, run); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestReportsMatchGoldenFiles(t *testing.T) {
	t.Setenv("GITHUB_WORKSPACE", "")
	for file, write := range map[string]reportWriter{
		"plain.txt": newTextReportWriter(TextOptions{}), "verbose-color.txt": newTextReportWriter(TextOptions{Color: true, Verbose: true}),
		"junit.xml": WriteJUnit, "run.json": WriteJSON, "run.html": WriteHTML, "annotations.txt": writeAllAnnotations,
	} {
		t.Run(file, func(t *testing.T) {
			path, actual := filepath.Join("testdata", file), renderReport(t, write, newSampleRun())
			actual = strings.Replace(actual, string(readFile(t, "html/style.css")), "/* style.css */", 1)
			if *updateGoldens {
				if err := os.WriteFile(path, []byte(actual), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if diff := cmp.Diff(string(readFile(t, path)), actual); diff != "" {
				t.Errorf("-expected +actual (-update accepts it):\n%s", diff)
			}
		})
	}
}

// Consumers of version 1 depend on the members in version1.json, so -update does not rewrite it.
func TestJSONKeepsVersion1(t *testing.T) {
	var stored, current any
	if err := errors.Join(
		json.Unmarshal(readFile(t, "testdata/version1.json"), &stored),
		json.Unmarshal([]byte(renderReport(t, WriteJSON, newVersion1Run())), &current),
	); err != nil {
		t.Fatal(err)
	}
	addedMembers := cmp.FilterPath(func(path cmp.Path) bool {
		member, ok := path.Last().(cmp.MapIndex)
		if !ok {
			return false
		}
		old, _ := member.Values()
		return !old.IsValid()
	}, cmp.Ignore())
	if diff := cmp.Diff(stored, current, addedMembers); diff != "" {
		t.Errorf("a member of version 1 was removed or changed:\n%s", diff)
	}
}

var unsafeTexts = map[string]string{
	"escape sequences":              "a\x1b[2J\x1b]0;title\x07\u009b31m",
	"control bytes":                 "a\x00\b\r\x7f\v",
	"invalid UTF-8":                 "a\xff\xc3(\xed\xa0\x80",
	"noncharacters":                 "a\uFFFE\uFFFF",
	"bidirectional override":        "a\u202Eb\u2028",
	"markup":                        `"'></title></pre>]]><script>alert(1)</script>&amp;`,
	"a command":                     "::error::x",
	"a command after spaces":        " \u00a0::error::x",
	"a command on a line":           "a\n::error::x\r::error::y\n",
	"a legacy command":              "a ##[error]x",
	"a legacy command at the start": "##[error]x",
	"an encoded line break":         "a%0A::error::x",
	"empty":                         "",
}

func TestUserInputIsEscaped(t *testing.T) {
	for name, text := range unsafeTexts {
		t.Run(name, func(t *testing.T) {
			run := newRunWithText(text)
			for _, write := range []reportWriter{newTextReportWriter(TextOptions{Verbose: true}), WriteJUnit, WriteHTML, writeAllAnnotations} {
				assertEscaped(t, renderReport(t, write, run))
			}
			for line := range strings.Lines(renderReport(t, newTextReportWriter(TextOptions{Verbose: true}), run)) {
				if strings.HasPrefix(strings.TrimSpace(line), "::") {
					t.Errorf("the text report has the workflow command %q", line)
				}
			}
			commands := renderReport(t, writeAllAnnotations, run)
			if !regexp.MustCompile(`^(::(error|warning|notice) file=[^:,\n]*(,\w+=[^:,\n]*)+::.*\n){9}$`).MatchString(commands) {
				t.Errorf("expected 9 well-formed annotations, actual:\n%s", commands)
			}
			if page := renderReport(t, WriteHTML, run); strings.Contains(page, "<script") {
				t.Error("the page contains unescaped markup")
			}
			if actual, expected := parseJUnit(t, run).Suites[0].Name, escapeUnprintable(text); actual != expected {
				t.Errorf("JUnit has the name %q, expected %q", actual, expected)
			}
		})
	}
}

func assertEscaped(t *testing.T, output string) {
	t.Helper()
	if !utf8.ValidString(output) || strings.Contains(output, "##[") ||
		strings.ContainsFunc(output, func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }) {
		t.Errorf("unescaped control characters in %q", output)
	}
}

func TestJSONEscapesInvalidUTF8(t *testing.T) {
	var report struct {
		Target string `json:"target"`
	}
	if err := json.Unmarshal([]byte(renderReport(t, WriteJSON, newRunWithText("é<\x1b\n\xff"))), &report); err != nil {
		t.Fatal(err)
	}
	if expected := "é<\x1b\n\\xFF"; report.Target != expected {
		t.Errorf("actual %q, expected %q", report.Target, expected)
	}
}

func parseJUnit(t *testing.T, run *result.Run) (document junitRun) {
	t.Helper()
	if err := xml.Unmarshal([]byte(renderReport(t, WriteJUnit, run)), &document); err != nil {
		t.Fatal(err)
	}
	return document
}

func TestJUnitReportsScenarioLevelErrors(t *testing.T) {
	passed := []*result.Step{{Name: "get"}}
	for name, scenario := range map[string]*result.Scenario{
		"syntax error without steps":       newInvalidScenario(),
		"setup error with skipped steps":   newAbortedScenario(),
		"cleanup error after passed steps": {Status: result.Aborted, Steps: passed, Problems: newAbortedScenario().Problems},
		"status without a problem":         {Status: result.Invalid, Steps: passed},
	} {
		if document := parseJUnit(t, &result.Run{Scenarios: []*result.Scenario{scenario}}); document.Errors != 1 || document.Suites[0].Cases[0].Error == nil {
			t.Errorf("%s: no case with an error in %+v", name, document)
		}
	}
}

func TestJUnitCaseNamesAreUnique(t *testing.T) {
	steps := mapSlice([]string{"get", "get (2)", "get", "get"}, func(name string) *result.Step { return &result.Step{Name: name} })
	cases := parseJUnit(t, &result.Run{Scenarios: []*result.Scenario{{Steps: steps}}}).Suites[0].Cases
	actual := mapSlice(cases, func(test junitCase) string { return test.Name })
	if diff := cmp.Diff([]string{"get", "get (2)", "get (3)", "get (4)"}, actual); diff != "" {
		t.Error(diff)
	}
}

func TestAnnotationPathsAreRelativeToWorkspace(t *testing.T) {
	workspace := t.TempDir()
	t.Setenv("GITHUB_WORKSPACE", workspace)
	if err := os.Mkdir(filepath.Join(workspace, "tests"), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Chdir(filepath.Join(workspace, "tests"))
	for file, expected := range map[string]string{
		"a.yaml": "tests/a.yaml", filepath.Join(workspace, "b.yaml"): "b.yaml", "/elsewhere/c.yaml": "/elsewhere/c.yaml",
		"50%, d:e.yaml": "tests/50%25%2C d%3Ae.yaml",
	} {
		var out bytes.Buffer
		WriteAnnotations(&out, &result.Scenario{Name: "s", Problems: []result.Problem{{Status: result.Failed, Message: "100%", Position: newPosition(file, 3, 4)}}})
		if expected := "::error file=" + expected + ",line=3,col=4,title=s::100%25\n"; out.String() != expected {
			t.Errorf("actual %q, expected %q", out.String(), expected)
		}
	}
}

func TestWriteErrorsAreReturned(t *testing.T) {
	reader, writer := io.Pipe()
	reader.CloseWithError(os.ErrPermission)
	for name, write := range map[string]reportWriter{"JUnit": WriteJUnit, "JSON": WriteJSON, "HTML": WriteHTML} {
		if err := write(writer, newSampleRun()); !errors.Is(err, os.ErrPermission) {
			t.Errorf("%s: expected os.ErrPermission, actual %v", name, err)
		}
	}
}

func TestSkippedChecksAndUnusedFilesAreInEveryFormat(t *testing.T) {
	run := newSampleRun()
	for name, write := range map[string]reportWriter{
		"text": newTextReportWriter(TextOptions{}), "JUnit": WriteJUnit, "JSON": WriteJSON, "HTML": WriteHTML, "annotations": writeAllAnnotations,
	} {
		output := renderReport(t, write, run)
		for _, expected := range []string{run.Scenarios[1].Steps[0].SkippedChecks[0].Message, run.Warnings[0].Message} {
			if !strings.Contains(output, expected) {
				t.Errorf("%s does not contain %q", name, expected)
			}
		}
	}
}

func TestSummarySumsAllScenarios(t *testing.T) {
	const expected = "190,012 checks, 213,130 rows, 11,921 rows compared, 2 warnings, 1 skipped check, 7.43 s"
	if actual := formatRunTotals(newSampleRun()); actual != expected {
		t.Errorf("expected %q, actual %q", expected, actual)
	}
}
