package action

import (
	"time"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/lang/expression"
)

// StreamCells is generators.Table.StreamCells, with the session's SelectCells applied.
func (t *Table) StreamCells(env *expression.Env, source *generators.Source, emit func(generators.Cells) error) error {
	session := GetSession(env.Context)
	if session == nil || session.SelectCells == nil {
		return t.Table.StreamCells(env, source, emit)
	}
	return t.Table.StreamCells(env, source, func(cells generators.Cells) error {
		selected, err := session.SelectCells(t, &cells)
		if err != nil {
			return err
		}
		return emit(selected)
	})
}

// A WriteState is what a process knows about its writes to a table, and other processes need for their next step.
type WriteState struct {
	IsOverwritten bool
	// CounterLeads has, by slot, how far the timestamps of counters may be ahead of the clock.
	CounterLeads map[int]time.Duration
}

// GetWriteState returns the state of table.
func (r *Runtime) GetWriteState(table *Table) WriteState {
	state, now := WriteState{IsOverwritten: table.overwritten.Load(), CounterLeads: map[int]time.Duration{}}, r.Clock.Now().UnixNano()
	for slot, timestamp := range table.counters.takeSnapshot() {
		if timestamp > now {
			state.CounterLeads[slot] = time.Duration(timestamp - now)
		}
	}
	return state
}

// MergeWriteState orders r's later writes to table after those of the process that has state.
func (r *Runtime) MergeWriteState(table *Table, state WriteState) {
	r.trackAnyRowWrite()
	table.overwritten.CompareAndSwap(false, state.IsOverwritten)
	for index, lead := range state.CounterLeads {
		table.counters.isUsed.Store(true)
		slot := &table.counters.slots[index]
		slot.Store(max(slot.Load(), r.Clock.Now().Add(lead).UnixNano()))
	}
}

// SetOtherWriterCount declares that count other processes concurrently increment the same counters. If
// each assumes that all write as often as itself, the largest of their bounds is a bound for all.
func (t *Table) SetOtherWriterCount(count int) { t.counters.otherWriterCount = int64(count) }
