package server_test

import (
	"context"
	cryptorand "crypto/rand"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/tsuna/gohbase/pb"

	"github.com/hbrun/hbrun/internal/engine"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/filter"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/hbase2pb"
	"github.com/hbrun/hbrun/internal/protocol/rpc"
	"github.com/hbrun/hbrun/internal/server"
	"github.com/hbrun/hbrun/internal/target/native/cluster"
	"github.com/hbrun/hbrun/internal/testutil/hbasetest"
)

var (
	writeSeed         = flag.Uint64("writes.seed", 1, "the seed of TestRandomWritesMatchHBase")
	writeRequestCount = flag.Int("writes.requests", 400, "the number of requests in TestRandomWritesMatchHBase")
)

// A writePeer sends requests to one table of either server, and describes the responses as text.
type writePeer struct {
	*testing.T
	cluster    *cluster.Cluster
	descriptor protocol.TableDescriptor
	regions    []*cluster.Region
}

// newWritePeers creates the same table on the real HBase and on an hbrun server.
func newWritePeers(t *testing.T, attributes map[string]string, splits ...[]byte) (reference, actual *writePeer) {
	referenceAddress := hbasetest.GetSharedServer(t).ZK
	served, err := server.StartServer(server.Options{Engine: engine.NewEngine(engine.Options{}), Now: time.Now})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = served.Close() })
	name := hbase.ParseTableName("writes_" + cryptorand.Text())
	newPeer := func(address string) *writePeer {
		p := &writePeer{T: t, descriptor: protocol.TableDescriptor{Name: name, Attributes: attributes}}
		p.descriptor.Families = []hbase.Family{hbase.NewFamily("f"), hbase.NewFamily("g")}
		p.descriptor.Families[0].Versions = 100
		options := rpc.PoolOptions{Dial: rpc.DialTCP, Authenticator: rpc.NewSimpleAuthenticator(), Timeout: time.Minute}
		p.cluster, err = cluster.Connect(t.Context(), []string{address}, "/hbase", options)
		p.requireNoError(err)
		t.Cleanup(p.cluster.Close)
		t.Cleanup(func() { p.requireNoError(p.cluster.DropTable(context.Background(), name)) })
		p.requireNoError(p.cluster.CreateTable(t.Context(), p.descriptor, splits))
		p.locateRegions()
		return p
	}
	return newPeer(referenceAddress), newPeer(served.ZK)
}

func (p *writePeer) requireNoError(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *writePeer) locateRegions() {
	p.requireNoError(p.cluster.NewLocator(p.descriptor.Name).RunWithLayout(p.Context(), func(layout *cluster.Layout) error {
		p.regions = layout.Regions
		_, err := layout.ListKeyRanges()
		return err
	}))
}

// describeError returns the simple name of the exception's class, or "ok".
func (p *writePeer) describeError(err error) string {
	p.Helper()
	if exception, ok := errors.AsType[*protocol.Exception](err); ok {
		return hbase.GetSimpleClassName(exception.Class)
	}
	if requestErr, ok := errors.AsType[*hbase.RequestError](err); ok {
		return hbase.GetSimpleClassName(requestErr.Class)
	}
	if _, ok := errors.AsType[*hbase.UnsupportedError](err); ok {
		return "DoNotRetryIOException" // the class in which the server sent it
	}
	p.requireNoError(err)
	return "ok"
}

// Explicit timestamps are below or above the range of server-assigned ones, which differ between servers.
const maxPastTimestamp, minFutureTimestamp = 4, 1 << 50

func describeWrittenCells(cells hbase.Block) (text string) {
	for c := range cells.IterateCells() {
		timestamp := fmt.Sprint(c.GetTimestamp())
		if c.GetTimestamp() > 1000 && c.GetTimestamp() < minFutureTimestamp {
			timestamp = "now"
		}
		text += fmt.Sprintf(" %s/%s@%s#%d=%.20q", c.GetRow(), c.GetColumnName(), timestamp, c.GetType(), c.GetValue())
	}
	return text
}

func (p *writePeer) callRegion(region *cluster.Region, method string, payload protocol.Payload) (protocol.Payload, error) {
	return p.cluster.CallRegionServer(p.Context(), region.Server, rpc.Request{Method: method, Payload: payload})
}

func (p *writePeer) sendMutate(region *cluster.Region, mutation hbase.Mutation) string {
	payload, err := p.callRegion(region, protocol.MutateMethod, protocol.EncodeMutateRequest(protocol.MutateRequest{Region: region.Specifier, Mutation: mutation}))
	if err != nil {
		return p.describeError(err)
	}
	response, err := protocol.DecodeMutateResponse(payload)
	p.requireNoError(err)
	isApplied := mutation.Check == nil || response.Processed
	return fmt.Sprint(isApplied, isApplied && mutation.Kind.ReturnsCells() && response.HasEmptyResult, describeWrittenCells(response.Cells))
}

func (p *writePeer) sendMulti(region *cluster.Region, action protocol.RegionAction, hasLegacyCheck bool) string {
	action.Region = region.Specifier
	request := protocol.MultiRequest{Regions: []protocol.RegionAction{action}, HasLegacyCheck: hasLegacyCheck}
	payload, err := p.callRegion(region, protocol.MultiMethod, protocol.EncodeMultiRequest(request))
	p.requireNoError(err)
	response, err := protocol.DecodeMultiResponse(payload)
	p.requireNoError(err)
	result, processed := response.Regions[0], response.Regions[0].Processed
	if result.Exception != nil {
		return p.describeError(result.Exception)
	}
	if hasLegacyCheck {
		return fmt.Sprint(*response.Processed, len(result.Actions))
	}
	var lines []string
	if processed != nil {
		lines = append(lines, fmt.Sprint("processed ", *processed))
	}
	for _, action := range result.Actions {
		line := fmt.Sprint(action.Index, describeWrittenCells(action.Cells))
		if action.Exception != nil {
			line += " " + p.describeError(action.Exception)
		}
		lines = append(lines, line)
	}
	slices.Sort(lines)
	return strings.Join(lines, "; ")
}

func (p *writePeer) findRegion(row string) *cluster.Region {
	return p.regions[slices.IndexFunc(p.regions, func(r *cluster.Region) bool { return r.ContainsRow([]byte(row)) })]
}

func (p *writePeer) readRow(row string, isRaw bool) string {
	region, query := p.findRegion(row), hbase.Query{Versions: math.MaxInt32, TimeRange: hbase.AllTime, Raw: isRaw}
	request := protocol.GetRequest{Region: region.Specifier, Get: protocol.Get{Row: []byte(row), Query: query}}
	payload, err := p.callRegion(region, protocol.GetMethod, protocol.EncodeGetRequest(request))
	p.requireNoError(err)
	response, err := protocol.DecodeGetResponse(payload)
	p.requireNoError(err)
	return describeWrittenCells(response.Cells)
}

const testCellSizeLimit = 100

// A writeGenerator generates requests whose results do not depend on the speed of a server.
type writeGenerator struct {
	*rand.Rand
	rows []string // in the first region
}

func pickOne[T any](g writeGenerator, values ...T) T { return values[g.IntN(len(values))] }

func (g writeGenerator) pickRarely(usual, rare string) string {
	if g.IntN(40) == 0 {
		return rare
	}
	return usual
}

func (g writeGenerator) pickTimestamp(allowsLatest bool) int64 {
	switch {
	case allowsLatest && g.IntN(2) == 0:
		return hbase.LatestTimestamp
	case g.IntN(15) == 0:
		return minFutureTimestamp + g.Int64N(2)
	}
	return 1 + g.Int64N(maxPastTimestamp)
}

func (g writeGenerator) pickTimeRange() *hbase.TimeRange {
	return pickOne(g, nil, nil, nil, &hbase.TimeRange{To: 3}, &hbase.TimeRange{From: 3, To: minFutureTimestamp})
}

func (g writeGenerator) pickFamily() []byte {
	return []byte(g.pickRarely(pickOne(g, "f", "f", "g"), "missing"))
}

func (g writeGenerator) pickCounter() []byte { return []byte{7: pickOne[byte](g, 0, 1, 2)} }

func (g writeGenerator) pickValue() []byte {
	return pickOne(g, g.pickCounter(), g.pickCounter(), nil, []byte(g.pickRarely("text", strings.Repeat("x", testCellSizeLimit-40+g.IntN(20)))))
}

func (g writeGenerator) generateMutation(row string, kind hbase.MutationKind, allowsLatest bool) hbase.Mutation {
	mutation := hbase.Mutation{Kind: kind, Row: []byte(row), Timestamp: hbase.LatestTimestamp, TTL: pickOne(g, 0, 0, 0, time.Hour)}
	if kind.ReturnsCells() {
		mutation.TimeRange, mutation.OmitsResult = g.pickTimeRange(), g.IntN(5) == 0
	}
	if kind == hbase.Delete && g.IntN(6) == 0 {
		mutation.Timestamp = g.pickTimestamp(allowsLatest)
		return mutation
	}
	for range pickOne(g, 1, 1, 1, 2, 2, 2, 3, 3, 3, 0) {
		cellType, qualifier, value := hbase.TypePut, []byte(pickOne(g, "p", "q")), g.pickValue()
		if kind == hbase.Increment {
			value = []byte(g.pickRarely(string(g.pickCounter()), "text"))
		}
		if kind == hbase.Delete || kind == hbase.Put && g.IntN(8) == 0 {
			cellType, value = pickOne(g, hbase.TypeDeleteVersion, hbase.TypeDeleteVersion, hbase.TypeDeleteColumn), nil
			if g.IntN(4) == 0 {
				cellType, qualifier = pickOne(g, hbase.TypeDeleteFamily, hbase.TypeDeleteFamilyVersion), nil
			}
		}
		mutation.Cells = mutation.Cells.AppendKeyValue(mutation.Row, g.pickFamily(), qualifier, g.pickTimestamp(allowsLatest), cellType, value)
	}
	if kind == hbase.Delete && len(mutation.Cells) == 0 {
		mutation.Timestamp = 1
	}
	return mutation
}

func (g writeGenerator) pickKind() hbase.MutationKind {
	return pickOne(g, hbase.Put, hbase.Put, hbase.Delete, hbase.Increment, hbase.Append)
}

func (g writeGenerator) pickRow() string { return g.pickRarely(pickOne(g, g.rows...), "outside") }

func (g writeGenerator) generateCheck() *hbase.Check {
	check := &hbase.Check{TimeRange: g.pickTimeRange()}
	if g.IntN(4) == 0 {
		check.Filter = &filter.Value{Operator: filter.Operator(g.IntN(6)), Operand: g.pickCounter()}
	} else {
		check.Family, check.Qualifier, check.Value, check.Operator = g.pickFamily(), []byte(pickOne(g, "p", "q")), g.pickValue(), hbase.CheckOperator(g.IntN(6))
	}
	return check
}

// generateRequest returns a description of a request, and a function that sends it.
func (g writeGenerator) generateRequest() (string, func(*writePeer) string) {
	action, row := protocol.RegionAction{IsAtomic: g.IntN(2) == 0}, g.pickRow()
	if g.IntN(3) == 0 {
		mutation := g.generateMutation(row, g.pickKind(), true)
		mutation.Check = pickOne(g, nil, g.generateCheck())
		if g.IntN(8) == 0 {
			mutation.TTL = time.Millisecond
		}
		return "Mutate" + describeMutation(&mutation), func(p *writePeer) string { return p.sendMutate(p.regions[0], mutation) }
	}
	if action.IsAtomic {
		action.Check = pickOne(g, nil, g.generateCheck())
	}
	kinds := make([]hbase.MutationKind, 1+g.IntN(4))
	for i := range kinds {
		kinds[i] = g.pickKind()
	}
	// HBase reads its clock separately for conditional puts, and for each increment and append of a batch.
	readsClockOnce := action.Check == nil && (action.IsAtomic || !slices.ContainsFunc(kinds, hbase.MutationKind.ReturnsCells)) || len(kinds) == 1
	description := fmt.Sprintf("Multi atomic=%v check=%s", action.IsAtomic, describeCheck(action.Check))
	hasDelta := map[string]bool{}
	for i, kind := range kinds {
		if action.Check == nil {
			row = g.pickRow()
		}
		if kind.ReturnsCells() && !action.IsAtomic && hasDelta[row] {
			kind = hbase.Put // two deltas may or may not get the same timestamp
		}
		hasDelta[row] = hasDelta[row] || kind.ReturnsCells()
		mutation := g.generateMutation(row, kind, readsClockOnce || kind.ReturnsCells() || action.IsAtomic && kind == hbase.Delete)
		action.Actions, description = append(action.Actions, protocol.Action{Index: uint32(i), Mutation: &mutation}), description+describeMutation(&mutation)
	}
	hasLegacyCheck := action.Check != nil && g.IntN(4) == 0
	return description, func(p *writePeer) string { return p.sendMulti(p.regions[0], action, hasLegacyCheck) }
}

func describeCheck(check *hbase.Check) string {
	if check == nil {
		return "none"
	}
	return fmt.Sprintf("{%q operator %d %s:%s, filter %q, range %v}", check.Value, check.Operator, check.Family, check.Qualifier, check.Filter, check.TimeRange)
}

func describeMutation(m *hbase.Mutation) string {
	return fmt.Sprintf("\n  kind=%d row=%s timestamp=%d ttl=%v range=%v omits=%v check=%s:%s",
		m.Kind, m.Row, m.Timestamp, m.TTL, m.TimeRange, m.OmitsResult, describeCheck(m.Check), describeWrittenCells(m.Cells))
}

func TestRandomWritesMatchHBase(t *testing.T) {
	t.Parallel()
	const requestsPerRow = 12
	reference, actual := newWritePeers(t, map[string]string{hbase.CellSizeLimitAttribute: fmt.Sprint(testCellSizeLimit)}, []byte("m"))
	g, history := writeGenerator{Rand: rand.New(rand.NewPCG(*writeSeed, 0))}, ""
	for i := range *writeRequestCount {
		if i%requestsPerRow == 0 {
			g.rows, history = []string{fmt.Sprint("a", i), fmt.Sprint("a", i), fmt.Sprint("b", i)}, ""
		}
		description, sendRequest := g.generateRequest()
		history += "\n" + description
		results := map[*writePeer][]string{reference: {sendRequest(reference)}, actual: {sendRequest(actual)}}
		time.Sleep(7 * time.Millisecond) // the clock must pass the timestamps of consecutive increments, and a TTL of 1 ms
		for p := range results {
			for _, row := range g.rows[1:] {
				results[p] = append(results[p], p.readRow(row, false), p.readRow(row, true))
			}
		}
		if !slices.Equal(results[reference], results[actual]) {
			t.Fatalf("request %d of seed %d:%s\nexpected:\n%s\nactual:\n%s",
				i, *writeSeed, history, strings.Join(results[reference], "\n"), strings.Join(results[actual], "\n"))
		}
	}
}

func (p *writePeer) putVersions(row, family string, timestamps ...int64) string {
	mutation := hbase.Mutation{Row: []byte(row), Timestamp: hbase.LatestTimestamp}
	for _, timestamp := range timestamps {
		mutation.Cells = mutation.Cells.AppendKeyValue(mutation.Row, []byte(family), []byte("q"), timestamp, hbase.TypePut, nil)
	}
	return p.sendMutate(p.findRegion(row), mutation)
}

// runProcedure describes the result, the regions afterward and the cells of two rows.
func (p *writePeer) runProcedure(method string, request cluster.ProcedureRequest) string {
	return method + " " + p.describeError(p.cluster.RunProcedure(p.Context(), method, request)) + p.describeTable()
}

func (p *writePeer) describeTable() (text string) {
	p.locateRegions()
	for _, region := range p.regions {
		text += fmt.Sprintf(" [%s, %s)", region.Start, region.Stop)
	}
	return text + p.readRow("a", false) + p.readRow("z", false)
}

func (p *writePeer) modifyTable(attributes map[string]string, families ...hbase.Family) string {
	descriptor := protocol.TableDescriptor{Name: p.descriptor.Name, Families: families, Attributes: attributes}
	return p.runProcedure("ModifyTable", &hbase2pb.ModifyTableRequest{TableName: protocol.EncodeTableName(descriptor.Name), TableSchema: protocol.EncodeTableDescriptor(descriptor)})
}

func (p *writePeer) splitRegion(row, splitRow string) string {
	return p.runProcedure("SplitRegion", &hbase2pb.SplitTableRegionRequest{RegionInfo: protocol.EncodeRegionInfo(p.findRegion(row).RegionInfo), SplitRow: []byte(splitRow)})
}

func (p *writePeer) mergeRegions(rows ...string) string {
	request := &hbase2pb.MergeTableRegionsRequest{}
	for _, row := range rows {
		encodedName := strings.Split(string(p.findRegion(row).Specifier.Name), ".")[1]
		request.Region = append(request.Region, protocol.EncodeRegionSpecifier(protocol.RegionSpecifier{Name: []byte(encodedName), IsEncoded: true}))
	}
	return p.runProcedure("MergeTableRegions", request)
}

// restoreAfter takes a snapshot, runs change and restores the snapshot.
func (p *writePeer) restoreAfter(change func() string) string {
	ctx, name := p.Context(), p.descriptor.Name
	snapshot := &pb.SnapshotDescription{Name: &name.Qualifier, Table: &name.Qualifier}
	p.requireNoError(p.cluster.CallMaster(ctx, "Snapshot", &pb.SnapshotRequest{Snapshot: snapshot}, &pb.SnapshotResponse{}))
	defer func() {
		p.requireNoError(p.cluster.CallMaster(ctx, "DeleteSnapshot", &pb.DeleteSnapshotRequest{Snapshot: snapshot}, &pb.DeleteSnapshotResponse{}))
	}()
	p.requireNoError(cluster.PollUntil(ctx, func() (bool, error) {
		var response pb.IsSnapshotDoneResponse
		err := p.cluster.CallMaster(ctx, "IsSnapshotDone", &pb.IsSnapshotDoneRequest{Snapshot: snapshot}, &response)
		return response.GetDone(), err
	}))
	changed := change()
	p.requireNoError(p.cluster.DisableTable(ctx, name))
	p.requireNoError(p.cluster.RunProcedure(ctx, "RestoreSnapshot", &hbase2pb.SnapshotRequest{Snapshot: &hbase2pb.SnapshotDescription{Name: snapshot.Name, Table: snapshot.Table}}))
	return changed + "; " + p.runProcedure("EnableTable", &pb.EnableTableRequest{TableName: protocol.EncodeTableName(name)})
}

func TestCatalogChangesMatchHBase(t *testing.T) {
	t.Parallel()
	reference, actual := newWritePeers(t, nil, []byte("h"), []byte("p"))
	f, g, h := hbase.NewFamily("f"), hbase.NewFamily("g"), hbase.NewFamily("h")
	f.Versions, g.Versions = 2, 3
	runChanges := func(p *writePeer) []string {
		return []string{
			p.putVersions("a", "f", 1, 2, 3), p.putVersions("a", "g", 1, 2), p.putVersions("z", "f", 1),
			p.modifyTable(map[string]string{"READONLY": "true"}, f, g, h), p.putVersions("a", "h", 1),
			p.modifyTable(map[string]string{"MAX_FILESIZE": "1024"}, f), p.modifyTable(map[string]string{"hbase.hregion.memstore.flush.size": "1024"}, f),
			p.modifyTable(map[string]string{"REGION_REPLICATION": "0"}, f), p.modifyTable(map[string]string{"coprocessor$1": "|com.example.Observer|1|"}, f),
			p.modifyTable(map[string]string{"MAX_FILESIZE": "1024", "hbase.table.sanity.checks": "false", "SPLIT_ENABLED": "false"}, f, h),
			p.putVersions("a", "g", 3), p.putVersions("a", "h", 1),
			p.restoreAfter(func() string { return p.putVersions("a", "h", 2) + p.modifyTable(nil, g, h) }),
			p.modifyTable(nil, f, g), p.mergeRegions("a", "z"), p.mergeRegions("a", "i"),
			p.splitRegion("z", "p"), p.splitRegion("z", "b"), p.splitRegion("z", "t"),
		}
	}
	if diff := cmp.Diff(runChanges(reference), runChanges(actual)); diff != "" {
		t.Errorf("diff (-expected +actual):\n%s", diff)
	}
}
