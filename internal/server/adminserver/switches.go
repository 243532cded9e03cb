package adminserver

import (
	"github.com/tsuna/gohbase/pb"

	"github.com/hbrun/hbrun/internal/protocol/hbase2pb"
)

// A clusterSwitch turns a task of the master or of the region server on and off. Only splitSwitch,
// mergeSwitch and compactionSwitch have an effect here.
type clusterSwitch int

const (
	balancerSwitch clusterSwitch = iota
	normalizerSwitch
	catalogJanitorSwitch
	cleanerSwitch
	snapshotCleanupSwitch
	splitSwitch
	mergeSwitch
	compactionSwitch
)

func newSwitches() map[clusterSwitch]bool {
	return map[clusterSwitch]bool{
		balancerSwitch: true, normalizerSwitch: false, catalogJanitorSwitch: true, cleanerSwitch: true,
		snapshotCleanupSwitch: true, splitSwitch: true, mergeSwitch: true, compactionSwitch: true,
	}
}

func (h *Handler) isSwitchOn(s clusterSwitch) bool {
	h.switchMutex.Lock()
	defer h.switchMutex.Unlock()
	return h.switches[s]
}

func (h *Handler) setSwitch(s clusterSwitch, isOn bool) (wasOn bool) {
	h.switchMutex.Lock()
	defer h.switchMutex.Unlock()
	wasOn, h.switches[s] = h.switches[s], isOn
	return wasOn
}

func newBoolResponse(value bool) *hbase2pb.BoolResponse { return &hbase2pb.BoolResponse{Value: &value} }

func newSwitchGetter(s clusterSwitch) method {
	return newMethod(func(c *call, _ *pb.EmptyMsg) (*hbase2pb.BoolResponse, error) {
		return newBoolResponse(c.isSwitchOn(s)), nil
	})
}

func newSwitchSetter(s clusterSwitch) method {
	return newMethod(func(c *call, request *hbase2pb.BoolRequest) (*hbase2pb.BoolResponse, error) {
		return newBoolResponse(c.setSwitch(s, request.GetValue())), nil
	})
}

func convertSwitchType(switchType pb.MasterSwitchType) clusterSwitch {
	if switchType == pb.MasterSwitchType_MERGE {
		return mergeSwitch
	}
	return splitSwitch
}

func (c *call) isSplitOrMergeEnabled(request *pb.IsSplitOrMergeEnabledRequest) (*hbase2pb.BoolResponse, error) {
	return newBoolResponse(c.isSwitchOn(convertSwitchType(request.GetSwitchType()))), nil
}

func (c *call) setSplitOrMergeEnabled(request *pb.SetSplitOrMergeEnabledRequest) (*pb.SetSplitOrMergeEnabledResponse, error) {
	var response pb.SetSplitOrMergeEnabledResponse
	for _, switchType := range request.SwitchTypes {
		response.PrevValue = append(response.PrevValue, c.setSwitch(convertSwitchType(switchType), request.GetEnabled()))
	}
	return &response, nil
}

// runBalancer has nothing to move on one server.
func (c *call) runBalancer(request *hbase2pb.BalanceRequest) (*hbase2pb.BoolResponse, error) {
	return newBoolResponse(request.GetDryRun() || c.isSwitchOn(balancerSwitch)), nil
}
