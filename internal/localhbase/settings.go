package localhbase

import (
	"path/filepath"
	"strconv"
	"time"

	"github.com/hbrun/hbrun/internal/hbase/siteconfig"
)

const (
	regionServerHostSetting = "hbase.regionserver.ipc.address"
	regionServerPortSetting = "hbase.regionserver.port"
)

// buildDefaultSettings changes no setting that affects query results, such as limits and sanity
// checks.
func buildDefaultSettings(dir string) (map[string]string, error) {
	ports, err := FindFreePorts(3)
	if err != nil {
		return nil, err
	}
	return map[string]string{
		"hbase.cluster.distributed":              "false",
		"hbase.unsafe.stream.capability.enforce": "false",
		"hbase.wal.provider":                     "filesystem",

		// Hadoop interprets the path literally, without percent-decoding.
		siteconfig.RootDir: "file://" + filepath.ToSlash(filepath.Join(dir, "data")),
		"hbase.tmp.dir":    filepath.Join(dir, "tmp"),
		"hbase.fs.tmp.dir": filepath.Join(dir, "staging"),
		"hadoop.tmp.dir":   filepath.Join(dir, "hadoop"),

		siteconfig.ZooKeeperClientPort:               ports[0],
		"hbase.master.port":                          ports[1],
		regionServerPortSetting:                      ports[2],
		"hbase.master.info.port":                     "-1",
		"hbase.regionserver.info.port":               "-1",
		"hbase.thrift.info.port":                     "-1",
		siteconfig.ZooKeeperQuorum:                   Loopback,
		"hbase.zookeeper.property.clientPortAddress": Loopback,
		"hbase.master.ipc.address":                   Loopback,
		regionServerHostSetting:                      Loopback,
		"hbase.master.hostname":                      "localhost",
		"hbase.unsafe.regionserver.hostname":         "localhost",

		// The default delays target a real cluster, and dominate the time to start and to create a
		// table.
		"hbase.master.wait.on.regionservers.mintostart": "1",
		"hbase.master.wait.on.regionservers.maxtostart": "1",
		"hbase.regionserver.msginterval":                "100",
		"hbase.procedure.remote.dispatcher.delay.msec":  "5",
		"hbase.assignment.dispatch.wait.msec":           "5",

		// All concurrent runs connect from the same address.
		"hbase.zookeeper.property.maxClientCnxns": "2000",
		// A gateway queues connections in excess of this thread count.
		"hbase.thrift.minWorkerThreads": "1000",
	}, nil
}

// sessionTimeout lets a standalone server survive a suspended machine: it would abort if its ZooKeeper
// session expired. ZooKeeper multiplies the milliseconds by up to 4 in 32-bit arithmetic.
const sessionTimeout = 6 * 24 * time.Hour

func (v Variant) buildStandaloneSettings() map[string]string {
	timeout := strconv.FormatInt(sessionTimeout.Milliseconds(), 10)
	settings := map[string]string{
		"zookeeper.session.timeout.localHBaseCluster": timeout,
		"hbase.zookeeper.property.maxSessionTimeout":  timeout,
	}
	if r, _ := findRelease(v.Version); r.listensOnAllInterfaces {
		settings["hbase.regionserver.hostname"] = "localhost" // later renamed to hbase.unsafe.regionserver.hostname
	}
	if v.RegionServerCount > 1 {
		count := strconv.Itoa(v.RegionServerCount)
		settings["hbase.regionservers"], settings[regionServerPortSetting] = count, "0"
		settings["hbase.master.wait.on.regionservers.mintostart"] = count
		settings["hbase.master.wait.on.regionservers.maxtostart"] = count
	}
	return settings
}

// The log level is WARN, except for HMaster, whose INFO messages signal readiness, and
// PerformanceEvaluation, whose INFO messages are its results. The jars from Maven use reload4j; a
// binary distribution of HBase 2.5 or later uses Log4j 2.
const (
	logPattern = "%d{yyyy-MM-dd HH:mm:ss,SSS} %-5p [%t] %c{2}: %m%n"

	log4jProperties = `log4j.rootLogger=WARN,console
log4j.appender.console=org.apache.log4j.ConsoleAppender
log4j.appender.console.target=System.err
log4j.appender.console.layout=org.apache.log4j.PatternLayout
log4j.appender.console.layout.ConversionPattern=` + logPattern + `
log4j.logger.org.apache.hadoop.hbase.master.HMaster=INFO
log4j.logger.org.apache.hadoop.hbase.PerformanceEvaluation=INFO
`
	log4j2Properties = `rootLogger.level=WARN
rootLogger.appenderRef.console.ref=console
appender.console.type=Console
appender.console.name=console
appender.console.target=SYSTEM_ERR
appender.console.layout.type=PatternLayout
appender.console.layout.pattern=` + logPattern + `
logger.master.name=org.apache.hadoop.hbase.master.HMaster
logger.master.level=INFO
logger.peer.name=org.apache.hadoop.hbase.PerformanceEvaluation
logger.peer.level=INFO
`
)

func writeConfiguration(dir string, settings map[string]string) error {
	site, err := siteconfig.Properties(settings).EncodeXML()
	if err != nil {
		return err
	}
	return writeFiles(dir, map[string][]byte{
		siteconfig.FileName: site,
		"core-site.xml":     site, // for Hadoop's own classes
		"hdfs-site.xml":     site,
		"log4j.properties":  []byte(log4jProperties),
		"log4j2.properties": []byte(log4j2Properties),
	})
}
