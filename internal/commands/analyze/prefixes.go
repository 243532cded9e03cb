package analyze

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/filter"
	"github.com/hbrun/hbrun/internal/result/analysis"
	"github.com/hbrun/hbrun/internal/support/escape"
)

// checkPrefixes reports a prefix scan for one value that also returns longer values with that prefix.
func (d *design) checkPrefixes(r *readLog) {
	slices.SortFunc(r.scans, func(a, b hbase.Scan) int {
		return cmp.Or(bytes.Compare(getScanPrefix(a), getScanPrefix(b)), bytes.Compare(a.Start, b.Start))
	})
	for _, scan := range r.scans {
		prefix := getScanPrefix(scan)
		if len(prefix) == 0 {
			continue
		}
		if intended, unintended := d.findPrefixMatches(prefix, getScanRange(scan)); intended != nil && unintended != nil {
			suggestion := `end the prefix with the separator that follows the field; the form prefix: {field: value} adds it automatically`
			if intended.parts == nil || len(intended.getKeyBefore(len(intended.parts)-1)) < len(prefix) {
				suggestion = "end the prefix with the separator, and run one scan for each separator that can follow"
			}
			d.addFinding(analysis.Prefix, r.pos, fmt.Sprintf(`the prefix "%s" also matches the rows of a longer value`, escape.FormatBinary(prefix)),
				newExample(intended.key, "intended match"), newExample(unintended.key, "unintended match"), suggestion)
			return
		}
	}
}

// getScanPrefix returns the prefix that is the only row key condition of scan, or nil.
func getScanPrefix(scan hbase.Scan) []byte {
	prefix, _ := findFilterPrefix(scan.Filter)
	if scanRange := getScanRange(scan); prefix == nil && scanRange.high != nil && bytes.Equal(scanRange.high, hbase.GetPrefixEnd(scanRange.low)) {
		prefix = scanRange.low
	}
	for _, required := range listConjuncts(scan.Filter) {
		if row, ok := required.(*filter.Row); ok && row.Comparator != filter.BinaryPrefix {
			return nil
		}
	}
	return prefix
}

// findPrefixMatches finds one row in which prefix ends at the end of a field, and one in which it ends inside
// that field. In the last field, and in keys without a template, punctuation delimits values; without
// punctuation, the partial match is assumed to be intended.
func (d *design) findPrefixMatches(prefix []byte, within keyRange) (intended, unintended *sample) {
	end := len(prefix)
	rows := within.selectSamples(newPrefixRange(prefix).selectSamples(d.rowSamples))
	for index := range max(len(d.placeholders)-1, 0) {
		getPartEnd := func(s *sample) int {
			if d.placeholders[index] == nil || len(s.parts) != len(d.placeholders) || len(s.getKeyBefore(index)) >= end {
				return 0
			}
			return len(s.getKeyBefore(index + 1))
		}
		intended, unintended = findSample(rows, func(s *sample) bool { return getPartEnd(s) == end }), findSample(rows, func(s *sample) bool { return getPartEnd(s) > end })
		if intended != nil {
			return intended, unintended
		}
	}
	findByNextByte := func(predicate func(byte) bool) *sample {
		return findSample(rows, func(s *sample) bool { return len(s.key) > end && predicate(s.key[end]) && isPrintable(s.key) })
	}
	if !isAlphanumeric(prefix[end-1]) {
		return nil, nil
	}
	return findByNextByte(isPunctuation), findByNextByte(isAlphanumeric)
}
