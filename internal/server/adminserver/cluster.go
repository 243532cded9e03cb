package adminserver

import (
	"slices"

	"github.com/tsuna/gohbase/pb"

	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/hbase2pb"
)

// emulatedVersion is the HBase release whose behavior the engine reproduces.
const emulatedVersion = "2.6.4"

func (c *call) encodeServerName() *pb.ServerName {
	return protocol.EncodeServerName(c.backend.GetServerName(c.localAddress))
}

func (c *call) getServerInfo(*pb.EmptyMsg) (*hbase2pb.GetServerInfoResponse, error) {
	return &hbase2pb.GetServerInfoResponse{ServerInfo: &hbase2pb.ServerInfo{ServerName: c.encodeServerName()}}, nil
}

// getClusterStatus sets the requested fields, or all fields if request has no options. The lists of
// the other options are always empty.
func (c *call) getClusterStatus(request *hbase2pb.GetClusterStatusRequest) (*hbase2pb.GetClusterStatusResponse, error) {
	isRequested := func(option hbase2pb.GetClusterStatusRequest_Option) bool {
		return len(request.Options) == 0 || slices.Contains(request.Options, option)
	}
	var status hbase2pb.ClusterStatus
	if isRequested(hbase2pb.GetClusterStatusRequest_HBASE_VERSION) {
		status.HbaseVersion = &pb.HBaseVersionFileContent{Version: new(emulatedVersion)}
	}
	if isRequested(hbase2pb.GetClusterStatusRequest_CLUSTER_ID) {
		status.ClusterId = &pb.ClusterId{ClusterId: &c.backend.ClusterID}
	}
	if isRequested(hbase2pb.GetClusterStatusRequest_MASTER) {
		status.Master = c.encodeServerName()
	}
	if isRequested(hbase2pb.GetClusterStatusRequest_BALANCER_ON) {
		status.BalancerOn = new(c.isSwitchOn(balancerSwitch))
	}
	if isRequested(hbase2pb.GetClusterStatusRequest_SERVERS_NAME) {
		status.ServersName = []*pb.ServerName{c.encodeServerName()}
	}
	if isRequested(hbase2pb.GetClusterStatusRequest_LIVE_SERVERS) || isRequested(hbase2pb.GetClusterStatusRequest_TASKS) {
		status.LiveServers = []*pb.LiveServerInfo{{Server: c.encodeServerName(), ServerLoad: c.getServerLoad()}}
	}
	if isRequested(hbase2pb.GetClusterStatusRequest_TABLE_TO_REGIONS_COUNT) {
		for _, t := range c.listTables() {
			status.TableRegionStatesCount = append(status.TableRegionStatesCount, t.countRegionStates())
		}
	}
	return &hbase2pb.GetClusterStatusResponse{ClusterStatus: &status}, nil
}

func (c *call) getServerLoad() *pb.ServerLoad {
	now := uint64(c.backend.Time.Now().UnixMilli())
	return &pb.ServerLoad{RegionLoads: encodeRegionLoads(c.listTables()), ReportStartTime: &now, ReportEndTime: &now}
}

func (t table) countRegionStates() *hbase2pb.TableRegionStatesCount {
	var openCount, closedCount, zero uint32
	for _, r := range t.listRegions() {
		if r.isOnline() {
			openCount++
		} else {
			closedCount++
		}
	}
	return &hbase2pb.TableRegionStatesCount{TableName: protocol.EncodeTableName(t.name), RegionStatesCount: &hbase2pb.RegionStatesCount{
		OpenRegions: &openCount, ClosedRegions: &closedCount, TotalRegions: new(openCount + closedCount), SplitRegions: &zero, RegionsInTransition: &zero,
	}}
}
