package engine

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/testutil/errtest"
)

var (
	encodedOne      = string(binary.BigEndian.AppendUint64(nil, 1))
	allVersionsScan = hbase.Scan{Versions: math.MaxInt32, TimeRange: hbase.AllTime, IncludeStart: true}
)

func keepTenVersions(f *hbase.Family) { f.Versions = 10 }

func (f *fixture) getFirstRegionID() hbase.RegionID { return f.table.ListRegions()[0].ID }

// mutateBatch returns one error per mutation.
func (f *fixture) mutateBatch(mutations ...hbase.Mutation) []error {
	errs := make([]error, len(mutations))
	report := func(index int, _ hbase.MutationResult, err error) { errs[index] = err }
	requireNoError(f.T, f.table.MutateBatch(f.Context(), f.getFirstRegionID(), mutations, f.requestTime, report))
	return errs
}

func (f *fixture) mutateAtomically(check *hbase.Check, mutations ...hbase.Mutation) (hbase.MutationResult, error) {
	return f.table.MutateAtomically(f.Context(), f.getFirstRegionID(), mutations, check, f.requestTime)
}

func TestBatchFailsOnlyInvalidMutations(t *testing.T) {
	schema := newSchema(nil, "m")
	schema.Attributes = map[string]string{hbase.CellSizeLimitAttribute: "100"}
	f := newFixture(t, schema)
	errs := f.mutateBatch(
		newMutation(hbase.Put, "a", "f:q=1"), newMutation(hbase.Put, "b", "f:q=1", "g:q=1"), newMutation(hbase.Put, "z", "f:q=1"),
		newMutation(hbase.Append, "a", "f:q=2"), newMutation(hbase.Append, "z", "f:q=2"),
		newMutation(hbase.Put, "c", "f:q=1"), newMutation(hbase.Put, "d", "f:q="+strings.Repeat("x", 100)),
	)
	for i, expectedClass := range []string{"", hbase.NoSuchFamily, hbase.FailedSanityCheck, "", hbase.WrongRegion, hbase.DoNotRetry, hbase.DoNotRetry} {
		if expectedClass == "" {
			requireNoError(t, errs[i])
		} else {
			assertErrorClass(t, fmt.Sprint("mutation ", i), errs[i], expectedClass)
		}
	}
	f.assertScan(fullScan, "a/f:q@1000001=12")
}

func TestBatchOfPutsDoesNotAllocatePerMutation(t *testing.T) {
	f := newFixture(t, newSchema(nil))
	f.requestTime.PreservesOrder = true
	var mutations []hbase.Mutation
	for i := range 1000 {
		mutations = append(mutations, newMutation(hbase.Put, fmt.Sprint(i), "f:q=1"))
	}
	if actual := testing.AllocsPerRun(5, func() { f.mutateBatch(mutations...) }); actual > 100 {
		t.Errorf("a batch of 1000 puts made %v allocations, expected at most 100", actual)
	}
}

func TestAtomicMutationsWriteAllOrNothing(t *testing.T) {
	f := newFixture(t, newSchema(nil))
	f.putCells("r", "f:text@5=m")
	_, err := f.mutateAtomically(nil, newMutation(hbase.Put, "r", "f:a=1"), newMutation(hbase.Increment, "r", "f:text="+encodedOne))
	assertErrorClass(t, "an increment of text", err, hbase.DoNotRetry)

	silentAppend := newMutation(hbase.Append, "r", "f:silent=s")
	silentAppend.OmitsResult = true
	mutations := []hbase.Mutation{newMutation(hbase.Append, "r", "f:text=n"), silentAppend, newMutation(hbase.Append, "r", "f:b=b")}
	var actual []string
	for _, check := range []hbase.Check{
		{Value: []byte("z"), Operator: hbase.CheckLess},
		{Value: []byte("a"), Operator: hbase.CheckLess, TimeRange: &hbase.TimeRange{To: 5}},
		{Value: []byte("a"), Operator: hbase.CheckLess},
	} {
		check.Family, check.Qualifier = []byte("f"), []byte("text")
		result, err := f.mutateAtomically(&check, mutations...)
		requireNoError(t, err)
		actual = append(actual, fmt.Sprint(result.Applied, formatCells(result.Cells)))
	}
	if expected := []string{"false []", "false []", "true [r/f:text@1000000=mn r/f:b@1000000=b]"}; !slices.Equal(actual, expected) {
		t.Errorf("the results are %q, expected %q", actual, expected)
	}
	f.assertScan(fullScan, "r/f:b@1000000=b r/f:silent@1000000=s r/f:text@1000000=mn")
}

func TestAppendInheritsTTLUnlessItHasOne(t *testing.T) {
	f := newFixture(t, newSchema(nil))
	put, extension := newMutation(hbase.Put, "r", "f:inherited=1", "f:replaced=1"), newMutation(hbase.Append, "r", "f:replaced=2")
	put.TTL, extension.TTL = time.Second, time.Minute
	f.mutateBatch(put, extension, newMutation(hbase.Append, "r", "f:inherited=2"))
	f.advanceTime(2 * time.Second)
	f.assertScan(fullScan, "r/f:replaced@1000001=12")
	f.advanceTime(time.Minute)
	f.assertScan(fullScan, "")
}

func TestCellReplacedInSameBatchDoesNotReappear(t *testing.T) {
	f := newFixture(t, newSchema(nil))
	expiring := newMutation(hbase.Put, "r", "f:q=expiring")
	expiring.TTL = time.Second
	f.mutateBatch(newMutation(hbase.Put, "r", "f:p=retained", "f:q=replaced"), expiring)
	f.advanceTime(time.Minute)
	f.assertScan(fullScan, "r/f:p@1000000=retained")
}

func TestPutAfterDeleteIsVisibleInEveryRound(t *testing.T) {
	t.Parallel()
	f := newFixture(t, newSchema(nil))
	f.requestTime = RequestTime{Now: time.Now, PreservesOrder: true}
	for round := range 1000 {
		f.mutateRow(newMutation(hbase.Delete, "r"))
		f.putCells("r", fmt.Sprint("f:q=", round))
		rows, _, err := f.table.Get(t.Context(), [][]byte{[]byte("r")}, fullScan.Query, f.requestTime)
		if err != nil || len(rows[0]) == 0 {
			t.Fatalf("round %d: the get returned %q, %v; expected the put", round, rows, err)
		}
		if c, _ := rows[0].SplitFirstCell(); c.GetTimestamp() > time.Now().UnixMilli()+1 {
			t.Fatalf("round %d: the timestamp %d is ahead of the clock", round, c.GetTimestamp())
		}
	}
}

func TestPreservedOrderChangesOnlyRacingTimestamps(t *testing.T) {
	deleteRow, put, appendText := newMutation(hbase.Delete, "r"), newMutation(hbase.Put, "r", "f:q=p"), newMutation(hbase.Append, "r", "f:q=a")
	deleteLatest, explicitDelete := deleteRow, deleteRow
	deleteLatest.Cells, explicitDelete.Timestamp = parseCells("r", hbase.TypeDeleteVersion, "f:q"), 1_000_000
	type requests = [][]hbase.Mutation
	for name, test := range map[string]struct {
		requests requests
		expected string
	}{
		"put after a delete":                  {requests{{deleteRow}, {put}}, "r/f:q@1000001=p"},
		"append after a delete":               {requests{{deleteRow}, {appendText}}, "r/f:q@1000001=a"},
		"put after a delete of a version":     {requests{{put}, {deleteLatest}, {put}}, "r/f:q@1000001=p"},
		"second delete":                       {requests{{deleteRow}, {put}, {deleteRow}}, ""},
		"put to another row":                  {requests{{deleteRow}, {newMutation(hbase.Put, "s", "f:q=p")}}, "s/f:q@1000000=p"},
		"put in the same request":             {requests{{deleteRow}, {deleteRow, put}}, ""},
		"put with an explicit timestamp":      {requests{{deleteRow}, {newMutation(hbase.Put, "r", "f:q@1000000=p")}}, ""},
		"delete with an explicit timestamp":   {requests{{explicitDelete}, {put}}, ""},
		"delete after fast appends":           {requests{{appendText}, {appendText}, {appendText}, {deleteRow}}, ""},
		"put after fast appends":              {requests{{appendText}, {appendText}, {newMutation(hbase.Put, "r", "f:p=p", "f:q=p")}}, "r/f:p@1000000=p r/f:q@1000001=p"},
		"delete after an append to a version": {requests{{newMutation(hbase.Put, "r", "f:q@2000000=p")}, {appendText}, {deleteRow}}, "r/f:q@2000001=pa"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, newSchema(nil))
			f.requestTime.PreservesOrder = true
			for _, mutations := range test.requests {
				_, err := f.mutateAtomically(nil, mutations...)
				requireNoError(t, err)
			}
			f.assertScan(fullScan, test.expected)
		})
	}
}

func TestWriteOrderDiscardsExpiredRows(t *testing.T) {
	f := newFixture(t, newSchema(nil))
	for i := range 10 * minPruneSize {
		f.advanceTime(time.Millisecond)
		f.requestTime.PreservesOrder = true
		f.mutateRow(newMutation(hbase.Delete, fmt.Sprint(i)))
	}
	if actual := len(f.table.order.rows); actual > minPruneSize {
		t.Errorf("the write order has %d rows, expected at most %d", actual, minPruneSize)
	}
}

func TestReadOnlyTableRejectsWritesButNotBulkLoads(t *testing.T) {
	schema := newSchema(nil)
	schema.Attributes = map[string]string{"READONLY": "true"}
	f := newFixture(t, schema)
	put := newMutation(hbase.Put, "r", "f:q@1=v")
	for _, err := range []error{f.tryMutate(put), f.mutateBatch(put)[0], f.tryLoad(false, put.Cells)} {
		errtest.AssertErrorContains(t, err, "region is read only")
	}
	requireNoError(t, f.tryLoad(true, put.Cells))
	f.assertScan(fullScan, "r/f:q@1=v")
}

func BenchmarkMutateBatch(b *testing.B) {
	table, err := NewEngine(Options{}).CreateTable(tableName, newSchema(nil))
	if err != nil {
		b.Fatal(err)
	}
	mutations := make([]hbase.Mutation, 1000)
	for i := range mutations {
		mutations[i] = newMutation(hbase.Put, fmt.Sprintf("%026d", i*7919%len(mutations)), "f:0="+strings.Repeat("v", 100))
	}
	requestTime := RequestTime{Now: time.Now, PreservesOrder: true}
	for b.Loop() {
		err := table.MutateBatch(b.Context(), table.ListRegions()[0].ID, mutations, requestTime, func(int, hbase.MutationResult, error) {})
		if err != nil || table.Truncate() != nil {
			b.Fatal(err)
		}
	}
}
