package action

import (
	"cmp"
	"errors"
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

// GetFamilies returns the families after the last alter step.
func (t *Table) GetFamilies() []hbase.Family { return *cmp.Or(t.alteredFamilies.Load(), &t.Families) }

// An alterAction evaluates its options when it runs, so that they can use the variables of a loop.
type alterAction struct {
	node  *spec.Alter
	table tableOption
	// builders each add one part of the step to an alteration.
	builders []func(*expression.Env, *hbase.Alteration) error
	// isConstant is true if the builders need no environment.
	isConstant bool
}

func (c *Compiler) compileAlter(scope expression.Scope, node *spec.Alter) Action {
	c.RequireFeature(target.Alter, node.Pos)
	a := &alterAction{node: node, table: c.compileTable(scope, c.Program, node.Table, writeAccess), isConstant: true}
	for _, family := range node.Families {
		a.compileFamily(scope, family.Key, family.Value)
	}
	for _, template := range node.DeleteFamilies {
		a.compileDeletion(scope, template)
	}
	for _, entry := range node.Config {
		a.compileTableAttribute(scope, entry)
	}
	if len(a.builders) == 0 && !node.HasErrors {
		scope.ReportDiagnostic(node.NewDiagnostic("this alter changes nothing; it needs families, delete_families or config"))
	}
	var schema *hbase.Schema
	table := a.table.getStaticTable()
	if table != nil && a.isConstant {
		alteration, err := a.buildAlteration(&expression.Env{}, table)
		if diagnostic, isInvalid := errors.AsType[*spec.Diagnostic](err); isInvalid {
			scope.ReportDiagnostic(diagnostic)
		} else {
			schema = c.predictSchema(table, node, alteration)
		}
	}
	c.alteredSchemas[table] = schema
	return Action{Execute: func(r *Runtime) (value.Value, error) { return value.Nil, a.executeAlter(r, scope.IsRepeated) }}
}

func (a *alterAction) compileSetting[T any](scope expression.Scope, node *spec.Template, convert func(value.Value) (T, error)) *expression.Setting[T] {
	var zero T
	setting := CompileSetting(scope, node, zero, convert)
	_, isConstant := setting.GetConstant()
	a.isConstant = a.isConstant && isConstant
	return &setting
}

// convertAttributeValue returns nil for an attribute that is removed.
func convertAttributeValue(v value.Value) (*string, error) {
	if v.IsNil() {
		return nil, nil
	}
	text, err := v.ToText()
	return &text, err
}

func (a *alterAction) compileFamily(scope expression.Scope, key *spec.Template, node *spec.Family) {
	name := a.compileSetting(scope, key, value.Value.ToText)
	type attribute struct {
		name  func(*expression.Env) (string, error)
		value *expression.Setting[*string]
	}
	var attributes []attribute
	for _, entry := range node.Config {
		attributes = append(attributes, attribute{a.compileSetting(scope, entry.Key, value.Value.ToText).Eval, a.compileSetting(scope, entry.Value, convertAttributeValue)})
	}
	for _, declared := range generators.ListFamilyAttributes(node) {
		if declared.Template != nil {
			getName := func(*expression.Env) (string, error) { return declared.Name, nil }
			attributes = append(attributes, attribute{getName, a.compileSetting(scope, declared.Template, func(v value.Value) (*string, error) {
				text, err := declared.Convert(v)
				return &text, err
			})})
		}
	}
	a.builders = append(a.builders, func(env *expression.Env, alteration *hbase.Alteration) error {
		familyName, err := name.Eval(env)
		if err != nil {
			return err
		}
		if alteration.Families[familyName] != nil {
			return key.NewDiagnostic("repeated family %q", familyName)
		}
		changes, family := hbase.AttributeChanges{}, hbase.NewFamily(familyName)
		for _, attribute := range attributes {
			attributeName, nameErr := attribute.name(env)
			text, valueErr := attribute.value.Eval(env)
			if err := cmp.Or(nameErr, valueErr); err != nil {
				return err
			}
			if text != nil {
				if err := family.SetAttribute(attributeName, *text); err != nil {
					return attribute.value.AttachPosition(err)
				}
			}
			changes[attributeName] = text
		}
		alteration.Families[familyName] = changes
		return nil
	})
}

func (a *alterAction) compileDeletion(scope expression.Scope, node *spec.Template) {
	name := a.compileSetting(scope, node, value.Value.ToText)
	a.builders = append(a.builders, func(env *expression.Env, alteration *hbase.Alteration) error {
		familyName, err := name.Eval(env)
		if err == nil && alteration.Families[familyName] != nil {
			return node.NewDiagnostic("family %q is in both families and delete_families", familyName).WithHint("to empty a family, delete and add it in two steps")
		}
		alteration.DeletedFamilies = append(alteration.DeletedFamilies, familyName)
		return err
	})
}

func (a *alterAction) compileTableAttribute(scope expression.Scope, entry spec.Pair[*spec.Template]) {
	name, setting := a.compileSetting(scope, entry.Key, value.Value.ToText), a.compileSetting(scope, entry.Value, convertAttributeValue)
	a.builders = append(a.builders, func(env *expression.Env, alteration *hbase.Alteration) error {
		attributeName, nameErr := name.Eval(env)
		text, valueErr := setting.Eval(env)
		if err := cmp.Or(nameErr, valueErr); err != nil {
			return err
		}
		if text == nil && strings.HasPrefix(attributeName, "hbrun.") {
			return entry.Key.NewDiagnostic("cannot remove %s: the attributes that start with hbrun. identify the run that owns the table", attributeName)
		}
		if text != nil {
			normalized, err := hbase.NormalizeTableAttribute(attributeName, *text)
			if err != nil {
				return entry.Key.NewDiagnostic("%v", err)
			}
			text = &normalized
		}
		alteration.Attributes[attributeName] = text
		return nil
	})
}

func (a *alterAction) buildAlteration(env *expression.Env, table *generators.Table) (hbase.Alteration, error) {
	alteration := hbase.Alteration{Families: map[string]hbase.AttributeChanges{}, Attributes: hbase.AttributeChanges{}}
	// Like a truncation, this would discard data that the scenario has not written.
	if len(a.node.DeleteFamilies) > 0 && table.Schema.Ownership == hbase.Existing {
		return alteration, a.node.DeleteFamilies[0].NewDiagnostic("%s is an existing table, whose families cannot be deleted, even with --allow-writes", table.Name.Text).
			WithHint("use the hbase shell")
	}
	for _, build := range a.builders {
		if err := build(env, &alteration); err != nil {
			return alteration, err
		}
	}
	return alteration, nil
}

func (a *alterAction) executeAlter(r *Runtime, isRepeated bool) error {
	table, err := a.table.resolveTable(r.Session, r.Env)
	if err != nil {
		return err
	}
	alteration, err := a.buildAlteration(r.Env, table.Table)
	if err != nil {
		return err
	}
	defer r.startTask(isRepeated, "alter", table, 0, "").Done()
	if err := table.Handle.Alter(r.Env.Context, alteration); err != nil {
		return err
	}
	description, err := table.Handle.Describe(r.Env.Context)
	if err == nil {
		table.alteredFamilies.Store(&description.Families)
	}
	return err
}

// getKnownSchema returns the schema that table has at the step that is being compiled, or nil if only
// the run determines it.
func (c *Compiler) getKnownSchema(table *generators.Table) *hbase.Schema {
	_, areAllUnknown := c.alteredSchemas[nil]
	switch schema, isAltered := c.alteredSchemas[table]; {
	case areAllUnknown, table.Schema.Ownership == hbase.Existing, table.Spec.HasErrors, len(table.Schema.Families) == 0:
		return nil
	case isAltered:
		return schema
	}
	return &table.Schema
}

// predictSchema returns the schema of table after the step of node, or nil unless that step runs exactly
// once. It warns if HBase will reject the step.
func (c *Compiler) predictSchema(table *generators.Table, node *spec.Alter, alteration hbase.Alteration) *hbase.Schema {
	known := c.getKnownSchema(table)
	if known == nil {
		return nil
	}
	schema := known.CloneSchema()
	if rejected, isRejected := errors.AsType[*hbase.RequestError](schema.ApplyAlteration(alteration)); isRejected {
		c.Warnings.Add(node.NewDiagnostic("HBase will reject this alter: %s", rejected.Message))
		return known
	}
	runsOnce := slices.ContainsFunc(c.Scenario.Steps, func(step *spec.Step) bool {
		return step.Alter == node && step.If == nil && step.For == nil && step.Repeat == nil && (step.Expect == nil || step.Expect.Error == nil)
	})
	if !runsOnce {
		return nil
	}
	return &schema
}

// getFamilyHint is generators.Table.GetFamilyHint for the step that is being compiled.
func (c *Compiler) getFamilyHint(table *generators.Table, name string) string {
	schema := c.getKnownSchema(table)
	if schema == nil {
		return table.GetFamilyHint(name)
	}
	names := make([]string, len(schema.Families))
	for i, family := range schema.Families {
		names[i] = family.Name
	}
	if slices.Contains(names, name) {
		return ""
	}
	return cmp.Or(table.GetFamilyHint(name), fmt.Sprintf("an alter step adds or deletes it, and at this step the families are %s", strings.Join(names, ", ")))
}
