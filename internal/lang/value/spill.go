package value

import (
	"encoding/binary"
	"math"
	"strings"
	"time"
	"unsafe"
)

// This file converts values to bytes, for sorting on disk.

// A Serializer encodes values without loss, for itself to decode. Its zero value is ready for use.
type Serializer struct {
	// pointers has the data of times and opaque values, which the encoding refers to by index.
	pointers    []unsafe.Pointer
	zoneIndexes map[zoneKey]int
	// shapes has recently decoded shapes by their encoding, so that mappings share them.
	shapes map[string]*Shape
}

// A zoneKey identifies a time zone, which each parsed time may have its own copy of.
type zoneKey struct {
	name   string
	offset int
}

func appendString(dst []byte, text string) []byte {
	return append(binary.AppendVarint(dst, int64(len(text))), text...)
}

// AppendValues appends the encoding of each of values.
func (s *Serializer) AppendValues(dst []byte, values ...Value) []byte {
	for _, v := range values {
		dst = binary.AppendVarint(binary.AppendVarint(append(dst, byte(v.kind)), int64(v.aux)), v.number)
		switch v.kind {
		case BoolKind, IntKind:
			dst = append(dst, byte(NewBool(v.isStoredScalar()).number))
		case TextKind, FloatKind:
			dst = append(dst, v.getLiteral()...)
		case TimeKind:
			dst = binary.AppendVarint(dst, int64(s.getZoneIndex(v)))
		case OpaqueKind:
			dst, s.pointers = binary.AppendVarint(dst, int64(len(s.pointers))), append(s.pointers, v.data)
		case ListKind:
			dst = append(dst, byte(NewBool(v.IsRange()).number))
			if !v.IsRange() {
				dst = s.AppendValues(dst, v.GetItems()...)
			}
			for _, rank := range v.GetRanks() {
				dst = binary.AppendVarint(dst, rank)
			}
		case MapKind:
			shape := v.GetMap().shape
			encoded := []byte{byte(NewBool(shape.IsRecord).number), byte(NewBool(shape.IsSparse).number)}
			for _, name := range shape.Names {
				encoded = appendString(encoded, name)
			}
			dst = s.AppendValues(appendString(dst, string(encoded)), v.GetMap().GetValues()...)
		}
	}
	return dst
}

func (s *Serializer) getZoneIndex(v Value) int {
	_, offset := v.GetTime().Zone()
	key := zoneKey{(*time.Location)(v.data).String(), offset}
	index, found := s.zoneIndexes[key]
	if !found {
		if s.zoneIndexes == nil {
			s.zoneIndexes = map[zoneKey]int{}
		}
		index, s.pointers = len(s.pointers), append(s.pointers, v.data)
		s.zoneIndexes[key] = index
	}
	return index
}

// DecodeValues decodes a concatenation of results of AppendValues. It does not retain encoded.
func (s *Serializer) DecodeValues(encoded []byte) (values []Value) {
	for in := (encodedValues{string(encoded)}); in.rest != ""; {
		values = append(values, s.decodeValue(&in))
	}
	return values
}

type encodedValues struct{ rest string }

func (in *encodedValues) readString(length int64) (text string) {
	text, in.rest = in.rest[:length], in.rest[length:]
	return text
}

func (in *encodedValues) readInt() int64 {
	n, size := binary.Varint(NewText(in.rest).GetBytes())
	in.rest = in.rest[size:]
	return n
}

func (s *Serializer) decodeValue(in *encodedValues) (v Value) {
	v.kind = Kind(in.readString(1)[0])
	v.aux = int32(in.readInt())
	v.number = in.readInt()
	decodeItems := func(count int) []Value {
		items := make([]Value, count)
		for i := range items {
			items[i] = s.decodeValue(in)
		}
		return items
	}
	switch v.kind {
	case TextKind:
		v.data = NewText(in.readString(v.number)).data
	case FloatKind:
		if v.aux != 0 {
			v.data = NewText(in.readString(int64(max(v.aux, -v.aux)))).data
		}
	case BoolKind, IntKind:
		if isStored := in.readString(1)[0] != 0; isStored {
			return markStored(v)
		}
	case TimeKind, OpaqueKind:
		v.data = s.pointers[in.readInt()]
	case ListKind:
		if isRange := in.readString(1)[0] != 0; isRange {
			return v
		}
		items := decodeItems(int(v.aux))
		var ranks []int64
		for v.number&rankedFlag != 0 && len(ranks) < len(items) {
			ranks = append(ranks, in.readInt())
		}
		return NewRankedList(items, ranks)
	case MapKind:
		shape := s.decodeShape(in.readString(in.readInt()))
		return shape.NewMapping(decodeItems(len(shape.Names))...)
	}
	return v
}

func (s *Serializer) decodeShape(encoded string) *Shape {
	const maxCachedShapes = 256
	if shape, found := s.shapes[encoded]; found {
		return shape
	}
	if s.shapes == nil || len(s.shapes) == maxCachedShapes {
		s.shapes = map[string]*Shape{}
	}
	encoded = strings.Clone(encoded)
	shape := &Shape{IsRecord: encoded[0] != 0, IsSparse: encoded[1] != 0}
	for in := (encodedValues{encoded[2:]}); in.rest != ""; {
		shape.Names = append(shape.Names, in.readString(in.readInt()))
	}
	s.shapes[encoded] = shape
	return shape
}

// AppendSortKey appends bytes that are ordered as CompareSortKeys orders values of one kind, or numbers. No result is
// a prefix of another, so that keys can be concatenated, and inverted for descending order.
func (v Value) AppendSortKey(dst []byte) []byte {
	appendInt := func(dst []byte, n int64) []byte { return binary.BigEndian.AppendUint64(dst, uint64(n)^1<<63) }
	if v.IsNumber() {
		return binary.BigEndian.AppendUint16(appendInt(append(dst, byte(IntKind)+1), getOrderedBits(v.GetFloat())), uint16(v.getRoundingError())^1<<15)
	}
	dst = append(dst, byte(v.kind)+1)
	switch v.kind {
	case TextKind:
		return append(append(dst, strings.ReplaceAll(v.GetText(), "\x00", "\x00\xFF")...), 0, 0)
	case BoolKind, DurationKind, TimeKind:
		return binary.BigEndian.AppendUint32(appendInt(dst, v.number), uint32(v.aux))
	case ListKind:
		for i := range v.GetLength() {
			dst = v.GetItem(i).AppendSortKey(dst)
		}
		return append(dst, 0)
	}
	return dst
}

// getOrderedBits returns an integer that is ordered as cmp.Compare orders f.
func getOrderedBits(f float64) int64 {
	magnitude := int64(math.Float64bits(math.Abs(f)))
	if math.IsNaN(f) {
		return math.MinInt64
	} else if f < 0 {
		return -magnitude
	}
	return magnitude
}

// getRoundingError returns the difference between the number v and the nearest float, which is at most 512.
func (v Value) getRoundingError() int64 {
	switch f := v.GetFloat(); {
	case v.kind == FloatKind:
		return 0
	case f >= math.MaxInt64:
		return v.number - math.MaxInt64 - 1
	default:
		return v.number - int64(f)
	}
}
