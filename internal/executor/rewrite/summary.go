package rewrite

import (
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/lang/yamlwrite"
	"github.com/hbrun/hbrun/spec"
)

const (
	// maxSummaryLength is the number of characters of a value that FormatChange keeps.
	maxSummaryLength = 120
	// summaryContextLength is the number of characters kept before the first difference in a long value.
	summaryContextLength = 40
)

// FormatChange returns the old and the new value, each on one line. Long values are truncated around
// their first difference. oldText is empty if the expectation had no value.
func (u Update) FormatChange() (oldText, newText string) {
	var oldRunes []rune
	if u.Old != nil {
		oldRunes = []rune(yamlwrite.NewValue(convertLiteral(u.Old, u.Actual)).FormatFlow())
	}
	newRunes := []rune(yamlwrite.NewValue(u.Actual).FormatFlow())
	start := 0
	if max(len(oldRunes), len(newRunes)) > maxSummaryLength {
		for start < min(len(oldRunes), len(newRunes)) && oldRunes[start] == newRunes[start] {
			start++
		}
		start = max(start-summaryContextLength, 0)
	}
	return truncateRunes(oldRunes, start), truncateRunes(newRunes, start)
}

// convertLiteral converts old to a value. An unquoted scalar is text if its counterpart in actual is,
// so that the two are not formatted differently only because of their quotes.
func convertLiteral(old *spec.Value, actual value.Value) value.Value {
	switch old.Kind {
	case spec.ListValue:
		items := make([]value.Value, len(old.List))
		for i, item := range old.List {
			counterpart := value.Nil
			if actual.GetKind() == value.ListKind && i < actual.GetLength() {
				counterpart = actual.GetItem(i)
			}
			items[i] = convertLiteral(item, counterpart)
		}
		return value.NewList(items)
	case spec.MappingValue:
		var mapping value.MapBuilder
		for _, pair := range old.Mapping {
			key, _ := pair.Key.GetLiteral()
			counterpart := value.Nil
			if actual.GetKind() == value.MapKind {
				counterpart, _ = actual.GetMap().LookupValue(key)
			}
			mapping.SetValue(key, convertLiteral(pair.Value, counterpart))
		}
		return mapping.BuildValue()
	}
	text, _ := old.Scalar.GetLiteral()
	if old.Scalar.Plain && actual.GetKind() != value.TextKind {
		return value.ParseUnquoted(text)
	}
	return value.NewText(text)
}

func truncateRunes(runes []rune, start int) string {
	end := min(start+maxSummaryLength, len(runes))
	text := string(runes[start:end])
	if start > 0 {
		text = "..." + text
	}
	if end < len(runes) {
		text += "..."
	}
	return text
}
