package embedded

import (
	"bytes"
	"cmp"
	"context"
	"sync"

	"github.com/hbrun/hbrun/internal/hbase"
)

// batchSize is the approximate number of bytes per call of emit. A batch can span regions.
const batchSize = 128 << 10

// batchPool exists because emitting an exact-size copy is cheaper than growing a new block per scan.
var batchPool = sync.Pool{New: func() any { return new(hbase.Block) }}

// Scan implements target.Table.
func (t *Table) Scan(ctx context.Context, scan hbase.Scan, emit func(hbase.Block) error) (stats hbase.ReadStats, _ error) {
	batch := batchPool.Get().(*hbase.Block)
	defer batchPool.Put(batch)
	scan.Batch = 0 // emit receives complete rows
	scanner := t.getTable().OpenTableScanner(scan, t.requestTime)
	defer scanner.Close()
	for {
		page, err := scanner.ReadPage(ctx, (*batch)[:0], 0, batchSize)
		stats = hbase.ReadStats{Scanned: stats.Scanned + page.Scanned, Warning: cmp.Or(stats.Warning, page.Warning)}
		if len(page.Cells) > 0 {
			*batch, err = page.Cells, emit(bytes.Clone(page.Cells))
		}
		if err != nil || page.ScanEnded {
			return stats, err
		}
	}
}
