package thriftserver

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tsuna/gohbase/pb"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/thrift2"
)

// unsetNumber is the default of the numbers in a thrift2.FamilyDescriptor.
const unsetNumber = -math.MaxInt32

const (
	durabilityAttribute     = "DURABILITY"
	dfsReplicationAttribute = "DFS_REPLICATION"
	scopeAttribute          = "REPLICATION_SCOPE"
)

func decodeTableNameV2(name *thrift2.TableName) (hbase.TableName, error) {
	return parseTableName(cmp.Or(name.NamespaceName, hbase.DefaultNamespace) + ":" + name.Qualifier)
}

func encodeTableNameV2(schema *pb.TableSchema) *thrift2.TableName {
	name := protocol.DecodeTableName(schema.TableName)
	return &thrift2.TableName{NamespaceName: name.Namespace, Qualifier: name.Qualifier}
}

// getBoolFields returns the optional boolean fields of descriptor by attribute name.
func getBoolFields(descriptor *thrift2.FamilyDescriptor) map[string]**bool {
	return map[string]**bool{
		blockCacheAttribute: &descriptor.BlockCacheEnabled, "CACHE_BLOOMS_ON_WRITE": &descriptor.CacheBloomsOnWrite,
		"CACHE_DATA_ON_WRITE": &descriptor.CacheDataOnWrite, "CACHE_INDEX_ON_WRITE": &descriptor.CacheIndexesOnWrite,
		"COMPRESS_TAGS": &descriptor.CompressTags, "EVICT_BLOCKS_ON_CLOSE": &descriptor.EvictBlocksOnClose,
	}
}

// setOptionalAttribute does nothing if value is nil.
func setOptionalAttribute[T any](attributes map[string]string, name string, value *T) {
	if value != nil {
		attributes[name] = fmt.Sprint(*value)
	}
}

// decodeFamilyV2 converts descriptor to the message that the gateway sends to the master. A field
// overrides the attribute that stores it.
func decodeFamilyV2(descriptor *thrift2.FamilyDescriptor) *pb.ColumnFamilySchema {
	attributes := map[string]string{}
	maps.Copy(attributes, descriptor.Attributes)
	for name, number := range map[string]int32{
		"BLOCKSIZE": descriptor.BlockSize, "VERSIONS": descriptor.MaxVersions, "MIN_VERSIONS": descriptor.MinVersions, "TTL": descriptor.TtlSeconds,
	} {
		if number != unsetNumber {
			attributes[name] = strconv.Itoa(int(number))
		}
	}
	for name, field := range getBoolFields(descriptor) {
		setOptionalAttribute(attributes, name, *field)
	}
	if descriptor.InMemory {
		attributes["IN_MEMORY"] = "true"
	}
	setOptionalAttribute(attributes, "BLOOMFILTER", descriptor.BloomFilter)
	setOptionalAttribute(attributes, "COMPRESSION", descriptor.Compression)
	setOptionalAttribute(attributes, "DATA_BLOCK_ENCODING", descriptor.DataBlockEncoding)
	setOptionalAttribute(attributes, "KEEP_DELETED_CELLS", descriptor.KeepDeletedCells)
	setOptionalAttribute(attributes, dfsReplicationAttribute, descriptor.DfsReplication)
	setOptionalAttribute(attributes, scopeAttribute, descriptor.ReplicationScope)
	message := &pb.ColumnFamilySchema{Name: []byte(descriptor.Name)}
	for name, value := range attributes {
		message.Attributes = append(message.Attributes, &pb.BytesBytesPair{First: []byte(name), Second: []byte(value)})
	}
	for name, value := range descriptor.Configuration {
		message.Configuration = append(message.Configuration, &pb.NameStringPair{Name: &name, Value: &value})
	}
	return message
}

// decodeTableDescriptorV2 retains the last of several families with the same name.
func decodeTableDescriptorV2(descriptor *thrift2.TableDescriptor) (*pb.TableSchema, error) {
	name, err := decodeTableNameV2(descriptor.Name)
	attributes, messageByName := map[string]string{}, map[string]*pb.ColumnFamilySchema{}
	maps.Copy(attributes, descriptor.Attributes)
	setOptionalAttribute(attributes, durabilityAttribute, descriptor.Durability)
	for _, family := range descriptor.Families {
		if family.MaxVersions != unsetNumber && family.MaxVersions < 1 {
			return nil, newException(hbase.IllegalArgument, "maxVersions of family %s is %d, expected at least 1", family.Name, family.MaxVersions)
		}
		messageByName[family.Name] = decodeFamilyV2(family)
	}
	schema := protocol.EncodeTableDescriptor(protocol.TableDescriptor{Name: name, Attributes: attributes})
	schema.ColumnFamilies = slices.Collect(maps.Values(messageByName))
	return schema, err
}

// encodeEnum returns the member with the given name or, if Thrift has none, defaultMember.
func encodeEnum[Enum any](parseEnum func(string) (Enum, error), name string, defaultMember Enum) *Enum {
	member, err := parseEnum(name)
	if err != nil {
		return &defaultMember
	}
	return &member
}

func encodeTableDescriptorV2(schema *pb.TableSchema) (*thrift2.TableDescriptor, error) {
	table, err := protocol.DecodeTableDescriptor(schema)
	descriptor := &thrift2.TableDescriptor{
		Name: encodeTableNameV2(schema), Attributes: table.Attributes,
		Durability: encodeEnum(thrift2.DurabilityFromString, table.Attributes[durabilityAttribute], thrift2.Durability_USE_DEFAULT),
	}
	for i, family := range table.Families { // the master also sorts them by name
		descriptor.Families = append(descriptor.Families, encodeFamilyV2(family, schema.ColumnFamilies[i]))
	}
	return descriptor, err
}

// encodeFamilyV2 takes the division into attributes and configuration from message.
func encodeFamilyV2(family hbase.Family, message *pb.ColumnFamilySchema) *thrift2.FamilyDescriptor {
	attributes := protocol.DecodeAttributes(&pb.ColumnFamilySchema{Attributes: message.Attributes})
	// An absent attribute is 0.
	dfsReplication, _ := strconv.Atoi(attributes[dfsReplicationAttribute])
	scope, _ := strconv.Atoi(attributes[scopeAttribute])
	descriptor := &thrift2.FamilyDescriptor{
		Name: family.Name, Attributes: attributes, BlockSize: int32(family.BlockSize), InMemory: family.InMemory,
		MaxVersions: int32(family.Versions), MinVersions: int32(family.MinVersions), TtlSeconds: int32(family.TTLSeconds),
		DfsReplication: new(int16(dfsReplication)), ReplicationScope: new(int32(scope)),
		BloomFilter:       encodeEnum(thrift2.BloomFilterFromString, family.BloomFilter, thrift2.BloomFilter_ROW),
		Compression:       encodeEnum(thrift2.CompressionFromString, family.Compression, thrift2.Compression_NONE),
		DataBlockEncoding: encodeEnum(thrift2.DataBlockEncodingFromString, family.DataBlockEncoding, thrift2.DataBlockEncoding_NONE),
		KeepDeletedCells:  encodeEnum(thrift2.KeepDeletedCellsFromString, family.KeepDeletedCells, thrift2.KeepDeletedCells_FALSE),
	}
	if len(message.Configuration) > 0 {
		descriptor.Configuration = protocol.DecodeAttributes(&pb.ColumnFamilySchema{Configuration: message.Configuration})
	}
	for name, field := range getBoolFields(descriptor) {
		value, isSet := attributes[name]
		*field = new(strings.EqualFold(value, "true") || !isSet && field == &descriptor.CompressTags)
	}
	return descriptor
}
