package native

import (
	"bytes"
	"context"
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tsuna/gohbase/pb"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/siteconfig"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/targettest"
	"github.com/hbrun/hbrun/internal/testutil/errtest"
	"github.com/hbrun/hbrun/internal/testutil/faultproxy"
)

// hasResource treats name as a table if it contains a colon, and otherwise as a namespace.
func hasResource(t *testing.T, backend *Target, name string) bool {
	t.Helper()
	if strings.Contains(name, ":") {
		descriptor, err := backend.cluster.FindTable(t.Context(), hbase.ParseTableName(name))
		requireNoError(t, err)
		return descriptor != nil
	}
	descriptor, err := backend.cluster.FindNamespace(t.Context(), name)
	requireNoError(t, err)
	return descriptor != nil
}

// createUnownedTable creates a table outside any session.
func createUnownedTable(t *testing.T, backend *Target, name string, attributes map[string]string) {
	t.Helper()
	parsed := hbase.ParseTableName(name)
	descriptor := protocol.TableDescriptor{Name: parsed, Families: []hbase.Family{hbase.NewFamily("f")}, Attributes: attributes}
	requireNoError(t, backend.cluster.CreateTable(t.Context(), descriptor, nil))
	t.Cleanup(func() { requireNoError(t, backend.cluster.DropTable(context.Background(), parsed)) })
}

func createUnownedNamespace(t *testing.T, backend *Target, name string) {
	t.Helper()
	requireNoError(t, backend.cluster.CreateNamespace(t.Context(), &pb.NamespaceDescriptor{Name: []byte(name)}))
	t.Cleanup(func() { requireNoError(t, backend.cluster.DeleteEmptyNamespace(context.Background(), name)) })
}

func TestSessionCloseDropsOwnedResources(t *testing.T) {
	backend, unownedNamespace, newNamespace := dialTarget(t, getSharedConfig(t)), "unowned_"+newID(), "new_"+newID()
	createUnownedNamespace(t, backend, unownedNamespace)
	defaultSession, namespaceSession := openSession(t, backend, target.SessionOptions{}), openSession(t, backend, target.SessionOptions{Namespace: unownedNamespace})
	created := []string{
		openTable(t, defaultSession, newSchema("t", hbase.Private, 1)).GetName(),
		openTable(t, defaultSession, newSchema(newNamespace+":t", hbase.Exact, 1)).GetName(),
		openTable(t, defaultSession, newSchema(unownedNamespace+":t", hbase.Exact, 1)).GetName(),
		openTable(t, namespaceSession, newSchema("t", hbase.Private, 1)).GetName(),
		"hbrun_" + defaultSession.options.ID, newNamespace,
	}
	assertEqual(t, created[3], unownedNamespace+":hbrun_"+namespaceSession.options.ID+"_t")
	for _, expected := range []bool{true, false} {
		for _, name := range created {
			if hasResource(t, backend, name) != expected {
				t.Errorf("%s exists: %t, expected %t", name, !expected, expected)
			}
		}
		requireNoError(t, errors.Join(defaultSession.Close(t.Context()), namespaceSession.Close(t.Context())))
	}
	assertEqual(t, hasResource(t, backend, unownedNamespace), true)

	_, err := backend.OpenSession(t.Context(), target.SessionOptions{ID: newID(), Namespace: newNamespace})
	errtest.AssertErrorContains(t, err, "has no namespace "+newNamespace)
}

func TestSessionDoesNotModifyUnownedTables(t *testing.T) {
	backend, name := dialTarget(t, getSharedConfig(t)), "default:unowned_"+newID()
	createUnownedTable(t, backend, name, nil)
	s := openSession(t, backend, target.SessionOptions{})

	_, err := s.OpenTable(t.Context(), newSchema(name, hbase.Exact, 1))
	errtest.AssertErrorContains(t, err, "already exists and was not modified")
	_, isRequestError := errors.AsType[*hbase.RequestError](err)
	assertEqual(t, isRequestError, false)
	_, err = s.OpenTable(t.Context(), newSchema(name+"x", hbase.Existing, 1))
	errtest.AssertErrorContains(t, err, "does not exist")

	existing := openTable(t, s, newSchema(name, hbase.Existing, 1))
	mustMutate(t, existing, newMutation(hbase.Put, "r", "q", "v"))
	errtest.AssertErrorContains(t, existing.Truncate(t.Context()), "is declared with existing: true")

	// Another client replaces one of the session's tables.
	replaced := openTable(t, s, newSchema(name+"_replaced", hbase.Exact, 1))
	requireNoError(t, backend.cluster.DropTable(t.Context(), replaced.name))
	createUnownedTable(t, backend, name+"_replaced", nil)
	errtest.AssertErrorContains(t, replaced.Truncate(t.Context()), "its hbrun.mark attribute is ``, expected `"+replaced.tag.String())

	requireNoError(t, s.Close(t.Context()))
	assertEqual(t, formatCells(mustGet(t, existing, "r", defaultQuery)), "r/q=v")
	assertEqual(t, hasResource(t, backend, name+"_replaced"), true)
}

func TestInterruptedCreateIsCleanedUp(t *testing.T) {
	for _, method := range []string{"CreateNamespace", "CreateTable"} {
		config, proxies := addProxies(t, getSharedConfig(t))
		backend := dialTarget(t, config)
		s := openSession(t, backend, target.SessionOptions{})
		ctx, cancel := context.WithCancel(t.Context())
		proxies.setRule(func(_ faultproxy.Direction, data []byte) faultproxy.Action {
			if bytes.Contains(data, []byte(method)) {
				cancel()
			}
			return faultproxy.Forward
		})
		_, err := s.OpenTable(ctx, newSchema("t", hbase.Private, 1))
		assertEqual(t, err, context.Canceled)
		requireNoError(t, s.Close(ctx))
		assertEqual(t, hasResource(t, backend, "hbrun_"+s.options.ID), false)
	}
}

func TestEnvironmentLocatesTheCluster(t *testing.T) {
	config := getSharedConfig(t)
	environment, err := openSession(t, dialTarget(t, config), target.SessionOptions{}).GetEnvironment()
	requireNoError(t, err)
	assertEqual(t, environment[0], "HBRUN_ZK="+config.Quorum[0])
	generatedConfig, err := ReadSiteFile(filepath.Join(strings.TrimPrefix(environment[1], "HBASE_CONF_DIR="), siteconfig.FileName))
	requireNoError(t, err)
	assertEqual(t, strings.Join(generatedConfig.Quorum, ",")+generatedConfig.ZNode, config.Quorum[0]+"/hbase")
}

func TestContract(t *testing.T) {
	targettest.RunContractTests(t, func(t *testing.T) target.Target { return dialTarget(t, getSharedConfig(t)) })
}

// Released versions have stored tags in this format, and hbrun clean must still recognize them.
func TestOwnerTagFormatIsStable(t *testing.T) {
	for text, tag := range map[string]ownerTag{
		`{"run":"a1","name":"ns:t"}`:             {RunID: "a1", Name: "ns:t"},
		`{"run":"a1","name":"ns:t","kept":true}`: {RunID: "a1", Name: "ns:t", Kept: true},
	} {
		assertEqual(t, tag.String(), text)
		assertEqual(t, parseOwnerTag(text, "ns:t"), tag)
		assertEqual(t, parseOwnerTag(text, "ns:clone"), ownerTag{})
	}
	assertEqual(t, parseOwnerTag(`{"run":"a/../b","name":"t"}`, "t"), ownerTag{})
}
