package protocol

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/hbrun/hbrun/internal/hbase"
)

var testRegion = RegionSpecifier{Name: []byte("region")}

func newRow(key string) hbase.Block {
	return hbase.Block{}.AppendKeyValue([]byte(key), []byte("f"), []byte("q"), 1, hbase.TypePut, []byte("v"))
}

func TestMultiBatchEncodesWithoutAllocatingAfterReset(t *testing.T) {
	var batch MultiBatch
	key, parts, query := []byte("b"), []hbase.Block{newRow("a"), newRow("a")}, newDefaultQuery()
	query.Versions = 2
	encodedQuery := EncodeGetQuery(query)
	allocations := testing.AllocsPerRun(10, func() {
		batch.Reset()
		batch.BeginRegion(testRegion)
		batch.AddPut(10, parts, nil)
		batch.BeginRegion(testRegion)
		batch.AddGet(11, key, encodedQuery)
	})
	actual, err := DecodeMultiRequest(batch.FinishRequest())
	expected := MultiRequest{Regions: []RegionAction{
		{Region: testRegion, Actions: []Action{{Mutation: &hbase.Mutation{Row: []byte("a"), Cells: slices.Concat(parts...), Timestamp: hbase.LatestTimestamp}}}},
		{Region: testRegion, Actions: []Action{{Index: 1, Get: &Get{Row: key, Query: query}}}},
	}}
	if diff := cmp.Diff(expected, actual); diff != "" || err != nil || allocations != 0 {
		t.Errorf("%v allocations (expected 0), error %v, diff:\n%s", allocations, err, diff)
	}
}

func TestMultiBatchRequiresOneResultPerAction(t *testing.T) {
	newResults := func(indexes ...uint32) (region RegionResult) {
		for _, index := range indexes {
			region.Actions = append(region.Actions, ActionResult{Index: index, Cells: newRow("r")})
		}
		return region
	}
	moved := RegionResult{Exception: &Exception{Class: "Moved"}}
	for _, test := range []struct {
		name     string
		regions  []RegionResult
		rowKeys  string // of the cell block
		expected string // empty for a malformed response
	}{
		{"cells are in result order", []RegionResult{newResults(1, 0), newResults(2)}, "bac", "11:b 10:a 12:c "},
		{"a region exception applies to its actions", []RegionResult{moved, newResults(2)}, "c", "10:Moved 11:Moved 12:c "},
		{"missing result", []RegionResult{newResults(0), newResults(2)}, "ac", ""},
		{"duplicate result", []RegionResult{newResults(0, 0), newResults(2)}, "aac", ""},
		{"index out of range", []RegionResult{newResults(0, 1), newResults(3)}, "abc", ""},
		{"extra region", []RegionResult{moved, newResults(2), moved}, "c", ""},
		{"extra cell", []RegionResult{moved, newResults(2)}, "cd", ""},
		{"missing cell", []RegionResult{moved, newResults(2)}, "", ""},
	} {
		var batch MultiBatch
		batch.BeginRegion(testRegion)
		batch.AddGet(10, []byte("a"), nil)
		batch.AddGet(11, []byte("b"), nil)
		batch.BeginRegion(testRegion)
		batch.AddGet(12, []byte("c"), nil)

		response := Payload{Message: EncodeMultiResponse(MultiResponse{Regions: test.regions}).Message}
		for _, key := range test.rowKeys {
			response.Cells = append(response.Cells, newRow(string(key))...)
		}
		actual := ""
		err := batch.DecodeResponse(response, func(actionID int, cells hbase.Block, exception *Exception) {
			if exception != nil {
				actual += fmt.Sprintf("%d:%s ", actionID, exception.Class)
			} else {
				actual += fmt.Sprintf("%d:%s ", actionID, cells.GetRowKey())
			}
		})
		if errors.Is(err, ErrMalformed) != (test.expected == "") || err == nil && actual != test.expected {
			t.Errorf("%s: results %q and error %v, expected %q", test.name, actual, err, test.expected)
		}
	}
}
