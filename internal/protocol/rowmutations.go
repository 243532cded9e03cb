package protocol

import (
	"cmp"
	"fmt"

	"github.com/hbrun/hbrun/internal/hbase"
)

// EncodeRowMutationsRequest returns the request of MultiMethod for a mutation of the kind
// hbase.RowMutations. usesLegacyCheck is MultiRequest.HasLegacyCheck.
func EncodeRowMutationsRequest(region RegionSpecifier, mutation *hbase.Mutation, usesLegacyCheck bool) Payload {
	action := RegionAction{Region: region, IsAtomic: true, Check: mutation.Check}
	for i := range mutation.Parts {
		action.Actions = append(action.Actions, Action{Index: uint32(i), Mutation: &mutation.Parts[i]})
	}
	return EncodeMultiRequest(MultiRequest{Regions: []RegionAction{action}, HasLegacyCheck: usesLegacyCheck})
}

// DecodeRowMutationsResponse decodes the response to EncodeRowMutationsRequest. If it contains an
// exception, the error is that *Exception.
func DecodeRowMutationsResponse(payload Payload) (result MutateResponse, _ error) {
	response, err := DecodeMultiResponse(payload)
	if err != nil {
		return result, err
	}
	if len(response.Regions) != 1 {
		return result, fmt.Errorf("%w: MultiResponse has %d regions, expected 1", ErrMalformed, len(response.Regions))
	}
	region := response.Regions[0]
	result.Processed = *cmp.Or(region.Processed, response.Processed, new(false))
	for _, action := range region.Actions {
		region.Exception, result.Cells = cmp.Or(region.Exception, action.Exception), append(result.Cells, action.Cells...)
	}
	if region.Exception != nil {
		return MutateResponse{}, region.Exception
	}
	return result, nil
}
