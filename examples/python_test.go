package examples

import (
	"path/filepath"
	"testing"

	"github.com/hbrun/hbrun/internal/protocol/thriftconfig"
	"github.com/hbrun/hbrun/internal/testutil/hbasetest"
	"github.com/hbrun/hbrun/runner"
)

var pythonBugs = []bug{
	{
		name: "refunds are counted", scenario: "totals.yaml", file: "totals.py",
		replacements:        []string{`== b"paid"`, `!= b""`},
		expectedFailedSteps: []string{"Each customer's total counts only paid orders"},
	},
	{
		name: "the stop row includes similar domains", scenario: "webpages.yaml", file: "webpages.py",
		replacements:        []string{`row_stop=key + b"0"`, `row_stop=key + b"~"`},
		expectedFailedSteps: []string{"A domain includes its subdomains and excludes similar names", "Every domain has only its own pages"},
	},
}

func TestPythonExamples(t *testing.T) {
	requireTool(t, "Python 3.15 with venv", "python3", "-c", "import ensurepip, venv")
	venvDirectory := t.TempDir()
	python := filepath.Join(venvDirectory, "bin", "python")
	runCommand(t, "happybase", nil, "python3", "-m", "venv", venvDirectory)
	runCommand(t, "happybase", nil, python, "-m", "pip", "install", "--no-compile", "-r", "requirements.txt")
	vars := map[string]string{"python": python}

	for _, scenario := range []string{"totals.yaml", "webpages.yaml"} {
		for _, target := range []string{"embedded", "local"} {
			t.Run(scenario+" passes on "+target, func(t *testing.T) {
				if target == "local" {
					hbasetest.GetSharedGateway(t, thriftconfig.Options{})
				}
				checkScenario(t, runner.Options{Target: target, Vars: vars}, filepath.Join("happybase", scenario))
			})
		}
	}
	for _, injected := range pythonBugs {
		t.Run(injected.scenario+" fails if "+injected.name, func(t *testing.T) {
			directory := copyExample(t, "happybase")
			injected.writeSource(t, "happybase", filepath.Join(directory, injected.file))
			checkScenario(t, runner.Options{Target: "embedded", Vars: vars}, filepath.Join(directory, injected.scenario), injected.expectedFailedSteps...)
		})
	}
}
