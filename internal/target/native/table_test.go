package native

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/target"
)

const encodedOne = "\x00\x00\x00\x00\x00\x00\x00\x01"

func TestMutations(t *testing.T) {
	testTable := openTable(t, openSession(t, dialTarget(t, getSharedConfig(t)), target.SessionOptions{}), newSchema("t", hbase.Private, 3))
	versionsQuery := hbase.Query{Versions: 3, TimeRange: hbase.AllTime}

	t.Run("increments and appends return the new cells", func(t *testing.T) {
		for range 2 {
			mustMutate(t, testTable, newMutation(hbase.Increment, "n", "a", encodedOne))
			mustMutate(t, testTable, newMutation(hbase.Append, "n", "b", "x"))
		}
		assertEqual(t, formatCells(mustMutate(t, testTable, newMutation(hbase.Increment, "n", "a", encodedOne)).Cells), `n/a=\x00\x00\x00\x00\x00\x00\x00\x03`)
		assertEqual(t, formatCells(mustMutate(t, testTable, newMutation(hbase.Append, "n", "b", "y")).Cells), "n/b=xxy")
	})
	t.Run("a check determines whether a write is applied", func(t *testing.T) {
		putWithCheck := func(value string, condition hbase.Check) bool {
			mutation := newMutation(hbase.Put, "c", "a", value)
			mutation.Check = &condition
			return mustMutate(t, testTable, mutation).Applied
		}
		isAbsent := hbase.Check{Family: testFamily, Qualifier: []byte("a")}
		assertEqual(t, putWithCheck("1", isAbsent), true)
		assertEqual(t, putWithCheck("2", isAbsent), false)
		assertEqual(t, putWithCheck("3", hbase.Check{Family: testFamily, Qualifier: []byte("a"), Value: []byte("1")}), true)
		assertEqual(t, putWithCheck("4", hbase.Check{Filter: mustParseFilter(t, "ValueFilter(=, 'binary:0')")}), false)
		assertEqual(t, formatCells(mustGet(t, testTable, "c", defaultQuery)), "c/a=3")
	})
	t.Run("versions, time ranges and deletes", func(t *testing.T) {
		row := []byte("v")
		mustMutate(t, testTable, hbase.Mutation{Row: row, Cells: slices.Concat(newPutCell("v", "a", 1, "1"), newPutCell("v", "a", 2, "2"), newPutCell("v", "a", 3, "3"))})
		assertEqual(t, formatCells(mustGet(t, testTable, "v", hbase.Query{Versions: 3, TimeRange: hbase.TimeRange{From: 1, To: 3}})), "v/a=2 v/a=1")
		deleteLatestMarker := hbase.Block{}.AppendKeyValue(row, testFamily, []byte("a"), hbase.LatestTimestamp, hbase.TypeDeleteVersion, nil)
		mustMutate(t, testTable, hbase.Mutation{Kind: hbase.Delete, Row: row, Cells: deleteLatestMarker, Timestamp: hbase.LatestTimestamp})
		mustMutate(t, testTable, hbase.Mutation{Kind: hbase.Delete, Row: row, Timestamp: 1})
		assertEqual(t, formatCells(mustGet(t, testTable, "v", versionsQuery)), "v/a=2")
	})
	t.Run("the TTL of a cell starts at its timestamp", func(t *testing.T) {
		oneHourAgo := time.Now().Add(-time.Hour).UnixMilli()
		mustMutate(t, testTable, hbase.Mutation{Row: []byte("e"), Cells: newPutCell("e", "expired", oneHourAgo, "1"), TTL: time.Minute})
		mustMutate(t, testTable, hbase.Mutation{Row: []byte("e"), Cells: newPutCell("e", "live", oneHourAgo, "1"), TTL: 2 * time.Hour})
		assertEqual(t, formatCells(mustGet(t, testTable, "e", defaultQuery)), "e/live=1")
	})
	t.Run("an empty qualifier selects one column", func(t *testing.T) {
		mustMutate(t, testTable, hbase.Mutation{Row: []byte("q"), Cells: slices.Concat(newPutCell("q", "", 1, "1"), newPutCell("q", "a", 1, "2"), newPutCell("q", "b", 1, "3"))})
		query := defaultQuery
		query.Columns = []hbase.Column{{Family: testFamily}, {Family: testFamily, Qualifier: []byte("b")}}
		assertEqual(t, formatCells(mustGet(t, testTable, "q", query)), "q/=1 q/b=3")
	})
}

func TestInvalidRequestsReturnRequestError(t *testing.T) {
	testTable := createTable(t, getSharedConfig(t))
	mustMutate(t, testTable, newMutation(hbase.Put, "r", "text", "abc"))
	invalidCell := hbase.Block{}.AppendKeyValue([]byte("r"), []byte("nope"), nil, 1, hbase.TypePut, nil)
	invalidQuery := hbase.Query{Columns: []hbase.Column{{Family: []byte("nope"), WholeFamily: true}}, Versions: 1, TimeRange: hbase.AllTime}
	tryMutate := func(mutation hbase.Mutation) error { _, err := testTable.Mutate(t.Context(), mutation); return err }
	tryGet := func(keys ...[]byte) error { _, _, err := testTable.Get(t.Context(), keys, invalidQuery); return err }
	_, scanErr := testTable.Scan(t.Context(), hbase.Scan{Query: invalidQuery}, nil)
	for _, test := range []struct {
		name  string
		err   error
		class string
	}{
		{"a put in an unknown family", tryMutate(hbase.Mutation{Row: []byte("r"), Cells: invalidCell}), hbase.NoSuchFamily},
		{"a load in an unknown family", testTable.Load(t.Context(), iterateBlocks(invalidCell), target.LoadOptions{}), hbase.NoSuchFamily},
		{"a get in an unknown family", tryGet([]byte("r")), hbase.NoSuchFamily},
		{"gets in an unknown family", tryGet([]byte("r"), []byte("s")), hbase.NoSuchFamily},
		{"a scan in an unknown family", scanErr, hbase.NoSuchFamily},
		{"a get with an empty key", tryGet(nil), hbase.IllegalArgument},
		{"a counter that is not eight bytes", tryMutate(newMutation(hbase.Increment, "r", "text", encodedOne)), hbase.DoNotRetry},
		{"a cell above the server's limit", tryMutate(newMutation(hbase.Put, "r", "a", strings.Repeat("x", 11<<20))), hbase.DoNotRetry},
	} {
		requestError, ok := errors.AsType[*hbase.RequestError](test.err)
		if !ok || requestError.Class != test.class || requestError.Message == "" || strings.Contains(requestError.Message, "\n") {
			t.Errorf("%s: error %v, expected a single-line RequestError of class %s", test.name, test.err, test.class)
		}
	}
}

func TestLoad(t *testing.T) {
	testTable := createTable(t, getSharedConfig(t), "00010000", "00020000")
	t.Run("rows are written to all regions", func(t *testing.T) {
		rows := rowSequence{rowCount: 30_000, valueSize: 96}
		requireNoError(t, testTable.Load(t.Context(), rows.generateBlocks(nil), target.LoadOptions{}))
		rows.verifyByScan(t, testTable, false, nil)
		rows.verifyByScan(t, testTable, true, nil)
		rows.verifyByGets(t, testTable)
	})
	t.Run("the parts of a row in different blocks are all written", func(t *testing.T) {
		blocks := iterateBlocks(newPutCell("p1", "a", 1, "1"), newPutCell("p2", "a", 1, "2"), newPutCell("p1", "b", 1, "3"), newPutCell("p1", "c", 1, "4"))
		requireNoError(t, testTable.Load(t.Context(), blocks, target.LoadOptions{}))
		rows, _ := mustScan(t, testTable, hbase.Scan{Query: defaultQuery, Start: []byte("p")})
		assertEqual(t, formatCells(rows), "p1/a=1 p1/b=3 p1/c=4 p2/a=2")
	})
	t.Run("an input error ends the load", func(t *testing.T) {
		inputErr := errors.New("input error")
		assertEqual(t, testTable.Load(t.Context(), func(yield func(hbase.Block, error) bool) { yield(nil, inputErr) }, target.LoadOptions{}), inputErr)
	})
}

func TestFlushCompactTruncateAndDescribe(t *testing.T) {
	schema := newSchema("t", hbase.Private, 1, "m")
	declared := &schema.Families[0]
	declared.Compression, declared.BloomFilter = "GZ", "ROWPREFIX_FIXED_LENGTH"
	declared.Config = map[string]string{
		"RowPrefixBloomFilter.prefix_length": "1", "BLOCKCACHE": "false",
		"INDEX_BLOCK_ENCODING": "NONE", "REPLICATION_SCOPE": "0", // the server would add these two
	}
	testTable := openTable(t, openSession(t, dialTarget(t, getSharedConfig(t)), target.SessionOptions{}), schema)
	requireNoError(t, errors.Join(testTable.Flush(t.Context()), testTable.Compact(t.Context())))

	// A delete marker masks a later put with an older timestamp, until a major compaction removes it.
	for _, row := range []string{"a", "z"} {
		mustMutate(t, testTable, hbase.Mutation{Kind: hbase.Delete, Row: []byte(row), Timestamp: 10})
	}
	putAndScan := func() string {
		requireNoError(t, testTable.Load(t.Context(), iterateBlocks(newPutCell("a", "q", 5, "1"), newPutCell("z", "q", 5, "1")), target.LoadOptions{}))
		rows, _ := mustScan(t, testTable, hbase.Scan{Query: defaultQuery})
		return formatCells(rows)
	}
	requireNoError(t, testTable.Flush(t.Context()))
	assertEqual(t, putAndScan(), "")
	requireNoError(t, errors.Join(testTable.Flush(t.Context()), testTable.Compact(t.Context())))
	assertEqual(t, putAndScan(), "a/q=1 z/q=1")

	requireNoError(t, testTable.Truncate(t.Context()))
	assertEqual(t, len(mustGet(t, testTable, "z", defaultQuery)), 0)
	description, err := testTable.Describe(t.Context())
	requireNoError(t, err)
	expected := hbase.Description{Families: schema.Families, Regions: []hbase.Region{{Stop: []byte("m")}, {Start: []byte("m")}}}
	description.Attributes = nil // the ownership tag, and what the master adds
	if diff := cmp.Diff(expected, description); diff != "" {
		t.Error(diff)
	}
}
