package analyze_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/hbrun/hbrun/internal/executor"
	"github.com/hbrun/hbrun/internal/result/analysis"
	"github.com/hbrun/hbrun/spec"
)

const scenarioDirectory = "../../../scenarios"

func readScenarioFile(path string) executor.File {
	scenario, err := spec.ReadFile(path)
	return executor.NewFile(path, scenario, err)
}

func TestBundledScenariosHaveExpectedFindings(t *testing.T) {
	pitfalls := map[string][]analysis.Kind{
		"filter-is-no-range": {analysis.Scan, analysis.Scan},
		"month-edges":        {analysis.Bounds},
		"same-instant":       {analysis.Collision},
		"separator-in-field": {analysis.Separator},
		"twelve-hour-clock":  {analysis.Clock},
	}
	models, _ := filepath.Glob(scenarioDirectory + "/*.yaml")
	others, _ := filepath.Glob(scenarioDirectory + "/*/*.yaml")
	for _, path := range append(models, others...) {
		file, expected := readScenarioFile(path), pitfalls[executor.GetFileStem(path)]
		delete(pitfalls, executor.GetFileStem(path))
		if file.Scenario.IsLibrary() {
			continue
		}
		t.Run(path, func(t *testing.T) {
			t.Parallel()
			var kinds []analysis.Kind
			var findings []analysis.Finding
			for _, table := range mustAnalyze(t, file, executor.Options{}).Tables {
				for _, finding := range table.Findings {
					kinds, findings = append(kinds, finding.Kind), append(findings, finding)
				}
			}
			if !slices.Equal(kinds, expected) {
				t.Errorf("expected findings of kinds %v, actual:\n%s", expected, formatFindings(findings))
			}
		})
	}
	if len(pitfalls) > 0 {
		t.Errorf("no scenario file found for these pitfalls: %v", pitfalls)
	}
}

func TestRegionTotalsCountRemainingRowsAndAllWrites(t *testing.T) {
	table := design{from: "[{key: a}, {key: m}, {key: mm}, {key: z}]", table: "splits: [m, t]", steps: []string{
		"{delete: {table: t, row: z}}", "{increment: {table: t, row: a, cells: {f:n: 1}}}",
	}}.analyzeTable(t)
	// A cell has 24 bytes of overhead in addition to its row, family, qualifier and value.
	expected := []analysis.Region{
		{Totals: analysis.Totals{RowCount: 1, ByteCount: 28 + 35, WriteCount: 2}},
		{Start: "m", Totals: analysis.Totals{RowCount: 2, ByteCount: 28 + 29, WriteCount: 2}},
		{Start: "t", Totals: analysis.Totals{WriteCount: 1}},
	}
	if diff := cmp.Diff(expected, table.Regions); diff != "" {
		t.Error(diff)
	}
}

func TestReadStatsCountAccessedRegions(t *testing.T) {
	for step, expected := range map[string]int64{
		"scan: {table: t}":                                        4,
		"scan: {table: t, start: b, stop: d}":                     2,
		"scan: {table: t, start: b, stop: d, include_stop: true}": 3,
		"scan: {table: t, limit: 2}":                              2,
		"scan: {table: t, reversed: true, limit: 1}":              1,
		`scan: {table: t, filter: "PrefixFilter('b')"}`:           2,
		"scan: {table: t, each: {p: [a, d]}, prefix: '${p}'}":     2,
		"get: {table: t, row: [a1, a2, c1]}":                      2,
	} {
		table := design{from: "[{key: a1}, {key: b1}, {key: c1}, {key: d1}]", table: "splits: [b, c, d]", steps: []string{"{" + step + "}"}}.analyzeTable(t)
		if actual := table.Reads[0].RegionCount; actual != expected {
			t.Errorf("%s touches %d regions, expected %d", step, actual, expected)
		}
	}
}

func TestSuggestedSplitsBalanceRegions(t *testing.T) {
	for _, rowkey := range []string{`${phone}`, `$${''${md5(phone)}`} {
		d := design{rowkey: rowkey, from: "phones", table: "splits: {hex: 8}"}
		_, d.table, _ = strings.Cut(d.analyzeTable(t).Findings[0].Suggestion, "evenly: ")
		resplit := d.analyzeTable(t)
		if len(resplit.Findings) > 0 || len(resplit.Regions) != 8 {
			t.Fatalf("%s: expected 8 regions and no findings, actual %d regions and:\n%s", d.table, len(resplit.Regions), formatFindings(resplit.Findings))
		}
		for _, region := range resplit.Regions {
			if region.RowCount < 100 || region.RowCount > 150 {
				t.Errorf("with %s, the region from %q has %d of 1,000 rows, expected 100 to 150", d.table, region.Start, region.RowCount)
			}
		}
	}
}

func TestHeatMapsUseWriteOrderAndTimeOrder(t *testing.T) {
	grouped := design{rowkey: `${user}_${millis(at)}`, from: "events"}.analyzeTable(t).HeatMaps
	if writeOrderPeak, timeOrderPeak := grouped[0].ComputePeakShare(), grouped[1].ComputePeakShare(); writeOrderPeak < 0.5 || timeOrderPeak > 0.2 {
		t.Errorf("load grouped by user: peak share is %.2f in write order and %.2f by time, expected at least 0.5 and at most 0.2", writeOrderPeak, timeOrderPeak)
	}
	shuffled := design{rowkey: `${millis(at)}_${user}`, from: "events"}.analyzeTable(t).HeatMaps
	if writeOrderPeak, timeOrderPeak := shuffled[0].ComputePeakShare(), shuffled[1].ComputePeakShare(); writeOrderPeak > 0.2 || timeOrderPeak < 0.5 {
		t.Errorf("shuffled load with a leading time: peak share is %.2f in write order and %.2f by time, expected at most 0.2 and at least 0.5", writeOrderPeak, timeOrderPeak)
	}
}

func TestCollisionsAreCountedBeyondTheSample(t *testing.T) {
	table := design{rowkey: `${md5(i % 69990)}`, from: "{repeat: 70000}"}.analyzeTable(t)
	if table.CollisionCount != 10 || table.RowCount != 69990 {
		t.Errorf("%d collisions and %d rows, expected 10 and 69,990", table.CollisionCount, table.RowCount)
	}
	if actual := formatFindings(table.Findings); !strings.Contains(actual, "record 1\n") || !strings.Contains(actual, "record 69,991: {i: 69990}") {
		t.Errorf("the finding does not name both records:\n%s", actual)
	}
}

func BenchmarkMillionCalls(b *testing.B) {
	for b.Loop() {
		mustAnalyze(b, readScenarioFile(scenarioDirectory+"/calllog.yaml"), executor.Options{Vars: map[string]string{"subscribers": "1000"}})
	}
}
