package hashset

import (
	"math"
	"testing"

	"pgregory.net/rapid"
)

func TestSetMatchesMap(t *testing.T) {
	hashes := rapid.OneOf(
		rapid.Uint64Range(0, 300),                             // all in the first slot
		rapid.Uint64Range(math.MaxUint64-300, math.MaxUint64), // all in the last slot, so probing wraps around
		rapid.Uint64(),
	)
	rapid.Check(t, func(t *rapid.T) {
		var set Set
		for range 3 {
			expected := map[uint64]bool{}
			for _, hash := range rapid.SliceOfN(hashes, rapid.IntRange(0, 300).Draw(t, "minCount"), 400).Draw(t, "hashes") {
				if isNew := set.AddHash(hash); isNew == expected[hash] {
					t.Fatalf("AddHash(%#x) = %t, expected %t", hash, isNew, !isNew)
				}
				expected[hash] = true
			}
			if set.Len() != len(expected) {
				t.Fatalf("Len() = %d, expected %d", set.Len(), len(expected))
			}
			set.Reset(rapid.IntRange(0, 500).Draw(t, "capacity"))
		}
	})
}

func TestResetReusesMemory(t *testing.T) {
	const capacity = 1000
	var set Set
	allocations := testing.AllocsPerRun(2, func() {
		set.Reset(capacity)
		for i := range uint64(capacity) {
			set.AddHash(i * 0x9E3779B97F4A7C15)
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations after the first Reset, expected 0", allocations)
	}
}
