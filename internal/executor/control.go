package executor

import (
	"cmp"

	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/spec"
)

func (c *compiler) compileLet(scope, outer expression.Scope, s *step) expression.Scope {
	if s.isLoop() {
		scope.ReportDiagnostic(s.node.NewDiagnostic("let binds each name once, so it cannot have for or repeat").WithHint("put it in a group of steps that has them"))
	}
	var exprs []*expression.Expr
	for _, entry := range s.node.Let {
		expr := cmp.Or(scope.CompileValue(entry.Value), expression.NewInvalidExpr())
		scope.CheckName(entry.Name)
		scope, _ = scope.AddBinding(entry.Name.Text, expr.Type)
		exprs, outer = append(exprs, expr), c.addOutput(outer, s, entry.Name.Text, expr.Type, c.NewOrigin(expr.Dependencies, getScalarText(entry.Value)))
	}
	s.executeControl = func(w *worker) (value.Value, error) {
		for i, expr := range exprs {
			v, err := expr.Eval(w.Env)
			if err != nil {
				return value.Nil, err
			}
			w.Env.SetBinding(s.firstSlot+i, v)
		}
		return value.Nil, nil
	}
	return outer
}

// getScalarText returns the empty string for a list or a mapping.
func getScalarText(node *spec.Value) string {
	if node == nil || node.Scalar == nil {
		return ""
	}
	return node.Scalar.Text
}

func (c *compiler) compileGroup(scope expression.Scope, s *step) {
	if len(s.node.Steps) == 0 && !s.node.HasErrors {
		scope.ReportDiagnostic(s.node.NewDiagnostic("this group has no steps"))
	}
	steps, _ := c.compileSteps(scope, s.node.Steps)
	s.hasNestedChecks = hasChecks(steps)
	s.executeControl = func(w *worker) (value.Value, error) { return value.Nil, w.executeSteps(steps) }
}
