package rewrite

import (
	"strings"
	"unicode"

	"github.com/hbrun/hbrun/spec"
)

// yaml.v3 reports only the start of a node. This file finds end offsets and comments.

func (e *editor) findLineStart(offset int) int {
	return strings.LastIndexByte(e.text[:offset], '\n') + 1
}

// findLineEnd returns the offset after the line break.
func (e *editor) findLineEnd(offset int) int {
	if length := strings.IndexByte(e.text[offset:], '\n'); length >= 0 {
		return offset + length + 1
	}
	return len(e.text)
}

func (e *editor) isFirstOnLine(offset int) bool {
	before := strings.TrimRightFunc(e.text[:offset], func(r rune) bool { return r != '\n' && unicode.IsSpace(r) })
	return before == "" || strings.HasSuffix(before, "\n")
}

func (e *editor) isFlowStyle(v *spec.Value) bool {
	return strings.ContainsAny(e.text[v.GetOffset():][:1], "{[")
}

func (e *editor) findValueEnd(v *spec.Value) int {
	if v.Kind == spec.ScalarValue {
		return e.findScalarEnd(&v.Scalar.Scalar)
	}
	offset := v.GetOffset() + 1
	if len(v.List) > 0 {
		offset = e.findValueEnd(v.List[len(v.List)-1])
	} else if len(v.Mapping) > 0 {
		offset = e.findValueEnd(v.Mapping[len(v.Mapping)-1].Value)
	}
	if !e.isFlowStyle(v) {
		return offset
	}
	for ; e.text[offset] != '}' && e.text[offset] != ']'; offset++ {
		if e.text[offset] == '#' {
			offset = e.findLineEnd(offset) - 1
		}
	}
	return offset + 1
}

func (e *editor) findScalarEnd(scalar *spec.Scalar) int {
	offset := e.findScalarStart(scalar)
	if quote := e.text[offset]; quote == '\'' || quote == '"' {
		for offset++; e.text[offset] != quote || quote == '\'' && strings.HasPrefix(e.text[offset:], "''"); offset++ {
			if e.text[offset] == quote || quote == '"' && e.text[offset] == '\\' {
				offset++
			}
		}
		return offset + 1
	}
	// In an unquoted scalar, YAML changes only whitespace.
	for word := range strings.FieldsSeq(scalar.Text) {
		offset += strings.Index(e.text[offset:], word) + len(word)
	}
	return offset
}

// findScalarStart skips a !!str tag and the header line of a block scalar.
func (e *editor) findScalarStart(scalar *spec.Scalar) int {
	offset := len(e.text) - len(strings.TrimLeft(strings.TrimPrefix(e.text[scalar.GetOffset():], "!!str"), " "))
	if e.text[offset] == '|' || e.text[offset] == '>' {
		return e.findLineEnd(offset) - 1
	}
	return offset
}

// extractComments returns the comments between start and end, one per line. It skips the scalars of
// old, the value in that range, because they may contain "#".
func (e *editor) extractComments(start, end int, indent string, old *spec.Value) string {
	var lines strings.Builder
	offset := start
	scanComments := func(limit int) {
		for offset < limit {
			index := strings.IndexByte(e.text[offset:limit], '#')
			if index < 0 {
				return
			}
			commentStart := offset + index
			offset = e.findLineEnd(commentStart)
			if commentStart == 0 || unicode.IsSpace(rune(e.text[commentStart-1])) {
				lines.WriteString(indent + strings.TrimRight(e.text[commentStart:offset], "\r\n") + "\n")
			}
		}
	}
	skipScalar := func(scalar *spec.Scalar) {
		scanComments(e.findScalarStart(scalar))
		offset = e.findScalarEnd(scalar)
	}
	var visitValue func(*spec.Value)
	visitValue = func(v *spec.Value) {
		if v.Kind == spec.ScalarValue {
			skipScalar(&v.Scalar.Scalar)
		}
		for _, item := range v.List {
			visitValue(item)
		}
		for _, pair := range v.Mapping {
			skipScalar(&pair.Key.Scalar)
			visitValue(pair.Value)
		}
	}
	visitValue(old)
	scanComments(end)
	return lines.String()
}
