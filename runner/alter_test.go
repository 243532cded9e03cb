package runner_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/hbrun/hbrun/runner"
)

func TestWarningsFollowAlteredSchema(t *testing.T) {
	const source = `tables: {t: {families: [a, b]}}
steps:
  - put: {table: t, row: r, cells: {c:q: before it is added}}
  - alter: {table: t, families: [c], delete_families: [b]}
  - put: {table: t, row: r, cells: {c:q: x}}
  - get: {table: t, row: r, columns: [b]}
  - alter: {table: t, families: {c: {min_versions: 2}}}
  - {alter: {table: t, delete_families: [b]}, expect: {error: does not exist}}
  - {alter: {table: t, families: [d], delete_families: [c]}, if: 'supports("alter")'}
  - get: {table: t, row: r, columns: [c, d]}
  - get: {table: t, row: r, columns: [e]}
`
	checked := mustSucceed(runner.Check(t.Context(), runner.Options{}, writeFile(t, filepath.Join(t.TempDir(), "case.yaml"), source)))(t)
	var lines []int
	for _, warning := range checked[0].Problems {
		if warning.Status != runner.Passed {
			t.Errorf("expected only warnings, actual %+v", warning)
		}
		lines = append(lines, warning.Position.Line)
	}
	if expected := []int{3, 6, 7, 11}; !slices.Equal(lines, expected) {
		t.Errorf("the warnings are on lines %v, expected %v: %+v", lines, expected, checked[0].Problems)
	}
}

func startFixtureServer(t *testing.T, fixture string) *runner.Server {
	server := mustSucceed(runner.StartServer(t.Context(), runner.ServerOptions{}, writeFile(t, filepath.Join(t.TempDir(), "fixture.yaml"), fixture)))(t)
	t.Cleanup(func() { _ = server.Close() })
	return server
}

func TestExistingTableKeepsItsFamilies(t *testing.T) {
	server := startFixtureServer(t, "{tables: {t: {families: [a, b]}}, steps: [{put: {table: t, row: r, cells: {b:q: x}}}]}")
	options := runner.Options{Target: "zk://" + server.ZK, AllowWrites: true}
	const declaration = "tables: {t: {existing: true}}\nsteps:\n"
	for _, step := range []string{"{alter: {table: t, delete_families: [b]}}", "{for: {name: [t]}, alter: {table: '${name}', delete_families: [b]}}"} {
		assertResult(t, runSource(t, options, declaration+"- "+step+"\n- assert: 1 < 2"), runner.Invalid, "families cannot be deleted, even with --allow-writes")
	}
	assertResult(t, runSource(t, options, declaration+`
- alter: {table: t, families: [c]}
- put: {table: t, row: r, cells: {c:q: y}}
- {get: {table: t, row: r}, expect: {values: [x, y]}}`), runner.Passed, "")
}

func TestExpectedErrorDoesNotMatchUnsupportedRequestOfServe(t *testing.T) {
	server := startFixtureServer(t, "tables: {t: {families: [f]}}\nsteps: [{put: {table: t, row: r, cells: {f:q: x}}}]")
	for _, url := range []string{"zk://" + server.ZK, "thrift://" + server.Thrift, "thrift://" + server.Thrift2 + "?version=2"} {
		for _, read := range []string{"scan: {", "get: {row: r, ", "get: {row: [r, s], "} {
			scenario := runSource(t, runner.Options{Target: url}, `
tables: {t: {existing: true}}
steps:
  - `+read+`table: t, filter: "ValueFilter(=, 'regexstring:\\R')"}
    expect: {error: DoNotRetryIOException}`)
			assertResult(t, scenario, runner.Aborted, "does not support ... \\R")
		}
	}
}
