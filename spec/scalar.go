package spec

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

// A Name is a literal scalar: placeholders and escapes are not expanded.
type Name struct {
	Pos
	Text string
}

func (n *Name) decodeNode(d *decoder, node *yaml.Node) {
	if d.checkScalar(node) {
		*n = Name{Pos: d.getPos(node), Text: node.Value}
	} else if slices.Contains(d.path, "args") || slices.Contains(d.path, "as") {
		d.hasInvalidDeclaration = true
	}
}

func (*Name) buildSchema(*schemaBuilder) *jsonSchema { return newScalarSchema() }

// GetTexts returns the text of each name.
func GetTexts(names []*Name) []string {
	texts := make([]string, len(names))
	for i, name := range names {
		texts[i] = name.Text
	}
	return texts
}

// A Scalar is the text of a template or expression, with a mapping of its offsets to file positions.
type Scalar struct {
	Pos
	Text string
	// Plain is true if the scalar has no quotes, so that it may be a number or a boolean.
	Plain bool
}

// GetPosAt returns the position of a byte offset in Text.
func (s *Scalar) GetPosAt(offset int) Pos { return s.File.PosAt(s.findSourceOffset(offset)) }

// findSourceOffset converts an offset in Text to an offset in the file. Quoting and folding only add characters, so
// Text is matched as a subsequence of the source.
func (s *Scalar) findSourceOffset(offset int) int {
	source, at := s.File.Text, s.GetOffset()
	at += len(source[at:]) - len(skipProperties(source[at:]))
	quoted := false
	if !s.Plain && at < len(source) {
		switch source[at] {
		case '|', '>':
			at += max(strings.IndexAny(source[at:], "\r\n"), 0)
		case '"', '\'':
			quoted, at = source[at] == '"', at+1
		}
	}
	if offset < len(s.Text) && strings.HasPrefix(source[at:], s.Text[:offset+1]) && s.Text[offset] > ' ' {
		return at + offset
	}
	for i, r := range s.Text {
		if r <= ' ' {
			continue
		}
		found, size := findCharacter(source[at:], r, quoted)
		if found < 0 {
			return s.GetOffset()
		} else if i >= offset {
			return at + found
		}
		at += found + size
	}
	return min(at, len(source))
}

// findCharacter finds r in source or, if quoted, an escape sequence for r.
func findCharacter(source string, r rune, quoted bool) (at, size int) {
	for at, found := range source {
		if escaped, _, rest, err := strconv.UnquoteChar(source[at:], '"'); quoted && found == '\\' && err == nil && escaped == r {
			return at, len(source) - at - len(rest)
		}
		if found == r {
			return at, utf8.RuneLen(r)
		}
	}
	return -1, 0
}

// An Expression is the source of one expression: an entire scalar, or a placeholder in one.
type Expression struct {
	Pos
	Source string

	scalar *Scalar
	offset int
}

// GetPosAt returns the position of a byte offset in Source.
func (e *Expression) GetPosAt(offset int) Pos {
	if e.scalar == nil {
		return e.Pos
	}
	return e.scalar.GetPosAt(e.offset + offset)
}

// SliceSource returns the expression Source[from:to].
func (e *Expression) SliceSource(from, to int) *Expression {
	return &Expression{Pos: e.Pos, Source: e.Source[from:to], scalar: e.scalar, offset: e.offset + from}
}

// SplitDirection splits an entry of order into its expression and its direction.
func (e *Expression) SplitDirection() (*Expression, bool) {
	source, descending := cutDirection(e.Source)
	return e.SliceSource(0, len(source)).trimPlaceholder(), descending
}

func cutDirection(source string) (string, bool) {
	source = strings.TrimSpace(source)
	if separator := strings.LastIndexAny(source, " \t"); separator >= 0 {
		switch strings.ToLower(source[separator+1:]) {
		case "desc":
			return source[:separator], true
		case "asc":
			return source[:separator], false
		}
	}
	return source, false
}

// trimPlaceholder removes a ${ } that encloses the entire expression.
func (e *Expression) trimPlaceholder() *Expression {
	trimmed := strings.TrimSpace(e.Source)
	start := strings.Index(e.Source, trimmed)
	if strings.HasPrefix(trimmed, placeholderStart) && findPlaceholderEnd(trimmed, len(placeholderStart)) == len(trimmed)-1 {
		return e.SliceSource(start+len(placeholderStart), start+len(trimmed)-1)
	}
	return e.SliceSource(start, start+len(trimmed))
}

func (e *Expression) decodeNode(d *decoder, node *yaml.Node) {
	scalar := d.decodeScalar(node)
	if scalar == nil || d.checkTruncatedExpression(scalar) {
		d.rejectValue()
		return
	}
	*e = *(&Expression{Pos: scalar.Pos, Source: scalar.Text, scalar: scalar}).trimPlaceholder()
}

func (*Expression) buildSchema(*schemaBuilder) *jsonSchema { return newScalarSchema() }
