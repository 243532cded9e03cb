package protocol

import (
	"math/rand/v2"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol/protofield"
)

// Fields of MutateRequest and MutateResponse.
const (
	mutateRequestMutation   = 2
	mutateRequestCondition  = 3
	mutateRequestNonceGroup = 4
	mutateResponseResult    = 1
	mutateResponseProcessed = 2
)

// A Nonce lets a server detect a retried request. The zero value means no nonce.
type Nonce struct {
	Group, Value uint64
}

// NewNonce returns a random nonce whose Value is not zero.
func NewNonce() Nonce { return Nonce{Group: rand.Uint64(), Value: rand.Uint64() | 1} }

// MutateRequest is the request of MutateMethod.
type MutateRequest struct {
	Region   RegionSpecifier
	Mutation hbase.Mutation
	Nonce    Nonce // a server uses it only for an increment or an append
}

// MutateResponse is the response of MutateMethod.
type MutateResponse struct {
	Processed bool        // whether the Check was true; undefined for a mutation without one
	Cells     hbase.Block // the result of an increment or an append
	// HasEmptyResult distinguishes a result without cells from no result, which a client returns as null.
	HasEmptyResult bool
}

// EncodeMutateRequest is the inverse of DecodeMutateRequest. The payload aliases the mutation's cells.
func EncodeMutateRequest(request MutateRequest) Payload {
	mutation := &request.Mutation
	m, offset := newRequestMessage(request.Region, len(mutation.Row)).BeginNested(mutateRequestMutation)
	m = appendMutation(m, mutation, request.Nonce.Value).EndNested(offset)
	if mutation.Check != nil {
		m = appendCondition(m, mutateRequestCondition, mutation.Row, mutation.Check)
	}
	if request.Nonce.Group != 0 {
		m = m.AppendUint(mutateRequestNonceGroup, request.Nonce.Group)
	}
	return Payload{Message: m, Cells: mutation.Cells}
}

// DecodeMutateRequest validates and decodes a MutateRequest.
func DecodeMutateRequest(payload Payload) (request MutateRequest, _ error) {
	d := decoder{cells: payload.Cells}
	var condition []byte
	for field := range d.IterateFields(payload.Message) {
		switch field.Number {
		case requestRegion:
			request.Region = d.decodeRegion(field.Bytes)
		case mutateRequestMutation:
			request.Mutation, request.Nonce.Value = d.decodeMutation(field.Bytes)
		case mutateRequestCondition:
			condition = field.Bytes
		case mutateRequestNonceGroup:
			request.Nonce.Group = field.Uint
		default:
			d.checkUnhandledField("MutateRequest", field)
		}
	}
	d.Require(request.Region.Name != nil && request.Mutation.Row != nil, "MutateRequest requires region and mutation")
	if condition != nil {
		var row []byte
		request.Mutation.Check, row = d.decodeCondition(condition)
		d.RecordError(checkConditionRow(row, &request.Mutation))
	}
	return request, d.finishPayload()
}

// EncodeMutateResponse is the inverse of DecodeMutateResponse.
func EncodeMutateResponse(response MutateResponse) Payload {
	m := protofield.Message(nil).AppendBool(mutateResponseProcessed, response.Processed)
	if len(response.Cells) > 0 || response.HasEmptyResult {
		m = appendResult(m, mutateResponseResult, response.Cells)
	}
	return Payload{Message: m, Cells: response.Cells}
}

// DecodeMutateResponse validates and decodes a MutateResponse.
func DecodeMutateResponse(payload Payload) (MutateResponse, error) {
	d := decoder{cells: payload.Cells}
	result := d.FindField(payload.Message, mutateResponseResult)
	response := MutateResponse{Processed: d.FindField(payload.Message, mutateResponseProcessed).Uint != 0, Cells: d.decodeResult(result.Bytes)}
	response.HasEmptyResult = result.Number != 0 && len(response.Cells) == 0
	return response, d.finishPayload()
}
