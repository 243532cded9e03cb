package functions

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/binary"
	"hash/crc32"
	"hash/fnv"
	"math"

	"github.com/cespare/xxhash/v2"
	"github.com/twmb/murmur3"

	"github.com/hbrun/hbrun/internal/lang/java"
	"github.com/hbrun/hbrun/internal/lang/value"
)

func defineHashFunctions() functionTable {
	return functionTable{
		"md5": newHashFunction(func(c call, v value.Value) value.Value {
			sum := md5.Sum(v.GetBytes())
			return copyToText(c, sum[:])
		}),
		"sha1": newHashFunction(func(c call, v value.Value) value.Value {
			sum := sha1.Sum(v.GetBytes())
			return copyToText(c, sum[:])
		}),
		"sha256": newHashFunction(func(c call, v value.Value) value.Value {
			sum := sha256.Sum256(v.GetBytes())
			return copyToText(c, sum[:])
		}),
		"crc32": newHashFunction(func(_ call, v value.Value) value.Value { return value.NewInt(crc32.ChecksumIEEE(v.GetBytes())) }),
		"murmur3": newSeededHashFunction(func(_ call, text string, seed uint32) value.Value {
			return value.NewInt(int32(murmur3.SeedStringSum32(seed, text)))
		}),
		"murmur128": newSeededHashFunction(func(c call, text string, seed uint32) value.Value {
			const digestSize = 16
			low, high := murmur3.SeedStringSum128(uint64(seed), uint64(seed), text)
			return c.CommitBuffer(binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(c.AllocateBuffer(digestSize), low), high))
		}),
		"xxhash64": newHashFunction(func(_ call, v value.Value) value.Value { return value.NewInt(int64(xxhash.Sum64String(v.GetText()))) }),
		"fnv64": newHashFunction(func(_ call, v value.Value) value.Value {
			hash := fnv.New64a()
			hash.Write(v.GetBytes())
			return value.NewInt(int64(hash.Sum64()))
		}),
		"javaHash":      newHashFunction(func(_ call, v value.Value) value.Value { return value.NewInt(java.HashString(v.GetText())) }),
		"javaBytesHash": newHashFunction(func(_ call, v value.Value) value.Value { return value.NewInt(java.HashBytes(v.GetText())) }),
	}
}

func copyToText(c call, bytes []byte) value.Value {
	return c.CommitBuffer(append(c.AllocateBuffer(int64(len(bytes))), bytes...))
}

// newSeededHashFunction accepts a 32-bit seed in its signed or its unsigned form.
func newSeededHashFunction(hash func(c call, text string, seed uint32) value.Value) *function {
	return &function{Params: params{ConvertText, newIntRangeParam("the seed", math.MinInt32, math.MaxUint32)}, Optional: 1, Run: func(c call) value.Value {
		c.ChargeTraversal(c.Args[0])
		var seed uint32
		if len(c.Args) > 1 {
			seed = uint32(c.Args[1].GetInt())
		}
		return hash(c, c.Args[0].GetText(), seed)
	}}
}

func newHashFunction(hash func(call, value.Value) value.Value) *function {
	return &function{Params: params{ConvertText}, Run: func(c call) value.Value {
		c.ChargeTraversal(c.Args[0])
		return hash(c, c.Args[0])
	}}
}
