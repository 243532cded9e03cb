package action

import (
	"bytes"
	"slices"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/spec"
)

// An Observer is notified of a scenario's writes and reads. Workers call it concurrently.
type Observer interface {
	ObserveWrite(WriteEvent)
	ObserveRead(ReadEvent)
}

// An Access identifies the step and the table of an event.
type Access struct {
	Table *generators.Table
	// Step and Pos are the label and position of the innermost step.
	Step string
	Pos  spec.Pos
}

// A WriteEvent is one batch of a load, or one put, increment or append that was applied.
type WriteEvent struct {
	Access
	Kind hbase.MutationKind
	// Load is true for a batch of a load. Overwrite and Bulk are that load's options.
	Load, Overwrite, Bulk bool
	// Offset is the number of records that the load wrote before this batch.
	Offset int64
	// Block must not be modified.
	Block hbase.Block
	// Cells is set if the table's templates generated Block.
	Cells *generators.Cells
	// Origin is set if the step's row option is a mapping of fields, or a template with several parts.
	Origin *KeyOrigin
}

// A KeyOrigin is how a step computed a row key. Either Fields is set, or the other members are.
type KeyOrigin struct {
	// Fields are the input of the table's rowkey.
	Fields *value.Map
	// Parts has the value of each part of Template.
	Template *spec.Template
	Parts    []value.Value

	variables []expression.Variable
	bindings  []value.Value
}

// LookupVariable returns the value that a variable of the step had.
func (o *KeyOrigin) LookupVariable(name string) (v value.Value, found bool) {
	for _, variable := range slices.Backward(o.variables) {
		if variable.Name == name && variable.Slot < len(o.bindings) {
			return o.bindings[variable.Slot], true
		}
	}
	return value.Nil, false
}

// traceKey returns nil without an observer. It must precede evalKey, so that both draw the same random values.
func (o keyOption) traceKey(r *Runtime) *KeyOrigin {
	if r.Observer == nil || o.expr == nil {
		return nil
	}
	// evalKey reports any error.
	env := r.Env.Fork()
	if parts, _ := o.expr.EvalParts(env); parts != nil {
		return &KeyOrigin{Template: o.template, Parts: parts, variables: o.variables, bindings: env.Bindings}
	}
	if fields, _ := o.expr.Eval(env); fields.GetKind() == value.MapKind {
		return &KeyOrigin{Fields: fields.GetMap()}
	}
	return nil
}

// A ReadEvent is one execution of a get or scan step.
type ReadEvent struct {
	Access
	// Scans has one request for each value of each. For a get it is nil, and Keys is set.
	Scans             []hbase.Scan
	Keys              [][]byte
	Returned, Scanned int64
	// First and Last are the keys of the first and last row returned, or nil.
	First, Last []byte
}

func (r *Runtime) newAccess(table *Table) Access {
	label, pos := r.Log.GetCurrentStep()
	return Access{Table: table.Table, Step: label, Pos: pos}
}

func (r *Runtime) notifyWrite(table *Table, event WriteEvent) {
	if r.Observer != nil {
		event.Access = r.newAccess(table)
		r.Observer.ObserveWrite(event)
	}
}

func (r *Runtime) notifyRead(read *Read, rows *ReadResult) {
	if r.Observer == nil {
		return
	}
	event := ReadEvent{Access: r.newAccess(read.Table), Keys: read.Keys, Returned: rows.Count, Scanned: rows.scanned}
	if read.Scan != nil {
		event.Scans = read.Scan.Requests
	}
	if rows.Count > 0 {
		event.First, event.Last = bytes.Clone(rows.first.GetRowKey()), bytes.Clone(rows.last.GetRowKey())
	}
	r.Observer.ObserveRead(event)
}
