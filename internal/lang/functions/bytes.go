package functions

import (
	"encoding/hex"
	"slices"

	"github.com/hbrun/hbrun/internal/lang/codec"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/support/escape"
)

// defineByteFunctions returns the functions that operate on bytes, not characters.
func defineByteFunctions() functionTable {
	return functionTable{
		"hex": newUnaryFunction(ConvertText, func(c call, v value.Value) value.Value {
			return c.CommitBuffer(hex.AppendEncode(c.AllocateBuffer(2*int64(len(v.GetText()))), v.GetBytes()))
		}),
		"unhex":    newUnaryFunction(ConvertText, decodeHex),
		"slice":    {Params: params{ConvertText, convertInt, convertInt}, Optional: 1, Run: sliceBytes},
		"repeat":   {Params: params{ConvertText, convertLength}, Run: repeatText},
		"padLeft":  newPadFunction(true),
		"padRight": newPadFunction(false),
		"invert":   newEditFunction(func(_ call, b []byte) { codec.InvertBytes(b) }),
		"toStringBinary": newUnaryFunction(ConvertText, func(c call, v value.Value) value.Value {
			return newChargedText(c, value.NewText(escape.FormatBinary(v.GetText())).GetBytes(), nil)
		}),
		"flipSign": newEditFunction(func(c call, b []byte) {
			if len(b) == 0 {
				c.Failf("expected at least one byte, but found empty text")
			}
			b[0] ^= 0x80
		}),
		"reverseBytes": newEditFunction(func(_ call, b []byte) { slices.Reverse(b) }),
	}
}

func decodeHex(c call, v value.Value) value.Value {
	decoded, err := hex.AppendDecode(c.AllocateBuffer(int64(len(v.GetText())/2)), v.GetBytes())
	if err != nil {
		c.CheckError(v.NewTypeError("pairs of hex digits"))
	}
	return c.CommitBuffer(decoded)
}

func sliceBytes(c call) value.Value {
	text := c.Args[0].GetText()
	from, to := c.Args[1].GetInt(), int64(len(text))
	if len(c.Args) > 2 {
		to = c.Args[2].GetInt()
	}
	if from < 0 || to < from || to > int64(len(text)) {
		c.Failf("the slice from %d to %d is out of range: %s has %d bytes", from, to, c.Args[0], len(text))
	}
	return value.NewText(text[from:to])
}

// repeatText replaces expr's repeat, whose limit of one million bytes is too low to test HBase's cell size limit.
func repeatText(c call) value.Value {
	text, count := c.Args[0].GetText(), c.Args[1].GetInt()
	out := c.AllocateBuffer(int64(len(text)) * count)[:int64(len(text))*count]
	for filled := copy(out, text); filled < len(out); {
		filled += copy(out[filled:], out[:filled])
	}
	return c.CommitBuffer(out)
}

// newPadFunction returns padLeft or padRight. As with %05d, text longer than the width is unchanged.
func newPadFunction(isLeft bool) *function {
	return &function{Params: params{ConvertText, convertLength, ConvertText}, Run: func(c call) value.Value {
		text, width, padding := c.Args[0].GetText(), c.Args[1].GetInt(), c.Args[2].GetText()
		if len(padding) != 1 {
			c.Failf("the padding must be one byte, not %s", c.Args[2])
		}
		if int64(len(text)) > width {
			return c.Args[0]
		}
		out := c.AllocateBuffer(width)[:width]
		for i := range out {
			out[i] = padding[0]
		}
		if isLeft {
			copy(out[len(out)-len(text):], text)
		} else {
			copy(out, text)
		}
		return c.CommitBuffer(out)
	}}
}

// newEditFunction returns a function that applies edit to a copy of its argument.
func newEditFunction(edit func(call, []byte)) *function {
	return newUnaryFunction(ConvertText, func(c call, v value.Value) value.Value {
		out := append(c.AllocateBuffer(int64(len(v.GetText()))), v.GetText()...)
		edit(c, out)
		return c.CommitBuffer(out)
	})
}
