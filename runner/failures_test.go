package runner_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/hbrun/hbrun/runner"
)

// An annotation is a "#^" comment that declares an expected problem on the preceding line.
type annotation struct {
	line            int
	status, phrases string
}

var annotationPattern = regexp.MustCompile(`^\s*#\^ (failed|invalid|aborted): (.*)`)

func parseAnnotations(source string) (found []annotation) {
	codeLine := 0
	for i, line := range strings.Split(source, "\n") {
		if match := annotationPattern.FindStringSubmatch(line); match != nil {
			found = append(found, annotation{codeLine, match[1], match[2]})
		} else {
			codeLine = i + 1
		}
	}
	return found
}

func (a annotation) matchesProblem(problem runner.Problem) bool {
	problem.Source = "" // otherwise a phrase could match the source line
	return problem.Position.Line == a.line && problem.Status.String() == a.status &&
		containsPhrases(formatResult(&runner.Scenario{Status: problem.Status, Problems: []runner.Problem{problem}}), a.phrases)
}

// Each file in an archive is appended to the archive's comment to form a scenario, which must report
// exactly the annotated problems.
func TestFailingScenarios(t *testing.T) {
	for _, path := range mustSucceed(filepath.Glob("testdata/fail/*.txtar"))(t) {
		archive := mustSucceed(txtar.ParseFile(path))(t)
		for _, file := range archive.Files {
			t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar")+"/"+file.Name, func(t *testing.T) {
				t.Parallel()
				source := string(archive.Comment) + string(file.Data)
				scenario := runSource(t, runner.Options{}, source)
				if mismatches := findMismatches(parseAnnotations(source), scenario); len(mismatches) > 0 {
					t.Errorf("%s\n%s", strings.Join(mismatches, "\n"), formatResult(scenario))
				}
			})
		}
	}
}

func findMismatches(annotations []annotation, scenario *runner.Scenario) (mismatches []string) {
	unmatched, maxStatus := listProblems(scenario), runner.Failed
	for _, problem := range unmatched {
		maxStatus = max(maxStatus, problem.Status)
	}
	if scenario.Status != maxStatus {
		mismatches = append(mismatches, fmt.Sprintf("unexpected scenario status: %s", scenario.Status))
	}
	for _, a := range annotations {
		if i := slices.IndexFunc(unmatched, a.matchesProblem); i >= 0 {
			unmatched = slices.Delete(unmatched, i, i+1)
		} else {
			mismatches = append(mismatches, fmt.Sprintf("not reported: line %d %s: %s", a.line, a.status, a.phrases))
		}
	}
	for _, problem := range unmatched {
		mismatches = append(mismatches, fmt.Sprintf("not annotated: line %d %s: %s", problem.Position.Line, problem.Status, problem.Message))
	}
	return mismatches
}
