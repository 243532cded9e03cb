// Package hashset implements an open-addressing set of 64-bit hashes. It uses about half the memory
// of a map, which matters at tens of millions of elements.
package hashset

import (
	"math/bits"
	"slices"
)

// A Set contains uniformly distributed hashes. The low 32 bits select the slot, so callers may
// partition hashes by their high bits. The zero value is an empty set.
type Set struct {
	slots   []uint64 // 0 is an empty slot
	count   int      // occupied slots
	hasZero bool
}

// Reset empties the set and sizes it for capacity hashes, reusing its memory where possible.
func (s *Set) Reset(capacity int) {
	slots := s.slots[:min(2*capacity, cap(s.slots))]
	clear(slots)
	*s = Set{slots: slices.Grow(slots, 2*capacity-len(slots))[:2*capacity]}
}

// Len returns the number of distinct hashes.
func (s *Set) Len() int {
	if s.hasZero {
		return s.count + 1
	}
	return s.count
}

// AddHash inserts hash and reports whether it was absent. The set grows as needed.
func (s *Set) AddHash(hash uint64) (isNew bool) {
	if hash == 0 {
		isNew, s.hasZero = !s.hasZero, true
		return isNew
	}
	if 4*s.count >= 3*len(s.slots) {
		s.growSlots()
	}
	slotCount := uint64(len(s.slots))
	index, _ := bits.Mul64(bits.RotateLeft64(hash, 32), slotCount)
	for {
		switch s.slots[index] {
		case hash:
			return false
		case 0:
			s.slots[index] = hash
			s.count++
			return true
		}
		index++
		if index == slotCount {
			index = 0
		}
	}
}

func (s *Set) growSlots() {
	const minSlots = 64
	oldSlots := s.slots
	s.slots, s.count = make([]uint64, max(minSlots, 2*len(oldSlots))), 0
	for _, hash := range oldSlots {
		if hash != 0 {
			s.AddHash(hash)
		}
	}
}
