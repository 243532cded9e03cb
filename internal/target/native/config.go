package native

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/hbrun/hbrun/internal/hbase/siteconfig"
	"github.com/hbrun/hbrun/internal/protocol/rpc"
	"github.com/hbrun/hbrun/internal/protocol/urloption"
)

// Config specifies how to connect to a cluster.
type Config struct {
	// Quorum lists the ZooKeeper servers as host:port.
	Quorum []string
	// ZNode is the cluster's parent znode. The default is /hbase.
	ZNode string
	// BootstrapServers lists masters or region servers as host:port. They locate the cluster if Quorum
	// is empty or unavailable.
	BootstrapServers []string
	// ConfDir is an optional directory that contains the cluster's hbase-site.xml.
	ConfDir string
	// Site has the cluster's properties, which select Kerberos and TLS. It may be nil.
	Site siteconfig.Properties
	// RootDir is hbase.rootdir, which bulk loads require. By default it is obtained from the cluster.
	RootDir string
	// Timeout limits how long a server may be unresponsive or unreachable. The default is urloption.DefaultTimeout.
	Timeout time.Duration
	// Dial opens all ZooKeeper and RPC connections. The default is rpc.DialTCP.
	Dial rpc.Dialer
}

// The schemes of the URLs that ParseURL accepts.
const (
	ZooKeeperScheme = "zk"
	RPCScheme       = "hbase+rpc"
)

const (
	defaultZNode         = "/hbase"
	defaultZooKeeperPort = "2181"
	defaultMasterPort    = "16000"
)

// ParseURL parses a URL such as zk://host:2181,host2/hbase?timeout=30s or hbase+rpc://host:16000,host2.
// As in an HBase cluster key, a host without a port uses the port of the last host, if that has one.
func ParseURL(url string) (Config, error) {
	config, err := parseURLParts(url)
	if err == nil {
		return config, nil
	}
	form := "zk://host:2181,host2/hbase"
	if strings.HasPrefix(url, RPCScheme) {
		form = "hbase+rpc://host:16000,host2"
	}
	return Config{}, fmt.Errorf("invalid target %q (expected the form %s): %w", url, form, err)
}

func parseURLParts(url string) (config Config, _ error) {
	scheme, rest, _ := strings.Cut(url, "://")
	rest, query, _ := strings.Cut(rest, "?")
	hosts, zNode, _ := strings.Cut(rest, "/")
	_, lastPort, _ := net.SplitHostPort(hosts[strings.LastIndex(hosts, ",")+1:])
	var err error
	switch {
	case scheme == ZooKeeperScheme:
		config.ZNode = path.Clean("/" + cmp.Or(zNode, defaultZNode))
		config.Quorum, err = parseAddresses(hosts, cmp.Or(lastPort, defaultZooKeeperPort))
	case scheme != RPCScheme:
		err = errors.New("it does not start with zk:// or hbase+rpc://")
	case zNode != "":
		err = fmt.Errorf("it has the path /%s, but only a zk:// URL has a znode", zNode)
	default:
		config.BootstrapServers, err = parseAddresses(hosts, cmp.Or(lastPort, defaultMasterPort))
	}
	if err != nil {
		return config, err
	}
	return config, config.applyURLOptions(query)
}

func (c *Config) applyURLOptions(query string) error {
	timeout, options, timeoutErr := urloption.CutTimeout(query)
	confPath, options, confErr := urloption.CutConfPath(options)
	if len(options) > 0 {
		return fmt.Errorf("unknown option %q; the options are timeout and conf, as in ?timeout=30s&conf=/etc/hbase/conf", options[0])
	}
	c.Timeout = timeout
	if err := cmp.Or(timeoutErr, confErr); err != nil || confPath == "" {
		return err
	}
	return c.loadSite(siteconfig.ResolveSiteFile(confPath))
}

func parseAddresses(hosts, defaultPort string) (addresses []string, _ error) {
	for entry := range strings.SplitSeq(hosts, ",") {
		entry = strings.TrimSpace(entry)
		host, port, err := net.SplitHostPort(entry)
		if err != nil {
			host, port, err = net.SplitHostPort(entry + ":" + defaultPort)
		}
		if err != nil || host == "" {
			return nil, fmt.Errorf("%q is not a host or host:port", entry)
		}
		if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 {
			return nil, fmt.Errorf("%q is not a port from 1 to 65535", port)
		}
		addresses = append(addresses, net.JoinHostPort(host, port))
	}
	return addresses, nil
}
