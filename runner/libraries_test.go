package runner_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hbrun/hbrun/runner"
)

func TestFileWithoutStepsIsReported(t *testing.T) {
	const steps, unused = "[{assert: 1 == 2}]", "never runs: it has no steps, and no scenario includes it"
	for _, test := range []struct {
		name, source string
		status       runner.Status // Passed for a warning
		phrases      string
	}{
		{"no content", "", runner.Invalid, "is empty"},
		{"only comments", "# steps:\n#   - assert: 1 == 2\n", runner.Invalid, "is empty"},
		{"only a document marker", "---\n", runner.Invalid, "is empty"},
		{"only metadata", "name: a\ntags: [b]\nvars: {}\n", runner.Invalid, "is empty"},
		{"steps without a value", "steps:\n", runner.Invalid, `"steps"`},
		{"an empty list of steps", "steps: []\n", runner.Invalid, "expect"},
		{"a miscased top-level key", "Steps: " + steps, runner.Invalid, `"Steps" ... "steps"`},
		{"steps under data", "data:\n  users: [ann]\n  steps:\n  - assert: 1 == 2\n", runner.Invalid, `"steps" is indented under "data" ... b.yaml:3:3`},
		{"steps under vars", "vars: {steps: " + steps + "}", runner.Invalid, `under "vars"`},
		{"invalid steps under vars", "vars: {steps: [{asert: 1}]}", runner.Invalid, `under "vars"`},
		{"one step without a dash", "vars: {steps: {assert: 1 == 2}}", runner.Invalid, `under "vars"`},
		{"steps under a record", "data: {users: [{id: 1, steps: " + steps + "}]}", runner.Invalid, `under "data.users"`},
		{"steps under fields", "data: {users: {repeat: 1, fields: {steps: " + steps + "}}}", runner.Invalid, `under "data.users.fields"`},
		{"steps under an op's return", "ops: {a: {steps: " + steps + ", return: {steps: " + steps + "}}}", runner.Invalid, `under "ops.a.return"`},
		{"steps in a block scalar", "vars: {n: 1}\ndescription: |\n  text\n  steps:\n    - assert: 1 == 2\n", runner.Invalid, `under "description"`},
		{"miscased steps under data", "data: {STEPS: " + steps + "}", runner.Invalid, `"STEPS" is indented`},
		{"misspelled steps under data", "data: {stpes: " + steps + "}", runner.Invalid, `"stpes" is indented`},
		{"steps of an op", "ops: {a: {steps: [{steps: " + steps + "}]}}", runner.Passed, unused},
		{"an op named steps", "ops: {steps: {steps: " + steps + "}}", runner.Passed, unused},
		{"a scalar named steps", "vars: {steps: 3}\ndata: {days: [{steps: 9000}]}", runner.Passed, unused},
		{"a table named steps", "tables: {steps: {families: [f]}}", runner.Passed, unused},
		{"a dataset with a similar name", "data: {stops: [{city: Oslo}]}", runner.Passed, unused},
	} {
		t.Run(test.name, func(t *testing.T) {
			directory := writeFiles(t, map[string]string{"a.yaml": passingScenario, "b.yaml": test.source})
			run := mustSucceed(runner.Run(t.Context(), runner.Options{}, directory))(t)
			runProblems := run.Warnings
			for _, scenario := range run.Scenarios {
				runProblems = append(runProblems, scenario.Problems...)
			}
			if run.Status() != test.status {
				t.Errorf("expected the run status %s, actual %s", test.status, run.Status())
			}
			checkProblems := mustSucceed(runner.Check(t.Context(), runner.Options{}, directory))(t)[1].Problems
			for function, problems := range map[string][]runner.Problem{"Run": runProblems, "Check": checkProblems} {
				text := formatResult(&runner.Scenario{Problems: problems})
				if len(problems) != 1 || problems[0].Status != test.status || !containsPhrases(text, test.phrases) {
					t.Errorf("%s: expected one problem with status %s and %q, actual:\n%s", function, test.status, test.phrases, text)
				}
			}
		})
	}
}

func listWarningFiles(run *runner.Result) (names []string) {
	for _, warning := range run.Warnings {
		names = append(names, filepath.Base(warning.Position.File))
	}
	return names
}

func TestOnlyLibrariesReachableFromAScenarioAreUsed(t *testing.T) {
	directory := writeFiles(t, map[string]string{
		"suite/a.yaml":        "include: [direct.yaml, ../outside.yaml, empty.yaml]\n" + passingScenario,
		"suite/direct.yaml":   "data: {steps: [{day: 1}]}",
		"suite/empty.yaml":    "",
		"outside.yaml":        "include: [suite/indirect.yaml]",
		"suite/indirect.yaml": "vars: {a: 1}",
		"suite/unused1.yaml":  "include: [unused2.yaml]",
		"suite/unused2.yaml":  "vars: {b: 1}",
	})
	if err := os.Symlink("direct.yaml", filepath.Join(directory, "suite/link.yaml")); err != nil {
		t.Log("no symbolic link:", err)
	}
	run := mustSucceed(runner.Run(t.Context(), runner.Options{}, filepath.Join(directory, "suite")))(t)
	if expected, actual := []string{"unused1.yaml", "unused2.yaml"}, listWarningFiles(run); run.Status() != runner.Passed || !slices.Equal(actual, expected) {
		t.Errorf("expected a pass with warnings for %q, actual %s with %q", expected, run.Status(), actual)
	}
}

func TestTagsAndShardsReportEachFileOnce(t *testing.T) {
	directory := writeFiles(t, map[string]string{
		"a.yaml": "tags: [fast]\n" + passingScenario, "b.yaml": "tags: [slow]\ninclude: [used.yaml]\n" + passingScenario,
		"used.yaml": "vars: {n: 1}", "unused.yaml": "vars: {n: 1}", "empty.yaml": "",
	})
	for isStrict, expected := range map[bool][]string{
		false: {"a passed", "empty invalid", "unused.yaml"},
		true:  {"a passed", "empty invalid", "unused failed"},
	} {
		var actual []string
		for shard := range 3 {
			options := runner.Options{Tags: []string{"fast"}, Shard: shard + 1, Shards: 3, Strict: isStrict}
			run := mustSucceed(runner.Run(t.Context(), options, directory))(t)
			actual = append(actual, listWarningFiles(run)...)
			for _, scenario := range run.Scenarios {
				actual = append(actual, scenario.Name+" "+scenario.Status.String())
			}
		}
		slices.Sort(actual)
		if !slices.Equal(actual, expected) {
			t.Errorf("Strict=%v: expected %q, actual %q", isStrict, expected, actual)
		}
	}
}

func TestUnparsableScenarioDoesNotMakeItsLibraryUnused(t *testing.T) {
	directory := writeFiles(t, map[string]string{"a.yaml": "include: [library.yaml]\nsteps: [", "library.yaml": "vars: {n: 1}"})
	run := mustSucceed(runner.Run(t.Context(), runner.Options{}, directory))(t)
	if run.Status() != runner.Invalid || len(run.Warnings) > 0 {
		t.Errorf("expected invalid without warnings, actual %s with %q", run.Status(), listWarningFiles(run))
	}
}
