package target

import (
	"context"

	"github.com/hbrun/hbrun/internal/hbase"
)

// An Opener connects to a target.
type Opener func(context.Context) (Target, error)

// A ClusterIdentity tells clusters apart, whatever address or protocol reaches them. An unknown part is empty.
type ClusterIdentity struct {
	ID string
	// Master is the active master with its start code. It tells a cluster from a copy of its root directory, which has the same ID.
	Master string
}

// An Identifier is a Target that can ask its cluster for its identity.
type Identifier interface {
	GetClusterIdentity(context.Context) (ClusterIdentity, error)
}

// GetClusterIdentity returns the zero value if t cannot report its identity.
func GetClusterIdentity(ctx context.Context, t Target) ClusterIdentity {
	if identifier, canIdentify := t.(Identifier); canIdentify {
		if identity, err := identifier.GetClusterIdentity(ctx); err == nil {
			return identity
		}
	}
	return ClusterIdentity{}
}

// IsSameCluster reports whether two targets are known to be the same cluster.
func IsSameCluster(ctx context.Context, a, b Target) bool {
	if address := a.GetServerInfo().Address; address != "" && address == b.GetServerInfo().Address {
		return true
	}
	first, second := GetClusterIdentity(ctx, a), GetClusterIdentity(ctx, b)
	return first.ID != "" && first.ID == second.ID && (first.Master == second.Master || first.Master == "" || second.Master == "")
}

// A RegionLister is a Table that can list its regions without the permissions that Describe requires.
type RegionLister interface {
	ListRegions(context.Context) ([]hbase.Region, error)
}

// ListRegions returns the regions of table in key order.
func ListRegions(ctx context.Context, table Table) ([]hbase.Region, error) {
	if lister, canList := table.(RegionLister); canList {
		return lister.ListRegions(ctx)
	}
	description, err := table.Describe(ctx)
	return description.Regions, err
}
