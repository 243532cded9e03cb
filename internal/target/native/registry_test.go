package native

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/siteconfig"
	"github.com/hbrun/hbrun/internal/protocol/rpc"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/testutil/errtest"
	"github.com/hbrun/hbrun/internal/testutil/faultproxy"
	"github.com/hbrun/hbrun/internal/testutil/hbasetest"
)

func mustParseURL(t *testing.T, url string) Config {
	t.Helper()
	config, err := ParseURL(url)
	requireNoError(t, err)
	return config
}

// forbidZooKeeper fails the test if the target connects to the server's ZooKeeper.
func forbidZooKeeper(t *testing.T, config Config, server hbasetest.Server) Config {
	config.Dial = func(ctx context.Context, address string) (net.Conn, error) {
		if address == server.ZK {
			t.Error("the target connected to ZooKeeper")
			return nil, errors.ErrUnsupported
		}
		return rpc.DialTCP(ctx, address)
	}
	return config
}

func writeSiteDirectory(t *testing.T, site siteconfig.Properties) (directory string) {
	content, err := site.EncodeXML()
	requireNoError(t, err)
	directory = t.TempDir()
	requireNoError(t, os.WriteFile(filepath.Join(directory, siteconfig.FileName), content, 0o600))
	return directory
}

func TestSiteFileSelectsRegistry(t *testing.T) {
	const registryPackage = "org.apache.hadoop.hbase.client."
	for _, test := range []struct{ class, quorum, servers, masters, expected string }{
		{"", "", "a:1, b:2", "m", "|a:1,b:2"},
		{"", "z", "a:1", "", "z:2181|a:1"},
		{"", "", "", "m", "|m:16000"},
		{registryPackage + "ZKConnectionRegistry", "z", "a:1", "m", "z:2181|"},
		{registryPackage + "RpcConnectionRegistry", "z", "a:1", "m", "|a:1"},
		{registryPackage + "RpcConnectionRegistry", "z", "", "m:3", "|m:3"},
		{registryPackage + "RpcConnectionRegistry", "z", "", "", "z:2181|"},
		{registryPackage + "MasterRegistry", "z", "a:1", "m", "|m:16000"},
	} {
		config, err := ReadSiteFile(siteconfig.ResolveSiteFile(writeSiteDirectory(t, siteconfig.Properties{
			siteconfig.RegistryClass: test.class, siteconfig.ZooKeeperQuorum: test.quorum, siteconfig.BootstrapServers: test.servers, siteconfig.Masters: test.masters,
		})))
		if actual := strings.Join(config.Quorum, ",") + "|" + strings.Join(config.BootstrapServers, ","); actual != test.expected || err != nil {
			t.Errorf("%+v: actual %s, %v", test, actual, err)
		}
	}
}

func TestBootstrapServersReplaceZooKeeper(t *testing.T) {
	server := hbasetest.GetSharedServer(t)
	closed, frozen := faultproxy.StartProxy(t, server.RegionServer), faultproxy.StartProxy(t, server.RegionServer)
	closed.Close()
	frozen.SetRule(faultproxy.DropAll)
	t.Run("one available server of three is sufficient", func(t *testing.T) {
		config := mustParseURL(t, "hbase+rpc://"+closed.GetAddress()+","+frozen.GetAddress()+","+server.RegionServer)
		verifyReadsAndWrites(t, forbidZooKeeper(t, config, server), target.LoadOptions{Bulk: true})
	})
	t.Run("other servers replace a bootstrap server that fails", func(t *testing.T) {
		bootstrap := faultproxy.StartProxy(t, server.RegionServer)
		config, proxies := addProxies(t, mustParseURL(t, "hbase+rpc://"+bootstrap.GetAddress()))
		testTable := createTable(t, config)
		bootstrap.Close()
		// A lost request invalidates the cached address of hbase:meta.
		proxies.getRegionServerProxy(t, testTable).SetRule(dropNextRequest())
		assertEqual(t, len(listRegions(t, testTable)), 1)
		servers, err := testTable.cluster.ListLiveServers(t.Context())
		requireNoError(t, err)
		assertEqual(t, len(servers) == 1 && servers[0] == listRegions(t, testTable)[0].Server, true)
	})
	t.Run("a site with both kinds of address falls back", func(t *testing.T) {
		config := Config{Quorum: []string{closed.GetAddress()}, BootstrapServers: []string{server.RegionServer}}
		mustGet(t, createTable(t, config), "row", hbase.Query{})
		config.BootstrapServers = config.Quorum
		assertDialFails(t, config, "ZooKeeper at "+closed.GetAddress()+" refuses connections, and the bootstrap server at "+closed.GetAddress()+" refuses connections")
	})
	t.Run("a frozen server fails after the timeout", func(t *testing.T) {
		_, err := Dial(t.Context(), Config{BootstrapServers: []string{frozen.GetAddress()}, Timeout: time.Second})
		errtest.AssertErrorContains(t, err, "the bootstrap server at "+frozen.GetAddress()+" did not respond")
	})
	t.Run("the environment has the servers and the properties of conf", func(t *testing.T) {
		confDir := writeSiteDirectory(t, siteconfig.Properties{"custom": "value", siteconfig.BootstrapServers: "overridden:1"})
		environment, err := dialTarget(t, mustParseURL(t, "hbase+rpc://"+server.RegionServer+"?conf="+confDir)).getEnvironment()
		requireNoError(t, err)
		assertEqual(t, len(environment), 1)
		actual, err := siteconfig.ReadFile(siteconfig.ResolveSiteFile(strings.TrimPrefix(environment[0], "HBASE_CONF_DIR=")))
		expected := siteconfig.Properties{
			"custom": "value", siteconfig.BootstrapServers: server.RegionServer, siteconfig.RegistryClass: "org.apache.hadoop.hbase.client.RpcConnectionRegistry",
		}
		if diff := cmp.Diff(expected, actual); diff != "" || err != nil {
			t.Errorf("%v\n%s", err, diff)
		}
	})
}
