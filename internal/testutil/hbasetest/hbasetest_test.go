package hbasetest

import (
	"encoding/binary"
	"fmt"
	"io"
	"log"
	"net/netip"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/go-zookeeper/zk"
	psnet "github.com/shirou/gopsutil/v4/net"

	"github.com/hbrun/hbrun/internal/protocol/thriftconfig"
)

func assertLoopbackOnly(t *testing.T, server Server) {
	t.Helper()
	for _, process := range server.Processes {
		sockets, err := psnet.ConnectionsPid("inet", int32(process.PID))
		requireNoError(t, err)
		listenerCount := 0
		for _, socket := range sockets {
			if socket.Raddr.Port != 0 {
				continue
			}
			listenerCount++
			if !netip.MustParseAddr(socket.Laddr.IP).Unmap().IsLoopback() {
				t.Errorf("%s listens on %v", process.Name, socket.Laddr)
			}
		}
		if listenerCount == 0 {
			t.Errorf("%s has no listening socket", process.Name)
		}
	}
}

func TestSharedServerAndGatewayListenOnLoopbackOnly(t *testing.T) {
	GetSharedGateway(t, thriftconfig.Options{})
	assertLoopbackOnly(t, GetSharedServer(t))
}

func TestClusterReassignsMetaAfterRegionServerIsKilled(t *testing.T) {
	cluster := StartCluster(t, Options{})
	assertLoopbackOnly(t, cluster.Server)
	zkClient, _, err := zk.Connect([]string{cluster.ZK}, 10*time.Second, zk.WithLogger(log.New(io.Discard, "", 0)))
	requireNoError(t, err)
	defer zkClient.Close()
	isHostingMeta := func(index int) bool {
		location, _, err := zkClient.Get("/hbase/meta-region-server")
		requireNoError(t, err)
		port := netip.MustParseAddrPort(cluster.RegionServers[index]).Port()
		// The port is field 2 of a protobuf message, and state 3 at the end is OPEN.
		return strings.Contains(string(location), string(binary.AppendUvarint([]byte{0x10}, uint64(port)))) &&
			strings.HasSuffix(string(location), "\x18\x03")
	}
	metaServerIndex := 0
	if !isHostingMeta(metaServerIndex) {
		metaServerIndex = 1
	}
	if isHostingMeta(1 - metaServerIndex) {
		t.Fatal("the hbase:meta znode matches both region servers")
	}
	cluster.KillRegionServer(t, metaServerIndex)
	for deadline := time.Now().Add(2 * time.Minute); !isHostingMeta(1 - metaServerIndex); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("hbase:meta did not move to the other server")
		}
	}
}

func TestFindRuntimeLocatesJava(t *testing.T) { FindRuntime(t) }

func TestMissingJavaSkipsExceptInCI(t *testing.T) {
	for ci, expected := range map[bool]string{false: "--- SKIP", true: "--- FAIL"} {
		command := exec.Command(os.Args[0], "-test.run=^TestFindRuntimeLocatesJava$", "-test.v")
		command.Env = append(os.Environ(), "JAVA_HOME="+t.TempDir(), fmt.Sprint("CI=", ci))
		output, _ := command.CombinedOutput()
		if !strings.Contains(string(output), expected) || !strings.Contains(string(output), "install JDK 25") {
			t.Errorf("with CI=%v, expected %s and installation instructions; actual output:\n%s", ci, expected, output)
		}
	}
}
