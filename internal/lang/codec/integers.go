// Package codec implements the binary formats that applications store in HBase, other than those of HBase's Bytes
// class. The decoder of a self-delimiting format reads a prefix of its input, and returns the length of that prefix.
package codec

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
)

// ErrTruncated is returned for input that ends inside a value.
var ErrTruncated = errors.New("the input ends before the value does")

// AppendVarint appends protobuf's base-128 encoding of n. A negative n takes 10 bytes.
func AppendVarint(dst []byte, n int64) []byte { return binary.AppendUvarint(dst, uint64(n)) }

// DecodeVarint is the inverse of AppendVarint.
func DecodeVarint(src []byte) (n int64, length int, err error) {
	unsigned, length := binary.Uvarint(src)
	switch {
	case length == 0:
		return 0, 0, ErrTruncated
	case length < 0:
		return 0, 0, errors.New("the varint has more than 64 bits")
	}
	return int64(unsigned), length, nil
}

// EncodeZigzag maps 0, -1, 1, -2 to 0, 1, 2, 3, so that a small negative n has a short varint.
func EncodeZigzag(n int64) int64 { return n<<1 ^ n>>63 }

// DecodeZigzag is the inverse of EncodeZigzag.
func DecodeZigzag(n int64) int64 { return int64(uint64(n)>>1) ^ -(n & 1) }

// The first byte of a vlong is the value itself, or one of these bases minus the number of bytes that follow.
const (
	vlongPositiveBase = -112
	vlongNegativeBase = -120
)

// AppendVlong appends the result of Hadoop's WritableUtils.writeVLong.
func AppendVlong(dst []byte, n int64) []byte {
	if n >= vlongPositiveBase && n <= 127 {
		return append(dst, byte(n))
	}
	base := vlongPositiveBase
	if n < 0 {
		base, n = vlongNegativeBase, ^n
	}
	width := getByteWidth(uint64(n))
	return AppendBigEndian(append(dst, byte(base-width)), uint64(n), width)
}

// DecodeVlong is the inverse of AppendVlong.
func DecodeVlong(src []byte) (n int64, length int, err error) {
	if len(src) == 0 {
		return 0, 0, ErrTruncated
	}
	first := int(int8(src[0]))
	if first >= vlongPositiveBase {
		return int64(first), 1, nil
	}
	base, mask := vlongPositiveBase, int64(0)
	if first < vlongNegativeBase {
		base, mask = vlongNegativeBase, -1
	}
	length = 1 + base - first
	if len(src) < length {
		return 0, 0, ErrTruncated
	}
	return int64(DecodeBigEndian(src[1:length])) ^ mask, length, nil
}

func getByteWidth(n uint64) int { return (bits.Len64(n) + 7) / 8 }

// AppendBigEndian appends the lowest width bytes of n.
func AppendBigEndian(dst []byte, n uint64, width int) []byte {
	for shift := 8 * (width - 1); shift >= 0; shift -= 8 {
		dst = append(dst, byte(n>>shift))
	}
	return dst
}

// DecodeBigEndian returns the unsigned integer in src, which has at most 8 bytes.
func DecodeBigEndian(src []byte) (n uint64) {
	for _, b := range src {
		n = n<<8 | uint64(b)
	}
	return n
}

// CheckSignedWidth returns an error if n does not fit in width bytes of two's complement.
func CheckSignedWidth(n int64, width int) error {
	if maxValue := int64(1)<<(8*width-1) - 1; n > maxValue || n < -maxValue-1 {
		return fmt.Errorf("%d does not fit: the range is %d to %d", n, -maxValue-1, maxValue)
	}
	return nil
}

// InterleaveBits returns the Z-order index of coordinates. The first coordinate has the lowest bit.
func InterleaveBits(coordinates []int64) (int64, error) {
	count, index := len(coordinates), uint64(0)
	for offset, coordinate := range coordinates {
		if bitCount := 64 / count; uint64(coordinate)>>bitCount != 0 {
			return 0, fmt.Errorf("%d does not fit: with %d coordinates, the range is 0 to %d", coordinate, count, uint64(1)<<bitCount-1)
		}
		for rest := uint64(coordinate); rest != 0; rest &= rest - 1 {
			index |= 1 << (bits.TrailingZeros64(rest)*count + offset)
		}
	}
	return int64(index), nil
}

// DeinterleaveBits is the inverse of InterleaveBits for count coordinates.
func DeinterleaveBits(index int64, count int) ([]int64, error) {
	if bitCount := 64 / count * count; uint64(index)>>bitCount != 0 {
		return nil, fmt.Errorf("%d has more than the %d bits of %d coordinates", index, bitCount, count)
	}
	coordinates := make([]int64, count)
	for rest := uint64(index); rest != 0; rest &= rest - 1 {
		position := bits.TrailingZeros64(rest)
		coordinates[position%count] |= 1 << (position / count)
	}
	return coordinates, nil
}
