package native

import (
	"errors"
	"testing"

	"github.com/tsuna/gohbase/pb"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/native/cluster"
	"github.com/hbrun/hbrun/internal/testutil/errtest"
)

// dialAsUser must not be called in a parallel test.
func dialAsUser(t *testing.T, config Config, user string) *Target {
	t.Setenv("HADOOP_USER_NAME", user)
	return dialTarget(t, config)
}

// grantPermissions writes hbase:acl. scope is a table name, or @ and a namespace. The servers apply the
// grant asynchronously, so the function waits until probe is no longer denied.
func grantPermissions(t *testing.T, superuser *session, scope, user, permissions string, probe func() error) {
	cell := hbase.Block{}.AppendKeyValue([]byte(scope), []byte("l"), []byte(user), hbase.LatestTimestamp, hbase.TypePut, []byte(permissions))
	aclTable := openTable(t, superuser, hbase.Schema{Name: "hbase:acl", Ownership: hbase.Existing})
	mustMutate(t, aclTable, hbase.Mutation{Kind: hbase.Put, Row: []byte(scope), Cells: cell, Timestamp: hbase.LatestTimestamp})
	requireNoError(t, cluster.PollUntil(t.Context(), func() (bool, error) {
		if err := probe(); !cluster.IsAccessDenied(err) {
			return true, err
		}
		return false, nil
	}))
}

func testNamespacePermissions(t *testing.T, config Config, superuser *Target) {
	const namespace = "qa"
	requireNoError(t, superuser.cluster.CreateNamespace(t.Context(), &pb.NamespaceDescriptor{Name: []byte(namespace)}))
	superuserSession := openSession(t, superuser, target.SessionOptions{Namespace: namespace})
	probeTable := openTable(t, superuserSession, newSchema("probe", hbase.Private, 1))
	user := dialAsUser(t, config, "developer")

	// Each session's cleanup verifies that Close reports no error.
	_, err := openSession(t, user, target.SessionOptions{Namespace: namespace}).OpenTable(t.Context(), newSchema(probeTable.GetName(), hbase.Exact, 1))
	errtest.AssertErrorContains(t, err, "requires CREATE (C) on the namespace qa")
	grantPermissions(t, superuserSession, "@"+namespace, "developer", "RWXC", func() error {
		_, err := user.cluster.FindTable(t.Context(), probeTable.name)
		return err
	})
	_, err = openSession(t, user, target.SessionOptions{}).OpenTable(t.Context(), newSchema("t", hbase.Private, 1))
	errtest.AssertErrorContains(t, err, "requires the global permission ADMIN (A); use --namespace")
	_, err = user.OpenSession(t.Context(), target.SessionOptions{ID: newID(), Namespace: "missing"})
	errtest.AssertErrorContains(t, err, "the cluster has no namespace missing")

	exactSession := openSession(t, user, target.SessionOptions{})
	openTable(t, exactSession, newSchema(namespace+":exact", hbase.Exact, 1))
	requireNoError(t, exactSession.Close(t.Context()))

	s := openSession(t, user, target.SessionOptions{Namespace: namespace})
	testTable, rows := openTable(t, s, newSchema("t", hbase.Private, 1)), rowSequence{rowCount: 10, valueSize: 8}
	requireNoError(t, testTable.Truncate(t.Context()))
	requireNoError(t, testTable.Load(t.Context(), rows.generateBlocks(nil), target.LoadOptions{}))
	requireNoError(t, testTable.Flush(t.Context()))
	requireNoError(t, testTable.Load(t.Context(), rows.generateBlocks(nil), target.LoadOptions{Bulk: true}))
	requireNoError(t, testTable.Compact(t.Context()))
	rows.verifyByScan(t, testTable, false, nil)
	requireNoError(t, user.CleanResources(t.Context(), target.CleanOptions{}, func(target.Resource) {}))
	requireNoError(t, s.Close(t.Context()))
	assertEqual(t, hasResource(t, superuser, testTable.GetName()), false)
	assertEqual(t, hasResource(t, superuser, namespace+":exact"), false)
}

func testReadPermission(t *testing.T, config Config, superuser *Target) {
	superuserSession := openSession(t, superuser, target.SessionOptions{})
	ownedTable := openTable(t, superuserSession, newSchema("t", hbase.Private, 1))
	mustMutate(t, ownedTable, newMutation(hbase.Put, "r", "q", "v"))
	s := openSession(t, dialAsUser(t, config, "reader"), target.SessionOptions{})
	schema := newSchema(ownedTable.GetName(), hbase.Existing, 1)
	testTable := openTable(t, s, schema)
	grantPermissions(t, superuserSession, ownedTable.GetName(), "reader", "R", func() error {
		_, _, err := testTable.Get(t.Context(), [][]byte{[]byte("r")}, defaultQuery)
		return err
	})
	rows, _ := mustScan(t, testTable, hbase.Scan{Query: defaultQuery})
	assertEqual(t, formatCells(rows), "r/q=v")

	put := newMutation(hbase.Put, "r", "q", "other")
	_, err := testTable.Mutate(t.Context(), put)
	assertEqual(t, cluster.IsAccessDenied(err), true)
	assertEqual(t, testTable.describeNonIdempotentWrite(put) != "", true) // the family's versions are unknown
	_, err = testTable.Describe(t.Context())
	assertEqual(t, errors.Is(err, target.ErrDescriptorDenied), true)
	errtest.AssertErrorContains(t, err, "requires CREATE (C) or ADMIN (A)")

	schema.Families = append(schema.Families, hbase.NewFamily("missing"))
	_, err = s.OpenTable(t.Context(), schema)
	errtest.AssertErrorContains(t, err, "has no family missing")
}
