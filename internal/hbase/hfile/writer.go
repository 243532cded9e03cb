// Package hfile writes HBase store files (HFile version 3 with CRC32C checksums) and reads those of
// HBase 0.96 and later.
package hfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/support/escape"
)

// A Writer writes the cells of one family to one file.
type Writer struct {
	blocks      blockWriter
	index       index
	blockSize   int
	compression compression
	bloom       *bloomWriter // nil if the family has no bloom filter

	firstKey            []byte     // of the current data block
	lastCell            hbase.Cell // without its value
	lastDataBlockOffset int64

	cellCount, keyBytes, valueBytes int64
	minTimestamp, maxTimestamp      int64
	minPutTimestamp                 int64
	familyMarkerCount               int64
}

// NewWriter returns a Writer with the block size, compression and bloom filter of family. It buffers one block.
// zstdCodecClass is the server's value of ZstdCodecProperty, or empty if that is unknown.
func NewWriter(output io.Writer, family hbase.Family, zstdCodecClass string) *Writer {
	algorithm, compress := newCompressor(family.Compression, zstdCodecClass)
	w := &Writer{
		blocks: newBlockWriter(output, compress), blockSize: family.BlockSize, compression: algorithm, bloom: newBloomWriter(family),
		minTimestamp: math.MaxInt64, minPutTimestamp: math.MaxInt64,
	}
	w.index.blocks = &w.blocks
	return w
}

// AppendCell appends a copy of cell. It rejects a cell that does not sort after the previous cell,
// because a server would load such a file and then miss rows.
func (w *Writer) AppendCell(cell hbase.Cell) error {
	if w.cellCount > 0 && !isOrderedAfter(cell, w.lastCell) {
		return fmt.Errorf("the cell %s of row %s is out of order in an HFile",
			escape.FormatBinary(cell.GetColumnName()), escape.FormatBinary(cell.GetRow()))
	}
	key, valueSize, timestamp := cell.GetKey(), len(cell.GetValue()), cell.GetTimestamp()
	if w.blocks.getBodySize() == 0 {
		w.firstKey = bytes.Clone(key)
	}
	w.blocks.buffer = append(w.blocks.buffer, cell...)
	w.lastCell = append(w.lastCell[:0], cell[:len(cell)-valueSize]...)
	w.cellCount++
	w.keyBytes += int64(len(key))
	w.valueBytes += int64(valueSize)
	w.minTimestamp, w.maxTimestamp = min(w.minTimestamp, timestamp), max(w.maxTimestamp, timestamp)
	if cellType := cell.GetType(); cellType == hbase.TypePut {
		w.minPutTimestamp = min(w.minPutTimestamp, timestamp)
	} else if cellType == hbase.TypeDeleteFamily || cellType == hbase.TypeDeleteFamilyVersion {
		w.familyMarkerCount++
	}
	if w.bloom != nil {
		w.bloom.addCell(cell)
	}
	if w.blocks.getBodySize() >= w.blockSize {
		w.flushDataBlock()
	}
	return w.blocks.err
}

func isOrderedAfter(cell, lastCell hbase.Cell) bool {
	order := bytes.Compare(cell.GetRow(), lastCell.GetRow())
	return order > 0 || cmp.Or(order, hbase.CompareInRow(cell, lastCell)) > 0
}

func (w *Writer) flushDataBlock() {
	blockLocation := w.blocks.finishBlock(dataMagic)
	w.lastDataBlockOffset = blockLocation.offset
	w.index.addDataBlock(indexEntry{key: w.firstKey, location: blockLocation})
	if w.bloom != nil {
		w.bloom.writePendingChunks(&w.blocks)
	}
}

// Finish writes the last data block, the index and the trailer. It does not close the output.
func (w *Writer) Finish() error {
	if w.cellCount == 0 {
		return errors.New("an HFile must contain at least one cell")
	}
	if w.blocks.getBodySize() > 0 {
		w.flushDataBlock()
	}
	if w.bloom != nil {
		w.bloom.finishChunk()
		w.bloom.writePendingChunks(&w.blocks)
	}
	root, rootEntryCount := w.index.writeRoot()
	w.blocks.finishBlock(rootMagic) // the meta block index is required even if it is empty
	w.blocks.buffer = w.appendFileInfo(w.blocks.buffer)
	info := w.blocks.finishBlock(infoMagic)
	if w.bloom != nil {
		w.bloom.writeMetadata(&w.blocks)
	}
	w.blocks.writeBytes(w.encodeTrailer(root, rootEntryCount, info))
	return w.blocks.err
}
