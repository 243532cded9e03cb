package thrift_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"iter"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol/thriftconfig"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/native"
	"github.com/hbrun/hbrun/internal/target/thrift"
	"github.com/hbrun/hbrun/internal/testutil/faultproxy"
	"github.com/hbrun/hbrun/internal/testutil/hbasetest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// These four gateways cover each transport with each protocol, and each version with each transport.
var (
	v1Buffered = thriftconfig.Options{}
	v1Framed   = thriftconfig.Options{Framed: true, Compact: true}
	v2Buffered = thriftconfig.Options{Version2: true, Compact: true}
	v2Framed   = thriftconfig.Options{Version2: true, Framed: true}

	allGateways      = []thriftconfig.Options{v1Buffered, v1Framed, v2Buffered, v2Framed}
	bufferedGateways = []thriftconfig.Options{v1Buffered, v2Buffered}
	// Each of these identifies its tables in a different way.
	ownershipGateways = []thriftconfig.Options{v1Buffered, v2Buffered, v2Framed}
)

var newestVersionQuery = hbase.Query{Versions: 1, TimeRange: hbase.AllTime}

func requireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func requireValue[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		requireNoError(t, err)
		return value
	}
}

// runOnGateways runs parallel subtests, because they mostly wait for HBase.
func runOnGateways(t *testing.T, gateways []thriftconfig.Options, test func(*testing.T, thriftconfig.Options)) {
	for _, options := range gateways {
		t.Run(options.String(), func(t *testing.T) {
			t.Parallel()
			test(t, options)
		})
	}
}

func dialGateway(t testing.TB, endpoint thriftconfig.Endpoint) *thrift.Target {
	t.Helper()
	backend := requireValue(thrift.Dial(t.Context(), endpoint))(t)
	t.Cleanup(func() { requireNoError(t, backend.Close()) })
	return backend
}

// startGatewayProxy returns an endpoint with a new address, which no other run's journal contains.
func startGatewayProxy(t testing.TB, options thriftconfig.Options) (thriftconfig.Endpoint, *faultproxy.Proxy) {
	proxy := faultproxy.StartProxy(t, hbasetest.GetSharedGateway(t, options).Address)
	return thriftconfig.Endpoint{Address: proxy.GetAddress(), Options: options}, proxy
}

func generateID() string { return strings.ToLower(rand.Text()) }

func openSession(t testing.TB, backend target.Target) target.Session {
	t.Helper()
	session := requireValue(backend.OpenSession(t.Context(), target.SessionOptions{ID: generateID()}))(t)
	t.Cleanup(func() { requireNoError(t, session.Close(context.Background())) })
	return session
}

func openGatewaySession(t testing.TB, options thriftconfig.Options) target.Session {
	t.Helper()
	return openSession(t, dialGateway(t, hbasetest.GetSharedGateway(t, options)))
}

func openNativeSession(t testing.TB) target.Session {
	t.Helper()
	backend := requireValue(native.Dial(t.Context(), native.Config{Quorum: []string{hbasetest.GetSharedServer(t).ZK}}))(t)
	t.Cleanup(func() { requireNoError(t, backend.Close()) })
	return openSession(t, backend)
}

func newSchema(name string, ownership hbase.TableOwnership) hbase.Schema {
	return hbase.Schema{Name: name, Ownership: ownership, Families: []hbase.Family{hbase.NewFamily("f")}}
}

func openTable(t testing.TB, session target.Session, name string, ownership hbase.TableOwnership) target.Table {
	t.Helper()
	return requireValue(session.OpenTable(t.Context(), newSchema(name, ownership)))(t)
}

func newCell(row, value string) hbase.Block {
	return hbase.Block{}.AppendKeyValue([]byte(row), []byte("f"), []byte("q"), hbase.LatestTimestamp, hbase.TypePut, []byte(value))
}

func newMutation(kind hbase.MutationKind, cells hbase.Block) hbase.Mutation {
	return hbase.Mutation{Kind: kind, Row: cells.GetRowKey(), Cells: cells, Timestamp: hbase.LatestTimestamp}
}

func iterateBlocks(blocks ...hbase.Block) iter.Seq2[hbase.Block, error] {
	return func(yield func(hbase.Block, error) bool) {
		for _, block := range blocks {
			if !yield(block, nil) {
				return
			}
		}
	}
}

func scanRows(ctx context.Context, table target.Table, scan hbase.Scan) (rows hbase.Block, err error) {
	_, err = table.Scan(ctx, scan, func(batch hbase.Block) error {
		rows = append(rows, batch...)
		return nil
	})
	return rows, err
}

func assertTableContent(t testing.TB, table target.Table, expected hbase.Block) {
	t.Helper()
	actual := requireValue(scanRows(t.Context(), table, hbase.Scan{Query: newestVersionQuery}))(t)
	if formatBlocks(actual) != formatBlocks(expected) {
		t.Errorf("table %s contains %.200s, expected %.200s", table.GetName(), formatBlocks(actual), formatBlocks(expected))
	}
}

// formatBlocks prints server-assigned timestamps as 1000, so that they compare equal.
func formatBlocks(blocks ...hbase.Block) string {
	var text strings.Builder
	for _, block := range blocks {
		for cell := range block.IterateCells() {
			fmt.Fprintf(&text, "%q/%q@%d=%q ", cell.GetRow(), cell.GetColumnName(), min(cell.GetTimestamp(), 1000), cell.GetValue())
		}
		text.WriteString("| ")
	}
	return text.String()
}
