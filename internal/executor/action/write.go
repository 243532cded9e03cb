package action

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/spec"
)

// writeOptions are the options that all single-row mutations have.
type writeOptions struct {
	table      tableOption
	row        keyOption
	check      *checkOption
	durability expression.Setting[hbase.Durability]
}

func (c *Compiler) compileWriteOptions(scope expression.Scope, node *spec.RowWrite, row *spec.Value) *writeOptions {
	options := &writeOptions{table: c.compileTable(scope, c.Program, node.Table, writeAccess), check: c.compileCheck(scope, node.Check)}
	options.row = c.compileKey(scope, options.table.getStaticTable(), row, false)
	options.durability = c.compileDurability(scope, node.Durability)
	return options
}

func (c *Compiler) compileDurability(scope expression.Scope, node *spec.Template) expression.Setting[hbase.Durability] {
	setting := CompileSetting(scope, node, hbase.DefaultDurability, func(v value.Value) (hbase.Durability, error) {
		name, _ := v.ToText()
		index := slices.Index(hbase.DurabilityNames, strings.ToUpper(name))
		if index < 0 {
			return 0, fmt.Errorf("durability is %s, expected one of %s", v, strings.Join(hbase.DurabilityNames, ", "))
		}
		return hbase.Durability(index), nil
	})
	if durability, _ := setting.GetConstant(); durability != hbase.DefaultDurability {
		c.RequireFeature(target.Durability, node.Pos)
	}
	return setting
}

// A cellsFunc sets the cells, the timestamp and the TTL of a request.
type cellsFunc = func(*expression.Env, *writeRequest) error

// A writeRequest is a mutation, with the record that it was generated from, if any.
type writeRequest struct {
	hbase.Mutation
	table  *Table
	record *generators.Cells
	origin *KeyOrigin
}

// newRequest evaluates everything but the cells.
func (o *writeOptions) newRequest(r *Runtime, kind hbase.MutationKind) (writeRequest, error) {
	table, err := o.table.resolveTable(r.Session, r.Env)
	if err != nil {
		return writeRequest{}, err
	}
	origin := o.row.traceKey(r)
	key, keyErr := o.row.evalKey(r.Env, table)
	durability, durabilityErr := o.durability.Eval(r.Env)
	check, checkErr := o.check.evalCheck(r.Env)
	err = cmp.Or(keyErr, durabilityErr, checkErr)
	if err == nil && o.row.expr != nil {
		err = hbase.ValidateRow(key.Bytes) // before the key is encoded into cells
	}
	return writeRequest{Mutation: hbase.Mutation{Kind: kind, Row: key.Bytes, Timestamp: hbase.LatestTimestamp, Check: check, Durability: durability}, table: table, origin: origin}, err
}

// sendWrite orders the request after the worker's earlier writes.
func (r *Runtime) sendWrite(request writeRequest) (hbase.MutationResult, error) {
	if err := hbase.ValidateMutation(request.Mutation); err != nil {
		return hbase.MutationResult{}, err
	}
	if err := r.YieldToWorkers(true); err != nil {
		return hbase.MutationResult{}, err
	}
	if len(request.Cells) > 0 {
		request.Timestamp = hbase.LatestTimestamp
	}
	table, parts := request.table, request.ListParts()
	for i := range parts {
		if usesServerTime(&parts[i]) {
			if err := r.waitForRow(table, request.Row, parts[i].Kind.ReturnsCells()); err != nil {
				return hbase.MutationResult{}, err
			}
		}
	}
	response, err := table.Handle.Mutate(r.Env.Context, request.Mutation)
	if err != nil {
		var columns []hbase.Column
		for _, part := range parts {
			for cell := range part.Cells.IterateCells() {
				columns = append(columns, hbase.Column{Family: cell.GetFamily()})
			}
		}
		return response, table.addFamilyHint(err, columns)
	}
	r.Log.AddRows(1)
	r.reportWarning(response.Warning)
	for i := range parts {
		part := &parts[i]
		r.trackRowWrite(table, request.Row, part.Kind.ReturnsCells())
		switch {
		case !response.Applied || part.Kind == hbase.Delete:
		case request.record == nil:
			r.notifyWrite(table, WriteEvent{Kind: part.Kind, Block: part.Cells, Origin: request.origin})
		case i == 0: // A record whose cells have different TTLs has several parts.
			r.notifyWrite(table, WriteEvent{Kind: part.Kind, Block: request.record.Block, Cells: request.record})
		}
	}
	return response, nil
}

func usesServerTime(mutation *hbase.Mutation) bool {
	for cell := range mutation.Cells.IterateCells() {
		if cell.GetTimestamp() == hbase.LatestTimestamp {
			return true
		}
	}
	return len(mutation.Cells) == 0 && mutation.Timestamp == hbase.LatestTimestamp
}

var (
	valueResultShape = value.NewShape("value")
	appliedResults   = map[bool]value.Value{true: valueResultShape.NewMapping(value.NewBool(true)), false: valueResultShape.NewMapping(value.NewBool(false))}
)

// newWriteAction returns a put, a delete or a mutate, whose result says whether the write was applied.
func (o *writeOptions) newWriteAction(kind hbase.MutationKind, addCells cellsFunc) Action {
	return Action{ResultType: expression.NewMappingType(valueResultShape.Names...), Execute: func(r *Runtime) (value.Value, error) {
		request, err := o.newRequest(r, kind)
		if err == nil {
			err = addCells(r.Env, &request)
		}
		if err != nil {
			return value.Nil, err
		}
		response, err := r.sendWrite(request)
		return appliedResults[response.Applied], err
	}}
}
