package analyze

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/hbrun/hbrun/internal/lang/yamlwrite"
	"github.com/hbrun/hbrun/internal/result/analysis"
	"github.com/hbrun/hbrun/internal/support/radixsort"
)

const (
	minRowCount = 30
	// significanceLevel is the probability below which an uneven distribution is not attributed to sampling.
	significanceLevel = 0.001
)

// checkSplits reports empty regions, and a region that contains a disproportionate share of the rows.
func (d *design) checkSplits() {
	rows := sortUniqueRows(d.uniformSamples)
	if len(d.splitPoints) == 0 || len(rows) < minRowCount {
		return
	}
	regionCount, keyCount := len(d.writesByRegion), d.countIndependentKeys(rows)
	usedCount, emptyRegionStarts := 0, []string{}
	for region, writes := range d.writesByRegion {
		// A first split point at the lowest possible key leaves region 0 empty, which is not a defect.
		if writes > 0 {
			usedCount++
		} else if region > 0 {
			emptyRegionStarts = append(emptyRegionStarts, formatKeyAsYAML(d.splitPoints.getStartKey(region)))
		}
	}
	counts := make([]int, regionCount)
	for _, s := range rows {
		counts[d.splitPoints.findRegion(s.key)]++
	}
	largestRegion := slices.Index(counts, slices.Max(counts))
	share := float64(counts[largestRegion]) / float64(len(rows))

	var message string
	switch {
	case len(emptyRegionStarts) > 0 && boundOccupancyProbability(usedCount, regionCount, keyCount) < significanceLevel:
		emptyCount := regionCount - usedCount
		message = fmt.Sprintf("%d of the %d regions %s empty; empty regions start at %s",
			emptyCount, regionCount, english.PluralWord(emptyCount, "is", "are"), formatSplitPoints(emptyRegionStarts))
	case share >= min(0.9, max(3/float64(regionCount), 0.25)) && boundShareProbability(share, regionCount, keyCount) < significanceLevel:
		message = fmt.Sprintf("one of the %d regions contains %s of the rows", regionCount, formatPercent(counts[largestRegion], len(rows)))
		rows = filterSamples(rows, func(s *sample) bool { return d.splitPoints.findRegion(s.key) == largestRegion })
	default:
		return
	}
	lowest, highest := rows[0].key, rows[len(rows)-1].key
	suggestion := "these split points distribute the rows evenly: splits: " + yamlwrite.NewList(d.suggestSplits(), yamlwrite.NewText).FormatFlow()
	if d.hasFinding(analysis.HotSpot) {
		suggestion = "fix the hot spot first, because split points cannot remove it; for the current key, " + suggestion
	}
	pos := d.table.Name.Pos
	if d.table.Spec.Splits != nil {
		pos = d.table.Spec.Splits.Pos
	}
	d.addFinding(analysis.Splits, pos, message,
		newExample(lowest, "lowest sampled key in region %d", d.splitPoints.findRegion(lowest)+1),
		newExample(highest, "highest sampled key in region %d", d.splitPoints.findRegion(highest)+1),
		suggestion)
}

func formatSplitPoints(splits []string) string {
	const maxListed = 3
	switch {
	case len(splits) == 1:
		return "the split point " + splits[0]
	case len(splits) > maxListed:
		return fmt.Sprintf("the split points %s and %d more", strings.Join(splits[:maxListed], ", "), len(splits)-maxListed)
	}
	return "the split points " + strings.Join(splits, ", ")
}

// countIndependentKeys returns the effective sample size: ten users with a thousand rows each count as ten. A
// short code, such as a country, is assumed to occur with all its values.
func (d *design) countIndependentKeys(rows []*sample) int {
	const maxCodeLength = 3
	leadingIndex := findLeadingPart(rows)
	if leadingIndex < 0 {
		return len(rows)
	}
	prefixLength := radixsort.GetCommonPrefixLength(rows[0].key, rows[len(rows)-1].key)
	isShort := findSample(rows, func(s *sample) bool { return len(s.getKeyBefore(leadingIndex+1))-prefixLength > maxCodeLength }) == nil
	placeholder := d.placeholders[leadingIndex]
	if isShort && (!placeholder.isHashed() || slices.Contains(rows[0].parts[leadingIndex].Fields, placeholder.source)) {
		return len(rows)
	}
	return countDistinct(rows, func(s *sample) string { return s.formatInputs(leadingIndex) })
}

// boundOccupancyProbability bounds the probability that keyCount uniform keys occupy at most usedCount of
// regionCount regions.
func boundOccupancyProbability(usedCount, regionCount, keyCount int) float64 {
	logFactorial := func(n int) float64 { value, _ := math.Lgamma(float64(n + 1)); return value }
	logCombinations := logFactorial(regionCount) - logFactorial(usedCount) - logFactorial(regionCount-usedCount)
	return math.Exp(logCombinations + float64(keyCount)*math.Log(float64(usedCount)/float64(regionCount)))
}

// boundShareProbability is Hoeffding's bound on the probability that any region receives share of keyCount
// uniform keys.
func boundShareProbability(share float64, regionCount, keyCount int) float64 {
	excess := share - 1/float64(regionCount)
	return float64(regionCount) * math.Exp(-2*float64(keyCount)*excess*excess)
}

// suggestSplits keeps the number of regions, unless there are fewer salt values or rows than regions.
func (d *design) suggestSplits() (splits [][]byte) {
	rows, regionCount := sortUniqueRows(d.uniformSamples), len(d.writesByRegion)
	if leadingIndex := findLeadingPart(rows); leadingIndex >= 0 && d.placeholders[leadingIndex].isHashed() {
		for _, s := range rows {
			splits = append(splits, s.getKeyBefore(leadingIndex+1))
		}
		splits = slices.CompactFunc(splits, bytes.Equal)
		if len(splits) <= regionCount {
			return splits[1:]
		}
		splits = nil
	}
	tolerance := len(rows) / regionCount / 8
	for region := 1; region < regionCount; region++ {
		index := region * len(rows) / regionCount
		// For readability, use the shortest prefix of the key that splits at about the same index.
		key := rows[index].key
		length := 1
		for length < len(key) && findLowerBound(rows, key[:length]) < max(index-tolerance, 1) {
			length++
		}
		splits = append(splits, key[:length])
	}
	return slices.CompactFunc(splits, bytes.Equal)
}

func formatKeyAsYAML(key []byte) string { return yamlwrite.NewText(key).FormatFlow() }
