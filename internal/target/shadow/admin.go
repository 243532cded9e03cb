package shadow

import (
	"context"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/target"
)

// Alter changes the oracle first, which rejects the attributes that it does not implement.
func (t *table) Alter(ctx context.Context, alteration hbase.Alteration) error {
	defer t.lockTable()()
	t.recordChange(0)
	expectedErr := t.getEarliestOracle().Alter(ctx, alteration)
	if isFailure(expectedErr) {
		return convertOracleError(expectedErr)
	}
	actualErr := t.actual.Alter(ctx, alteration)
	if actualErr == nil {
		t.recordFlush(0, true)
	}
	mismatch, err := compareErrors(actualErr, expectedErr)
	if mismatch != nil || err != nil {
		t.markDiverged("an alter failed")
	}
	if mismatch != nil {
		return mismatch
	}
	return actualErr
}

func (t *table) Split(ctx context.Context, row []byte) ([]byte, error) {
	return t.changeBoundary(ctx, row, target.Table.Split)
}

func (t *table) Merge(ctx context.Context, row []byte) ([]byte, error) {
	return t.changeBoundary(ctx, row, target.Table.Merge)
}

// changeBoundary lets the actual target select the boundary, and then repeats the change on the oracle.
func (t *table) changeBoundary(ctx context.Context, row []byte, change func(target.Table, context.Context, []byte) ([]byte, error)) ([]byte, error) {
	defer t.lockTable()()
	t.recordChange(0)
	oracle := t.getEarliestOracle()
	boundary, err := change(t.actual, ctx, row)
	if err != nil {
		if isFailure(err) {
			t.markDiverged("a split or merge failed")
		}
		return nil, err
	}
	t.recordFlush(0, false)
	if expected, err := change(oracle, ctx, boundary); err != nil || string(expected) != string(boundary) {
		t.markDiverged("the embedded engine could not repeat a split or merge")
	}
	return boundary, nil
}

func (t *table) Move(ctx context.Context, row []byte) error {
	defer t.lockTable()()
	t.recordFlush(0, len(row) == 0)
	return t.runAdminOperation(ctx, func(table target.Table, ctx context.Context) error { return table.Move(ctx, row) })
}
