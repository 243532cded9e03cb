package runner_test

import (
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/hbrun/hbrun/runner"
)

func TestAllocationsGrowLinearlyWithScenario(t *testing.T) {
	const table = "tables: {t: {families: [d], rowkey: '${i}', cells: {d:v: 1}}}\nsteps:\n  - load: {table: t, from: {repeat: 1000}}\n"
	for name, testCase := range map[string]struct{ header, item, footer string }{
		"blank expectations":     {table, "  - get: {table: t, row: %d}\n    expect:\n", ""},
		"stale rows on one line": {table + "  - scan: {table: t}\n    expect: {rows: {", "%[1]d: {d:w: %[1]d}, ", "}}\n"},
		"comments in a literal":  {table + "  - scan: {table: t}\n    expect:\n      keys: [\n", "        k%d, # a comment that is moved above the list\n", "      ]\n"},
		"named results":          {table, "  - {get: {table: t, row: %[1]d}, as: r%[1]d}\n  - assert: r%[1]d.count == 1\n", ""},
		"chained variables":      {"steps:\n  - let: {a: '${randInt(1, 2)}'}\n", "  - let: {a: '${a + %d}'}\n  - assert: a > 0\n", ""},
	} {
		measureBytes := func(itemCount int) uint64 {
			var items strings.Builder
			for i := range itemCount {
				fmt.Fprintf(&items, testCase.item, i)
			}
			path := writeFile(t, filepath.Join(t.TempDir(), "scenario.yaml"), testCase.header+items.String()+testCase.footer)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			scenario := runFile(t, runner.Options{UpdateEmpty: true}, path)
			runtime.ReadMemStats(&after)
			assertResult(t, scenario, runner.Passed, "")
			return after.TotalAlloc - before.TotalAlloc
		}
		if small, large := measureBytes(100), measureBytes(1000); large > 12*small {
			t.Errorf("%s: 100 items allocate %d bytes and 1000 allocate %d, expected at most 12 times as many", name, small, large)
		}
	}
}
