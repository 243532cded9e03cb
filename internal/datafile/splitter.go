package datafile

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
)

// A dialect is the syntax of one CSV or TSV file.
type dialect struct {
	format            format
	delimiter         byte
	skipsLeadingSpace bool // spaces follow each delimiter
}

type cell struct {
	text   string
	quoted bool
}

func (c cell) isBlank() bool { return strings.TrimSpace(c.text) == "" }

type span struct {
	start, end int
	quoted     bool
}

// A splitter splits a file into rows of cells. encoding/csv is unsuitable: it drops a quoted CR before an LF, does
// not report whether a cell was quoted, and does not limit the row length.
type splitter struct {
	dialect
	source  *inputBuffer
	spans   []span
	cells   []cell
	raw     string // source text of the most recent row, without its terminator
	lineEnd string // most recent line terminator
}

// readRow returns the next non-empty row. The slice is reused.
func (s *splitter) readRow() ([]cell, error) {
	for {
		if err := s.source.consumeRecord(s.parseRow); err != nil {
			return nil, err
		}
		s.cells = s.cells[:0]
		for _, bounds := range s.spans {
			text := s.raw[bounds.start:bounds.end]
			if bounds.quoted {
				s.source.linesRead += strings.Count(text, "\n")
				text = s.unquoteCell(text)
			}
			s.cells = append(s.cells, cell{text: text, quoted: bounds.quoted})
		}
		if !isEmptyRow(s.cells) {
			return s.cells, nil
		}
	}
}

// unquoteCell decodes a quoted cell. A line break that equals the file's line terminator becomes LF, so converting
// line endings does not change values. In a file with LF terminators, every byte is preserved.
func (s *splitter) unquoteCell(text string) string {
	if s.lineEnd != "" && s.lineEnd != "\n" {
		text = strings.ReplaceAll(text, s.lineEnd, "\n")
	}
	if s.format == csvFormat && strings.HasPrefix(text, formulaEscape) && needsFormulaEscape(text) {
		text = text[len(formulaEscape):]
	}
	return strings.ReplaceAll(text, `""`, `"`)
}

// isEmptyRow recognizes what spreadsheets write for an empty row: no quotes, or quotes throughout.
// An export marks a record of empty values by quoting only the first.
func isEmptyRow(cells []cell) bool {
	for _, c := range cells {
		if !c.isBlank() || c.quoted != cells[0].quoted || c.quoted && c.text != "" {
			return false
		}
	}
	return !cells[0].quoted || len(cells) > 1
}

func (s *splitter) parseRow(data []byte, atEnd bool) (int, error) {
	s.spans = s.spans[:0]
	for offset := 0; ; offset++ {
		for s.skipsLeadingSpace && offset > 0 && offset < len(data) && data[offset] == ' ' {
			offset++
		}
		next, err := s.parseCell(data, offset, atEnd)
		if err != nil {
			return 0, err
		}
		s.spans = append(s.spans, next)
		offset = next.end
		if next.quoted {
			offset++
		}
		if offset == len(data) || data[offset] != s.delimiter {
			return s.endRow(data, offset, atEnd)
		}
	}
}

func (s *splitter) endRow(data []byte, end int, atEnd bool) (int, error) {
	length, err := measureLineEnd(data[end:], atEnd)
	if err != nil {
		return 0, err
	}
	row := string(data[:end+length])
	s.raw = row[:end]
	if length > 0 {
		s.lineEnd = row[end:]
	}
	return len(row), nil
}

func (s *splitter) isCellTerminator(b byte) bool { return b == s.delimiter || b == '\n' || b == '\r' }

func (s *splitter) parseCell(data []byte, start int, atEnd bool) (span, error) {
	if start < len(data) && data[start] == '"' {
		quoted, err := s.parseQuotedCell(data, start+1, atEnd)
		// Many programs write TSV without any quoting, so there a stray quote is text.
		if err == nil || errors.Is(err, errIncompleteRecord) || s.format != tsvFormat {
			return quoted, err
		}
	}
	end := start
	for end < len(data) && !s.isCellTerminator(data[end]) {
		end++
	}
	return span{start: start, end: end}, nil
}

func (s *splitter) parseQuotedCell(data []byte, start int, atEnd bool) (span, error) {
	for end := start; ; end += 2 {
		distance := bytes.IndexByte(data[end:], '"')
		end += distance
		switch {
		case distance < 0 && (atEnd || len(data) > maxRecordSize):
			return span{}, fmt.Errorf("the quote that opens field %d is not closed", len(s.spans)+1)
		case distance < 0:
			return span{}, errIncompleteRecord
		case end+1 == len(data) || s.isCellTerminator(data[end+1]):
			return span{start: start, end: end, quoted: true}, nil
		case data[end+1] != '"':
			return span{}, fmt.Errorf(`field %d continues after its closing quote; escape a quote inside a quoted field as ""`, len(s.spans)+1)
		}
	}
}
