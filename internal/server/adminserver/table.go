package adminserver

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/tsuna/gohbase/pb"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/hbase2pb"
)

func (c *call) createTable(request *pb.CreateTableRequest) error {
	name, schema, err := decodeSchema(request.TableSchema)
	if err != nil {
		return err
	}
	if systemFamilies[name] != nil {
		return hbase.NewRequestError(hbase.TableExists, "table %s already exists", name)
	}
	if err := validateTrackerChange(&hbase.Schema{}, &schema, true); err != nil {
		return err
	}
	schema.Attributes[trackerKey] = cmp.Or(schema.Attributes[trackerKey], defaultTracker)
	schema.Splits = slices.SortedFunc(slices.Values(request.SplitKeys), bytes.Compare)
	_, err = c.engine.CreateTable(name, schema)
	return err
}

// disableTable flushes the table, as closing its regions does on HBase.
func (c *call) disableTable(request *pb.DisableTableRequest) error {
	t, err := c.findEnabledTable(protocol.DecodeTableName(request.TableName))
	if err != nil {
		return err
	}
	if t.data == nil {
		return hbase.NewRequestError(constraintException, "cannot disable the system table %s", t.name)
	}
	if err := t.data.Flush(c.backend.Time); err != nil {
		return err
	}
	return c.engine.SetTableEnabled(t.name, false)
}

func (c *call) enableTable(request *pb.EnableTableRequest) error {
	name := protocol.DecodeTableName(request.TableName)
	if systemFamilies[name] != nil {
		return hbase.NewRequestError(hbase.TableNotDisabled, "table %s is already enabled", name)
	}
	return c.engine.SetTableEnabled(name, true)
}

func (c *call) deleteTable(request *pb.DeleteTableRequest) error {
	data, err := c.openUserTable(request.TableName)
	if err != nil {
		return err
	}
	return c.engine.DeleteTable(data.GetName())
}

// truncateTable requires a disabled table, and enables it.
func (c *call) truncateTable(request *pb.TruncateTableRequest) error {
	data, err := c.openUserTable(request.TableName)
	if err != nil {
		return err
	}
	name := data.GetName()
	if data.IsEnabled() {
		return hbase.NewRequestError(hbase.TableNotDisabled, "cannot truncate table %s: disable it first", name)
	}
	truncate := data.TruncateToOneRegion
	if request.GetPreserveSplits() {
		truncate = data.Truncate
	}
	if err := truncate(); err != nil {
		return err
	}
	return c.engine.SetTableEnabled(name, true)
}

// alterTable applies modify to a copy of the schema, and stores the result if it is valid.
func (c *call) alterTable(name *pb.TableName, modify func(*hbase.Schema) error) error {
	data, err := c.openUserTable(name)
	if err != nil {
		return err
	}
	return data.Alter(c.backend.Time, func(schema *hbase.Schema) error {
		oldSchema := schema.CloneSchema()
		if err := modify(schema); err != nil {
			return err
		}
		return validateTrackerChange(&oldSchema, schema, data.IsEnabled())
	})
}

func (c *call) modifyTable(request *hbase2pb.ModifyTableRequest) error {
	return c.alterTable(request.TableName, func(schema *hbase.Schema) error {
		name, newSchema, err := decodeSchema(request.TableSchema)
		switch {
		case err != nil:
			return err
		case name != protocol.DecodeTableName(request.TableName):
			return hbase.NewRequestError(hbase.DoNotRetry, "the descriptor is that of table %s, expected %s", name, schema.Name)
		case !request.GetReopenRegions():
			return newUnsupportedError("modifyTable with reopenRegions=false")
		}
		schema.Families, schema.Attributes = newSchema.Families, newSchema.Attributes
		return nil
	})
}

func (c *call) alterFamily(name *pb.TableName, message *pb.ColumnFamilySchema, modify func(*hbase.Schema, hbase.Family) error) error {
	return c.alterTable(name, func(schema *hbase.Schema) error {
		family, err := protocol.DecodeFamily(message)
		if err != nil {
			return hbase.NewRequestError(hbase.DoNotRetry, "%v", err)
		}
		return modify(schema, family)
	})
}

func (c *call) addFamily(request *pb.AddColumnRequest) error {
	return c.alterFamily(request.TableName, request.ColumnFamilies, (*hbase.Schema).AddFamily)
}

func (c *call) modifyFamily(request *pb.ModifyColumnRequest) error {
	return c.alterFamily(request.TableName, request.ColumnFamilies, (*hbase.Schema).ModifyFamily)
}

func (c *call) deleteFamily(request *pb.DeleteColumnRequest) error {
	return c.alterTable(request.TableName, func(schema *hbase.Schema) error { return schema.DeleteFamily(string(request.ColumnName)) })
}

// getSchemaAlterStatus counts no regions, as HBase does, for a table that is disabled or does not exist.
func (c *call) getSchemaAlterStatus(request *hbase2pb.TableRequest) (*pb.GetSchemaAlterStatusResponse, error) {
	var regionCount uint32
	if t, err := c.findEnabledTable(protocol.DecodeTableName(request.TableName)); err == nil {
		regionCount = uint32(len(t.listRegions()))
	}
	return &pb.GetSchemaAlterStatusResponse{YetToUpdateRegions: new(uint32(0)), TotalRegions: &regionCount}, nil
}
