package targettest

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/hbrun/hbrun/internal/hbase"
)

func testGetReturnsOneBlockPerKey(t testing.TB, f *fixture) {
	keys := []string{"bound/c", "absent", "bound/a", "bound/c", "bound/absent"}
	for i, row := range f.getRows(t, keys...) {
		var expected hbase.Block
		if slices.Contains(boundKeys, keys[i]) {
			expected = newCell(keys[i], "q", keys[i])
		}
		assertCells(t, fmt.Sprintf("block %d of Get(%q)", i, keys), expected, row)
	}
	f.getRows(t)
}

func testScanRespectsBoundsAndLimit(t testing.TB, f *fixture) {
	// No row precedes boundKeys, so the lower bound can be open.
	for _, bounds := range [][2]string{
		{"bound/a", "bound/c"}, {"bound/a\x00", "bound/b"}, {"bound/b", "bound/b\xFF"}, {"bound/aa", "bound/bb"}, {"", "bound/b"},
	} {
		lower, upper := bounds[0], bounds[1]
		for flags := range 8 {
			includeLower, includeUpper, reversed := flags&1 != 0, flags&2 != 0, flags&4 != 0
			keys := slices.DeleteFunc(slices.Clone(boundKeys), func(key string) bool {
				return key < lower || key == lower && !includeLower || key > upper || key == upper && !includeUpper
			})
			scan := hbase.Scan{Query: newestVersionQuery, Start: []byte(lower), Stop: []byte(upper), IncludeStart: includeLower, IncludeStop: includeUpper}
			if reversed {
				scan.Start, scan.Stop, scan.IncludeStart, scan.IncludeStop, scan.Reversed = scan.Stop, scan.Start, includeUpper, includeLower, true
				slices.Reverse(keys)
			}
			for _, scan.Limit = range []int{0, 3} {
				var expected hbase.Block
				for i, key := range keys {
					if scan.Limit == 0 || i < scan.Limit {
						expected = append(expected, newCell(key, "q", key)...)
					}
				}
				description := fmt.Sprintf("scan from %q (inclusive: %v) to %q (inclusive: %v) with limit %d", scan.Start, scan.IncludeStart, scan.Stop, scan.IncludeStop, scan.Limit)
				assertCells(t, description, expected, f.scanBatches(t, scan)...)
			}
		}
	}

	// The limit counts rows, not cells, across batches and regions. The large rows have equal sizes.
	scan := newPrefixScan("large/")
	scan.Limit = 1001
	assertCells(t, "scan with limit 1001", f.largeRows[:len(f.largeRows)/largeRowCount*scan.Limit], f.scanBatches(t, scan)...)
}

func testScanEmitsCompleteRows(t testing.TB, f *fixture) {
	batches := f.scanBatches(t, newPrefixScan("large/"))
	assertCells(t, "scan of the loaded rows", f.largeRows, batches...)
	var previousKey []byte
	for _, batch := range batches {
		for row := range batch.IterateRows() {
			if bytes.Equal(row.GetRowKey(), previousKey) {
				t.Fatalf("row %q was split between two calls of emit", previousKey)
			}
			previousKey = row.GetRowKey()
		}
	}
}

func testScanReturnsEmitError(t testing.TB, f *fixture) {
	emitErr, callCount := errors.New("injected emit error"), 0
	_, err := f.table.Scan(t.Context(), newPrefixScan("large/"), func(hbase.Block) error {
		callCount++
		return emitErr
	})
	if !errors.Is(err, emitErr) || callCount != 1 {
		t.Errorf("Scan returned %v after %d calls of emit, expected %q after 1", err, callCount, emitErr)
	}
}

// deadlockTimeout is a variable so that the suite's own tests can shorten it.
var deadlockTimeout = 30 * time.Second

func testScanHoldsNoLockDuringEmit(t testing.TB, f *fixture) {
	cell := newCell("emit/row", "q", "written during emit")
	_, err := f.table.Scan(t.Context(), newPrefixScan("bound/"), func(hbase.Block) error {
		done := make(chan error, 1)
		go func() {
			_, err := f.table.Mutate(t.Context(), newMutation(hbase.Put, cell))
			done <- err
		}()
		select {
		case err := <-done:
			return err
		case <-time.After(deadlockTimeout):
			return fmt.Errorf("Mutate, called from emit, is still blocked after %v", deadlockTimeout)
		}
	})
	requireNoError(t, "Scan", err)
	assertCells(t, "row written during emit", cell, f.getRows(t, "emit/row")...)
}

func testCallerOwnsReturnedBlocks(t testing.TB, f *fixture) {
	const key = "owned/row"
	cell := newCell(key, "q", "value")
	result, err := f.table.Mutate(t.Context(), newMutation(hbase.Append, cell))
	requireNoError(t, "Mutate", err)
	blocks := slices.Concat([]hbase.Block{result.Cells}, f.getRows(t, key, key), f.scanBatches(t, newPrefixScan(key)))
	f.getRows(t, boundKeys...) // overwrites any buffer that the table reuses
	f.scanBatches(t, newPrefixScan("bound/"))
	for i, block := range blocks {
		assertCells(t, fmt.Sprintf("block %d of the results of Mutate, Get and Scan", i), cell, block)
		for cell := range block.IterateCells() {
			clear(cell.GetValue())
		}
	}
	assertCells(t, "Get after the caller modified earlier results", cell, f.getRows(t, key)...)
	assertCells(t, "Scan after the caller modified earlier results", cell, f.scanBatches(t, newPrefixScan(key))...)
}
