package analyze_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/hbrun/hbrun/internal/commands/analyze"
	"github.com/hbrun/hbrun/internal/commands/dryrun"
	"github.com/hbrun/hbrun/internal/executor"
	"github.com/hbrun/hbrun/internal/result/analysis"
	"github.com/hbrun/hbrun/spec"
)

// datasets are the inputs of the designs under test.
const datasets = `
  # Random users in sequence, each with events at random times.
  users: {repeat: 30, fields: {user: '${letters(6)}', joined: '${randTime("2018-01-01", "2019-01-01", "1s")}'}, unique: [user]}
  events:
    from: users
    repeat: 40
    fields: {at: '${randTime("2019-01-01", "2020-01-01", "1s")}', amount: '${randInt(-500, 500)}', kind: '${randInt(0, 49)}'}
    unique: [at]
  # Numbered users, each with events at random times.
  numbered: {for: {user: 1..300}, repeat: 3, fields: {at: '${randTime("2019-01-01", "2020-01-01", "1s")}'}, unique: [at]}
  orders: {repeat: 1200, fields: {id: '${i + 1}'}}
  # Every sensor reports each minute.
  ticks: {for: {minute: 0..29, sensor: 1..40}, fields: {ts: '${1700000000 + 60 * minute}'}}
  stream: {repeat: 1200, fields: {id: '${i}', when: '${1700000000000 + 250 * i}', user: '${letters(6)}'}}
  phones: {repeat: 1000, fields: {phone: '158${digits(8)}'}, unique: [phone]}
`

// A design is a scenario with a single table, t.
type design struct {
	rowkey string
	// table contains additional keys of the table, in flow style.
	table string
	// from is a dataset to load, and steps run after the load. Both are in flow style.
	from  string
	steps []string
}

func (d design) String() string {
	steps, table := d.steps, d.table
	if d.from != "" {
		steps = append([]string{"{load: {table: t, from: " + d.from + "}}"}, steps...)
	}
	if !strings.Contains(table, "cells:") {
		table = "cells: {f:v: 'x'}, " + table
	}
	if !strings.Contains(table, "families:") {
		table = "families: [f], " + table
	}
	return fmt.Sprintf("tables:\n  t: {rowkey: '%s', %s}\ndata:%ssteps:\n  - %s\n", cmp.Or(d.rowkey, "${key}"), table, datasets, strings.Join(steps, "\n  - "))
}

func (d design) analyzeTable(t testing.TB) *analysis.Table {
	t.Helper()
	scenario, err := spec.ParseScenario("design.yaml", []byte(d.String()))
	return mustAnalyze(t, executor.NewFile("design.yaml", scenario, err), executor.Options{}).Tables[0]
}

func mustAnalyze(t testing.TB, file executor.File, options executor.Options) *analysis.Report {
	t.Helper()
	report := analyze.BuildReport(t.Context(), file, options, dryrun.Source{}, nil)
	if len(report.Problems) > 0 {
		t.Fatalf("the scenario reported errors: %+v", report.Problems)
	}
	return report
}

func formatFindings(findings []analysis.Finding) string {
	var text strings.Builder
	for _, f := range findings {
		fmt.Fprintf(&text, "%s: %s\n  %s  %s\n  %s  %s\n  %s\n", f.Kind, f.Message, f.Examples[0].Key, f.Examples[0].Note, f.Examples[1].Key, f.Examples[1].Note, f.Suggestion)
	}
	return text.String()
}
