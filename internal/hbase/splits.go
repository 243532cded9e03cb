package hbase

import (
	"encoding/binary"
	"fmt"
	"math/bits"
)

// ComputeHexSplits returns the split keys of HBase's HexStringSplit, for row keys that start with 8
// hexadecimal digits.
func ComputeHexSplits(regionCount int) [][]byte {
	step := uint64(1<<32) / uint64(regionCount)
	return computeEvenSplits(regionCount, step, func(point uint64) []byte { return fmt.Appendf(nil, "%08x", point) })
}

// ComputeUniformSplits returns the split keys of HBase's UniformSplit, for row keys that start with 8
// random bytes.
func ComputeUniformSplits(regionCount int) [][]byte {
	if regionCount < 2 {
		return nil
	}
	step, _ := bits.Div64(1, 0, uint64(regionCount))
	return computeEvenSplits(regionCount, step, func(point uint64) []byte { return binary.BigEndian.AppendUint64(nil, point) })
}

func computeEvenSplits(regionCount int, step uint64, encodeKey func(uint64) []byte) [][]byte {
	var splits [][]byte
	for i := 1; i < regionCount; i++ {
		splits = append(splits, encodeKey(uint64(i)*step))
	}
	return splits
}
