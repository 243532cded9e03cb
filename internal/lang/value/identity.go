package value

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"
)

// AppendIdentity appends a key that is identical for two values if and only if they are equal and of the same kind. An
// integer and an equal float have the same key.
func (v Value) AppendIdentity(dst []byte) []byte {
	if f := v.GetFloat(); v.kind == FloatKind && compareIntWithFloat(int64(f), f) == 0 {
		v = NewInt(int64(f))
	} else if v.kind == FloatKind {
		v = NewFloat(f) // without its literal
	}
	start := len(dst)
	dst = append(dst, byte(v.kind))
	switch v.kind {
	case TextKind:
		return append(binary.AppendUvarint(dst, uint64(v.number)), v.GetText()...)
	case ListKind:
		dst = binary.AppendUvarint(dst, uint64(v.GetLength()))
		for i := range v.GetLength() {
			dst = hashIfLong(v.GetItem(i).AppendIdentity(dst), start)
		}
		return dst
	case MapKind:
		names := slices.Sorted(slices.Values(v.GetMap().GetNames()))
		dst = binary.AppendUvarint(dst, uint64(len(names)))
		for _, name := range names {
			member, _ := v.GetMap().LookupValue(name)
			dst = hashIfLong(member.AppendIdentity(NewText(name).AppendIdentity(dst)), start)
		}
		return dst
	}
	return binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64(dst, uint64(v.number)), uint32(v.aux))
}

// hashIfLong replaces dst[start:] by its hash if it exceeds maxLength, which bounds the memory for a large collection.
func hashIfLong(dst []byte, start int) []byte {
	const maxLength, marker = 64 << 10, 0xFF
	if len(dst)-start <= maxLength {
		return dst
	}
	sum := sha256.Sum256(dst[start:])
	return append(append(dst[:start], marker), sum[:]...)
}
