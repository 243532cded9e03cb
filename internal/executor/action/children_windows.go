package action

import "os/exec"

// runWithChildren runs command, and kills its descendants if it is canceled.
func runWithChildren(command *exec.Cmd) error {
	command.Cancel = func() error {
		killDescendants(command.Process.Pid)
		return command.Process.Kill()
	}
	return command.Run()
}
