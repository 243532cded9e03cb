package codec_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/big"
	"os"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/hbrun/hbrun/internal/lang/codec"
	"github.com/hbrun/hbrun/internal/lang/value"
)

const schemaDirectory = "../../../testdata/recorded/schemas/"

// TestMain sets the default seed of the property tests; -rapid.seed overrides it.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func requireNoError(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newIntGenerator(bits int) *rapid.Generator[value.Value] {
	return rapid.Map(rapid.Int64Range(math.MinInt64>>(64-bits), math.MaxInt64>>(64-bits)), value.NewInt)
}

// compareValues compares text as decimals if typeName is numeric.
func compareValues(t *rapid.T, typeName string, a, b value.Value) int {
	if typeName == "numeric" {
		x, isValidX := new(big.Rat).SetString(a.GetText())
		y, isValidY := new(big.Rat).SetString(b.GetText())
		if !isValidX || !isValidY {
			t.Fatalf("%s or %s is not a decimal", a, b)
		}
		return x.Cmp(y)
	}
	order, err := value.Compare(a, b)
	requireNoError(t, err)
	return order
}

func TestOrderedValuesRoundTripAndSort(t *testing.T) {
	for typeName, values := range map[string]*rapid.Generator[value.Value]{
		"int8": newIntGenerator(8), "int16": newIntGenerator(16), "int32": newIntGenerator(32), "int64": newIntGenerator(64),
		"float32": rapid.Map(rapid.Float32(), func(f float32) value.Value { return value.NewFloat(float64(f)) }),
		"float64": rapid.Map(rapid.Float64(), value.NewFloat),
		"numeric": rapid.Custom(func(r *rapid.T) value.Value {
			return value.NewText(fmt.Sprintf("%de%d", rapid.Int64().Draw(r, "unscaled"), rapid.IntRange(-5000, 5000).Draw(r, "exponent")))
		}),
		"string": rapid.Map(rapid.String(), func(text string) value.Value { return value.NewText(strings.ReplaceAll(text, "\x00", "")) }),
		"blob":   rapid.Map(rapid.SliceOfN(rapid.Byte(), 9, 9), value.NewBytes),
	} {
		t.Run(typeName, rapid.MakeCheck(func(r *rapid.T) {
			isDescending, inputs := rapid.Bool().Draw(r, "isDescending"), []value.Value{values.Draw(r, "a"), values.Draw(r, "b")}
			var encoded [2][]byte
			for i, input := range inputs {
				var err error
				encoded[i], err = codec.AppendOrdered(nil, typeName, input, isDescending)
				requireNoError(r, err)
				decoded, length, err := codec.DecodeOrdered(append(bytes.Clone(encoded[i]), "suffix"...))
				if err != nil || length != len(encoded[i]) || compareValues(r, typeName, decoded, input) != 0 {
					r.Fatalf("%s is encoded as %x, and decoded as %s with length %d: %v", input, encoded[i], decoded, length, err)
				}
				if _, _, err := codec.DecodeOrdered(encoded[i][:length-1]); !errors.Is(err, codec.ErrTruncated) {
					r.Fatalf("decoding %x without its last byte returned %v, expected ErrTruncated", encoded[i], err)
				}
			}
			expected := compareValues(r, typeName, inputs[0], inputs[1])
			if isDescending {
				expected = -expected
			}
			if actual := bytes.Compare(encoded[0], encoded[1]); expected != 0 && actual != expected {
				r.Fatalf("the encodings of %s compare as %d, expected %d", inputs, actual, expected)
			}
		}))
	}
}

func TestVariableLengthIntegersReportTheirLength(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		n := rapid.Int64().Draw(r, "n")
		check := func(encoded []byte, decode func([]byte) (int64, int, error)) {
			if actual, length, err := decode(append(bytes.Clone(encoded), 0xFF)); actual != n || length != len(encoded) || err != nil {
				r.Fatalf("%x is decoded as %d with length %d: %v", encoded, actual, length, err)
			}
			if _, _, err := decode(encoded[:len(encoded)-1]); !errors.Is(err, codec.ErrTruncated) {
				r.Fatalf("decoding %x without its last byte returned %v, expected ErrTruncated", encoded, err)
			}
		}
		check(codec.AppendVarint(nil, n), codec.DecodeVarint)
		check(codec.AppendVlong(nil, n), codec.DecodeVlong)
	})
}

func TestDecompressionStopsAtTextLimit(t *testing.T) {
	const memberSize = 1 << 20
	member, err := codec.CompressGzip(make([]byte, memberSize))
	requireNoError(t, err)
	// The invalid suffix shows that the input is not read to its end.
	input := append(bytes.Repeat(member, 2*value.MaxTextLength/memberSize), "invalid"...)
	if _, err := codec.DecompressGzip(input); !errors.Is(err, value.ErrTextTooLong) {
		t.Errorf("DecompressGzip returned %v, expected ErrTextTooLong", err)
	}
}

func readOrderSchemas(t rapid.TB) (codec.ProtobufMessage, *codec.AvroType) {
	protobufSchema, err := codec.ReadProtobufSchema(schemaDirectory + "order.proto")
	requireNoError(t, err)
	message, err := protobufSchema.FindMessage("Order")
	requireNoError(t, err)
	avroType, err := codec.ReadAvroSchema(schemaDirectory + "order.avsc")
	requireNoError(t, err)
	return message, avroType
}

func TestSchemaValuesRoundTripDeterministically(t *testing.T) {
	message, avroType := readOrderSchemas(t)
	rapid.Check(t, func(r *rapid.T) {
		counts := value.FromNative(rapid.MapOf(rapid.String(), rapid.Int32()).Draw(r, "counts"))
		token := value.NewBytes(rapid.SliceOf(rapid.Byte()).Draw(r, "token"))
		order := value.NewShape("id", "counts", "token").NewMapping(newIntGenerator(64).Draw(r, "id"), counts, token)
		check := func(encode func(value.Value) ([]byte, error), decode func([]byte) (value.Value, error)) {
			encoded, err := encode(order)
			requireNoError(r, err)
			decoded, err := decode(encoded)
			requireNoError(r, err)
			for i, name := range order.GetMap().GetNames() {
				actual, _ := decoded.GetMap().LookupValue(name)
				if isEqual, _ := value.Equal(actual, order.GetMap().GetValueAt(i)); !isEqual {
					r.Fatalf("%s of %s is decoded as %s", name, order, actual)
				}
			}
			if again, err := encode(decoded); !bytes.Equal(again, encoded) {
				r.Fatalf("%s is encoded as %x and then as %x: %v", order, encoded, again, err)
			}
		}
		check(message.EncodeValue, message.DecodeValue)
		check(func(v value.Value) ([]byte, error) { return avroType.AppendValue(nil, v, time.UTC) }, func(encoded []byte) (value.Value, error) {
			decoded, _, err := avroType.DecodeValue(encoded, time.UTC)
			return decoded, err
		})
	})
}

func FuzzDecodersConsumeAtMostTheirInput(f *testing.F) {
	message, avroType := readOrderSchemas(f)
	for _, seed := range []string{"", "\x22\xFF\x01", "\x37\x80\x00", "\x08\x07\x6A\x02\x20\x01", "\x02\x00\x00\x00\x01\x04\x02a\x02\x00\x00\x00ab\x00\x00\x00\x02\x01\x00"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		_, orderedLength, _ := codec.DecodeOrdered(input)
		_, vlongLength, _ := codec.DecodeVlong(input)
		_, avroLength, _ := avroType.DecodeValue(input, time.UTC)
		if length := max(orderedLength, vlongLength, avroLength); length > len(input) {
			t.Errorf("a decoder consumed %d of %d bytes", length, len(input))
		}
		if decoded, err := message.DecodeValue(input); err == nil {
			_, err = message.EncodeValue(decoded)
			if err != nil && !strings.Contains(err.Error(), "UTF-8") { // proto2 does not validate a string
				t.Errorf("the decoded message %s cannot be encoded: %v", decoded, err)
			}
		}
	})
}
