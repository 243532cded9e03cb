package runner_test

import (
	"flag"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hbrun/hbrun/internal/testutil/hbasetest"
	"github.com/hbrun/hbrun/runner"
)

var soakDuration = flag.Duration("soak", 10*time.Minute, "the duration of the workload of TestWorkloadSurvivesFaults")

func TestWorkloadSurvivesFaults(t *testing.T) {
	const sampleCount, maxHeapGrowth = 20, 4 << 20
	cluster := hbasetest.StartCluster(t, hbasetest.Options{})
	options := runner.Options{Target: cluster.GetURL(), Vars: map[string]string{"seconds": fmt.Sprint(int(soakDuration.Seconds()))}}
	var run *runner.Result
	finished := make(chan error, 1)
	go func() {
		var err error
		run, err = runner.Run(t.Context(), options, "testdata/soak.yaml")
		finished <- err
	}()
	var heapSizes []uint64
	for tick := time.Tick(*soakDuration / sampleCount); len(heapSizes) < sampleCount && len(finished) == 0; {
		<-tick
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		heapSizes = append(heapSizes, stats.HeapAlloc)
		if len(heapSizes) == sampleCount/2+1 {
			cluster.KillRegionServer(t, 1)
		}
	}
	if err := <-finished; err != nil {
		t.Fatal(err)
	}
	scenario := run.Scenarios[0]
	if scenario.Status != runner.Passed {
		t.Fatal(formatResult(scenario))
	}
	measured := scenario.Steps[0].Workloads[0]
	t.Logf("%s\nhistory: %+v\nevents: %v\nlive heap in bytes: %d", formatResult(scenario), *measured.History, measured.Events, heapSizes)
	for _, action := range []string{"split", "move", "merge"} {
		if !slices.ContainsFunc(measured.Events, func(event runner.Event) bool { return strings.HasPrefix(event.Name, action) }) {
			t.Errorf("no %s ran", action)
		}
	}
	if early, late := slices.Max(heapSizes[:sampleCount/4]), slices.Max(heapSizes[sampleCount*3/4:]); late > early+maxHeapGrowth {
		t.Errorf("the live heap grew from %d bytes in the first quarter to %d in the last", early, late)
	}
}
