package generators

import (
	"context"
	"encoding/binary"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/cellsort"
	"github.com/hbrun/hbrun/internal/lang/value"
)

// A diskSorter sorts entries, which are lists of values, stably by a byte key in bounded memory.
type diskSorter struct {
	ctx        context.Context
	cells      *cellsort.Sorter
	serializer value.Serializer
	entryCount uint64
	pending    hbase.Block
	encoded    []byte
}

// newDiskSorter returns a sorter that is closed when the evaluation ends. recordLimit is the limit that was exceeded.
func (p *evaluation) newDiskSorter(recordLimit int64) *diskSorter {
	// The records that exceeded the limit are still in memory, and a stage has up to three sorters.
	const maxMemoryLimit = 64 << 20
	cells := cellsort.NewSorter(cellsort.Options{MemoryLimit: int(min(recordLimit/4+1, maxMemoryLimit))})
	p.sorters = append(p.sorters, cells)
	return &diskSorter{ctx: p.env.Context, cells: cells}
}

func (p *evaluation) closeSorters() {
	for _, sorter := range p.sorters {
		_ = sorter.Close() // the records do not depend on the removal of a temporary file
	}
}

// addEntry adds the concatenation of parts. No key may be a prefix of another. It may append to key.
func (s *diskSorter) addEntry(key []byte, parts ...[]value.Value) error {
	s.encoded = s.encoded[:0]
	for _, part := range parts {
		s.encoded = s.serializer.AppendValues(s.encoded, part...)
	}
	key = binary.BigEndian.AppendUint64(key, s.entryCount)
	s.entryCount++
	// The cells of a row are ordered by qualifier, which therefore continues a long key.
	rowLength := min(len(key), hbase.MaxRowLength)
	s.pending = s.pending.AppendKeyValue(key[:rowLength], nil, key[rowLength:], 0, hbase.TypePut, s.encoded)
	const blockSize = 64 << 10
	if len(s.pending) < blockSize {
		return nil
	}
	return s.flushPending()
}

func (s *diskSorter) flushPending() error {
	block := s.pending
	s.pending = nil
	if err := context.Cause(s.ctx); err != nil {
		return err
	}
	return s.cells.AddBlock(block)
}

// visitEntries passes each entry to visit, in order, with the size of its encoding.
func (s *diskSorter) visitEntries(visit func(entry []value.Value, size int) error) error {
	err := s.flushPending()
	for err == nil {
		var row hbase.Block
		row, err = s.cells.ReadRow()
		if row == nil {
			break
		}
		for cell := range row.IterateCells() {
			if err := visit(s.serializer.DecodeValues(cell.GetValue()), len(cell.GetValue())); err != nil {
				return err
			}
		}
		err = context.Cause(s.ctx)
	}
	return err
}

// bytesPerBatch bounds a batch of large records.
const bytesPerBatch = 1 << 20

// A batchBuilder passes records to a stage in batches of bounded size.
type batchBuilder struct {
	next      stage
	batch     Batch
	isRanked  bool
	byteCount int
}

func (b *batchBuilder) addRecord(record []value.Value, rank int64, size int) error {
	b.batch.Values, b.batch.Count, b.byteCount = append(b.batch.Values, record...), b.batch.Count+1, b.byteCount+size
	if b.isRanked {
		b.batch.Ranks = append(b.batch.Ranks, rank)
	}
	if b.batch.Count < batchSize && b.byteCount < bytesPerBatch {
		return nil
	}
	return b.flushBatch()
}

func (b *batchBuilder) flushBatch() error {
	batch := b.batch
	b.batch, b.byteCount = Batch{Shape: batch.Shape}, 0
	if batch.Count == 0 {
		return nil
	}
	return b.next.addBatch(batch)
}

func (b *batchBuilder) finishStream() error {
	if err := b.flushBatch(); err != nil {
		return err
	}
	return b.next.finishStream()
}
