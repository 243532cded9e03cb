package thrift_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol/thriftconfig"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/thrift"
	"github.com/hbrun/hbrun/internal/testutil/errtest"
)

type statusByName map[string]target.CleanupStatus

// addTable adds a private table and, on Thrift 2, its namespace.
func (s statusByName) addTable(name string, status target.CleanupStatus) statusByName {
	s[name] = status
	if namespace := hbase.ParseTableName(name).Namespace; namespace != hbase.DefaultNamespace {
		s[namespace] = status
	}
	return s
}

func assertCleanup(t *testing.T, backend target.Cleaner, options target.CleanOptions, expected statusByName) {
	t.Helper()
	actual := statusByName{}
	requireNoError(t, backend.CleanResources(t.Context(), options, func(resource target.Resource) { actual[resource.Name] = resource.Status }))
	if !maps.Equal(actual, expected) {
		t.Errorf("CleanResources(%+v) reported %v, expected %v", options, actual, expected)
	}
}

// createKeptTable returns the private table of a finished run that had Keep.
func createKeptTable(t *testing.T, backend target.Target, options target.SessionOptions) string {
	options.Keep = true
	session := requireValue(backend.OpenSession(t.Context(), options))(t)
	name := openTable(t, session, "t", hbase.Private).GetName()
	requireNoError(t, session.Close(t.Context()))
	return name
}

func TestCleanRemovesOnlyResourcesOfFinishedRuns(t *testing.T) {
	runOnGateways(t, []thriftconfig.Options{v1Buffered, v2Framed}, func(t *testing.T, options thriftconfig.Options) {
		endpoint, _ := startGatewayProxy(t, options)
		backend, failingBackend := dialGateway(t, endpoint), dialGateway(t, endpoint)
		active := openTable(t, openSession(t, backend), "t", hbase.Private).GetName()
		kept := createKeptTable(t, backend, target.SessionOptions{ID: generateID()})
		failingSession := openSession(t, failingBackend)
		orphanedTable := openTable(t, failingSession, "t", hbase.Private)
		orphaned := orphanedTable.GetName()
		requireNoError(t, orphanedTable.Truncate(t.Context())) // changes the creation ID on Thrift 1
		requireNoError(t, failingBackend.Close())
		errtest.AssertErrorContains(t, failingSession.Close(t.Context()), "cannot drop table "+orphaned)

		expected := statusByName{}.addTable(active, target.InUse).addTable(kept, target.Kept).addTable(orphaned, target.Removed)
		assertCleanup(t, backend, target.CleanOptions{DryRun: true}, expected)
		assertCleanup(t, backend, target.CleanOptions{}, expected)
		assertCleanup(t, backend, target.CleanOptions{Kept: true}, statusByName{}.addTable(active, target.InUse).addTable(kept, target.Removed))
		assertTableAbsent(t, backend, kept)
		assertTableAbsent(t, backend, orphaned)
	})
}

func TestCleanSkipsRecreatedTableUnlessJournalPredatesOwnershipData(t *testing.T) {
	runOnGateways(t, ownershipGateways, func(t *testing.T, options thriftconfig.Options) {
		endpoint, _ := startGatewayProxy(t, options)
		backend, runID := dialGateway(t, endpoint), generateID()
		name := createKeptTable(t, backend, target.SessionOptions{ID: runID, Namespace: hbase.DefaultNamespace})
		replacement := recreateTable(t, backend, openNativeSession(t), name)
		assertCleanup(t, backend, target.CleanOptions{Kept: true}, nil)
		assertTableContent(t, replacement, foreignCell)

		// The first release tagged tables only on unframed Thrift 2, and recorded no creation IDs.
		path := filepath.Join(requireValue(thrift.GetJournalDirectory())(t), runID+".json")
		record := fmt.Appendf(nil, `{"gateway":%q,"kept":false,"tables":[%q],"namespace":""}`, endpoint.Address, name)
		requireNoError(t, os.WriteFile(path, record, 0o600))
		if options == v2Buffered {
			assertCleanup(t, backend, target.CleanOptions{}, nil)
			assertTableContent(t, replacement, foreignCell)
		} else {
			assertCleanup(t, backend, target.CleanOptions{}, statusByName{name: target.Removed})
			assertTableAbsent(t, backend, name)
		}
		if _, err := os.Stat(path); !os.IsNotExist(err) {
			t.Errorf("os.Stat of the journal returned %v, expected that it was deleted", err)
		}
	})
}
