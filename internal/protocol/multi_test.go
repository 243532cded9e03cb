package protocol

import (
	"errors"
	"slices"
	"testing"

	"github.com/tsuna/gohbase/pb"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/testutil/errtest"
)

// decodeExecutableMultiRequest also returns the errors of single actions, which cannot be encoded again.
func decodeExecutableMultiRequest(payload Payload) (MultiRequest, error) {
	request, err := DecodeMultiRequest(payload)
	for _, region := range request.Regions {
		err = errors.Join(err, region.Err)
		for _, action := range region.Actions {
			err = errors.Join(err, action.Err)
		}
	}
	return request, err
}

func TestUnsupportedActionFailsAloneAndConsumesItsCells(t *testing.T) {
	const unsupportedPut = `action {mutation {mutate_type: PUT attribute {name: "VISIBILITY"} associated_cell_count: 1} index: 7} `
	payload := encodeText(t, &pb.MultiRequest{}, `regionAction {`+regionText+`atomic: true `+unsupportedPut+`}
		regionAction {`+regionText+unsupportedPut+`action {index: 8 mutation {mutate_type: PUT associated_cell_count: 1}}}
		regionAction {`+regionText+`atomic: true action {get {row: "r"}}}`)
	payload.Cells = slices.Concat(newRow("a"), newRow("b"), newRow("c"))
	request, err := DecodeMultiRequest(payload)
	if err != nil {
		t.Fatal(err)
	}
	independent := request.Regions[1]
	errtest.AssertErrorContains(t, request.Regions[0].Err, "VISIBILITY")
	errtest.AssertErrorContains(t, independent.Actions[0].Err, "VISIBILITY")
	errtest.AssertErrorContains(t, request.Regions[2].Err, "not a Get")
	assertDecoded(t, 7, independent.Actions[0].Index, independent.Err)
	assertDecoded(t, newRow("c"), independent.Actions[1].Mutation.Cells, independent.Actions[1].Err)
}

func TestDecodeMultiRequestMovesLegacyConditionToRegion(t *testing.T) {
	decodeRequest := func(row string) (MultiRequest, error) {
		return decodeExecutableMultiRequest(encodeText(t, &pb.MultiRequest{}, `
			regionAction {`+regionText+`atomic: true action {mutation {row: "r" mutate_type: DELETE}}}
			condition {row: "`+row+`" family: "f" qualifier: "q" compare_type: LESS
				comparator {name: "org.apache.hadoop.hbase.filter.BinaryPrefixComparator" serialized_comparator: "\n\x03\n\x01v"}}`))
	}
	request, err := decodeRequest("r")
	expected := &hbase.Check{Family: []byte("f"), Qualifier: []byte("q"), Value: []byte("v"), Operator: hbase.CheckLess}
	assertDecoded(t, expected, request.Regions[0].Check, err)
	assertDecoded(t, true, request.HasLegacyCheck, nil)
	multiRequestCodec.assertRoundTrip(t, request)
	errtest.AssertErrorContains(t, getError(decodeRequest("other")), "<r> doesn't match the original one <other>")
}
