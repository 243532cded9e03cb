package report

import (
	"strings"
	"unicode/utf8"
)

// Display limits, in bytes.
const (
	maxValueLength  = 72
	maxSourceLength = 120
	maxTextLength   = 400
)

const (
	ellipsis     = "…"
	escapeLength = len(`\x00`)
)

// A textWindow is the part of a text around an offset, split at that offset.
type textWindow struct {
	Before, After string
}

func (w textWindow) String() string { return w.Before + w.After }

// truncateAround keeps about maxLength bytes around offset, and replaces each removed end with an
// ellipsis.
func truncateAround(text string, offset, maxLength int) textWindow {
	start := findCharacterStart(text, max(min(offset-maxLength/3, len(text)-maxLength), 0))
	return truncateFrom(text, start, offset, maxLength)
}

func truncateFrom(text string, start, offset, maxLength int) textWindow {
	end := max(findCharacterStart(text, start+maxLength), offset)
	window := textWindow{text[start:offset], text[offset:end]}
	if start > 0 {
		window.Before = ellipsis + window.Before
	}
	if end < len(text) {
		window.After += ellipsis
	}
	return window
}

// truncateText keeps the first maxLength bytes.
func truncateText(text string, maxLength int) string {
	return truncateAround(text, 0, maxLength).String()
}

// findCharacterStart returns the start of the character or \xNN escape that contains offset.
func findCharacterStart(text string, offset int) int {
	if offset >= len(text) {
		return len(text)
	}
	for start := offset; start >= 0 && start > offset-max(escapeLength, utf8.UTFMax); start-- {
		_, length := utf8.DecodeRuneInString(text[start:])
		if strings.HasPrefix(text[start:], `\x`) {
			length = escapeLength
		}
		if length > 1 && start+length > offset {
			return start
		}
	}
	return offset
}

// truncateAtDifference truncates both values at the same offset, around their first difference.
func truncateAtDifference(expected, actual string) (textWindow, textWindow) {
	if needsQuotes(expected) || needsQuotes(actual) {
		expected, actual = quoteValue(expected), quoteValue(actual)
	}
	prefixLength := 0
	for prefixLength < min(len(expected), len(actual)) && expected[prefixLength] == actual[prefixLength] {
		prefixLength++
	}
	prefixLength = min(findCharacterStart(expected, prefixLength), findCharacterStart(actual, prefixLength))
	excessLength := max(len(expected), len(actual)) - maxValueLength
	start := findCharacterStart(expected[:prefixLength], max(min(prefixLength-maxValueLength/3, excessLength), 0))
	maxLength := maxValueLength + escapeLength // findCharacterStart may have moved start back
	return truncateFrom(expected, start, prefixLength, maxLength), truncateFrom(actual, start, prefixLength, maxLength)
}

// needsQuotes reports whether value is empty or has a leading or trailing space.
func needsQuotes(value string) bool { return value == "" || strings.Trim(value, " ") != value }

func quoteValue(value string) string { return `"` + value + `"` }

// formatValue formats a key or value that is not part of an expected and actual pair.
func formatValue(value string, maxLength int) string {
	if needsQuotes(value) {
		value = quoteValue(value)
	}
	return truncateText(value, maxLength)
}
