package executor_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
)

// These scans are large enough to be compared by digest first.
func TestLargeScansDetectEveryCorruption(t *testing.T) {
	const scenario = `
tables:
  t:
    families: [a, b]
    splits: [k3, k6]
    rowkey: k${i % 300 * 7 % 300}
    cells: {'a:${div(i, 300)}': '${v}', 'b:${div(i, 300)}': same}
data:
  cells: {repeat: 900, fields: {v: '${letters(5)}'}}
steps:
  - load: {table: t, from: cells}
  - scan: {table: t}
    expect: {records: cells}
  - scan: {table: t, reversed: true, columns: [a], versions: 2}
    expect: {records: cells}
  - scan: {table: t, prefix: k1}
    expect: {records: {from: cells, where: 'string(i % 300 * 7 % 300) startsWith "1"'}}
`
	path, counts := filepath.Join(t.TempDir(), "large.yaml"), map[string]int{}
	if err := os.WriteFile(path, []byte(scenario), 0o600); err != nil {
		t.Fatal(err)
	}
	runMutations(t, rand.New(rand.NewPCG(2, 2)), path, 100, counts)
	for name := range corruptions {
		if counts[name] == 0 && name != "drop an older version" {
			t.Errorf("%q was never applied", name)
		}
	}
}
