package protofield

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestFieldsRoundTrip(t *testing.T) {
	var decoder Decoder
	message := Message(nil).AppendUint(1, 1<<63).AppendBool(22, true).AppendString(3, "a").AppendBytes(3, []byte{0})
	actual := slices.Collect(decoder.IterateFields(message))
	expected := []Field{{1, 1 << 63, nil}, {22, 1, nil}, {3, 0, []byte("a")}, {3, 0, []byte{0}}}
	if diff := cmp.Diff(expected, actual); diff != "" || decoder.Err() != nil {
		t.Errorf("error %v, diff:\n%s", decoder.Err(), diff)
	}
}

func TestNestedMessageEqualsSeparatelyEncodedMessage(t *testing.T) {
	for _, size := range []int{0, 1, 127, 128, 16383, 16384} {
		body := bytes.Repeat([]byte("abc"), size)[:size]
		prefix := Message(nil).AppendUint(1, 7)
		expected := slices.Clone(prefix).AppendBytes(2, body)
		actual, offset := prefix.BeginNested(2)
		if !bytes.Equal(append(actual, body...).EndNested(offset), expected) {
			t.Errorf("the encodings of a nested message of %d bytes differ", size)
		}
	}
}

func TestDecoderRejectsMalformedMessages(t *testing.T) {
	for name, message := range map[string]string{
		"truncated tag": "\x80", "field number 0": "\x00\x00", "truncated varint": "\x08\x80",
		"truncated bytes": "\x0A\x05abc", "unknown wire type": "\x0F",
	} {
		var decoder Decoder
		decoder.FindField([]byte(message), 1)
		if !errors.Is(decoder.Err(), ErrMalformed) {
			t.Errorf("%s: error %v, expected ErrMalformed", name, decoder.Err())
		}
	}
}
