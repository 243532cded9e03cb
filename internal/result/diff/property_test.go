package diff_test

import (
	"bytes"
	"cmp"
	"flag"
	"log"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/result/diff"
)

// TestMain only sets defaults: -rapid.seed and -rapid.checks try other cases.
func TestMain(m *testing.M) {
	if err := cmp.Or(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "3000"), flag.Set("rapid.nofailfile", "true")); err != nil {
		log.Fatal(err)
	}
	m.Run()
}

// The few strings make near matches frequent, including columns whose concatenated parts are equal.
var (
	byteStrings = rapid.SampledFrom([]string{"", "a", "aa", "b", "\x00", "\xFF", `\x00`})
	keys        = byteStrings.Filter(func(key string) bool { return key != "" })
	families    = rapid.SampledFrom([]string{"f", "fa"})
	timestamps  = rapid.Int64Range(1, 3)
	cells       = rapid.Custom(func(t *rapid.T) testCell {
		return testCell{families.Draw(t, "family"), byteStrings.Draw(t, "qualifier"), timestamps.Draw(t, "timestamp"), byteStrings.Draw(t, "value")}
	})
	rows = rapid.Custom(func(t *rapid.T) testRow {
		return testRow{keys.Draw(t, "key"), normalizeCells(rapid.SliceOfN(cells, 1, 4).Draw(t, "cells"))}
	})
	tables = rapid.Map(rapid.SliceOfNDistinct(rows, 1, 5, func(r testRow) string { return r.Key }), func(table []testRow) []testRow {
		return slices.SortedFunc(slices.Values(table), func(a, b testRow) int { return strings.Compare(a.Key, b.Key) })
	})
)

// normalizeCells sorts cells and removes duplicates, as HBase does.
func normalizeCells(cells []testCell) []testCell {
	order := func(a, b testCell) int {
		return cmp.Or(strings.Compare(a.Family, b.Family), strings.Compare(a.Qualifier, b.Qualifier), cmp.Compare(b.Timestamp, a.Timestamp))
	}
	return slices.CompactFunc(slices.SortedStableFunc(slices.Values(cells), order), func(a, b testCell) bool { return order(a, b) == 0 })
}

// mutateTable applies one random change and returns its name.
func mutateTable(t *rapid.T, table []testRow) ([]testRow, string) {
	changed := slices.Clone(table)
	index, other := rapid.IntRange(0, len(table)-1).Draw(t, "row"), rapid.IntRange(0, len(table)-1).Draw(t, "other row")
	r := &changed[index]
	r.Cells = slices.Clone(r.Cells)
	i := rapid.IntRange(0, len(r.Cells)-1).Draw(t, "cell")
	changes := []struct {
		name  string
		apply func()
	}{
		{"a row is lost", func() { changed = slices.Delete(changed, index, index+1) }},
		{"a row is added", func() { changed = slices.Insert(changed, index, rows.Draw(t, "added")) }},
		{"a row is repeated", func() { changed = slices.Insert(changed, index, *r) }},
		{"rows are swapped", func() { changed[index], changed[other] = changed[other], changed[index] }},
		{"a key", func() { r.Key = keys.Draw(t, "key") }},
		{"a cell is lost", func() { r.Cells = slices.Delete(r.Cells, i, i+1) }},
		{"a cell is added", func() { r.Cells = normalizeCells(append(r.Cells, cells.Draw(t, "added"))) }},
		{"a family", func() { r.Cells[i].Family = families.Draw(t, "family"); r.Cells = normalizeCells(r.Cells) }},
		{"a qualifier", func() { r.Cells[i].Qualifier = byteStrings.Draw(t, "qualifier"); r.Cells = normalizeCells(r.Cells) }},
		{"a timestamp", func() { r.Cells[i].Timestamp = timestamps.Draw(t, "timestamp"); r.Cells = normalizeCells(r.Cells) }},
		{"a value", func() { r.Cells[i].Value = byteStrings.Draw(t, "value") }},
	}
	change := changes[rapid.IntRange(0, len(changes)-1).Draw(t, "change")]
	change.apply()
	if reflect.DeepEqual(changed, table) {
		t.Skip("no change")
	}
	return changed, change.name
}

func TestAnySingleChangeIsReported(t *testing.T) {
	allowed := map[diff.Match][]string{
		diff.Unordered: {"rows are swapped"},
		diff.Contains:  {"a row is added", "a row is repeated", "a cell is added"},
	}
	for name, comparer := range map[string]comparerFactory{"sorted": newSortedComparer, "list": newListComparer} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			expected := tables.Draw(t, "expected")
			options := diff.Options{Match: diff.Match(rapid.IntRange(0, 2).Draw(t, "match")), KeyOrder: bytes.Compare}
			if differences := compareRows(t, comparer(expected, options), expected); !differences.Empty() {
				t.Fatalf("equal rows differ: %+v", differences)
			}
			actual, change := mutateTable(t, expected)
			if slices.Contains(allowed[options.Match], change) {
				return
			}
			differences := compareRows(t, comparer(expected, options), actual)
			lacksCells := func(d result.Difference) bool { return d.Kind == result.Changed && len(d.Cells) == 0 }
			if len(differences.Differences) == 0 || slices.ContainsFunc(differences.Differences, lacksCells) {
				t.Fatalf("%s, in %+v, gives %+v", change, actual, differences)
			}
		}))
	}
}

// Without a timestamp, an expected cell matches exactly one version.
func TestChangeIsReportedWithoutTimestamps(t *testing.T) {
	removeTimestamps := func(table []testRow) []testRow {
		table = slices.Clone(table)
		for i := range table {
			table[i].Cells = slices.Clone(table[i].Cells)
			for j := range table[i].Cells {
				table[i].Cells[j].Timestamp = hbase.LatestTimestamp
			}
		}
		return table
	}
	rapid.Check(t, func(t *rapid.T) {
		stored := tables.Draw(t, "stored")
		for i := range stored {
			stored[i].Cells = slices.CompactFunc(stored[i].Cells, func(a, b testCell) bool { return a.Family == b.Family && a.Qualifier == b.Qualifier })
		}
		actual, change := mutateTable(t, stored)
		for _, comparer := range []comparerFactory{newSortedComparer, newListComparer} {
			differences := compareRows(t, comparer(removeTimestamps(stored), diff.Options{KeyOrder: bytes.Compare}), actual)
			if differences.Empty() != reflect.DeepEqual(removeTimestamps(stored), removeTimestamps(actual)) {
				t.Fatalf("%s, in %+v, gives %+v", change, actual, differences)
			}
		}
	})
}

func TestItemComparerImplementsEachMatchMode(t *testing.T) {
	lists := rapid.StringOfN(rapid.RuneFrom([]rune("abc")), 0, 5, -1)
	isSubsequence := func(subsequence, sequence string) bool {
		for _, item := range sequence {
			subsequence = strings.TrimPrefix(subsequence, string(item))
		}
		return subsequence == ""
	}
	rapid.Check(t, func(t *rapid.T) {
		expected, actual := lists.Draw(t, "expected"), lists.Draw(t, "actual")
		var items []testRow
		for _, letter := range actual {
			items = append(items, testRow{Key: string(letter)})
		}
		for match, shouldMatch := range map[diff.Match]bool{
			diff.Exact:     expected == actual,
			diff.Unordered: slices.Equal(slices.Sorted(slices.Values([]rune(expected))), slices.Sorted(slices.Values([]rune(actual)))),
			diff.Contains:  isSubsequence(expected, actual),
		} {
			if differences := compareRows(t, diff.NewItemComparer(bytes.Split([]byte(expected), nil), diff.Options{Match: match}), items); differences.Empty() != shouldMatch {
				t.Fatalf("match %d gives %+v", match, differences)
			}
		}
	})
}
