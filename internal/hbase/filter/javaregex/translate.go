package javaregex

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

const (
	maxNesting = 200
	// maxTranslatedLength limits the translated pattern, in which one \p{L} occupies several
	// kilobytes.
	maxTranslatedLength = 4 << 20
	endOfPattern        = -1
)

type flags struct {
	ignoreCase, unicodeCase, multiline, dotAll, unixLines, comments bool
}

// A translator converts a Java pattern to regexp2's syntax. It records the first error and then moves
// to the end of the pattern, which terminates every loop.
type translator struct {
	classCount int // the number of character classes so far
	flags
	pattern            []rune
	offset             int
	nesting            int
	groupCount         int
	groupNumbers       map[string]int
	inLookbehind       bool
	asciiOnlyConstruct string
	err                error
}

func newTranslator(key patternKey) *translator {
	return &translator{
		flags:        flags{ignoreCase: key.ignoreCase, dotAll: true},
		pattern:      expandQuotedSections(DecodeUTF8([]byte(key.pattern))),
		groupNumbers: map[string]int{},
	}
}

func (t *translator) translatePattern() (string, error) {
	translated := t.translateAlternatives()
	if t.offset < len(t.pattern) {
		t.rejectPattern("unmatched )")
	}
	return translated, t.err
}

func (t *translator) recordError(err error) {
	if t.err == nil {
		t.err = err
	}
	t.offset = len(t.pattern)
}

func (t *translator) rejectPattern(format string, values ...any) {
	t.recordError(fmt.Errorf(format, values...))
}
func (t *translator) reportUnsupported(construct string) {
	t.recordError(&UnsupportedError{construct + " in a regular expression"})
}

// enterNesting increments the nesting depth and returns a function that decrements it.
func (t *translator) enterNesting() func() {
	t.nesting++
	if t.nesting > maxNesting {
		t.reportUnsupported(fmt.Sprintf("a nesting depth above %d", maxNesting))
	}
	return func() { t.nesting-- }
}

// readRawRune consumes the next character without skipping whitespace and comments under (?x).
func (t *translator) readRawRune() rune {
	if t.offset == len(t.pattern) {
		return endOfPattern
	}
	t.offset++
	return t.pattern[t.offset-1]
}

func (t *translator) peekRune() rune {
	for inComment := false; t.offset < len(t.pattern); t.offset++ {
		r := t.pattern[t.offset]
		inComment = t.comments && (r == '#' || inComment && !t.getLineTerminators().containsRune(r))
		if !inComment && (!t.comments || !spaces.containsRune(r)) {
			return r
		}
	}
	return endOfPattern
}

func (t *translator) readRune() rune {
	t.peekRune()
	return t.readRawRune()
}

func (t *translator) consumeRune(r rune) bool { return t.peekRune() == r && t.readRawRune() == r }

func (t *translator) translateAlternatives() string {
	var out strings.Builder
	for r := t.peekRune(); r != endOfPattern && r != ')'; r = t.peekRune() {
		if t.consumeRune('|') {
			out.WriteByte('|')
		} else if atom, repeatable := t.translateAtom(); repeatable {
			out.WriteString(t.translateQuantifier(atom))
		}
		if out.Len() > maxTranslatedLength {
			t.reportUnsupported(fmt.Sprintf("an expanded size above %d bytes", maxTranslatedLength))
		}
	}
	return out.String()
}

func (t *translator) translateAtom() (translated string, repeatable bool) {
	if t.peekRune() == '{' {
		return "(?:)", true // Java allows a repetition count without an operand
	}
	switch r := t.readRune(); r {
	case '(':
		return t.translateGroup()
	case '[':
		return t.parseClass().String(), true
	case '\\':
		return t.translateEscape(), true
	case '.':
		if t.dotAll {
			return runeSet{}.computeComplement().String(), true
		}
		return t.getLineTerminators().computeComplement().String(), true
	case '^':
		return t.translateLineStart(), true
	case '$':
		return t.translateLineEnd(t.multiline), true
	case '*', '+', '?':
		t.rejectPattern("the quantifier %c has no operand", r)
		return "", false
	default:
		return t.getLiteralSet(r).String(), true
	}
}

func (t *translator) translateQuantifier(atom string) string {
	var count string
	var bounded bool
	switch r := t.peekRune(); r {
	case '*', '+', '?':
		count, bounded = string(t.readRune()), r == '?'
	case '{':
		count, bounded = t.translateRepetitionCount()
	default:
		return atom
	}
	if t.inLookbehind && !bounded {
		t.reportUnsupported("a lookbehind of unbounded length")
	}
	switch repeat := "(?:" + atom + ")" + count; {
	case t.consumeRune('?'):
		return repeat + "?"
	case t.consumeRune('+'):
		return t.openAtomicGroup() + repeat + ")"
	default:
		return repeat
	}
}

// openAtomicGroup starts a non-backtracking group. regexp2 matches a lookbehind from right to left, so
// an atomic group inside one would commit to a different match than in Java.
func (t *translator) openAtomicGroup() string {
	if t.inLookbehind {
		t.reportUnsupported("an atomic group or possessive quantifier inside a lookbehind")
	}
	return "(?>"
}

func (t *translator) translateRepetitionCount() (translated string, bounded bool) {
	t.readRune()
	minCount, found := t.parseDecimal()
	maxCount := minCount
	bounded = true
	if t.consumeRune(',') {
		maxCount, bounded = t.parseDecimal()
	}
	if !found || !t.consumeRune('}') || bounded && maxCount < minCount {
		t.rejectPattern(`invalid repetition count: expected a form such as {2,5}, or \{ for a literal brace`)
	}
	if !bounded {
		return fmt.Sprintf("{%d,}", minCount), false
	}
	return fmt.Sprintf("{%d,%d}", minCount, maxCount), true
}

func (t *translator) parseDecimal() (number int, found bool) {
	for digits.containsRune(t.peekRune()) {
		number, found = number*10+int(t.readRune()-'0'), true
		if number > math.MaxInt32 {
			t.rejectPattern("the repetition count exceeds %d", math.MaxInt32)
		}
	}
	return number, found
}

func (t *translator) translateGroup() (translated string, repeatable bool) {
	defer t.enterNesting()()
	outerFlags, wasInLookbehind := t.flags, t.inLookbehind
	prefix := t.translateGroupPrefix()
	if prefix == "" {
		return "", false
	}
	inner := t.translateAlternatives()
	if !t.consumeRune(')') {
		t.rejectPattern("unclosed group: missing )")
	}
	t.flags, t.inLookbehind = outerFlags, wasInLookbehind
	return prefix + inner + ")", true
}

// translateGroupPrefix returns "" for standalone flags such as (?i).
func (t *translator) translateGroupPrefix() string {
	switch {
	case !t.consumeRune('?'):
		return t.openCapturingGroup()
	case t.consumeRune('='):
		return "(?="
	case t.consumeRune('!'):
		return "(?!"
	case t.consumeRune('>'):
		return t.openAtomicGroup()
	case !t.consumeRune('<'):
		return t.parseInlineFlags()
	case t.peekRune() == '=' || t.peekRune() == '!':
		t.inLookbehind = true
		return "(?<" + string(t.readRune())
	}
	name := t.parseGroupName()
	if t.groupNumbers[name] != 0 {
		t.rejectPattern("duplicate group name %s", name)
	}
	t.groupNumbers[name] = t.groupCount + 1
	return t.openCapturingGroup()
}

func (t *translator) openCapturingGroup() string {
	t.groupCount++
	if t.inLookbehind {
		return "(?:" // a backreference to this group then fails to compile
	}
	return "(?<" + strconv.Itoa(t.groupCount) + ">"
}

func (t *translator) parseGroupName() string {
	var name []rune
	for letters.containsRune(t.peekRune()) || len(name) > 0 && digits.containsRune(t.peekRune()) {
		name = append(name, t.readRune())
	}
	if len(name) == 0 || !t.consumeRune('>') {
		t.rejectPattern("invalid group name: expected a letter, optional letters and digits, and >")
	}
	return string(name)
}

func (t *translator) parseInlineFlags() string {
	flagsByLetter := map[rune]*bool{
		'i': &t.ignoreCase, 'u': &t.unicodeCase, 'm': &t.multiline, 's': &t.dotAll, 'd': &t.unixLines, 'x': &t.comments,
	}
	for isEnabled := true; t.err == nil; {
		switch r := t.readRune(); {
		case r == ')':
			return ""
		case r == ':':
			return "(?:"
		case r == '-' && isEnabled:
			isEnabled = false
		case flagsByLetter[r] != nil:
			*flagsByLetter[r] = isEnabled
		case r == 'U' || r == 'c':
			t.reportUnsupported(fmt.Sprintf("the flag (?%c)", r))
		default:
			t.rejectPattern("unknown inline flag or group type after (?")
		}
	}
	return ""
}
