package report

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/hbrun/hbrun/internal/result"
)

// A timeline shows throughput or latency against the time since the end of the warm-up.
type timeline struct {
	Title         string
	Width, Height int
	Times, Values []tick
	Curves        []curve
	// Stages mark the start of each stage.
	Stages []tick
	Events []eventMarker
}

// An eventMarker covers the period of an event. Label is its number in the table of events, or empty
// if that would overlap the previous label.
type eventMarker struct {
	X, Width     int
	Label, Title string
	Failed       bool
}

const timelineHeight = 150

func computeThroughput(interval result.Interval) float64 {
	return float64(interval.Count) / max(interval.Duration, 1).Seconds()
}

// newTimelines returns no plots for a workload without samples.
func newTimelines(workload *result.Workload) []*timeline {
	maxThroughput, latencies := 0.0, axis{minExponent: math.Inf(1), length: timelineHeight}
	for _, interval := range workload.Intervals {
		if interval.Count > 0 {
			maxThroughput = max(maxThroughput, computeThroughput(interval))
			latencies.includeLatency(interval.P50)
			latencies.includeLatency(interval.Max)
		}
	}
	if maxThroughput == 0 {
		return nil
	}
	return []*timeline{newThroughputTimeline(workload, maxThroughput), newLatencyTimeline(workload, latencies)}
}

func newThroughputTimeline(workload *result.Workload, maxThroughput float64) *timeline {
	t, step := newTimeline("Throughput over time", workload), computeTickStep(maxThroughput, 4)
	stepCount := math.Ceil(maxThroughput / step)
	for i := 0.0; i <= stepCount; i++ {
		t.Values = append(t.Values, tick{int(timelineHeight * (1 - i/stepCount)), formatRate(i * step)})
	}
	getHeight := func(interval result.Interval) (float64, bool) {
		return timelineHeight * computeThroughput(interval) / (step * stepCount), true
	}
	for i, operation := range workload.Operations {
		if operation.Count > 0 {
			t.addCurve(workload, operation.Name, i%seriesColorCount, operation.Intervals, getHeight)
		}
	}
	if len(t.Curves) > 1 {
		t.addCurve(workload, "total", totalColor, workload.Intervals, getHeight)
	}
	return t
}

func newLatencyTimeline(workload *result.Workload, latencies axis) *timeline {
	t := newTimeline("Latency of all operations over time", workload)
	t.Values = latencies.listLatencyTicks()
	for i, name := range []string{"p50", "p95", "p99", "max"} {
		t.addCurve(workload, name, i, workload.Intervals, func(interval result.Interval) (float64, bool) {
			latency := [...]time.Duration{interval.P50, interval.P95, interval.P99, interval.Max}[i]
			return latencies.getCoordinate(computeLogLatency(latency)), interval.Count > 0
		})
	}
	return t
}

// computeTickStep returns 1, 2 or 5 times a power of ten, such that at most maxCount steps cover size.
func computeTickStep(size float64, maxCount int) float64 {
	power := math.Pow(10, math.Floor(math.Log10(size/float64(maxCount))))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power*float64(maxCount) >= size {
			return factor * power
		}
	}
	return 10 * power
}

func getTimeCoordinate(workload *result.Workload, offset time.Duration) float64 {
	return plotWidth * min(max(offset.Seconds()/workload.Duration.Seconds(), 0), 1)
}

func newTimeline(title string, workload *result.Workload) *timeline {
	t := &timeline{Title: title, Width: plotWidth, Height: timelineHeight}
	step := max(time.Duration(computeTickStep(float64(workload.Duration), 8)), 1)
	for offset := time.Duration(0); offset <= workload.Duration; offset += step {
		t.Times = append(t.Times, tick{int(getTimeCoordinate(workload, offset)), offset.String()})
	}
	const stageLabelWidth, eventLabelWidth = 56, 16
	for i, stage := range workload.Stages {
		marker := tick{Coordinate: int(getTimeCoordinate(workload, stage.Start))}
		if getTimeCoordinate(workload, stage.Duration) >= stageLabelWidth {
			marker.Label = fmt.Sprintf("stage %d", i+1)
		}
		t.Stages = append(t.Stages, marker)
	}
	_, groupNumbers := groupEvents(workload.Events)
	nextLabelX, isDrawn := 0, map[eventMarker]bool{}
	for _, event := range workload.Events {
		x := int(getTimeCoordinate(workload, event.Start))
		marker := eventMarker{X: x, Width: max(int(getTimeCoordinate(workload, event.Start+event.Duration))-x, 2), Failed: event.Failed}
		if isDrawn[marker] {
			continue // bounds the size of the page
		}
		isDrawn[marker] = true
		if number := groupNumbers[event.Name]; x >= nextLabelX && number <= maxEventGroups {
			marker.Label, nextLabelX = fmt.Sprint(number), x+eventLabelWidth
		}
		marker.Title = fmt.Sprintf("%s at %s, for %s", truncateText(event.Name, maxValueLength), formatDuration(event.Start), formatDuration(event.Duration))
		t.Events = append(t.Events, marker)
	}
	return t
}

// addCurve leaves a gap for each interval for which getHeight returns false.
func (t *timeline) addCurve(workload *result.Workload, name string, color int, intervals []result.Interval, getHeight func(result.Interval) (float64, bool)) {
	var path strings.Builder
	isConnected := false
	for _, interval := range intervals {
		height, hasValue := getHeight(interval)
		point := fmt.Sprintf("%.1f,%.1f", getTimeCoordinate(workload, interval.Start+interval.Duration/2), timelineHeight-height)
		if hasValue && isConnected {
			path.WriteString("L" + point)
		} else if hasValue {
			path.WriteString("M" + point + "h0") // an isolated point is drawn as a dot
		}
		isConnected = hasValue
	}
	t.Curves = append(t.Curves, curve{name, color, path.String()})
}
