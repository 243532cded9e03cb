package datafile

import (
	"strconv"
	"strings"
)

// formulaEscape prefixes a CSV cell that a spreadsheet would otherwise evaluate as a formula.
const formulaEscape = "'"

// needsFormulaEscape is also true for a formula that already has the prefix, so that a reader can always remove exactly
// one. A signed number is not a formula.
func needsFormulaEscape(text string) bool {
	text = strings.TrimLeft(text, formulaEscape)
	return text != "" && strings.IndexByte("=+-@\t\r", text[0]) >= 0 && !isNumber(text)
}

func isNumber(text string) bool {
	_, err := strconv.ParseFloat(text, 64)
	return err == nil
}
