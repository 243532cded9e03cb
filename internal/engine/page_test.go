package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/filter"
)

// The expected values in this file follow HBase's RSRpcServices.scan and RegionScannerImpl, with which
// TestServerResultsMatchHBase compares the engine.

// newWideFixture has the rows a and b in the first region and n in the second, each with three cells.
func newWideFixture(t *testing.T) *fixture {
	f := newFixture(t, newSchema(nil, "m"))
	for row := range strings.FieldsSeq("a b n") {
		f.putCells(row, "f:1@1=x", "f:2@1=x", "f:3@1=x")
	}
	return f
}

// formatResults formats each result as its row key and qualifiers, followed by + if it is partial.
func formatResults(page hbase.ScanPage) string {
	var results []string
	for cells, isPartial := range page.IterateResults() {
		text := string(cells.GetRowKey())
		for c := range cells.IterateCells() {
			text += string(c.GetQualifier())
		}
		if isPartial {
			text += "+"
		}
		results = append(results, text)
	}
	return strings.Join(results, " ")
}

func (f *fixture) assertPages(name string, readPage func() (hbase.ScanPage, error), expected []string) {
	f.Helper()
	var actual []string
	for page := (hbase.ScanPage{}); !page.RegionEnded && !page.ScanEnded && len(actual) <= len(expected); {
		var err error
		page, err = readPage()
		requireNoError(f.T, err)
		actual = append(actual, formatResults(page))
	}
	if !slices.Equal(actual, expected) {
		f.Errorf("%s: pages are %q, expected %q", name, actual, expected)
	}
}

func TestReadResultsSplitsRowsAtLimits(t *testing.T) {
	const heapSize = 56 // 32 bytes for the object and 24 for the cell
	f := newWideFixture(t)
	batchScan, limitedScan := fullScan, fullScan
	batchScan.Batch, limitedScan.Batch, limitedScan.Limit = 2, 1, 1
	for _, test := range []struct {
		name     string
		scan     hbase.Scan
		limits   PageLimits
		expected []string
	}{
		{"batch", batchScan, PageLimits{}, []string{"a12+ a3 b12+ b3"}},
		{"MaxResults counts batches", batchScan, PageLimits{MaxResults: 3}, []string{"a12+ a3 b12+", "b3"}},
		{"Limit counts rows", limitedScan, PageLimits{MaxResults: 2}, []string{"a1+ a2+", "a3"}},
		{"size without partial rows", fullScan, PageLimits{MaxResultSize: 1}, []string{"a123", "b123"}},
		{"size of two cells", fullScan, PageLimits{MaxResultSize: 2 * heapSize, AllowPartialRows: true}, []string{"a12+", "a3 b1+", "b23", ""}},
		{"size just above two cells", fullScan, PageLimits{MaxResultSize: 2*heapSize + 1, AllowPartialRows: true}, []string{"a123", "b123", ""}},
		{"size between batches", batchScan, PageLimits{MaxResultSize: 1}, []string{"a12+", "a3", "b12+", "b3"}},
		{"filter needs complete rows", f.newFilteredScan("PageFilter(9)"), PageLimits{MaxResultSize: 1, AllowPartialRows: true}, []string{"a123", "b123"}},
	} {
		scanner := f.openScanner(test.scan)
		f.assertPages(test.name, func() (hbase.ScanPage, error) { return scanner.ReadResults(t.Context(), nil, test.limits) }, test.expected)
	}
}

func TestTableScannerSpansRegions(t *testing.T) {
	f := newWideFixture(t)
	batchScan, reversedScan := fullScan, fullScan
	batchScan.Batch, reversedScan.Reversed, reversedScan.Limit = 2, true, 2
	for _, test := range []struct {
		name       string
		scan       hbase.Scan
		maxResults int
		expected   []string
	}{
		{"no limits", fullScan, 0, []string{"a123 b123 n123"}},
		{"page ends with the region", fullScan, 2, []string{"a123 b123", "n123"}},
		{"batch", batchScan, 5, []string{"a12+ a3 b12+ b3 n12+", "n3"}},
		{"reversed with a limit", reversedScan, 0, []string{"n123 b123"}},
		{"filter restarts in each region", f.newFilteredScan("PageFilter(1)"), 0, []string{"a123 n123"}},
	} {
		scanner := f.table.OpenTableScanner(test.scan, f.requestTime)
		f.assertPages(test.name, func() (hbase.ScanPage, error) { return scanner.ReadPage(t.Context(), nil, test.maxResults, 0) }, test.expected)
		scanner.Close()
	}
}

func TestTableScannerContinuesInReplacedRegion(t *testing.T) {
	f := newWideFixture(t)
	scanner := f.table.OpenTableScanner(fullScan, f.requestTime)
	defer scanner.Close()
	_, err := scanner.ReadPage(t.Context(), nil, 1, 0)
	requireNoError(t, errors.Join(err, f.table.Truncate()))
	f.putCells("p", "f:4@1=x")
	f.assertPages("after a truncation", func() (hbase.ScanPage, error) { return scanner.ReadPage(t.Context(), nil, 0, 0) }, []string{"b123 p4"})
}

func TestTableScannerFailsInUnassignedRegion(t *testing.T) {
	f := newWideFixture(t)
	requireNoError(t, f.table.SetRegionOnline(f.table.ListRegions()[1].ID, false))
	scanner := f.table.OpenTableScanner(fullScan, f.requestTime)
	defer scanner.Close()
	_, err := scanner.ReadPage(t.Context(), nil, 0, 0)
	assertErrorClass(t, "ReadPage", err, hbase.NotServingRegion)
}

func TestOpenScannerRejectsIncompatibleOptions(t *testing.T) {
	f := newWideFixture(t)
	batchScan, rawScan, timeRangeScan := f.newFilteredScan("KeyOnlyFilter() AND PageFilter(1)"), fullScan, fullScan
	batchScan.Batch = 1
	rawScan.Raw, rawScan.Columns = true, []hbase.Column{{Family: []byte("f"), Qualifier: []byte("1")}}
	timeRangeScan.FamilyTimeRanges = []hbase.FamilyTimeRange{{Family: []byte("f"), TimeRange: hbase.TimeRange{From: 2, To: 1}}}
	for message, scan := range map[string]hbase.Scan{"Cannot set batch": batchScan, "for a raw scan": rawScan, "invalid time range": timeRangeScan} {
		if _, _, err := f.tryScan(scan); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("error %v, expected %q", err, message)
		}
	}
}

func TestRawScanReturnsMarkersUntilCompaction(t *testing.T) {
	f := newFixture(t, newSchema(nil))
	f.putCells("r", "f:q@1=a", "f:q@2=b", "f:q@4=c")
	f.addMarker(hbase.TypeDeleteColumn, "f:q@3")
	scan := fullScan
	scan.Raw, scan.Versions = true, 2 // a marker is not a version
	f.assertScan(scan, "r/f:q@4=c r/f:q@3= r/f:q@2=b")
	f.flushTable()
	f.assertScan(scan, "r/f:q@4=c r/f:q@3=")
	f.compactTable()
	f.assertScan(scan, "r/f:q@4=c")
}

func TestFilterAllCountsEveryRowAsFiltered(t *testing.T) {
	f, scan := newWideFixture(t), fullScan
	scan.Filter = &filter.ExcludeAll{}
	page, err := f.openScanner(scan).ReadResults(t.Context(), nil, PageLimits{})
	if err != nil || len(page.Cells) > 0 || page.Scanned != 2 || page.Filtered != 2 {
		t.Errorf("page %+v and error %v, expected 2 scanned and filtered rows without cells", page, err)
	}
}

func TestRandomRowSelectsItsChanceOfRows(t *testing.T) {
	f, scan := newFixture(t, newSchema(nil)), fullScan
	for i := range 1000 {
		f.putCells(fmt.Sprint(i), "f:q@1=x")
	}
	scan.Filter = &filter.RandomRow{Chance: 0.25}
	if cells, _, err := f.tryScan(scan); err != nil || len(cells) < 150 || len(cells) > 350 { // 7 standard deviations
		t.Errorf("%d rows and error %v, expected about 250 of 1000", len(cells), err)
	}
}

func TestComparatorRejectsValueThatHBaseCannotCompare(t *testing.T) {
	f := newWideFixture(t)
	for text, feature := range map[string]string{
		"ValueFilter(=, 'binarycomponent:0:xy')":               "offset 0 and length 2 on 1 bytes",
		"ValueFilter(=, 'bigdecimal:1')":                       "bigdecimal on 1 bytes",
		"SingleColumnValueFilter('f', '1', NO_OP, 'binary:x')": "NO_OP",
	} {
		_, _, err := f.tryScan(f.newFilteredScan(text))
		if unsupported, ok := errors.AsType[*hbase.UnsupportedError](err); !ok || !strings.Contains(unsupported.Feature, feature) {
			t.Errorf("%s returned %v, expected an UnsupportedError with %q", text, err, feature)
		}
	}
	f.assertScan(f.newFilteredScan("ValueFilter(=, 'binarycomponent:0:yy')"), "") // the first byte decides
}
