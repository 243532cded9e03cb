package thrift

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol/thrift1"
)

// serviceV1 implements service for Thrift 1.
type serviceV1 struct{ *client }

// A generated stub is not safe for concurrent use, so each call creates one.
func (s serviceV1) newReadStub() *thrift1.GatewayClient {
	return thrift1.NewGatewayClient(callFunc(s.callWithRetry))
}

func (s serviceV1) newWriteStub() *thrift1.GatewayClient {
	return thrift1.NewGatewayClient(callFunc(s.callOnce))
}

func (s serviceV1) rejectFeature(feature string) error {
	return s.newUnsupportedError(feature, useThrift2Hint)
}

func (s serviceV1) hasTable(ctx context.Context, table string) (bool, error) {
	names, err := s.newReadStub().GetTableNames(ctx)
	return slices.Contains(names, table), err
}

func (s serviceV1) isTableEnabled(ctx context.Context, table string) (bool, error) {
	return s.newReadStub().IsTableEnabled(ctx, table)
}

func (s serviceV1) getDescriptor(ctx context.Context, table string) (hbase.Description, error) {
	descriptors, err := s.newReadStub().GetColumnDescriptors(ctx, table)
	return hbase.Description{Families: mapSlice(slices.Collect(maps.Values(descriptors)), decodeFamilyV1)}, err
}

// listPrimaryRegions omits replicas, which the gateway lists with the same keys and ID as their primary.
func (s serviceV1) listPrimaryRegions(ctx context.Context, table string) ([]*thrift1.Region, error) {
	regions, err := s.newReadStub().GetTableRegions(ctx, table)
	slices.SortStableFunc(regions, func(a, b *thrift1.Region) int { return bytes.Compare(a.StartKey, b.StartKey) })
	return slices.CompactFunc(regions, func(a, b *thrift1.Region) bool { return a.ID == b.ID && bytes.Equal(a.StartKey, b.StartKey) }), err
}

func (s serviceV1) getRegions(ctx context.Context, table string) ([]hbase.Region, error) {
	regions, err := s.listPrimaryRegions(ctx, table)
	return mapSlice(regions, func(region *thrift1.Region) hbase.Region {
		return hbase.Region{Start: region.StartKey, Stop: region.StopKey}
	}), err
}

func (s serviceV1) createTable(ctx context.Context, table string, schema hbase.Schema, _ string) error {
	if len(schema.Splits) > 0 {
		return s.rejectFeature("splits")
	}
	if len(schema.Attributes) > 0 {
		return s.rejectFeature(describeTableAttributes(schema))
	}
	descriptors := mapSlice(schema.Families, encodeFamilyV1)
	for i, family := range schema.Families {
		// An attribute that does not survive a round trip has no field in the descriptor.
		decoded := decodeFamilyV1(descriptors[i])
		requested, encoded := family.GetAttributes(), decoded.GetAttributes()
		for _, name := range slices.Sorted(maps.Keys(requested)) {
			if requested[name] != encoded[name] {
				return s.rejectFeature("the family attribute " + name)
			}
		}
	}
	return s.newWriteStub().CreateTable(ctx, table, descriptors)
}

// encodeFamilyV1 sets every field, because the gateway's defaults differ from HBase's.
func encodeFamilyV1(family hbase.Family) *thrift1.FamilyDescriptor {
	return &thrift1.FamilyDescriptor{
		Name: []byte(family.Name + ":"), MaxVersions: int32(family.Versions), Compression: family.Compression, InMemory: family.InMemory,
		BloomFilter: family.BloomFilter, BlockCacheEnabled: true, TtlSeconds: int32(family.TTLSeconds),
	}
}

func decodeFamilyV1(descriptor *thrift1.FamilyDescriptor) hbase.Family {
	family := hbase.NewFamily(strings.TrimSuffix(string(descriptor.Name), ":"))
	family.Versions, family.TTLSeconds = int(descriptor.MaxVersions), int(descriptor.TtlSeconds)
	family.Compression, family.BloomFilter, family.InMemory = descriptor.Compression, descriptor.BloomFilter, descriptor.InMemory
	return family
}

// setUnknownAttributesV1 overwrites the attributes that Thrift 1 does not report, so that HBase's
// defaults are not taken for the table's actual values.
func setUnknownAttributesV1(family *hbase.Family) {
	family.MinVersions, family.BlockSize = -1, -1
	family.KeepDeletedCells, family.DataBlockEncoding = "UNKNOWN", "UNKNOWN"
}

func (s serviceV1) getCreationID(ctx context.Context, table string) (int64, error) {
	regions, err := s.listPrimaryRegions(ctx, table)
	if err != nil || len(regions) != 1 {
		return unknownCreationID, err
	}
	return regions[0].ID, nil
}

// matchesClaim compares region IDs, because Thrift 1 can neither write nor read table attributes.
// A table created through Thrift 1 has one region, whose ID is its creation time. If that region has
// split, the table is indistinguishable from one that was re-created with split keys. Only a private
// name, which contains the run ID, is then accepted as evidence of ownership.
func (s serviceV1) matchesClaim(ctx context.Context, claim ownershipClaim) (bool, error) {
	regions, err := s.listPrimaryRegions(ctx, claim.table)
	switch {
	case err != nil:
		return false, err
	case claim.creationID != unknownCreationID && slices.ContainsFunc(regions, func(r *thrift1.Region) bool { return r.ID == claim.creationID }):
		return true, nil
	case claim.creationID != unknownCreationID && len(regions) <= 1:
		return false, nil
	case claim.isPrivate:
		return s.hasTable(ctx, claim.table)
	}
	return false, fmt.Errorf("Thrift 1 cannot verify that this run created it: none of its %d regions is known to be the original one", len(regions))
}

func (s serviceV1) disableTable(ctx context.Context, table string) error {
	return s.newWriteStub().DisableTable(ctx, table)
}

func (s serviceV1) deleteTable(ctx context.Context, table string) error {
	return s.newWriteStub().DeleteTable(ctx, table)
}

func (s serviceV1) truncateTable(ctx context.Context, table string, schema hbase.Schema) error {
	if err := s.deleteTable(ctx, table); err != nil {
		return err
	}
	return s.createTable(ctx, table, schema, "")
}
