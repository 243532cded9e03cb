package radixsort

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// generateKeys returns keys that may be empty or equal, end in zeros, or be prefixes of each other.
func generateKeys(seed uint64, count int, prefix string) [][]byte {
	random := rand.New(rand.NewPCG(seed, 0))
	segments := []string{"\x00", "\xFF", "\x80", "a", "123456", "a long common key prefix"}
	keys := make([][]byte, count)
	for i := range keys {
		keys[i] = []byte(prefix)
		for range random.IntN(7) {
			keys[i] = append(keys[i], segments[random.IntN(len(segments))]...)
		}
	}
	return keys
}

func newEntries(count int) []Entry {
	entries := make([]Entry, count)
	for i := range entries {
		entries[i].Ref = uint64(i)
	}
	return entries
}

// assertStablySorted compares actual with the standard library's order. direction is 1 or -1.
func assertStablySorted(t rapid.TB, keys [][]byte, actual []Entry, direction int) {
	t.Helper()
	expected := newEntries(len(keys))
	slices.SortStableFunc(expected, func(a, b Entry) int { return direction * bytes.Compare(keys[a.Ref], keys[b.Ref]) })
	if len(actual) != len(expected) {
		t.Fatalf("%d entries, expected %d", len(actual), len(expected))
	}
	for i, entry := range expected {
		isDuplicate := i > 0 && bytes.Equal(keys[entry.Ref], keys[expected[i-1].Ref])
		if actual[i].Ref != entry.Ref || actual[i].IsDuplicate() != isDuplicate {
			t.Fatalf("entry %d: actual Ref %d, duplicate %t; expected %d, %t", i, actual[i].Ref, actual[i].IsDuplicate(), entry.Ref, isDuplicate)
		}
	}
}

func TestSortMatchesStableSortInBothDirections(t *testing.T) {
	descending := Sorter{Descending: true}
	rapid.Check(t, func(t *rapid.T) {
		prefix := rapid.SampledFrom([]string{"", "k", "a prefix of all keys"}).Draw(t, "prefix")
		keys := generateKeys(rapid.Uint64().Draw(t, "seed"), rapid.IntRange(0, 1500).Draw(t, "count"), prefix)
		getKey := func(index uint64) []byte { return keys[index] }
		assertStablySorted(t, keys, SortIndexes(len(keys), getKey), 1)
		entries := newEntries(len(keys))
		descending.SortEntries(entries, len(prefix), getKey)
		assertStablySorted(t, keys, entries, -1)
	})
}

func TestParallelSortMatchesStableSort(t *testing.T) {
	keys := generateKeys(1, 65*minParallelEntries, "")
	assertStablySorted(t, keys, SortIndexes(len(keys), func(index uint64) []byte { return keys[index] }), 1)
}

func TestGetCommonPrefixLengthFindsFirstDifference(t *testing.T) {
	const length = 20
	for expected := range length {
		a, b := make([]byte, length), make([]byte, length)
		b[expected] = 0x80
		if different, shorter := GetCommonPrefixLength(a, b), GetCommonPrefixLength(a, a[:expected]); different != expected || shorter != expected {
			t.Errorf("actual %d with a different byte and %d with a shorter key, expected %d", different, shorter, expected)
		}
	}
}
