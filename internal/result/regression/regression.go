// Package regression compares the measurements of a run with those of a baseline run.
package regression

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hbrun/hbrun/internal/result"
)

// DefaultTolerance is the default of Options.Tolerance.
const DefaultTolerance = 0.10

// Options are the accepted changes, as fractions of the baseline's value.
type Options struct {
	// Tolerance applies to latency, to throughput, and to counts that depend on timing.
	Tolerance float64
	// CountTolerance applies to exact counts.
	CountTolerance float64
}

// A Comparison is the result of CompareRuns.
type Comparison struct {
	Measurements []Measurement
	// Notes explain what was not compared.
	Notes []Note
	// Status is Failed if a measurement regressed, and at least the status of the new run.
	Status result.Status
}

// A Subject identifies a step. Step is empty for a scenario, and both names are empty for the run.
type Subject struct{ Scenario, Step string }

// A Note is a remark about a Subject. Text contains no user input.
type Note struct {
	Subject
	Text string
}

// A Measurement is one metric of one step in both runs.
type Measurement struct {
	Subject
	// Part names the workload, stage and mix entry, if the metric is not about the whole step.
	Part     string
	Metric   string
	Unit     Unit
	Old, New float64
	// Limit is the largest accepted increase in cost, as a fraction. It includes the noise.
	Limit   float64
	Verdict Verdict
}

// A Unit is the unit of a Measurement. A lower value is better, except for PerSecond.
type Unit int

// The units.
const (
	Count Unit = iota
	Nanoseconds
	PerSecond
)

// A Verdict classifies a change.
type Verdict int

// The verdicts.
const (
	WithinTolerance Verdict = iota
	WithinNoise             // worse than the tolerance, but not by more than the noise
	Improved
	Regressed
)

// CountVerdict returns the number of measurements with verdict.
func (c *Comparison) CountVerdict(verdict Verdict) (count int) {
	for _, measurement := range c.Measurements {
		if measurement.Verdict == verdict {
			count++
		}
	}
	return count
}

type comparer struct {
	Comparison
	options    Options
	hasLatency bool
	isEmbedded bool
	// subject is the step that is being compared.
	subject Subject
}

// CompareRuns returns an error if the runs differ in target or size, or have no measurement in common.
func CompareRuns(baseline, current *result.Run, options Options) (*Comparison, error) {
	if err := CheckEnvironment(baseline, current); err != nil {
		return nil, err
	}
	c := &comparer{options: options, isEmbedded: current.Target == "embedded"}
	if baseline.ServerVersion != current.ServerVersion {
		c.addNote("the runs used different versions of HBase")
	}
	getName := func(scenario *result.Scenario) string { return scenario.Name }
	for _, pair := range pairItems(baseline.Scenarios, current.Scenarios, getName, func(old, latest *result.Scenario) bool { return old.File == latest.File }) {
		c.subject = Subject{Scenario: cmp.Or(pair.latest, pair.old).Name}
		if pair.problem != "" {
			c.addNote("not compared: " + pair.problem)
		} else if err := c.compareScenarios(pair.old, pair.latest); err != nil {
			return nil, fmt.Errorf("cannot compare %s: %w", c.formatSubject(), err)
		}
	}
	c.Status = current.Status()
	if len(c.Measurements) == 0 && c.Status == result.Passed {
		return nil, c.newEmptyComparisonError()
	}
	if c.CountVerdict(Regressed) > 0 {
		c.Status = max(c.Status, result.Failed)
	}
	return &c.Comparison, nil
}

// CheckEnvironment rejects runs with different targets or partition counts. It reads no scenario, so
// it can be called before current has run.
func CheckEnvironment(baseline, current *result.Run) error {
	// URL options, such as a timeout or the version of the local HBase, do not select another cluster.
	oldTarget, _, _ := strings.Cut(baseline.Target, "?")
	newTarget, _, _ := strings.Cut(current.Target, "?")
	if oldTarget != newTarget {
		return fmt.Errorf("cannot compare different targets: the baseline ran on %q and the new run on %q; record a baseline on the same target", oldTarget, newTarget)
	}
	return checkEqual("the number of partitions", max(baseline.Partitions, 1), max(current.Partitions, 1))
}

func checkEqual[T comparable](name string, old, latest T) error {
	if old == latest {
		return nil
	}
	return fmt.Errorf("%s is %v in the baseline and %v in the new run; use the same settings, or record a new baseline", name, old, latest)
}

func (c *comparer) formatSubject() string {
	if c.subject.Step == "" {
		return fmt.Sprintf("scenario %q", c.subject.Scenario)
	}
	return fmt.Sprintf("step %q of scenario %q", c.subject.Step, c.subject.Scenario)
}

func (c *comparer) newEmptyComparisonError() error {
	const message = "the reports have no measurement in common, so the comparison could not fail"
	index := slices.IndexFunc(c.Notes, func(note Note) bool { return note.Scenario != "" })
	if index < 0 {
		return errors.New(message + "; compare runs of the same scenarios, with steps that read or write rows")
	}
	c.subject = c.Notes[index].Subject
	return fmt.Errorf("%s; %s was %s", message, c.formatSubject(), c.Notes[index].Text)
}

func (c *comparer) addNote(text string) { c.Notes = append(c.Notes, Note{c.subject, text}) }

// addRunNote adds text once, however many steps it applies to.
func (c *comparer) addRunNote(text string) {
	if note := (Note{Text: text}); !slices.Contains(c.Notes, note) {
		c.Notes = append(c.Notes, note)
	}
}

// addMeasurement sets the verdict. noise is a fraction, like tolerance.
func (c *comparer) addMeasurement(measurement Measurement, tolerance, noise float64) {
	const roundingError = 1e-9
	measurement.Subject, measurement.Limit = c.subject, max(tolerance, noise)
	oldCost, newCost := measurement.Old, measurement.New
	if measurement.Unit == PerSecond {
		oldCost, newCost = newCost, oldCost
	}
	switch {
	case newCost > oldCost*(1+measurement.Limit+roundingError):
		measurement.Verdict = Regressed
	case newCost > oldCost*(1+tolerance+roundingError):
		measurement.Verdict = WithinNoise
	case oldCost > newCost*(1+measurement.Limit+roundingError):
		measurement.Verdict = Improved
	}
	c.Measurements = append(c.Measurements, measurement)
}
