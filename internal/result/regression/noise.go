package regression

import (
	"math"
	"slices"
	"time"

	"github.com/hbrun/hbrun/internal/result"
)

// The constants in this file were chosen with the experiment in experiment_test.go. Changes and
// errors are differences of natural logarithms, so they do not depend on the unit.
const (
	// batchCount is the number of periods into which a run is divided. Adjacent intervals are
	// correlated, so their own variance would understate the noise.
	batchCount = 8
	// runError is the standard error between two runs that is not visible within either.
	runError = 0.04
	// minTailCount is the number of samples that must be above a percentile.
	minTailCount = 20
	// throughputFactor is as in percentile. One pause of the server lowers the throughput, but not the median.
	throughputFactor = 3
)

// A percentile is a latency metric.
type percentile struct {
	name      string
	tailShare float64
	// factor is the number of standard errors that a change must exceed. It is higher in the tail,
	// where rare pauses make a run vary more than its intervals do.
	factor              float64
	getOperationLatency func(*result.Operation) time.Duration
	getIntervalLatency  func(result.Interval) time.Duration
}

var percentiles = []percentile{
	{"p50", 0.5, 1.9, func(o *result.Operation) time.Duration { return o.P50 }, func(i result.Interval) time.Duration { return i.P50 }},
	{"p95", 0.05, 5, func(o *result.Operation) time.Duration { return o.P95 }, func(i result.Interval) time.Duration { return i.P95 }},
	{"p99", 0.01, 8, func(o *result.Operation) time.Duration { return o.P99 }, func(i result.Interval) time.Duration { return i.P99 }},
}

func (p *percentile) hasEnoughSamples(operations pair[result.Operation]) bool {
	return float64(min(operations.old.Count, operations.latest.Count))*p.tailShare >= minTailCount
}

func (c *comparer) compareThroughput(old, latest *result.Workload, part string) {
	standardError := estimateError(old.Intervals, latest.Intervals, func(batch []result.Interval) (float64, bool) {
		count, duration := int64(0), time.Duration(0)
		for _, interval := range batch {
			count, duration = count+interval.Count, duration+interval.Duration
		}
		return math.Log(float64(max(count, 1)) / duration.Seconds()), duration > 0
	})
	c.addMeasurement(Measurement{Part: part, Metric: "throughput", Unit: PerSecond, Old: old.Throughput, New: latest.Throughput},
		c.options.Tolerance, math.Expm1(throughputFactor*standardError))
}

// compareLatencies compares each entry of a mix. entries has no pair with a problem.
func (c *comparer) compareLatencies(entries []pair[result.Operation], part string) {
	for i, entry := range entries {
		// If the other entries became faster, so did the machine, and noise explains less of a slowdown.
		speedup := max(0, -computeMedianChange(slices.Concat(entries[:i], entries[i+1:])))
		for _, p := range percentiles {
			if !p.hasEnoughSamples(entry) {
				break
			}
			standardError := estimateError(entry.old.Intervals, entry.latest.Intervals, func(batch []result.Interval) (float64, bool) {
				var sum, count float64
				for _, interval := range batch {
					sum, count = sum+float64(interval.Count)*computeLog(p.getIntervalLatency(interval)), count+float64(interval.Count)
				}
				return sum / count, count > 0
			})
			c.addMeasurement(Measurement{
				Part: joinParts(part, entry.latest.Name), Metric: p.name, Unit: Nanoseconds,
				Old: float64(p.getOperationLatency(entry.old)), New: float64(p.getOperationLatency(entry.latest)),
			}, c.options.Tolerance, math.Expm1(p.factor*standardError-speedup))
		}
	}
}

func computeLog(latency time.Duration) float64 { return math.Log(float64(max(latency, 1))) }

// computeMedianChange returns the typical change of the entries' p50, or 0 if none has enough samples.
func computeMedianChange(entries []pair[result.Operation]) float64 {
	var changes []float64
	for _, entry := range entries {
		if percentiles[0].hasEnoughSamples(entry) {
			changes = append(changes, computeLog(entry.latest.P50)-computeLog(entry.old.P50))
		}
	}
	if len(changes) == 0 {
		return 0
	}
	slices.Sort(changes)
	return changes[len(changes)/2]
}

// estimateError returns the standard error of the change between two runs, by the method of batch
// means. summarizeBatch returns the logarithm of the metric in a period, or false if it has none.
func estimateError(old, latest []result.Interval, summarizeBatch func([]result.Interval) (float64, bool)) float64 {
	var varianceSum, runCount float64
	for _, intervals := range [][]result.Interval{old, latest} {
		var sum, squareSum, count float64
		for i := range batchCount {
			if value, hasValue := summarizeBatch(intervals[i*len(intervals)/batchCount : (i+1)*len(intervals)/batchCount]); hasValue {
				sum, squareSum, count = sum+value, squareSum+value*value, count+1
			}
		}
		if count > 1 {
			varianceSum, runCount = varianceSum+(squareSum-sum*sum/count)/(count-1)/count, runCount+1
		}
	}
	// A report without intervals is assumed to be as noisy as the other.
	return math.Sqrt(2*varianceSum/max(runCount, 1) + runError*runError)
}
