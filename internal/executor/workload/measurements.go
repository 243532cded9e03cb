package workload

import (
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"
)

// Measurements are the samples of a run. Their size does not depend on its length.
type Measurements struct {
	// Entries has the counts of each entry of the mix, including the warm-up.
	Entries  []EntryCounts
	Stages   []StageMeasurements
	Timeline Timeline
}

// EntryCounts count the runs of an entry. Errors includes TransientErrors.
type EntryCounts struct {
	Runs, Errors, TransientErrors int64
}

// StageMeasurements are the timed samples of the operations that were due in a stage.
type StageMeasurements struct {
	// Latencies and ErrorCounts have one item for each entry.
	Latencies   []Histogram
	ErrorCounts []int64
	// LastEnd is when the last operation ended, since the end of the warm-up.
	LastEnd time.Duration
	// LastDelay is how long after its due time the last operation started.
	LastDelay time.Duration
	// WasAbandoned is true if the workers fell so far behind that due operations never started.
	WasAbandoned bool
}

// A Histogram has latencies in nanoseconds, with three significant digits.
type Histogram struct{ *hdrhistogram.Histogram }

const maxLatency = time.Hour

func newHistogram() Histogram { return Histogram{hdrhistogram.New(1, int64(maxLatency), 3)} }

// GobEncode implements gob.GobEncoder.
func (h Histogram) GobEncode() ([]byte, error) {
	return h.Encode(hdrhistogram.V2CompressedEncodingCookieBase)
}

// GobDecode implements gob.GobDecoder.
func (h *Histogram) GobDecode(encoded []byte) (err error) {
	h.Histogram, err = hdrhistogram.Decode(encoded)
	return err
}

func newMeasurements(config *Config) *Measurements {
	entryCount := len(config.Weights)
	m := &Measurements{Entries: make([]EntryCounts, entryCount), Stages: make([]StageMeasurements, len(config.Stages)), Timeline: newTimeline(entryCount)}
	for i := range m.Stages {
		stage := &m.Stages[i]
		stage.ErrorCounts = make([]int64, entryCount)
		for range entryCount {
			stage.Latencies = append(stage.Latencies, newHistogram())
		}
	}
	return m
}

func (m *Measurements) addSample(operation Operation, sample Sample, latency, end time.Duration) {
	counts := &m.Entries[operation.Entry]
	counts.Runs++
	if sample.Failed {
		counts.Errors++
	}
	if sample.IsTransient {
		counts.TransientErrors++
	}
	if !operation.isTimed {
		return
	}
	stage, latency := &m.Stages[operation.stage], min(max(latency, 1), maxLatency)
	_ = stage.Latencies[operation.Entry].RecordValue(int64(latency)) // the value is in range
	stage.LastEnd = max(stage.LastEnd, end)
	if sample.Failed {
		stage.ErrorCounts[operation.Entry]++
	}
	m.Timeline.addSample(operation.Entry, latency, end, sample.Failed)
}

// Merge adds the samples of another run with the same stages and mix.
func (m *Measurements) Merge(other *Measurements) {
	for i, added := range other.Entries {
		counts := &m.Entries[i]
		*counts = EntryCounts{counts.Runs + added.Runs, counts.Errors + added.Errors, counts.TransientErrors + added.TransientErrors}
	}
	for i := range m.Stages {
		m.Stages[i].mergeStage(&other.Stages[i])
	}
	m.Timeline.mergeTimeline(&other.Timeline)
}

func (s *StageMeasurements) mergeStage(other *StageMeasurements) {
	for entry, latencies := range other.Latencies {
		s.Latencies[entry].Merge(latencies.Histogram)
		s.ErrorCounts[entry] += other.ErrorCounts[entry]
	}
	s.LastEnd, s.LastDelay, s.WasAbandoned = max(s.LastEnd, other.LastEnd), max(s.LastDelay, other.LastDelay), s.WasAbandoned || other.WasAbandoned
}

func (s *StageMeasurements) countSamples() (count int64) {
	for _, latencies := range s.Latencies {
		count += latencies.TotalCount()
	}
	return count
}

// RateTolerance is the fraction by which a stage may fall short of its rate.
const RateTolerance = 0.05

// FindRateShortfall returns the rate at which the stage's operations started, and whether that is more
// than RateTolerance below rate.
func (s *StageMeasurements) FindRateShortfall(rate float64) (achievedRate float64, isMissed bool) {
	// In a very short stage, one scheduling delay of the operating system exceeds RateTolerance.
	const maxJitter = 50 * time.Millisecond
	count := float64(s.countSamples())
	if rate == 0 || count == 0 {
		return 0, rate > 0 && s.WasAbandoned
	}
	planned := count / rate
	achievedRate = count / (planned + s.LastDelay.Seconds())
	isJitter := s.LastDelay.Seconds() <= min(planned, maxJitter.Seconds())
	return achievedRate, s.WasAbandoned || achievedRate < rate*(1-RateTolerance) && !isJitter
}
