package zkserver

import (
	"encoding/binary"
	"fmt"

	"github.com/hbrun/hbrun/internal/protocol"
)

var errTruncatedRecord = fmt.Errorf("%w: a ZooKeeper request is truncated", protocol.ErrMalformed)

// A recordReader decodes Jute, ZooKeeper's serialization format. After an error it returns zero values.
type recordReader struct {
	rest []byte
	err  error
}

func (r *recordReader) readBytes(count int) []byte {
	if count > len(r.rest) {
		r.rest, r.err = nil, errTruncatedRecord
		return nil
	}
	data := r.rest[:count:count]
	r.rest = r.rest[count:]
	return data
}

func (r *recordReader) readInteger(size int) (value int64) {
	for _, b := range r.readBytes(size) {
		value = value<<8 | int64(b)
	}
	return value
}

func (r *recordReader) readBool() bool   { return r.readInteger(1) != 0 }
func (r *recordReader) readInt32() int32 { return int32(r.readInteger(4)) }
func (r *recordReader) readInt64() int64 { return r.readInteger(8) }

// readBuffer returns an empty slice for null, whose length is -1.
func (r *recordReader) readBuffer() []byte { return r.readBytes(max(int(r.readInt32()), 0)) }
func (r *recordReader) readString() string { return string(r.readBuffer()) }

// A record is encoded Jute. Its methods return the extended slice, as append does.
type record []byte

func (r record) appendInt32(value int32) record {
	return binary.BigEndian.AppendUint32(r, uint32(value))
}
func (r record) appendInt64(value int64) record {
	return binary.BigEndian.AppendUint64(r, uint64(value))
}
func (r record) appendBuffer(data []byte) record {
	return append(r.appendInt32(int32(len(data))), data...)
}
func (r record) appendString(text string) record { return r.appendBuffer([]byte(text)) }
