package datafile

import (
	"bufio"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/hbrun/hbrun/internal/support/atomicfile"
)

// WriteOptions configure a Writer.
type WriteOptions struct {
	// NoHeader omits the header row of a CSV or TSV file.
	NoHeader bool
	// Root, if not nil, confines the write: the file is created as RelativePath inside Root, and the path
	// argument of CreateWriter only selects the format and appears in errors. Root must stay open until
	// Commit and Abort have returned.
	Root         *os.Root
	RelativePath string
}

// A Writer streams records to a file that appears only on Commit.
type Writer struct {
	path        string
	format      format
	columns     []string
	file        *atomicfile.File
	output      *bufio.Writer
	line        []byte
	started     bool
	recordCount int
	err         error
}

// CreateWriter selects the format by the extension of path and creates missing parent directories. A file with an
// unknown extension has one value per line.
func CreateWriter(path string, columns []string, options WriteOptions) (*Writer, error) {
	w := &Writer{path: path, format: detectFormat(path), columns: columns}
	if err := w.openFile(options); err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", path, err)
	}
	if (w.format == csvFormat || w.format == tsvFormat) && !options.NoHeader && len(columns) > 0 {
		header := make([]Field, len(columns))
		for i, name := range columns {
			header[i].Text = name
		}
		w.err = w.writeLine(header)
	}
	return w, nil
}

func (w *Writer) openFile(options WriteOptions) (err error) {
	if w.format == plainTextFormat && len(w.columns) > 1 {
		return fmt.Errorf("a plain text file requires one value per record, but the records have the fields %s; "+
			"select one, or export to .csv, .tsv or .jsonl", strings.Join(w.columns, ", "))
	}
	if err := checkDistinctColumns(w.columns); err != nil {
		return err
	}
	if options.Root != nil {
		w.file, err = atomicfile.CreateFileInRoot(options.Root, options.RelativePath)
	} else {
		w.file, err = atomicfile.CreateFile(w.path)
	}
	w.output = bufio.NewWriterSize(w.file, chunkSize)
	return err
}

// WriteRecord adds a record, whose fields align with the columns. After an error, Commit fails too.
func (w *Writer) WriteRecord(fields []Field) error {
	if w.err == nil {
		w.recordCount++
		if err := w.writeLine(fields); err != nil {
			w.err = fmt.Errorf("cannot write record %d to %s: %w", w.recordCount, w.path, err)
		}
	}
	return w.err
}

func (w *Writer) writeLine(fields []Field) (err error) {
	switch {
	case w.format == plainTextFormat && len(fields) == 1:
		w.line, err = appendLine(w.line[:0], fields[0], !w.started)
	case len(fields) != len(w.columns) || len(fields) == 0 && w.format != jsonLinesFormat:
		err = fmt.Errorf("it has %s for %s", english.Plural(len(fields), "field", ""), english.Plural(len(w.columns), "column", ""))
	case w.format == jsonLinesFormat:
		w.line, err = appendObject(w.line[:0], w.columns, fields)
	default:
		w.line = appendRow(w.line[:0], w.format, fields, !w.started, w.recordCount > 0 && w.hasColumnNames(fields))
	}
	if err != nil {
		return err
	}
	w.line, w.started = append(w.line, '\n'), true
	if len(w.line) > maxRecordSize {
		return errRecordTooLong
	}
	_, err = w.output.Write(w.line)
	return err
}

// hasColumnNames reports whether a reader would interpret fields as a repeated header.
func (w *Writer) hasColumnNames(fields []Field) bool {
	for _, name := range w.columns {
		if !slices.ContainsFunc(fields, func(f Field) bool { return isSameName(cell{text: f.Text}, cell{text: name}) }) {
			return false
		}
	}
	return true
}

// Commit atomically replaces the destination. On failure the destination is unchanged.
func (w *Writer) Commit() error {
	defer w.Abort()
	if w.err != nil {
		return w.err
	}
	err := w.output.Flush()
	if err == nil {
		err = w.file.Commit()
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", w.path, err)
	}
	return nil
}

// Abort discards what was written. After Commit it does nothing, so it can be deferred.
func (w *Writer) Abort() { w.file.Discard() }
