package hbase

import "encoding/binary"

// AppendTTLTag adds HBase's TTL tag to the last cell of b, which starts at offset start. It does nothing
// if ttlMilliseconds is 0. Only a response in KeyValueCodecWithTags may contain the cell, because
// Cell.GetValue would include the tag.
func (b Block) AppendTTLTag(start int, ttlMilliseconds int64) Block {
	const tagType, tagSize, sizeFieldSize = 8, 1 + 8, 2
	if ttlMilliseconds == 0 {
		return b
	}
	b = binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint16(b, sizeFieldSize+tagSize), tagSize)
	b = binary.BigEndian.AppendUint64(append(b, tagType), uint64(ttlMilliseconds))
	binary.BigEndian.PutUint32(b[start:], uint32(len(b)-start-lengthSize))
	return b
}
