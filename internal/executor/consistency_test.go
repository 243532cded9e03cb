package executor_test

import (
	"bytes"
	"context"
	"net"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/hbrun/hbrun/internal/executor"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol/rpc"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/target/native"
	"github.com/hbrun/hbrun/internal/testutil/faultproxy"
	"github.com/hbrun/hbrun/internal/testutil/hbasetest"
)

// runThroughProxy runs a workload on the real HBase. rule applies to each connection that has carried
// the row key "proxied", which excludes those to ZooKeeper and the master.
func runThroughProxy(t *testing.T, rule faultproxy.Rule, workload string) *result.Scenario {
	t.Helper()
	config := native.Config{Quorum: []string{hbasetest.GetSharedServer(t).ZK}}
	config.Dial = func(ctx context.Context, address string) (net.Conn, error) {
		var carriesRows atomic.Bool
		proxy := faultproxy.StartProxy(t, address)
		proxy.SetRule(func(direction faultproxy.Direction, data []byte) faultproxy.Action {
			if direction == faultproxy.ToServer && bytes.Contains(data, []byte("proxied")) {
				carriesRows.Store(true)
			}
			if !carriesRows.Load() {
				return faultproxy.Forward
			}
			return rule(direction, data)
		})
		return rpc.DialTCP(ctx, proxy.GetAddress())
	}
	server, err := native.Dial(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	executed := runScenario(t, &faultyTarget{Target: server}, executor.Options{}, "a.yaml", "- workload: {consistency: linearizable, "+workload+"}")
	if err := server.Close(); err != nil {
		t.Error(err)
	}
	return executed
}

// requireViolation returns the calls of the violation, one on each line.
func requireViolation(t *testing.T, executed *result.Scenario) (calls string) {
	t.Helper()
	if summary := summarizeResult(executed); !strings.HasPrefix(summary, "failed: failed (row 'proxied' of table t is not linearizable") {
		t.Fatal(summary)
	}
	for _, call := range executed.Steps[0].Problems[0].Values {
		calls += call.Value + "\n"
	}
	return calls
}

func TestStaleReadIsAViolation(t *testing.T) {
	t.Parallel()
	var mutex sync.Mutex
	var oldValue []byte
	responseCount, valuePattern := 0, regexp.MustCompile(`value\d{4}`)
	executed := runThroughProxy(t, func(direction faultproxy.Direction, data []byte) faultproxy.Action {
		mutex.Lock()
		defer mutex.Unlock()
		if value := valuePattern.Find(data); direction == faultproxy.ToClient && value != nil {
			responseCount++
			switch responseCount {
			case 1:
				oldValue = bytes.Clone(value)
			case 50:
				copy(value, oldValue)
			}
		}
		return faultproxy.Forward
	}, `operations: 300, workers: 4, mix: {get: {get: {table: t, row: proxied}}, put: {put: {table: t, row: proxied, cells: {f:v: 'value${1000 + seq}'}}}}`)
	// The calls of the three other workers may overlap each end of the period.
	if calls := requireViolation(t, executed); !strings.Contains(calls, "returned f:v='"+string(oldValue)) || strings.Count(calls, "\n") > 32 {
		t.Errorf("expected a short history with %s, actual:\n%s", oldValue, calls)
	}
}

// The proxy changes the nonce of an increment and drops its response, so HBase applies the retry too.
func TestDoubledIncrementIsAViolation(t *testing.T) {
	t.Parallel()
	var incrementCount atomic.Int64
	cellBlock := hbase.Block{}.AppendKeyValue([]byte("proxied"), []byte("f"), []byte("counter"), 0, hbase.TypePut, make([]byte, 8))
	executed := runThroughProxy(t, func(direction faultproxy.Direction, data []byte) faultproxy.Action {
		const doubledIndex = 20
		switch {
		case direction == faultproxy.ToServer && bytes.Contains(data, []byte("counter")):
			if incrementCount.Add(1) == doubledIndex {
				data[len(data)-len(cellBlock)-2] ^= 1 // the nonce group is the last field before the cells
			}
		case direction == faultproxy.ToClient && incrementCount.Load() == doubledIndex:
			return faultproxy.Disconnect
		}
		return faultproxy.Forward
	}, "operations: 40, mix: {a: {increment: {table: t, row: proxied, cells: {f:counter: 1}}}}")
	const expected = "increment f:counter=1 returned f:counter=19\nincrement f:counter=1\nincrement f:counter=1 returned f:counter=22\n"
	if calls := requireViolation(t, executed); calls != expected {
		t.Errorf("expected:\n%sactual:\n%s", expected, calls)
	}
}

func TestLostConnectionsAreNotViolations(t *testing.T) {
	t.Parallel()
	executed := runThroughProxy(t, faultproxy.DisconnectRandomly(40), `operations: 600, workers: 6, max_errors: 600, mix: {
    get: {get: {table: t, row: 'proxied${seq % 2}'}},
    put: {put: {table: t, row: 'proxied${seq % 2}', cells: {f:v: '${seq}'}}},
    lock: {put: {table: t, row: 'proxied${seq % 2}', cells: {f:lock: '${seq}'}, check: {column: f:lock, absent: true}}},
    unlock: {delete: {table: t, row: 'proxied${seq % 2}', columns: [f:lock]}},
    increment: {increment: {table: t, row: 'proxied${seq % 2}', cells: {f:n: 1}}}}`)
	if executed.Status != result.Passed {
		t.Fatal(summarizeResult(executed), executed.Steps[0].Problems)
	}
	if measured := executed.Steps[0].Workloads[0]; measured.History.UnknownWrites == 0 {
		t.Errorf("expected writes with an unknown outcome, actual %+v", measured.History)
	}
}
