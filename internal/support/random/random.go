// Package random implements a counter-based pseudorandom generator. Each value depends only on a key,
// so workers can generate records in any order.
package random

import (
	"math"
	"math/bits"

	"github.com/cespare/xxhash/v2"
)

// A Key identifies a random stream, such as that of one field of one record for one seed.
type Key uint64

// goldenGamma is SplitMix64's increment.
const goldenGamma = 0x9E3779B97F4A7C15

// mixBits is SplitMix64's output function, a bijection with full avalanche.
func mixBits(x uint64) uint64 {
	x = (x ^ x>>30) * 0xBF58476D1CE4E5B9
	x = (x ^ x>>27) * 0x94D049BB133111EB
	return x ^ x>>31
}

// DeriveIndex returns the child key for index n.
func (k Key) DeriveIndex(n int64) Key {
	return Key(mixBits(mixBits(uint64(k)) + (uint64(n)+1)*goldenGamma))
}

// DeriveName returns the child key for name.
func (k Key) DeriveName(name string) Key { return k.DeriveIndex(int64(xxhash.Sum64String(name))) }

// A Stream is a SplitMix64 generator. It implements math/rand.Source64.
type Stream uint64

// Uint64 returns the next 64 bits.
func (s *Stream) Uint64() uint64 {
	*s += goldenGamma
	return mixBits(uint64(*s))
}

// Int63 returns the next 63 bits.
func (s *Stream) Int63() int64 { return int64(s.Uint64() >> 1) }

// Seed restarts the stream.
func (s *Stream) Seed(seed int64) { *s = Stream(seed) }

// NextBelow returns a uniform integer in [0, n). An n of 0 means 2^64.
func (s *Stream) NextBelow(n uint64) uint64 {
	if n == 0 {
		return s.Uint64()
	}
	for {
		// Rejecting products whose low half is below 2^64 mod n removes the modulo bias.
		if high, low := bits.Mul64(s.Uint64(), n); low >= n || low >= -n%n {
			return high
		}
	}
}

// NextFloat returns a uniform value in [0, 1).
func (s *Stream) NextFloat() float64 { return float64(s.Uint64()>>11) / (1 << 53) }

// NextNormal returns a standard normal value, using the Box-Muller transform.
func (s *Stream) NextNormal() float64 {
	return math.Sqrt(-2*math.Log(1-s.NextFloat())) * math.Cos(2*math.Pi*s.NextFloat())
}

// FillBytes fills dst with bytes in [first, first+count). It extracts 8 symbols from each 64-bit
// value, so count must be 256 or at most 32.
func (s *Stream) FillBytes(dst []byte, first byte, count uint64) {
	const symbolsPerWord = 8
	for len(dst) > 0 {
		word, chunk := s.Uint64(), dst[:min(len(dst), symbolsPerWord)]
		for i := range chunk {
			var symbol uint64
			symbol, word = bits.Mul64(word, count)
			chunk[i] = first + byte(symbol)
		}
		dst = dst[len(chunk):]
	}
}
