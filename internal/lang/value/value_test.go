package value

import (
	"bytes"
	"flag"
	"math"
	"math/big"
	"os"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// TestMain sets the default seed of the property tests; -rapid.seed overrides it.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func TestParseUnquotedInfersKindAndPreservesText(t *testing.T) {
	for expected, texts := range map[Kind]string{
		IntKind:   "0 42 -7 9223372036854775807 -9223372036854775808",
		FloatKind: "0.85 1.0 -0.0 0.001 1.0E7 -2.2250738585072014E-308 1.50 .5 +1.5 0.0001 10000000.0 1.5e3 12.000",
		BoolKind:  "true false",
		TextKind:  "007 01.50 1.2.3 1e3 +1 -0 5. 1_0 0x1 9223372036854775808 NaN Infinity True no null ~ 2019-03-01 -",
	} {
		for text := range strings.FieldsSeq(texts) {
			v := ParseUnquoted(text)
			if stored, _ := v.ToText(); v.GetKind() != expected || stored != text {
				t.Errorf("ParseUnquoted(%q) = %s, expected %s", text, v.FormatWithKind(), expected)
			}
		}
	}
}

func TestIntegerArithmeticIsExactOrAnError(t *testing.T) {
	boundaryValues := rapid.SampledFrom([]int64{math.MinInt64, math.MinInt64 + 1, -1 << 32, -1, 0, 1, 2, 1 << 31, 1 << 32, math.MaxInt64})
	integers := rapid.OneOf(boundaryValues, rapid.Int64())
	for name, operation := range map[string]struct {
		operator  func(a, b Value) (Value, error)
		reference func(z, a, b *big.Int) *big.Int
	}{"add": {Add, (*big.Int).Add}, "subtract": {Subtract, (*big.Int).Sub}, "multiply": {Multiply, (*big.Int).Mul}} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			a, b := integers.Draw(t, "a"), integers.Draw(t, "b")
			expected := operation.reference(new(big.Int), big.NewInt(a), big.NewInt(b))
			if actual, err := operation.operator(NewInt(a), NewInt(b)); expected.IsInt64() != (err == nil) || err == nil && actual.GetInt() != expected.Int64() {
				t.Fatalf("the result is %s, %v; expected %s", actual, err, expected)
			}
		}))
	}
}

func TestCompareIntWithFloatIsExact(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.Int64().Draw(t, "n")
		f := rapid.OneOf(rapid.Just(float64(n)), rapid.Float64()).Draw(t, "f")
		expected := new(big.Float).SetInt64(n).Cmp(big.NewFloat(f))
		order, _ := Compare(NewInt(n), NewFloat(f))
		if same := bytes.Equal(NewInt(n).AppendIdentity(nil), NewFloat(f).AppendIdentity(nil)); order != expected || same != (expected == 0) {
			t.Fatalf("Compare = %d and equal identities = %t, expected the order %d", order, same, expected)
		}
	})
}

func TestIdentityOfLargeListIsHashed(t *testing.T) {
	const length = 100_000
	identity := NewRange(0, length).AppendIdentity([]byte("prefix"))
	items := NewRange(0, length).GetItems()
	if !bytes.Equal(identity, NewList(items).AppendIdentity([]byte("prefix"))) || !bytes.HasPrefix(identity, []byte("prefix")) || len(identity) > length {
		t.Errorf("the identity has %d bytes; expected it to be short, keep the prefix, and be equal for a range and its items", len(identity))
	}
	items[0] = NewInt(-1)
	if bytes.Equal(identity, NewList(items).AppendIdentity([]byte("prefix"))) {
		t.Error("the identity does not depend on the first item")
	}
}

func TestEstimateSizeCountsSharedElementsEachTime(t *testing.T) {
	inner := NewShape("a").NewMapping(NewText("12345"))
	if actual, expected := NewList([]Value{inner, inner, NewRange(0, 10)}).EstimateSize(), int64(3*ItemSize+2*(ItemSize+5)+10*ItemSize); actual != expected {
		t.Errorf("EstimateSize() = %d, expected %d", actual, expected)
	}
}

func TestToTimeParsesISO8601(t *testing.T) {
	zone := time.FixedZone("", 3600)
	for text, expected := range map[string]string{
		"2019-03-01":                 "2019-03-01T00:00:00+01:00",
		"2019-03-01 08:30":           "2019-03-01T08:30:00+01:00",
		"2019-03-01T08:30:00.25":     "2019-03-01T08:30:00.25+01:00",
		"2019-03-01T08:30:00Z":       "2019-03-01T09:30:00+01:00",
		"2019-03-01T08:30:00.5+0800": "2019-03-01T01:30:00.5+01:00",
		"20190301T083000Z":           "2019-03-01T09:30:00+01:00",
		"2019-02-29":                 "", "01/03/2019": "", "2019": "", "20190301": "", "": "",
	} {
		if actual, err := NewText(text).ToTime(zone); (err != nil) != (expected == "") || err == nil && NewTime(actual).String() != expected {
			t.Errorf("ToTime(%q) = %s, %v; expected %q", text, actual, err, expected)
		}
	}
}

func TestStringTruncatesLargeValues(t *testing.T) {
	long := NewText(strings.Repeat("\xFF", 1<<20))
	if formatted := NewList([]Value{NewRange(0, MaxRange), long, long, long}).String(); len(formatted) > 2*maxFormattedLength || !strings.Contains(formatted, "... 9999992 more") {
		t.Errorf("String() has %d bytes, expected a truncated list: %.100s", len(formatted), formatted)
	}
}
