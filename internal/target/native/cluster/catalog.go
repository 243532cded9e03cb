package cluster

import (
	"context"

	"github.com/tsuna/gohbase/pb"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
)

// FindNamespace returns nil if the namespace does not exist.
func (c *Cluster) FindNamespace(ctx context.Context, name string) (*pb.NamespaceDescriptor, error) {
	var response pb.GetNamespaceDescriptorResponse
	err := c.CallMaster(ctx, "GetNamespaceDescriptor", &pb.GetNamespaceDescriptorRequest{NamespaceName: &name}, &response)
	return response.GetNamespaceDescriptor(), ignoreException(err, "NamespaceNotFoundException")
}

// HasNamespace lists the namespace's tables, which requires no permission. FindNamespace requires ADMIN.
func (c *Cluster) HasNamespace(ctx context.Context, name string) (bool, error) {
	err := c.CallMaster(ctx, "ListTableNamesByNamespace", &pb.ListTableNamesByNamespaceRequest{NamespaceName: &name}, &pb.ListTableNamesByNamespaceResponse{})
	return err == nil, ignoreException(err, "NamespaceNotFoundException")
}

// ListNamespaces returns all namespaces.
func (c *Cluster) ListNamespaces(ctx context.Context) ([]*pb.NamespaceDescriptor, error) {
	var response pb.ListNamespaceDescriptorsResponse
	err := c.CallMaster(ctx, "ListNamespaceDescriptors", &pb.ListNamespaceDescriptorsRequest{}, &response)
	return response.GetNamespaceDescriptor(), err
}

// CreateNamespace returns an error if the namespace exists.
func (c *Cluster) CreateNamespace(ctx context.Context, descriptor *pb.NamespaceDescriptor) error {
	return c.RunProcedure(ctx, "CreateNamespace", &pb.CreateNamespaceRequest{NamespaceDescriptor: descriptor})
}

// DeleteEmptyNamespace does nothing if the namespace contains a table or does not exist.
func (c *Cluster) DeleteEmptyNamespace(ctx context.Context, name string) error {
	err := c.RunProcedure(ctx, "DeleteNamespace", &pb.DeleteNamespaceRequest{NamespaceName: &name})
	return ignoreException(err, "ConstraintException", "NamespaceNotFoundException")
}

// FindTable returns nil if the table does not exist.
func (c *Cluster) FindTable(ctx context.Context, name hbase.TableName) (*pb.TableSchema, error) {
	descriptors, err := c.getTableDescriptors(ctx, protocol.EncodeTableName(name))
	if len(descriptors) == 0 {
		return nil, err
	}
	return descriptors[0], err
}

// ListTables returns all tables except system tables.
func (c *Cluster) ListTables(ctx context.Context) ([]*pb.TableSchema, error) {
	return c.getTableDescriptors(ctx)
}

func (c *Cluster) getTableDescriptors(ctx context.Context, names ...*pb.TableName) ([]*pb.TableSchema, error) {
	var response pb.GetTableDescriptorsResponse
	err := c.CallMaster(ctx, "GetTableDescriptors", &pb.GetTableDescriptorsRequest{TableNames: names}, &response)
	return response.GetTableSchema(), err
}

// CreateTable returns after the table's regions are open.
func (c *Cluster) CreateTable(ctx context.Context, descriptor protocol.TableDescriptor, splits [][]byte) error {
	return c.RunProcedure(ctx, "CreateTable", &pb.CreateTableRequest{TableSchema: protocol.EncodeTableDescriptor(descriptor), SplitKeys: splits})
}

// DisableTable does nothing if the table is not enabled.
func (c *Cluster) DisableTable(ctx context.Context, name hbase.TableName) error {
	err := c.RunProcedure(ctx, "DisableTable", &pb.DisableTableRequest{TableName: protocol.EncodeTableName(name)})
	return ignoreException(err, "TableNotEnabledException")
}

// DropTable disables and deletes a table. It does nothing if the table does not exist.
func (c *Cluster) DropTable(ctx context.Context, name hbase.TableName) error {
	err := c.runWithTableDisabled(ctx, name, func() error {
		return c.RunProcedure(ctx, "DeleteTable", &pb.DeleteTableRequest{TableName: protocol.EncodeTableName(name)})
	})
	return ignoreException(err, "TableNotFoundException")
}

// TruncateTable deletes all rows of a table and preserves its split points.
func (c *Cluster) TruncateTable(ctx context.Context, name hbase.TableName) error {
	return c.runWithTableDisabled(ctx, name, func() error {
		return c.RunProcedure(ctx, "truncateTable", &pb.TruncateTableRequest{TableName: protocol.EncodeTableName(name), PreserveSplits: new(true)})
	})
}

// runWithTableDisabled retries while the table is neither enabled nor disabled, for example while the
// master completes a CreateTable of a killed process.
func (c *Cluster) runWithTableDisabled(ctx context.Context, name hbase.TableName, operation func() error) error {
	return c.RunWithRetries(ctx, func() error {
		err := c.DisableTable(ctx, name)
		if err == nil {
			err = operation()
		}
		if IsException(err, "TableNotDisabledException") {
			return TransientError("another procedure is in progress on table " + name.String())
		}
		return MakePermanent(err)
	})
}
