package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hbrun/hbrun/internal/result/analysis"
)

// A shade represents the shares of a time window's writes up to maxShare. A uniform load has a share of 1/16.
type shade struct {
	maxShare float64
	block    span
	label    string
}

func listShades() []shade {
	return []shade{
		{0, normalStyle.newSpan(" "), "none"},
		{1.0 / 6, accentStyle.newSpan("░"), "up to 1/6"},
		{1.0 / 3, warningStyle.newSpan("▒"), "up to 1/3"},
		{2.0 / 3, warningStyle.newSpan("▓"), "up to 2/3"},
		{math.Inf(1), errorStyle.newSpan("█"), "more"},
	}
}

func findShadeIndex(share float64) int {
	return slices.IndexFunc(listShades(), func(s shade) bool { return share <= s.maxShare })
}

func formatHeatMapTitle(heatMap *analysis.HeatMap) string {
	if heatMap.Field == "" {
		return "write order →"
	}
	return "by time (" + truncateText(heatMap.Field, 12) + ") →"
}

// formatKeyRangeLabels truncates the start keys to maxLength around the offset where they first differ.
func formatKeyRangeLabels(heatMap *analysis.HeatMap, maxLength int) []string {
	first, last := heatMap.StartKeys[0], heatMap.StartKeys[len(heatMap.StartKeys)-1]
	prefixLength := 0
	for prefixLength < min(len(first), len(last)) && first[prefixLength] == last[prefixLength] {
		prefixLength++
	}
	return mapSlice(heatMap.StartKeys, func(key string) string {
		if prefixLength < maxLength*2/3 {
			return truncateText(key, maxLength)
		}
		return truncateAround(key, findCharacterStart(key, prefixLength), maxLength).String()
	})
}

// formatHeatMaps joins the heat maps of one table horizontally. They have the same key ranges.
func formatHeatMaps(maps []*analysis.HeatMap) styledText {
	const labelLength = 20
	if len(maps) == 0 {
		return nil
	}
	s := styledText{{dimStyle.newSpan("start key")}}
	for _, label := range formatKeyRangeLabels(maps[0], labelLength) {
		s.addLine(normalStyle.newSpan(label))
	}
	for _, heatMap := range maps {
		chart := styledText{{dimStyle.newSpan(" " + formatHeatMapTitle(heatMap))}}
		for _, shares := range heatMap.Shares {
			blocks := mapSlice(shares, func(share float64) span { return listShades()[findShadeIndex(share)].block })
			chart.addLine(slices.Concat(styledLine{dimStyle.newSpan("│")}, mergeSpans(blocks), styledLine{dimStyle.newSpan("│")})...)
		}
		s = joinHorizontally(s, chart, 1)
	}
	legend := styledLine{dimStyle.newSpan("share of writes per time window:")}
	for _, shade := range listShades()[1:] {
		legend = append(legend, newPadding(2), shade.block, dimStyle.newSpan(" "+shade.label))
	}
	s.addLine(legend...)
	return s
}

// mergeSpans joins adjacent spans of the same style, to reduce the number of escape sequences.
func mergeSpans(spans styledLine) (merged styledLine) {
	for _, next := range spans {
		if last := len(merged) - 1; last >= 0 && merged[last].Style == next.Style {
			merged[last].Text += next.Text
		} else {
			merged = append(merged, next)
		}
	}
	return merged
}

// formatOpacity is nonlinear, so that the 1/16 share of a uniform load is visible while most of the scale
// remains for hot spots.
func formatOpacity(share float64) string { return fmt.Sprintf("%.2f", math.Pow(min(share, 1), 0.75)) }

func formatPercent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

func newBarSpan(share float64) span {
	const maxWidth = 12
	return accentStyle.newSpan(padRight(strings.Repeat("■", int(math.Ceil(share*maxWidth))), maxWidth))
}
