package main

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hbrun/hbrun/internal/suites/serveprocess"
)

func TestClientLibrariesPassTheirOwnTests(t *testing.T) {
	if testing.Short() {
		t.Skip("skipped with -short: downloads the tests of gohbase and happybase")
	}
	binary := filepath.Join(t.TempDir(), "hbrun")
	if err := serveprocess.BuildBinary(t.Context(), binary); err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct{ suiteName, tool, expectedSummary string }{
		{"gohbase", "go", "passed 39, failed 0"},
		{"happybase", "python3", "passed 25, failed 0"},
	} {
		t.Run(test.suiteName, func(t *testing.T) {
			t.Parallel()
			if _, err := exec.LookPath(test.tool); err != nil && os.Getenv("CI") != "true" {
				t.Skipf("skipped: %v", err)
			}
			var output strings.Builder
			err := runSuites(t.Context(), []string{"-hbrun", binary, "-jobs", "4", "-timeout", "2m", test.suiteName}, &output)
			if err != nil || !strings.Contains(output.String(), test.expectedSummary) {
				t.Errorf("expected %q, actual error %v and output:\n%s", test.expectedSummary, err, &output)
			}
		})
	}
}

func TestSummaryFailsUnlessEverySelectedTestPasses(t *testing.T) {
	const exclusions = "# comment\nneeds a coprocessor:\nA#excluded\n"
	failure := errors.New("assertion")
	for _, test := range []struct {
		name, args    string
		results       map[string]error
		expectedError string
	}{
		{"an excluded test is skipped", "", map[string]error{"A#a": nil, "A#excluded[2]": failure}, ""},
		{"an excluded test may fail", "-excluded", map[string]error{"A#a": nil, "A#excluded": failure}, ""},
		{"a failure", "", map[string]error{"A#a": nil, "A#b": failure, "A#excluded": nil}, "1 of 2 tests failed"},
		{"an empty selection", "-run B", map[string]error{"A#a": nil}, "no test ran"},
		{"a stale exclusion", "", map[string]error{"A#a": nil}, "do not exist: A#excluded"},
	} {
		o, err := parseFlags(strings.Fields(test.args), io.Discard)
		if err != nil {
			t.Fatal(err)
		}
		r := newReport(io.Discard, o, exclusions)
		for name, err := range test.results {
			if r.selectTest(name) {
				r.addResult(newResult(name, time.Second, err))
			}
		}
		if err := r.printSummary("suite"); (err == nil) != (test.expectedError == "") || err != nil && !strings.Contains(err.Error(), test.expectedError) {
			t.Errorf("%s: expected error %q, actual %v", test.name, test.expectedError, err)
		}
	}
}

func TestShellOutputMustMatchCompletely(t *testing.T) {
	command := parseShellCommands("> get\nf:a timestamp=..., value=1\n1 row(s)\n")[0]
	for output, expectedMatch := range map[string]bool{
		" f:a   timestamp=5, value=1\n1 row(s)\nTook 0.1 seconds\n": true,
		"f:a timestamp=5, value=12\n1 row(s)\n":                     false,
		"f:a timestamp=5, value=1\n1 row(s)\nERROR: x\n":            false,
		"": false,
	} {
		if err := command.checkOutput(output); (err == nil) != expectedMatch {
			t.Errorf("output %q: expected match %v, actual error %v", output, expectedMatch, err)
		}
	}
}

func TestMissingResultIsFailure(t *testing.T) {
	output := messagePrefix + "a\tPASS\n" + messagePrefix + "b\tAssertionError\n"
	for name, expectedPass := range map[string]bool{"a": true, "b": false, "c": false} {
		if err := findClientFailure(output, name); (err == nil) != expectedPass {
			t.Errorf("client test %s: expected pass %v, actual error %v", name, expectedPass, err)
		}
	}
	if actual := findPytestResult("test_b", []pytestCase{{Name: "test_a"}}, nil); actual.status != failed {
		t.Errorf("pytest: expected %s, actual %s", failed, actual.status)
	}
}

func TestInvalidArgumentsAreRejected(t *testing.T) {
	for args, expected := range map[string]string{
		"hbas": `unknown suite "hbas"`, "hbase -real": "flags precede", "-jobs 0": "-jobs is 0", "-timeout 0": "-timeout is 0s", "-run (": "missing closing",
	} {
		if _, err := parseFlags(strings.Fields(args), io.Discard); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: expected %q, actual %v", args, expected, err)
		}
	}
}
