// Package examples tests the example programs with their scenarios.
package examples

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hbrun/hbrun/runner"
)

// A bug is an edit to one source file that a scenario must detect.
type bug struct {
	name, scenario, file string
	// replacements are pairs of old and new text.
	replacements        []string
	expectedFailedSteps []string
}

// writeSource writes the edited copy of the bug's file in sourceDirectory to path.
func (b bug) writeSource(t *testing.T, sourceDirectory, path string) {
	t.Helper()
	source, err := os.ReadFile(filepath.Join(sourceDirectory, b.file))
	requireNoError(t, err)
	text := string(source)
	for pair := range slices.Chunk(b.replacements, 2) {
		if matchCount := strings.Count(text, pair[0]); matchCount != 1 {
			t.Fatalf("%s has %d occurrences of %q, expected 1", b.file, matchCount, pair[0])
		}
		text = strings.Replace(text, pair[0], pair[1], 1)
	}
	requireNoError(t, os.WriteFile(path, []byte(text), 0o644))
}

// copyExample copies an example without its build output, and the bundled scenarios that it includes,
// to a temporary directory. It returns the path of the example's copy.
func copyExample(t *testing.T, name string) string {
	t.Helper()
	root := t.TempDir()
	requireNoError(t, os.CopyFS(filepath.Join(root, "scenarios"), os.DirFS("../scenarios")))
	requireNoError(t, filepath.WalkDir(name, func(path string, entry fs.DirEntry, err error) error {
		destination := filepath.Join(root, "examples", path)
		switch {
		case err != nil:
			return err
		case entry.Name() == "target" || entry.Name() == ".venv":
			return fs.SkipDir
		case entry.IsDir():
			return os.MkdirAll(destination, 0o755)
		}
		content, err := os.ReadFile(path)
		return errors.Join(err, os.WriteFile(destination, content, 0o644))
	}))
	return filepath.Join(root, "examples", name)
}

// checkScenario runs a scenario, and checks that exactly expectedFailedSteps fail.
func checkScenario(t *testing.T, options runner.Options, path string, expectedFailedSteps ...string) {
	t.Helper()
	options.AllowExec, options.Strict = true, true
	result, err := runner.Run(t.Context(), options, path)
	requireNoError(t, err)
	scenario := result.Scenarios[0]
	var actualFailedSteps []string
	for _, step := range scenario.Steps {
		if step.Status == runner.Failed {
			actualFailedSteps = append(actualFailedSteps, step.Name)
		} else if step.Status == runner.Skipped && options.Target == "embedded" {
			t.Errorf("step %q was skipped, but the embedded engine supports every step", step.Name)
		}
	}
	expectedStatus := runner.Passed
	if len(expectedFailedSteps) > 0 {
		expectedStatus = runner.Failed
	}
	if t.Failed() || scenario.Status != expectedStatus || !slices.Equal(actualFailedSteps, expectedFailedSteps) {
		var report strings.Builder
		runner.WriteText(&report, scenario)
		t.Errorf("expected status %v and failed steps %q, actual %v and %q:\n%s",
			expectedStatus, expectedFailedSteps, scenario.Status, actualFailedSteps, &report)
	}
}

// runCommand fails the test unless the command succeeds, and returns its output.
func runCommand(t *testing.T, directory string, environment []string, name string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), name, args...)
	command.Dir = directory
	command.Env = append(command.Environ(), environment...)
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, output)
	}
	return string(output)
}

// requireTool skips the test if a command that probes for a tool fails. Under CI=true, it fails the test instead.
func requireTool(t *testing.T, description, name string, args ...string) {
	t.Helper()
	if testing.Short() {
		t.Skip("skipped under -short: requires", description)
	}
	output, err := exec.CommandContext(t.Context(), name, args...).CombinedOutput()
	if err == nil {
		return
	}
	if os.Getenv("CI") == "true" {
		t.Fatalf("this example requires %s: %v\n%s", description, err, output)
	}
	t.Skipf("skipped: this example requires %s: %v\n%s", description, err, output)
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
