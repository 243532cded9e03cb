package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestImportCommand(t *testing.T) {
	directory := t.TempDir()
	for name, text := range map[string]string{"schema.rb": "create 't', 'f', SPLITS_FILE => 'keys'", "keys": "m\n"} {
		if err := os.WriteFile(filepath.Join(directory, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("HBRUN_TARGET", "local") // must not cause a file name to be read as a table name
	for _, testCase := range []struct {
		name, stdin    string
		args           []string
		status         int
		stdout, stderr string
	}{
		{"SPLITS_FILE is relative to the script", "", []string{filepath.Join(directory, "schema.rb")}, 0, "tables:\n  t:\n    families: [f]\n    splits: [m]\n", ""},
		{"a dash is standard input", "create 't', 'f'", []string{"-"}, 0, "tables:\n  t:\n    families: [f]\n", ""},
		{"an input error suppresses all output", "create 't', 'f'\n3.times { }", []string{"-"}, 2, "", "standard input:2:1"},
		{"a missing file", "", []string{filepath.Join(directory, "none.rb")}, 2, "", "none.rb"},
		{"a target without tables", "", []string{"--target", "local"}, 2, "", "with table names"},
		{"an invalid name is rejected before connecting", "", []string{"--target", "local", "schemas/a.rb"}, 2, "", `the table name "schemas/a.rb"`},
		{"the embedded engine is always empty", "", []string{"--target", "embedded", "t"}, 2, "", "has no tables"},
	} {
		var stdout, stderr strings.Builder
		status := executeCommand(t.Context(), &app{stdin: strings.NewReader(testCase.stdin), stdout: &stdout, stderr: &stderr}, append([]string{"import"}, testCase.args...))
		if status != testCase.status || stdout.String() != testCase.stdout || !strings.Contains(stderr.String(), testCase.stderr) {
			t.Errorf("%s: exit %d, stdout %q, stderr %q; expected %d, %q, %q", testCase.name, status, &stdout, &stderr, testCase.status, testCase.stdout, testCase.stderr)
		}
	}
}
