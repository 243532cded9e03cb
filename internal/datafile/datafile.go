// Package datafile streams records from and to CSV, TSV, JSON Lines and plain text files.
package datafile

import (
	"fmt"
	"path/filepath"
	"strings"
)

// Kind is the type of a field. Only JSON Lines has kinds other than Text.
type Kind int

// The kinds of field.
const (
	Text Kind = iota
	Int
	Float
	Bool
	Null
	JSON // a nested array or object
)

// A Field is one value of a record. Text contains arbitrary bytes for the kind Text, is empty for Null, and is the
// JSON literal otherwise.
type Field struct {
	Kind Kind
	Text string
}

type format int

const (
	plainTextFormat format = iota
	csvFormat
	tsvFormat
	jsonLinesFormat
)

func detectFormat(path string) format {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".csv":
		return csvFormat
	case ".tsv":
		return tsvFormat
	case ".jsonl", ".ndjson":
		return jsonLinesFormat
	}
	return plainTextFormat
}

func (f format) getDefaultDelimiter() byte {
	if f == tsvFormat {
		return '\t'
	}
	return ','
}

// maxRecordSize bounds the memory used for a file without line terminators or with an unclosed quote.
const maxRecordSize = 64 << 20

var errRecordTooLong = fmt.Errorf("the record is longer than the limit of %d MB", maxRecordSize>>20)
