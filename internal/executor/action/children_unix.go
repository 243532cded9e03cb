//go:build unix

package action

import (
	"os/exec"
	"syscall"
)

// runWithChildren runs command in its own process group, and kills the group when it exits.
func runWithChildren(command *exec.Cmd) error {
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	killGroup := func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	command.Cancel = func() error {
		killDescendants(command.Process.Pid)
		return killGroup()
	}
	if err := command.Start(); err != nil {
		return err
	}
	defer func() { _ = killGroup() }() // fails if no child process remains
	return command.Wait()
}
