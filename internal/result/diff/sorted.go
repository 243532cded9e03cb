package diff

import (
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/result"
)

// NewSortedComparer compares, in constant memory, with expected rows that are in the read's order.
// readExpected returns each of them, valid until its next call, and then nil.
func NewSortedComparer(readExpected func() (hbase.Block, error), options Options) Comparer {
	return &sortedComparer{collector: collector{Options: options}, readExpected: readExpected}
}

type sortedComparer struct {
	collector
	readExpected func() (hbase.Block, error)
	current      hbase.Block // nil once it is consumed
	isExhausted  bool
}

// peekExpected returns the next expected row, or nil.
func (s *sortedComparer) peekExpected() (row hbase.Block, err error) {
	if s.current == nil && !s.isExhausted {
		if s.MaxExpected == 0 || s.diff.Expected < int64(s.MaxExpected) {
			s.current, err = s.readExpected()
		}
		s.isExhausted = s.current == nil
		if !s.isExhausted {
			s.diff.Expected++
		}
	}
	return s.current, err
}

func (s *sortedComparer) addMissingRow() {
	s.addDifference(result.Missing, s.current.GetRowKey(), side{s.diff.Expected, s.current}, side{})
	s.current = nil
}

func (s *sortedComparer) AddRow(key []byte, cells hbase.Block) error {
	s.countActualRow(key)
	for {
		expected, err := s.peekExpected()
		if err != nil {
			return err
		}
		order := 1
		if expected != nil {
			order = s.KeyOrder(expected.GetRowKey(), key)
		}
		switch {
		case order < 0:
			s.addMissingRow()
			continue
		case order > 0:
			s.addUnexpectedRow(key, cells)
		default:
			s.compareRow(key, side{s.diff.Expected, expected}, cells)
			s.current = nil
		}
		return nil
	}
}

func (s *sortedComparer) FinishComparison() (*result.Diff, Details, error) {
	for {
		expected, err := s.peekExpected()
		if err != nil {
			return nil, Details{}, err
		}
		if expected == nil || s.skipIfBeyondLimit(expected.GetRowKey()) {
			return s.buildResult()
		}
		s.addMissingRow()
	}
}
