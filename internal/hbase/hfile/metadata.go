package hfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"google.golang.org/protobuf/encoding/protowire"
)

const (
	version2TrailerSize = 212
	// protobufMinorVersion is the first minor version of HFile 2 whose trailer is a protobuf message.
	protobufMinorVersion = 2
)

var errInvalidMetadata = errors.New("the trailer or the file info is not a valid message")

// A trailer has the fields of FileTrailerProto that a sequential read requires.
type trailer struct {
	infoOffset, firstDataBlockOffset, lastDataBlockOffset int64
	cellCount                                             int64
	compression                                           compression
}

func (r *reader) readTrailer() (err error) {
	r.fileSize, err = r.input.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	if r.fileSize < version2TrailerSize {
		return fmt.Errorf("the file has %d bytes, expected a trailer of at least %d", r.fileSize, version2TrailerSize)
	}
	tailSize := min(r.fileSize, trailerSize)
	tail, err := r.readRange(r.fileSize-tailSize, tailSize)
	if err != nil {
		return err
	}
	version := binary.BigEndian.Uint32(tail[len(tail)-4:])
	major, minor := version&0xFFFFFF, version>>24
	if major == 2 {
		tail = tail[len(tail)-version2TrailerSize:]
	}
	delimitedMessage, hasMagic := bytes.CutPrefix(tail, []byte(trailerMagic))
	switch {
	case !hasMagic:
		return errors.New("the file does not end with the trailer of HFile version 2 or 3")
	case major != majorVersion && (major != 2 || minor < protobufMinorVersion):
		return newUnsupportedError("version %d.%d", major, minor)
	}
	return r.trailer.decodeMessage(delimitedMessage)
}

func (t *trailer) decodeMessage(delimitedMessage []byte) error {
	message, size := protowire.ConsumeBytes(delimitedMessage)
	t.compression = noCompression
	isEncrypted := false
	isValid := visitFields(message, func(field protowire.Number, number uint64, _ []byte) {
		switch field {
		case infoOffsetField:
			t.infoOffset = int64(number)
		case firstDataBlockField:
			t.firstDataBlockOffset = int64(number)
		case lastDataBlockField:
			t.lastDataBlockOffset = int64(number)
		case cellCountField:
			t.cellCount = int64(number)
		case compressionField:
			t.compression = compression(number)
		case encryptionKeyField:
			isEncrypted = true
		}
	})
	switch {
	case size < 0 || !isValid:
		return errInvalidMetadata
	case isEncrypted:
		return newUnsupportedError("encryption")
	}
	return t.compression.checkSupported()
}

// readFileInfo returns a decoder for the cell format that the file info declares.
func (r *reader) readFileInfo() (*cellDecoder, error) {
	block, err := r.readBlock(r.trailer.infoOffset)
	if err != nil {
		return nil, err
	}
	delimitedMessage, hasMagic := bytes.CutPrefix(block.body, []byte(protobufMagic))
	message, size := protowire.ConsumeBytes(delimitedMessage)
	info, arePairsValid := map[string]string{}, true
	isValid := visitFields(message, func(_ protowire.Number, _ uint64, pair []byte) {
		fields := map[protowire.Number]string{}
		arePairsValid = arePairsValid && visitFields(pair, func(field protowire.Number, _ uint64, data []byte) { fields[field] = string(data) })
		info[fields[1]] = fields[2]
	})
	if block.magic != infoMagic || !hasMagic || size < 0 || !isValid || !arePairsValid {
		return nil, errInvalidMetadata
	}
	return &cellDecoder{
		hasTags:           info["hfile.MAX_TAGS_LEN"] != "",
		hasCompressedTags: info["hfile.TAGS_COMPRESSED"] > "\x00",
		hasSequenceIDs:    info["KEY_VALUE_VERSION"] == string(encodeInt32(1)),
	}, nil
}

// visitFields reports whether message consists of valid varint and length-delimited fields.
func visitFields(message []byte, visit func(field protowire.Number, number uint64, data []byte)) (isValid bool) {
	for len(message) > 0 {
		field, wireType, size := protowire.ConsumeField(message)
		if size < 0 {
			return false
		}
		_, _, tagSize := protowire.ConsumeTag(message)
		switch value := message[tagSize:size]; wireType {
		case protowire.VarintType:
			number, _ := protowire.ConsumeVarint(value)
			visit(field, number, nil)
		case protowire.BytesType:
			data, _ := protowire.ConsumeBytes(value)
			visit(field, 0, data)
		default:
			return false
		}
		message = message[size:]
	}
	return true
}
