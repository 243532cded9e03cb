package docs

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"
)

// binDirectory contains the hbrun binary that the examples run.
var binDirectory string

func TestMain(m *testing.M) {
	var err error
	binDirectory, err = os.MkdirTemp("", "hbrun-docs-")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(binDirectory) }()
	m.Run()
}

var installBinary = sync.OnceValue(func() error { return new(shell).runStrictScript("go install ./cmd/hbrun", true) })

// A shell runs the commands of the manual with sh.
type shell struct {
	directory string
}

func newShell(t *testing.T) *shell {
	t.Helper()
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("skipped: the examples need a POSIX shell")
	}
	requireNoError(t, installBinary())
	return &shell{directory: t.TempDir()}
}

// forbiddenCommandPattern matches commands that could contact another machine or modify the shared server.
var forbiddenCommandPattern = regexp.MustCompile(`(zk|thrift)://|hbase-site\.xml|hbrun (hbase (start|stop)|clean)\b`)

func (s *shell) runScript(script string, inRoot bool) (output string, err error) {
	if found := forbiddenCommandPattern.FindString(script); found != "" && !strings.HasSuffix(script, " --help") {
		return "", fmt.Errorf("a command with %q is never run; add a skip attribute to its block", found)
	}
	command := exec.Command("sh", "-c", script)
	command.Dir = s.directory
	if inRoot {
		command.Dir = repositoryRoot
	}
	command.Env = append(command.Environ(), "PATH="+binDirectory+string(os.PathListSeparator)+os.Getenv("PATH"),
		"GOBIN="+binDirectory, "HBRUN_TARGET=", "GITHUB_ACTIONS=")
	outputBytes, err := command.CombinedOutput()
	return string(outputBytes), err
}

// runStrictScript stops at the first command that fails, and includes the output in the error.
func (s *shell) runStrictScript(script string, inRoot bool) error {
	if output, err := s.runScript("set -e\n"+script, inRoot); err != nil {
		return fmt.Errorf("%s: %w\n%s", strings.TrimSpace(script), err, output)
	}
	return nil
}

// replaySession runs the commands of a session, and returns them with their actual output.
func (s *shell) replaySession(session string, inRoot bool) (string, error) {
	const prompt = "$ "
	if !strings.HasPrefix(session, prompt) {
		return "", fmt.Errorf("a session starts with %q and a command", prompt)
	}
	var actual strings.Builder
	status := 0
	for line := range strings.Lines(session) {
		command, isCommand := strings.CutPrefix(line, prompt)
		if !isCommand {
			continue
		}
		// Each command runs in a new shell, so $? is restored to the previous exit status.
		output, err := s.runScript(fmt.Sprintf("(exit %d); %s", status, command), inRoot)
		status = 0
		if exit, exited := errors.AsType[*exec.ExitError](err); exited {
			status = exit.ExitCode()
		} else if err != nil {
			return "", err
		}
		actual.WriteString(line + output)
	}
	return actual.String(), nil
}

// measurementPattern matches durations and rates, with the spaces that align them, and loopback addresses.
var measurementPattern = regexp.MustCompile(` *\b\d[\d,.]*( (ns|µs|ms|s)|( \w+)? a second|( \w+)?/s)\b|127\.0\.0\.1:\d+`)

// maskMeasurements returns the lines of a session with a placeholder for each duration and rate.
func maskMeasurements(session string) []string {
	return strings.Split(strings.TrimSpace(measurementPattern.ReplaceAllString(session, " (measured)")), "\n")
}
