package adminserver

import (
	"maps"
	"strconv"

	"github.com/tsuna/gohbase/pb"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
)

// decodeSchema returns a schema whose Attributes are not nil.
func decodeSchema(message *pb.TableSchema) (hbase.TableName, hbase.Schema, error) {
	descriptor, err := protocol.DecodeTableDescriptor(message)
	if err != nil {
		return hbase.TableName{}, hbase.Schema{}, hbase.NewRequestError(hbase.DoNotRetry, "%v", err)
	}
	return descriptor.Name, hbase.Schema{Name: descriptor.Name.String(), Families: descriptor.Families, Attributes: descriptor.Attributes}, nil
}

// getSchema returns a copy of the schema.
func (t table) getSchema() (schema hbase.Schema) {
	if t.data != nil {
		return t.data.GetSchema()
	}
	for _, name := range systemFamilies[t.name] {
		schema.Families = append(schema.Families, hbase.NewFamily(name))
	}
	return schema
}

// getDescriptor adds the defaults that HBase stores in every descriptor.
func (t table) getDescriptor() protocol.TableDescriptor {
	schema := t.getSchema()
	attributes := map[string]string{"IS_META": strconv.FormatBool(t.name == protocol.MetaTable)}
	maps.Copy(attributes, schema.Attributes)
	for i, family := range schema.Families {
		schema.Families[i].Config = map[string]string{"BLOCKCACHE": "true", "INDEX_BLOCK_ENCODING": "NONE", "REPLICATION_SCOPE": "0"}
		maps.Copy(schema.Families[i].Config, family.Config)
	}
	return protocol.TableDescriptor{Name: t.name, Families: schema.Families, Attributes: attributes}
}
