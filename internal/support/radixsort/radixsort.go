// Package radixsort implements a stable, parallel, most-significant-digit radix sort of byte-string
// keys. It caches 7 bytes of each key in the entry, so most passes do not dereference the keys.
package radixsort

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"sync"
)

const (
	keyBytesPerWord    = 7  // the eighth byte is the remaining key length
	maxDigitBits       = 12 // enough to sort by two decimal digits in one pass
	maxInsertionSort   = 32
	minParallelEntries = 2048 // smaller buckets do not justify a goroutine

	// duplicateWord is not the word of any key in either direction, because its length byte is invalid.
	duplicateWord = 0x80
)

// An Entry represents one key. It contains no pointer, so the garbage collector does not scan entries.
type Entry struct {
	word uint64
	// Ref identifies the key to the caller, for example by index.
	Ref uint64
}

// IsDuplicate reports whether a sorted entry has the same key as the preceding entry.
func (e Entry) IsDuplicate() bool { return e.word == duplicateWord }

// SetDuplicate makes IsDuplicate true, for callers that skip the sort because their input is ordered.
func (e *Entry) SetDuplicate() { e.word = duplicateWord }

// SortIndexes returns count entries in ascending key order, with each key's index in Ref. Equal keys
// keep their order. getKey may be called concurrently.
func SortIndexes(count int, getKey func(index uint64) []byte) []Entry {
	if count == 0 {
		return nil
	}
	entries, prefix := make([]Entry, count), getKey(0)
	for index := range uint64(count) {
		entries[index].Ref = index
		if len(prefix) > 0 {
			prefix = prefix[:GetCommonPrefixLength(prefix, getKey(index))]
		}
	}
	new(Sorter).SortEntries(entries, len(prefix), getKey)
	return entries
}

// A Sorter retains its scratch buffer, one Entry per key, between sorts. The zero value sorts in
// ascending order.
type Sorter struct {
	Descending bool
	scratch    []Entry
}

// SortEntries sorts entries by getKey(entry.Ref). Equal keys keep their order. All keys must have
// their first prefixLength bytes in common. getKey may be called concurrently.
func (s *Sorter) SortEntries(entries []Entry, prefixLength int, getKey func(ref uint64) []byte) {
	if len(entries) == 0 {
		return
	}
	if len(entries) > maxInsertionSort {
		s.scratch = slices.Grow(s.scratch[:0], len(entries))[:len(entries)]
	}
	job := sortJob{entries: entries, scratch: s.scratch, getKey: getKey}
	if s.Descending {
		job.invertMask = ^uint64(0)
	}
	job.sortByKey(0, len(entries), prefixLength)
	job.workers.Wait()
}

type sortJob struct {
	entries, scratch []Entry
	getKey           func(ref uint64) []byte
	invertMask       uint64 // XORed with every word; all ones for descending order
	workers          sync.WaitGroup
}

// encodeWord packs the first 7 bytes of key, zero-padded, and min(len(key), 8). Words compare as their
// keys do, and equal words with a length below 8 belong to equal keys.
func encodeWord(key []byte) uint64 {
	if len(key) > keyBytesPerWord {
		return binary.BigEndian.Uint64(key)&^0xFF | (keyBytesPerWord + 1)
	}
	var padded [8]byte
	copy(padded[:], key)
	return binary.BigEndian.Uint64(padded[:]) | uint64(len(key))
}

// sortByKey sorts entries[from:to], whose keys have their first depth bytes in common.
func (j *sortJob) sortByKey(from, to, depth int) {
	j.loadWords(j.entries[from:to], depth)
	j.sortByWord(from, to, depth)
}

func (j *sortJob) loadWords(entries []Entry, depth int) {
	if half := len(entries) / 2; half > 32*minParallelEntries {
		var firstHalf sync.WaitGroup
		firstHalf.Go(func() { j.loadWords(entries[:half], depth) })
		j.loadWords(entries[half:], depth)
		firstHalf.Wait()
		return
	}
	for i, entry := range entries {
		entries[i].word = encodeWord(j.getKey(entry.Ref)[depth:]) ^ j.invertMask
	}
}

// sortByWord sorts entries[from:to], whose words were loaded at depth.
func (j *sortJob) sortByWord(from, to, depth int) {
	entries := j.entries[from:to]
	var differingBits uint64
	for _, entry := range entries {
		differingBits |= entry.word ^ entries[0].word
	}
	shift := 0
	switch {
	case differingBits == 0:
		j.sortEqualWords(from, to, depth)
		return
	case len(entries) <= maxInsertionSort:
		sortByInsertion(entries)
	default:
		digitBits := min(maxDigitBits, bits.Len(uint(len(entries)))+1)
		shift = max(0, bits.Len64(differingBits)-digitBits)
		sortByDigit(entries, j.scratch[from:to], shift, 1<<digitBits)
	}
	j.sortBuckets(from, to, depth, shift)
}

// sortBuckets sorts each range of entries whose words are equal above bit shift.
func (j *sortJob) sortBuckets(from, to, depth, shift int) {
	for from < to {
		end, bucket := from+1, j.entries[from].word>>shift
		for end < to && j.entries[end].word>>shift == bucket {
			end++
		}
		if end-from >= minParallelEntries {
			j.startWorker(from, end, depth)
		} else if end-from > 1 {
			j.sortByWord(from, end, depth)
		}
		from = end
	}
}

func (j *sortJob) startWorker(from, to, depth int) {
	j.workers.Go(func() { j.sortByWord(from, to, depth) })
}

// sortEqualWords flags duplicates if the keys end within the word. Otherwise it continues after the
// longest common prefix of the keys.
func (j *sortJob) sortEqualWords(from, to, depth int) {
	entries := j.entries[from:to]
	if (entries[0].word^j.invertMask)&0xFF <= keyBytesPerWord {
		for i := 1; i < len(entries); i++ {
			entries[i].SetDuplicate()
		}
		return
	}
	depth += keyBytesPerWord
	prefix := j.getKey(entries[0].Ref)[depth:]
	for i := 1; i < len(entries) && len(prefix) > 0; i++ {
		prefix = prefix[:GetCommonPrefixLength(prefix, j.getKey(entries[i].Ref)[depth:])]
	}
	j.sortByKey(from, to, depth+len(prefix))
}

// sortByDigit is a stable counting sort by the digit of each word that starts at bit shift.
func sortByDigit(entries, scratch []Entry, shift, bucketCount int) {
	var offsets [1 << maxDigitBits]uint32
	mask := uint64(bucketCount-1) % uint64(len(offsets)) // the modulo eliminates bounds checks
	for _, entry := range entries {
		offsets[entry.word>>shift&mask]++
	}
	var total uint32
	for i, count := range offsets[:bucketCount] {
		offsets[i], total = total, total+count
	}
	for _, entry := range entries {
		offset := &offsets[entry.word>>shift&mask]
		scratch[*offset] = entry
		*offset++
	}
	copy(entries, scratch)
}

func sortByInsertion(entries []Entry) {
	for i := 1; i < len(entries); i++ {
		entry, index := entries[i], i
		for ; index > 0 && entries[index-1].word > entry.word; index-- {
			entries[index] = entries[index-1]
		}
		entries[index] = entry
	}
}

// GetCommonPrefixLength returns the number of leading bytes that are equal in a and b.
func GetCommonPrefixLength(a, b []byte) int {
	limit, length := min(len(a), len(b)), 0
	for ; length+8 <= limit; length += 8 {
		if difference := binary.LittleEndian.Uint64(a[length:]) ^ binary.LittleEndian.Uint64(b[length:]); difference != 0 {
			return length + bits.TrailingZeros64(difference)/8
		}
	}
	for length < limit && a[length] == b[length] {
		length++
	}
	return length
}
