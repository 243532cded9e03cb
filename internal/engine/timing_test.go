package engine

import (
	"strings"
	"testing"
	"time"

	"github.com/hbrun/hbrun/internal/hbase"
)

func TestScanWarnsOnlyAboutTimingDependentResults(t *testing.T) {
	type step = func(*fixture)
	newPutStep := func(cellText string) step { return func(f *fixture) { f.putCells("r", cellText) } }
	newDeleteStep := func(cellType hbase.CellType, marker string) step {
		return func(f *fixture) { f.addMarker(cellType, marker) }
	}
	putOld, putNew, putBackdated := newPutStep("f:a@1=old"), newPutStep("f:a@2=new"), newPutStep("f:a@3=late")
	putExpired := func(f *fixture) {
		mutation := newMutation(hbase.Put, "r", "f:a@2=new")
		mutation.TTL = time.Second
		f.mutateRow(mutation)
	}
	deleteNewest, deleteFamily := newDeleteStep(hbase.TypeDeleteVersion, "f:a"), newDeleteStep(hbase.TypeDeleteFamily, "f@5")
	flushTable, compactTable := (*fixture).flushTable, (*fixture).compactTable
	oldVersionScan, otherColumnScan := fullScan, fullScan
	oldVersionScan.TimeRange.To = 2
	otherColumnScan.Columns = []hbase.Column{{Family: []byte("f"), Qualifier: []byte("b")}}
	for _, test := range []struct {
		name        string
		maxVersions int
		steps       []step
		scan        hbase.Scan
		expected    timingWarning
	}{
		{"overwritten version", 1, []step{putOld, putNew}, fullScan, ""},
		{"deleted column", 1, []step{putOld, putNew, newDeleteStep(hbase.TypeDeleteColumn, "f:a")}, fullScan, ""},
		{"put above a marker", 1, []step{newDeleteStep(hbase.TypeDeleteFamily, "f@1"), putNew}, fullScan, ""},
		{"old version within the limit", 2, []step{putOld, putNew}, oldVersionScan, ""},
		{"old version beyond the limit", 1, []step{putOld, putNew}, oldVersionScan, versionLimitExceeded},
		{"old version dropped by an explicit flush", 1, []step{putOld, putNew, flushTable}, oldVersionScan, ""},
		{"old version in another file", 1, []step{putOld, flushTable, putNew}, oldVersionScan, versionLimitExceeded},
		{"exposed version within the limit", 2, []step{putOld, putNew, deleteNewest}, fullScan, ""},
		{"exposed version beyond the limit", 1, []step{putOld, putNew, deleteNewest}, fullScan, versionLimitExceeded},
		{"exposed version after a compaction", 1, []step{putOld, putNew, deleteNewest, flushTable, compactTable}, fullScan, versionLimitExceeded},
		{"version that never exceeded the limit", 1, []step{putNew, deleteNewest, putOld}, fullScan, ""},
		{"version below an expired version", 1, []step{putOld, putExpired}, fullScan, versionLimitExceeded},
		{"masked put", 1, []step{deleteFamily, putBackdated}, fullScan, maskedByDelete},
		{"masked put after a compaction", 1, []step{deleteFamily, putBackdated, flushTable, compactTable}, fullScan, maskedByDelete},
		{"masked put in an unselected column", 1, []step{deleteFamily, putBackdated}, otherColumnScan, ""},
		{"masked put below a newer version", 1, []step{deleteFamily, putBackdated, newPutStep("f:a@9=x")}, fullScan, ""},
		{"masked put that is deleted later", 1, []step{deleteFamily, putBackdated, newDeleteStep(hbase.TypeDeleteColumn, "f:a@4")}, fullScan, ""},
	} {
		f := newFixture(t, newSchema(func(f *hbase.Family) { f.Versions = test.maxVersions }))
		for _, runStep := range test.steps {
			runStep(f)
		}
		_, actual, err := f.tryScan(test.scan)
		if err != nil || !strings.HasSuffix(actual, string(test.expected)) || test.expected == "" && actual != "" {
			t.Errorf("%s: the warning is %q and the error %v; expected the warning %q", test.name, actual, err, test.expected)
		}
	}
}

func TestConditionalMutationReturnsWarningOfItsCheck(t *testing.T) {
	f := newFixture(t, newSchema(nil))
	f.addMarker(hbase.TypeDeleteColumn, "f:a@5")
	f.putCells("r", "f:a@3=late")
	checkedPut := newMutation(hbase.Put, "r", "f:b=1")
	checkedPut.Check = &hbase.Check{Family: []byte("f"), Qualifier: []byte("a")}
	const expected = "version 3 of f:a in row r was put after"
	if result := f.mutateRow(checkedPut); !result.Applied || !strings.HasPrefix(result.Warning, expected) {
		t.Errorf("the result is %+v, expected an applied mutation with the warning %q", result, expected)
	}
}
