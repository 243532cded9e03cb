package engine

import (
	"slices"
	"testing"
	"time"

	"github.com/hbrun/hbrun/internal/hbase"
)

func TestGetSkipsCoveredFamilyMarkers(t *testing.T) {
	f := newFixture(t, newSchema(nil))
	for range 500 {
		f.putCells("r", "f:q=old")
		f.advanceTime(time.Second)
		f.mutateRow(newMutation(hbase.Delete, "r"))
		f.advanceTime(time.Second)
	}
	f.putCells("r", "f:\x00@5000000=b", "f:q@5000000=c")
	r := acquireRegionScanner(f.requestTime.resolveTime(), hbase.Scan{Query: hbase.Query{Versions: 1, TimeRange: hbase.AllTime}})
	r.ctx = t.Context()
	actual := formatCells(f.table.getRow(r, []byte("r"), f.table.allFamilies, true))
	if expected := []string{"r/f:\x00@5000000=b", "r/f:q@5000000=c"}; !slices.Equal(actual, expected) {
		t.Errorf("the row is %q, expected %q", actual, expected)
	}
	if stepCount := r.stores[0].sources[:1][0].stepCount; stepCount > 50 {
		t.Errorf("the get stepped over %d cells, expected at most 50", stepCount)
	}
}
