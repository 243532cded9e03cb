package shellddl_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/hbrun/hbrun/internal/commands/dryrun"
	"github.com/hbrun/hbrun/internal/commands/preview"
	"github.com/hbrun/hbrun/internal/commands/shellddl"
	"github.com/hbrun/hbrun/internal/executor"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol/thriftconfig"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/native"
	"github.com/hbrun/hbrun/internal/target/thrift"
	"github.com/hbrun/hbrun/internal/testutil/hbasetest"
	"github.com/hbrun/hbrun/spec"
)

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// openTargets returns a target for each protocol of the shared HBase, and the name of a table on it with 300 rows.
func openTargets(t *testing.T, definition string) (targets map[string]target.Target, tableName string) {
	config, err := native.ParseURL(hbasetest.GetSharedServer(t).GetURL())
	requireNoError(t, err)
	direct, err := native.Dial(t.Context(), config)
	requireNoError(t, err)
	session, err := direct.OpenSession(t.Context(), target.SessionOptions{ID: strings.ToLower(rand.Text())})
	requireNoError(t, err)
	t.Cleanup(func() { requireNoError(t, errors.Join(session.Close(context.Background()), direct.Close())) })
	schema := compileTables(t.Context(), t, "tables: {t: {"+definition+"}}")[0].Schema
	schema.Ownership = hbase.Private
	table, err := session.OpenTable(t.Context(), schema)
	requireNoError(t, err)
	var cells hbase.Block
	for i := range 300 {
		cells = cells.AppendKeyValue(fmt.Appendf(nil, "%c%03d", "anz"[i%3], i), []byte("d"), nil, hbase.LatestTimestamp, hbase.TypePut, nil)
	}
	requireNoError(t, table.Load(t.Context(), func(yield func(hbase.Block, error) bool) { yield(cells, nil) }, target.LoadOptions{}))

	targets = map[string]target.Target{"native": direct}
	for name, options := range map[string]thriftconfig.Options{"thrift1": {}, "thrift2": {Version2: true}} {
		gateway, err := thrift.Dial(t.Context(), hbasetest.GetSharedGateway(t, options))
		requireNoError(t, err)
		t.Cleanup(func() { _ = gateway.Close() })
		targets[name] = gateway
	}
	return targets, table.GetName()
}

func TestExistingTableOnEveryProtocol(t *testing.T) {
	const actualDefinition = `families: {d: {versions: 3, blocksize: 8192, config: {a.b: c}}, x: }, config: {DURABILITY: ASYNC_WAL}, splits: [m, y]`
	targets, tableName := openTargets(t, actualDefinition)
	parseFile := func(definition string) (string, executor.File) {
		text := "tables: {t: {name: '" + tableName + "', " + definition + "}}\nsteps: [{scan: {table: t}, expect: {count: 300}}]"
		scenario, err := spec.ParseScenario("s.yaml", []byte(text))
		return text, executor.NewFile("s.yaml", scenario, err)
	}
	for _, c := range []struct {
		definition            string
		expected, withThrift1 result.Status
	}{
		{"families: {d: {versions: 3}}, splits: [m, y]", result.Passed, result.Passed},
		{actualDefinition, result.Passed, result.Aborted},
		{"families: {d: {versions: 1}}", result.Failed, result.Failed},
		{"families: [d, missing]", result.Failed, result.Failed},
		{"splits: [m]", result.Failed, result.Failed},
		{"families: {d: {blocksize: 65536}}", result.Failed, result.Aborted},
		{"families: {d: {config: {a.b: other}}}", result.Failed, result.Aborted},
		{"config: {DURABILITY: SYNC_WAL}", result.Failed, result.Aborted},
	} {
		for name, backend := range targets {
			expected := c.expected
			if name == "thrift1" {
				expected = c.withThrift1
			}
			text, file := parseFile("existing: true, " + c.definition)
			plan, _ := file.CompilePlan(t.Context(), executor.Options{})
			if run := plan.ExecutePlan(t.Context(), backend); run.Status != expected {
				t.Errorf("a run of %s on %s: expected %v, actual %v: %+v", c.definition, name, expected, run.Status, run.Problems)
			}
			if script, status, err := shellddl.DiffTables(t.Context(), backend, compileTables(t.Context(), t, text), shellddl.DiffOptions{}); err != nil || status != expected {
				t.Errorf("a diff of %s on %s: expected %v, actual %v, error %v:\n%s", c.definition, name, expected, status, err, script)
			}
		}
	}
	for name, backend := range targets {
		text, _ := parseFile(actualDefinition)
		script, status, err := shellddl.DiffTables(t.Context(), backend, compileTables(t.Context(), t, text), shellddl.DiffOptions{})
		if err != nil || status == result.Failed || (status == result.Aborted) != (name == "thrift1") {
			t.Errorf("a diff of the complete schema on %s: actual %v, error %v:\n%s", name, status, err, script)
		}
		missing := compileTables(t.Context(), t, "tables: {"+tableName+"_missing: {families: [f]}}")
		if script, status, err := shellddl.DiffTables(t.Context(), backend, missing, shellddl.DiffOptions{}); status != result.Failed || !strings.Contains(script, "\ncreate '") {
			t.Errorf("a diff of a missing table on %s: actual %v, error %v:\n%s", name, status, err, script)
		}
		for sampleRows, expectedCount := range map[int]int64{100: 100, 1000: 300} {
			_, file := parseFile("existing: true")
			sampled := preview.BuildPreview(t.Context(), file, executor.Options{}, dryrun.Source{Cluster: backend, SampleRows: sampleRows}, preview.Options{})
			if len(sampled.Problems) > 0 || sampled.Tables[0].RowCount != expectedCount {
				t.Errorf("a sample of %d rows on %s: expected %d rows, actual %+v", sampleRows, name, expectedCount, sampled)
			}
		}
	}
}
