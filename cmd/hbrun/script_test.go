package main

import (
	"errors"
	"flag"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/hbrun/hbrun/internal/testutil/hbasetest"
)

var updateGoldens = flag.Bool("update", false, "rewrite the files that the scripts' cmp commands compare with")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"hbrun": main})
}

// TestScripts runs testdata/script/*.txtar, with $REPO set to the repository root. Scripts can use
// these commands in addition to those of testscript:
//
//	exits N PROGRAM ARGS...  run a program, and expect exit status N
//	untimed                  replace each duration in the last stdout with TIME, for cmp
//	hbase [private]          set $HBASE to the URL of the shared HBase or of a private one,
//	                         or skip the script if HBase is unavailable
func TestScripts(t *testing.T) {
	repo, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:                "testdata/script",
		UpdateScripts:      *updateGoldens,
		RequireUniqueNames: true,
		Cmds:               map[string]func(*testscript.TestScript, bool, []string){"exits": expectExitStatus, "untimed": maskDurations, "hbase": useHBase},
		Setup: func(env *testscript.Env) error {
			env.Values[subtestKey{}] = env.T()
			env.Setenv("REPO", repo)
			// Under the race detector, each process would otherwise sleep for a second at exit.
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
	})
}

// subtestKey is the key of a script's testing.TB.
type subtestKey struct{}

func expectExitStatus(script *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		script.Fatalf("usage: exits STATUS PROGRAM ARGS...")
	}
	status, err := 0, script.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status, err = exit.ExitCode(), nil
	}
	script.Check(err)
	if strconv.Itoa(status) != args[0] {
		script.Fatalf("exit status %d, expected %s", status, args[0])
	}
}

var durationPattern = regexp.MustCompile(`\b[0-9]+(\.[0-9]+)? ?(ns|µs|ms|s)\b`)

func maskDurations(script *testscript.TestScript, _ bool, _ []string) {
	text := durationPattern.ReplaceAll([]byte(script.ReadFile("stdout")), []byte("TIME"))
	_, err := script.Stdout().Write(text)
	script.Check(err)
}

func useHBase(script *testscript.TestScript, _ bool, args []string) {
	t := script.Value(subtestKey{}).(testing.TB)
	if slices.Contains(args, "private") {
		script.Setenv("HBASE", hbasetest.StartPrivateServer(t, hbasetest.Options{}).GetURL())
	} else {
		script.Setenv("HBASE", hbasetest.GetSharedServer(t).GetURL())
	}
}
