package thrift_test

import (
	"testing"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol/thriftconfig"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/thrift"
	"github.com/hbrun/hbrun/internal/testutil/errtest"
	"github.com/hbrun/hbrun/internal/testutil/hbasetest"
)

var foreignCell = newCell("r", "written by another client")

// recreateTable drops a table and creates it again in owner, with foreignCell as its content.
func recreateTable(t *testing.T, backend *thrift.Target, owner target.Session, name string, splits ...[]byte) target.Table {
	t.Helper()
	requireNoError(t, backend.DisableTable(t.Context(), name))
	requireNoError(t, backend.DeleteTable(t.Context(), name))
	schema := newSchema(name, hbase.Exact)
	schema.Splits = splits
	table := requireValue(owner.OpenTable(t.Context(), schema))(t)
	requireValue(table.Mutate(t.Context(), newMutation(hbase.Put, foreignCell)))(t)
	return table
}

func assertTableAbsent(t *testing.T, backend target.Target, name string) {
	t.Helper()
	_, err := openSession(t, backend).OpenTable(t.Context(), newSchema(name, hbase.Existing))
	errtest.AssertErrorContains(t, err, "does not exist")
}

func TestRecreatedTableIsNeitherTruncatedNorDropped(t *testing.T) {
	runOnGateways(t, ownershipGateways, func(t *testing.T, options thriftconfig.Options) {
		endpoint, _ := startGatewayProxy(t, options)
		backend := dialGateway(t, endpoint)
		session, otherRun, otherClient := openSession(t, backend), openSession(t, backend), openNativeSession(t)
		exact, private := openTable(t, session, "exact_"+generateID(), hbase.Exact), openTable(t, session, "t", hbase.Private)
		// One replacement has the ownership tag of another run, and one has none.
		replacements := []target.Table{recreateTable(t, backend, otherRun, exact.GetName()), recreateTable(t, backend, otherClient, private.GetName())}

		errtest.AssertErrorContains(t, exact.Truncate(t.Context()), "dropped or re-created it")
		errtest.AssertErrorContains(t, private.Truncate(t.Context()), "dropped or re-created it")
		requireNoError(t, session.Close(t.Context()))
		namespace := hbase.ParseTableName(private.GetName()).Namespace
		if options.Version2 {
			assertCleanup(t, backend, target.CleanOptions{}, statusByName{namespace: target.NotEmpty})
		}
		for _, replacement := range replacements {
			assertTableContent(t, replacement, foreignCell)
		}

		requireNoError(t, otherClient.Close(t.Context()))
		if options.Version2 {
			assertCleanup(t, backend, target.CleanOptions{}, statusByName{namespace: target.Removed})
		}
	})
}

// Through Thrift 1, a table that was re-created with split keys looks like one whose region has split.
func TestThrift1DropsTableWithSeveralNewRegionsOnlyIfItsNameIsPrivate(t *testing.T) {
	backend := dialGateway(t, hbasetest.GetSharedGateway(t, v1Buffered))
	session, otherClient := openSession(t, backend), openNativeSession(t)
	exact, privateName := openTable(t, session, "exact_"+generateID(), hbase.Exact), openTable(t, session, "t", hbase.Private).GetName()
	replacement := recreateTable(t, backend, otherClient, exact.GetName(), []byte("m"))
	recreateTable(t, backend, otherClient, privateName, []byte("m"))

	errtest.AssertErrorContains(t, exact.Truncate(t.Context()), "Thrift 1 cannot verify")
	errtest.AssertErrorContains(t, session.Close(t.Context()), "cannot drop table "+exact.GetName()+": Thrift 1 cannot verify")
	assertTableContent(t, replacement, foreignCell)
	assertTableAbsent(t, backend, privateName)
}
