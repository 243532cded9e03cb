package javaregex

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// A runeRange is the closed interval [low, high].
type runeRange struct{ low, high rune }

func (s runeRange) containsRune(r rune) bool { return s.low <= r && r <= s.high }

// A runeSet is a set of characters. Except for normalizeRanges, its methods require sorted, disjoint
// ranges.
type runeSet []runeRange

// parseRanges interprets each pair of characters in bounds as low and high.
func parseRanges(bounds string) runeSet {
	var s runeSet
	for pair := range slices.Chunk([]rune(bounds), 2) {
		s = append(s, runeRange{pair[0], pair[1]})
	}
	return s
}

func convertRangeTable(table *unicode.RangeTable) runeSet {
	var s runeSet
	addRange := func(low, high, stride rune) {
		if stride == 1 {
			s = append(s, runeRange{low, high})
			return
		}
		for r := low; r <= high; r += stride {
			s = append(s, runeRange{r, r})
		}
	}
	for _, r := range table.R16 {
		addRange(rune(r.Lo), rune(r.Hi), rune(r.Stride))
	}
	for _, r := range table.R32 {
		addRange(rune(r.Lo), rune(r.Hi), rune(r.Stride))
	}
	return s.normalizeRanges()
}

// normalizeRanges sorts the ranges and merges those that overlap or are adjacent, in place.
func (s runeSet) normalizeRanges() runeSet {
	slices.SortFunc(s, func(a, b runeRange) int { return cmp.Compare(a.low, b.low) })
	merged := s[:0]
	for _, next := range s {
		if last := len(merged) - 1; last >= 0 && next.low <= merged[last].high+1 {
			merged[last].high = max(merged[last].high, next.high)
		} else {
			merged = append(merged, next)
		}
	}
	return merged
}

func (s runeSet) containsRune(r rune) bool {
	return slices.ContainsFunc(s, func(member runeRange) bool { return member.containsRune(r) })
}

func (s runeSet) computeComplement() runeSet {
	var gaps runeSet
	low := rune(0)
	for _, member := range s {
		if member.low > low {
			gaps = append(gaps, runeRange{low, member.low - 1})
		}
		low = member.high + 1
	}
	if low <= unicode.MaxRune {
		gaps = append(gaps, runeRange{low, unicode.MaxRune})
	}
	return gaps
}

func (s runeSet) computeIntersection(other runeSet) runeSet {
	return append(s.computeComplement(), other.computeComplement()...).normalizeRanges().computeComplement()
}

// String formats the set in regexp2's syntax.
func (s runeSet) String() string {
	if len(s) == 0 {
		return "(?!)"
	}
	var text strings.Builder
	for _, member := range s {
		fmt.Fprintf(&text, `\x{%x}`, member.low)
		if member.high > member.low {
			fmt.Fprintf(&text, `-\x{%x}`, member.high)
		}
	}
	return "[" + text.String() + "]"
}
