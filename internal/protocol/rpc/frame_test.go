package rpc

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/hbrun/hbrun/internal/protocol"
)

func generatePayload(t *rapid.T) protocol.Payload {
	data := rapid.SliceOfN(rapid.Byte(), 0, 300)
	return protocol.Payload{Message: data.Draw(t, "message"), Cells: data.Draw(t, "cells")}
}

func generateRequest(t *rapid.T) Request {
	return Request{
		CallID: rapid.Uint32().Draw(t, "call ID"), Method: rapid.String().Draw(t, "method"),
		Payload: generatePayload(t), HighPriority: rapid.Bool().Draw(t, "high priority"),
	}
}

func generateResponse(t *rapid.T) Response {
	response := Response{CallID: rapid.Uint32().Draw(t, "call ID")}
	if rapid.Bool().Draw(t, "has exception") {
		response.Exception = &protocol.Exception{Class: "a.B", Message: rapid.StringMatching(`\w{0,200}`).Draw(t, "message")}
		response.DoNotRetry = rapid.Bool().Draw(t, "do not retry")
	} else {
		response.Payload = generatePayload(t)
	}
	return response
}

// A frameCodec pairs a frame writer with its reader.
type frameCodec[T any] struct {
	generate func(*rapid.T) T
	write    func(*bytes.Buffer, T)
	read     func(*bufio.Reader, uint32) (T, error)
}

var (
	requestCodec  = frameCodec[Request]{generateRequest, WriteRequest, ReadRequest}
	responseCodec = frameCodec[Response]{generateResponse, func(buffer *bytes.Buffer, response Response) { WriteResponse(buffer, response) }, ReadResponse}
)

func (c frameCodec[T]) assertRoundTrip(t rapid.TB, frames []T, options ...cmp.Option) {
	var buffer bytes.Buffer
	for _, frame := range frames {
		c.write(&buffer, frame)
	}
	reader := bufio.NewReader(&buffer)
	for _, expected := range frames {
		actual, err := c.read(reader, maxFirstFrameSize)
		if diff := cmp.Diff(expected, actual, cmpopts.EquateEmpty(), cmp.Options(options)); diff != "" || err != nil {
			t.Fatalf("error %v, diff (-expected +actual):\n%s", err, diff)
		}
	}
	if _, err := c.read(reader, maxFirstFrameSize); !errors.Is(err, io.EOF) {
		t.Fatalf("error %v after the last frame, expected io.EOF", err)
	}
}

func (c frameCodec[T]) fuzzReader(f *testing.F) {
	for seed := range 20 {
		var buffer bytes.Buffer
		c.write(&buffer, rapid.Custom(c.generate).Example(seed))
		f.Add(buffer.Bytes())
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if frame, err := c.read(bufio.NewReader(bytes.NewReader(data)), 1<<16); err == nil {
			// ParseException normalizes arbitrary text, so only the class of an exception must round-trip.
			c.assertRoundTrip(t, []T{frame}, cmpopts.IgnoreFields(protocol.Exception{}, "Message", "Cause"))
		}
	})
}

func TestReadInvertsWrite(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		requestCodec.assertRoundTrip(t, []Request{generateRequest(t), generateRequest(t)})
		responseCodec.assertRoundTrip(t, []Response{generateResponse(t), generateResponse(t)})
	})
}

func FuzzReadRequest(f *testing.F)  { requestCodec.fuzzReader(f) }
func FuzzReadResponse(f *testing.F) { responseCodec.fuzzReader(f) }

func TestReadRequestRejectsInvalidFrames(t *testing.T) {
	for frame, expected := range map[string]error{
		"\x00\x00\x01\x00":               protocol.ErrMalformed, // exceeds maxSize
		"\x00\x00\x00\x01\x05":           protocol.ErrMalformed, // truncated header
		"\x00\x00\x00\x04\x02\x08\x01x":  protocol.ErrMalformed, // undeclared cell block
		"\x00\x00\x00\x04\x02\x08":       io.ErrUnexpectedEOF,
		"\x00\x00\x00\x03\x02\x08\x01xx": nil, // no message, as request_param allows
	} {
		if _, err := ReadRequest(bufio.NewReader(bytes.NewBufferString(frame)), 255); !errors.Is(err, expected) {
			t.Errorf("%q: error %v, expected %v", frame, err, expected)
		}
	}
}
