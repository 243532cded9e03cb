package inverse

import (
	"math/bits"
	"time"

	"github.com/hbrun/hbrun/internal/lang/value"
)

// A loss ranks the ways to compute a field. The planner prefers the one that preserves most of the original value.
type loss int

const (
	noLoss        loss = iota
	notationLoss       // a number loses its notation, as 007 and 9.50 do
	ambiguityLoss      // a value loses what it has in common with its padding, separator or default
	precisionLoss      // see getTimeLoss
)

// getTimeLoss returns the loss of a time that is truncated by up to maxError.
func getTimeLoss(maxError time.Duration) loss {
	return precisionLoss + loss(bits.Len64(uint64(maxError.Abs())))
}

// A rule describes a built-in function or an operator.
type rule struct {
	result value.Kind
	// argument is the kind of the argument that an inverse computes. value.TextKind is any scalar in its stored form.
	argument value.Kind
	// inverses has, by index, an expression that computes an argument from the result y and the arguments a, b and c.
	inverses map[int]string
	// isInvertible, if set, restricts inverses to some calls.
	isInvertible func(*term) bool
	// newDecoder replaces inverses. It returns nil if the first argument of this call cannot be computed.
	newDecoder func(*term, *time.Location) decoder
	loss       loss
	// width is the length of every result, or 0.
	width int
	// hasVariants is true if other programs may encode the same value as other bytes.
	hasVariants bool
}

func newNumberEncoding(argument value.Kind, inverse string, width int) rule {
	return rule{result: value.TextKind, argument: argument, inverses: map[int]string{0: inverse}, loss: notationLoss, width: width}
}

func newTextEncoding(inverse string) rule {
	return rule{result: value.TextKind, argument: value.TextKind, inverses: map[int]string{0: inverse}}
}

func newConversion(result, argument value.Kind, inverse string, loss loss) rule {
	return rule{result: result, argument: argument, inverses: map[int]string{0: inverse}, loss: loss}
}

func newSerialization(index int, argument value.Kind, inverse string) rule {
	return rule{result: value.TextKind, argument: argument, inverses: map[int]string{index: inverse}, hasVariants: true}
}

func newOperator(result value.Kind, first, second string) rule {
	// Floating-point arithmetic rounds, so it has no exact inverse.
	isExact := func(t *term) bool { return t.kind != value.FloatKind }
	return rule{result: result, inverses: map[int]string{0: first, 1: second}, isInvertible: isExact, loss: notationLoss}
}

func (r rule) restrictTo(isInvertible func(*term) bool) rule {
	r.isInvertible = isInvertible
	return r
}

const textKind, intKind, floatKind, timeKind = value.TextKind, value.IntKind, value.FloatKind, value.TimeKind

// rules is indexed by the name and the number of arguments.
var rules = map[string]rule{
	"i8/1":      newNumberEncoding(intKind, "fromI8(y)", 1),
	"i16/1":     newNumberEncoding(intKind, "fromI16(y)", 2),
	"i32/1":     newNumberEncoding(intKind, "fromI32(y)", 4),
	"i64/1":     newNumberEncoding(intKind, "fromI64(y)", 8),
	"i16le/1":   newNumberEncoding(intKind, "fromI16le(y)", 2),
	"i32le/1":   newNumberEncoding(intKind, "fromI32le(y)", 4),
	"i64le/1":   newNumberEncoding(intKind, "fromI64le(y)", 8),
	"uint/2":    newNumberEncoding(intKind, "fromUint(y)", 0),
	"varint/1":  newNumberEncoding(intKind, "fromVarint(y)", 0),
	"vlong/1":   newNumberEncoding(intKind, "fromVlong(y)", 0),
	"string/2":  newNumberEncoding(intKind, "int(y, b)", 0),
	"f64/1":     newNumberEncoding(floatKind, "fromF64(y)", 8),
	"f32/1":     {result: textKind, argument: floatKind, inverses: map[int]string{0: "fromF32(y)"}, loss: precisionLoss, width: 4},
	"boolean/1": newNumberEncoding(value.BoolKind, "fromBoolean(y)", 1),
	"decimal/1": {result: textKind, argument: textKind, inverses: map[int]string{0: "fromDecimal(y)"}, loss: notationLoss},
	"ordered/2": {result: textKind, argument: textKind, inverses: map[int]string{1: "fromOrdered(y)"}, loss: notationLoss},
	"ordered/3": {result: textKind, argument: textKind, inverses: map[int]string{1: "fromOrdered(y)"}, loss: notationLoss},

	"gzip/1":     newSerialization(0, textKind, "fromGzip(y)"),
	"toJSON/1":   newSerialization(0, value.NilKind, "fromJSON(y)"),
	"avro/2":     newSerialization(1, value.NilKind, "fromAvro(a, y)"),
	"protobuf/3": newSerialization(2, value.NilKind, "fromProtobuf(a, b, y)"),

	"string/1":       newTextEncoding("y"),
	"hex/1":          newTextEncoding("unhex(y)"),
	"unhex/1":        newConversion(textKind, textKind, "hex(y)", ambiguityLoss),
	"toBase64/1":     newTextEncoding("fromBase64(y)"),
	"fromBase64/1":   newTextEncoding("toBase64(y)"),
	"invert/1":       newTextEncoding("invert(y)"),
	"flipSign/1":     newTextEncoding("flipSign(y)"),
	"reverseBytes/1": newTextEncoding("reverseBytes(y)"),
	"reverseText/1":  newTextEncoding("reverseText(y)"),
	"upper/1":        newTextEncoding("lower(y)").restrictTo(func(t *term) bool { return t.args[0].resolveAliases().operation == "hex" }),
	"padLeft/3":      {result: textKind, argument: textKind, newDecoder: newPaddingDecoder, loss: ambiguityLoss},
	"padRight/3":     {result: textKind, argument: textKind, newDecoder: newPaddingDecoder, loss: ambiguityLoss},
	"join/1":         {result: textKind, newDecoder: newJoinDecoder, loss: ambiguityLoss},
	"join/2":         {result: textKind, newDecoder: newJoinDecoder, loss: ambiguityLoss},
	"replace/3":      {result: textKind, argument: textKind, newDecoder: newEscapeDecoder},
	"%d/2":           newNumberEncoding(intKind, "int(trim(y))", 0),
	"%x/2":           newNumberEncoding(intKind, "int(trim(y), 16)", 0),

	"millis/1":     newConversion(intKind, timeKind, "fromMillis(y)", getTimeLoss(time.Millisecond)),
	"seconds/1":    newConversion(intKind, timeKind, "fromMillis(y * 1000)", getTimeLoss(time.Second)),
	"fromMillis/1": newConversion(timeKind, intKind, "millis(y)", notationLoss),
	"date/1":       newConversion(timeKind, timeKind, "y", notationLoss),
	"parseTime/2":  newConversion(timeKind, textKind, "formatTime(y, b)", ambiguityLoss),
	"formatTime/2": {result: textKind, argument: timeKind}, // see expandTimeFormat

	"int/1":        newConversion(intKind, intKind, "int(y)", precisionLoss),
	"int/2":        newConversion(intKind, textKind, "string(y, b)", ambiguityLoss),
	"float/1":      newConversion(floatKind, floatKind, "float(y)", notationLoss),
	"zigzag/1":     newConversion(intKind, intKind, "fromZigzag(y)", notationLoss),
	"interleave/2": newConversion(intKind, value.NilKind, "fromInterleave(y, b)", notationLoss),
	"wrap64/1":     newConversion(intKind, intKind, "y", notationLoss),
	"bitnot/1":     newConversion(intKind, intKind, "bitnot(y)", notationLoss),
	"bitshl/2":     newConversion(intKind, intKind, "bitshr(y, b)", ambiguityLoss),
	"bitor/2":      newConversion(intKind, intKind, "bitxor(y, b)", notationLoss).restrictTo(setsOnlyShiftedBits),
	"bitxor/2":     newOperator(intKind, "bitxor(y, b)", "bitxor(y, a)"),
	"-/1":          newConversion(value.NilKind, value.NilKind, "-y", notationLoss),
	"+/2":          newOperator(value.NilKind, "y - b", "y - a"),
	"-/2":          newOperator(value.NilKind, "y + b", "a - y"),
	"*/2":          newOperator(value.NilKind, "div(y, b)", "div(y, a)"),
	"??/2":         newConversion(value.NilKind, value.NilKind, "y", ambiguityLoss).restrictTo(func(t *term) bool { return t.args[1].isConstant }),
	"?:/3":         newConversion(value.NilKind, value.NilKind, "string(y) == string(b)", notationLoss).restrictTo(hasDistinctConstantBranches),

	"md5/1":           {result: textKind, width: 16},
	"sha1/1":          {result: textKind, width: 20},
	"sha256/1":        {result: textKind, width: 32},
	"slice/2":         {result: textKind},
	"slice/3":         {result: textKind},
	"lower/1":         {result: textKind},
	"len/1":           {result: intKind},
	"crc32/1":         {result: intKind},
	"murmur3/1":       {result: intKind},
	"murmur3/2":       {result: intKind},
	"fnv64/1":         {result: intKind},
	"xxhash64/1":      {result: intKind},
	"javaHash/1":      {result: intKind},
	"javaBytesHash/1": {result: intKind},
	"bitand/2":        {result: intKind, argument: intKind},
	"div/2":           {result: intKind, argument: intKind},
	"floorMod/2":      {result: intKind, argument: intKind},
	"%/2":             {result: intKind, argument: intKind},
}
