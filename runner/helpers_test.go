package runner_test

import (
	"errors"
	"flag"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/hbrun/hbrun/runner"
)

func TestMain(m *testing.M) {
	// Defaults, which -rapid.seed overrides.
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		log.Fatal(err)
	}
	// The timeout goroutine of regexp2 exits some time after the last match.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("github.com/dlclark/regexp2/v2.runClock"))
}

// testTimeout turns a hang into a failure that names its step.
const testTimeout = 2 * time.Minute

func mustSucceed[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func runSource(t testing.TB, options runner.Options, source string) *runner.Scenario {
	t.Helper()
	if options.Timeout == 0 {
		options.Timeout = testTimeout
	}
	return mustSucceed(runner.RunSource(t.Context(), options, "testdata/case.yaml", []byte(source)))(t)
}

func formatResult(scenario *runner.Scenario) string {
	var text strings.Builder
	runner.WriteText(&text, scenario)
	return text.String()
}

// containsPhrases reports whether text contains the phrases, separated by " ... ", in order. It
// ignores differences in white space.
func containsPhrases(text, phrases string) bool {
	rest := strings.Join(strings.Fields(text), " ")
	for phrase := range strings.SplitSeq(phrases, " ... ") {
		_, after, found := strings.Cut(rest, phrase)
		if !found {
			return false
		}
		rest = after
	}
	return true
}

func assertResult(t testing.TB, scenario *runner.Scenario, status runner.Status, phrases string) {
	t.Helper()
	if text := formatResult(scenario); scenario.Status != status || !containsPhrases(text, phrases) {
		t.Errorf("expected %s with %q, actual %s:\n%s", status, phrases, scenario.Status, text)
	}
}

func listProblems(scenario *runner.Scenario) []runner.Problem {
	all := slices.Clone(scenario.Problems)
	for _, step := range scenario.Steps {
		all = append(all, step.Problems...)
	}
	return all
}

func writeFile(t testing.TB, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o640); err != nil {
		t.Fatal(err)
	}
	return path
}

func runFile(t testing.TB, options runner.Options, path string) *runner.Scenario {
	t.Helper()
	return mustSucceed(runner.Run(t.Context(), options, path))(t).Scenarios[0]
}

const passingScenario = "steps: [{assert: 1 == 1}]"

// writeFiles returns a temporary directory that contains files, which maps relative paths to contents.
func writeFiles(t testing.TB, files map[string]string) string {
	t.Helper()
	directory := t.TempDir()
	for name, text := range files {
		path := filepath.Join(directory, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		writeFile(t, path, text)
	}
	return directory
}
