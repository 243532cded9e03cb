// Package cluster locates the servers and regions of an HBase cluster, tracks them as they move,
// implements the retry policy, and executes master procedures.
package cluster

import (
	"context"
	"sync/atomic"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/rpc"
)

// A Cluster is safe for concurrent use.
type Cluster struct {
	registry     registry
	zooKeeper    *zooKeeper // nil with an RPC registry
	parentZNode  string
	pool         *rpc.Pool
	timeout      time.Duration
	master, meta serverRole
	lastOutage   atomic.Pointer[outage]
	rootDir      atomic.Pointer[string]
}

// A serverRole is a role, such as active master, whose server address is in the registry.
type serverRole struct {
	service       *rpc.Service
	findAddress   func(context.Context) (string, error)
	cachedAddress atomic.Pointer[string]
}

// An outage is a connection error that a call has stopped retrying.
type outage struct {
	cause      error
	detectedAt time.Time
}

// Connect locates a cluster through ZooKeeper. It returns after the master and the server of
// hbase:meta have responded.
func Connect(ctx context.Context, quorum []string, parentZNode string, options rpc.PoolOptions) (*Cluster, error) {
	return openCluster(ctx, options, func(c *Cluster) (err error) {
		c.zooKeeper, err = connectZooKeeper(quorum, options.Dial, options.Timeout)
		if err != nil {
			return err
		}
		c.parentZNode, c.registry = parentZNode, zooKeeperRegistry{c.zooKeeper, parentZNode}
		return c.verifyParentZNode(ctx)
	})
}

// ConnectWithoutZooKeeper is like Connect, but queries bootstrapServers, which are masters or region servers.
func ConnectWithoutZooKeeper(ctx context.Context, bootstrapServers []string, options rpc.PoolOptions) (*Cluster, error) {
	return openCluster(ctx, options, func(c *Cluster) error { return c.connectRegistry(ctx, bootstrapServers) })
}

func openCluster(ctx context.Context, options rpc.PoolOptions, openRegistry func(*Cluster) error) (*Cluster, error) {
	c := &Cluster{pool: rpc.NewPool(options), timeout: options.Timeout}
	c.master.service, c.master.findAddress = rpc.MasterService, c.findMasterAddress
	c.meta.service, c.meta.findAddress = rpc.ClientService, c.findMetaAddress
	err := openRegistry(c)
	if err == nil {
		err = c.pingRole(ctx, &c.master)
	}
	if err == nil {
		err = c.pingRole(ctx, &c.meta)
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Close closes all connections, which ends all calls and leases.
func (c *Cluster) Close() {
	c.pool.Close()
	if c.HasZooKeeper() {
		c.zooKeeper.Close()
	}
}

// HasZooKeeper is false after ConnectWithoutZooKeeper.
func (c *Cluster) HasZooKeeper() bool { return c.zooKeeper != nil }

// GetAddress returns the quorum with its znode, or the bootstrap servers.
func (c *Cluster) GetAddress() string { return c.registry.getAddress() }

// ListLiveServers returns the registered region servers, without retries.
func (c *Cluster) ListLiveServers(ctx context.Context) ([]protocol.ServerName, error) {
	return c.registry.listRegionServers(ctx)
}

// GetTimeout returns how long a server may be unresponsive or unreachable.
func (c *Cluster) GetTimeout() time.Duration { return c.timeout }

// GetRecentOutage returns the connection error that ended a call within the last timeout period, or
// nil. Subsequent operations use it to fail fast.
func (c *Cluster) GetRecentOutage() error {
	if last := c.lastOutage.Load(); last != nil && time.Since(last.detectedAt) < c.timeout {
		return last.cause
	}
	return nil
}

// CallRegionServer sends one ClientService request to server, without retries.
func (c *Cluster) CallRegionServer(ctx context.Context, server protocol.ServerName, request rpc.Request) (protocol.Payload, error) {
	return c.pool.Call(ctx, server.Address, rpc.ClientService, request)
}

// callRole sends one request, without retries. An error invalidates the cached address, unless the server is only overloaded.
func (c *Cluster) callRole(ctx context.Context, role *serverRole, request rpc.Request) (protocol.Payload, error) {
	address := role.cachedAddress.Load()
	if address == nil {
		found, err := role.findAddress(ctx)
		if err != nil {
			return protocol.Payload{}, err
		}
		address = &found
		role.cachedAddress.Store(address)
	}
	response, err := c.pool.Call(ctx, *address, role.service, request)
	if err != nil && !IsOverloaded(err) {
		role.cachedAddress.CompareAndSwap(address, nil)
	}
	return response, err
}

func (c *Cluster) pingRole(ctx context.Context, role *serverRole) error {
	return c.RunWithRetries(ctx, func() error {
		_, err := c.callRole(ctx, role, role.service.NewPingRequest())
		return err
	})
}

// callService sends one request without retries or a busy timeout, and decodes the result into response.
func (c *Cluster) callService(ctx context.Context, server protocol.ServerName, service *rpc.Service, method string, request, response proto.Message) error {
	payload, err := c.pool.Call(ctx, server.Address, service, rpc.Request{Method: method, Payload: protocol.MarshalPayload(request), LongRunning: true})
	if err != nil {
		return err
	}
	return protocol.UnmarshalMessage(payload.Message, response)
}
