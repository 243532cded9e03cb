package generators

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/functions"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/support/suggest"
	"github.com/hbrun/hbrun/spec"
)

// A Table is a declared table: its schema, and the templates that map records to rows.
type Table struct {
	Name   *spec.Name
	Spec   *spec.Table
	Schema hbase.Schema
	// ServerName is the value of name, or else the declared name. Unlike Schema.Name, it always keeps its namespace.
	ServerName string
	// AttributePositions has the position of each attribute that the declaration specifies.
	AttributePositions map[AttributeKey]spec.Pos

	program *Program
	// Compiled templates, cached by record shape.
	mappers, keyBuilders sync.Map
	// decoders has the inverse of the templates, cached by the columns that a read selects.
	decoders sync.Map
}

// An AttributeKey identifies an attribute by its HBase name. Family is "" for an attribute of the table.
type AttributeKey struct{ Family, Name string }

func newTable(program *Program, entry spec.Entry[*spec.Table]) *Table {
	t := &Table{Name: entry.Name, Spec: entry.Value, AttributePositions: map[AttributeKey]spec.Pos{}, program: program}
	if t.Spec == nil {
		t.Spec = &spec.Table{Origin: spec.Origin{Pos: entry.Name.Pos, HasErrors: true}}
	}
	return t
}

// LookupTable finds a table by name. Its error is a *UsageError.
func (p *Program) LookupTable(name string) (*Table, error) {
	for _, table := range p.Tables {
		if table.Name.Text == name {
			return table, nil
		}
	}
	if p.scenario.Incomplete {
		return nil, expression.ErrInvalidExpr
	}
	return nil, newUsageError(suggest.FormatHintOr(name, p.scenario.Tables.ListNames(), "declare it under tables"), "unknown table %q", name)
}

func (t *Table) getScope() expression.Scope {
	scope := t.program.GetGlobalScope()
	scope.DeterministicContext = "a table's templates"
	return scope
}

func (t *Table) compileDefinition(ctx context.Context) {
	t.compileSchema(ctx)
	// Without a record shape, this reports all errors except unknown names.
	scope := t.getScope()
	scope.HasUnknownFields = true
	t.compileMapper(scope, newRecordShape(nil))
}

// GetFamilyHint suggests the nearest declared family. It returns "" if name is declared or may exist.
func (t *Table) GetFamilyHint(name string) string {
	var names []string
	for _, family := range t.Schema.Families {
		if family.Name == name {
			return ""
		}
		names = append(names, family.Name)
	}
	if t.Schema.Ownership == hbase.Existing || t.Spec.HasErrors || len(names) == 0 || t.mayGainFamily(name) {
		return ""
	}
	return suggest.FormatHintOr(name, names, "declare it under families")
}

// compileCached compiles templates once for each list of field names.
func (t *Table) compileCached[T any](cache *sync.Map, shape *value.Shape, variant byte, compile func(expression.Scope) T) (T, error) {
	key := string(variant) + strings.Join(shape.Names, "\x00")
	if found, ok := cache.Load(key); ok {
		return found.(T), nil
	}
	var compiled T
	err := t.program.compileAtRunTime(t.getScope(), func(scope expression.Scope) { compiled = compile(scope) })
	if err == nil {
		cache.Store(key, compiled)
	}
	return compiled, err
}

func bindShapeFields(scope expression.Scope, shape *value.Shape) expression.Scope {
	scope.Fields = nil
	for slot, name := range shape.Names {
		scope = scope.WithField(expression.Variable{Name: name, Slot: slot})
	}
	return scope
}

// newMissingTemplateError returns the error for using a template that the table does not declare.
func (t *Table) newMissingTemplateError(key, purpose string) error {
	if t.Spec.HasErrors {
		return expression.ErrInvalidExpr
	}
	return newUsageError("", "table %s has no %s, which it needs to %s", t.Name.Text, key, purpose)
}

// newTableFunction returns table(name), whose result is the name of a declared table on the server.
func (p *Program) newTableFunction() *expression.Function {
	checkName := func(v value.Value, zone *time.Location) (value.Value, error) {
		name, err := functions.ConvertText(v, zone)
		if _, isDeclared := p.scenario.Tables.FindValue(name.GetText()); err == nil && !isDeclared && !p.scenario.Incomplete {
			err = fmt.Errorf("unknown table %s: %s", name, suggest.FormatHintOr(name.GetText(), p.scenario.Tables.ListNames(), "declare it under tables"))
		}
		return name, err
	}
	return &expression.Function{Params: []expression.Param{checkName}, Deferred: true, Run: func(c expression.Call) value.Value {
		table, err := p.LookupTable(c.Args[0].GetText())
		c.CheckError(err)
		name, err := p.options.GetServerName(c.Env, table)
		return c.MustValue(value.NewText(name), err)
	}}
}
