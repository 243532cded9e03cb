package executor_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/hbrun/hbrun/internal/executor"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/target/embedded"
	"github.com/hbrun/hbrun/spec"
)

// writeRandomScenario writes a passing scenario with a random table design and random reads. Each read
// appears twice: with records, and with rows that --update has filled in.
func writeRandomScenario(t *testing.T, random *rand.Rand, path string) {
	pickOne := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	userCount, itemCount, versionCount := 2+random.IntN(3), 2+random.IntN(4), 1+random.IntN(3)
	timestamp := ""
	if versionCount > 1 || random.IntN(2) == 0 {
		timestamp = "timestamp: ${version * 10}"
	}
	var text strings.Builder
	fmt.Fprintf(&text, `seed: %d
tables:
  t:
    families: {f: {versions: 3}, g: {versions: 3}}
    splits: %s
    rowkey: %s
    cells: {f:a: %s, f:sparse: '${amount > 500 ? amount : nil}', %s: '${note}'}
    %s
data:
  items:
    for: {user: 1..%d, item: 1..%d, version: 1..%d}
    fields: {amount: '${randInt(0, 999)}', note: '${letters(randInt(0, 3))}'}
steps:
  - load: {table: t, from: items, bulk: %s}
`, random.Int32(), pickOne("[]", "['2']", "['2', '3']"), pickOne("${user}|${item}", `${user}\x00${i32(item)}`, `${user}${padLeft(item, 3, "0")}`),
		pickOne("'${amount}'", "'${i64(amount)}'"), pickOne("g:note", "'g:'", "'g:${version}'"), timestamp,
		userCount, itemCount, versionCount, pickOne("true", "false"))

	for range 4 {
		user, limit := 1+random.IntN(userCount), 1+random.IntN(4)
		ofUser := fmt.Sprintf("from: items, where: user == %d", user)
		reads := [][2]string{
			{"scan: {", "items"},
			{fmt.Sprintf("scan: {reversed: true, limit: %d, ", limit), "items"},
			{fmt.Sprintf("scan: {prefix: {user: %d}, ", user), "{" + ofUser + "}"},
			{fmt.Sprintf("scan: {prefix: {user: %d}, reversed: true, limit: %d, ", user, limit), "{" + ofUser + ", order: [item desc]}"},
			{fmt.Sprintf("scan: {each: {u: 1..%d}, prefix: '${u}', merge_after: 1, ", userCount), "items"},
			{fmt.Sprintf("get: {row: [{user: %[1]d, item: 2}, {user: 9, item: 1}, {user: %[1]d, item: 1}], ", user), "{" + ofUser + " && item <= 2}"},
		}
		read := reads[random.IntN(len(reads))]
		options := pickOne("", "columns: [f], ", "columns: [f:a, g], ") + pickOne("", "versions: 2, ", "versions: 3, ")
		if timestamp != "" {
			options += pickOne("", "time_range: [10, 30], ")
		}
		fmt.Fprintf(&text, "  - %s%stable: t}\n    expect: {records: %s}\n", read[0], options, read[1])
		fmt.Fprintf(&text, "  - %s%stable: t}\n    expect:\n", read[0], options)
	}

	if err := os.WriteFile(path, []byte(text.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	scenario, err := spec.ReadFile(path)
	plan, problems := executor.NewFile(path, scenario, err).CompilePlan(t.Context(), executor.Options{Update: true})
	if len(problems) > 0 {
		t.Fatalf("%+v\n%s", problems, &text)
	}
	if executed := plan.ExecutePlan(t.Context(), embedded.NewTarget(embedded.Options{})); executed.Status != result.Passed {
		t.Fatalf("%s\n%s", summarizeResult(executed), &text)
	}
}
