package datafile

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/hbrun/hbrun/internal/support/escape"
	"github.com/hbrun/hbrun/internal/support/suggest"
)

const jsonSpace = " \t\r\n"

// An objectReader reads the records of a JSON Lines file.
type objectReader struct {
	source          *inputBuffer
	referencedNames []string
	columns         []string
	slots           map[string]int // column index by key, in both the file's and the scenario's spelling
	seen            []bool
	// firstKeyCount is the number of columns that the first record has.
	firstKeyCount int
	// ignoredKeys are the keys of the current record that are not columns.
	ignoredKeys []string

	input   strings.Reader
	decoder jsontext.Decoder
	members []member // of the current record
	// isBuffered is true while members has the first record and readObject has not returned it.
	isBuffered bool
}

// A member is a decoded key and the JSON literal of its value.
type member struct{ key, literal string }

func newObjectReader(s *inputBuffer, options ReadOptions) (*objectReader, error) {
	o := &objectReader{source: s, referencedNames: options.ReferencedNames, slots: map[string]int{}}
	if len(options.Header) > 0 {
		return o, errors.New("header does not apply to JSON Lines, whose records name their own fields")
	}
	err := o.readObject()
	if errors.Is(err, io.EOF) {
		return o, nil
	} else if err != nil {
		return o, err
	}
	var keys []string
	for _, m := range o.members {
		keys = append(keys, m.key)
	}
	o.isBuffered, o.firstKeyCount = true, len(keys)
	o.columns, err = normalizeColumnNames(keys, o.referencedNames)
	for i, key := range keys {
		o.slots[key], o.slots[o.columns[i]] = i, i
	}
	o.columns = appendDeclaredColumns(o.columns, options.DeclaredColumns)
	for i := len(keys); i < len(o.columns); i++ {
		o.slots[o.columns[i]] = i
	}
	o.seen = make([]bool, len(o.columns))
	return o, err
}

// readObject parses the next non-blank line into o.members.
func (o *objectReader) readObject() error {
	if o.isBuffered {
		o.isBuffered = false
		return nil
	}
	var object string
	for object == "" {
		line, err := o.source.readLine()
		if err != nil {
			return err
		}
		object = strings.Trim(line, jsonSpace)
	}
	if object[0] != '{' {
		return errors.New("the line is not a JSON object; JSON Lines has one {...} on each line")
	}
	if err := o.parseMembers(object); err != nil {
		return fmt.Errorf("the line is not one complete JSON object: %w", err)
	}
	return nil
}

// decoderOptions accept arbitrary bytes in strings, and leave duplicate keys to the column checks.
var decoderOptions = []jsontext.Options{jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)}

func (o *objectReader) parseMembers(object string) error {
	o.input.Reset(object)
	o.decoder.Reset(&o.input, decoderOptions...)
	o.members = o.members[:0]
	if _, err := o.decoder.ReadToken(); err != nil {
		return err
	}
	for o.decoder.PeekKind() != '}' {
		key, err := o.readLiteral(object)
		if err != nil {
			return err
		}
		literal, err := o.readLiteral(object)
		if err != nil {
			return err
		}
		o.members = append(o.members, member{key: escape.UnquoteJSON(key), literal: literal})
	}
	if _, err := o.decoder.ReadToken(); err != nil {
		return err
	}
	if rest := object[o.decoder.InputOffset():]; rest != "" {
		return fmt.Errorf("unexpected %.20q after the closing brace", rest)
	}
	return nil
}

// readLiteral returns the next JSON value as a substring of object, which avoids an allocation.
func (o *objectReader) readLiteral(object string) (string, error) {
	literal, err := o.decoder.ReadValue()
	end := int(o.decoder.InputOffset())
	return object[end-len(literal) : end], err
}

func (o *objectReader) readFields(fields []Field) error {
	if err := o.readObject(); err != nil {
		return err
	}
	for i := range fields {
		fields[i], o.seen[i] = Field{Kind: Null}, false
	}
	o.ignoredKeys = o.ignoredKeys[:0]
	for _, m := range o.members {
		key := m.key
		slot, known := o.slots[key]
		if !known {
			spelling, isReferenced := findReferencedName(key, o.referencedNames)
			if !isReferenced {
				o.ignoredKeys = append(o.ignoredKeys, key)
				continue
			}
			slot, known = o.slots[spelling]
			if !known {
				return fmt.Errorf("the key %q is not in the first record, which declares the fields; add it there, with null if it has no value, or list it under types", key)
			}
		}
		if o.seen[slot] {
			return fmt.Errorf("the key %q occurs twice", key)
		}
		fields[slot], o.seen[slot] = convertLiteral(m.literal), true
	}
	return o.checkIgnoredKeys()
}

// checkIgnoredKeys rejects an ignored key that is a near miss of a used column which the current record lacks.
func (o *objectReader) checkIgnoredKeys() error {
	for _, key := range o.ignoredKeys {
		for slot, column := range o.columns {
			if !o.seen[slot] && slices.Contains(o.referencedNames, column) && suggest.IsNearMiss(key, column) {
				return fmt.Errorf("nothing uses the key %q, and the record lacks the key %q, which is used; "+
					"correct it, or if they are distinct keys, name %q under types", key, column, key)
			}
		}
	}
	return nil
}

// findMissingKeys reads records until each of names has occurred as a key. It returns the names that never
// occur, and the keys that were read. A file without records lacks no key.
func (o *objectReader) findMissingKeys(names []string) (missing, keys []string, err error) {
	isKey := map[string]bool{}
	for len(names) > 0 {
		err := o.readObject()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, nil, err
		}
		for _, m := range o.members {
			if key := m.key; !isKey[key] {
				spelling, _ := findReferencedName(key, o.referencedNames)
				isKey[key], keys = true, append(keys, key)
				names = slices.DeleteFunc(names, func(name string) bool { return name == spelling })
			}
		}
	}
	if len(keys) == 0 {
		return nil, nil, nil
	}
	return names, keys, nil
}

func convertLiteral(literal string) Field {
	switch literal[0] {
	case '"':
		return Field{Kind: Text, Text: escape.UnquoteJSON(literal)}
	case 'n':
		return Field{Kind: Null}
	case 't', 'f':
		return Field{Kind: Bool, Text: literal}
	case '[', '{':
		return Field{Kind: JSON, Text: literal}
	}
	if strings.ContainsAny(literal, ".eE") {
		return Field{Kind: Float, Text: literal}
	}
	return Field{Kind: Int, Text: literal}
}
