package history

import (
	"encoding/binary"
	"math"
	"slices"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/hbrun/hbrun/internal/hbase"
)

// A columnState is the current value of a column. Its zero value is unknown, and matches any read.
type columnState struct {
	isKnown, exists bool
	value           string
}

// A rowState has a state for each column that a history mentions.
type rowState []columnState

// An effect is what an operation does to one column.
type effect struct {
	column int
	kind   hbase.MutationKind // Put also stands for a delete and a read
	// operand is the new state of a Put, or else has the amount or the suffix.
	operand columnState
	// observed, if known, is the state that a read returned, or the result of an Increment or Append.
	observed columnState
}

// A transition is an operation as the model's input.
type transition struct {
	*operation
	// checkedColumn is -1 if the model does not evaluate a check.
	checkedColumn int
	effects       []effect
}

// A modelBuilder numbers the columns of a history.
type modelBuilder struct {
	columns []hbase.Column
	// indexes has -1 for a column that the model ignores.
	indexes map[string]int
}

func newModelBuilder(operations []*operation, ignoredColumns []hbase.Column) *modelBuilder {
	b := &modelBuilder{indexes: map[string]int{}}
	for _, column := range ignoredColumns {
		b.indexes[getColumnKey(column)] = -1
	}
	addCells := func(cells hbase.Block) {
		for cell := range cells.IterateCells() {
			if cell.GetType() == hbase.TypePut {
				b.addColumn(getColumn(cell))
			}
		}
	}
	for _, o := range operations {
		addCells(o.response)
		if o.mutation == nil {
			continue
		}
		for _, part := range o.mutation.ListParts() {
			addCells(part.Cells)
		}
		if check := o.mutation.Check; check != nil {
			b.addColumn(getCheckedColumn(check))
		}
	}
	return b
}

func getColumnKey(column hbase.Column) string {
	return string(column.Family) + ":" + string(column.Qualifier)
}

// addColumn returns the index of column, and assigns one if it has none.
func (b *modelBuilder) addColumn(column hbase.Column) int {
	key := getColumnKey(column)
	index, found := b.indexes[key]
	if !found {
		index, b.indexes[key], b.columns = len(b.columns), len(b.columns), append(b.columns, column)
	}
	return index
}

var absentColumn = columnState{isKnown: true}

func getCellState(cell hbase.Cell) columnState {
	return columnState{isKnown: true, exists: true, value: string(cell.GetValue())}
}

func (b *modelBuilder) buildTransition(o *operation) *transition {
	t := &transition{operation: o, checkedColumn: -1}
	returned := map[int]columnState{}
	for cell := range o.response.IterateCells() {
		returned[b.addColumn(getColumn(cell))] = getCellState(cell)
	}
	addEffect := func(column int, kind hbase.MutationKind, operand columnState) {
		observed := returned[column]
		observed.isKnown = o.hasResponse && (o.mutation == nil || kind != hbase.Put)
		if column >= 0 {
			t.effects = append(t.effects, effect{column, kind, operand, observed})
		}
	}
	addSelection := func(selection []hbase.Column, operand columnState) {
		for index, column := range b.columns {
			if len(selection) == 0 || slices.ContainsFunc(selection, func(selected hbase.Column) bool { return containsColumn(selected, column) }) {
				addEffect(index, hbase.Put, operand)
			}
		}
	}
	if o.mutation == nil {
		addSelection(o.columns, columnState{})
		return t
	}
	if check := o.mutation.Check; check != nil {
		t.checkedColumn = b.addColumn(getCheckedColumn(check))
	}
	if !o.mayWrite() {
		return t
	}
	for _, part := range o.mutation.ListParts() {
		if part.Kind == hbase.Delete {
			addSelection(listColumns(&part), absentColumn)
			continue
		}
		for cell := range part.Cells.IterateCells() {
			addEffect(b.addColumn(getColumn(cell)), part.Kind, getCellState(cell))
		}
	}
	return t
}

// applyTo returns the next state, and whether the operation's outcome is possible in state.
func (t *transition) applyTo(state rowState) (next rowState, isPossible bool) {
	if t.checkedColumn >= 0 && state[t.checkedColumn].isKnown {
		if isTrue := state[t.checkedColumn].matchesCheck(t.mutation.Check); isTrue != t.mayWrite() {
			return state, t.isOptional
		}
	}
	next, isCopied := state, false
	for i := range t.effects {
		e := &t.effects[i]
		changed, isValid := e.applyTo(next[e.column])
		if !isValid {
			return state, t.isOptional
		}
		if changed != next[e.column] {
			if !isCopied {
				next, isCopied = slices.Clone(state), true
			}
			next[e.column] = changed
		}
	}
	return next, true
}

func (c columnState) matchesCheck(check *hbase.Check) bool {
	if !c.exists {
		return check.MatchesValue(nil)
	}
	cell, _ := hbase.Block{}.AppendKeyValue([]byte{0}, nil, nil, 0, hbase.TypePut, []byte(c.value)).SplitFirstCell()
	return check.MatchesValue(cell)
}

const counterSize = 8

func decodeCounter(value string) int64 { return int64(binary.BigEndian.Uint64([]byte(value))) }

func (e *effect) applyTo(state columnState) (next columnState, isValid bool) {
	switch {
	case e.kind == hbase.Put && e.operand.isKnown, e.kind != hbase.Put && state == absentColumn:
		state = e.operand
	case e.kind == hbase.Put, !state.isKnown:
	case e.kind == hbase.Append:
		state.value += e.operand.value
	case len(state.value) != counterSize:
		return state, false // HBase rejects the increment
	default:
		state.value = string(binary.BigEndian.AppendUint64(nil, uint64(decodeCounter(state.value)+decodeCounter(e.operand.value))))
	}
	if !e.observed.isKnown {
		return state, true
	}
	return e.observed, !state.isKnown || state == e.observed
}

// checkOperations searches for a linearization that starts from an unknown row. It leaves the values of
// ignoredColumns unconstrained.
func checkOperations(operations []*operation, ignoredColumns []hbase.Column, deadline time.Time) porcupine.CheckResult {
	builder := newModelBuilder(operations, ignoredColumns)
	history := make([]porcupine.Operation, len(operations))
	for i, o := range operations {
		history[i] = porcupine.Operation{Input: builder.buildTransition(o), Call: o.callOrder, Return: o.returnOrder}
		if o.isOptional {
			history[i].Return = math.MaxInt64 // after all other operations, it has no visible effect
		}
	}
	model := porcupine.Model{
		Init: func() any { return make(rowState, len(builder.columns)) },
		Step: func(state, input, _ any) (bool, any) {
			next, isPossible := input.(*transition).applyTo(state.(rowState))
			return isPossible, next
		},
		Equal: func(a, b any) bool { return slices.Equal(a.(rowState), b.(rowState)) },
	}
	timeout := time.Until(deadline)
	if timeout <= 0 {
		return porcupine.Unknown
	}
	return porcupine.CheckOperationsTimeout(model, history, timeout)
}

// checkSegment checks operations, after the optional writes of earlier segments in pending. It returns the
// optional writes that no read has shown to be applied.
func checkSegment(operations, pending []*operation, deadline time.Time) (stillPending []*operation, verdict porcupine.CheckResult) {
	// A pending write is rarely applied late, and each one can double the time of a search.
	verdict = checkOperations(operations, nil, deadline)
	if verdict == porcupine.Illegal && len(pending) > 0 {
		operations, pending = slices.Concat(pending, operations), nil
		verdict = checkOperations(operations, nil, deadline)
	}
	if verdict != porcupine.Ok {
		return nil, verdict
	}
	for _, o := range slices.Clone(operations) {
		if !o.isOptional {
			continue
		}
		remaining := removeOperation(operations, o)
		switch checkOperations(remaining, nil, deadline) {
		case porcupine.Ok:
			operations, pending = remaining, append(pending, o)
		case porcupine.Unknown:
			return nil, porcupine.Unknown
		case porcupine.Illegal: // the write was applied, and cannot be applied again
		}
	}
	return pending, porcupine.Ok
}

func removeOperation(operations []*operation, removed *operation) []*operation {
	return slices.DeleteFunc(slices.Clone(operations), func(o *operation) bool { return o == removed })
}
