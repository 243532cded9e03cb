package native

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/target"
)

func listRowKeys(rows hbase.Block) (keys []string) {
	for row := range rows.IterateRows() {
		keys = append(keys, string(row.GetRowKey()))
	}
	return keys
}

func TestScanBounds(t *testing.T) {
	// A reversed scan skips the second key if it computes the predecessor of "b" by padding with 0xFF.
	keys := []string{"a", "a" + strings.Repeat("\xFF", 10), "b", "b\x00", "d", "e"}
	testTable := createTable(t, getSharedConfig(t), "b", "c", "d")
	for _, key := range keys {
		mustMutate(t, testTable, newMutation(hbase.Put, key, "q", "v"))
	}
	bounds := []string{"", "a", "b", "c", "d", "f"}
	for i := range len(bounds) * len(bounds) * 16 {
		start, stop := bounds[i/16%len(bounds)], bounds[i/16/len(bounds)]
		request := hbase.Scan{
			Query: defaultQuery, Start: []byte(start), Stop: []byte(stop),
			IncludeStart: i&1 != 0, IncludeStop: i&2 != 0, Reversed: i&4 != 0, Limit: i & 8 / 8 * 3,
		}
		expected, direction := slices.Clone(keys), 1
		if request.Reversed {
			slices.Reverse(expected)
			direction = -1
		}
		expected = slices.DeleteFunc(expected, func(key string) bool {
			isBeforeStart := start != "" && (direction*strings.Compare(key, start) < 0 || key == start && !request.IncludeStart)
			return isBeforeStart || stop != "" && (direction*strings.Compare(key, stop) > 0 || key == stop && !request.IncludeStop)
		})
		if request.Limit > 0 {
			expected = expected[:min(len(expected), request.Limit)]
		}
		if rows, stats := mustScan(t, testTable, request); !slices.Equal(listRowKeys(rows), expected) || stats.Scanned != int64(len(expected)) {
			t.Errorf("%+v: keys %q with %d rows scanned, expected %q", request, listRowKeys(rows), stats.Scanned, expected)
		}
	}
}

func TestScanJoinsRowsThatSpanPages(t *testing.T) {
	testTable := createTable(t, getSharedConfig(t))
	cellCounts := []int{1, 50, 2, 23, 1, 30} // each cell has 100 kB, and a page 2 MB
	var cells []hbase.Block
	for row, cellCount := range cellCounts {
		for column := range cellCount {
			cells = append(cells, newPutCell(fmt.Sprint(row), fmt.Sprint(column), 1, strings.Repeat("x", 100_000)))
		}
	}
	requireNoError(t, testTable.Load(t.Context(), iterateBlocks(cells...), target.LoadOptions{}))
	for limit := 1; limit <= len(cellCounts); limit++ {
		var actual []int
		_, err := testTable.Scan(t.Context(), hbase.Scan{Query: defaultQuery, Limit: limit}, func(rows hbase.Block) error {
			for row := range rows.IterateRows() {
				actual = append(actual, len(slices.Collect(row.IterateCells())))
			}
			return nil
		})
		if err != nil || !slices.Equal(actual, cellCounts[:limit]) {
			t.Errorf("limit %d: cell counts %v and error %v, expected %v", limit, actual, err, cellCounts[:limit])
		}
	}
	emitErr := errors.New("emit error")
	_, err := testTable.Scan(t.Context(), hbase.Scan{Query: defaultQuery}, func(hbase.Block) error { return emitErr })
	assertEqual(t, err, emitErr)
}

func TestServerAcceptsEveryFilterEncoding(t *testing.T) {
	testTable := createTable(t, getSharedConfig(t))
	requireNoError(t, testTable.Load(t.Context(), iterateBlocks(
		newPutCell("r1", "a", 1, "Up"), newPutCell("r1", "b", 2, "x"), newPutCell("s2", "a", 2, "down"), newPutCell("s2", "n", 2, encodedOne),
	), target.LoadOptions{}))
	const counterCell = `s2/n=\x00\x00\x00\x00\x00\x00\x00\x01`
	for source, expected := range map[string]string{
		"KeyOnlyFilter() AND FirstKeyOnlyFilter()":                          "r1/a= s2/a=",
		"PrefixFilter('r') OR ColumnPrefixFilter('a')":                      "r1/a=Up r1/b=x s2/a=down",
		"PrefixFilter('') AND MultipleColumnPrefixFilter('b', 'c')":         "r1/b=x",
		"SKIP QualifierFilter(<, 'binary:c')":                               "r1/a=Up r1/b=x",
		"WHILE RowFilter(=, 'binaryprefix:s')":                              "",
		"PageFilter(1) AND ColumnPaginationFilter(1, 1)":                    "r1/b=x",
		"InclusiveStopFilter('r1') AND ColumnCountGetFilter(1)":             "r1/a=Up",
		"TimestampsFilter(1) AND FamilyFilter(=, 'substring:F')":            "r1/a=Up",
		"ValueFilter(=, 'regexstringnocase:^u')":                            "r1/a=Up",
		"ValueFilter(=, 'regexstring:^[ux]')":                               "r1/b=x",
		"ColumnRangeFilter('b', false, '', false)":                          counterCell,
		"ColumnValueFilter('f', 'n', >, 'long:-1')":                         counterCell,
		"SingleColumnValueFilter('f', 'b', =, 'binary:x', true, true)":      "r1/a=Up r1/b=x",
		"SingleColumnValueExcludeFilter('f', 'a', =, 'binary:Up')":          "r1/b=x",
		"DependentColumnFilter('f', 'b')":                                   "r1/b=x",
		"DependentColumnFilter('f', 'a', true, =, 'binary:down')":           counterCell,
		"FuzzyRowFilter('?1', '10')":                                        "r1/a=Up r1/b=x",
		"FuzzyRowFilter('r1', '00')":                                        "r1/a=Up r1/b=x",
		"MultiRowRangeFilter('', true, 'r1', false, 's2', true, '', false)": "s2/a=down " + counterCell,
	} {
		query := defaultQuery
		query.Filter = mustParseFilter(t, source)
		if rows, _ := mustScan(t, testTable, hbase.Scan{Query: query}); formatCells(rows) != expected {
			t.Errorf("%s: actual %q, expected %q", source, formatCells(rows), expected)
		}
	}
}
