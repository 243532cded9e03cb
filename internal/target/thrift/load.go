package thrift

import (
	"cmp"
	"context"
	"iter"

	"golang.org/x/sync/errgroup"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/target"
)

const (
	maxConcurrentPuts = 4
	// cellOverhead is the maximum number of bytes that Thrift's encoding adds to a cell.
	cellOverhead = 32
)

func (t *table) Load(ctx context.Context, blocks iter.Seq2[hbase.Block, error], options target.LoadOptions) error {
	if options.Bulk {
		return t.client.checkFeature(target.BulkLoad)
	}
	if err := target.CheckMutationFeatures(&hbase.Mutation{Durability: options.Durability}, t.CheckFeature); err != nil {
		return err
	}
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(maxConcurrentPuts)
	for batch, err := range iterateBatches(blocks) {
		if err != nil {
			_ = group.Wait() // the source's error takes precedence
			return err
		}
		for _, call := range t.service.preparePuts(t.name, batch, options) {
			if groupCtx.Err() != nil {
				return cmp.Or(group.Wait(), context.Cause(ctx))
			}
			// A failure does not cancel calls in flight, so that none is applied after Load returns.
			group.Go(func() error { return call(ctx) })
		}
	}
	return group.Wait()
}

// iterateBatches regroups cells into batches of at most batchBytes, or of one larger cell.
func iterateBatches(blocks iter.Seq2[hbase.Block, error]) iter.Seq2[[]hbase.Cell, error] {
	return func(yield func([]hbase.Cell, error) bool) {
		var batch []hbase.Cell
		batchSize := 0
		for block, err := range blocks {
			if err != nil {
				yield(nil, err)
				return
			}
			for cell := range block.IterateCells() {
				cellSize := len(cell) + cellOverhead
				if batchSize+cellSize > batchBytes && len(batch) > 0 {
					if !yield(batch, nil) {
						return
					}
					batch, batchSize = nil, 0
				}
				batch, batchSize = append(batch, cell), batchSize+cellSize
			}
		}
		if len(batch) > 0 {
			yield(batch, nil)
		}
	}
}
