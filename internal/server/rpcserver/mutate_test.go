package rpcserver

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/protofield"
	"github.com/hbrun/hbrun/internal/protocol/rpc"
	"github.com/hbrun/hbrun/internal/server/backend"
)

func (c *testClient) callMulti(regions ...protocol.RegionAction) []protocol.RegionResult {
	c.t.Helper()
	for _, region := range regions {
		for i := range region.Actions {
			region.Actions[i].Index = uint32(i)
		}
	}
	response := c.callMethod(protocol.MultiMethod, protocol.EncodeMultiRequest(protocol.MultiRequest{Regions: regions, NonceGroup: 1}))
	results := c.decodeResponse(response, protocol.DecodeMultiResponse).Regions
	for _, result := range results {
		slices.SortFunc(result.Actions, func(a, b protocol.ActionResult) int { return int(a.Index) - int(b.Index) })
	}
	return results
}

func newGetAction(row string) protocol.Action {
	return protocol.Action{Get: &protocol.Get{Row: []byte(row), Query: newestVersionQuery}}
}

func newWriteAction(kind hbase.MutationKind, row, value string) protocol.Action {
	return protocol.Action{Mutation: new(newMutation(kind, row, value))}
}

func TestConcurrentRetriesWithOneNonceApplyOnce(t *testing.T) {
	f := newFixture(t)
	region := f.createTable("t")[0]
	var clients sync.WaitGroup
	for range 4 {
		c := f.dialClient()
		clients.Go(func() {
			for value := range uint64(50) {
				c.sendMutation(region, newMutation(hbase.Append, "a", "x"), protocol.Nonce{Group: 1, Value: value + 1})
			}
		})
	}
	clients.Wait()
	c, expected := f.dialClient(), strings.Repeat("x", 50)
	retry := c.sendMutation(region, newMutation(hbase.Append, "a", "x"), protocol.Nonce{Group: 1, Value: 1})
	assertEqual(t, joinValues(c.decodeResponse(retry, protocol.DecodeMutateResponse).Cells), expected)
	action := newWriteAction(hbase.Append, "a", "x")
	action.Nonce = 2
	c.callMulti(protocol.RegionAction{Region: region, Actions: []protocol.Action{action}}, protocol.RegionAction{Region: region, Actions: []protocol.Action{action}, IsAtomic: true})
	assertEqual(t, c.getValue(region, "a"), expected)
}

func TestFailedOperationDoesNotConsumeNonce(t *testing.T) {
	f := newFixture(t)
	region, c, nonce := f.createTable("t")[0], f.dialClient(), protocol.NewNonce()
	c.putRows(region, "a")
	assertException(t, c.sendMutation(region, newMutation(hbase.Increment, "a", "12345678"), nonce).Exception, hbase.DoNotRetry, "not a long")
	c.sendMutation(region, newMutation(hbase.Append, "a", "x"), nonce)
	assertEqual(t, c.getValue(region, "a"), "vax")
}

func TestRecentMapRetainsOneToTwoGenerations(t *testing.T) {
	var m recentMap[int, int]
	for key := range 7 {
		m.setValue(key, 10*key, 3)
	}
	var values []int
	for key := range 7 {
		if value, found := m.getValue(key); found {
			values = append(values, value)
		}
	}
	assertEqual(t, values, []int{30, 40, 50, 60})
}

func TestMultiIsolatesFailuresAndDefersPuts(t *testing.T) {
	f := newFixture(t)
	regions, c := f.createTable("t", "m"), f.dialClient()
	unknownFamily := newWriteAction(hbase.Put, "b", "")
	unknownFamily.Mutation.Cells = hbase.Block(nil).AppendKeyValue([]byte("b"), []byte("g"), nil, 1, hbase.TypePut, nil)
	results := c.callMulti(
		protocol.RegionAction{Region: protocol.RegionSpecifier{Name: []byte("u,,1")}, Actions: []protocol.Action{newWriteAction(hbase.Put, "a", "lost")}},
		protocol.RegionAction{Region: regions[0], Actions: []protocol.Action{
			newWriteAction(hbase.Put, "a", "1"), newGetAction("a"), unknownFamily, newWriteAction(hbase.Append, "a", "2"), newGetAction("a"), newGetAction("z"),
		}})
	assertException(t, results[0].Exception, hbase.NotServingRegion, "u,,1")
	var outcomes []string
	for _, result := range results[1].Actions {
		outcome := joinValues(result.Cells)
		if result.Exception != nil {
			outcome = hbase.GetSimpleClassName(result.Exception.Class)
		}
		outcomes = append(outcomes, outcome)
	}
	assertEqual(t, outcomes, []string{"", "", "NoSuchColumnFamilyException", "12", "12", "WrongRegionException"})
	assertEqual(t, results[1].Processed, nil)
}

func TestMultiRejectsActionsAfterResultSizeLimit(t *testing.T) {
	f := newFixture(t, func(f *fixture) { f.maxResultSize = 1 })
	region, c := f.createTable("t")[0], f.dialClient()
	c.putRows(region, "a")
	results := c.callMulti(protocol.RegionAction{Region: region, Actions: []protocol.Action{newGetAction("a"), newGetAction("a"), newWriteAction(hbase.Put, "a", "x")}})[0].Actions
	assertEqual(t, joinValues(results[0].Cells), "va")
	assertException(t, results[1].Exception, resultTooLarge, "expected at most 1")
	assertException(t, results[2].Exception, resultTooLarge, "expected at most 1")
	assertEqual(t, c.getValue(region, "a"), "va")
}

func TestConditionalActionAppliesAllMutationsOrNone(t *testing.T) {
	f := newFixture(t)
	region, c := f.createTable("t")[0], f.dialClient()
	c.putRows(region, "a")
	for _, test := range []struct {
		operand, expectedValue string
	}{{"other", "va"}, {"va", "vax"}} {
		result := c.callMulti(protocol.RegionAction{
			Region: region, IsAtomic: true, Actions: []protocol.Action{newWriteAction(hbase.Append, "a", "x")},
			Check: &hbase.Check{Family: []byte("f"), Qualifier: []byte("q"), Value: []byte(test.operand)},
		})[0]
		assertEqual(t, result.Processed, new(test.operand == "va"))
		assertEqual(t, c.getValue(region, "a"), test.expectedValue)
	}
	result := c.callMulti(protocol.RegionAction{Region: region, IsAtomic: true, Actions: []protocol.Action{newWriteAction(hbase.Put, "a", "y"), newGetAction("a")}})[0]
	assertException(t, result.Exception, hbase.DoNotRetry, "not a Get")
	assertEqual(t, c.getValue(region, "a"), "vax")
}

func TestObserverReceivesOneRequestPerTableAndOperation(t *testing.T) {
	f := newFixture(t, enableObserver)
	regions, c := f.createTable("t", "m"), f.dialClient()
	first, second := newWriteAction(hbase.Put, "a", "1"), newWriteAction(hbase.Put, "z", "2")
	c.callMulti(protocol.RegionAction{Region: regions[0], Actions: []protocol.Action{first}},
		protocol.RegionAction{Region: regions[1], Actions: []protocol.Action{second, newGetAction("y")}},
		protocol.RegionAction{Region: regions[0], Actions: []protocol.Action{newGetAction("a")}})
	name := hbase.ParseTableName("t")
	assertEqual(t, f.takeRequests(), []backend.Request{
		{Operation: backend.Put, Table: name, Keys: [][]byte{[]byte("a"), []byte("z")}, Cells: slices.Concat(first.Mutation.Cells, second.Mutation.Cells), CallCount: 1},
		{
			Operation: backend.Get, Table: name, Keys: [][]byte{[]byte("y"), []byte("a")}, Scan: hbase.Scan{Query: newestVersionQuery},
			Scanned: 2, Returned: 1, FirstKey: []byte("a"), LastKey: []byte("a"), CallCount: 1,
		},
	})
}

func TestRegionOfRecreatedTableIsNotServed(t *testing.T) {
	f := newFixture(t)
	oldRegion, c, name := f.createTable("t")[0], f.dialClient(), hbase.ParseTableName("t")
	c.putRows(oldRegion, "a")
	requireNoError(t, f.backend.Engine.SetTableEnabled(name, false))
	requireNoError(t, f.backend.Engine.DeleteTable(name))
	newRegion := f.createTable("t")[0]
	response := c.callMethod(protocol.GetMethod, encodeGet(oldRegion, "a"))
	assertException(t, response.Exception, hbase.NotServingRegion, "")
	assertEqual(t, response.DoNotRetry, false)
	c.putRows(newRegion, "b")
	encodedName := newRegion.Name[len(newRegion.Name)-33 : len(newRegion.Name)-1]
	assertEqual(t, c.getValue(protocol.RegionSpecifier{Name: encodedName, IsEncoded: true}, "b"), "vb")
}

func TestUnsupportedRequestsAreRejectedByNameAndLoggedOnce(t *testing.T) {
	coprocessorCall := protofield.Message(nil).AppendBytes(2, protofield.Message(nil).AppendString(2, "AggregateService"))
	metaPut := protocol.EncodeMutateRequest(protocol.MutateRequest{Region: metaRegion, Mutation: newMutation(hbase.Put, "a", "v")})
	for name, test := range map[string]struct {
		header        rpc.ConnectionHeader
		method        string
		payload       protocol.Payload
		expectedClass string
	}{
		"AggregateService":      {clientHeader, "ExecService", protocol.Payload{Message: coprocessorCall}, unknownProtocol},
		"writing to hbase:meta": {clientHeader, protocol.MutateMethod, metaPut, hbase.DoNotRetry},
		"NewMethod":             {clientHeader, "NewMethod", protocol.Payload{}, hbase.DoNotRetry},
		"HbckService":           {rpc.ConnectionHeader{Service: "HbckService"}, "Assigns", protocol.Payload{}, hbase.DoNotRetry},
		"example.Codec":         {rpc.ConnectionHeader{Service: clientService, CodecClass: "example.Codec"}, protocol.GetMethod, protocol.Payload{}, hbase.DoNotRetry},
		"example.Compressor": {
			rpc.ConnectionHeader{Service: clientService, CodecClass: protocol.KeyValueCodec, CompressorClass: "example.Compressor"},
			protocol.GetMethod, protocol.Payload{}, hbase.DoNotRetry,
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			c := f.dialService(test.header)
			c.callMethod(test.method, test.payload)
			response := c.callMethod(test.method, test.payload)
			assertException(t, response.Exception, test.expectedClass, name)
			assertException(t, response.Exception, test.expectedClass, "hbrun hbase start")
			assertEqual(t, response.DoNotRetry, true)
			assertEqual(t, len(f.getLogLines()), 1)
		})
	}
}
