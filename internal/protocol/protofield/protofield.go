// Package protofield encodes and decodes protocol buffers field by field, without allocating. It is
// for the RPC header and for Get, Mutate, Multi and Scan; all other messages use generated code.
package protofield

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// A Message is a serialized message. Its methods return the extended slice, as append does.
type Message []byte

// Number is a field number.
type Number = protowire.Number

// AppendUint appends an integer or enum field.
func (m Message) AppendUint(field Number, value uint64) Message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), value)
}

// AppendBool appends a boolean field.
func (m Message) AppendBool(field Number, value bool) Message {
	return m.AppendUint(field, protowire.EncodeBool(value))
}

// AppendBytes appends a bytes field or a serialized message.
func (m Message) AppendBytes(field Number, value []byte) Message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), value)
}

// AppendString appends a string field.
func (m Message) AppendString(field Number, value string) Message {
	return protowire.AppendString(protowire.AppendTag(m, field, protowire.BytesType), value)
}

// AppendField appends a decoded varint or length-delimited field.
func (m Message) AppendField(field Field) Message {
	if field.Bytes != nil {
		return m.AppendBytes(field.Number, field.Bytes)
	}
	return m.AppendUint(field.Number, field.Uint)
}

// BeginNested starts a nested message, which contains all fields appended until EndNested(offset).
func (m Message) BeginNested(field Number) (_ Message, offset int) {
	m = append(protowire.AppendTag(m, field, protowire.BytesType), 0)
	return m, len(m)
}

// EndNested writes the length of the nested message that starts at offset. BeginNested reserves one
// byte for it, so a message of 128 bytes or more is shifted.
func (m Message) EndNested(offset int) Message {
	size := len(m) - offset
	if shift := protowire.SizeVarint(uint64(size)) - 1; shift > 0 {
		m = slices.Grow(m, shift)[:len(m)+shift]
		copy(m[offset+shift:], m[offset:])
	}
	protowire.AppendVarint(m[:offset-1], uint64(size))
	return m
}

// A Field is a decoded field. Uint is set for a varint, and Bytes for a length-delimited value.
type Field struct {
	Number Number
	Uint   uint64
	Bytes  []byte // aliases the input
}

// ErrMalformed is wrapped by every error about input that violates the protocol.
var ErrMalformed = errors.New("malformed HBase protocol message")

// A Decoder records its first error, so that nested loops need only one check at the end.
type Decoder struct {
	err error
}

// IterateFields yields the fields of message until the decoder has an error.
func (d *Decoder) IterateFields(message []byte) iter.Seq[Field] {
	return func(yield func(Field) bool) {
		for rest := message; len(rest) > 0; {
			var field Field
			field, rest = d.splitField(rest)
			if d.err != nil || !yield(field) {
				return
			}
		}
	}
}

func (d *Decoder) splitField(message []byte) (field Field, rest []byte) {
	number, wireType, size := protowire.ConsumeTag(message)
	if !d.Require(size > 0, "invalid field tag") {
		return field, nil
	}
	field.Number, rest = number, message[size:]
	switch wireType {
	case protowire.VarintType:
		field.Uint, size = protowire.ConsumeVarint(rest)
	case protowire.BytesType:
		field.Bytes, size = protowire.ConsumeBytes(rest)
	default:
		size = protowire.ConsumeFieldValue(number, wireType, rest)
	}
	if !d.Require(size >= 0, "invalid or truncated field value") {
		return field, nil
	}
	return field, rest[size:]
}

// FindField returns the last field of message with the given number, or the zero Field.
func (d *Decoder) FindField(message []byte, number Number) (found Field) {
	for field := range d.IterateFields(message) {
		if field.Number == number {
			found = field
		}
	}
	return found
}

// SplitDelimited splits a length-prefixed message from the start of data.
func (d *Decoder) SplitDelimited(data []byte) (message, rest []byte) {
	message, size := protowire.ConsumeBytes(data)
	if !d.Require(size > 0, "truncated length-prefixed message") {
		return nil, nil
	}
	return message, data[size:]
}

// Require records an ErrMalformed that describes problem if condition is false. It returns condition.
func (d *Decoder) Require(condition bool, problem string) bool {
	if !condition {
		d.recordMalformed(problem)
	}
	return condition
}

func (d *Decoder) recordMalformed(problem string) {
	d.RecordError(fmt.Errorf("%w: %s", ErrMalformed, problem))
}

// RecordError records err unless an earlier error exists.
func (d *Decoder) RecordError(err error) {
	if d.err == nil {
		d.err = err
	}
}

// Err returns the first recorded error.
func (d *Decoder) Err() error { return d.err }
