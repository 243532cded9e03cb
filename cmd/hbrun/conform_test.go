package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hbrun/hbrun/internal/commands/conform"
)

func TestConformExitStatus(t *testing.T) {
	for _, test := range []struct {
		args, expectedOutput string
		expectedStatus       int
	}{
		{"--reference embedded --reads 500 --seed 9", "embedded against embedded, seed 9: ", 0},
		{"--reads 0", "--reads is 0", 2},
		{"--reference locl", "local", 2},
	} {
		var out strings.Builder
		status := executeCommand(t.Context(), &app{stdout: &out, stderr: &out}, strings.Fields("conform "+test.args))
		if status != test.expectedStatus || !strings.Contains(out.String(), test.expectedOutput) {
			t.Errorf("%s: exit status is %d with output %q, expected %d with %q", test.args, status, &out, test.expectedStatus, test.expectedOutput)
		}
	}
}

func TestConformWritesDifferenceFileAndCommand(t *testing.T) {
	f := conformFlags{candidateName: "embedded", referenceName: "local", outputDirectory: filepath.Join(t.TempDir(), "new directory")}
	var out strings.Builder
	err := f.writeReport(&out, conform.Report{ScenarioCount: 1, Differences: []conform.Difference{{Name: "d", Scenario: []byte("steps: []")}}})
	file := filepath.Join(f.outputDirectory, "d.yaml")
	if content, _ := os.ReadFile(file); err != nil || string(content) != "steps: []" || !strings.Contains(out.String(), "hbrun run '"+file+"' --target embedded") {
		t.Errorf("the file contains %q, the output is %q and the error is %v; expected the scenario and its command", content, &out, err)
	}
}
