package value

import "fmt"

// Limits on one value.
const (
	MaxTextLength = 64 << 20
	MaxRange      = 10_000_000
	// MaxSize bounds EstimateSize, and therefore the time to traverse a value with shared elements.
	MaxSize  = 4 << 30
	MaxDepth = 200
)

// ItemSize is the size of a Value in bytes, excluding the text or items that it references.
const ItemSize = 24

// Errors for a value that exceeds a limit.
var (
	ErrTextTooLong = fmt.Errorf("the text would be longer than the limit of %d MiB", MaxTextLength>>20)
	errTooLarge    = fmt.Errorf("the expanded size of the value would exceed the limit of %d GiB", MaxSize>>30)
	errTooDeep     = fmt.Errorf("the value nests deeper than the limit of %d levels", MaxDepth)
)

// The number field of a list or mapping packs, from the lowest bit: its depth, rankedFlag and its size.
const (
	depthBits     = 8
	depthMask     = 1<<depthBits - 1
	rankedFlag    = 1 << depthBits
	sizeShift     = depthBits + 1
	maxPackedSize = 1 << 52
)

// packSizeAndDepth returns the number field for a collection of items.
func packSizeAndDepth(items []Value) int64 {
	size, depth := int64(len(items))*ItemSize, int64(0)
	for i := range items {
		if item := &items[i]; item.kind == TextKind || item.kind == lazyKind {
			size += item.number
		} else if item.kind == ListKind || item.kind == MapKind {
			size, depth = min(size+item.EstimateSize(), maxPackedSize), max(depth, item.getDepth())
		}
	}
	return size<<sizeShift | min(depth+1, depthMask)
}

// NewSizedLazy is NewLazy for a member that retains byteCount bytes, which count in the size of its mapping.
func NewSizedLazy(byteCount int, compute func() Value) Value {
	lazy := NewLazy(compute)
	lazy.number = int64(byteCount)
	return lazy
}

// EstimateSize returns the approximate size in bytes of the text or items of v, counting shared elements each time.
func (v Value) EstimateSize() int64 {
	switch {
	case v.kind == TextKind:
		return v.number
	case v.IsRange():
		return int64(v.aux) * ItemSize
	case v.kind == ListKind || v.kind == MapKind:
		return v.number >> sizeShift
	}
	return 0
}

func (v Value) getDepth() int64 {
	if v.IsRange() {
		return 1
	}
	return v.number & depthMask
}

// CheckLimits returns an error if v exceeds MaxTextLength, MaxSize or MaxDepth.
func (v Value) CheckLimits() error {
	switch {
	case v.kind == TextKind && v.number > MaxTextLength:
		return ErrTextTooLong
	case v.kind != ListKind && v.kind != MapKind:
	case v.EstimateSize() > MaxSize:
		return errTooLarge
	case v.getDepth() > MaxDepth:
		return errTooDeep
	}
	return nil
}
