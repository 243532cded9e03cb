package functions_test

import (
	"flag"
	"math"
	"os"
	"testing"

	"pgregory.net/rapid"

	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
)

// TestMain sets the default seed of the property tests; -rapid.seed overrides it.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func newIntGenerator(low, high int64) *rapid.Generator[value.Value] {
	return rapid.Map(rapid.Int64Range(low, high), value.NewInt)
}

func TestRoundTripAndOrderingProperties(t *testing.T) {
	var (
		longs   = newIntGenerator(math.MinInt64, math.MaxInt64)
		doubles = rapid.Map(rapid.Float64(), value.NewFloat)
		singles = rapid.Map(rapid.Float32(), func(f float32) value.Value { return value.NewFloat(float64(f)) })
		bytes   = rapid.Map(rapid.SliceOf(rapid.Byte()), value.NewBytes)
		texts   = rapid.Map(rapid.String(), value.NewText)
		millis  = newIntGenerator(-62135596800000, 253402300799999) // the years 1 to 9999
	)
	for property, values := range map[string]*rapid.Generator[value.Value]{
		`fromI8(i8(a)) == a`:                                                                        newIntGenerator(math.MinInt8, math.MaxInt8),
		`fromI16(i16(a)) == a`:                                                                      newIntGenerator(math.MinInt16, math.MaxInt16),
		`fromI32(i32(a)) == a`:                                                                      newIntGenerator(math.MinInt32, math.MaxInt32),
		`fromI64(i64(a)) == a && int(string(a)) == a`:                                               longs,
		`fromUint(uint(a, 5)) == a`:                                                                 newIntGenerator(0, 1<<40-1),
		`fromF32(f32(a)) == a`:                                                                      singles,
		`fromF64(f64(a)) == a && f64(string(a)) == f64(a)`:                                          doubles,
		`float(fromDecimal(decimal(a))) == a`:                                                       doubles,
		`fromDecimal(decimal(a)) == string(a)`:                                                      longs,
		`(a < b) == (flipSign(i64(a)) < flipSign(i64(b)))`:                                          longs,
		`(i64(a) < i64(b)) == (invert(i64(a)) > invert(i64(b)))`:                                    longs,
		`b in -1..0 || div(a, b) * b + a % b == a`:                                                  longs,
		`unhex(hex(a)) == a && fromBase64(toBase64(a)) == a`:                                        bytes,
		`invert(invert(a)) == a && reverseBytes(reverseBytes(a)) == a`:                              bytes,
		`fromJSON(toJSON({(a): [b]})) == {(a): [b]}`:                                                bytes,
		`join(split(a, b), b) == a`:                                                                 bytes,
		`reverseText(reverseText(a)) == a`:                                                          texts,
		`millis(string(fromMillis(a))) == a`:                                                        millis,
		`fromI16le(i16le(a)) == a && i16le(a) == reverseBytes(i16(a))`:                              newIntGenerator(math.MinInt16, math.MaxInt16),
		`fromI32le(i32le(a)) == a && i32le(a) == reverseBytes(i32(a))`:                              newIntGenerator(math.MinInt32, math.MaxInt32),
		`fromI64le(i64le(a)) == a && i64le(a) == reverseBytes(i64(a))`:                              longs,
		`fromVarint(varint(a)) == a && fromVlong(vlong(a)) == a`:                                    longs,
		`fromZigzag(zigzag(a)) == a && int(string(a, 36), 36) == a`:                                 longs,
		`wrap64(a * b + a - b * a) == a && format("%d", a) == string(a)`:                            longs,
		`fromInterleave(interleave(a, b), 2) == [a, b]`:                                             newIntGenerator(0, math.MaxUint32),
		`fromInterleave(interleave(a, b, a), 3) == [a, b, a]`:                                       newIntGenerator(0, 1<<21-1),
		`fromGzip(gzip(a)) == a`:                                                                    bytes,
		`let p = "yyyyDDD hh:mm:ss.SSS a"; millis(parseTime(formatTime(fromMillis(a), p), p)) == a`: millis,
	} {
		t.Run(property, func(t *testing.T) {
			compiled, err := emptyScenario.CompileExpression(property, "a", "b")
			if err != nil {
				t.Fatal(err)
			}
			rapid.Check(t, func(r *rapid.T) {
				env := &expression.Env{Fields: []value.Value{values.Draw(r, "a"), values.Draw(r, "b")}}
				if isTrue, err := compiled.EvalCondition(env); !isTrue {
					r.Fatalf("the property is false for %s: %v", env.Fields, err)
				}
			})
		})
	}
}
