package hfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/hbrun/hbrun/internal/hbase"
)

// maxBlockBytes limits the size of a block on disk, after decompression and after decoding.
const maxBlockBytes = 128 << 20

var errChecksumMismatch = errors.New("block checksum mismatch")

func newUnsupportedError(format string, arguments ...any) error {
	return &hbase.UnsupportedError{Target: "hbrun", Feature: "an HFile with " + fmt.Sprintf(format, arguments...)}
}

// ReadBlocks yields the cells of each data block, in file order and without tags and sequence IDs. It
// stops after an error, which wraps a *hbase.UnsupportedError if the file is valid but cannot be read
// exactly. The caller owns the blocks.
//
// Index and bloom filter blocks are skipped, because every data block precedes the trailer's last data
// block offset.
func ReadBlocks(input io.ReadSeeker) iter.Seq2[hbase.Block, error] {
	return func(yield func(hbase.Block, error) bool) {
		r := reader{input: input}
		if err := r.readDataBlocks(func(cells hbase.Block) bool { return yield(cells, nil) }); err != nil {
			yield(nil, fmt.Errorf("cannot read an HFile: %w", err))
		}
	}
}

type reader struct {
	input    io.ReadSeeker
	fileSize int64
	trailer  trailer
}

func (r *reader) readDataBlocks(yield func(hbase.Block) bool) error {
	if err := r.readTrailer(); err != nil {
		return err
	}
	decoder, err := r.readFileInfo()
	if err != nil {
		return err
	}
	for offset := r.trailer.firstDataBlockOffset; r.trailer.cellCount != 0 && offset <= r.trailer.lastDataBlockOffset; {
		block, err := r.readBlock(offset)
		if err != nil {
			return err
		}
		if block.magic == dataMagic || block.magic == encodedDataMagic {
			cells, err := decoder.decodeBlock(block.body, block.magic == encodedDataMagic)
			if err != nil {
				return fmt.Errorf("the data block at offset %d: %w", offset, err)
			}
			if !yield(cells) {
				return nil
			}
		}
		offset += block.diskSize
	}
	if decoder.cellCount != r.trailer.cellCount {
		return fmt.Errorf("the data blocks have %d cells, expected the trailer's count of %d", decoder.cellCount, r.trailer.cellCount)
	}
	return nil
}

// readRange checks the range first, so that a corrupt size allocates nothing.
func (r *reader) readRange(offset, size int64) ([]byte, error) {
	if offset < 0 || size > r.fileSize-offset {
		return nil, fmt.Errorf("%d bytes at offset %d are outside the file of %d bytes", size, offset, r.fileSize)
	}
	if _, err := r.input.Seek(offset, io.SeekStart); err != nil {
		return nil, err
	}
	data := make([]byte, size)
	_, err := io.ReadFull(r.input, data)
	return data, err
}

type fileBlock struct {
	magic    string
	body     []byte // decompressed
	diskSize int64
}

func (r *reader) readBlock(offset int64) (fileBlock, error) {
	header, err := r.readRange(offset, headerSize)
	if err != nil {
		return fileBlock{}, err
	}
	readSize := func(index int) int64 { return int64(binary.BigEndian.Uint32(header[index:])) }
	diskSize, bodySize, checksumType, chunkSize, bodyEnd := headerSize+readSize(8), readSize(12), header[24], readSize(25), readSize(29)
	switch {
	case bodyEnd < headerSize || bodyEnd > diskSize || checksumType > crc32cType || checksumType != nullChecksumType && chunkSize == 0:
		return fileBlock{}, fmt.Errorf("the block at offset %d has an invalid header", offset)
	case max(diskSize, bodySize) > maxBlockBytes:
		return fileBlock{}, newUnsupportedError("a block of %d bytes (the limit is %d)", max(diskSize, bodySize), maxBlockBytes)
	}
	data, err := r.readRange(offset, diskSize)
	if err != nil {
		return fileBlock{}, err
	}
	if checksumType != nullChecksumType && !bytes.Equal(data[bodyEnd:], appendChecksums(nil, data[:bodyEnd], checksumType, int(min(chunkSize, bodyEnd)))) {
		return fileBlock{}, fmt.Errorf("%w at offset %d", errChecksumMismatch, offset)
	}
	body, err := r.trailer.compression.decompressBody(data[headerSize:bodyEnd], int(bodySize))
	if err != nil {
		return fileBlock{}, fmt.Errorf("the block at offset %d: %w", offset, err)
	}
	return fileBlock{magic: string(header[:magicSize]), body: body, diskSize: diskSize}, nil
}
