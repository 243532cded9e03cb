package thrift_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/filter"
	"github.com/hbrun/hbrun/internal/protocol/thriftconfig"
	"github.com/hbrun/hbrun/internal/target"
)

// The keys include adjacent ones, which are the edge cases of scan bounds. The family names sort
// differently with and without a trailing colon.
var (
	sampleKeys       = []string{"\x00", "a", "a\x00", "a\x00\x00", "a\xFF", "a\xFF\xFF", "b", "b'", "c", "\xFF", "\xFF\xFF"}
	sampleFamilies   = []string{"f", "f1"}
	sampleQualifiers = []string{"", "q", "q:r", "\xFF"}
	sampleValues     = []string{"", "x", "y'", "\xFF)"}
	sampleFilters    = []string{
		"PageFilter(2)", "PrefixFilter('a')", "KeyOnlyFilter(true)", "InclusiveStopFilter('b''')", "ColumnPaginationFilter(1, 1)",
		"WHILE RowFilter(!=, 'binary:b')", "SingleColumnValueFilter('f', '', =, 'binary:x', true, true)",
		"(ValueFilter(=, 'binary:\xFF)') OR FirstKeyOnlyFilter() AND QualifierFilter(>, 'binary:')) AND SKIP ValueFilter(!=, 'binary:')",
		"MultiRowRangeFilter('a', false, 'b', true)",
	}
)

type requestGenerator struct{ *rand.Rand }

func (g requestGenerator) isOneIn(n int) bool { return g.IntN(n) == 0 }
func (g requestGenerator) pickBytes(choices []string) []byte {
	return []byte(choices[g.IntN(len(choices))])
}
func (g requestGenerator) generateColumn() (family, qualifier []byte) {
	return g.pickBytes(sampleFamilies), g.pickBytes(sampleQualifiers)
}

func (g requestGenerator) generateMutation() hbase.Mutation {
	mutation := hbase.Mutation{Row: g.pickBytes(sampleKeys), Timestamp: hbase.LatestTimestamp}
	timestamp := g.Int64N(20)
	if g.isOneIn(4) {
		mutation.Kind, timestamp = hbase.Delete, g.Int64N(8)
		if g.isOneIn(4) {
			mutation.Timestamp = timestamp
			return mutation
		}
	}
	markerTypes := []hbase.CellType{hbase.TypeDeleteColumn, hbase.TypeDeleteFamily, hbase.TypeDeleteVersion, hbase.TypeDeleteFamilyVersion}
	for _, family := range sampleFamilies[g.IntN(2):] {
		cellType, qualifier, value := hbase.TypePut, g.pickBytes(sampleQualifiers), g.pickBytes(sampleValues)
		if mutation.Kind == hbase.Delete {
			cellType, value = markerTypes[g.IntN(len(markerTypes))], nil
			if cellType == hbase.TypeDeleteFamily || cellType == hbase.TypeDeleteFamilyVersion {
				qualifier = nil
			}
		}
		mutation.Cells = mutation.Cells.AppendKeyValue(mutation.Row, []byte(family), qualifier, timestamp, cellType, value)
	}
	if g.isOneIn(5) {
		family, qualifier := g.generateColumn()
		mutation.Check = &hbase.Check{Family: family, Qualifier: qualifier, Value: g.pickBytes(sampleValues)}
	}
	return mutation
}

func (g requestGenerator) generateQuery(t *testing.T) hbase.Query {
	query := newestVersionQuery
	if g.isOneIn(3) {
		family, qualifier := g.generateColumn()
		query.Columns = []hbase.Column{{Family: family, Qualifier: qualifier, WholeFamily: g.isOneIn(2)}}
	}
	if g.isOneIn(4) {
		query.Versions = 2 + g.IntN(3)
	}
	if g.isOneIn(4) {
		from := g.Int64N(2) * g.Int64N(15)
		query.TimeRange = hbase.TimeRange{From: from, To: from + g.Int64N(12)}
	}
	if g.isOneIn(2) {
		query.Filter = requireValue(filter.ParseFilter(string(g.pickBytes(sampleFilters))))(t)
	}
	return query
}

func (g requestGenerator) generateScan(t *testing.T) hbase.Scan {
	scan := hbase.Scan{Query: g.generateQuery(t), Reversed: g.isOneIn(2), IncludeStart: g.isOneIn(2), IncludeStop: g.isOneIn(2), Limit: g.IntN(2) * g.IntN(4)}
	if !g.isOneIn(4) {
		scan.Start = g.pickBytes(sampleKeys)
	}
	if !g.isOneIn(3) {
		scan.Stop = g.pickBytes(sampleKeys)
	}
	return scan
}

// A requestFunc makes one request and formats its result.
type requestFunc func(context.Context, target.Table) (string, error)

func newMutateRequest(mutation hbase.Mutation) requestFunc {
	return func(ctx context.Context, table target.Table) (string, error) {
		result, err := table.Mutate(ctx, mutation)
		return fmt.Sprint(result.Applied, " ", formatBlocks(result.Cells)), err
	}
}

func (g requestGenerator) generateRequest(t *testing.T) (description string, _ requestFunc) {
	switch g.IntN(4) {
	case 0:
		mutation := g.generateMutation()
		return fmt.Sprintf("%+v", mutation), newMutateRequest(mutation)
	case 1:
		rows, query := [][]byte{g.pickBytes(sampleKeys), []byte("absent"), g.pickBytes(sampleKeys), g.pickBytes(sampleKeys)}, g.generateQuery(t)
		return fmt.Sprintf("get %q %+v", rows, query), func(ctx context.Context, table target.Table) (string, error) {
			blocks, _, err := table.Get(ctx, rows, query)
			return formatBlocks(blocks...), err
		}
	}
	scan := g.generateScan(t)
	return fmt.Sprintf("scan %+v", scan), func(ctx context.Context, table target.Table) (string, error) {
		rows, err := scanRows(ctx, table, scan)
		return formatBlocks(rows), err
	}
}

// A tablePair is a table behind a gateway and a table with the same schema on the native target.
type tablePair struct{ gateway, native target.Table }

func createTablePair(t *testing.T, options thriftconfig.Options, schema hbase.Schema) tablePair {
	return tablePair{
		gateway: requireValue(openGatewaySession(t, options).OpenTable(t.Context(), schema))(t),
		native:  requireValue(openNativeSession(t).OpenTable(t.Context(), schema))(t),
	}
}

// compareResults fails the test if the results differ. It returns false if the gateway does not
// support the request.
func (tables tablePair) compareResults(t *testing.T, description string, request requestFunc) bool {
	t.Helper()
	formatResult := func(text string, err error) string {
		if rejection, ok := errors.AsType[*hbase.RequestError](err); ok {
			return rejection.Class
		}
		return requireValue(text, err)(t)
	}
	text, err := request(t.Context(), tables.gateway)
	if _, isUnsupported := errors.AsType[*hbase.UnsupportedError](err); isUnsupported {
		return false
	}
	if actual, expected := formatResult(text, err), formatResult(request(t.Context(), tables.native)); actual != expected {
		t.Fatalf("%s\ngateway: %s\nnative:  %s", description, actual, expected)
	}
	return true
}

func TestRandomRequestsMatchNativeTarget(t *testing.T) {
	const requestCount = 1000
	runOnGateways(t, allGateways, func(t *testing.T, options thriftconfig.Options) {
		schema := hbase.Schema{Name: "t"}
		for _, name := range sampleFamilies {
			family := hbase.NewFamily(name)
			family.Versions = 3
			schema.Families = append(schema.Families, family)
		}
		if options.Version2 && !options.Framed {
			schema.Splits = [][]byte{[]byte("a\x00"), []byte("b")}
		}
		tables, g := createTablePair(t, options, schema), requestGenerator{rand.New(rand.NewPCG(1, uint64(len(options.String()))))}
		supportedCount := 0
		for range requestCount {
			if description, request := g.generateRequest(t); tables.compareResults(t, description, request) {
				supportedCount++
			}
		}
		if supportedCount < requestCount*2/3 || options.Version2 && supportedCount < requestCount {
			t.Errorf("the gateway supported only %d of %d requests", supportedCount, requestCount)
		}
	})
}

func TestAtomicWritesAndRejectionsMatchNativeTarget(t *testing.T) {
	newCheckedPut := func(value string) hbase.Mutation {
		mutation := newMutation(hbase.Put, newCell("checked", "new"))
		mutation.Check = &hbase.Check{Family: []byte("f"), Qualifier: []byte("q"), Value: []byte(value)}
		return mutation
	}
	newColumnCell := func(family, qualifier string) hbase.Block {
		return hbase.Block{}.AppendKeyValue([]byte("r"), []byte(family), []byte(qualifier), hbase.LatestTimestamp, hbase.TypePut, []byte(qualifier))
	}
	encodedFive := strings.Repeat("\x00", 7) + "\x05"
	unknownFamilyQuery := hbase.Query{Versions: 1, TimeRange: hbase.AllTime, Columns: []hbase.Column{{Family: []byte("unknown"), WholeFamily: true}}}
	runOnGateways(t, allGateways, func(t *testing.T, options thriftconfig.Options) {
		tables := createTablePair(t, options, newSchema("t", hbase.Private))
		for _, test := range []struct {
			name    string
			request requestFunc
		}{
			{"increment of a new counter", newMutateRequest(newMutation(hbase.Increment, newCell("counter", encodedFive)))},
			{"increment of an existing counter", newMutateRequest(newMutation(hbase.Increment, newCell("counter", encodedFive)))},
			{"append to unsorted columns", newMutateRequest(newMutation(hbase.Append, append(newColumnCell("f", "q"), newColumnCell("f", "a")...)))},
			{"increment of a value that is not 8 bytes", newMutateRequest(newMutation(hbase.Increment, newCell("r", encodedFive)))},
			{"check that is false", newMutateRequest(newCheckedPut("new"))},
			{"check for an absent cell", newMutateRequest(newCheckedPut(""))},
			{"check that is true", newMutateRequest(newCheckedPut("new"))},
			{"put to an unknown family", newMutateRequest(newMutation(hbase.Put, newColumnCell("unknown", "q")))},
			{"append to an unknown family", newMutateRequest(newMutation(hbase.Append, newColumnCell("unknown", "q")))},
			{"load to an unknown family", func(ctx context.Context, table target.Table) (string, error) {
				return "", table.Load(ctx, iterateBlocks(newColumnCell("unknown", "q"), newColumnCell("unknown", "r")), target.LoadOptions{})
			}},
			{"multi-get of an unknown family", func(ctx context.Context, table target.Table) (string, error) {
				_, _, err := table.Get(ctx, [][]byte{[]byte("a"), []byte("b")}, unknownFamilyQuery)
				return "", err
			}},
			{"scan of an unknown family", func(ctx context.Context, table target.Table) (string, error) {
				_, err := scanRows(ctx, table, hbase.Scan{Query: unknownFamilyQuery})
				return "", err
			}},
		} {
			t.Run(test.name, func(t *testing.T) {
				if !tables.compareResults(t, test.name, test.request) {
					t.Error("the gateway does not support the request")
				}
			})
		}
	})
}
