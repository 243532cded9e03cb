package result

import "time"

// Workload has the measurements of a workload step, or of one of its stages. It excludes the warm-up,
// and each Start counts from the end of the warm-up.
type Workload struct {
	Name    string // of the step
	Workers int
	Rate    float64 // requested operations per second; 0 in a closed loop, and for a workload with stages
	// PlannedOperations and PlannedDuration are the configured size. One of them is 0.
	PlannedOperations int64
	PlannedDuration   time.Duration
	Start, Duration   time.Duration
	Throughput        float64 // measured operations per second
	Operations        []Operation

	// The remaining fields are not set in a stage.
	Stages []*Workload
	// Intervals describe all entries of the mix together.
	Intervals []Interval
	Events    []Event
	// TransientErrors is the number of operations that counted toward max_errors.
	TransientErrors int64
	// History is nil unless the workload has consistency.
	History *History
}

// Operation has the latency statistics of one entry of a workload's mix.
type Operation struct {
	Name string
	// Count is the number of measured executions. Runs and Errors include those of the warm-up, except in a stage.
	Count, Runs, Errors            int64
	Mean, P50, P95, P99, P999, Max time.Duration
	// Distribution is the latency at ascending percentiles, for plots.
	Distribution []Percentile
	// Intervals have the same boundaries as those of the workload.
	Intervals []Interval
}

// Percentile is one point of a distribution: Percent of the samples took at most Latency.
type Percentile struct {
	Percent float64
	Latency time.Duration
}

// An Interval describes the operations that finished in a period of a workload. Its latencies are
// accurate to 1%, and are 0 if Count is 0. Only the last interval may be shorter than the others.
type Interval struct {
	Start, Duration          time.Duration
	Count, Errors            int64
	Mean, P50, P95, P99, Max time.Duration
}

// An Event is one execution of a step of during.
type Event struct {
	Name            string
	Start, Duration time.Duration
	Failed          bool
}

// History is the size of the history that a workload's consistency check covered.
type History struct {
	Rows, Operations int64
	// UnknownWrites is the number of writes that may or may not have been applied.
	UnknownWrites int64
}
