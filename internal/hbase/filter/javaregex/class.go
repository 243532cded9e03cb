package javaregex

import (
	"slices"
	"strings"
	"unicode"
)

var (
	digits  = runeSet{{'0', '9'}}
	letters = runeSet{{'A', 'Z'}, {'a', 'z'}}
	spaces  = runeSet{{'\t', '\r'}, {' ', ' '}}
)

// parseClass parses a character class after its [, through the closing ].
func (t *translator) parseClass() runeSet {
	defer t.enterNesting()()
	negated := t.offset < len(t.pattern) && t.pattern[t.offset] == '^' && t.consumeRune('^')
	t.classCount++
	initialClassCount, hasIntersection := t.classCount, false
	members := t.parseClassTerm(true)
	for t.isAtIntersection() {
		hasIntersection = true
		t.offset += len("&&")
		members = members.computeIntersection(t.parseClassTerm(false))
	}
	if !t.consumeRune(']') {
		t.rejectPattern("unclosed character class: missing ]")
	}
	if negated {
		if hasIntersection || t.classCount > initialClassCount {
			t.reportUnsupported("a nested class or && in a negated class, whose meaning changed after JDK 8,")
		}
		return members.computeComplement()
	}
	return members
}

func (t *translator) isAtIntersection() bool {
	return t.peekRune() == '&' && t.offset+1 < len(t.pattern) && t.pattern[t.offset+1] == '&'
}

// parseClassTerm parses members up to && or ]. A ] at the start of the first term is a literal.
func (t *translator) parseClassTerm(first bool) runeSet {
	var members runeSet
	empty := true
	for ; t.peekRune() != endOfPattern && !t.isAtIntersection() && (t.peekRune() != ']' || first && empty); empty = false {
		if !first && t.peekRune() == '&' {
			t.reportUnsupported("a single & after &&")
		}
		members = append(members, t.parseClassMember()...)
	}
	if empty && t.peekRune() != endOfPattern {
		t.reportUnsupported("&& with an empty operand")
	}
	return members.normalizeRanges()
}

func (t *translator) parseClassMember() runeSet {
	low := t.readRune()
	switch low {
	case '[':
		return t.parseClass()
	case '\\':
		letter := t.readRawRune()
		if class, ok := t.parseNamedClass(letter); ok {
			return class
		}
		low = t.parseCharacterEscape(letter)
	}
	if t.peekRune() != '-' || t.offset+1 == len(t.pattern) || strings.ContainsRune("[]", t.pattern[t.offset+1]) {
		return t.getLiteralSet(low)
	}
	t.readRune()
	high := t.readRune()
	if high == '\\' {
		high = t.parseCharacterEscape(t.readRawRune())
	}
	if high < low {
		t.rejectPattern("invalid character range: the end precedes the start %q", low)
		return nil
	}
	return t.addCaseVariants(runeRange{low, high})
}

func (t *translator) getLiteralSet(r rune) runeSet {
	if t.ignoreCase && t.unicodeCase {
		r = unicode.ToLower(unicode.ToUpper(r))
	}
	return t.addCaseVariants(runeRange{r, r})
}

func (t *translator) addCaseVariants(s runeRange) runeSet {
	members := runeSet{s}
	if !t.ignoreCase {
		return members
	}
	casedRanges := letters
	if t.unicodeCase {
		casedRanges = nil
		for _, r := range unicode.CaseRanges {
			casedRanges = append(casedRanges, runeRange{rune(r.Lo), rune(r.Hi)})
		}
	}
	for _, candidates := range casedRanges {
		for r := candidates.low; r <= candidates.high; r++ {
			if upper := unicode.ToUpper(r); s.containsRune(upper) || s.containsRune(unicode.ToLower(upper)) {
				members = append(members, runeRange{r, r})
			}
		}
	}
	return members.normalizeRanges()
}

// parseNamedClass parses an escape such as \d or \P{Lu}, whose letter is already consumed.
func (t *translator) parseNamedClass(letter rune) (class runeSet, ok bool) {
	if !letters.containsRune(letter) {
		return nil, false
	}
	switch unicode.ToLower(letter) {
	case 'd':
		class = digits
	case 's':
		class = spaces
	case 'w':
		class = parseRanges("09AZ__az")
	case 'h':
		class = parseRanges("\t\t  \u00A0\u00A0\u1680\u1680\u180E\u180E\u2000\u200A\u202F\u202F\u205F\u205F\u3000\u3000")
	case 'v':
		class = parseRanges("\n\r\u0085\u0085\u2028\u2029")
	case 'p':
		class = t.parseProperty()
	default:
		return nil, false
	}
	if unicode.IsUpper(letter) {
		return class.computeComplement(), true
	}
	return class, true
}

var posixClasses = [][2]string{
	{"Lower", "az"}, {"Upper", "AZ"}, {"ASCII", "\x00\x7F"}, {"Alpha", "AZaz"}, {"Digit", "09"},
	{"Alnum", "09AZaz"}, {"Punct", "!/:@[`{~"}, {"Graph", "!~"}, {"Print", " ~"}, {"Blank", "\t\t  "},
	{"Cntrl", "\x00\x1F\x7F\x7F"}, {"XDigit", "09AFaf"}, {"Space", "\t\r  "},
}

func (t *translator) parseProperty() runeSet {
	name := string(t.readRune())
	if name == "{" {
		name = t.readUntil('}')
	}
	unprefixedName, prefixed := strings.CutPrefix(name, "Is")
	if t.ignoreCase && slices.Contains([]string{"Lower", "Upper", "Lu", "Ll", "Lt"}, unprefixedName) {
		t.reportUnsupported(`a case-insensitive \p{` + name + `}, whose meaning changed after JDK 8,`)
	}
	for _, class := range posixClasses {
		if class[0] == name {
			return parseRanges(class[1])
		}
	}
	if table := unicode.Categories[unprefixedName]; table != nil {
		return convertRangeTable(table)
	}
	if table := unicode.Scripts[unprefixedName]; table != nil && prefixed {
		return convertRangeTable(table)
	}
	t.reportUnsupported(`\p{` + name + `}`)
	return nil
}
