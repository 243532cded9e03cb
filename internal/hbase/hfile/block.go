package hfile

import (
	"encoding/binary"
	"hash/crc32"
	"io"
	"slices"
)

// The 8-byte magic number of each block type.
const (
	dataMagic          = "DATABLK*"
	encodedDataMagic   = "DATABLKE"
	leafMagic          = "IDXLEAF2"
	intermediateMagic  = "IDXINTE2"
	rootMagic          = "IDXROOT2"
	bloomChunkMagic    = "BLMFBLK2"
	bloomMetadataMagic = "BLMFMET2"
	infoMagic          = "FILEINF2"
	trailerMagic       = `TRABLK"$`
)

// A block is a header, a body, and a checksum for each chunk of those two. The header is:
//
//	magic (8) size of body and checksums (4) size of body (4) offset of the previous block of
//	its type (8) checksum type (1) chunk size (4) size of header and body (4)
const (
	magicSize         = 8
	headerSize        = 33
	checksumSize      = 4
	checksumChunkSize = 16 << 10
)

// The checksum types.
const (
	nullChecksumType = iota
	crc32Type
	crc32cType
)

func computeChecksumsSize(size, chunkSize int) int {
	return (size + chunkSize - 1) / chunkSize * checksumSize
}

// appendChecksums appends the checksum of each chunk of block, which is a header and a body.
func appendChecksums(dst, block []byte, checksumType byte, chunkSize int) []byte {
	table := crc32.IEEETable
	if checksumType == crc32cType {
		table = crc32.MakeTable(crc32.Castagnoli) // built once, on first use
	}
	for chunk := range slices.Chunk(block, chunkSize) {
		dst = binary.BigEndian.AppendUint32(dst, crc32.Checksum(chunk, table))
	}
	return dst
}

// A location is the offset and on-disk size of a block.
type location struct {
	offset int64
	size   int
}

func (l location) appendLocation(dst []byte) []byte {
	return binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint64(dst, uint64(l.offset)), uint32(l.size))
}

// A blockWriter builds one block at a time in buffer. finishBlock writes it to output.
type blockWriter struct {
	output           io.Writer
	buffer           []byte     // space for the header, followed by the body
	compress         compressor // nil for no compression
	compressed       []byte     // like buffer
	offset           int64
	uncompressedSize int64            // of all blocks
	previousOffsets  map[string]int64 // by magic
	err              error            // the first write error
}

func newBlockWriter(output io.Writer, compress compressor) blockWriter {
	return blockWriter{output: output, compress: compress, compressed: make([]byte, headerSize), buffer: make([]byte, headerSize), previousOffsets: map[string]int64{}}
}

func (w *blockWriter) getBodySize() int { return len(w.buffer) - headerSize }

func (w *blockWriter) finishBlock(magic string) location {
	previous, ok := w.previousOffsets[magic]
	if !ok {
		previous = -1
	}
	w.previousOffsets[magic] = w.offset
	w.uncompressedSize += int64(len(w.buffer))
	block := w.buffer
	if w.compress != nil {
		w.compressed = w.compress(w.compressed[:headerSize], w.buffer[headerSize:])
		block = w.compressed
	}
	header := block[:copy(block, magic)]
	header = binary.BigEndian.AppendUint32(header, uint32(len(block)-headerSize+computeChecksumsSize(len(block), checksumChunkSize)))
	header = binary.BigEndian.AppendUint32(header, uint32(w.getBodySize()))
	header = binary.BigEndian.AppendUint64(header, uint64(previous))
	header = binary.BigEndian.AppendUint32(append(header, crc32cType), checksumChunkSize)
	binary.BigEndian.AppendUint32(header, uint32(len(block)))

	block = appendChecksums(block, block, crc32cType, checksumChunkSize)
	blockLocation := location{offset: w.offset, size: len(block)}
	w.writeBytes(block)
	w.buffer = w.buffer[:headerSize]
	return blockLocation
}

func (w *blockWriter) writeBytes(data []byte) {
	if w.err == nil {
		_, w.err = w.output.Write(data)
	}
	w.offset += int64(len(data))
}
