package generators

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/hbrun/hbrun/internal/support/memory"
)

// readWithMemoryLimit returns the records and ranks of dataset, which may read d.
func readWithMemoryLimit(t *testing.T, data, dataset string, limit int64) ([]string, error) {
	exceedsShare = func(byteCount int64, _ memory.Share) (int64, bool) { return limit, byteCount > limit }
	defer func() { exceedsShare = memory.ExceedsShare }()
	records, _, err := readStepDataset(t, "data: {d: "+data+"}\nsteps: [{for: {r: "+dataset+"}, assert: 'true'}]", false)
	return records, err
}

func TestSpilledStagesMatchStagesInMemory(t *testing.T) {
	literalGroups := append([][]string{
		{"nil", "-1", "-1.5", "-0.0", "0", "MaxInt64", "MaxInt64 - 1", "9223372036854775808.0", "9007199254740993", "9007199254740992.0", `float("NaN")`},
		{"nil", `""`, `"a"`, `"a\x00"`, `"a\x00b"`, `"a\x01"`, `"\xFF"`},
		{"[]", "[1]", "[1, 2]", "1..2", "[0.5, 9]", "sort([2, 1])"},
		{"1", `"a"`}, {"{a: 1}", "{b: [nil]}", "{a: 1.0}"},
	}, literalsByKind...)
	datasets := []string{
		"{from: d, order: [k]}", "{from: d, order: [k desc, n % 3]}", "{from: d, order: [n % 2 desc, k], limit: 5}", "{from: d, order: ['randInt(0, 9)']}",
		"{from: d, group: [k, m], aggregate: {c: count(), s: 'sum(n * 0.1)', r: 'max(randInt(0, 99))', l: list(n), lo: min(m)}}",
		"{from: {from: d, order: [m]}, group: [m], aggregate: {l: 'list(k)'}}",
		"{from: {from: d, order: [n]}, group: [m], aggregate: {c: count()}}",
		"{from: d, group: [m], aggregate: {c: count()}, order: [c desc, m]}",
	}
	successCount := 0
	for seed := range len(literalGroups) * len(datasets) {
		literals, dataset := literalGroups[seed/len(datasets)], datasets[seed%len(datasets)]
		data := fmt.Sprintf("{for: {n: 1..300}, fields: {m: '${randInt(0, 60)}', k: '${pick([%s])}'}}", strings.Join(literals, ", "))
		expected, expectedErr := readWithMemoryLimit(t, data, dataset, 1<<30)
		actual, err := readWithMemoryLimit(t, data, dataset, rapid.Int64Range(2500, 4000).Example(seed))
		if (err == nil) != (expectedErr == nil) || err == nil && !slices.Equal(actual, expected) {
			t.Fatalf("%s\n%s\nerror on disk: %v, in memory: %v\n%s", data, dataset, err, expectedErr, cmp.Diff(expected, actual))
		}
		if err == nil {
			successCount++
		}
	}
	if successCount < 80 {
		t.Errorf("only %d datasets have records", successCount)
	}
}

func TestSpilledOrderComparesKeysLongerThanRowKeys(t *testing.T) {
	actual, err := readWithMemoryLimit(t, "{for: {n: [3, 1, 2]}}", `{from: d, order: ['repeat("x", 40000) + string(n)']}`, 1000)
	if expected := []string{"{n: 1}", "rank 0", "{n: 2}", "rank 1", "{n: 3}", "rank 2"}; err != nil || !slices.Equal(actual, expected) {
		t.Errorf("the records are %v (%v), expected %v", actual, err, expected)
	}
}

func TestSpilledStagesReportErrors(t *testing.T) {
	const data = "{repeat: 20000}"
	checkError := func(dataset, expected string) {
		if _, err := readWithMemoryLimit(t, data, dataset, 3000); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s fails with %v, expected %q", dataset, err, expected)
		}
	}
	checkError("{from: d, aggregate: {l: list(i)}}", "exceeds the memory limit")
	checkError(`{from: d, order: ['i > 5 ? fromMillis(i) : "2020-01-01"'], limit: 1}`, "mixes text with times")
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "missing"))
	checkError("{from: d, order: [i]}", "cannot sort on disk")
	checkError("{from: d, group: [i]}", "cannot sort on disk")
}
