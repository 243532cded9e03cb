package runner

import (
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/support/progress"
)

// The types of the result tree.
type (
	// Result is the result of a suite.
	Result = result.Run
	// Scenario is the result of one file.
	Scenario = result.Scenario
	// Step is the result of a top-level step.
	Step = result.Step
	// Status is the result of a step, scenario or run. Except for Skipped, its value is the exit status.
	Status = result.Status
	// Update is one expectation that Options.Update rewrote.
	Update = result.Update
	// Problem is an error, a failure, a warning or a skipped check.
	Problem = result.Problem
	// Position is a location in a scenario file.
	Position = result.Position
	// Frame is one step of the call stack of a Problem.
	Frame = result.Frame
	// Named is a formatted value with its name.
	Named = result.Named
	// Diff describes how an actual result differs from the expected result.
	Diff = result.Diff
	// Difference is one row, key or value that differs.
	Difference = result.Difference
	// DifferenceKind classifies a Difference, and indexes Diff.Counts.
	DifferenceKind = result.DifferenceKind
	// CellDifference has the expected and actual value of one cell.
	CellDifference = result.CellDifference
	// Workload has the measurements of a workload step.
	Workload = result.Workload
	// Operation has the latency statistics of one entry of a workload's mix.
	Operation = result.Operation
	// Percentile is one point of a latency distribution.
	Percentile = result.Percentile
	// Interval describes the operations that finished in a period of a workload.
	Interval = result.Interval
	// Event is one execution of a step of during.
	Event = result.Event
	// History is the size of the history that a workload's consistency check covered.
	History = result.History
)

// The statuses, in ascending order of precedence.
const (
	Skipped = result.Skipped
	Passed  = result.Passed
	Failed  = result.Failed
	Invalid = result.Invalid
	Aborted = result.Aborted
)

// The kinds of Difference.
const (
	Missing   = result.Missing
	Extra     = result.Extra
	Changed   = result.Changed
	Misplaced = result.Misplaced
)

// The interfaces of Options.Progress. Implementations must be safe for concurrent use.
type (
	// ProgressReporter has one method, Start(label string, total int64, unit string) ProgressTask.
	// A total of 0 is unknown.
	ProgressReporter = progress.Reporter
	// ProgressTask has the methods Add(units int64) and Done().
	ProgressTask = progress.Task
)
