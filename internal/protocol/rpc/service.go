package rpc

import "github.com/hbrun/hbrun/internal/protocol"

// A Service is a set of RPC methods. A connection is bound to one service.
type Service struct {
	name       string
	peerName   string
	pingMethod string // accepts an empty request and has no effect
	isOnMaster bool
}

// The services that hbrun calls.
var (
	ClientService = &Service{name: "ClientService", peerName: "the region server", pingMethod: protocol.MultiMethod}
	AdminService  = &Service{name: "AdminService", peerName: "the region server", pingMethod: "GetServerInfo"}
	MasterService = &Service{name: "MasterService", peerName: "the master", pingMethod: "IsMasterRunning", isOnMaster: true}
	// The two registry services differ in the Kerberos principal that they expect of the server.
	MasterRegistryService       = &Service{name: "ClientMetaService", peerName: "the bootstrap server", pingMethod: "GetClusterId", isOnMaster: true}
	RegionServerRegistryService = &Service{name: "ClientMetaService", peerName: "the bootstrap server", pingMethod: "GetClusterId"}
)

// GetPeerName returns the ConnectionError.Peer of a server that provides the service.
func (s *Service) GetPeerName() string { return s.peerName }

// NewPingRequest returns a request that only verifies that the server responds.
func (s *Service) NewPingRequest() Request { return Request{Method: s.pingMethod, HighPriority: true} }
