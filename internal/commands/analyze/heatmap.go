package analyze

import (
	"bytes"
	"slices"

	"github.com/hbrun/hbrun/internal/result/analysis"
	"github.com/hbrun/hbrun/internal/support/escape"
)

const (
	keyRangeCount  = 16
	maxWindowCount = 24
)

func (d *design) buildHeatMaps() []*analysis.HeatMap {
	if len(d.uniformSamples) < minWriteCount {
		return nil
	}
	keys := make([][]byte, len(d.uniformSamples))
	for i, s := range d.uniformSamples {
		keys[i] = s.key
	}
	slices.SortFunc(keys, bytes.Compare)
	var starts [][]byte
	for rangeIndex := range keyRangeCount {
		starts = append(starts, keys[rangeIndex*len(keys)/keyRangeCount])
	}
	starts = slices.CompactFunc(starts, bytes.Equal)

	maps := []*analysis.HeatMap{newHeatMap("", starts, d.uniformSamples)}
	if timeFields := listArrivalTimeFields(d.uniformSamples); len(timeFields) > 0 {
		maps = append(maps, newHeatMap(timeFields[0].name, starts, timeFields[0].sortByTime(d.uniformSamples)))
	}
	return maps
}

func newHeatMap(field string, starts [][]byte, timeline []*sample) *analysis.HeatMap {
	// With fewer writes per window than key ranges, a uniform load would appear to have hot spots.
	windowCount := min(maxWindowCount, len(timeline)/(2*keyRangeCount))
	heatMap := &analysis.HeatMap{Field: field}
	for _, start := range starts {
		heatMap.StartKeys, heatMap.Shares = append(heatMap.StartKeys, escape.FormatBinary(start)), append(heatMap.Shares, make([]float64, windowCount))
	}
	for windowIndex := range windowCount {
		window := timeline[windowIndex*len(timeline)/windowCount : (windowIndex+1)*len(timeline)/windowCount]
		for _, s := range window {
			heatMap.Shares[splitPoints(starts[1:]).findRegion(s.key)][windowIndex] += 1 / float64(len(window))
		}
	}
	return heatMap
}
