package functions

import (
	"math"
	"math/bits"

	"github.com/hbrun/hbrun/internal/lang/codec"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/java"
	"github.com/hbrun/hbrun/internal/lang/value"
)

// defineEncodingFunctions returns the encoders and decoders of fixed-width numbers, and of the decimals of HBase's Bytes class.
func defineEncodingFunctions() functionTable {
	return functionTable{
		"i8": newSignedEncoder(1), "i16": newSignedEncoder(2), "i32": newSignedEncoder(4), "i64": newSignedEncoder(8),
		"fromI8": newSignedDecoder(1), "fromI16": newSignedDecoder(2), "fromI32": newSignedDecoder(4), "fromI64": newSignedDecoder(8),
		"i16le": newLittleEndianEncoder(2), "i32le": newLittleEndianEncoder(4), "i64le": newLittleEndianEncoder(8),
		"fromI16le": newLittleEndianDecoder(2), "fromI32le": newLittleEndianDecoder(4), "fromI64le": newLittleEndianDecoder(8),
		"uint":     {Params: params{convertInt, newIntRangeParam("the width", 1, 8)}, Run: encodeUnsigned},
		"fromUint": newUnaryFunction(ConvertText, decodeUnsigned),
		"f32":      newFloatEncoder(4),
		"f64":      newFloatEncoder(8),
		"fromF32": newUnaryFunction(ConvertText, func(c call, v value.Value) value.Value {
			return value.NewFloat(float64(math.Float32frombits(uint32(decodeBigEndian(c, v, 4)))))
		}),
		"fromF64": newUnaryFunction(ConvertText, func(c call, v value.Value) value.Value {
			return value.NewFloat(math.Float64frombits(decodeBigEndian(c, v, 8)))
		}),
		"boolean":     newUnaryFunction(convertBool, func(c call, v value.Value) value.Value { return encodeBigEndian(c, uint64(-v.GetInt()), 1) }),
		"fromBoolean": newUnaryFunction(ConvertText, func(c call, v value.Value) value.Value { return value.NewBool(decodeBigEndian(c, v, 1) != 0) }),
		"decimal": newUnaryFunction(ConvertText, func(c call, v value.Value) value.Value {
			checkDecimalLength(c, v)
			encoded, err := java.EncodeDecimal(v.GetText())
			return c.MustValue(value.NewBytes(encoded), err)
		}),
		"fromDecimal": newUnaryFunction(ConvertText, func(c call, v value.Value) value.Value {
			checkDecimalLength(c, v)
			decoded, err := java.DecodeDecimal(v.GetBytes())
			return c.MustValue(value.NewText(decoded), err)
		}),
	}
}

// MaxDecimal limits the digits or bytes of a decimal, because its conversion takes quadratic time.
const MaxDecimal = 10_000

func checkDecimalLength(c call, v value.Value) {
	if len(v.GetText()) > MaxDecimal {
		c.Failf("the decimal is longer than the limit of %d bytes", MaxDecimal)
	}
	c.ChargeMemory(len(v.GetText()))
	c.ChargeSteps(len(v.GetText()))
}

func encodeBigEndian(c call, bits uint64, width int64) value.Value {
	return c.CommitBuffer(codec.AppendBigEndian(c.AllocateBuffer(width), bits, int(width)))
}

func decodeBigEndian(c call, v value.Value, width int) uint64 {
	if len(v.GetText()) != width {
		c.Failf("expected %d bytes, but %s has %d", width, v, len(v.GetText()))
	}
	return codec.DecodeBigEndian(v.GetBytes())
}

func newSignedEncoder(width int) *function {
	return newUnaryFunction(convertInt, func(c call, v value.Value) value.Value {
		c.CheckError(codec.CheckSignedWidth(v.GetInt(), width))
		return encodeBigEndian(c, uint64(v.GetInt()), int64(width))
	})
}

func newSignedDecoder(width int) *function {
	return newUnaryFunction(ConvertText, func(c call, v value.Value) value.Value {
		return expression.WrapInt(int64(decodeBigEndian(c, v, width)), 8*width)
	})
}

func newLittleEndianEncoder(width int) *function {
	return newUnaryFunction(convertInt, func(c call, v value.Value) value.Value {
		c.CheckError(codec.CheckSignedWidth(v.GetInt(), width))
		return encodeBigEndian(c, reverseLowBytes(uint64(v.GetInt()), width), int64(width))
	})
}

func newLittleEndianDecoder(width int) *function {
	return newUnaryFunction(ConvertText, func(c call, v value.Value) value.Value {
		return expression.WrapInt(int64(reverseLowBytes(decodeBigEndian(c, v, width), width)), 8*width)
	})
}

func reverseLowBytes(n uint64, width int) uint64 { return bits.ReverseBytes64(n) >> (64 - 8*width) }

func encodeUnsigned(c call) value.Value {
	n, width := c.Args[0].GetInt(), c.Args[1].GetInt()
	if n < 0 || n>>(8*width) != 0 {
		c.Failf("%d does not fit in %d unsigned bytes", n, width)
	}
	return encodeBigEndian(c, uint64(n), width)
}

func decodeUnsigned(c call, v value.Value) value.Value {
	if width := len(v.GetText()); width < 1 || width > 8 {
		c.Failf("expected 1 to 8 bytes, but %s has %d", v, width)
	}
	bits := decodeBigEndian(c, v, len(v.GetText()))
	if bits > math.MaxInt64 {
		c.Failf("%d overflows a 64-bit integer", bits)
	}
	return value.NewInt(int64(bits))
}

func newFloatEncoder(width int) *function {
	return newUnaryFunction(convertFloat, func(c call, v value.Value) value.Value {
		bits, err := codec.GetFloatBits(v.GetFloat(), width)
		c.CheckError(err)
		return encodeBigEndian(c, bits, int64(width))
	})
}
