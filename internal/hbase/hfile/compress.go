package hfile

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

// ZstdCodecProperty is the server's property that selects the class of its ZSTD codec.
const ZstdCodecProperty = "hbase.io.compress.zstd.codec"

// A compressor appends the compressed form of input to dst. It is not safe for concurrent use.
type compressor func(dst, input []byte) []byte

// newCompressor returns noCompression and nil if it cannot write a format that the server is known to read. A file
// declares its own compression, so it may differ from its family's.
func newCompressor(name, zstdCodecClass string) (compression, compressor) {
	switch algorithm := compression(slices.Index(compressionNames[:], name)); {
	case algorithm == gzipCompression:
		return algorithm, newGzipCompressor()
	case algorithm == snappyCompression:
		return algorithm, newChunkCompressor(compressSnappy)
	case algorithm == lz4Compression:
		return algorithm, newChunkCompressor(compressLZ4)
	case algorithm == zstdCompression && strings.HasPrefix(zstdCodecClass, "org.apache.hadoop.hbase.io.compress."):
		return algorithm, newChunkCompressor(compressZstd)
	case algorithm == zstdCompression && zstdCodecClass == "org.apache.hadoop.io.compress.ZStandardCodec":
		return algorithm, compressZstd
	}
	return noCompression, nil
}

// newChunkCompressor writes one group of Hadoop's BlockCompressorStream; see newChunkDecompressor.
func newChunkCompressor(compressChunk compressor) compressor {
	// A chunk must fit the codec's buffer of 256 KiB, even if compression expands it.
	const maxChunkSize = 192 << 10
	return func(dst, input []byte) []byte {
		dst = binary.BigEndian.AppendUint32(dst, uint32(len(input)))
		for chunk := range slices.Chunk(input, maxChunkSize) {
			start := len(dst) + 4
			dst = compressChunk(append(dst, 0, 0, 0, 0), chunk)
			binary.BigEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
		}
		return dst
	}
}

func newGzipCompressor() compressor {
	writer := gzip.NewWriter(nil)
	return func(dst, input []byte) []byte {
		output := bytes.NewBuffer(dst)
		writer.Reset(output)
		_, _ = writer.Write(input) // a bytes.Buffer cannot fail
		_ = writer.Close()
		return output.Bytes()
	}
}

func compressSnappy(dst, input []byte) []byte {
	dst = slices.Grow(dst, snappy.MaxEncodedLen(len(input)))
	return append(dst, snappy.Encode(dst[len(dst):cap(dst)], input)...)
}

func compressLZ4(dst, input []byte) []byte {
	dst = slices.Grow(dst, lz4.CompressBlockBound(len(input)))
	size, _ := lz4.CompressBlock(input, dst[len(dst):cap(dst)], nil) // it cannot fail with that capacity
	return dst[:len(dst)+size]
}

var getZstdEncoder = sync.OnceValue(func() *zstd.Encoder {
	encoder, _ := zstd.NewWriter(nil, zstd.WithZeroFrames(true), zstd.WithEncoderCRC(false)) // only an invalid option fails
	return encoder
})

func compressZstd(dst, input []byte) []byte { return getZstdEncoder().EncodeAll(input, dst) }
