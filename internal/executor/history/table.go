package history

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/target"
)

// A table records the gets and mutations of a target.Table.
type table struct {
	target.Table
	recorder *Recorder
	name     string
	families []hbase.Family
	rows     map[string]*row
}

func (t *table) Get(ctx context.Context, keys [][]byte, query hbase.Query) ([]hbase.Block, hbase.ReadStats, error) {
	if err := validateQuery(query); err != nil {
		return nil, hbase.ReadStats{}, err
	}
	if t.recorder.hasViolation() {
		return t.Table.Get(ctx, keys, query)
	}
	if err := t.recorder.limitMemory(ctx); err != nil {
		return nil, hbase.ReadStats{}, err
	}
	calls, responses := map[string]*call{}, map[string][]*operation{}
	sortedKeys := slices.CompactFunc(slices.SortedFunc(slices.Values(keys), bytes.Compare), bytes.Equal)
	defer func() {
		for _, key := range sortedKeys[:len(calls)] {
			calls[string(key)].finishCall(responses[string(key)]...)
		}
	}()
	// Calls begin in key order, so that two gets never wait for each other.
	for _, key := range sortedKeys {
		c, err := t.beginCall(ctx, key, &operation{columns: query.Columns, hasResponse: true})
		if err != nil {
			return nil, hbase.ReadStats{}, err
		}
		calls[string(key)] = c
	}
	blocks, stats, err := t.Table.Get(ctx, keys, query)
	for i := 0; err == nil && i < len(keys); i++ {
		read := calls[string(keys[i])].operation
		read.response, responses[string(keys[i])] = slices.Clone(blocks[i]), []*operation{read}
	}
	return blocks, stats, err
}

func (t *table) Mutate(ctx context.Context, mutation hbase.Mutation) (hbase.MutationResult, error) {
	if err := validateMutation(&mutation); err != nil {
		return hbase.MutationResult{}, err
	}
	if t.recorder.hasViolation() {
		return t.Table.Mutate(ctx, mutation)
	}
	if err := t.recorder.limitMemory(ctx); err != nil {
		return hbase.MutationResult{}, err
	}
	write := &operation{mutation: cloneMutation(mutation)}
	c, err := t.beginCall(ctx, mutation.Row, write)
	if err != nil {
		return hbase.MutationResult{}, err
	}
	response, err := t.Table.Mutate(ctx, mutation)
	c.finishCall(write.listOutcomes(response, err)...)
	return response, err
}

// cloneMutation copies the cells, whose buffer the caller may reuse.
func cloneMutation(mutation hbase.Mutation) *hbase.Mutation {
	mutation.Cells, mutation.Parts = slices.Clone(mutation.Cells), slices.Clone(mutation.Parts)
	for i := range mutation.Parts {
		mutation.Parts[i].Cells = slices.Clone(mutation.Parts[i].Cells)
	}
	return &mutation
}

// listOutcomes returns the operations that describe a write with this result.
func (o *operation) listOutcomes(response hbase.MutationResult, err error) []*operation {
	if _, isRejected := errors.AsType[*hbase.RequestError](err); isRejected {
		return nil
	}
	if err != nil {
		return []*operation{o.makeOptional()}
	}
	outcomes := []*operation{o}
	o.isApplied = response.Applied
	if o.mutation.HasDelta() {
		// A nonce prevents a second application, but the retry returns the row as it is by then.
		o.hasResponse = response.LostAttempts == 0
		if o.hasResponse {
			o.response = slices.Clone(response.Cells)
		}
		return outcomes
	}
	// The client retries a put or a delete. Each attempt may be applied, with other writes in between.
	for range min(response.LostAttempts, maxPendingWrites/2) {
		outcomes = append(outcomes, o.makeOptional())
	}
	return outcomes
}
