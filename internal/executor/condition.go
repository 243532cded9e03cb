package executor

import (
	"slices"

	"github.com/hbrun/hbrun/internal/executor/action"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/spec"
)

// A condition is the if of a step.
type condition struct {
	expr   *expression.Expr
	origin *action.Origin
	// isSwitch is true if only literals, vars and supports() determine the condition.
	isSwitch bool
	// switches are the operands of && that are switches, in a condition that is not one itself.
	switches []*expression.Expr
}

func (c *compiler) compileCondition(scope expression.Scope, node *spec.Expression) *condition {
	c.queriedFeatures = nil
	expr := scope.CompileExpression(node)
	if expr == nil {
		return nil
	}
	constant, isConstant := expr.GetConstantValue()
	c.Requirements.Guarded, c.Requirements.Disabled = c.queriedFeatures, isConstant && !constant.GetBool()

	compiled := &condition{expr: expr, origin: c.NewOrigin(expr.Dependencies, "")}
	c.DeferAnalysis(func() { compiled.isSwitch = !compiled.origin.DependsOnData() })
	if isConstant {
		return compiled
	}
	for conjunct := range scope.CompileConjuncts(node) {
		origin := c.NewOrigin(conjunct.Dependencies, "")
		c.DeferAnalysis(func() {
			if !origin.DependsOnData() {
				compiled.switches = append(compiled.switches, conjunct)
			}
		})
	}
	return compiled
}

// isSwitchedOff reports whether a switch, and not the data, made the condition false.
func (c *condition) isSwitchedOff(env *expression.Env) bool {
	return c.isSwitch || slices.ContainsFunc(c.switches, func(conjunct *expression.Expr) bool {
		isTrue, err := conjunct.EvalCondition(env)
		return err == nil && !isTrue
	})
}

// evaluateCondition records the result for findUnexecutedChecks.
func (w *worker) evaluateCondition(s *step) (bool, error) {
	isTrue, err := s.condition.expr.EvalCondition(w.Env)
	switch coverage := &w.coverage[s.index]; {
	case err != nil || !s.hasCheck():
	case isTrue:
		coverage.conditionWasTrue.Set()
	case coverage.conditionWasTrue.IsSet() || coverage.rejectedByData.IsSet():
	case s.condition.isSwitchedOff(w.Env):
		coverage.switchedOffIn.CompareAndSwap(nil, w.log.result)
	default:
		coverage.rejectedByData.Set()
	}
	return isTrue, err
}
