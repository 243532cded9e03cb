package random

import "math"

// NextZipf returns k in [0, n) with probability proportional to 1/(k+1)^skew. It uses
// rejection-inversion sampling (Hörmann and Derflinger, 1996), which is exact and needs no table of n
// sums.
func (s *Stream) NextZipf(n int64, skew float64) int64 {
	computeWeight := func(x float64) float64 { return math.Exp(-skew * math.Log(x)) }
	// integrateWeight is the integral of computeWeight from 1 to x, and invertIntegral is its inverse.
	exponent := 1 - skew
	integrateWeight := func(x float64) float64 {
		if exponent == 0 {
			return math.Log(x)
		}
		return math.Expm1(exponent*math.Log(x)) / exponent
	}
	invertIntegral := func(area float64) float64 {
		if exponent == 0 {
			return math.Exp(area)
		}
		return math.Exp(math.Log1p(max(exponent*area, -1)) / exponent)
	}

	low, high := integrateWeight(1.5)-1, integrateWeight(float64(n)+0.5)
	for {
		area := low + s.NextFloat()*(high-low)
		rank := min(max(math.Round(invertIntegral(area)), 1), float64(n))
		// Above 2^32, a rank's interval is below float64 precision and the rejection probability is
		// negligible.
		if rank > 1<<32 || area >= integrateWeight(rank+0.5)-computeWeight(rank) {
			return int64(min(uint64(rank), uint64(n))) - 1
		}
	}
}
