package expect

import (
	"errors"

	"github.com/hbrun/hbrun/internal/executor/action"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/spec"
)

// A condition is an assert, or one expression of a that.
type condition struct {
	key  key
	expr *expression.Expr
	// isLatencyThreshold is true if the condition reads a latency. A target without the latency
	// feature then evaluates only otherConjuncts, the operands of && that read none.
	isLatencyThreshold bool
	otherConjuncts     []*expression.Expr
}

func (c *Compiler) compileCondition(scope expression.Scope, k key, node *spec.Expression) *condition {
	compiled := &condition{key: k, expr: scope.CompileCondition(node)}
	if compiled.expr == nil {
		return compiled
	}
	origin := c.NewOrigin(compiled.expr.Dependencies, node.Source)
	c.DeferAnalysis(func() { compiled.isLatencyThreshold = origin.DependsOnLatency() })
	if !action.MentionsLatency(node.Source) {
		return compiled
	}
	for conjunct, source := range scope.CompileConjuncts(node) {
		origin := c.NewOrigin(conjunct.Dependencies, source)
		c.DeferAnalysis(func() {
			if !origin.DependsOnLatency() {
				compiled.otherConjuncts = append(compiled.otherConjuncts, conjunct)
			}
		})
	}
	return compiled
}

func (c *condition) evaluateCondition(r *action.Runtime, outcome *Outcome) error {
	defer r.EndOverhead(r.StartOverhead())
	isTrue, err := c.expr.EvalCondition(r.Env)
	if err != nil {
		return newEvaluationError(c.expr.Pos, err)
	}
	if !c.isLatencyThreshold || r.Target.CheckFeature(target.Latency) == nil {
		outcome.Checked = true
		if !isTrue {
			c.addMismatch(r, outcome, c.expr)
		}
		return nil
	}
	outcome.SkippedThresholds = append(outcome.SkippedThresholds, c.expr.Pos)
	for _, conjunct := range c.otherConjuncts {
		outcome.Checked = true
		isTrue, err := conjunct.EvalCondition(r.Env)
		if err != nil {
			return newEvaluationError(c.expr.Pos, err)
		}
		if !isTrue {
			c.addMismatch(r, outcome, conjunct)
			break
		}
	}
	return nil
}

func (c *condition) addMismatch(r *action.Runtime, outcome *Outcome, failed *expression.Expr) {
	outcome.addMismatch(c.key, func() result.Problem {
		problem := NewProblem(c.expr.Pos, result.Failed, "the condition is false")
		if c.key == assertKey {
			problem.Message = "the assertion is false"
		}
		for _, part := range failed.ExplainCondition(r.Env) {
			problem.Values = append(problem.Values, result.Named{Name: part.Source, Value: part.Value})
		}
		return problem
	})
}

func (e *Expectation) evaluateConditions(r *action.Runtime, outcome *Outcome) error {
	if len(e.conditions) > 0 && e.resultSlot >= 0 {
		r.Env.SetBinding(e.resultSlot, outcome.Result)
	}
	for _, condition := range e.conditions {
		err := condition.evaluateCondition(r, outcome)
		// After a mismatch, a condition that cannot be evaluated is only a consequence of it.
		if _, isDiagnostic := errors.AsType[*spec.Diagnostic](err); err != nil && (!isDiagnostic || len(outcome.Mismatches) == 0) {
			return err
		}
	}
	return nil
}
