package targettest

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/target"
)

// The cells are unsorted and have no timestamp, so a target that sorts them or assigns timestamps in
// place fails.
func testWritesDoNotModifyArguments(t testing.TB, f *fixture) {
	for key, write := range map[string]func(hbase.Block) error{
		"argument/put":    func(cells hbase.Block) error { return f.mutateRow(t, newMutation(hbase.Put, cells)) },
		"argument/append": func(cells hbase.Block) error { return f.mutateRow(t, newMutation(hbase.Append, cells)) },
		"argument/load": func(cells hbase.Block) error {
			return f.table.Load(t.Context(), iterateBlocks(cells), target.LoadOptions{})
		},
	} {
		lower, higher := newCell(key, "a", "1"), newCell(key, "b", "2")
		cells := slices.Concat(higher, lower)
		requireNoError(t, "write of "+key, write(cells))
		assertCells(t, "row "+key, slices.Concat(lower, higher), f.getRows(t, key)...)
		if !bytes.Equal(cells, slices.Concat(higher, lower)) {
			t.Errorf("the write of %s modified its block", key)
		}
	}
}

func (f *fixture) mutateRow(t testing.TB, mutation hbase.Mutation) error {
	_, err := f.table.Mutate(t.Context(), mutation)
	return err
}

func testLoadReturnsSourceError(t testing.TB, f *fixture) {
	sourceErr := errors.New("injected source error")
	err := f.table.Load(t.Context(), func(yield func(hbase.Block, error) bool) {
		if yield(newCell("source/row", "q", "value"), nil) && yield(nil, sourceErr) {
			t.Errorf("Load continued to iterate after an error")
		}
	}, target.LoadOptions{})
	if !errors.Is(err, sourceErr) {
		t.Errorf("Load returned %v, expected %q", err, sourceErr)
	}
}

func testTruncateDeletesRowsAndPreservesRegions(t testing.TB, f *fixture) {
	before, err := f.table.Describe(t.Context())
	requireNoError(t, "Describe", err)
	requireNoError(t, "Truncate", f.table.Truncate(t.Context()))
	cell := newCell("truncate/row", "q", "value")
	requireNoError(t, "Mutate after Truncate", f.mutateRow(t, newMutation(hbase.Put, cell)))
	assertCells(t, "full scan after Truncate and one put", cell, f.scanBatches(t, hbase.Scan{Query: newestVersionQuery})...)

	after, err := f.table.Describe(t.Context())
	requireNoError(t, "Describe", err)
	isSameRegion := func(a, b hbase.Region) bool { return bytes.Equal(a.Start, b.Start) && bytes.Equal(a.Stop, b.Stop) }
	if len(after.Regions) == 0 || !slices.EqualFunc(before.Regions, after.Regions, isSameRegion) {
		t.Errorf("the regions after Truncate are %q, expected %q", after.Regions, before.Regions)
	}
	if len(after.Families) != 1 || after.Families[0].Name != familyName || after.Families[0].Versions != 3 {
		t.Errorf("the families after Truncate are %+v, expected only %s with 3 versions", after.Families, familyName)
	}
}
