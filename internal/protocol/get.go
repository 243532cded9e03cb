package protocol

import (
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol/protofield"
)

// Fields of GetRequest, GetResponse and Get.
const (
	getRequestGet     = 2
	getResponseResult = 1
	getRow            = 1
	getExistenceOnly  = 10
)

var getSchema = querySchema{
	messageName: "Get", column: 2, attribute: 3, filter: 4, timeRange: 5, versions: 6,
	storeLimit: 8, storeOffset: 9, familyTimeRange: 13, loadOnDemand: 14, cacheBlocks: 7,
	unhandledFields: []fieldRule{
		{11, "closest_row_before", rejectNonZero},
		{12, "consistency", ignoreField}, // a strongly consistent read satisfies every level
		{15, "query_metrics_enabled", rejectNonZero},
	},
}

// A Get reads one row.
type Get struct {
	Row   []byte
	Query hbase.Query
	// ExistenceOnly requests whether Query selects any cell, instead of the cells.
	ExistenceOnly bool
}

// GetRequest is the request of GetMethod.
type GetRequest struct {
	Region RegionSpecifier
	Get    Get
}

// GetResponse is the response of GetMethod.
type GetResponse struct {
	Cells hbase.Block // empty if the row does not exist
	// Exists replaces Cells in the response to a Get with ExistenceOnly, and is nil otherwise.
	Exists *bool
}

// EncodeGetRequest is the inverse of DecodeGetRequest.
func EncodeGetRequest(request GetRequest) Payload {
	m, offset := newRequestMessage(request.Region, len(request.Get.Row)).BeginNested(getRequestGet)
	m = appendQuery(m.AppendBytes(getRow, request.Get.Row), &request.Get.Query, &getSchema)
	if request.Get.ExistenceOnly {
		m = m.AppendBool(getExistenceOnly, true)
	}
	return Payload{Message: m.EndNested(offset)}
}

// DecodeGetRequest validates and decodes a GetRequest.
func DecodeGetRequest(payload Payload) (request GetRequest, _ error) {
	d := decoder{cells: payload.Cells}
	for field := range d.IterateFields(payload.Message) {
		switch field.Number {
		case requestRegion:
			request.Region = d.decodeRegion(field.Bytes)
		case getRequestGet:
			request.Get = d.decodeGet(field.Bytes)
		default:
			d.checkUnhandledField("GetRequest", field)
		}
	}
	d.Require(request.Region.Name != nil && request.Get.Row != nil, "GetRequest requires region and get")
	return request, d.finishPayload()
}

func (d *decoder) decodeGet(message []byte) Get {
	get := Get{Query: newDefaultQuery()}
	for field := range d.IterateFields(message) {
		switch field.Number {
		case getRow:
			get.Row = field.Bytes
		case getExistenceOnly:
			get.ExistenceOnly = field.Uint != 0
		default:
			d.decodeQueryField(&get.Query, field, &getSchema)
		}
	}
	d.RecordError(hbase.ValidateRow(get.Row))
	return get
}

// EncodeGetResponse is the inverse of DecodeGetResponse.
func EncodeGetResponse(response GetResponse) Payload {
	if response.Exists != nil {
		return Payload{Message: appendExistsResult(nil, getResponseResult, *response.Exists)}
	}
	return Payload{Message: appendResult(nil, getResponseResult, response.Cells), Cells: response.Cells}
}

// DecodeGetResponse validates and decodes a GetResponse.
func DecodeGetResponse(payload Payload) (GetResponse, error) {
	d := decoder{cells: payload.Cells}
	result := d.FindField(payload.Message, getResponseResult).Bytes
	response := GetResponse{Exists: d.decodeExistsResult(result)}
	if response.Exists == nil {
		response.Cells = d.decodeResult(result)
	}
	return response, d.finishPayload()
}

// appendExistsResult appends the Result of a Get with ExistenceOnly.
func appendExistsResult(m protofield.Message, field protofield.Number, exists bool) protofield.Message {
	m, offset := m.BeginNested(field)
	return m.AppendBool(resultExists, exists).EndNested(offset)
}

// decodeExistsResult returns nil unless message is the Result of a Get with ExistenceOnly.
func (d *decoder) decodeExistsResult(message []byte) *bool {
	if field := d.FindField(message, resultExists); field.Number != 0 {
		return new(field.Uint != 0)
	}
	return nil
}
