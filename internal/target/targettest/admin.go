package targettest

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/target"
)

func (f *fixture) describeTable(t testing.TB) hbase.Description {
	t.Helper()
	description, err := f.table.Describe(t.Context())
	requireNoError(t, "Describe", err)
	return description
}

func (f *fixture) assertFamilies(t testing.TB, expected string) {
	t.Helper()
	var actual string
	for _, family := range f.describeTable(t).Families {
		actual += fmt.Sprintf("%s(%d %s %s)", family.Name, family.Versions, family.BloomFilter, family.Config["app.owner"])
	}
	if actual != expected {
		t.Errorf("the families are %s, expected %s", actual, expected)
	}
}

func testAlterChangesOnlyNamedAttributes(t testing.TB, f *fixture) {
	if !f.isSupported(target.Alter) {
		return
	}
	const key = "alter/row"
	addedCell := hbase.Block{}.AppendKeyValue([]byte(key), []byte("g"), nil, 1, hbase.TypePut, nil)
	requireNoError(t, "Alter", f.table.Alter(t.Context(), hbase.Alteration{
		Families:   map[string]hbase.AttributeChanges{familyName: {"BLOOMFILTER": new("rowcol"), "app.owner": new("ann")}, "g": {"VERSIONS": new("2")}},
		Attributes: hbase.AttributeChanges{"READONLY": new("true")},
	}))
	f.assertFamilies(t, "f(3 ROWCOL ann)g(2 ROW )")
	assertRejected(t, "put to a table with READONLY", f.mutateRow(t, newMutation(hbase.Put, addedCell)), hbase.DoNotRetry)

	assertRejected(t, "Alter that deletes an unknown family", f.table.Alter(t.Context(), hbase.Alteration{DeletedFamilies: []string{"g", "h"}}), hbase.InvalidFamilyOperation)
	invalidVersions := hbase.Alteration{Families: map[string]hbase.AttributeChanges{"g": {"MIN_VERSIONS": new("3")}}}
	assertRejected(t, "Alter with min_versions above versions", f.table.Alter(t.Context(), invalidVersions), hbase.DoNotRetry)
	f.assertFamilies(t, "f(3 ROWCOL ann)g(2 ROW )")

	requireNoError(t, "Alter", f.table.Alter(t.Context(), hbase.Alteration{
		Families: map[string]hbase.AttributeChanges{familyName: {"app.owner": nil}}, DeletedFamilies: []string{"g"}, Attributes: hbase.AttributeChanges{"READONLY": nil},
	}))
	f.assertFamilies(t, "f(3 ROWCOL )")
	assertRejected(t, "put to a deleted family", f.mutateRow(t, newMutation(hbase.Put, addedCell)), hbase.NoSuchFamily)
	requireNoError(t, "put after READONLY was removed", f.mutateRow(t, newMutation(hbase.Put, newCell(key, "q", "x"))))
	assertCells(t, "rows after Alter", f.largeRows, f.scanBatches(t, newPrefixScan("large/"))...)
}

func (f *fixture) assertBoundaries(t testing.TB, operation string, expected ...string) {
	t.Helper()
	var actual []string
	for _, region := range f.describeTable(t).Regions[1:] {
		actual = append(actual, string(region.Start))
	}
	if !slices.Equal(actual, expected) {
		t.Fatalf("the region boundaries after %s are %q, expected %q", operation, actual, expected)
	}
}

// The regions that it splits and merges are the results of earlier splits and merges, which have
// references on a server.
func testRegionChangesPreserveConcurrentRequests(t testing.TB, f *fixture) {
	if !f.isSupported(target.Split) {
		return
	}
	stop, cancel := context.WithCancel(t.Context())
	var group errgroup.Group
	group.Go(func() error { return f.sendRequestsUntil(stop, t.Context()) })
	defer func() {
		cancel()
		if err := group.Wait(); err != nil {
			t.Errorf("a concurrent request failed: %v", err)
		}
	}()
	changeBoundary := func(operation string, change func(context.Context, []byte) ([]byte, error), row, expectedBoundary string, expected ...string) {
		boundary, err := change(t.Context(), []byte(row))
		requireNoError(t, operation, err)
		if string(boundary) != expectedBoundary {
			t.Errorf("%s returned the boundary %q, expected %q", operation, boundary, expectedBoundary)
		}
		f.assertBoundaries(t, operation, expected...)
	}
	changeBoundary("Split", f.table.Split, "large/1400", "large/1400", "bound/b", "large/0700", "large/1400")
	changeBoundary("Split of a daughter", f.table.Split, "large/1000", "large/1000", "bound/b", "large/0700", "large/1000", "large/1400")
	_, err := f.table.Split(t.Context(), []byte("large/1000"))
	assertRejected(t, "Split at a boundary", err, hbase.DoNotRetry)
	changeBoundary("Merge", f.table.Merge, "large/1234", "large/1000", "bound/b", "large/0700", "large/1400")
	changeBoundary("Merge of a merged region", f.table.Merge, "large/1400", "large/1400", "bound/b", "large/0700")
	requireNoError(t, "Move", f.table.Move(t.Context(), []byte("large/1000")))
	f.assertBoundaries(t, "Move", "bound/b", "large/0700")
}

// sendRequestsUntil increments, loads and scans until stop ends, and once more after that. It returns an error
// if a request fails, or a write is lost or applied twice.
func (f *fixture) sendRequestsUntil(stop, ctx context.Context) error {
	const key, interval = "large/1200/concurrent", 100 * time.Millisecond
	for count, isLast := uint64(1), false; !isLast; count++ {
		isLast = stop.Err() != nil
		counter := string(binary.BigEndian.AppendUint64(nil, count))
		if _, err := f.table.Mutate(ctx, newMutation(hbase.Increment, newCell(key, "incremented", encodedOne))); err != nil {
			return err
		}
		loaded := newCellAt(key, "loaded", int64(count), hbase.TypePut, counter)
		if err := f.table.Load(ctx, iterateBlocks(loaded), target.LoadOptions{}); err != nil {
			return err
		}
		scan := newPrefixScan("large/")
		scan.Caching = 100
		var largeRows, writtenRow hbase.Block
		_, err := f.table.Scan(ctx, scan, func(rows hbase.Block) error {
			for row := range rows.IterateRows() {
				if string(row.GetRowKey()) == key {
					writtenRow = row
				} else {
					largeRows = append(largeRows, row...)
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		if actual, expected := formatCells(writtenRow), formatCells(newCell(key, "incremented", counter), loaded); actual != expected {
			return fmt.Errorf("the written row is %s, expected %s", actual, expected)
		}
		if !slices.EqualFunc(slices.Collect(largeRows.IterateCells()), slices.Collect(f.largeRows.IterateCells()), isSameValue) {
			return fmt.Errorf("a scan returned other rows than were loaded: %d bytes, expected %d", len(largeRows), len(f.largeRows))
		}
		_ = target.WallClock{}.Sleep(stop, interval) // the loop checks stop
	}
	return nil
}

func isSameValue(a, b hbase.Cell) bool {
	return hbase.IsSameRowAndColumn(a, b) && bytes.Equal(a.GetValue(), b.GetValue())
}
