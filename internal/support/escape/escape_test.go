package escape

import (
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestFormatBinaryEscapesBackslashAndNonPrintableBytes(t *testing.T) {
	if actual, expected := FormatBinary("a ~\\\x00\x7Fé"), `a ~\x5C\x00\x7F\xC3\xA9`; actual != expected {
		t.Errorf("actual %s, expected %s", actual, expected)
	}
}

func TestAppendJSONStringEncodesInvalidUTF8AsSurrogates(t *testing.T) {
	actual := string(AppendJSONString([]byte("x:"), "\"\\\n\x01/é\uFFFD\x80\xFF"))
	if expected := `x:"\"\\\n\u0001/é` + "\uFFFD" + `\udc80\udcff"`; actual != expected {
		t.Errorf("actual %s, expected %s", actual, expected)
	}
}

func TestUnquoteJSONDecodesAllEscapeSequences(t *testing.T) {
	for literal, expected := range map[string]string{
		`""`:                 "",
		`"\"\\\/\b\f\n\r\t"`: "\"\\/\b\f\n\r\t",
		`"a\u00E9b"`:         "aéb",
		`"\ud83d\udc80"`:     "💀", // a pair whose second half is in the range of escaped bytes
		`"\udc80\udcff"`:     "\x80\xFF",
		`"\ud83d\u0041"`:     "\uFFFDA",
		`"\udc7f"`:           "\uFFFD",
	} {
		if actual := UnquoteJSON(literal); actual != expected {
			t.Errorf("UnquoteJSON(%s) = %q, expected %q", literal, actual, expected)
		}
	}
}

func TestJSONStringRoundTripsArbitraryBytes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		expected := rapid.String().Draw(t, "text") + string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes"))
		literal := AppendJSONString(nil, expected)
		if actual := UnquoteJSON(string(literal)); actual != expected || !utf8.Valid(literal) {
			t.Fatalf("%q decodes to %q, expected valid UTF-8 that decodes to %q", literal, actual, expected)
		}
	})
}
