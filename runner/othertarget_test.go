package runner_test

import (
	"crypto/rand"
	"fmt"
	"testing"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol/thriftconfig"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/connect"
	"github.com/hbrun/hbrun/internal/testutil/hbasetest"
	"github.com/hbrun/hbrun/runner"
)

func TestSameAsReadsAnotherTarget(t *testing.T) {
	server, name := hbasetest.GetSharedServer(t), "same_as_"+rand.Text()
	client := mustSucceed(connect.OpenTarget(t.Context(), server.GetURL(), connect.Options{}))(t)
	session := mustSucceed(client.OpenSession(t.Context(), target.SessionOptions{ID: "sameas"}))(t)
	t.Cleanup(func() {
		mustSucceed(0, session.Close(t.Context()))(t)
		mustSucceed(0, client.Close())(t)
	})
	family := hbase.NewFamily("d")
	family.Versions = 2
	mustSucceed(session.OpenTable(t.Context(), hbase.Schema{Name: name, Ownership: hbase.Exact, Families: []hbase.Family{family}, Splits: [][]byte{{'5'}}}))(t)

	source := fmt.Sprintf(`
vars: {existing: false, oldest: 1, other: '', table: t}
tables:
  t: {name: %s, existing: '${existing}', families: {d: {versions: 2}}, rowkey: '${i}', timestamp: '${version}', cells: {d:v: '${i}'}}
steps:
  - load: {table: t, from: {for: {version: oldest..2}, repeat: 100}}
    expect: {count: '${100 * (3 - oldest)}'}
`, name)
	onServer := runner.Options{Target: server.GetURL(), AllowWrites: true, Vars: map[string]string{"existing": "true"}}
	assertResult(t, runSource(t, onServer, source), runner.Passed, "")
	source += "  - {scan: {table: t}, expect: {same_as: {table: '${table}', target: '${other}'}}}"

	gateway := hbasetest.GetSharedGateway(t, thriftconfig.Options{Version2: true}).FormatURL()
	for _, other := range []string{server.GetURL(), gateway} {
		onEmbedded := runner.Options{Vars: map[string]string{"other": other}}
		assertResult(t, runSource(t, onEmbedded, source), runner.Passed, "")
		onEmbedded.Vars["oldest"] = "2"
		assertResult(t, runSource(t, onEmbedded, source), runner.Failed, "differ from those of table "+name+" on ... 100 changed ... d:v@1")
		onEmbedded.Vars["table"] = "undeclared_" + name
		assertResult(t, runSource(t, onEmbedded, source), runner.Aborted, "opening table undeclared_"+name+" on the target of same_as")

		onServer.Vars["other"] = other
		assertResult(t, runSource(t, onServer, source), runner.Invalid, "same_as names the table that the step reads ... same cluster")
	}
}
