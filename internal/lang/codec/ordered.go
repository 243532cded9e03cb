package codec

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hbrun/hbrun/internal/lang/value"
)

// The header bytes of HBase's OrderedBytes in ascending order. Descending order inverts every byte.
const (
	nullHeader     = 0x05
	int8Header     = 0x29
	int16Header    = 0x2A
	int32Header    = 0x2B
	int64Header    = 0x2C
	float32Header  = 0x30
	float64Header  = 0x31
	stringHeader   = 0x34
	blobHeader     = 0x37
	blobCopyHeader = 0x38

	terminator = 0x00
)

// ListOrderedTypes lists the type names of AppendOrdered.
func ListOrderedTypes() []string {
	return []string{"int8", "int16", "int32", "int64", "float32", "float64", "numeric", "string", "blob", "blobCopy"}
}

// AppendOrdered appends v as HBase's OrderedBytes encodes the type with that name. Every type accepts nil.
func AppendOrdered(dst []byte, typeName string, v value.Value, isDescending bool) ([]byte, error) {
	start := len(dst)
	dst, err := appendAscending(dst, typeName, v)
	if err != nil || !isDescending {
		return dst, err
	}
	if typeName == "blobCopy" {
		if slices.Contains(dst[start:], terminator) {
			return dst, errors.New(`a descending blobCopy cannot contain the byte \x00: use the type blob`)
		}
		dst = append(dst, terminator)
	}
	InvertBytes(dst[start:])
	return dst, nil
}

// InvertBytes flips every bit of data.
func InvertBytes(data []byte) {
	for i := range data {
		data[i] = ^data[i]
	}
}

func appendAscending(dst []byte, typeName string, v value.Value) ([]byte, error) {
	if v.IsNil() {
		return append(dst, nullHeader), nil
	}
	switch typeName {
	case "int8":
		return appendOrderedInt(append(dst, int8Header), v, 1)
	case "int16":
		return appendOrderedInt(append(dst, int16Header), v, 2)
	case "int32":
		return appendOrderedInt(append(dst, int32Header), v, 4)
	case "int64":
		return appendOrderedInt(append(dst, int64Header), v, 8)
	case "float32":
		return appendOrderedFloat(append(dst, float32Header), v, 4)
	case "float64":
		return appendOrderedFloat(append(dst, float64Header), v, 8)
	}
	text, err := v.ToText()
	switch {
	case err != nil:
		return dst, err
	case typeName == "numeric":
		return appendNumeric(dst, text)
	case typeName == "blob":
		return appendBlob(append(dst, blobHeader), text), nil
	case typeName == "blobCopy":
		return append(append(dst, blobCopyHeader), text...), nil
	case typeName != "string":
		return dst, fmt.Errorf("unknown type %q", typeName)
	case strings.IndexByte(text, terminator) >= 0 || !utf8.ValidString(text):
		return dst, fmt.Errorf(`a string must be UTF-8 without the byte \x00, unlike %s: use the type blob`, v)
	}
	return append(append(append(dst, stringHeader), text...), terminator), nil
}

func getSignBit(width int) uint64 { return 1 << (8*width - 1) }

func appendOrderedInt(dst []byte, v value.Value, width int) ([]byte, error) {
	n, err := v.ToInt()
	if err != nil {
		return dst, err
	}
	return AppendBigEndian(dst, uint64(n)^getSignBit(width), width), CheckSignedWidth(n, width)
}

func appendOrderedFloat(dst []byte, v value.Value, width int) ([]byte, error) {
	f, err := v.ToFloat()
	if err != nil {
		return dst, err
	}
	bits, err := GetFloatBits(f, width)
	if bits&getSignBit(width) != 0 {
		return AppendBigEndian(dst, ^bits, width), err
	}
	return AppendBigEndian(dst, bits|getSignBit(width), width), err
}

// A blob has 7 bits of data in each byte. The highest bit is set in all bytes except the last.
const (
	blobBitsPerByte = 7
	blobContinues   = 1 << blobBitsPerByte
)

func appendBlob(dst []byte, data string) []byte {
	pending, pendingBits := uint(0), 0
	for i := range len(data) {
		pending, pendingBits = pending<<8|uint(data[i]), pendingBits+8
		for pendingBits > blobBitsPerByte { // leaves at least one bit for the last byte
			pendingBits -= blobBitsPerByte
			dst = append(dst, blobContinues|byte(pending>>pendingBits))
		}
	}
	return append(dst, byte(pending<<(blobBitsPerByte-pendingBits))&^blobContinues)
}

// An orderedReader reads the bytes of one value as if it were in ascending order.
type orderedReader struct {
	src    []byte
	offset int
	mask   byte
	err    error
}

// readByte returns 0 after the end of the input, which terminates every variable-length type.
func (r *orderedReader) readByte() byte {
	if r.offset == len(r.src) {
		r.err = ErrTruncated
		return 0
	}
	r.offset++
	return r.src[r.offset-1] ^ r.mask
}

func (r *orderedReader) readBigEndian(width int) (n uint64) {
	for range width {
		n = n<<8 | uint64(r.readByte())
	}
	return n
}

// DecodeOrdered is the inverse of AppendOrdered. The header byte gives the type and the order. A numeric is
// returned as text. An ascending blobCopy has no terminator, so it extends to the end of src.
func DecodeOrdered(src []byte) (v value.Value, length int, err error) {
	if len(src) == 0 {
		return value.Nil, 0, ErrTruncated
	}
	r := orderedReader{src: src, mask: byte(int8(src[0]) >> 7)}
	switch header := r.readByte(); {
	case header == nullHeader:
		if r.mask != 0 && bytes.Equal(src[1:], []byte{^byte(terminator)}) { // a descending blobCopy
			r.offset++
		}
	case header >= int8Header && header <= int64Header:
		width := 1 << (header - int8Header)
		v = value.NewInt(int64(r.readBigEndian(width) - getSignBit(width)))
	case header == float32Header:
		v = value.NewFloat(float64(math.Float32frombits(uint32(r.readFloatBits(4)))))
	case header == float64Header:
		v = value.NewFloat(math.Float64frombits(r.readFloatBits(8)))
	case header == blobCopyHeader && r.mask == 0:
		v, r.offset = value.NewText(string(src[1:])), len(src)
	case header == stringHeader, header == blobCopyHeader:
		v = r.readTerminated()
	case header == blobHeader:
		v = r.readBlob()
	case header >= negativeInfinityHeader && header <= positiveInfinityHeader, header == nanHeader:
		v = value.NewText(r.readNumeric(header))
	default:
		r.err = fmt.Errorf(`the first byte, \x%02X, is not a header of OrderedBytes`, src[0])
	}
	return v, r.offset, r.err
}

func (r *orderedReader) readFloatBits(width int) uint64 {
	bits := r.readBigEndian(width)
	if bits&getSignBit(width) == 0 {
		return ^bits
	}
	return bits ^ getSignBit(width)
}

func (r *orderedReader) readTerminated() value.Value {
	var text []byte
	for b := r.readByte(); b != terminator; b = r.readByte() {
		text = append(text, b)
	}
	return value.NewBytes(text)
}

func (r *orderedReader) readBlob() value.Value {
	var data []byte
	for b, pending, pendingBits := byte(blobContinues), uint(0), 0; b&blobContinues != 0; {
		b = r.readByte()
		pending, pendingBits = pending<<blobBitsPerByte|uint(b&^blobContinues), pendingBits+blobBitsPerByte
		if pendingBits >= 8 {
			pendingBits -= 8
			data = append(data, byte(pending>>pendingBits))
		}
	}
	return value.NewBytes(data)
}
