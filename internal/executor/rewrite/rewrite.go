// Package rewrite implements --update: it writes actual results into the expectations of a scenario
// file and preserves every other byte.
package rewrite

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"gopkg.in/yaml.v3"

	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/support/atomicfile"
	"github.com/hbrun/hbrun/spec"
)

// An Update is the new value of one expectation.
type Update struct {
	// Key is the expectation's key, such as rows.
	Key string
	// Old is the literal to replace. If Old is nil, Blank is the position of the key without a
	// value: either Key or an empty expect.
	Old   *spec.Value
	Blank spec.Pos
	// Actual consists of scalars, lists and mappings.
	Actual value.Value
}

// GetPos returns the position of the text to update.
func (u Update) GetPos() spec.Pos {
	if u.Old != nil {
		return u.Old.Pos
	}
	return u.Blank
}

// An edit replaces the text from start to end.
type edit struct {
	start, end int
	text       string
}

// An editor collects the edits to one file's text.
type editor struct {
	text    string
	newline string
	edits   []edit
	spaces  string // the buffer of getIndent
	// quotesNames is true while a list of records is updated, where unquoted text must not equal a variable name.
	quotesNames bool
}

// ApplyUpdates atomically rewrites file with all updates applied.
func ApplyUpdates(file *spec.File, updates []Update) error {
	var root yaml.Node
	if err := yaml.Unmarshal([]byte(file.Text), &root); err != nil {
		return err
	}
	flowKeys := map[spec.Pos]bool{}
	collectFlowKeys(file, &root, false, flowKeys)
	e := &editor{text: file.Text, newline: "\n"}
	if strings.Contains(file.Text, "\r\n") {
		e.newline = "\r\n"
	}
	for _, update := range updates {
		e.quotesNames = isRecordList(update.Actual)
		if update.Old != nil {
			e.editValue(update.Old, update.Actual)
		} else {
			e.insertValue(update, flowKeys[update.Blank])
		}
	}
	updated := e.applyEdits()
	if _, err := spec.ParseScenario(file.Path, []byte(updated)); err != nil {
		return fmt.Errorf("the updated text is not a valid scenario: %w", err)
	}
	return writeFile(file, updated)
}

func (e *editor) addEdit(start, end int, text string) {
	e.edits = append(e.edits, edit{start, end, strings.ReplaceAll(text, "\n", e.newline)})
}

func (e *editor) applyEdits() string {
	slices.SortStableFunc(e.edits, func(a, b edit) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	var out strings.Builder
	offset := 0
	for _, edit := range e.edits {
		out.WriteString(e.text[offset:max(offset, edit.start)] + edit.text)
		offset = max(offset, edit.end)
	}
	return out.String() + e.text[offset:]
}

// collectFlowKeys adds the position of each key below node that is inside a flow collection to flowKeys.
func collectFlowKeys(file *spec.File, node *yaml.Node, inFlow bool, flowKeys map[spec.Pos]bool) {
	inFlow = inFlow || node.Style&yaml.FlowStyle != 0
	for i, child := range node.Content {
		if inFlow && node.Kind == yaml.MappingNode && i%2 == 0 {
			flowKeys[spec.Pos{File: file, Line: child.Line, Column: child.Column}] = true
		}
		collectFlowKeys(file, child, inFlow, flowKeys)
	}
}

// writeFile replaces the contents of file with text, in the file's current encoding.
func writeFile(file *spec.File, text string) error {
	stored, err := os.ReadFile(file.Path)
	if err != nil {
		return err
	}
	for _, candidate := range []encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		if original, _ := candidate.NewEncoder().Bytes([]byte(file.Text)); bytes.Equal(original, stored) {
			encoded, err := candidate.NewEncoder().Bytes([]byte(text))
			if err != nil {
				return err
			}
			return atomicfile.WriteFile(file.Path, encoded)
		}
	}
	return errors.New("the file was modified while the scenario was running")
}
