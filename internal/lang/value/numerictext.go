package value

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unsafe"
)

// untypedFlag, in the aux field of text, marks a data file's field that has no entry in types.
const untypedFlag = 1

// NewUntypedText makes text from a data file's column that has no declared type. It behaves as any other
// text, except that Compare and Add reject it where treating it as a number would give another result.
func NewUntypedText(s string) Value {
	v := NewText(s)
	v.aux = untypedFlag
	return v
}

// IsUntypedText reports whether v is from NewUntypedText.
func (v Value) IsUntypedText() bool { return v.kind == TextKind && v.aux == untypedFlag }

// newDecimalLiteral makes the float f, which is stored and printed as literal. Arithmetic drops the literal.
func newDecimalLiteral(f float64, literal string) Value {
	v := NewFloat(f)
	v.aux, v.data = int32(len(literal)), unsafe.Pointer(unsafe.StringData(literal))
	return v
}

// getLiteral returns the characters of text or of a float from newDecimalLiteral, and otherwise "".
func (v Value) getLiteral() string {
	switch v.kind {
	case TextKind:
		return v.GetText()
	case FloatKind:
		return unsafe.String((*byte)(v.data), max(v.aux, -v.aux)) // see storedMarker
	}
	return ""
}

func (v Value) isDecimalLiteral() bool { return v.kind == FloatKind && v.data != nil }

// decimalLiteralPattern requires a decimal point and no padding zero, so that 007, 1e3 and 01.02 remain text.
var decimalLiteralPattern = regexp.MustCompile(`^[-+]?(0|[1-9][0-9]*)?\.[0-9]+([eE][-+]?[0-9]+)?$`)

// equalLiteralAndText compares a decimal literal with text, such as the cell that it was stored in.
// It fails only if the two are the same number in different notation, where either result could be meant.
func isLiteralEqualToText(literal, text Value) (bool, error) {
	if literal.getLiteral() == text.GetText() {
		return true, nil
	}
	if f, err := text.ToFloat(); err == nil && f == literal.GetFloat() {
		return false, newComparisonError(literal, text)
	}
	return false, nil
}

// CheckThousandsSeparator rejects text or a decimal literal such as 12.000, which is 12 or 12000 depending on the locale.
func (v Value) CheckThousandsSeparator() error {
	const maxGroupLength = 3
	integerPart, isAmbiguous := strings.CutSuffix(v.getLiteral(), ".000")
	leadingGroup := strings.TrimLeft(integerPart, "+-")
	if !isAmbiguous || leadingGroup == "" || len(leadingGroup) > maxGroupLength || leadingGroup[0] == '0' {
		return nil
	}
	return fmt.Errorf("%s could be the integer %s or %s000: write it without the dot, or read it as a float if the dot is a decimal point",
		v, integerPart, integerPart)
}

// A decimalText is a number in text form, split so that it can be compared exactly at any length.
type decimalText struct {
	sign              int
	integer, fraction string // without leading and trailing zeros respectively
	hasFraction       bool
}

func countLeadingDigits(text string) int {
	for i := range len(text) {
		if text[i]-'0' > 9 { // the byte subtraction wraps for characters below '0'
			return i
		}
	}
	return len(text)
}

func isDigits(text string) bool { return countLeadingDigits(text) == len(text) }

// parseDecimalText accepts the notations of spreadsheets: 9, -9.5, 9,5, 1,200.5, 1.200,5 and 1.5E+10.
func parseDecimalText(text string) (number decimalText, ok bool) {
	text = strings.TrimSpace(text)
	if text == "" || text[0] > '9' || text[len(text)-1] > '9' {
		return number, false
	}
	number.sign = 1
	switch text[0] {
	case '-':
		number.sign, text = -1, text[1:]
	case '+':
		text = text[1:]
	}
	integer, fraction, hasFraction := strings.Cut(text, ".")
	if !isDigits(integer) || !isDigits(fraction) {
		integer, fraction, hasFraction = strings.Cut(normalizeNotation(text), ".")
	}
	if integer == "" && fraction == "" {
		return number, false
	}
	number.integer, number.fraction, number.hasFraction = strings.TrimLeft(integer, "0"), strings.TrimRight(fraction, "0"), hasFraction
	if number.integer == "" && number.fraction == "" {
		number.sign = 0
	}
	return number, true
}

var (
	commaGroupedPattern = regexp.MustCompile(`^[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]+)?$`)
	decimalCommaPattern = regexp.MustCompile(`^([0-9]+|[1-9][0-9]{0,2}(\.[0-9]{3})+),[0-9]+$`)
)

// normalizeNotation rewrites an unsigned number with commas or an exponent as digits and a dot, or returns "".
func normalizeNotation(text string) string {
	switch {
	case !strings.ContainsAny(text, ",eE"):
	case commaGroupedPattern.MatchString(text):
		return strings.ReplaceAll(text, ",", "")
	case decimalCommaPattern.MatchString(text):
		return strings.Replace(strings.ReplaceAll(text, ".", ""), ",", ".", 1)
	case decimalLiteralPattern.MatchString(text):
		if f, err := strconv.ParseFloat(text, 64); err == nil && text[0] != '-' {
			return strconv.FormatFloat(f, 'f', -1, 64)
		}
	}
	return ""
}

func (a decimalText) compareTo(b decimalText) int {
	if a.sign != b.sign {
		return cmp.Compare(a.sign, b.sign)
	}
	return a.sign * cmp.Or(cmp.Compare(len(a.integer), len(b.integer)), strings.Compare(a.integer, b.integer), strings.Compare(a.fraction, b.fraction))
}

const typesHint = "declare the column under the file's types as int or float, or as text if text is meant"

// checkTextOrder fails if a and b are numbers whose numeric order is not textOrder.
func checkTextOrder(a, b Value, textOrder int) error {
	// This runs for every record, so fixed-width digits, dates and words return early.
	text := a.GetText()
	if digitCount := countLeadingDigits(text); digitCount == len(text) {
		if len(text) == len(b.GetText()) && isDigits(b.GetText()) {
			return nil
		}
	} else if next := text[digitCount]; next > '9' || next == '-' && digitCount > 0 {
		return nil
	}
	left, ok := parseDecimalText(a.GetText())
	if !ok {
		return nil
	}
	if right, ok := parseDecimalText(b.GetText()); !ok || left.compareTo(right) == textOrder {
		return nil
	}
	return fmt.Errorf("%s and %s are ordered differently as text and as numbers, and the data file's column has no type: %s", a, b, typesHint)
}

// checkConcatenation fails if a and b are numbers and one has a fraction, since joining those is never meant.
func checkConcatenation(a, b Value) error {
	left, isLeftNumber := parseDecimalText(a.GetText())
	right, isRightNumber := parseDecimalText(b.GetText())
	if !isLeftNumber || !isRightNumber || !left.hasFraction && !right.hasFraction {
		return nil
	}
	return fmt.Errorf("+ would join %s and %s as text, because the data file's column has no type: %s", a, b, typesHint)
}
