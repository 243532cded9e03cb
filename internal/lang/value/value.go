// Package value defines the values of the expression language, with their conversion, comparison and arithmetic.
package value

import (
	"math"
	"sync"
	"time"
	"unsafe"
)

// Kind is the type of a Value.
type Kind uint8

// The kinds.
const (
	NilKind Kind = iota
	BoolKind
	IntKind
	FloatKind
	TextKind
	TimeKind
	DurationKind
	ListKind
	MapKind
	OpaqueKind // a Go value that is only passed to functions, such as a time zone
	lazyKind
)

// String returns the name of k, with its article, for messages.
func (k Kind) String() string {
	return [...]string{"nil", "a boolean", "an integer", "a float", "text", "a time", "a duration", "a list", "a mapping", "an opaque value"}[k]
}

// A Value is an immutable value of any Kind; the zero Value is nil. It is a three-word struct instead of an interface,
// so that scalars need no heap allocation. The Get methods require the matching kind; the To methods convert or return
// an error.
type Value struct {
	header
	number int64 // the scalar, the length of text, Unix seconds, the start of a range, or packSizeAndDepth
	data   unsafe.Pointer
}

// header is a separate struct because the compiler keeps a struct in registers only if it has at most four fields.
// With a fifth field, evaluation is two to four times slower.
type header struct {
	_    [0]func() // disallows ==, which would compare addresses
	kind Kind
	aux  int32 // a time's nanoseconds; a list's length; untypedFlag; the length of a float's literal
}

// Nil is the absence of a value.
var Nil Value

// NewBool makes a boolean.
func NewBool(b bool) Value {
	if b {
		return Value{header: header{kind: BoolKind}, number: 1}
	}
	return Value{header: header{kind: BoolKind}}
}

// NewInt makes an integer.
func NewInt[N ~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint32](n N) Value {
	return Value{header: header{kind: IntKind}, number: int64(n)}
}

// NewFloat makes a float.
func NewFloat(f float64) Value {
	return Value{header: header{kind: FloatKind}, number: int64(math.Float64bits(f))}
}

// NewText makes text, which may contain arbitrary bytes.
func NewText(s string) Value {
	return Value{header: header{kind: TextKind}, number: int64(len(s)), data: unsafe.Pointer(unsafe.StringData(s))}
}

// NewBytes makes text without copying b, which must not be modified afterwards.
func NewBytes(b []byte) Value {
	return Value{header: header{kind: TextKind}, number: int64(len(b)), data: unsafe.Pointer(unsafe.SliceData(b))}
}

// NewTime makes a time.
func NewTime(t time.Time) Value {
	return Value{header: header{kind: TimeKind, aux: int32(t.Nanosecond())}, number: t.Unix(), data: unsafe.Pointer(t.Location())}
}

// NewDuration makes a duration.
func NewDuration(d time.Duration) Value {
	return Value{header: header{kind: DurationKind}, number: int64(d)}
}

// NewList makes a list without copying items, which must not be modified afterwards.
func NewList(items []Value) Value {
	if len(items) == 0 {
		return Value{header: header{kind: ListKind}}
	}
	return Value{header: header{kind: ListKind, aux: int32(len(items))}, number: packSizeAndDepth(items), data: unsafe.Pointer(unsafe.SliceData(items))}
}

// ConvertToList makes a list by converting each of items.
func ConvertToList[T any](items []T, convert func(T) Value) Value {
	values := make([]Value, len(items))
	for i, item := range items {
		values[i] = convert(item)
	}
	return NewList(values)
}

// NewRange makes the list of length integers from start, without storing them.
func NewRange(start int64, length int32) Value {
	return Value{header: header{kind: ListKind, aux: length}, number: start}
}

// NewOpaque wraps a Go value.
func NewOpaque(object any) Value {
	return Value{header: header{kind: OpaqueKind}, data: unsafe.Pointer(&object)}
}

// NewLazy makes a member of a Map that is computed on first access.
func NewLazy(compute func() Value) Value {
	once := sync.OnceValue(compute)
	return Value{header: header{kind: lazyKind}, data: unsafe.Pointer(&once)}
}

// GetKind returns the kind of v.
func (v Value) GetKind() Kind { return v.kind }

// IsNil reports whether the value is nil.
func (v Value) IsNil() bool { return v.kind == NilKind }

// IsNumber reports whether the value is an integer or a float.
func (v Value) IsNumber() bool { return v.kind == IntKind || v.kind == FloatKind }

// GetBool returns the value of a boolean.
func (v Value) GetBool() bool { return v.number != 0 }

// GetInt returns the value of an integer.
func (v Value) GetInt() int64 { return v.number }

// GetFloat returns the value of a float or an integer.
func (v Value) GetFloat() float64 {
	if v.kind == IntKind {
		return float64(v.number)
	}
	return math.Float64frombits(uint64(v.number))
}

// GetText returns the value of text.
func (v Value) GetText() string {
	v.assertKind(TextKind)
	return unsafe.String((*byte)(v.data), v.number)
}

// GetBytes returns the bytes of text, which must not be modified.
func (v Value) GetBytes() []byte {
	v.assertKind(TextKind)
	return unsafe.Slice((*byte)(v.data), v.number)
}

// GetTime returns the value of a time.
func (v Value) GetTime() time.Time {
	v.assertKind(TimeKind)
	return time.Unix(v.number, int64(v.aux)).In((*time.Location)(v.data))
}

// GetDuration returns the value of a duration.
func (v Value) GetDuration() time.Duration { return time.Duration(v.number) }

// GetMap returns the Map of a mapping.
func (v Value) GetMap() *Map {
	v.assertKind(MapKind)
	return (*Map)(v.data)
}

// GetOpaque returns the argument of NewOpaque.
func (v Value) GetOpaque() any {
	v.assertKind(OpaqueKind)
	return *(*any)(v.data)
}

// GetLength returns the length of a list.
func (v Value) GetLength() int {
	v.assertKind(ListKind)
	return int(v.aux)
}

// IsRange reports whether the value is a list of consecutive integers that are not stored.
func (v Value) IsRange() bool { return v.kind == ListKind && v.data == nil }

// SliceItems returns the items of a list in [start, end).
func (v Value) SliceItems(start, end int) Value {
	if v.IsRange() {
		return NewRange(v.number+int64(start), int32(end-start))
	}
	if ranks := v.GetRanks(); ranks != nil {
		return NewRankedList(v.GetItems()[start:end:end], ranks[start:end])
	}
	return NewList(v.GetItems()[start:end])
}

// GetItem returns the item of a list at index i.
func (v Value) GetItem(i int) Value {
	if v.IsRange() {
		return NewInt(v.number + int64(i))
	}
	return v.GetItems()[i]
}

// GetItems returns the items of a list, which must not be modified.
func (v Value) GetItems() []Value {
	v.assertKind(ListKind)
	if v.data != nil {
		return unsafe.Slice((*Value)(v.data), v.aux)
	}
	items := make([]Value, v.aux)
	for i := range items {
		items[i] = NewInt(v.number + int64(i))
	}
	return items
}

// assertKind panics unless v has the given kind, so that data is never read as the wrong type.
func (v Value) assertKind(kind Kind) {
	if v.kind != kind {
		panic("value: accessor called on a value of another kind")
	}
}
