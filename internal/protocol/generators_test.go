package protocol

import (
	"math"
	"slices"
	"strings"
	"time"

	"pgregory.net/rapid"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/filter"
	"github.com/hbrun/hbrun/internal/protocol/hbase2pb"
)

// The generators produce values in canonical form, which is the form that the decoders return.

// leafFilterSources contains every filter and comparator. Each ? is replaced with random bytes.
var leafFilterSources = []string{
	"KeyOnlyFilter()", "KeyOnlyFilter(true)", "FirstKeyOnlyFilter()", "PrefixFilter('?')", "ColumnPrefixFilter('?')",
	"MultipleColumnPrefixFilter('b?', 'a?')", "ColumnCountGetFilter(3)", "PageFilter(9000000000)", "ColumnPaginationFilter(2, 5)",
	"InclusiveStopFilter('?')", "TimestampsFilter(7, 3)", "RowFilter(<, 'binary:?')", "FamilyFilter(<=, 'binaryprefix:?')",
	"QualifierFilter(!=, 'substring:?')", "ValueFilter(=, 'regexstring:^a.*')", "ValueFilter(=, 'regexstringnocase:b+')",
	"ColumnRangeFilter('?', true, '?', false)", "ColumnRangeFilter('?', false, '?', true)",
	"SingleColumnValueFilter('f', '?', >=, 'long:-5', true, false)", "SingleColumnValueExcludeFilter('f', '?', >, 'binary:?')",
	"DependentColumnFilter('f', '?')", "DependentColumnFilter('f', '?', true, =, 'binary:?')", "ColumnValueFilter('f', '?', =, 'binary:?')",
	"FirstKeyValueMatchingQualifiersFilter('?', 'q')", "ColumnPaginationFilter(2, '?')", "TimestampsFilter(7, true)", "RowFilter(NO_OP, 'null:')",
	"RowFilter(<, 'binarycomponent:300:?')", "ValueFilter(=, 'bitand:?')", "ValueFilter(=, 'bitor:?')", "ValueFilter(=, 'bitxor:?')",
	"ValueFilter(<, 'bigdecimal:-1.50')", "ValueFilter(=, 'regexstringlatin1:a')", "ValueFilter(=, 'regexstringascii:')",
	"FuzzyRowFilter('ab', '00', 'abc', '010', 'a', '1')", "MultiRowRangeFilter('', true, 'b?', false, 'c?', false, '', true)",
}

// generateBytes sometimes exceeds 127 bytes, where a length prefix grows to two bytes.
func generateBytes(t *rapid.T, minLength int) []byte {
	return rapid.OneOf(rapid.SliceOfN(rapid.Byte(), minLength, 8), rapid.SliceOfN(rapid.Byte(), 120, 140)).Draw(t, "bytes")
}

func generateBool(t *rapid.T) bool       { return rapid.Bool().Draw(t, "bool") }
func generateUint64(t *rapid.T) uint64   { return rapid.Uint64().Draw(t, "uint64") }
func generateName(t *rapid.T) string     { return rapid.StringMatching(`[a-z]{1,6}`).Draw(t, "name") }
func generateTimestamp(t *rapid.T) int64 { return rapid.Int64Min(0).Draw(t, "timestamp") }

func generateCount(t *rapid.T, minCount int) int {
	return rapid.IntRange(minCount, math.MaxInt32).Draw(t, "count")
}

func generateSlice[T any](t *rapid.T, minLength int, generate func(*rapid.T) T) []T {
	return rapid.SliceOfN(rapid.Custom(generate), minLength, 3).Draw(t, "slice")
}

func generateFilter(t *rapid.T) filter.Filter {
	switch rapid.SampledFrom([]string{"leaf", "leaf", "leaf", "leaf", "leaf", "and", "or", "skip", "while"}).Draw(t, "node") {
	case "and":
		return &filter.And{Filters: generateSlice(t, 1, generateFilter)}
	case "or":
		return &filter.Or{Filters: generateSlice(t, 1, generateFilter)}
	case "skip":
		return &filter.Skip{Filter: generateFilter(t)}
	case "while":
		return &filter.While{Filter: generateFilter(t)}
	}
	operand := strings.ReplaceAll(string(generateBytes(t, 0)), "'", "''")
	leaf, err := filter.ParseFilter(strings.ReplaceAll(rapid.SampledFrom(leafFilterSources).Draw(t, "source"), "?", operand))
	if err != nil {
		t.Fatal(err)
	}
	return leaf
}

func generateRegion(t *rapid.T) RegionSpecifier {
	return RegionSpecifier{Name: generateBytes(t, 1), IsEncoded: generateBool(t)}
}

func generateQuery(t *rapid.T) hbase.Query {
	query := hbase.Query{Versions: generateCount(t, 1), TimeRange: hbase.AllTime}
	query.Columns = generateSlice(t, 0, func(t *rapid.T) hbase.Column {
		if generateBool(t) {
			return hbase.Column{Family: []byte("f"), Qualifier: generateBytes(t, 0)}
		}
		return hbase.Column{Family: []byte("entire"), WholeFamily: true}
	})
	if index := slices.IndexFunc(query.Columns, func(column hbase.Column) bool { return column.WholeFamily }); index >= 0 {
		query.Columns = query.Columns[:index+1] // a family is selected at most once
	}
	if generateBool(t) {
		query.TimeRange = hbase.TimeRange{From: generateTimestamp(t), To: generateTimestamp(t)}
	}
	if generateBool(t) {
		query.Filter = generateFilter(t)
	}
	if generateBool(t) {
		query.StoreLimit, query.HasStoreLimit = generateCount(t, 0), true
	}
	query.StoreOffset, query.Raw, query.LoadsAllFamilies = generateCount(t, 0), generateBool(t), generateBool(t)
	query.FamilyTimeRanges = generateSlice(t, 0, func(t *rapid.T) hbase.FamilyTimeRange {
		return hbase.FamilyTimeRange{Family: generateBytes(t, 1), TimeRange: hbase.TimeRange{From: generateTimestamp(t), To: generateTimestamp(t)}}
	})
	return query
}

func generateCells(t *rapid.T, row []byte, minCount int, types ...hbase.CellType) hbase.Block {
	return slices.Concat(generateSlice(t, minCount, func(t *rapid.T) hbase.Block {
		cellType := rapid.SampledFrom(types).Draw(t, "type")
		var qualifier []byte
		if !isFamilyMarker(cellType) {
			qualifier = generateBytes(t, 0)
		}
		return hbase.Block{}.AppendKeyValue(row, []byte(generateName(t)), qualifier, generateTimestamp(t), cellType, generateBytes(t, 0))
	})...)
}

func generateRow(t *rapid.T) hbase.Block {
	return generateCells(t, generateBytes(t, 1), 0, hbase.TypePut)
}

func generateGet(t *rapid.T) Get { return Get{Row: generateBytes(t, 1), Query: generateQuery(t)} }

func generateMutation(t *rapid.T) hbase.Mutation {
	kind := rapid.SampledFrom([]hbase.MutationKind{hbase.Put, hbase.Delete, hbase.Increment, hbase.Append}).Draw(t, "kind")
	mutation := hbase.Mutation{Kind: kind, Row: generateBytes(t, 1), Timestamp: hbase.LatestTimestamp}
	if kind == hbase.Delete {
		mutation.Cells = generateCells(t, mutation.Row, 0, deleteMarkerTypes...)
	} else {
		mutation.Cells = generateCells(t, mutation.Row, 1, hbase.TypePut)
	}
	if len(mutation.Cells) == 0 {
		mutation.Timestamp = generateTimestamp(t)
	}
	mutation.TTL, mutation.OmitsResult, mutation.TimeRange = time.Duration(generateCount(t, 0))*time.Millisecond, generateBool(t), generateOptionalTimeRange(t)
	return mutation
}

func generateOptionalTimeRange(t *rapid.T) *hbase.TimeRange {
	if generateBool(t) {
		return nil
	}
	return &hbase.TimeRange{From: int64(generateCount(t, 1)), To: generateTimestamp(t)}
}

func generateOptionalBool(t *rapid.T) *bool {
	return rapid.Ptr(rapid.Bool(), true).Draw(t, "optional bool")
}

func generateCheck(t *rapid.T) *hbase.Check {
	if generateBool(t) {
		return &hbase.Check{Filter: generateFilter(t), TimeRange: generateOptionalTimeRange(t)}
	}
	return &hbase.Check{
		Family: []byte(generateName(t)), Qualifier: generateBytes(t, 0), Value: generateBytes(t, 0),
		Operator: rapid.SampledFrom(checkOperators).Draw(t, "operator"), TimeRange: generateOptionalTimeRange(t),
	}
}

func generateGetRequest(t *rapid.T) GetRequest {
	return GetRequest{Region: generateRegion(t), Get: generateGet(t)}
}

func generateGetResponse(t *rapid.T) GetResponse { return GetResponse{Cells: generateRow(t)} }

func generateMutateRequest(t *rapid.T) MutateRequest {
	request := MutateRequest{Region: generateRegion(t), Mutation: generateMutation(t), Nonce: Nonce{generateUint64(t), generateUint64(t)}}
	if generateBool(t) {
		request.Mutation.Check = generateCheck(t)
	}
	return request
}

func generateMutateResponse(t *rapid.T) MutateResponse {
	return MutateResponse{Processed: generateBool(t), Cells: generateRow(t)}
}

func generateMultiRequest(t *rapid.T) MultiRequest {
	generateAction := func(t *rapid.T) Action {
		if generateBool(t) {
			return Action{Index: uint32(generateUint64(t)), Get: new(generateGet(t))}
		}
		return Action{Index: uint32(generateUint64(t)), Mutation: new(generateMutation(t)), Nonce: generateUint64(t)}
	}
	return MultiRequest{NonceGroup: generateUint64(t), Regions: generateSlice(t, 0, func(t *rapid.T) RegionAction {
		if generateBool(t) {
			actions := []Action{{Mutation: new(generateMutation(t))}}
			return RegionAction{Region: generateRegion(t), Actions: actions, IsAtomic: generateBool(t), Check: generateCheck(t)}
		}
		return RegionAction{Region: generateRegion(t), Actions: generateSlice(t, 0, generateAction)}
	})}
}

func generateOptionalException(t *rapid.T) *Exception {
	if generateBool(t) {
		return nil
	}
	return &Exception{Class: "hbase." + generateName(t), Message: generateName(t), Cause: rapid.SampledFrom([]string{"", "a.B: cause"}).Draw(t, "cause")}
}

func generateMultiResponse(t *rapid.T) MultiResponse {
	generateResult := func(t *rapid.T) ActionResult {
		result := ActionResult{Index: uint32(generateUint64(t)), Exception: generateOptionalException(t)}
		if result.Exception == nil {
			result.Exists = generateOptionalBool(t)
		}
		if result.Exception == nil && result.Exists == nil {
			result.Cells = generateRow(t)
			result.HasNoResult = len(result.Cells) == 0 && generateBool(t)
		}
		return result
	}
	return MultiResponse{Processed: generateOptionalBool(t), Regions: generateSlice(t, 0, func(t *rapid.T) RegionResult {
		return RegionResult{Actions: generateSlice(t, 0, generateResult), Exception: generateOptionalException(t), Processed: generateOptionalBool(t)}
	})}
}

func generateScanRequest(t *rapid.T) ScanRequest {
	request := ScanRequest{
		HasSequence: generateBool(t), MaxRows: generateCount(t, 0), Close: generateBool(t),
		AllowPartialRows: generateBool(t), AllowHeartbeats: generateBool(t), TrackMetrics: generateBool(t),
	}
	if request.HasSequence {
		request.Sequence = generateUint64(t)
	}
	if generateBool(t) {
		request.ScannerID = generateUint64(t)
	} else {
		start := generateBytes(t, 0)
		request.Region, request.MaxBytes = generateRegion(t), generateCount(t, 0)
		request.Scan = hbase.Scan{
			Query: generateQuery(t), Start: start, Stop: generateBytes(t, 0),
			IncludeStart: len(start) == 0 || generateBool(t), IncludeStop: generateBool(t), Reversed: generateBool(t),
		}
	}
	request.Scan.Limit = generateCount(t, 0)
	return request
}

func generateScanResponse(t *rapid.T) ScanResponse {
	response := ScanResponse{ScannerID: generateUint64(t)}
	response.Cells = slices.Concat(generateSlice(t, 0, generateRow)...)
	response.Scanned, response.RegionEnded, response.ScanEnded = int64(generateCount(t, 0)), generateBool(t), generateBool(t)
	response.Partial = len(response.Cells) > 0 && generateBool(t)
	for row := range response.Cells.IterateRows() {
		response.LastResult = row
	}
	return response
}

func generateTableName(t *rapid.T) hbase.TableName {
	return hbase.TableName{Namespace: generateName(t), Qualifier: generateName(t)}
}

func generateTableDescriptor(t *rapid.T) TableDescriptor {
	attributes := rapid.MapOfN(rapid.StringMatching(`[a-z.]{1,6}`), rapid.String(), 0, 3)
	descriptor := TableDescriptor{Name: generateTableName(t), Attributes: attributes.Draw(t, "attributes")}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(generateSlice(t, 0, generateName)))) {
		family := hbase.NewFamily(name)
		family.Versions, family.TTLSeconds, family.InMemory = generateCount(t, 1), generateCount(t, 1), generateBool(t)
		family.Compression, family.Config = strings.ToUpper(generateName(t)), attributes.Draw(t, "config")
		descriptor.Families = append(descriptor.Families, family)
	}
	return descriptor
}

func generateServerName(t *rapid.T) ServerName {
	host := rapid.SampledFrom([]string{"localhost", "127.0.0.1", "::1"}).Draw(t, "host")
	return newServerName(host, uint64(rapid.Uint16().Draw(t, "port")), generateUint64(t))
}

func generateMetaRow(t *rapid.T) MetaRow {
	row := MetaRow{Key: generateBytes(t, 1)}
	if generateBool(t) {
		row.TableState = hbase2pb.TableState_State(rapid.IntRange(0, 3).Draw(t, "state"))
		return row
	}
	row.Region = &RegionInfo{
		Region: hbase.Region{Start: generateBytes(t, 0), Stop: generateBytes(t, 0)},
		Table:  generateTableName(t), ID: generateUint64(t), IsOffline: generateBool(t), IsSplit: generateBool(t),
	}
	if generateBool(t) {
		row.Server = generateServerName(t)
	}
	return row
}
