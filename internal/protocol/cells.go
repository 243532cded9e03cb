package protocol

import (
	"encoding/binary"
	"math"

	"github.com/tsuna/gohbase/pb"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol/protofield"
)

// Sizes of the parts of a cell in a block.
const (
	intSize        = 4
	cellHeaderSize = 3 * intSize // the cell, key and value lengths
	rowLengthSize  = 2
	keyFixedSize   = rowLengthSize + 1 + 8 + 1 // with the family length, the timestamp and the type
)

// Fields of Result.
const (
	resultCell      = 1
	resultCellCount = 2
	resultExists    = 3
	resultStale     = 4
	resultPartial   = 5
)

// consumeCells validates the next count cells and removes them from the cell block.
func (d *decoder) consumeCells(count uint64) hbase.Block {
	end := 0
	for range count {
		size := getValidCellSize(d.cells[end:])
		if !d.Require(size > 0, "the cell block has an invalid cell, or fewer cells than the message declares") {
			return nil
		}
		end += size
	}
	block := d.cells[:end:end]
	d.cells = d.cells[end:]
	return block
}

func appendResult(m protofield.Message, field protofield.Number, cells hbase.Block) protofield.Message {
	m, offset := m.BeginNested(field)
	return m.AppendUint(resultCellCount, countCells(cells)).EndNested(offset)
}

// decodeResult returns the cells of a Result message. HBase sends them inline for an atomic action,
// even to a client that accepts cell blocks.
func (d *decoder) decodeResult(message []byte) hbase.Block {
	var count uint64
	var inlineCells hbase.Block
	for field := range d.IterateFields(message) {
		switch field.Number {
		case resultCellCount:
			count = field.Uint
		case resultCell:
			inlineCells = d.appendInlineCell(inlineCells, field.Bytes)
		case resultExists:
			d.requireSupported(false, "Result.exists")
		case resultStale:
			d.requireSupported(field.Uint == 0, "Result.stale")
		case resultPartial:
			d.requireSupported(field.Uint == 0, "Result.partial")
		}
	}
	if inlineCells != nil {
		d.Require(count == 0, "Result has both cell and associated_cell_count")
		return inlineCells
	}
	return d.consumeCells(count)
}

func (d *decoder) appendInlineCell(cells hbase.Block, message []byte) hbase.Block {
	var cell pb.Cell
	d.RecordError(UnmarshalMessage(message, &cell))
	if !d.Require(len(cell.Row) <= hbase.MaxRowLength && len(cell.Family) <= math.MaxInt8, "the row or the family of Result.cell is too long") {
		return cells
	}
	return cells.AppendKeyValue(cell.Row, cell.Family, cell.Qualifier, int64(cell.GetTimestamp()), hbase.CellType(cell.GetCellType()), cell.Value)
}

// getValidCellSize returns the size of the first cell of block, or 0 if its lengths are inconsistent.
func getValidCellSize(block []byte) int {
	if len(block) < cellHeaderSize+keyFixedSize {
		return 0
	}
	size := intSize + int64(binary.BigEndian.Uint32(block))
	keySize := int64(binary.BigEndian.Uint32(block[intSize:]))
	valueSize := int64(binary.BigEndian.Uint32(block[2*intSize:]))
	rowSize := int64(binary.BigEndian.Uint16(block[cellHeaderSize:]))
	if size > int64(len(block)) || size != cellHeaderSize+keySize+valueSize || keySize < keyFixedSize+rowSize {
		return 0
	}
	if familySize := int64(block[cellHeaderSize+rowLengthSize+rowSize]); keySize < keyFixedSize+rowSize+familySize {
		return 0
	}
	return int(size)
}

func countCells(block hbase.Block) (count uint64) {
	for ; len(block) > 0; count++ {
		_, block = block.SplitFirstCell()
	}
	return count
}
