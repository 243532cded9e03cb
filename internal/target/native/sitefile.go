package native

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/siteconfig"
)

// ReadSiteFile derives a Config from a cluster's hbase-site.xml.
func ReadSiteFile(file string) (config Config, err error) {
	if err := config.loadSite(file); err != nil {
		return Config{}, err
	}
	if err := config.selectRegistry(); err != nil {
		return Config{}, fmt.Errorf("%s: %w", file, err)
	}
	if filepath.Base(file) == siteconfig.FileName {
		config.ConfDir, err = filepath.Abs(filepath.Dir(file))
	}
	return config, err
}

func (c *Config) loadSite(file string) (err error) {
	c.Site, err = siteconfig.ReadClientFiles(file)
	if rootDir := c.Site.GetValue(siteconfig.RootDir, ""); strings.Contains(rootDir, ":/") && !strings.Contains(rootDir, "${") {
		c.RootDir = rootDir
	}
	return err
}

// selectRegistry sets both kinds of address if the site does not name a registry class, because the
// default is ZooKeeper in HBase 2 and the bootstrap servers in HBase 3. No address has a default: it
// would select another cluster if a Java client gets its addresses from elsewhere.
func (c *Config) selectRegistry() (err error) {
	class := hbase.GetSimpleClassName(c.Site.GetValue(siteconfig.RegistryClass, ""))
	serversName := siteconfig.BootstrapServers
	if class == "MasterRegistry" || c.Site[serversName] == "" {
		serversName = siteconfig.Masters
	}
	if !strings.HasPrefix(class, "ZK") {
		c.BootstrapServers, err = readAddresses(c.Site, serversName, "hbase.master.port", defaultMasterPort)
	}
	if err != nil || len(c.BootstrapServers) > 0 && (class == "RpcConnectionRegistry" || class == "MasterRegistry") {
		return err
	}
	quorumName, portName := siteconfig.ZooKeeperQuorum, siteconfig.ZooKeeperClientPort
	if _, isSet := c.Site[siteconfig.ClientZooKeeperQuorum]; isSet {
		quorumName = siteconfig.ClientZooKeeperQuorum
		if _, isSet := c.Site[siteconfig.ClientZooKeeperPort]; isSet {
			portName = siteconfig.ClientZooKeeperPort
		}
	}
	quorum, quorumErr := readAddresses(c.Site, quorumName, portName, defaultZooKeeperPort)
	zNode, zNodeErr := c.Site.GetResolvedValue(siteconfig.ZNodeParent, defaultZNode)
	c.Quorum, c.ZNode = quorum, path.Clean("/"+zNode)
	if err := cmp.Or(quorumErr, zNodeErr); err != nil || len(c.Quorum)+len(c.BootstrapServers) > 0 {
		return err
	}
	return fmt.Errorf("%s is not set; add it or %s, or use a target such as zk://localhost:%s",
		quorumName, siteconfig.BootstrapServers, c.Site.GetValue(portName, defaultZooKeeperPort))
}

// readAddresses returns nil if the property hostsName is not set.
func readAddresses(site siteconfig.Properties, hostsName, portName, defaultPort string) ([]string, error) {
	hosts, err := site.GetResolvedValue(hostsName, "")
	entries := strings.FieldsFunc(hosts, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
	if len(entries) == 0 {
		return nil, err
	}
	port, err := site.GetResolvedValue(portName, defaultPort)
	if err != nil {
		return nil, err
	}
	addresses, err := parseAddresses(strings.Join(entries, ","), port)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", hostsName, err)
	}
	return addresses, nil
}

// buildClientSite returns config.Site with the properties that make a Java client use config's addresses.
func buildClientSite(config Config) siteconfig.Properties {
	const registryPackage = "org.apache.hadoop.hbase.client."
	site := siteconfig.Properties{}
	maps.Copy(site, config.Site)
	if len(config.Quorum) == 0 {
		site[siteconfig.RegistryClass], site[siteconfig.BootstrapServers] = registryPackage+"RpcConnectionRegistry", strings.Join(config.BootstrapServers, ",")
		return site
	}
	delete(site, siteconfig.ClientZooKeeperQuorum)
	site[siteconfig.RegistryClass] = registryPackage + "ZKConnectionRegistry" // by default, an HBase 3 client ignores ZooKeeper
	site[siteconfig.ZooKeeperQuorum], site[siteconfig.ZNodeParent] = strings.Join(config.Quorum, ","), config.ZNode
	_, site[siteconfig.ZooKeeperClientPort], _ = net.SplitHostPort(config.Quorum[0])
	return site
}

// writeTemporaryConfDir creates a directory, which only the user can read, with a client's configuration.
func writeTemporaryConfDir(config Config) (string, error) {
	content, err := buildClientSite(config).EncodeXML()
	if err != nil {
		return "", err
	}
	directory, err := os.MkdirTemp("", "hbrun-conf-")
	if err != nil {
		return "", err
	}
	names := []string{siteconfig.FileName}
	if config.Site != nil {
		names = append(names, "core-site.xml") // Hadoop's Kerberos login does not read hbase-site.xml
	}
	for _, name := range names {
		if err := os.WriteFile(filepath.Join(directory, name), content, 0o600); err != nil {
			return "", errors.Join(err, os.RemoveAll(directory))
		}
	}
	return directory, nil
}
