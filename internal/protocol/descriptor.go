package protocol

import (
	"maps"
	"slices"
	"strings"

	"github.com/tsuna/gohbase/pb"

	"github.com/hbrun/hbrun/internal/hbase"
)

// A TableDescriptor is the schema that the master stores for a table.
type TableDescriptor struct {
	Name       hbase.TableName
	Families   []hbase.Family // sorted by name
	Attributes map[string]string
}

// EncodeTableName is the inverse of DecodeTableName.
func EncodeTableName(name hbase.TableName) *pb.TableName {
	return &pb.TableName{Namespace: []byte(name.Namespace), Qualifier: []byte(name.Qualifier)}
}

// DecodeTableName converts a TableName message.
func DecodeTableName(message *pb.TableName) hbase.TableName {
	return hbase.TableName{Namespace: string(message.GetNamespace()), Qualifier: string(message.GetQualifier())}
}

// EncodeTableDescriptor is the inverse of DecodeTableDescriptor.
func EncodeTableDescriptor(descriptor TableDescriptor) *pb.TableSchema {
	message := &pb.TableSchema{TableName: EncodeTableName(descriptor.Name), Attributes: encodeAttributes(descriptor.Attributes)}
	for _, family := range descriptor.Families {
		message.ColumnFamilies = append(message.ColumnFamilies, encodeFamily(family))
	}
	return message
}

func encodeFamily(family hbase.Family) *pb.ColumnFamilySchema {
	message := &pb.ColumnFamilySchema{Name: []byte(family.Name)}
	for _, pair := range encodeAttributes(family.GetAttributes()) {
		name := string(pair.First)
		if family.IsStoredAsConfiguration(name) {
			message.Configuration = append(message.Configuration, &pb.NameStringPair{Name: &name, Value: new(string(pair.Second))})
		} else {
			message.Attributes = append(message.Attributes, pair)
		}
	}
	return message
}

func encodeAttributes(attributes map[string]string) (pairs []*pb.BytesBytesPair) {
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		pairs = append(pairs, &pb.BytesBytesPair{First: []byte(name), Second: []byte(attributes[name])})
	}
	return pairs
}

// DecodeTableDescriptor returns an error if a family has an invalid attribute value.
func DecodeTableDescriptor(message *pb.TableSchema) (TableDescriptor, error) {
	descriptor := TableDescriptor{Name: DecodeTableName(message.GetTableName()), Attributes: DecodeAttributes(message)}
	for _, familyMessage := range message.GetColumnFamilies() {
		family, err := DecodeFamily(familyMessage)
		if err != nil {
			return TableDescriptor{}, err
		}
		descriptor.Families = append(descriptor.Families, family)
	}
	slices.SortStableFunc(descriptor.Families, func(a, b hbase.Family) int { return strings.Compare(a.Name, b.Name) })
	return descriptor, nil
}

// DecodeFamily returns an error if an attribute has an invalid value.
func DecodeFamily(message *pb.ColumnFamilySchema) (hbase.Family, error) {
	family, attributeNames := hbase.NewFamily(string(message.GetName())), map[string]bool{}
	for _, pair := range message.GetAttributes() {
		attributeNames[string(pair.GetFirst())] = true
	}
	for name, value := range DecodeAttributes(message) {
		if err := family.SetAttribute(name, value); err != nil {
			return hbase.Family{}, err
		}
	}
	for name := range family.Config {
		family.SetConfiguration(name, !attributeNames[name])
	}
	return family, nil
}

// A SchemaMessage is a *pb.TableSchema or a *pb.ColumnFamilySchema.
type SchemaMessage interface {
	GetAttributes() []*pb.BytesBytesPair
	GetConfiguration() []*pb.NameStringPair
}

// DecodeAttributes merges the attributes and the configuration of message.
func DecodeAttributes(message SchemaMessage) map[string]string {
	attributes := map[string]string{}
	for _, pair := range message.GetConfiguration() {
		attributes[pair.GetName()] = pair.GetValue()
	}
	for _, pair := range message.GetAttributes() {
		attributes[string(pair.GetFirst())] = string(pair.GetSecond())
	}
	return attributes
}
