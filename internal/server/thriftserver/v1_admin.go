package thriftserver

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/tsuna/gohbase/pb"

	"github.com/hbrun/hbrun/internal/engine"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/thrift1"
	"github.com/hbrun/hbrun/internal/support/escape"
)

const blockCacheAttribute = "BLOCKCACHE"

// callWithTableName parses the name, and converts the error of call.
func (h handlerV1) callWithTableName(ctx context.Context, text string, call func(context.Context, hbase.TableName) error) error {
	name, err := parseTableName(text)
	if err == nil {
		err = call(ctx, name)
	}
	return h.convertError(err)
}

func (h handlerV1) GetTableNames(ctx context.Context) ([]string, error) {
	schemas, err := h.listTables(ctx, &pb.GetTableDescriptorsRequest{})
	return mapSlice(schemas, func(schema *pb.TableSchema) string { return protocol.DecodeTableName(schema.TableName).String() }), h.convertError(err)
}

func (h handlerV1) GetTableNamesWithIsTableEnabled(ctx context.Context) (map[string]bool, error) {
	tables, err := h.GetTableNames(ctx)
	states := map[string]bool{}
	for _, table := range tables {
		if isEnabled, err := h.IsTableEnabled(ctx, table); err == nil { // the table may have been deleted
			states[table] = isEnabled
		}
	}
	return states, err
}

func (h handlerV1) IsTableEnabled(ctx context.Context, table string) (bool, error) {
	name, err := parseTableName(table)
	if err != nil {
		return false, h.convertError(err)
	}
	return h.convertResult(h.isTableEnabled(ctx, name))
}

func (h handlerV1) EnableTable(ctx context.Context, table string) error {
	return h.callWithTableName(ctx, table, h.enableTable)
}

func (h handlerV1) DisableTable(ctx context.Context, table string) error {
	return h.callWithTableName(ctx, table, h.disableTable)
}

func (h handlerV1) DeleteTable(ctx context.Context, table string) error {
	return h.callWithTableName(ctx, table, func(ctx context.Context, name hbase.TableName) error {
		err := h.deleteTable(ctx, name)
		if hasErrorClass(err, hbase.TableNotFound) {
			return newException(ioException, "table does not exist")
		}
		return err
	})
}

func (h handlerV1) CreateTable(ctx context.Context, table string, descriptors []*thrift1.FamilyDescriptor) error {
	name, err := parseTableName(table)
	if err != nil {
		return h.convertError(err)
	}
	if _, err := h.describeTable(ctx, name); err == nil {
		return &thrift1.AlreadyExistsError{Message: "table name already in use"}
	}
	var families []hbase.Family
	isDeclared := map[string]bool{}
	for _, descriptor := range descriptors {
		if len(descriptor.Name) == 0 {
			return &thrift1.IllegalArgumentError{Message: "column name is empty"}
		}
		family := decodeFamilyV1(descriptor)
		if isDeclared[family.Name] {
			return h.convertArgumentError(newException(hbase.IllegalArgument, "Family '%s' already exists so cannot be added", family.Name))
		}
		if err := validateFamilyV1(family); err != nil {
			return h.convertArgumentError(err)
		}
		isDeclared[family.Name], families = true, append(families, family)
	}
	return h.convertArgumentError(h.createTable(ctx, protocol.EncodeTableDescriptor(protocol.TableDescriptor{Name: name, Families: families}), nil))
}

func decodeFamilyV1(descriptor *thrift1.FamilyDescriptor) hbase.Family {
	family := hbase.NewFamily(string(parseColumnV1(descriptor.Name).Family))
	family.Versions, family.InMemory = int(descriptor.MaxVersions), descriptor.InMemory
	family.Compression, family.BloomFilter = strings.ToUpper(descriptor.Compression), descriptor.BloomFilter
	family.Config = map[string]string{blockCacheAttribute: strconv.FormatBool(descriptor.BlockCacheEnabled)}
	if descriptor.TtlSeconds > 0 {
		family.TTLSeconds = int(descriptor.TtlSeconds)
	}
	return family
}

// validateFamilyV1 rejects an invalid name, version count, compression or bloom filter, which the gateway
// detects before it contacts the master.
func validateFamilyV1(family hbase.Family) error {
	if family.BloomFilter == hbase.PrefixBloomFilter {
		return nil // only the master rejects it, for the missing prefix length
	}
	if err, ok := errors.AsType[*hbase.SchemaError](hbase.ValidateSchema(hbase.Schema{Name: "t", Families: []hbase.Family{family}})); ok {
		return newException(hbase.IllegalArgument, "%s", err.Message)
	}
	return nil
}

func (h handlerV1) GetColumnDescriptors(ctx context.Context, table string) (map[string]*thrift1.FamilyDescriptor, error) {
	descriptors := map[string]*thrift1.FamilyDescriptor{}
	return descriptors, h.callWithTableName(ctx, table, func(ctx context.Context, name hbase.TableName) error {
		schema, err := h.describeTable(ctx, name)
		if err != nil {
			return err
		}
		descriptor, err := protocol.DecodeTableDescriptor(schema)
		for _, family := range descriptor.Families {
			descriptors[family.Name+":"] = &thrift1.FamilyDescriptor{
				Name: []byte(family.Name + ":"), MaxVersions: int32(family.Versions), Compression: family.Compression, InMemory: family.InMemory,
				BloomFilter: family.BloomFilter, BlockCacheEnabled: strings.EqualFold(family.Config[blockCacheAttribute], "true"), TtlSeconds: int32(family.TTLSeconds),
			}
		}
		return err
	})
}

func (h handlerV1) encodeRegion(table hbase.TableName, region hbase.RegionInfo) *thrift1.Region {
	name, _ := protocol.FormatRegionName(table, region)
	host, port := h.getServerAddress()
	return &thrift1.Region{StartKey: region.Start, StopKey: region.Stop, ID: int64(region.ID), Name: name, Version: 1, Host: host, Port: port}
}

func (h handlerV1) GetTableRegions(_ context.Context, table string) ([]*thrift1.Region, error) {
	name, regions, err := h.listRegions(table)
	return mapSlice(regions, func(region hbase.RegionInfo) *thrift1.Region { return h.encodeRegion(name, region) }), h.convertError(err)
}

// GetRegionInfo returns the region that has the last row of hbase:meta at or before metaRow.
func (h handlerV1) GetRegionInfo(ctx context.Context, metaRow []byte) (*thrift1.Region, error) {
	var candidates []*thrift1.Region
	for _, table := range h.backend.Engine.ListTables() {
		regions, err := h.GetTableRegions(ctx, table.String())
		if err != nil {
			return nil, err
		}
		for _, region := range regions {
			if len(metaRow) == 0 || protocol.CompareMetaKeys(region.Name, metaRow) <= 0 {
				candidates = append(candidates, region)
			}
		}
	}
	if len(candidates) == 0 {
		return nil, h.convertError(newException(ioException, "Cannot find row in hbase:meta, row=%s", escape.FormatBinary(metaRow)))
	}
	return slices.MaxFunc(candidates, func(a, b *thrift1.Region) int { return protocol.CompareMetaKeys(a.Name, b.Name) }), nil
}

func (h handlerV1) Compact(_ context.Context, tableOrRegion string) error {
	name, err := parseTableName(tableOrRegion)
	table, openErr := h.openTable(name)
	var region hbase.RegionInfo
	err = cmp.Or(err, openErr)
	if err != nil {
		var regionErr error
		table, region, regionErr = h.backend.FindRegion(protocol.RegionSpecifier{Name: []byte(tableOrRegion), IsEncoded: !strings.Contains(tableOrRegion, ",")})
		if regionErr != nil {
			return h.convertError(err)
		}
	}
	if !table.IsEnabled() { // HBase's client skips the regions that are offline
		return nil
	}
	const isMajor = false
	return h.convertError(h.convertTableError(table.GetName(), table.CompactStores(engine.StoreSelector{Region: region.ID}, isMajor, h.backend.Time)))
}

// MajorCompact requests a minor compaction, as the gateway of HBase 2.6.4 does.
func (h handlerV1) MajorCompact(ctx context.Context, tableOrRegion string) error {
	return h.Compact(ctx, tableOrRegion)
}
