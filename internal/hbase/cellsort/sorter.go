// Package cellsort sorts cells into HBase's order, and spills to disk above a memory limit.
package cellsort

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/support/radixsort"
)

const defaultMemoryLimit = 128 << 20

// Options configure a Sorter.
type Options struct {
	// Reversed returns rows in descending key order. The cell order within a row is unaffected.
	Reversed bool
	// MemoryLimit is the approximate maximum number of bytes in memory; 0 selects 128 MiB. A single
	// row may exceed it.
	MemoryLimit int
}

// A Sorter accepts cells in any order and returns complete rows in key order. Of cells with the same
// row, column, timestamp and type, it retains the last one added. It is not safe for concurrent use.
type Sorter struct {
	memoryLimit int
	batch       batch
	spill       *spillFile // nil until the memory limit is exceeded
	merger      *merger
	isReading   bool
	err         error
}

// NewSorter returns an empty Sorter, which must be closed.
func NewSorter(options Options) *Sorter {
	if options.MemoryLimit <= 0 {
		options.MemoryLimit = defaultMemoryLimit
	}
	return &Sorter{memoryLimit: options.MemoryLimit, batch: batch{keySorter: radixsort.Sorter{Descending: options.Reversed}}}
}

// AddBlock takes ownership of block. It does not modify the block.
func (s *Sorter) AddBlock(block hbase.Block) error {
	switch {
	case s.err != nil || len(block) == 0:
		return s.err
	case s.isReading:
		return errors.New("cannot add cells to a sorter after ReadRow")
	case uint64(len(block)) > math.MaxUint32:
		return fmt.Errorf("cell block has %d bytes, which exceeds the limit of 4 GiB", len(block))
	}
	// Excess capacity would count against the limit, and once per slice if slices share a buffer.
	if cap(block)-len(block) > len(block)/4+1024 {
		block = slices.Clone(block)
	}
	if s.batch.size > 0 && s.batch.size+cap(block) > s.memoryLimit {
		s.err = s.spillBatch()
	}
	s.batch.addBlock(block)
	return s.err
}

func (s *Sorter) spillBatch() (err error) {
	if s.spill == nil {
		s.spill, err = newSpillFile()
		if err != nil {
			return err
		}
	}
	s.batch.sortEntries()
	defer s.batch.reset()
	return s.spill.writeRun(&s.batch)
}

// ReadRow returns the next row, or nil after the last row. The row is read-only and valid until the
// next call. AddBlock fails after the first ReadRow.
func (s *Sorter) ReadRow() (row hbase.Block, err error) {
	if s.err == nil && !s.isReading {
		s.err = s.startReading()
	}
	switch {
	case s.err != nil:
		return nil, s.err
	case s.merger == nil:
		return s.batch.readRow(), nil
	}
	row, s.err = s.merger.readRow()
	return row, s.err
}

func (s *Sorter) startReading() (err error) {
	s.isReading = true
	s.batch.sortEntries()
	if s.spill != nil {
		readMemoryRun := func() (hbase.Block, error) { return s.batch.readRow(), nil }
		s.merger, err = newMerger(append(s.spill.openRuns(s.memoryLimit/4), readMemoryRun), s.batch.keySorter.Descending)
	}
	return err
}

// SortBlocks sorts all cells of input with a Sorter and yields them in non-empty blocks of complete
// rows, which the consumer owns. It takes ownership of the input blocks and stops after an error.
func SortBlocks(input iter.Seq2[hbase.Block, error], options Options) iter.Seq2[hbase.Block, error] {
	return func(yield func(hbase.Block, error) bool) {
		sorter := NewSorter(options)
		defer func() { _ = sorter.Close() }() // a failure to close the spill file does not affect the rows
		for block, err := range input {
			if err := cmp.Or(err, sorter.AddBlock(block)); err != nil {
				yield(nil, err)
				return
			}
		}
		const outputBlockSize = 256 << 10
		var buffer hbase.Block
		for {
			row, err := sorter.ReadRow()
			switch {
			case err != nil:
				yield(nil, err)
				return
			case row == nil:
				if len(buffer) > 0 {
					yield(buffer, nil)
				}
				return
			}
			buffer = append(buffer, row...)
			if len(buffer) >= outputBlockSize {
				if !yield(slices.Clone(buffer), nil) {
					return
				}
				buffer = buffer[:0]
			}
		}
	}
}

var errClosed = errors.New("the sorter is closed")

// Close frees the memory and the disk space. It may be called more than once.
func (s *Sorter) Close() error {
	spill := s.spill
	*s = Sorter{err: errClosed}
	if spill == nil {
		return nil
	}
	return spill.close()
}
