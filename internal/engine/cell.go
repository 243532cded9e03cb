package engine

import (
	"bytes"
	"cmp"
	"math"

	"github.com/hbrun/hbrun/internal/hbase"
)

// A cellKey is a position in HBase's cell order within one family: the key of a cell, or a seek target.
type cellKey struct {
	row, qualifier []byte
	timestamp      int64
	ref            cellRef // of two otherwise equal cells, the later write sorts first
	cellType       hbase.CellType
	isLastOnRow    bool
}

// These are KeyValue.Type.Maximum and Minimum, which sort before and after every real cell type.
const (
	typeMaximum hbase.CellType = math.MaxUint8
	typeMinimum hbase.CellType = 0
)

func createFirstOnRow(row []byte) cellKey { return createFirstOnColumn(row, nil) }
func createLastOnRow(row []byte) cellKey  { return cellKey{row: row, isLastOnRow: true} }

func createFirstOnColumn(row, qualifier []byte) cellKey {
	return cellKey{row: row, qualifier: qualifier, timestamp: math.MaxInt64, cellType: typeMaximum}
}

func createLastOnColumn(row, qualifier []byte) cellKey {
	return cellKey{row: row, qualifier: qualifier, timestamp: math.MinInt64, cellType: typeMinimum}
}

func (k *cellKey) compareKey(other *cellKey) int {
	if order := bytes.Compare(k.row, other.row); order != 0 {
		return order
	}
	return k.compareWithoutRow(other)
}

// compareWithoutRow requires that at most one of the keys has isLastOnRow.
func (k *cellKey) compareWithoutRow(other *cellKey) int {
	switch {
	case k.isLastOnRow:
		return 1
	case other.isLastOnRow:
		return -1
	}
	if order := bytes.Compare(k.qualifier, other.qualifier); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(other.timestamp, k.timestamp), cmp.Compare(other.cellType, k.cellType), cmp.Compare(other.ref, k.ref))
}

// A cell is a decoded cell. Its timestamp is the assigned one, while encoded may still contain
// LatestTimestamp.
type cell struct {
	cellKey
	family  []byte
	encoded hbase.Cell // nil in a fake cell; see startsWithFakeCell
	ttl     int64      // in milliseconds; 0 if the cell has no TTL of its own
}

func (c *cell) isFake() bool         { return c.encoded == nil }
func (c *cell) isDeleteMarker() bool { return c.cellType != hbase.TypePut }

func (c *cell) isFamilyMarker() bool {
	return c.cellType == hbase.TypeDeleteFamily || c.cellType == hbase.TypeDeleteFamilyVersion
}

func (c *cell) matchesColumn(family, qualifier []byte) bool {
	return bytes.Equal(c.qualifier, qualifier) && bytes.Equal(c.family, family)
}

// isCellTTLExpired ignores the family's TTL. The sum overflows as it does in Java.
func (c *cell) isCellTTLExpired(now int64) bool { return c.ttl != 0 && c.timestamp+c.ttl < now }

// appendToBlock appends the cell with its assigned timestamp.
func (c *cell) appendToBlock(block hbase.Block) hbase.Block {
	block = block.AppendCell(c.encoded)
	hbase.Cell(block[len(block)-len(c.encoded):]).SetTimestamp(c.timestamp)
	return block
}

// applyDirection converts an ascending comparison result to the order of a scan.
func applyDirection(order int, reversed bool) int {
	if reversed {
		return -order
	}
	return order
}
