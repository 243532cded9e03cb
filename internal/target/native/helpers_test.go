package native

import (
	"context"
	"crypto/rand"
	"fmt"
	"iter"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/filter"
	"github.com/hbrun/hbrun/internal/support/escape"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/testutil/hbasetest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var (
	testFamily   = []byte("f")
	defaultQuery = hbase.Query{Versions: 1, TimeRange: hbase.AllTime}
)

func requireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func assertEqual[T comparable](t testing.TB, actual, expected T) {
	t.Helper()
	if actual != expected {
		t.Errorf("actual %.300v, expected %.300v", fmt.Sprint(actual), fmt.Sprint(expected))
	}
}

func newID() string { return strings.ToLower(rand.Text()[:10]) }

func getSharedConfig(t testing.TB) Config {
	return Config{Quorum: []string{hbasetest.GetSharedServer(t).ZK}}
}

func dialTarget(t testing.TB, config Config) *Target {
	t.Helper()
	backend, err := Dial(t.Context(), config)
	requireNoError(t, err)
	t.Cleanup(func() { requireNoError(t, backend.Close()) })
	return backend
}

func openSession(t testing.TB, backend *Target, options target.SessionOptions) *session {
	t.Helper()
	options.ID = newID()
	opened, err := backend.OpenSession(t.Context(), options)
	requireNoError(t, err)
	t.Cleanup(func() { requireNoError(t, opened.Close(context.Background())) })
	return opened.(*session)
}

func newSchema(name string, ownership hbase.TableOwnership, versions int, splits ...string) hbase.Schema {
	schema := hbase.Schema{Name: name, Ownership: ownership, Families: []hbase.Family{hbase.NewFamily("f")}}
	schema.Families[0].Versions = versions
	for _, split := range splits {
		schema.Splits = append(schema.Splits, []byte(split))
	}
	return schema
}

func openTable(t testing.TB, s *session, schema hbase.Schema) *table {
	t.Helper()
	created, err := s.OpenTable(t.Context(), schema)
	requireNoError(t, err)
	return created.(*table)
}

func createTable(t testing.TB, config Config, splits ...string) *table {
	t.Helper()
	return openTable(t, openSession(t, dialTarget(t, config), target.SessionOptions{}), newSchema("t", hbase.Private, 1, splits...))
}

func newPutCell(row, qualifier string, timestamp int64, value string) hbase.Block {
	return hbase.Block{}.AppendKeyValue([]byte(row), testFamily, []byte(qualifier), timestamp, hbase.TypePut, []byte(value))
}

func newMutation(kind hbase.MutationKind, row, qualifier, value string) hbase.Mutation {
	return hbase.Mutation{Kind: kind, Row: []byte(row), Cells: newPutCell(row, qualifier, hbase.LatestTimestamp, value), Timestamp: hbase.LatestTimestamp}
}

func mustMutate(t testing.TB, testTable *table, mutation hbase.Mutation) hbase.MutationResult {
	t.Helper()
	result, err := testTable.Mutate(t.Context(), mutation)
	requireNoError(t, err)
	return result
}

func iterateBlocks(blocks ...hbase.Block) iter.Seq2[hbase.Block, error] {
	return func(yield func(hbase.Block, error) bool) {
		for _, block := range blocks {
			if !yield(block, nil) {
				return
			}
		}
	}
}

// formatCells formats each cell as row/qualifier=value.
func formatCells(cells hbase.Block) string {
	var formatted []string
	for cell := range cells.IterateCells() {
		formatted = append(formatted, fmt.Sprintf("%s/%s=%s", escape.FormatBinary(cell.GetRow()), cell.GetQualifier(), escape.FormatBinary(cell.GetValue())))
	}
	return strings.Join(formatted, " ")
}

func mustGet(t testing.TB, testTable *table, row string, query hbase.Query) hbase.Block {
	t.Helper()
	rows, _, err := testTable.Get(t.Context(), [][]byte{[]byte(row)}, query)
	requireNoError(t, err)
	return rows[0]
}

func mustScan(t testing.TB, testTable *table, request hbase.Scan) (allRows hbase.Block, stats hbase.ReadStats) {
	t.Helper()
	stats, err := testTable.Scan(t.Context(), request, func(rows hbase.Block) error {
		allRows = append(allRows, rows...)
		return nil
	})
	requireNoError(t, err)
	return allRows, stats
}

func mustParseFilter(t testing.TB, source string) filter.Filter {
	t.Helper()
	parsed, err := filter.ParseFilter(source)
	requireNoError(t, err)
	return parsed
}

// A rowSequence is a set of numbered rows, each with one cell whose value is derived from the key.
type rowSequence struct {
	rowCount, valueSize int
}

func (rowSequence) formatKey(i int) []byte { return fmt.Appendf(nil, "%08d", i) }

func (s rowSequence) formatValue(key []byte) string {
	return strings.Repeat(string(key), s.valueSize/len(key))
}

// generateBlocks yields the rows in pseudo-random order, and calls callback, unless nil, before each block.
func (s rowSequence) generateBlocks(callback func()) iter.Seq2[hbase.Block, error] {
	const prime, rowsPerBlock = 1_000_003, 1000
	return func(yield func(hbase.Block, error) bool) {
		for start := 0; start < s.rowCount; start += rowsPerBlock {
			block := make(hbase.Block, 0, rowsPerBlock*(s.valueSize+40))
			for i := start; i < min(start+rowsPerBlock, s.rowCount); i++ {
				key := s.formatKey(i * prime % s.rowCount)
				block = block.AppendKeyValue(key, testFamily, nil, hbase.LatestTimestamp, hbase.TypePut, []byte(s.formatValue(key)))
			}
			if callback != nil {
				callback()
			}
			if !yield(block, nil) {
				return
			}
		}
	}
}

// verifyByScan scans the table, and calls callback, unless nil, after each page.
func (s rowSequence) verifyByScan(t testing.TB, testTable *table, reversed bool, callback func()) {
	t.Helper()
	rowCount := 0
	_, err := testTable.Scan(t.Context(), hbase.Scan{Query: defaultQuery, Reversed: reversed}, func(rows hbase.Block) error {
		for cell := range rows.IterateCells() {
			expected := s.formatKey(rowCount)
			if reversed {
				expected = s.formatKey(s.rowCount - 1 - rowCount)
			}
			rowCount++
			if string(cell.GetRow()) != string(expected) || string(cell.GetValue()) != s.formatValue(expected) {
				return fmt.Errorf("row %s has an unexpected key or value, expected row %s", cell.GetRow(), expected)
			}
		}
		if callback != nil {
			callback()
		}
		return nil
	})
	requireNoError(t, err)
	assertEqual(t, rowCount, s.rowCount)
}

// verifyByGets reads one missing row and then all rows, in descending order.
func (s rowSequence) verifyByGets(t testing.TB, testTable *table) {
	t.Helper()
	var keys [][]byte
	for i := s.rowCount; i >= 0; i-- {
		keys = append(keys, s.formatKey(i))
	}
	rows, _, err := testTable.Get(t.Context(), keys, defaultQuery)
	requireNoError(t, err)
	assertEqual(t, len(rows[0]), 0)
	for i, key := range keys[1:] {
		if expected := newPutCell(string(key), "", 0, s.formatValue(key)); len(rows[i+1]) != len(expected) || formatCells(rows[i+1]) != formatCells(expected) {
			t.Fatalf("row %s is %.80s, expected %.80s", key, formatCells(rows[i+1]), formatCells(expected))
		}
	}
}
