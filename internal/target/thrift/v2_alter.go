package thrift

import (
	"context"
	"maps"
	"slices"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol/thrift2"
	"github.com/hbrun/hbrun/internal/target"
)

// alterTable returns after the master has reopened all regions. It requires an unframed gateway.
func (s serviceV2) alterTable(ctx context.Context, table string, alteration hbase.Alteration) error {
	descriptor, err := s.newReadStub().GetTableDescriptor(ctx, encodeTableName(table))
	if err != nil {
		return err
	}
	description, err := s.getDescriptor(ctx, table)
	if err != nil {
		return err
	}
	schema := (&hbase.Schema{Name: table, Families: description.Families, Attributes: descriptor.Attributes}).CloneSchema()
	if err := schema.ApplyAlteration(alteration); err != nil {
		return err
	}
	altered := &thrift2.TableDescriptor{Name: descriptor.Name, Attributes: schema.Attributes, Families: mapSlice(schema.Families, encodeFamilyV2)}
	for _, family := range altered.Families {
		if index := slices.IndexFunc(descriptor.Families, func(old *thrift2.FamilyDescriptor) bool { return old.Name == family.Name }); index >= 0 {
			restoreConfiguration(family, descriptor.Families[index].Configuration)
		}
	}
	return target.CreateWithCodecCheck(schema, func() error { return s.newWriteStub().ModifyTable(ctx, altered) })
}

// restoreConfiguration moves the attributes that were in oldConfiguration back to the configuration of
// family, because the master reads some settings only from there.
func restoreConfiguration(family *thrift2.FamilyDescriptor, oldConfiguration map[string]string) {
	family.Configuration = maps.Clone(oldConfiguration)
	for name := range oldConfiguration {
		if value, isSet := family.Attributes[name]; isSet {
			family.Configuration[name] = value
			delete(family.Attributes, name)
		} else if name != ownerTagKey {
			delete(family.Configuration, name)
		}
	}
}
