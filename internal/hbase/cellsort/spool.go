package cellsort

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"

	"github.com/hbrun/hbrun/internal/hbase"
)

// spoolBufferSize keeps a small result off the disk.
const spoolBufferSize = 1 << 20

// A Spool stores rows in the order in which they are added, in constant memory. The zero value is empty.
type Spool struct {
	buffer []byte
	spill  *spillFile // nil until the buffer is full
	err    error
}

// AddRow copies row. A write error is returned by ReplayRows, so it is harmless if the rows are not needed again.
func (s *Spool) AddRow(row hbase.Block) {
	if s.err != nil {
		return
	}
	s.buffer = append(binary.AppendUvarint(s.buffer, uint64(len(row))), row...)
	if len(s.buffer) >= spoolBufferSize {
		s.err = s.flushBuffer()
	}
}

func (s *Spool) flushBuffer() (err error) {
	if s.spill == nil {
		s.spill, err = newSpillFile()
		if err != nil {
			return err
		}
	}
	if _, err := s.spill.file.Write(s.buffer); err != nil {
		return wrapSpillError(err)
	}
	s.spill.size, s.buffer = s.spill.size+int64(len(s.buffer)), s.buffer[:0]
	return nil
}

// ReplayRows passes each row to emit. A row is valid until the next call.
func (s *Spool) ReplayRows(emit func(row hbase.Block) error) error {
	if s.err != nil {
		return s.err
	}
	var source io.Reader = bytes.NewReader(s.buffer)
	if s.spill != nil {
		source = io.MultiReader(io.NewSectionReader(s.spill.file, 0, s.spill.size), source)
	}
	reader := runReader{source: bufio.NewReader(source)}
	for {
		row, err := reader.readRow()
		if row == nil {
			return err
		}
		if err := emit(row); err != nil {
			return err
		}
	}
}

// Close frees the disk space.
func (s *Spool) Close() error {
	if s.spill == nil {
		return nil
	}
	return s.spill.close()
}
