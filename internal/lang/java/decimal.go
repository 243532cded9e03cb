package java

import (
	"encoding/binary"
	"fmt"
	"math/big"
	"strconv"
	"strings"
)

const scaleSize = 4

// EncodeDecimal is HBase's Bytes.toBytes(new BigDecimal(text)): the scale, then the unscaled
// value in two's complement. The scale is kept, so 1.5 and 1.50 differ.
func EncodeDecimal(text string) ([]byte, error) {
	unscaled, scale, err := ParseDecimal(text)
	if err != nil {
		return nil, err
	}
	return append(binary.BigEndian.AppendUint32(nil, uint32(scale)), encodeTwosComplement(unscaled)...), nil
}

// ParseDecimal returns the unscaled value and the scale of new BigDecimal(text).
func ParseDecimal(text string) (unscaled *big.Int, scale int64, _ error) {
	mantissa, exponentText := text, "0"
	if index := strings.IndexAny(text, "eE"); index >= 0 {
		mantissa, exponentText = text[:index], text[index+1:]
	}
	integerPart, fraction, _ := strings.Cut(mantissa, ".")
	unscaled, ok := new(big.Int).SetString(integerPart+fraction, 10)
	exponent, err := strconv.ParseInt(exponentText, 10, 64)
	if !ok || err != nil || strings.ContainsAny(fraction, "+-") {
		return nil, 0, fmt.Errorf("%q is not a decimal number", text)
	}
	scale = int64(len(fraction)) - exponent
	if scale != int64(int32(scale)) {
		return nil, 0, fmt.Errorf("the exponent of %q is out of range for a BigDecimal", text)
	}
	return unscaled, scale, nil
}

// RoundDigits rounds a number half up to at most count digits. pointIndex is the number of digits before its
// decimal point, and increases by one if the rounding adds a leading digit.
func RoundDigits(digits string, pointIndex int64, count int) (rounded string, newPointIndex int64) {
	if len(digits) <= count || digits[count] < '5' {
		return digits[:min(count, len(digits))], pointIndex
	}
	prefix := strings.TrimRight(digits[:count], "9")
	zeros := strings.Repeat("0", count-len(prefix))
	if prefix == "" {
		return "1" + zeros, pointIndex + 1
	}
	return prefix[:len(prefix)-1] + string(rune(prefix[len(prefix)-1]+1)) + zeros, pointIndex
}

// encodeTwosComplement returns the shortest big-endian encoding of number that includes a sign bit.
func encodeTwosComplement(number *big.Int) []byte {
	if number.Sign() >= 0 {
		return number.FillBytes(make([]byte, number.BitLen()/8+1))
	}
	data := encodeTwosComplement(new(big.Int).Not(number))
	for i := range data {
		data[i] = ^data[i]
	}
	return data
}

// DecodeDecimal is HBase's Bytes.toBigDecimal(data).toString().
func DecodeDecimal(data []byte) (string, error) {
	if len(data) <= scaleSize {
		return "", fmt.Errorf("expected a decimal of at least %d bytes, but found %d", scaleSize+1, len(data))
	}
	scale, value := int64(int32(binary.BigEndian.Uint32(data))), data[scaleSize:]
	magnitude, sign := new(big.Int).SetBytes(value), ""
	if int8(value[0]) < 0 {
		magnitude.Sub(new(big.Int).Lsh(big.NewInt(1), uint(8*len(value))), magnitude)
		sign = "-"
	}
	return sign + FormatDecimal(magnitude.String(), scale), nil
}

// FormatDecimal is BigDecimal.toString for the digits of an unscaled value.
func FormatDecimal(digits string, scale int64) string {
	const minPlainExponent = -6
	integerDigits := int64(len(digits)) - scale
	switch exponent := integerDigits - 1; {
	case scale == 0:
		return digits
	case scale < 0 || exponent < minPlainExponent:
		return fmt.Sprintf("%sE%+d", strings.TrimSuffix(digits[:1]+"."+digits[1:], "."), exponent)
	case integerDigits > 0:
		return digits[:integerDigits] + "." + digits[integerDigits:]
	}
	return "0." + strings.Repeat("0", int(-integerDigits)) + digits
}
