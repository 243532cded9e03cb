// Package hbasetest provides real HBase servers on loopback for tests.
//
// Every function skips its test under -short. It also skips if Java or Maven is missing, unless
// CI=true, in which case it fails. A server that the tests start is stopped even if they crash.
package hbasetest

import (
	"context"
	"errors"
	"os"
	"sync"
	"testing"

	"github.com/hbrun/hbrun/internal/localhbase"
	"github.com/hbrun/hbrun/internal/protocol/thriftconfig"
)

// A Server is a running local HBase.
type Server struct {
	*localhbase.Server
}

// GetURL returns the --target value for the server.
func (s Server) GetURL() string { return "zk://" + s.ZK }

// sharedServer holds its lease until the process exits, so that a package's tests start the server
// once.
var sharedServer struct {
	sync.Mutex
	lease *localhbase.Lease
}

// GetSharedServer returns the server of --target local, which all test packages share. Tests must not
// stop it, and must use unique table names.
func GetSharedServer(t testing.TB) Server {
	t.Helper()
	return acquireSharedServer(t, nil)
}

// GetSharedGateway returns a Thrift gateway of the shared server, starting it if necessary.
func GetSharedGateway(t testing.TB, options thriftconfig.Options) thriftconfig.Endpoint {
	t.Helper()
	endpoint, isRunning := acquireSharedServer(t, []thriftconfig.Options{options}).FindGateway(options)
	if !isRunning {
		t.Fatalf("the gateway (%v) has exited", options)
	}
	return endpoint
}

func acquireSharedServer(t testing.TB, gateways []thriftconfig.Options) Server {
	t.Helper()
	skipIfShort(t)
	sharedServer.Lock()
	defer sharedServer.Unlock()
	lease, err := localhbase.AcquireLease(context.Background(), localhbase.Options{Gateways: gateways})
	requireNoError(t, err)
	if sharedServer.lease != nil {
		requireNoError(t, sharedServer.lease.Release())
	}
	sharedServer.lease = lease
	return Server{lease.Server}
}

// Options configure a private server.
type Options struct {
	// Settings override the defaults in hbase-site.xml. To proxy the region server, advertise another
	// loopback address in hbase.unsafe.regionserver.hostname, and listen on that address with the port
	// of Server.RegionServer.
	Settings map[string]string
	Gateways []thriftconfig.Options
	Security localhbase.Security
	// BackupMasterCount applies only to StartCluster.
	BackupMasterCount int
}

// StartPrivateServer starts a standalone server for one test, which may kill or reconfigure it.
func StartPrivateServer(t testing.TB, options Options) Server {
	t.Helper()
	return acquirePrivateServer(t, localhbase.Options{Settings: options.Settings, Gateways: options.Gateways, Security: options.Security})
}

func acquirePrivateServer(t testing.TB, options localhbase.Options) Server {
	t.Helper()
	skipIfShort(t)
	options.Dir = t.TempDir()
	lease, err := localhbase.AcquireLease(context.Background(), options)
	requireNoError(t, err)
	t.Cleanup(func() {
		if t.Failed() {
			printLogTails(t, lease.Server)
		}
		if err := lease.Release(); err != nil {
			t.Error(err)
		}
	})
	return Server{lease.Server}
}

func printLogTails(t testing.TB, server *localhbase.Server) {
	const tailSize = 2000
	for _, process := range server.Processes {
		if log, err := os.ReadFile(server.GetLogFile(process.Name)); err == nil {
			t.Logf("tail of the %s log:\n%s", process.Name, log[max(0, len(log)-tailSize):])
		}
	}
}

// FindRuntime returns a runtime for HBase's Java tools, such as HFilePrettyPrinter.
func FindRuntime(t testing.TB) localhbase.Runtime {
	t.Helper()
	skipIfShort(t)
	runtime, err := localhbase.FindRuntime(context.Background(), nil)
	requireNoError(t, err)
	return runtime
}

// SkipUnlessLong skips a test of the longer suite unless HBRUN_TEST_LONG is true. A flag would be
// rejected by the packages that do not define it.
func SkipUnlessLong(t testing.TB) {
	t.Helper()
	if os.Getenv("HBRUN_TEST_LONG") != "true" {
		t.Skip("skipped: part of the longer suite, which HBRUN_TEST_LONG=true enables")
	}
}

func skipIfShort(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("skipped under -short: requires a real HBase")
	}
}

func requireNoError(t testing.TB, err error) {
	t.Helper()
	if _, isMissing := errors.AsType[*localhbase.MissingToolError](err); isMissing && os.Getenv("CI") != "true" {
		t.Skip("skipped:", err)
	}
	if err != nil {
		t.Fatal(err)
	}
}
