package engine

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/testutil/errtest"
)

func TestCellsExpireByRequestTime(t *testing.T) {
	f := newFixture(t, newSchema(func(f *hbase.Family) { f.TTLSeconds = 60 }))
	expiringPut := newMutation(hbase.Put, "r", "f:expiring=1")
	expiringPut.TTL = time.Second
	f.mutateRow(expiringPut)
	requireNoError(t, f.tryLoad(false, parseCells("r", hbase.TypePut, "f:loaded=2")))
	f.advanceTime(time.Second)
	f.mutateRow(newMutation(hbase.Append, "r", "f:expiring=+"))
	f.assertScan(fullScan, "r/f:expiring@1001000=1+ r/f:loaded@1000000=2")
	f.advanceTime(time.Second + time.Millisecond)
	f.assertScan(fullScan, "r/f:loaded@1000000=2") // the appended version inherited the cell TTL
	f.advanceTime(58 * time.Second)
	f.assertScan(fullScan, "")
}

func TestReadWarnsAboutExpiryWithinTolerance(t *testing.T) {
	f := newFixture(t, newSchema(func(f *hbase.Family) { f.TTLSeconds = 10 }))
	f.putCells("r", "f:a@5000=1")
	type getResult struct{ hasRow, hasWarning bool }
	for now, expected := range map[int64]getResult{6000: {true, false}, 14900: {true, true}, 15100: {false, true}, 17000: {}} {
		rows, stats, err := f.table.Get(t.Context(), [][]byte{[]byte("r")}, fullScan.Query, NewFixedTime(time.UnixMilli(now), time.Second))
		requireNoError(t, err)
		if actual := (getResult{len(rows[0]) > 0, stats.Warning != ""}); actual != expected {
			t.Errorf("at time %d the result is %+v, expected %+v", now, actual, expected)
		}
	}
}

func TestMutateReadsTimeUnderWriteLock(t *testing.T) {
	f := newFixture(t, newSchema(nil))
	f.requestTime.Now = func() time.Time {
		if f.table.mutex.TryRLock() {
			f.table.mutex.RUnlock()
			t.Error("Now was called without the write lock, so timestamps can be out of write order")
		}
		return time.UnixMilli(7)
	}
	f.putCells("r", "f:a=x")
	f.requestTime = NewFixedTime(time.UnixMilli(8), 0)
	f.assertScan(fullScan, "r/f:a@7=x")
}

func TestBulkLoadIsOrderedBetweenEarlierAndLaterPuts(t *testing.T) {
	f := newFixture(t, newSchema(nil))
	f.putCells("r", "f:a@5=put", "f:b@5=put")
	blocks := []hbase.Block{parseCells("r", hbase.TypePut, "f:c=first", "f:b@5=bulk", "f:a@5=bulk"), parseCells("r", hbase.TypePut, "f:c=last")}
	original := string(blocks[0])
	requireNoError(t, f.tryLoad(true, blocks...))
	f.putCells("r", "f:b@5=later")
	f.assertScan(fullScan, "r/f:a@5=bulk r/f:b@5=later r/f:c@1000000=last")
	if string(blocks[0]) != original {
		t.Error("BulkLoad modified a block")
	}
}

func TestRejectedMutationHasHBaseClassAndWritesNothing(t *testing.T) {
	f := newFixture(t, newSchema(nil))
	halfLimit := strings.Repeat("x", maxCellSize/2)
	f.putCells("r", "f:text=abc", "f:large="+halfLimit)
	for operation, test := range map[string]struct {
		mutation      hbase.Mutation
		expectedClass string
	}{
		"put to an unknown family":  {newMutation(hbase.Put, "r", "f:new=1", "g:a=1"), hbase.NoSuchFamily},
		"increment of text":         {newMutation(hbase.Increment, "r", "f:new=12345678", "f:text=12345678"), hbase.DoNotRetry},
		"empty row key":             {hbase.Mutation{}, hbase.IllegalArgument},
		"row key above the limit":   {hbase.Mutation{Row: make([]byte, hbase.MaxRowLength+1)}, hbase.IllegalArgument},
		"negative timestamp":        {newMutation(hbase.Put, "r", "f:new@-1=1"), hbase.IllegalArgument},
		"cell above the limit":      {newMutation(hbase.Put, "r", "f:new="+halfLimit+halfLimit), hbase.DoNotRetry},
		"append to above the limit": {newMutation(hbase.Append, "r", "f:large="+halfLimit, "f:new=1"), hbase.DoNotRetry},
	} {
		assertErrorClass(t, operation, f.tryMutate(test.mutation), test.expectedClass)
	}
	f.assertScan(f.newFilteredScan("ColumnPrefixFilter('new')"), "")
}

func TestUnsupportedErrorNamesItsCause(t *testing.T) {
	f := newFixture(t, newSchema(nil))
	f.putCells("a", "f:a=x")
	f.putCells("b", "f:a=x", "f:b=y")
	tryFilter := func(filterText string, reversed bool) error {
		scan := f.newFilteredScan(filterText)
		scan.Reversed = reversed
		_, _, err := f.tryScan(scan)
		return err
	}
	tryConfig := func(config map[string]string) error {
		return tryCreateTable(f.engine, "u", newSchema(func(f *hbase.Family) { f.Config = config }))
	}
	for expected, err := range map[string]error{
		"NEW_VERSION_BEHAVIOR":       tryConfig(map[string]string{"NEW_VERSION_BEHAVIOR": "true"}),
		"ENCRYPTION":                 tryConfig(map[string]string{"ENCRYPTION": "AES"}),
		"IS_MOB":                     tryConfig(map[string]string{"IS_MOB": "true"}),
		"time.to.purge.deletes":      tryConfig(map[string]string{"hbase.hstore.time.to.purge.deletes": "5"}),
		`\X`:                         tryFilter(`ValueFilter(=, 'regexstring:\X')`, false),
		"long on 1 bytes":            tryFilter("ValueFilter(=, 'long:1')", false),
		"MultiRowRangeFilter inside": tryFilter("SKIP MultiRowRangeFilter('a', true, 'b', true)", false),
		"loops forever":              tryFilter("FuzzyRowFilter('a', '0')", true),
	} {
		if _, ok := errors.AsType[*hbase.UnsupportedError](err); !ok || !strings.Contains(err.Error(), expected) {
			t.Errorf("actual error is %v, expected a *hbase.UnsupportedError containing %q", err, expected)
		}
	}
	requireNoError(t, tryConfig(map[string]string{"BLOCKCACHE": "false", "NEW_VERSION_BEHAVIOR": "false"}))
}

func TestCompactRejectsInfiniteSeekLoop(t *testing.T) {
	f := newFixture(t, newSchema(func(f *hbase.Family) { f.KeepDeletedCells = "TRUE" }))
	f.addMarker(hbase.TypeDeleteFamily, "f@5")
	f.addMarker(hbase.TypeDeleteColumn, "f:@5")
	f.flushTable()
	errtest.AssertErrorContains(t, f.table.Compact(f.requestTime), "loops forever")
}

func TestMemoryLimitAppliesUntilTruncate(t *testing.T) {
	f := newFixtureWithOptions(t, Options{MemoryLimit: 1 << 20}, newSchema(nil))
	block := parseCells("r", hbase.TypePut, "f:a="+strings.Repeat("x", 600<<10))
	requireNoError(t, f.tryLoad(false, block))
	for _, err := range []error{f.tryMutate(hbase.Mutation{Row: []byte("r"), Cells: block}), f.tryLoad(true, block)} {
		errtest.AssertErrorContains(t, err, "more than 1.0 MiB of cells in memory; use --target local")
	}
	requireNoError(t, f.table.Truncate())
	requireNoError(t, f.tryLoad(false, block))
}

func TestConcurrentRequestsLoseNoIncrement(t *testing.T) {
	const workerCount, iterationCount = 8, 200
	f := newFixture(t, newSchema(func(f *hbase.Family) { f.Versions = 3 }))
	f.requestTime = RequestTime{Now: time.Now}
	var block hbase.Block
	for i := range 100 {
		block = append(block, parseCells(fmt.Sprint(i), hbase.TypePut, "f:a=x")...)
	}
	scanInPages := func() error {
		scanner, err := f.table.OpenScanner(f.table.ListRegions()[0].ID, fullScan, f.requestTime)
		if err != nil {
			return err
		}
		defer scanner.Close()
		for page := (hbase.ScanPage{}); err == nil && !page.RegionEnded; {
			page, err = scanner.ReadPage(t.Context(), nil, 10, 0)
		}
		return err
	}
	increment := newMutation(hbase.Increment, "counter", "f:n="+string(binary.BigEndian.AppendUint64(nil, 1)))
	var group sync.WaitGroup
	for worker := range workerCount {
		group.Go(func() {
			for i := range iterationCount {
				err := f.tryMutate(increment)
				switch {
				case err != nil || i%20 != worker:
				case worker%3 == 0:
					err = scanInPages()
				case worker%3 == 1:
					err = f.tryLoad(false, block)
				default:
					err = f.table.Flush(f.requestTime)
				}
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	counter, _ := f.mutateRow(increment).Cells.SplitFirstCell()
	if actual := binary.BigEndian.Uint64(counter.GetValue()); actual != workerCount*iterationCount+1 {
		t.Errorf("the counter is %d, expected %d", actual, workerCount*iterationCount+1)
	}
}
