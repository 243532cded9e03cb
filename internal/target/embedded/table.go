package embedded

import (
	"cmp"
	"context"
	"iter"
	"time"

	"github.com/hbrun/hbrun/internal/engine"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/target"
)

// A Table implements target.Table. By default its requests use the session's clock.
type Table struct {
	session     *session
	table       *engine.Table
	requestTime engine.RequestTime
}

// WithRequestTime returns a view of the same table whose requests use requestTime.
func (t *Table) WithRequestTime(requestTime engine.RequestTime) *Table {
	return &Table{session: t.session, table: t.table, requestTime: requestTime}
}

// getTable resolves the name again if a program may have deleted and recreated the table.
func (t *Table) getTable() *engine.Table {
	if t.session.server.Load() != nil {
		if current, err := t.session.target.engine.OpenTable(t.table.GetName()); err == nil {
			return current
		}
	}
	return t.table
}

// GetName implements target.Table.
func (t *Table) GetName() string { return t.getTable().GetName().String() }

// Get implements target.Table.
func (t *Table) Get(ctx context.Context, keys [][]byte, query hbase.Query) ([]hbase.Block, hbase.ReadStats, error) {
	return t.getTable().Get(ctx, keys, query, t.requestTime)
}

// Mutate implements target.Table.
func (t *Table) Mutate(ctx context.Context, mutation hbase.Mutation) (hbase.MutationResult, error) {
	return t.getTable().Mutate(ctx, mutation, t.requestTime)
}

// Load implements target.Table.
func (t *Table) Load(ctx context.Context, blocks iter.Seq2[hbase.Block, error], options target.LoadOptions) error {
	if options.Bulk {
		return t.getTable().BulkLoad(ctx, blocks, t.requestTime)
	}
	if options.TTL > 0 {
		return t.putRows(ctx, blocks, options.TTL)
	}
	return t.getTable().Load(ctx, blocks, t.requestTime)
}

// putRows gives all cells the same server timestamp, as engine.Table.Load does.
func (t *Table) putRows(ctx context.Context, blocks iter.Seq2[hbase.Block, error], ttl time.Duration) error {
	now := t.requestTime.Now()
	requestTime := t.requestTime
	requestTime.Now = func() time.Time { return now }
	for block, err := range blocks {
		for row := range block.IterateRows() {
			err = cmp.Or(err, context.Cause(ctx))
			if err == nil {
				_, err = t.getTable().Mutate(ctx, hbase.Mutation{Row: row.GetRowKey(), Cells: row, Timestamp: hbase.LatestTimestamp, TTL: ttl}, requestTime)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Flush implements target.Table.
func (t *Table) Flush(context.Context) error { return t.getTable().Flush(t.requestTime) }

// Compact implements target.Table.
func (t *Table) Compact(context.Context) error { return t.getTable().Compact(t.requestTime) }

// Truncate implements target.Table.
func (t *Table) Truncate(context.Context) error { return t.getTable().Truncate() }

// Alter implements target.Table.
func (t *Table) Alter(_ context.Context, alteration hbase.Alteration) error {
	return t.getTable().Alter(t.requestTime, func(schema *hbase.Schema) error { return schema.ApplyAlteration(alteration) })
}

// Describe implements target.Table.
func (t *Table) Describe(context.Context) (hbase.Description, error) {
	return t.getTable().Describe(), nil
}
