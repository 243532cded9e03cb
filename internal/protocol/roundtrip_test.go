package protocol

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/tsuna/gohbase/pb"
	"pgregory.net/rapid"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/filter"
)

// A codec pairs an encoder with its decoder, and with a generator of valid values.
type codec[T any] struct {
	generate func(*rapid.T) T
	encode   func(T) Payload
	decode   func(Payload) (T, error)
}

func newCodec[T any](generate func(*rapid.T) T, encode func(T) Payload, decode func(Payload) (T, error)) codec[T] {
	return codec[T]{generate, encode, decode}
}

func newBytesCodec[T any](generate func(*rapid.T) T, encode func(T) []byte, decode func([]byte) (T, error)) codec[T] {
	return newCodec(generate,
		func(value T) Payload { return Payload{Message: encode(value)} },
		func(payload Payload) (T, error) { return decode(payload.Message) })
}

var (
	getRequestCodec     = newCodec(generateGetRequest, EncodeGetRequest, DecodeGetRequest)
	getResponseCodec    = newCodec(generateGetResponse, EncodeGetResponse, DecodeGetResponse)
	mutateRequestCodec  = newCodec(generateMutateRequest, EncodeMutateRequest, DecodeMutateRequest)
	mutateResponseCodec = newCodec(generateMutateResponse, EncodeMutateResponse, DecodeMutateResponse)
	multiRequestCodec   = newCodec(generateMultiRequest, EncodeMultiRequest, decodeExecutableMultiRequest)
	multiResponseCodec  = newCodec(generateMultiResponse, EncodeMultiResponse, DecodeMultiResponse)
	scanRequestCodec    = newCodec(generateScanRequest, EncodeScanRequest, DecodeScanRequest)
	scanResponseCodec   = newCodec(generateScanResponse, EncodeScanResponse, DecodeScanResponse)
	filterCodec         = newBytesCodec(generateFilter, EncodeFilter, DecodeFilter)
	masterZNodeCodec    = newBytesCodec(generateServerName, EncodeMasterZNode, DecodeMasterZNode)
	metaZNodeCodec      = newBytesCodec(generateServerName, EncodeMetaZNode, DecodeMetaZNode)
	serverNameCodec     = newBytesCodec(generateServerName,
		func(server ServerName) []byte { return []byte(server.String()) },
		func(text []byte) (ServerName, error) { return ParseServerName(string(text)) })
	tableDescriptorCodec = newCodec(generateTableDescriptor,
		func(descriptor TableDescriptor) Payload { return MarshalPayload(EncodeTableDescriptor(descriptor)) },
		func(payload Payload) (TableDescriptor, error) {
			var message pb.TableSchema
			unmarshalErr := UnmarshalMessage(payload.Message, &message)
			descriptor, err := DecodeTableDescriptor(&message)
			return descriptor, errors.Join(unmarshalErr, err)
		})
	// DecodeMetaRow requires validated cells, so the row is wrapped in a GetResponse.
	metaRowCodec = newCodec(generateMetaRow,
		func(row MetaRow) Payload { return EncodeGetResponse(GetResponse{Cells: EncodeMetaRow(row, 1)}) },
		func(payload Payload) (MetaRow, error) {
			response, err := DecodeGetResponse(payload)
			if err != nil || len(response.Cells) == 0 {
				return MetaRow{}, ErrMalformed
			}
			return DecodeMetaRow(response.Cells)
		})
)

func (c codec[T]) assertRoundTrip(t rapid.TB, expected T, options ...cmp.Option) {
	t.Helper()
	actual, err := c.decode(c.encode(expected))
	if diff := cmp.Diff(expected, actual, cmpopts.EquateEmpty(), cmp.Options(options)); diff != "" || err != nil {
		t.Fatalf("error %v, diff (-expected +actual):\n%s", err, diff)
	}
}

func (c codec[T]) testRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) { c.assertRoundTrip(t, c.generate(t)) })
}

// fuzzDecoder verifies that the decoder does not panic, and that every value it accepts round-trips.
func (c codec[T]) fuzzDecoder(f *testing.F, options ...cmp.Option) {
	for seed := range 20 {
		payload := c.encode(rapid.Custom(c.generate).Example(seed))
		f.Add(payload.Message, []byte(payload.Cells))
	}
	f.Fuzz(func(t *testing.T, message, cells []byte) {
		if value, err := c.decode(Payload{Message: message, Cells: cells}); err == nil {
			c.assertRoundTrip(t, value, options...)
		}
	})
}

func TestDecodeInvertsEncode(t *testing.T) {
	t.Run("GetRequest", getRequestCodec.testRoundTrip)
	t.Run("GetResponse", getResponseCodec.testRoundTrip)
	t.Run("MutateRequest", mutateRequestCodec.testRoundTrip)
	t.Run("MutateResponse", mutateResponseCodec.testRoundTrip)
	t.Run("MultiRequest", multiRequestCodec.testRoundTrip)
	t.Run("MultiResponse", multiResponseCodec.testRoundTrip)
	t.Run("ScanRequest", scanRequestCodec.testRoundTrip)
	t.Run("ScanResponse", scanResponseCodec.testRoundTrip)
	t.Run("Filter", filterCodec.testRoundTrip)
	t.Run("TableDescriptor", tableDescriptorCodec.testRoundTrip)
	t.Run("MetaRow", metaRowCodec.testRoundTrip)
	t.Run("MasterZNode", masterZNodeCodec.testRoundTrip)
	t.Run("MetaZNode", metaZNodeCodec.testRoundTrip)
	t.Run("ServerName", serverNameCodec.testRoundTrip)
}

func FuzzDecodeGetRequest(f *testing.F)      { getRequestCodec.fuzzDecoder(f) }
func FuzzDecodeGetResponse(f *testing.F)     { getResponseCodec.fuzzDecoder(f) }
func FuzzDecodeMutateRequest(f *testing.F)   { mutateRequestCodec.fuzzDecoder(f) }
func FuzzDecodeMutateResponse(f *testing.F)  { mutateResponseCodec.fuzzDecoder(f) }
func FuzzDecodeMultiRequest(f *testing.F)    { multiRequestCodec.fuzzDecoder(f) }
func FuzzDecodeScanRequest(f *testing.F)     { scanRequestCodec.fuzzDecoder(f) }
func FuzzDecodeFilter(f *testing.F)          { filterCodec.fuzzDecoder(f) }
func FuzzDecodeTableDescriptor(f *testing.F) { tableDescriptorCodec.fuzzDecoder(f) }
func FuzzDecodeMetaRow(f *testing.F)         { metaRowCodec.fuzzDecoder(f) }
func FuzzDecodeMasterZNode(f *testing.F)     { masterZNodeCodec.fuzzDecoder(f) }
func FuzzDecodeMetaZNode(f *testing.F)       { metaZNodeCodec.fuzzDecoder(f) }
func FuzzParseServerName(f *testing.F)       { serverNameCodec.fuzzDecoder(f) }

// ParseException normalizes arbitrary text, so only the class of an exception must round-trip.
func FuzzDecodeMultiResponse(f *testing.F) {
	multiResponseCodec.fuzzDecoder(f, cmpopts.IgnoreFields(Exception{}, "Message", "Cause"))
}

// The encoder regroups results by row, which can change LastResult.
func FuzzDecodeScanResponse(f *testing.F) {
	scanResponseCodec.fuzzDecoder(f, cmpopts.IgnoreFields(ScanResponse{}, "LastResult"))
}

func TestFilterGeneratorCoversEveryFilter(t *testing.T) {
	for _, name := range filter.ListNames() {
		if !slices.ContainsFunc(leafFilterSources, func(source string) bool { return strings.HasPrefix(source, name+"(") }) {
			t.Errorf("leafFilterSources has no %s", name)
		}
	}
}

func TestCorruptCellsAreRejectedOrSafeToRead(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		payload := EncodeGetResponse(GetResponse{Cells: slices.Concat(newRow("a"), newRow("a"))})
		payload.Cells[rapid.IntRange(0, len(payload.Cells)-1).Draw(t, "offset")] ^= rapid.ByteMin(1).Draw(t, "mask")
		payload.Cells = payload.Cells[:len(payload.Cells)-rapid.IntRange(0, 1).Draw(t, "truncated bytes")]
		response, err := DecodeGetResponse(payload)
		if err != nil {
			return
		}
		var rebuilt hbase.Block
		for cell := range response.Cells.IterateCells() {
			rebuilt = rebuilt.AppendKeyValue(cell.GetRow(), cell.GetFamily(), cell.GetQualifier(), cell.GetTimestamp(), cell.GetType(), cell.GetValue())
		}
		if !slices.Equal(rebuilt, payload.Cells) {
			t.Fatalf("accepted the block %q, whose cells re-encode as %q", payload.Cells, rebuilt)
		}
	})
}

func TestParseException(t *testing.T) {
	for stackTrace, expected := range map[string]Exception{
		"a.B: message\n\tat a.C.d(C.java:1)":           {Class: "a.B", Message: "message"},
		"a.B: a.B: forwarded":                          {Class: "a.B", Message: "forwarded"},
		"a.B\n\tat a.C":                                {Class: "a.B"},
		"message\n\tat a.C\nCaused by: a.D: cause\n\t": {Class: "a.B", Message: "message", Cause: "a.D: cause"},
	} {
		if actual := *ParseException("a.B", stackTrace); actual != expected {
			t.Errorf("%q: actual %#v, expected %#v", stackTrace, actual, expected)
		}
	}
}
