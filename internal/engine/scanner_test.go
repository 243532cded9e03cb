package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/hbrun/hbrun/internal/hbase"
)

// newScanFixture has the rows a to e in its first region, and m and n in its second.
func newScanFixture(t *testing.T) *fixture {
	f := newFixture(t, newSchema(nil, "m"))
	for row := range strings.FieldsSeq("a b c d e m n") {
		f.putCells(row, "f:q@1=x")
	}
	return f
}

func (f *fixture) openScanner(scan hbase.Scan) *Scanner {
	f.Helper()
	scanner, err := f.table.OpenScanner(f.table.FindStartRegion(&scan).ID, scan, f.requestTime)
	requireNoError(f.T, err)
	f.Cleanup(scanner.Close)
	return scanner
}

// readPage formats a page as its row keys, its scanned row count and its end flags.
func (f *fixture) readPage(scanner *Scanner, maxRows, maxBytes int) (text string, hasEnded bool) {
	f.Helper()
	page, err := scanner.ReadPage(f.Context(), nil, maxRows, maxBytes)
	requireNoError(f.T, err)
	for row := range page.Cells.IterateRows() {
		text += string(row.GetRowKey())
	}
	text += fmt.Sprint("/", page.Scanned)
	if page.RegionEnded {
		text += " RegionEnded"
	}
	if page.ScanEnded {
		text += " ScanEnded"
	}
	return text, page.RegionEnded || page.ScanEnded
}

func TestReadPageAppliesLimitsWithinOneRegion(t *testing.T) {
	f := newScanFixture(t)
	rowSize := len(parseCells("a", hbase.TypePut, "f:q@1=x"))
	limitedScan, reversedScan, boundedScan := fullScan, fullScan, fullScan
	limitedScan.Limit, reversedScan.Reversed = 3, true
	boundedScan.Start, boundedScan.Stop = []byte("b"), []byte("d")
	for _, test := range []struct {
		name              string
		scan              hbase.Scan
		maxRows, maxBytes int
		expected          []string
	}{
		{"no limits", fullScan, 0, 0, []string{"abcde/5 RegionEnded"}},
		{"maxRows", fullScan, 2, 0, []string{"ab/2", "cd/2", "e/1 RegionEnded"}},
		{"maxBytes", fullScan, 0, 2*rowSize + 1, []string{"abc/3", "de/2 RegionEnded"}},
		{"maxBytes below the row size", boundedScan, 0, 1, []string{"b/1", "c/1 RegionEnded"}},
		{"scan limit", limitedScan, 2, 0, []string{"ab/2", "c/1 ScanEnded"}},
		{"reversed", reversedScan, 0, 0, []string{"nm/2 RegionEnded"}},
		{"filter state spans pages", f.newFilteredScan("PageFilter(3)"), 2, 0, []string{"ab/2", "c/1 RegionEnded"}},
		{"filter is done before the first row", f.newFilteredScan("PageFilter(0)"), 2, 0, []string{"/0 RegionEnded ScanEnded"}},
	} {
		scanner := f.openScanner(test.scan)
		var actual []string
		for hasEnded := false; !hasEnded && len(actual) < 10; {
			var text string
			text, hasEnded = f.readPage(scanner, test.maxRows, test.maxBytes)
			actual = append(actual, text)
		}
		if !slices.Equal(actual, test.expected) {
			t.Errorf("%s: pages are %q, expected %q", test.name, actual, test.expected)
		}
		if text, hasEnded := f.readPage(scanner, 0, 0); !hasEnded || !strings.HasPrefix(text, "/0") {
			t.Errorf("%s: the page after the end is %q, expected an empty final page", test.name, text)
		}
	}
}

func TestScannerReadsSnapshotAndHoldsNoLock(t *testing.T) {
	f := newScanFixture(t)
	scanner := f.openScanner(fullScan)
	f.readPage(scanner, 1, 0)
	f.putCells("bb", "f:q=x")
	f.mutateRow(newMutation(hbase.Delete, "c"))
	f.flushTable()
	f.compactTable()
	if actual, _ := f.readPage(f.openScanner(fullScan), 0, 0); actual != "abbbde/5 RegionEnded" {
		t.Errorf("a new scanner returned %q, expected the rows a, b, bb, d and e", actual)
	}
	requireNoError(t, f.table.Truncate())
	if actual, _ := f.readPage(scanner, 0, 0); actual != "bcde/4 RegionEnded" || scanner.GetRowCount() != 5 {
		t.Errorf("the open scanner returned %q and %d rows in total, expected the rows b to e and 5", actual, scanner.GetRowCount())
	}
}

func TestTruncateKeepsSplitsAndInvalidatesRegionIDs(t *testing.T) {
	f := newScanFixture(t)
	oldRegions, unreadScanner := f.table.ListRegions(), f.openScanner(fullScan)
	requireNoError(t, f.table.Truncate())
	if actual, expected := fmt.Sprintf("%q", f.table.Describe().Regions), `[{"" "m"} {"m" ""}]`; actual != expected {
		t.Errorf("regions are %s, expected %s", actual, expected)
	}
	for _, region := range oldRegions {
		_, err := f.table.OpenScanner(region.ID, fullScan, f.requestTime)
		assertErrorClass(t, "OpenScanner", err, hbase.NotServingRegion)
	}
	for range 2 {
		_, err := unreadScanner.ReadPage(t.Context(), nil, 0, 0)
		assertErrorClass(t, "ReadPage", err, hbase.NotServingRegion)
	}
	f.assertScan(fullScan, "")
}

func TestFindStartRegion(t *testing.T) {
	f := newFixture(t, newSchema(nil, "g", "m"))
	for _, test := range []struct {
		start                  string
		includeStart, reversed bool
		expectedIndex          int
	}{
		{"", true, false, 0}, {"g", true, false, 1}, {"l", true, false, 1}, {"z", true, false, 2},
		{"", true, true, 2}, {"m", true, true, 2}, {"m", false, true, 1}, {"a", false, true, 0},
	} {
		actual := f.table.FindStartRegion(&hbase.Scan{Start: []byte(test.start), IncludeStart: test.includeStart, Reversed: test.reversed})
		if expected := f.table.ListRegions()[test.expectedIndex]; actual.ID != expected.ID {
			t.Errorf("%+v: the region is %v, expected %v", test, actual, expected)
		}
	}
}

func TestReadPageFailsAfterClose(t *testing.T) {
	scanner := newScanFixture(t).openScanner(fullScan)
	scanner.Close()
	if _, err := scanner.ReadPage(t.Context(), nil, 0, 0); !errors.Is(err, errScannerClosed) {
		t.Errorf("ReadPage returned %v, expected %v", err, errScannerClosed)
	}
}

// With -race, this detects a prefetch of the unwritten bytes that follow the last cell of a page.
func TestSnapshotReadDoesNotRaceWithPut(t *testing.T) {
	const rowCount = prefetchDistance + 10
	f := newFixture(t, newSchema(nil))
	for i := range rowCount {
		f.putCells(fmt.Sprintf("%03d", i), "f:q=x")
	}
	scanner := f.openScanner(fullScan)
	f.readPage(scanner, 1, 0)
	var group sync.WaitGroup
	var putErr error
	group.Go(func() { putErr = f.tryMutate(newMutation(hbase.Put, "z", "f:q="+strings.Repeat("x", cacheLineSize))) })
	_, readErr := scanner.ReadPage(t.Context(), nil, 0, 0)
	group.Wait()
	if err := errors.Join(putErr, readErr); err != nil || scanner.GetRowCount() != rowCount {
		t.Errorf("the scanner returned %d rows and the error is %v, expected %d rows", scanner.GetRowCount(), err, rowCount)
	}
}
