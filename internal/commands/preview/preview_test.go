package preview_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/hbrun/hbrun/internal/commands/dryrun"
	"github.com/hbrun/hbrun/internal/commands/preview"
	"github.com/hbrun/hbrun/internal/executor"
	"github.com/hbrun/hbrun/internal/result/analysis"
	"github.com/hbrun/hbrun/spec"
)

func TestPreviewShowsOnlyExplicitTimestamps(t *testing.T) {
	scenario, err := spec.ParseScenario("s.yaml", []byte(`
tables:
  explicit: {families: [f], rowkey: '${i}', timestamp: 7, cells: {f:v: \xFF}}
  implicit: {families: [f], rowkey: '${i}', cells: {f:v: x}}
steps:
  - for: {table: [explicit, implicit]}
    load: {table: '${table}', from: {repeat: 3}}
`))
	actual := preview.BuildPreview(t.Context(), executor.NewFile("s.yaml", scenario, err), executor.Options{}, dryrun.Source{}, preview.Options{MaxRows: 1, MaxCells: 1})
	expected := []analysis.TablePreview{
		{Name: "explicit", Rowkey: "${i}", RowCount: 3, Rows: []analysis.Row{{Key: "0", Cells: []analysis.Cell{{Column: "f:v", Value: `\xFF`, Timestamp: new(int64(7))}}}}},
		{Name: "implicit", Rowkey: "${i}", RowCount: 3, Rows: []analysis.Row{{Key: "0", Cells: []analysis.Cell{{Column: "f:v", Value: "x"}}}}},
	}
	if diff := cmp.Diff(expected, actual.Tables); diff != "" {
		t.Error(diff, actual.Problems)
	}
}
