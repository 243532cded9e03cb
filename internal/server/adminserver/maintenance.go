package adminserver

import (
	"slices"
	"strings"

	"github.com/tsuna/gohbase/pb"

	"github.com/hbrun/hbrun/internal/engine"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/hbase2pb"
)

// flushSignature names the procedure with which clients before 2.6 flush a table.
const flushSignature = "flush-table-proc"

func convertFamilies(families ...[]byte) (names []string) {
	for _, family := range families {
		if family != nil {
			names = append(names, string(family))
		}
	}
	return names
}

func (c *call) flushFamilies(name hbase.TableName, families []string) error {
	t, err := c.findEnabledTable(name)
	if err != nil || t.data == nil {
		return err
	}
	return t.data.FlushStores(engine.StoreSelector{Families: families}, c.backend.Time)
}

func (c *call) flushTable(request *hbase2pb.FlushTableRequest) error {
	return c.flushFamilies(protocol.DecodeTableName(request.TableName), convertFamilies(request.ColumnFamily...))
}

func checkSignature(procedure *pb.ProcedureDescription) error {
	if procedure.GetSignature() != flushSignature {
		return newUnsupportedError("the procedure %q", procedure.GetSignature())
	}
	return nil
}

func (c *call) execProcedure(request *pb.ExecProcedureRequest) (*pb.ExecProcedureResponse, error) {
	if err := checkSignature(request.Procedure); err != nil {
		return nil, err
	}
	var families []string
	for _, pair := range request.Procedure.Configuration {
		if pair.GetName() == "family" {
			families = strings.Split(pair.GetValue(), ",")
		}
	}
	err := c.flushFamilies(hbase.ParseTableName(request.Procedure.GetInstance()), families)
	return &pb.ExecProcedureResponse{ExpectedTimeout: new(int64(pollTimeoutMillis))}, err
}

func (c *call) isProcedureDone(request *pb.IsProcedureDoneRequest) (*hbase2pb.BoolResponse, error) {
	return newBoolResponse(true), checkSignature(request.Procedure)
}

func (c *call) flushRegion(request *hbase2pb.FlushRegionRequest) (*hbase2pb.FlushRegionResponse, error) {
	r, err := c.findOnlineRegion(request.Region)
	if err != nil {
		return nil, err
	}
	if request.IfOlderThanTs != nil {
		return nil, newUnsupportedError("FlushRegionRequest.if_older_than_ts")
	}
	selector := engine.StoreSelector{Region: r.ID, Families: convertFamilies(request.Family)}
	stores, err := r.selectStoreStats(selector.Families)
	if err == nil && r.data != nil {
		err = r.data.FlushStores(selector, c.backend.Time)
	}
	hadCells := slices.ContainsFunc(stores, func(store engine.StoreStats) bool { return store.MemstoreBytes > 0 })
	return &hbase2pb.FlushRegionResponse{LastFlushTime: new(uint64(c.backend.Time.Now().UnixMilli())), Flushed: &hadCells}, err
}

// compactRegion succeeds without an effect while compactions are disabled, as on HBase.
func (c *call) compactRegion(request *hbase2pb.CompactRegionRequest) error {
	r, err := c.findOnlineRegion(request.Region)
	if err != nil || r.data == nil {
		return err
	}
	if schema := r.getSchema(); !c.isSwitchOn(compactionSwitch) || !schema.GetBoolAttribute("COMPACTION_ENABLED", true) {
		return nil
	}
	return r.data.CompactStores(engine.StoreSelector{Region: r.ID, Families: convertFamilies(request.Family)}, request.GetMajor(), c.backend.Time)
}
