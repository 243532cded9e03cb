package filter

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
)

const (
	scaleSize = 4
	// maxDecimalLength bounds the time to parse a decimal, which is quadratic.
	maxDecimalLength = 10_000
)

// A Decimal is Java's BigDecimal: unscaled × 10^-scale.
type Decimal struct {
	unscaled *big.Int
	scale    int64
}

// DecodeDecimal is Bytes.toBigDecimal. It returns false if data has fewer than 5 bytes.
func DecodeDecimal(data []byte) (Decimal, bool) {
	if len(data) <= scaleSize {
		return Decimal{}, false
	}
	digits := data[scaleSize:]
	unscaled := new(big.Int).SetBytes(digits)
	if digits[0] > math.MaxInt8 {
		unscaled.Sub(unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(digits))))
	}
	return Decimal{unscaled, int64(int32(binary.BigEndian.Uint32(data)))}, true
}

// parseDecimal accepts text such as -1.50 and 15E-1, and returns it in the encoding of Bytes.toBytes.
func parseDecimal(text string) (encoded []byte, isValid bool) {
	mantissa, exponentText, hasExponent := strings.Cut(strings.ToUpper(text), "E")
	exponent, err := strconv.ParseInt(exponentText, 10, 40)
	integer, fraction, _ := strings.Cut(mantissa, ".")
	scale := int64(len(fraction)) - exponent
	if hasExponent && err != nil || scale != int64(int32(scale)) || len(integer)+len(fraction) > maxDecimalLength || strings.ContainsAny(fraction, "+-") {
		return nil, false
	}
	unscaled, isValid := new(big.Int).SetString(integer+fraction, 10)
	if !isValid {
		return nil, false
	}
	isNegative := unscaled.Sign() < 0
	if isNegative {
		unscaled.Not(unscaled)
	}
	digits := unscaled.FillBytes(make([]byte, unscaled.BitLen()/8+1))
	for i := 0; isNegative && i < len(digits); i++ {
		digits[i] = ^digits[i]
	}
	return append(binary.BigEndian.AppendUint32(nil, uint32(scale)), digits...), true
}

// String preserves the scale.
func (d Decimal) String() string {
	text := d.unscaled.String()
	switch digitCount := int64(len(strings.TrimPrefix(text, "-"))); {
	case d.scale == 0:
		return text
	case d.scale < 0 || d.scale >= digitCount:
		return fmt.Sprintf("%sE%d", text, -d.scale)
	}
	point := len(text) - int(d.scale)
	return text[:point] + "." + text[point:]
}

// CompareDecimals orders decimals by value, so 1.0 equals 1.00.
func CompareDecimals(a, b Decimal) int {
	sign := a.unscaled.Sign()
	switch shift := b.scale - a.scale; {
	case sign != b.unscaled.Sign() || sign == 0:
		return cmp.Compare(sign, b.unscaled.Sign())
	case shift < 0:
		return -CompareDecimals(b, a)
	case 3*shift > int64(b.unscaled.BitLen()): // 10^shift alone exceeds b.unscaled, and may not fit in memory
		return sign
	default:
		factor := new(big.Int).Exp(big.NewInt(10), big.NewInt(shift), nil)
		return factor.Mul(factor, a.unscaled).Cmp(b.unscaled)
	}
}
