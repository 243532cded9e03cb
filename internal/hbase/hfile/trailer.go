package hfile

import (
	"encoding/binary"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
)

const (
	protobufMagic = "PBUF"
	trailerSize   = 4096
	majorVersion  = 3
	minorVersion  = 3
	// HBase 1.0 and later map this name to their default comparator.
	comparatorClass = "org.apache.hadoop.hbase.KeyValue$KVComparator"
)

// Field numbers of FileTrailerProto.
const (
	infoOffsetField protowire.Number = iota + 1
	loadOnOpenOffsetField
	indexSizeField
	totalSizeField
	rootEntriesField
	metaEntriesField
	cellCountField
	indexLevelsField
	firstDataBlockField
	lastDataBlockField
	comparatorField
	compressionField
	encryptionKeyField
)

func appendBytesField(dst []byte, field protowire.Number, value []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(dst, field, protowire.BytesType), value)
}

func encodeInt32(n int64) []byte { return binary.BigEndian.AppendUint32(nil, uint32(n)) }
func encodeInt64(n int64) []byte { return binary.BigEndian.AppendUint64(nil, uint64(n)) }

// appendFileInfo appends the file info map. It declares neither tags nor sequence IDs, so cells in the
// data blocks have exactly the encoding of hbase.Cell.
func (w *Writer) appendFileInfo(dst []byte) []byte {
	now := encodeInt64(time.Now().UnixMilli())
	var pairs []byte
	appendField := func(name string, value []byte) {
		pairs = appendBytesField(pairs, 1, appendBytesField(appendBytesField(nil, 1, []byte(name)), 2, value))
	}
	if w.bloom != nil {
		appendField("BLOOM_FILTER_TYPE", []byte(w.bloom.filterType))
		appendField("LAST_BLOOM_KEY", w.bloom.lastKey)
		if w.bloom.prefixLength > 0 {
			appendField("BLOOM_FILTER_PARAM", encodeInt32(int64(w.bloom.prefixLength)))
		}
	}
	appendField("BULKLOAD_TIMESTAMP", now)
	// If it is 0, a read of explicit columns skips the seek to the start of each row.
	appendField("DELETE_FAMILY_COUNT", encodeInt64(w.familyMarkerCount))
	// Without it, a major compaction of a family with KEEP_DELETED_CELLS retains every delete marker.
	appendField("EARLIEST_PUT_TS", encodeInt64(w.minPutTimestamp))
	appendField("TIMERANGE", append(encodeInt64(w.minTimestamp), encodeInt64(w.maxTimestamp)...))
	appendField("hfile.AVG_KEY_LEN", encodeInt32(w.keyBytes/w.cellCount))
	appendField("hfile.AVG_VALUE_LEN", encodeInt32(w.valueBytes/w.cellCount))
	appendField("hfile.CREATE_TIME_TS", now)
	appendField("hfile.LASTKEY", w.lastCell.GetKey())
	return protowire.AppendBytes(append(dst, protobufMagic...), pairs)
}

func (w *Writer) encodeTrailer(root location, rootEntryCount int, info location) []byte {
	var message []byte
	appendField := func(field protowire.Number, value int64) {
		message = protowire.AppendVarint(protowire.AppendTag(message, field, protowire.VarintType), uint64(value))
	}
	appendField(infoOffsetField, info.offset)
	appendField(loadOnOpenOffsetField, root.offset)
	appendField(indexSizeField, int64(w.index.size))
	appendField(totalSizeField, w.blocks.uncompressedSize+trailerSize)
	appendField(rootEntriesField, int64(rootEntryCount))
	appendField(metaEntriesField, 0)
	appendField(cellCountField, w.cellCount)
	appendField(indexLevelsField, int64(len(w.index.levels)))
	appendField(firstDataBlockField, 0)
	appendField(lastDataBlockField, w.lastDataBlockOffset)
	message = appendBytesField(message, comparatorField, []byte(comparatorClass))
	appendField(compressionField, int64(w.compression))

	trailer := make([]byte, trailerSize)
	copy(trailer, protowire.AppendBytes([]byte(trailerMagic), message))
	binary.BigEndian.PutUint32(trailer[trailerSize-4:], minorVersion<<24|majorVersion)
	return trailer
}
