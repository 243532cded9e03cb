package analyze

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/lang/yamlwrite"
	"github.com/hbrun/hbrun/internal/result/analysis"
)

const (
	// maxSaltValues is the number of values of a salt byte. A longer hash prefix is a salt only if the key
	// repeats its input, and has at most maxSaltLength bytes.
	maxSaltValues = 256
	maxSaltLength = 4
)

var (
	getSaltNameRegexp = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i:salt|shard|bucket|partition)`) })
	getRandIntRegexp  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\w+\()*randInt\(\s*0\s*,`) })
)

// isRandomSalt reports whether the placeholder draws a bucket at random, which only a step's row option can.
func (p *placeholder) isRandomSalt() bool { return getRandIntRegexp().MatchString(p.source) }

// checkSalt reports the defects of a salt at the start of the key.
func (d *design) checkSalt() {
	index := findLeadingPart(d.recordSamples)
	if index < 0 {
		return
	}
	if placeholder := d.placeholders[index]; placeholder.isHashed() || placeholder.isRandomSalt() {
		d.checkNegativeSalt(index)
		d.checkSaltHasSplits(index)
	}
}

// checkNegativeSalt reports a remainder that has the sign of a hash, which almost doubles the number of buckets.
func (d *design) checkNegativeSalt(index int) {
	const maxBucketCount = 1 << 12
	placeholder := d.placeholders[index]
	if !strings.Contains(placeholder.expandedSource, "%") && !getSaltNameRegexp().MatchString(placeholder.source) {
		return
	}
	var salts []encodedNumber
	isBinary := getBinaryEncoderRegexp().MatchString(placeholder.expandedSource)
	for _, s := range d.recordSamples {
		if salt, ok := decodeSalt(s.parts[index], isBinary); ok {
			salts = append(salts, encodedNumber{sample: s, number: value.NewInt(salt)})
		}
	}
	if len(salts) < len(d.recordSamples) {
		return
	}
	compareSalts := func(a, b encodedNumber) int { return compareNumbers(a.number, b.number) }
	lowest, highest := slices.MinFunc(salts, compareSalts), slices.MaxFunc(salts, compareSalts)
	low, high := lowest.number.GetInt(), highest.number.GetInt()
	// A byte of 0x80 belongs to an unsigned salt with more than 128 buckets.
	if low >= 0 || low <= -maxBucketCount || high >= maxBucketCount || isBinary && low == -128 && len(lowest.parts[index].Bytes) == 1 {
		return
	}
	bucketCount := max(-low, high) + 1
	d.addFinding(analysis.Salt, placeholder.pos,
		fmt.Sprintf("the salt %s is negative for some records, so a reader of the buckets 0 to %d misses them", placeholder, bucketCount-1),
		newExample(lowest.key, "salt %d", low), newExample(highest.key, "salt %d", high),
		fmt.Sprintf("%% keeps the sign of a negative hash, as in Java; use floorMod(hash, %d)", bucketCount))
}

// decodeSalt returns the integer that part encodes as decimal text or, if isBinary is true, in two's complement.
func decodeSalt(part generators.KeyPart, isBinary bool) (salt int64, ok bool) {
	if !isBinary || part.Value.IsNumber() {
		text := bytes.TrimRightFunc(part.Bytes, func(r rune) bool { return r < '0' || r > '9' })
		if sign := bytes.IndexByte(text, '-'); sign >= 0 && len(bytes.Trim(text[:sign], "0 ")) == 0 {
			text = text[sign:] // padLeft pads before the sign.
		}
		salt, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64)
		return salt, err == nil
	}
	if len(part.Bytes) == 0 || len(part.Bytes) > 8 {
		return 0, false
	}
	salt = int64(int8(part.Bytes[0]))
	for _, b := range part.Bytes[1:] {
		salt = salt<<8 | int64(b)
	}
	return salt, true
}

// checkSaltHasSplits reports a salt in a table with one region, where it has a cost and no benefit.
func (d *design) checkSaltHasSplits(index int) {
	// The regions of an existing table are unknown without a sample. A hot spot shows that the part is no salt.
	areRegionsKnown := d.table.Schema.Ownership != hbase.Existing || d.sample != nil && d.sample.HasRegions
	if len(d.splitPoints) > 0 || !areRegionsKnown || d.hasFinding(analysis.HotSpot) || len(d.recordSamples) < minRowCount || !d.isSalt(index) {
		return
	}
	var prefixes [][]byte
	for _, s := range d.recordSamples {
		prefixes = append(prefixes, s.getKeyBefore(index+1))
	}
	slices.SortFunc(prefixes, bytes.Compare)
	prefixes = slices.CompactFunc(prefixes, bytes.Equal)
	var splits [][]byte
	for region, regionCount := 1, min(len(prefixes), saltBuckets); region < regionCount; region++ {
		splits = append(splits, prefixes[region*len(prefixes)/regionCount])
	}
	placeholder := d.placeholders[index]
	d.addFinding(analysis.Splits, placeholder.pos,
		fmt.Sprintf("the key starts with the salt %s, but the table has one region, which receives all writes until it splits", placeholder),
		newExample(d.recordSamples[0].key, "lowest salt, in region 1"), newExample(d.recordSamples[len(d.recordSamples)-1].key, "highest salt, in region 1"),
		"split the table between salt values: splits: "+yamlwrite.NewList(splits, yamlwrite.NewText).FormatFlow())
}

// isSalt distinguishes a salt from a hash that identifies an entity, and from a hash that is the whole key.
func (d *design) isSalt(index int) bool {
	first, placeholder := d.recordSamples[0], d.placeholders[index]
	laterParts := first.parts[index+1:]
	if !slices.ContainsFunc(laterParts, func(part generators.KeyPart) bool { return part.Placeholder != nil }) {
		return false
	}
	repeatsInput := slices.ContainsFunc(laterParts, func(part generators.KeyPart) bool {
		return slices.ContainsFunc(part.Fields, func(field string) bool { return slices.Contains(first.parts[index].Fields, field) })
	})
	if repeatsInput && len(first.parts[index].Bytes) <= maxSaltLength {
		return true
	}
	valueCount := countDistinct(d.recordSamples, func(s *sample) string { return string(s.parts[index].Bytes) })
	inputCount := countDistinct(d.recordSamples, func(s *sample) string { return s.formatInputs(index) })
	return valueCount <= maxSaltValues && valueCount*2 <= len(d.recordSamples) &&
		(valueCount*2 <= inputCount || getSaltNameRegexp().MatchString(placeholder.source) || placeholder.isRandomSalt())
}
