package native

import (
	"context"
	"fmt"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol/hbase2pb"
	"github.com/hbrun/hbrun/internal/target"
)

// GetClusterIdentity implements target.Identifier.
func (t *Target) GetClusterIdentity(ctx context.Context) (target.ClusterIdentity, error) {
	request := &hbase2pb.GetClusterStatusRequest{Options: []hbase2pb.GetClusterStatusRequest_Option{
		hbase2pb.GetClusterStatusRequest_CLUSTER_ID, hbase2pb.GetClusterStatusRequest_MASTER,
	}}
	var response hbase2pb.GetClusterStatusResponse
	err := t.cluster.CallMaster(ctx, "GetClusterStatus", request, &response)
	master := response.GetClusterStatus().GetMaster()
	return target.ClusterIdentity{
		ID:     response.GetClusterStatus().GetClusterId().GetClusterId(),
		Master: fmt.Sprintf("%s,%d,%d", master.GetHostName(), master.GetPort(), master.GetStartCode()),
	}, err
}

// ListRegions implements target.RegionLister.
func (t *table) ListRegions(ctx context.Context) ([]hbase.Region, error) {
	return t.locator.ListKeyRanges(ctx)
}
