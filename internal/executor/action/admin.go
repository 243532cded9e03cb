package action

import (
	"context"

	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/spec"
)

func (c *Compiler) compileFlush(scope expression.Scope, table *spec.Template) Action {
	return c.compileAdmin(scope, table, target.Flush, writeAccess, target.Table.Flush)
}

func (c *Compiler) compileCompact(scope expression.Scope, table *spec.Template) Action {
	return c.compileAdmin(scope, table, target.Compact, writeAccess, target.Table.Compact)
}

func (c *Compiler) compileTruncate(scope expression.Scope, table *spec.Template) Action {
	return c.compileAdmin(scope, table, target.Truncate, truncateAccess, target.Table.Truncate)
}

func (c *Compiler) compileAdmin(scope expression.Scope, node *spec.Template, feature target.Feature, mode accessMode, execute func(target.Table, context.Context) error) Action {
	c.RequireFeature(feature, node.Pos)
	option := c.compileTable(scope, c.Program, node, mode)
	return Action{Execute: func(r *Runtime) (value.Value, error) {
		table, err := option.resolveTable(r.Session, r.Env)
		if err != nil {
			return value.Nil, err
		}
		return value.Nil, execute(table.Handle, r.Env.Context)
	}}
}
