package executor

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/executor/action"
	"github.com/hbrun/hbrun/internal/executor/expect"
	"github.com/hbrun/hbrun/internal/executor/partition"
	"github.com/hbrun/hbrun/internal/result"
)

// A keyRangeResult is the result of a full-table check for one key range, or for all of them.
type keyRangeResult struct {
	RowCount, RowsCompared int64
	Problems               partition.Problems
	// IsOrdered is true if the expected records have an order, which separate key ranges cannot verify.
	IsOrdered bool
	Failure   *action.Error
}

var errOrderedRecords = errors.New("the expected records have an order")

// checkKeyRanges executes a full-table check, of which each process scans and compares one key range.
func (l *lockstep) checkKeyRanges(s *step) (expect.Outcome, error) {
	w := l.worker
	randomState := w.Env.GetRandomState()
	read, err := s.action.PrepareRead(&w.Runtime)
	if err != nil {
		return expect.Outcome{}, err
	}
	startKeys, err := l.Reduce(w.Env.Context, l.formatLabel(s, "key ranges"), true, func([]bool) []string { return l.selectStartKeys(read.Table) })
	var local keyRangeResult
	if err == nil && l.Index < len(startKeys) {
		local, err = l.checkKeyRange(s, read, startKeys[l.Index], append(startKeys, "")[l.Index+1])
	}
	local.Failure = convertActionFailure(err)
	if err != nil && local.Failure == nil {
		return expect.Outcome{}, err
	}
	total, err := l.Reduce(w.Env.Context, l.formatLabel(s, "end"), local, func(results []keyRangeResult) (total keyRangeResult) {
		for _, part := range results {
			total.RowCount, total.RowsCompared = total.RowCount+part.RowCount, total.RowsCompared+part.RowsCompared
			total.Problems, total.IsOrdered = append(total.Problems, part.Problems...), total.IsOrdered || part.IsOrdered
			total.Failure = cmp.Or(total.Failure, part.Failure)
		}
		return total
	})
	if total.Failure != nil {
		return expect.Outcome{}, total.Failure
	}
	if err != nil || !l.IsLeader() {
		return expect.Outcome{}, err
	}
	if total.IsOrdered {
		w.Env.RestoreRandomState(randomState)
		return w.attemptStep(s)
	}
	outcome := expect.Outcome{Checked: true, RowsCompared: total.RowsCompared}
	for _, problem := range total.Problems {
		outcome.Mismatches = append(outcome.Mismatches, expect.Mismatch{Describe: func() result.Problem { return problem }})
	}
	err = s.expectation.EvaluateCount(&w.Runtime, total.RowCount, &w.coverage[s.index].expectation, &outcome)
	return outcome, err
}

// selectStartKeys returns at most Count ascending keys, of which the first is empty. They divide the
// loaded rows evenly, or the regions if this run has loaded none.
func (l *lockstep) selectStartKeys(table *action.Table) (startKeys []string) {
	keys := append(l.getKeySample(table).listKeys(), "")
	description, _ := table.Handle.Describe(l.worker.Env.Context) // any keys give a correct result
	for _, region := range description.Regions {
		keys = append(keys, string(region.Start))
	}
	slices.Sort(keys)
	keys = slices.Compact(keys)
	for i := range l.Count {
		startKeys = append(startKeys, keys[i*len(keys)/l.Count])
	}
	return slices.Compact(startKeys)
}

// checkKeyRange compares the rows from start to stop. An empty stop is the end of the table.
func (l *lockstep) checkKeyRange(s *step, read *action.Read, start, stop string) (checked keyRangeResult, err error) {
	w, compiled, request := l.worker, s.action, &read.Scan.Requests[0]
	request.Start, request.Stop = []byte(start), []byte(stop)
	compiled.PrepareRead = func(*action.Runtime) (*action.Read, error) { return read, nil }
	w.SelectCells = func(_ *action.Table, cells *generators.Cells) (generators.Cells, error) {
		if cells.Records.Ranks != nil {
			return *cells, errOrderedRecords
		}
		return cells.SelectRows(func(rowKey []byte) bool { return string(rowKey) >= start && (stop == "" || string(rowKey) < stop) }), nil
	}
	defer func() { w.SelectCells = nil }()
	l.reportEvents()
	defer l.discardEvents()
	outcome, rowCount, err := s.expectation.EvaluateKeyRange(&w.Runtime, compiled, &w.coverage[s.index].expectation)
	if errors.Is(err, errOrderedRecords) {
		return keyRangeResult{IsOrdered: true}, nil
	}
	for _, mismatch := range outcome.Mismatches {
		problem := mismatch.Describe()
		problem.Message += fmt.Sprintf(" (in the key range of partition %d/%d)", l.Index+1, l.Count)
		checked.Problems = append(checked.Problems, problem)
	}
	checked.RowCount, checked.RowsCompared = rowCount, outcome.RowsCompared
	return checked, err
}
