package hfile

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/hbrun/hbrun/internal/hbase"
)

// The IDs of the data block encodings. The body of an encoded block starts with its 2-byte ID.
const (
	prefixEncoding   = 2
	diffEncoding     = 3
	fastDiffEncoding = 4
	rowIndexEncoding = 7
)

// Sizes of the parts of a key.
const (
	rowLengthSize = 2
	timestampSize = 8
	keySuffixSize = timestampSize + 1 // with the type
)

// The flags of a cell in DIFF.
const (
	diffSameKeySize = 1 << iota
	diffSameValueSize
	diffSameType
	diffRelativeTimestamp
	diffTimestampSizeShift = 4 // 3 bits: the size minus 1
	diffNegativeTimestamp  = 1 << 7
)

// The flags of a cell in FAST_DIFF. The lowest 3 bits count the timestamp bytes that the previous cell supplies.
const (
	fastDiffSameKeySize = 8 << iota
	fastDiffSameValueSize
	fastDiffSameType
	fastDiffSameValue
)

const ttlTagType = 8

var cellTypes = []hbase.CellType{hbase.TypePut, hbase.TypeDeleteVersion, hbase.TypeDeleteFamilyVersion, hbase.TypeDeleteColumn, hbase.TypeDeleteFamily}

// A cellDecoder converts the data blocks of one file.
type cellDecoder struct {
	hasTags, hasCompressedTags, hasSequenceIDs bool
	cellCount                                  int64

	cursor
	// key and value are those of the latest cell of the block. The delta encodings modify key in place.
	key, value []byte
	family     []byte // with its 1-byte length; DIFF and FAST_DIFF store it once per block
}

func (d *cellDecoder) decodeBlock(body []byte, isEncoded bool) (hbase.Block, error) {
	d.cursor, d.key, d.value, d.family = cursor{data: body}, nil, nil, nil
	readCell := d.readPlainCell
	if isEncoded {
		readCell = d.readEncodingHeader()
	}
	cells := make(hbase.Block, 0, len(body))
	for len(d.data) > 0 {
		readCell()
		if d.hasSequenceIDs {
			d.skipHadoopVLong()
		}
		cells = d.appendCell(cells)
	}
	return cells, d.err
}

func (d *cellDecoder) readEncodingHeader() (readCell func()) {
	encoding := d.readUint(2)
	switch encoding {
	case prefixEncoding:
		readCell = d.readPrefixCell
	case diffEncoding:
		readCell = d.readDiffCell
	case fastDiffEncoding:
		readCell = d.readFastDiffCell
	case rowIndexEncoding: // plain cells, the offsets of the rows, and the 4-byte size of the cells
		footer := cursor{data: d.data[max(0, len(d.data)-4):]}
		d.data = d.readBytes(footer.readUint(4))
		d.setError(footer.err)
		return d.readPlainCell
	default:
		d.setError(newUnsupportedError("the data block encoding number %d", encoding))
	}
	d.readUint(4) // the decoded size
	return readCell
}

// appendCell validates and appends the latest cell.
func (d *cellDecoder) appendCell(cells hbase.Block) hbase.Block {
	key := cursor{data: d.key}
	row := key.readBytes(key.readUint(rowLengthSize))
	family := key.readBytes(key.readUint(1))
	qualifier := key.readBytes(len(key.data) - keySuffixSize)
	timestamp, cellType := key.readBytes(timestampSize), hbase.CellType(key.readUint(1))
	switch {
	case d.err != nil:
	case key.err != nil || len(row) == 0 || len(row) > hbase.MaxRowLength || len(family) > 127:
		d.setError(errInvalidLength)
	case !slices.Contains(cellTypes, cellType):
		d.setError(fmt.Errorf("a cell has the type %d, expected a put or a delete marker", cellType))
	case len(cells)+len(d.key)+len(d.value) > maxBlockBytes:
		d.setError(newUnsupportedError("a block of more than %d decoded bytes", maxBlockBytes))
	default:
		d.cellCount++
		return cells.AppendKeyValue(row, family, qualifier, int64(binary.BigEndian.Uint64(timestamp)), cellType, d.value)
	}
	return cells
}

// checkTags rejects a TTL. No other tag affects a server without coprocessors and MOB families.
func (d *cellDecoder) checkTags(size int) {
	if size > 0 && d.hasCompressedTags {
		d.setError(newUnsupportedError("compressed cell tags"))
	}
	tags := cursor{data: d.readBytes(size)}
	for len(tags.data) > 0 {
		if tag := tags.readBytes(tags.readUint(2)); len(tag) > 0 && tag[0] == ttlTagType {
			d.setError(newUnsupportedError("a cell that has a TTL tag"))
		}
	}
	d.setError(tags.err)
}

func (d *cellDecoder) readPlainCell() {
	keySize, valueSize := d.readUint(4), d.readUint(4)
	d.key, d.value = d.readBytes(keySize), d.readBytes(valueSize)
	if d.hasTags {
		d.checkTags(d.readUint(2))
	}
}

func (d *cellDecoder) readEncodedTags() {
	if d.hasTags {
		d.checkTags(d.readVarint())
	}
}

// retainKeyPrefix truncates key to the bytes that the next cell shares.
func (d *cellDecoder) retainKeyPrefix(size int) {
	if size > len(d.key) {
		d.setError(errInvalidLength)
	}
	d.key = d.key[:min(size, len(d.key))]
}

// extendKey reads key up to size bytes.
func (d *cellDecoder) extendKey(size int) { d.key = append(d.key, d.readBytes(size-len(d.key))...) }

func (d *cellDecoder) readPrefixCell() {
	suffixSize, valueSize, prefixSize := d.readVarint(), d.readVarint(), d.readVarint()
	d.retainKeyPrefix(prefixSize)
	d.extendKey(prefixSize + suffixSize)
	d.value = d.readBytes(valueSize)
	d.readEncodedTags()
}

func (d *cellDecoder) readSizeUnlessSame(isSame bool, previous []byte) int {
	if isSame {
		return len(previous)
	}
	return d.readVarint()
}

// getKeySuffix returns the timestamp and the type of the latest cell, or zeros at the start of a block.
func (d *cellDecoder) getKeySuffix() (suffix [keySuffixSize]byte) {
	copy(suffix[:], d.key[max(0, len(d.key)-keySuffixSize):])
	return suffix
}

// readRowAndQualifier reads a key of DIFF or FAST_DIFF up to its timestamp.
func (d *cellDecoder) readRowAndQualifier(keySize int) {
	prefixSize := d.readVarint()
	d.retainKeyPrefix(prefixSize)
	d.extendKey(max(prefixSize, rowLengthSize))
	if d.err != nil {
		return
	}
	if rowEnd := rowLengthSize + int(binary.BigEndian.Uint16(d.key)); prefixSize < rowEnd {
		d.extendKey(rowEnd)
		if d.family == nil { // the first cell of FAST_DIFF has a whole key
			d.readFamily()
		}
		d.key = append(d.key, d.family...)
	}
	d.extendKey(keySize - keySuffixSize)
}

func (d *cellDecoder) readFamily() {
	size := d.readUint(1)
	d.family = append([]byte{byte(size)}, d.readBytes(size)...)
}

func (d *cellDecoder) appendKeySuffix(suffix [keySuffixSize]byte, hasSameType bool) {
	if !hasSameType {
		suffix[timestampSize] = byte(d.readUint(1))
	}
	d.key = append(d.key, suffix[:]...)
}

func (d *cellDecoder) readDiffCell() {
	if d.family == nil {
		d.readFamily()
	}
	flags, suffix := d.readUint(1), d.getKeySuffix()
	keySize := d.readSizeUnlessSame(flags&diffSameKeySize != 0, d.key)
	valueSize := d.readSizeUnlessSame(flags&diffSameValueSize != 0, d.value)
	d.readRowAndQualifier(keySize)
	var littleEndian [timestampSize]byte
	copy(littleEndian[:], d.readBytes(flags>>diffTimestampSizeShift&7+1))
	timestamp := binary.LittleEndian.Uint64(littleEndian[:])
	if flags&diffNegativeTimestamp != 0 {
		timestamp = -timestamp
	}
	if flags&diffRelativeTimestamp != 0 {
		timestamp = binary.BigEndian.Uint64(suffix[:]) - timestamp
	}
	binary.BigEndian.PutUint64(suffix[:], timestamp)
	d.appendKeySuffix(suffix, flags&diffSameType != 0)
	d.value = d.readBytes(valueSize)
	d.readEncodedTags()
}

func (d *cellDecoder) readFastDiffCell() {
	flags, suffix := d.readUint(1), d.getKeySuffix()
	keySize := d.readSizeUnlessSame(flags&fastDiffSameKeySize != 0, d.key)
	valueSize := d.readSizeUnlessSame(flags&fastDiffSameValueSize != 0, d.value)
	d.readRowAndQualifier(keySize)
	sharedSize := flags & 7
	copy(suffix[sharedSize:], d.readBytes(timestampSize-sharedSize))
	d.appendKeySuffix(suffix, flags&fastDiffSameType != 0)
	if flags&fastDiffSameValue == 0 {
		d.value = d.readBytes(valueSize)
	}
	d.readEncodedTags()
}
