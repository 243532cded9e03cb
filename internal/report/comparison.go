package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/hbrun/hbrun/internal/result/analysis"
)

// buildComparisons returns a grid for each pair of tables, or nil unless there are exactly two reports.
func buildComparisons(reports []*analysis.Report) (grids []grid) {
	if len(reports) != 2 || len(reports[0].Tables) == 0 || len(reports[1].Tables) == 0 {
		return nil
	}
	for _, tables := range pairByName(reports[0].Tables, reports[1].Tables, func(table *analysis.Table) string { return table.Name }) {
		g := newGrid(3, "comparison", truncateText(reports[0].File, maxLabelLength), truncateText(reports[1].File, maxLabelLength))
		for _, metric := range listMetrics() {
			g.addRow(slices.Concat(styledLine{dimStyle.newSpan(metric.name)}, formatPair(tables, metric.format))...)
		}
		var reads [2][]*analysis.ReadStats
		for side, table := range tables {
			if table != nil {
				reads[side] = table.Reads
			}
		}
		for _, pair := range pairByName(reads[0], reads[1], func(read *analysis.ReadStats) string { return read.Step }) {
			name := cmp.Or(pair[0], pair[1]).Step
			if pair[0] != nil && pair[1] != nil && pair[1].Step != name {
				name = truncateText(name, maxLabelLength/2) + " / " + pair[1].Step
			}
			g.addRow(slices.Concat(styledLine{dimStyle.newSpan(truncateText("read: "+name, maxLabelLength))}, formatPair(pair, formatReadCost))...)
		}
		grids = append(grids, g)
	}
	return grids
}

// pairByName pairs items by name, then the remaining items by order. An unmatched item is paired with nil.
func pairByName[T any](left, right []*T, getName func(*T) string) (pairs [][2]*T) {
	right = slices.Clone(right)
	for _, item := range left {
		pair := [2]*T{item}
		if index := slices.IndexFunc(right, func(other *T) bool { return getName(other) == getName(item) }); index >= 0 {
			pair[1] = right[index]
			right = slices.Delete(right, index, index+1)
		}
		pairs = append(pairs, pair)
	}
	for _, item := range right {
		if index := slices.IndexFunc(pairs, func(pair [2]*T) bool { return pair[1] == nil }); index >= 0 {
			pairs[index][1] = item
		} else {
			pairs = append(pairs, [2]*T{1: item})
		}
	}
	return pairs
}

func formatPair[T any](pair [2]*T, format func(*T) span) styledLine {
	return mapSlice(pair[:], func(item *T) span {
		if item == nil {
			return dimStyle.newSpan("-")
		}
		return format(item)
	})
}

// A comparisonMetric is one row of a comparison.
type comparisonMetric struct {
	name   string
	format func(*analysis.Table) span
}

func listMetrics() []comparisonMetric {
	return []comparisonMetric{
		{"table", func(t *analysis.Table) span { return boldStyle.newSpan(truncateText(t.Name, maxLabelLength)) }},
		{"rowkey", func(t *analysis.Table) span {
			return normalStyle.newSpan(truncateText(cmp.Or(t.Rowkey, "-"), maxValueLength))
		}},
		{"rows", func(t *analysis.Table) span { return newCountSpan(t.RowCount) }},
		{"bytes", func(t *analysis.Table) span { return normalStyle.newSpan(formatByteCount(t.ByteCount)) }},
		{"key length", func(t *analysis.Table) span { return normalStyle.newSpan(formatKeyLengths(t)) }},
		{"records overwritten", func(t *analysis.Table) span { return newCountSpan(t.CollisionCount) }},
		{"regions written", formatWrittenRegions},
		{"busiest region", formatBusiestRegion},
		{"busiest key range per window", formatBusiestKeyRange},
		{"findings", formatFindingKinds},
	}
}

func formatWrittenRegions(table *analysis.Table) span {
	if table.WriteCount == 0 {
		return dimStyle.newSpan("-")
	}
	unwritten := slices.DeleteFunc(slices.Clone(table.Regions), func(region analysis.Region) bool { return region.WriteCount > 0 })
	return normalStyle.formatSpan("%d of %d", len(table.Regions)-len(unwritten), len(table.Regions))
}

func formatBusiestRegion(table *analysis.Table) span {
	if table.WriteCount == 0 {
		return dimStyle.newSpan("-")
	}
	busiest := slices.MaxFunc(table.Regions, func(a, b analysis.Region) int { return cmp.Compare(a.WriteCount, b.WriteCount) })
	return normalStyle.newSpan(formatPercent(float64(busiest.WriteCount)/float64(max(table.WriteCount, 1))) + " of the writes")
}

// formatBusiestKeyRange uses the last heat map, which is in time order if the records have a time field.
func formatBusiestKeyRange(table *analysis.Table) span {
	if len(table.HeatMaps) == 0 {
		return dimStyle.newSpan("-")
	}
	heatMap := table.HeatMaps[len(table.HeatMaps)-1]
	return normalStyle.formatSpan("%s of the writes, %s", formatPercent(heatMap.ComputePeakShare()), strings.TrimSuffix(formatHeatMapTitle(heatMap), " →"))
}

func formatFindingKinds(table *analysis.Table) span {
	if !table.HasData() {
		return warningStyle.newSpan("not analyzed")
	}
	if len(table.Findings) == 0 {
		return successStyle.newSpan("none")
	}
	return errorStyle.newSpan(strings.Join(slices.Compact(mapSlice(table.Findings, func(f analysis.Finding) string { return string(f.Kind) })), ", "))
}

func formatReadCost(read *analysis.ReadStats) span {
	regions := formatRegionsPerRun(read) + " regions"
	if read.RegionCount == read.RunCount {
		regions = "1 region"
	}
	return normalStyle.formatSpan("%s examined, %s returned, %s", humanize.Comma(read.ExaminedRows), humanize.Comma(read.ReturnedRows), regions)
}
