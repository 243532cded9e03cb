package partition

import (
	"context"
	"slices"
	"strings"

	"github.com/hbrun/hbrun/internal/result"
)

// maxMergedProblems is the number of problems of a step above which those of further processes are only counted.
const maxMergedProblems = 3

// emptyValue replaces an empty cell value in a message, because gob decodes a pointer to "" as nil.
// An escaped value has no control character.
const emptyValue = "\x00"

// replaceCellValues replaces the value old with replacement in the differing cells of problems.
func replaceCellValues(problems []result.Problem, old, replacement string) {
	for _, problem := range problems {
		if problem.Diff == nil {
			continue
		}
		for _, difference := range problem.Diff.Differences {
			for _, cell := range difference.Cells {
				for _, cellValue := range []*string{cell.Expected, cell.Actual} {
					if cellValue != nil && *cellValue == old {
						*cellValue = replacement
					}
				}
			}
		}
	}
}

// Problems is a list of problems that can be part of a message.
type Problems []result.Problem

// GobEncode implements gob.GobEncoder.
func (p Problems) GobEncode() ([]byte, error) {
	replaceCellValues(p, "", emptyValue)
	defer replaceCellValues(p, emptyValue, "")
	return encodeMessage([]result.Problem(p))
}

// GobDecode implements gob.GobDecoder.
func (p *Problems) GobDecode(data []byte) (err error) {
	*p, err = decodeMessage[[]result.Problem](data)
	replaceCellValues(*p, emptyValue, "")
	return err
}

type resultMessage struct {
	Scenario     result.Scenario
	StepProblems []Problems
}

func (s *Scenario) publishResult(name string, scenario *result.Scenario) error {
	message := resultMessage{Scenario: *scenario}
	message.Scenario.Command = "" // every client of ZooKeeper could read the vars in it
	for _, step := range scenario.Steps {
		message.StepProblems = append(message.StepProblems, step.Problems)
	}
	return s.publishMessage(s.prefix+name, message)
}

func (s *Scenario) receiveResult(ctx context.Context, index int, name string) (*result.Scenario, error) {
	message, err := s.receiveMessage[resultMessage](ctx, index, s.prefix+name)
	if err != nil {
		return nil, err
	}
	for i, step := range message.Scenario.Steps {
		step.Problems = message.StepProblems[i]
	}
	return &message.Scenario, nil
}

func isStopProblem(problem result.Problem) bool {
	return strings.Contains(problem.Message, errStopped.Error())
}

// mergeResults adds the other results, and the errors of the processes without one, to merged. Nil elements are ignored.
func mergeResults(merged *result.Scenario, others []*result.Scenario, errs []error) *result.Scenario {
	wasStopped := removeStopProblems(merged)
	for _, other := range others {
		if other == nil {
			continue
		}
		removeStopProblems(other)
		merged.Status, merged.Problems = max(merged.Status, other.Status), appendNewProblems(merged.Problems, other.Problems)
		if len(merged.Steps) == 0 {
			merged.Steps = other.Steps
		} else if len(merged.Steps) == len(other.Steps) {
			for i, step := range other.Steps {
				mergeStep(merged.Steps[i], step)
			}
		}
	}
	if wasStopped && merged.Status == result.Passed && !slices.ContainsFunc(errs, func(err error) bool { return err != nil }) {
		errs = append(errs, errStopped)
	}
	for _, err := range errs {
		if err != nil && !hasMessage(merged, err.Error()) {
			merged.Status = result.Aborted
			merged.Problems = append(merged.Problems, result.Problem{Status: result.Aborted, Message: err.Error(), Position: result.Position{File: merged.File}})
		}
	}
	return merged
}

func hasMessage(scenario *result.Scenario, message string) bool {
	hasProblem := func(problems []result.Problem) bool {
		return slices.ContainsFunc(problems, func(problem result.Problem) bool { return problem.Message == message })
	}
	return hasProblem(scenario.Problems) || slices.ContainsFunc(scenario.Steps, func(step *result.Step) bool { return hasProblem(step.Problems) })
}

// removeStopProblems leaves only the problems that originated in the process. An interrupted step becomes Skipped.
func removeStopProblems(scenario *result.Scenario) (wasStopped bool) {
	removeProblems := func(problems *[]result.Problem, status, minStatus result.Status) result.Status {
		if slices.ContainsFunc(*problems, isStopProblem) {
			wasStopped, status, *problems = true, minStatus, slices.DeleteFunc(*problems, isStopProblem)
		}
		for _, problem := range *problems {
			status = max(status, problem.Status)
		}
		return status
	}
	scenario.Status = removeProblems(&scenario.Problems, result.Passed, result.Passed)
	for _, step := range scenario.Steps {
		step.Status = removeProblems(&step.Problems, step.Status, result.Skipped)
		scenario.Status = max(scenario.Status, step.Status)
	}
	return wasStopped
}

func mergeStep(merged, other *result.Step) {
	merged.Status, merged.Duration = max(merged.Status, other.Status), max(merged.Duration, other.Duration)
	merged.Checks, merged.Rows, merged.RowsCompared = merged.Checks+other.Checks, merged.Rows+other.Rows, merged.RowsCompared+other.RowsCompared
	result.AddRequestCounts(merged, other)
	merged.MoreProblems += other.MoreProblems
	for _, problem := range other.Problems {
		switch {
		case slices.ContainsFunc(merged.Problems, func(known result.Problem) bool { return isSameProblem(known, problem) }):
		case len(merged.Problems) < maxMergedProblems || problem.Status > result.Failed:
			merged.Problems = append(merged.Problems, problem)
		default:
			merged.MoreProblems++
		}
	}
	merged.Warnings, merged.SkippedChecks = appendNewProblems(merged.Warnings, other.Warnings), appendNewProblems(merged.SkippedChecks, other.SkippedChecks)
}

// isSameProblem distinguishes failed checks by their iteration, which only one process executes.
func isSameProblem(a, b result.Problem) bool {
	return a.Message == b.Message && a.Position.Line == b.Position.Line && a.Position.Column == b.Position.Column &&
		(a.Status != result.Failed || slices.EqualFunc(a.Trail, b.Trail, func(a, b result.Frame) bool { return slices.Equal(a.Bindings, b.Bindings) }))
}

func appendNewProblems(known, added []result.Problem) []result.Problem {
	for _, problem := range added {
		if !slices.ContainsFunc(known, func(other result.Problem) bool { return isSameProblem(other, problem) }) {
			known = append(known, problem)
		}
	}
	return known
}
