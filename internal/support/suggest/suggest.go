// Package suggest finds spelling corrections for mistyped names.
package suggest

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// maxWordLength bounds the input of the quadratic edit distance algorithm.
const maxWordLength = 64

// FindNearest returns the candidate with the lowest case-insensitive edit distance to word, or "" if
// every distance exceeds about a third of the length of word.
func FindNearest(word string, candidates []string) string {
	if len(word) > maxWordLength {
		return ""
	}
	word = strings.ToLower(word)
	length := utf8.RuneCountInString(word)
	best, bestDistance := "", max(1, (length+1)/3)+1
	for _, candidate := range candidates {
		if len(candidate) > maxWordLength {
			continue
		}
		distance := computeEditDistance(word, strings.ToLower(candidate))
		// Ties are broken alphabetically, so the result is independent of the order of candidates.
		if (distance < bestDistance || distance == bestDistance && candidate < best) && (distance == 0 || distance < length) {
			best, bestDistance = candidate, distance
		}
	}
	return best
}

// computeEditDistance returns the Levenshtein distance, except that a single transposition of adjacent
// bytes counts as 1.
func computeEditDistance(a, b string) int {
	distance := levenshtein.ComputeDistance(a, b)
	if distance == 2 && len(a) == len(b) {
		for i := range len(a) - 1 {
			if a[:i]+a[i+1:i+2]+a[i:i+1]+a[i+2:] == b {
				return 1
			}
		}
	}
	return distance
}

// FormatHint suggests the nearest candidate. If none is near, it lists the candidates, or returns ""
// if there are none or too many.
func FormatHint(word string, candidates []string) string {
	const maxListedCandidates = 14
	if nearest := FindNearest(word, candidates); nearest != "" {
		return `did you mean "` + nearest + `"?`
	}
	if len(candidates) == 0 || len(candidates) > maxListedCandidates {
		return ""
	}
	return "valid names: " + strings.Join(candidates, ", ")
}

// FormatHintOr returns the result of FormatHint, or fallback if that is empty.
func FormatHintOr(word string, candidates []string, fallback string) string {
	return cmp.Or(FormatHint(word, candidates), fallback)
}
