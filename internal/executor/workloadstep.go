package executor

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/hbrun/hbrun/internal/executor/action"
	"github.com/hbrun/hbrun/internal/executor/expect"
	"github.com/hbrun/hbrun/internal/executor/workload"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/support/suggest"
	"github.com/hbrun/hbrun/spec"
)

// MaxStages is the maximum number of stages of a workload. Each has a histogram for each entry of the mix.
const MaxStages = 100

type workloadStep struct {
	node                           *spec.Workload
	step                           *step
	operations, workers, maxErrors expression.Setting[int64]
	warmup                         expression.Setting[time.Duration]
	consistency                    expression.Setting[bool]
	// stages has one item, with the workload's own rate and duration, if the workload has no stages.
	stages  []stageOptions
	names   []string
	steps   []*step
	weights []expression.Setting[float64]
	// computedNames has an expression for each name with placeholders, unless they differ between executions.
	computedNames []*expression.Expr
	sequenceSlot  int
	// readsThroughput is true if an expression reads result.throughput, which replaces the rate check.
	readsThroughput bool
	usesDone        expect.Flag
}

type stageOptions struct {
	duration expression.Setting[time.Duration]
	rate     expression.Setting[float64]
	ratePos  spec.Pos
}

var sequenceVariable = []string{"seq"}

func (c *compiler) compileWorkload(scope expression.Scope, s *step) {
	node := s.node.Workload
	c.Requirements.HasWorkload = true
	m := &workloadStep{
		node: node, step: s, names: spec.Named[*spec.Step](node.Mix).ListNames(), stages: compileStages(scope, node),
		operations: action.CompileSetting(scope, node.Operations, 0, expression.NewIntRangeConverter("operations", 1, math.MaxInt64)),
		workers:    action.CompileSetting(scope, node.Workers, 1, expression.NewIntRangeConverter("workers", 1, MaxWorkers)),
		maxErrors:  action.CompileSetting(scope, node.MaxErrors, 0, expression.NewIntRangeConverter("max_errors", 0, math.MaxInt64)),
		warmup:     action.CompileSetting(scope, node.Warmup, 0, action.ConvertDuration),
	}
	if len(node.Mix) == 0 && !node.HasErrors {
		scope.ReportDiagnostic(node.NewDiagnostic("the mix is empty"))
	}

	inner, slot := addFunction(scope, "done", m.newDoneFunction()).AddBinding(sequenceVariable[0], nil)
	m.sequenceSlot, inner.IsRepeated = slot, true
	c.SetOrigin(slot, &action.Origin{IsData: true})
	for _, entry := range node.Mix {
		if entry.Value == nil {
			continue
		}
		rejectEventTimes(scope, entry.Value)
		compiled, _ := c.compileStep(inner, entry.Value)
		var computedName *expression.Expr
		if name := entry.Value.Name; name == nil {
			compiled.label = entry.Name.Text
		} else if name.Text == entry.Name.Text && strings.Contains(name.Text, "${") {
			computedName = compileIfValid(scope, name)
		}
		m.steps, m.computedNames = append(m.steps, compiled), append(m.computedNames, computedName)
		m.weights = append(m.weights, action.CompileSetting(scope, entry.Value.Weight, 1, newFloatConverter("weight", 0)))
	}
	s.action.ResultType, s.hasNestedChecks, s.executeControl = c.newWorkloadResultType(m), hasChecks(m.steps), m.executeWorkload
	c.compileConsistency(scope, m)
}

func compileStages(scope expression.Scope, node *spec.Workload) (stages []stageOptions) {
	nodes := node.Stages
	switch other := cmp.Or(node.Operations, node.Duration, node.Rate); {
	case nodes == nil:
		nodes = []*spec.WorkloadStage{{Rate: node.Rate, Duration: node.Duration}}
		if (node.Operations == nil) == (node.Duration == nil) && !node.HasErrors {
			scope.ReportDiagnostic(node.NewDiagnostic("a workload has either operations or duration, or else stages"))
		}
	case node.HasErrors:
	case other != nil:
		scope.ReportDiagnostic(other.NewDiagnostic("a workload with stages has no operations, duration or rate of its own").WithHint("give each stage a duration and a rate"))
	case len(nodes) == 0 || len(nodes) > MaxStages:
		scope.ReportDiagnostic(node.NewDiagnostic("stages must have from 1 to %d items, not %d", MaxStages, len(nodes)))
	}
	for _, stage := range nodes {
		options := stageOptions{
			duration: action.CompileSetting(scope, stage.Duration, 0, newPositiveDurationConverter("duration")),
			rate:     action.CompileSetting(scope, stage.Rate, 0, newFloatConverter("rate", 0.001)),
		}
		if stage.Rate != nil {
			options.ratePos = stage.Rate.Pos
		}
		stages = append(stages, options)
	}
	return stages
}

func newPositiveDurationConverter(option string) func(value.Value) (time.Duration, error) {
	return func(v value.Value) (time.Duration, error) {
		duration, err := action.ConvertDuration(v)
		if err == nil && duration == 0 {
			err = fmt.Errorf("%s must be above zero", option)
		}
		return duration, err
	}
}

func newFloatConverter(option string, minValue float64) func(value.Value) (float64, error) {
	const maxValue = 1e12
	return func(v value.Value) (float64, error) {
		f, err := v.ToFloat()
		if err == nil && (math.IsNaN(f) || f < minValue || f > maxValue) {
			err = fmt.Errorf("%s must be from %v to %d, not %s", option, minValue, int64(maxValue), v)
		}
		return f, err
	}
}

// newDoneFunction returns done(name). It finds the running schedule in the context, under the key m.
func (m *workloadStep) newDoneFunction() *expression.Function {
	convertEntry := func(v value.Value, _ *time.Location) (value.Value, error) {
		name, _ := v.ToText()
		if index := slices.Index(m.names, name); index >= 0 {
			m.usesDone.Set()
			return value.NewInt(index), nil
		}
		return v, fmt.Errorf("the mix has no step %s: %s", v, suggest.FormatHintOr(name, m.names, "use one of its names"))
	}
	return &expression.Function{Params: []expression.Param{convertEntry}, Dependencies: expression.Dependencies{Clock: true}, Run: func(call expression.Call) value.Value {
		return value.NewInt(call.Env.Context.Value(m).(*workload.Schedule).GetDoneCount(int(call.Args[0].GetInt())))
	}}
}

func (m *workloadStep) evalConfig(env *expression.Env, policy Policy) (workload.Config, error) {
	operations, operationsErr := m.operations.Eval(env)
	workers, workersErr := m.workers.Eval(env)
	warmup, warmupErr := m.warmup.Eval(env)
	config := workload.Config{
		Operations: operations, Workers: int(workers), Warmup: warmup, HasStages: m.node.Stages != nil,
		Names: slices.Clone(m.names), Seed: m.step.seed.DeriveIndex(int64(env.Iteration)),
	}
	err := cmp.Or(operationsErr, workersErr, warmupErr)
	remaining := maxWorkloadDuration - min(warmup, maxWorkloadDuration)
	for i := range m.stages {
		duration, durationErr := m.stages[i].duration.Eval(env)
		rate, rateErr := m.stages[i].rate.Eval(env)
		duration = min(duration, max(remaining, 1))
		config.Stages, remaining, err = append(config.Stages, workload.Stage{Rate: rate, Duration: duration}), remaining-duration, cmp.Or(err, durationErr, rateErr)
		if limit := policy.MaxWorkloadDuration; limit > 0 {
			config.Warmup, config.Stages[i] = 0, workload.Stage{Duration: min(duration, limit/time.Duration(len(m.stages)))}
		}
	}
	for i := range m.weights {
		weight, weightErr := m.weights[i].Eval(env)
		config.Weights, err = append(config.Weights, weight), cmp.Or(err, weightErr)
		if name := m.computedNames[i]; name != nil && err == nil {
			config.Names[i], err = evalName(env, name)
		}
	}
	if err == nil && slices.Max(config.Weights) == 0 {
		return config, m.node.NewDiagnostic("all weights of the mix are zero")
	}
	return config, err
}

// maxWorkloadDuration, about 70 years, prevents the times of a schedule from overflowing.
const maxWorkloadDuration = time.Duration(math.MaxInt64 / 4)
