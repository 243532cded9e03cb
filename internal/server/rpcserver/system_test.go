package rpcserver

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/filter"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/hbase2pb"
)

// scanKeys reads two rows per call, and removes the ID from each region name.
func (c *testClient) scanKeys(region protocol.RegionSpecifier, scan hbase.Scan) (keys []string) {
	c.t.Helper()
	for request := protocol.NewOpenScannerRequest(region, scan); ; {
		page := c.readPage(request, 2)
		for row := range page.Cells.IterateRows() {
			key, _, _ := strings.CutLast(string(row.GetRowKey()), ",")
			keys = append(keys, key)
		}
		if page.RegionEnded || page.ScanEnded {
			return keys
		}
		request = protocol.NewNextPageRequest(page.ScannerID, request.Sequence+1, 0)
	}
}

func TestMetaScanUsesMetaKeyOrder(t *testing.T) {
	f := newFixture(t)
	f.createTable("t", "\x00", "a", "a!", "a,b")
	f.createTable("t-1")
	c := f.dialClient()
	newQuery := func(filterText string) hbase.Query {
		parsed, err := filter.ParseFilter(filterText)
		requireNoError(t, err)
		return hbase.Query{Versions: 1, TimeRange: hbase.AllTime, Filter: parsed}
	}
	infoQuery := hbase.Query{Versions: 1, TimeRange: hbase.AllTime, Columns: []hbase.Column{{Family: []byte("info"), WholeFamily: true}}}
	for name, test := range map[string]struct {
		scan     hbase.Scan
		expected []string
	}{
		"all rows":       {hbase.Scan{Query: newestVersionQuery}, []string{"hbase:namespace", "hbase:namespace,", "t", "t,", "t,\x00", "t,a", "t,a!", "t,a,b", "t-1", "t-1,"}},
		"Java listing":   {hbase.Scan{Query: infoQuery, Start: []byte("t,,"), IncludeStart: true, Stop: []byte("t ,,")}, []string{"t,", "t,\x00", "t,a", "t,a!", "t,a,b"}},
		"Java lookup":    {hbase.Scan{Query: infoQuery, Start: []byte("t,a ,99999999999999"), IncludeStart: true, Stop: []byte("t,,"), Reversed: true}, []string{"t,a", "t,\x00", "t,"}},
		"gohbase lookup": {hbase.Scan{Query: infoQuery, Start: []byte("t,a!,:"), IncludeStart: true, Stop: []byte("t"), Reversed: true, Limit: 1}, []string{"t,a!"}},
		"family":         {hbase.Scan{Query: infoQuery, Reversed: true, Limit: 3}, []string{"t-1,", "t,a,b", "t,a!"}},
		"bounds":         {hbase.Scan{Query: newestVersionQuery, Start: []byte("hbase:namespace"), Stop: []byte("t"), IncludeStop: true}, []string{"hbase:namespace,", "t"}},
		"inverted":       {hbase.Scan{Query: newestVersionQuery, Start: []byte("t,b,"), Stop: []byte("t,a,")}, nil},
		"row filter":     {hbase.Scan{Query: newQuery("PrefixFilter('t,a')")}, []string{"t,a", "t,a!", "t,a,b"}},
		"page filter":    {hbase.Scan{Query: newQuery("PageFilter(3)"), Stop: []byte("t,\x00,")}, []string{"hbase:namespace", "hbase:namespace,", "t"}},
	} {
		t.Run(name, func(t *testing.T) { assertEqual(t, c.scanKeys(metaRegion, test.scan), test.expected) })
	}
	response := c.sendScan(protocol.NewOpenScannerRequest(metaRegion, hbase.Scan{Query: newQuery("PageFilter(5)")}))
	assertException(t, response.Exception, hbase.DoNotRetry, "depends on the row order")
}

func TestMetaScanSplitsRowsIntoBatches(t *testing.T) {
	page := newFixture(t).dialClient().readPage(protocol.NewOpenScannerRequest(metaRegion, hbase.Scan{Query: newestVersionQuery, Batch: 4}), 10)
	var actual []string
	for cells, isPartial := range page.IterateResults() {
		actual = append(actual, fmt.Sprint(len(slices.Collect(cells.IterateCells())), isPartial))
	}
	assertEqual(t, actual, []string{"1 false", "4 true", "2 false"}) // the state and the region of hbase:namespace
}

func TestMetaRowsDescribeRegionAndTableState(t *testing.T) {
	f := newFixture(t)
	regions, c := f.createTable("t", "m"), f.dialClient()
	getRow := func(key string) protocol.MetaRow {
		row, err := protocol.DecodeMetaRow(c.decodeResponse(c.callMethod(protocol.GetMethod, encodeGet(metaRegion, key)), protocol.DecodeGetResponse).Cells)
		requireNoError(t, err)
		return row
	}
	row := getRow(string(regions[1].Name))
	assertEqual(t, row.Server.Address, f.address)
	assertEqual(t, row.Region.Region, hbase.Region{Start: []byte("m")})
	assertEqual(t, getRow("t").TableState, hbase2pb.TableState_ENABLED)
	requireNoError(t, f.backend.Engine.SetTableEnabled(hbase.ParseTableName("t"), false))
	assertEqual(t, getRow("t").TableState, hbase2pb.TableState_DISABLED)
	assertEqual(t, []bool{row.IsClosed, getRow(string(regions[1].Name)).IsClosed}, []bool{false, true})
	assertEqual(t, c.getValue(metaRegion, "u"), "")
}

func TestNamespaceTableListsNamespaces(t *testing.T) {
	f := newFixture(t)
	requireNoError(t, f.backend.Engine.CreateNamespace("app"))
	name, _ := protocol.FormatRegionName(protocol.NamespaceTable, protocol.SystemRegion)
	region, c := protocol.RegionSpecifier{Name: name}, f.dialClient()
	assertEqual(t, c.scanKeys(region, hbase.Scan{Query: newestVersionQuery}), []string{"app", "default", "hbase"})
	assertEqual(t, c.getValue(region, "app"), "\x0a\x03app")
}
