package native

import (
	"context"
	"os"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"
	"golang.org/x/sync/errgroup"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/target"
)

var millionRows = rowSequence{rowCount: 1_000_000, valueSize: 104}

// measureThroughput reports rows per second and the CPU time of this process per run. prepare is not timed.
func measureThroughput(b *testing.B, rows int, prepare, run func()) {
	self, err := process.NewProcess(int32(os.Getpid()))
	requireNoError(b, err)
	getCPUSeconds := func() float64 {
		times, err := self.Times()
		requireNoError(b, err)
		return times.User + times.System
	}
	var cpuSeconds float64
	var wallTime time.Duration
	for b.Loop() {
		prepare()
		startTime, startCPUSeconds := time.Now(), getCPUSeconds()
		run()
		wallTime, cpuSeconds = wallTime+time.Since(startTime), cpuSeconds+getCPUSeconds()-startCPUSeconds
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(rows*b.N)/wallTime.Seconds(), "rows/s")
	b.ReportMetric(cpuSeconds/float64(b.N), "cpu-s/op")
}

func BenchmarkTable(b *testing.B) {
	const getCount = 200_000
	ctx, testTable := context.Background(), createTable(b, getSharedConfig(b))
	var blocks []hbase.Block
	for block, err := range millionRows.generateBlocks(nil) {
		requireNoError(b, err)
		blocks = append(blocks, block)
	}
	var keys [][]byte
	for row := range slices.Concat(blocks[:getCount/1000]...).IterateRows() {
		keys = append(keys, row.GetRowKey())
	}
	loadRows := func() { requireNoError(b, testTable.Load(ctx, iterateBlocks(blocks...), target.LoadOptions{})) }
	loadRows()
	b.Run("load", func(b *testing.B) {
		measureThroughput(b, millionRows.rowCount, func() { requireNoError(b, testTable.Truncate(ctx)) }, loadRows)
	})
	b.Run("scan", func(b *testing.B) {
		measureThroughput(b, millionRows.rowCount, func() {}, func() {
			_, err := testTable.Scan(ctx, hbase.Scan{Query: defaultQuery}, func(hbase.Block) error { return nil })
			requireNoError(b, err)
		})
	})
	b.Run("batched gets", func(b *testing.B) {
		measureThroughput(b, getCount, func() {}, func() {
			_, _, err := testTable.Get(ctx, keys, defaultQuery)
			requireNoError(b, err)
		})
	})
	b.Run("single gets by 16 workers", func(b *testing.B) {
		measureThroughput(b, getCount, func() {}, func() {
			var nextIndex atomic.Int64
			var workers errgroup.Group
			for range 16 {
				workers.Go(func() (err error) {
					for i := nextIndex.Add(1); i <= getCount && err == nil; i = nextIndex.Add(1) {
						_, _, err = testTable.Get(ctx, keys[i-1:i], defaultQuery)
					}
					return err
				})
			}
			requireNoError(b, workers.Wait())
		})
	})
}
