package suggest

import "testing"

func TestFormatHintSuggestsNearestOrListsCandidates(t *testing.T) {
	names := []string{"rows", "limit", "reversed", "include_start"}
	for _, test := range []struct{ description, word, expected string }{
		{"a missing letter", "reverse", `did you mean "reversed"?`},
		{"a transposition is one edit", "rwos", `did you mean "rows"?`},
		{"case is ignored", "includeStart", `did you mean "include_start"?`},
		{"a multi-byte character is one edit", "ｒｏｗｓ", "valid names: rows, limit, reversed, include_start"},
		{"no candidate is near", "x", "valid names: rows, limit, reversed, include_start"},
	} {
		if actual := FormatHint(test.word, names); actual != test.expected {
			t.Errorf("%s: FormatHint(%q) = %q, expected %q", test.description, test.word, actual, test.expected)
		}
	}
}
