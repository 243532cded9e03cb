package executor

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/hbrun/hbrun/internal/executor/action"
	"github.com/hbrun/hbrun/internal/executor/expect"
	"github.com/hbrun/hbrun/internal/executor/partition"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/spec"
)

// A lockstep is the state of the root worker of a partitioned run. All processes execute the same
// control flow, with a barrier before each step, and a step executes in one of three ways:
//
//   - A load, a workload and a full-table check are shared: each process does a part.
//   - A let, and a read that binds its result, are replicated, because the values can be large.
//   - Any other step executes in the leader, which sends its result to the followers.
type lockstep struct {
	*partition.Scenario
	worker *worker
	// isSuspended is true while the worker executes a step that has no barriers inside.
	isSuspended bool
	// now is the leader's time at the last barrier, so that now() is equal in all processes.
	now time.Time
	// reportedLog is the log of the top-level step. A follower writes to it only for its part of a shared step.
	reportedLog *stepLog

	sharedSteps map[*spec.Step]bool
	keySamples  map[*action.Table]*keySample
	// sentFamilies has the families that the followers know, for each of Program.Tables.
	sentFamilies [][]hbase.Family
}

func newLockstep(scenario *partition.Scenario, w *worker) *lockstep {
	l := &lockstep{Scenario: scenario, worker: w, now: scenario.Start, sharedSteps: map[*spec.Step]bool{}, keySamples: map[*action.Table]*keySample{}}
	for _, declared := range w.plan.Program.Tables {
		l.sentFamilies = append(l.sentFamilies, w.Tables[declared].Families)
	}
	w.Env.Now = l.getTime
	return l
}

func (l *lockstep) executeTopLevelStep(s *step) error {
	l.reportedLog = l.worker.log
	l.discardEvents()
	defer l.reportEvents()
	return l.worker.executeTopLevelStep(s)
}

func (l *lockstep) getTime() time.Time { return l.now }

// useLiveClock makes now() the time of this process until restore is called.
func (l *lockstep) useLiveClock() (restore func()) {
	l.worker.Env.Now = l.worker.Clock.Now
	return func() { l.worker.Env.Now = l.getTime }
}

func (w *worker) isInLockstep() bool {
	return w.lockstep != nil && w.lockstep.worker == w && !w.lockstep.isSuspended
}

// discardEvents makes a follower discard its checks and counts, which the leader also has.
func (l *lockstep) discardEvents() {
	if w := l.worker; !l.IsLeader() && w.log == l.reportedLog {
		w.moveCounts(w.log.result)
		w.log = &stepLog{result: &result.Step{}}
	}
}

// reportEvents ends discardEvents.
func (l *lockstep) reportEvents() {
	if w := l.worker; w.log != l.reportedLog {
		w.moveCounts(w.log.result)
		w.log = l.reportedLog
	}
}

// isShared reports whether node is a shared step, or contains one outside of concurrent workers.
func (l *lockstep) isShared(node *spec.Step) bool {
	isShared, isKnown := l.sharedSteps[node]
	if isKnown {
		return isShared
	}
	l.sharedSteps[node] = false // ends the search in a recursive op
	nested := node.Steps
	if node.Call != nil {
		op, _ := l.worker.plan.scenario.Ops.FindValue(node.Call.Op.Text)
		nested = op.Steps
	}
	l.sharedSteps[node] = node.Workers == nil && (node.Load != nil || node.Workload != nil || isFullTableCheck(node) || slices.ContainsFunc(nested, l.isShared))
	return l.sharedSteps[node]
}

// isFullTableCheck accepts only the keys that have the same meaning for each key range as for the whole table.
func isFullTableCheck(node *spec.Step) bool {
	if node.Scan == nil || node.Expect == nil || node.As != nil || node.Within != nil {
		return false
	}
	scan, expected := *node.Scan, *node.Expect
	scan.Origin, scan.Table, scan.Columns, scan.Versions, scan.TimeRange = spec.Origin{}, nil, nil, nil, nil
	scan.Raw, scan.CacheBlocks, scan.Caching = nil, nil, nil
	expected.Origin, expected.Records, expected.Count, expected.Match, expected.Overwrite = spec.Origin{}, nil, nil, nil, nil
	expected.Each, expected.SameAs, expected.Ignore = nil, nil, nil
	return reflect.ValueOf(scan).IsZero() && reflect.ValueOf(expected).IsZero()
}

func (w *worker) executeInLockstep(s *step) error {
	l := w.lockstep
	if err := l.synchronize(s); err != nil {
		return w.wrapError(s.node.Pos, err)
	}
	if l.isShared(s.node) {
		return w.executeStepLocally(s)
	}
	l.isSuspended = true
	defer func() { l.isSuspended = false }()
	if isRead := s.node.Get != nil || s.node.Scan != nil; s.node.Let != nil || isRead && s.node.As != nil {
		return w.executeStepLocally(s)
	}
	return w.wrapError(s.node.Pos, l.executeInLeader(s))
}

// formatLabel identifies a barrier. It has no path, because each process may have the files in another directory.
func (l *lockstep) formatLabel(s *step, phase string) string {
	return fmt.Sprintf("the %s of the step in line %d (iteration %x)", phase, s.node.Line, uint64(l.worker.Env.Iteration))
}

// synchronize waits until all processes have evaluated the options that lead to s, which may read tables.
func (l *lockstep) synchronize(s *step) error {
	type state struct {
		Now int64
		// Tables is indexed like Program.Tables.
		Tables []action.WriteState
		// AlteredFamilies has the tables that the leader has altered since the last barrier, by the same index.
		AlteredFamilies map[int][]hbase.Family
	}
	w, local := l.worker, state{}
	for _, declared := range w.plan.Program.Tables {
		local.Tables = append(local.Tables, w.GetWriteState(w.Tables[declared]))
	}
	mergeState := func(other state) {
		for i, tableState := range other.Tables {
			w.MergeWriteState(w.Tables[w.plan.Program.Tables[i]], tableState)
		}
	}
	merged, err := l.Reduce(w.Env.Context, l.formatLabel(s, "start"), local, func(states []state) (merged state) {
		for _, other := range states {
			mergeState(other)
		}
		for _, declared := range w.plan.Program.Tables {
			merged.Tables = append(merged.Tables, w.GetWriteState(w.Tables[declared]))
		}
		merged.Now, merged.AlteredFamilies = w.Clock.Now().UnixNano(), l.listAlteredFamilies()
		return merged
	})
	mergeState(merged)
	l.now = time.Unix(0, merged.Now)
	if err != nil || l.IsLeader() {
		return err
	}
	return l.reopenTables(merged.AlteredFamilies)
}

func (l *lockstep) listAlteredFamilies() map[int][]hbase.Family {
	altered := map[int][]hbase.Family{}
	for i, declared := range l.worker.plan.Program.Tables {
		table := l.worker.Tables[declared]
		if families := table.GetFamilies(); !reflect.DeepEqual(families, l.sentFamilies[i]) {
			altered[i], l.sentFamilies[i] = families, families
		}
	}
	return altered
}

// reopenTables replaces the handles of a follower, which have cached the previous families.
func (l *lockstep) reopenTables(alteredFamilies map[int][]hbase.Family) error {
	w := l.worker
	for i, families := range alteredFamilies {
		table := w.Tables[w.plan.Program.Tables[i]]
		handle, err := followerSession{w.Session.Session, w.plan.getSessionOptions()}.OpenTable(w.Env.Context, table.Schema)
		if err != nil {
			return err
		}
		table.Handle, table.Families = countingTable{handle, &w.counts}, families
	}
	return nil
}

// convertActionFailure returns the form of err that can be part of a message, or nil unless err is a
// failure that a step can expect. Any other error ends the scenario without a barrier.
func convertActionFailure(err error) *action.Error {
	if !expect.IsActionFailure(err) {
		return nil
	}
	if failure, ok := errors.AsType[*action.Error](err); ok {
		return failure
	}
	rejected, _ := errors.AsType[*hbase.RequestError](err)
	return &action.Error{Message: action.FormatRequestError(rejected), Detail: rejected.Error()}
}

func (l *lockstep) executeInLeader(s *step) error {
	var outcome struct {
		Outputs   []partition.Value
		HasFailed bool
		Failure   action.Error
	}
	w := l.worker
	var stepErr error
	if l.IsLeader() {
		defer l.useLiveClock()()
		stepErr = w.executeStepLocally(s)
		if failure := convertActionFailure(stepErr); failure != nil {
			outcome.HasFailed, outcome.Failure = true, *failure
		} else if stepErr != nil {
			return stepErr
		}
		for i := 0; stepErr == nil && i < len(s.outputs); i++ {
			output, err := partition.EncodeValue(w.Env.Bindings[s.outputs[i].slot])
			if err != nil {
				return err
			}
			outcome.Outputs = append(outcome.Outputs, output)
		}
	}
	outcome, err := l.Broadcast(w.Env.Context, l.formatLabel(s, "end"), outcome)
	switch {
	case stepErr != nil:
		return stepErr
	case err != nil || l.IsLeader():
		return err
	case outcome.HasFailed:
		outcome.Failure.Reported = true
		return &outcome.Failure
	}
	for i, output := range outcome.Outputs {
		w.Env.SetBinding(s.outputs[i].slot, partition.DecodeValue(output))
	}
	w.plan.Program.InvalidateFileCache()
	return nil
}

// attemptInLockstep is attemptStep for a step for which isShared is true.
func (w *worker) attemptInLockstep(s *step) (expect.Outcome, error) {
	switch l := w.lockstep; {
	case s.node.Scan != nil:
		return l.checkKeyRanges(s)
	case s.node.Load == nil:
		return w.attemptStep(s)
	default:
		loaded, err := l.loadRows(s)
		return w.evaluateResult(s, loaded, err)
	}
}
