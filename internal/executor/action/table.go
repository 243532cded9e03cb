package action

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/spec"
)

// A Table is a declared table that is open on the target.
type Table struct {
	*generators.Table
	Handle target.Table
	// Families are the server's for an existing table, and else the declared ones.
	Families []hbase.Family
	// familiesErr is why Families is unknown.
	familiesErr error

	// alteredFamilies replaces Families after an alter step.
	alteredFamilies atomic.Pointer[[]hbase.Family]

	overwritten atomic.Bool
	counters    counterTimestamps
}

// OpenTable creates a declared table, or opens and checks it if it is an existing one.
func OpenTable(ctx context.Context, session target.Session, declared *generators.Table) (*Table, error) {
	handle, err := session.OpenTable(ctx, declared.Schema)
	if err != nil {
		return nil, err
	}
	table := &Table{Table: declared, Handle: handle, Families: declared.Schema.Families}
	if declared.Schema.Ownership == hbase.Existing {
		description, err := handle.Describe(ctx)
		if err != nil && !errors.Is(err, target.ErrDescriptorDenied) {
			return nil, err
		}
		table.Families, table.familiesErr = description.Families, err
		if err := checkExistingTable(declared, &description, err); err != nil {
			return nil, err
		}
	}
	return table, nil
}

// WasLoadedWithOverwrite reports whether a load with overwrite: true has run on the table.
func (t *Table) WasLoadedWithOverwrite() bool { return t.overwritten.Load() }

// addFamilyHint adds the nearest declared family to a NoSuchColumnFamilyException.
func (t *Table) addFamilyHint(err error, columns []hbase.Column) error {
	if rejected, ok := errors.AsType[*hbase.RequestError](err); ok && rejected.Class == hbase.NoSuchFamily {
		for _, column := range columns {
			if hint := t.GetFamilyHint(string(column.Family)); hint != "" {
				return &Error{Message: FormatRequestError(rejected), Detail: rejected.Error(), Hint: hint}
			}
		}
	}
	return err
}

type accessMode int

const (
	readAccess accessMode = iota
	writeAccess
	truncateAccess
)

// A tableOption is the table option of a step.
type tableOption struct {
	expression.Setting[*generators.Table]
}

func (c *Compiler) compileTable(scope expression.Scope, program *generators.Program, node *spec.Template, mode accessMode) tableOption {
	expr := scope.CompileTemplate(node)
	if expr == nil {
		expr = expression.NewInvalidExpr()
	}
	allowWrites := c.Options.AllowWrites
	return tableOption{scope.NewSetting(expr, nil, func(v value.Value) (*generators.Table, error) {
		name, err := v.ToText()
		if err != nil {
			return nil, err
		}
		table, err := program.LookupTable(name)
		switch {
		case err != nil || table.Schema.Ownership != hbase.Existing:
			return table, generators.AttachPosition(expr.Pos, err)
		case mode == truncateAccess:
			return nil, fmt.Errorf("%s is an existing table, which cannot be truncated", name)
		case mode == writeAccess && !allowWrites:
			return nil, fmt.Errorf("%s is an existing table, which is read-only without --allow-writes", name)
		}
		return table, nil
	})}
}

// getStaticTable returns nil if the table is not known at compile time.
func (o *tableOption) getStaticTable() *generators.Table {
	table, _ := o.GetConstant()
	return table
}

func (o *tableOption) resolveTable(session *Session, env *expression.Env) (*Table, error) {
	declared, err := o.Eval(env)
	return session.Tables[declared], err
}
