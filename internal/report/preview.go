package report

import (
	"strconv"

	"github.com/hbrun/hbrun/internal/result/analysis"
)

// WritePreview writes the first rows of each table, then any errors that stopped the scenario.
func (t *TextWriter) WritePreview(preview *analysis.Preview) {
	var s styledText
	for _, table := range preview.Tables {
		s.addParagraph(0, formatTablePreview(table))
	}
	s.addParagraph(0, formatProblems(labelProblems(preview.Problems), 0))
	if len(s) == 0 {
		s.addLine(normalStyle.newSpan("the scenario declares no tables"))
	}
	t.writeText(s, true)
}

func formatTablePreview(table analysis.TablePreview) styledText {
	totals := formatCount(table.RowCount, "row")
	if table.Sample != nil && table.Sample.IsComplete {
		totals += " on the target"
	} else if table.Sample != nil {
		totals = "a sample of " + totals + " on the target"
	}
	s := styledText{formatTableTitle(table.Name, table.Rowkey, totals)}
	for _, row := range table.Rows {
		s.addLine(newPadding(2), accentStyle.newSpan(formatValue(row.Key, maxTextLength)))
		if row.Fields != "" {
			s.addLine(newPadding(4), normalStyle.newSpan(truncateText(row.Fields, maxTextLength)))
		}
		if row.DecodeError != "" {
			s.addLine(newPadding(4), warningStyle.newSpan("not decoded: "+truncateText(row.DecodeError, maxTextLength)))
		}
		var cells labeledLines
		for _, cell := range row.Cells {
			column := truncateText(cell.Column, maxValueLength)
			if cell.Timestamp != nil {
				column += " @" + strconv.FormatInt(*cell.Timestamp, 10)
			}
			cells.addLine(dimStyle.newSpan(column), normalStyle.newSpan(formatValue(cell.Value, maxValueLength)))
		}
		s.addIndented(4, cells.formatLines())
		if row.OmittedCellCount > 0 {
			s.addLine(newPadding(4), formatOmitted(formatCount(row.OmittedCellCount, "more cell")))
		}
	}
	if omittedCount := table.RowCount - int64(len(table.Rows)); omittedCount > 0 {
		s.addLine(newPadding(2), formatOmitted(formatCount(omittedCount, "more row")))
	}
	return s
}

func formatTableTitle(name, rowkey, totals string) styledLine {
	title := styledLine{boldStyle.newSpan("table " + truncateText(name, maxValueLength))}
	if rowkey != "" {
		title = append(title, normalStyle.newSpan("  "+truncateText(rowkey, maxSourceLength)))
	}
	return append(title, dimStyle.newSpan("  "+totals))
}
