package dryrun

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/embedded"
)

// A meteredReader counts the rows that its scans examine, and rejects a scan that would fill the block cache.
type meteredReader struct {
	target.RowReader
	scannedCount atomic.Int64
}

func (r *meteredReader) Scan(ctx context.Context, scan hbase.Scan, emit func(hbase.Block) error) (hbase.ReadStats, error) {
	if !scan.SkipsBlockCache || scan.Limit == 0 {
		return hbase.ReadStats{}, fmt.Errorf("expected a limit and SkipsBlockCache, actual %+v", scan)
	}
	stats, err := r.RowReader.Scan(ctx, scan, emit)
	r.scannedCount.Add(stats.Scanned)
	return stats, err
}

// sampleKeys samples a table with the sorted keys, each of which has one cell with valueSize bytes.
func sampleKeys(ctx context.Context, t rapid.TB, keys, splits [][]byte, valueSize, maxRows int) (sample *Sample, scannedCount int) {
	requireNoError := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	session, err := embedded.NewTarget(embedded.Options{}).OpenSession(ctx, target.SessionOptions{ID: "a"})
	requireNoError(err)
	table, err := session.OpenTable(ctx, hbase.Schema{Name: "t", Families: []hbase.Family{hbase.NewFamily("f")}, Splits: splits})
	requireNoError(err)
	var cells hbase.Block
	for _, key := range keys {
		cells = cells.AppendKeyValue(key, []byte("f"), nil, 1, hbase.TypePut, make([]byte, valueSize))
	}
	requireNoError(table.Load(ctx, func(yield func(hbase.Block, error) bool) { yield(cells, nil) }, target.LoadOptions{}))
	description, _ := table.Describe(ctx)
	reader := &meteredReader{RowReader: table}
	sample, err = readSample(ctx, reader, description.Regions, maxRows)
	requireNoError(err)
	return sample, int(reader.scannedCount.Load())
}

func TestSampleIsBoundedAndCoversEveryRegion(t *testing.T) {
	drawKeys := func(t *rapid.T, maxCount int) [][]byte {
		keys := rapid.SliceOfN(rapid.SliceOfN(rapid.SampledFrom([]byte{0, 1, 'a', 0xFF}), 1, 5), maxCount/2, maxCount).Draw(t, "keys")
		slices.SortFunc(keys, bytes.Compare)
		return slices.CompactFunc(keys, bytes.Equal)
	}
	rapid.Check(t, func(t *rapid.T) {
		keys, splits, maxRows := drawKeys(t, 300), drawKeys(t, rapid.IntRange(0, 8).Draw(t, "splits")), rapid.IntRange(1, 300).Draw(t, "maxRows")
		sample, _ := sampleKeys(t.Context(), t, keys, splits, 1, maxRows)
		findRegion := func(key []byte) int {
			index, _ := slices.BinarySearchFunc(splits, append(slices.Clip(key), 0), bytes.Compare)
			return index
		}
		hasSample := map[int]bool{}
		for i, row := range sample.Rows {
			hasSample[findRegion(row.GetRowKey())] = true
			if i > 0 && bytes.Compare(sample.Rows[i-1].GetRowKey(), row.GetRowKey()) >= 0 {
				t.Fatalf("the row %q is repeated or out of order", row.GetRowKey())
			}
		}
		if index := slices.IndexFunc(keys, func(key []byte) bool { return !hasSample[findRegion(key)] }); index >= 0 {
			t.Fatalf("no row of the region of %q was sampled", keys[index])
		}
		isComplete := len(sample.Rows) == len(keys)
		if sample.IsComplete != isComplete || len(keys) <= maxRows && !isComplete || len(sample.Rows) > max(maxRows, len(splits)+1) {
			t.Fatalf("sampled %d of %d rows, IsComplete = %t", len(sample.Rows), len(keys), sample.IsComplete)
		}
	})
}

func listNumberedKeys(count int) (keys [][]byte) {
	for i := range count {
		keys = append(keys, fmt.Appendf(nil, "a long common prefix %06d", i))
	}
	return keys
}

func TestSampleIsSpreadWithinARegion(t *testing.T) {
	const rowCount, maxRows = 50_000, 1000
	keys := listNumberedKeys(rowCount)
	sample, scannedCount := sampleKeys(t.Context(), t, keys, nil, 1, maxRows)
	var countByTenth [10]int
	for _, row := range sample.Rows {
		index, _ := slices.BinarySearchFunc(keys, row.GetRowKey(), bytes.Compare)
		countByTenth[index*10/rowCount]++
	}
	if slices.Min(countByTenth[:]) < maxRows/100 || scannedCount > 2*maxRows {
		t.Errorf("expected rows from each tenth of the table and at most %d examined, actual %v and %d", 2*maxRows, countByTenth, scannedCount)
	}
}

func TestSampleStopsAtTheByteLimit(t *testing.T) {
	const valueSize = 1 << 20
	sample, _ := sampleKeys(t.Context(), t, listNumberedKeys(100), nil, valueSize, MaxSampleRows)
	byteCount := 0
	for _, row := range sample.Rows {
		byteCount += len(row.Block)
	}
	if sample.IsComplete || byteCount > MaxSampleBytes+valueSize*concurrentScans {
		t.Errorf("expected a partial sample of about %d bytes, actual %d bytes, IsComplete = %t", MaxSampleBytes, byteCount, sample.IsComplete)
	}
}
