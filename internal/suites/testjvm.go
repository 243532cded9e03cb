package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/hbrun/hbrun/internal/localhbase"
)

// A testJVM is a process of SuiteRunner.java.
type testJVM struct {
	command *exec.Cmd
	input   io.Writer
	// lines is the process's output. It is closed when the process exits.
	lines     chan string
	hasExited bool
	// servers run until the process ends, because tests leak clients that would keep reconnecting.
	servers []server
}

func (s *suite) startTestJVM(ctx context.Context, runtime localhbase.Runtime) (*testJVM, error) {
	// Without it, a test that starts no cluster would connect to ZooKeeper's default port.
	defaultServer, err := s.startServer(ctx, io.Discard)
	if err != nil {
		return nil, err
	}
	command := runtime.BuildCommand(ctx, defaultServer.ConfDirectory, "-Djava.security.manager=allow", "SuiteRunner")
	command.Dir = s.workDirectory
	input, inputErr := command.StdinPipe()
	output, outputErr := command.StdoutPipe()
	command.Stderr = command.Stdout
	err = errors.Join(inputErr, outputErr)
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return nil, errors.Join(err, defaultServer.stop())
	}
	jvm := &testJVM{command: command, input: input, lines: make(chan string), servers: []server{defaultServer}}
	go func() {
		defer close(jvm.lines)
		reader := bufio.NewReader(output)
		for line, err := reader.ReadString('\n'); err == nil; line, err = reader.ReadString('\n') {
			jvm.lines <- line
		}
	}()
	return jvm, nil
}

// sendLine ignores errors, because receiveMessage reports that the process has exited.
func (j *testJVM) sendLine(line string) { fmt.Fprintln(j.input, line) }

// receiveMessage copies the output to log until the next message, and returns that message's fields.
// After timeout, it logs a thread dump and kills the process.
func (j *testJVM) receiveMessage(log io.Writer, timeout time.Duration) ([]string, error) {
	const threadDumpDelay = 2 * time.Second
	dumpTimer := time.AfterFunc(timeout, func() { _ = j.command.Process.Signal(syscall.SIGQUIT) })
	killTimer := time.AfterFunc(timeout+threadDumpDelay, func() { _ = j.command.Process.Kill() })
	defer dumpTimer.Stop()
	defer killTimer.Stop()
	for line := range j.lines {
		fmt.Fprint(log, line)
		if _, message, isMessage := strings.Cut(line, messagePrefix); isMessage {
			return strings.Split(strings.TrimRight(message, "\r\n"), "\t"), nil
		}
	}
	j.hasExited = true
	if !dumpTimer.Stop() {
		return nil, fmt.Errorf("timeout after %s", timeout)
	}
	return nil, errors.New("the JVM exited")
}

func (j *testJVM) stopProcess() (err error) {
	_ = j.command.Process.Kill()
	for range j.lines { // the reader goroutine blocks until its lines are received
	}
	_ = j.command.Wait()
	for _, running := range j.servers {
		err = errors.Join(err, running.stop())
	}
	return err
}
