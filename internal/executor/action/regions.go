package action

import (
	"context"
	"errors"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/spec"
)

func (c *Compiler) compileSplit(scope expression.Scope, node *spec.RegionChange) Action {
	return c.compileRegionChange(scope, node, target.Split, target.Table.Split)
}

func (c *Compiler) compileMerge(scope expression.Scope, node *spec.RegionChange) Action {
	return c.compileRegionChange(scope, node, target.Merge, target.Table.Merge)
}

func (c *Compiler) compileMove(scope expression.Scope, node *spec.RegionChange) Action {
	move := c.compileRegionChange(scope, node, target.Move, func(table target.Table, ctx context.Context, row []byte) ([]byte, error) {
		return nil, table.Move(ctx, row)
	})
	move.ResultType = nil
	return move
}

// compileRegionChange returns an action whose value is the region boundary that change returns.
func (c *Compiler) compileRegionChange(
	scope expression.Scope, node *spec.RegionChange, feature target.Feature, change func(target.Table, context.Context, []byte) ([]byte, error),
) Action {
	c.RequireFeature(feature, node.Pos)
	option := c.compileTable(scope, c.Program, node.Table, writeAccess)
	row := c.compileKey(scope, option.getStaticTable(), node.Row, true)
	return Action{ResultType: expression.NewMappingType(valueResultShape.Names...), Execute: func(r *Runtime) (value.Value, error) {
		table, err := option.resolveTable(r.Session, r.Env)
		if err != nil {
			return value.Nil, err
		}
		key, err := row.evalKey(r.Env, table)
		switch {
		case err != nil:
			return value.Nil, err
		case len(key.Bytes) > hbase.MaxRowLength:
			return value.Nil, hbase.ValidateRow(key.Bytes)
		case node.Row != nil && len(key.Bytes) == 0:
			return value.Nil, row.expr.AttachPosition(errors.New("row is empty; omit it to let hbrun select the regions"))
		}
		defer r.startTask(scope.IsRepeated, string(feature), table, 0, "").Done()
		boundary, err := change(table.Handle, r.Env.Context, key.Bytes)
		return valueResultShape.NewMapping(value.NewBytes(boundary)), err
	}}
}
