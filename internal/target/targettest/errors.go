package targettest

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/filter"
	"github.com/hbrun/hbrun/internal/target"
)

func testCanceledCallsFail(t testing.TB, f *fixture) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	cell := newCell("canceled/row", "q", "value")
	_, _, getErr := f.table.Get(ctx, [][]byte{[]byte(boundKeys[0])}, newestVersionQuery)
	_, scanErr := f.table.Scan(ctx, newPrefixScan("bound/"), discardRows)
	loadErr := f.table.Load(ctx, iterateBlocks(newCell("canceled/load", "q", "value")), target.LoadOptions{})
	for method, err := range map[string]error{"Get": getErr, "Scan": scanErr, "Load": loadErr} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("%s with a canceled context returned %v, expected context.Canceled", method, err)
		}
	}

	// A write that does not block may complete despite the cancellation.
	if _, err := f.table.Mutate(ctx, newMutation(hbase.Put, cell)); err == nil {
		assertCells(t, "row after a canceled Mutate that returned no error", cell, f.getRows(t, "canceled/row")...)
	} else if !errors.Is(err, context.Canceled) {
		t.Errorf("Mutate with a canceled context returned %v, expected context.Canceled", err)
	}

	// A scan that is canceled while it runs may complete, but must not return a partial result without an error.
	ctx, cancel = context.WithCancel(t.Context())
	defer cancel()
	var rows hbase.Block
	_, err := f.table.Scan(ctx, newPrefixScan("large/"), func(batch hbase.Block) error {
		cancel()
		rows = append(rows, batch...)
		return nil
	})
	if err == nil {
		assertCells(t, "scan that was canceled and returned no error", f.largeRows, rows)
	} else if !errors.Is(err, context.Canceled) {
		t.Errorf("Scan that was canceled during emit returned %v, expected context.Canceled", err)
	}
	assertCells(t, "Get after the canceled calls", newCell(boundKeys[0], "q", boundKeys[0]), f.getRows(t, boundKeys[0])...)
}

func (f *fixture) tryGet(t testing.TB, query hbase.Query) error {
	_, _, err := f.table.Get(t.Context(), [][]byte{[]byte(boundKeys[0])}, query)
	return err
}

func (f *fixture) tryScan(t testing.TB, query hbase.Query) error {
	scan := newPrefixScan("bound/")
	scan.Query = query
	_, err := f.table.Scan(t.Context(), scan, discardRows)
	return err
}

func assertRejected(t testing.TB, request string, err error, expectedClass string) {
	t.Helper()
	if rejection, ok := errors.AsType[*hbase.RequestError](err); !ok || rejection.Class != expectedClass {
		t.Errorf("%s returned %T (%v), expected a *hbase.RequestError of class %s", request, err, err, expectedClass)
	}
}

func testRejectedRequestsReturnRequestError(t testing.TB, f *fixture) {
	const key = "rejected/row"
	unknownFamilyCell := hbase.Block{}.AppendKeyValue([]byte(key), []byte("unknown"), nil, hbase.LatestTimestamp, hbase.TypePut, nil)
	unknownFamilyQuery, invertedRangeQuery := newestVersionQuery, newestVersionQuery
	unknownFamilyQuery.Columns = []hbase.Column{{Family: []byte("unknown"), WholeFamily: true}}
	invertedRangeQuery.TimeRange = hbase.TimeRange{From: 2, To: 1}
	for _, test := range []struct {
		request       string
		err           error
		expectedClass string
	}{
		{"put to an unknown family", f.mutateRow(t, newMutation(hbase.Put, unknownFamilyCell)), hbase.NoSuchFamily},
		{"get of an unknown family", f.tryGet(t, unknownFamilyQuery), hbase.NoSuchFamily},
		{"scan of an unknown family", f.tryScan(t, unknownFamilyQuery), hbase.NoSuchFamily},
		{"put without cells", f.mutateRow(t, hbase.Mutation{Kind: hbase.Put, Row: []byte(key), Timestamp: hbase.LatestTimestamp}), hbase.IllegalArgument},
		{"put with a negative timestamp", f.mutateRow(t, newMutation(hbase.Put, newCellAt(key, "q", -1, hbase.TypePut, ""))), hbase.IllegalArgument},
		{"get with an inverted time range", f.tryGet(t, invertedRangeQuery), hbase.IllegalArgument},
		{"scan with an inverted time range", f.tryScan(t, invertedRangeQuery), hbase.IllegalArgument},
	} {
		assertRejected(t, test.request, test.err, test.expectedClass)
	}
	assertCells(t, "row after rejected writes", nil, f.getRows(t, key)...)
}

// useFeatures makes one request per feature and returns their errors. It omits the features that
// other tests cover and those that correspond to no request.
func (f *fixture) useFeatures(t testing.TB) map[target.Feature]error {
	const key = "feature/row"
	prefixFilter, err := filter.ParseFilter("PrefixFilter('bound/')")
	requireNoError(t, "ParseFilter", err)
	cell := newCell(key, "q", "value")
	ttlPut, filterCheckedPut := newMutation(hbase.Put, cell), newMutation(hbase.Put, cell)
	ttlPut.TTL, filterCheckedPut.Check = time.Hour, &hbase.Check{Filter: prefixFilter}
	checkedDelete := newMutation(hbase.Delete, newCellAt(key, "q", 1, hbase.TypeDeleteColumn, ""))
	checkedDelete.Check = &hbase.Check{Family: []byte(familyName), Qualifier: []byte("absent")}
	versionsQuery := hbase.Query{Versions: 2, TimeRange: hbase.AllTime}
	_, environmentErr := f.session.GetEnvironment()
	_, existingErr := f.session.OpenTable(t.Context(), newSchema(f.table.GetName(), hbase.Existing))
	ttlAppend, checkedAppend, unloggedPut := newMutation(hbase.Append, cell), newMutation(hbase.Append, cell), newMutation(hbase.Put, cell)
	ttlAppend.TTL, checkedAppend.Check, unloggedPut.Durability = time.Hour, checkedDelete.Check, hbase.SkipWAL
	errorsByFeature := map[target.Feature]error{
		target.RawRead:       f.tryScan(t, hbase.Query{Versions: 1, TimeRange: hbase.AllTime, Raw: true}),
		target.Durability:    f.mutateRow(t, unloggedPut),
		target.DeltaTTL:      f.mutateRow(t, ttlAppend),
		target.CheckedDelta:  f.mutateRow(t, checkedAppend),
		target.RowMutations:  f.mutateRow(t, newRowMutations(nil, newMutation(hbase.Put, cell))),
		target.AtomicDelta:   f.mutateRow(t, newRowMutations(nil, newMutation(hbase.Append, cell))),
		target.CellTTL:       f.mutateRow(t, ttlPut),
		target.FilterCheck:   f.mutateRow(t, filterCheckedPut),
		target.CheckedDelete: f.mutateRow(t, checkedDelete),
		target.DeleteVersion: f.mutateRow(t, newMutation(hbase.Delete, newCellAt(key, "q", 1, hbase.TypeDeleteVersion, ""))),
		target.GetVersions:   f.tryGet(t, versionsQuery),
		target.ScanVersions:  f.tryScan(t, versionsQuery),
		target.GetFilter:     f.tryGet(t, hbase.Query{Versions: 1, TimeRange: hbase.AllTime, Filter: prefixFilter}),
		target.TimeRanges:    f.tryScan(t, hbase.Query{Versions: 1, TimeRange: hbase.TimeRange{From: 1, To: 9}}),
		target.BulkLoad:      f.table.Load(t.Context(), iterateBlocks(newCell("feature/bulk", "q", "value")), target.LoadOptions{Bulk: true}),
		target.Flush:         f.table.Flush(t.Context()),
		target.Compact:       f.table.Compact(t.Context()),
		target.Exec:          environmentErr,
		target.ExistingTable: existingErr,
	}
	// These take seconds on a server, and have their own tests if they are supported.
	getError := func(_ []byte, err error) error { return err }
	for feature, useFeature := range map[target.Feature]func() error{
		target.Alter: func() error { return f.table.Alter(t.Context(), hbase.Alteration{}) },
		target.Split: func() error { return getError(f.table.Split(t.Context(), nil)) },
		target.Merge: func() error { return getError(f.table.Merge(t.Context(), nil)) },
		target.Move:  func() error { return f.table.Move(t.Context(), nil) },
	} {
		if !f.isSupported(feature) {
			errorsByFeature[feature] = useFeature()
		}
	}
	return errorsByFeature
}

func testFeaturesMatchCheckFeature(t testing.TB, f *fixture) {
	for _, feature := range target.Features {
		if err := f.backend.CheckFeature(feature); err != nil && !isUnsupported(err) {
			t.Errorf("CheckFeature(%q) returned a %T, expected nil or a non-nil *hbase.UnsupportedError", feature, err)
		}
	}
	for feature, err := range f.useFeatures(t) {
		if checkErr := f.backend.CheckFeature(feature); checkErr == nil && err != nil || checkErr != nil && !isUnsupported(err) {
			t.Errorf("CheckFeature(%q) returned %v, but a request that uses the feature returned %T (%v)", feature, checkErr, err, err)
		}
	}
	var expectedScanned int64
	if f.backend.CheckFeature(target.ScanMetrics) == nil {
		expectedScanned = int64(len(boundKeys))
	}
	stats, err := f.table.Scan(t.Context(), newPrefixScan("bound/"), discardRows)
	requireNoError(t, "Scan", err)
	if stats.Scanned != expectedScanned {
		t.Errorf("ReadStats.Scanned is %d, expected %d", stats.Scanned, expectedScanned)
	}
}
