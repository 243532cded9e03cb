package history

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/embedded"
)

// A faultyTable has a fault in its next mutation.
type faultyTable struct {
	target.Table
	// applyCount is how often the mutation is applied, and nextErr is then returned for it.
	applyCount, lostAttempts int
	nextErr                  error
}

func (f *faultyTable) Mutate(ctx context.Context, mutation hbase.Mutation) (response hbase.MutationResult, err error) {
	response.Applied = true
	for range f.applyCount {
		response, err = f.Table.Mutate(ctx, mutation)
	}
	response.LostAttempts, err = f.lostAttempts, errors.Join(err, f.nextErr)
	f.applyCount, f.lostAttempts, f.nextErr = 1, 0, nil
	return response, err
}

type fixture struct {
	t        *testing.T
	recorder *Recorder
	faulty   *faultyTable
	recorded target.Table
}

func newFixture(t *testing.T, options Options) *fixture {
	session, err := embedded.NewTarget(embedded.Options{}).OpenSession(t.Context(), target.SessionOptions{ID: "a"})
	if err != nil {
		t.Fatal(err)
	}
	families := []hbase.Family{hbase.NewFamily("f")}
	inner, err := session.OpenTable(t.Context(), hbase.Schema{Name: "t", Families: families})
	if err != nil {
		t.Fatal(err)
	}
	options.Clock = session.GetClock()
	f := &fixture{t: t, recorder: NewRecorder(options), faulty: &faultyTable{Table: inner, applyCount: 1}}
	f.recorded = f.recorder.WrapTable(f.faulty, "t", families)
	return f
}

func newMutation(kind hbase.MutationKind, row, qualifier, value string) hbase.Mutation {
	cells := hbase.Block{}.AppendKeyValue([]byte(row), []byte("f"), []byte(qualifier), hbase.LatestTimestamp, hbase.TypePut, []byte(value))
	return hbase.Mutation{Kind: kind, Row: []byte(row), Cells: cells, Timestamp: hbase.LatestTimestamp}
}

// runScript executes commands on one row: get, put=VALUE, append=SUFFIX, increment, delete, lock and idle.
// A prefix selects a fault: lost (acknowledged but not applied), twice, unknown (applied), dropped
// (unknown and not applied), retried (with a lost attempt) or unrecorded.
func (f *fixture) runScript(script string) {
	for command := range strings.FieldsSeq(script) {
		table := f.recorded
		fault, call, hasFault := strings.Cut(command, ":")
		switch fault {
		case "lost":
			f.faulty.applyCount = 0
		case "twice":
			f.faulty.applyCount = 2
		case "unknown":
			f.faulty.nextErr = target.ErrUnknownOutcome
		case "dropped":
			f.faulty.applyCount, f.faulty.nextErr = 0, target.ErrUnknownOutcome
		case "retried":
			f.faulty.lostAttempts = 1
		case "unrecorded":
			table = f.faulty
		}
		if !hasFault {
			call = command
		}
		if err := f.executeCall(table, call); err != nil && !errors.Is(err, target.ErrUnknownOutcome) {
			f.t.Fatal(command, err)
		}
	}
}

func (f *fixture) executeCall(table target.Table, call string) (err error) {
	name, operand, _ := strings.Cut(call, "=")
	mutation := newMutation(hbase.Put, "r", "v", operand)
	switch name {
	case "idle": // long enough to end a segment
		f.runScript(strings.Repeat("get ", maxSegmentLength))
		return nil
	case "get":
		_, _, err = table.Get(f.t.Context(), [][]byte{[]byte("r")}, hbase.Query{Versions: 1, TimeRange: hbase.AllTime})
		return err
	case "append":
		mutation.Kind = hbase.Append
	case "increment":
		mutation = newMutation(hbase.Increment, "r", "n", string(binary.BigEndian.AppendUint64(nil, 1)))
	case "delete":
		mutation.Kind, mutation.Cells = hbase.Delete, nil
	case "lock":
		mutation = newMutation(hbase.Put, "r", "lock", "x")
		mutation.Check = &hbase.Check{Family: []byte("f"), Qualifier: []byte("lock")}
	}
	_, err = table.Mutate(f.t.Context(), mutation)
	return err
}

// finishRecording returns the calls of the violation, or "".
func (f *fixture) finishRecording() string {
	if err := f.recorder.Finish(f.t.Context()); err != nil {
		f.t.Fatal(err)
	}
	var calls []string
	if violation := f.recorder.GetSummary().Violation; violation != nil {
		for _, call := range violation.Calls {
			calls = append(calls, call.Value)
		}
	}
	return strings.Join(calls, "; ")
}

func TestViolationsAreFoundAndShortened(t *testing.T) {
	const optional = ", which may or may not take effect here"
	for script, expected := range map[string]string{
		"unrecorded:put=a unrecorded:increment get increment append=b get": "",
		"put=a delete put=b get increment increment delete increment get":  "",
		"lock lock delete lock get":                                        "",
		"unknown:increment get dropped:increment get increment":            "",
		"dropped:increment idle idle unrecorded:increment get":             "",
		"retried:put=a put=b idle unrecorded:put=a get":                    "",

		"put=a put=b increment lost:put=c increment get put=d": "put f:v='c'; get returned f:n=2, f:v='b'",
		"put=a idle lost:put=b":                                "put f:v='b'; get by hbrun returned f:v='a'",
		"put=a lost:delete get":                                "delete the row; get returned f:v='a'",
		"twice:increment":                                      "get by hbrun returned no cells; increment f:n=1 returned f:n=2",
		"increment put=a increment put=b twice:increment get":  "increment f:n=1 returned f:n=2; increment f:n=1 returned f:n=4",
		"append=a twice:append=b":                              "append f:v='a' returned f:v='a'; append f:v='b' returned f:v='abb'",
		"lock get lost:lock":                                   "get returned f:lock='x'; put f:lock='x' if f:lock is absent",
		"put=a put=b idle unrecorded:put=a get":                "get returned f:v='b'; get returned f:v='a'",
		// A write with an unknown outcome is applied at most once.
		"unknown:increment idle increment twice:increment": "increment f:n=1 returned f:n=2; increment f:n=1 returned f:n=4",
		"dropped:increment increment twice:increment twice:increment": "increment f:n=1" + optional +
			"; increment f:n=1 returned f:n=1; increment f:n=1 returned f:n=3; increment f:n=1 returned f:n=5",
	} {
		f := newFixture(t, Options{})
		f.runScript(script)
		if actual := f.finishRecording(); actual != expected {
			t.Errorf("%s:\nexpected %s\n  actual %s", script, expected, actual)
		}
	}
}

func TestOverlappingCallsMayTakeEffectInAnyOrder(t *testing.T) {
	newPut := func(value string, call, end int64) *operation {
		return &operation{mutation: new(newMutation(hbase.Put, "r", "v", value)), isApplied: true, callOrder: call, returnOrder: end}
	}
	newGet := func(value string, call, end int64) *operation {
		return &operation{response: newMutation(hbase.Put, "r", "v", value).Cells, hasResponse: true, callOrder: call, returnOrder: end}
	}
	for i, test := range []struct {
		history  []*operation
		expected porcupine.CheckResult
	}{
		{[]*operation{newPut("a", 1, 4), newPut("b", 2, 3), newGet("a", 5, 6)}, porcupine.Ok},
		{[]*operation{newPut("a", 1, 2), newPut("b", 3, 8), newGet("a", 4, 5), newGet("b", 6, 7)}, porcupine.Ok},
		{[]*operation{newPut("a", 1, 2), newPut("b", 3, 8), newGet("b", 4, 5), newGet("a", 6, 7)}, porcupine.Illegal},
	} {
		if actual := checkOperations(test.history, nil, time.Now().Add(time.Hour)); actual != test.expected {
			t.Errorf("history %d: expected %s, actual %s", i, test.expected, actual)
		}
	}
}

func TestTimeoutIsAnError(t *testing.T) {
	f := newFixture(t, Options{CheckTimeout: time.Nanosecond})
	f.runScript("put=a get")
	if err := f.recorder.Finish(t.Context()); err == nil || !strings.Contains(err.Error(), "exceeded its timeout of 1ns") || target.IsTransient(err) {
		t.Errorf("actual %v", err)
	}
}

func TestMemoryIsBoundedAndForgottenRowsAreChecked(t *testing.T) {
	const limit, rowCount = 20_000, 2000
	for _, lostIndex := range []int{-1, rowCount / 2} {
		f := newFixture(t, Options{MaxSegmentBytes: limit / 4, MaxRowBytes: limit})
		for i := range rowCount {
			if i == lostIndex {
				f.faulty.applyCount = 0
			}
			if _, err := f.recorded.Mutate(t.Context(), newMutation(hbase.Put, fmt.Sprint(i), "v", "a")); err != nil {
				t.Fatal(err)
			}
			f.runScript("increment")
		}
		r := f.recorder
		if retained := len(r.tables[0].rows); retained > 30 || retained != r.rows.Len() || r.segmentBytes > limit/2 {
			t.Errorf("actual %d rows, with %d bytes of operations", retained, r.segmentBytes)
		}
		if calls := f.finishRecording(); (calls != "") != (lostIndex >= 0) {
			t.Errorf("with a lost put at %d, actual violation %q", lostIndex, calls)
		}
	}
}
