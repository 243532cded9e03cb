package thrift

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol/thrift2"
)

// serviceV2 implements service for Thrift 2, and manages namespaces, which Thrift 1 cannot.
type serviceV2 struct{ *client }

// A generated stub is not safe for concurrent use, so each call creates one.
func (s serviceV2) newReadStub() *thrift2.GatewayClient {
	return thrift2.NewGatewayClient(callFunc(s.callWithRetry))
}

func (s serviceV2) newWriteStub() *thrift2.GatewayClient {
	return thrift2.NewGatewayClient(callFunc(s.callOnce))
}

func encodeTableName(table string) *thrift2.TableName {
	name := hbase.ParseTableName(table)
	return &thrift2.TableName{NamespaceName: name.Namespace, Qualifier: name.Qualifier}
}

func (s serviceV2) hasTable(ctx context.Context, table string) (bool, error) {
	return s.newReadStub().TableExists(ctx, encodeTableName(table))
}

func (s serviceV2) isTableEnabled(ctx context.Context, table string) (bool, error) {
	return s.newReadStub().IsTableEnabled(ctx, encodeTableName(table))
}

func (s serviceV2) getDescriptor(ctx context.Context, table string) (hbase.Description, error) {
	descriptor, err := s.newReadStub().GetTableDescriptor(ctx, encodeTableName(table))
	if err != nil {
		return hbase.Description{}, err
	}
	description := hbase.Description{Attributes: descriptor.Attributes}
	for _, encoded := range descriptor.Families {
		family := hbase.NewFamily(encoded.Name)
		delete(encoded.Configuration, ownerTagKey)
		for _, attributes := range []map[string]string{encoded.Configuration, encoded.Attributes} {
			for name, value := range attributes {
				if err := family.SetAttribute(name, value); err != nil {
					return hbase.Description{}, err
				}
				_, isAttribute := encoded.Attributes[name]
				family.SetConfiguration(name, !isAttribute)
			}
		}
		description.Families = append(description.Families, family)
	}
	return description, nil
}

func (s serviceV2) getRegions(ctx context.Context, table string) (regions []hbase.Region, _ error) {
	locations, err := s.newReadStub().GetAllRegionLocations(ctx, table)
	for _, location := range locations {
		if region := location.Region; region.ReplicaID == 0 {
			regions = append(regions, hbase.Region{Start: region.StartKey, Stop: region.StopKey})
		}
	}
	return regions, err
}

// A framed gateway replaces each split key and each attribute name and value with the entire request
// frame. It decodes a family's configuration correctly, so the ownership tag goes there instead.
const framedTransportHint = "it corrupts them with the framed transport; use an unframed gateway or a zk:// target"

func (s serviceV2) createTable(ctx context.Context, table string, schema hbase.Schema, runID string) error {
	descriptor := &thrift2.TableDescriptor{Name: encodeTableName(table), Families: mapSlice(schema.Families, encodeFamilyV2)}
	ownerTag := map[string]string{ownerTagKey: runID}
	switch {
	case !s.endpoint.Framed:
		descriptor.Attributes = ownerTag
		maps.Copy(descriptor.Attributes, schema.Attributes)
	case len(schema.Attributes) > 0:
		return s.newUnsupportedError(describeTableAttributes(schema), framedTransportHint)
	case len(schema.Splits) > 0:
		return s.newUnsupportedError("splits", framedTransportHint)
	default:
		for _, family := range descriptor.Families {
			if names := slices.Sorted(maps.Keys(family.Attributes)); len(names) > 0 {
				return s.newUnsupportedError("family attributes such as "+strings.Join(names, ", "), framedTransportHint)
			}
			family.Configuration = ownerTag
		}
	}
	return s.newWriteStub().CreateTable(ctx, descriptor, schema.Splits)
}

func describeTableAttributes(schema hbase.Schema) string {
	return "table attributes such as " + strings.Join(slices.Sorted(maps.Keys(schema.Attributes)), ", ")
}

func encodeFamilyV2(family hbase.Family) *thrift2.FamilyDescriptor {
	attributes := map[string]string{}
	maps.Copy(attributes, family.Config)
	return &thrift2.FamilyDescriptor{
		Name: family.Name, Attributes: attributes, BlockSize: int32(family.BlockSize), InMemory: family.InMemory,
		MaxVersions: int32(family.Versions), MinVersions: int32(family.MinVersions), TtlSeconds: int32(family.TTLSeconds),
		BloomFilter:       encodeEnum(attributes, "BLOOMFILTER", family.BloomFilter, thrift2.BloomFilterFromString),
		Compression:       encodeEnum(attributes, "COMPRESSION", family.Compression, thrift2.CompressionFromString),
		DataBlockEncoding: encodeEnum(attributes, "DATA_BLOCK_ENCODING", family.DataBlockEncoding, thrift2.DataBlockEncodingFromString),
		KeepDeletedCells:  encodeEnum(attributes, "KEEP_DELETED_CELLS", family.KeepDeletedCells, thrift2.KeepDeletedCellsFromString),
	}
}

// encodeEnum returns the enum member for value. If there is none, it stores value in attributes
// under name and returns nil.
func encodeEnum[Enum any](attributes map[string]string, name, value string, parseEnum func(string) (Enum, error)) *Enum {
	member, err := parseEnum(value)
	if err != nil {
		attributes[name] = value
		return nil
	}
	return &member
}

// Thrift 2 identifies a table by its ownership tag, and needs no creation ID.
func (serviceV2) getCreationID(context.Context, string) (int64, error) { return unknownCreationID, nil }

func (s serviceV2) matchesClaim(ctx context.Context, claim ownershipClaim) (bool, error) {
	descriptor, err := s.newReadStub().GetTableDescriptor(ctx, encodeTableName(claim.table))
	if err != nil {
		return false, err
	}
	ownerTag := descriptor.Attributes[ownerTagKey]
	for _, family := range descriptor.Families {
		ownerTag = cmp.Or(ownerTag, family.Configuration[ownerTagKey])
	}
	return ownerTag == claim.runID || ownerTag == "" && claim.isUntagged, nil
}

func (s serviceV2) disableTable(ctx context.Context, table string) error {
	return s.newWriteStub().DisableTable(ctx, encodeTableName(table))
}

func (s serviceV2) deleteTable(ctx context.Context, table string) error {
	return s.newWriteStub().DeleteTable(ctx, encodeTableName(table))
}

func (s serviceV2) truncateTable(ctx context.Context, table string, _ hbase.Schema) error {
	const preserveSplits = true
	return s.newWriteStub().TruncateTable(ctx, encodeTableName(table), preserveSplits)
}

func (s serviceV2) createNamespace(ctx context.Context, namespace, runID string) error {
	return s.newWriteStub().CreateNamespace(ctx, &thrift2.NamespaceDescriptor{Name: namespace, Configuration: map[string]string{ownerTagKey: runID}})
}

// inspectNamespace reports whether namespace exists with the ownership tag runID and, if so, how
// many tables it contains.
func (s serviceV2) inspectNamespace(ctx context.Context, namespace, runID string) (isOwned bool, tableCount int, err error) {
	descriptors, err := s.newReadStub().ListNamespaceDescriptors(ctx)
	isOwned = slices.ContainsFunc(descriptors, func(descriptor *thrift2.NamespaceDescriptor) bool {
		return descriptor.Name == namespace && descriptor.Configuration[ownerTagKey] == runID
	})
	if !isOwned {
		return false, 0, err
	}
	tables, err := s.newReadStub().GetTableNamesByNamespace(ctx, namespace)
	return true, len(tables), err
}

func (s serviceV2) deleteNamespace(ctx context.Context, namespace string) error {
	return s.newWriteStub().DeleteNamespace(ctx, namespace)
}
