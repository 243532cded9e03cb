package expect

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/result/diff"
	"github.com/hbrun/hbrun/internal/support/escape"
	"github.com/hbrun/hbrun/internal/support/suggest"
	"github.com/hbrun/hbrun/spec"
)

// A valueDifference is the first path at which two values differ.
type valueDifference struct {
	path             string
	expected, actual value.Value
	// unmatchedKey, if set, is a key that only one of two mappings has.
	unmatchedKey *string
}

// compareValues compares scalars by their bytes. It returns nil if the two match.
func compareValues(expected, actual value.Value, match diff.Match) *valueDifference {
	switch {
	case expected.GetKind() == value.MapKind && actual.GetKind() == value.MapKind:
		return compareMappings(expected, actual, match)
	case expected.GetKind() == value.ListKind && actual.GetKind() == value.ListKind:
		if matchLists(expected, actual, match) {
			return nil
		}
		for i := 0; match != diff.Unordered && expected.GetLength() == actual.GetLength() && i < expected.GetLength() && expected.GetItem(i).GetKind() == value.MapKind; i++ {
			if difference := compareValues(expected.GetItem(i), actual.GetItem(i), match); difference != nil {
				difference.path = fmt.Sprintf("[%d]%s", i, difference.path)
				return difference
			}
		}
		return &valueDifference{expected: expected, actual: actual}
	case expected.IsNil() && actual.IsNil():
		return nil
	}
	// 7d and 168h are the same duration.
	if coerced, err := expected.CoerceLike(actual); err == nil {
		expectedText, expectedErr := coerced.ToText()
		if actualText, actualErr := actual.ToText(); expectedErr == nil && actualErr == nil && expectedText == actualText {
			return nil
		}
	}
	return &valueDifference{expected: expected, actual: actual}
}

func compareMappings(expected, actual value.Value, match diff.Match) *valueDifference {
	expectedMap, actualMap := expected.GetMap(), actual.GetMap()
	for i, name := range expectedMap.GetNames() {
		member, found := actualMap.LookupValue(name)
		if !found && (!actualMap.GetShape().IsSparse || !expectedMap.GetValueAt(i).IsNil()) {
			return &valueDifference{expected: expected, actual: actual, unmatchedKey: &name}
		}
		if difference := compareValues(expectedMap.GetValueAt(i), member, match); difference != nil {
			difference.path = "." + escape.FormatBinary(name) + difference.path
			return difference
		}
	}
	for _, name := range actualMap.GetNames() {
		if !match.AllowsExtra() && expectedMap.GetShape().FindIndex(name) < 0 {
			return &valueDifference{expected: expected, actual: actual, unmatchedKey: &name}
		}
	}
	return nil
}

func matchLists(expected, actual value.Value, match diff.Match) bool {
	if match == diff.Unordered {
		return slices.Equal(listSortedCanonicalForms(expected), listSortedCanonicalForms(actual))
	}
	matchedCount := 0
	for i := 0; i < actual.GetLength() && matchedCount < expected.GetLength(); i++ {
		if compareValues(expected.GetItem(matchedCount), actual.GetItem(i), match) == nil {
			matchedCount++
		}
	}
	return matchedCount == expected.GetLength() && (match.AllowsExtra() || matchedCount == actual.GetLength())
}

// formatCanonical is equal for two values if and only if they match under unordered.
func formatCanonical(v value.Value) string {
	switch v.GetKind() {
	case value.NilKind:
		return "nil"
	case value.ListKind:
		return fmt.Sprint(listSortedCanonicalForms(v))
	case value.MapKind:
		entries := make([]string, len(v.GetMap().GetNames()))
		for i, name := range v.GetMap().GetNames() {
			entries[i] = fmt.Sprintf("%q:%s", name, formatCanonical(v.GetMap().GetValueAt(i)))
		}
		slices.Sort(entries)
		return fmt.Sprint("map", entries)
	}
	text, _ := v.ToText()
	return fmt.Sprintf("%q", text)
}

func listSortedCanonicalForms(list value.Value) []string {
	forms := make([]string, list.GetLength())
	for i := range forms {
		forms[i] = formatCanonical(list.GetItem(i))
	}
	slices.Sort(forms)
	return forms
}

func (d *valueDifference) describeDifference(pos spec.Pos, k key, match diff.Match) result.Problem {
	message := map[key]string{valueKey: "the value differs", valuesKey: "the values differ"}[k]
	if d.path != "" {
		message += " at " + k.String() + d.path
	}
	problem := newValueProblem(pos, message, d.expected, d.actual)
	switch {
	case d.unmatchedKey != nil && d.expected.GetMap().GetShape().FindIndex(*d.unmatchedKey) < 0:
		problem.Hint = fmt.Sprintf("the result also has the key %s; match: contains allows more keys", value.NewText(*d.unmatchedKey))
	case d.unmatchedKey != nil:
		problem.Hint = fmt.Sprintf("the result has no key %s: %s", value.NewText(*d.unmatchedKey), suggest.FormatHintOr(*d.unmatchedKey, d.actual.GetMap().GetNames(), "it has no similar key"))
	case d.expected.GetKind() == value.ListKind && d.actual.GetKind() == value.ListKind:
		if items := diffLists(d.expected, d.actual, match); !items.Empty() {
			problem.Values, problem.Diff = nil, items
		}
	case d.expected.GetKind() == value.IntKind && d.actual.GetKind() == value.TextKind && len(d.actual.GetText()) == 8 && d.actual.GetText()[0] == 0:
		problem.Hint = fmt.Sprintf("expectations compare bytes, and these are ${i64(%d)}", binary.BigEndian.Uint64(d.actual.GetBytes()))
	}
	return problem
}

func newValueProblem(pos spec.Pos, message string, expected, actual value.Value) result.Problem {
	problem := NewProblem(pos, result.Failed, message)
	problem.Values = []result.Named{{Name: "expected", Value: formatUntruncated(expected)}, {Name: "actual", Value: formatUntruncated(actual)}}
	return problem
}

// formatUntruncated does not truncate text, because a report truncates it around the first difference.
func formatUntruncated(v value.Value) string {
	if v.GetKind() == value.TextKind {
		return `"` + escape.FormatBinary(v.GetText()) + `"`
	}
	return v.String()
}

func diffLists(expected, actual value.Value, match diff.Match) *result.Diff {
	expectedItems := make([][]byte, expected.GetLength())
	for i := range expectedItems {
		expectedItems[i] = []byte(formatItem(expected.GetItem(i)))
	}
	comparer := diff.NewItemComparer(expectedItems, diff.Options{Match: match, Unit: "value"})
	for i := range actual.GetLength() {
		_ = comparer.AddRow([]byte(formatItem(actual.GetItem(i))), nil) // a comparison in memory cannot fail
	}
	differences, _, _ := comparer.FinishComparison()
	return differences
}

// formatItem ignores the order of a mapping's keys and the types of scalars, as the comparison does.
func formatItem(v value.Value) string {
	var parts []string
	switch v.GetKind() {
	case value.MapKind:
		for i, name := range v.GetMap().GetNames() {
			parts = append(parts, name+": "+formatItem(v.GetMap().GetValueAt(i)))
		}
		slices.Sort(parts)
		return "{" + strings.Join(parts, ", ") + "}"
	case value.ListKind:
		for _, item := range v.GetItems() {
			parts = append(parts, formatItem(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	}
	if text, err := v.ToText(); err == nil {
		return text
	}
	return v.String()
}
