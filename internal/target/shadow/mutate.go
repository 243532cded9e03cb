package shadow

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/hbrun/hbrun/internal/hbase"
)

// assignTimestamps returns a copy of block with now in place of LatestTimestamp, except in
// TypeDeleteVersion markers, where LatestTimestamp selects the newest version.
func assignTimestamps(block hbase.Block, now int64) hbase.Block {
	block = bytes.Clone(block)
	for c := range block.IterateCells() {
		if c.GetTimestamp() == hbase.LatestTimestamp && c.GetType() != hbase.TypeDeleteVersion {
			c.SetTimestamp(now)
		}
	}
	return block
}

// assignMutationTimestamps replaces the cells of mutation with a copy.
func assignMutationTimestamps(mutation *hbase.Mutation, now int64, checkedCells hbase.Block) {
	if mutation.Kind == hbase.Put && len(checkedCells) > 0 {
		checkedCell, _ := checkedCells.SplitFirstCell()
		now = max(now, checkedCell.GetTimestamp()) // as a server does for a conditional put
	}
	mutation.Cells = assignTimestamps(mutation.Cells, now)
	if len(mutation.Cells) == 0 && mutation.Timestamp == hbase.LatestTimestamp {
		mutation.Timestamp = now
	}
}

func (t *table) Mutate(ctx context.Context, mutation hbase.Mutation) (hbase.MutationResult, error) {
	defer t.lockRow(mutation.Row)()
	start := t.session.estimateServerTime()
	checkedCells, checkErr := t.readCheckedCells(ctx, &mutation, start)
	currentCells, deltaErr := t.readDeltaColumns(ctx, &mutation, start)
	if err := cmp.Or(checkErr, deltaErr); err != nil {
		return hbase.MutationResult{}, err
	}
	parts := slices.Clone(mutation.ListParts())
	for i := range parts {
		t.recordMemstoreWrite(len(mutation.Row) + len(parts[i].Cells))
		assignMutationTimestamps(&parts[i], start.UnixMilli(), checkedCells)
	}
	if mutation.Kind == hbase.RowMutations {
		mutation.Parts = parts
	} else {
		mutation = parts[0]
	}
	actual, actualErr := t.actual.Mutate(ctx, mutation)
	if isFailure(actualErr) {
		t.markDiverged("a write failed")
		return actual, actualErr
	}
	if len(actual.Cells) > 0 {
		start = t.alignDeltaTimestamps(parts, currentCells, actual.Cells, start)
	}
	expected, expectedErr := t.getOracleSince(start).Mutate(ctx, mutation)
	mismatch, err := compareErrors(actualErr, expectedErr)
	if err != nil {
		return actual, err
	}
	mismatch = cmp.Or(mismatch, compareMutationResults(actual, expected))
	if mismatch == nil {
		return actual, actualErr
	}
	// The tables have diverged, whether or not a correct server can cause the mismatch.
	warning := cmp.Or(expected.Warning, actual.Warning)
	if warning == "" && t.divergenceWarning.Load() == nil {
		t.markDiverged("the results of a write differed")
		return actual, mismatch
	}
	actual.Warning = t.markDiverged(warning)
	return actual, actualErr
}

// readCheckedCells returns the oracle's cells that mutation checks. The read also rejects a check filter
// on which a server would hang.
func (t *table) readCheckedCells(ctx context.Context, mutation *hbase.Mutation, now time.Time) (hbase.Block, error) {
	switch check := mutation.Check; {
	case check == nil:
		return nil, nil
	case check.Filter != nil:
		return t.readOracleRow(ctx, mutation.Row, hbase.Query{Filter: check.Filter}, now)
	default:
		return t.readOracleRow(ctx, mutation.Row, hbase.Query{Columns: []hbase.Column{{Family: check.Family, Qualifier: check.Qualifier}}}, now)
	}
}

// readDeltaColumns returns the oracle's cells that mutation increments or appends to.
func (t *table) readDeltaColumns(ctx context.Context, mutation *hbase.Mutation, now time.Time) (hbase.Block, error) {
	var query hbase.Query
	for _, part := range mutation.ListParts() {
		if part.Kind.ReturnsCells() {
			for c := range part.Cells.IterateCells() {
				query.Columns = append(query.Columns, hbase.Column{Family: c.GetFamily(), Qualifier: c.GetQualifier()})
			}
		}
	}
	if len(query.Columns) == 0 {
		return nil, nil
	}
	return t.readOracleRow(ctx, mutation.Row, query, now)
}

// readOracleRow returns the newest versions that query selects.
func (t *table) readOracleRow(ctx context.Context, row []byte, query hbase.Query, now time.Time) (hbase.Block, error) {
	query.Versions, query.TimeRange = 1, hbase.AllTime
	switch rows, _, err := t.getOracleAt(now).Get(ctx, [][]byte{row}, query); {
	case err == nil:
		return rows[0], nil
	case isFailure(err):
		return nil, convertOracleError(err)
	}
	return nil, nil // the mutation itself causes the same RequestError
}

// alignDeltaTimestamps makes the oracle assign the timestamps that the server assigned to resultCells
// of an increment or append. It modifies the deltas in parts, and returns the request time for the oracle. If a
// column has a current version, a server uses the greater of its own time and that timestamp plus 1.
func (t *table) alignDeltaTimestamps(parts []hbase.Mutation, currentCells, resultCells hbase.Block, start time.Time) time.Time {
	now := start.UnixMilli()
	for c := range resultCells.IterateCells() {
		switch current := findColumn(currentCells, c); {
		case current == nil:
			for _, part := range parts {
				if delta := findColumn(part.Cells, c); delta != nil && part.Kind.ReturnsCells() {
					delta.SetTimestamp(c.GetTimestamp())
				}
			}
		case c.GetTimestamp() > current.GetTimestamp()+1:
			now = c.GetTimestamp()
			t.session.recordServerTimestamp(now)
		default:
			now = min(now, c.GetTimestamp())
		}
	}
	return time.UnixMilli(now)
}

// findColumn returns the first cell of block that has the column of reference, or nil.
func findColumn(block hbase.Block, reference hbase.Cell) hbase.Cell {
	for c := range block.IterateCells() {
		if hbase.IsSameColumn(c, reference) {
			return c
		}
	}
	return nil
}
