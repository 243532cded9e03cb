// Package expressiontest compiles and evaluates single expressions and templates for tests, through
// the same parser and globals as a scenario's.
package expressiontest

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/spec"
)

// StartTime is the result of now().
var StartTime = time.Date(2019, time.March, 1, 12, 0, 0, 0, time.UTC)

// A Scenario is the YAML of the top-level keys that are in scope. The expression starts at line 3, column 5.
type Scenario string

// CompileExpression compiles source as a condition on a record with fields. The error is a spec.Diagnostics.
func (s Scenario) CompileExpression(source string, fields ...string) (*expression.Expr, error) {
	return s.compileStep("assert", source, func(scope expression.Scope, step *spec.Step) *expression.Expr {
		for slot, name := range fields {
			scope = scope.WithField(expression.Variable{Name: name, Slot: slot})
		}
		return scope.CompileCondition(step.Assert)
	})
}

// CompileTemplate compiles a template, as if it were in quotes.
func (s Scenario) CompileTemplate(source string) (*expression.Expr, error) {
	return s.compileStep("sleep", source, func(scope expression.Scope, step *spec.Step) *expression.Expr {
		return scope.CompileTemplate(step.Sleep)
	})
}

func (s Scenario) compileStep(key, source string, compile func(expression.Scope, *spec.Step) *expression.Expr) (*expression.Expr, error) {
	indented := strings.ReplaceAll("\n"+source, "\n", "\n    ")
	scenario, err := spec.ParseScenario("test.yaml", []byte("steps:\n- "+key+": |2-"+indented+"\n"+string(s)))
	if err != nil {
		return nil, err
	}
	var diagnostics spec.Diagnostics
	program := generators.CompileProgram(context.Background(), scenario, generators.Options{Start: StartTime}, &diagnostics)
	compiled := compile(program.GetGlobalScope(), scenario.Steps[0])
	if len(diagnostics) > 0 {
		return nil, diagnostics.SortUnique()
	}
	return compiled, nil
}

// NewEnv returns an Env whose clock is fixed at StartTime.
func NewEnv(ctx context.Context) *expression.Env {
	return &expression.Env{Context: ctx, Now: func() time.Time { return StartTime }}
}

// EvalExpression compiles and evaluates source.
func (s Scenario) EvalExpression(source string) (value.Value, error) {
	compiled, err := s.CompileExpression(source)
	if err != nil {
		return value.Nil, err
	}
	return compiled.Eval(NewEnv(context.Background()))
}

// A Case is a description, an expression, and either the expected Value.String or "error: " followed by a substring of
// the only expected diagnostic.
type Case [3]string

// CheckCases evaluates each case.
func (s Scenario) CheckCases(t *testing.T, cases []Case) {
	t.Helper()
	for _, c := range cases {
		description, source, expected := c[0], c[1], c[2]
		v, err := s.EvalExpression(source)
		expectedError, expectsError := strings.CutPrefix(expected, "error: ")
		_, isSingle := errors.AsType[*spec.Diagnostic](err)
		diagnostics, _ := errors.AsType[spec.Diagnostics](err)
		switch {
		case err == nil && v.String() != expected:
			t.Errorf("%s: %.200s evaluates to %s, expected %s", description, source, v, expected)
		case err != nil && (!expectsError || !strings.Contains(err.Error(), expectedError) || !isSingle && len(diagnostics) != 1):
			t.Errorf("%s: %.200s fails with %.500v, expected %s", description, source, err, expected)
		}
	}
}
