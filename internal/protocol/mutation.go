package protocol

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/tsuna/gohbase/pb"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol/protofield"
)

// Fields of MutationProto, ColumnValue and QualifierValue.
const (
	mutationRow          = 1
	mutationType         = 2
	mutationColumnValue  = 3
	mutationTimestamp    = 4
	mutationAttribute    = 5
	mutationDurability   = 6
	mutationTimeRange    = 7
	mutationCellCount    = 8
	mutationNonce        = 9
	columnValueFamily    = 1
	columnValueCell      = 2
	inlineCellQualifier  = 1
	inlineCellValue      = 2
	inlineCellTimestamp  = 3
	inlineCellDeleteType = 4
)

const (
	ttlAttribute           = "_ttl"
	returnResultsAttribute = "_rr_"
)

var (
	mutationTypes = []uint64{
		hbase.Put: uint64(pb.MutationProto_PUT), hbase.Delete: uint64(pb.MutationProto_DELETE),
		hbase.Increment: uint64(pb.MutationProto_INCREMENT), hbase.Append: uint64(pb.MutationProto_APPEND),
	}
	deleteMarkerTypes = []hbase.CellType{
		pb.MutationProto_DELETE_ONE_VERSION: hbase.TypeDeleteVersion, pb.MutationProto_DELETE_MULTIPLE_VERSIONS: hbase.TypeDeleteColumn,
		pb.MutationProto_DELETE_FAMILY: hbase.TypeDeleteFamily, pb.MutationProto_DELETE_FAMILY_VERSION: hbase.TypeDeleteFamilyVersion,
	}
)

// appendMutation appends the fields of a MutationProto. The cells belong in the payload's cell block.
func appendMutation(m protofield.Message, mutation *hbase.Mutation, nonce uint64) protofield.Message {
	m = m.AppendBytes(mutationRow, mutation.Row).AppendUint(mutationType, mutationTypes[mutation.Kind]).
		AppendUint(mutationCellCount, countCells(mutation.Cells))
	if isRowDelete(mutation) {
		m = m.AppendUint(mutationTimestamp, uint64(mutation.Timestamp))
	}
	m = appendWriteOptions(m, mutation.Durability, mutation.TTL)
	if mutation.OmitsResult {
		m = appendMutationAttribute(m, returnResultsAttribute, []byte{0})
	}
	if mutation.TimeRange != nil {
		m = appendTimeRange(m, mutationTimeRange, *mutation.TimeRange)
	}
	if nonce != 0 {
		m = m.AppendUint(mutationNonce, nonce)
	}
	return m
}

func appendWriteOptions(m protofield.Message, durability hbase.Durability, ttl time.Duration) protofield.Message {
	if durability != hbase.DefaultDurability {
		m = m.AppendUint(mutationDurability, uint64(durability))
	}
	if ttl > 0 {
		var milliseconds [8]byte
		binary.BigEndian.PutUint64(milliseconds[:], uint64(ttl.Milliseconds()))
		m = appendMutationAttribute(m, ttlAttribute, milliseconds[:])
	}
	return m
}

func appendMutationAttribute(m protofield.Message, name string, value []byte) protofield.Message {
	m, offset := m.BeginNested(mutationAttribute)
	return m.AppendString(pairName, name).AppendBytes(pairValue, value).EndNested(offset)
}

func isRowDelete(mutation *hbase.Mutation) bool {
	return mutation.Kind == hbase.Delete && len(mutation.Cells) == 0
}

// decodeMutation accepts cells in the cell block, or inline as Java sends them for a single mutation.
func (d *decoder) decodeMutation(message []byte) (mutation hbase.Mutation, nonce uint64) {
	var columnValues [][]byte
	var cellCount uint64
	kind := -1
	mutation.Timestamp = hbase.LatestTimestamp
	for field := range d.IterateFields(message) {
		switch field.Number {
		case mutationRow:
			mutation.Row = field.Bytes
		case mutationType:
			kind = slices.Index(mutationTypes, field.Uint)
		case mutationColumnValue:
			columnValues = append(columnValues, field.Bytes)
		case mutationTimestamp:
			mutation.Timestamp = int64(field.Uint)
		case mutationAttribute:
			name, value := d.decodePair(field.Bytes)
			d.RecordError(ApplyMutationAttribute(&mutation, name, value))
		case mutationTimeRange:
			mutation.TimeRange = d.decodeOptionalTimeRange(field.Bytes)
		case mutationCellCount:
			cellCount = field.Uint
		case mutationNonce:
			nonce = field.Uint
		default:
			d.checkUnhandledField("MutationProto", field, fieldRule{mutationDurability, "durability", ignoreField})
		}
	}
	d.Require(kind >= 0, "MutationProto.mutate_type is missing or unknown")
	d.Require(len(columnValues) == 0 || cellCount == 0, "MutationProto has both column_value and associated_cell_count")
	mutation.Kind, mutation.Cells = hbase.MutationKind(kind), d.consumeCells(cellCount)
	if mutation.Row == nil && len(mutation.Cells) > 0 {
		mutation.Row = mutation.Cells.GetRowKey()
	}
	d.RecordError(hbase.ValidateRow(mutation.Row))
	for _, columnValue := range columnValues {
		d.decodeColumnValue(&mutation, columnValue)
	}
	if !isRowDelete(&mutation) {
		mutation.Timestamp = hbase.LatestTimestamp
	}
	d.validateMutation(&mutation)
	return mutation, nonce
}

// ApplyMutationAttribute stores an operation attribute in mutation. It ignores an application's own
// attributes, as a server without coprocessors does, and rejects those that restrict access to cells.
func ApplyMutationAttribute(mutation *hbase.Mutation, name string, value []byte) error {
	switch name {
	case ttlAttribute:
		if len(value) != 8 {
			return fmt.Errorf("%w: the attribute _ttl has %d bytes, expected 8", ErrMalformed, len(value))
		}
		switch milliseconds := binary.BigEndian.Uint64(value); {
		case milliseconds == math.MaxInt64: // the default
			mutation.TTL = 0
		case milliseconds == 0 || milliseconds > uint64(math.MaxInt64/time.Millisecond):
			return newUnsupportedError("an attribute _ttl below 1 ms or above 292 years")
		default:
			mutation.TTL = time.Duration(milliseconds) * time.Millisecond
		}
	case returnResultsAttribute:
		if len(value) != 1 {
			return fmt.Errorf("%w: the attribute _rr_ has %d bytes, expected 1", ErrMalformed, len(value))
		}
		mutation.OmitsResult = value[0] == 0
	case "VISIBILITY":
		return newUnsupportedError("visibility labels (the attribute VISIBILITY)")
	case "acl":
		return newUnsupportedError("cell ACLs (the attribute acl)")
	}
	return nil
}

func (d *decoder) decodeColumnValue(mutation *hbase.Mutation, message []byte) {
	family := d.FindField(message, columnValueFamily).Bytes
	d.Require(len(family) <= math.MaxInt8, "ColumnValue.family is longer than 127 bytes")
	for field := range d.IterateFields(message) {
		if field.Number == columnValueCell {
			d.decodeInlineCell(mutation, family, field.Bytes)
		} else if field.Number != columnValueFamily {
			d.checkUnhandledField("ColumnValue", field)
		}
	}
}

// decodeInlineCell appends a QualifierValue to mutation.Cells.
func (d *decoder) decodeInlineCell(mutation *hbase.Mutation, family, message []byte) {
	var qualifier, value []byte
	timestamp, cellType := int64(hbase.LatestTimestamp), hbase.TypePut
	switch mutation.Kind {
	case hbase.Put: // only the cells of a put inherit the mutation's timestamp
		timestamp = mutation.Timestamp
	case hbase.Delete:
		cellType = hbase.TypeDeleteVersion
	}
	for field := range d.IterateFields(message) {
		switch field.Number {
		case inlineCellQualifier:
			qualifier = field.Bytes
		case inlineCellValue:
			value = field.Bytes
		case inlineCellTimestamp:
			timestamp = int64(field.Uint)
		case inlineCellDeleteType:
			if d.Require(field.Uint < uint64(len(deleteMarkerTypes)), "QualifierValue.delete_type is unknown") {
				cellType = deleteMarkerTypes[field.Uint]
			}
		default:
			d.checkUnhandledField("QualifierValue", field, fieldRule{5, "tags", rejectAlways})
		}
	}
	if isFamilyMarker(cellType) {
		qualifier = nil
	}
	if cellType != hbase.TypePut {
		value = nil
	}
	mutation.Cells = mutation.Cells.AppendKeyValue(mutation.Row, family, qualifier, timestamp, cellType, value)
}

func isFamilyMarker(cellType hbase.CellType) bool {
	return cellType == hbase.TypeDeleteFamily || cellType == hbase.TypeDeleteFamilyVersion
}

// validateMutation enforces the invariants of hbase.Mutation.
func (d *decoder) validateMutation(mutation *hbase.Mutation) {
	for cell := range mutation.Cells.IterateCells() {
		d.Require(bytes.Equal(cell.GetRow(), mutation.Row), "the row of a cell differs from MutationProto.row")
		if cellType := cell.GetType(); cellType == hbase.TypePut {
			d.requireSupported(mutation.Kind != hbase.Delete, "a cell that is not a delete marker in a delete")
		} else {
			d.Require(slices.Contains(deleteMarkerTypes, cellType), "the type of a cell is unknown")
			d.requireSupported(!mutation.Kind.ReturnsCells(), "a delete marker in an increment or an append")
			d.requireSupported(!isFamilyMarker(cellType) || len(cell.GetQualifier()) == 0, "a family delete marker with a qualifier")
		}
	}
}
