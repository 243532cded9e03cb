package functions

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hbrun/hbrun/internal/lang/codec"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/support/suggest"
)

// defineCodecFunctions returns the encoders and decoders of package codec that need no schema file.
func defineCodecFunctions() functionTable {
	const maxCoordinates = 64
	return functionTable{
		"varint": newVariableLengthEncoder(codec.AppendVarint), "fromVarint": newVariableLengthDecoder(codec.DecodeVarint),
		"vlong": newVariableLengthEncoder(codec.AppendVlong), "fromVlong": newVariableLengthDecoder(codec.DecodeVlong),
		"zigzag": newIntFunction(codec.EncodeZigzag), "fromZigzag": newIntFunction(codec.DecodeZigzag),
		"ordered": {Params: params{newChoiceParam("type", codec.ListOrderedTypes()...), nil, newChoiceParam("order", "asc", "desc")}, Optional: 1, Run: encodeOrdered},
		"fromOrdered": newUnaryFunction(ConvertText, func(c call, v value.Value) value.Value {
			c.ChargeMemory(len(v.GetText()))
			decoded, length, err := codec.DecodeOrdered(v.GetBytes())
			checkDecoded(c, v, length, err)
			return decoded
		}),
		"interleave":     {Params: params{convertInt, convertInt}, Variadic: true, Run: interleaveBits},
		"fromInterleave": {Params: params{convertInt, newIntRangeParam("the number of coordinates", 2, maxCoordinates)}, Run: deinterleaveBits},
		"gzip": newUnaryFunction(ConvertText, func(c call, v value.Value) value.Value {
			const setupSteps = 256 // resetting the compressor's state
			c.ChargeSteps(setupSteps + len(v.GetText()))
			compressed, err := codec.CompressGzip(v.GetBytes())
			return newChargedText(c, compressed, err)
		}),
		"fromGzip": newUnaryFunction(ConvertText, func(c call, v value.Value) value.Value {
			c.ChargeTraversal(v)
			data, err := codec.DecompressGzip(v.GetBytes())
			checkDecoded(c, v, len(v.GetText()), err)
			return newChargedText(c, data, nil)
		}),
	}
}

// newChargedText converts the result of an encoder that allocates its own buffer.
func newChargedText(c call, data []byte, err error) value.Value {
	c.CheckError(err)
	if len(data) > value.MaxTextLength {
		c.CheckError(value.ErrTextTooLong)
	}
	c.ChargeMemory(len(data))
	return value.NewBytes(data)
}

// checkDecoded aborts the evaluation if a decoder failed, or consumed fewer bytes than input has.
func checkDecoded(c call, input value.Value, length int, err error) {
	if err != nil {
		c.Failf("cannot decode %s: %w", input, err)
	} else if length < len(input.GetText()) {
		c.Failf("%s has %d bytes, but the value ends after %d", input, len(input.GetText()), length)
	}
}

// newChoiceParam returns a Param that accepts only the text of one of choices.
func newChoiceParam(name string, choices ...string) func(value.Value, *time.Location) (value.Value, error) {
	return func(v value.Value, _ *time.Location) (value.Value, error) {
		text, err := v.ToText()
		if err == nil && !slices.Contains(choices, text) {
			err = fmt.Errorf("unknown %s %s: %s", name, v, suggest.FormatHintOr(text, choices, "use one of "+strings.Join(choices, ", ")))
		}
		return v, err
	}
}

func newIntFunction(compute func(int64) int64) *function {
	return newUnaryFunction(convertInt, func(_ call, v value.Value) value.Value { return value.NewInt(compute(v.GetInt())) })
}

func newVariableLengthEncoder(appendInt func([]byte, int64) []byte) *function {
	const maxLength = 10
	return newUnaryFunction(convertInt, func(c call, v value.Value) value.Value {
		return c.CommitBuffer(appendInt(c.AllocateBuffer(maxLength), v.GetInt()))
	})
}

func newVariableLengthDecoder(decode func([]byte) (int64, int, error)) *function {
	return newUnaryFunction(ConvertText, func(c call, v value.Value) value.Value {
		n, length, err := decode(v.GetBytes())
		checkDecoded(c, v, length, err)
		return value.NewInt(n)
	})
}

func encodeOrdered(c call) value.Value {
	const initialCapacity = 32
	typeName, v := c.Args[0].GetText(), c.Args[1]
	if typeName == "numeric" && v.GetKind() == value.TextKind {
		checkDecimalLength(c, v)
	}
	encoded, err := codec.AppendOrdered(c.AllocateBuffer(initialCapacity), typeName, v, len(c.Args) > 2 && c.Args[2].GetText() == "desc")
	newChargedText(c, encoded, err)
	return c.CommitBuffer(encoded)
}

func interleaveBits(c call) value.Value {
	coordinates := make([]int64, 0, 4)
	for _, argument := range c.Args {
		coordinates = append(coordinates, argument.GetInt())
	}
	index, err := codec.InterleaveBits(coordinates)
	return c.MustValue(value.NewInt(index), err)
}

func deinterleaveBits(c call) value.Value {
	coordinates, err := codec.DeinterleaveBits(c.Args[0].GetInt(), int(c.Args[1].GetInt()))
	chargeItems(c, len(coordinates))
	return c.MustValue(value.ConvertToList(coordinates, value.NewInt), err)
}
