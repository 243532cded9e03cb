package native

import (
	"context"
	"errors"
	"net"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/hbrun/hbrun/internal/protocol/rpc"
	"github.com/hbrun/hbrun/internal/testutil/errtest"
	"github.com/hbrun/hbrun/internal/testutil/faultproxy"
	"github.com/hbrun/hbrun/internal/testutil/hbasetest"
)

func TestDialErrorNamesTheCause(t *testing.T) {
	server := hbasetest.GetSharedServer(t)
	closed, unresponsive := faultproxy.StartProxy(t, server.ZK), faultproxy.StartProxy(t, server.ZK)
	closed.Close()
	unresponsive.SetRule(faultproxy.DropAll)
	httpServer := httptest.NewServer(nil)
	t.Cleanup(httpServer.Close)

	// redirectRegionServer replaces the dialer for the region server only.
	redirectRegionServer := func(dialServer func(context.Context) (net.Conn, error)) Config {
		_, regionPort, _ := net.SplitHostPort(server.RegionServer)
		return Config{Quorum: []string{server.ZK}, Dial: func(ctx context.Context, address string) (net.Conn, error) {
			if _, port, _ := net.SplitHostPort(address); port == regionPort {
				return dialServer(ctx)
			}
			return rpc.DialTCP(ctx, address)
		}}
	}
	// This resolver has no name server, so no DNS query leaves the machine.
	offlineDialer := net.Dialer{Resolver: &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		return nil, errors.New("no name server")
	}}}
	for name, test := range map[string]struct {
		config   Config
		expected string
	}{
		"closed port":                         {Config{Quorum: []string{closed.GetAddress()}}, "ZooKeeper at " + closed.GetAddress() + " refuses connections"},
		"unresponsive ZooKeeper":              {Config{Quorum: []string{unresponsive.GetAddress()}}, "ZooKeeper at " + unresponsive.GetAddress()},
		"other protocol instead of ZooKeeper": {Config{Quorum: []string{server.RegionServer}}, "does not use the ZooKeeper protocol"},
		"wrong parent znode":                  {Config{Quorum: []string{server.ZK}, ZNode: "/other"}, "has no HBase under /other; there is one under /hbase"},
		"no active master":                    {Config{Quorum: []string{server.ZK}, ZNode: "/zookeeper"}, "lists no active HBase master"},
		"other protocol instead of HBase RPC": {redirectRegionServer(func(ctx context.Context) (net.Conn, error) {
			return rpc.DialTCP(ctx, httpServer.Listener.Addr().String())
		}), "the region server at localhost:"},
		"unresolvable advertised host name": {
			redirectRegionServer(func(ctx context.Context) (net.Conn, error) {
				return offlineDialer.DialContext(ctx, "tcp", "container.invalid:1")
			}),
			"container.invalid does not resolve on this machine. The server advertises this host name",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// The ZooKeeper library waits 1 s before it reconnects, so a shorter timeout can expire first on a busy machine.
			test.config.Timeout = 5 * time.Second
			_, err := Dial(t.Context(), test.config)
			t.Log(err)
			errtest.AssertErrorContains(t, err, test.expected)
		})
	}
	t.Run("one available ZooKeeper server of three is sufficient", func(t *testing.T) {
		t.Parallel()
		dialTarget(t, Config{Quorum: []string{closed.GetAddress(), unresponsive.GetAddress(), server.ZK}, Timeout: 4 * time.Second})
	})
}
