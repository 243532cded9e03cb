//go:build unix

package main

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/hbrun/hbrun/internal/testutil/hbasetest"
)

// The survivors wait for ZooKeeper's session timeout of 30 seconds, and use no CPU time meanwhile.
func TestKilledPartitionAbortsTheRun(t *testing.T) {
	url := hbasetest.GetSharedServer(t).GetURL()
	t.Parallel()
	const scenario = `
tables: {t: {families: [f], rowkey: 'row${i}', cells: {f:v: 1}}}
steps:
  - load: {table: t, from: {repeat: 100}}
  - export: {from: ['${run.id}'], file: id.txt}
  - workload: {duration: 1h, rate: 8, workers: 4, mix: {a: {get: {table: t, row: row1}, expect: {count: 1}}}}`
	// Each run has the index of the killed process, and of the one that then writes the report.
	runs := []struct {
		killed, reporter int
		processes        []*process
		sessionID        string
	}{{killed: 2, reporter: 0}, {killed: 0, reporter: 1}}
	for i := range runs {
		run, runID := &runs[i], rand.Text()
		for index := range 4 {
			run.processes = append(run.processes, startProcess(t, scenario, "run", "a.yaml", "--target", url, "--partition", fmt.Sprint(index+1, "/4"), "--run-id", runID, "--json", "report.json"))
		}
		run.sessionID = run.processes[0].waitForSessionID(t)
		run.processes[run.killed].sendSignal(t, syscall.SIGKILL).expectExitStatus(t, -1)
	}
	for _, run := range runs {
		for index, p := range run.processes {
			if index == run.killed {
				continue
			}
			if output, expected := p.expectExitStatus(t, 3), fmt.Sprintf("partition %d/4 was killed", run.killed+1); strings.Count(output, expected) != 1 {
				t.Errorf("expected %q once in the output of partition %d:\n%s", expected, index+1, output)
			}
			if _, err := os.Stat(filepath.Join(p.Dir, "report.json")); (err == nil) != (index == run.reporter) {
				t.Errorf("expected a report only from partition %d; in partition %d: %v", run.reporter+1, index+1, err)
			}
		}
		if remaining := startProcess(t, "", "clean", "--dry-run", "--target", url).expectExitStatus(t, 0); strings.Contains(remaining, run.sessionID) {
			t.Errorf("the run left tables behind:\n%s", remaining)
		}
	}
}
