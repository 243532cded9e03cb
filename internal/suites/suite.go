package main

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

//go:embed files
var files embed.FS

// A suite has the state of one run of one suite.
type suite struct {
	options
	*report
	// workDirectory has a copy of the suite's files, and is deleted after the run.
	workDirectory, logDirectory string
	// needsThrift makes a real HBase start its Thrift gateway.
	needsThrift bool
}

func runSuite(ctx context.Context, name string, o options, workDirectory string, out io.Writer) (err error) {
	if o.outputDirectory == "" {
		o.outputDirectory, err = getCachePath("logs")
		if err != nil {
			return err
		}
	}
	s := &suite{options: o, workDirectory: workDirectory, logDirectory: filepath.Join(o.outputDirectory, name)}
	suiteFiles, err := fs.Sub(files, "files/"+name)
	if err != nil {
		return err
	}
	if err := errors.Join(os.CopyFS(workDirectory, suiteFiles), os.MkdirAll(s.logDirectory, 0o755)); err != nil {
		return err
	}
	exclusions, _ := fs.ReadFile(suiteFiles, "excluded.txt") // optional
	s.report = newReport(out, o, string(exclusions))
	fmt.Fprintf(out, "== %s (logs in %s)\n", name, s.logDirectory)
	if err := suiteFuncs[name](s, ctx); err != nil {
		return err
	}
	return s.printSummary(name)
}

func (s *suite) createLog(name string) (*os.File, error) {
	return os.OpenFile(filepath.Join(s.logDirectory, name+".log"), os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o644)
}

// iterateEntries yields each line of text that is neither empty nor a comment.
func iterateEntries(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := range strings.Lines(text) {
			if line = strings.TrimSpace(line); line != "" && line[0] != '#' && !yield(line) {
				return
			}
		}
	}
}

func getCachePath(name string) (string, error) {
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "hbrun", "suites", name), err
}

// ensureCached returns the cache directory name. Unless an earlier call completed, it first calls
// populate with that directory empty.
func ensureCached(ctx context.Context, name string, populate func(directory string) error) (string, error) {
	directory, err := getCachePath(name)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Dir(directory), 0o755); err != nil {
		return "", err
	}
	lock := flock.New(directory + ".lock")
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return "", err
	}
	defer func() { _ = lock.Unlock() }()
	marker := filepath.Join(directory, "complete")
	if _, err := os.Stat(marker); err == nil {
		return directory, nil
	}
	if err := errors.Join(os.RemoveAll(directory), os.Mkdir(directory, 0o755)); err != nil {
		return "", err
	}
	if err := populate(directory); err != nil {
		return "", err
	}
	return directory, os.WriteFile(marker, nil, 0o644)
}

// runTool runs a setup command in directory and returns its standard output.
func runTool(ctx context.Context, directory, name string, args ...string) ([]byte, error) {
	const timeout = 10 * time.Minute
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var stderr strings.Builder
	command := exec.CommandContext(ctx, name, args...)
	command.Dir, command.Stderr, command.WaitDelay = directory, &stderr, time.Second
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s%s", command, err, output, &stderr)
	}
	return output, nil
}

// runTestProcess runs the command of buildCommand against a new server, and returns its output, which
// it also writes to the log logName. A failure of the process or the server is in processErr.
func (s *suite) runTestProcess(ctx context.Context, logName string, buildCommand func(context.Context, server) *exec.Cmd) (output string, processErr error) {
	log, err := s.createLog(logName)
	if err != nil {
		return "", err
	}
	defer func() { _ = log.Close() }()
	started, err := s.startServer(ctx, log)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, s.timeout, fmt.Errorf("timeout after %s", s.timeout))
	defer cancel()
	var buffer strings.Builder
	command := buildCommand(ctx, started)
	command.Stdout = io.MultiWriter(log, &buffer)
	command.Stderr, command.WaitDelay = command.Stdout, time.Second
	err = command.Run()
	return buffer.String(), errors.Join(context.Cause(ctx), err, started.stop())
}
