package runner_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/hbrun/hbrun/runner"
)

// runUpdate writes text to path, runs it with UpdateEmpty, and returns the updated text.
func runUpdate(t testing.TB, path, text string) (string, *runner.Scenario) {
	t.Helper()
	scenario := runFile(t, runner.Options{UpdateEmpty: true}, writeFile(t, path, text))
	return string(mustSucceed(os.ReadFile(path))(t)), scenario
}

// Each file in the archive is appended to the archive's comment, and its name starts with the
// expected status. A following file named "expected" has the updated text, if it differs.
func TestUpdate(t *testing.T) {
	archive := mustSucceed(txtar.ParseFile("testdata/update.txtar"))(t)
	for i, file := range archive.Files {
		if file.Name == "expected" {
			continue
		}
		before := string(archive.Comment) + string(file.Data)
		after := before
		if i+1 < len(archive.Files) && archive.Files[i+1].Name == "expected" {
			after = string(archive.Comment) + string(archive.Files[i+1].Data)
		}
		t.Run(file.Name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "a.yaml")
			actual, scenario := runUpdate(t, path, before)
			if diff := cmp.Diff(after, actual); diff != "" || !strings.HasPrefix(file.Name, scenario.Status.String()) {
				t.Fatalf("%s\n%s", diff, formatResult(scenario))
			}
			if scenario.Status == runner.Passed {
				assertResult(t, runFile(t, runner.Options{}, path), runner.Passed, "")
			}
		})
	}
}

const (
	emptyExpect  = "# naïve\ntables: {t: {families: [f]}}\nsteps:\n  - put: {table: t, row: a, cells: {f:v: 1}}\n  - scan: {table: t}\n    expect:\n"
	filledExpect = emptyExpect + "      rows:\n        a: {f:v: 1}\n"
)

func TestUpdatePreservesEncoding(t *testing.T) {
	for name, encode := range map[string]func(string) string{
		"CRLF":              func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
		"a byte-order mark": func(text string) string { return "\uFEFF" + text },
		"no final newline":  strings.TrimSpace,
		"UTF-16": func(text string) string {
			return mustSucceed(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text))(t)
		},
	} {
		if actual, scenario := runUpdate(t, filepath.Join(t.TempDir(), "a.yaml"), encode(emptyExpect)); actual != encode(filledExpect) {
			t.Errorf("%s: actual %q\n%s", name, actual, formatResult(scenario))
		}
	}
}

func TestUpdateReplacesFileAtomically(t *testing.T) {
	directory := t.TempDir()
	path, link := writeFile(t, filepath.Join(directory, "a.yaml"), emptyExpect), filepath.Join(directory, "link.yaml")
	if err := os.Symlink("a.yaml", link); err != nil {
		t.Skip(err)
	}
	before := mustSucceed(os.Stat(path))(t)
	assertResult(t, runFile(t, runner.Options{Update: true}, link), runner.Passed, "updated")
	after := mustSucceed(os.Stat(path))(t)
	if os.SameFile(before, after) || after.Mode() != before.Mode() || string(mustSucceed(os.ReadFile(path))(t)) != filledExpect {
		t.Errorf("expected a new link target with mode %v, actual mode %v", before.Mode(), after.Mode())
	}
	if entries := mustSucceed(os.ReadDir(directory))(t); len(entries) != 2 || entries[1].Type() != os.ModeSymlink {
		t.Errorf("expected only the file and the link, actual %v", entries)
	}
	runFile(t, runner.Options{Update: true}, link)
	if !os.SameFile(after, mustSucceed(os.Stat(path))(t)) {
		t.Error("a file with nothing to update was written")
	}
}

func TestUpdateRejectsConcurrentlyEditedFile(t *testing.T) {
	path := writeFile(t, filepath.Join(t.TempDir(), "a.yaml"), "# edited\n"+emptyExpect)
	scenario, err := runner.RunSource(t.Context(), runner.Options{Update: true}, path, []byte(emptyExpect))
	if actual := string(mustSucceed(os.ReadFile(path))(t)); actual != "# edited\n"+emptyExpect || err == nil && scenario.Status == runner.Passed {
		t.Errorf("the file is now %q", actual)
	}
}

func TestUpdateRoundTripsArbitraryBytes(t *testing.T) {
	fragments := []string{"a", "1", "007", " ", "#", " #", ":", ": ", "- ", "'", `"`, `\`, `\x41`, "${", "$", "}", "{", "[", "]", ",", "&", "*", "!", "|", ">", "?", "%", "@", "<<", "~", "null", "\n", "\t", "\x00", "\xFF", "é", "\u2028", "\u0085", "\uFEFF", strings.Repeat("long", 30)}
	escaped := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(fragments), 1, 3), func(parts []string) (text string) {
		for _, b := range []byte(strings.Join(parts, "")) {
			text += fmt.Sprintf(`\x%02X`, b)
		}
		return text
	})
	layouts := []string{
		"expect: # kept", "expect: {} # kept", "expect: {keys: [], values: [x, y]} # kept", "expect: {value: x, count: 9} # kept",
		"expect:\n      rows: # kept\n      values:", "expect:\n      rows:\n        # kept\n        a:\n          f:a: old\n        zz: {f:a: old}",
		"expect:\n      keys:\n      - old # kept\n      value: |\n        old\n",
		"expect: {keys: [ # kept\n      old,\n      'it''s', ], rows: {é: {f:é: \"é\\\"\"}}}",
		"expect:\n      # kept\n      values:\n        - two\n          lines\n        -\n          a-b\n        - >-\n          folded # text\n\n      count: !!str 7",
		"expect:\n      rows: # kept\n        ? a\n        : {f:a: {5: x, 4: y}}\n        1: {f:a: 'x # y'}", "\"expect\" : {'rows' , count: } # kept",
		"expect:\n      value:\n        # kept\n        - a\n      keys:\n        [a,\n         b]",
	}
	path := filepath.Join(t.TempDir(), "a.yaml")
	rapid.Check(t, func(random *rapid.T) {
		prefix := "tables: {t: {families: [f]}}\nsteps:\n"
		for range rapid.IntRange(0, 3).Draw(random, "rows") {
			prefix += fmt.Sprintf("  - put:\n      table: t\n      row: %s\n      cells: '${{(\"f:%s\"): \"%s\"}}'\n",
				escaped.Draw(random, "row"), escaped.Draw(random, "qualifier"), escaped.Draw(random, "value"))
		}
		prefix += "  - scan: {table: t}\n    "
		const suffix = "\n  # last\n  - assert: 1 == 1\n"
		actual, scenario := runUpdate(t, path, prefix+rapid.SampledFrom(layouts).Draw(random, "layout")+suffix)
		rerun := runFile(t, runner.Options{}, path)
		if scenario.Status != runner.Passed || rerun.Status != runner.Passed || !strings.HasPrefix(actual, prefix) || !strings.HasSuffix(actual, suffix) || !strings.Contains(actual, "# kept") {
			random.Fatalf("%s\n%s\n%s", actual, formatResult(scenario), formatResult(rerun))
		}
	})
}
