// Package result defines the result tree of a run, from which every report is generated.
//
// Row keys, columns and values in the tree are already escaped as in the hbase shell. Names,
// messages and source lines are unescaped user input and may contain any bytes.
package result

import "time"

// Status is the result of a step, scenario or run. Except for Skipped, its value is the exit
// status, and the highest status takes precedence.
type Status int

// The statuses.
const (
	Passed  Status = iota
	Failed         // an expectation failed, a load had a collision or HBase rejected an action
	Invalid        // the scenario has an error
	Aborted        // the run could not complete
	Skipped Status = -1
)

func (s Status) String() string {
	return [...]string{"skipped", "passed", "failed", "invalid", "aborted"}[s+1]
}

// Run is the result of a suite.
type Run struct {
	Target string
	// ServerAddress and ServerVersion identify the HBase that was used. Each is empty if unknown.
	ServerAddress, ServerVersion string
	Started                      time.Time
	Duration                     time.Duration
	// Partitions is the number of processes that executed the run together, or 0 for a single process.
	Partitions int
	// IsSecondary is true if another partition has the same result and writes the reports.
	IsSecondary bool
	Scenarios   []*Scenario
	// Warnings belong to no scenario. There is one for each file that has no steps and that no
	// scenario includes.
	Warnings []Problem
}

// Status returns the highest status of the run's scenarios.
func (r *Run) Status() Status {
	status := Passed
	for _, scenario := range r.Scenarios {
		status = max(status, scenario.Status)
	}
	return status
}

// Scenario is the result of one file.
type Scenario struct {
	Name     string
	File     string
	Seed     int64
	Status   Status
	Duration time.Duration
	// Problems belong to no step: compile errors, and errors during setup or cleanup.
	Problems []Problem
	// Steps has one entry for each top-level step. Steps that were not reached are Skipped.
	Steps []*Step
	// Kept lists the tables and directories that were not removed.
	Kept []string
	// Updated is the number of expectations that were rewritten in the file.
	Updated int
	// Updates has the old and new value of each rewritten expectation.
	Updates []Update
	// Command is the command line that reproduces this result.
	Command string
}

// An Update is one expectation that --update rewrote.
type Update struct {
	Position Position
	Key      string // rows, keys, values, value or count
	// Old and New are formatted on one line. Old is empty if the expectation had no value.
	Old, New string
}

// Step is the result of a top-level step, including its iterations and nested steps.
type Step struct {
	Name     string // the step's name key, or else its action and table
	Action   string
	Position Position
	Status   Status
	Duration time.Duration
	Checks   int64 // expectations and assertions that were evaluated
	Rows     int64 // rows that were read or written
	// RowsCompared counts the returned rows that were compared with an expectation.
	RowsCompared int64
	// Calls counts gets, scans, single-row writes and loads. RowsExamined counts the keys of the gets
	// and the rows that the scans read on the server, or is UnknownCount if the target does not report
	// those. RowsLoaded counts the records of the loads.
	Calls, RowsExamined, RowsLoaded int64
	// HasRetried is true if within retried a read, so that the counts depend on timing.
	HasRetried bool
	// SkippedChecks are the checks that this target cannot evaluate. Checks does not count them.
	SkippedChecks []Problem
	Problems      []Problem
	// MoreProblems is the number of problems omitted from Problems.
	MoreProblems int64
	// Warnings do not change Status.
	Warnings  []Problem
	Workloads []*Workload
	// Events are those of an exec with during. A workload has its own.
	Events []Event
}

// UnknownCount is the value of a count that was not measured.
const UnknownCount = -1

// AddRequestCounts adds the calls and row counts of step to sum.
func AddRequestCounts(sum, step *Step) {
	sum.Calls, sum.RowsLoaded, sum.HasRetried = sum.Calls+step.Calls, sum.RowsLoaded+step.RowsLoaded, sum.HasRetried || step.HasRetried
	if sum.RowsExamined == UnknownCount || step.RowsExamined == UnknownCount {
		sum.RowsExamined = UnknownCount
	} else {
		sum.RowsExamined += step.RowsExamined
	}
}

// Position is a location in a scenario file. Line and Column start at 1, and are 0 if unknown.
// Column counts characters, not bytes.
type Position struct {
	File         string
	Line, Column int
}

// A Problem is an error, a failure, a warning or a skipped check.
type Problem struct {
	Status   Status // Passed for a warning
	Message  string // one line
	Position Position
	Source   string // the line at Position
	Hint     string // optional: the nearest valid name, or a suggested fix
	// Trail is the call stack, from the top-level step to the step that failed.
	Trail []Frame
	// Values are the operands of a failed check, such as "expected" and "actual".
	Values []Named
	Diff   *Diff
}

// A Frame is one step of a call stack, with the values of its loop variables or arguments.
type Frame struct {
	Step     string
	Position Position
	Bindings []Named
}

// Named is a formatted value with its name.
type Named struct {
	Name, Value string
}
