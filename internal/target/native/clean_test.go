package native

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/native/cluster"
	"github.com/hbrun/hbrun/internal/testutil/errtest"
	"github.com/hbrun/hbrun/internal/testutil/hbasetest"
)

const childURLVariable = "HBRUN_TEST_CHILD_URL"

// runUntilKilled is the body of the child process that startAndKillRun starts.
func runUntilKilled(t *testing.T, url string) {
	fmt.Println(createTable(t, mustParseURL(t, url)).name.Namespace)
	_, _ = io.Copy(io.Discard, os.Stdin)
}

// startAndKillRun returns the namespace of a child process that it has terminated with SIGKILL.
func startAndKillRun(t *testing.T, url string) string {
	child := exec.Command(os.Args[0], "-test.run=^TestCleanRemovesOnlyResourcesOfEndedRuns$")
	child.Env = append(os.Environ(), childURLVariable+"="+url)
	_, err := child.StdinPipe()
	requireNoError(t, err)
	output, err := child.StdoutPipe()
	requireNoError(t, err)
	requireNoError(t, child.Start())
	line, err := bufio.NewReader(output).ReadString('\n')
	requireNoError(t, err)
	requireNoError(t, child.Process.Kill())
	errtest.AssertErrorContains(t, child.Wait(), "killed")
	return strings.TrimSpace(line)
}

func TestCleanRemovesOnlyResourcesOfEndedRuns(t *testing.T) {
	if url := os.Getenv(childURLVariable); url != "" {
		runUntilKilled(t, url)
		return
	}
	// The shared server cannot be used, because it has kept tables of other tests.
	server := hbasetest.StartPrivateServer(t, hbasetest.Options{})
	rpcURL := "hbase+rpc://" + server.RegionServer
	backend, rpcBackend := dialTarget(t, mustParseURL(t, server.GetURL())), dialTarget(t, mustParseURL(t, rpcURL))
	startRun := func(backend *Target, options target.SessionOptions) (*session, string) {
		s := openSession(t, backend, options)
		return s, openTable(t, s, newSchema("t", hbase.Private, 1)).name.Namespace
	}
	startRemoteRun := func(backend *Target) (runID, namespace string) {
		s, namespace := startRun(backend, target.SessionOptions{})
		requireNoError(t, os.Remove(filepath.Join(os.TempDir(), "hbrun-"+s.lease.RunID+".lease"))) // simulates another machine
		return s.lease.RunID, namespace
	}
	_, active := startRun(backend, target.SessionOptions{})
	remoteID, remote := startRemoteRun(backend)
	keptSession, kept := startRun(backend, target.SessionOptions{Keep: true})
	requireNoError(t, keptSession.Close(t.Context()))
	killed, shared := startAndKillRun(t, server.GetURL()), startAndKillRun(t, server.GetURL())

	createUnownedNamespace(t, backend, "hbrun_unowned")
	createUnownedTable(t, backend, "hbrun_unowned:t", nil)
	createUnownedTable(t, backend, shared+":copy", map[string]string{ownerTagAttribute: ownerTag{RunID: "ended", Name: shared + ":t"}.String()})

	expected := map[string]target.CleanupStatus{
		active: target.InUse, active + ":t": target.InUse, remote: target.InUse, remote + ":t": target.InUse, kept: target.Kept, kept + ":t": target.Kept,
		killed: target.Removed, killed + ":t": target.Removed, shared: target.NotEmpty, shared + ":t": target.Removed,
	}
	assertCleanup := func(options target.CleanOptions) {
		t.Helper()
		actual := map[string]target.CleanupStatus{}
		requireNoError(t, backend.CleanResources(t.Context(), options, func(resource target.Resource) { actual[resource.Name] = resource.Status }))
		if diff := cmp.Diff(expected, actual); diff != "" {
			t.Errorf("%+v:\n%s", options, diff)
		}
		for name, status := range expected {
			isRemoved := status == target.Removed && !options.DryRun
			assertEqual(t, hasResource(t, backend, name), !isRemoved)
			if isRemoved {
				delete(expected, name)
			}
		}
	}
	assertCleanup(target.CleanOptions{DryRun: true})
	assertCleanup(target.CleanOptions{})
	expected[kept], expected[kept+":t"] = target.Removed, target.Removed
	assertCleanup(target.CleanOptions{Kept: true})
	assertEqual(t, hasResource(t, backend, "hbrun_unowned:t") && hasResource(t, backend, shared+":copy"), true)

	setExpected := func(namespace string, status target.CleanupStatus) {
		expected[namespace], expected[namespace+":t"] = status, status
	}
	activeSession, rpcActive := startRun(rpcBackend, target.SessionOptions{})
	rpcRemoteID, rpcRemote := startRemoteRun(rpcBackend)
	keptSession, kept = startRun(rpcBackend, target.SessionOptions{Keep: true})
	requireNoError(t, keptSession.Close(t.Context()))
	setExpected(rpcActive, target.InUse)
	setExpected(rpcRemote, target.UnknownState)
	setExpected(kept, target.Kept)
	setExpected(startAndKillRun(t, rpcURL), target.Removed)
	assertCleanup(target.CleanOptions{DryRun: true, EndedRuns: []string{remoteID}})

	backend = rpcBackend
	setExpected(remote, target.UnknownState)
	assertCleanup(target.CleanOptions{})
	setExpected(kept, target.Removed)
	assertCleanup(target.CleanOptions{Kept: true})
	setExpected(rpcRemote, target.Removed)
	assertCleanup(target.CleanOptions{EndedRuns: []string{rpcRemoteID, activeSession.lease.RunID}})
}

func TestLeaseIsRestoredAfterReconnection(t *testing.T) {
	config, proxies := addProxies(t, getSharedConfig(t))
	s := openSession(t, dialTarget(t, config), target.SessionOptions{})
	// Simulate an expired ZooKeeper session, observed from another machine.
	observer := dialTarget(t, getSharedConfig(t)).cluster
	observer.DeleteLease(t.Context(), s.lease.RunID)
	isRunActive := func() (bool, error) { return observer.IsRunActive(t.Context(), s.lease.RunID) }
	isActive, err := isRunActive()
	requireNoError(t, err)
	assertEqual(t, isActive, false)

	proxies.setRule(dropNextRequest())
	s.lease.GetClusterTime(t.Context())
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	requireNoError(t, cluster.PollUntil(ctx, isRunActive))
}
