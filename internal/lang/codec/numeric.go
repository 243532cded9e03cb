package codec

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/hbrun/hbrun/internal/lang/java"
)

// A numeric of OrderedBytes is 0.M times 100 to the power E, with one byte for each two decimal digits of M. The
// header of a positive number is zeroHeader plus its size class, and that of a negative one is zeroHeader minus it.
const (
	negativeInfinityHeader = 0x07
	zeroHeader             = 0x15
	positiveInfinityHeader = 0x23
	nanHeader              = 0x26

	smallClass        = 1 // below 1, followed by -E inverted
	mediumClass       = 2 // plus E
	largeClass        = 13
	maxMediumExponent = 10 // above it, E follows the header

	maxNumericPrecision = 31
)

var specialNumerics = [...]struct {
	header byte
	text   string
}{{zeroHeader, "0"}, {nanHeader, "NaN"}, {positiveInfinityHeader, "Infinity"}, {negativeInfinityHeader, "-Infinity"}}

func appendNumeric(dst []byte, text string) ([]byte, error) {
	for _, special := range specialNumerics {
		if special.text == text {
			return append(dst, special.header), nil
		}
	}
	unscaled, scale, err := java.ParseDecimal(text)
	if err != nil || unscaled.Sign() == 0 {
		return append(dst, zeroHeader), err
	}
	digits := strings.TrimPrefix(unscaled.String(), "-")
	digits, pointIndex := java.RoundDigits(digits, int64(len(digits))-scale, maxNumericPrecision)
	if pointIndex%2 != 0 {
		digits, pointIndex = "0"+digits, pointIndex+1
	}
	digits = strings.TrimRight(digits, "0")
	digits += "0"[:len(digits)%2]

	dst = append(dst, 0)
	start, class := len(dst), 0
	switch exponent := pointIndex / 2; {
	case exponent <= 0:
		class, dst = smallClass, appendExponent(dst, uint64(-exponent))
		InvertBytes(dst[start:])
	case exponent <= maxMediumExponent:
		class = mediumClass + int(exponent)
	default:
		class, dst = largeClass, appendExponent(dst, uint64(exponent))
	}
	for i := 0; i < len(digits); i += 2 {
		dst = append(dst, 2*(10*(digits[i]-'0')+digits[i+1]-'0')+1)
	}
	dst[len(dst)-1]-- // only the last byte is even
	dst[start-1] = byte(zeroHeader + unscaled.Sign()*class)
	if unscaled.Sign() < 0 {
		InvertBytes(dst[start:])
	}
	return dst, nil
}

// An exponent is an order-preserving varint, whose first byte gives its length.
const (
	maxOneByteExponent   = 240
	minThreeByteExponent = 2288
	threeByteMarker      = 249
	// A larger marker is this base plus the number of big-endian bytes that follow.
	widthMarkerBase = 247
)

func appendExponent(dst []byte, n uint64) []byte {
	switch {
	case n <= maxOneByteExponent:
		return append(dst, byte(n))
	case n < minThreeByteExponent:
		return AppendBigEndian(dst, (maxOneByteExponent+1)<<8+n-maxOneByteExponent, 2)
	case n-minThreeByteExponent <= math.MaxUint16:
		return AppendBigEndian(append(dst, threeByteMarker), n-minThreeByteExponent, 2)
	}
	return AppendBigEndian(append(dst, byte(widthMarkerBase+getByteWidth(n))), n, getByteWidth(n))
}

func (r *orderedReader) readExponent() int64 {
	n := uint64(r.readByte())
	switch {
	case n > threeByteMarker:
		n = r.readBigEndian(int(n - widthMarkerBase))
	case n == threeByteMarker:
		n = minThreeByteExponent + r.readBigEndian(2)
	case n > maxOneByteExponent:
		n = (n-maxOneByteExponent-1)<<8 + maxOneByteExponent + r.readBigEndian(1)
	}
	if n > math.MaxInt32 {
		r.err = errors.New("the exponent of the numeric is out of range for a BigDecimal")
	}
	return int64(n)
}

func (r *orderedReader) readNumeric(header byte) string {
	for _, special := range specialNumerics {
		if special.header == header {
			return special.text
		}
	}
	sign, class := "", int64(header)-zeroHeader
	if class < 0 {
		sign, class, r.mask = "-", -class, ^r.mask
	}
	exponent := class - mediumClass
	switch class {
	case smallClass:
		r.mask = ^r.mask
		exponent = -r.readExponent()
		r.mask = ^r.mask
	case largeClass:
		exponent = r.readExponent()
	}
	var mantissa []byte
	for b := byte(1); b%2 == 1; {
		b = r.readByte()
		if b/2 > 99 {
			r.err = fmt.Errorf("the numeric has the base-100 digit %d", b/2)
		}
		mantissa = append(mantissa, '0'+b/2/10, '0'+b/2%10)
	}
	digits := strings.TrimRight(string(mantissa), "0")
	scale := int64(len(digits)) - 2*exponent
	digits = strings.TrimLeft(digits, "0")
	if digits == "" {
		return "0"
	}
	if scale < 0 && scale >= -maxNumericPrecision { // 100, not 1E+2
		digits, scale = digits+strings.Repeat("0", int(-scale)), 0
	}
	return sign + java.FormatDecimal(digits, scale)
}
