package engine

import (
	"bytes"
	"sort"

	"github.com/hbrun/hbrun/internal/hbase/bloom"
)

// A bloomFilter has the same bits as the CompoundBloomFilter that HBase writes with default
// settings, because its false positives change the number of rows scanned.
type bloomFilter struct {
	isRowCol   bool
	parameters bloom.Parameters
	chunks     []bloomChunk
	lastKey    cellKey
}

type bloomChunk struct {
	firstKey cellKey
	bits     []byte
}

// newBloomFilter adds the key of each cell of file for which extractKey returns true.
func newBloomFilter(chunks chunkList, file *segment, isRowCol bool, extractKey func(*cell) (cellKey, bool)) *bloomFilter {
	b := &bloomFilter{isRowCol: isRowCol, parameters: bloom.NewParameters(isRowCol)}
	var hashes []uint64
	for cells := newMergeIterator(chunks, []*segment{file}); cells.current != nil; cells.moveNext() {
		key, ok := extractKey(cells.current)
		if !ok || len(b.chunks) > 0 && key.compareKey(&b.lastKey) == 0 {
			continue
		}
		if len(hashes) == b.parameters.MaxKeyCount {
			b.fillLastChunk(hashes)
			hashes = hashes[:0]
		}
		if len(hashes) == 0 {
			b.chunks = append(b.chunks, bloomChunk{firstKey: key})
		}
		hashes, b.lastKey = append(hashes, b.hashKey(&key)), key
	}
	if len(hashes) > 0 {
		b.fillLastChunk(hashes)
	}
	return b
}

func (b *bloomFilter) fillLastChunk(hashes []uint64) {
	b.chunks[len(b.chunks)-1].bits, _ = b.parameters.BuildChunk(hashes)
}

func (b *bloomFilter) hashKey(key *cellKey) uint64 {
	if b.isRowCol {
		return bloom.HashKey(bloom.EncodeColumnKey(key.row, key.qualifier))
	}
	return bloom.HashKey(key.row)
}

func (b *bloomFilter) mayContainKey(key cellKey) bool {
	chunkIndex := sort.Search(len(b.chunks), func(i int) bool { return b.chunks[i].firstKey.compareKey(&key) > 0 }) - 1
	if chunkIndex < 0 {
		return false
	}
	return b.parameters.MayContain(b.chunks[chunkIndex].bits, b.hashKey(&key))
}

// mayContainColumn is the lookup in a general bloom filter. A ROWCOL filter is also queried for the
// empty qualifier, which family markers have.
func (b *bloomFilter) mayContainColumn(row, qualifier []byte) bool {
	return bytes.Compare(row, b.lastKey.row) <= 0 &&
		(b.mayContainKey(createFirstOnRow(row)) || b.isRowCol && b.mayContainKey(createFirstOnColumn(row, qualifier)))
}
