package datafile

import (
	"bytes"
	"errors"
	"io"
)

const chunkSize = 64 << 10

// A inputBuffer is a read buffer that grows until it contains a complete record.
type inputBuffer struct {
	input  io.Reader
	buffer []byte
	position
	isPinned bool // retain consumed bytes, so that an earlier position stays valid
	atEnd    bool
	err      error
}

type position struct {
	offset     int // in the buffer
	linesRead  int
	recordLine int // 1-based line of the most recent record
}

// errIncompleteRecord signals that a record may continue beyond the buffer.
var errIncompleteRecord = errors.New("incomplete record in buffer")

// consumeRecord consumes one record. parse returns the record's length, or errIncompleteRecord to be called again with more data.
func (s *inputBuffer) consumeRecord(parse func(data []byte, atEnd bool) (int, error)) error {
	for {
		data := s.buffer[s.offset:]
		if len(data) == 0 && s.atEnd {
			return io.EOF
		}
		s.recordLine = s.linesRead + 1
		length, err := parse(data, s.atEnd)
		switch {
		case err == nil && length <= maxRecordSize:
			s.offset += length
			s.linesRead++
			return nil
		case err != nil && !errors.Is(err, errIncompleteRecord):
			return err
		case len(data) > maxRecordSize:
			return errRecordTooLong
		case s.err != nil:
			return s.err
		}
		s.fillBuffer()
	}
}

// fillBuffer doubles the unread data, which keeps the repeated parsing of a long record linear.
func (s *inputBuffer) fillBuffer() {
	unread := len(s.buffer) - s.offset
	if !s.isPinned {
		s.buffer, s.offset = s.buffer[:copy(s.buffer, s.buffer[s.offset:])], 0
	}
	retainedLength := len(s.buffer)
	s.buffer = append(s.buffer, make([]byte, max(chunkSize, min(unread, maxRecordSize-unread)))...)
	n, err := io.ReadFull(s.input, s.buffer[retainedLength:])
	s.buffer = s.buffer[:retainedLength+n]
	s.atEnd = errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
	if !s.atEnd {
		s.err = err
	}
}

// readLine consumes a line and returns it without its terminator.
func (s *inputBuffer) readLine() (line string, err error) {
	err = s.consumeRecord(func(data []byte, atEnd bool) (int, error) {
		end := indexLineEnd(data)
		length, err := measureLineEnd(data[end:], atEnd)
		if err == nil {
			line = string(data[:end])
		}
		return end + length, err
	})
	return line, err
}

func indexLineEnd(data []byte) int {
	if end := bytes.IndexAny(data, "\r\n"); end >= 0 {
		return end
	}
	return len(data)
}

// measureLineEnd returns the length of the LF, CRLF or CR at the start of data, or 0 at the end of the file.
func measureLineEnd(data []byte, atEnd bool) (int, error) {
	switch {
	case len(data) < 2 && !atEnd:
		return 0, errIncompleteRecord
	case bytes.HasPrefix(data, []byte("\r\n")):
		return 2, nil
	}
	return min(len(data), 1), nil
}
