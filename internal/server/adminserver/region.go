package adminserver

import (
	"bytes"
	"cmp"

	"github.com/tsuna/gohbase/pb"

	"github.com/hbrun/hbrun/internal/engine"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/hbase2pb"
	"github.com/hbrun/hbrun/internal/support/escape"
)

// systemRegion is the only region of each system table.
var systemRegion = hbase.RegionInfo{ID: 1}

type region struct {
	table
	hbase.RegionInfo
}

func (t table) listRegions() (regions []region) {
	if t.data == nil {
		return []region{{t, systemRegion}}
	}
	for _, info := range t.data.ListRegions() {
		regions = append(regions, region{t, info})
	}
	return regions
}

func (r region) isOnline() bool { return r.data == nil || r.data.IsRegionOnline(r.ID) }

func (r region) formatName() (name []byte, encodedName string) {
	return protocol.FormatRegionName(r.name, r.RegionInfo)
}

func (r region) String() string {
	name, _ := r.formatName()
	return escape.FormatBinary(name)
}

func (r region) encodeInfo() *pb.RegionInfo {
	return protocol.EncodeRegionInfo(protocol.RegionInfo{Region: r.Region, Table: r.name, ID: uint64(r.ID)})
}

// findRegion accepts a region name or an encoded name, because the master ignores the type of a specifier.
func (c *call) findRegion(name []byte) (region, error) {
	for tableName := range systemFamilies {
		r := region{table{name: tableName}, systemRegion}
		if fullName, encodedName := r.formatName(); bytes.Equal(name, fullName) || string(name) == encodedName {
			return r, nil
		}
	}
	data, info, err := c.backend.FindRegion(protocol.RegionSpecifier{Name: name, IsEncoded: !bytes.ContainsRune(name, ',')})
	if err != nil {
		return region{}, hbase.NewRequestError(unknownRegionException, "region %s does not exist", escape.FormatBinary(name))
	}
	return region{table{data.GetName(), data}, info}, nil
}

// findOnlineRegion fails as a region server does.
func (c *call) findOnlineRegion(specifier *pb.RegionSpecifier) (region, error) {
	r, err := c.findRegion(specifier.GetValue())
	if err != nil || !r.isOnline() {
		return region{}, hbase.NewRequestError(hbase.NotServingRegion, "%s is not online", escape.FormatBinary(specifier.GetValue()))
	}
	return r, nil
}

// findModifiableRegion fails as the master does, unless the region is online and of a user table.
func (c *call) findModifiableRegion(name []byte) (region, error) {
	r, err := c.findRegion(name)
	if err != nil {
		return region{}, err
	}
	if !r.isOnline() {
		return region{}, hbase.NewRequestError(regionStateException, "region %s is CLOSED, expected OPEN", r)
	}
	return r, r.checkUserTable()
}

func (c *call) findRegionByInfo(info *pb.RegionInfo) (region, error) {
	tableName := protocol.DecodeTableName(info.TableName)
	if _, err := c.findEnabledTable(tableName); err != nil {
		return region{}, err
	}
	if info.GetReplicaId() != 0 {
		return region{}, newUnsupportedError("region replicas")
	}
	name, _ := protocol.FormatRegionName(tableName, hbase.RegionInfo{Start: info.StartKey, ID: hbase.RegionID(info.GetRegionId())})
	return c.findModifiableRegion(name)
}

func (c *call) splitRegion(request *hbase2pb.SplitTableRegionRequest) error {
	r, err := c.findRegionByInfo(request.RegionInfo)
	if err != nil {
		return err
	}
	if !c.isSwitchOn(splitSwitch) {
		return hbase.NewRequestError(hbase.DoNotRetry, "cannot split region %s: the split switch is off", r)
	}
	return r.data.SplitRegion(r.ID, request.SplitRow, c.backend.Time)
}

func (c *call) mergeRegions(request *hbase2pb.MergeTableRegionsRequest) error {
	var data *engine.Table
	var ids []hbase.RegionID
	for _, specifier := range request.Region {
		r, err := c.findModifiableRegion(specifier.GetValue())
		if err != nil {
			return err
		}
		data, ids = cmp.Or(data, r.data), append(ids, r.ID)
		if data != r.data {
			return hbase.NewRequestError(mergeRegionException, "cannot merge regions of the different tables %s and %s", data.GetName(), r.name)
		}
	}
	switch {
	case len(ids) < 2:
		return hbase.NewRequestError(mergeRegionException, "the number of regions to merge is %d, expected at least 2", len(ids))
	case !c.isSwitchOn(mergeSwitch):
		return hbase.NewRequestError(hbase.DoNotRetry, "cannot merge regions of table %s: the merge switch is off", data.GetName())
	}
	// Even with request.Forcible the regions must be adjacent, because regions cannot overlap here.
	return data.MergeRegions(ids, c.backend.Time)
}

func (c *call) truncateRegion(request *hbase2pb.TruncateRegionRequest) error {
	r, err := c.findRegionByInfo(request.RegionInfo)
	if err != nil {
		return err
	}
	return r.data.TruncateRegion(r.ID)
}

// moveRegion has no effect, as on an HBase with one region server.
func (c *call) moveRegion(request *hbase2pb.RegionRequest) error {
	_, err := c.findRegion(request.Region.GetValue())
	return err
}

func (c *call) assignRegion(request *hbase2pb.RegionRequest) error {
	r, err := c.findRegion(request.Region.GetValue())
	switch {
	case err != nil:
		return err
	case r.isOnline():
		return hbase.NewRequestError(regionStateException, "cannot assign region %s: it is OPEN, expected CLOSED", r)
	case !r.isEnabled():
		return hbase.NewRequestError(hbase.DoNotRetry, "cannot assign region %s: its table is disabled", r)
	}
	return r.data.SetRegionOnline(r.ID, true)
}

// unassignRegion flushes the region, as closing it does on HBase.
func (c *call) unassignRegion(request *hbase2pb.RegionRequest) error {
	r, err := c.findModifiableRegion(request.Region.GetValue())
	if err != nil {
		return err
	}
	if err := r.data.FlushStores(engine.StoreSelector{Region: r.ID}, c.backend.Time); err != nil {
		return err
	}
	return r.data.SetRegionOnline(r.ID, false)
}

func (c *call) listOnlineRegions(*pb.EmptyMsg) (*hbase2pb.GetOnlineRegionResponse, error) {
	var response hbase2pb.GetOnlineRegionResponse
	for _, t := range c.listTables() {
		for _, r := range t.listRegions() {
			if r.isOnline() {
				response.RegionInfo = append(response.RegionInfo, r.encodeInfo())
			}
		}
	}
	return &response, nil
}

// getRegionInfo reports no compaction in progress, because a compaction completes within its call.
func (c *call) getRegionInfo(request *hbase2pb.GetRegionInfoRequest) (*hbase2pb.GetRegionInfoResponse, error) {
	r, err := c.findOnlineRegion(request.Region)
	if err != nil {
		return nil, err
	}
	if request.GetBestSplitRow() {
		return nil, newUnsupportedError("GetRegionInfoRequest.best_split_row")
	}
	isUserRegion, schema := r.data != nil, r.getSchema()
	isSplittable := isUserRegion && schema.CheckSplittable() == nil
	return &hbase2pb.GetRegionInfoResponse{
		RegionInfo: r.encodeInfo(), CompactionState: new(hbase2pb.GetRegionInfoResponse_NONE), Splittable: &isSplittable, Mergeable: &isUserRegion,
	}, nil
}
