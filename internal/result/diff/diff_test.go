package diff_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/result/diff"
)

type testCell struct {
	Family, Qualifier string
	Timestamp         int64
	Value             string
}

type testRow struct {
	Key   string
	Cells []testCell
}

func (r testRow) toBlock() (toBlock hbase.Block) {
	for _, c := range r.Cells {
		toBlock = toBlock.AppendKeyValue([]byte(r.Key), []byte(c.Family), []byte(c.Qualifier), c.Timestamp, hbase.TypePut, []byte(c.Value))
	}
	return toBlock
}

// A comparerFactory takes expected rows in key order.
type comparerFactory func([]testRow, diff.Options) diff.Comparer

func newSortedComparer(rows []testRow, options diff.Options) diff.Comparer {
	return diff.NewSortedComparer(func() (hbase.Block, error) {
		if len(rows) == 0 {
			return nil, nil
		}
		next := rows[0]
		rows = rows[1:]
		return next.toBlock(), nil
	}, options)
}

func newListComparer(rows []testRow, options diff.Options) diff.Comparer {
	expected := make([]diff.Row, len(rows))
	for i, r := range rows {
		expected[i] = diff.Row{Key: []byte(r.Key), Cells: r.toBlock(), Rank: int64(i)}
	}
	return diff.NewListComparer(expected, options)
}

func compareRows(t interface{ Fatal(...any) }, comparer diff.Comparer, actual []testRow) *result.Diff {
	for _, r := range actual {
		if err := comparer.AddRow([]byte(r.Key), r.toBlock()); err != nil {
			t.Fatal(err)
		}
	}
	differences, details, err := comparer.FinishComparison()
	if err != nil || len(details.Keys) != len(differences.Differences) {
		t.Fatal(err, details, differences)
	}
	return differences
}

// newLetterRows returns a row with one empty cell for each letter.
func newLetterRows(letters string) (rows []testRow) {
	for _, letter := range letters {
		rows = append(rows, testRow{Key: string(letter), Cells: []testCell{{Family: "f"}}})
	}
	return rows
}

func summarizeDiff(differences *result.Diff) string {
	var parts []string
	for _, difference := range differences.Differences {
		parts = append(parts, fmt.Sprint(difference.Kind, " ", difference.Key))
	}
	slices.Sort(parts)
	return strings.Join(parts, ", ")
}

func TestListComparerHandlesTiesAndLimits(t *testing.T) {
	for _, test := range []struct {
		name     string
		expected string // a space starts the next rank
		options  diff.Options
		actual   string
		summary  string
	}{
		{"only the row that moved is misplaced", "a b c d", diff.Options{}, "bcda", "misplaced a"},
		{"ties come in any order", "a bc d", diff.Options{}, "acbd", ""},
		{"but stay between their neighbors", "a bcd e", diff.Options{}, "dabce", "misplaced d"},
		{"any tie may fill the limit", "a bcd e", diff.Options{MaxExpected: 2}, "ad", ""},
		{"but no more than fill it", "a bcd e", diff.Options{MaxExpected: 2}, "adb", "extra b"},
		{"nor leave it unfilled", "a bcd e", diff.Options{MaxExpected: 3}, "ad", "missing b"},
		{"nor replace an earlier row", "a bcd e", diff.Options{MaxExpected: 2}, "bc", "extra c, missing a"},
		{"a later row is no tie", "a bcd e", diff.Options{MaxExpected: 2}, "ae", "extra e, missing b"},
		{"a key comes as often as it is expected", "a b a", diff.Options{}, "ab", "missing a"},
		{"unordered is still truncated to the limit", "a b c", diff.Options{Match: diff.Unordered, MaxExpected: 2}, "ca", "extra c, missing b"},
	} {
		var expected []diff.Row
		for rank, tied := range strings.Fields(test.expected) {
			for _, r := range newLetterRows(tied) {
				expected = append(expected, diff.Row{Key: []byte(r.Key), Cells: r.toBlock(), Rank: int64(rank)})
			}
		}
		if actual := summarizeDiff(compareRows(t, diff.NewListComparer(expected, test.options), newLetterRows(test.actual))); actual != test.summary {
			t.Errorf("%s: actual %q, expected %q", test.name, actual, test.summary)
		}
	}
}

func TestContainsRequiresEveryRowUnlessUpToLimit(t *testing.T) {
	for name, newComparer := range map[string]comparerFactory{"sorted": newSortedComparer, "list": newListComparer} {
		for _, test := range []struct {
			match           diff.Match
			actual, summary string
			expectedCount   int64
		}{
			{diff.Contains, "ab", "missing d", 2},
			{diff.ContainsUpToLimit, "ab", "", 1},
			{diff.ContainsUpToLimit, "ac", "missing b", 1},
			{diff.ContainsUpToLimit, "b", "missing d", 2}, // the read did not reach its limit
		} {
			options := diff.Options{Match: test.match, ReadLimit: 2, KeyOrder: bytes.Compare}
			differences := compareRows(t, newComparer(newLetterRows("bd"), options), newLetterRows(test.actual))
			if summarizeDiff(differences) != test.summary || differences.Expected != test.expectedCount {
				t.Errorf("%s, %+v: actual %+v", name, test, differences)
			}
		}
	}
}

func TestStoredDifferencesAreLimited(t *testing.T) {
	wide := testRow{Key: "w"}
	for i := range 20 {
		wide.Cells = append(wide.Cells, testCell{"f", fmt.Sprintf("%02d", i), 1, "v"})
	}
	differences := compareRows(t, newSortedComparer(nil, diff.Options{KeyOrder: bytes.Compare}), slices.Repeat([]testRow{wide}, 100))
	if first := differences.Differences[0]; differences.Counts[result.Extra] != 100 || len(differences.Differences) != 5 || len(first.Cells) != 8 || first.MoreCells != 12 {
		t.Errorf("actual: %+v", differences)
	}
}

func TestChangedRowListsOnlyDifferingCells(t *testing.T) {
	const newest = hbase.LatestTimestamp
	expected := testRow{"k\xFF", []testCell{{"f", "a", newest, "same"}, {"f", "b", newest, "old"}, {"f", "c", 7, "gone"}}}
	actual := testRow{"k\xFF", []testCell{{"f", "a", 9, "same"}, {"f", "a", 8, "older"}, {"f", "b", 9, "\x00"}}}
	expectedDifferences := []result.Difference{{Kind: result.Changed, Key: `k\xFF`, ExpectedAt: 1, ActualAt: 1, Cells: []result.CellDifference{
		{Column: "f:a@8", Actual: new("older")},
		{Column: "f:b", Expected: new("old"), Actual: new(`\x00`)},
		{Column: "f:c@7", Expected: new("gone")},
	}}}
	if difference := cmp.Diff(expectedDifferences, compareRows(t, newListComparer([]testRow{expected}, diff.Options{}), []testRow{actual}).Differences); difference != "" {
		t.Error(difference)
	}
}

func TestSortedComparerReturnsExpectedSideError(t *testing.T) {
	newFailingComparer := func() diff.Comparer {
		return diff.NewSortedComparer(func() (hbase.Block, error) { return nil, errors.New("the disk is full") }, diff.Options{KeyOrder: bytes.Compare})
	}
	if _, _, err := newFailingComparer().FinishComparison(); err == nil || newFailingComparer().AddRow([]byte("a"), nil) == nil {
		t.Error("the error was lost")
	}
}
