package partition

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/target"
)

const (
	// stopTimeout is how long a process may take to stop its step after the scenario has ended.
	stopTimeout = time.Minute
	// outcomeTimeout also covers the removal of the tables.
	outcomeTimeout = 5 * time.Minute
)

// errStopped ends the scenario in one process after it has ended in another, which has the reason.
var errStopped = errors.New("the scenario ended in another partition")

// A Scenario is the part of one process in one scenario.
type Scenario struct {
	*Group
	// SessionID and Start are the leader's run.id and start time.
	SessionID string
	Start     time.Time
	// TableNames are the tables to drop if the leader is gone.
	TableNames []hbase.TableName

	prefix       string
	barrierCount int
	// results has the result of each process with a higher index, or the reason why there is none.
	results          []*result.Scenario
	resultErrors     []error
	resultsReceived  sync.WaitGroup
	cancelResults    context.CancelCauseFunc
	stopFollowerOnce sync.Once
}

// RunScenario calls execute in each process, and returns the merged result in each. The context of
// execute is canceled when execute returns in another process, or when a process is gone.
func (g *Group) RunScenario(ctx context.Context, execute func(context.Context, *Scenario) *result.Scenario) *result.Scenario {
	g.scenarioCount++
	s := &Scenario{Group: g, prefix: strconv.Itoa(g.scenarioCount) + "."}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	if s.IsLeader() {
		s.receiveResults(cancel)
	} else {
		g.goroutines.Go(func() {
			_, err := g.receiveMessage[bool](ctx, 0, s.prefix+"stop")
			cancel(cmp.Or(err, errStopped))
		})
	}
	type identity struct {
		SessionID string
		Start     int64
	}
	agreed, err := s.Broadcast(ctx, "the start", identity{target.NewSessionID(), time.Now().UnixNano()})
	if err != nil {
		cancel(err)
	}
	s.SessionID, s.Start = agreed.SessionID, time.Unix(0, agreed.Start)
	return s.finishScenario(execute(ctx, s))
}

// receiveResults collects results in the background, and calls onEnd for each process that has ended the scenario.
func (s *Scenario) receiveResults(onEnd context.CancelCauseFunc) {
	ctx, cancel := context.WithCancelCause(s.lifetimeCtx)
	s.results, s.resultErrors, s.cancelResults = make([]*result.Scenario, s.Count), make([]error, s.Count), cancel
	for index := s.Index + 1; index < s.Count; index++ {
		s.resultsReceived.Go(func() {
			s.results[index], s.resultErrors[index] = s.receiveResult(ctx, index, "result")
			onEnd(cmp.Or(s.resultErrors[index], errStopped))
		})
	}
}

// StopFollowers returns when no other process uses the tables any more. It does nothing in a follower.
func (s *Scenario) StopFollowers() {
	if s.IsLeader() {
		s.stopFollowerOnce.Do(func() {
			s.resultErrors[0] = s.publishMessage(s.prefix+"stop", true)
			s.waitForResults()
		})
	}
}

func (s *Scenario) waitForResults() {
	timer := time.AfterFunc(stopTimeout, func() { s.cancelResults(fmt.Errorf("a partition did not stop within %s", stopTimeout)) })
	defer timer.Stop()
	s.resultsReceived.Wait()
	s.cancelResults(nil)
}

// finishScenario returns the outcome that the remaining process with the lowest index has merged.
func (s *Scenario) finishScenario(local *result.Scenario) *result.Scenario {
	var errs []error
	if !s.IsLeader() {
		ctx, cancel := context.WithTimeoutCause(s.lifetimeCtx, outcomeTimeout, fmt.Errorf("no partition merged the results within %s", outcomeTimeout))
		defer cancel()
		errs = append(errs, s.publishResult("result", local))
		for index := range s.Index {
			outcome, err := s.receiveResult(ctx, index, "outcome")
			if err == nil {
				s.isReporter, outcome.Command = false, local.Command
				return outcome
			}
			errs = append(errs, err)
		}
		if err := cmp.Or(errs[0], context.Cause(s.memberContexts[s.Index]), context.Cause(ctx)); err != nil {
			s.isReporter = false // the others may still be running
			return mergeResults(local, nil, []error{err})
		}
		s.receiveResults(func(error) {})
		s.waitForResults()
		if err := s.coordinator.DropAbandonedTables(ctx, s.TableNames); err != nil {
			errs = append(errs, fmt.Errorf("cleaning up: %w; run hbrun clean to remove the remaining tables", err))
		}
	}
	s.StopFollowers()
	s.isReporter = true
	outcome := mergeResults(local, s.results, append(errs, s.resultErrors...))
	return mergeResults(outcome, nil, []error{s.publishResult("outcome", outcome)})
}

// A barrierMessage has the label of its barrier, because the type of Payload depends on it.
type barrierMessage struct {
	Label   string
	Payload []byte
}

// Reduce is a barrier. The leader calls combine with the local value of each process, in the order of
// their indexes, and all processes return its result. label describes the position in the scenario.
func (s *Scenario) Reduce[Local, Combined any](ctx context.Context, label string, local Local, combine func([]Local) Combined) (combined Combined, _ error) {
	s.barrierCount++
	name := s.prefix + strconv.Itoa(s.barrierCount)
	if ctx.Err() != nil {
		return combined, context.Cause(ctx)
	}
	if !s.IsLeader() {
		payload, err := encodeMessage(local)
		if err == nil {
			err = s.publishMessage(name, barrierMessage{label, payload})
		}
		if err != nil {
			return combined, err
		}
		combined, err = s.receiveMessage[Combined](ctx, 0, name)
		if err == nil {
			s.deleteMessages()
		}
		return combined, err
	}
	values := []Local{local}
	for index := 1; index < s.Count; index++ {
		message, err := s.receiveMessage[barrierMessage](ctx, index, name)
		if err != nil {
			return combined, err
		}
		if message.Label != label {
			return combined, fmt.Errorf("partition 1 is at %s and partition %d at %s; a for or an if must have the same value in all processes", label, index+1, message.Label)
		}
		received, err := decodeMessage[Local](message.Payload)
		if err != nil {
			return combined, err
		}
		values = append(values, received)
	}
	s.deleteMessages()
	combined = combine(values)
	return combined, s.publishMessage(name, combined)
}

// Broadcast is a barrier that returns the leader's value in all processes.
func (s *Scenario) Broadcast[T any](ctx context.Context, label string, leaderValue T) (T, error) {
	return s.Reduce(ctx, label, true, func([]bool) T { return leaderValue })
}

// CheckSettings is a barrier that returns a *MismatchError unless all processes have the same settings.
func (s *Scenario) CheckSettings(ctx context.Context, settings Settings) error {
	mismatch, err := s.Reduce(ctx, "the settings", settings, func(all []Settings) (mismatch string) {
		for index, other := range all {
			mismatch = cmp.Or(mismatch, describeMismatch(all[0], other, index))
		}
		return mismatch
	})
	if mismatch != "" {
		return &MismatchError{mismatch}
	}
	return err
}
