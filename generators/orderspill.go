package generators

import (
	"errors"

	"github.com/hbrun/hbrun/internal/lang/value"
)

// This file continues an order stage on disk, once its records exceed the memory limit.

func (s *sorter) spillEntries() error {
	var key []byte
	for _, entry := range s.entries {
		key = key[:0]
		for i, v := range entry.keys {
			start := len(key)
			key = v.AppendSortKey(key)
			for j := start; s.order[i].sign < 0 && j < len(key); j++ {
				key[j] = ^key[j]
			}
		}
		if err := s.disk.addEntry(key, entry.keys, entry.record); err != nil {
			return err
		}
	}
	s.entries = nil
	return nil
}

var errMixedSortKeys = errors.New("this sort key mixes text with times or durations, which a dataset that is sorted on disk cannot: convert the text")

// compareAdjacentKeys reports whether the adjacent keys a and b are a tie, and fails if they are incomparable. Sorting by
// bytes detects no such error, but makes keys of different kinds adjacent.
func (s *sorter) compareAdjacentKeys(a, b []value.Value) (isTie bool, err error) {
	for i, key := range s.order {
		order, err := value.CompareNilFirst(a[i], b[i])
		if err == nil && s.disk != nil && !a[i].IsNil() && !b[i].IsNil() && (a[i].GetKind() == value.TextKind) != (b[i].GetKind() == value.TextKind) {
			err = errMixedSortKeys
		}
		if order != 0 || err != nil {
			return false, key.expr.AttachPosition(err)
		}
	}
	return true, nil
}

func (s *sorter) finishFromDisk() error {
	output := batchBuilder{next: s.next, batch: Batch{Shape: s.shape}, isRanked: true}
	// All keys are compared even after a limit has stopped the output, as they are in memory.
	var outputErr error
	err := s.disk.visitEntries(func(entry []value.Value, size int) error {
		keys, record := entry[:len(s.order)], entry[len(s.order):]
		if s.previous != nil {
			if isTie, err := s.compareAdjacentKeys(s.previous, keys); err != nil {
				return err
			} else if !isTie {
				s.rank++
			}
		}
		s.previous = keys
		if outputErr == nil {
			outputErr = output.addRecord(record, s.rank, size)
		}
		return nil
	})
	if err != nil {
		return err
	} else if outputErr != nil {
		return outputErr
	}
	return output.finishStream()
}
