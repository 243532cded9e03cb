package protocol

import (
	"cmp"
	"errors"
	"slices"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol/protofield"
)

// Fields of MultiRequest, RegionAction and Action.
const (
	multiRequestRegion     = 1
	multiRequestNonceGroup = 2
	multiRequestCondition  = 3
	regionActionAtomic     = 2
	regionActionAction     = 3
	regionActionCondition  = 4
	actionIndex            = 1
	actionMutation         = 2
	actionGet              = 3
)

// MultiRequest is the request of MultiMethod.
type MultiRequest struct {
	Regions    []RegionAction
	NonceGroup uint64
	// HasLegacyCheck is true if the Check of the only region is a field of the request itself, as clients
	// before 2.4 send it. They expect its result in MultiResponse.Processed.
	HasLegacyCheck bool
}

// A RegionAction lists actions on one region. They are independent unless IsAtomic or Check is set,
// which requires that all are mutations.
type RegionAction struct {
	Region   RegionSpecifier
	Actions  []Action
	IsAtomic bool
	Check    *hbase.Check // on the row of the actions
	// Err is set by the decoder if atomic or conditional actions cannot be executed.
	Err error
}

// An Action has either a Get, or a Mutation without a Check.
type Action struct {
	Index    uint32 // identifies the action in the response
	Get      *Get
	Mutation *hbase.Mutation
	Nonce    uint64 // of the Mutation
	// Err replaces Get and Mutation if the action is well-formed, but invalid or unsupported.
	Err error
}

// EncodeMultiRequest is the inverse of DecodeMultiRequest. MultiBatch encodes without allocating.
func EncodeMultiRequest(request MultiRequest) Payload {
	var batch MultiBatch
	var requestFields protofield.Message
	for _, region := range request.Regions {
		batch.BeginRegion(region.Region)
		if region.IsAtomic {
			batch.message = batch.message.AppendBool(regionActionAtomic, true)
		}
		for _, action := range region.Actions {
			batch.appendAction(action)
		}
		var row []byte
		if len(region.Actions) > 0 && region.Check != nil {
			row = region.Actions[0].Mutation.Row
		}
		switch {
		case region.Check == nil:
		case request.HasLegacyCheck:
			requestFields = appendCondition(requestFields, multiRequestCondition, row, region.Check)
		default:
			batch.message = appendCondition(batch.message, regionActionCondition, row, region.Check)
		}
	}
	if request.NonceGroup != 0 {
		requestFields = requestFields.AppendUint(multiRequestNonceGroup, request.NonceGroup)
	}
	payload := batch.FinishRequest()
	payload.Message = append(payload.Message, requestFields...)
	return payload
}

func (b *MultiBatch) appendAction(action Action) {
	if action.Get == nil {
		m, offsets := beginAction(b.message, action.Index, actionMutation)
		b.message, b.cells = endAction(appendMutation(m, action.Mutation, action.Nonce), offsets), append(b.cells, action.Mutation.Cells...)
		return
	}
	query := EncodeGetQuery(action.Get.Query)
	if action.Get.ExistenceOnly {
		query = GetQuery(protofield.Message(query).AppendBool(getExistenceOnly, true))
	}
	b.appendGet(action.Index, action.Get.Row, query)
}

// DecodeMultiRequest validates and decodes a MultiRequest. An invalid or unsupported action does not
// fail the request; see Action.Err and RegionAction.Err.
func DecodeMultiRequest(payload Payload) (request MultiRequest, _ error) {
	d := multiDecoder{cells: payload.Cells}
	var condition []byte
	for field := range d.IterateFields(payload.Message) {
		switch field.Number {
		case multiRequestRegion:
			request.Regions = append(request.Regions, d.decodeRegionAction(field.Bytes))
		case multiRequestNonceGroup:
			request.NonceGroup = field.Uint
		case multiRequestCondition:
			condition = field.Bytes
		default:
			d.checkUnhandledField("MultiRequest", field)
		}
	}
	if condition != nil && d.Require(len(request.Regions) == 1, "MultiRequest.condition requires exactly one RegionAction") {
		request.HasLegacyCheck = true
		d.finishAtomicAction(&request.Regions[0], condition)
	}
	return request, d.finishPayload()
}

type multiDecoder struct {
	decoder
	mutations []hbase.Mutation // allocated together, because a request can have thousands
}

// isolateError calls decode, and returns the error that it records unless that is ErrMalformed. With a
// returned error, the decoder has the same state as before the call.
func (d *decoder) isolateError(decode func()) error {
	initial := *d
	decode()
	err := d.Err()
	if err == nil || initial.Err() != nil || errors.Is(err, ErrMalformed) {
		return nil
	}
	*d = initial
	return err
}

func (d *multiDecoder) decodeRegionAction(message []byte) (region RegionAction) {
	const maxPreallocatedActions = 1 << 16 // the count is not validated yet
	actionCount := 0
	for field := range d.IterateFields(message) {
		if field.Number == regionActionAction {
			actionCount++
		}
	}
	region.Actions = slices.Grow(region.Actions, min(actionCount, maxPreallocatedActions))
	var condition []byte
	for field := range d.IterateFields(message) {
		switch field.Number {
		case requestRegion:
			region.Region = d.decodeRegion(field.Bytes)
		case regionActionAtomic:
			region.IsAtomic = field.Uint != 0
		case regionActionAction:
			region.Actions = append(region.Actions, d.decodeAction(field.Bytes))
		case regionActionCondition:
			condition = field.Bytes
		default:
			d.checkUnhandledField("RegionAction", field)
		}
	}
	d.Require(region.Region.Name != nil, "RegionAction requires region")
	if region.IsAtomic || condition != nil {
		d.finishAtomicAction(&region, condition)
	}
	return region
}

// finishAtomicAction sets region.Check, if there is a condition, and region.Err.
func (d *decoder) finishAtomicAction(region *RegionAction, condition []byte) {
	var row []byte
	if condition != nil {
		region.Err = cmp.Or(region.Err, d.isolateError(func() { region.Check, row = d.decodeCondition(condition) }))
	}
	for i := 0; region.Err == nil && i < len(region.Actions); i++ {
		switch action := &region.Actions[i]; {
		case action.Mutation == nil:
			region.Err = cmp.Or[error](action.Err, &hbase.RequestError{Class: hbase.DoNotRetry, Message: "Atomic put and/or delete only, not a Get"})
		case condition != nil:
			region.Err = checkConditionRow(row, action.Mutation)
		}
	}
}

func (d *multiDecoder) decodeAction(message []byte) (action Action) {
	var get, mutation []byte
	action.Err = d.isolateError(func() {
		for field := range d.IterateFields(message) {
			switch field.Number {
			case actionIndex:
				action.Index = uint32(field.Uint)
			case actionGet:
				get = field.Bytes
			case actionMutation:
				mutation = field.Bytes
			default:
				d.checkUnhandledField("Action", field, fieldRule{4, "service_call", rejectAlways})
			}
		}
		switch {
		case !d.Require((get == nil) != (mutation == nil), "Action requires exactly one of get and mutation"):
		case get != nil:
			action.Get = new(d.decodeGet(get))
		default:
			action.Mutation = d.allocateMutation()
			*action.Mutation, action.Nonce = d.decodeMutation(mutation)
		}
	})
	if action.Err != nil {
		d.consumeCells(d.FindField(d.FindField(message, actionMutation).Bytes, mutationCellCount).Uint)
		return Action{Index: uint32(d.FindField(message, actionIndex).Uint), Err: action.Err}
	}
	return action
}

func (d *multiDecoder) allocateMutation() *hbase.Mutation {
	const maxAllocationCount = 256
	if len(d.mutations) == cap(d.mutations) {
		d.mutations = make([]hbase.Mutation, 0, min(2*cap(d.mutations)+2, maxAllocationCount))
	}
	d.mutations = d.mutations[:len(d.mutations)+1]
	return &d.mutations[len(d.mutations)-1]
}
