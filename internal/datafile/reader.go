package datafile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ReadOptions describe how the scenario uses a file.
type ReadOptions struct {
	// Header names the columns of a file that has no header.
	Header []string
	// ReferencedNames lists the names that the scenario references, which need not all be columns. A column that
	// differs from one only in letter case or surrounding spaces is renamed to it.
	ReferencedNames []string
	// DeclaredColumns lists the columns that the file must have. In JSON Lines, each must occur in at least one record.
	DeclaredColumns []string
}

// A Reader streams the records of one file. Its errors name the file and the line.
type Reader struct {
	path    string
	file    io.ReadCloser
	source  inputBuffer
	columns []string
	// headerColumns are the columns that the header, or the first JSON record, names.
	headerColumns []string
	objects       *objectReader // set for JSON Lines
	fields        []Field
	readFields    func([]Field) error
}

// OpenReader selects the format by the extension of path. A file with an unknown extension has one column, named
// line.
func OpenReader(path string, options ReadOptions) (*Reader, error) {
	r, err := openUnchecked(path, options)
	if err != nil {
		return nil, err
	}
	if err := r.checkDeclaredColumns(options); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// A MissingColumnError reports a name in ReadOptions.DeclaredColumns that the file does not have.
type MissingColumnError struct {
	Name    string
	Columns []string // the file's actual columns
}

func (e *MissingColumnError) Error() string {
	return fmt.Sprintf("the file has no column %q; its columns are %s", e.Name, strings.Join(e.Columns, ", "))
}

func (r *Reader) checkDeclaredColumns(options ReadOptions) error {
	missing := slices.DeleteFunc(slices.Clone(options.DeclaredColumns), func(name string) bool { return slices.Contains(r.headerColumns, name) })
	if len(missing) == 0 {
		return nil
	}
	columns := r.headerColumns
	if r.objects != nil {
		// A separate pass, because a limit stage may stop the caller before the end of the file.
		lookahead, err := openUnchecked(r.path, options)
		if err != nil {
			return err
		}
		defer func() { _ = lookahead.Close() }()
		missing, columns, err = lookahead.objects.findMissingKeys(missing)
		if err != nil || len(missing) == 0 {
			return lookahead.addPosition(err)
		}
	}
	return &MissingColumnError{Name: missing[0], Columns: columns}
}

func openUnchecked(path string, options ReadOptions) (*Reader, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return NewReader(path, file, options)
}

// NewReader reads and closes file. path selects the format and appears in errors. Unlike OpenReader,
// it does not verify options.DeclaredColumns.
func NewReader(path string, file io.ReadCloser, options ReadOptions) (*Reader, error) {
	r := &Reader{path: path, file: file}
	r.source.input = transform.NewReader(file, unicode.BOMOverride(transform.Nop))
	options.ReferencedNames = slices.Concat(options.DeclaredColumns, options.ReferencedNames)
	if err := r.initFormat(options); err != nil {
		return nil, errors.Join(r.addPosition(err), file.Close())
	}
	r.headerColumns = r.columns
	if r.objects != nil {
		r.headerColumns = r.columns[:r.objects.firstKeyCount]
	}
	r.fields = make([]Field, len(r.columns))
	return r, nil
}

func (r *Reader) initFormat(options ReadOptions) error {
	if err := checkDistinctColumns(options.Header); err != nil {
		return err
	}
	switch format := detectFormat(r.path); format {
	case plainTextFormat:
		return r.initPlainText(options.Header)
	case jsonLinesFormat:
		objects, err := newObjectReader(&r.source, options)
		r.objects, r.columns, r.readFields = objects, objects.columns, objects.readFields
		return err
	default:
		table, err := newTableReader(&r.source, format, options)
		r.columns, r.readFields = table.columns, table.readFields
		return err
	}
}

func (r *Reader) initPlainText(header []string) (err error) {
	if len(header) > 1 {
		return fmt.Errorf("header names %d columns, but only a file that ends in .csv or .tsv is split into columns", len(header))
	}
	r.columns = header
	if len(header) == 0 {
		r.columns = []string{"line"}
	}
	r.readFields = func(fields []Field) (err error) {
		fields[0].Text, err = r.source.readLine()
		return err
	}
	return nil
}

// GetColumns returns the field names. An empty JSON Lines file has none.
func (r *Reader) GetColumns() []string { return r.columns }

// ReadRecord returns the next record, or io.EOF. The slice is reused; its strings may be retained.
func (r *Reader) ReadRecord() ([]Field, error) {
	if err := r.readFields(r.fields); err != nil {
		return nil, r.addPosition(err)
	}
	return r.fields, nil
}

// GetLine returns the line number at which the most recent record starts.
func (r *Reader) GetLine() int { return r.source.recordLine }

// Close releases the file.
func (r *Reader) Close() error { return r.file.Close() }

func (r *Reader) addPosition(err error) error {
	var pathError *os.PathError
	switch {
	case err == nil, errors.Is(err, io.EOF), errors.As(err, &pathError):
		return err
	case r.GetLine() == 0:
		return fmt.Errorf("%s: %w", r.path, err)
	}
	return fmt.Errorf("%s:%d: %w", r.path, r.GetLine(), err)
}

// findReferencedName returns the element of referencedNames that matches name, ignoring case and surrounding spaces.
func findReferencedName(name string, referencedNames []string) (string, bool) {
	if slices.Contains(referencedNames, name) {
		return name, true
	}
	for _, spelling := range referencedNames {
		if strings.EqualFold(spelling, strings.TrimSpace(name)) {
			return spelling, true
		}
	}
	return name, false
}

// normalizeColumnNames renames each column to its referenced spelling, unless another column already has that name.
func normalizeColumnNames(names, referencedNames []string) ([]string, error) {
	columns := slices.Clone(names)
	for i, name := range names {
		if spelling, ok := findReferencedName(name, referencedNames); ok && !slices.Contains(names, spelling) {
			columns[i] = spelling
		}
	}
	return columns, checkDistinctColumns(columns)
}

func appendDeclaredColumns(columns, declared []string) []string {
	for _, name := range declared {
		if !slices.Contains(columns, name) {
			columns = append(slices.Clip(columns), name)
		}
	}
	return columns
}

func checkDistinctColumns(columns []string) error {
	seen := make(map[string]int, len(columns))
	for i, name := range columns {
		if first, ok := seen[name]; ok {
			return fmt.Errorf("columns %d and %d are both named %q", first+1, i+1, name)
		}
		seen[name] = i
	}
	return nil
}
