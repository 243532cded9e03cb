package dryrun_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/hbrun/hbrun/internal/commands/dryrun"
	"github.com/hbrun/hbrun/internal/executor"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/spec"
)

func parseScenario(steps string) executor.File {
	scenario, err := spec.ParseScenario("s.yaml", []byte("tables: {t: {families: [f]}}\nsteps:\n  - put: {table: t, row: a, cells: {f:v: x}}\n  - "+steps))
	return executor.NewFile("s.yaml", scenario, err)
}

func TestRunScenarioInspectsTablesAfterLastStep(t *testing.T) {
	for name, testCase := range map[string]struct {
		step   string
		status result.Status
		keys   []string
	}{
		"checks are not evaluated":            {"assert: 1 == 2", result.Passed, []string{"a"}},
		"workload duration is capped":         {"workload: {duration: 1h, rate: 1, mix: {r: {get: {table: t, row: a}}}}", result.Passed, []string{"a"}},
		"a rejected put keeps earlier writes": {"put: {table: t, row: b, cells: {g:v: x}}", result.Failed, []string{"a"}},
		"a compile error executes no step":    {"scan: {table: u}", result.Invalid, nil},
	} {
		var keys []string
		dryRun := dryrun.RunScenario(t.Context(), parseScenario(testCase.step), executor.Options{}, dryrun.Source{}, func(table dryrun.Table) error {
			return table.VisitRows(t.Context(), 1, func(row hbase.Block) { keys = append(keys, string(row.GetRowKey())) })
		})
		if dryRun.GetStatus() != testCase.status || !slices.Equal(keys, testCase.keys) {
			t.Errorf("%s: status %s and keys %q, expected %s and %q", name, dryRun.GetStatus(), keys, testCase.status, testCase.keys)
		}
	}
}

func TestRunScenarioAbortsOnCancellationOrInspectionError(t *testing.T) {
	canceledCtx, cancel := context.WithCancel(t.Context())
	cancel()
	if dryRun := dryrun.RunScenario(canceledCtx, parseScenario("flush: t"), executor.Options{}, dryrun.Source{}, func(dryrun.Table) error { return nil }); dryRun.GetStatus() != result.Aborted {
		t.Errorf("status after cancellation = %s, expected Aborted", dryRun.GetStatus())
	}
	if dryRun := dryrun.RunScenario(t.Context(), parseScenario("flush: t"), executor.Options{}, dryrun.Source{}, func(dryrun.Table) error { return errors.New("read failed") }); dryRun.GetStatus() != result.Aborted {
		t.Errorf("status after an inspection error = %s, expected Aborted", dryRun.GetStatus())
	}
}
