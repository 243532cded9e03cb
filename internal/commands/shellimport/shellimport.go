// Package shellimport converts hbase shell scripts, describe output and live tables to the tables block of a
// scenario.
package shellimport

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/result"
)

// MaxSize is the size of the largest input, in bytes.
const MaxSize = 8 << 20

// Tables is the result of an import.
type Tables struct {
	list        []*Table
	indexByName map[string]int // index in list, by table name
	notes
}

// notes describe what was not imported. They are written as YAML comments.
type notes []string

func (n *notes) addNote(format string, arguments ...any) {
	*n = append(*n, fmt.Sprintf(format, arguments...))
}

// A Table is an imported schema, with notes on what a scenario cannot express.
type Table struct {
	Name     string
	Families []hbase.Family
	Splits   [][]byte
	// Attributes are the table attributes that differ from the defaults.
	Attributes map[string]string
	notes
}

// An InputError reports input that cannot be imported.
type InputError struct {
	result.Problem
}

func (e *InputError) Error() string {
	return fmt.Sprintf("%s:%d: %s", e.Position.File, e.Position.Line, e.Message)
}

func (e *InputError) withHint(hint string) *InputError {
	e.Hint = hint
	return e
}

// Input is a script, the output of describe, or a pasted session with both.
type Input struct {
	Name string
	Text io.Reader
	// Open opens the file that a SPLITS_FILE names.
	Open func(name string) (io.ReadCloser, error)
}

// ParseInput imports the tables that input defines. It returns an *InputError for the first invalid line.
func ParseInput(input Input) (*Tables, error) {
	texts, err := readLines(input.Text)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", input.Name, err)
	}
	r := newReader(input, texts)
	if err := r.readInput(); err != nil {
		return nil, err
	}
	if len(r.tables.list) == 0 {
		return nil, fmt.Errorf("%s contains no successful create command and no describe output", input.Name)
	}
	return &r.tables, nil
}

func readLines(source io.Reader) ([]string, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(source, unicode.BOMOverride(transform.Nop)), MaxSize+1))
	if err != nil {
		return nil, err
	}
	if len(data) > MaxSize {
		return nil, fmt.Errorf("its size exceeds the limit of %d MiB", MaxSize>>20)
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n"), nil
}

// putTable adds table, replacing an earlier table with the same name.
func (t *Tables) putTable(table *Table) {
	if index, ok := t.indexByName[table.Name]; ok {
		t.list[index] = table
		return
	}
	if t.indexByName == nil {
		t.indexByName = map[string]int{}
	}
	t.indexByName[table.Name] = len(t.list)
	t.list = append(t.list, table)
}

func newTable(name string) *Table { return &Table{Name: strings.TrimPrefix(name, defaultNamespace)} }

const defaultNamespace = "default:"

// parseTableName validates name and removes the default namespace.
func parseTableName(name value) (string, error) {
	if name.kind != stringKind {
		return "", name.newError("expected a table name as a quoted string")
	}
	if err := ValidateTableName(name.text); err != nil {
		return "", name.newError("%v", err)
	}
	return strings.TrimPrefix(name.text, defaultNamespace), nil
}

// findFamily returns the index of the family in t.Families, which is sorted by name as in HBase.
func (t *Table) findFamily(name string) (index int, found bool) {
	return slices.BinarySearchFunc(t.Families, name, func(family hbase.Family, name string) int {
		return strings.Compare(family.Name, name)
	})
}

// putFamily adds or replaces family, without its default and unsupported attributes.
func (t *Table) putFamily(family hbase.Family) {
	family = t.normalizeFamily(family)
	if index, found := t.findFamily(family.Name); found {
		t.Families[index] = family
	} else {
		t.Families = slices.Insert(t.Families, index, family)
	}
}

func compileFullMatch(pattern string) *regexp.Regexp {
	return regexp.MustCompile(`^(?:` + pattern + `)$`)
}
