package value

import "unsafe"

// NewRankedList makes a list whose order is significant, such as the result of a sort. ranks has one
// non-decreasing entry for each item, and equal ranks are ties. If ranks is nil the list is an ordinary one.
// The list takes ownership of items, including its spare capacity.
func NewRankedList(items []Value, ranks []int64) Value {
	if len(items) == 0 || ranks == nil {
		return NewList(items)
	}
	// A Value has no room for another pointer, so the ranks are stored in a hidden element after the items.
	stored := append(items, Value{data: unsafe.Pointer(unsafe.SliceData(ranks[:len(items)]))}) //nolint:gocritic // items is owned
	list := NewList(stored[:len(items)])
	list.number |= rankedFlag
	return list
}

// GetRanks returns the ranks of a list from NewRankedList, which must not be modified, or nil for any other value.
func (v Value) GetRanks() []int64 {
	if v.kind != ListKind || v.IsRange() || v.number&rankedFlag == 0 {
		return nil
	}
	hidden := unsafe.Slice((*Value)(v.data), int(v.aux)+1)[v.aux]
	return unsafe.Slice((*int64)(hidden.data), v.aux)
}

// A SubsetBuilder collects some items of a list, in order, and preserves their ranks. Its zero value is empty.
type SubsetBuilder struct {
	items []Value
	ranks []int64
}

// AddItem appends the item of list at index.
func (b *SubsetBuilder) AddItem(list Value, index int) {
	b.items = append(b.items, list.GetItem(index))
	if ranks := list.GetRanks(); ranks != nil {
		b.ranks = append(b.ranks, ranks[index])
	}
}

// BuildList returns the collected items.
func (b *SubsetBuilder) BuildList() Value { return NewRankedList(b.items, b.ranks) }
