package executor

import (
	"errors"
	"fmt"

	"github.com/hbrun/hbrun/internal/executor/action"
	"github.com/hbrun/hbrun/internal/executor/expect"
	"github.com/hbrun/hbrun/internal/executor/history"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/spec"
)

const unsupportedHistoryHint = "it checks the current values of single rows; move this step to another workload"

func (c *compiler) compileConsistency(scope expression.Scope, m *workloadStep) {
	m.consistency = action.CompileSetting(scope, m.node.Consistency, false, func(v value.Value) (bool, error) {
		if text, _ := v.ToText(); text != "linearizable" {
			return false, fmt.Errorf("consistency can only be linearizable, not %s", v)
		}
		return true, nil
	})
	if !m.consistency.IsSet() {
		return
	}
	m.step.hasNestedChecks = true
	rejectSteps := func(s *step, isInMix bool) {
		if node := s.requirements.FindStep(func(node *spec.Step) bool { return describeUnrecordedStep(node, isInMix) != "" }); node != nil {
			scope.ReportDiagnostic(node.NewDiagnostic("%v", history.UnsupportedError(describeUnrecordedStep(node, isInMix))).WithHint(unsupportedHistoryHint))
		}
	}
	c.DeferAnalysis(func() {
		for i, s := range m.steps {
			if weight, isConstant := m.weights[i].GetConstant(); weight > 0 || !isConstant {
				rejectSteps(s, true)
			}
		}
		for _, e := range m.step.events {
			rejectSteps(e.step, false)
		}
	})
}

// describeUnrecordedStep returns "" if a history can contain the step, as far as its syntax shows. The
// recorder checks each request again. An event may scan, or run a program that causes a fault.
func describeUnrecordedStep(node *spec.Step, isInMix bool) string {
	switch {
	case node.Load != nil, node.Truncate != nil, isInMix && node.Scan != nil:
		return "a " + node.Action
	case isInMix && node.Exec != nil:
		return "an exec in the mix"
	case node.Get != nil && node.Get.Filter != nil:
		return "a get with filter"
	case node.Get != nil && node.Get.TimeRange != nil:
		return "a get with time_range"
	case node.Put != nil && node.Put.TTL != nil:
		return "a put with ttl"
	case node.Put != nil && node.Put.Timestamp != nil, node.Delete != nil && node.Delete.Timestamp != nil:
		return "a " + node.Action + " with timestamp"
	case node.Delete != nil && node.Delete.Version != nil:
		return "a delete with version"
	}
	return ""
}

// runWithHistory calls run, and checks the calls that it makes if the workload has consistency.
func (r *workloadRun) runWithHistory(w *worker, run func() error) (*result.History, error) {
	isChecked, err := r.consistency.Eval(w.Env)
	switch {
	case err != nil:
		return nil, err
	case !isChecked || w.plan.options.Policy.SkipChecks:
		return nil, run()
	case w.Concurrent:
		return nil, r.node.Consistency.NewDiagnostic("consistency does not apply inside workers, a mix or during, because the history would omit the writes of other workers")
	}
	recorder := history.NewRecorder(history.Options{Clock: w.Clock})
	for _, declared := range w.plan.Program.Tables {
		table := w.Tables[declared]
		inner := table.Handle
		table.Handle = recorder.WrapTable(inner, declared.Name.Text, table.Families)
		defer func() { table.Handle = inner }()
	}
	err = run()
	if err == nil {
		err = recorder.Finish(w.Env.Context)
	}
	// A violation is reported even if an error has stopped the workload.
	summary, pos := recorder.GetSummary(), r.node.Consistency.Pos
	if violation := summary.Violation; violation != nil {
		w.reportFailure(func() result.Problem {
			problem := expect.NewProblem(pos, result.Failed, fmt.Sprintf("row '%s' of table %s is not linearizable: no order of these calls gives their results", violation.Row, violation.Table))
			problem.Values = violation.Calls
			return problem
		})
	} else if err == nil && summary.AppliedWrites == 0 && r.firstFailure == nil {
		return nil, pos.NewDiagnostic("the workload wrote no row, so consistency had nothing to check").WithHint("add a put, delete, increment or append to the mix")
	}
	if unsupported, ok := errors.AsType[history.UnsupportedError](err); ok {
		if stepErr, ok := errors.AsType[*stepError](err); ok {
			pos = stepErr.pos
		}
		return nil, pos.NewDiagnostic("%v", unsupported).WithHint(unsupportedHistoryHint)
	}
	if err == nil {
		w.log.checkCount.Add(1)
	}
	return &summary.History, err
}
