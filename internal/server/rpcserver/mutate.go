package rpcserver

import (
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
)

func (c *call) handleMutate(payload protocol.Payload) (protocol.Payload, error) {
	request, err := protocol.DecodeMutateRequest(payload)
	if err != nil {
		return protocol.Payload{}, err
	}
	region, err := c.findRegion(request.Region)
	if err != nil {
		return protocol.Payload{}, err
	}
	result, err := c.executeMutation(region, &request.Mutation, request.Nonce)
	return protocol.EncodeMutateResponse(protocol.MutateResponse{
		Processed: result.Applied, Cells: result.Cells, HasEmptyResult: result.Applied && request.Mutation.Kind.ReturnsCells() && len(result.Cells) == 0,
	}), err
}

func (c *call) executeMutation(region *region, mutation *hbase.Mutation, nonce protocol.Nonce) (hbase.MutationResult, error) {
	if !mutation.Kind.ReturnsCells() {
		nonce = protocol.Nonce{}
	}
	mutation.ReturnsTags = c.codec.HasTags()
	return c.applyOnce(region, []hbase.Mutation{*mutation}, nonce, func() (hbase.MutationResult, error) {
		return region.table.MutateInRegion(c.ctx, region.ID, *mutation, c.backend.Time)
	})
}

// applyOnce calls apply, which executes mutations, unless they were applied earlier with the same nonce.
func (c *call) applyOnce(region *region, mutations []hbase.Mutation, nonce protocol.Nonce, apply func() (hbase.MutationResult, error)) (result hbase.MutationResult, err error) {
	if err := region.checkWritable(); err != nil {
		return result, err
	}
	if nonce.Value != 0 {
		if !c.nonces.beginOperation(nonce) {
			return c.readDeltaColumns(region, mutations)
		}
		defer func() { c.nonces.endOperation(nonce, result.Applied) }()
	}
	if result, err = apply(); err == nil {
		c.observeMutations(region, mutations, result)
	}
	return result, err
}

// readDeltaColumns returns HBase's result for a repeated nonce: the current values of the columns.
func (c *call) readDeltaColumns(region *region, mutations []hbase.Mutation) (hbase.MutationResult, error) {
	query := hbase.Query{Versions: 1, TimeRange: hbase.AllTime}
	for i := range mutations {
		if mutations[i].Kind.ReturnsCells() && !mutations[i].OmitsResult {
			for cell := range mutations[i].Cells.IterateCells() {
				query.Columns = append(query.Columns, hbase.Column{Family: cell.GetFamily(), Qualifier: cell.GetQualifier()})
			}
		}
	}
	if len(query.Columns) == 0 {
		return hbase.MutationResult{Applied: true}, nil
	}
	cells, err := c.readRow(region, mutations[0].Row, query)
	return hbase.MutationResult{Applied: true, Cells: cells}, err
}
