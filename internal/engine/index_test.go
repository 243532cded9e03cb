package engine

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/hbrun/hbrun/internal/hbase"
)

// The scenarios of package conform are too small to split a leaf, merge segments or use the radix sort.
func TestLargeTableMatchesMapModel(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	prefixes := []string{"a-long-common-prefix-", "a-long-common-prefix-and-then-some-more-", "a-long", "\x00", "z"}
	f, model := newFixture(t, newSchema(nil, "a-long-common-prefix-5")), map[string]map[string]string{}
	generateCell := func(round int) (row, cellText string) {
		row = fmt.Sprint(prefixes[random.IntN(min(round/4+1, len(prefixes)))], random.IntN(4000), strings.Repeat("\x00", random.IntN(2)))
		column, value := fmt.Sprint("f:", random.IntN(12)), fmt.Sprint(random.Int())
		if model[row] == nil {
			model[row] = map[string]string{}
		}
		model[row][column] = value
		return row, column + "@1=" + value
	}
	for round := range 24 {
		var block hbase.Block
		for range []int{1, 30, 700, 42_000}[round%3+round/23] {
			row, cellText := generateCell(round)
			block = append(block, parseCells(row, hbase.TypePut, cellText)...)
		}
		requireNoError(t, f.tryLoad(round%2 == 1, block))
		for range 400 {
			row, cellText := generateCell(round)
			f.putCells(row, cellText)
		}
		if round == 7 {
			f.compactTable()
		}
		scan := fullScan
		scan.Reversed = round%4 >= 2
		actual, _, err := f.tryScan(scan)
		if expected := formatModel(model, scan.Reversed); err != nil || !slices.Equal(actual, expected) {
			t.Fatalf("round %d: error %v; cells (-expected +actual):\n%.2000s", round, err, cmp.Diff(expected, actual))
		}
	}
}

func formatModel(model map[string]map[string]string, reversed bool) (cells []string) {
	rows := slices.Sorted(maps.Keys(model))
	if reversed {
		slices.Reverse(rows)
	}
	for _, row := range rows {
		for _, column := range slices.Sorted(maps.Keys(model[row])) {
			cells = append(cells, row+"/"+column+"@1="+model[row][column])
		}
	}
	return cells
}
