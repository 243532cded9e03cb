package filter

import (
	"cmp"
	"testing"
)

// The expected bytes are the scale, followed by BigInteger.toByteArray of the unscaled value.
func TestParseDecimalEncodesAsJava(t *testing.T) {
	for text, expected := range map[string]string{
		"0": "\x00\x00\x00\x00\x00", "1.27": "\x00\x00\x00\x02\x7F", "+12.8": "\x00\x00\x00\x01\x00\x80",
		"-128": "\x00\x00\x00\x00\x80", "-.129": "\x00\x00\x00\x03\xFF\x7F", "1e2": "\xFF\xFF\xFF\xFE\x01",
	} {
		if actual, isValid := parseDecimal(text); !isValid || string(actual) != expected {
			t.Errorf("parseDecimal(%q) = %X, %t; expected %X", text, actual, isValid, expected)
		}
	}
}

func TestCompareDecimalsOrdersByValue(t *testing.T) {
	ascendingGroups := [][]string{
		{"-1E2000000000"}, {"-129"}, {"-1", "-1.00"}, {"0", "0E9", "0.0"}, {"1E-2000000000"}, {"0.999"}, {"1", "1.000", "0.1E1"}, {"1023"}, {"1E4"}, {"1E2000000000"},
	}
	var numbers []Decimal
	var ranks []int
	for rank, group := range ascendingGroups {
		for _, text := range group {
			encoded, _ := parseDecimal(text)
			number, _ := DecodeDecimal(encoded)
			numbers, ranks = append(numbers, number), append(ranks, rank)
		}
	}
	for i, a := range numbers {
		for j, b := range numbers {
			if actual, expected := CompareDecimals(a, b), cmp.Compare(ranks[i], ranks[j]); actual != expected {
				t.Errorf("CompareDecimals(%v, %v) = %d, expected %d", a, b, actual, expected)
			}
		}
	}
}
