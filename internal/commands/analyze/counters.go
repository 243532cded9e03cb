package analyze

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/hbrun/hbrun/internal/result/analysis"
	"github.com/hbrun/hbrun/internal/support/radixsort"
)

// checkLeadingCounter reports keys that start with a sequence number.
func (d *design) checkLeadingCounter(w *writeLog) {
	leadingIndex := findLeadingPart(w.samples)
	if w.isBulk || !isClustered(w.samples) || !w.startsWithCounter(leadingIndex) {
		return
	}
	pos, subject, field := w.Pos, "a counter", "id"
	a, b := findConsecutiveWrites(w.samples)
	if leadingIndex >= 0 {
		pos, subject = d.placeholders[leadingIndex].pos, "the counter "+d.placeholders[leadingIndex].String()
		if fields := a.parts[leadingIndex].Fields; len(fields) > 0 {
			field = fields[0]
		}
	}
	d.addFinding(analysis.HotSpot, pos, d.explainConstantPrefix(leadingIndex, fmt.Sprintf("the key starts with %s, so only one region at a time receives writes", subject)),
		newWriteExample(a), newWriteExample(b),
		"reverse its digits or hash it; or, to keep range scans, start the key with "+formatSaltSuggestion(field))
}

func newWriteExample(s *sample) analysis.Example {
	return newExample(s.key, "write %s", humanize.Comma(s.ordinal+1))
}

// startsWithCounter reports whether the first varying part of the keys is a monotonic number that rarely
// repeats. A number that repeats over several writes is an entity ID, unless it is a time.
func (w *writeLog) startsWithCounter(leadingIndex int) bool {
	prefixLength := len(w.samples[0].key)
	for _, s := range w.samples {
		prefixLength = min(prefixLength, radixsort.GetCommonPrefixLength(s.key, w.samples[0].key))
	}
	counters, repeatCount := make([][]byte, len(w.samples)), 0
	for i, s := range w.samples {
		end := len(s.key)
		if leadingIndex >= 0 {
			end = len(s.getKeyBefore(leadingIndex + 1))
		}
		counters[i] = extractNumber(s.key[:end], min(prefixLength, end))
		if len(counters[i]) == 0 {
			return false
		}
		if s.sharedPrefixLength >= prefixLength+len(counters[i]) {
			repeatCount++
		}
	}
	isTime := leadingIndex >= 0 && slices.ContainsFunc(w.samples[0].parts[leadingIndex].Fields, getTimeNameRegexp().MatchString)
	isDense := len(counters[len(counters)/2]) <= countDigits(w.writeCount)
	return (isTime || repeatCount*3 <= len(counters)) && (isDense || !w.isSorted) && isMostlyMonotonic(counters)
}

// countDigits returns the width of a counter that reaches writeCount. The numbers of a sorted dataset always
// increase, so they are treated as a counter only if they fit this width.
func countDigits(writeCount int64) int { return len(fmt.Sprint(writeCount)) }

// extractNumber returns key[offset:] if that is a short binary or hex number, and otherwise the decimal digits
// at offset.
func extractNumber(key []byte, offset int) []byte {
	const maxLength = 8
	rest := key[offset:]
	if len(rest) <= maxLength && (!isPrintable(key) || len(bytes.TrimLeft(rest, "0123456789abcdefABCDEF")) == 0) {
		return rest
	}
	return rest[:len(rest)-len(bytes.TrimLeft(rest, "0123456789"))]
}

func isPrintable(text []byte) bool {
	return !slices.ContainsFunc(text, func(b byte) bool { return b < ' ' || b > '~' })
}

// isMostlyMonotonic compares numbers one window apart, because workers finish slightly out of order, and then
// numbers far apart, to detect wraparound.
func isMostlyMonotonic(numbers [][]byte) bool {
	for _, distance := range []int{windowSize, len(numbers) / 7, len(numbers) / 3} {
		var comparisonCounts [3]int
		for i := distance; i < len(numbers); i++ {
			earlier, later := numbers[i-distance], numbers[i]
			comparisonCounts[1+cmp.Or(cmp.Compare(len(earlier), len(later)), bytes.Compare(earlier, later))]++
		}
		if min(comparisonCounts[0], comparisonCounts[2])*20 > len(numbers)-distance || distance > windowSize && comparisonCounts[1]*2 > len(numbers) {
			return false
		}
	}
	return true
}
