package report

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/hbrun/hbrun/internal/result"
)

// The area inside a plot's axes, in the units of its viewBox.
const plotWidth, plotHeight = 720, 220

// seriesColorCount is the number of colored series classes in the style sheet. The class after them, totalColor, is gray.
const seriesColorCount, totalColor = 6, 6

// A plot shows latency against percentile. Both axes are logarithmic, which expands the tail.
type plot struct {
	Width, Height       int
	Percents, Latencies []tick
	Curves              []curve
}

type tick struct {
	Coordinate int
	Label      string
}

type curve struct {
	Name  string
	Color int
	// Path is SVG path data.
	Path string
}

// An axis maps a range of base-10 exponents to coordinates from 0 to length.
type axis struct{ minExponent, maxExponent, length float64 }

func (a *axis) getCoordinate(exponent float64) float64 {
	return (min(exponent, a.maxExponent) - a.minExponent) / (a.maxExponent - a.minExponent) * a.length
}

// includeLatency extends the range to the powers of ten around latency.
func (a *axis) includeLatency(latency time.Duration) {
	exponent := math.Floor(computeLogLatency(latency))
	a.minExponent, a.maxExponent = min(a.minExponent, exponent), max(a.maxExponent, exponent+1)
}

// listLatencyTicks returns the ticks of a vertical axis, whose coordinates start at the top.
func (a *axis) listLatencyTicks() (ticks []tick) {
	for exponent := a.minExponent; exponent <= a.maxExponent; exponent++ {
		ticks = append(ticks, tick{int(a.length) - int(a.getCoordinate(exponent)), formatDuration(time.Duration(math.Pow(10, exponent)))})
	}
	return ticks
}

// countNines returns 1 for the 90th percentile and 2 for the 99th.
func countNines(percent float64) float64 { return -math.Log10(1 - min(percent, 100)/100) }

func computeLogLatency(latency time.Duration) float64 { return math.Log10(float64(max(latency, 1))) }

// newPlot returns nil for a workload without samples.
func newPlot(workload *result.Workload) *plot {
	xAxis, yAxis, hasSamples := computeAxes(workload.Operations)
	if !hasSamples {
		return nil
	}
	p := &plot{Width: plotWidth, Height: plotHeight, Percents: []tick{{int(xAxis.getCoordinate(countNines(50))), "p50"}}}
	for exponent := 1.0; exponent < xAxis.maxExponent; exponent++ {
		label := fmt.Sprintf("p%.*f", int(max(exponent-2, 0)), 100-100/math.Pow(10, exponent))
		p.Percents = append(p.Percents, tick{int(xAxis.getCoordinate(exponent)), label})
	}
	p.Percents = append(p.Percents, tick{plotWidth, "max"})
	p.Latencies = yAxis.listLatencyTicks()
	for i, operation := range workload.Operations {
		points := mapSlice(operation.Distribution, func(point result.Percentile) string {
			return fmt.Sprintf("%.1f,%.1f", xAxis.getCoordinate(countNines(point.Percent)), plotHeight-yAxis.getCoordinate(computeLogLatency(point.Latency)))
		})
		if len(points) > 0 {
			p.Curves = append(p.Curves, curve{operation.Name, i % seriesColorCount, "M" + strings.Join(points, " ")})
		}
	}
	return p
}

// computeAxes rounds both ranges to powers of ten. The sample count limits the percentile axis.
func computeAxes(operations []result.Operation) (xAxis, yAxis axis, hasSamples bool) {
	xAxis = axis{maxExponent: 1, length: plotWidth}
	yAxis = axis{minExponent: math.Inf(1), length: plotHeight}
	for _, operation := range operations {
		for _, point := range operation.Distribution {
			hasSamples = true
			if point.Percent < 100 {
				xAxis.maxExponent = max(xAxis.maxExponent, math.Floor(min(countNines(point.Percent), math.Log10(float64(operation.Count)))+1e-6)+1)
			}
			yAxis.includeLatency(point.Latency)
		}
	}
	return xAxis, yAxis, hasSamples
}
