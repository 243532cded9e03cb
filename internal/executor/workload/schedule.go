// Package workload schedules the operations of a weighted mix and measures their latency. It does
// not know what an operation does.
package workload

import (
	"context"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hbrun/hbrun/internal/support/progress"
	"github.com/hbrun/hbrun/internal/support/random"
	"github.com/hbrun/hbrun/internal/target"
)

// Config describes one run of a workload.
type Config struct {
	// Stages is not empty. If Operations is above zero, it has one stage, without a duration.
	Stages     []Stage
	Operations int64
	// HasStages requests a result for each stage.
	HasStages bool
	// Warmup precedes the first stage, and has its rate.
	Warmup  time.Duration
	Workers int
	// Names and Weights describe the entries of the mix. The sum of Weights is above zero.
	Names   []string
	Weights []float64
	// Seed determines the sequence of entries.
	Seed random.Key
	// Partition selects this process's part of Operations, Workers and the rates.
	Partition Partition
}

// A Stage is a period with one rate.
type Stage struct {
	// Rate is in operations per second. At zero, a worker starts an operation when its previous one ends.
	Rate     float64
	Duration time.Duration
}

// GetDuration returns the total duration of the stages.
func (c *Config) GetDuration() (total time.Duration) {
	for _, stage := range c.Stages {
		total += stage.Duration
	}
	return total
}

// An Operation is one run of an entry of the mix.
type Operation struct {
	Entry int
	// Index counts all operations, and Sequence those of the entry. Both include the warm-up.
	Index, Sequence int64

	stage   int
	due     time.Duration // since the start of the schedule
	isTimed bool
}

// A Sample is the outcome of an operation.
type Sample struct {
	// Overhead is subtracted from the latency.
	Overhead time.Duration
	// Pause is how long the operation waited for other interleaved workers. It is subtracted too.
	Pause  time.Duration
	Failed bool
	// IsTransient is true if the operation failed with a transient error.
	IsTransient bool
}

// A Schedule assigns operations to workers and records their samples. It is safe for concurrent use.
type Schedule struct {
	config            Config
	cumulativeWeights []float64
	start             time.Time
	// abandonAt is when operations that are late no longer start.
	abandonAt time.Duration

	mutex                      sync.Mutex
	measurements               *Measurements
	entries                    []entryState
	scheduledCount, timedCount int64
	// stage is the index of the current stage. It began at stageStart, with the operation stageFirstIndex.
	stage                int
	stageStart, stageEnd time.Duration
	stageFirstIndex      int64
	// ownOperationCount is this process's part of Config.Operations. extensionEnd is the argument of ExtendTo, or 0.
	ownOperationCount, extensionEnd int64
}

type entryState struct {
	nextSequence int64
	// doneCount is the length of the prefix of runs that have all finished. finishedEarly has the
	// later runs that have finished.
	doneCount     atomic.Int64
	finishedEarly map[int64]bool
	// doneLimit is the first run with a transient error. Its writes may be missing, so it is never done.
	doneLimit int64
	// sharedDoneCount is the minimum doneCount of the processes of a partitioned workload.
	sharedDoneCount atomic.Int64
}

// StartSchedule starts the clock of a workload.
func StartSchedule(config Config) *Schedule {
	s := &Schedule{config: config, entries: make([]entryState, len(config.Weights)), measurements: newMeasurements(&config), ownOperationCount: config.CountOwnOperations()}
	total := 0.0
	for i, weight := range config.Weights {
		total += weight
		s.cumulativeWeights = append(s.cumulativeWeights, total)
		s.entries[i].finishedEarly, s.entries[i].doneLimit = map[int64]bool{}, math.MaxInt64
	}
	// Late operations still run, because their latency matters, but only for a bounded time.
	duration := config.GetDuration()
	s.abandonAt = config.Warmup + duration + max(duration, 5*time.Second)
	s.stageEnd, s.start = config.Warmup+config.Stages[0].Duration, time.Now()
	return s
}

// RunWorker executes operations until the schedule ends or execute returns an error.
func (s *Schedule) RunWorker(ctx context.Context, task progress.Task, execute func(Operation) (Sample, error)) error {
	for now := time.Since(s.start); ; {
		operation, hasMore := s.scheduleOperation(now)
		if !hasMore {
			return nil
		}
		start := time.Since(s.start)
		if operation.due > start {
			if err := (target.WallClock{}).Sleep(ctx, operation.due-start); err != nil {
				return err
			}
		}
		hasRate := s.config.Stages[operation.stage].Rate > 0
		if hasRate || operation.due > start {
			start = operation.due // a stall then counts for every operation that it delayed
		}
		sample, err := execute(operation)
		if err != nil {
			return err
		}
		now = time.Since(s.start)
		end := now
		if hasRate {
			end -= sample.Pause // during which other workers waited for their due times
		}
		s.recordSample(operation, sample, now-start-sample.Overhead-sample.Pause, end)
		if operation.isTimed {
			task.Add(1)
		}
	}
}

// findDueTime advances to the stage of the next operation, and returns false after the last stage.
func (s *Schedule) findDueTime(now time.Duration) (time.Duration, bool) {
	for stages := s.config.Stages; ; {
		due := max(now, s.stageStart)
		if rate := stages[s.stage].Rate; rate > 0 {
			due = s.stageStart + time.Duration(float64(s.scheduledCount-s.stageFirstIndex)/rate*float64(time.Second))
		}
		if s.config.Operations > 0 {
			return due, s.timedCount < s.ownOperationCount
		}
		if due < s.stageEnd || s.stage == len(stages)-1 {
			return due, due < s.stageEnd
		}
		s.stage, s.stageStart, s.stageFirstIndex = s.stage+1, s.stageEnd, s.scheduledCount
		s.stageEnd += stages[s.stage].Duration
	}
}

func (s *Schedule) scheduleOperation(now time.Duration) (Operation, bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.config.isPartitioned() {
		return s.scheduleOwnOperation(now)
	}
	next, hasMore := s.planOperation(now, true)
	if hasMore {
		s.assignEntry(&next)
	}
	return next, hasMore
}

// planOperation returns the stage and the due time of the next operation. isOwn is false if another process runs it.
func (s *Schedule) planOperation(now time.Duration, isOwn bool) (Operation, bool) {
	due, hasMore := s.findDueTime(now)
	if !hasMore {
		return Operation{}, false
	}
	if s.config.Operations == 0 && now > s.abandonAt {
		for i := s.stage; i < len(s.config.Stages); i++ {
			s.measurements.Stages[i].WasAbandoned = true
		}
		return Operation{}, false
	}
	// A worker may have read now before another worker started the first timed operation.
	next := Operation{stage: s.stage, due: due, isTimed: due >= s.config.Warmup || s.timedCount > 0}
	if next.isTimed && isOwn {
		s.timedCount++
	}
	if isOwn {
		s.measurements.Stages[s.stage].LastDelay = max(0, now-due)
	}
	return next, true
}

// assignEntry gives next the next index, and selects its entry from the seed and that index alone.
func (s *Schedule) assignEntry(next *Operation) {
	next.Index = s.scheduledCount
	stream := random.Stream(s.config.Seed.DeriveIndex(s.scheduledCount))
	point := stream.NextFloat() * s.cumulativeWeights[len(s.cumulativeWeights)-1]
	next.Entry = slices.IndexFunc(s.cumulativeWeights, func(weight float64) bool { return point < weight })
	next.Sequence = s.entries[next.Entry].nextSequence
	s.entries[next.Entry].nextSequence++
	s.scheduledCount++
}

func (s *Schedule) recordSample(operation Operation, sample Sample, latency, end time.Duration) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	entry := &s.entries[operation.Entry]
	if sample.IsTransient {
		entry.doneLimit = min(entry.doneLimit, operation.Sequence)
	}
	entry.markFinished(operation.Sequence)
	s.measurements.addSample(operation, sample, latency, end-s.config.Warmup)
}

func (e *entryState) markFinished(sequence int64) {
	switch doneCount := e.doneCount.Load(); {
	case sequence >= e.doneLimit:
	case sequence == doneCount:
		for doneCount++; e.finishedEarly[doneCount]; doneCount++ {
			delete(e.finishedEarly, doneCount)
		}
		e.doneCount.Store(doneCount)
	default:
		e.finishedEarly[sequence] = true
	}
}

// GetDoneCount returns n if the first n runs of entry have all finished without a transient error.
func (s *Schedule) GetDoneCount(entry int) int64 {
	if s.config.isPartitioned() {
		return s.entries[entry].sharedDoneCount.Load()
	}
	return s.entries[entry].doneCount.Load()
}

// GetMeasurements may be called only after all workers have returned.
func (s *Schedule) GetMeasurements() *Measurements { return s.measurements }
