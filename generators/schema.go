package generators

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/spec"
)

// MaxRegions is the maximum initial number of regions of a table.
const MaxRegions = 10_000

// SchemaEvaluationTimeout bounds the evaluation of all table attributes and splits, which hbrun check also performs.
const SchemaEvaluationTimeout = 10 * time.Second

var errTooManyRegions = fmt.Errorf("a table may start with at most %d regions", MaxRegions)

// A schemaCompiler evaluates a table's attributes, which must be known before the run.
type schemaCompiler struct {
	scope expression.Scope
	env   *expression.Env
	// positions receives the position of each attribute.
	positions map[AttributeKey]spec.Pos
}

// evaluateSetting evaluates expr at compile time and reports any error. ok is false after an error or if expr is nil.
func (c schemaCompiler) evaluateSetting[T any](expr *expression.Expr, convert func(value.Value) (T, error)) (result T, ok bool) {
	if expr == nil {
		return result, false
	}
	if len(expr.Dependencies.Scans) > 0 {
		c.scope.ReportDiagnostic(expr.Pos.NewDiagnostic("a table is created before any step runs, so this cannot come from a scan"))
		return result, false
	}
	setting := c.scope.NewSetting(expr, result, convert)
	result, err := setting.Eval(c.env)
	if diagnostic, isDiagnostic := errors.AsType[*spec.Diagnostic](err); isDiagnostic {
		c.scope.ReportDiagnostic(diagnostic)
	} else if errors.Is(err, context.DeadlineExceeded) {
		c.scope.ReportDiagnostic(expr.Pos.NewDiagnostic("evaluating this takes longer than the limit of %s", SchemaEvaluationTimeout))
	} else if err != nil && !errors.Is(err, expression.ErrInvalidExpr) && c.env.Context.Err() == nil {
		c.scope.ReportDiagnostic(expr.Pos.NewDiagnostic("%v", err))
	}
	return result, err == nil
}

func (t *Table) compileSchema(ctx context.Context) {
	c := schemaCompiler{scope: t.getScope(), env: t.program.NewEnv(ctx), positions: t.AttributePositions}
	t.ServerName = t.compileServerName(c)
	t.Schema.Name = t.ServerName
	exact, _ := c.evaluateSetting(c.scope.CompileTemplate(t.Spec.ExactName), value.Value.ToBool)
	existing, _ := c.evaluateSetting(c.scope.CompileTemplate(t.Spec.Existing), value.Value.ToBool)
	switch {
	case existing && exact:
		c.scope.ReportDiagnostic(t.Spec.ExactName.NewDiagnostic("exact_name creates and drops the table, which existing forbids: choose one"))
	case existing:
		t.Schema.Ownership = hbase.Existing
	case exact || t.program.options.ExactNames:
		t.Schema.Ownership = hbase.Exact
	default:
		// The session's namespace replaces the namespace in the name.
		t.Schema.Name = strings.Replace(t.ServerName, ":", ".", 1)
	}
	if len(t.Spec.Families) == 0 && !existing && !t.Spec.HasErrors {
		c.scope.ReportDiagnostic(t.Name.NewDiagnostic("table %s needs families", t.Name.Text).WithHint("for example, families: [cf]"))
	}
	for _, entry := range t.Spec.Families {
		name, ok := c.evaluateSetting(c.scope.CompileTemplate(entry.Key), value.Value.ToText)
		if slices.ContainsFunc(t.Schema.Families, func(other hbase.Family) bool { return other.Name == name }) {
			c.scope.ReportDiagnostic(entry.Key.NewDiagnostic("repeated family %q", name))
		} else if ok {
			t.Schema.Families = append(t.Schema.Families, c.compileFamily(name, entry.Value))
		}
	}
	slices.SortFunc(t.Schema.Families, func(a, b hbase.Family) int { return strings.Compare(a.Name, b.Name) })
	t.Schema.Attributes = c.compileTableConfig(t.Spec.Config, existing)
	if t.Spec.Splits != nil {
		t.Schema.Splits = t.compileSplits(c, t.Spec.Splits)
	}
}

// compileServerName evaluates name, and reports an earlier table that has the same name on the server.
func (t *Table) compileServerName(c schemaCompiler) string {
	name, isSet := c.evaluateSetting(c.scope.CompileTemplate(t.Spec.Name), value.Value.ToText)
	if !isSet {
		name = t.Name.Text
	}
	if earlier := t.program.serverNames[hbase.ParseTableName(name)]; earlier != nil && (isSet || earlier.Spec.Name != nil) {
		c.scope.ReportDiagnostic(t.getNamePos().NewDiagnostic("tables %s and %s have the same name on the server, %q", earlier.Name.Text, t.Name.Text, name).
			WithHint("declare the table once"))
	}
	t.program.serverNames[hbase.ParseTableName(name)] = t
	return name
}

// getNamePos returns the position of the table's name on the server.
func (t *Table) getNamePos() spec.Pos {
	if t.Spec.Name != nil {
		return t.Spec.Name.Pos
	}
	return t.Name.Pos
}

// compileTableConfig accepts any attribute of an existing table, because it only describes what the server has.
func (c schemaCompiler) compileTableConfig(config spec.Pairs[*spec.Template], isExisting bool) (attributes map[string]string) {
	for _, entry := range config {
		name, hasName := c.evaluateSetting(c.scope.CompileTemplate(entry.Key), value.Value.ToText)
		text, hasValue := c.evaluateSetting(c.scope.CompileTemplate(entry.Value), value.Value.ToText)
		if !hasName || !hasValue {
			continue
		}
		text, err := hbase.NormalizeTableAttribute(name, text)
		if _, isRepeated := attributes[name]; isRepeated {
			c.scope.ReportDiagnostic(entry.Key.NewDiagnostic("repeated attribute %q", name))
		} else if err != nil && !isExisting {
			c.scope.ReportDiagnostic(entry.Key.NewDiagnostic("%v", err))
		}
		if attributes == nil {
			attributes = map[string]string{}
		}
		attributes[name], c.positions[AttributeKey{Name: name}] = text, entry.Value.Pos
	}
	return attributes
}

// GetFamilyPos returns the position of a family's declaration, or else of the table's.
func (t *Table) GetFamilyPos(name string) spec.Pos {
	for _, entry := range t.Spec.Families {
		if literal, _ := entry.Key.GetLiteral(); literal == name {
			return entry.Key.Pos
		}
	}
	return t.Name.Pos
}

func (c schemaCompiler) compileFamily(name string, declared *spec.Family) hbase.Family {
	family := hbase.NewFamily(name)
	set := func(attribute string, template *spec.Template, convert func(value.Value) (string, error)) {
		if text, ok := c.evaluateSetting(c.scope.CompileTemplate(template), convert); ok {
			if err := family.SetAttribute(attribute, text); err != nil {
				c.scope.ReportDiagnostic(template.NewDiagnostic("%v", err))
			}
			c.positions[AttributeKey{name, attribute}] = template.Pos
		}
	}
	for _, entry := range declared.Config {
		if attribute, ok := c.evaluateSetting(c.scope.CompileTemplate(entry.Key), value.Value.ToText); ok {
			set(attribute, entry.Value, value.Value.ToText)
		}
	}
	for _, attribute := range ListFamilyAttributes(declared) {
		set(attribute.Name, attribute.Template, attribute.Convert)
	}
	return family
}

func convertTTL(v value.Value) (string, error) {
	if word, _ := v.ToText(); strings.EqualFold(word, "forever") {
		return strconv.Itoa(hbase.Forever), nil
	}
	ttl, err := v.ToDuration()
	if err == nil && (ttl < time.Second || ttl%time.Second != 0 || ttl/time.Second > math.MaxInt32) {
		err = fmt.Errorf("a family's ttl must be a whole number of seconds from 1s to 68 years, not %s", v)
	}
	return strconv.FormatInt(int64(ttl/time.Second), 10), err
}

func (t *Table) compileSplits(c schemaCompiler, splits *spec.Splits) [][]byte {
	if even := splits.Even; even != nil {
		regions := expression.NewIntRangeConverter("the number of regions", 1, MaxRegions)
		if n, ok := c.evaluateSetting(c.scope.CompileTemplate(even.Hex), regions); ok {
			return hbase.ComputeHexSplits(int(n))
		}
		n, _ := c.evaluateSetting(c.scope.CompileTemplate(even.Uniform), regions)
		return hbase.ComputeUniformSplits(int(n))
	}
	if splits.Keys == nil {
		return nil
	}
	source := t.program.CompileSource(c.scope, splits.Keys)
	list := expression.NewComputedExpr(source.Pos, nil, source.Dependencies, func(env *expression.Env) (value.Value, error) {
		var items []value.Value
		err := source.StreamItems(env, func(batch Batch) error {
			items = append(items, batch.GetItems()...)
			if len(items) >= MaxRegions {
				return source.Pos.NewDiagnostic("%v", errTooManyRegions)
			}
			return nil
		})
		return value.NewList(items), err
	})
	if splits.Keys.Items != nil {
		list = c.scope.CompileValue(splits.Keys.Items) // a source would pad the mappings to common fields
	}
	keys, _ := c.evaluateSetting(list, func(items value.Value) ([][]byte, error) { return t.buildSplitKeys(c.env, items) })
	return keys
}

func (t *Table) buildSplitKeys(env *expression.Env, items value.Value) ([][]byte, error) {
	if items.GetLength() >= MaxRegions {
		return nil, errTooManyRegions
	}
	keys := make([][]byte, items.GetLength())
	for i := range keys {
		key, err := t.BuildKey(env, items.GetItem(i), true)
		if err != nil {
			return nil, err
		}
		keys[i] = key.Bytes
		if hbase.ValidateRow(key.Bytes) != nil {
			return nil, fmt.Errorf("HBase rejects a split key that is empty or longer than %d bytes", hbase.MaxRowLength)
		}
	}
	slices.SortFunc(keys, bytes.Compare)
	for i := 1; i < len(keys); i++ {
		if bytes.Equal(keys[i-1], keys[i]) {
			return nil, fmt.Errorf("the split key %s is specified twice", value.NewBytes(keys[i]))
		}
	}
	return keys, nil
}
