package report

import "slices"

// A grid is a table whose first row is the header. All rows have the same number of spans.
type grid struct {
	Rows []styledLine
	// TextColumnCount is the number of leading left-aligned columns. The others are numeric and
	// right-aligned.
	TextColumnCount int
}

func newGrid(textColumnCount int, header ...string) grid {
	return grid{Rows: []styledLine{mapSlice(header, dimStyle.newSpan)}, TextColumnCount: textColumnCount}
}

func (g *grid) addRow(cells ...span) { g.Rows = append(g.Rows, cells) }

func (g grid) formatLines() styledText {
	if len(g.Rows) < 2 {
		return nil
	}
	widths := make([]int, len(g.Rows[0]))
	for _, row := range g.Rows {
		for i, cell := range row {
			widths[i] = max(widths[i], getDisplayWidth(cell.Text))
		}
	}
	return mapSlice(g.Rows, func(row styledLine) (spans styledLine) {
		for i, cell := range row {
			pad := padLeft
			if i < g.TextColumnCount {
				pad = padRight
			}
			spans = append(spans, newPadding(min(i, 1)*2), cell.Style.newSpan(pad(cell.Text, widths[i])))
		}
		return spans
	})
}

// joinHorizontally places right at a distance of gap columns from the widest line of left.
func joinHorizontally(left, right styledText, gap int) styledText {
	leftWidth := 0
	for _, spans := range left {
		leftWidth = max(leftWidth, getDisplayWidth(spans.renderLine(false)))
	}
	joined := make(styledText, max(len(left), len(right)))
	copy(joined, left)
	for i, spans := range right {
		lineWidth := 0
		for _, part := range joined[i] {
			lineWidth += getDisplayWidth(part.Text)
		}
		joined[i] = slices.Concat(joined[i], styledLine{newPadding(leftWidth + gap - lineWidth)}, spans)
	}
	return joined
}
