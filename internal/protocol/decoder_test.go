package protocol

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/tsuna/gohbase/pb"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/filter"
	"github.com/hbrun/hbrun/internal/protocol/hbase2pb"
	"github.com/hbrun/hbrun/internal/protocol/protofield"
)

// These tests encode their input with gohbase's generated code, as an independent client would.

const regionText = `region {type: REGION_NAME value: "region"} `

func encodeText(t *testing.T, message proto.Message, text string) Payload {
	t.Helper()
	if err := prototext.Unmarshal([]byte(text), message); err != nil {
		t.Fatal(err)
	}
	return MarshalPayload(message)
}

func getError[T any](_ T, err error) error { return err }

func assertDecoded[T any](t *testing.T, expected, actual T, err error) {
	t.Helper()
	if diff := cmp.Diff(expected, actual, cmpopts.EquateEmpty()); diff != "" || err != nil {
		t.Errorf("error %v, diff (-expected +actual):\n%s", err, diff)
	}
}

func TestDecodersNameUnsupportedFields(t *testing.T) {
	decodeGet := func(fields string) error {
		return getError(DecodeGetRequest(encodeText(t, &pb.GetRequest{}, regionText+`get {row: "r" `+fields+`}`)))
	}
	decodeScan := func(fields string) error {
		return getError(DecodeScanRequest(encodeText(t, &pb.ScanRequest{}, regionText+fields)))
	}
	decodePut := func(fields, requestFields string) error {
		return getError(DecodeMutateRequest(encodeText(t, &pb.MutateRequest{}, regionText+`mutation {row: "r" mutate_type: PUT `+fields+`}`+requestFields)))
	}
	decodeFilter := func(message proto.Message) error { return getError(DecodeFilter(pb.MustMarshal(wrapFilter(message)))) }
	extendedFilter := &pb.FirstKeyOnlyFilter{}
	extendedFilter.ProtoReflect().SetUnknown([]byte(protofield.Message(nil).AppendUint(7, 0)))
	var deepFilter filter.Filter = &filter.FirstKeyOnly{}
	for range maxFilterDepth {
		deepFilter = &filter.Skip{Filter: deepFilter}
	}
	const columnValue = `column_value {family: "f" qualifier_value {qualifier: "q" `

	for feature, err := range map[string]error{
		"Get.closest_row_before":        decodeGet(`closest_row_before: true`),
		"attribute VISIBILITY":          decodeScan(`scan {attribute {name: "VISIBILITY"}}`),
		"the filter com.example.Mine":   decodeGet(`filter {name: "com.example.Mine"}`),
		"attribute acl":                 decodePut(`attribute {name: "acl"}`, ""),
		"QualifierValue.tags":           decodePut(columnValue+`tags: "t"}}`, ""),
		"Condition.compare_type":        decodePut("", `condition {row: "r" family: "f" qualifier: "q" compare_type: NO_OP comparator {name: "c"}}`),
		"field 99 of MultiRequest":      getError(DecodeMultiRequest(Payload{Message: protofield.Message(nil).AppendUint(99, 0)})),
		"Result.stale":                  getError(DecodeMutateResponse(encodeText(t, &pb.MutateResponse{}, `result {stale: true}`))),
		"ScanResponse.results":          getError(DecodeScanResponse(encodeText(t, &pb.ScanResponse{}, `results {}`))),
		"PageFilter(-1)":                decodeFilter(&pb.PageFilter{PageSize: new(int64(-1))}),
		"field 7 of FirstKeyOnlyFilter": decodeFilter(extendedFilter),
		"deeper than 100":               getError(DecodeFilter(EncodeFilter(deepFilter))),
	} {
		if unsupported, ok := errors.AsType[*hbase.UnsupportedError](err); !ok || !strings.Contains(unsupported.Feature, feature) {
			t.Errorf("error %v, expected an UnsupportedError that names %s", err, feature)
		}
	}
}

func TestDecodersRejectMalformedInput(t *testing.T) {
	otherRow := EncodeMutateRequest(MutateRequest{Region: testRegion, Mutation: hbase.Mutation{Row: []byte("a"), Cells: newRow("b")}})
	for problem, err := range map[string]error{
		"requires region and get":      getError(DecodeGetRequest(Payload{})),
		"requires region and mutation": getError(DecodeMutateRequest(Payload{})),
		"requires scanner_id":          getError(DecodeScanRequest(Payload{})),
		"the row of a cell differs":    getError(DecodeMutateRequest(otherRow)),
		"exactly one of":               getError(DecodeMultiRequest(encodeText(t, &pb.MultiRequest{}, `regionAction {`+regionText+`action {}}`))),
		"more_results_in_region":       getError(DecodeScanResponse(Payload{})),
		"more cells":                   getError(DecodeGetResponse(Payload{Cells: newRow("a")})),
		`expected "PBUF"`:              getError(DecodeMasterZNode([]byte("host,1,2"))),
		"host,port,startcode":          getError(ParseServerName("host,70000,2")),
	} {
		if !errors.Is(err, ErrMalformed) || !strings.Contains(err.Error(), problem) {
			t.Errorf("error %v, expected ErrMalformed with %q", err, problem)
		}
	}
}

func TestDecodeMutateRequestConvertsInlineCells(t *testing.T) {
	row, family := []byte("r"), []byte("f")
	for fields, expected := range map[string]hbase.Mutation{
		`mutate_type: PUT timestamp: 5 durability: SKIP_WAL column_value {family: "f"
			qualifier_value {qualifier: "a" value: "1"} qualifier_value {qualifier: "b" value: "2" timestamp: 7}}`: {
			Kind: hbase.Put, Cells: hbase.Block{}.AppendKeyValue(row, family, []byte("a"), 5, hbase.TypePut, []byte("1")).
				AppendKeyValue(row, family, []byte("b"), 7, hbase.TypePut, []byte("2")),
		},
		`mutate_type: DELETE timestamp: 5 column_value {family: "f"
			qualifier_value {qualifier: "a"} qualifier_value {qualifier: "b" timestamp: 7 delete_type: DELETE_FAMILY_VERSION}}`: {
			Kind: hbase.Delete, Cells: hbase.Block{}.AppendKeyValue(row, family, []byte("a"), hbase.LatestTimestamp, hbase.TypeDeleteVersion, nil).
				AppendKeyValue(row, family, nil, 7, hbase.TypeDeleteFamilyVersion, nil),
		},
		`mutate_type: APPEND time_range {from: 0 to: 9223372036854775807} attribute {name: "_rr_" value: "\xFF"}
			column_value {family: "f" qualifier_value {value: "x"}}`: {
			Kind: hbase.Append, Cells: hbase.Block{}.AppendKeyValue(row, family, nil, hbase.LatestTimestamp, hbase.TypePut, []byte("x")),
		},
	} {
		expected.Row, expected.Timestamp = row, hbase.LatestTimestamp
		actual, err := DecodeMutateRequest(encodeText(t, &pb.MutateRequest{}, regionText+`mutation {row: "r" `+fields+`}`))
		assertDecoded(t, expected, actual.Mutation, err)
	}
}

func TestDecodeScanRequestAppliesHBaseDefaults(t *testing.T) {
	actual, err := DecodeScanRequest(encodeText(t, &pb.ScanRequest{}, regionText+`scan {
		start_row: "a" stop_row: "a" cache_blocks: false caching: 9 batch_size: 0 time_range {from: 3}
		column {family: "f" qualifier: "x"} column {family: "g"} column {family: "f"} column {family: "g" qualifier: ["y", "z"]}
		attribute {name: "_raw_" value: "\x00"}}`))
	assertDecoded(t, ScanRequest{Region: testRegion, MaxRows: 1, Scan: hbase.Scan{
		Start: []byte("a"), Stop: []byte("a"), IncludeStart: true, IncludeStop: true,
		Query: hbase.Query{Versions: 1, TimeRange: hbase.TimeRange{From: 3, To: math.MaxInt64}, Columns: []hbase.Column{
			{Family: []byte("f"), WholeFamily: true}, {Family: []byte("g"), Qualifier: []byte("y")}, {Family: []byte("g"), Qualifier: []byte("z")},
		}},
	}}, actual, err)
}

func TestDecodeFilterAcceptsAllFuzzyMaskFormats(t *testing.T) {
	var expected filter.Filter = &filter.FuzzyRow{Keys: []filter.FuzzyKey{{Key: []byte("a\x00"), Mask: []byte{0, 1}}}}
	for mask, isV2 := range map[string]bool{"\x00\x01": true, "\xFF\x02": true, "\xFF\x00": false} {
		message := &hbase2pb.FuzzyRowFilter{IsMaskV2: &isV2, FuzzyKeysData: []*pb.BytesBytesPair{{First: []byte("ab"), Second: []byte(mask)}}}
		actual, err := DecodeFilter(pb.MustMarshal(wrapFilter(message)))
		assertDecoded(t, expected, actual, err)
	}
}

func TestGeneratedCodeDecodesResponses(t *testing.T) {
	page := ScanResponse{ScannerID: 4, ScanPage: hbase.ScanPage{Cells: append(newRow("a"), newRow("b")...), Partial: true}}
	multi := MultiResponse{Regions: []RegionResult{{Actions: []ActionResult{{Index: 2, Cells: newRow("a")}}, Exception: &Exception{Class: "a.B", Message: "m"}}}}
	for _, test := range []struct {
		payload  Payload
		message  proto.Message
		expected string
	}{
		{EncodeScanResponse(page), &pb.ScanResponse{}, `cells_per_result: [1, 1] partial_flag_per_result: [false, true]
			scanner_id: 4 more_results: true more_results_in_region: true heartbeat_message: false`},
		{EncodeScanResponse(ScanResponse{}), &pb.ScanResponse{}, `scanner_id: 0 more_results: true more_results_in_region: true heartbeat_message: true`},
		{EncodeMultiResponse(multi), &pb.MultiResponse{}, `regionActionResult {
			resultOrException {index: 2 result {associated_cell_count: 1}} exception {name: "a.B" value: "a.B: m"}}`},
	} {
		actual := proto.Clone(test.message)
		err := proto.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(test.payload.Message, actual)
		encodeText(t, test.message, test.expected)
		if err != nil || !proto.Equal(actual, test.message) {
			t.Errorf("message %v and error %v, expected %v", actual, err, test.message)
		}
	}
}

func TestZNodeWithoutOpenServerDecodesAsZero(t *testing.T) {
	opening := &pb.MetaRegionServer{Server: EncodeServerName(ServerName{Address: "host:1"}), State: new(pb.RegionState_OPENING)}
	for _, data := range [][]byte{nil, []byte("\xFF\x00\x00\x00\x01x"), marshalZNode(opening)} {
		actual, err := DecodeMetaZNode(data)
		assertDecoded(t, ServerName{}, actual, err)
	}
}
