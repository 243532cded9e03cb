package conform

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/hbrun/hbrun/internal/engine"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/filter"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/rpc"
	"github.com/hbrun/hbrun/internal/server"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/native"
	"github.com/hbrun/hbrun/internal/target/native/cluster"
	"github.com/hbrun/hbrun/internal/testutil/hbasetest"
)

// This file compares the parts of a read that no scenario can express, so `hbrun conform` omits them.

var (
	resultsSeed      = flag.Int64("results-seed", 1, "the seed of TestServerResultsMatchHBase")
	resultsCaseCount = flag.Int("results-cases", len(pageLimits), "the number of test cases of TestServerResultsMatchHBase")
)

const shrinkTimeout = 20 * time.Second

// A MaxResultSize of 1 does not depend on the heap size of a cell, which differs between memstores and files.
var pageLimits = []engine.PageLimits{{}, {MaxResults: 1}, {MaxResultSize: 1}, {MaxResults: 3}}

func TestServerResultsMatchHBase(t *testing.T) {
	referenceZK := hbasetest.GetSharedServer(t).ZK
	candidate, err := server.StartServer(server.Options{Engine: engine.NewEngine(engine.Options{}), Now: time.Now})
	requireNoError(t, err)
	t.Cleanup(func() { requireNoError(t, candidate.Close()) })
	var limits engine.PageLimits
	c, readCount := newComparer(dialPagingTarget(t, candidate.ZK, &limits), dialPagingTarget(t, referenceZK, &limits), ""), 0
	for caseNumber := range *resultsCaseCount {
		limits = pageLimits[caseNumber%len(pageLimits)]
		test := generateCase(*resultsSeed, caseNumber)
		g := &generator{Rand: rand.New(rand.NewPCG(uint64(*resultsSeed), uint64(caseNumber))), futurePercent: 30}
		for i := range test.steps {
			if test.steps[i].isRead() {
				g.addClientOptions(&test.steps[i].Scan, test.schema.Families)
			}
		}
		result, err := c.compareCase(t.Context(), test)
		requireNoError(t, err)
		for i := range result.steps {
			if result.steps[i].isRead() {
				readCount++
			}
		}
		if result.hasDifference {
			ctx, cancel := context.WithTimeout(t.Context(), shrinkTimeout)
			result, _ = c.shrinkCase(ctx, result) // after an error, result is the smallest case so far
			cancel()
			difference := result.buildDifference(fmt.Sprint("case-", caseNumber))
			t.Errorf("with %+v and %+v, the results are\n%+v, expected\n%+v in\n%s", limits, result.steps[len(result.steps)-1].Scan,
				formatResult(result.lastCandidateResult), formatResult(result.referenceResults[len(result.steps)-1]), difference.Scenario)
		}
	}
	t.Logf("compared %d reads", readCount)
	if minReadCount := 100 * *resultsCaseCount; readCount < minReadCount && !t.Failed() {
		t.Errorf("compared %d reads, expected at least %d", readCount, minReadCount)
	}
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (g *generator) addClientOptions(scan *hbase.Scan, families []hbase.Family) {
	scan.Limit = 0 // a pagingTable does not count rows
	scan.Raw, scan.LoadsAllFamilies = g.pickBool(30), g.pickBool(20)
	for i := 0; scan.Raw && i < len(scan.Columns); i++ {
		if g.pickBool(90) { // the remaining qualifiers must be rejected
			scan.Columns = []hbase.Column{{Family: scan.Columns[i].Family, WholeFamily: true}}
		}
	}
	scan.Batch, scan.StoreOffset = g.pickOne(0, 0, 0, 0, 1, 2, 3), g.pickOne(0, 0, 0, 0, 1, 2)
	if g.pickBool(25) {
		scan.StoreLimit, scan.HasStoreLimit = g.IntN(4), true
	}
	for _, family := range families {
		if a, b := g.pickTimestamp(), g.pickTimestamp(); g.pickBool(15) {
			scan.FamilyTimeRanges = append(scan.FamilyTimeRanges, hbase.FamilyTimeRange{Family: []byte(family.Name), TimeRange: hbase.TimeRange{From: min(a, b), To: max(a, b)}})
		}
	}
	if g.pickBool(15) {
		added := g.pickOne[filter.Filter](&filter.And{}, &filter.Or{}, &filter.RandomRow{Chance: g.pickOne[float32](0, 1)}, &filter.ColumnRange{
			HasEmptyStart: g.pickBool(50), IncludeStart: g.pickBool(50), HasEmptyStop: g.pickBool(50), IncludeStop: g.pickBool(50),
		})
		operands := []filter.Filter{added, cmp.Or(scan.Filter, added)}
		scan.Filter = g.pickOne(added, filter.Filter(&filter.And{Filters: operands}), filter.Filter(&filter.Or{Filters: operands}))
	}
	if filter.NeedsCompleteRows(scan.Filter) {
		scan.Batch = 0 // HBase throws an exception that a client retries
	}
}

// filteredRowWeight packs ROWS_FILTERED and ROWS_SCANNED into the one count that a stepResult has.
const filteredRowWeight = 1000

func formatResult(result stepResult) string {
	text := fmt.Sprintf("%s filtered %d, scanned %d:", result.exceptionClass, result.scannedRowCount/filteredRowWeight, result.scannedRowCount%filteredRowWeight)
	for _, cells := range result.rows {
		for c := range cells.IterateCells() {
			text += fmt.Sprintf(" %q/%q@%d(%d)", c.GetRow(), c.GetColumnName(), c.GetTimestamp(), c.GetType())
		}
		text += " |"
	}
	return text
}

// A pagingTable emits each Result of a scan separately, so that a stepResult has their boundaries.
type pagingTable struct {
	target.Table
	cluster *cluster.Cluster
	locator *cluster.Locator
	limits  *engine.PageLimits
}

func dialPagingTarget(t *testing.T, zk string, limits *engine.PageLimits) target.Target {
	t.Helper()
	backend, err := native.Dial(t.Context(), native.Config{Quorum: []string{zk}})
	requireNoError(t, err)
	t.Cleanup(func() { requireNoError(t, backend.Close()) })
	connection, err := cluster.Connect(t.Context(), []string{zk}, "/hbase", rpc.PoolOptions{Dial: rpc.DialTCP, Authenticator: rpc.NewSimpleAuthenticator(), Timeout: time.Minute})
	requireNoError(t, err)
	t.Cleanup(connection.Close)
	return wrappingTarget{backend, func(table target.Table) target.Table {
		if table == nil {
			return nil
		}
		return pagingTable{table, connection, connection.NewLocator(hbase.ParseTableName(table.GetName())), limits}
	}}
}

func (p pagingTable) Scan(ctx context.Context, scan hbase.Scan, emit func(hbase.Block) error) (stats hbase.ReadStats, _ error) {
	p.locator.InvalidateCache() // a truncation replaces the regions
	scan.NormalizeStart()
	if (scan.Batch > 0 || p.limits.MaxResultSize > 0) && !filter.NeedsCompleteRows(scan.Filter) {
		scan.LoadsAllFamilies = true // at such a limit, HBase does not count a row again for its other families
	}
	for {
		isBefore := scan.Reversed && (!scan.IncludeStart || len(scan.Start) == 0)
		region, err := p.locator.LocateRegion(ctx, cluster.Position{Row: scan.Start, IsBefore: isBefore})
		if err != nil {
			return stats, err
		}
		hasScanEnded, err := p.readRegion(ctx, region, scan, &stats, emit)
		if err != nil || hasScanEnded || !scan.AdvancePastRegion(region.Region) {
			return stats, err
		}
	}
}

func (p pagingTable) readRegion(ctx context.Context, region *cluster.Region, scan hbase.Scan, stats *hbase.ReadStats, emit func(hbase.Block) error) (hasScanEnded bool, _ error) {
	request := protocol.NewOpenScannerRequest(region.Specifier, scan)
	for {
		request.MaxRows, request.MaxBytes = cmp.Or(p.limits.MaxResults, request.MaxRows), cmp.Or(p.limits.MaxResultSize, request.MaxBytes)
		var payload protocol.Payload
		err := p.cluster.RunWithRetries(ctx, func() (err error) { // converts an exception to a RequestError
			payload, err = p.cluster.CallRegionServer(ctx, region.Server, rpc.Request{Method: protocol.ScanMethod, Payload: protocol.EncodeScanRequest(request)})
			return err
		})
		if err != nil {
			return false, err
		}
		page, err := protocol.DecodeScanResponse(payload)
		if scan.Batch > 0 || p.limits.MaxResultSize > 0 {
			page.Filtered = 0 // HBase also counts a row as filtered if no cell follows its last partial result
		}
		stats.Scanned += page.Scanned + filteredRowWeight*page.Filtered
		for cells := range page.IterateResults() {
			err = cmp.Or(err, emit(cells))
		}
		if err != nil || page.RegionEnded || page.ScanEnded {
			return page.ScanEnded, err
		}
		request = protocol.NewNextPageRequest(page.ScannerID, request.Sequence+1, 0)
	}
}
