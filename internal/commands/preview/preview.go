// Package preview collects the first rows of each table after a dry run.
package preview

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/commands/dryrun"
	"github.com/hbrun/hbrun/internal/executor"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/result/analysis"
	"github.com/hbrun/hbrun/internal/support/escape"
)

// Options limit the size of a preview.
type Options struct {
	// MaxRows applies to each table, and MaxCells to each row.
	MaxRows, MaxCells int
	// Tables selects tables by name. If it is empty, all tables are included.
	Tables []string
}

// BuildPreview executes file on the embedded engine and returns the first rows of its tables. For a table
// that source samples, it returns evenly spaced rows of the sample, without the writes of the steps.
func BuildPreview(ctx context.Context, file executor.File, runOptions executor.Options, source dryrun.Source, options Options) *analysis.Preview {
	preview := &analysis.Preview{}
	preview.DryRun = dryrun.RunScenario(ctx, file, runOptions, source, func(table dryrun.Table) error {
		if len(options.Tables) > 0 && !slices.Contains(options.Tables, table.Name.Text) {
			return nil
		}
		tablePreview := analysis.TablePreview{Name: table.Name.Text, Rowkey: table.GetRowkeyTemplate()}
		if table.Sample != nil {
			addSampledRows(&tablePreview, table.Sample, table.NewDecoder(table.Program.NewEnv(ctx)), options)
			preview.Tables = append(preview.Tables, tablePreview)
			return nil
		}
		err := table.VisitRows(ctx, math.MaxInt32, func(row hbase.Block) {
			tablePreview.RowCount++
			if len(tablePreview.Rows) < options.MaxRows {
				tablePreview.Rows = append(tablePreview.Rows, newRow(row, options.MaxCells, table.HasTimestamps()))
			}
		})
		preview.Tables = append(preview.Tables, tablePreview)
		return err
	})
	return preview
}

func addSampledRows(preview *analysis.TablePreview, sample *dryrun.Sample, decoder *dryrun.Decoder, options Options) {
	preview.RowCount = int64(len(sample.Rows))
	preview.Sample = &analysis.Sample{RowCount: preview.RowCount, IsComplete: sample.IsComplete}
	shownCount := min(options.MaxRows, len(sample.Rows))
	for i := range shownCount {
		block := sample.Rows[i*len(sample.Rows)/shownCount].Block
		row := newRow(block, options.MaxCells, true)
		shape, fields, mismatch := decoder.DecodeRow(block)
		var formatted []string
		for slot, field := range fields {
			formatted = append(formatted, shape.Names[slot]+"="+generators.FormatField(field))
		}
		row.Fields = strings.Join(formatted, " ")
		if mismatch != nil {
			row.DecodeError = mismatch.Reason
		}
		preview.Rows = append(preview.Rows, row)
	}
}

func newRow(block hbase.Block, maxCells int, showsTimestamps bool) analysis.Row {
	cells := slices.Collect(block.IterateCells())
	row := analysis.Row{Key: escape.FormatBinary(block.GetRowKey()), OmittedCellCount: max(len(cells)-maxCells, 0)}
	for i, cell := range cells[:len(cells)-row.OmittedCellCount] {
		cellPreview := analysis.Cell{Column: escape.FormatBinary(cell.GetColumnName()), Value: escape.FormatBinary(cell.GetValue())}
		if showsTimestamps || i > 0 && hbase.IsSameColumn(cells[i-1], cell) || i+1 < len(cells) && hbase.IsSameColumn(cells[i+1], cell) {
			cellPreview.Timestamp = new(cell.GetTimestamp())
		}
		row.Cells = append(row.Cells, cellPreview)
	}
	return row
}
