package spec_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/hbrun/hbrun/runner"
)

var update = flag.Bool("update", false, "regenerate the .golden files")

func globFiles(t testing.TB, patterns ...string) (paths []string) {
	for _, pattern := range patterns {
		found, _ := filepath.Glob(pattern)
		if len(found) == 0 {
			t.Fatalf("no file matches %s", pattern)
		}
		paths = append(paths, found...)
	}
	return paths
}

func readTextFile(t testing.TB, path string) string {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// encodings convert a text to the encodings and line endings that editors use.
var encodings = map[string]func(string) string{
	"plain":            func(text string) string { return text },
	"byte-order mark":  func(text string) string { return "\uFEFF" + text },
	"CRLF":             func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
	"CR":               func(text string) string { return strings.ReplaceAll(text, "\n", "\r") },
	"no final newline": func(text string) string { return strings.TrimSuffix(text, "\n") },
	"UTF-16": func(text string) string {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		return encoded
	},
}

func runScenario(t *testing.T, path, text string) *runner.Scenario {
	result, err := runner.RunSource(t.Context(), runner.Options{}, path, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestValidScenariosPassInEveryEncoding(t *testing.T) {
	for _, path := range globFiles(t, "testdata/ok/*.yaml") {
		for encodingName, encode := range encodings {
			if result := runScenario(t, path, encode(readTextFile(t, path))); result.Status != runner.Passed {
				t.Errorf("%s, %s:", path, encodingName)
				runner.WriteText(t.Output(), result)
			}
		}
	}
}

func formatDiagnostics(t *testing.T, path, text string) string {
	var lines strings.Builder
	for _, problem := range runScenario(t, path, text).Problems {
		fmt.Fprintf(&lines, "%s:%d:%d: %s\n", filepath.Base(problem.Position.File), problem.Position.Line, problem.Position.Column, filepath.ToSlash(problem.Message))
		if problem.Hint != "" {
			fmt.Fprintf(&lines, "\t%s\n", problem.Hint)
		}
	}
	return lines.String()
}

func TestDiagnosticsMatchGoldenFilesInEveryEncoding(t *testing.T) {
	for _, path := range globFiles(t, "testdata/err/*.yaml") {
		golden := strings.TrimSuffix(path, ".yaml") + ".golden"
		if *update {
			if err := os.WriteFile(golden, []byte(formatDiagnostics(t, path, readTextFile(t, path))), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		for encodingName, encode := range encodings {
			actual := formatDiagnostics(t, path, encode(readTextFile(t, path)))
			if diff := cmp.Diff(readTextFile(t, golden), actual); diff != "" || actual == "" {
				t.Errorf("%s, %s (-expected +actual):\n%s", path, encodingName, diff)
			}
		}
	}
}
