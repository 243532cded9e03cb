package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/hbase2pb"
	"github.com/hbrun/hbrun/internal/protocol/rpc"
)

// A registry locates the servers of a cluster. Its methods do not retry.
type registry interface {
	getAddress() string
	// findMaster and findMetaServer return the zero ServerName if no server has the role.
	findMaster(context.Context) (protocol.ServerName, error)
	findMetaServer(context.Context) (protocol.ServerName, error)
	// listMasters returns the active master and the backup masters.
	listMasters(context.Context) ([]protocol.ServerName, error)
	listRegionServers(context.Context) ([]protocol.ServerName, error)
	// sampleRegionServers may omit servers, but does not depend on the master.
	sampleRegionServers(context.Context) ([]protocol.ServerName, error)
	newNoMasterError() error
}

// An rpcRegistry queries the ClientMetaService of masters and region servers.
type rpcRegistry struct {
	cluster          *Cluster
	bootstrapServers []string

	mu sync.Mutex
	// endpoints start with the one that responded last.
	endpoints []registryEndpoint
}

type registryEndpoint struct {
	address string
	service *rpc.Service
}

// connectRegistry fails fast on a wrong address, whereas later queries wait for the servers to recover.
func (c *Cluster) connectRegistry(ctx context.Context, bootstrapServers []string) error {
	r := &rpcRegistry{cluster: c, bootstrapServers: bootstrapServers}
	c.registry = r
	// The role of a bootstrap server determines its Kerberos principal, and is unknown.
	for _, service := range []*rpc.Service{rpc.MasterRegistryService, rpc.RegionServerRegistryService} {
		for _, address := range bootstrapServers {
			r.endpoints = append(r.endpoints, registryEndpoint{address, service})
		}
	}
	_, err := r.queryServers(ctx, protocol.GetActiveMasterMethod)
	if connectionError, ok := errors.AsType[*rpc.ConnectionError](err); ok {
		if strings.Contains(connectionError.Problem, "UnknownServiceException") {
			return fmt.Errorf("%s at %s has no connection registry, which requires a master of HBase 2.3 or a region server of HBase 2.5", connectionError.Peer, connectionError.Address)
		}
		return err
	}
	// The other servers replace bootstrap servers that fail later. Older versions lack these methods.
	_, _ = r.listMasters(ctx)
	_, _ = r.sampleRegionServers(ctx)
	return nil
}

func (r *rpcRegistry) getAddress() string { return strings.Join(r.bootstrapServers, ",") }

func (r *rpcRegistry) findMaster(ctx context.Context) (protocol.ServerName, error) {
	return r.findServer(ctx, protocol.GetActiveMasterMethod)
}

func (r *rpcRegistry) findMetaServer(ctx context.Context) (protocol.ServerName, error) {
	return r.findServer(ctx, protocol.GetMetaLocationsMethod)
}

func (r *rpcRegistry) findServer(ctx context.Context, method string) (protocol.ServerName, error) {
	servers, err := r.queryServers(ctx, method)
	if len(servers) == 0 {
		return protocol.ServerName{}, err
	}
	return servers[0], nil
}

// listMasters returns every server that may be a master. One response is not sufficient: a region server
// that started before the cluster's first master lists no backups, and HBase 2.3 lacks the method.
func (r *rpcRegistry) listMasters(ctx context.Context) (masters []protocol.ServerName, _ error) {
	listed, err := r.queryServers(ctx, protocol.GetMastersMethod)
	r.addEndpoints(listed, rpc.MasterRegistryService)
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, endpoint := range r.endpoints {
		if endpoint.service == rpc.MasterRegistryService {
			masters = append(masters, protocol.ServerName{Address: endpoint.address})
		}
	}
	return masters, err
}

func (r *rpcRegistry) listRegionServers(ctx context.Context) (servers []protocol.ServerName, _ error) {
	request := &hbase2pb.GetClusterStatusRequest{Options: []hbase2pb.GetClusterStatusRequest_Option{hbase2pb.GetClusterStatusRequest_SERVERS_NAME}}
	var response hbase2pb.GetClusterStatusResponse
	err := r.cluster.callMasterOnce(ctx, "GetClusterStatus", request, &response)
	for _, name := range response.GetClusterStatus().GetServersName() {
		servers = append(servers, protocol.DecodeServerName(name))
	}
	return servers, err
}

func (r *rpcRegistry) sampleRegionServers(ctx context.Context) ([]protocol.ServerName, error) {
	servers, err := r.queryServers(ctx, protocol.GetBootstrapNodesMethod)
	if isUnknownMethod(err) {
		return r.listRegionServers(ctx) // before HBase 2.5, these have no registry
	}
	r.addEndpoints(servers, rpc.RegionServerRegistryService)
	return servers, err
}

func isUnknownMethod(err error) bool {
	exception, ok := errors.AsType[*protocol.Exception](err)
	return ok && strings.Contains(exception.Error(), "UnsupportedOperationException")
}

func (r *rpcRegistry) newNoMasterError() error {
	return &rpc.ConnectionError{Peer: rpc.MasterRegistryService.GetPeerName(), Address: r.getAddress(), Problem: "lists no active HBase master"}
}

func (r *rpcRegistry) addEndpoints(servers []protocol.ServerName, service *rpc.Service) {
	const maxEndpoints = 32 // limits the calls of one query
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, server := range servers {
		if endpoint := (registryEndpoint{server.Address, service}); len(r.endpoints) < maxEndpoints && !slices.Contains(r.endpoints, endpoint) {
			r.endpoints = append(r.endpoints, endpoint)
		}
	}
}

func (r *rpcRegistry) preferEndpoint(endpoint registryEndpoint) {
	r.mu.Lock()
	defer r.mu.Unlock()
	index := slices.Index(r.endpoints, endpoint)
	r.endpoints[0], r.endpoints[index] = endpoint, r.endpoints[0]
}

// queryServers returns the first non-empty response to method. It calls the next endpoint when a call
// fails or is slow, so that a frozen server does not delay the query by a whole timeout.
func (r *rpcRegistry) queryServers(ctx context.Context, method string) ([]protocol.ServerName, error) {
	type result struct {
		index   int
		servers []protocol.ServerName
		err     error
	}
	r.mu.Lock()
	endpoints := slices.Clone(r.endpoints)
	r.mu.Unlock()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	results, errs := make(chan result, len(endpoints)), make([]error, len(endpoints))
	for startedCount, finishedCount := 0, 0; finishedCount < len(endpoints); {
		var hedgeTimer <-chan time.Time
		if index := startedCount; index < len(endpoints) {
			go func() {
				servers, err := r.queryEndpoint(ctx, endpoints[index], method)
				results <- result{index, servers, err}
			}()
			startedCount++
			hedgeTimer = time.After(r.cluster.timeout / time.Duration(8*len(endpoints)))
		}
		select {
		case <-hedgeTimer:
		case finished := <-results:
			if len(finished.servers) > 0 {
				r.preferEndpoint(endpoints[finished.index])
				return finished.servers, nil
			}
			finishedCount++
			errs[finished.index] = finished.err
		}
	}
	// The response of a server, even an empty one, says more than the failure to reach another.
	index := slices.IndexFunc(errs, func(err error) bool {
		_, isConnectionError := errors.AsType[*rpc.ConnectionError](err)
		return !isConnectionError
	})
	return nil, errs[max(index, 0)]
}

func (r *rpcRegistry) queryEndpoint(ctx context.Context, endpoint registryEndpoint, method string) ([]protocol.ServerName, error) {
	response, err := r.cluster.pool.Call(ctx, endpoint.address, endpoint.service, rpc.Request{Method: method, HighPriority: true})
	if err != nil {
		return nil, err
	}
	return protocol.DecodeRegistryResponse(method, response)
}
