//go:build linux

package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// runOnTerminal returns what command writes to a pseudo-terminal.
func runOnTerminal(t *testing.T, command *exec.Cmd) string {
	t.Helper()
	controller, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Skip(err)
	}
	defer func() { _ = controller.Close() }()
	number, err := unix.IoctlGetInt(int(controller.Fd()), unix.TIOCGPTN)
	if err == nil {
		err = unix.IoctlSetPointerInt(int(controller.Fd()), unix.TIOCSPTLCK, 0)
	}
	if err != nil {
		t.Fatal(err)
	}
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_WRONLY|unix.O_NOCTTY, 0)
	if err != nil {
		t.Fatal(err)
	}
	command.Stdout = terminal
	if err := errors.Join(command.Start(), terminal.Close()); err != nil {
		t.Fatal(err)
	}
	output, _ := io.ReadAll(controller) // the read ends with EIO
	if err := command.Wait(); err != nil {
		t.Fatal(err, string(output))
	}
	return string(output)
}

func TestTerminalOutputIsColoredUnlessNoColorIsSet(t *testing.T) {
	for noColor, isColored := range map[string]bool{"": true, "1": false} {
		command := exec.CommandContext(t.Context(), "hbrun", "run", "../../scenarios/mblog.yaml")
		command.Env = []string{"TERM=xterm", "NO_COLOR=" + noColor}
		if output := runOnTerminal(t, command); strings.Contains(output, "\x1b[") != isColored || !strings.Contains(output, "PASS") {
			t.Errorf("with NO_COLOR=%s: %q", noColor, output)
		}
	}
}
