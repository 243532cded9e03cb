package localhbase

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

// startTimeout allows for a heavily loaded machine. A process exit is detected immediately.
const startTimeout = 3 * time.Minute

// A Daemon specifies a JVM process.
type Daemon struct {
	Name string
	Args []string // JVM flags, main class and program arguments
	// The daemon is ready when its log contains ReadyText or, if ReadyText is empty, when Address
	// accepts a connection.
	ReadyText string
	Address   string
	// ConfDir, if set, replaces the server's configuration directory.
	ConfDir string
	// Initialize, if set, is called once the daemon is ready.
	Initialize func(context.Context) error
}

// launchDaemons starts daemons concurrently and waits until all are ready. If one fails, it kills all
// of them.
func (s *Server) launchDaemons(ctx context.Context, runtime Runtime, daemons ...Daemon) (err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, startTimeout, fmt.Errorf("not ready after %v", startTimeout))
	defer cancel()
	var commands []*exec.Cmd
	for _, daemon := range daemons {
		args := slices.Concat([]string{s.getIDFlag()}, runtime.cdsArchive.getJVMFlags(s, daemon.Name), s.GetSecurityFlags(), daemon.Args)
		command := runtime.BuildCommand(context.Background(), cmp.Or(daemon.ConfDir, s.GetConfDir()), args...)
		if err := s.spawnProcess(command, daemon); err != nil {
			return err
		}
		commands = append(commands, command)
		defer func() {
			if err != nil && command.Process.Kill() == nil {
				_ = command.Wait()
			}
		}()
		if err := s.saveRecord(); err != nil {
			return err
		}
	}
	for i, daemon := range daemons {
		if err := s.waitUntilReady(ctx, daemon, commands[i]); err != nil {
			return err
		}
		if daemon.Initialize != nil {
			if err := daemon.Initialize(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Server) spawnProcess(command *exec.Cmd, daemon Daemon) error {
	path := s.GetLogFile(daemon.Name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	log, err := os.Create(path)
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	command.Dir, command.Stdout, command.Stderr, command.SysProcAttr = s.Dir, log, log, newDetachedProcAttr()
	if err := command.Start(); err != nil {
		return fmt.Errorf("cannot start Java: %w", err)
	}
	s.Processes = slices.DeleteFunc(s.Processes, func(old Process) bool { return old.Name == daemon.Name })
	s.Processes = append(s.Processes, Process{Name: daemon.Name, PID: command.Process.Pid, Address: daemon.Address})
	return nil
}

// hasExited polls the state of child. Calling Wait instead would need a goroutine for the lifetime of
// the server.
func (s *Server) hasExited(child *exec.Cmd) bool {
	if s.ownsProcess(child.Process.Pid) {
		return false
	}
	status, err := (&process.Process{Pid: int32(child.Process.Pid)}).Status()
	return err != nil || slices.Contains(status, process.Zombie)
}

func (s *Server) waitUntilReady(ctx context.Context, daemon Daemon, command *exec.Cmd) error {
	for ; ctx.Err() == nil; time.Sleep(2 * pollInterval) {
		if s.hasExited(command) {
			return s.buildStartupError(daemon, cmp.Or(command.Wait(), errors.New("exit status 0")), true)
		}
		log, _ := os.ReadFile(s.GetLogFile(daemon.Name))
		if bytes.Contains(log, []byte("***** ABORTING")) { // the process may take minutes to exit
			time.Sleep(10 * pollInterval) // wait until the exception is logged
			return s.buildStartupError(daemon, errors.New("aborted"), true)
		}
		if daemon.isReady(log) {
			return nil
		}
	}
	return s.buildStartupError(daemon, context.Cause(ctx), false)
}

func (d Daemon) isReady(log []byte) bool {
	if d.ReadyText != "" {
		return bytes.Contains(log, []byte(d.ReadyText))
	}
	connection, err := net.DialTimeout("tcp", d.Address, time.Second)
	return err == nil && connection.Close() == nil
}

// errPortInUse means that another process bound a port after FindFreePorts returned it.
var errPortInUse = errors.New("port already in use")

// buildStartupError copies the daemon's log out of the server directory, which is about to be deleted.
// If hasFailed is true, the root cause in the log replaces cause.
func (s *Server) buildStartupError(daemon Daemon, cause error, hasFailed bool) error {
	if errors.Is(cause, context.Canceled) {
		return cause
	}
	log, _ := os.ReadFile(s.GetLogFile(daemon.Name))
	savedLogPath := filepath.Join(filepath.Dir(s.Dir), "failed-start.log")
	if err := os.WriteFile(savedLogPath, log, 0o644); err != nil {
		return errors.Join(cause, err)
	}
	if rootCause := findRootCause(string(log)); hasFailed && rootCause != "" {
		cause = errors.New(rootCause)
		if regexp.MustCompile(`Address already in use|Could not start ZK at requested port|Could not create ServerSocket`).Match(log) {
			cause = fmt.Errorf("%w: %s", errPortInUse, rootCause)
		}
	}
	return fmt.Errorf("the local HBase's %s did not start: %w (log: %s)", daemon.Name, cause, savedLogPath)
}

// findRootCause returns the innermost exception of the first error in log. If the JVM failed before
// logging was initialized, it returns the first two lines.
func findRootCause(log string) string {
	start := regexp.MustCompile(`(?m)^(\S+ \S+ (ERROR|FATAL) |Exception in thread ).*`).FindStringIndex(log)
	if start == nil {
		lines := slices.DeleteFunc(strings.Split(log, "\n"), func(line string) bool {
			return line == "" || strings.Contains(line, " INFO ") || strings.Contains(line, " WARN ")
		})
		return strings.Join(lines[:min(len(lines), 2)], ": ")
	}
	cause, trace := log[start[0]:start[1]], log[start[1]:]
	if next := regexp.MustCompile(`(?m)^\d{4}-\d\d-\d\d `).FindStringIndex(trace); next != nil {
		trace = trace[:next[0]]
	}
	for _, match := range regexp.MustCompile(`(?m)^(?:Caused by: )?([\w.$]+(?:Exception|Error)\b.*)`).FindAllStringSubmatch(trace, -1) {
		cause = match[1]
	}
	return strings.TrimSpace(cause)
}
