package shellimport

import "strings"

type kind int

const (
	stringKind kind = iota
	numberKind
	booleanKind
	nilKind
	listKind
	hashKind
)

// A value is a Ruby literal.
type value struct {
	position
	kind  kind
	text  string // of a scalar, as returned by to_s
	items []value
	pairs []pair
}

type pair struct{ key, value value }

func (v value) isScalar() bool { return v.kind < nilKind }

// lookupKey returns the last value of key, as a Ruby hash does.
func (v value) lookupKey(key string) (found value, ok bool) {
	for _, entry := range v.pairs {
		if entry.key.text == key {
			found, ok = entry.value, true
		}
	}
	return found, ok
}

// formatRuby formats v as a Ruby literal.
func (v value) formatRuby() string {
	var parts []string
	for _, item := range v.items {
		parts = append(parts, item.formatRuby())
	}
	for _, entry := range v.pairs {
		parts = append(parts, entry.key.text+" => "+entry.value.formatRuby())
	}
	switch v.kind {
	case stringKind:
		return "'" + v.text + "'"
	case nilKind:
		return "nil"
	case listKind:
		return "[" + strings.Join(parts, ", ") + "]"
	case hashKind:
		return "{" + strings.Join(parts, ", ") + "}"
	default:
		return v.text
	}
}

// estimateSize returns the approximate length of v as source text.
func (v value) estimateSize() int {
	size := len(v.text) + len("'', ")
	for _, item := range v.items {
		size += item.estimateSize()
	}
	for _, entry := range v.pairs {
		size += entry.key.estimateSize() + entry.value.estimateSize()
	}
	return size
}

// A scope contains the variables of an input, and limits how far they can expand it.
type scope struct {
	variables    map[string]value
	expandedSize int
}

// chargeExpansion counts size bytes produced by a variable or a split algorithm against MaxSize.
func (s *scope) chargeExpansion(pos position, size int) error {
	s.expandedSize += size
	if s.expandedSize > MaxSize {
		return pos.newError("variables and split points expand the input beyond the limit of %d MiB", MaxSize>>20)
	}
	return nil
}
