package datafile

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize/english"
)

// A tableReader reads the records of a CSV or TSV file.
type tableReader struct {
	splitter
	columns []string
	// header is the header row of the file, or ReadOptions.Header as unquoted cells.
	header []cell
	// preamble has the lines above the header, which concatenated files repeat along with it.
	preamble []string
	// initials has the case-folded first byte of each header name.
	initials []byte
}

func newTableReader(s *inputBuffer, format format, options ReadOptions) (*tableReader, error) {
	found, err := detectLayout(s, format, options)
	t := &tableReader{splitter: splitter{dialect: found.dialect, source: s}, columns: options.Header}
	for _, name := range options.Header {
		t.addHeaderCell(cell{text: name})
	}
	if err != nil || len(options.Header) > 0 {
		return t, err
	}
	var header []cell
	for range found.titleRowCount + 1 {
		header, err = t.readRow()
		if errors.Is(err, io.EOF) {
			return t, errors.New("the file is empty; expected a header row")
		} else if err != nil {
			return t, err
		}
		t.preamble = append(t.preamble, t.raw)
	}
	t.preamble = t.preamble[:found.titleRowCount]
	if found.hasSeparatorHint {
		t.preamble = append(t.preamble, separatorHint+string(t.delimiter))
	}
	for _, name := range header[:getTrimmedWidth(header)] {
		t.addHeaderCell(name)
	}
	t.columns, err = getColumnNames(t.header, options.ReferencedNames)
	return t, err
}

// asciiCaseBit is the bit in which an ASCII letter differs between upper and lower case.
const asciiCaseBit = 'a' - 'A'

func (t *tableReader) addHeaderCell(name cell) {
	t.header = append(t.header, name)
	if text := strings.TrimSpace(name.text); text != "" {
		t.initials = append(t.initials, text[0]|asciiCaseBit)
	}
}

func getColumnNames(header []cell, referencedNames []string) ([]string, error) {
	names := make([]string, len(header))
	for i, c := range header {
		switch {
		case c.quoted && !c.isBlank():
			names[i] = c.text
		case strings.Contains(c.text, "\x00"):
			return nil, errors.New("the header contains NUL bytes; save the file as UTF-8 text")
		case c.isBlank():
			names[i] = fmt.Sprint("column", i+1)
		default:
			names[i] = strings.TrimSpace(c.text)
		}
	}
	return normalizeColumnNames(names, referencedNames)
}

func (t *tableReader) readFields(fields []Field) error {
	cells, err := t.readDataRow()
	switch {
	case err != nil:
		return err
	case !fitsWidth(cells, len(fields)):
		return fmt.Errorf("the row has %s separated by %q, but the header has %s: %s", english.Plural(len(cells), "field", ""),
			t.delimiter, english.Plural(len(fields), "column", ""), strings.Join(t.columns, ", "))
	case t.format == tsvFormat && t.isAmbiguousMultilineRow(cells):
		return fmt.Errorf("lines %d to %d could be one record with a quoted line break, or several with stray quotes; "+
			"quote every field on these lines, and double the quotes inside the fields", t.source.recordLine, t.source.linesRead)
	}
	for i := range fields {
		fields[i].Text = cells[i].text
	}
	return nil
}

// readDataRow returns the next row that is not a repetition of the header, as concatenated files have.
func (t *tableReader) readDataRow() ([]cell, error) {
	for {
		cells, err := t.readRow()
		if err == nil && len(t.header) > 1 && slices.Contains(t.preamble, strings.TrimPrefix(t.raw, byteOrderMark)) {
			continue
		}
		if err != nil || !t.hasHeaderNames(cells) {
			return cells, err
		}
		if len(t.header) == 1 && cells[0].text == t.header[0].text {
			return nil, fmt.Errorf("%q could be a repeated header or a value of the only column; delete the row, or quote it if it is a value", cells[0].text)
		}
		if len(t.header) == 1 && !strings.HasPrefix(cells[0].text, byteOrderMark) {
			return cells, nil
		}
		if !slices.EqualFunc(cells[:len(t.header)], t.header, isSameName) {
			return nil, errors.New("the row repeats the header with the columns in another order; read each part as a separate file")
		}
	}
}

// hasHeaderNames reports whether cells are the names of the header, in any order.
func (t *tableReader) hasHeaderNames(cells []cell) bool {
	// Fast path for data rows: the first cell starts with an ASCII character that starts no name.
	if text := cells[0].text; text != "" && text[0] > ' ' && text[0] < utf8.RuneSelf && !slices.Contains(t.initials, text[0]|asciiCaseBit) {
		return false
	}
	if len(t.header) == 0 || !fitsWidth(cells, len(t.header)) {
		return false
	}
	cells = cells[:len(t.header)]
	for _, name := range t.header {
		if !slices.ContainsFunc(cells, func(c cell) bool { return isSameName(c, name) }) {
			return false
		}
	}
	// Quotes on only the first cell mark a record, which is how Writer preserves one that equals the header.
	isMarked := cells[0].quoted && !t.header[0].quoted && (len(cells) == 1 || slices.ContainsFunc(cells, func(c cell) bool { return !c.quoted }))
	return !isMarked
}

const byteOrderMark = "\uFEFF"

func isSameName(c, name cell) bool {
	text, hasMark := strings.CutPrefix(c.text, byteOrderMark)
	if hasMark {
		text = strings.Trim(text, `"`) // the byte-order mark hid the opening quote from the splitter
	}
	return strings.EqualFold(strings.TrimSpace(text), strings.TrimSpace(name.text))
}

// isAmbiguousMultilineRow reports whether a multi-line row also parses as several rows of unquoted TSV.
func (t *tableReader) isAmbiguousMultilineRow(cells []cell) bool {
	if t.source.linesRead == t.source.recordLine || !slices.ContainsFunc(cells, func(c cell) bool { return !c.quoted }) {
		return false
	}
	for line := range strings.Lines(t.raw) {
		if strings.Count(line, string(t.delimiter)) != len(cells)-1 {
			return false
		}
	}
	return true
}
