// Package java reproduces the Java library methods that determine the bytes that applications store in HBase, so that
// a scenario can write the same bytes.
package java

import (
	"bytes"
	"math"
	"strconv"
)

// AppendDouble appends the result of Double.toString(f) in JDK 19 and later.
func AppendDouble(dst []byte, f float64) []byte {
	switch magnitude := math.Abs(f); {
	case math.IsNaN(f):
		return append(dst, "NaN"...)
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	case f != 0 && (magnitude < 1e-3 || magnitude >= 1e7):
		return appendScientific(dst, f)
	}
	dst = strconv.AppendFloat(dst, f, 'f', -1, 64)
	if f == math.Trunc(f) {
		dst = append(dst, ".0"...)
	}
	return dst
}

func appendScientific(dst []byte, f float64) []byte {
	var buffer [32]byte
	text := strconv.AppendFloat(buffer[:0], f, 'E', -1, 64)
	if bytes.IndexByte(text, '.') < 0 {
		// Java prints at least two digits, correctly rounded: 4.9E-324, not 5.0E-324.
		text = strconv.AppendFloat(buffer[:0], f, 'E', 1, 64)
	}
	signIndex := bytes.IndexByte(text, 'E') + 1
	dst = append(dst, text[:signIndex]...)
	if text[signIndex] == '-' {
		dst = append(dst, '-')
	}
	return append(dst, bytes.TrimLeft(text[signIndex+1:], "0")...)
}
