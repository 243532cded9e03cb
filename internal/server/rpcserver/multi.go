package rpcserver

import (
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
)

// A writeBatch holds the puts and deletes of a RegionAction until they are executed together.
type writeBatch struct {
	mutations     []hbase.Mutation
	actionIndexes []uint32
}

func (b *writeBatch) resetBatch() {
	clear(b.mutations)
	b.mutations, b.actionIndexes = b.mutations[:0], b.actionIndexes[:0]
}

// A multiCall executes one MultiRequest.
type multiCall struct {
	*call
	nonceGroup uint64
	resultSize int // of all cells in the response so far
}

func (c *call) handleMulti(payload protocol.Payload) (protocol.Payload, error) {
	request, err := protocol.DecodeMultiRequest(payload)
	if err != nil {
		return protocol.Payload{}, err
	}
	m := multiCall{call: c, nonceGroup: request.NonceGroup}
	response := protocol.MultiResponse{Regions: make([]protocol.RegionResult, len(request.Regions))}
	for i := range request.Regions {
		regionAction := &request.Regions[i]
		if response.Regions[i], err = m.executeRegionAction(regionAction); err != nil {
			response.Regions[i] = protocol.RegionResult{Exception: c.newException(convertRegionError(err))}
		} else if request.HasLegacyCheck || regionAction.IsAtomic {
			response.Processed = response.Regions[i].Processed // clients before 2.4 read only this field
		}
	}
	return protocol.EncodeMultiResponse(response), nil
}

func (m *multiCall) executeRegionAction(regionAction *protocol.RegionAction) (protocol.RegionResult, error) {
	region, err := m.findRegion(regionAction.Region)
	switch {
	case err != nil:
		return protocol.RegionResult{}, err
	case regionAction.Err != nil:
		return protocol.RegionResult{}, regionAction.Err
	case regionAction.IsAtomic || regionAction.Check != nil:
		return m.executeAtomically(region, regionAction)
	}
	// As in HBase, a put or delete is deferred until an increment, an append or the end, so a get does not see it.
	results := make([]protocol.ActionResult, 0, len(regionAction.Actions))
	for i := range regionAction.Actions {
		action := &regionAction.Actions[i]
		if action.Err == nil && action.Mutation != nil && region.table != nil {
			if !action.Mutation.Kind.ReturnsCells() && m.resultSize <= m.maxResultSize {
				m.batch.mutations, m.batch.actionIndexes = append(m.batch.mutations, *action.Mutation), append(m.batch.actionIndexes, action.Index)
				continue
			}
			results = m.executeBatch(region, results)
		}
		result, err := m.executeAction(region, action)
		results = append(results, m.completeResult(action.Index, result, err))
	}
	return protocol.RegionResult{Actions: m.executeBatch(region, results)}, nil
}

func (m *multiCall) executeAction(region *region, action *protocol.Action) (protocol.ActionResult, error) {
	switch {
	case action.Err != nil:
		return protocol.ActionResult{}, action.Err
	case m.resultSize > m.maxResultSize: // the client sends the remaining actions again
		return protocol.ActionResult{}, hbase.NewRequestError(resultTooLarge, "the response has %d bytes of cells, expected at most %d", m.resultSize, m.maxResultSize)
	case action.Get != nil:
		response, err := m.executeGet(region, action.Get)
		return protocol.ActionResult{Cells: response.Cells, Exists: response.Exists}, err
	}
	result, err := m.executeMutation(region, action.Mutation, protocol.Nonce{Group: m.nonceGroup, Value: action.Nonce})
	return protocol.ActionResult{Cells: result.Cells}, err
}

func (m *multiCall) completeResult(actionIndex uint32, result protocol.ActionResult, err error) protocol.ActionResult {
	if err != nil {
		return protocol.ActionResult{Index: actionIndex, Exception: m.newException(convertRegionError(err))}
	}
	m.resultSize += len(result.Cells)
	result.Index = actionIndex
	return result
}

// executeBatch executes and empties the batch, and appends one result for each of its mutations.
func (m *multiCall) executeBatch(region *region, results []protocol.ActionResult) []protocol.ActionResult {
	batch := &m.batch
	if len(batch.mutations) == 0 {
		return results
	}
	defer batch.resetBatch()
	start := len(results)
	for _, actionIndex := range batch.actionIndexes {
		results = append(results, protocol.ActionResult{Index: actionIndex})
	}
	report := func(i int, result hbase.MutationResult, err error) {
		if err != nil {
			results[start+i] = m.completeResult(batch.actionIndexes[i], protocol.ActionResult{}, err)
		} else {
			m.observeMutations(region, batch.mutations[i:i+1], result)
		}
	}
	if err := region.table.MutateBatch(m.ctx, region.ID, batch.mutations, m.backend.Time, report); err != nil {
		for i := range batch.mutations {
			report(i, hbase.MutationResult{}, err)
		}
	}
	return results
}

func (m *multiCall) executeAtomically(region *region, regionAction *protocol.RegionAction) (protocol.RegionResult, error) {
	mutations, nonce := make([]hbase.Mutation, len(regionAction.Actions)), protocol.Nonce{Group: m.nonceGroup}
	for i, action := range regionAction.Actions {
		if action.Mutation.Kind.ReturnsCells() {
			nonce.Value = action.Nonce // the actions share one nonce
		}
		mutations[i] = *action.Mutation
		mutations[i].ReturnsTags = m.codec.HasTags()
	}
	result, err := m.applyOnce(region, mutations, nonce, func() (hbase.MutationResult, error) {
		return region.table.MutateAtomically(m.ctx, region.ID, mutations, regionAction.Check, m.backend.Time)
	})
	m.resultSize += len(result.Cells)
	return protocol.NewAtomicResult(len(mutations), result), err
}
