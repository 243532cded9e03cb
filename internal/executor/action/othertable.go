package action

import (
	"context"
	"errors"
	"fmt"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/spec"
)

// CompileIgnoredColumns compiles a list of families and columns, which may be empty.
func (c *Compiler) CompileIgnoredColumns(scope expression.Scope, node *spec.Value) expression.Setting[[]hbase.Column] {
	return scope.NewSetting(compileList(scope, c.Program, node), nil, func(v value.Value) ([]hbase.Column, error) {
		if len(listItems(v)) == 0 {
			return nil, nil
		}
		return convertColumns(v)
	})
}

// An OtherTable is a table that a check reads, on the run's target or on another one.
type OtherTable struct {
	*Table
	Target target.Target
	// Close releases the connection to another target.
	Close func() error
}

// OpenOtherTable connects to another target, and opens an existing table in a session that creates nothing. name is
// that of a declared table, or else the name on that target.
func (c *Compiler) OpenOtherTable(ctx context.Context, open target.Opener, name string) (_ *OtherTable, err error) {
	other, err := open(ctx)
	if err != nil {
		return nil, fmt.Errorf("connecting to the target of same_as: %w", err)
	}
	opened := &OtherTable{Target: other, Close: other.Close}
	defer func() {
		if err != nil {
			err = fmt.Errorf("opening table %s on the target of same_as: %w", name, errors.Join(err, opened.Close()))
		}
	}()
	if err := other.CheckFeature(target.ExistingTable); err != nil {
		return nil, err
	}
	session, err := other.OpenSession(ctx, target.SessionOptions{ID: "audit", ReadOnly: true})
	if err != nil {
		return nil, err
	}
	opened.Close = func() error { return errors.Join(session.Close(ctx), other.Close()) }
	if declared, err := c.Program.LookupTable(name); err == nil {
		name = declared.ServerName
	}
	schema := hbase.Schema{Name: name, Ownership: hbase.Existing}
	handle, err := session.OpenTable(ctx, schema)
	opened.Table = &Table{Table: &generators.Table{Name: &spec.Name{Text: name}, Spec: &spec.Table{}, Schema: schema}, Handle: handle}
	return opened, err
}
