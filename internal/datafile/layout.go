package datafile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// delimiters are detected without a sep= line.
const delimiters = ",;\t|"

const separatorHint = "sep="

// Limits on the sample from which the layout is detected.
const (
	maxSampleRows  = 20
	maxSampleBytes = 1 << 20
)

// A layout is a candidate dialect and header position, with the evidence for it.
type layout struct {
	dialect
	titleRowCount int
	width         int
	matchCount    int  // header cells that the scenario references
	isRectangular bool // every row in the sample fits the header

	hasSeparatorHint bool
}

type sampleRow struct {
	cells []cell
	line  int
}

// detectLayout chooses the delimiter and the header row, and consumes a sep= line.
func detectLayout(s *inputBuffer, format format, options ReadOptions) (layout, error) {
	s.isPinned = true
	defer func() { s.isPinned = false }()
	if delimiter, ok := cutSeparatorHint(s); ok {
		l := evaluateDialect(s, dialect{format: format, delimiter: delimiter}, options)
		l.hasSeparatorHint = true
		return l, nil
	}
	var layouts []layout
	for _, delimiter := range []byte(delimiters) {
		if l := evaluateDialect(s, dialect{format: format, delimiter: delimiter}, options); l.isPlausible(options) {
			layouts = append(layouts, l)
		}
	}
	slices.SortStableFunc(layouts, func(a, b layout) int { return compareEvidence(b, a) })
	best := layouts[0]
	if len(layouts) > 1 && best.isRectangular && best.width > 1 && compareEvidence(best, layouts[1]) == 0 {
		s.recordLine = 1
		return best, fmt.Errorf("both %q and %q could separate the fields; add a first line such as %s%c",
			best.delimiter, layouts[1].delimiter, separatorHint, best.delimiter)
	}
	return best, nil
}

func (l layout) isPlausible(options ReadOptions) bool {
	switch {
	case l.delimiter == l.format.getDefaultDelimiter():
		return true
	case l.format == tsvFormat:
		// TSV does not quote commas, so another delimiter requires a first row of referenced names.
		return len(options.Header) == 0 && l.titleRowCount == 0 && l.matchCount > 1
	}
	// With a one-column header option, every delimiter that is absent from the rows would match.
	return len(options.Header) != 1
}

func compareEvidence(a, b layout) int {
	return cmp.Or(a.matchCount-b.matchCount, a.getShapeScore()-b.getShapeScore(), a.width-b.width)
}

// getShapeScore prefers a ragged table to a single column, which any text parses as.
func (l layout) getShapeScore() int {
	switch {
	case l.width > 1 && l.isRectangular:
		return 2
	case l.width > 1:
		return 1
	}
	return 0
}

func cutSeparatorHint(s *inputBuffer) (delimiter byte, found bool) {
	start := s.position
	line, _ := s.readLine() // an error recurs when the line is read as a row
	if hint, ok := strings.CutPrefix(line, separatorHint); ok && len(hint) == 1 && hint != `"` {
		return hint[0], true
	}
	s.position = start
	return 0, false
}

func evaluateDialect(s *inputBuffer, d dialect, options ReadOptions) layout {
	rows, parsed := readSample(s, d)
	l := layout{dialect: d, width: len(options.Header), isRectangular: parsed}
	if len(options.Header) == 0 && len(rows) > 0 {
		l.titleRowCount = findHeader(rows, options.ReferencedNames)
		header := rows[l.titleRowCount].cells
		l.width, l.matchCount = getTrimmedWidth(header), countMatches(header, options.ReferencedNames)
		l.skipsLeadingSpace = hasSpaceAfterDelimiter(header[:l.width])
		if l.skipsLeadingSpace {
			rows, l.isRectangular = readSample(s, l.dialect)
		}
	}
	for _, row := range rows[min(l.titleRowCount, len(rows)):] {
		l.isRectangular = l.isRectangular && fitsWidth(row.cells, l.width)
	}
	if len(options.Header) > 0 && len(rows) > 0 && fitsWidth(rows[0].cells, l.width) {
		l.matchCount = l.width
	}
	// Break ties in favor of the format's default delimiter.
	if len(options.Header) > 0 && d.delimiter == d.format.getDefaultDelimiter() && l.isRectangular {
		l.matchCount++
	}
	return l
}

// readSample reads the first rows and rewinds s. parsed is false after a syntax error.
func readSample(s *inputBuffer, d dialect) (rows []sampleRow, parsed bool) {
	defer func(start position) { s.position = start }(s.position)
	split := splitter{dialect: d, source: s}
	for len(rows) < maxSampleRows && s.offset < maxSampleBytes {
		cells, err := split.readRow()
		if err != nil {
			return rows, errors.Is(err, io.EOF)
		}
		rows = append(rows, sampleRow{cells: slices.Clone(cells), line: s.recordLine})
	}
	return rows, true
}

// findHeader returns the index of the header row, skipping title rows. A candidate has more non-blank cells than
// each row above it; the candidate with the most referenced names wins.
func findHeader(rows []sampleRow, referencedNames []string) int {
	header, matches, maxNonBlankCount := 0, 0, 0
	for i, row := range rows {
		nonBlankCount := countNonBlank(row.cells)
		afterGap := i == 1 && maxNonBlankCount == 1 && row.line > rows[0].line+1 && !rows[0].cells[0].quoted
		if n := countMatches(row.cells, referencedNames); n > matches && (nonBlankCount > maxNonBlankCount || afterGap) {
			header, matches = i, n
		}
		maxNonBlankCount = max(maxNonBlankCount, nonBlankCount)
	}
	if matches > 0 {
		return header
	}
	// Without referenced names, title rows have only a first cell and precede a row without numbers.
	first := slices.IndexFunc(rows, func(row sampleRow) bool { return getTrimmedWidth(row.cells) > 1 })
	if first > 0 && !slices.ContainsFunc(rows[first].cells, func(c cell) bool { return isNumber(c.text) }) {
		return first
	}
	return 0
}

func countCells(cells []cell, predicate func(cell) bool) int {
	n := 0
	for _, c := range cells {
		if predicate(c) {
			n++
		}
	}
	return n
}

func countNonBlank(cells []cell) int { return len(cells) - countCells(cells, cell.isBlank) }

func countMatches(cells []cell, referencedNames []string) int {
	return countCells(cells, func(c cell) bool {
		_, ok := findReferencedName(c.text, referencedNames)
		return ok
	})
}

// getTrimmedWidth returns the number of cells, excluding trailing blank ones.
func getTrimmedWidth(cells []cell) int {
	width := len(cells)
	for width > 0 && cells[width-1].isBlank() {
		width--
	}
	return width
}

func fitsWidth(cells []cell, width int) bool {
	return len(cells) >= width && getTrimmedWidth(cells[width:]) == 0
}

// hasSpaceAfterDelimiter reports whether header has a space after each delimiter, as in "a, b, c".
func hasSpaceAfterDelimiter(header []cell) bool {
	return len(header) > 1 && !slices.ContainsFunc(header[1:], func(c cell) bool {
		return c.quoted || !strings.HasPrefix(c.text, " ")
	})
}
