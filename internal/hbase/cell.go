// Package hbase defines HBase's data model: cells, requests, schemas and errors.
package hbase

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
)

// LatestTimestamp requests a server-assigned timestamp.
const LatestTimestamp = math.MaxInt64

// CellType distinguishes a put from the four delete markers. The values are HBase's type codes.
type CellType byte

// The cell types.
const (
	TypePut                 CellType = 4
	TypeDeleteVersion       CellType = 8  // one version of a column
	TypeDeleteFamilyVersion CellType = 10 // one timestamp in every column of a family
	TypeDeleteColumn        CellType = 12 // a column, up to a timestamp
	TypeDeleteFamily        CellType = 14 // a family, up to a timestamp
)

// A Cell is HBase's KeyValue, in the encoding that both RPC and HFiles use:
//
//	key length (4) value length (4) row length (2) row family length (1) family qualifier
//	timestamp (8) type (1) value
type Cell []byte

const (
	keyOffset     = 8
	rowOffset     = keyOffset + 2
	timestampSize = 8
	keySuffixSize = timestampSize + 1
	keyFixedSize  = 2 + 1 + keySuffixSize
)

func (c Cell) getKeyEnd() int { return keyOffset + int(binary.BigEndian.Uint32(c)) }
func (c Cell) getRowEnd() int { return rowOffset + int(binary.BigEndian.Uint16(c[keyOffset:])) }

// GetKey returns the bytes from the row length through the type, which is the key in an HFile index.
func (c Cell) GetKey() []byte { return c[keyOffset:c.getKeyEnd()] }

// GetRowAndColumn returns the key without its timestamp and type.
func (c Cell) GetRowAndColumn() []byte { return c[keyOffset : c.getKeyEnd()-keySuffixSize] }

// GetRow returns the row key.
func (c Cell) GetRow() []byte {
	end := c.getRowEnd()
	return c[rowOffset:end:end]
}

// GetColumn returns the family and the qualifier.
func (c Cell) GetColumn() (family, qualifier []byte) {
	start := c.getRowEnd() + 1
	familyEnd := start + int(c[start-1])
	end := c.getKeyEnd() - keySuffixSize
	return c[start:familyEnd:familyEnd], c[familyEnd:end:end]
}

// GetFamily returns the column family.
func (c Cell) GetFamily() []byte {
	family, _ := c.GetColumn()
	return family
}

// GetQualifier returns the column qualifier.
func (c Cell) GetQualifier() []byte {
	_, qualifier := c.GetColumn()
	return qualifier
}

// GetColumnName returns "family:qualifier".
func (c Cell) GetColumnName() string {
	family, qualifier := c.GetColumn()
	return string(family) + ":" + string(qualifier)
}

// GetTimestamp returns the version. A server-assigned timestamp is in Unix milliseconds.
func (c Cell) GetTimestamp() int64 {
	return int64(binary.BigEndian.Uint64(c[c.getKeyEnd()-keySuffixSize:]))
}

// SetTimestamp changes the timestamp in place.
func (c Cell) SetTimestamp(timestamp int64) {
	binary.BigEndian.PutUint64(c[c.getKeyEnd()-keySuffixSize:], uint64(timestamp))
}

// GetType returns the cell type.
func (c Cell) GetType() CellType { return CellType(c[c.getKeyEnd()-1]) }

// GetValue returns the value without copying it.
func (c Cell) GetValue() []byte { return c[c.getKeyEnd():] }

// IsSameColumn reports whether a and b have the same family and qualifier.
func IsSameColumn(a, b Cell) bool {
	return bytes.Equal(a[a.getRowEnd():a.getKeyEnd()-keySuffixSize], b[b.getRowEnd():b.getKeyEnd()-keySuffixSize])
}

// IsSameRowAndColumn reports whether two cells have the same row, family and qualifier.
func IsSameRowAndColumn(a, b Cell) bool {
	return bytes.Equal(a.GetRowAndColumn(), b.GetRowAndColumn())
}

// CompareColumns orders cells by family, then by qualifier.
func CompareColumns(a, b Cell) int {
	familyA, qualifierA := a.GetColumn()
	familyB, qualifierB := b.GetColumn()
	if order := bytes.Compare(familyA, familyB); order != 0 {
		return order
	}
	return bytes.Compare(qualifierA, qualifierB)
}

// CompareInRow implements HBase's order within a row: by column, then by descending timestamp, then
// delete markers before puts.
func CompareInRow(a, b Cell) int {
	if order := CompareColumns(a, b); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(b.GetTimestamp(), a.GetTimestamp()), cmp.Compare(b.GetType(), a.GetType()))
}
