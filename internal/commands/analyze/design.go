package analyze

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/hbrun/hbrun/internal/commands/dryrun"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/result/analysis"
	"github.com/hbrun/hbrun/spec"
)

// A tableAnalysis is one table's log with the derived data that the checks share.
type tableAnalysis struct {
	*tableLog
	env      *expression.Env
	scenario *spec.Scenario
	decoder  *dryrun.Decoder
	// sample is nil unless the table started with rows from a cluster.
	sample *dryrun.Sample
	// rowCount is the number of rows after the last step.
	rowCount int64
	columns  *columnStats
	// uniformSamples includes each write to the table with equal probability, in write order.
	uniformSamples []*sample
	// rowSamples has the samples and outliers of all steps, in key order and one per row.
	rowSamples []*sample
	// stepDesigns are the designs other than that of the table's rowkey.
	stepDesigns []*design
	findings    []analysis.Finding
	hasHotRow   bool
}

// A design is one template of a table's keys: its rowkey, or the row option of its write steps.
type design struct {
	*tableAnalysis
	keyParts []spec.Part
	// placeholders has an entry for each of keyParts; the entry is nil for a literal part.
	placeholders []*placeholder
	// keyLogs are the writes that can have these parts.
	keyLogs []*writeLog
	// recordSamples has the samples and outliers of keyLogs that have parts, in key order and one per row.
	recordSamples []*sample
}

// A placeholder is one ${...} of a template.
type placeholder struct {
	pos    spec.Pos
	source string
	// expandedSource is source followed by the source of the table fields and functions that it uses.
	expandedSource string
}

func (p *placeholder) String() string { return "${" + p.source + "}" }

var (
	getIdentifierRegexp    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\pL_][\pL\d_]*`) })
	getStringLiteralRegexp = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"[^"]*"|'[^']*'`) })
	getHashRegexp          = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(md5|sha1|sha256|crc32|murmur3|murmur128|fnv64|java\w*Hash|reverseText|reverseBytes|floorMod|bitxor|bitand)\s*\(|%|(?i:hash|salt|shard|\bbucket\b|partition)`)
	})
)

// isHashed reports whether the placeholder discards sort order on purpose, as a hash or a salt does.
func (p *placeholder) isHashed() bool {
	// The % of a format pattern is not a remainder.
	return getHashRegexp().MatchString(getStringLiteralRegexp().ReplaceAllString(p.expandedSource, `""`))
}

// newDesign completes shared, and returns the design of the table's rowkey.
func newDesign(shared *tableAnalysis) (*design, error) {
	d := &design{tableAnalysis: shared}
	d.setKeyParts(d.table.ListKeyParts())
	sampleShift := 0
	for _, w := range d.writeLogs {
		sampleShift, d.rowSamples = max(sampleShift, w.sampleShift), append(append(d.rowSamples, w.samples...), w.outliers...)
		if w.template == nil {
			d.keyLogs = append(d.keyLogs, w)
		}
	}
	for _, s := range d.rowSamples {
		switch {
		case s.parts != nil || s.stepRecord != nil:
		case s.shape == nil:
			shape, fields := d.decoder.DecodeKey(s.key)
			d.setDecodedRecord(s, shape, fields)
		default:
			var err error
			s.parts, err = d.table.BuildKeyParts(d.env, s.shape, s.fields)
			if err != nil {
				return nil, err
			}
		}
	}
	for _, w := range d.writeLogs {
		d.uniformSamples = append(d.uniformSamples, filterSamples(w.samples, func(s *sample) bool { return isSampled(s.ordinal, sampleShift) })...)
	}
	slices.SortFunc(d.uniformSamples, func(a, b *sample) int { return cmp.Compare(a.ordinal, b.ordinal) })
	d.rowSamples = sortUniqueRows(d.rowSamples)
	d.collectRecordSamples()
	d.stepDesigns = d.listStepDesigns()
	return d, nil
}

func (d *design) setKeyParts(parts []spec.Part) {
	d.keyParts = parts
	for _, part := range parts {
		d.placeholders = append(d.placeholders, d.newPlaceholder(part.Placeholder))
	}
}

func (d *design) collectRecordSamples() {
	for _, w := range d.keyLogs {
		d.recordSamples = append(append(d.recordSamples, w.samples...), w.outliers...)
	}
	d.recordSamples = sortUniqueRows(filterSamples(d.recordSamples, func(s *sample) bool { return s.parts != nil && len(s.parts) == len(d.placeholders) }))
}

func (d *design) newPlaceholder(expr *spec.Expression) *placeholder {
	if expr == nil {
		return nil
	}
	pos := expr.GetPosAt(0)
	pos.Column = max(pos.Column-len("${"), 1)
	return &placeholder{pos: pos, source: strings.TrimSpace(expr.Source), expandedSource: strings.Join(d.collectSources(expr, map[string]bool{}), "\n")}
}

// collectSources returns the source of expr and of the table fields and functions that it depends on.
func (d *design) collectSources(expr *spec.Expression, seen map[string]bool) []string {
	all := []string{expr.Source}
	for _, name := range getIdentifierRegexp().FindAllString(expr.Source, -1) {
		definition, _ := d.table.Spec.Fields.FindValue(name)
		if function, _ := d.scenario.Functions.FindValue(name); function != nil && definition == nil {
			definition = function.Return
		}
		if seen[name] || definition == nil || definition.Scalar == nil {
			continue
		}
		seen[name] = true
		for _, part := range definition.Scalar.Parts {
			if part.Placeholder != nil {
				all = append(all, d.collectSources(part.Placeholder, seen)...)
			}
		}
	}
	return all
}

// findLeadingPart returns the index of the first key part that varies among samples, or -1.
func findLeadingPart(samples []*sample) int {
	if len(samples) == 0 || slices.ContainsFunc(samples, func(s *sample) bool { return len(s.parts) != len(samples[0].parts) }) {
		return -1
	}
	for index, first := range samples[0].parts {
		if slices.ContainsFunc(samples, func(s *sample) bool { return !bytes.Equal(s.parts[index].Bytes, first.Bytes) }) {
			return index
		}
	}
	return -1
}

// getKeyBefore returns the prefix of the key that precedes part index.
func (s *sample) getKeyBefore(index int) []byte {
	length := 0
	for _, part := range s.parts[:index] {
		length += len(part.Bytes)
	}
	return s.key[:min(length, len(s.key))]
}

func (s *sample) getField(name string) value.Value {
	if s.shape != nil {
		if slot := s.shape.FindIndex(name); slot >= 0 {
			return s.fields[slot]
		}
	}
	return value.Nil
}

// formatInputs formats the fields from which part index is computed.
func (s *sample) formatInputs(index int) string {
	var formatted []string
	for _, name := range s.parts[index].Fields {
		formatted = append(formatted, s.formatField(name))
	}
	return strings.Join(formatted, ", ")
}

func (s *sample) formatField(field string) string {
	return fmt.Sprintf("%s = %s", field, s.getField(field))
}

// usesField reports whether the key is computed from field.
func (s *sample) usesField(field string) bool {
	for _, part := range s.parts {
		if slices.Contains(part.Fields, field) {
			return true
		}
	}
	return false
}

// sortUniqueRows sorts samples by key and keeps the first write of each row.
func sortUniqueRows(samples []*sample) []*sample {
	sorted := slices.SortedFunc(slices.Values(samples), func(a, b *sample) int {
		return cmp.Or(bytes.Compare(a.key, b.key), cmp.Compare(a.ordinal, b.ordinal))
	})
	return slices.CompactFunc(sorted, func(a, b *sample) bool { return bytes.Equal(a.key, b.key) })
}

// findLowerBound returns the index of the first of sorted whose key is not less than key.
func findLowerBound(sorted []*sample, key []byte) int {
	index, _ := slices.BinarySearchFunc(sorted, key, func(s *sample, key []byte) int { return bytes.Compare(s.key, key) })
	return index
}

func filterSamples(samples []*sample, predicate func(*sample) bool) []*sample {
	return slices.DeleteFunc(slices.Clone(samples), func(s *sample) bool { return !predicate(s) })
}

func findSample(samples []*sample, matches func(*sample) bool) *sample {
	if index := slices.IndexFunc(samples, matches); index >= 0 {
		return samples[index]
	}
	return nil
}

func countDistinct[T comparable](samples []*sample, getKey func(*sample) T) int {
	seen := make(map[T]bool)
	for _, s := range samples {
		seen[getKey(s)] = true
	}
	return len(seen)
}
