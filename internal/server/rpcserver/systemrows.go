package rpcserver

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/tsuna/gohbase/pb"

	"github.com/hbrun/hbrun/internal/engine"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/hbase2pb"
)

// A systemRow is a row of a system table. It is encoded on demand, because a region lookup covers
// many rows and reads few.
type systemRow interface {
	getKey() []byte
	encodeCells(server protocol.ServerName) hbase.Block
}

// A metaRow describes a region or, if region is nil, the state of a table.
type metaRow struct {
	tableName hbase.TableName
	table     *engine.Table // nil for hbase:namespace
	region    *hbase.RegionInfo
}

func (r *metaRow) getKey() []byte {
	if r.region == nil {
		return []byte(r.tableName.String())
	}
	name, _ := protocol.FormatRegionName(r.tableName, *r.region)
	return name
}

func (r *metaRow) encodeCells(server protocol.ServerName) hbase.Block {
	row := protocol.MetaRow{Key: r.getKey(), Server: server}
	if r.table != nil && !r.table.IsEnabled() {
		row.TableState = hbase2pb.TableState_DISABLED
	}
	if r.region != nil {
		row.Region = &protocol.RegionInfo{Region: r.region.Region, Table: r.tableName, ID: uint64(r.region.ID)}
		row.IsClosed = r.table != nil && r.table.CheckRow(r.region.ID, r.region.Start) != nil
	}
	return protocol.EncodeMetaRow(row, int64(server.StartCode))
}

// listMetaRows returns, in key order, the rows of the tables that can have a key between lowKey and
// highKey. An empty key is unbounded.
func (s *Server) listMetaRows(lowKey, highKey []byte) (rows []systemRow) {
	lowTable, _, _ := strings.Cut(string(lowKey), ",")
	highTable, _, _ := strings.Cut(string(highKey), ",")
	tableNames := slices.DeleteFunc(append(s.backend.Engine.ListTables(), protocol.NamespaceTable), func(name hbase.TableName) bool {
		return name.String() < lowTable || len(highKey) > 0 && name.String() > highTable
	})
	slices.SortFunc(tableNames, func(a, b hbase.TableName) int { return strings.Compare(a.String(), b.String()) })
	for _, tableName := range slices.Compact(tableNames) {
		row, regions := metaRow{tableName: tableName}, []hbase.RegionInfo{protocol.SystemRegion}
		if tableName != protocol.NamespaceTable {
			table, err := s.backend.Engine.OpenTable(tableName)
			if err != nil {
				continue // it was deleted concurrently
			}
			row.table, regions = table, table.ListRegions()
		}
		tableRows := slices.Repeat([]metaRow{row}, 1+len(regions))
		for i := range tableRows {
			if i > 0 {
				tableRows[i].region = &regions[i-1]
			}
			rows = append(rows, &tableRows[i])
		}
	}
	return rows
}

// A namespaceRow is a row of hbase:namespace.
type namespaceRow struct {
	name          string
	configuration map[string]string
}

func (r *namespaceRow) getKey() []byte { return []byte(r.name) }

func (r *namespaceRow) encodeCells(server protocol.ServerName) hbase.Block {
	descriptor := &pb.NamespaceDescriptor{Name: r.getKey()}
	for _, name := range slices.Sorted(maps.Keys(r.configuration)) {
		descriptor.Configuration = append(descriptor.Configuration, &pb.NameStringPair{Name: &name, Value: new(r.configuration[name])})
	}
	return hbase.Block(nil).AppendKeyValue(r.getKey(), []byte("info"), []byte("d"), int64(server.StartCode), hbase.TypePut, pb.MustMarshal(descriptor))
}

func (s *Server) listNamespaceRows() (rows []systemRow) {
	for _, name := range s.backend.Engine.ListNamespaces() {
		if configuration, err := s.backend.Engine.GetNamespaceConfiguration(name); err == nil {
			rows = append(rows, &namespaceRow{name, configuration})
		}
	}
	return rows
}

// selectSystemRows returns the rows within the bounds of scan, in the order of scan.
func (s *Server) selectSystemRows(tableName hbase.TableName, scan *hbase.Scan) []systemRow {
	lowKey, includesLow, highKey, includesHigh := scan.Start, scan.IncludeStart, scan.Stop, scan.IncludeStop
	if scan.Reversed {
		lowKey, includesLow, highKey, includesHigh = highKey, includesHigh, lowKey, includesLow
	}
	var rows []systemRow
	compareKeys := protocol.CompareMetaKeys
	if tableName == protocol.MetaTable {
		rows = s.listMetaRows(lowKey, highKey)
	} else {
		rows, compareKeys = s.listNamespaceRows(), bytes.Compare
	}
	// findBound returns the number of rows below key, and also counts a row at key if skipsKey is true.
	findBound := func(key []byte, skipsKey bool) int {
		i, found := slices.BinarySearchFunc(rows, key, func(row systemRow, key []byte) int { return compareKeys(row.getKey(), key) })
		if found && skipsKey {
			i++
		}
		return i
	}
	if len(highKey) > 0 {
		rows = rows[:findBound(highKey, includesHigh)]
	}
	rows = rows[findBound(lowKey, !includesLow):]
	if scan.Reversed {
		slices.Reverse(rows)
	}
	return rows
}
