package report

import "github.com/hbrun/hbrun/internal/result"

type jsonWorkload struct {
	Name              jsonText        `json:"name"`
	Workers           int             `json:"workers"`
	Rate              float64         `json:"rate"`
	PlannedOperations int64           `json:"planned_operations"`
	PlannedDuration   int64           `json:"planned_duration_ns"`
	Start             int64           `json:"start_ns"`
	Duration          int64           `json:"duration_ns"`
	Throughput        float64         `json:"throughput"`
	TransientErrors   int64           `json:"transient_errors"`
	History           *jsonHistory    `json:"history"`
	Operations        []jsonOperation `json:"operations"`
	Stages            []jsonWorkload  `json:"stages"`
	Intervals         []jsonInterval  `json:"intervals"`
	Events            []jsonEvent     `json:"events"`
}

type jsonHistory struct {
	Rows          int64 `json:"rows"`
	Operations    int64 `json:"operations"`
	UnknownWrites int64 `json:"unknown_writes"`
}

func newJSONWorkload(w *result.Workload) jsonWorkload {
	converted := jsonWorkload{
		Name: jsonText(w.Name), Workers: w.Workers, Rate: w.Rate, PlannedOperations: w.PlannedOperations, PlannedDuration: int64(w.PlannedDuration),
		Start: int64(w.Start), Duration: int64(w.Duration), Throughput: w.Throughput, TransientErrors: w.TransientErrors,
		Operations: mapSlice(w.Operations, newJSONOperation), Stages: mapSlice(w.Stages, newJSONWorkload),
		Intervals: mapSlice(w.Intervals, newJSONInterval), Events: mapSlice(w.Events, newJSONEvent),
	}
	if h := w.History; h != nil {
		converted.History = &jsonHistory{Rows: h.Rows, Operations: h.Operations, UnknownWrites: h.UnknownWrites}
	}
	return converted
}

type jsonOperation struct {
	Name         jsonText         `json:"name"`
	Count        int64            `json:"count"`
	Runs         int64            `json:"runs"`
	Errors       int64            `json:"errors"`
	Mean         int64            `json:"mean_ns"`
	P50          int64            `json:"p50_ns"`
	P95          int64            `json:"p95_ns"`
	P99          int64            `json:"p99_ns"`
	P999         int64            `json:"p999_ns"`
	Max          int64            `json:"max_ns"`
	Distribution []jsonPercentile `json:"distribution"`
	Intervals    []jsonInterval   `json:"intervals"`
}

type jsonPercentile struct {
	Percent float64 `json:"percent"`
	Latency int64   `json:"latency_ns"`
}

func newJSONOperation(o result.Operation) jsonOperation {
	return jsonOperation{
		Name: jsonText(o.Name), Count: o.Count, Runs: o.Runs, Errors: o.Errors,
		Mean: int64(o.Mean), P50: int64(o.P50), P95: int64(o.P95), P99: int64(o.P99), P999: int64(o.P999), Max: int64(o.Max),
		Distribution: mapSlice(o.Distribution, func(p result.Percentile) jsonPercentile {
			return jsonPercentile{Percent: p.Percent, Latency: int64(p.Latency)}
		}),
		Intervals: mapSlice(o.Intervals, newJSONInterval),
	}
}

type jsonInterval struct {
	Start      int64   `json:"start_ns"`
	Duration   int64   `json:"duration_ns"`
	Count      int64   `json:"count"`
	Errors     int64   `json:"errors"`
	Throughput float64 `json:"throughput"`
	Mean       int64   `json:"mean_ns"`
	P50        int64   `json:"p50_ns"`
	P95        int64   `json:"p95_ns"`
	P99        int64   `json:"p99_ns"`
	Max        int64   `json:"max_ns"`
}

func newJSONInterval(i result.Interval) jsonInterval {
	return jsonInterval{
		Start: int64(i.Start), Duration: int64(i.Duration), Count: i.Count, Errors: i.Errors, Throughput: computeThroughput(i),
		Mean: int64(i.Mean), P50: int64(i.P50), P95: int64(i.P95), P99: int64(i.P99), Max: int64(i.Max),
	}
}

type jsonEvent struct {
	Name     jsonText `json:"name"`
	Start    int64    `json:"start_ns"`
	Duration int64    `json:"duration_ns"`
	Failed   bool     `json:"failed"`
}

func newJSONEvent(e result.Event) jsonEvent {
	return jsonEvent{Name: jsonText(e.Name), Start: int64(e.Start), Duration: int64(e.Duration), Failed: e.Failed}
}
