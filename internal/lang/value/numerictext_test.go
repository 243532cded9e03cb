package value_test

import (
	"testing"

	"github.com/hbrun/hbrun/internal/lang/value"
)

func TestCompareRejectsUntypedNumbersWhoseTextOrderDiffers(t *testing.T) {
	for pair, expectsError := range map[[2]string]bool{
		{"9", "10"}: true, {"9.5", "10.5"}: true, {"-1", "-2"}: true, {"9.5", "9.50"}: true, {"9,5", "10,5"}: true,
		{"999", "1,000"}: true, {"9 ", "10"}: true, {"1.5E+10", "9"}: true, {"999,5", "1.000,5"}: true,
		{"009", "010"}: false, {"1", "10"}: false, {"-1", "1"}: false, {"9a", "10"}: false, {"", "1"}: false, {"9e1", "100"}: false,
		{"2024-10-01", "2024-9-01"}: false, {"10.0.0.1", "9.0.0.1"}: false, {"99999999999999999998", "99999999999999999999"}: false,
	} {
		if _, err := value.Compare(value.NewUntypedText(pair[0]), value.NewText(pair[1])); (err != nil) != expectsError {
			t.Errorf("Compare(untyped %q, %q) returned the error %v, expected an error: %t", pair[0], pair[1], err, expectsError)
		}
		if _, err := value.Compare(value.NewText(pair[0]), value.NewText(pair[1])); err != nil {
			t.Errorf("Compare(%q, %q) of typed text returned the error %v", pair[0], pair[1], err)
		}
	}
}

func TestDecimalLiteralHasTheIdentityOfItsNumber(t *testing.T) {
	expected := string(value.NewFloat(9.5).AppendIdentity(nil))
	if actual := string(value.ParseUnquoted("9.50").AppendIdentity(nil)); actual != expected {
		t.Errorf("the identity of 9.50 is %q, expected that of 9.5, %q", actual, expected)
	}
}
