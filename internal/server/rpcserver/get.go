package rpcserver

import (
	"github.com/hbrun/hbrun/internal/engine"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
)

func (c *call) handleGet(payload protocol.Payload) (protocol.Payload, error) {
	request, err := protocol.DecodeGetRequest(payload)
	if err != nil {
		return protocol.Payload{}, err
	}
	region, err := c.findRegion(request.Region)
	if err != nil {
		return protocol.Payload{}, err
	}
	response, err := c.executeGet(region, &request.Get)
	return protocol.EncodeGetResponse(response), err
}

func (c *call) executeGet(region *region, get *protocol.Get) (protocol.GetResponse, error) {
	cells, err := c.readRow(region, get.Row, get.Query)
	if err != nil {
		return protocol.GetResponse{}, err
	}
	c.observeGet(region, get, len(cells) > 0)
	if get.ExistenceOnly {
		return protocol.GetResponse{Exists: new(len(cells) > 0)}, nil
	}
	return protocol.GetResponse{Cells: cells}, nil
}

func (c *call) readRow(region *region, row []byte, query hbase.Query) (hbase.Block, error) {
	if region.table == nil {
		scanner := c.openSystemScanner(region.tableName, hbase.Scan{Query: query, Start: row, Stop: row, IncludeStart: true, IncludeStop: true})
		page, err := scanner.ReadResults(c.ctx, nil, engine.PageLimits{})
		return page.Cells, err
	}
	if err := region.table.CheckRow(region.ID, row); err != nil {
		return nil, err
	}
	query.IncludesTags = c.codec.HasTags()
	rows, _, err := region.table.Get(c.ctx, [][]byte{row}, query, c.backend.Time)
	if err != nil {
		return nil, err
	}
	return rows[0], nil
}
