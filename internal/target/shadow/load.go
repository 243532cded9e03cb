package shadow

import (
	"cmp"
	"context"
	"iter"
	"time"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/cellsort"
	"github.com/hbrun/hbrun/internal/target"
)

// loadBatchSize is the number of bytes that a load writes to both tables per acquisition of the table lock.
const loadBatchSize = 32 << 20

// Load holds no lock while it waits for blocks, which may come from a scan of this table.
func (t *table) Load(ctx context.Context, blocks iter.Seq2[hbase.Block, error], options target.LoadOptions) error {
	l := loader{table: t, options: options, now: t.session.estimateServerTime()}
	loadBlocks := l.loadInBatches
	if options.Bulk {
		loadBlocks = l.loadInBulk
	}
	err := loadBlocks(ctx, blocks)
	if err != nil {
		t.markDiverged("a load failed")
	}
	return err
}

type loader struct {
	*table
	options    target.LoadOptions
	now        time.Time
	batch      []hbase.Block
	batchBytes int
	// mayHaveDuplicates is true if a cell has an explicit timestamp equal to now. Assigning
	// timestamps can then give two cells the same key.
	mayHaveDuplicates bool
}

func (l *loader) addBlock(block hbase.Block) hbase.Block {
	now := l.now.UnixMilli()
	for c := range block.IterateCells() {
		l.mayHaveDuplicates = l.mayHaveDuplicates || c.GetTimestamp() == now
	}
	block = assignTimestamps(block, now)
	l.batch, l.batchBytes = append(l.batch, block), l.batchBytes+len(block)
	return block
}

func (l *loader) iterateBatch(yield func(hbase.Block, error) bool) {
	for _, block := range l.batch {
		if !yield(block, nil) {
			return
		}
	}
}

// loadActualTable keeps the last of duplicate cells, as the oracle does. A target may keep any of them.
func (l *loader) loadActualTable(ctx context.Context, expectedErr error) error {
	blocks := l.iterateBatch
	if l.mayHaveDuplicates {
		blocks = cellsort.SortBlocks(blocks, cellsort.Options{})
	}
	actualErr := l.actual.Load(ctx, blocks, l.options)
	mismatch, err := compareErrors(actualErr, expectedErr)
	if mismatch != nil {
		return mismatch
	}
	return cmp.Or(err, actualErr)
}

func (l *loader) loadInBatches(ctx context.Context, blocks iter.Seq2[hbase.Block, error]) error {
	for block, err := range blocks {
		if err != nil {
			return err
		}
		l.addBlock(block)
		if l.batchBytes >= loadBatchSize {
			if err := l.writeBatch(ctx); err != nil {
				return err
			}
		}
	}
	return l.writeBatch(ctx)
}

func (l *loader) writeBatch(ctx context.Context) error {
	defer l.lockTable()()
	l.recordMemstoreWrite(l.batchBytes)
	err := l.loadActualTable(ctx, l.oracle.Load(ctx, l.iterateBatch, l.options))
	l.batch, l.batchBytes = nil, 0
	return err
}

// loadInBulk streams to the oracle first, which enforces the memory limit and makes no cell visible
// before the last block.
func (l *loader) loadInBulk(ctx context.Context, blocks iter.Seq2[hbase.Block, error]) error {
	var unlock func() // set after the last block
	expectedErr := l.getOracleAt(l.now.Add(-maxClockSkew)).Load(ctx, func(yield func(hbase.Block, error) bool) {
		for block, err := range blocks {
			if !yield(l.addBlock(block), err) {
				return
			}
		}
		unlock = l.lockTable()
	}, l.options)
	if unlock == nil {
		return convertOracleError(expectedErr)
	}
	defer unlock()
	l.recordChange(l.batchBytes)
	l.recordFlush(1, false)
	return l.loadActualTable(ctx, expectedErr)
}
