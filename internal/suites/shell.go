package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A shellCommand is an entry of commands.txt.
type shellCommand struct {
	text          string
	expectedLines []string
}

// runShellScript runs all commands in one hbase shell, because each depends on the preceding ones.
// -run selects only which are checked.
func (s *suite) runShellScript(ctx context.Context) error {
	runtime, err := s.prepareRuntime(ctx, "shell")
	if err != nil {
		return err
	}
	// Another jar contains an incompatible version of a library that JRuby bundles.
	jruby, _ := filepath.Glob(filepath.Join(filepath.Dir(runtime.ClassPath[1]), "jruby-complete-*.jar"))
	runtime.ClassPath = slices.Concat(jruby, runtime.ClassPath)
	text, err := os.ReadFile(filepath.Join(s.workDirectory, "commands.txt"))
	if err != nil {
		return err
	}
	commands := parseShellCommands(string(text))
	var script strings.Builder
	script.WriteString("begin\n") // one statement, so that the shell's echo of the script precedes all output
	for _, command := range commands {
		fmt.Fprintf(&script, "puts %q\nbegin\n%s\nrescue Exception => e\nputs \"ERROR: #{e.message.lines.first}\"\nend\n", messagePrefix, command.text)
	}
	fmt.Fprintf(&script, "puts %q\nend\nexit\n", messagePrefix)
	scriptPath := filepath.Join(s.workDirectory, "commands.rb")
	if err := os.WriteFile(scriptPath, []byte(script.String()), 0o644); err != nil {
		return err
	}
	output, processErr := s.runTestProcess(ctx, "shell", func(ctx context.Context, target server) *exec.Cmd {
		command := runtime.BuildCommand(ctx, target.ConfDirectory, "-Duser.timezone=UTC", "-Djruby.compile.mode=OFF",
			"org.jruby.JarBootstrapMain", "--noninteractive", scriptPath)
		command.Dir = s.workDirectory
		return command
	})
	outputs := strings.Split(output, messagePrefix)[1:]
	for i, command := range commands {
		name := fmt.Sprintf("%02d %s", i+1, command.text)
		switch {
		case !s.selectTest(name):
		case i+1 >= len(outputs):
			s.addResult(newResult(name, 0, errors.New("the shell did not complete the command")))
		default:
			s.addResult(newResult(name, 0, command.checkOutput(outputs[i])))
		}
	}
	return processErr
}

func parseShellCommands(text string) (commands []shellCommand) {
	for entry := range iterateEntries(text) {
		if command, isCommand := strings.CutPrefix(entry, "> "); isCommand {
			commands = append(commands, shellCommand{text: command})
		} else {
			last := &commands[len(commands)-1]
			last.expectedLines = append(last.expectedLines, entry)
		}
	}
	return commands
}

// checkOutput ignores the amount of white space and the shell's timing. In an expected line, "..."
// matches any text.
func (c shellCommand) checkOutput(output string) error {
	collapseSpaces := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	actual := collapseSpaces(regexp.MustCompile(`Took [\d.]+ seconds`).ReplaceAllString(output, ""))
	expected := collapseSpaces(strings.Join(c.expectedLines, " "))
	pattern := strings.ReplaceAll(regexp.QuoteMeta(expected), regexp.QuoteMeta("..."), ".*")
	if !regexp.MustCompile("^" + pattern + "$").MatchString(actual) {
		return fmt.Errorf("actual %q, expected %q", actual, expected)
	}
	return nil
}
