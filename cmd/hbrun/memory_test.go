//go:build unix

package main

import (
	"strings"
	"testing"
)

func TestLargeCollectionsSpillOrReportMemoryLimit(t *testing.T) {
	t.Setenv("GOMEMLIMIT", "48MiB")
	const header = `
tables: {t: {families: [d], rowkey: '${i}', cells: {d:v: '${v}'}}}
data: {large: {repeat: 12000, fields: {v: '${repeat("x", 1000)}${i}'}}}
steps:
  - put: {table: t, row: a, cells: {d:v: '${repeat("x", 1000)}'}}
`
	for steps, expected := range map[string]string{
		"{scan: {table: t}, expect: {keys: {from: large, select: '${v}'}}}":                                      "the expected items exceed the memory limit of 8.0 MiB",
		"{get: {table: t, row: a}, expect: {records: large}}":                                                    "the expected records exceed the memory limit",
		"{get: {table: t, row: a}, repeat: 12000, as: r}\n  - assert: len(r[0].rows) == 1":                       "the results that as collects exceed the memory limit",
		"{get: {table: t, row: a}, repeat: 12000, workers: 1, as: r}\n  - assert: len(r[0].rows) == 1":           "the results that as collects exceed the memory limit",
		"{load: {table: t, from: large}}\n  - {scan: {table: t}, expect: {that: ['len(result.rows) == 12001']}}": "the rows that expressions use exceed the memory limit",
		"{for: {r: {from: large, group: [v, i], order: [v desc], limit: 1}}, assert: 'r.i == 9999'}":             "",
	} {
		expectedStatus := 3
		if expected == "" {
			expectedStatus = 0
		}
		if output := startProcess(t, header+"  - "+steps, "run", "a.yaml").expectExitStatus(t, expectedStatus); !strings.Contains(output, expected) {
			t.Errorf("%s: expected %q in %s", steps, expected, output)
		}
	}
}
