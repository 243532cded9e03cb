package analyze

import (
	"bytes"
	"encoding/binary"
	"math"
	"time"

	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/result/analysis"
	"github.com/hbrun/hbrun/internal/support/radixsort"
)

// This file finds defects in keys and qualifiers from their bytes alone, without a template.

// checkOpaqueOrder reports unpadded numbers in the keys whose fields are unknown.
func (d *design) checkOpaqueOrder() {
	rows := filterSamples(d.rowSamples, func(s *sample) bool { return s.parts == nil && s.stepRecord == nil || s.isDecoded && len(s.parts) == 1 })
	var order numberOrder
	for i := 1; i < len(rows); i++ {
		order.addPair(rows[i-1].key, rows[i].key, nil)
	}
	if pair := order.findUnpaddedPair(); pair != nil && d.dependsOnKeyOrder() && !d.hasFinding(analysis.Order) {
		d.addFinding(analysis.Order, rows[findLowerBound(rows, pair.first)].pos, "a number in the key does not sort in value order, because its decimal digits are not padded to a fixed width",
			newExample(pair.first, "%s", pair.firstNumber), newExample(pair.second, "%s, but sorts later", pair.secondNumber), formatPaddingSuggestion("n", len(pair.firstNumber)))
	}
}

// checkOpaqueTime reports keys that all have a time after a constant prefix.
func (d *design) checkOpaqueTime() {
	rows := filterSamples(d.rowSamples, func(s *sample) bool { return s.parts == nil || s.isDecoded })
	if len(rows) < minWriteCount/2 || len(rows)*2 < len(d.rowSamples) || d.hasFinding(analysis.HotSpot) {
		return
	}
	first, last := rows[0], rows[len(rows)-1]
	firstOffset, firstTime, _ := findTime(first.key)
	_, lastTime, _ := findTime(last.key)
	hasOtherForm := func(s *sample) bool {
		offset, _, found := findTime(s.key)
		return !found || offset != firstOffset || !bytes.HasPrefix(s.key, first.key[:offset])
	}
	if findSample(rows, hasOtherForm) != nil || firstTime.Equal(lastTime) || lastTime.Sub(firstTime).Abs() > maxArrivalSpan {
		return
	}
	d.addFinding(analysis.HotSpot, first.pos, "the key starts with a time, so all new rows go to one region",
		newExample(first.key, "%s", value.NewTime(firstTime)), newExample(last.key, "%s", value.NewTime(lastTime)), formatLeadingTimeSuggestion("id"))
}

// findTime returns the first time in data that follows only printable text. It recognizes dates, and epoch times
// as decimal digits or as 8 bytes, which may be subtracted from MaxInt64.
func findTime(data []byte) (offset int, t time.Time, found bool) {
	for offset = 0; offset < len(data); offset++ {
		rest := data[offset:]
		var candidates []value.Value
		digits, isBinary := getLeadingDigits(rest), !isPrintable(rest[:1])
		switch {
		case isBinary && len(rest) >= 8:
			number := int64(binary.BigEndian.Uint64(rest))
			candidates = []value.Value{value.NewInt(number), value.NewInt(math.MaxInt64 - number), value.NewInt(^number), value.NewInt(number & math.MaxInt64)}
		case len(digits) > 0:
			number, _ := parseInteger(value.NewBytes(digits))
			candidates = []value.Value{value.NewBytes(digits), value.NewInt(math.MaxInt64 - number)}
			if len(digits) == len("2006") {
				candidates = []value.Value{value.NewBytes(rest[:min(len(rest), len("2006-01-02"))])}
			}
		}
		for _, candidate := range candidates {
			if t, found := decodeRecentTime(candidate); found {
				return offset, t, true
			}
		}
		if isBinary {
			break
		}
		offset += max(len(digits)-1, 0)
	}
	return 0, time.Time{}, false
}

// decodeRecentTime rejects the distant future, where many 10-digit IDs would be as epoch seconds.
func decodeRecentTime(v value.Value) (time.Time, bool) {
	for _, codec := range listTimeCodecs("time") {
		if t, ok := codec.decode(v); ok && isPlausibleTime(t) && t.Before(time.Now().AddDate(5, 0, 0)) {
			return t, true
		}
	}
	return time.Time{}, false
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func getLeadingDigits(data []byte) []byte {
	return data[:len(data)-len(bytes.TrimLeft(data, "0123456789"))]
}

// A numberOrder examines adjacent keys or qualifiers for a decimal number that sorts as text.
type numberOrder struct {
	pairCount, consecutiveCount int
	// pairsByToken counts the pairs by the index of the token in which they first differ. A token is a run of
	// digits, of letters or of other bytes.
	pairsByToken map[int]int
	// unpadded is the misordered pair with the lowest token index.
	unpadded *unpaddedPair
}

// An unpaddedPair is two byte strings of which the first has the larger number.
type unpaddedPair struct {
	row, first, second        []byte
	firstNumber, secondNumber []byte
	offset, token             int
}

// addPair adds two adjacent byte strings in sort order. row is their row if they are qualifiers.
func (o *numberOrder) addPair(first, second, row []byte) {
	const maxQuantityDigits = 9 // Longer numbers are identifiers or hashes.
	offset := radixsort.GetCommonPrefixLength(first, second)
	for offset > 0 && isDigit(first[offset-1]) {
		offset--
	}
	token := countTokens(second[:min(offset+1, len(second))])
	if o.pairsByToken == nil {
		o.pairsByToken = map[int]int{}
	}
	o.pairCount++
	o.pairsByToken[token]++
	a, b := getLeadingDigits(first[offset:]), getLeadingDigits(second[offset:])
	if len(a) == 0 || len(b) == 0 || len(a) > maxQuantityDigits {
		return
	}
	firstNumber, _ := parseInteger(value.NewBytes(a))
	if secondNumber, _ := parseInteger(value.NewBytes(b)); secondNumber == firstNumber+1 {
		o.consecutiveCount++
	}
	// Digits that letters follow are part of a hexadecimal or random identifier.
	endsWord := func(rest []byte) bool { return len(rest) == 0 || !isAlphanumeric(rest[0]) }
	isUnpadded := len(a) > len(b) && a[0] != '0' && b[0] != '0' && isPrintable(first) && isPrintable(second) &&
		endsWord(first[offset+len(a):]) && endsWord(second[offset+len(b):])
	if isUnpadded && (o.unpadded == nil || token < o.unpadded.token) {
		o.unpadded = &unpaddedPair{row: row, first: first, second: second, firstNumber: a, secondNumber: b, offset: offset, token: token}
	}
}

func countTokens(text []byte) (count int) {
	for i, b := range text {
		if i == 0 || isDigit(b) != isDigit(text[i-1]) || isAlphanumeric(b) != isAlphanumeric(text[i-1]) {
			count++
		}
	}
	return count
}

// findUnpaddedPair returns nil for a tie-breaker: a number that few adjacent items need to compare.
func (o *numberOrder) findUnpaddedPair() *unpaddedPair {
	if o.unpadded == nil {
		return nil
	}
	affectedCount := 0
	for token, count := range o.pairsByToken {
		if token >= o.unpadded.token {
			affectedCount += count
		}
	}
	if affectedCount*4 < o.pairCount {
		return nil
	}
	return o.unpadded
}
