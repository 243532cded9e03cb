package workload

import (
	"time"

	"github.com/hbrun/hbrun/internal/result"
)

// Summarize computes the statistics of a run of config.
func (m *Measurements) Summarize(config *Config) *result.Workload {
	total := &m.Stages[0]
	if len(m.Stages) > 1 {
		total = &newMeasurements(&Config{Stages: config.Stages[:1], Weights: config.Weights}).Stages[0]
		for i := range m.Stages {
			total.mergeStage(&m.Stages[i])
		}
	}
	summary := total.summarizeStage(config, Stage{Duration: config.GetDuration()}, 0)
	m.Timeline.widenToInclude(summary.Duration)
	summary.PlannedOperations, summary.Intervals = config.Operations, m.Timeline.summarizeIntervals(summary.Duration, m.Timeline.Entries...)
	for i, counts := range m.Entries {
		operation := &summary.Operations[i]
		operation.Runs, operation.Errors = counts.Runs, counts.Errors
		operation.Intervals = m.Timeline.summarizeIntervals(summary.Duration, m.Timeline.Entries[i])
		summary.TransientErrors += counts.TransientErrors
	}
	if !config.HasStages {
		summary.Rate = config.Stages[0].Rate
		return summary
	}
	start := time.Duration(0)
	for i, stage := range config.Stages {
		summary.Stages = append(summary.Stages, m.Stages[i].summarizeStage(config, stage, start))
		start += stage.Duration
	}
	return summary
}

func (s *StageMeasurements) summarizeStage(config *Config, stage Stage, start time.Duration) *result.Workload {
	summary := &result.Workload{Workers: config.Workers, Rate: stage.Rate, PlannedDuration: stage.Duration, Start: start, Duration: max(s.LastEnd-start, stage.Duration, 1)}
	summary.Throughput = float64(s.countSamples()) / summary.Duration.Seconds()
	for i, name := range config.Names {
		operation := s.Latencies[i].summarizeLatencies()
		operation.Name, operation.Errors = name, s.ErrorCounts[i]
		summary.Operations = append(summary.Operations, operation)
	}
	return summary
}

var plottedPercentiles = []float64{0, 10, 25, 50, 75, 90, 95, 98, 99, 99.5, 99.8, 99.9, 99.95, 99.99, 100}

func (h Histogram) summarizeLatencies() result.Operation {
	if h.TotalCount() == 0 {
		return result.Operation{}
	}
	minLatency := h.Min()
	getPercentile := func(percent float64) time.Duration {
		return time.Duration(max(minLatency, h.ValueAtPercentile(percent)))
	}
	operation := result.Operation{
		Count: h.TotalCount(), Runs: h.TotalCount(), Mean: time.Duration(h.Mean()),
		P50: getPercentile(50), P95: getPercentile(95), P99: getPercentile(99), P999: getPercentile(99.9), Max: time.Duration(h.Max()),
	}
	for _, percent := range plottedPercentiles {
		operation.Distribution = append(operation.Distribution, result.Percentile{Percent: percent, Latency: getPercentile(percent)})
	}
	return operation
}
