package shellimport

import (
	"context"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/target"
)

// ReadLiveTables imports the named tables from backend, with their current region boundaries.
func ReadLiveTables(ctx context.Context, backend target.Target, names []string) (*Tables, error) {
	tables := &Tables{}
	for _, name := range names {
		description, err := target.DescribeTable(ctx, backend, name)
		if err != nil {
			return nil, err
		}
		tables.putTable(convertDescription(name, description))
	}
	return tables, nil
}

func convertDescription(name string, description hbase.Description) *Table {
	table := newTable(name)
	if description.IsPartial {
		table.addNote("Thrift 1 reports only versions, ttl, compression, bloomfilter and in_memory of a family, and no config.")
	}
	for _, family := range description.Families {
		if description.IsPartial {
			defaults := hbase.NewFamily(family.Name)
			family.MinVersions, family.BlockSize = defaults.MinVersions, defaults.BlockSize
			family.KeepDeletedCells, family.DataBlockEncoding = defaults.KeepDeletedCells, defaults.DataBlockEncoding
		}
		table.putFamily(family)
	}
	table.putAttributes(description.Attributes)
	table.Splits = description.ListSplits()
	return table
}
