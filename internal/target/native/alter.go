package native

import (
	"context"

	"github.com/tsuna/gohbase/pb"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/hbase2pb"
	"github.com/hbrun/hbrun/internal/target"
)

func (t *table) fetchSchema(ctx context.Context) (hbase.Schema, error) {
	descriptor, err := t.fetchDescriptor(ctx)
	return hbase.Schema{Name: t.name.String(), Families: descriptor.Families, Attributes: descriptor.Attributes}, err
}

func (t *table) Alter(ctx context.Context, alteration hbase.Alteration) error {
	t.maintenanceMu.Lock()
	defer t.maintenanceMu.Unlock()
	schema, err := t.fetchSchema(ctx)
	if err == nil {
		err = schema.ApplyAlteration(alteration)
	}
	if err != nil {
		return err
	}
	t.alteredFamilies.Store(new([]hbase.Family)) // unknown while regions have the old or the new descriptor
	descriptor := protocol.EncodeTableDescriptor(protocol.TableDescriptor{Name: t.name, Families: schema.Families, Attributes: schema.Attributes})
	err = target.CreateWithCodecCheck(schema, func() error { return t.modifyTable(ctx, descriptor) })
	if err == nil {
		t.alteredFamilies.Store(&schema.Families)
	}
	return err
}

// modifyTable returns after the master has reopened all regions.
func (t *table) modifyTable(ctx context.Context, descriptor *pb.TableSchema) error {
	return t.session.runSchemaChange(ctx, func(ctx context.Context) error {
		return t.cluster.RunProcedure(ctx, "ModifyTable", &hbase2pb.ModifyTableRequest{TableName: descriptor.TableName, TableSchema: descriptor})
	})
}
