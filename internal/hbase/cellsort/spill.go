package cellsort

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/hbrun/hbrun/internal/hbase"
)

const (
	minBufferSize = 4 << 10
	maxBufferSize = 256 << 10
)

// A spillFile is a temporary file of sorted runs. A run is a sequence of length-prefixed rows.
type spillFile struct {
	file       *os.File
	writer     *bufio.Writer
	runEnds    []int64 // end offset of each run
	size       int64
	isUnlinked bool
}

func newSpillFile() (*spillFile, error) {
	file, err := os.CreateTemp("", "hbrun-sort-")
	if err != nil {
		return nil, wrapSpillError(err)
	}
	// An unlinked file is deleted even if the process is killed. Windows cannot unlink an open file.
	isUnlinked := os.Remove(file.Name()) == nil
	return &spillFile{file: file, writer: bufio.NewWriterSize(file, maxBufferSize), isUnlinked: isUnlinked}, nil
}

func wrapSpillError(err error) error {
	return fmt.Errorf("cannot sort on disk in %s (set TMPDIR to change the directory): %w", os.TempDir(), err)
}

func (s *spillFile) writeRun(sorted *batch) error {
	length := make([]byte, 0, binary.MaxVarintLen64)
	for row := sorted.readRow(); row != nil; row = sorted.readRow() {
		length = binary.AppendUvarint(length[:0], uint64(len(row)))
		// bufio.Writer returns its first error from Flush.
		_, _ = s.writer.Write(length)
		_, _ = s.writer.Write(row)
		s.size += int64(len(length) + len(row))
	}
	s.runEnds = append(s.runEnds, s.size)
	if err := s.writer.Flush(); err != nil {
		return wrapSpillError(err)
	}
	return nil
}

// openRuns returns a reader for each run, oldest first.
func (s *spillFile) openRuns(totalBufferSize int) []run {
	bufferSize := min(max(totalBufferSize/len(s.runEnds), minBufferSize), maxBufferSize)
	var runs []run
	var start int64
	for _, end := range s.runEnds {
		reader := &runReader{source: bufio.NewReaderSize(io.NewSectionReader(s.file, start, end-start), bufferSize)}
		runs, start = append(runs, reader.readRow), end
	}
	return runs
}

func (s *spillFile) close() error {
	err := s.file.Close()
	if !s.isUnlinked {
		err = errors.Join(err, os.Remove(s.file.Name()))
	}
	return err
}

type runReader struct {
	source *bufio.Reader
	row    hbase.Block
}

func (r *runReader) readRow() (hbase.Block, error) {
	length, err := binary.ReadUvarint(r.source)
	if err == nil {
		r.row = slices.Grow(r.row[:0], int(length))[:length]
		_, err = io.ReadFull(r.source, r.row)
		if err == nil {
			return r.row, nil
		}
	} else if errors.Is(err, io.EOF) {
		return nil, nil
	}
	return nil, wrapSpillError(err)
}
