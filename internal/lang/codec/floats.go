package codec

import (
	"fmt"
	"math"

	"github.com/hbrun/hbrun/internal/lang/value"
)

// GetFloatBits returns the IEEE 754 form of f in width bytes, which is 4 or 8. NaN has Java's canonical bits.
func GetFloatBits(f float64, width int) (uint64, error) {
	const float32NaN, float64NaN = 0x7FC00000, 0x7FF8000000000000
	switch {
	case width == 8 && math.IsNaN(f):
		return float64NaN, nil
	case width == 8:
		return math.Float64bits(f), nil
	case math.IsNaN(f):
		return float32NaN, nil
	}
	narrowed, err := narrowFloat(f)
	return uint64(math.Float32bits(narrowed)), err
}

func narrowFloat(f float64) (float32, error) {
	if math.IsInf(float64(float32(f)), 0) && !math.IsInf(f, 0) {
		return 0, fmt.Errorf("%s does not fit in a 32-bit float", value.NewFloat(f))
	}
	return float32(f), nil
}

func convertToFloat32(v value.Value) (float32, error) {
	f, err := v.ToFloat()
	if err != nil {
		return 0, err
	}
	return narrowFloat(f)
}
