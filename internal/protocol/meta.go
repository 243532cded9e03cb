package protocol

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"

	"github.com/tsuna/gohbase/pb"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol/hbase2pb"
)

// MetaRegionName is the name of the only region of hbase:meta.
const MetaRegionName = "hbase:meta,,1"

// Columns of hbase:meta.
const (
	regionInfoColumn  = "info:regioninfo"
	serverColumn      = "info:server"
	startCodeColumn   = "info:serverstartcode"
	sequenceColumn    = "info:seqnumDuringOpen"
	serverNameColumn  = "info:sn"
	regionStateColumn = "info:state"
	tableStateColumn  = "table:state"
)

// A MetaRow is a row of hbase:meta. It describes a region or, if Region is nil, the state of a table.
type MetaRow struct {
	Key        []byte // the region name or the table name
	Region     *RegionInfo
	Server     ServerName // zero if the region is unassigned
	IsClosed   bool       // Server is the last server of the region, and no longer serves it
	TableState hbase2pb.TableState_State
}

// RegionInfo describes the primary replica of a region.
type RegionInfo struct {
	hbase.Region
	Table hbase.TableName
	ID    uint64
	// IsOffline or IsSplit is true for a region that has been replaced and serves no rows.
	IsOffline, IsSplit bool
}

// NewMetaScan returns a scan of the state row and the region rows of table. hbase:meta sorts by the
// comma-separated parts of a key, and a space sorts before every character that a table name can contain.
func NewMetaScan(table hbase.TableName) hbase.Scan {
	scan := hbase.Scan{Query: newDefaultQuery(), Start: []byte(table.String()), IncludeStart: true, Stop: []byte(table.String() + " ,,")}
	for _, column := range []string{regionInfoColumn, serverColumn, startCodeColumn, tableStateColumn} {
		family, qualifier, _ := strings.Cut(column, ":")
		scan.Columns = append(scan.Columns, hbase.Column{Family: []byte(family), Qualifier: []byte(qualifier)})
	}
	return scan
}

// NewMetaRangeScan returns a scan of the rows of the regions of table whose start key is in keyRange.
func NewMetaRangeScan(table hbase.TableName, keyRange hbase.Region) hbase.Scan {
	scan := NewMetaScan(table)
	scan.Start = fmt.Appendf(nil, "%s,%s,", table, keyRange.Start)
	if len(keyRange.Stop) > 0 {
		scan.Stop = fmt.Appendf(nil, "%s,%s,", table, keyRange.Stop)
	}
	return scan
}

// NewMetaStateScan returns a scan of only the state row of table.
func NewMetaStateScan(table hbase.TableName) hbase.Scan {
	scan := NewMetaScan(table)
	scan.Stop = fmt.Appendf(nil, "%s,,", table)
	return scan
}

// EncodeRegionInfo converts info for use in a generated message.
func EncodeRegionInfo(info RegionInfo) *pb.RegionInfo {
	return &pb.RegionInfo{
		RegionId: &info.ID, TableName: EncodeTableName(info.Table), Offline: &info.IsOffline, Split: &info.IsSplit,
		StartKey: convertNilToEmpty(info.Start), EndKey: convertNilToEmpty(info.Stop),
	}
}

// EncodeMetaRow is the inverse of DecodeMetaRow. Every cell has the given timestamp.
func EncodeMetaRow(row MetaRow, timestamp int64) (cells hbase.Block) {
	appendCell := func(column string, value []byte) {
		family, qualifier, _ := strings.Cut(column, ":")
		cells = cells.AppendKeyValue(row.Key, []byte(family), []byte(qualifier), timestamp, hbase.TypePut, value)
	}
	if row.Region == nil {
		appendCell(tableStateColumn, pb.MustMarshal(&hbase2pb.TableState{State: &row.TableState}))
		return cells
	}
	appendCell(regionInfoColumn, marshalWithMagic(EncodeRegionInfo(*row.Region)))
	if row.Server != (ServerName{}) {
		host, port := row.Server.splitAddress()
		state := pb.RegionState_OPEN
		if row.IsClosed {
			state = pb.RegionState_CLOSED
		}
		appendCell(sequenceColumn, binary.BigEndian.AppendUint64(nil, row.Region.ID))
		appendCell(serverColumn, fmt.Appendf(nil, "%s:%d", host, port))
		appendCell(startCodeColumn, binary.BigEndian.AppendUint64(nil, row.Server.StartCode))
		appendCell(serverNameColumn, []byte(row.Server.String()))
		appendCell(regionStateColumn, []byte(state.String()))
	}
	return cells
}

// DecodeMetaRow decodes one row. cells must be valid and not empty.
func DecodeMetaRow(cells hbase.Block) (MetaRow, error) {
	var d decoder
	row, values := MetaRow{Key: cells.GetRowKey()}, map[string][]byte{}
	for cell := range cells.IterateCells() {
		values[cell.GetColumnName()] = cell.GetValue()
	}
	if len(values[regionInfoColumn]) > 0 {
		row.Region = d.decodeRegionInfo(values[regionInfoColumn])
		row.Server = d.decodeRegionServer(string(values[serverColumn]), values[startCodeColumn])
		row.IsClosed = string(values[regionStateColumn]) == pb.RegionState_CLOSED.String()
	} else if len(values[tableStateColumn]) > 0 {
		var state hbase2pb.TableState
		d.RecordError(UnmarshalMessage(values[tableStateColumn], &state))
		row.TableState = state.GetState()
	}
	return row, d.Err()
}

func (d *decoder) decodeRegionInfo(data []byte) *RegionInfo {
	var message pb.RegionInfo
	d.RecordError(unmarshalWithMagic(data, &message))
	d.requireSupported(message.GetReplicaId() == 0, "RegionInfo.replica_id")
	return &RegionInfo{
		Region: hbase.Region{Start: convertEmptyToNil(message.StartKey), Stop: convertEmptyToNil(message.EndKey)},
		Table:  DecodeTableName(message.TableName), ID: message.GetRegionId(), IsOffline: message.GetOffline(), IsSplit: message.GetSplit(),
	}
}

func (d *decoder) decodeRegionServer(address string, startCode []byte) ServerName {
	// The host may be an IPv6 address, which HBase stores without brackets.
	host, portText, found := strings.CutLast(address, ":")
	if !found || host == "" || len(startCode) != 8 {
		return ServerName{}
	}
	port, err := strconv.ParseUint(portText, 10, 16)
	d.Require(err == nil, "the column info:server of hbase:meta has an invalid port")
	return newServerName(host, port, binary.BigEndian.Uint64(startCode))
}
