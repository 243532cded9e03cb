// Package expect compiles and evaluates the checks of a step: its expect or its assert.
//
// The expected side of a comparison never applies a read's bounds or filter, so the two sides share
// no query logic.
package expect

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/executor/action"
	"github.com/hbrun/hbrun/internal/executor/rewrite"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/result/diff"
	"github.com/hbrun/hbrun/internal/support/suggest"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/spec"
)

// A Compiler compiles the checks of one scenario.
type Compiler struct {
	*action.Compiler
	// Update enables --update, and UpdateEmpty lets it replace a value with an empty result.
	Update, UpdateEmpty bool
	// ParseTarget validates the target of a same_as. If it is nil, no such target can be opened.
	ParseTarget func(name string) (target.Opener, error)

	// useCounts has the number of steps that share each part of an expectation through a YAML alias.
	useCounts map[spec.Pos]int
}

// An Expectation is the expect or the assert of a step. It is read-only after compilation.
type Expectation struct {
	// node is empty for an assert.
	node         *spec.Expect
	match        expression.Setting[diff.Match]
	overwrite    expression.Setting[bool]
	rows         expression.Setting[literalRows]
	records      *generators.Source
	keys, values *generators.Source
	value        *expression.Expr
	count        expression.Setting[int64]
	errorText    expression.Setting[string]
	conditions   []*condition
	resultSlot   int
	ignored      expression.Setting[[]hbase.Column]
	// audit is set if each or sameAs is.
	audit  *action.Audit
	each   *eachCheck
	sameAs *sameAsCheck

	// hasRecordLimit is true if the records have a limit of their own, which replaces the read's.
	hasRecordLimit bool
	// dependsOnData is true for each key that is computed from data, and so can be empty by accident.
	dependsOnData [keyCount]bool
	updatable     []rewrite.Update
	compiler      *Compiler
}

// A key is one of the keys of an expect that can fail.
type key int

const (
	rowsKey key = iota
	recordsKey
	keysKey
	valuesKey
	valueKey
	countKey
	eachKey
	sameAsKey
	errorKey
	thatKey
	assertKey
	keyCount
)

func (k key) String() string {
	return [keyCount]string{"rows", "records", "keys", "values", "value", "count", "each", "same_as", "error", "that", "assert"}[k]
}

var matchNames = []string{diff.Exact: "exact", diff.Unordered: "unordered", diff.Contains: "contains", diff.ContainsUpToLimit: "contains_up_to_limit"}

func convertMatch(v value.Value) (diff.Match, error) {
	name, _ := v.ToText()
	if match := slices.Index(matchNames, name); match >= 0 {
		return diff.Match(match), nil
	}
	return 0, fmt.Errorf("unknown match %s: %s", v, suggest.FormatHint(name, matchNames))
}

func convertErrorText(v value.Value) (string, error) {
	text, err := v.ToText()
	if err == nil && strings.TrimSpace(text) == "" {
		err = errors.New("error needs some text of the exception's class or message")
	}
	return text, err
}

// CompileAssertion compiles the expression of an assert step.
func (c *Compiler) CompileAssertion(scope expression.Scope, node *spec.Expression) *Expectation {
	return &Expectation{node: &spec.Expect{}, conditions: []*condition{c.compileCondition(scope, assertKey, node)}, resultSlot: -1}
}

// CompileExpectation compiles the expect of step, whose action has been compiled.
func (c *Compiler) CompileExpectation(scope expression.Scope, step *spec.Step, compiled action.Action) *Expectation {
	node := step.Expect
	e := &Expectation{
		node:      node,
		compiler:  c,
		match:     action.CompileSetting(scope, node.Match, diff.Exact, convertMatch),
		overwrite: action.CompileSetting(scope, node.Overwrite, false, value.Value.ToBool),
		rows:      scope.NewSetting(scope.CompileValue(node.Rows), literalRows{}, convertLiteralRows),
		records:   c.Program.CompileSource(scope, node.Records),
		keys:      c.Program.CompileSource(scope, node.Keys),
		values:    c.Program.CompileSource(scope, node.Values),
		value:     scope.CompileValue(node.Value),
		count:     action.CompileSetting(scope, node.Count, 0, expression.NewIntRangeConverter("count", 0, math.MaxInt64)),
		errorText: action.CompileSetting(scope, node.Error, "", convertErrorText),
		ignored:   c.CompileIgnoredColumns(scope, node.Ignore),
	}
	c.compileAudit(scope, step, compiled, e)
	c.analyzeDataDependence(e)
	if e.records != nil {
		c.analyzeRecords(scope, e, compiled)
	}
	inner, slot := scope.AddBinding("result", compiled.ResultType)
	e.resultSlot = slot
	c.SetOrigin(slot, &action.Origin{IsData: true, IsResult: true, IsWorkloadResult: step.Workload != nil})
	for _, condition := range node.That {
		e.conditions = append(e.conditions, c.compileCondition(inner, thatKey, condition))
	}
	c.Origins = c.Origins[:slot]
	if c.Update && !step.HasErrors {
		e.updatable = c.findUpdatableKeys(scope, step, compiled, e)
		if e.updatable != nil && compiled.ResultUsage != nil {
			compiled.ResultUsage.Rows = true
		}
	}
	return e
}

// ExpectsError reports whether the action is expected to fail.
func (e *Expectation) ExpectsError() bool { return e.errorText.IsSet() }

func (c *Compiler) analyzeDataDependence(e *Expectation) {
	trackKey := func(k key, dependencies expression.Dependencies) {
		origin := c.NewOrigin(dependencies, "")
		if origin.IsData || len(origin.Inputs) > 0 {
			c.DeferAnalysis(func() { e.dependsOnData[k] = origin.DependsOnData() })
		}
	}
	trackKey(rowsKey, e.rows.GetDependencies())
	trackKey(countKey, e.count.GetDependencies())
	if e.keys != nil {
		trackKey(keysKey, e.keys.Dependencies)
	}
	if e.values != nil {
		trackKey(valuesKey, e.values.Dependencies)
	}
	if e.value != nil {
		trackKey(valueKey, e.value.Dependencies)
	}
}

func (c *Compiler) analyzeRecords(scope expression.Scope, e *Expectation, compiled action.Action) {
	table := compiled.Table
	if table != nil {
		table.CheckRecords(scope, e.records.Pos, e.records.Item)
		if slices.Contains(e.records.Dependencies.Scans, table.Name.Text) {
			scope.ReportDiagnostic(e.records.Pos.NewDiagnostic("%v", action.ErrSelfComparison))
		}
	}
	c.DeferAnalysis(func() {
		e.hasRecordLimit = c.HasResultLimit(e.records)
		if diagnostic := c.findUnwritableColumn(table, compiled.Columns, compiled.ColumnsPos); diagnostic != nil {
			scope.ReportDiagnostic(diagnostic)
		}
	})
}
