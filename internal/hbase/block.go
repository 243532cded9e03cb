package hbase

import (
	"bytes"
	"encoding/binary"
	"iter"
	"slices"
)

// A Block is a sequence of cells, each prefixed with its 4-byte length. This is HBase's cell block
// format, so rows pass between generator, sorter, socket and comparison without conversion, and the
// garbage collector has no pointers to scan.
type Block []byte

const lengthSize = 4

// AppendKeyValue encodes and appends a cell. row must pass ValidateRow, and family must be shorter
// than 128 bytes.
func (b Block) AppendKeyValue(row, family, qualifier []byte, timestamp int64, cellType CellType, value []byte) Block {
	keyLength := keyFixedSize + len(row) + len(family) + len(qualifier)
	cellLength := keyOffset + keyLength + len(value)
	start := len(b)
	b = slices.Grow(b, lengthSize+cellLength)[:start+lengthSize+cellLength]
	rest := b[start:]
	binary.BigEndian.PutUint64(rest, uint64(cellLength)<<32|uint64(keyLength))
	binary.BigEndian.PutUint32(rest[8:], uint32(len(value)))
	binary.BigEndian.PutUint16(rest[12:], uint16(len(row)))
	rest = rest[lengthSize+rowOffset:]
	rest = rest[copy(rest, row):]
	rest[0] = byte(len(family))
	rest = rest[1+copy(rest[1:], family):]
	rest = rest[copy(rest, qualifier):]
	binary.BigEndian.PutUint64(rest, uint64(timestamp))
	rest[timestampSize] = byte(cellType)
	copy(rest[keySuffixSize:], value)
	return b
}

// AppendCell appends a copy of cell.
func (b Block) AppendCell(cell Cell) Block {
	return append(binary.BigEndian.AppendUint32(b, uint32(len(cell))), cell...)
}

// SplitFirstCell returns the first cell and the remaining cells. The block must not be empty.
func (b Block) SplitFirstCell() (first Cell, rest Block) {
	end := lengthSize + int(binary.BigEndian.Uint32(b))
	return Cell(b[lengthSize:end:end]), b[end:]
}

// GetRowKey returns the row key of the first cell. The block must not be empty.
func (b Block) GetRowKey() []byte { return Cell(b[lengthSize:]).GetRow() }

// SplitFirstRow returns the leading cells that have the same row key, and the remaining cells. The
// block must not be empty.
func (b Block) SplitFirstRow() (row, rest Block) {
	first, rest := b.SplitFirstCell()
	for key := first.GetRow(); len(rest) > 0 && bytes.Equal(rest.GetRowKey(), key); {
		_, rest = rest.SplitFirstCell()
	}
	end := len(b) - len(rest)
	return b[:end:end], rest
}

// IterateCells yields each cell.
func (b Block) IterateCells() iter.Seq[Cell] {
	return func(yield func(Cell) bool) {
		for rest := b; len(rest) > 0; {
			var cell Cell
			cell, rest = rest.SplitFirstCell()
			if !yield(cell) {
				return
			}
		}
	}
}

// IterateRows yields each sequence of adjacent cells that have the same row key.
func (b Block) IterateRows() iter.Seq[Block] {
	return func(yield func(Block) bool) {
		for rest := b; len(rest) > 0; {
			var row Block
			row, rest = rest.SplitFirstRow()
			if !yield(row) {
				return
			}
		}
	}
}
