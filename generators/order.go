package generators

import (
	"slices"

	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
)

type orderKey struct {
	expr *expression.Expr
	sign int
}

func (p *planner) compileOrder() {
	for _, entry := range p.spec.Order {
		initialErrorCount := len(*p.scope.Diagnostics)
		source, descending := entry.SplitDirection()
		key := orderKey{expr: p.trackDependencies(p.scope.CompileExpression(source)), sign: 1}
		if dependencies := key.expr.Dependencies; len(dependencies.Fields) == 0 && !dependencies.Random && !p.scope.HasUnknownFields && len(*p.scope.Diagnostics) == initialErrorCount {
			p.scope.ReportDiagnostic(entry.NewDiagnostic("this sort key is the same for every record, so it has no effect").WithHint("order by a field of the records"))
		}
		if descending {
			key.sign = -1
		}
		p.order = append(p.order, key)
	}
}

// A sorter buffers, sorts and ranks all records. Presorted records are ranked without buffering.
type sorter struct {
	order     []orderKey
	presorted bool
	next      stage
	env       *expression.Env

	memory memoryTracker
	// disk is set by newDiskSorter once the records exceed the memory limit.
	disk          *diskSorter
	newDiskSorter func(recordLimit int64) *diskSorter

	shape    *value.Shape
	entries  []sortEntry
	previous []value.Value // the keys of the last record that was emitted
	rank     int64

	hasUntypedKey bool
}

type sortEntry struct {
	keys, record []value.Value
}

func (p *evaluation) newOrderStage(next stage) stage {
	return &sorter{order: p.stages.order, presorted: p.presorted, next: next, env: p.newStageEnv("order"), newDiskSorter: p.newDiskSorter}
}

func (s *sorter) addBatch(batch Batch) (err error) {
	s.shape = batch.Shape
	keys := make([]value.Value, batch.Count*len(s.order))
	for i := range batch.Count {
		entry := sortEntry{keys: keys[i*len(s.order):][:len(s.order)], record: batch.GetRecord(i)}
		s.env.Fields = entry.record
		for j, key := range s.order {
			entry.keys[j], err = key.expr.Eval(s.env)
			if err != nil {
				return attachRecord(err, batch.Shape, entry.record)
			}
			s.hasUntypedKey = s.hasUntypedKey || entry.keys[j].IsUntypedText()
		}
		s.entries = append(s.entries, entry)
	}
	if s.presorted {
		return s.emitEntries()
	}
	if s.disk == nil && batch.Count > 0 {
		s.memory.addRecords(batch.GetRecord(0), int64(batch.Count))
		s.memory.addRecords(keys[:len(s.order)], int64(batch.Count))
		if limit, isExceeded := s.memory.checkLimit(); isExceeded {
			s.disk = s.newDiskSorter(limit)
		}
	}
	if s.disk != nil {
		return s.spillEntries()
	}
	return nil
}

func (s *sorter) compareKeys(a, b []value.Value) (int, error) {
	for i, key := range s.order {
		if order, err := value.CompareSortKeys(a[i], b[i]); order != 0 || err != nil {
			return key.sign * order, key.expr.AttachPosition(err)
		}
	}
	return 0, nil
}

func (s *sorter) finishStream() error {
	if s.disk != nil {
		return s.finishFromDisk()
	}
	if err := value.SortStable(s.entries, func(a, b sortEntry) (int, error) { return s.compareKeys(a.keys, b.keys) }); err != nil {
		return err
	}
	if err := s.checkUntypedKeys(); err != nil {
		return err
	}
	if err := s.emitEntries(); err != nil {
		return err
	}
	return s.next.finishStream()
}

// checkUntypedKeys fails if text order decided between two adjacent records whose keys are in another numeric order.
// It covers all records, since a limit stage may stop emitEntries early.
func (s *sorter) checkUntypedKeys() error {
	for i := 1; s.hasUntypedKey && i < len(s.entries); i++ {
		if _, err := s.compareAdjacentKeys(s.entries[i-1].keys, s.entries[i].keys); err != nil {
			return err
		}
	}
	return nil
}

func (s *sorter) emitEntries() error {
	for entries := range slices.Chunk(s.entries, batchSize) {
		batch := Batch{Shape: s.shape, Count: len(entries), Ranks: make([]int64, len(entries))}
		batch.Values = make([]value.Value, 0, len(entries)*len(s.shape.Names))
		for i, entry := range entries {
			if s.previous != nil {
				if order, _ := s.compareKeys(s.previous, entry.keys); order != 0 {
					s.rank++
				}
			}
			batch.Values, batch.Ranks[i], s.previous = append(batch.Values, entry.record...), s.rank, entry.keys
		}
		if err := s.next.addBatch(batch); err != nil {
			return err
		}
	}
	s.entries = s.entries[:0]
	return nil
}

func (p *evaluation) newLimitStage(limit int64, next stage) stage {
	return streamingStage{next, func(batch Batch) error {
		limit -= int64(batch.Count)
		if limit > 0 {
			return next.addBatch(batch)
		}
		batch.Count += int(limit)
		batch.Values = batch.Values[:batch.Count*len(batch.Shape.Names)]
		if batch.Ranks != nil {
			batch.Ranks = batch.Ranks[:batch.Count]
		}
		if err := next.addBatch(batch); err != nil {
			return err
		}
		return p.errLimitReached
	}}
}
