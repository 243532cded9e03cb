package workload

import (
	"math"
	"time"
)

// A Partition is the position of one process among Count that run a workload together. Each process
// computes the whole sequence of operations, and runs those of its own workers: operation i belongs to
// worker i % Workers, and worker k to process k % Count. The zero value is a single process.
type Partition struct{ Index, Count int }

// isPartitioned is false if one process has all workers.
func (c *Config) isPartitioned() bool { return min(c.Partition.Count, c.Workers) > 1 }

func (c *Config) ownsOperation(index int64) bool {
	return int(index%int64(c.Workers))%c.Partition.Count == c.Partition.Index
}

// countOwnIndexes returns how many of the workers from 0 to count-1 belong to this process.
func (p Partition) countOwnIndexes(count int) int {
	processCount := max(p.Count, 1)
	return (count - p.Index + processCount - 1) / processCount
}

// CountOwnWorkers returns this process's part of Workers, which may be 0.
func (c *Config) CountOwnWorkers() int { return c.Partition.countOwnIndexes(c.Workers) }

// CountOwnOperations returns this process's part of Operations.
func (c *Config) CountOwnOperations() int64 {
	workers := int64(c.Workers)
	return c.Operations/workers*int64(c.CountOwnWorkers()) + int64(c.Partition.countOwnIndexes(int(c.Operations%workers)))
}

// Progress is how far the processes of a workload are.
type Progress struct {
	// NextIndex is above the index of every operation that has started.
	NextIndex int64
	// DoneCounts has the value of GetDoneCount for each entry, if only the runs of these processes are considered.
	DoneCounts []int64
}

// GetProgress returns the progress of this process.
func (s *Schedule) GetProgress() Progress {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	progress := Progress{NextIndex: s.scheduledCount}
	for i := range s.entries {
		doneCount := s.entries[i].doneCount.Load()
		if s.config.CountOwnWorkers() == 0 {
			doneCount = math.MaxInt64
		}
		progress.DoneCounts = append(progress.DoneCounts, doneCount)
	}
	return progress
}

// Merge adds the progress of another process.
func (p *Progress) Merge(other Progress) {
	p.NextIndex = max(p.NextIndex, other.NextIndex)
	for i, doneCount := range other.DoneCounts {
		p.DoneCounts[i] = min(p.DoneCounts[i], doneCount)
	}
}

// SetDoneCounts sets the results of GetDoneCount to those of all processes.
func (s *Schedule) SetDoneCounts(doneCounts []int64) {
	for i, doneCount := range doneCounts {
		s.entries[i].sharedDoneCount.Store(doneCount)
	}
}

// ExtendTo makes RunWorker run this process's remaining operations below index, without timing them.
// In a workload with a duration, the processes stop at different indexes, and seq would have gaps.
func (s *Schedule) ExtendTo(index int64) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.extensionEnd = index
}

// scheduleOwnOperation is scheduleOperation for a partitioned workload. The caller holds the mutex.
func (s *Schedule) scheduleOwnOperation(now time.Duration) (Operation, bool) {
	for s.extensionEnd == 0 || s.scheduledCount < s.extensionEnd {
		isOwn, next := s.config.ownsOperation(s.scheduledCount), Operation{stage: s.stage, due: now}
		if s.extensionEnd == 0 {
			var hasMore bool
			next, hasMore = s.planOperation(now, isOwn)
			if !hasMore {
				break
			}
		}
		s.assignEntry(&next)
		if isOwn {
			return next, true
		}
		s.entries[next.Entry].markFinished(next.Sequence)
	}
	return Operation{}, false
}
