package protocol

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol/protofield"
)

// The Java classes that a connection header can name.
const (
	KeyValueCodec         = "org.apache.hadoop.hbase.codec.KeyValueCodec"
	keyValueCodecWithTags = "org.apache.hadoop.hbase.codec.KeyValueCodecWithTags"
	gzipCompressor        = "org.apache.hadoop.io.compress.GzipCodec"
	zlibCompressor        = "org.apache.hadoop.io.compress.DefaultCodec"
)

// A CellCodec converts between the cell encoding of a connection and the uncompressed cell block that
// the encoders and decoders of this package use.
type CellCodec struct {
	codecClass, compressorClass string
}

// NewCellCodec returns the codec for the classes in a connection header, or an *hbase.UnsupportedError.
func NewCellCodec(codecClass, compressorClass string) (CellCodec, error) {
	switch {
	case codecClass == "":
		return CellCodec{}, nil // there is no cell block to compress
	case codecClass != KeyValueCodec && codecClass != keyValueCodecWithTags:
		return CellCodec{}, newUnsupportedError(fmt.Sprintf("the cell codec %.200s (hbase.client.rpc.codec)", codecClass))
	case compressorClass != "" && compressorClass != gzipCompressor && compressorClass != zlibCompressor:
		return CellCodec{}, newUnsupportedError(fmt.Sprintf("the compressor %.200s (hbase.client.rpc.compressor)", compressorClass))
	}
	return CellCodec{codecClass, compressorClass}, nil
}

// HasTags reports whether the cells of a response include their tags.
func (c CellCodec) HasTags() bool { return c.codecClass == keyValueCodecWithTags }

// DecodeRequestCells returns the cell block of a request, which may have at most maxSize bytes.
func (c CellCodec) DecodeRequestCells(cells hbase.Block, maxSize int) (_ hbase.Block, err error) {
	if len(cells) > 0 && c.compressorClass != "" {
		if cells, err = c.decompressCells(cells, maxSize); err != nil {
			return nil, fmt.Errorf("%w: cannot decompress the cell block: %w", ErrMalformed, err)
		}
	}
	if c.HasTags() && containsTags(cells) {
		return nil, newUnsupportedError("cell tags in a request")
	}
	return cells, nil
}

func (c CellCodec) decompressCells(compressed []byte, maxSize int) (cells hbase.Block, err error) {
	var reader io.Reader
	if c.compressorClass == gzipCompressor {
		reader, err = gzip.NewReader(bytes.NewReader(compressed))
	} else {
		reader, err = zlib.NewReader(bytes.NewReader(compressed))
	}
	if err == nil {
		cells, err = io.ReadAll(io.LimitReader(reader, int64(maxSize)+1))
	}
	if len(cells) > maxSize {
		return nil, fmt.Errorf("its size exceeds the limit of %d bytes", maxSize)
	}
	return cells, err
}

// containsTags reports whether the first cell of block that is not a plain KeyValue has bytes after its value.
func containsTags(block []byte) bool {
	for size := getValidCellSize(block); size > 0; size = getValidCellSize(block) {
		block = block[size:]
	}
	if len(block) < cellHeaderSize {
		return false
	}
	readSize := func(index int) int64 { return int64(binary.BigEndian.Uint32(block[index*intSize:])) }
	return readSize(0) > 2*intSize+readSize(1)+readSize(2)
}

// EncodeResponse converts the response to a method of ClientService.
func (c CellCodec) EncodeResponse(method string, response Payload) Payload {
	switch {
	case len(response.Cells) == 0:
	case c.codecClass == "":
		return inlineResponseCells(method, response)
	case c.compressorClass != "":
		var buffer bytes.Buffer
		var writer io.WriteCloser
		// The level is valid, and a bytes.Buffer never fails.
		if c.compressorClass == gzipCompressor {
			writer, _ = gzip.NewWriterLevel(&buffer, gzip.BestSpeed)
		} else {
			writer, _ = zlib.NewWriterLevel(&buffer, zlib.BestSpeed)
		}
		_, _ = writer.Write(response.Cells)
		_ = writer.Close()
		response.Cells = buffer.Bytes()
	}
	return response
}

// Fields of Cell.
const (
	cellRow       = 1
	cellFamily    = 2
	cellQualifier = 3
	cellTimestamp = 4
	cellTypeCode  = 5
	cellValue     = 6
)

// inlineResponseCells moves the cell block into the Result messages of the response.
func inlineResponseCells(method string, response Payload) Payload {
	d := decoder{cells: response.Cells}
	m := make(protofield.Message, 0, len(response.Message)+len(response.Cells))
	switch method {
	case ScanMethod:
		m = d.inlineScanResults(m, response.Message)
	case MultiMethod:
		m = d.inlineResults(m, response.Message, multiResponseRegion, regionResultAction, actionResultResult)
	case GetMethod:
		m = d.inlineResults(m, response.Message, getResponseResult)
	default:
		m = d.inlineResults(m, response.Message, mutateResponseResult)
	}
	return Payload{Message: m}
}

// inlineResults copies message to m. path has the numbers of the nested fields that lead to each Result.
func (d *decoder) inlineResults(m protofield.Message, message []byte, path ...protofield.Number) protofield.Message {
	for field := range d.IterateFields(message) {
		switch {
		case len(path) == 0 && field.Number == resultCellCount:
			m = appendInlineCells(m, d.consumeCells(field.Uint))
		case len(path) > 0 && field.Number == path[0]:
			nested, offset := m.BeginNested(field.Number)
			m = d.inlineResults(nested, field.Bytes, path[1:]...).EndNested(offset)
		default:
			m = m.AppendField(field)
		}
	}
	return m
}

func (d *decoder) inlineScanResults(m protofield.Message, message []byte) protofield.Message {
	var results []hbase.Block
	var partialFlags []bool
	for field := range d.IterateFields(message) {
		switch field.Number {
		case scanResponseCellCount:
			results = append(results, d.consumeCells(field.Uint))
		case scanResponsePartial:
			partialFlags = append(partialFlags, field.Uint != 0)
		default:
			m = m.AppendField(field)
		}
	}
	for i, cells := range results {
		nested, offset := m.BeginNested(scanResponseResults)
		m = appendInlineCells(nested, cells).AppendBool(resultPartial, partialFlags[i]).EndNested(offset)
	}
	return m
}

func appendInlineCells(m protofield.Message, cells hbase.Block) protofield.Message {
	for cell := range cells.IterateCells() {
		nested, offset := m.BeginNested(resultCell)
		m = nested.AppendBytes(cellRow, cell.GetRow()).AppendBytes(cellFamily, cell.GetFamily()).AppendBytes(cellQualifier, cell.GetQualifier()).
			AppendUint(cellTimestamp, uint64(cell.GetTimestamp())).AppendUint(cellTypeCode, uint64(cell.GetType())).
			AppendBytes(cellValue, cell.GetValue()).EndNested(offset)
	}
	return m
}
