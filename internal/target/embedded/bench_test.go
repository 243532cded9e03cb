package embedded

import (
	"math/rand/v2"
	"testing"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/target"
)

const benchmarkRowCount = 1_000_000

func BenchmarkLoadAndFirstScan(b *testing.B) {
	blocks := generateBlocks(benchmarkRowCount)
	for b.Loop() {
		session, table := openDefaultTable(b)
		loadBlocks(b, table, blocks)
		if stats, err := table.Scan(b.Context(), fullScan, discardRows); err != nil || stats.Scanned != benchmarkRowCount {
			b.Fatalf("Scan returned %+v, %v; expected %d rows", stats, err, benchmarkRowCount)
		}
		requireNoError(b, session.Close(b.Context()))
	}
}

func BenchmarkSingleCalls(b *testing.B) {
	_, table := openDefaultTable(b)
	loadBlocks(b, table, generateBlocks(benchmarkRowCount))
	keys, puts := make([][]byte, 1<<16), make([]hbase.Mutation, 1<<16)
	for i := range keys {
		keys[i] = formatRowKey(rand.IntN(benchmarkRowCount))
		puts[i] = newPut(keys[i], "x")
	}
	getRow := func(i int) {
		if rows, _, err := table.Get(b.Context(), keys[i%len(keys):][:1], fullScan.Query); err != nil || len(rows[0]) == 0 {
			b.Errorf("Get returned %q, %v; expected a row", rows, err)
		}
	}
	scanRow := func(i int) {
		scan := fullScan
		scan.Start, scan.Limit = keys[i%len(keys)], 1
		if stats, err := table.Scan(b.Context(), scan, discardRows); err != nil || stats.Scanned != 1 {
			b.Errorf("Scan returned %+v, %v; expected 1 row", stats, err)
		}
	}
	putRow := func(i int) {
		_, err := table.Mutate(b.Context(), puts[i%len(puts)])
		requireNoError(b, err)
	}
	getRow(0) // sorts the loaded rows
	for _, benchmark := range []struct {
		name    string
		runCall func(int)
	}{
		{"get", getRow}, {"scan", scanRow}, {"put", putRow},
		{"put then get", func(i int) { putRow(i); getRow(i) }},
		{"put then scan", func(i int) { putRow(i); scanRow(i) }},
	} {
		b.Run(benchmark.name, func(b *testing.B) {
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				benchmark.runCall(i)
			}
		})
	}
}

func BenchmarkSessionWithTable(b *testing.B) {
	backend, schema := NewTarget(Options{}), newSchema(hbase.NewFamily("f"))
	for b.Loop() {
		session, _ := openTable(b, backend, target.SessionOptions{ID: "x"}, schema)
		requireNoError(b, session.Close(b.Context()))
	}
}
