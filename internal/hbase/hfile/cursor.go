package hfile

import (
	"encoding/binary"
	"errors"
)

var errInvalidLength = errors.New("a length is inconsistent or exceeds the block")

// A cursor consumes data with bounds checks. After an error, it is empty and reads return zero values.
type cursor struct {
	data []byte
	err  error // the first error
}

func (c *cursor) setError(err error) {
	if err != nil && c.err == nil {
		c.data, c.err = nil, err
	}
}

func (c *cursor) readBytes(size int) []byte {
	if size < 0 || size > len(c.data) {
		c.setError(errInvalidLength)
		return nil
	}
	result := c.data[:size]
	c.data = c.data[size:]
	return result
}

// readUint reads a big-endian integer of at most 4 bytes.
func (c *cursor) readUint(size int) (value int) {
	for _, b := range c.readBytes(size) {
		value = value<<8 | int(b)
	}
	return value
}

func (c *cursor) readVarint() int {
	value, size := binary.Uvarint(c.data)
	if size <= 0 || value > maxBlockBytes {
		c.setError(errInvalidLength)
		return 0
	}
	c.data = c.data[size:]
	return int(value)
}

// skipHadoopVLong skips the encoding of WritableUtils.writeVLong. A first byte from -113 to -120, or
// from -121 to -128 for a negative value, is followed by 1 to 8 bytes.
func (c *cursor) skipHadoopVLong() {
	if first := int(int8(c.readUint(1))); first < -112 {
		c.readBytes((-113-first)%8 + 1)
	}
}
