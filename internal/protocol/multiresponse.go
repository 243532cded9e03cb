package protocol

import (
	"slices"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol/protofield"
)

// Fields of MultiResponse, RegionActionResult and ResultOrException.
const (
	multiResponseRegion    = 1
	multiResponseProcessed = 2
	regionResultAction     = 1
	regionResultException  = 2
	regionResultProcessed  = 3
	actionResultIndex      = 1
	actionResultResult     = 2
	actionResultException  = 3
	actionResultService    = 4
)

// MultiResponse is the response of MultiMethod.
type MultiResponse struct {
	Regions []RegionResult // in the order of the request
	// Processed replaces RegionResult.Processed for clients before 2.4. It is the result of a legacy
	// check, true after any other atomic action, and nil otherwise.
	Processed *bool
}

// A RegionResult is the result of a RegionAction.
type RegionResult struct {
	Actions   []ActionResult
	Exception *Exception // applies to every action that is not in Actions
	// Processed is whether atomic or conditional actions were applied. It must be nil for independent ones.
	Processed *bool
}

// An ActionResult has at most one of Cells, Exists, Exception and HasNoResult.
type ActionResult struct {
	Index     uint32
	Cells     hbase.Block
	Exists    *bool // the result of a Get with ExistenceOnly
	Exception *Exception
	// HasNoResult omits even an empty result, so that a client reads Processed instead.
	HasNoResult bool
}

// NewAtomicResult returns the result of actionCount atomic or conditional actions. They are numbered
// by position, and the first has all cells.
func NewAtomicResult(actionCount int, result hbase.MutationResult) RegionResult {
	region := RegionResult{Actions: make([]ActionResult, actionCount), Processed: &result.Applied}
	for i := range region.Actions {
		region.Actions[i] = ActionResult{Index: uint32(i), HasNoResult: true}
	}
	if len(result.Cells) > 0 {
		region.Actions[0] = ActionResult{Cells: result.Cells}
	}
	return region
}

// EncodeMultiResponse is the inverse of DecodeMultiResponse.
func EncodeMultiResponse(response MultiResponse) Payload {
	const typicalResultSize = 12
	messageSize, cellSize := 0, 0
	for _, region := range response.Regions {
		messageSize += typicalResultSize * (1 + len(region.Actions))
		for i := range region.Actions {
			cellSize += len(region.Actions[i].Cells)
		}
	}
	m, cells := make(protofield.Message, 0, messageSize), slices.Grow(hbase.Block(nil), cellSize)
	var regionOffset, actionOffset int
	for _, region := range response.Regions {
		m, regionOffset = m.BeginNested(multiResponseRegion)
		for _, action := range region.Actions {
			m, actionOffset = m.BeginNested(regionResultAction)
			m = m.AppendUint(actionResultIndex, uint64(action.Index))
			switch {
			case action.Exception != nil:
				m = appendException(m, actionResultException, action.Exception)
			case action.Exists != nil:
				m = appendExistsResult(m, actionResultResult, *action.Exists)
			case !action.HasNoResult:
				m, cells = appendResult(m, actionResultResult, action.Cells), append(cells, action.Cells...)
			}
			m = m.EndNested(actionOffset)
		}
		if region.Exception != nil {
			m = appendException(m, regionResultException, region.Exception)
		}
		m = appendOptionalBool(m, regionResultProcessed, region.Processed).EndNested(regionOffset)
	}
	return Payload{Message: appendOptionalBool(m, multiResponseProcessed, response.Processed), Cells: cells}
}

func appendOptionalBool(m protofield.Message, field protofield.Number, value *bool) protofield.Message {
	if value == nil {
		return m
	}
	return m.AppendBool(field, *value)
}

func appendException(m protofield.Message, field protofield.Number, exception *Exception) protofield.Message {
	m, offset := m.BeginNested(field)
	return m.AppendString(pairName, exception.Class).AppendString(pairValue, exception.FormatStackTrace()).EndNested(offset)
}

// DecodeMultiResponse validates and decodes a MultiResponse. MultiBatch also matches it to the request.
func DecodeMultiResponse(payload Payload) (response MultiResponse, _ error) {
	d := decoder{cells: payload.Cells}
	var actions []ActionResult
	response.Processed = d.visitMultiResponse(payload.Message, func(action ActionResult) { actions = append(actions, action) }, func(region RegionResult) {
		region.Actions, actions = actions, nil
		response.Regions = append(response.Regions, region)
	})
	return response, d.finishPayload()
}

// visitMultiResponse calls visitAction for each action of a region, and then endRegion with the
// other fields of the region's result. It returns MultiResponse.Processed.
func (d *decoder) visitMultiResponse(message []byte, visitAction func(ActionResult), endRegion func(RegionResult)) (processed *bool) {
	for field := range d.IterateFields(message) {
		switch field.Number {
		case multiResponseRegion:
			endRegion(d.visitRegionResult(field.Bytes, visitAction))
		case multiResponseProcessed:
			processed = new(field.Uint != 0)
		}
	}
	return processed
}

func (d *decoder) visitRegionResult(message []byte, visitAction func(ActionResult)) (region RegionResult) {
	for field := range d.IterateFields(message) {
		switch field.Number {
		case regionResultAction:
			visitAction(d.decodeActionResult(field.Bytes))
		case regionResultException:
			region.Exception = d.decodeException(field.Bytes)
		case regionResultProcessed:
			region.Processed = new(field.Uint != 0)
		}
	}
	return region
}

func (d *decoder) decodeActionResult(message []byte) (action ActionResult) {
	action.HasNoResult = true
	for field := range d.IterateFields(message) {
		switch field.Number {
		case actionResultIndex:
			action.Index = uint32(field.Uint)
		case actionResultResult:
			d.Require(action.HasNoResult, "ResultOrException has more than one result")
			action.HasNoResult, action.Exists = false, d.decodeExistsResult(field.Bytes)
			if action.Exists == nil {
				action.Cells = d.decodeResult(field.Bytes)
			}
		case actionResultException:
			action.HasNoResult, action.Exception = false, d.decodeException(field.Bytes)
		case actionResultService:
			d.requireSupported(false, "ResultOrException.service_result")
		}
	}
	d.Require(action.Exists == nil && len(action.Cells) == 0 || action.Exception == nil, "ResultOrException has both a result and an exception")
	return action
}

func (d *decoder) decodeException(pair []byte) *Exception {
	class, stackTrace := d.decodePair(pair)
	return ParseException(class, string(stackTrace))
}
