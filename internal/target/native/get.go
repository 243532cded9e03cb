package native

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/rpc"
	"github.com/hbrun/hbrun/internal/support/radixsort"
	"github.com/hbrun/hbrun/internal/target/native/cluster"
)

const maxGetsPerBatch = 500

func (t *table) Get(ctx context.Context, keys [][]byte, query hbase.Query) ([]hbase.Block, hbase.ReadStats, error) {
	for _, key := range keys {
		if err := hbase.ValidateRow(key); err != nil {
			return nil, hbase.ReadStats{}, err
		}
	}
	if err := cmp.Or(hbase.ValidateQuery(query), t.session.target.checkFilterExists(query.Filter)); err != nil {
		return nil, hbase.ReadStats{}, err
	}
	rows := make([]hbase.Block, len(keys))
	var err error
	if len(keys) == 1 {
		rows[0], err = t.getSingleRow(ctx, protocol.Get{Row: keys[0], Query: query})
	} else {
		err = t.getRowsInBatches(ctx, keys, query, rows)
	}
	if err != nil {
		return nil, hbase.ReadStats{}, err
	}
	return rows, hbase.ReadStats{}, nil
}

func (t *table) getSingleRow(ctx context.Context, get protocol.Get) (hbase.Block, error) {
	var response protocol.GetResponse
	err := t.locator.RunWithRegion(ctx, get.Row, func(region *cluster.Region) error {
		request := protocol.EncodeGetRequest(protocol.GetRequest{Region: region.Specifier, Get: get})
		payload, err := t.cluster.CallRegionServer(ctx, region.Server, rpc.Request{Method: protocol.GetMethod, Payload: request})
		if err == nil {
			response, err = protocol.DecodeGetResponse(payload)
		}
		return err
	})
	return response.Cells, err
}

// getRowsInBatches stores the row of keys[i] in rows[i]. It sorts the keys, because a server reads
// adjacent keys much faster than random ones.
func (t *table) getRowsInBatches(ctx context.Context, keys [][]byte, query hbase.Query, rows []hbase.Block) error {
	concurrency, err := t.getBatchConcurrency(ctx)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(concurrency)
	encodedQuery := protocol.EncodeGetQuery(query)
	sorted := radixsort.SortIndexes(len(keys), func(index uint64) []byte { return keys[index] })
	for _, entries := range shuffleBatches(slices.Collect(slices.Chunk(sorted, maxGetsPerBatch))) {
		b := &getBatch{keys: keys, rows: rows, query: encodedQuery, entries: entries}
		group.Go(func() error { return (&batchSender{table: t}).sendBatch(ctx, b) })
	}
	return group.Wait()
}

// A getBatch reads the subset of keys that entries refer to, into the same indexes of rows.
type getBatch struct {
	keys    [][]byte
	rows    []hbase.Block
	query   protocol.GetQuery
	entries []radixsort.Entry
}

func (b *getBatch) getActionCount() int                      { return len(b.entries) }
func (b *getBatch) getRowKey(index int) []byte               { return b.keys[b.entries[index].Ref] }
func (b *getBatch) storeResult(index int, cells hbase.Block) { b.rows[b.entries[index].Ref] = cells }
func (b *getBatch) handleIndeterminate(int) (canRetry bool)  { return true }

func (b *getBatch) encodeAction(request *protocol.MultiBatch, index int) {
	request.AddGet(index, b.getRowKey(index), b.query)
}
