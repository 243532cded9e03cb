package codec

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"sync"

	"github.com/hbrun/hbrun/internal/lang/value"
)

// Writers and readers are pooled, because their state is much larger than a typical cell.
var (
	gzipWriters = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}
	gzipReaders = sync.Pool{New: func() any { return new(gzip.Reader) }}
)

// CompressGzip returns data in the gzip format, without a file name or a time.
func CompressGzip(data []byte) ([]byte, error) {
	var compressed bytes.Buffer
	writer := gzipWriters.Get().(*gzip.Writer)
	defer gzipWriters.Put(writer)
	writer.Reset(&compressed)
	_, err := writer.Write(data)
	err = errors.Join(err, writer.Close())
	return compressed.Bytes(), err
}

// DecompressGzip returns value.ErrTextTooLong as soon as the output exceeds value.MaxTextLength.
func DecompressGzip(compressed []byte) ([]byte, error) {
	reader := gzipReaders.Get().(*gzip.Reader)
	defer gzipReaders.Put(reader)
	var data []byte
	err := reader.Reset(bytes.NewReader(compressed))
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(reader, value.MaxTextLength+1))
	}
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return nil, ErrTruncated
	case len(data) > value.MaxTextLength:
		return nil, value.ErrTextTooLong
	}
	return data, err
}
