package thriftserver

import (
	"context"

	"github.com/tsuna/gohbase/pb"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/thrift2"
)

func (h handlerV2) CreateTable(ctx context.Context, descriptor *thrift2.TableDescriptor, splitKeys [][]byte) error {
	schema, err := decodeTableDescriptorV2(descriptor)
	if err == nil {
		err = h.createTable(ctx, schema, splitKeys)
	}
	return h.convertError(err)
}

func (h handlerV2) ModifyTable(ctx context.Context, descriptor *thrift2.TableDescriptor) error {
	schema, err := decodeTableDescriptorV2(descriptor)
	if err == nil {
		err = h.runProcedure(ctx, "ModifyTable", &pb.ModifyTableRequest{TableName: schema.TableName, TableSchema: schema})
	}
	return h.convertError(err)
}

func (h handlerV2) AddColumnFamily(ctx context.Context, table *thrift2.TableName, family *thrift2.FamilyDescriptor) error {
	schema, err := decodeTableDescriptorV2(&thrift2.TableDescriptor{Name: table, Families: []*thrift2.FamilyDescriptor{family}})
	if err == nil {
		err = h.runProcedure(ctx, "AddColumn", &pb.AddColumnRequest{TableName: schema.TableName, ColumnFamilies: schema.ColumnFamilies[0]})
	}
	return h.convertError(err)
}

func (h handlerV2) ModifyColumnFamily(ctx context.Context, table *thrift2.TableName, family *thrift2.FamilyDescriptor) error {
	schema, err := decodeTableDescriptorV2(&thrift2.TableDescriptor{Name: table, Families: []*thrift2.FamilyDescriptor{family}})
	if err == nil {
		err = h.runProcedure(ctx, "ModifyColumn", &pb.ModifyColumnRequest{TableName: schema.TableName, ColumnFamilies: schema.ColumnFamilies[0]})
	}
	return h.convertError(err)
}

func (h handlerV2) DeleteColumnFamily(ctx context.Context, table *thrift2.TableName, family string) error {
	return h.callWithTableName(ctx, table, func(ctx context.Context, name hbase.TableName) error {
		return h.runProcedure(ctx, "DeleteColumn", &pb.DeleteColumnRequest{TableName: protocol.EncodeTableName(name), ColumnName: []byte(family)})
	})
}

func (h handlerV2) TruncateTable(ctx context.Context, table *thrift2.TableName, preservesSplits bool) error {
	return h.callWithTableName(ctx, table, func(ctx context.Context, name hbase.TableName) error {
		return h.runProcedure(ctx, "truncateTable", &pb.TruncateTableRequest{TableName: protocol.EncodeTableName(name), PreserveSplits: &preservesSplits})
	})
}

func (h handlerV2) EnableTable(ctx context.Context, table *thrift2.TableName) error {
	return h.callWithTableName(ctx, table, h.enableTable)
}

func (h handlerV2) DisableTable(ctx context.Context, table *thrift2.TableName) error {
	return h.callWithTableName(ctx, table, h.disableTable)
}

func (h handlerV2) DeleteTable(ctx context.Context, table *thrift2.TableName) error {
	return h.callWithTableName(ctx, table, h.deleteTable)
}
