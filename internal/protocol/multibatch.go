package protocol

import (
	"time"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol/protofield"
)

// A MultiBatch encodes a MultiRequest incrementally into reusable buffers, and matches the response
// to it. The caller identifies each action by an ID of its choice. The zero value is an empty batch.
type MultiBatch struct {
	message      protofield.Message
	cells        hbase.Block
	actionIDs    []int // by Action.index
	regionStarts []int // the first Action.index of each region
	regionOffset int   // of the unfinished RegionAction in message, or 0
}

// A GetQuery is a query that is encoded once and used for many rows.
type GetQuery []byte

// EncodeGetQuery encodes query for MultiBatch.AddGet.
func EncodeGetQuery(query hbase.Query) GetQuery {
	return GetQuery(appendQuery(nil, &query, &getSchema))
}

// PutOptions are fields of a put that are encoded once and used for many rows. nil selects the defaults.
type PutOptions []byte

// EncodePutOptions encodes the options for MultiBatch.AddPut. A ttl of 0 is omitted.
func EncodePutOptions(durability hbase.Durability, ttl time.Duration) PutOptions {
	return PutOptions(appendWriteOptions(nil, durability, ttl))
}

// Reset empties the batch and retains its buffers.
func (b *MultiBatch) Reset() {
	*b = MultiBatch{message: b.message[:0], cells: b.cells[:0], actionIDs: b.actionIDs[:0], regionStarts: b.regionStarts[:0]}
}

// BeginRegion sets the region of the actions that follow.
func (b *MultiBatch) BeginRegion(region RegionSpecifier) {
	b.endRegion()
	b.message, b.regionOffset = b.message.BeginNested(multiRequestRegion)
	b.message = appendRegion(b.message, region)
	b.regionStarts = append(b.regionStarts, len(b.actionIDs))
}

func (b *MultiBatch) endRegion() {
	if b.regionOffset > 0 {
		b.message, b.regionOffset = b.message.EndNested(b.regionOffset), 0
	}
}

// AddPut adds one put of the cells in rowParts, which share a row key. The server reads the key from the cells.
func (b *MultiBatch) AddPut(actionID int, rowParts []hbase.Block, options PutOptions) {
	var cellCount uint64
	for _, part := range rowParts {
		b.cells, cellCount = append(b.cells, part...), cellCount+countCells(part)
	}
	m, offsets := beginAction(b.message, b.registerAction(actionID), actionMutation)
	m = m.AppendUint(mutationType, mutationTypes[hbase.Put]).AppendUint(mutationCellCount, cellCount)
	b.message = endAction(append(m, options...), offsets)
}

// AddGet adds a get of row.
func (b *MultiBatch) AddGet(actionID int, row []byte, query GetQuery) {
	b.appendGet(b.registerAction(actionID), row, query)
}

func (b *MultiBatch) appendGet(index uint32, row []byte, query GetQuery) {
	m, offsets := beginAction(b.message, index, actionGet)
	b.message = endAction(append(m.AppendBytes(getRow, row), query...), offsets)
}

func (b *MultiBatch) registerAction(actionID int) (index uint32) {
	b.actionIDs = append(b.actionIDs, actionID)
	return uint32(len(b.actionIDs) - 1)
}

// actionOffsets locate an unfinished Action and the Get or MutationProto in it.
type actionOffsets struct {
	action, operation int
}

func beginAction(m protofield.Message, index uint32, operation protofield.Number) (_ protofield.Message, offsets actionOffsets) {
	m, offsets.action = m.BeginNested(regionActionAction)
	m, offsets.operation = m.AppendUint(actionIndex, uint64(index)).BeginNested(operation)
	return m, offsets
}

func endAction(m protofield.Message, offsets actionOffsets) protofield.Message {
	return m.EndNested(offsets.operation).EndNested(offsets.action)
}

// GetActionIDs returns the IDs in the order in which the actions were added.
func (b *MultiBatch) GetActionIDs() []int { return b.actionIDs }

// FinishRequest returns the request, which is valid until the next Reset.
func (b *MultiBatch) FinishRequest() Payload {
	b.endRegion()
	return Payload{Message: b.message, Cells: b.cells}
}

// DecodeResponse calls report with the result of each action. It returns an error unless the response
// has exactly one result per action.
func (b *MultiBatch) DecodeResponse(payload Payload, report func(actionID int, cells hbase.Block, exception *Exception)) error {
	d := decoder{cells: payload.Cells}
	isReported, reportedCount, regionIndex := make([]bool, len(b.actionIDs)), 0, 0
	reportAction := func(action ActionResult) {
		d.requireSupported(action.Exists == nil, "Result.exists")
		isExpected := uint64(action.Index) < uint64(len(isReported)) && !isReported[action.Index]
		if d.Require(isExpected, "ResultOrException.index is out of range or repeated") && d.Err() == nil {
			isReported[action.Index] = true
			reportedCount++
			report(b.actionIDs[action.Index], action.Cells, action.Exception)
		}
	}
	processed := d.visitMultiResponse(payload.Message, reportAction, func(region RegionResult) {
		d.requireSupported(region.Processed == nil || *region.Processed, "RegionActionResult.processed = false")
		if d.Require(regionIndex < len(b.regionStarts), "MultiResponse has more regions than the request") && region.Exception != nil {
			for index, end := b.getIndexRange(regionIndex); index < end; index++ {
				if !isReported[index] {
					reportAction(ActionResult{Index: uint32(index), Exception: region.Exception})
				}
			}
		}
		regionIndex++
	})
	d.requireSupported(processed == nil || *processed, "MultiResponse.processed = false")
	d.Require(reportedCount == len(b.actionIDs), "MultiResponse has fewer results than the request has actions")
	return d.finishPayload()
}

func (b *MultiBatch) getIndexRange(regionIndex int) (start, end int) {
	if regionIndex+1 < len(b.regionStarts) {
		return b.regionStarts[regionIndex], b.regionStarts[regionIndex+1]
	}
	return b.regionStarts[regionIndex], len(b.actionIDs)
}
