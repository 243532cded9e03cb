package analyze

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/hbrun/hbrun/internal/result/analysis"
	"github.com/hbrun/hbrun/internal/support/escape"
)

// checkDelimiter reports a variable-length placeholder whose end is ambiguous. The last part of a key and a
// fixed-width part need no separator.
func (d *design) checkDelimiter(index int) {
	if index == len(d.placeholders)-1 || countDistinct(d.recordSamples, func(s *sample) int { return len(s.parts[index].Bytes) }) < 2 {
		return
	}
	if d.placeholders[index+1] == nil {
		d.checkSeparator(index)
	} else {
		d.checkMissingSeparator(index)
	}
}

// getSeparatorAfter returns the literal bytes after placeholder index, or only their leading delimiter, as in
// "_post_".
func (d *design) getSeparatorAfter(index int) (literal []byte) {
	for _, part := range d.keyParts[index+1:] {
		if part.Placeholder != nil {
			break
		}
		literal = append(literal, part.Bytes...)
	}
	if end := slices.IndexFunc(literal, func(b byte) bool { return b != literal[0] }); end > 0 && !isAlphanumeric(literal[0]) {
		return literal[:end]
	}
	return literal
}

func (d *design) checkSeparator(index int) {
	separator := d.getSeparatorAfter(index)
	countSeparators := func(s *sample) int { return bytes.Count(s.parts[index].Bytes, separator) }
	// A separator that every value contains equally often, like the dashes of a date, is part of the format.
	if countDistinct(d.recordSamples, countSeparators) < 2 {
		return
	}
	consequence := "a prefix scan for one value also returns the rows of another"
	first, second := d.findPrefixConflict(index, separator)
	if first == nil {
		consequence = "the key cannot be parsed back into its fields"
		compareCounts := func(a, b *sample) int { return countSeparators(a) - countSeparators(b) }
		first, second = slices.MinFunc(d.recordSamples, compareCounts), slices.MaxFunc(d.recordSamples, compareCounts)
	}
	placeholder := d.placeholders[index]
	d.addFinding(analysis.Separator, placeholder.pos, fmt.Sprintf(`%s can contain the separator "%s", so %s`, placeholder, escape.FormatBinary(separator), consequence),
		newExample(first.key, "%s", first.formatInputs(index)), newExample(second.key, "%s", second.formatInputs(index)),
		fmt.Sprintf(`use a separator that the field never contains%s, or give the field a fixed width: ${md5(%s)}`, d.suggestSeparator(index), placeholder.source))
}

func (d *design) suggestSeparator(index int) string {
	if findSample(d.recordSamples, func(s *sample) bool { return slices.Contains(s.parts[index].Bytes, 0) }) != nil {
		return ""
	}
	return `, such as \x00`
}

// findPrefixConflict finds two records with equal keys before part index, where the value of short followed by
// separator is a prefix of the value of long.
func (d *design) findPrefixConflict(index int, separator []byte) (short, long *sample) {
	type start struct {
		offset int
		key    string
	}
	ends := map[start]*sample{}
	for _, s := range slices.Backward(d.recordSamples) {
		ends[start{len(s.getKeyBefore(index)), string(s.getKeyBefore(index + 1))}] = s
	}
	lengths := map[int]bool{}
	for end := range ends {
		lengths[len(end.key)] = true
	}
	for _, s := range d.recordSamples {
		offset, keyPrefix := len(s.getKeyBefore(index)), s.getKeyBefore(index+1)
		for end := offset; end < len(keyPrefix); end++ {
			if lengths[end] && bytes.HasPrefix(keyPrefix[end:], separator) {
				if short := ends[start{offset, string(keyPrefix[:end])}]; short != nil {
					return short, s
				}
			}
		}
	}
	return nil, nil
}

func (d *design) checkMissingSeparator(index int) {
	short, long := d.findPrefixConflict(index, nil)
	if short == nil || d.hasImplicitSeparator(index) {
		return
	}
	placeholder := d.placeholders[index]
	d.addFinding(analysis.Prefix, placeholder.pos, fmt.Sprintf("no separator follows %s, so a prefix scan for one value also returns the rows of another", placeholder),
		newExample(short.key, "%s", short.formatInputs(index)), newExample(long.key, "%s", long.formatInputs(index)),
		fmt.Sprintf("add a separator after it%s, or pad it to a fixed width", d.suggestSeparator(index)))
}

// hasImplicitSeparator reports whether the next placeholder always starts with punctuation that placeholder
// index never contains, like a path after a host.
func (d *design) hasImplicitSeparator(index int) bool {
	next := d.recordSamples[0].parts[index+1].Bytes
	if len(next) == 0 || !isPunctuation(next[0]) {
		return false
	}
	return findSample(d.recordSamples, func(s *sample) bool {
		return !bytes.HasPrefix(s.parts[index+1].Bytes, next[:1]) || slices.Contains(s.parts[index].Bytes, next[0])
	}) == nil
}

func isPunctuation(b byte) bool { return bytes.IndexByte([]byte("/.:_-|#,;@"), b) >= 0 }

func isAlphanumeric(b byte) bool { return '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z' }
