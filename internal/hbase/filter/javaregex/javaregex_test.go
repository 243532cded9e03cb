package javaregex

import (
	"errors"
	"strings"
	"testing"
	"time"
)

func TestFindMatchMatchesJavaSemantics(t *testing.T) {
	for _, test := range []struct{ description, pattern, matchingText, nonMatchingText string }{
		{"matching is unanchored", "b", "abc", "ac"},
		{"HBase sets DOTALL", "^a.b$", "a\nb", "ab"},
		{"without DOTALL a dot matches no line terminator", "(?-s)a.", "ab", "a\u2028"},
		{"$ matches before a final CRLF", "a$", "a\r\n", "a\n\n"},
		{"with (?m), ^ does not match at the end of input", "(?m)^$", "a\n\n", "a\n"},
		{"classes are ASCII", `^\w\d$`, "a1", "é1"},
		{"(?i) is ASCII-only", "(?i)aé", "Aé", "AÉ"},
		{"(?iu) is Unicode-aware", "(?iu)é", "É", "e"},
		{"flags are scoped to their group", "((?i)a)b", "Ab", "AB"},
		{"classes intersect", "[a-z&&[^b]]", "c", "b"},
		{"a leading ] is a member", "[]a]", "]", "b"},
		{"a possessive quantifier does not backtrack", "^a*+.$", "aab", "aa"},
		{`\Q quotes`, `\Qa.\E+$`, "a..", "ab"},
		{"named groups have numbers too", `(?<x>a)(b)\2\k<x>`, "abba", "abab"},
		{"lookaround", `(?<=a)b(?!c)`, "abd", "abc"},
		{"POSIX names", `^\p{Alpha}\P{Lu}$`, "aé", "aÉ"},
		{"escapes", `^\x41\0102\u0043\x{1F600}\uD83D\uDE00\cJ$`, "ABC😀😀\n", "ABC"},
		{"comments", "(?x) a b # c", "ab", "a b"},
		{"word boundaries", `\bab\b`, "x ab", "x_ab"},
		{"a malformed sequence is one character", "^.$", "\xE2\x82", "\xFF\xFF"},
		{"an encoded surrogate is one character", "^.$", "\xED\xA0\x80", "\xE0\x80\x80"},
	} {
		pattern, err := CompilePattern(test.pattern, false)
		if err != nil {
			t.Errorf("%s: %v", test.description, err)
			continue
		}
		for text, expected := range map[string]bool{test.matchingText: true, test.nonMatchingText: false} {
			if actual, err := pattern.FindMatch([]byte(text)); actual != expected || err != nil {
				t.Errorf("%s: %q in %q returned %t, %v; expected %t", test.description, test.pattern, text, actual, err, expected)
			}
		}
	}
}

func TestValidatePatternRejectsInvalidSyntax(t *testing.T) {
	for _, pattern := range []string{"(", "a)", "[a", "*a", "a{", "a{2,1}", "[z-a]", `\`, `\y`, `\xZ`, "(?P<n>a)", `\k<n>`, "(?<a>)(?<a>)"} {
		if ValidatePattern(pattern) == nil {
			t.Errorf("ValidatePattern(%q) = nil, expected an error", pattern)
		}
	}
}

func TestUnsupportedErrorNamesConstruct(t *testing.T) {
	defer func(original time.Duration) { matchTimeout = original }(matchTimeout)
	matchTimeout = time.Millisecond
	for _, test := range []struct{ pattern, text, construct string }{
		{`\X`, "", `\X`},
		{`\p{InGreek}`, "", `\p{InGreek}`},
		{`(?U)\w`, "", "(?U)"},
		{`(?<=a*)b`, "", "unbounded"},
		{`[^a[b]]`, "", "JDK 8"},
		{`[^a-w&&z]`, "", "JDK 8"},
		{`(?i)\p{Lu}`, "", "JDK 8"},
		{`(?i)[\P{Upper}]`, "", "JDK 8"},
		{`\ba`, "éa", "JDK 19"},
		{`^(a+)+$`, strings.Repeat("a", 60) + "b", "exceeded the timeout"},
	} {
		pattern, err := CompilePattern(test.pattern, false)
		if err == nil {
			_, err = pattern.FindMatch([]byte(test.text))
		}
		if unsupported, ok := errors.AsType[*UnsupportedError](err); !ok || !strings.Contains(unsupported.Construct, test.construct) || ValidatePattern(test.pattern) != nil {
			t.Errorf("%q returned %v; expected an *UnsupportedError that contains %q, and no validation error", test.pattern, err, test.construct)
		}
	}
}
