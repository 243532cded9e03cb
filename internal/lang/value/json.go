package value

import (
	"bytes"
	"encoding/json/jsontext"
	"fmt"
	"math"
	"strings"

	"github.com/hbrun/hbrun/internal/support/escape"
)

// jsonOptions accept raw and surrogate-escaped bytes, and duplicate keys, of which the last one applies.
var jsonOptions = []jsontext.Options{jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)}

// ParseJSON parses text, preserving key order and the precision of integers.
func ParseJSON(text string) (Value, error) {
	// IsValid also rejects trailing data, which the decoder would treat as another top-level value.
	if !jsontext.Value(text).IsValid(jsonOptions...) {
		return Nil, NewText(text).NewTypeError("JSON")
	}
	// A bytes.Buffer is decoded in place.
	v, err := readJSON(jsontext.NewDecoder(bytes.NewBufferString(text), jsonOptions...))
	if err != nil {
		return Nil, err
	}
	return v, v.CheckLimits()
}

func readJSON(decoder *jsontext.Decoder) (Value, error) {
	kind := decoder.PeekKind()
	if kind == '[' || kind == '{' {
		return readJSONCollection(decoder)
	}
	literal, err := decoder.ReadValue()
	switch {
	case err != nil || kind == 'n':
		return Nil, err
	case kind == '"':
		// The decoder would replace surrogate-escaped bytes with U+FFFD.
		return NewText(escape.UnquoteJSON(string(literal))), nil
	case kind == '0':
		return NewText(string(literal)).ToNumber()
	}
	return NewBool(kind == 't'), nil
}

func readJSONCollection(decoder *jsontext.Decoder) (Value, error) {
	opening, err := decoder.ReadToken()
	if err != nil {
		return Nil, err
	}
	isList := opening.Kind() == '['
	var items []Value // for an object, alternating keys and values
	for decoder.PeekKind() != ']' && decoder.PeekKind() != '}' {
		item, err := readJSON(decoder)
		if err != nil {
			return Nil, err
		}
		items = append(items, item)
	}
	if _, err := decoder.ReadToken(); err != nil {
		return Nil, err
	}
	if isList {
		return NewList(items), nil
	}
	var object MapBuilder
	for i := 0; i < len(items); i += 2 {
		object.SetValue(items[i].GetText(), items[i+1])
	}
	return object.BuildValue(), nil
}

// AppendJSON appends the value as compact JSON, with its keys in order.
func (v Value) AppendJSON(dst []byte) ([]byte, error) {
	switch v.kind {
	case NilKind:
		return append(dst, "null"...), nil
	case BoolKind, IntKind, FloatKind:
		if f := v.GetFloat(); v.kind == FloatKind && (math.IsNaN(f) || math.IsInf(f, 0)) {
			return dst, fmt.Errorf("JSON cannot represent %s", v)
		}
		if literal := strings.TrimPrefix(v.getLiteral(), "-"); literal != "" && literal[0] < '0' {
			v = NewFloat(v.GetFloat()) // .5 and +1.5 are not JSON
		}
		return v.AppendText(dst)
	case ListKind:
		return appendJSONItems(dst, "[]", v.GetLength(), func(dst []byte, i int) ([]byte, error) { return v.GetItem(i).AppendJSON(dst) })
	case MapKind:
		return appendJSONItems(dst, "{}", len(v.GetMap().values), func(dst []byte, i int) ([]byte, error) {
			dst, err := NewText(v.GetMap().GetNames()[i]).AppendJSON(dst)
			if err != nil {
				return dst, err
			}
			return v.GetMap().GetValueAt(i).AppendJSON(append(dst, ':'))
		})
	}
	text, err := v.ToText()
	return escape.AppendJSONString(dst, text), err
}

func appendJSONItems(dst []byte, brackets string, count int, appendItem func([]byte, int) ([]byte, error)) ([]byte, error) {
	dst = append(dst, brackets[0])
	for i := range count {
		if i > 0 {
			dst = append(dst, ',')
		}
		var err error
		dst, err = appendItem(dst, i)
		if err != nil {
			return dst, err
		}
		if len(dst) > MaxTextLength {
			return dst, ErrTextTooLong
		}
	}
	return append(dst, brackets[1]), nil
}
