package native

import (
	"context"
	"iter"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/support/radixsort"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/native/bulkload"
)

// A load is sorted in windows, because a server inserts adjacent keys much faster than random ones. The
// first window is small, so that writing starts immediately.
const (
	initialWindowBytes = 256 << 10
	maxWindowBytes     = 16 << 20
	maxPutsPerBatch    = 4000 // a server logs a warning above 5000
	maxBatchBytes      = 1 << 20
)

func (t *table) Load(ctx context.Context, blocks iter.Seq2[hbase.Block, error], options target.LoadOptions) error {
	if options.Bulk {
		return bulkload.Load(ctx, bulkDestination{t}, blocks)
	}
	concurrency, err := t.getBatchConcurrency(ctx)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	l := &loader{
		table: t, options: protocol.EncodePutOptions(options.Durability, options.TTL), startTime: time.Now(),
		queue: make(chan *putBatch, 2*maxWindowBytes/maxBatchBytes),
	}
	for range concurrency {
		group.Go(func() error { return l.writeQueuedBatches(ctx) })
	}
	// blocks must run on the caller's goroutine. Passing its error to the group cancels the writers.
	err = l.enqueueBlocks(ctx, blocks)
	close(l.queue)
	group.Go(func() error { return err })
	return group.Wait()
}

// A loader writes a stream of rows as concurrent batches of puts.
type loader struct {
	table     *table
	options   protocol.PutOptions
	startTime time.Time
	queue     chan *putBatch
}

func (l *loader) enqueueBlocks(ctx context.Context, blocks iter.Seq2[hbase.Block, error]) error {
	var window []hbase.Block
	windowBytes, windowLimit := 0, initialWindowBytes
	for block, err := range blocks {
		if err != nil {
			return err
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		for row := range block.IterateRows() {
			window, windowBytes = append(window, row), windowBytes+len(row)
			if windowBytes < windowLimit {
				continue
			}
			if err := l.enqueueWindow(ctx, window); err != nil {
				return err
			}
			window, windowBytes, windowLimit = window[:0], 0, min(2*windowLimit, maxWindowBytes)
		}
	}
	return l.enqueueWindow(ctx, window)
}

func (l *loader) enqueueWindow(ctx context.Context, window []hbase.Block) error {
	for _, b := range shuffleBatches(l.splitIntoBatches(window)) {
		select {
		case l.queue <- b:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}

// splitIntoBatches sorts window by row key. The parts of a row keep their order and form one put.
func (l *loader) splitIntoBatches(window []hbase.Block) (batches []*putBatch) {
	sorted := make([]hbase.Block, len(window))
	var b *putBatch
	for i, entry := range radixsort.SortIndexes(len(window), func(index uint64) []byte { return window[index].GetRowKey() }) {
		sorted[i] = window[entry.Ref]
		if entry.IsDuplicate() {
			lastRow := &b.rows[len(b.rows)-1]
			*lastRow = (*lastRow)[:len(*lastRow)+1]
		} else {
			if b == nil || len(b.rows) == maxPutsPerBatch || b.byteCount >= maxBatchBytes {
				b = &putBatch{table: l.table, options: l.options, rows: make([]rowParts, 0, min(maxPutsPerBatch, len(window)-i))}
				batches = append(batches, b)
			}
			b.rows = append(b.rows, sorted[i:i+1])
		}
		b.byteCount += len(sorted[i])
	}
	return batches
}

func (l *loader) writeQueuedBatches(ctx context.Context) error {
	sender := batchSender{table: l.table}
	for b := range l.queue {
		if err := l.writeBatch(ctx, &sender, b); err != nil {
			return err
		}
	}
	return nil
}

// rowParts are the blocks that contain the cells of one row.
type rowParts []hbase.Block

type putBatch struct {
	table     *table
	options   protocol.PutOptions
	rows      []rowParts
	byteCount int
	// indeterminateRows may have been written, and a retry would add a second version.
	indeterminateRows []rowParts
}

func (b *putBatch) getActionCount() int          { return len(b.rows) }
func (b *putBatch) getRowKey(index int) []byte   { return b.rows[index][0].GetRowKey() }
func (b *putBatch) storeResult(int, hbase.Block) {}

func (b *putBatch) encodeAction(request *protocol.MultiBatch, index int) {
	request.AddPut(index, b.rows[index], b.options)
}

func (b *putBatch) handleIndeterminate(index int) (canRetry bool) {
	if b.table.findNonIdempotentCell(b.rows[index]...) == nil {
		return true
	}
	b.indeterminateRows = append(b.indeterminateRows, b.rows[index])
	return false
}
