package hbasetest

import (
	"context"
	"fmt"
	"io"
	"log"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-zookeeper/zk"

	"github.com/hbrun/hbrun/internal/localhbase"
	"github.com/hbrun/hbrun/internal/protocol"
)

// A Cluster is a distributed HBase with two region servers on a single-node HDFS. Its RootDir is an
// hdfs:// URL, and its configuration directory also contains core-site.xml.
type Cluster struct {
	Server
	NameNode      string   // host:port
	RegionServers []string // host:port
	Masters       []string // host:port; the first is initially active
}

const (
	nameNodeClass     = "org.apache.hadoop.hdfs.server.namenode.NameNode"
	regionServerCount = 2
)

// StartCluster starts a cluster for one test. It runs at least six JVMs, so it calls SkipUnlessLong,
// and subtests should share it. With Kerberos, HDFS requires it too.
func StartCluster(t testing.TB, options Options) Cluster {
	t.Helper()
	SkipUnlessLong(t)
	runtime := FindRuntime(t)
	var cluster Cluster
	cluster.Server = acquirePrivateServer(t, localhbase.Options{
		Settings: options.Settings,
		Gateways: options.Gateways,
		Security: options.Security, ExtraServices: []string{hdfsService, masterService},
		Plan: func(server *localhbase.Server) (localhbase.Plan, error) {
			return cluster.buildPlan(runtime, server, options.BackupMasterCount)
		},
	})
	cluster.RegionServer = cluster.RegionServers[0]
	return cluster
}

// KillRegionServer sends SIGKILL to RegionServers[index]. Like HBase's start script, it then deletes
// the server's znode, so that recovery does not wait for the session to expire.
func (c Cluster) KillRegionServer(t testing.TB, index int) {
	t.Helper()
	requireNoError(t, c.KillProcess(c.findRegionServer(t, index)))
	c.deleteServerZNode(t, index)
}

func (c Cluster) findRegionServer(t testing.TB, index int) localhbase.Process {
	t.Helper()
	return c.requireProcess(t, getRegionServerName(index))
}

func (c Cluster) requireProcess(t testing.TB, name string) localhbase.Process {
	t.Helper()
	process, isRunning := c.FindProcess(name)
	if !isRunning {
		t.Fatalf("%s is not running", name)
	}
	return process
}

// FreezeRegionServer sends SIGSTOP to RegionServers[index], which then accepts connections but never
// responds. It remains registered until its ZooKeeper session expires.
func (c Cluster) FreezeRegionServer(t testing.TB, index int) {
	t.Helper()
	FreezeProcess(t, c.findRegionServer(t, index))
}

// FreezeProcess sends SIGSTOP to process.
func FreezeProcess(t testing.TB, process localhbase.Process) {
	t.Helper()
	// The kill command is used because package syscall has no SIGSTOP on Windows.
	requireNoError(t, exec.CommandContext(t.Context(), "sh", "-c", fmt.Sprint("kill -STOP ", process.PID)).Run())
}

// FindMaster returns the process of Masters[index].
func (c Cluster) FindMaster(t testing.TB, index int) localhbase.Process {
	t.Helper()
	return c.requireProcess(t, getMasterName(index))
}

// FindActiveMaster returns an index of Masters.
func (c Cluster) FindActiveMaster(t testing.TB) int {
	t.Helper()
	zkClient := c.connectZooKeeper(t)
	defer zkClient.Close()
	data, _, err := zkClient.Get("/hbase/" + protocol.MasterZNode)
	requireNoError(t, err)
	master, err := protocol.DecodeMasterZNode(data)
	requireNoError(t, err)
	return slices.Index(c.Masters, master.Address)
}

func (c Cluster) connectZooKeeper(t testing.TB) *zk.Conn {
	t.Helper()
	zkClient, _, err := zk.Connect([]string{c.ZK}, 10*time.Second, zk.WithLogger(log.New(io.Discard, "", 0)))
	requireNoError(t, err)
	return zkClient
}

func getMasterName(index int) string {
	if index == 0 {
		return localhbase.Master
	}
	return fmt.Sprint(localhbase.Master, index)
}

func (c Cluster) deleteServerZNode(t testing.TB, index int) {
	t.Helper()
	zkClient := c.connectZooKeeper(t)
	defer zkClient.Close()
	const parent = "/hbase/rs"
	names, _, err := zkClient.Children(parent)
	requireNoError(t, err)
	_, port, _ := net.SplitHostPort(c.RegionServers[index])
	for _, name := range names {
		if strings.Contains(name, ","+port+",") {
			requireNoError(t, zkClient.Delete(parent+"/"+name, -1))
		}
	}
}

func getRegionServerName(index int) string { return fmt.Sprint("regionserver", index) }

func (c *Cluster) buildPlan(runtime localhbase.Runtime, server *localhbase.Server, backupMasterCount int) (localhbase.Plan, error) {
	ports, err := localhbase.FindFreePorts(2 + regionServerCount + backupMasterCount)
	if err != nil {
		return localhbase.Plan{}, err
	}
	c.NameNode, c.RegionServers, c.Masters = net.JoinHostPort(localhbase.Loopback, ports[0]), nil, nil
	regionServerPorts, masterPorts := ports[1:1+regionServerCount], ports[1+regionServerCount:]
	nameDir := filepath.Join(server.Dir, "name")
	formatCommand := runtime.BuildCommand(context.Background(), "", buildJVMArgs(server, nameNodeClass,
		"-Dfs.defaultFS=hdfs://"+c.NameNode, "-Ddfs.namenode.name.dir="+nameDir, "-format", "-nonInteractive")...)
	if output, err := formatCommand.CombinedOutput(); err != nil {
		return localhbase.Plan{}, fmt.Errorf("cannot format HDFS: %w\n%s", err, output)
	}
	// The NameNode and DataNode require web application directories, which the jars do not contain.
	for _, name := range []string{"hdfs", "datanode", "static"} {
		if err := os.MkdirAll(filepath.Join(server.GetConfDir(), "webapps", name), 0o755); err != nil {
			return localhbase.Plan{}, err
		}
	}
	logConfigPath := filepath.Join(server.Dir, "datanode-log4j.properties")
	if err := os.WriteFile(logConfigPath, []byte(dataNodeLogConfig), 0o644); err != nil {
		return localhbase.Plan{}, err
	}
	dependencyDaemons := []localhbase.Daemon{
		{Name: "namenode", Args: buildJVMArgs(server, nameNodeClass), Address: c.NameNode},
		{
			Name:      "datanode",
			Args:      buildJVMArgs(server, "-Dlog4j.configuration=file:"+logConfigPath, "org.apache.hadoop.hdfs.server.datanode.DataNode"),
			ReadyText: "sent block report",
		},
		{
			Name:    "zookeeper",
			Args:    buildJVMArgs(server, "-Dzookeeper.admin.enableServer=false", "org.apache.hadoop.hbase.zookeeper.HQuorumPeer"),
			Address: server.ZK,
		},
	}
	hbaseDaemons := []localhbase.Daemon{localhbase.NewMasterDaemon(buildJVMArgs(server, getMasterKeytabFlag(server))...)}
	for i, port := range regionServerPorts {
		address := net.JoinHostPort(localhbase.Loopback, port)
		c.RegionServers = append(c.RegionServers, address)
		hbaseDaemons = append(hbaseDaemons, localhbase.Daemon{
			Name:    getRegionServerName(i),
			Args:    buildJVMArgs(server, "org.apache.hadoop.hbase.regionserver.HRegionServer", "-Dhbase.regionserver.port="+port, "start"),
			Address: address,
		})
	}
	var backupDaemons []localhbase.Daemon
	for i, port := range masterPorts {
		c.Masters = append(c.Masters, net.JoinHostPort("localhost", port))
		if i > 0 {
			backupDaemons = append(backupDaemons, localhbase.Daemon{
				Name:      getMasterName(i),
				Args:      buildJVMArgs(server, getMasterKeytabFlag(server), "org.apache.hadoop.hbase.master.HMaster", "-Dhbase.master.port="+port, "start"),
				ReadyText: "Adding backup master ZNode",
			})
		}
	}
	settings := c.buildSettings(server.Dir, nameDir)
	settings["hbase.master.port"] = masterPorts[0]
	if server.Security.Kerberos {
		maps.Copy(settings, buildKerberosSettings(server))
		dependencyDaemons[1].Initialize = func(ctx context.Context) error { return createHDFSDirectories(ctx, server, c.NameNode) }
	}
	return localhbase.Plan{Settings: settings, Stages: [][]localhbase.Daemon{dependencyDaemons, hbaseDaemons, backupDaemons}}, nil
}

// buildJVMArgs prepends flags that minimize startup time to args.
func buildJVMArgs(server *localhbase.Server, args ...string) []string {
	return slices.Concat([]string{"-Xmx1g", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Djava.io.tmpdir=" + server.Dir}, args)
}

// The DataNode logs its registration with the NameNode at INFO level.
const dataNodeLogConfig = `log4j.rootLogger=INFO,console
log4j.appender.console=org.apache.log4j.ConsoleAppender
log4j.appender.console.layout=org.apache.log4j.PatternLayout
log4j.appender.console.layout.ConversionPattern=%d %p %m%n
`

func (c *Cluster) buildSettings(dir, nameDir string) map[string]string {
	const ephemeralAddress = localhbase.Loopback + ":0"
	return map[string]string{
		"fs.defaultFS":                      "hdfs://" + c.NameNode,
		"dfs.replication":                   "1",
		"dfs.namenode.name.dir":             nameDir,
		"dfs.datanode.data.dir":             filepath.Join(dir, "blocks"),
		"dfs.namenode.http-address":         ephemeralAddress,
		"dfs.datanode.address":              ephemeralAddress,
		"dfs.datanode.http.address":         ephemeralAddress,
		"dfs.datanode.ipc.address":          ephemeralAddress,
		"dfs.datanode.hostname":             "localhost",
		"dfs.heartbeat.interval":            "1",
		"ipc.client.connect.retry.interval": "200",
		"ipc.client.connect.max.retries":    "300",

		"hbase.cluster.distributed":                     "true",
		"hbase.unsafe.stream.capability.enforce":        "true",
		"hbase.rootdir":                                 "hdfs://" + c.NameNode + "/hbase",
		"hbase.fs.tmp.dir":                              "/hbase-staging",
		"hbase.master.wait.on.regionservers.mintostart": strconv.Itoa(regionServerCount),
		"hbase.master.wait.on.regionservers.maxtostart": strconv.Itoa(regionServerCount),
		"hbase.lease.recovery.first.pause":              "1500",
	}
}
