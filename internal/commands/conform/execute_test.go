package conform

import (
	"context"
	"errors"
	"testing"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/filter"
	"github.com/hbrun/hbrun/internal/target"
)

// A remoteTable converts an UnsupportedError of a scan to an exception, as `hbrun serve` does.
type remoteTable struct{ target.Table }

func (r remoteTable) Scan(ctx context.Context, scan hbase.Scan, emit func(hbase.Block) error) (hbase.ReadStats, error) {
	stats, err := r.Table.Scan(ctx, scan, emit)
	if _, ok := errors.AsType[*hbase.UnsupportedError](err); ok {
		err = &hbase.RequestError{Class: hbase.DoNotRetry, Message: err.Error()}
	}
	return stats, err
}

func TestOnlyServerRejectionOfHBaseBugIsSkipped(t *testing.T) {
	backend := newWrappingTarget(func(table target.Table) target.Table { return remoteTable{table} })
	put := step{action: actionPut, rows: [][]byte{[]byte("r")}, cells: []stepCell{{family: []byte("f"), value: []byte("x")}}}
	for text, expected := range map[string]bool{"ValueFilter(=, 'long:1')": true, `ValueFilter(=, 'regexstring:\X')`: false} {
		tree, err := filter.ParseFilter(text)
		requireNoError(t, err)
		scan := step{action: actionScan, Versions: 1, TimeRange: hbase.AllTime, Filter: tree}
		schema := hbase.Schema{Name: tableName, Families: []hbase.Family{hbase.NewFamily("f")}}
		results, err := executeCase(t.Context(), backend, "", testCase{schema, []step{put, scan}})
		requireNoError(t, err)
		if actual := results[1]; actual.isUnsupported != expected || (actual.exceptionClass == "") != expected {
			t.Errorf("%s has the result %+v, expected isUnsupported = %t and otherwise an exception", text, actual, expected)
		}
	}
}
