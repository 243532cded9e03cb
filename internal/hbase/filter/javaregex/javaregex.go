// Package javaregex matches regular expressions with the semantics of java.util.regex.
//
// Patterns are translated for regexp2 with every class, anchor and flag expanded, so that the result
// does not depend on regexp2's own definitions of them.
package javaregex

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dlclark/regexp2/v2"
)

// An UnsupportedError reports a pattern or match that Java accepts but this package cannot evaluate.
type UnsupportedError struct{ Construct string }

func (u *UnsupportedError) Error() string { return u.Construct }

// matchTimeout limits the duration of one match.
var matchTimeout = 5 * time.Second

// A Regexp is safe for concurrent use.
type Regexp struct {
	pattern string
	matcher *regexp2.Regexp
	// asciiOnlyConstruct, if set, describes a construct that is supported only on text whose letters
	// are ASCII.
	asciiOnlyConstruct string
}

// ValidatePattern returns an error if Java would reject pattern.
func ValidatePattern(pattern string) error {
	_, err := CompilePattern(pattern, false)
	if _, ok := errors.AsType[*UnsupportedError](err); ok {
		return nil
	}
	return err
}

type patternKey struct {
	pattern    string
	ignoreCase bool
}

const cacheSize = 256

// cache avoids recompiling the pattern for each operation of a workload.
var cache struct {
	sync.Mutex
	compiled map[patternKey]*Regexp
}

// CompilePattern is Pattern.compile with DOTALL, as HBase calls it. An error is either an
// *UnsupportedError or the reason why Java rejects the pattern.
func CompilePattern(pattern string, ignoreCase bool) (*Regexp, error) {
	cache.Lock()
	defer cache.Unlock()
	key := patternKey{pattern, ignoreCase}
	if compiled, ok := cache.compiled[key]; ok {
		return compiled, nil
	}
	compiled, err := compileUncached(key)
	if err != nil {
		return nil, err
	}
	if cache.compiled == nil || len(cache.compiled) == cacheSize {
		cache.compiled = map[patternKey]*Regexp{}
	}
	cache.compiled[key] = compiled
	return compiled, nil
}

func compileUncached(key patternKey) (*Regexp, error) {
	t := newTranslator(key)
	translated, err := t.translatePattern()
	if err != nil {
		return nil, err
	}
	// MatchTimeout bounds the work; the default stack limit would reject long values that Java matches.
	matcher, err := regexp2.Compile(translated, regexp2.OptionMaxBacktrackingStackSize(-1))
	if err != nil {
		return nil, &UnsupportedError{fmt.Sprintf("the pattern %.60q", key.pattern)}
	}
	matcher.MatchTimeout = matchTimeout
	return &Regexp{pattern: key.pattern, matcher: matcher, asciiOnlyConstruct: t.asciiOnlyConstruct}, nil
}

// FindMatch reports whether the pattern occurs in UTF-8 text. Any error is an *UnsupportedError.
func (r *Regexp) FindMatch(text []byte) (bool, error) { return r.FindMatchInRunes(DecodeUTF8(text)) }

// FindMatchInRunes is FindMatch for decoded text.
func (r *Regexp) FindMatchInRunes(runes []rune) (bool, error) {
	if r.asciiOnlyConstruct != "" && slices.ContainsFunc(runes, isNonASCIIWordRune) {
		return false, &UnsupportedError{r.asciiOnlyConstruct + " on text with non-ASCII letters"}
	}
	found, err := r.matcher.MatchRunes(runes)
	if err != nil {
		return false, &UnsupportedError{fmt.Sprintf("the pattern %.60q, whose match exceeded the timeout of %v", r.pattern, matchTimeout)}
	}
	return found, nil
}

// isNonASCIIWordRune also includes all supplementary characters, because Java can match a word
// boundary inside a surrogate pair.
func isNonASCIIWordRune(r rune) bool {
	return r > math.MaxUint16 || r >= utf8.RuneSelf && unicode.In(r, unicode.L, unicode.Nd, unicode.Mn)
}

// DecodeUTF8 decodes text as Java does. Java emits one U+FFFD per malformed sequence and Go emits one
// per byte, and a pattern can observe the difference.
func DecodeUTF8(text []byte) []rune {
	runes := make([]rune, 0, len(text))
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		if r == utf8.RuneError && size == 1 {
			size = getMalformedSequenceLength(text)
		}
		runes, text = append(runes, r), text[size:]
	}
	return runes
}

func getMalformedSequenceLength(text []byte) int {
	const surrogateLead = 0xED // Java consumes a complete encoded surrogate before rejecting it
	for size := 1; ; size++ {
		switch {
		case size == len(text) || size == 3 || utf8.RuneStart(text[size]):
			return size
		case text[0] != surrogateLead && utf8.FullRune(text[:size+1]):
			return size
		}
	}
}
