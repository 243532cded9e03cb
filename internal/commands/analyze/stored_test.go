package analyze_test

import (
	"strings"
	"testing"

	"github.com/hbrun/hbrun/internal/commands/analyze"
	"github.com/hbrun/hbrun/internal/commands/dryrun"
	"github.com/hbrun/hbrun/internal/executor"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/result/analysis"
	"github.com/hbrun/hbrun/internal/target/embedded"
	"github.com/hbrun/hbrun/spec"
)

func parseFile(text string) executor.File {
	scenario, err := spec.ParseScenario("design.yaml", []byte(text))
	return executor.NewFile("design.yaml", scenario, err)
}

// analyzeStored loads the design into a cluster, and analyzes a sample of it as an existing table with the given keys.
func (d design) analyzeStored(t *testing.T, tableKeys string, sampleRows int) *analysis.Table {
	t.Helper()
	cluster := embedded.NewTarget(embedded.Options{LoadsFixtures: true})
	plan, problems := parseFile(d.String()).CompilePlan(t.Context(), executor.Options{Policy: executor.Policy{SkipChecks: true, ExactNames: true}})
	if len(problems) > 0 || plan.ExecutePlan(t.Context(), cluster).Status != result.Passed {
		t.Fatalf("cannot load the table: %+v", problems)
	}
	report := analyze.BuildReport(t.Context(), parseFile("tables: {t: {existing: true, "+tableKeys+"}}"), executor.Options{}, dryrun.Source{Cluster: cluster, SampleRows: sampleRows}, nil)
	if len(report.Problems) > 0 {
		t.Fatalf("the scenario reported errors: %+v", report.Problems)
	}
	return report.Tables[0]
}

func TestSampleOfExistingTableShowsDefects(t *testing.T) {
	const timed = "timestamp: '${when}', "
	for name, c := range map[string]struct {
		design
		// expected is the start of the only finding. Without the rowkey, it is expected only if needsRowkey is false.
		expected    string
		needsRowkey bool
	}{
		"a leading time":          {design: design{rowkey: `${when}_${user}`, from: "stream"}, expected: "hot-spot: the key starts with a time"},
		"a reversed binary time":  {design: design{rowkey: `e${i64(MaxInt64 - when)}${user}`, from: "stream"}, expected: "hot-spot: the key starts with a time"},
		"unpadded numbers":        {design: design{rowkey: `${user}_${i}`, from: "events"}, expected: "order: "},
		"unpadded qualifiers":     {design: design{rowkey: `${user}`, from: "events", table: "cells: {'f:${i}': x}"}, expected: "order: the qualifiers"},
		"wide rows":               {design: design{rowkey: `${zone}`, from: "{from: stream, for: {zone: [eu, us]}}", table: "cells: {'f:${i64(when)}': x}"}, expected: "wide-row: "},
		"empty regions":           {design: design{rowkey: `${user}`, from: "stream", table: "splits: {uniform: 8}"}, expected: "splits: 7 of the 8"},
		"a salt without splits":   {design: design{rowkey: `${uint(floorMod(murmur3(user), 8), 1)}${user}`, from: "stream"}, expected: "splits: the key starts with the salt", needsRowkey: true},
		"a negative salt":         {design: design{rowkey: `${murmur3(user) % 8}_${user}`, from: "stream", table: "splits: [4]"}, expected: "salt: ", needsRowkey: true},
		"a time after an entity":  {design: design{rowkey: `${user}_${millis(at)}`, from: "events", table: "timestamp: '${at}'"}},
		"a salt of the time":      {design: design{rowkey: `${uint(floorMod(murmur3(i64(when)), 4), 1)}${i64(when)}`, from: "stream", table: timed + `splits: ['\x02']`}},
		"entities loaded in turn": {design: design{rowkey: `${i32(owner)}${i64(when)}`, from: "{from: stream, fields: {owner: '${div(id, 30)}'}}", table: timed}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, sampleRows := range []int{1000, 10_000} {
				for _, tableKeys := range []string{"", "rowkey: '" + c.rowkey + "'"} {
					expected, expectedCount := c.expected, 1
					if c.expected == "" || c.needsRowkey && tableKeys == "" {
						expected, expectedCount = "", 0
					}
					table := c.analyzeStored(t, tableKeys, sampleRows)
					if actual := formatFindings(table.Findings); !table.HasData() || len(table.Findings) != expectedCount || !strings.HasPrefix(actual, expected) {
						t.Errorf("%d rows with {%s}: expected %q, actual %+v and:\n%s", sampleRows, tableKeys, expected, table.Sample, actual)
					}
				}
			}
		})
	}
}
