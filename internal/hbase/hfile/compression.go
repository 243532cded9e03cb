package hfile

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

// A compression is an ordinal of HBase's Compression.Algorithm.
type compression uint64

const (
	gzipCompression   compression = 1
	noCompression     compression = 2
	snappyCompression compression = 3
	lz4Compression    compression = 4
	zstdCompression   compression = 6
)

var compressionNames = [...]string{"LZO", "GZ", "NONE", "SNAPPY", "LZ4", "BZIP2", "ZSTD", "LZMA", "BROTLI"}

const zstdMagic = "\x28\xB5\x2F\xFD"

func (c compression) checkSupported() error {
	switch {
	case c == gzipCompression, c == noCompression, c == snappyCompression, c == lz4Compression, c == zstdCompression:
		return nil
	case c < compression(len(compressionNames)):
		return newUnsupportedError("the compression %s", compressionNames[c])
	}
	return newUnsupportedError("the compression number %d", c)
}

// A decompressor writes at most len(output) bytes, and returns their count.
type decompressor func(input, output []byte) (int, error)

// decompressBody requires checkSupported.
func (c compression) decompressBody(input []byte, expectedSize int) ([]byte, error) {
	output, size := input, len(input)
	if c != noCompression {
		var err error
		output = make([]byte, expectedSize)
		size, err = c.getDecompressor(input)(input, output)
		if err != nil {
			return nil, fmt.Errorf("invalid %s data: %w", compressionNames[c], err)
		}
	}
	if size != expectedSize {
		return nil, fmt.Errorf("the body has %d bytes, expected %d", size, expectedSize)
	}
	return output, nil
}

func (c compression) getDecompressor(input []byte) decompressor {
	switch {
	case c == gzipCompression:
		return decompressGzip
	case c == snappyCompression:
		return newChunkDecompressor(decompressSnappy)
	case c == lz4Compression:
		return newChunkDecompressor(lz4.UncompressBlock)
	case bytes.HasPrefix(input, []byte(zstdMagic)):
		return decompressZstd // Hadoop's native codec writes bare frames, and HBase's Java codecs write chunks
	}
	return newChunkDecompressor(decompressZstd)
}

// newChunkDecompressor reads Hadoop's BlockCompressorStream. It is a sequence of groups: a 4-byte
// uncompressed size, and chunks up to that size, each with a 4-byte compressed size.
func newChunkDecompressor(decompressChunk decompressor) decompressor {
	return func(input, output []byte) (size int, _ error) {
		in := cursor{data: input}
		for len(in.data) > 0 {
			for groupEnd := size + in.readUint(4); size < groupEnd && in.err == nil; {
				chunkSize, err := decompressChunk(in.readBytes(in.readUint(4)), output[size:])
				in.setError(err)
				size += chunkSize
			}
		}
		return size, in.err
	}
}

func decompressGzip(input, output []byte) (int, error) {
	stream, err := gzip.NewReader(bytes.NewReader(input))
	if err != nil {
		return 0, err
	}
	return io.ReadFull(stream, output)
}

func decompressSnappy(input, output []byte) (int, error) {
	if size, err := snappy.DecodedLen(input); err != nil || size > len(output) {
		return 0, snappy.ErrCorrupt
	}
	decoded, err := snappy.Decode(output, input)
	return len(decoded), err
}

var getZstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderMaxMemory(maxBlockBytes))
})

func decompressZstd(input, output []byte) (int, error) {
	decoder, err := getZstdDecoder()
	if err != nil {
		return 0, err
	}
	decoded, err := decoder.DecodeAll(input, output[:0:len(output)])
	if err != nil {
		return 0, err
	}
	return copy(output, decoded), nil
}
