package thriftserver

import (
	"bytes"
	"context"
	"slices"

	"github.com/tsuna/gohbase/pb"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/thrift2"
)

// callWithTableName decodes the name, and converts the error of call.
func (h handlerV2) callWithTableName(ctx context.Context, table *thrift2.TableName, call func(context.Context, hbase.TableName) error) error {
	name, err := decodeTableNameV2(table)
	if err == nil {
		err = call(ctx, name)
	}
	return h.convertError(err)
}

// queryTable is callWithTableName for a call that has a result.
func (h handlerV2) queryTable[T any](ctx context.Context, table *thrift2.TableName, query func(context.Context, hbase.TableName) (T, error)) (result T, err error) {
	err = h.callWithTableName(ctx, table, func(ctx context.Context, name hbase.TableName) (err error) {
		result, err = query(ctx, name)
		return err
	})
	return result, err
}

func selectNamespace(namespace string) *pb.GetTableDescriptorsRequest {
	return &pb.GetTableDescriptorsRequest{Namespace: &namespace, IncludeSysTables: new(true)}
}

// selectPattern selects all tables if pattern is nil.
func selectPattern(pattern []byte, includesSystemTables bool) *pb.GetTableDescriptorsRequest {
	request := &pb.GetTableDescriptorsRequest{IncludeSysTables: &includesSystemTables}
	if pattern != nil {
		request.Regex = new(string(pattern))
	}
	return request
}

func (h handlerV2) listTableNames(ctx context.Context, request *pb.GetTableDescriptorsRequest) ([]*thrift2.TableName, error) {
	schemas, err := h.listTables(ctx, request)
	return mapSlice(schemas, encodeTableNameV2), h.convertError(err)
}

func (h handlerV2) listTableDescriptors(ctx context.Context, request *pb.GetTableDescriptorsRequest) ([]*thrift2.TableDescriptor, error) {
	schemas, err := h.listTables(ctx, request)
	if err != nil {
		return nil, h.convertError(err)
	}
	return h.convertResult(mapSliceOrFail(schemas, encodeTableDescriptorV2))
}

func (h handlerV2) GetTableNamesByNamespace(ctx context.Context, namespace string) ([]*thrift2.TableName, error) {
	return h.listTableNames(ctx, selectNamespace(namespace))
}

func (h handlerV2) GetTableNamesByPattern(ctx context.Context, pattern []byte, includesSystemTables bool) ([]*thrift2.TableName, error) {
	return h.listTableNames(ctx, selectPattern(pattern, includesSystemTables))
}

func (h handlerV2) GetTableDescriptorsByNamespace(ctx context.Context, namespace string) ([]*thrift2.TableDescriptor, error) {
	return h.listTableDescriptors(ctx, selectNamespace(namespace))
}

func (h handlerV2) GetTableDescriptorsByPattern(ctx context.Context, pattern []byte, includesSystemTables bool) ([]*thrift2.TableDescriptor, error) {
	return h.listTableDescriptors(ctx, selectPattern(pattern, includesSystemTables))
}

// GetTableDescriptors omits the tables that do not exist, and returns all user tables for an empty list.
func (h handlerV2) GetTableDescriptors(ctx context.Context, tables []*thrift2.TableName) ([]*thrift2.TableDescriptor, error) {
	names, err := mapSliceOrFail(tables, decodeTableNameV2)
	if err != nil {
		return nil, h.convertError(err)
	}
	return h.listTableDescriptors(ctx, &pb.GetTableDescriptorsRequest{TableNames: mapSlice(names, protocol.EncodeTableName)})
}

func (h handlerV2) GetTableDescriptor(ctx context.Context, table *thrift2.TableName) (*thrift2.TableDescriptor, error) {
	schema, err := h.queryTable(ctx, table, h.describeTable)
	if err != nil {
		return nil, err
	}
	return h.convertResult(encodeTableDescriptorV2(schema))
}

func (h handlerV2) TableExists(ctx context.Context, table *thrift2.TableName) (bool, error) {
	descriptors, err := h.GetTableDescriptors(ctx, []*thrift2.TableName{table})
	return len(descriptors) > 0, err
}

func (h handlerV2) IsTableEnabled(ctx context.Context, table *thrift2.TableName) (bool, error) {
	return h.queryTable(ctx, table, h.isTableEnabled)
}

func (h handlerV2) IsTableDisabled(ctx context.Context, table *thrift2.TableName) (bool, error) {
	isEnabled, err := h.IsTableEnabled(ctx, table)
	return !isEnabled, err
}

func (h handlerV2) IsTableAvailable(ctx context.Context, table *thrift2.TableName) (bool, error) {
	return h.IsTableAvailableWithSplit(ctx, table, nil)
}

// IsTableAvailableWithSplit also requires a region to start at each of splitKeys.
func (h handlerV2) IsTableAvailableWithSplit(ctx context.Context, table *thrift2.TableName, splitKeys [][]byte) (bool, error) {
	return h.queryTable(ctx, table, func(ctx context.Context, name hbase.TableName) (bool, error) {
		if isEnabled, _ := h.isTableEnabled(ctx, name); !isEnabled || len(splitKeys) == 0 { // a missing table is unavailable
			return isEnabled, nil
		}
		_, regions, err := h.listRegions(name.String())
		slices.SortFunc(splitKeys, bytes.Compare)
		matchCount := 0
		for _, region := range regions {
			if _, isFound := slices.BinarySearchFunc(splitKeys, region.Start, bytes.Compare); isFound && len(region.Start) > 0 {
				matchCount++
			}
		}
		return matchCount == len(splitKeys), err
	})
}

func (h handlerV2) encodeLocation(table hbase.TableName, region hbase.RegionInfo) *thrift2.RegionLocation {
	host, port := h.getServerAddress()
	return &thrift2.RegionLocation{
		Server: &thrift2.ServerName{Host: host, Port: port, StartCode: h.backend.StartCode},
		Region: &thrift2.Region{Table: table.String(), StartKey: region.Start, StopKey: region.Stop},
	}
}

func (h handlerV2) GetAllRegionLocations(_ context.Context, table string) ([]*thrift2.RegionLocation, error) {
	name, regions, err := h.listRegions(table)
	return mapSlice(regions, func(region hbase.RegionInfo) *thrift2.RegionLocation { return h.encodeLocation(name, region) }), h.convertError(err)
}

func (h handlerV2) GetRegionLocation(_ context.Context, tableText string, row []byte) (*thrift2.RegionLocation, error) {
	name, err := parseTableName(tableText)
	if err != nil {
		return nil, h.convertError(err)
	}
	table, err := h.openTable(name)
	if err != nil {
		return nil, h.convertError(err)
	}
	return h.encodeLocation(name, table.FindStartRegion(&hbase.Scan{Start: row})), nil
}
