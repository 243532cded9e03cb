package cluster

import (
	"context"
	"errors"
	"path"
	"strings"

	"github.com/go-zookeeper/zk"

	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/rpc"
)

const unsupportedSecurityHint = "which hbrun does not support for ZooKeeper; use hbase+rpc:// with the address of a master or a region server"

// A zooKeeperRegistry reads the children of HBase's parent znode.
type zooKeeperRegistry struct {
	*zooKeeper
	parentZNode string
}

func (r zooKeeperRegistry) getAddress() string { return strings.Join(r.quorum, ",") + r.parentZNode }

// readServerName returns the zero ServerName if zNode does not exist.
func (r zooKeeperRegistry) readServerName(ctx context.Context, zNode string, decode func([]byte) (protocol.ServerName, error)) (protocol.ServerName, error) {
	data, err := r.getData(ctx, path.Join(r.parentZNode, zNode))
	switch {
	case errors.Is(err, zk.ErrNoNode):
		return protocol.ServerName{}, nil
	case errors.Is(err, zk.ErrNoAuth):
		return protocol.ServerName{}, r.newPermanentError("requires authentication (Kerberos), " + unsupportedSecurityHint)
	case err != nil:
		return protocol.ServerName{}, err
	}
	return decode(data)
}

func (r zooKeeperRegistry) findMaster(ctx context.Context) (protocol.ServerName, error) {
	return r.readServerName(ctx, protocol.MasterZNode, protocol.DecodeMasterZNode)
}

func (r zooKeeperRegistry) findMetaServer(ctx context.Context) (protocol.ServerName, error) {
	return r.readServerName(ctx, protocol.MetaZNode, protocol.DecodeMetaZNode)
}

func (r zooKeeperRegistry) newNoMasterError() error {
	return r.newConnectionError("lists no active HBase master under " + r.parentZNode + ", so HBase is not running")
}

// listMasters reads the backups first, because one deletes its znode after it has become active.
func (r zooKeeperRegistry) listMasters(ctx context.Context) ([]protocol.ServerName, error) {
	masters, _ := r.listServers(ctx, protocol.BackupMastersZNode) // a separate quorum for clients lacks this znode
	active, err := r.findMaster(ctx)
	if active.Address != "" {
		masters = append(masters, active)
	}
	return masters, err
}

func (r zooKeeperRegistry) listRegionServers(ctx context.Context) ([]protocol.ServerName, error) {
	return r.listServers(ctx, protocol.RegionServersZNode)
}

func (r zooKeeperRegistry) sampleRegionServers(ctx context.Context) ([]protocol.ServerName, error) {
	return r.listRegionServers(ctx)
}

func (r zooKeeperRegistry) listServers(ctx context.Context, zNode string) (servers []protocol.ServerName, _ error) {
	names, err := r.listChildren(ctx, path.Join(r.parentZNode, zNode))
	for _, name := range names {
		if server, err := protocol.ParseServerName(name); err == nil {
			servers = append(servers, server)
		}
	}
	return servers, err
}

// hasParentZNode is the first request to ZooKeeper. It fails fast on a wrong address, whereas later
// requests wait for ZooKeeper to recover.
func (c *Cluster) hasParentZNode(ctx context.Context) (exists bool, err error) {
	const maxAttempts = 3
	z, attemptCount := c.zooKeeper, 0
	err = c.RunWithRetries(ctx, func() error {
		exists, err = z.hasZNode(ctx, c.parentZNode)
		attemptCount++
		switch {
		case !IsRetryable(err):
			return err
		case z.lastDialError.Load() != nil, attemptCount >= maxAttempts:
			return MakePermanent(err)
		case rpc.ProbeTLS(ctx, z.dial, z.quorum[0]):
			return z.newPermanentError("requires TLS, " + unsupportedSecurityHint)
		}
		return err
	})
	return exists, err
}

func (c *Cluster) verifyParentZNode(ctx context.Context) error {
	if exists, err := c.hasParentZNode(ctx); exists || err != nil {
		return err
	}
	problem := "has no HBase under " + c.parentZNode
	roots, _ := c.zooKeeper.listChildren(ctx, "/") // an error only omits the suggestion
	for _, root := range roots {
		if isHBase, _ := c.zooKeeper.hasZNode(ctx, path.Join("/", root, protocol.ClusterIDZNode)); isHBase {
			problem += "; there is one under /" + root
			break
		}
	}
	return c.zooKeeper.newPermanentError(problem)
}
