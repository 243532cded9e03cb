package action

import (
	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/spec"
)

func (c *Compiler) compileIncrement(scope expression.Scope, node *spec.Change) Action {
	return c.compileChange(scope, node, hbase.Increment)
}

func (c *Compiler) compileAppend(scope expression.Scope, node *spec.Change) Action {
	return c.compileChange(scope, node, hbase.Append)
}

func (c *Compiler) compileChangeCells(scope expression.Scope, table *generators.Table, node *spec.ChangeCells, kind hbase.MutationKind) cellsFunc {
	encode := EncodeCellValue
	if kind == hbase.Increment {
		encode = encodeIncrement
	}
	return c.compileExpiringCells(scope, c.compileCells(scope, table, node.Cells, encode), node.TTL, target.DeltaTTL)
}

// compileChange returns a read action, because the result of an increment or append is the new cells.
// It has no row if the check is false.
func (c *Compiler) compileChange(scope expression.Scope, node *spec.Change, kind hbase.MutationKind) Action {
	options := c.compileWriteOptions(scope, &node.RowWrite, node.Row)
	addCells := c.compileChangeCells(scope, options.table.getStaticTable(), &node.ChangeCells, kind)
	if node.Check != nil {
		c.RequireFeature(target.CheckedDelta, node.Check.Pos)
	}
	return Action{Table: options.table.getStaticTable(), PrepareRead: func(r *Runtime) (*Read, error) {
		request, err := options.newRequest(r, kind)
		if err == nil {
			err = addCells(r.Env, &request)
		}
		return &Read{Table: request.table, Query: defaultQuery, Keys: [][]byte{request.Row}, isWrite: true, fetchRows: func(emit RowSink) (int64, error) {
			response, err := r.sendWrite(request)
			if err != nil || len(response.Cells) == 0 {
				return 0, err
			}
			return 1, emit(response.Cells)
		}}, err
	}}
}
