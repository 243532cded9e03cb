package hfile

import (
	"bytes"
	"encoding/binary"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/bloom"
)

// A bloomWriter writes a general bloom filter. Each full chunk follows the current data block.
type bloomWriter struct {
	filterType   string
	prefixLength int // 0 unless filterType is hbase.PrefixBloomFilter
	parameters   bloom.Parameters

	hashes            []uint64 // of the current chunk
	firstKey, lastKey []byte
	pendingChunks     []bloomChunk
	chunks            []indexEntry

	byteCount, keyCount, capacity int64
}

type bloomChunk struct{ firstKey, bits []byte }

const rowColFilter = "ROWCOL"

// newBloomWriter returns nil if family has no bloom filter, or one of an unknown type.
func newBloomWriter(family hbase.Family) *bloomWriter {
	b := &bloomWriter{filterType: family.BloomFilter, parameters: bloom.NewParameters(family.BloomFilter == rowColFilter)}
	if b.filterType == hbase.PrefixBloomFilter {
		b.prefixLength = family.GetBloomPrefixLength()
	}
	if b.filterType != "ROW" && b.filterType != rowColFilter && b.prefixLength < 1 {
		return nil
	}
	return b
}

func (b *bloomWriter) addCell(cell hbase.Cell) {
	key := cell.GetRow()
	if b.filterType == rowColFilter {
		key = bloom.EncodeColumnKey(key, cell.GetQualifier())
	} else if b.prefixLength > 0 {
		key = key[:min(len(key), b.prefixLength)]
	}
	if b.keyCount > 0 && bytes.Equal(key, b.lastKey) {
		return
	}
	if len(b.hashes) == b.parameters.MaxKeyCount {
		b.finishChunk()
	}
	if len(b.hashes) == 0 {
		b.firstKey = bytes.Clone(key)
	}
	b.hashes, b.lastKey = append(b.hashes, bloom.HashKey(key)), append(b.lastKey[:0], key...)
	b.keyCount++
}

func (b *bloomWriter) finishChunk() {
	bits, capacity := b.parameters.BuildChunk(b.hashes)
	b.pendingChunks, b.hashes = append(b.pendingChunks, bloomChunk{b.firstKey, bits}), b.hashes[:0]
	b.byteCount, b.capacity = b.byteCount+int64(len(bits)), b.capacity+int64(capacity)
}

// writePendingChunks requires that blocks has no unfinished block.
func (b *bloomWriter) writePendingChunks(blocks *blockWriter) {
	for _, chunk := range b.pendingChunks {
		blocks.buffer = append(blocks.buffer, chunk.bits...)
		b.chunks = append(b.chunks, indexEntry{key: chunk.firstKey, location: blocks.finishBlock(bloomChunkMagic)})
	}
	b.pendingChunks = nil
}

// writeMetadata writes the block that has the filter's parameters and the index of its chunks.
func (b *bloomWriter) writeMetadata(blocks *blockWriter) {
	const version, murmurHashType = 3, 1
	comparator := "" // row keys are compared as bytes
	if b.filterType == rowColFilter {
		comparator = comparatorClass
	}
	body := binary.BigEndian.AppendUint32(blocks.buffer, version)
	body = binary.BigEndian.AppendUint64(body, uint64(b.byteCount))
	body = binary.BigEndian.AppendUint32(body, uint32(b.parameters.HashCount))
	body = binary.BigEndian.AppendUint32(body, murmurHashType)
	body = binary.BigEndian.AppendUint64(body, uint64(b.keyCount))
	body = binary.BigEndian.AppendUint64(body, uint64(b.capacity))
	body = binary.BigEndian.AppendUint32(body, uint32(len(b.chunks)))
	blocks.buffer = appendRootEntries(append(appendHadoopVInt(body, len(comparator)), comparator...), b.chunks)
	blocks.finishBlock(bloomMetadataMagic)
}
