package targettest

import (
	"context"
	"errors"
	"testing"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/target"
)

func testCloseDropsOnlyOwnTables(t testing.TB, f *fixture) {
	supportsExisting := f.backend.CheckFeature(target.ExistingTable) == nil
	exactSchema := newSchema("contract_"+generateID(), hbase.Exact)
	table, err := f.session.OpenTable(t.Context(), exactSchema)
	requireNoError(t, "OpenTable with an exact name", err)
	if table.GetName() != exactSchema.Name {
		t.Errorf("GetName returned %q, expected %q", table.GetName(), exactSchema.Name)
	}
	owned := &fixture{table: table}
	cell := newCell("row", "q", "value")
	requireNoError(t, "Mutate", owned.mutateRow(t, newMutation(hbase.Put, cell)))

	otherSession := openSession(t, f.backend)
	_, err = otherSession.OpenTable(t.Context(), exactSchema)
	assertSetupError(t, "OpenTable with an exact name that is in use", err)
	if supportsExisting {
		existingSchema := newSchema(exactSchema.Name, hbase.Existing)
		existing, err := otherSession.OpenTable(t.Context(), existingSchema)
		requireNoError(t, "OpenTable of an existing table", err)
		assertSetupError(t, "Truncate of an existing table", existing.Truncate(t.Context()))
	}
	requireNoError(t, "Close of another session", otherSession.Close(t.Context()))
	assertCells(t, "row after another session closed", cell, owned.getRows(t, "row")...)

	canceledCtx, cancel := context.WithCancel(t.Context())
	cancel()
	requireNoError(t, "Close with a canceled context", f.session.Close(canceledCtx))
	nextSession := openSession(t, f.backend)
	if supportsExisting {
		_, err = nextSession.OpenTable(t.Context(), newSchema(f.table.GetName(), hbase.Existing))
		assertSetupError(t, "OpenTable of a closed session's private table", err)
	}
	owned.table, err = nextSession.OpenTable(t.Context(), exactSchema)
	requireNoError(t, "OpenTable with a closed session's exact name", err)
	assertCells(t, "row of the re-created table", nil, owned.getRows(t, "row")...)
	requireNoError(t, "second Close", f.session.Close(t.Context()))
	requireNoError(t, "Mutate after the previous owner closed twice", owned.mutateRow(t, newMutation(hbase.Put, cell)))
}

// assertSetupError requires an error that a scenario cannot match as an expected HBase exception.
func assertSetupError(t testing.TB, operation string, err error) {
	t.Helper()
	if _, isRequestError := errors.AsType[*hbase.RequestError](err); err == nil || isRequestError {
		t.Errorf("%s returned %T (%v), expected an error other than *hbase.RequestError", operation, err, err)
	}
}
