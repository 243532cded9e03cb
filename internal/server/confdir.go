package server

import (
	"os"
	"path/filepath"
	"strconv"

	"github.com/hbrun/hbrun/internal/hbase/siteconfig"
)

// writeConfDir creates a directory with the hbase-site.xml of a client. It returns the directory
// even with an error, so that the caller can remove it.
func writeConfDir(host string, zkPort int, rpcAddress string) (string, error) {
	directory, err := os.MkdirTemp("", "hbrun-serve-")
	if err != nil {
		return "", err
	}
	content, err := siteconfig.Properties{
		siteconfig.ZooKeeperQuorum:     host,
		siteconfig.ZooKeeperClientPort: strconv.Itoa(zkPort),
		// The RPC registries use these in place of ZooKeeper. HBase 3 does so by default.
		siteconfig.BootstrapServers: rpcAddress,
		"hbase.masters":             rpcAddress,
		// HFileOutputFormat2 writes its partition file here. The default is below /user.
		"hbase.fs.tmp.dir": filepath.Join(directory, "staging"),
	}.EncodeXML()
	if err != nil {
		return directory, err
	}
	return directory, os.WriteFile(filepath.Join(directory, siteconfig.FileName), content, 0o644)
}
