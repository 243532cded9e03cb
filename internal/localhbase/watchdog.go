package localhbase

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"time"
)

// The watchdog process stops a server whose lease holders exited without releasing it, for example
// after SIGKILL. It re-executes the program that started the server, which may be hbrun or a test
// binary, so its entry point is init rather than main.
const (
	watchdogName     = "hbrun-watchdog"
	watchdogInterval = 500 * time.Millisecond
	// idleTimeout lets the test binaries that go test runs sequentially share one server.
	idleTimeout = 3 * time.Second
)

func init() {
	if len(os.Args) == 3 && os.Args[0] == watchdogName {
		runWatchdog(stateDir(os.Args[1]), os.Args[2])
		os.Exit(0)
	}
}

func startWatchdog(directory stateDir, id string) error {
	executable, err := os.Executable()
	if err != nil {
		return err
	}
	command := &exec.Cmd{Path: executable, Args: []string{watchdogName, string(directory), id}, Dir: string(directory), SysProcAttr: newDetachedProcAttr()}
	if err := command.Start(); err != nil {
		return err
	}
	return command.Process.Release()
}

// runWatchdog returns when the server with id is persistent or no longer exists.
func runWatchdog(directory stateDir, id string) {
	lastRecord := &Server{}
	lastUsed := time.Now()
	for done := false; !done; time.Sleep(watchdogInterval) {
		err := directory.withExclusiveLock(context.Background(), func(server *Server) error {
			if server.ID != id {
				return fs.ErrNotExist
			}
			lastRecord, done = server, server.Persistent
			inUse, err := directory.hasLeases()
			if inUse {
				lastUsed = time.Now()
			} else if !done && time.Since(lastUsed) > idleTimeout {
				done = true
				return server.killAndDelete()
			}
			return err
		})
		if errors.Is(err, fs.ErrNotExist) {
			// If the directory was deleted while the processes were running, only lastRecord has their
			// PIDs.
			for _, orphan := range lastRecord.Processes {
				_ = lastRecord.KillProcess(orphan)
			}
			return
		}
	}
}
