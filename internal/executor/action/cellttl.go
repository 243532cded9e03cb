package action

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"iter"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/spec"
)

// HBase's protocols have one TTL per put, so cells with different TTLs are sent as separate puts.

var errBulkTTL = errors.New("a bulk load cannot write the ttl of a cell: remove bulk, or use the ttl of the family")

// requireCellTTL records the feature that a write of cells needs at pos, and reports whether any cell has a ttl.
func (c *Compiler) requireCellTTL(cells spec.Pairs[*spec.Cell], pos spec.Pos) bool {
	hasTTL := generators.HasCellTTL(cells)
	if hasTTL {
		c.RequireFeature(target.CellTTL, pos)
	}
	return hasTTL
}

// setCells sets the cells of a put whose TTL has been evaluated. If their TTLs differ, the request becomes a
// RowMutations, which is as atomic as the put.
func (w *writeRequest) setCells(cells *generators.Cells) {
	w.Cells = cells.Block
	if len(cells.TTLs) == 0 {
		return
	}
	groups, ttls := map[time.Duration]hbase.Block{}, cells.TTLs
	for cell := range cells.Block.IterateCells() {
		ttl := cmp.Or(ttls[0], w.TTL)
		groups[ttl], ttls = groups[ttl].AppendCell(cell), ttls[1:]
	}
	if len(groups) == 1 {
		w.TTL = cmp.Or(cells.TTLs[0], w.TTL)
		return
	}
	w.Kind, w.Cells, w.TTL = hbase.RowMutations, nil, 0
	for _, ttl := range slices.Sorted(maps.Keys(groups)) {
		w.Parts = append(w.Parts, hbase.Mutation{Kind: hbase.Put, Row: w.Row, Cells: groups[ttl], Timestamp: hbase.LatestTimestamp, TTL: ttl, Durability: w.Durability})
	}
}

const ttlSuffixSize = 8

func appendWithValue(block hbase.Block, cell hbase.Cell, value []byte) hbase.Block {
	return block.AppendKeyValue(cell.GetRow(), cell.GetFamily(), cell.GetQualifier(), cell.GetTimestamp(), cell.GetType(), value)
}

// appendTTLSuffixes returns the cells with their TTL after each value, where it stays with the cell during a sort.
func appendTTLSuffixes(cells *generators.Cells) hbase.Block {
	block, ttls := make(hbase.Block, 0, len(cells.Block)+ttlSuffixSize*len(cells.TTLs)), cells.TTLs
	var value []byte
	for cell := range cells.Block.IterateCells() {
		value = binary.BigEndian.AppendUint64(append(value[:0], cell.GetValue()...), uint64(ttls[0]))
		block, ttls = appendWithValue(block, cell, value), ttls[1:]
	}
	return block
}

// loadWithTTLs writes the blocks of appendTTLSuffixes in windows, with one load for each TTL in a window.
func (t *Table) loadWithTTLs(ctx context.Context, blocks iter.Seq2[hbase.Block, error], options target.LoadOptions) error {
	const maxWindowBytes = 16 << 20
	window, windowBytes := map[time.Duration]hbase.Block{}, 0
	for block, err := range blocks {
		if err != nil {
			return err
		}
		for cell := range block.IterateCells() {
			value := cell.GetValue()[:len(cell.GetValue())-ttlSuffixSize]
			ttl := time.Duration(binary.BigEndian.Uint64(cell.GetValue()[len(value):]))
			window[ttl] = appendWithValue(window[ttl], cell, value)
		}
		windowBytes += len(block)
		if windowBytes >= maxWindowBytes {
			if err := t.loadWindow(ctx, window, options); err != nil {
				return err
			}
			window, windowBytes = map[time.Duration]hbase.Block{}, 0
		}
	}
	return t.loadWindow(ctx, window, options)
}

// loadWindow runs its loads concurrently, because a TTL that depends on the record makes each load a single put.
func (t *Table) loadWindow(ctx context.Context, window map[time.Duration]hbase.Block, options target.LoadOptions) error {
	const maxConcurrentLoads = 16
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(maxConcurrentLoads)
	for ttl, block := range window {
		if groupCtx.Err() != nil {
			return cmp.Or(group.Wait(), context.Cause(ctx))
		}
		ttlOptions := options
		ttlOptions.TTL = ttl
		group.Go(func() error {
			return t.Handle.Load(ctx, func(yield func(hbase.Block, error) bool) { yield(block, nil) }, ttlOptions)
		})
	}
	return group.Wait()
}
