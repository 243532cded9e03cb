package main

import (
	"os"
	"strings"
	"testing"

	"github.com/hbrun/hbrun/internal/commands/scaffold"
	"github.com/hbrun/hbrun/scenarios"
)

// expectCommandOutput runs hbrun with args, checks its exit status and output, and returns stdout and stderr
// combined.
func expectCommandOutput(t *testing.T, expectedStatus int, expectedText string, args ...string) string {
	t.Helper()
	var out strings.Builder
	if status := executeCommand(t.Context(), &app{stdout: &out, stderr: &out}, args); status != expectedStatus || !strings.Contains(out.String(), expectedText) {
		t.Fatalf("hbrun %q: expected exit %d and %q, actual exit %d and\n%s", args, expectedStatus, expectedText, status, &out)
	}
	return out.String()
}

func TestInitWritesScenarioDependencies(t *testing.T) {
	bundle, err := scaffold.ReadBundle(scenarios.Files)
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("HBRUN_TARGET", "")
	for _, scenario := range bundle.Scenarios {
		t.Run(scenario.Name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			_, next, _ := strings.Cut(expectCommandOutput(t, 0, "wrote "+scenario.Name+".yaml", "init", scenario.Name), "next: hbrun ")
			expectCommandOutput(t, 0, "1 passed", strings.Fields(next)...)
		})
	}
}

func TestInitStarterFailsWithoutReversedTime(t *testing.T) {
	t.Chdir(t.TempDir())
	expectCommandOutput(t, 0, "next: hbrun run starter.yaml", "init")
	expectCommandOutput(t, 0, "starter.yaml already exists and is unchanged", "init")
	text, err := os.ReadFile("starter.yaml")
	if err == nil {
		err = os.WriteFile("starter.yaml", []byte(strings.ReplaceAll(string(text), "MaxInt64 - ", "")), 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	expectCommandOutput(t, 2, "starter.yaml exists with different content", "init")
	expectCommandOutput(t, 1, "the rows differ", "run", "starter.yaml", "--target", "embedded")
}

func TestInitListsAndValidatesNames(t *testing.T) {
	t.Chdir(t.TempDir())
	expectCommandOutput(t, 0, "Phone records", "init", "--list")
	expectCommandOutput(t, 0, "pitfalls/month-edges\n", "__complete", "init", "")
	expectCommandOutput(t, 2, "did you mean \"calllog\"?\n\nstarter", "init", "callog")
	expectCommandOutput(t, 2, "\"../calllog\"", "init", "../calllog")
	expectCommandOutput(t, 2, "takes no NAME", "init", "--list", "calllog")
	if entries, err := os.ReadDir("."); err != nil || len(entries) > 0 {
		t.Errorf("expected no files, but the directory contains %v (%v)", entries, err)
	}
}
