package localhbase_test

import (
	"bufio"
	"context"
	"encoding/json/v2"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hbrun/hbrun/internal/localhbase"
	"github.com/hbrun/hbrun/internal/testutil/hbasetest"
)

// newPrivateOptions selects a temporary directory, never that of the shared server, and stops its
// server during cleanup.
func newPrivateOptions(t *testing.T) localhbase.Options {
	t.Helper()
	hbasetest.FindRuntime(t)
	options := localhbase.Options{Dir: filepath.Join(t.TempDir(), "with space & é")}
	t.Cleanup(func() { requireResult(localhbase.StopServer(context.Background(), options))(t) })
	return options
}

func requireResult[T any](result T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return result
	}
}

func releaseLease(t *testing.T, lease *localhbase.Lease) {
	t.Helper()
	if err := lease.Release(); err != nil {
		t.Fatal(err)
	}
}

func isListening(server *localhbase.Server) bool {
	connection, err := net.Dial("tcp", server.RegionServer)
	return err == nil && connection.Close() == nil
}

func assertServerRemoved(t *testing.T, server *localhbase.Server) {
	t.Helper()
	if _, err := os.Stat(server.Dir); err == nil || server.GetPID() != 0 {
		t.Errorf("stat of the server directory: %v, PID: %d; expected no directory and no process", err, server.GetPID())
	}
}

func TestConcurrentLeasesShareServerUntilLastRelease(t *testing.T) {
	options := newPrivateOptions(t)
	leases, errs := make([]*localhbase.Lease, 8), make([]error, 8)
	var workers sync.WaitGroup
	for i := range leases {
		workers.Go(func() { leases[i], errs[i] = localhbase.AcquireLease(t.Context(), options) })
	}
	workers.Wait()
	for i, lease := range leases {
		if requireResult(lease, errs[i])(t).ID != leases[0].ID || !isListening(lease.Server) {
			t.Fatalf("lease %d has a different server, or its server is not listening", i)
		}
		releaseLease(t, lease)
	}
	assertServerRemoved(t, leases[0].Server)
}

func TestStartServerMakesLeasedServerPersistent(t *testing.T) {
	options := newPrivateOptions(t)
	lease := requireResult(localhbase.AcquireLease(t.Context(), options))(t)
	server := requireResult(localhbase.StartServer(t.Context(), options))(t)
	releaseLease(t, lease)
	if found := requireResult(localhbase.FindServer(options))(t); found == nil || found.ID != lease.ID || !isListening(found) {
		t.Fatalf("after Release, FindServer returned %+v; expected the same running server", found)
	}
	if wasRunning := requireResult(localhbase.StopServer(t.Context(), options))(t); !wasRunning {
		t.Error("StopServer reported no running server")
	}
	assertServerRemoved(t, server)
}

func TestStopServerIgnoresProcessWithReusedPID(t *testing.T) {
	unrelated := exec.Command("cat")
	input := requireResult(unrelated.StdinPipe())(t)
	requireResult(0, unrelated.Start())(t)
	options := localhbase.Options{Dir: t.TempDir()}
	stale := &localhbase.Server{
		Dir: filepath.Join(options.Dir, "hbrun-server"), ID: "old", Ready: true,
		Processes: []localhbase.Process{{Name: localhbase.Master, PID: unrelated.Process.Pid}},
	}
	requireResult(0, os.Mkdir(stale.Dir, 0o755))(t)
	requireResult(0, os.WriteFile(filepath.Join(stale.Dir, "server.json"), requireResult(json.Marshal(stale))(t), 0o644))(t)

	if requireResult(localhbase.FindServer(options))(t) != nil || requireResult(localhbase.StopServer(t.Context(), options))(t) {
		t.Error("the unrelated process was identified as the server")
	}
	assertServerRemoved(t, stale)
	requireResult(0, input.Close())(t)
	if err := unrelated.Wait(); err != nil {
		t.Errorf("the unrelated process exited with %v, expected status 0", err)
	}
}

func TestStartupFailureReportsRootCause(t *testing.T) {
	for _, test := range []struct{ description, setting, flags, expected string }{
		{description: "the JVM rejects a flag", flags: "-XX:+NoSuchFlag", expected: "Unrecognized VM option 'NoSuchFlag'"},
		{description: "HBase rejects a setting", setting: "hfile.block.cache.size", expected: `For input string: "junk"`},
	} {
		t.Run(test.description, func(t *testing.T) {
			options := newPrivateOptions(t)
			t.Setenv(localhbase.JVMFlagsVariable, test.flags)
			if test.setting != "" {
				options.Settings = map[string]string{test.setting: "junk"}
			}
			_, err := localhbase.StartServer(t.Context(), options)
			if err == nil || !strings.Contains(err.Error(), test.expected) || strings.Contains(err.Error(), "\n") {
				t.Fatalf("actual error: %v; expected one line that contains %q", err, test.expected)
			}
			requireResult(os.Stat(filepath.Join(options.Dir, "failed-start.log")))(t)
		})
	}
}

func TestWatchdogStopsServerAfterLeaseHolderIsKilled(t *testing.T) {
	const variable = "HBRUN_TEST_LEASE_DIR"
	if dir := os.Getenv(variable); dir != "" { // this is the child process that the test kills
		lease := requireResult(localhbase.AcquireLease(t.Context(), localhbase.Options{Dir: dir}))(t)
		fmt.Println("ready")
		_, _ = os.Stdin.Read(make([]byte, 1))
		releaseLease(t, lease)
		return
	}
	options := newPrivateOptions(t)
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), variable+"="+options.Dir)
	requireResult(child.StdinPipe())(t)
	output := requireResult(child.StdoutPipe())(t)
	requireResult(0, child.Start())(t)
	line, _ := bufio.NewReader(output).ReadString('\n')
	server := requireResult(localhbase.FindServer(options))(t)
	requireResult(0, child.Process.Kill())(t)
	_ = child.Wait()
	if server == nil {
		t.Fatalf("the child process started no server; its output is %q", line)
	}
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if _, err := os.Stat(server.Dir); err != nil {
			break
		}
	}
	assertServerRemoved(t, server)
}
