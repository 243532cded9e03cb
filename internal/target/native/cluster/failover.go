package cluster

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/rpc"
)

const maxProbedServers = 8

// isFailoverExpected reports whether cause is from a region server or a master, and another server of
// the same kind responds to a ping within timeout. A registration is not sufficient, because a frozen
// server retains it until its session expires.
func (c *Cluster) isFailoverExpected(ctx context.Context, cause *rpc.ConnectionError, timeout time.Duration) bool {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	// An error leaves no server to ping. Failover is impossible without the registry.
	switch cause.Peer {
	case rpc.ClientService.GetPeerName():
		servers, _ := c.registry.sampleRegionServers(ctx)
		return c.hasResponsiveServer(ctx, servers, rpc.ClientService, cause.Address)
	case rpc.MasterService.GetPeerName():
		masters, _ := c.registry.listMasters(ctx)
		return c.hasResponsiveServer(ctx, masters, rpc.MasterService, cause.Address)
	}
	return false
}

func (c *Cluster) hasResponsiveServer(ctx context.Context, servers []protocol.ServerName, service *rpc.Service, failedAddress string) bool {
	servers = slices.DeleteFunc(servers, func(server protocol.ServerName) bool { return server.Address == failedAddress })
	rand.Shuffle(len(servers), func(i, j int) { servers[i], servers[j] = servers[j], servers[i] })
	servers = servers[:min(len(servers), maxProbedServers)]
	pingErrors := make(chan error, len(servers))
	for _, server := range servers {
		go func() {
			_, err := c.pool.Call(ctx, server.Address, service, service.NewPingRequest())
			pingErrors <- err
		}()
	}
	for range servers {
		err := <-pingErrors
		// A backup master responds to every call with an exception.
		if _, isException := errors.AsType[*protocol.Exception](err); err == nil || IsOverloaded(err) || isException && service == rpc.MasterService {
			return true
		}
	}
	return false
}

func (c *Cluster) findMasterAddress(ctx context.Context) (string, error) {
	master, err := c.registry.findMaster(ctx)
	switch {
	case master.Address != "" || err != nil:
		return master.Address, err
	case c.isFailoverExpected(ctx, &rpc.ConnectionError{Peer: rpc.MasterService.GetPeerName()}, c.timeout/4):
		return "", TransientError("no backup master has become active")
	}
	return "", c.registry.newNoMasterError()
}

func (c *Cluster) findMetaAddress(ctx context.Context) (string, error) {
	server, err := c.registry.findMetaServer(ctx)
	if server.Address == "" && err == nil {
		err = TransientError("hbase:meta is not open on any server")
	}
	return server.Address, err
}
