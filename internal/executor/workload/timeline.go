package workload

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/hbrun/hbrun/internal/result"
)

// maxIntervals bounds the memory of a Timeline.
const maxIntervals = 128

// A Timeline has the samples by the time at which they finished. Width doubles whenever there would be
// more than maxIntervals.
type Timeline struct {
	Width time.Duration
	// Entries has the intervals of each entry of the mix. Empty intervals at the end are omitted.
	Entries [][]IntervalSamples
}

// IntervalSamples are a sparse histogram. An HDR histogram for each interval would take megabytes.
type IntervalSamples struct {
	// Buckets counts the samples by getBucket.
	Buckets       map[uint32]int64
	Count, Errors int64
	// Sum is in nanoseconds. As a Duration it could overflow when operations are queued for a long time.
	Sum float64
	Max time.Duration
}

// A bucket is a float32 without the low bucketShift bits. The remaining 6 bits of the mantissa give the
// center of a bucket an error below 1%.
const bucketShift = 17

func getBucket(latency time.Duration) uint32 {
	return math.Float32bits(float32(latency)) >> bucketShift
}

func getBucketCenter(bucket uint32) time.Duration {
	return time.Duration(math.Float32frombits(bucket<<bucketShift | 1<<(bucketShift-1)))
}

func newTimeline(entryCount int) Timeline {
	return Timeline{Width: time.Millisecond, Entries: make([][]IntervalSamples, entryCount)}
}

// getInterval extends intervals to include index.
func getInterval(intervals *[]IntervalSamples, index int) *IntervalSamples {
	for len(*intervals) <= index {
		*intervals = append(*intervals, IntervalSamples{})
	}
	interval := &(*intervals)[index]
	if interval.Buckets == nil {
		interval.Buckets = map[uint32]int64{}
	}
	return interval
}

func (t *Timeline) addSample(entry int, latency, end time.Duration, failed bool) {
	t.widenToInclude(end)
	interval := getInterval(&t.Entries[entry], int(max(end-1, 0)/t.Width))
	interval.Buckets[getBucket(latency)]++
	interval.Count, interval.Sum, interval.Max = interval.Count+1, interval.Sum+float64(latency), max(interval.Max, latency)
	if failed {
		interval.Errors++
	}
}

func (t *Timeline) widenToInclude(end time.Duration) {
	for ; end > maxIntervals*t.Width; t.Width *= 2 {
		for entry, intervals := range t.Entries {
			t.Entries[entry] = nil
			addIntervals(&t.Entries[entry], intervals, 2)
		}
	}
}

// addIntervals adds each groupSize consecutive intervals of source to one interval of destination.
func addIntervals(destination *[]IntervalSamples, source []IntervalSamples, groupSize int) {
	for i, added := range source {
		sum := getInterval(destination, i/groupSize)
		for bucket, count := range added.Buckets {
			sum.Buckets[bucket] += count
		}
		sum.Count, sum.Errors, sum.Sum, sum.Max = sum.Count+added.Count, sum.Errors+added.Errors, sum.Sum+added.Sum, max(sum.Max, added.Max)
	}
}

func (t *Timeline) mergeTimeline(other *Timeline) {
	t.widenToInclude(maxIntervals * other.Width)
	for entry, intervals := range other.Entries {
		addIntervals(&t.Entries[entry], intervals, int(t.Width/other.Width))
	}
}

// summarizeIntervals describes entries together, in intervals that cover duration.
func (t *Timeline) summarizeIntervals(duration time.Duration, entries ...[]IntervalSamples) (summaries []result.Interval) {
	var sums []IntervalSamples
	for _, intervals := range entries {
		addIntervals(&sums, intervals, 1)
	}
	for start := time.Duration(0); start < duration; start += t.Width {
		summary := getInterval(&sums, len(summaries)).summarizeSamples()
		summary.Start, summary.Duration = start, min(t.Width, duration-start)
		summaries = append(summaries, summary)
	}
	return summaries
}

func (s *IntervalSamples) summarizeSamples() result.Interval {
	if s.Count == 0 {
		return result.Interval{}
	}
	buckets := slices.Sorted(maps.Keys(s.Buckets))
	getPercentile := func(percent int64) time.Duration {
		index := 0
		for count := s.Buckets[buckets[0]]; 100*count < percent*s.Count; count += s.Buckets[buckets[index]] {
			index++
		}
		return min(getBucketCenter(buckets[index]), s.Max)
	}
	return result.Interval{
		Count: s.Count, Errors: s.Errors, Mean: time.Duration(s.Sum / float64(s.Count)),
		P50: getPercentile(50), P95: getPercentile(95), P99: getPercentile(99), Max: s.Max,
	}
}
