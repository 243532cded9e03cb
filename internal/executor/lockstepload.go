package executor

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/executor/action"
	"github.com/hbrun/hbrun/internal/executor/partition"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/target"
)

// A sharedLoad is the part of one process in a load. Each process generates all records and writes
// those whose row key hashes to its index. Records that collide have the same row, so one process
// sees both, and no keys are exchanged.
type sharedLoad struct {
	target.Table
	lockstep *lockstep
	step     *step
	// digest covers all generated cells, including those of other processes.
	digest *xxhash.Digest
}

// loadPhases are the barriers of a load. After the first, a source that scans the loaded table has been
// read by all processes. After the second, no process has a collision, so a bulk load may commit.
var loadPhases = []string{"first write", "last record", "end"}

func (l *lockstep) loadRows(s *step) (value.Value, error) {
	w, digest := l.worker, xxhash.New()
	for _, table := range w.Tables {
		handle := table.Handle
		table.Handle = &sharedLoad{Table: handle, lockstep: l, step: s, digest: digest}
		defer func() { table.Handle = handle }()
	}
	w.SelectCells = func(table *action.Table, cells *generators.Cells) (generators.Cells, error) {
		_, _ = digest.Write(cells.Block) // it never fails
		sample := l.getKeySample(table)
		return cells.SelectRows(func(rowKey []byte) bool {
			hash := xxhash.Sum64(rowKey)
			sample.addKey(rowKey, hash)
			return hash%uint64(l.Count) == uint64(l.Index)
		}), nil
	}
	defer func() { w.SelectCells = nil }()
	return w.executeAction(s)
}

// Load returns the same error in all processes.
func (s *sharedLoad) Load(ctx context.Context, blocks iter.Seq2[hbase.Block, error], options target.LoadOptions) error {
	finishedPhaseCount := 0
	var agreedErr error
	finishPhases := func(count int, localErr error) error {
		for ; agreedErr == nil && finishedPhaseCount < count; finishedPhaseCount++ {
			agreedErr = s.finishPhase(ctx, finishedPhaseCount, localErr)
		}
		return agreedErr
	}
	err := s.Table.Load(ctx, func(yield func(hbase.Block, error) bool) {
		for block, err := range blocks {
			if err != nil {
				yield(nil, err)
				return
			}
			if err := finishPhases(1, nil); !yield(block, err) || err != nil {
				return
			}
		}
		if err := finishPhases(2, nil); err != nil {
			yield(nil, err)
		}
	}, options)
	return finishPhases(len(loadPhases), err)
}

func (s *sharedLoad) finishPhase(ctx context.Context, phase int, localErr error) error {
	type state struct {
		Failure  *action.Error
		Digest   uint64
		Mismatch bool
	}
	local := state{Failure: convertActionFailure(localErr)}
	if localErr != nil && local.Failure == nil {
		return localErr
	}
	if phase == 1 && localErr == nil {
		local.Digest = s.digest.Sum64()
	}
	agreed, err := s.lockstep.Reduce(ctx, s.lockstep.formatLabel(s.step, loadPhases[phase]), local, func(states []state) (agreed state) {
		for _, other := range states {
			agreed.Failure, agreed.Mismatch = cmp.Or(agreed.Failure, other.Failure), agreed.Mismatch || other.Digest != local.Digest
		}
		return agreed
	})
	switch {
	case agreed.Failure != nil:
		return agreed.Failure
	case agreed.Mismatch:
		return &partition.MismatchError{Message: "the partitions generated different records for this load; every process must read the same files, and no other client may change a table that the dataset scans"}
	}
	return err
}

// A keySample is a uniform sample of the row keys that were loaded into a table.
type keySample struct {
	hashes  map[string]uint64
	maxHash uint64
}

func (l *lockstep) getKeySample(table *action.Table) *keySample {
	if l.keySamples[table] == nil {
		l.keySamples[table] = &keySample{hashes: map[string]uint64{}, maxHash: math.MaxUint64}
	}
	return l.keySamples[table]
}

func (s *keySample) addKey(key []byte, hash uint64) {
	const maxKeyCount = 8192
	if hash > s.maxHash {
		return
	}
	s.hashes[string(key)] = hash
	if len(s.hashes) > maxKeyCount {
		s.maxHash /= 2
		maps.DeleteFunc(s.hashes, func(_ string, hash uint64) bool { return hash > s.maxHash })
	}
}

func (s *keySample) listKeys() []string { return slices.Collect(maps.Keys(s.hashes)) }
