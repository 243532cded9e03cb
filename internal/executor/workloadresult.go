package executor

import (
	"fmt"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/hbrun/hbrun/internal/executor/action"
	"github.com/hbrun/hbrun/internal/executor/expect"
	"github.com/hbrun/hbrun/internal/executor/workload"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/result"
)

var (
	// measuredShape is the result of a stage, or of a workload without stages.
	measuredShape        = value.NewShape("throughput", "duration", "ops")
	stagedResultShape    = value.NewShape("throughput", "duration", "ops", "stages")
	operationResultShape = value.NewShape("count", "errors", "runs", "mean", "p50", "p95", "p99", "p999", "max")
)

func (c *compiler) newWorkloadResultType(m *workloadStep) *expression.Type {
	opsType := expression.NewMappingType(m.names...)
	for i := range opsType.Members {
		opsType.Members[i].Type = expression.NewMappingType(operationResultShape.Names...)
	}
	newType := func(shape *value.Shape) *expression.Type {
		mappingType := expression.NewMappingType(shape.Names...)
		mappingType.Members[shape.FindIndex("ops")].Type = opsType
		mappingType.OnUse = func(member string) {
			if member == "throughput" && !c.IsFinished() {
				m.readsThroughput = true
			}
		}
		return mappingType
	}
	if m.node.Stages == nil {
		return newType(measuredShape)
	}
	resultType := newType(stagedResultShape)
	resultType.Members[stagedResultShape.FindIndex("stages")].Type = &expression.Type{Item: newType(measuredShape)}
	return resultType
}

func (m *workloadStep) convertResult(measured *result.Workload) value.Value {
	ops := value.NewShape(m.names...).NewMapping(value.ConvertToList(measured.Operations, convertOperationResult).GetItems()...)
	throughput, duration := value.NewFloat(measured.Throughput), value.NewDuration(measured.Duration)
	if measured.Stages == nil {
		return measuredShape.NewMapping(throughput, duration, ops)
	}
	return stagedResultShape.NewMapping(throughput, duration, ops, value.ConvertToList(measured.Stages, m.convertResult))
}

func convertOperationResult(operation result.Operation) value.Value {
	members := []value.Value{value.NewInt(operation.Count), value.NewInt(operation.Errors), value.NewInt(operation.Runs)}
	for _, latency := range []time.Duration{operation.Mean, operation.P50, operation.P95, operation.P99, operation.P999, operation.Max} {
		if operation.Count == 0 {
			members = append(members, value.Nil) // so that a threshold cannot pass without samples
		} else {
			members = append(members, value.NewDuration(latency))
		}
	}
	return operationResultShape.NewMapping(members...)
}

// checkMeasurements reports a missed rate and transient errors. An error stops the scenario.
func (r *workloadRun) checkMeasurements(w *worker, measurements *workload.Measurements) error {
	for i := range measurements.Stages {
		r.checkRate(w, i, &measurements.Stages[i])
	}
	if r.firstFailure != nil {
		return &action.Error{Message: r.firstFailure.Error(), Reported: true}
	}
	for i, counts := range measurements.Entries {
		coverage := &w.coverage[r.steps[i].index]
		switch {
		case counts.Runs > 0 && counts.TransientErrors == counts.Runs:
			return fmt.Errorf("every execution of %q had a transient error, which max_errors does not permit; the workload's first error: %s", r.config.Names[i], r.firstTransientErr.Error())
		case counts.Runs > 0:
			coverage.wasScheduled.Set()
		case r.config.Weights[i] > 0:
			coverage.wasNotScheduled.Set()
		}
	}
	if r.transientCount > 0 {
		message := fmt.Sprintf("the workload had %s, within its max_errors of %d; the first one: %v", english.Plural(int(r.transientCount), "transient error", ""), r.maxErrors, r.firstTransientErr)
		w.log.addWarning(r.node.MaxErrors.Pos, message, w.getCallStack)
	}
	return nil
}

func (r *workloadRun) checkRate(w *worker, index int, stage *workload.StageMeasurements) {
	rate := r.config.Stages[index].Rate
	achievedRate, isMissed := stage.FindRateShortfall(rate)
	switch {
	case isMissed && !r.readsThroughput:
		subject := "the workload"
		if r.config.HasStages {
			subject = fmt.Sprint("stage ", index+1)
		}
		w.reportFailure(func() result.Problem {
			problem := expect.NewProblem(r.stages[index].ratePos, result.Failed, fmt.Sprintf("%s started %s operations per second, more than %.0f%% below its rate of %s",
				subject, humanize.CommafWithDigits(achievedRate, 1), 100*workload.RateTolerance, humanize.Commaf(rate)))
			problem.Hint = "add workers or lower the rate; to accept a shortfall, expect a minimum of result.throughput"
			return problem
		})
	case stage.WasAbandoned && rate > 0:
		w.log.addWarning(r.stages[index].ratePos, "the workers fell behind the rate, and operations that were due never started", w.getCallStack)
	}
}
