package thriftserver

import (
	"context"

	"github.com/tsuna/gohbase/pb"
	"google.golang.org/protobuf/proto"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
)

// callMaster calls a method of MasterService in this process. Every procedure has completed when it returns.
func (g *gateway) callMaster(ctx context.Context, method string, request proto.Message) (response []byte, _ error) {
	payload, err := g.master.HandleCall(ctx, g.localAddress, "MasterService", method, protocol.MarshalPayload(request))
	return payload.Message, err
}

func (g *gateway) runProcedure(ctx context.Context, method string, request proto.Message) error {
	_, err := g.callMaster(ctx, method, request)
	return err
}

func (g *gateway) createTable(ctx context.Context, schema *pb.TableSchema, splitKeys [][]byte) error {
	return g.runProcedure(ctx, "CreateTable", &pb.CreateTableRequest{TableSchema: schema, SplitKeys: splitKeys})
}

func (g *gateway) enableTable(ctx context.Context, name hbase.TableName) error {
	err := g.runProcedure(ctx, "EnableTable", &pb.EnableTableRequest{TableName: protocol.EncodeTableName(name)})
	return g.convertTableError(name, err) // HBase's client checks that the table exists
}

func (g *gateway) disableTable(ctx context.Context, name hbase.TableName) error {
	return g.runProcedure(ctx, "DisableTable", &pb.DisableTableRequest{TableName: protocol.EncodeTableName(name)})
}

func (g *gateway) deleteTable(ctx context.Context, name hbase.TableName) error {
	return g.runProcedure(ctx, "DeleteTable", &pb.DeleteTableRequest{TableName: protocol.EncodeTableName(name)})
}

// listTables returns the descriptors of the tables that request selects.
func (g *gateway) listTables(ctx context.Context, request *pb.GetTableDescriptorsRequest) ([]*pb.TableSchema, error) {
	data, err := g.callMaster(ctx, "GetTableDescriptors", request)
	if err != nil {
		return nil, err
	}
	var response pb.GetTableDescriptorsResponse
	err = protocol.UnmarshalMessage(data, &response)
	return response.TableSchema, err
}

func (g *gateway) describeTable(ctx context.Context, name hbase.TableName) (*pb.TableSchema, error) {
	schemas, err := g.listTables(ctx, &pb.GetTableDescriptorsRequest{TableNames: []*pb.TableName{protocol.EncodeTableName(name)}})
	switch {
	case err != nil:
		return nil, err
	case len(schemas) == 0:
		return nil, newException(hbase.TableNotFound, "%s", name)
	}
	return schemas[0], nil
}

func (g *gateway) isTableEnabled(_ context.Context, name hbase.TableName) (bool, error) {
	if isSystemTable(name) {
		return true, nil
	}
	table, err := g.openTable(name)
	return err == nil && table.IsEnabled(), err
}
