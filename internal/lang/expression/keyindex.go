package expression

import (
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/hbrun/hbrun/internal/lang/value"
)

// A keyIndex finds the positions of keys by value. Its hash table and its sort order are built on first use.
type keyIndex struct {
	keys   []value.Value
	sample value.Value // the first key that is not nil
	// isUniform is true if all keys have the type of sample, so that no comparison with that type converts or fails.
	isUniform, hasNil, hasUntypedText bool

	getHashTable func() *hashTable
	// getSortedPositions returns the positions by key and then by position. It requires canOrder.
	getSortedPositions func() []int32
	// hasAmbiguousOrder reports whether untyped keys are ordered differently as text and as numbers.
	hasAmbiguousOrder func() bool
}

func newKeyIndex(keys []value.Value) *keyIndex {
	x := &keyIndex{keys: keys, isUniform: true}
	for _, key := range keys {
		if x.sample.IsNil() {
			x.sample = key
		}
		x.isUniform = x.isUniform && hasTypeOf(key, x.sample)
		x.hasNil, x.hasUntypedText = x.hasNil || key.IsNil(), x.hasUntypedText || key.IsUntypedText()
	}
	x.getHashTable = sync.OnceValue(func() *hashTable { return newHashTable(keys) })
	x.getSortedPositions = sync.OnceValue(func() []int32 {
		positions := make([]int32, len(keys))
		for i := range positions {
			positions[i] = int32(i)
		}
		_ = value.SortStable(positions, func(a, b int32) (int, error) { return value.CompareSortKeys(keys[a], keys[b]) }) // uniform keys cannot fail
		return positions
	})
	x.hasAmbiguousOrder = sync.OnceValue(func() bool {
		sorted := x.getSortedPositions()
		for i := 1; i < len(sorted); i++ {
			if _, err := value.Compare(keys[sorted[i-1]], keys[sorted[i]]); err != nil {
				return true
			}
		}
		return false
	})
	return x
}

// hasTypeOf reports whether v is nil or has the kind of sample, at every depth. All numbers but NaN are one kind.
func hasTypeOf(v, sample value.Value) bool {
	switch kind := v.GetKind(); {
	case v.IsNil():
		return true
	case v.IsNumber():
		return sample.IsNumber() && !v.IsNaN()
	case kind != sample.GetKind() || kind > value.MapKind:
		return false
	case kind == value.ListKind:
		return v.GetLength() == sample.GetLength() && slices.EqualFunc(v.GetItems(), sample.GetItems(), hasTypeOf)
	case kind == value.MapKind:
		for i, name := range v.GetMap().GetNames() {
			if member, _ := sample.GetMap().LookupValue(name); !hasTypeOf(v.GetMap().GetValueAt(i), member) {
				return false
			}
		}
	}
	return true
}

// canEqual reports whether findEqual(v) is equivalent to evaluating == for each key.
func (x *keyIndex) canEqual(v value.Value) bool {
	return v.IsNil() || x.isUniform && hasTypeOf(v, x.sample)
}

// canOrder reports whether v and all keys are scalars of one type.
func (x *keyIndex) canOrder(v value.Value) bool {
	return !x.hasNil && !v.IsNil() && v.GetKind() < value.ListKind && x.canEqual(v)
}

// findEqual returns the ascending positions of the keys that equal v. It requires canEqual(v).
func (x *keyIndex) findEqual(v value.Value) []int32 {
	table := x.getHashTable()
	group := table.groups[table.findSlot(x.keys, v)]
	if group == 0 {
		return nil
	}
	return table.positions[table.starts[group-1]:table.starts[group]]
}

// findBoundary returns the number of keys that are less than bound, or at most bound if includesEqual.
func (x *keyIndex) findBoundary(bound value.Value, includesEqual bool) (count int, err error) {
	sorted := x.getSortedPositions()
	count = sort.Search(len(sorted), func(i int) bool {
		order, compareErr := value.Compare(x.keys[sorted[i]], bound)
		if compareErr != nil {
			err = compareErr
		}
		return order > 0 || order == 0 && !includesEqual
	})
	return count, err
}

// findPrefix returns the range of getSortedPositions whose keys start with prefix.
func (x *keyIndex) findPrefix(prefix string) (start, end int) {
	sorted := x.getSortedPositions()
	start = sort.Search(len(sorted), func(i int) bool { return x.keys[sorted[i]].GetText() >= prefix })
	return start, start + sort.Search(len(sorted)-start, func(i int) bool { return !strings.HasPrefix(x.keys[sorted[start+i]].GetText(), prefix) })
}

// A hashTable groups the positions of equal keys. It uses open addressing, and has no pointers for the garbage
// collector to scan.
type hashTable struct {
	groups    []int32 // by slot: a group's number from 1, or 0 if the slot is free
	firsts    []int32 // the first position of each group
	starts    []int32 // the offset of each group in positions, followed by the end offset
	positions []int32 // ascending within a group
}

func newHashTable(keys []value.Value) *hashTable {
	t := &hashTable{groups: make([]int32, 2*len(keys)+1), positions: make([]int32, len(keys))}
	groupByPosition := make([]int32, len(keys))
	for position, key := range keys {
		group := &t.groups[t.findSlot(keys, key)]
		if *group == 0 {
			t.firsts, t.starts = append(t.firsts, int32(position)), append(t.starts, 0)
			*group = int32(len(t.firsts))
		}
		groupByPosition[position] = *group - 1
		t.starts[*group-1]++
	}
	t.starts = append(t.starts, 0)
	for i := 1; i < len(t.starts); i++ {
		t.starts[i] += t.starts[i-1]
	}
	// Each entry is now its group's end, and filling backward moves it to the start.
	for position, group := range slices.Backward(groupByPosition) {
		t.starts[group]--
		t.positions[t.starts[group]] = int32(position)
	}
	return t
}

// findSlot returns the slot of the group that equals v, or else the free slot for that group.
func (t *hashTable) findSlot(keys []value.Value, v value.Value) int {
	var buffer, otherBuffer [64]byte
	identity := v.AppendIdentity(buffer[:0])
	slot := int(xxhash.Sum64(identity) % uint64(len(t.groups)))
	for t.groups[slot] != 0 && string(keys[t.firsts[t.groups[slot]-1]].AppendIdentity(otherBuffer[:0])) != string(identity) {
		slot = (slot + 1) % len(t.groups)
	}
	return slot
}
