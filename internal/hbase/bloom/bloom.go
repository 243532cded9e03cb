// Package bloom computes the chunks of HBase's CompoundBloomFilter, with the same bits as HBase's default settings.
package bloom

import (
	"encoding/binary"
	"math"

	"github.com/hbrun/hbrun/internal/hbase"
)

const (
	maxChunkSize     = 128 << 10
	defaultErrorRate = float64(float32(0.01))
)

// Parameters are the same for all chunks of a filter.
type Parameters struct {
	HashCount int32
	// MaxKeyCount is the number of keys in a full chunk.
	MaxKeyCount int
}

// NewParameters returns the parameters of a filter of rows, or of rows and columns if isRowCol.
func NewParameters(isRowCol bool) Parameters {
	const bitCount = 8 * maxChunkSize
	errorRate := defaultErrorRate
	if isRowCol {
		errorRate = float64(float32(1 - math.Sqrt(float64(1-float32(errorRate))))) // a read makes two lookups
	}
	idealKeyCount := int(bitCount * math.Ln2 * math.Ln2 / -math.Log(errorRate))
	hashCount := math.Ceil(math.Ln2 * float64(bitCount/idealKeyCount))
	return Parameters{int32(hashCount), int(-bitCount / hashCount * math.Log(1-math.Pow(errorRate, 1/hashCount)))}
}

// BuildChunk halves the chunk while less than half of its capacity would be used, and returns that capacity in keys.
func (p Parameters) BuildChunk(hashes []uint64) (bits []byte, capacity int) {
	size := maxChunkSize
	for capacity = p.MaxKeyCount; size > 1 && capacity > 2*len(hashes); capacity /= 2 {
		size /= 2
	}
	bits = make([]byte, size)
	for _, hash := range hashes {
		for hashIndex := range p.HashCount {
			bit := computeBitIndex(hash, hashIndex, size)
			bits[bit/8] |= 1 << (bit % 8)
		}
	}
	return bits, capacity
}

// MayContain is false if the key with hash is not in the chunk bits.
func (p Parameters) MayContain(bits []byte, hash uint64) bool {
	for hashIndex := range p.HashCount {
		if bit := computeBitIndex(hash, hashIndex, len(bits)); bits[bit/8]&(1<<(bit%8)) == 0 {
			return false
		}
	}
	return true
}

func computeBitIndex(hash uint64, hashIndex int32, byteCount int) int32 {
	bit := (int32(hash>>32) + hashIndex*int32(hash)) % int32(8*byteCount)
	return max(bit, -bit)
}

// EncodeColumnKey returns the key of a column in a ROWCOL filter.
func EncodeColumnKey(row, qualifier []byte) []byte {
	const maximumType = 255
	cell, _ := hbase.Block(nil).AppendKeyValue(row, nil, qualifier, hbase.LatestTimestamp, maximumType, nil).SplitFirstCell()
	return cell.GetKey()
}

// HashKey returns two 32-bit hashes. The first is the seed of the second.
func HashKey(key []byte) uint64 {
	first := computeMurmurHash(key, 0)
	return uint64(first)<<32 | uint64(computeMurmurHash(key, first))
}

// computeMurmurHash is Hadoop's MurmurHash2, which sign-extends the trailing bytes.
func computeMurmurHash(data []byte, seed uint32) uint32 {
	const multiplier = 0x5BD1E995
	hash := seed ^ uint32(len(data))
	for ; len(data) >= 4; data = data[4:] {
		word := binary.LittleEndian.Uint32(data) * multiplier
		hash = hash*multiplier ^ (word^word>>24)*multiplier
	}
	for i, b := range data {
		hash ^= uint32(int8(b)) << (8 * i)
	}
	if len(data) > 0 {
		hash *= multiplier
	}
	hash = (hash ^ hash>>13) * multiplier
	return hash ^ hash>>15
}
