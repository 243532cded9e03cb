//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/hbrun/hbrun/internal/testutil/hbasetest"
)

// A process is an hbrun process with a temporary working directory. TestMain adds hbrun to PATH.
type process struct {
	*exec.Cmd
	output strings.Builder
}

func startProcess(t *testing.T, scenario string, args ...string) *process {
	t.Helper()
	p := &process{Cmd: exec.CommandContext(t.Context(), "hbrun", args...)}
	p.Dir, p.Stdout, p.Stderr = t.TempDir(), &p.output, &p.output
	p.Env = append(p.Environ(), "GORACE=atexit_sleep_ms=0")
	if err := os.WriteFile(filepath.Join(p.Dir, "a.yaml"), []byte(scenario), 0o644); err != nil {
		t.Fatal(err)
	}
	if err := p.Start(); err != nil {
		t.Fatal(err)
	}
	return p
}

func (p *process) expectExitStatus(t *testing.T, status int) string {
	t.Helper()
	if err := p.Wait(); p.ProcessState.ExitCode() != status {
		t.Fatalf("%v: %v, expected exit status %d\n%s", p.Args, err, status, &p.output)
	}
	return p.output.String()
}

// startBlockedProcess waits until the run has created its table and reached step, and returns the run
// id.
func startBlockedProcess(t *testing.T, step string, args ...string) (*process, string) {
	t.Helper()
	p := startProcess(t, `
tables: {t: {families: [f], rowkey: '${i % 100}', cells: {f:v: 1}, timestamp: '${i}'}}
steps:
  - {export: {from: ['${run.id}'], file: id.txt}, expect: {count: 1}}
  - `+step, append([]string{"run", "a.yaml"}, args...)...)
	return p, p.waitForSessionID(t)
}

// waitForSessionID returns the run.id that the process exports to id.txt.
func (p *process) waitForSessionID(t *testing.T) string {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if id, err := os.ReadFile(filepath.Join(p.Dir, "id.txt")); err == nil {
			return strings.TrimSpace(string(id))
		}
	}
	t.Fatal(p.Process.Kill(), p.Wait(), p.output.String())
	return ""
}

func (p *process) sendSignal(t *testing.T, signal syscall.Signal) *process {
	t.Helper()
	if err := p.Process.Signal(signal); err != nil {
		t.Fatal(err)
	}
	return p
}

// The server is private, so any remaining table belongs to these runs.
func TestRunsReleaseAllResources(t *testing.T) {
	t.Setenv("HBRUN_TARGET", hbasetest.StartPrivateServer(t, hbasetest.Options{}).GetURL())
	tempDirectory := t.TempDir()
	t.Setenv("TMPDIR", tempDirectory)
	runSubtest := func(name string, test func(*testing.T)) {
		t.Run(name, func(t *testing.T) {
			test(t)
			if remaining := startProcess(t, "", "clean", "--kept").expectExitStatus(t, 0); remaining != "nothing to remove\n" {
				t.Error(remaining)
			}
			if remaining, _ := filepath.Glob(filepath.Join(tempDirectory, "hbrun*")); len(remaining) > 0 {
				t.Error(remaining)
			}
		})
	}
	runSubtest("concurrent runs", runConcurrentProcesses)
	for _, test := range []struct {
		signal syscall.Signal
		step   string
	}{
		{syscall.SIGINT, "sleep: 1h"},
		{syscall.SIGINT, "load: {table: t, bulk: true, from: {repeat: '${MaxInt64}', where: i % 1000 == 0}}"},
		{syscall.SIGTERM, "load: {table: t, from: {repeat: '${MaxInt64}'}}"},
		{syscall.SIGTERM, "workload: {duration: 1h, workers: 4, mix: {a: {put: {table: t, record: {i: '${seq}'}}}}}"},
	} {
		runSubtest(fmt.Sprint(test.signal, " in ", strings.Fields(test.step)[0]), func(t *testing.T) { interruptProcess(t, test.signal, test.step) })
	}
	runSubtest("killed, and then cleaned", killAndCleanProcesses)
}

func runConcurrentProcesses(t *testing.T) {
	scenarioDirectory, err := filepath.Abs("../../scenarios")
	if err != nil {
		t.Fatal(err)
	}
	var runs []*process
	for range 8 {
		runs = append(runs, startProcess(t, "", "run", filepath.Join(scenarioDirectory, "calllog.yaml"), filepath.Join(scenarioDirectory, "wordcount.yaml"), "--var", "calls_each=100"))
	}
	for _, p := range runs {
		p.expectExitStatus(t, 0)
	}
}

func interruptProcess(t *testing.T, signal syscall.Signal, step string) {
	p, _ := startBlockedProcess(t, step, "--junit", "report.xml", "--json", "report.json", "--html", "report.html")
	output := p.sendSignal(t, signal).expectExitStatus(t, 3)
	reports, _ := filepath.Glob(filepath.Join(p.Dir, "report.*"))
	if len(reports) != 3 || !strings.Contains(output, signal.String()) {
		t.Fatal(reports, output)
	}
	for _, path := range reports {
		if report, err := os.ReadFile(path); !strings.Contains(string(report), signal.String()) {
			t.Errorf("%s does not name the signal: %v\n%s", path, err, report)
		}
	}
}

func killAndCleanProcesses(t *testing.T) {
	active, activeID := startBlockedProcess(t, "sleep: 1h")
	killed, killedID := startBlockedProcess(t, "sleep: 1h")
	kept, keptID := startBlockedProcess(t, "sleep: 1h", "--keep")
	killed.sendSignal(t, syscall.SIGKILL).expectExitStatus(t, -1)
	kept.sendSignal(t, syscall.SIGINT).expectExitStatus(t, 3)
	expectCleanOutput := func(args []string, lines ...string) {
		t.Helper()
		output := startProcess(t, "", append([]string{"clean"}, args...)...).expectExitStatus(t, 0)
		for _, line := range append(lines, "skipped table hbrun_"+activeID+":t: its run is still active") {
			if !strings.Contains(output, line) {
				t.Errorf("clean %v does not contain %q:\n%s", args, line, output)
			}
		}
	}
	expectCleanOutput([]string{"--dry-run"}, "would remove table hbrun_"+killedID)
	expectCleanOutput(nil, "removed table hbrun_"+killedID, "removed namespace hbrun_"+killedID, "skipped table hbrun_"+keptID)
	expectCleanOutput([]string{"--kept"}, "removed table hbrun_"+keptID)
	active.sendSignal(t, syscall.SIGINT).expectExitStatus(t, 3)
}

func TestInstalledBinaryRunsOutsideRepository(t *testing.T) {
	if testing.Short() {
		t.Skip("skipped with -short: it builds the command")
	}
	directory := t.TempDir()
	install := exec.CommandContext(t.Context(), "go", "install", "-buildvcs=false", ".")
	install.Env = append(install.Environ(), "GOBIN="+directory)
	if output, err := install.CombinedOutput(); err != nil {
		t.Fatal(err, string(output))
	}
	for _, args := range [][]string{{"init", "wordcount"}, {"run", "wordcount.yaml", "--html", "report.html"}} {
		command := exec.CommandContext(t.Context(), filepath.Join(directory, "hbrun"), args...)
		command.Dir, command.Env = directory, []string{}
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatal(args, err, string(output))
		}
	}
}
