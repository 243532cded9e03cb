package thrift

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/target"
)

type table struct {
	*Target
	name    string
	schema  hbase.Schema
	journal *journal

	adminMu sync.Mutex     // guards claim, and serializes altering, truncating and dropping
	claim   ownershipClaim // unused for an existing table
}

func (t *table) GetName() string { return t.name }

func (t *table) Mutate(ctx context.Context, mutation hbase.Mutation) (hbase.MutationResult, error) {
	if err := target.CheckMutationFeatures(&mutation, t.CheckFeature); err != nil {
		return hbase.MutationResult{}, err
	}
	// The gateway's own HBase client rejects the same mutations, but Thrift 2 omits the reason.
	if err := hbase.ValidateMutation(mutation); err != nil {
		return hbase.MutationResult{}, err
	}
	return t.service.mutateRow(ctx, t.name, mutation)
}

func (t *table) validateQuery(query hbase.Query) error {
	if err := hbase.ValidateQuery(query); err != nil || !query.Raw {
		return err
	}
	return t.CheckFeature(target.RawRead)
}

func (t *table) Get(ctx context.Context, keys [][]byte, query hbase.Query) ([]hbase.Block, hbase.ReadStats, error) {
	if err := t.validateQuery(query); err != nil {
		return nil, hbase.ReadStats{}, err
	}
	// Thrift 2 repeats the query for each key.
	querySize := cellOverhead
	for _, column := range query.Columns {
		querySize += len(column.Family) + len(column.Qualifier) + cellOverhead
	}
	if query.Filter != nil {
		querySize += 4 * len(query.Filter.String())
	}
	rows := make([]hbase.Block, 0, len(keys))
	for batchRows := initialBatchRows; len(keys) > 0; {
		keyCount := 0
		for requestSize := 0; keyCount < min(batchRows, len(keys)) && requestSize < batchBytes; keyCount++ {
			requestSize += querySize + len(keys[keyCount])
		}
		batch, err := t.service.getRows(ctx, t.name, keys[:keyCount], query)
		if err != nil {
			return nil, hbase.ReadStats{}, err
		}
		responseSize := 0
		for _, row := range batch {
			responseSize += len(row)
		}
		rows, keys, batchRows = append(rows, batch...), keys[keyCount:], computeBatchRows(keyCount, responseSize)
	}
	return rows, hbase.ReadStats{}, nil
}

func (t *table) Scan(ctx context.Context, scan hbase.Scan, emit func(hbase.Block) error) (hbase.ReadStats, error) {
	if err := t.validateQuery(scan.Query); err != nil {
		return hbase.ReadStats{}, err
	}
	return hbase.ReadStats{}, t.client.scanTable(ctx, t.service, t.name, scan, emit)
}

func (t *table) Flush(context.Context) error { return t.CheckFeature(target.Flush) }

// Compact is unsupported even in Thrift 1, whose majorCompact starts a minor compaction and does not wait.
func (t *table) Compact(context.Context) error { return t.CheckFeature(target.Compact) }

func (t *table) Split(context.Context, []byte) ([]byte, error) {
	return nil, t.CheckFeature(target.Split)
}
func (t *table) Merge(context.Context, []byte) ([]byte, error) {
	return nil, t.CheckFeature(target.Merge)
}
func (t *table) Move(context.Context, []byte) error { return t.CheckFeature(target.Move) }

func (t *table) Alter(ctx context.Context, alteration hbase.Alteration) error {
	if err := t.CheckFeature(target.Alter); err != nil {
		return err
	}
	t.adminMu.Lock()
	defer t.adminMu.Unlock()
	return serviceV2{t.client}.alterTable(ctx, t.name, alteration)
}

func (t *table) Truncate(ctx context.Context) error {
	if t.schema.Ownership == hbase.Existing {
		return fmt.Errorf("cannot truncate table %s: it is declared with existing: true", t.name)
	}
	t.adminMu.Lock()
	defer t.adminMu.Unlock()
	if err := t.requireOwnership(ctx); err != nil {
		return newOpaqueError("cannot truncate table "+t.name, err)
	}
	// Cancellation must not leave the table disabled or deleted.
	ctx = context.WithoutCancel(ctx)
	if err := t.service.disableTable(ctx, t.name); err != nil {
		return err
	}
	t.setCreationID(unknownCreationID) // Thrift 1 re-creates the table
	if err := t.service.truncateTable(ctx, t.name, t.schema); err != nil {
		return err
	}
	return t.recordCreationID(ctx)
}

func (t *table) Describe(ctx context.Context) (hbase.Description, error) {
	description, err := t.service.getDescriptor(ctx, t.name)
	if err != nil {
		return hbase.Description{}, err
	}
	if !t.client.endpoint.Version2 && t.schema.Ownership == hbase.Existing {
		description.IsPartial = true
		for i := range description.Families {
			setUnknownAttributesV1(&description.Families[i])
		}
	}
	description.Regions, err = t.service.getRegions(ctx, t.name)
	slices.SortFunc(description.Families, func(a, b hbase.Family) int { return strings.Compare(a.Name, b.Name) })
	slices.SortFunc(description.Regions, func(a, b hbase.Region) int { return slices.Compare(a.Start, b.Start) })
	return description, err
}
