package main

import (
	"context"
	"encoding/json/v2"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

// runGohbaseTests runs the integration tests of the gohbase version in go.mod. Each test has a process
// and a server of its own, because gohbase retries without limit and the tests change the server's state.
func (s *suite) runGohbaseTests(ctx context.Context) error {
	directory, err := buildGohbaseTests(ctx)
	if err != nil {
		return err
	}
	// The binary cannot list its tests without a server, because TestMain creates a table.
	sources, err := filepath.Glob(filepath.Join(directory, "*_test.go"))
	if err != nil {
		return err
	}
	var names []string
	for _, source := range sources {
		text, err := os.ReadFile(source)
		if err != nil {
			return err
		}
		for _, match := range regexp.MustCompile(`(?m)^func (Test\w+)\(t `).FindAllStringSubmatch(string(text), -1) {
			names = append(names, match[1])
		}
	}
	var group errgroup.Group
	group.SetLimit(s.jobCount)
	for _, name := range names {
		if ctx.Err() == nil && s.selectTest(name) {
			group.Go(func() error {
				s.addResult(s.runGohbaseTest(ctx, directory, name))
				return nil
			})
		}
	}
	return group.Wait()
}

func (s *suite) runGohbaseTest(ctx context.Context, directory, name string) result {
	started := time.Now()
	output, err := s.runTestProcess(ctx, name, func(ctx context.Context, target server) *exec.Cmd {
		command := exec.CommandContext(ctx, filepath.Join(directory, "integration.test"), "-host", target.ZK, "-test.v", "-test.run", "^"+name+"$")
		// Some tests run scripts from HBASE_HOME, which must not be an installation of the user.
		command.Env = append(os.Environ(), "HBASE_HOME="+s.workDirectory)
		return command
	})
	switch {
	case err != nil:
		err = errors.Join(err, errors.New(regexp.MustCompile(`(?m)^(\s+\w+_test\.go:\d+|panic): .*`).FindString(output)))
	case strings.Contains(output, "--- SKIP: "+name+" "):
		return result{status: skipped, name: name, message: "skipped by gohbase"}
	case !strings.Contains(output, "--- PASS: "+name+" "):
		err = errors.New("the test process reported no result")
	}
	return newResult(name, time.Since(started), err)
}

// buildGohbaseTests returns a copy of gohbase's module that contains the binary integration.test.
func buildGohbaseTests(ctx context.Context) (string, error) {
	output, err := runTool(ctx, "", "go", "mod", "download", "-json", "github.com/tsuna/gohbase")
	if err != nil {
		return "", err
	}
	var module struct{ Version, Dir string }
	if err := json.Unmarshal(output, &module); err != nil {
		return "", err
	}
	return ensureCached(ctx, "gohbase-"+module.Version, func(directory string) error {
		if err := os.CopyFS(directory, os.DirFS(module.Dir)); err != nil {
			return err
		}
		// The unit tests need no server, and would add dependencies.
		sources, err := filepath.Glob(filepath.Join(directory, "*_test.go"))
		for _, source := range sources {
			if name := filepath.Base(source); name != "integration_test.go" && name != "table_test.go" {
				err = errors.Join(err, os.Remove(source))
			}
		}
		if err == nil {
			_, err = runTool(ctx, directory, "go", "test", "-c", "-mod=mod", "-vet=off", "-tags=integration", "-o", "integration.test")
		}
		return err
	})
}
