package random

import (
	"math/bits"
	"testing"
)

// The data for a seed must not change between releases, so the test pins the reference outputs of
// SplitMix64.
func TestStreamMatchesSplitMix64(t *testing.T) {
	var stream Stream
	for _, expected := range []uint64{0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4, 0x06C45D188009454F} {
		if actual := stream.Uint64(); actual != expected {
			t.Errorf("actual %#x, expected %#x", actual, expected)
		}
	}
}

func TestDerivedKeysAreDistinct(t *testing.T) {
	seen := map[Key]bool{}
	for seed := range Key(40) {
		for outer := range int64(40) {
			for inner := range int64(40) {
				seen[seed.DeriveIndex(outer).DeriveIndex(inner)] = true
			}
		}
	}
	if len(seen) != 40*40*40 || Key(1).DeriveName("a").DeriveName("b") == Key(1).DeriveName("b").DeriveName("a") {
		t.Errorf("%d distinct keys, expected 64000, or DeriveName is commutative", len(seen))
	}
}

func TestAdjacentKeysDifferInHalfTheirBits(t *testing.T) {
	const pairCount = 10_000
	for name, deriveKey := range map[string]func(int64) Key{"records": Key(1).DeriveIndex, "seeds": func(n int64) Key { return Key(n).DeriveIndex(0) }} {
		differingBits := 0
		for n := range int64(pairCount) {
			differingBits += bits.OnesCount64(uint64(deriveKey(n) ^ deriveKey(n+1)))
		}
		if mean := float64(differingBits) / pairCount; mean < 31.8 || mean > 32.2 {
			t.Errorf("%s: %.2f bits differ on average, expected 32", name, mean)
		}
	}
}
