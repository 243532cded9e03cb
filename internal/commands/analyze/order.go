package analyze

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/result/analysis"
)

// An encodedNumber is a number or time of one record, with the bytes that a placeholder produces for it.
type encodedNumber struct {
	*sample
	number value.Value
	bytes  []byte
}

func (e encodedNumber) isNegative() bool { return e.number.GetFloat() < 0 }

func compareNumbers(a, b value.Value) int {
	order, _ := value.CompareNilFirst(a, b) // Numbers are always comparable.
	return order
}

// compareOrders returns 1 if the bytes of a and b sort in numeric order, -1 if they sort in reverse, and 0 if
// the numbers or the bytes are equal.
func compareOrders(a, b encodedNumber) int {
	return compareNumbers(a.number, b.number) * bytes.Compare(a.bytes, b.bytes)
}

// checkOrder reports a placeholder whose bytes sort in neither ascending nor descending numeric order, if it
// can identify the cause. Hashes, salts and lookups are not reported.
func (d *design) checkOrder(index int) {
	placeholder := d.placeholders[index]
	if placeholder.isHashed() || placeholder.isRandomSalt() || !d.dependsOnKeyOrder() || !d.affectsOrder(index) {
		return
	}
	values, isTime := d.listEncodedNumbers(index)
	direction := d.inferDirection(index, values)
	for i := 1; i < len(values); i++ {
		a, b := values[i-1], values[i]
		// Compare in row key order, not by the placeholder's bytes alone: 10_ sorts before 1_.
		if !bytes.Equal(a.getKeyBefore(index), b.getKeyBefore(index)) || bytes.Equal(a.bytes, b.bytes) || compareNumbers(a.number, b.number) != direction {
			continue
		}
		if cause, suggestion := d.diagnoseOrder(index, values, a, b, isTime); cause != "" {
			d.addFinding(analysis.Order, placeholder.pos, fmt.Sprintf("%s does not sort in value order, %s", placeholder, cause),
				newExample(a.key, "%s", a.formatInputs(index)), newExample(b.key, "%s, but sorts later", b.formatInputs(index)), suggestion)
			return
		}
	}
}

// dependsOnKeyOrder is false for a table of counters that no step reads by key range.
func (d *design) dependsOnKeyOrder() bool {
	readsRange := func(scan hbase.Scan) bool { return len(scan.Start)+len(scan.Stop)+scan.Limit > 0 }
	return slices.ContainsFunc(d.writeLogs, func(w *writeLog) bool { return !w.isIncrement }) ||
		slices.ContainsFunc(d.readLogs, func(r *readLog) bool { return slices.ContainsFunc(r.scans, readsRange) })
}

// affectsOrder is false for a tie-breaker, such as an ID after a time or after its own hash.
func (d *design) affectsOrder(index int) bool {
	groups := countDistinct(d.recordSamples, func(s *sample) string { return string(s.getKeyBefore(index)) })
	// In a sample of one row in n, two adjacent rows are both sampled with probability 1/n.
	return float64(len(d.recordSamples)-groups)*max(float64(d.rowCount)/float64(max(len(d.recordSamples), 1)), 1) >= float64(len(d.recordSamples))/4
}

// listEncodedNumbers returns values in key order, or nil unless placeholder index encodes one number or time.
func (d *design) listEncodedNumbers(index int) (values []encodedNumber, isTime bool) {
	if len(d.recordSamples) == 0 {
		return nil, false
	}
	inputs := d.recordSamples[0].parts[index].Fields
	var eventTime timeField
	if len(inputs) == 1 && len(listTimePatterns(d.placeholders[index].expandedSource)) > 0 {
		eventTime, isTime = detectTimeField(d.recordSamples, inputs[0])
	}
	hasRecords := slices.ContainsFunc(d.recordSamples, func(s *sample) bool { return !s.isDecoded })
	for _, s := range d.recordSamples {
		number := s.parts[index].Value
		switch {
		case isTime:
			number = value.NewInt(eventTime.getTime(s).UnixMilli())
		case !number.IsNumber() && len(inputs) == 1:
			number = parseShortNumber(s.getField(inputs[0]))
		}
		switch {
		case number.IsNumber():
			values = append(values, encodedNumber{s, number, s.parts[index].Bytes})
		case !s.isDecoded || !hasRecords: // a literal key among the records does not determine the field's type
			return nil, false
		}
	}
	return values, isTime
}

// parseShortNumber parses a text field of a data file. Long digit strings are identifiers, not quantities.
func parseShortNumber(v value.Value) value.Value {
	const maxLength = 9
	if v.GetKind() == value.TextKind && len(v.GetText()) <= maxLength {
		return value.ParseUnquoted(v.GetText())
	}
	return v
}

// inferDirection returns -1 if placeholder index is intended to sort descending, and otherwise 1.
func (d *design) inferDirection(index int, values []encodedNumber) int {
	nonNegative := slices.DeleteFunc(slices.Clone(values), encodedNumber.isNegative)
	slices.SortFunc(nonNegative, func(a, b encodedNumber) int { return compareNumbers(a.number, b.number) })
	orderSum := 0
	for i := 1; i < len(nonNegative); i++ {
		if len(nonNegative[i-1].bytes) == len(nonNegative[i].bytes) {
			orderSum += compareOrders(nonNegative[i-1], nonNegative[i])
		}
	}
	expandedSource := d.placeholders[index].expandedSource
	if len(listTimePatterns(expandedSource)) > 0 || orderSum == 0 {
		orderSum = 1
		if strings.Contains(expandedSource, "invert") {
			orderSum = -1
		}
	}
	return cmp.Compare(orderSum, 0)
}

var getBinaryEncoderRegexp = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b([if])(8|16|32|64)\(`) })

// diagnoseOrder explains why a sorts before b and suggests a fix.
func (d *design) diagnoseOrder(index int, values []encodedNumber, a, b encodedNumber, isTime bool) (cause, suggestion string) {
	placeholder := d.placeholders[index]
	if isTime {
		if pattern := listTimePatterns(placeholder.expandedSource)[0]; !isSortablePattern(pattern) {
			return fmt.Sprintf("because the pattern %s does not have fixed-width fields from year to second", pattern), `use a pattern such as "yyyyMMddHHmmss"`
		}
		return "", ""
	}
	name := placeholder.source
	if part := a.parts[index]; !part.Value.IsNumber() {
		name = cmp.Or(findEncodedArgument(placeholder.expandedSource), part.Fields[0])
	}
	binary := getBinaryEncoderRegexp().FindStringSubmatch(placeholder.expandedSource)
	isFloat := a.number.GetKind() == value.FloatKind || b.number.GetKind() == value.FloatKind || binary != nil && binary[1] == "f"
	floatSuggestion := fmt.Sprintf("${%[1]s < 0 ? invert(f64(%[1]s)) : flipSign(f64(%[1]s))} sorts any float", name)
	switch {
	case binary == nil && (!isDecimal(a.bytes) || !isDecimal(b.bytes)):
		return "", ""
	case isFloat && (binary == nil || a.isNegative() || b.isNegative()):
		if binary == nil {
			return "because it is a float encoded as text", floatSuggestion
		}
		return "because some values are negative", floatSuggestion
	case a.isNegative() || b.isNegative():
		width := "64"
		if binary != nil {
			width = binary[2]
		}
		return "because some values are negative", fmt.Sprintf("encode it in binary with the sign bit flipped: ${flipSign(i%s(%s))}", width, name)
	case binary == nil && len(a.bytes) != len(b.bytes):
		widest := slices.MaxFunc(values, func(a, b encodedNumber) int { return cmp.Compare(len(a.bytes), len(b.bytes)) })
		return "because its decimal digits are not padded to a fixed width", formatPaddingSuggestion(name, len(widest.bytes))
	}
	return "", ""
}

func formatPaddingSuggestion(name string, digitCount int) string {
	const spareDigits, maxInt64Digits = 3, 19
	return fmt.Sprintf(`pad it, as in ${padLeft(%s, %d, "0")}, or encode it in binary: ${i64(%[1]s)}`, name, min(digitCount+spareDigits, maxInt64Digits))
}

var getEncoderCallRegexp = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(?:padLeft|[if](?:8|16|32|64))\(`) })

// findEncodedArgument returns the first argument of a padLeft or binary encoder call in source, or "".
func findEncodedArgument(source string) string {
	call := getEncoderCallRegexp().FindStringIndex(source)
	if call == nil {
		return ""
	}
	depth := 0
	for offset, r := range source[call[1]:] {
		switch {
		case depth == 0 && (r == ',' || r == ')'):
			return source[call[1] : call[1]+offset]
		case r == '(':
			depth++
		case r == ')':
			depth--
		}
	}
	return ""
}

// isDecimal accepts padding before the sign.
func isDecimal(text []byte) bool {
	_, err := strconv.ParseFloat(cmp.Or(strings.TrimLeft(string(text), "0 "), "0"), 64)
	return err == nil
}
