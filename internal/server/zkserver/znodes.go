package zkserver

import (
	"maps"
	"net"
	"path"
	"slices"
	"strings"

	"github.com/hbrun/hbrun/internal/protocol"
)

const (
	parentZNode = "/hbase"
	leasePrefix = parentZNode + "/hbrun-"
)

// A znode is a lease if it has an owner, and is otherwise immutable.
type znode struct {
	data                       []byte
	children                   []string
	owner                      *session
	version                    int32
	creationZxid, modifiedZxid int64
	creationTime, modifiedTime int64 // in Unix milliseconds
}

// findZNode returns nil if zNodePath does not exist. It requires s.mutex.
func (s *Server) findZNode(zNodePath string, localAddress net.Addr) *znode {
	node := &znode{creationZxid: 1, modifiedZxid: 1, creationTime: s.backend.StartCode, modifiedTime: s.backend.StartCode}
	server := s.backend.GetServerName(localAddress)
	switch zNodePath {
	case "/":
		node.children = []string{path.Base(parentZNode)}
	case parentZNode:
		node.children = []string{protocol.ClusterIDZNode, protocol.MasterZNode, protocol.MetaZNode, protocol.RegionServersZNode}
		for _, leasePath := range slices.Sorted(maps.Keys(s.leases)) {
			node.children = append(node.children, path.Base(leasePath))
		}
	case parentZNode + "/" + protocol.ClusterIDZNode:
		node.data = protocol.EncodeClusterIDZNode(s.backend.ClusterID)
	case parentZNode + "/" + protocol.MasterZNode:
		node.data = protocol.EncodeMasterZNode(server)
	case parentZNode + "/" + protocol.MetaZNode:
		node.data = protocol.EncodeMetaZNode(server)
	case parentZNode + "/" + protocol.RegionServersZNode:
		node.children = []string{server.String()}
	case parentZNode + "/" + protocol.RegionServersZNode + "/" + server.String():
	default:
		return s.leases[zNodePath]
	}
	return node
}

func isLeasePath(zNodePath string) bool {
	runID, hasPrefix := strings.CutPrefix(zNodePath, leasePrefix)
	return hasPrefix && !strings.Contains(runID, "/")
}

// deleteLease requires s.mutex.
func (s *Server) deleteLease(leasePath string) {
	s.lastZxid++
	s.leases[leasePath].owner.leaseCount--
	delete(s.leases, leasePath)
}

func (r record) appendStat(node *znode) record {
	var ownerID int64
	if node.owner != nil {
		ownerID = node.owner.id
	}
	const childVersion, aclVersion = 0, 0
	return r.appendInt64(node.creationZxid).appendInt64(node.modifiedZxid).appendInt64(node.creationTime).appendInt64(node.modifiedTime).
		appendInt32(node.version).appendInt32(childVersion).appendInt32(aclVersion).appendInt64(ownerID).
		appendInt32(int32(len(node.data))).appendInt32(int32(len(node.children))).appendInt64(node.creationZxid)
}
